//! The assembler directives that inline assembly may hold: repeats, conditions, macros, constants and raw encodings.

use rustc_hash::FxHashMap;

use crate::{Error, Result};

/// What one statement may expand to, and how deep its repeats and macros may nest.
const MOST_BYTES: usize = 1 << 24;
const DEEPEST_NESTING: u32 = 20;

#[derive(Debug, PartialEq, Eq)]
pub enum Line {
    Label(String),
    Instruction(String),
    /// Instructions that are given by their encoding.
    Bytes(Vec<u8>),
}

#[derive(Clone)]
struct Macro {
    /// Each with its default.
    parameters: Vec<(String, String)>,
    body: Vec<String>,
}

/// Constants and macros last from one statement of a function to the next.
#[derive(Default)]
pub struct Preprocessor {
    constants: FxHashMap<String, i64>,
    macros: FxHashMap<String, Macro>,
    lines: Vec<Line>,
    bytes_read: usize,
}

impl Preprocessor {
    pub fn expand(&mut self, text: &str) -> Result<Vec<Line>> {
        self.bytes_read = 0;
        self.read(&without_comments(text).lines().map(str::to_owned).collect::<Vec<_>>(), 0)?;
        Ok(std::mem::take(&mut self.lines))
    }

    fn read(&mut self, mut rest: &[String], depth: u32) -> Result<()> {
        self.bytes_read += 1 + rest.iter().map(|line| line.len() + 1).sum::<usize>();
        if self.bytes_read > MOST_BYTES || depth > DEEPEST_NESTING {
            let message = format!("inline assembly expands past {MOST_BYTES} bytes, or {DEEPEST_NESTING} levels");
            return Err(Error::limit(message));
        }
        while let Some(line) = rest.split_off_first() {
            let mut line = line.trim();
            while let Some((label, after)) = split_label(line) {
                self.lines.push(Line::Label(label.to_owned()));
                line = after;
            }
            self.statement(line, &mut rest, depth + 1)?;
        }
        Ok(())
    }

    /// A directive that opens a block takes it from `rest`.
    fn statement<'a>(&mut self, line: &'a str, rest: &mut &'a [String], depth: u32) -> Result<()> {
        let (word, operands) = split_word(line);
        let invalid = |problem: &str| Error::invalid(in_line(line, problem));
        let mut block = |end| take_block(rest, &[end]).ok_or_else(|| invalid(&format!("`{end}` is missing")));
        match word {
            "" if line.is_empty() => {}
            // Alignment changes only the speed, and later passes move the code.
            ".p2align" | ".align" | ".balign" | ".p2alignl" | ".balignl" => {}
            ".rept" | ".rep" => {
                let (body, _) = block(".endr")?;
                (0..self.number(operands, line)?).try_for_each(|_| self.read(body, depth))?;
            }
            ".irp" | ".irpc" => {
                let ((body, _), (name, list)) = (block(".endr")?, operands.split_once(',').unwrap_or((operands, "")));
                let values: Vec<&str> = match word {
                    ".irp" => list.split(',').map(str::trim).collect(),
                    _ => list.trim().split_inclusive(|_| true).collect(),
                };
                for value in values {
                    self.read(&with_arguments(body, &[(name.trim(), value)]), depth)?;
                }
            }
            ".macro" => {
                let ((body, _), (name, list)) = (block(".endm")?, split_word(operands));
                let parameters = list.split([',', ' ', '\t']).filter(|word| !word.is_empty());
                let parameters = parameters.map(|word| word.split_once('=').unwrap_or((word, "")));
                let parameters = parameters.map(|(name, default)| (name.to_owned(), default.to_owned())).collect();
                self.macros.insert(name.to_owned(), Macro { parameters, body: body.to_vec() });
            }
            ".purgem" => _ = self.macros.remove(operands),
            ".if" | ".ifne" | ".ifeq" | ".ifdef" | ".ifndef" => self.conditional(line, rest, depth)?,
            ".set" | ".equ" => {
                let (name, value) = operands.split_once(',').ok_or_else(|| invalid("the value is missing"))?;
                self.constants.insert(name.trim().to_owned(), self.number(value, line)?);
            }
            ".byte" => self.data(operands, 1, line)?,
            ".short" | ".2byte" => self.data(operands, 2, line)?,
            ".long" | ".int" | ".4byte" => self.data(operands, 4, line)?,
            ".quad" | ".8byte" => self.data(operands, 8, line)?,
            _ if let Some(value) = operands.strip_prefix('=') => {
                self.constants.insert(word.to_owned(), self.number(value, line)?);
            }
            _ if let Some(Macro { parameters, body }) = self.macros.get(word).cloned() => {
                let mut given = operands.split(',').map(str::trim);
                let mut value = |default| given.next().filter(|value| !value.is_empty()).unwrap_or(default);
                let arguments: Vec<_> = parameters.iter().map(|(name, default)| (&**name, value(default))).collect();
                self.read(&with_arguments(&body, &arguments), depth)?;
            }
            _ if word.starts_with('.') => {
                return Err(Error::unsupported(in_line(line, "this directive is not supported")));
            }
            _ if line.contains('@') => return Err(Error::unsupported(in_line(line, "symbols are not supported"))),
            _ => self.lines.push(Line::Instruction(self.with_constants(line))),
        }
        Ok(())
    }

    fn conditional<'a>(&mut self, mut line: &'a str, rest: &mut &'a [String], depth: u32) -> Result<()> {
        let mut is_decided = false;
        while split_word(line).0 != ".endif" {
            let ((word, condition), ends) = (split_word(line), [".elseif", ".else", ".endif"]);
            let (body, end) =
                take_block(rest, &ends).ok_or_else(|| Error::invalid(in_line(line, "`.endif` is missing")))?;
            let holds = match word {
                _ if is_decided => false,
                ".else" => true,
                ".ifdef" | ".ifndef" => self.constants.contains_key(condition) == (word == ".ifdef"),
                _ => (self.number(condition, line)? == 0) == (word == ".ifeq"),
            };
            if holds {
                self.read(body, depth)?;
            }
            (is_decided, line) = (is_decided || holds, end);
        }
        Ok(())
    }

    fn data(&mut self, values: &str, width: usize, line: &str) -> Result<()> {
        for value in values.split(',') {
            let bytes = &self.number(value, line)?.to_le_bytes()[..width];
            match self.lines.last_mut() {
                Some(Line::Bytes(earlier)) => earlier.extend(bytes),
                _ => self.lines.push(Line::Bytes(bytes.to_vec())),
            }
        }
        Ok(())
    }

    fn number(&self, text: &str, line: &str) -> Result<i64> {
        wavec_isa::evaluate(&self.with_constants(text)).map_err(|problem| Error::invalid(in_line(line, &problem)))
    }

    fn with_constants(&self, mut rest: &str) -> String {
        let mut text = String::with_capacity(rest.len());
        while let Some(start) = rest.find(is_name_character) {
            let name = &rest[start..][..name_length(&rest[start..])];
            text += &rest[..start];
            match self.constants.get(name) {
                Some(value) => text += &value.to_string(),
                None => text += name,
            }
            rest = &rest[start + name.len()..];
        }
        text + rest
    }
}

pub fn in_line(line: &str, problem: &str) -> String {
    format!("in the inline assembly `{line}`: {problem}")
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.$".contains(character)
}

fn name_length(text: &str) -> usize {
    text.find(|character| !is_name_character(character)).unwrap_or(text.len())
}

fn split_word(line: &str) -> (&str, &str) {
    let (word, rest) = line.trim().split_at(name_length(line.trim()));
    (word, rest.trim_start())
}

fn split_label(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = split_word(line);
    Some((label, rest.strip_prefix(':')?.trim_start())).filter(|_| !label.is_empty())
}

/// Takes the lines up to one of `ends` that is in no inner block. Returns them, and the line that ends them.
fn take_block<'a>(rest: &mut &'a [String], ends: &[&str]) -> Option<(&'a [String], &'a str)> {
    let mut open = 0u32;
    let length = rest.iter().position(|line| {
        let word = split_word(line).0;
        let is_end = open == 0 && ends.contains(&word);
        match word {
            ".rept" | ".rep" | ".irp" | ".irpc" | ".macro" => open += 1,
            ".endr" | ".endm" | ".endif" => open = open.saturating_sub(1),
            _ => open += u32::from(word.starts_with(".if")),
        }
        is_end
    })?;
    let (end, body) = rest.split_off(..=length)?.split_last()?;
    Some((body, end.trim()))
}

/// Fills in each `\name`. A `\()` only ends a name.
fn with_arguments(body: &[String], arguments: &[(&str, &str)]) -> Vec<String> {
    let fill = |line: &String| {
        let mut pieces = line.split('\\');
        let (mut text, mut follows_argument) = (pieces.next().unwrap_or("").to_owned(), false);
        for piece in pieces.take(MOST_BYTES / (1 + arguments.iter().map(|it| it.1.len()).max().unwrap_or(0))) {
            let (name, rest) = piece.split_at(name_length(piece));
            let argument = arguments.iter().find(|argument| argument.0 == name);
            match (argument, piece.strip_prefix("()")) {
                (Some((_, value)), _) => text.extend([value, rest]),
                (_, Some(rest)) if follows_argument => text += rest,
                _ => text.extend(["\\", piece]),
            }
            follows_argument = argument.is_some();
        }
        text
    };
    body.iter().map(fill).collect()
}

fn without_comments(text: &str) -> String {
    let (mut code, mut rest) = (String::new(), text);
    while let Some(character) = rest.chars().next() {
        rest = if rest.starts_with("/*") {
            rest.split_once("*/").map_or("", |parts| parts.1)
        } else if character == ';' || character == '#' || rest.starts_with("//") {
            &rest[rest.find('\n').unwrap_or(rest.len())..]
        } else {
            code.push(character);
            &rest[character.len_utf8()..]
        };
    }
    code
}
