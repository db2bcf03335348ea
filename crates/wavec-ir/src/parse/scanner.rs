//! Bytes to words, numbers, names and strings.

use super::{Reader, invalid};
use crate::{Error, Result, Symbol};
use std::borrow::Cow;

pub(super) const fn each_byte(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Sets the top bit of each byte that is in an ASCII range. Bytes after one that is not ASCII may be misjudged.
#[inline(always)]
pub(super) const fn in_range(bytes: u64, first: u8, last: u8) -> u64 {
    bytes.wrapping_add(each_byte(0x80 - first)) & !bytes.wrapping_add(each_byte(0x7f - last)) & !bytes
}

/// How many of the bytes, from the first on, can be in a name. Lengths are too varied for a branch on each byte.
#[inline(always)]
pub(super) fn name_length(chunk: [u8; 8]) -> usize {
    let bytes = u64::from_le_bytes(chunk);
    let letters = in_range(bytes | each_byte(0x20), b'a', b'z') | in_range(bytes, b'_', b'_');
    let others = in_range(bytes, b'0', b'9') | in_range(bytes, b'-', b'.') | in_range(bytes, b'$', b'$');
    (!(letters | others) & each_byte(0x80)).trailing_zeros() as usize / 8
}

/// The value of the digits that the bytes start with, if there are any, and their count.
#[inline(always)]
pub(super) fn leading_digits(chunk: [u8; 8]) -> (u64, usize) {
    let bytes = u64::from_le_bytes(chunk) ^ each_byte(b'0');
    let count = ((bytes.wrapping_add(each_byte(0x7f - 9)) | bytes) & each_byte(0x80)).trailing_zeros() / 8;
    // Neighbouring digits combine into pairs, then fours, then all eight.
    let pairs = bytes.wrapping_shl(64 - 8 * count).wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize)
}

const NAME_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

const STARTS_TRIVIA: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = matches!(byte as u8, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'/');
        byte += 1;
    }
    table
};

#[inline(always)]
pub(super) fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[byte as usize]
}

/// What follows `%` or `@`, or comes before a label's colon.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl std::fmt::Display for Name<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => String::from_utf8_lossy(text).fmt(formatter),
        }
    }
}

impl<'a> Reader<'a> {
    /// Zero past the end.
    #[inline(always)]
    pub(super) fn byte_at(&self, position: usize) -> u8 {
        self.text.get(position).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn peek(&self) -> u8 {
        self.byte_at(self.at)
    }

    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// Moves to the first token at or after `position`.
    #[inline(always)]
    pub(super) fn resume_at(&mut self, mut position: usize) {
        let mut byte = self.byte_at(position);
        if byte == b' ' {
            position += 1;
            byte = self.byte_at(position);
        }
        self.at = position;
        if STARTS_TRIVIA[byte as usize] {
            self.skip_trivia();
        }
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, bytes: usize) {
        self.resume_at(self.at + bytes);
    }

    #[inline(never)]
    fn skip_trivia(&mut self) {
        let mut at = self.at;
        if matches!(self.text.get(at..at + 4), Some([b'\n', b' ', b' ', next]) if !STARTS_TRIVIA[*next as usize]) {
            self.at = at + 3;
            return;
        }
        loop {
            match self.byte_at(at) {
                b' ' | b'\t' | b'\r' | b'\n' => at += 1,
                b';' => at = self.line_end(at),
                b'/' if self.byte_at(at + 1) == b'*' => match memchr::memmem::find(&self.text[at + 2..], b"*/") {
                    Some(length) => at += length + 4,
                    None => break,
                },
                _ => break,
            }
        }
        self.at = at;
    }

    fn line_end(&self, from: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.text[from..]).map_or(self.text.len(), |length| from + length)
    }

    pub(super) fn skip_line(&mut self) {
        self.resume_at(self.line_end(self.at));
    }

    /// Whether the token under the cursor is the first of its line.
    pub(super) fn starts_line(&self) -> bool {
        matches!(self.text[..self.at].iter().rfind(|&&byte| byte != b' ' && byte != b'\t'), Some(b'\n' | b'\r') | None)
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_byte(byte)) }
    }

    #[inline(always)]
    pub(super) fn is_at_word(&self, word: &str) -> bool {
        matches!(self.text.get(self.at..self.at + word.len()), Some(found) if found == word.as_bytes())
            && !is_name_byte(self.byte_at(self.at + word.len()))
    }

    #[inline(always)]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.is_at_word(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// The name bytes from `start` on.
    #[inline(always)]
    pub(super) fn word_at(&self, start: usize) -> &'a [u8] {
        let rest = self.text.get(start..).unwrap_or_default();
        let mut length = 0;
        while let Some(&chunk) = rest[length..].first_chunk() {
            match name_length(chunk) {
                8 => length += 8,
                last => return &rest[..length + last],
            }
        }
        &rest[..length + rest[length..].iter().take_while(|&&byte| is_name_byte(byte)).count()]
    }

    #[inline]
    pub(super) fn peek_word(&self) -> &'a [u8] {
        self.word_at(self.at)
    }

    /// Takes a word, which is empty if none is here.
    #[inline]
    pub(super) fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    /// Takes the word under the cursor if `meaning` knows it.
    #[inline]
    pub(super) fn keyword<T>(&mut self, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        let found = meaning(word).filter(|_| !word.is_empty())?;
        self.advance(word.len());
        Some(found)
    }

    /// The value of up to 19 digits from `start` on, and where they end.
    #[inline(always)]
    pub(super) fn digits_at(&self, start: usize) -> Option<(u64, usize)> {
        let Some(&chunk) = self.text.get(start..).and_then(<[u8]>::first_chunk) else {
            return self.many_digits_at(start);
        };
        match leading_digits(chunk) {
            (_, 0) => None,
            (_, 8) => self.many_digits_at(start),
            (value, count) => Some((value, start + count)),
        }
    }

    #[inline(never)]
    fn many_digits_at(&self, start: usize) -> Option<(u64, usize)> {
        let (mut value, mut end) = (0u64, start);
        loop {
            let digit = self.byte_at(end).wrapping_sub(b'0');
            if digit > 9 {
                return (end.wrapping_sub(start + 1) < 19).then_some((value, end));
            }
            value = value.wrapping_mul(10).wrapping_add(u64::from(digit));
            end += 1;
        }
    }

    #[inline(always)]
    pub(super) fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let Some((value, end)) = self.digits_at(self.at) else { return self.long_number() };
        let value = T::try_from(value).map_err(|_| self.expected("a smaller number"))?;
        self.resume_at(end);
        Ok(value)
    }

    #[cold]
    fn long_number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let value = self.keyword(|word| T::try_from(str::from_utf8(word).ok()?.parse().ok()?).ok());
        value.ok_or_else(|| self.expected(if self.peek().is_ascii_digit() { "a smaller number" } else { "a number" }))
    }

    /// The name that starts at `start`, and where it ends.
    #[inline]
    pub(super) fn name_at(&self, start: usize) -> Result<(Name<'a>, usize)> {
        if self.byte_at(start) == b'"' {
            let (text, end) = self.string_at(start)?;
            return Ok((Name::Text(text), end));
        }
        if let Some((number, end)) = self.digits_at(start)
            && !is_name_byte(self.byte_at(end))
        {
            let number = u32::try_from(number).map_err(|_| self.expected_at(start, "a smaller number"))?;
            return Ok((Name::Number(number), end));
        }
        match self.word_at(start) {
            [] => Err(self.expected_at(start, "a name")),
            word => Ok((Name::Text(word.into()), start + word.len())),
        }
    }

    /// Takes a sigil and the name after it.
    #[inline(always)]
    pub(super) fn name(&mut self) -> Result<Name<'a>> {
        let start = self.at + 1;
        if let Some((number @ ..=0xffff_ffff, end)) = self.digits_at(start)
            && !is_name_byte(self.byte_at(end))
        {
            self.resume_at(end);
            return Ok(Name::Number(number as u32));
        }
        if matches!(self.byte_at(start), b'a'..=b'z' | b'A'..=b'Z' | b'.' | b'_') {
            let word = self.word_at(start);
            self.resume_at(start + word.len());
            return Ok(Name::Text(word.into()));
        }
        let (name, end) = self.name_at(self.at + 1)?;
        self.resume_at(end);
        Ok(name)
    }

    pub(super) fn name_symbol(&mut self, name: &Name<'_>) -> Symbol {
        match name {
            Name::Number(number) => self.module.symbols.intern(&number.to_string()),
            Name::Text(text) => self.module.symbols.intern_bytes(text),
        }
    }

    pub(super) fn string_at(&self, start: usize) -> Result<(Cow<'a, [u8]>, usize)> {
        if self.byte_at(start) != b'"' {
            return Err(self.expected_at(start, "a string"));
        }
        let rest = &self.text[start + 1..];
        let unended = || invalid(start, "this string has no closing quote");
        let special = memchr::memchr3(b'"', b'\\', b'\r', rest).ok_or_else(unended)?;
        if rest[special] == b'"' {
            return Ok((rest[..special].into(), start + special + 2));
        }
        let length = memchr::memchr(b'"', rest).ok_or_else(unended)?;
        Ok((unescape(&rest[..length]).into(), start + length + 2))
    }

    pub(super) fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        let (text, end) = self.string_at(self.at)?;
        self.resume_at(end);
        Ok(text)
    }

    pub(super) fn string_symbol(&mut self) -> Result<Symbol> {
        let text = self.string()?;
        Ok(self.module.symbols.intern_bytes(&text))
    }

    /// Where the parentheses that open at `open` have closed again.
    #[inline]
    pub(super) fn parentheses_end(&self, open: usize) -> Result<usize> {
        let (mut at, mut depth) = (open + 1, 1u32);
        while depth > 0 {
            let length = memchr::memchr3(b'(', b')', b'"', &self.text[at..]);
            at += length.ok_or_else(|| invalid(open, "this parenthesis is never closed"))?;
            match self.text[at] {
                b'(' => depth += 1,
                b')' => depth -= 1,
                _ => at = self.string_at(at)?.1 - 1,
            }
            at += 1;
        }
        Ok(at)
    }

    #[cold]
    fn expected_byte(&self, byte: u8) -> Error {
        self.expected(&format!("`{}`", byte as char))
    }

    #[cold]
    pub(super) fn expected(&self, wanted: &str) -> Error {
        self.expected_at(self.at, wanted)
    }

    #[cold]
    pub(super) fn expected_at(&self, position: usize, wanted: &str) -> Error {
        const LONGEST_QUOTE: usize = 40;
        let found = match self.text.get(position) {
            None => "the end of the input".into(),
            Some(b'\n' | b'\r') => "the end of the line".into(),
            Some(&byte) if !byte.is_ascii_graphic() => format!("the byte 0x{byte:02x}"),
            Some(&byte) => {
                let goes_on = is_name_byte(byte) || b"%@!#".contains(&byte);
                let length = 1 + if goes_on { self.word_at(position + 1).len().min(LONGEST_QUOTE) } else { 0 };
                format!("`{}`", String::from_utf8_lossy(&self.text[position..position + length]))
            }
        };
        invalid(position, format!("expected {wanted}, found {found}"))
    }
}

/// Resolves `\\` and `\XX`. A line break in a string is one byte however the file was saved.
pub(crate) fn unescape(mut text: &[u8]) -> Vec<u8> {
    let digit = |byte: &u8| (*byte as char).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, length) = match text {
            [] => return bytes,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\r', b'\n', ..] => (b'\n', 2),
            [b'\\', high, low, ..] => digit(high).zip(digit(low)).map_or((b'\\', 1), |(h, l)| ((h * 16 + l) as u8, 3)),
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
}
