//! The floats of other machines, which headers declare as `long double`. Their bits can be kept and moved, and no more.

use crate::pool::keywords;

keywords! {
    WideFloat { Quad = "fp128", X87 = "x86_fp80", DoubleDouble = "ppc_fp128", }
}

impl WideFloat {
    pub fn bits(self) -> u32 {
        if self == Self::X87 { 80 } else { 128 }
    }

    /// What stands before the digits of a constant.
    fn prefix(self) -> &'static str {
        ["0xL", "0xK", "0xM"][self as usize]
    }

    /// Text has the low half of 128 bits first.
    fn in_written_order(self, bits: u128) -> u128 {
        if self == Self::X87 { bits } else { bits.rotate_left(64) }
    }

    pub(crate) fn parse(self, word: &[u8]) -> Option<u128> {
        let word = str::from_utf8(word).ok()?;
        let number = |digits| u128::from_str_radix(digits, 16).ok().filter(|bits| bits >> 1 >> (self.bits() - 1) == 0);
        match word.strip_prefix("f0x") {
            Some(digits) => number(digits),
            None => number(word.strip_prefix(self.prefix())?).map(|bits| self.in_written_order(bits)),
        }
    }

    pub(crate) fn spell(self, bits: u128) -> String {
        format!("{}{:02$X}", self.prefix(), self.in_written_order(bits), self.bits() as usize / 4)
    }

    /// The two operands of a bitcode record.
    pub(crate) fn to_record(self, bits: u128) -> [u64; 2] {
        if self == Self::X87 { [(bits >> 16) as u64, bits as u16 as u64] } else { [bits as u64, (bits >> 64) as u64] }
    }

    pub(crate) fn read_record(self, [first, second]: [u64; 2]) -> u128 {
        let (first, second) = (u128::from(first), u128::from(second));
        if self == Self::X87 { first << 16 | second & 0xffff } else { second << 64 | first }
    }

    /// The bits of a constant, from its words.
    pub(crate) fn join(words: &[u64]) -> u128 {
        words.iter().rfold(0, |bits, &word| bits << 64 | u128::from(word))
    }
}
