//! Metadata. The nodes of line tables are written out as the text reader would hold them, and other debug
//! information becomes empty tuples.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::codes::metadata as code;
use super::stream::{BlockHead, Cursor};
use super::{LazyModule, malformed};
use crate::print::Quoted;
use crate::{Attachment, GlobalKind, Metadata, MetadataId, MetadataKind, NamedMetadata, Result};

#[derive(Clone, Default)]
pub(super) struct Tables {
    /// The module's metadata, then that of the function being read.
    pub known: Vec<MetadataId>,
    /// Nodes that were referred to before their records.
    pub promised: FxHashMap<u64, MetadataId>,
    kinds: FxHashMap<u64, MetadataKind>,
    next_number: u32,
}

impl LazyModule<'_> {
    pub(super) fn read_metadata(&mut self, head: BlockHead) -> Result<()> {
        let (mut cursor, mut name) = (self.cursor(head), crate::Symbol::EMPTY);
        while let Some(record) = cursor.next_record()? {
            match record {
                code::INDEX | code::INDEX_OFFSET => {}
                code::KIND => {
                    self.metadata.kinds.insert(cursor.at(0), self.module.metadata.intern_kind(&cursor.text(1)));
                }
                code::STRINGS => {
                    self.read_strings(&cursor).ok_or_else(|| malformed("the metadata's strings are cut short"))?
                }
                code::STRING => {
                    let text = self.module.symbols.intern_bytes(&cursor.text(0));
                    self.metadata.known.push(self.module.metadata.add(Metadata::String(text)));
                }
                code::NAME => name = self.module.symbols.intern_bytes(&cursor.text(0)),
                code::NAMED => {
                    let nodes = cursor.record.iter().map(|&number| self.node(number)).collect();
                    self.module.metadata.named.push(NamedMetadata { name, nodes });
                }
                code::GLOBAL_ATTACHMENT => {
                    let id = self
                        .value(cursor.at(0))?
                        .as_global()
                        .ok_or_else(|| malformed("metadata is attached to no global"))?;
                    let mut attachments = self.attachments(&cursor.record[1.min(cursor.record.len())..])?;
                    attachments
                        .retain(|item| item.kind != MetadataKind::DBG || self.module[id].kind == GlobalKind::Function);
                    self.module[id].attachments = attachments;
                }
                code::VALUE => {
                    let value = self.value(cursor.at(1)).ok().filter(|value| value.is_constant());
                    let content = value.map_or(Metadata::Tuple(&[]), Metadata::Value);
                    let promised = self.metadata.promised.remove(&(self.metadata.known.len() as u64));
                    promised.into_iter().for_each(|id| self.module.metadata.set_unnumbered(id, content));
                    self.metadata.known.push(promised.unwrap_or_else(|| self.module.metadata.add(content)));
                }
                _ => self.read_node(record, &cursor),
            }
        }
        if self.metadata.promised.is_empty() { Ok(()) } else { Err(malformed("a metadata node is missing")) }
    }

    fn read_strings(&mut self, cursor: &Cursor<'_>) -> Option<()> {
        let (lengths, mut characters) = cursor.blob.split_at_checked(cursor.at(1) as usize)?;
        let mut lengths = Cursor::over(lengths);
        for _ in 0..cursor.at(0) {
            let text = characters.split_off(..lengths.variable(6) as usize)?;
            self.metadata
                .known
                .push(self.module.metadata.add(Metadata::String(self.module.symbols.intern_bytes(text))));
            if lengths.is_overrun() {
                return None;
            }
        }
        Some(())
    }

    fn fresh_node(&mut self) -> MetadataId {
        self.metadata.next_number += 1;
        self.module.metadata.numbered(self.metadata.next_number - 1)
    }

    pub(super) fn node(&mut self, number: u64) -> MetadataId {
        if let Some(&id) = self.metadata.known.get(number as usize).or_else(|| self.metadata.promised.get(&number)) {
            return id;
        }
        let id = self.fresh_node();
        self.metadata.promised.insert(number, id);
        id
    }

    fn read_node(&mut self, record: u32, cursor: &Cursor<'_>) {
        let id = self.node(self.metadata.known.len() as u64);
        self.metadata.promised.remove(&(self.metadata.known.len() as u64));
        self.metadata.known.push(id);
        if let code::TUPLE | code::DISTINCT_TUPLE = record {
            let elements: Vec<_> = cursor
                .record
                .iter()
                .map(|number| number.checked_sub(1).map(|number| self.node(number)).into())
                .collect();
            return self.module.metadata.set(id, Metadata::Tuple(&elements), record == code::DISTINCT_TUPLE);
        }
        match self.debug_text(record, cursor) {
            Some(text) => self.module.metadata.set(id, Metadata::Specialized(text.as_bytes()), cursor.at(0) & 1 == 1),
            None => self.module.metadata.set(id, Metadata::Tuple(&[]), false),
        }
    }

    fn debug_text(&mut self, record: u32, cursor: &Cursor<'_>) -> Option<String> {
        use Field::{Number, Reference, Word};
        let at = |index| cursor.at(index);
        let (kind, fields): (_, &[_]) = match record {
            code::LOCATION => return Some(self.location_text([at(1), at(2), at(3).wrapping_add(1), at(4)])),
            code::FILE => ("DIFile", &[("filename", Field::String(at(1))), ("directory", Field::String(at(2)))]),
            code::LEXICAL_BLOCK => (
                "DILexicalBlock",
                &[
                    ("scope", Reference(at(1))),
                    ("file", Reference(at(2))),
                    ("line", Number(at(3))),
                    ("column", Number(at(4))),
                ],
            ),
            code::LEXICAL_BLOCK_FILE => (
                "DILexicalBlockFile",
                &[("scope", Reference(at(1))), ("file", Reference(at(2))), ("discriminator", Number(at(3)))],
            ),
            code::COMPILE_UNIT => (
                "DICompileUnit",
                &[
                    ("language", Number(at(1) & 0xffff)),
                    ("file", Reference(at(2))),
                    ("producer", Field::String(at(3))),
                    ("emissionKind", Word(if at(8) == 0 { "NoDebug" } else { "LineTablesOnly" })),
                ],
            ),
            code::SUBPROGRAM => (
                "DISubprogram",
                &[
                    ("name", Field::String(at(2))),
                    ("linkageName", Field::String(at(3))),
                    ("file", Reference(at(4))),
                    ("line", Number(at(5))),
                    ("scopeLine", Number(at(7))),
                    ("spFlags", Word(if at(12) == 0 { "0" } else { "DISPFlagDefinition" })),
                    ("unit", Reference(at(12))),
                ],
            ),
            _ => return None,
        };
        Some(self.node_text(kind, fields))
    }

    fn location_text(&mut self, [line, column, scope, inlined_at]: [u64; 4]) -> String {
        let fields = [
            ("line", Field::Number(line)),
            ("column", Field::Number(column)),
            ("scope", Field::Reference(scope)),
            ("inlinedAt", Field::Reference(inlined_at)),
        ];
        self.node_text("DILocation", &fields)
    }

    /// The node for an instruction's location record.
    pub(super) fn location(&mut self, record: [u64; 4]) -> MetadataId {
        let (text, id) = (self.location_text(record), self.fresh_node());
        self.module.metadata.set(id, Metadata::Specialized(text.as_bytes()), false);
        id
    }

    fn node_text(&mut self, kind: &str, fields: &[(&str, Field)]) -> String {
        let mut text = String::with_capacity(80) + kind + "(";
        for &(name, field) in fields {
            let _ = match field {
                Field::Number(number) => write!(text, "{name}: {number}, "),
                Field::Word(word) => write!(text, "{name}: {word}, "),
                Field::Reference(0) => Ok(()),
                Field::Reference(number) => {
                    let node = self.node(number - 1);
                    self.module.metadata.number(node).map_or(Ok(()), |number| write!(text, "{name}: !{number}, "))
                }
                Field::String(number) => {
                    let node = self.metadata.known.get((number as usize).wrapping_sub(1));
                    let string = if let Some(Metadata::String(string)) = node.map(|&id| self.module.metadata.get(id)) {
                        &self.module[string]
                    } else {
                        ""
                    };
                    write!(text, "{name}: {}, ", Quoted(string.as_bytes()))
                }
            };
        }
        text.truncate(text.len() - ", ".len());
        text + ")"
    }

    /// Pairs of a kind and a node.
    pub(super) fn attachments(&mut self, pairs: &[u64]) -> Result<Vec<Attachment>> {
        let attachment = |&[kind, node]: &[u64; 2]| {
            let kind = *self.metadata.kinds.get(&kind).ok_or_else(|| malformed("a kind of metadata is missing"))?;
            Ok(Attachment { kind, node: super::lookup(&self.metadata.known, node)? })
        };
        pairs.as_chunks().0.iter().map(attachment).collect()
    }
}

/// A field of a debug node. Strings and references are a node's number plus one, or zero for none.
#[derive(Clone, Copy)]
enum Field {
    Number(u64),
    Word(&'static str),
    String(u64),
    Reference(u64),
}
