//! Reads LLVM's text form, in one pass over the bytes and with no tokens in between.
//!
//! The cursor always rests on the first byte of a token. The reader checks only what it needs to build the module;
//! [`verify`](crate::verify) checks the rest.

mod attributes;
mod calls;
mod constants;
mod floats;
mod globals;
mod instructions;
mod keywords;
mod locals;
mod metadata;
mod names;
mod scanner;
mod types;
mod usual;

pub(crate) use scanner::unescape;

use crate::{Error, ErrorKind, Function, MetadataId, Module, Result, limits};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Reads a module from its text. It is not verified.
pub fn parse(text: &[u8]) -> Result<Module> {
    if text.len() > limits::INPUT_BYTES {
        return Err(Error::new(ErrorKind::Limit, None, format!("the input is over {} bytes", limits::INPUT_BYTES)));
    }
    let mut reader = Reader { text, ..Reader::default() };
    reader.advance(if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 });
    while reader.at < text.len() {
        reader.top_level_entity()?;
    }
    reader.finish_globals()?;
    reader.finish_attributes();
    reader.finish_metadata()?;
    Ok(reader.module)
}

/// Reads what a field of a debug node writes in place: a node, a string or a typed constant.
pub(crate) fn parse_metadata(module: &mut Module, text: &[u8]) -> Option<MetadataId> {
    let mut reader = Reader { text, module: std::mem::take(module), ..Reader::default() };
    let node = reader.metadata();
    *module = reader.module;
    node.ok()
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    depth: u32,
    module: Module,
    /// The body being read.
    function: Function,
    locals: locals::Locals,
    types: types::KnownTypes<'a>,
    groups: attributes::Groups,
}

impl Reader<'_> {
    fn top_level_entity(&mut self) -> Result<()> {
        match self.peek() {
            b'!' => return self.metadata_definition(),
            b'@' => return self.variable_or_alias(),
            b'%' => return self.type_definition(),
            b'$' => return self.comdat_definition(),
            // A link-time summary repeats what the module says.
            b'^' => {
                self.skip_line();
                return Ok(());
            }
            _ => {}
        }
        let start = self.at;
        match self.word() {
            b"define" => self.function_entity(start, true)?,
            b"declare" => self.function_entity(start, false)?,
            b"attributes" => self.attribute_group()?,
            b"source_filename" => self.module.source_filename = Some(self.assigned_string()?),
            b"target" if self.eat_word("triple") => self.module.triple = Some(self.assigned_string()?),
            b"target" if self.eat_word("datalayout") => self.module.data_layout = Some(self.assigned_string()?),
            b"module" if self.eat_word("asm") => {
                let line = self.string()?;
                self.module.assembly.push(String::from_utf8_lossy(&line).into_owned());
            }
            b"uselistorder" | b"uselistorder_bb" => self.skip_line(),
            _ => return Err(self.expected_at(start, "a function, a global, a type or metadata")),
        }
        Ok(())
    }

    fn assigned_string(&mut self) -> Result<String> {
        self.expect(b'=')?;
        Ok(String::from_utf8_lossy(&self.string()?).into_owned())
    }

    /// Runs a step that may recurse, within the limit on nesting.
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::NESTING {
            return Err(limit(self.at, format!("nested more than {} deep", limits::NESTING)));
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    /// Reads items that commas separate, up to and including `close`.
    #[inline]
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(b',') {
                return self.expect(close);
            }
        }
    }
}

#[cold]
fn invalid(position: usize, message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, Some(position as u32), message)
}

#[cold]
fn unsupported(position: usize, construct: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, Some(position as u32), format!("{construct} is not supported"))
}

#[cold]
fn limit(position: usize, message: String) -> Error {
    Error::new(ErrorKind::Limit, Some(position as u32), message)
}
