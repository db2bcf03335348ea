//! The names of one function's values and blocks. Most are short enough to be their own keys.

use super::scanner::{each_byte, in_range};
use crate::pool::hash;
use crate::{Function, LocalName};
use hashbrown::HashTable;

const SHORT_BYTES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
struct Key {
    /// The last bytes of the name.
    tail: u64,
    /// A short name's length. For a long one, a hash of the bytes before the tail, which is no such length.
    rest: u32,
}

impl Key {
    #[inline(always)]
    fn of(text: &[u8]) -> Key {
        if let Some((head @ [_, ..], &tail)) = text.split_last_chunk::<SHORT_BYTES>() {
            return Key { tail: u64::from_le_bytes(tail), rest: hash(head) as u32 | 1 << 31 };
        }
        let placed = |bytes: u32, index: usize| u64::from(bytes) << (8 * index);
        let tail = match (text.first_chunk(), text.last_chunk(), text.len()) {
            (Some(&first), Some(&last), length) => {
                placed(u32::from_le_bytes(first), 0) | placed(u32::from_le_bytes(last), length - 4)
            }
            (_, _, 0) => 0,
            (_, _, length) => [0, length / 2, length - 1].iter().fold(0, |all, &at| all | placed(text[at].into(), at)),
        };
        Key { tail, rest: text.len() as u32 }
    }

    /// Front ends number their names. Those that differ in the last digit alone are neighbours in the table, so a long
    /// function misses the cache once in ten names.
    #[inline(always)]
    fn hash(self) -> u64 {
        /// Leaves room for other names between them, and varies the top bits, which the table compares first.
        const STEP: u64 = 1 << 57 | 3;
        let digits = in_range(self.tail, b'0', b'9') & each_byte(0x80);
        let shift = (digits | 0x80).ilog2() - 7;
        let product = u128::from(self.tail & !(0xf << shift) ^ u64::from(self.rest) << 32) * 0x9e37_79b9_7f4a_7c15;
        (product as u64 ^ (product >> 64) as u64).wrapping_add((self.tail >> shift & 0xf) * STEP)
    }
}

/// The key's parts stand apart, which leaves no padding.
struct Entry<T> {
    tail: u64,
    rest: u32,
    name: LocalName,
    meaning: T,
}

impl<T> Entry<T> {
    fn key(&self) -> Key {
        Key { tail: self.tail, rest: self.rest }
    }

    #[inline(always)]
    fn is(&self, function: &Function, text: &[u8], key: Key) -> bool {
        self.key() == key && (text.len() <= SHORT_BYTES || function.name(self.name) == text)
    }
}

pub(super) struct Names<T> {
    entries: Vec<Entry<T>>,
    table: HashTable<u32>,
    /// How many there may be. Room for them is made only once the function is seen to use names.
    expected: usize,
}

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), table: HashTable::new(), expected: 0 }
    }
}

impl<T> Names<T> {
    /// Starts on another function.
    pub fn restart(&mut self, expected: usize) {
        // Clearing costs a table's capacity, so a large function must not leave its table to many small ones.
        if self.table.capacity() > 4 * expected + 64 {
            self.table = HashTable::new();
        }
        self.table.clear();
        self.entries.clear();
        self.expected = expected;
    }

    #[inline(always)]
    pub fn get(&self, function: &Function, text: &[u8]) -> Option<&T> {
        let key = Key::of(text);
        let &index = self.table.find(key.hash(), |&index| self.entries[index as usize].is(function, text, key))?;
        Some(&self.entries[index as usize].meaning)
    }

    /// A name and its meaning. One that is new joins the function's names, and means `unused`.
    #[inline(always)]
    pub fn entry(&mut self, function: &mut Function, text: &[u8], unused: T) -> (LocalName, &mut T) {
        if self.entries.len() == self.table.capacity() {
            self.make_room();
        }
        let (key, Names { entries, table, .. }) = (Key::of(text), self);
        let is_it = |&index: &u32| entries[index as usize].is(function, text, key);
        let place = table.entry(key.hash(), is_it, |&old| entries[old as usize].key().hash());
        let index = *place.or_insert(entries.len() as u32).get() as usize;
        if index == entries.len() {
            entries.push(Entry { tail: key.tail, rest: key.rest, name: function.add_name(text), meaning: unused });
        }
        let entry = &mut entries[index];
        (entry.name, &mut entry.meaning)
    }

    #[cold]
    fn make_room(&mut self) {
        const FEW: usize = 14;
        let count = self.entries.len();
        let more = if count < FEW { FEW - count } else { self.expected.saturating_sub(count).max(1) };
        self.entries.reserve(more);
        self.table.reserve(more, |&old| self.entries[old as usize].key().hash());
    }
}
