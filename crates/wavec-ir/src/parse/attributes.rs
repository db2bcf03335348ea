//! Attributes and attribute groups. Any word that can be nothing else is an attribute, so new ones need no change here.

use super::constants::is_value_word;
use super::types::is_type_word;
use super::{Reader, invalid};
use crate::{Attribute, AttributeSet, AttributeValue, Result, Symbol};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Where attributes stand, which says what may follow them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AttributeSite {
    Result,
    Argument,
    /// After a call, a declaration or a variable: the next line starts something else.
    Call,
    Definition,
    Group,
}

type GroupNumbers = SmallVec<[u32; 2]>;

/// Groups are defined after their uses, so a set that names one is filled at the end.
#[derive(Default)]
pub(super) struct Groups {
    definitions: FxHashMap<u32, Vec<Attribute>>,
    uses: FxHashMap<(GroupNumbers, Vec<Attribute>), AttributeSet>,
    /// The list that was read last.
    items: Vec<Attribute>,
}

const TYPE_ATTRIBUTES: &[&[u8]] = &[b"byval", b"byref", b"sret", b"elementtype", b"inalloca", b"preallocated"];
const FUNCTION_PROPERTIES: &[&[u8]] =
    &[b"section", b"partition", b"comdat", b"align", b"gc", b"prefix", b"prologue", b"personality"];

impl Reader<'_> {
    #[inline(always)]
    pub(super) fn attributes(&mut self, place: AttributeSite) -> Result<AttributeSet> {
        if matches!(self.peek(), b'a'..=b'z' | b'"' | b'#') {
            self.attribute_set(place)
        } else {
            Ok(AttributeSet::EMPTY)
        }
    }

    fn attribute_set(&mut self, place: AttributeSite) -> Result<AttributeSet> {
        let groups = self.attribute_items(place)?;
        let (attributes, items) = (&mut self.module.attributes, &self.groups.items);
        if !groups.is_empty() {
            return Ok(*self.groups.uses.entry((groups, items.clone())).or_insert_with(|| attributes.reserve_set()));
        }
        Ok(attributes.intern_set(&self.module.symbols, items))
    }

    /// Fills `groups.items`, and gives the groups that are named among them.
    fn attribute_items(&mut self, place: AttributeSite) -> Result<GroupNumbers> {
        let mut groups = GroupNumbers::new();
        self.groups.items.clear();
        loop {
            if place != AttributeSite::Group && self.peek() == b'#' && self.byte_at(self.at + 1).is_ascii_digit() {
                self.at += 1;
                groups.push(self.number()?);
            } else if let Some(item) = self.attribute(place)? {
                self.groups.items.push(item);
            } else {
                return Ok(groups);
            }
        }
    }

    fn attribute(&mut self, place: AttributeSite) -> Result<Option<Attribute>> {
        match self.peek() {
            b'"' if place != AttributeSite::Call || !self.starts_line() => {
                let name = self.string_symbol()?;
                let value = if self.eat(b'=') { self.string_symbol()? } else { Symbol::EMPTY };
                Ok(Some(Attribute { name, value: AttributeValue::String(value) }))
            }
            b'a'..=b'z' if self.is_at_attribute(place) => self.word_attribute().map(Some),
            _ => Ok(None),
        }
    }

    fn is_at_attribute(&self, place: AttributeSite) -> bool {
        if place == AttributeSite::Group || (place == AttributeSite::Call && self.starts_line()) {
            return place == AttributeSite::Group;
        }
        let word = self.peek_word();
        match place {
            AttributeSite::Result => !is_type_word(word) && word != b"addrspace",
            AttributeSite::Argument => !is_value_word(word),
            AttributeSite::Definition => !FUNCTION_PROPERTIES.contains(&word),
            AttributeSite::Call => {
                !FUNCTION_PROPERTIES.contains(&word)
                    && !is_value_word(word)
                    && !matches!(word, b"tail" | b"define" | b"declare" | b"attributes" | b"to" | b"unwind")
            }
            AttributeSite::Group => true,
        }
    }

    fn word_attribute(&mut self) -> Result<Attribute> {
        let word = self.word();
        let name = self.module.symbols.intern_bytes(word);
        let open = self.at;
        let value = if self.eat(b'(') {
            let value = if word == b"align" {
                AttributeValue::Int(self.alignment()?)
            } else if TYPE_ATTRIBUTES.contains(&word) {
                AttributeValue::Type(self.ty()?)
            } else if word == b"range" {
                let ty = self.ty()?;
                if self.module.types.int_width(ty).is_none() {
                    return Err(invalid(open, "a range is of integers"));
                }
                let low = self.constant(ty)?;
                self.expect(b',')?;
                AttributeValue::Range(low, self.constant(ty)?)
            } else if self.digits_at(self.at).is_some_and(|(_, end)| self.byte_at(end) == b')') {
                AttributeValue::Int(self.number()?)
            } else {
                self.at = self.parentheses_end(open)? - 1;
                AttributeValue::Arguments(self.module.symbols.intern_bytes(&self.text[open + 1..self.at]))
            };
            self.expect(b')')?;
            value
        } else if word == b"align" {
            self.eat(b'=');
            AttributeValue::Int(self.alignment()?)
        } else if self.eat(b'=') {
            AttributeValue::Int(self.number()?)
        } else {
            AttributeValue::Flag
        };
        Ok(Attribute { name, value })
    }

    /// What follows `attributes`.
    pub(super) fn attribute_group(&mut self) -> Result<()> {
        self.expect(b'#')?;
        let number = self.number()?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        self.attribute_items(AttributeSite::Group)?;
        self.groups.definitions.entry(number).or_default().extend_from_slice(&self.groups.items);
        self.expect(b'}')
    }

    /// As in LLVM, a group that is never defined is empty.
    pub(super) fn finish_attributes(&mut self) {
        for ((groups, mut items), set) in std::mem::take(&mut self.groups.uses) {
            let definitions = groups.iter().filter_map(|number| self.groups.definitions.get(number));
            definitions.for_each(|members| items.extend_from_slice(members));
            self.module.attributes.fill_set(set, &self.module.symbols, &items);
        }
    }
}
