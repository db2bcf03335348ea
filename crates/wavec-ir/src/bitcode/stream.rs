//! The bitstream under bitcode: nested blocks of records, packed by abbreviations.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{codes, malformed};
use crate::Result;

#[derive(Clone, Copy, Debug)]
pub(super) enum Field {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Char6,
    /// Of the next field, which is the last.
    Array,
    Blob,
}

type Abbreviation = Arc<[Field]>;

/// What the stream's info block gives every block of an id.
pub(super) type SharedAbbreviations = FxHashMap<u32, Vec<Abbreviation>>;

pub(super) enum Entry {
    End,
    Block(BlockHead),
    /// The code. The rest is in the cursor's `record` and `blob`.
    Record(u32),
}

/// A block that can be opened at any time. Its cursor has already stepped over it.
#[derive(Clone, Copy, Debug)]
pub(super) struct BlockHead {
    pub id: u32,
    width: u32,
    start: usize,
    end: usize,
}

/// Reads the entries of one block.
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    /// In bits. Reading past the end gives zeros, and is found out when the entry is complete.
    position: usize,
    end: usize,
    width: u32,
    abbreviations: Vec<Abbreviation>,
    pub record: Vec<u64>,
    pub blob: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub fn over(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            position: 0,
            end: bytes.len() * 8,
            width: 2,
            abbreviations: Vec::new(),
            record: Vec::new(),
            blob: &[],
        }
    }

    pub fn open(bytes: &'a [u8], head: BlockHead, shared: &SharedAbbreviations) -> Self {
        let abbreviations = shared.get(&head.id).cloned().unwrap_or_default();
        Self { position: head.start, end: head.end, width: head.width, abbreviations, ..Self::over(bytes) }
    }

    pub fn bits_left(&self) -> usize {
        self.end.saturating_sub(self.position)
    }

    pub fn is_overrun(&self) -> bool {
        self.position > self.end
    }

    /// Up to 32 bits.
    #[inline(always)]
    fn fixed(&mut self, width: u32) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(&chunk) => u64::from_le_bytes(chunk),
            None => rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        let value = word >> (self.position % 8) & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    #[inline(always)]
    pub fn variable(&mut self, width: u32) -> u64 {
        let (more, mut value, mut shift) = (1 << (width - 1), 0, 0);
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & !more) << shift;
            shift += width - 1;
            if chunk & more == 0 || shift >= 64 {
                return value;
            }
        }
    }

    /// A count of things that take at least `bits` each.
    fn count(&mut self, width: u32, bits: usize) -> Result<usize> {
        let count = self.variable(width);
        if count <= (self.bits_left() / bits) as u64 { Ok(count as usize) } else { Err(malformed("it is cut short")) }
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    pub fn next(&mut self) -> Result<Entry> {
        loop {
            let entry = match self.fixed(self.width) {
                0 => Entry::End,
                1 => Entry::Block(self.block_head()?),
                2 => {
                    self.define_abbreviation()?;
                    continue;
                }
                3 => {
                    let code = self.variable(6) as u32;
                    self.record.clear();
                    for _ in 0..self.count(6, 6)? {
                        let operand = self.variable(6);
                        self.record.push(operand);
                    }
                    Entry::Record(code)
                }
                number => Entry::Record(self.abbreviated(number as usize - 4)?),
            };
            return if self.is_overrun() { Err(malformed("it is cut short")) } else { Ok(entry) };
        }
    }

    /// The code of the next record, past any blocks.
    pub fn next_record(&mut self) -> Result<Option<u32>> {
        loop {
            match self.next()? {
                Entry::End => return Ok(None),
                Entry::Record(code) => return Ok(Some(code)),
                Entry::Block(_) => {}
            }
        }
    }

    fn block_head(&mut self) -> Result<BlockHead> {
        let (id, width) = (self.variable(8) as u32, self.variable(4));
        self.align();
        let bits = self.fixed(32) as usize * 32;
        if !(1..=32).contains(&width) {
            return Err(malformed("a block has a bad header"));
        }
        self.position += bits;
        Ok(BlockHead { id, width: width as u32, start: self.position - bits, end: self.position })
    }

    fn define_abbreviation(&mut self) -> Result<()> {
        /// Literals take no bits of a record, so this keeps the work in step with the input's size.
        const MOST_FIELDS: usize = 64;
        let mut fields = Vec::new();
        for _ in 0..self.count(5, 4)? {
            fields.push(match if self.fixed(1) == 1 { None } else { Some(self.fixed(3)) } {
                None => Field::Literal(self.variable(8)),
                Some(kind @ (1 | 2)) => match (kind, self.variable(5)) {
                    (_, 0) => Field::Literal(0),
                    (1, width @ ..=32) => Field::Fixed(width as u32),
                    (2, width @ 2..=32) => Field::Variable(width as u32),
                    _ => return Err(malformed("an abbreviation has a field of a bad width")),
                },
                Some(3) => Field::Array,
                Some(4) => Field::Char6,
                Some(5) => Field::Blob,
                Some(_) => return Err(malformed("an abbreviation has an unknown field")),
            });
        }
        let is_scalar = |field: &Field| !matches!(field, Field::Array | Field::Blob);
        let is_sound = match &fields[..] {
            [first @ .., Field::Array, element] => {
                !first.is_empty() && first.iter().all(is_scalar) && is_scalar(element)
            }
            [first @ .., Field::Blob] | first => !first.is_empty() && first.iter().all(is_scalar),
        };
        // Zig defines some that no record could use, so one is at fault only when it is used.
        if !is_sound || fields.len() > MOST_FIELDS {
            fields.clear();
        }
        self.abbreviations.push(fields.into());
        Ok(())
    }

    #[inline(always)]
    fn scalar(&mut self, field: Field) -> u64 {
        const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        match field {
            Field::Literal(value) => value,
            Field::Fixed(width) => self.fixed(width),
            Field::Variable(width) => self.variable(width),
            Field::Char6 => CHAR6[self.fixed(6) as usize].into(),
            Field::Array | Field::Blob => 0,
        }
    }

    fn abbreviated(&mut self, index: usize) -> Result<u32> {
        let all = std::mem::take(&mut self.abbreviations);
        let fields = all.get(index).ok_or_else(|| malformed("a record has an unknown abbreviation"))?;
        let code = self.scalar(*fields.first().ok_or_else(|| malformed("an abbreviation is out of order"))?) as u32;
        self.record.clear();
        for &field in &fields[1..] {
            match field {
                Field::Array => {
                    for _ in 0..self.count(6, 1)? {
                        let operand = self.scalar(fields[fields.len() - 1]);
                        self.record.push(operand);
                    }
                    break;
                }
                Field::Blob => {
                    let length = self.count(6, 8)?;
                    self.align();
                    self.blob = self.bytes.get(self.position / 8..self.position / 8 + length).unwrap_or_default();
                    self.position += length * 8;
                    self.align();
                }
                _ => {
                    let operand = self.scalar(field);
                    self.record.push(operand);
                }
            }
        }
        self.abbreviations = all;
        Ok(code)
    }

    /// Reads an info block, whose abbreviations belong to the block id that its last record named.
    pub fn read_info(bytes: &'a [u8], head: BlockHead) -> Result<SharedAbbreviations> {
        const SET_BLOCK: u32 = 1;
        let (mut shared, mut owner) = (SharedAbbreviations::default(), codes::block::INFO);
        let mut cursor = Self::open(bytes, head, &shared);
        loop {
            let code = cursor.next_record()?;
            shared.entry(owner).or_default().append(&mut cursor.abbreviations);
            match (code, cursor.record.first()) {
                (None, _) => return Ok(shared),
                (Some(SET_BLOCK), Some(&id)) => owner = id as u32,
                _ => {}
            }
        }
    }

    /// The record's operands from `start` on, as bytes.
    pub fn text(&self, start: usize) -> Vec<u8> {
        self.record.iter().skip(start).map(|&operand| operand as u8).collect()
    }

    /// An operand; zero past the end, which is what a field that a later version added defaults to.
    #[inline]
    pub fn at(&self, index: usize) -> u64 {
        self.record.get(index).copied().unwrap_or(0)
    }
}
