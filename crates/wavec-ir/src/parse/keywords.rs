//! Knows opcodes and their flags at a glance, from the next sixteen bytes of input.

use crate::{Flags, Opcode};

const FLAGS: [(&str, Flags); 16] = [
    ("nuw", Flags::NUW),
    ("nsw", Flags::NSW),
    ("nneg", Flags::NNEG),
    ("nusw", Flags::NUSW),
    ("disjoint", Flags::DISJOINT),
    ("exact", Flags::EXACT),
    ("samesign", Flags::SAMESIGN),
    ("inbounds", Flags::INBOUNDS.union(Flags::NUSW)),
    ("nsz", Flags::NSZ),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("contract", Flags::CONTRACT),
    ("arcp", Flags::ARCP),
    ("afn", Flags::AFN),
    ("reassoc", Flags::REASSOC),
    ("fast", Flags::FAST),
];

static FLAG_WORDS: Words<Flags, { FLAGS.len() }> = Words::new(FLAGS);

static OPCODE_WORDS: Words<Opcode, { Opcode::ALL.len() }> = {
    let (mut words, mut index) = ([("", Opcode::Ret); Opcode::ALL.len()], 0);
    while index < words.len() {
        words[index] = (Opcode::ALL[index].name(), Opcode::ALL[index]);
        index += 1;
    }
    Words::new(words)
};

/// The opcode that the bytes start with, and its length with its space. It may miss a rare one.
#[inline(always)]
pub(super) fn opening(ahead: [u8; 16]) -> Option<(Opcode, usize)> {
    OPCODE_WORDS.leading(ahead)
}

/// The same for a flag of `opcode`.
#[inline(always)]
pub(super) fn leading_flag(ahead: [u8; 16], opcode: Opcode) -> Option<(Flags, usize)> {
    FLAG_WORDS.leading(ahead).filter(|&(flag, _)| suits(flag, opcode))
}

pub(super) fn flag_named(word: &[u8], opcode: Opcode) -> Option<Flags> {
    FLAGS.iter().find(|flag| flag.0.as_bytes() == word && suits(flag.1, opcode)).map(|flag| flag.1)
}

#[inline(always)]
fn suits(flag: Flags, opcode: Opcode) -> bool {
    opcode == Opcode::GetElementPtr || flag != Flags::INBOUNDS | Flags::NUSW
}

/// A word and its space.
#[derive(Clone, Copy)]
struct Word<T> {
    text: u128,
    mask: u128,
    length: usize,
    meaning: T,
}

struct Words<T, const COUNT: usize> {
    words: [Word<T>; COUNT],
    /// By the first four bytes. Where two meet, the earlier is kept.
    numbers: [u8; 256],
}

#[inline(always)]
const fn slot(text: u128) -> usize {
    let head = if text as u16 == u16::from_le_bytes(*b"or") { text as u16 as u64 } else { text as u32 as u64 };
    // With this factor, only words that start alike meet.
    (head.wrapping_mul(0x35bf_992d_c9e9_c617) >> 56) as usize
}

impl<T: Copy, const COUNT: usize> Words<T, COUNT> {
    const fn new(list: [(&str, T); COUNT]) -> Self {
        let (mut words, mut numbers) =
            ([Word { text: 0, mask: 0, length: 0, meaning: list[0].1 }; COUNT], [u8::MAX; 256]);
        let mut index = COUNT;
        while index > 0 {
            index -= 1;
            let ((name, meaning), mut bytes) = (list[index], [0; 16]);
            bytes.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
            bytes[name.len()] = b' ';
            let (text, length) = (u128::from_le_bytes(bytes), name.len() + 1);
            words[index] = Word { text, mask: u128::MAX >> (128 - 8 * length), length, meaning };
            numbers[slot(text)] = index as u8;
        }
        Words { words, numbers }
    }

    #[inline(always)]
    fn leading(&self, ahead: [u8; 16]) -> Option<(T, usize)> {
        let text = u128::from_le_bytes(ahead);
        let word = self.words.get(usize::from(self.numbers[slot(text)]))?;
        (text & word.mask == word.text).then_some((word.meaning, word.length))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_is_known_at_a_glance() {
        for (name, flag) in FLAGS {
            let ahead = *format!("{name} {:16}", "i32").as_bytes().first_chunk().unwrap();
            assert_eq!(leading_flag(ahead, Opcode::GetElementPtr), Some((flag, name.len() + 1)), "{name}");
        }
    }
}
