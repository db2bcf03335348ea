//! LDS and scratch: memories that start with nothing in them.

use crate::Checks;
use crate::check::History;

/// Both arrays start as zeros, which cost nothing until they are touched: a stack is mostly not.
pub struct Segment {
    /// Each byte is kept XORed with junk, which is what it reads as at first.
    bytes: Vec<u8>,
    /// The bits of each byte that have a value.
    defined: Vec<u8>,
}

const JUNK: u8 = 0xcd;

impl Segment {
    pub fn new(length: usize) -> Segment {
        Segment { bytes: vec![0; length], defined: vec![0; length] }
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Up to four bytes, and their undefined bits.
    #[inline]
    pub fn read(&self, offset: usize, length: usize) -> (u32, u32) {
        let gather = |bytes: &[u8]| match bytes[offset..offset + length] {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
            ref few => few.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte)),
        };
        let mask = u32::MAX >> (32 - 8 * length);
        ((gather(&self.bytes) ^ u32::from_le_bytes([JUNK; 4])) & mask, !gather(&self.defined) & mask)
    }

    /// Returns whether the byte changed.
    #[inline]
    pub fn write(&mut self, offset: usize, byte: u8, undefined: u8) -> bool {
        let new = (byte ^ JUNK, !undefined);
        (std::mem::replace(&mut self.bytes[offset], new.0), std::mem::replace(&mut self.defined[offset], new.1)) != new
    }
}

pub struct Lds {
    pub segment: Segment,
    pub history: History,
}

impl Lds {
    pub fn new(bytes: usize, waves: usize, checks: Checks) -> Lds {
        Lds { segment: Segment::new(bytes), history: History::new(bytes, waves, checks) }
    }
}
