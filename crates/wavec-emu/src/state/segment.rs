//! LDS and scratch: memories that start with nothing in them.

/// Both arrays start as zeros, which cost nothing until they are touched: a stack is mostly not.
pub struct Segment {
    /// Each byte is kept XORed with junk, which is what it reads as at first.
    bytes: Vec<u8>,
    /// The undefined bits of each byte, XORed with `blank`.
    undefined: Vec<u8>,
    /// The bits that are undefined at first.
    blank: u8,
}

pub const JUNK: u8 = 0xcd;

impl Segment {
    pub fn new(length: usize, starts_defined: bool) -> Segment {
        let blank = if starts_defined { 0 } else { u8::MAX };
        Segment { bytes: vec![0; length], undefined: vec![0; length], blank }
    }

    /// Up to four bytes, and their undefined bits.
    #[inline]
    pub fn read(&self, offset: usize, length: usize) -> (u32, u32) {
        let gather = |bytes: &[u8]| match bytes[offset..offset + length] {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
            ref few => few.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte)),
        };
        let mask = u32::MAX >> (32 - 8 * length);
        let unmasked = |bytes: &[u8], first: u8| (gather(bytes) ^ u32::from_le_bytes([first; 4])) & mask;
        (unmasked(&self.bytes, JUNK), unmasked(&self.undefined, self.blank))
    }

    /// Returns whether the byte changed.
    #[inline]
    pub fn write(&mut self, offset: usize, byte: u8, undefined: u8) -> bool {
        let new = (byte ^ JUNK, undefined ^ self.blank);
        (std::mem::replace(&mut self.bytes[offset], new.0), std::mem::replace(&mut self.undefined[offset], new.1))
            != new
    }
}
