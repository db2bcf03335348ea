//! Decodes the debug information that line tables need, from the text of specialised nodes.
//!
//! Debug information is never verified, so whatever is malformed reads as absent.

use crate::{Metadata, MetadataId, MetadataStore};

/// A `DILocation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugLocation {
    pub line: u32,
    pub column: u32,
    pub scope: MetadataId,
    /// The location of the call that this was inlined into.
    pub inlined_at: Option<MetadataId>,
}

/// One specialised node, such as a `DISubprogram`.
#[derive(Clone, Copy, Debug)]
pub struct DebugNode<'a> {
    store: &'a MetadataStore,
    pub kind: &'a [u8],
    /// What follows the opening parenthesis.
    body: &'a [u8],
}

impl MetadataStore {
    pub fn debug_node(&self, id: MetadataId) -> Option<DebugNode<'_>> {
        let Metadata::Specialized(text) = self.get(id) else { return None };
        let open = text.iter().position(|&byte| byte == b'(')?;
        Some(DebugNode { store: self, kind: text[..open].trim_ascii(), body: &text[open + 1..] })
    }

    pub fn debug_location(&self, id: MetadataId) -> Option<DebugLocation> {
        let node = self.debug_node(id).filter(|node| node.kind == b"DILocation")?;
        let (mut line, mut column, mut scope, mut inlined_at) = (0, 0, None, None);
        for (name, value) in node.fields() {
            match name {
                b"line" => line = number(value)?,
                b"column" => column = number(value)?,
                b"scope" => scope = self.referred(value),
                b"inlinedAt" => inlined_at = self.referred(value),
                _ => {}
            }
        }
        Some(DebugLocation { line, column, scope: scope?, inlined_at })
    }

    fn referred(&self, text: &[u8]) -> Option<MetadataId> {
        self.with_number(number(text.strip_prefix(b"!")?)?)
    }
}

fn number(text: &[u8]) -> Option<u32> {
    text.iter().try_fold(0u32, |value, &byte| value.checked_mul(10)?.checked_add((byte as char).to_digit(10)?))
}

impl<'a> DebugNode<'a> {
    /// Each field's name and the text of its value.
    pub fn fields(self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        let mut rest = self.body;
        std::iter::from_fn(move || {
            let colon = rest.iter().position(|&byte| byte == b':')?;
            let (name, value) = (&rest[..colon], &rest[colon + 1..]);
            let (mut depth, mut quoted) = (0u32, false);
            let end = value.iter().position(|&byte| {
                match byte {
                    b'"' => quoted = !quoted,
                    _ if quoted => {}
                    b'(' | b'{' => depth += 1,
                    b')' | b'}' | b',' if depth == 0 => return true,
                    b')' | b'}' => depth -= 1,
                    _ => {}
                }
                false
            })?;
            rest = &value[end + 1..];
            Some((name.trim_ascii(), value[..end].trim_ascii()))
        })
    }

    pub fn field(self, name: &str) -> Option<&'a [u8]> {
        self.fields().find(|field| field.0 == name.as_bytes()).map(|field| field.1)
    }

    pub fn number(self, name: &str) -> Option<u32> {
        number(self.field(name)?)
    }

    pub fn node(self, name: &str) -> Option<MetadataId> {
        self.store.referred(self.field(name)?)
    }

    /// A string field's bytes, less any NUL, which DWARF cannot hold. `None` if it is empty.
    pub fn string(self, name: &str) -> Option<Vec<u8>> {
        let mut bytes = crate::parse::unescape(self.field(name)?.strip_prefix(b"\"")?.strip_suffix(b"\"")?);
        bytes.retain(|&byte| byte != 0);
        Some(bytes).filter(|bytes| !bytes.is_empty())
    }
}
