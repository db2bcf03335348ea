//! Interned strings.

use crate::pool::{Span, hash, id};
use hashbrown::HashTable;

id! {
    /// An interned string.
    Symbol
}

impl Symbol {
    pub const EMPTY: Self = Self(0);
}

/// A module's strings. Index it with a [`Symbol`].
#[derive(Clone, Debug)]
pub struct Symbols {
    text: String,
    spans: Vec<Span>,
    table: HashTable<Symbol>,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Self {
            text: String::with_capacity(2048),
            spans: Vec::with_capacity(128),
            table: HashTable::with_capacity(128),
        };
        symbols.intern("");
        symbols
    }
}

impl Symbols {
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.intern_bytes(text.as_bytes())
    }

    /// Interns bytes, with U+FFFD for any that are not UTF-8.
    pub fn intern_bytes(&mut self, bytes: &[u8]) -> Symbol {
        if let Some(symbol) = self.find(bytes) {
            return symbol;
        }
        let Ok(text) = str::from_utf8(bytes) else {
            return self.intern(&String::from_utf8_lossy(bytes));
        };
        let symbol = Symbol(self.spans.len() as u32);
        self.spans.push(Span { start: self.text.len() as u32, length: text.len() as u32 });
        self.text.push_str(text);
        let (all, spans) = (self.text.as_bytes(), &self.spans);
        self.table.insert_unique(hash(bytes), symbol, |old| hash(&all[spans[old.index()].range()]));
        symbol
    }

    /// The symbol for a string, if it has been interned.
    pub fn find(&self, bytes: &[u8]) -> Option<Symbol> {
        let all = self.text.as_bytes();
        self.table.find(hash(bytes), |old| &all[self.spans[old.index()].range()] == bytes).copied()
    }
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = str;

    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        &self.text[self.spans[symbol.index()].range()]
    }
}
