//! Metadata. Of a specialised node only the extent is found.

use super::scanner::unescape;
use super::{Reader, invalid, unsupported};
use crate::{Attachment, InstData, Metadata, MetadataId, MetadataKind, NamedMetadata, Result};
use smallvec::SmallVec;
use std::borrow::Cow;

impl<'a> Reader<'a> {
    /// `!0 = ...` or `!name = !{...}`
    pub(super) fn metadata_definition(&mut self) -> Result<()> {
        let start = self.at;
        if !self.byte_at(start + 1).is_ascii_digit() {
            return self.named_metadata();
        }
        let id = self.numbered_metadata()?;
        if !matches!(self.module.metadata.get(id), Metadata::Missing) {
            return Err(invalid(start, format!("`{}` is defined twice", self.spelling(start))));
        }
        self.expect(b'=')?;
        self.node_content(id)
    }

    fn named_metadata(&mut self) -> Result<()> {
        let name = self.metadata_name()?;
        let mut named = NamedMetadata { name: self.module.symbols.intern_bytes(&name), nodes: Vec::new() };
        b"=!{".iter().try_for_each(|&byte| self.expect(byte))?;
        self.list(b'}', |reader| reader.metadata().map(|node| named.nodes.push(node)))?;
        self.module.metadata.named.push(named);
        Ok(())
    }

    fn metadata_name(&mut self) -> Result<Cow<'a, [u8]>> {
        let start = self.at + 1;
        let mut end = start + self.word_at(start).len();
        let plain_end = end;
        while self.byte_at(end) == b'\\' {
            end += 1 + self.word_at(end + 1).len();
        }
        if self.peek() != b'!' || end == start {
            return Err(self.expected("the name of metadata"));
        }
        self.resume_at(end);
        let text = &self.text[start..end];
        Ok(if end == plain_end { text.into() } else { unescape(text).into() })
    }

    #[inline(always)]
    fn numbered_metadata(&mut self) -> Result<MetadataId> {
        self.at += 1;
        let number = self.number()?;
        Ok(self.module.metadata.numbered(number))
    }

    fn node_content(&mut self, id: MetadataId) -> Result<()> {
        let distinct = self.eat_word("distinct");
        self.expect(b'!')?;
        if self.eat(b'{') {
            let mut elements = SmallVec::<[_; 16]>::new();
            self.list(b'}', |reader| {
                elements.push(if reader.eat_word("null") { None } else { Some(reader.metadata()?) }.into());
                Ok(())
            })?;
            self.module.metadata.set(id, Metadata::Tuple(&elements), distinct);
            return Ok(());
        }
        let start = self.at;
        if self.rest().starts_with(b"DILocation(") {
            self.at += "DILocation".len();
        } else if self.word().is_empty() || self.peek() != b'(' {
            return Err(self.expected_at(start, "a metadata node"));
        }
        let end = self.parentheses_end(self.at)?;
        self.module.metadata.set(id, Metadata::Specialized(&self.text[start..end]), distinct);
        self.resume_at(end);
        Ok(())
    }

    /// A node, a string or a typed constant.
    pub(super) fn metadata(&mut self) -> Result<MetadataId> {
        let content = match (self.peek(), self.byte_at(self.at + 1)) {
            (b'!', b'0'..=b'9') => return self.numbered_metadata(),
            (b'!', b'"') => {
                self.at += 1;
                Metadata::String(self.string_symbol()?)
            }
            (b'!', _) | (b'd', b'i') => {
                let id = self.module.metadata.add(Metadata::Missing);
                return self.nested(|reader| reader.node_content(id)).map(|()| id);
            }
            _ => {
                let ty = self.ty()?;
                if self.peek() == b'%' {
                    return Err(unsupported(self.at, "a local value as metadata, outside a debug record,"));
                }
                Metadata::Value(self.constant(ty)?)
            }
        };
        Ok(self.module.metadata.add(content))
    }

    /// `!kind !node`
    pub(super) fn attachment(&mut self) -> Result<Attachment> {
        let name = self.metadata_name()?;
        if self.peek() != b'!' {
            return Err(self.expected("a metadata node"));
        }
        let kind = self.module.metadata.intern_kind(&name);
        Ok(Attachment { kind, node: self.metadata()? })
    }

    #[inline(always)]
    pub(super) fn instruction_attachments(&mut self, data: &mut InstData) -> Result<()> {
        if let Some((b", !dbg !", [b'0'..=b'9', ..])) = self.rest().split_first_chunk() {
            self.at += ", !dbg ".len();
            data.debug_location = self.numbered_metadata()?.into();
        }
        if self.peek() == b',' { self.other_attachments(data) } else { Ok(()) }
    }

    fn other_attachments(&mut self, data: &mut InstData) -> Result<()> {
        let mut items = SmallVec::<[Attachment; 8]>::new();
        while self.eat(b',') {
            match self.attachment()? {
                Attachment { kind: MetadataKind::DBG, node } => data.debug_location = node.into(),
                other => items.push(other),
            }
        }
        data.attachments = self.module.metadata.intern_attachments(&items);
        Ok(())
    }

    pub(super) fn finish_metadata(&self) -> Result<()> {
        let store = &self.module.metadata;
        let missing = store.all().find(|&id| matches!(store.get(id), Metadata::Missing));
        let Some(number) = missing.and_then(|id| store.number(id)) else { return Ok(()) };
        let name = format!("!{number}");
        let mut mentions = memchr::memmem::find_iter(self.text, &name);
        let position = mentions.find(|at| !self.byte_at(at + name.len()).is_ascii_digit());
        Err(invalid(position.unwrap_or(0), format!("the metadata `{name}` is not defined")))
    }
}
