//! POSIX extended regular expressions, as automata that tell every place where a match can end.
//!
//! FileCheck takes the longest match, where Rust's engines take the first alternative that matches.

use std::fmt::Write;

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, MatchKind};

pub struct Regex {
    automaton: DFA,
    cache: Cache,
}

impl Regex {
    pub fn new(posix: &[u8], ignore_case: bool) -> Result<Regex, String> {
        let bad = || format!("`{}` is not a regular expression", String::from_utf8_lossy(posix));
        let automaton = DFA::builder()
            .configure(DFA::config().match_kind(MatchKind::All).skip_cache_capacity_check(true))
            .syntax(syntax::Config::new().unicode(false).utf8(false).multi_line(true).case_insensitive(ignore_case))
            .thompson(thompson::Config::new().utf8(false).nfa_size_limit(Some(1 << 24)))
            .build(&translated(posix).ok_or_else(bad)?)
            .map_err(|_| bad())?;
        Ok(Regex { cache: automaton.create_cache(), automaton })
    }

    /// Calls `found` with the end of each match that begins at `start`, from the shortest.
    pub fn each_end(&mut self, text: &[u8], start: usize, mut found: impl FnMut(usize)) {
        let (automaton, cache) = (&self.automaton, &mut self.cache);
        // None of these steps fails: the automaton has no bytes to quit on, and no limit on refilling its cache.
        let mut state =
            automaton.start_state_forward(cache, &Input::new(text).range(start..).anchored(Anchored::Yes)).ok();
        for end in start..=text.len() {
            let Some(current) = state.filter(|state| !state.is_dead()) else { return };
            state = match text.get(end) {
                Some(&byte) => automaton.next_state(cache, current, byte).ok(),
                None => automaton.next_eoi_state(cache, current).ok(),
            };
            // A match shows one byte late.
            if state.is_some_and(|state| state.is_match()) {
                found(end);
            }
        }
    }
}

fn literal(out: &mut String, byte: u8) {
    write!(out, "\\x{byte:02x}").ok();
}

/// The same expression in Rust's syntax.
fn translated(mut posix: &[u8]) -> Option<String> {
    let (mut out, mut can_repeat) = (String::new(), false);
    while let Some((&byte, rest)) = posix.split_first() {
        posix = rest;
        let is_count = byte == b'{' && rest.first().is_some_and(u8::is_ascii_digit);
        let is_repeat = is_count || b"*+?".contains(&byte);
        if is_repeat && !can_repeat {
            return None;
        }
        can_repeat = !is_repeat && !b"(|^".contains(&byte);
        match byte {
            b'\\' => literal(&mut out, *posix.split_off_first().filter(|byte| !(b'1'..=b'9').contains(byte))?),
            b'[' => posix = bracket(&mut out, rest)?,
            b'{' if is_count => {
                let count = posix.split_off(..=memchr::memchr(b'}', rest)?)?;
                write!(out, "{{{}", std::str::from_utf8(count).ok()?).ok();
            }
            b'(' => out.push_str("(?:"),
            b')' | b'|' | b'*' | b'+' | b'?' | b'^' | b'$' | b'.' => out.push(byte.into()),
            _ => literal(&mut out, byte),
        }
    }
    Some(out)
}

/// In brackets a backslash is itself, and so is a `]` that comes first. A negated set never matches a line end.
fn bracket<'a>(out: &mut String, mut posix: &'a [u8]) -> Option<&'a [u8]> {
    out.push('[');
    if let Some(rest) = posix.strip_prefix(b"^") {
        out.push_str("^\\n");
        posix = rest;
    }
    let first = posix.len();
    loop {
        posix = match *posix {
            [b']', ref rest @ ..] if posix.len() != first => {
                out.push(']');
                return Some(rest);
            }
            [b'[', b':', ..] => {
                let (class, rest) = posix.split_at(memchr::memmem::find(posix, b":]")? + 2);
                out.push_str(std::str::from_utf8(class).ok()?);
                rest
            }
            [low, b'-', high, ref rest @ ..] if high != b']' => {
                literal(out, low);
                out.push('-');
                literal(out, high);
                rest
            }
            [byte, ref rest @ ..] => {
                literal(out, byte);
                rest
            }
            [] => return None,
        };
    }
}
