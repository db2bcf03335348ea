//! Interned strings.

use crate::pool::{Span, hash, id, widen};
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
    /// With the hash, so that growing reads no text.
    table: HashTable<(Symbol, u32)>,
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
        let key = hash(bytes) as u32;
        if let Some(symbol) = self.find_hashed(bytes, key) {
            return symbol;
        }
        let Ok(text) = str::from_utf8(bytes) else {
            return self.intern(&String::from_utf8_lossy(bytes));
        };
        let symbol = Symbol(self.spans.len() as u32);
        self.spans.push(Span { start: self.text.len() as u32, length: text.len() as u32 });
        self.text.push_str(text);
        self.table.insert_unique(widen(key), (symbol, key), |old| widen(old.1));
        symbol
    }

    /// The symbol for a string, if it has been interned.
    pub fn find(&self, bytes: &[u8]) -> Option<Symbol> {
        self.find_hashed(bytes, hash(bytes) as u32)
    }

    #[inline]
    fn find_hashed(&self, bytes: &[u8], key: u32) -> Option<Symbol> {
        self.table.find(widen(key), |&(old, _)| self.spells(old, bytes)).map(|found| found.0)
    }

    /// Quicker than comparing the symbol's text, as most symbols differ in length.
    #[inline]
    pub fn spells(&self, symbol: Symbol, bytes: &[u8]) -> bool {
        let span = self.spans[symbol.index()];
        span.length as usize == bytes.len() && self.text.as_bytes()[span.range()] == *bytes
    }
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = str;

    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        &self.text[self.spans[symbol.index()].range()]
    }
}
