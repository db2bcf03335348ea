//! Attributes of functions, calls, parameters and results. Unknown ones are kept.

use crate::pool::{Span, hash, id};
use crate::{Symbol, Symbols, Type, Value};
use hashbrown::HashTable;

id! {
    /// The attributes of one function, parameter or result.
    AttributeSet
}
id! {
    /// The attribute sets of a function or call: its own, its result's and its parameters'.
    AttributeList
}

impl AttributeSet {
    pub const EMPTY: Self = Self(0);
}

impl AttributeList {
    pub const EMPTY: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub name: Symbol,
    pub value: AttributeValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttributeValue {
    /// `nounwind`
    Flag,
    /// `align 4`, `dereferenceable(8)`
    Int(u64),
    /// `byval(i32)`
    Type(Type),
    /// `range(i32 0, 64)`: two integer constants, the second excluded.
    Range(Value, Value),
    /// `memory(argmem: read)`: the text between the parentheses.
    Arguments(Symbol),
    /// `"key"="value"`; the value of a lone `"key"` is empty.
    String(Symbol),
}

macro_rules! attribute_flags {
    ($($flag:ident = $bit:literal $name:literal,)*) => {
        bitflags::bitflags! {
            /// The attributes that the compiler asks about most.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            pub struct AttributeFlags: u32 { $(const $flag = 1 << $bit;)* }
        }

        fn flag_named(name: &str) -> AttributeFlags {
            match name { $($name => AttributeFlags::$flag,)* _ => AttributeFlags::empty() }
        }
    };
}

attribute_flags! {
    INREG = 0 "inreg",
    ZEROEXT = 1 "zeroext",
    SIGNEXT = 2 "signext",
    BYVAL = 3 "byval",
    BYREF = 4 "byref",
    SRET = 5 "sret",
    NOALIAS = 6 "noalias",
    NONNULL = 7 "nonnull",
    NOUNDEF = 8 "noundef",
    READNONE = 9 "readnone",
    READONLY = 10 "readonly",
    WRITEONLY = 11 "writeonly",
    CONVERGENT = 12 "convergent",
    NORETURN = 13 "noreturn",
    NORECURSE = 14 "norecurse",
    NOINLINE = 15 "noinline",
    ALWAYSINLINE = 16 "alwaysinline",
    OPTNONE = 17 "optnone",
    WILLRETURN = 18 "willreturn",
    SPECULATABLE = 19 "speculatable",
    STRICTFP = 20 "strictfp",
    RANGE = 21 "range",
    ALIGN = 22 "align",
}

/// What `memory(...)` says in the older attributes' terms.
fn memory_flags(effects: &str) -> AttributeFlags {
    match (effects.contains("read"), effects.contains("write")) {
        (false, false) => AttributeFlags::READNONE,
        (true, false) => AttributeFlags::READONLY,
        (false, true) => AttributeFlags::WRITEONLY,
        (true, true) => AttributeFlags::empty(),
    }
}

/// A module's attribute sets and lists. [`Module`](crate::Module) looks attributes up by name.
#[derive(Clone, Debug)]
pub struct Attributes {
    items: Vec<Attribute>,
    sets: Vec<(Span, AttributeFlags)>,
    set_table: HashTable<AttributeSet>,
    list_items: Vec<AttributeSet>,
    lists: Vec<Span>,
    list_table: HashTable<AttributeList>,
}

impl Default for Attributes {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            sets: vec![Default::default()],
            set_table: HashTable::new(),
            list_items: Vec::new(),
            lists: vec![Span::default()],
            list_table: HashTable::new(),
        }
    }
}

impl Attributes {
    #[inline]
    pub fn items(&self, set: AttributeSet) -> &[Attribute] {
        &self.items[self.sets[set.index()].0.range()]
    }

    /// `memory(...)` shows as `READNONE`, `READONLY` or `WRITEONLY`.
    #[inline]
    pub fn flags(&self, set: AttributeSet) -> AttributeFlags {
        self.sets[set.index()].1
    }

    /// The attributes of the function or call itself.
    #[inline]
    pub fn function(&self, list: AttributeList) -> AttributeSet {
        self.slot(list, 0)
    }

    #[inline]
    pub fn result(&self, list: AttributeList) -> AttributeSet {
        self.slot(list, 1)
    }

    #[inline]
    pub fn parameter(&self, list: AttributeList, index: usize) -> AttributeSet {
        self.slot(list, 2 + index)
    }

    /// A list's sets: the function's, the result's, then the parameters', less empty ones at the end.
    #[inline]
    pub fn sets(&self, list: AttributeList) -> &[AttributeSet] {
        &self.list_items[self.lists[list.index()].range()]
    }

    #[inline]
    fn slot(&self, list: AttributeList, slot: usize) -> AttributeSet {
        self.sets(list).get(slot).copied().unwrap_or(AttributeSet::EMPTY)
    }

    pub fn intern_set(&mut self, symbols: &Symbols, items: &[Attribute]) -> AttributeSet {
        if items.is_empty() {
            return AttributeSet::EMPTY;
        }
        if let Some(&set) = self.set_table.find(hash(items), |&old| self.items(old) == items) {
            return set;
        }
        let set = self.reserve_set();
        self.fill_set(set, symbols, items);
        self.set_table.insert_unique(hash(items), set, |old| hash(&self.items[self.sets[old.index()].0.range()]));
        set
    }

    /// A set whose content comes later in the input.
    pub(crate) fn reserve_set(&mut self) -> AttributeSet {
        self.sets.push(Default::default());
        AttributeSet(self.sets.len() as u32 - 1)
    }

    pub(crate) fn fill_set(&mut self, set: AttributeSet, symbols: &Symbols, items: &[Attribute]) {
        let flag = |item: &Attribute| match (item.value, &symbols[item.name]) {
            (AttributeValue::String(_), _) => AttributeFlags::empty(),
            (AttributeValue::Arguments(effects), "memory") => memory_flags(&symbols[effects]),
            (_, name) => flag_named(name),
        };
        self.sets[set.index()] = (Span::append(&mut self.items, items), items.iter().map(flag).collect());
    }

    /// Interns sets in the order of [`sets`](Self::sets).
    #[inline]
    pub fn intern_list(&mut self, sets: &[AttributeSet]) -> AttributeList {
        let Some(last) = sets.iter().rposition(|&set| set != AttributeSet::EMPTY) else {
            return AttributeList::EMPTY;
        };
        let sets = &sets[..=last];
        if let Some(&list) = self.list_table.find(hash(sets), |&old| self.sets(old) == sets) {
            return list;
        }
        let list = AttributeList(self.lists.len() as u32);
        self.lists.push(Span::append(&mut self.list_items, sets));
        self.list_table.insert_unique(hash(sets), list, |old| hash(&self.list_items[self.lists[old.index()].range()]));
        list
    }
}
