//! Kernel arguments as the command line spells them, and where their results go.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wavec_emu::Argument;

use super::npy;
use crate::files;

pub const HELP: &str = "\
Each ARG is one of:
  i32:V  i64:V  f32:V  f64:V   a number; also i8, i16 and u8 to u64
  bytes:HEX                    any other value, little-endian
  null                         a null pointer
  local:BYTES                  a pointer to that much LDS
  buf:IN  buf:IN:OUT           a buffer, read from IN and written to OUT: raw bytes, or an array if it ends in .npy
  in:TYPE:V,V,...              a buffer that holds these numbers
  out:TYPE:COUNT               a buffer of zeros, which is printed after the run

Example:
  wavec run add.hsaco --grid 4 --block 256 buf:x.npy buf:y.npy:sum.npy i32:1000";

/// The largest buffer that `out:` makes.
const MAX_PRINTED_BYTES: usize = 1 << 28;

pub enum Sink {
    Nowhere,
    Printed(Number),
    File { path: PathBuf, layout: Option<npy::Layout> },
}

#[derive(Clone, Copy)]
pub enum Number {
    Integer { bytes: usize, signed: bool },
    Single,
    Double,
}

impl Number {
    fn named(name: &str) -> Result<Number> {
        let integer = |bytes: usize| Number::Integer { bytes, signed: name.starts_with('i') };
        Ok(match name {
            "f32" => Number::Single,
            "f64" => Number::Double,
            "i8" | "u8" => integer(1),
            "i16" | "u16" => integer(2),
            "i32" | "u32" => integer(4),
            "i64" | "u64" => integer(8),
            _ => bail!("`{name}` is no kind of argument or number: see `wavec run --help`"),
        })
    }

    fn bytes(self) -> usize {
        match self {
            Number::Integer { bytes, .. } => bytes,
            Number::Single => 4,
            Number::Double => 8,
        }
    }

    /// An integer may be written signed or unsigned, whatever its type says.
    fn parse(self, text: &str) -> Result<Vec<u8>> {
        let (text, bits) = (text.trim(), 8 * self.bytes());
        Ok(match self {
            Number::Single => text.parse::<f32>()?.to_le_bytes().into(),
            Number::Double => text.parse::<f64>()?.to_le_bytes().into(),
            Number::Integer { bytes, .. } => {
                let value =
                    text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| i128::from_str_radix(hex, 16))?;
                ensure!((-1 << (bits - 1)..1 << bits).contains(&value), "{text} does not fit in {bits} bits");
                value.to_le_bytes()[..bytes].into()
            }
        })
    }

    fn show(self, bytes: &[u8]) -> String {
        let (bits, spare) = (bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)), 64 - 8 * bytes.len());
        match self {
            Number::Single => f32::from_bits(bits as u32).to_string(),
            Number::Double => f64::from_bits(bits).to_string(),
            Number::Integer { signed: true, .. } => ((bits << spare) as i64 >> spare).to_string(),
            Number::Integer { .. } => bits.to_string(),
        }
    }
}

fn is_npy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

/// The file that a `buf:` is read from, and the one that it is written to.
pub fn files(text: &str) -> Option<(&Path, Option<&Path>)> {
    let names = text.strip_prefix("buf:")?;
    Some(
        names.split_once(':').map_or((names.as_ref(), None), |(input, output)| (input.as_ref(), Some(output.as_ref()))),
    )
}

pub fn parse(text: &str) -> Result<(Argument, Sink)> {
    let (kind, rest) = text.split_once(':').unwrap_or((text, ""));
    let typed = || rest.split_once(':').context("expected a type, a colon, and more");
    let argument = match kind {
        "null" if rest.is_empty() => Argument::Null,
        "local" => Argument::Local(rest.parse()?),
        "bytes" => Argument::Bytes(hex::decode(rest)?),
        "buf" => {
            let ((input, output), mut layout) = (files(text).context("expected a colon and a file")?, None);
            let mut bytes = files::read(input)?;
            if is_npy(input) {
                bytes = layout.insert(npy::Layout::of(&bytes)?).elements(&bytes);
            }
            return Ok((
                Argument::Buffer(bytes),
                output.map_or(Sink::Nowhere, |path| Sink::File { path: path.into(), layout }),
            ));
        }
        "in" => {
            let (number, values) = (Number::named(typed()?.0)?, typed()?.1.split(','));
            Argument::Buffer(values.map(|value| number.parse(value)).collect::<Result<Vec<_>>>()?.concat())
        }
        "out" => {
            let (number, count): (Number, usize) = (Number::named(typed()?.0)?, typed()?.1.parse()?);
            ensure!(count <= MAX_PRINTED_BYTES / number.bytes(), "that is too much to print: use buf:IN:OUT");
            return Ok((Argument::Buffer(vec![0; count * number.bytes()]), Sink::Printed(number)));
        }
        _ => Argument::Bytes(Number::named(kind)?.parse(rest)?),
    };
    Ok((argument, Sink::Nowhere))
}

impl Sink {
    pub fn deliver(&self, argument: &Argument) -> Result<()> {
        let Argument::Buffer(bytes) = argument else { return Ok(()) };
        match self {
            Sink::Nowhere => Ok(()),
            Sink::Printed(number) => {
                let values: Vec<String> = bytes.chunks(number.bytes()).map(|bytes| number.show(bytes)).collect();
                files::write("-".as_ref(), (values.join(" ") + "\n").as_bytes())
            }
            Sink::File { path, .. } if !is_npy(path) => files::write(path, bytes),
            Sink::File { path, layout: Some(layout) } => files::write(path, &layout.file(bytes)),
            Sink::File { path, layout: None } => files::write(path, &npy::of_bytes(bytes)?),
        }
    }
}
