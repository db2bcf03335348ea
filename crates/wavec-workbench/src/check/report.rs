//! Why a directive does not hold.

use std::ops::Range;

use super::directive::Directive;
use super::pattern::{Context, Matcher};

/// How many lines are compared with a pattern that was not found, and how much of each.
const LINES_COMPARED: usize = 2000;
const BYTES_COMPARED: usize = 200;

/// A line of the input, with its blanks as they were compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextPosition {
    pub meaning: &'static str,
    /// From 1.
    pub line: usize,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// In the file of checks. `None` for a directive from the command line.
    pub line: Option<usize>,
    pub directive: String,
    pub message: String,
    /// Each variable that the pattern uses, and its value.
    pub variables: Vec<(String, String)>,
    pub places: Vec<TextPosition>,
}

impl Failure {
    pub(super) fn new(directive: &Directive, message: String) -> Box<Failure> {
        let (line, directive) = (directive.line, directive.text.clone());
        Box::new(Failure { line, directive, message, variables: Vec::new(), places: Vec::new() })
    }

    pub(super) fn at(mut self: Box<Failure>, meaning: &'static str, input: &[u8], offset: usize) -> Box<Failure> {
        let start = memchr::memrchr(b'\n', &input[..offset]).map_or(0, |end| end + 1);
        let text = input[start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        let line = 1 + memchr::memchr_iter(b'\n', &input[..start]).count();
        self.places.push(TextPosition { meaning, line, text: String::from_utf8_lossy(text).trim().to_owned() });
        self
    }

    pub(super) fn not_found(
        directive: &Directive,
        input: &[u8],
        within: Range<usize>,
        context: &Context,
    ) -> Box<Failure> {
        let mut failure =
            Failure::new(directive, "nothing matches this".into()).at("searched from", input, within.start);
        for piece in &directive.pattern.pieces {
            match &piece.matcher {
                Matcher::Variable(name) => {
                    failure.variables.extend(
                        context.strings.get(name).map(|value| (name.clone(), String::from_utf8_lossy(value).into())),
                    );
                }
                Matcher::Number(expression, _) => {
                    let value = |name: &String| Some((name.clone(), context.numbers.get(name)?.to_string()));
                    failure.variables.extend(expression.variables().filter_map(value));
                }
                _ => {}
            }
        }
        let known = directive.pattern.known_texts(context).unwrap_or_default();
        let wanted: Vec<u8> = known.iter().flatten().flat_map(|text| text.iter().copied()).collect();
        match nearest(&wanted, &input[within.clone()]) {
            Some(offset) => failure.at("nearest miss", input, within.start + offset),
            None => failure,
        }
    }
}

/// The start of the first line that is most like `wanted`, if any is at all like it.
fn nearest(wanted: &[u8], text: &[u8]) -> Option<usize> {
    let shortened = |text: &[u8]| String::from_utf8_lossy(&text[..text.len().min(BYTES_COMPARED)]).into_owned();
    let (wanted, mut start, mut best) = (shortened(wanted), 0, (0.3, None));
    for line in text.split(|&byte| byte == b'\n').take(LINES_COMPARED) {
        let likeness = strsim::normalized_levenshtein(&wanted, &shortened(line.trim_ascii()));
        if likeness > best.0 {
            best = (likeness, Some(start));
        }
        start += line.len() + 1;
    }
    best.1
}
