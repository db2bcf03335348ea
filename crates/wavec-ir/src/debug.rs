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
        if let Metadata::Specialized(text) = self.get(id)
            && let Some(location) = self.location_as_llvm_prints_it(text)
        {
            return Some(location);
        }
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

    /// A short cut, as there is a location for every few instructions.
    fn location_as_llvm_prints_it(&self, mut text: &[u8]) -> Option<DebugLocation> {
        #[inline(always)]
        fn take<const N: usize>(text: &mut &[u8], label: &[u8; N]) -> Option<u32> {
            let rest = text.strip_prefix(label)?;
            let digits;
            (digits, *text) = rest.split_at(rest.iter().take(9).take_while(|byte| byte.is_ascii_digit()).count());
            digits.iter().map(|digit| u32::from(digit - b'0')).reduce(|value, digit| value * 10 + digit)
        }
        let (line, column) = (take(&mut text, b"DILocation(line: ")?, take(&mut text, b", column: ").unwrap_or(0));
        let scope = self.with_number(take(&mut text, b", scope: !")?)?;
        let inlined_at = take(&mut text, b", inlinedAt: !").and_then(|number| self.with_number(number));
        (text == b")").then_some(DebugLocation { line, column, scope, inlined_at })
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
