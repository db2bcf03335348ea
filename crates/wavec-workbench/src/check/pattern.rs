//! Parses what follows a directive's colon.

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::directive::Kind;
use super::expression::{Block, Expression, Format, name_length};
use super::posix::Regex;
use super::{BadChecks, Options};

/// The variables, and the regular expressions, which a file repeats many times.
pub struct Context<'a> {
    pub options: &'a Options,
    pub strings: FxHashMap<String, Vec<u8>>,
    pub numbers: FxHashMap<String, i128>,
    pub regexes: Vec<Regex>,
    regex_numbers: FxHashMap<Vec<u8>, usize>,
    /// Of every variable that has been defined so far, whether or not it has a value.
    formats: FxHashMap<String, Format>,
    string_names: FxHashSet<String>,
}

#[derive(Clone)]
pub enum Matcher {
    Text(Vec<u8>),
    /// An index into [`Context::regexes`].
    Regex(usize),
    Variable(String),
    /// What the piece of that index matched.
    Earlier(usize),
    Number(Expression, Format),
}

#[derive(Clone)]
pub struct Piece {
    pub matcher: Matcher,
    /// The variable that takes what it matched, as a number if there is a format.
    pub defines: Option<(String, Option<Format>)>,
}

#[derive(Clone, Default)]
pub struct Pattern {
    pub pieces: Vec<Piece>,
    /// The numbers that have no earlier definition, whose value a use in this pattern could take.
    first_defined: Vec<String>,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a Options) -> Result<Context<'a>, BadChecks> {
        let (strings, numbers, regexes, regex_numbers, formats, string_names) = Default::default();
        let mut context = Context { options, strings, numbers, regexes, regex_numbers, formats, string_names };
        for definition in &options.definitions {
            context.define(definition).map_err(|cause| BadChecks::new(format!("-D{definition}: {cause}")))?;
        }
        Ok(context)
    }

    fn define(&mut self, definition: &str) -> Result<(), String> {
        let (name, value) = definition.split_once('=').ok_or("expected NAME=VALUE")?;
        if let Some(name) = name.strip_prefix('#') {
            let block = Block::parse(&format!("{name}:{value}"), None, &self.formats)?;
            let (name, expression) = block.defines.zip(block.expression).ok_or("expected #NAME=EXPRESSION")?;
            self.declare(&name, Some(block.format))?;
            self.numbers.insert(name, expression.evaluate(&self.numbers)?);
        } else {
            self.declare(name, None)?;
            self.strings.insert(name.into(), value.into());
        }
        Ok(())
    }

    fn declare(&mut self, name: &str, format: Option<Format>) -> Result<(), String> {
        let clashes = match format {
            _ if name.is_empty() || name_length(name.as_bytes()) != name.len() => {
                return Err(format!("`{name}` cannot name a variable"));
            }
            Some(format) => {
                *self.formats.entry(name.into()).or_insert(format) != format || self.string_names.contains(name)
            }
            None => {
                self.string_names.insert(name.into());
                self.formats.contains_key(name)
            }
        };
        if clashes {
            Err(format!("the variable {name} was defined before, as another kind or in another format"))
        } else {
            Ok(())
        }
    }

    fn regex(&mut self, posix: &[u8]) -> Result<Matcher, String> {
        if !self.regex_numbers.contains_key(posix) {
            self.regexes.push(Regex::new(posix, self.options.ignore_case)?);
            self.regex_numbers.insert(posix.into(), self.regexes.len() - 1);
        }
        Ok(Matcher::Regex(self.regex_numbers[posix]))
    }
}

impl Pattern {
    pub fn parse(
        mut text: &[u8],
        kind: Kind,
        is_literal: bool,
        line: Option<usize>,
        context: &mut Context,
    ) -> Result<Pattern, String> {
        let (strict, full_lines) = (context.options.strict_whitespace, context.options.full_lines);
        if !(strict && full_lines) {
            text = if line.is_some() { text.trim_ascii() } else { text.trim_ascii_end() };
        }
        let mut pattern = Pattern::default();
        if text.is_empty() != (kind == Kind::Empty) {
            return Err(if text.is_empty() { "the pattern is empty" } else { "EMPTY takes no pattern" }.into());
        } else if kind == Kind::Empty {
            pattern.push(Matcher::Text(b"\n".into()));
            pattern.push(context.regex(b"$")?);
            return Ok(pattern);
        }
        let is_anchored = full_lines && kind != Kind::Not && !is_literal;
        if is_anchored {
            pattern.push(context.regex(if strict { b"^" } else { b"^ *" })?);
        }
        while !text.is_empty() {
            text = if is_literal { pattern.text(text, text.len()) } else { pattern.next_piece(text, line, context)? };
        }
        if is_anchored {
            pattern.push(context.regex(if strict { b"$" } else { b" *$" })?);
        }
        let has_variable = |piece: &Piece| {
            matches!(piece.defines, Some((_, None))) || !matches!(piece.matcher, Matcher::Text(_) | Matcher::Regex(_))
        };
        if kind == Kind::Label && pattern.pieces.iter().any(has_variable) {
            return Err("a label can use no variable, and define no string".into());
        }
        Ok(pattern)
    }

    fn push(&mut self, matcher: Matcher) {
        self.pieces.push(Piece { matcher, defines: None });
    }

    fn text<'t>(&mut self, text: &'t [u8], length: usize) -> &'t [u8] {
        self.push(Matcher::Text(text[..length].into()));
        &text[length..]
    }

    /// Returns what is left.
    fn next_piece<'t>(
        &mut self,
        text: &'t [u8],
        line: Option<usize>,
        context: &mut Context,
    ) -> Result<&'t [u8], String> {
        if let Some(rest) = text.strip_prefix(b"{{") {
            let end = memmem::find(rest, b"}}").ok_or("`{{` has no `}}`")?;
            self.push(context.regex(&rest[..end])?);
            Ok(&rest[end + 2..])
        } else if let Some(rest) = text.strip_prefix(b"[[").filter(|rest| !rest.starts_with(b"[")) {
            let end = block_end(rest).ok_or("`[[` has no `]]`")?;
            self.block(&rest[..end], line, context)?;
            Ok(&rest[end + 2..])
        } else {
            let next = (1..text.len()).find(|&at| text[at..].starts_with(b"{{") || text[at..].starts_with(b"[["));
            Ok(self.text(text, next.unwrap_or(text.len())))
        }
    }

    fn definition_of(&self, name: &str) -> Option<usize> {
        self.pieces.iter().rposition(|piece| piece.defines.as_ref().is_some_and(|defined| defined.0 == name))
    }

    fn block(&mut self, text: &[u8], line: Option<usize>, context: &mut Context) -> Result<(), String> {
        if let Some(numeric) = text.strip_prefix(b"#").or(text.starts_with(b"@LINE").then_some(text)) {
            let Block { format, defines, expression } =
                Block::parse(&String::from_utf8_lossy(numeric), line, &context.formats)?;
            if let Some(name) =
                expression.iter().flat_map(Expression::variables).find(|name| self.first_defined.contains(name))
            {
                return Err(format!("the number {name} cannot be used on the line that defines it"));
            }
            for name in expression.iter().flat_map(Expression::variables) {
                context.formats.entry(name.clone()).or_insert(Format::UNSIGNED);
            }
            self.first_defined.extend(defines.clone().filter(|name| !context.formats.contains_key(name)));
            defines.iter().try_for_each(|name| context.declare(name, Some(format)))?;
            let matcher = match expression {
                Some(expression) => Matcher::Number(expression, format),
                None => context.regex(format.regex().as_bytes())?,
            };
            self.pieces.push(Piece { matcher, defines: defines.map(|name| (name, Some(format))) });
            return Ok(());
        }
        let (name, rest) = text.split_at(name_length(text));
        let name = String::from_utf8_lossy(name).into_owned();
        match rest {
            [] if !name.is_empty() => {
                self.push(self.definition_of(&name).map_or(Matcher::Variable(name), Matcher::Earlier))
            }
            [b':', regex @ ..] => {
                context.declare(&name, None)?;
                self.pieces.push(Piece { matcher: context.regex(regex)?, defines: Some((name, None)) });
            }
            _ => return Err(format!("`[[{}]]` neither defines nor uses a variable", String::from_utf8_lossy(text))),
        }
        Ok(())
    }
}

/// Where the `]]` is that lies outside every set of the regular expression.
fn block_end(text: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0usize);
    while depth > 0 || !text.get(at..)?.starts_with(b"]]") {
        match text.get(at)? {
            b'\\' => at += 1,
            b'[' => depth += 1,
            b']' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        at += 1;
    }
    Some(at)
}
