//! Reads the bitcode of LLVM 15 to 22.
//!
//! Opening a file reads its declarations. Bodies, initialisers, constants and attributes are decoded when they are
//! asked for, so a large library costs little more than what is used of it.

mod attribute_text;
mod attributes;
mod body;
mod codes;
mod constants;
mod globals;
mod instructions;
mod metadata;
mod node_text;
mod nodes;
mod records;
mod stream;
mod types;
mod write;

pub use write::write_bitcode;

use rustc_hash::FxHashMap;

use crate::{Error, ErrorKind, GlobalId, Module, Result, Symbol, SyncScope, Type, limits};
use codes::block;
use stream::{BlockHead, Cursor, Entry, SharedAbbreviations};

const MAGIC: &[u8] = b"BC\xc0\xde";
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

/// Whether the input starts as bitcode does.
pub fn is_bitcode(input: &[u8]) -> bool {
    input.starts_with(MAGIC) || input.starts_with(WRAPPER_MAGIC)
}

/// The reader of text refuses whatever is too long.
fn is_read_lazily(input: &[u8]) -> bool {
    is_bitcode(input) && input.len() <= limits::INPUT_BYTES
}

/// Reads a whole module from text or bitcode. It is not verified.
pub fn read(input: &[u8]) -> Result<Module> {
    if !is_read_lazily(input) {
        return crate::parse(input);
    }
    let mut lazy = LazyModule::open(input)?;
    for id in lazy.module.global_order.clone() {
        lazy.load(id)?;
    }
    Ok(lazy.module)
}

/// A global's content, still in the file.
#[derive(Clone, Copy)]
enum Content {
    Body(BlockHead),
    /// A value's number.
    Initializer(u64),
}

/// A module whose globals look like declarations until they are [loaded](Self::load).
#[derive(Clone, Default)]
pub struct LazyModule<'a> {
    pub module: Module,
    bytes: &'a [u8],
    shared: SharedAbbreviations,
    strings: &'a [u8],
    /// `None` for a type that wavec lacks. That is an error only where it is used.
    types: Vec<Option<Type>>,
    values: constants::Values,
    attributes: attributes::Tables,
    metadata: metadata::Tables,
    sections: Vec<Symbol>,
    bundle_tags: Vec<Symbol>,
    sync_scopes: Vec<std::result::Result<SyncScope, Symbol>>,
    alloca_space: u32,
    /// The defined functions whose blocks are yet to come.
    awaiting_body: std::collections::VecDeque<GlobalId>,
    unloaded: FxHashMap<GlobalId, Content>,
}

impl<'a> LazyModule<'a> {
    /// Text is read whole, at once.
    pub fn open(input: &'a [u8]) -> Result<Self> {
        if !is_read_lazily(input) {
            return Ok(Self { module: crate::parse(input)?, ..Self::default() });
        }
        let bytes = unwrapped(input).ok_or_else(|| malformed("its wrapper holds no bitcode"))?;
        let (mut lazy, mut top, mut module) = (Self { bytes, ..Self::default() }, Cursor::over(bytes), None);
        while top.bits_left() > 64
            && let Entry::Block(head) = top.next()?
        {
            match head.id {
                block::MODULE if module.replace(head).is_some() => {
                    return Err(unsupported("a file of several modules"));
                }
                block::STRINGS => {
                    let mut cursor = lazy.cursor(head);
                    cursor.next_record()?;
                    lazy.strings = cursor.blob;
                    break;
                }
                _ => {}
            }
        }
        lazy.read_module(module.ok_or_else(|| malformed("it holds no module"))?)?;
        Ok(lazy)
    }

    /// Whether the module has the global's body or initialiser, loaded or not.
    pub fn is_defined(&self, id: GlobalId) -> bool {
        !self.module[id].is_declaration() || self.unloaded.contains_key(&id)
    }

    /// Decodes a global's body or initialiser, if that is still to do.
    pub fn load(&mut self, id: GlobalId) -> Result<()> {
        let loaded = match self.unloaded.remove(&id) {
            Some(Content::Body(head)) => {
                self.read_body(id, head).map(|body| self.module[id].body = Some(Box::new(body)))
            }
            Some(Content::Initializer(number)) => {
                self.constant(number, 0).map(|value| self.module[id].initializer = Some(value))
            }
            None => Ok(()),
        };
        loaded.map_err(|error| Error::new(error.kind(), None, format!("in `@{}`: {error}", self.module.name(id))))
    }

    fn cursor(&self, head: BlockHead) -> Cursor<'a> {
        Cursor::open(self.bytes, head, &self.shared)
    }

    fn read_module(&mut self, head: BlockHead) -> Result<()> {
        let mut cursor = self.cursor(head);
        loop {
            match cursor.next()? {
                Entry::Block(head) => self.read_module_block(head)?,
                Entry::Record(code) => self.read_module_record(code, &cursor)?,
                Entry::End if self.awaiting_body.is_empty() => return Ok(()),
                Entry::End => return Err(malformed("a function's body is missing")),
            }
        }
    }

    fn read_module_block(&mut self, head: BlockHead) -> Result<()> {
        match head.id {
            block::INFO => self.shared = Cursor::read_info(self.bytes, head)?,
            block::TYPES => self.read_types(head)?,
            block::ATTRIBUTE_GROUPS | block::ATTRIBUTE_LISTS => self.read_attributes(head)?,
            block::CONSTANTS => self.read_constants(head)?,
            block::METADATA | block::METADATA_KINDS => self.read_metadata(head)?,
            block::FUNCTION => {
                let id = self.awaiting_body.pop_front().ok_or_else(|| malformed("a body belongs to no function"))?;
                self.unloaded.insert(id, Content::Body(head));
            }
            block::BUNDLE_TAGS => self.bundle_tags = self.read_names(head)?,
            block::SYNC_SCOPES => {
                let names = self.read_names(head)?.into_iter();
                self.sync_scopes =
                    names.map(|name| SyncScope::from_name(self.module[name].as_bytes()).ok_or(name)).collect();
            }
            _ => {}
        }
        Ok(())
    }

    fn read_names(&mut self, head: BlockHead) -> Result<Vec<Symbol>> {
        let (mut cursor, mut names) = (self.cursor(head), Vec::new());
        while cursor.next_record()?.is_some() {
            names.push(self.module.symbols.intern_bytes(&cursor.text(0)));
        }
        Ok(names)
    }
}

/// What follows the magic number.
fn unwrapped(input: &[u8]) -> Option<&[u8]> {
    let word = |index: usize| Some(u32::from_le_bytes(*input.as_chunks().0.get(index)?) as usize);
    let inner = if input.starts_with(WRAPPER_MAGIC) { input.get(word(2)?..)?.get(..word(3)?)? } else { input };
    inner.strip_prefix(MAGIC)
}

#[cold]
fn malformed(why: &str) -> Error {
    Error::new(ErrorKind::Invalid, None, format!("the bitcode is malformed: {why}"))
}

#[cold]
fn unsupported(construct: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, None, format!("{construct} is not supported"))
}

/// An item of one of the file's tables.
#[inline]
fn lookup<T: Copy>(table: &[T], index: u64) -> Result<T> {
    table.get(index as usize).copied().ok_or_else(|| malformed("a record refers to something that is not there"))
}

/// An alignment, which is stored as its logarithm plus one.
fn alignment(code: u64) -> Result<Option<u64>> {
    if code > 33 { Err(malformed("an alignment is too large")) } else { Ok(code.checked_sub(1).map(|log| 1 << log)) }
}
