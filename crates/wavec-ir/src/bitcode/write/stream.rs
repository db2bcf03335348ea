//! Packs blocks and records into bits. Only a blob takes an abbreviation.

/// Bits of an entry's kind inside a block.
const WIDTH: u32 = 3;

#[derive(Default)]
pub(super) struct Stream {
    pub bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
    /// Where each open block's content starts.
    open: Vec<usize>,
}

impl Stream {
    fn fixed(&mut self, value: u64, width: u32) {
        self.pending |= value << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            (self.pending, self.pending_bits) = (self.pending >> 32, self.pending_bits - 32);
        }
    }

    fn variable(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.fixed(0, self.pending_bits.wrapping_neg() % 32);
    }

    pub fn begin(&mut self, block: u32) {
        self.fixed(1, if self.open.is_empty() { 2 } else { WIDTH });
        self.variable(block.into(), 8);
        self.variable(WIDTH.into(), 4);
        self.align();
        self.fixed(0, 32);
        self.open.push(self.bytes.len());
    }

    pub fn end(&mut self) {
        self.fixed(0, WIDTH);
        self.align();
        if let Some(start) = self.open.pop() {
            let words = (self.bytes.len() - start) as u32 / 4;
            self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
        }
    }

    pub fn record(&mut self, code: u32, operands: &[u64]) {
        self.fixed(3, WIDTH);
        self.variable(code.into(), 6);
        self.variable(operands.len() as u64, 6);
        operands.iter().for_each(|&operand| self.variable(operand, 6));
    }

    /// A record of some numbers, then one operand for each byte of a text.
    pub fn text(&mut self, code: u32, numbers: &[u64], text: impl AsRef<[u8]>) {
        self.record(code, &numbers.iter().copied().chain(characters(text.as_ref())).collect::<Vec<_>>());
    }

    /// The only record of its block.
    pub fn blob(&mut self, code: u32, bytes: &[u8]) {
        // An abbreviation of two fields, the literal code and a blob, and then its use.
        for (value, width) in [(2, WIDTH), (2, 5), (1, 1), (code.into(), 8), (0, 1), (5, 3), (4, WIDTH)] {
            self.fixed(value, width);
        }
        self.variable(bytes.len() as u64, 6);
        self.align();
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }
}

pub(super) fn characters(text: &[u8]) -> impl Iterator<Item = u64> {
    text.iter().map(|&byte| u64::from(byte))
}

/// The sign goes in the lowest bit.
pub(super) fn signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}
