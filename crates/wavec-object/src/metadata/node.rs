//! The untyped tree under the metadata, as MessagePack and as YAML.

use std::fmt::{self, Write};

use rmp::encode::ByteBuf;
use rmp::{Marker, decode, encode};

use crate::Error;

/// Real metadata nests five deep.
const MAX_DEPTH: u32 = 32;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Item<'a> {
    Bool(bool),
    Int(u64),
    Str(&'a str),
    Array(Vec<Item<'a>>),
    Map(Vec<(&'a str, Item<'a>)>),
    /// A map from numbers to numbers.
    Registers(Vec<(u32, u32)>),
}

fn malformed(cause: impl fmt::Display) -> Error {
    Error::Malformed(format!("in the metadata note, {cause}"))
}

fn decode_str<'a>(input: &mut &'a [u8]) -> Result<&'a str, Error> {
    let (text, rest) = decode::read_str_from_slice(*input).map_err(malformed)?;
    *input = rest;
    Ok(text)
}

impl<'a> Item<'a> {
    pub fn get(&self, key: &str) -> Option<&Item<'a>> {
        let Item::Map(entries) = self else { return None };
        entries.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    pub fn items(&self) -> &[Item<'a>] {
        if let Item::Array(items) = self { items } else { &[] }
    }

    pub fn encode(&self, out: &mut ByteBuf) {
        // Writing to memory cannot fail.
        match self {
            Item::Bool(value) => drop(encode::write_bool(out, *value)),
            Item::Int(value) => drop(encode::write_uint(out, *value)),
            Item::Str(text) => drop(encode::write_str(out, text)),
            Item::Array(items) => {
                let _ = encode::write_array_len(out, items.len() as u32);
                items.iter().for_each(|item| item.encode(out));
            }
            Item::Registers(entries) => {
                let _ = encode::write_map_len(out, entries.len() as u32);
                entries
                    .iter()
                    .flat_map(|&(key, value)| [key, value])
                    .for_each(|number| Item::Int(number.into()).encode(out));
            }
            Item::Map(entries) => {
                let _ = encode::write_map_len(out, entries.len() as u32);
                for (key, value) in entries {
                    let _ = encode::write_str(out, key);
                    value.encode(out);
                }
            }
        }
    }

    pub fn decode(input: &mut &'a [u8], depth: u32) -> Result<Item<'a>, Error> {
        if depth > MAX_DEPTH {
            return Err(malformed("values nest too deeply"));
        }
        Ok(match Marker::from_u8(*input.first().ok_or_else(|| malformed("the data ends early"))?) {
            Marker::True | Marker::False => Item::Bool(decode::read_bool(input).map_err(malformed)?),
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => Item::Str(decode_str(input)?),
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
                let length = decode::read_array_len(input).map_err(malformed)?;
                Item::Array((0..length).map(|_| Item::decode(input, depth + 1)).collect::<Result<_, _>>()?)
            }
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
                let length = decode::read_map_len(input).map_err(malformed)?;
                let entry = |_| Ok((decode_str(input)?, Item::decode(input, depth + 1)?));
                Item::Map((0..length).map(entry).collect::<Result<_, Error>>()?)
            }
            _ => Item::Int(decode::read_int(input).map_err(malformed)?),
        })
    }

    /// Writes the node where the line so far ends, with further lines at `indent`.
    pub fn write_yaml(&self, out: &mut impl Write, indent: usize) -> fmt::Result {
        let lead = |index: usize| if index == 0 { 0 } else { indent };
        match self {
            Item::Bool(value) => writeln!(out, "{value}"),
            Item::Int(value) => writeln!(out, "{value}"),
            Item::Str(text) => write_yaml_string(out, text),
            Item::Registers(entries) => entries
                .iter()
                .enumerate()
                .try_for_each(|(index, (key, value))| writeln!(out, "{:1$}{key:#x}: {value:#x}", "", lead(index))),
            Item::Array(items) if items.is_empty() => writeln!(out, "[]"),
            Item::Array(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                write!(out, "{:1$}- ", "", lead(index))?;
                item.write_yaml(out, indent + 2)
            }),
            Item::Map(entries) => entries.iter().enumerate().try_for_each(|(index, (key, value))| {
                write!(out, "{:1$}{key}:", "", lead(index))?;
                if value.items().is_empty() && !matches!(value, Item::Map(_) | Item::Registers(_)) {
                    write!(out, "{:1$}", "", 16usize.saturating_sub(key.len()).max(1))?;
                } else {
                    write!(out, "\n{:1$}", "", indent + 2)?;
                }
                value.write_yaml(out, indent + 2)
            }),
        }
    }
}

/// The assembler reads the text before YAML does, and YAML guesses types, so all but plain words are tagged and escaped.
fn write_yaml_string(out: &mut impl Write, text: &str) -> fmt::Result {
    const TYPED_WORDS: [&str; 12] =
        ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "nan", "inf", "infinity"];
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-');
    if text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(is_plain)
        && !TYPED_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
    {
        return writeln!(out, "{text}");
    }
    out.write_str("!str \"")?;
    for c in text.chars() {
        match u32::from(c) {
            _ if is_plain(c) || matches!(c, ' ' | '*' | ':' | '+') => out.write_char(c)?,
            code @ ..0x80 => write!(out, "\\x{code:02x}")?,
            code => write!(out, "\\U{code:08x}")?,
        }
    }
    out.write_str("\"\n")
}
