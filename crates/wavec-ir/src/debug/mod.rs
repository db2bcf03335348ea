//! Decodes debug information, from the text of specialised nodes.
//!
//! Debug information is never verified, so whatever is malformed reads as absent.

pub mod expression;
pub mod names;
mod record;

pub(crate) use record::RecordOperand;
pub use record::{Assignment, DebugRecord, RecordKind};

use crate::{Metadata, MetadataId, MetadataStore, limits};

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
        DebugNode::new(self, text)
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

    /// The node that a field's value names, or writes in place.
    pub fn node_in<'a>(&'a self, text: &'a [u8]) -> Option<DebugNode<'a>> {
        match self.referred(text) {
            Some(id) => self.debug_node(id),
            None => DebugNode::new(self, text.strip_prefix(b"distinct ").unwrap_or(text).strip_prefix(b"!")?),
        }
    }

    /// The members of the tuple that a field's value names, or writes in place. One that is no debug node is `None`.
    pub fn nodes_in<'a>(&'a self, text: &'a [u8]) -> Vec<Option<DebugNode<'a>>> {
        if let Some(id) = self.referred(text) {
            return self.elements(id).iter().map(|element| self.debug_node(element.expand()?)).collect();
        }
        let mut rest = text.strip_prefix(b"!{").unwrap_or_default();
        let members = std::iter::from_fn(|| take_value(&mut rest)).filter(|member| !member.is_empty());
        members.map(|member| self.node_in(member)).collect()
    }

    /// The size of a variable's type.
    pub fn variable_bits(&self, variable: MetadataId) -> Option<u64> {
        let types = std::iter::successors(self.debug_node(variable)?.child("type"), |ty| ty.child("baseType"));
        let is_sized = |ty: &DebugNode<'_>| ty.field("size").is_some() || ty.field("elements").is_some();
        types.take(limits::NESTING as usize).find(is_sized)?.wide_number("size").filter(|&bits| bits > 0)
    }

    pub(crate) fn referred(&self, text: &[u8]) -> Option<MetadataId> {
        self.with_number(number(text.strip_prefix(b"!")?)?)
    }
}

fn number(text: &[u8]) -> Option<u32> {
    text.iter().try_fold(0u32, |value, &byte| value.checked_mul(10)?.checked_add((byte as char).to_digit(10)?))
}

/// Takes the text up to the next comma or closing bracket that is its own, and that too.
#[inline]
fn take_value<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (mut depth, mut quoted) = (0u32, false);
    let end = rest.iter().position(|&byte| {
        match byte {
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b'(' | b'{' | b'[' | b'<' => depth += 1,
            b')' | b'}' | b',' if depth == 0 => return true,
            b')' | b'}' | b']' | b'>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        false
    })?;
    Some(rest.split_off(..=end)?[..end].trim_ascii())
}

/// `spFlags`, from the fields that came before it.
pub(crate) fn older_subprogram_flags<'a>(field: impl Fn(&str) -> Option<&'a [u8]>) -> u64 {
    let bit =
        |name: &str, place: u32, default: bool| u64::from(field(name).map_or(default, |it| it == b"true")) << place;
    let virtuality = field("virtuality").and_then(|word| names::VIRTUALITIES.number(word)).unwrap_or(0);
    virtuality | bit("isLocal", 2, false) | bit("isDefinition", 3, true) | bit("isOptimized", 4, false)
}

/// The bytes of a quoted string, less any NUL, which DWARF cannot hold. `None` if it is empty.
pub fn string(text: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = crate::parse::unescape(text.strip_prefix(b"\"")?.strip_suffix(b"\"")?);
    bytes.retain(|&byte| byte != 0);
    Some(bytes).filter(|bytes| !bytes.is_empty())
}

/// Two are equal if they are the same node, whether or not that has a number.
impl PartialEq for DebugNode<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.body, other.body)
    }
}

impl Eq for DebugNode<'_> {}

impl std::hash::Hash for DebugNode<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.body.as_ptr().hash(state);
    }
}

impl<'a> DebugNode<'a> {
    pub(crate) fn new(store: &'a MetadataStore, text: &'a [u8]) -> Option<DebugNode<'a>> {
        let open = text.iter().position(|&byte| !byte.is_ascii_alphanumeric() && !byte.is_ascii_whitespace())?;
        (text[open] == b'(').then(|| DebugNode { store, kind: text[..open].trim_ascii(), body: &text[open + 1..] })
    }

    /// Each field's name and the text of its value.
    pub fn fields(self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        let mut rest = self.body;
        std::iter::from_fn(move || {
            let colon = rest.iter().position(|&byte| byte == b':')?;
            let name = rest.split_off(..=colon)?[..colon].trim_ascii();
            Some((name, take_value(&mut rest)?))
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

    pub fn wide_number(self, name: &str) -> Option<u64> {
        str::from_utf8(self.field(name)?).ok()?.parse().ok()
    }

    /// As [`node`](Self::node), but it may be written in place.
    pub fn child(self, name: &str) -> Option<DebugNode<'a>> {
        self.store.node_in(self.field(name)?)
    }

    /// The debug nodes in a field's tuple.
    pub fn children(self, name: &str) -> impl Iterator<Item = DebugNode<'a>> + use<'a> {
        self.field(name).map(|text| self.store.nodes_in(text)).into_iter().flatten().flatten()
    }

    /// See [`string`].
    pub fn string(self, name: &str) -> Option<Vec<u8>> {
        string(self.field(name)?)
    }

    pub fn subprogram_flags(self) -> u64 {
        let given = self.field("spFlags").map(|text| names::SUBPROGRAM_FLAGS.flags(text));
        given.unwrap_or_else(|| older_subprogram_flags(|name| self.field(name)))
    }
}
