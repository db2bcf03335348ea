//! Numeric blocks: `[[#%FORMAT,NAME:EXPRESSION]]`, in which every part is optional.

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// `u`, `d`, `x` or `X`.
    letter: u8,
    /// The fewest digits.
    precision: usize,
    has_prefix: bool,
}

impl Format {
    pub const UNSIGNED: Format = Format { letter: b'u', precision: 0, has_prefix: false };

    fn parse(text: &str) -> Result<Option<Format>, String> {
        let bad = || format!("`{text}` is not a format such as %u, %d, %.8X or %#x");
        let rest = text.strip_prefix('%').ok_or_else(bad)?;
        let (has_prefix, rest) = rest.strip_prefix('#').map_or((false, rest), |rest| (true, rest));
        let (digits, letter) = rest.split_at(rest.trim_end_matches(['u', 'd', 'x', 'X']).len());
        let precision =
            if digits.is_empty() { Some(0) } else { digits.strip_prefix('.').and_then(|digits| digits.parse().ok()) };
        let precision = precision.filter(|&precision| precision <= 255).ok_or_else(bad)?;
        match *letter.as_bytes() {
            [letter] if !has_prefix || letter.eq_ignore_ascii_case(&b'x') => {
                Ok(Some(Format { letter, precision, has_prefix }))
            }
            [] if !has_prefix => Ok((precision > 0).then_some(Format { precision, ..Format::UNSIGNED })),
            _ => Err(bad()),
        }
    }

    /// A regular expression for any number in this format.
    pub fn regex(self) -> String {
        let letters = if self.letter == b'x' {
            "a-f"
        } else if self.letter == b'X' {
            "A-F"
        } else {
            ""
        };
        let start = if self.letter == b'd' {
            "-?"
        } else if self.has_prefix {
            "0x"
        } else {
            ""
        };
        match self.precision {
            0 => format!("{start}[0-9{letters}]+"),
            count => format!("{start}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{count}}}"),
        }
    }

    pub fn show(self, value: i128) -> Result<String, String> {
        let (magnitude, width, prefix) =
            (value.unsigned_abs(), self.precision, if self.has_prefix { "0x" } else { "" });
        Ok(match self.letter {
            b'd' if value < 0 => format!("-{magnitude:0width$}"),
            _ if value < 0 => return Err(format!("{value} is negative, and its format is unsigned")),
            b'x' => format!("{prefix}{magnitude:0width$x}"),
            b'X' => format!("{prefix}{magnitude:0width$X}"),
            _ => format!("{magnitude:0width$}"),
        })
    }

    /// `text` matches [`Format::regex`].
    pub fn read(self, text: &[u8]) -> Option<i128> {
        let digits = std::str::from_utf8(&text[if self.has_prefix { 2 } else { 0 }..]).ok()?;
        i128::from_str_radix(digits, if self.letter.eq_ignore_ascii_case(&b'x') { 16 } else { 10 }).ok()
    }
}

/// One step of an expression in postfix order.
#[derive(Clone)]
enum Term {
    Number(i128),
    Variable(String),
    Operator(fn(i128, i128) -> Option<i128>),
}

#[derive(Clone)]
pub struct Expression(Vec<Term>);

impl Expression {
    pub fn variables(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter_map(|term| if let Term::Variable(name) = term { Some(name) } else { None })
    }

    pub fn evaluate(&self, numbers: &FxHashMap<String, i128>) -> Result<i128, String> {
        let mut stack = Vec::new();
        for term in &self.0 {
            let value = match term {
                Term::Number(value) => *value,
                Term::Variable(name) => {
                    *numbers.get(name).ok_or_else(|| format!("the variable {name} has no value"))?
                }
                Term::Operator(apply) => {
                    let operands = stack.pop().zip(stack.pop());
                    operands
                        .and_then(|(right, left)| apply(left, right))
                        .ok_or("the expression overflows, or divides by zero")?
                }
            };
            stack.push(value);
        }
        Ok(stack[0])
    }
}

pub struct Block {
    pub format: Format,
    pub defines: Option<String>,
    pub expression: Option<Expression>,
}

/// How long the variable name at the start of `text` is.
pub fn name_length(text: &[u8]) -> usize {
    let start = usize::from(text.starts_with(b"$"));
    let length = text[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    if length == 0 || text[start].is_ascii_digit() { 0 } else { start + length }
}

impl Block {
    /// `formats` are those of the variables that have been defined so far.
    pub fn parse(mut text: &str, line: Option<usize>, formats: &FxHashMap<String, Format>) -> Result<Block, String> {
        let (mut format, mut defines) = (None, None);
        if let Some((written, rest)) = text.split_once(',').filter(|(written, _)| !written.contains('(')) {
            (format, text) = (Format::parse(written.trim())?, rest);
        }
        if let Some((name, rest)) = text.split_once(':') {
            let name = name.trim();
            if name.is_empty() || name_length(name.as_bytes()) != name.len() {
                return Err(format!("`{name}` cannot name a variable"));
            }
            (defines, text) = (Some(name.to_owned()), rest);
        }
        let mut parser = Parser { rest: text, line, terms: Vec::new(), depth: 0 };
        if parser.eat("==") || !parser.rest.is_empty() {
            parser.sum()?;
        }
        if !parser.rest.is_empty() {
            return Err(format!("`{}` is not part of an expression", parser.rest));
        }
        let mentions_line = text.contains("@LINE").then_some(Format::UNSIGNED);
        let expression = (!parser.terms.is_empty()).then_some(Expression(parser.terms));
        let names = expression.iter().flat_map(Expression::variables);
        let implied: Vec<Format> =
            names.map(|name| formats.get(name).copied().unwrap_or(Format::UNSIGNED)).chain(mentions_line).collect();
        if format.is_none() && implied.iter().any(|other| *other != implied[0]) {
            return Err("the expression's variables have different formats, so it needs one of its own".into());
        }
        Ok(Block { format: format.or(implied.first().copied()).unwrap_or(Format::UNSIGNED), defines, expression })
    }
}

struct Parser<'a> {
    rest: &'a str,
    line: Option<usize>,
    terms: Vec<Term>,
    depth: usize,
}

impl Parser<'_> {
    const DEEPEST: usize = 64;

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(format!("the expression lacks a `{token}`")) }
    }

    fn sum(&mut self) -> Result<(), String> {
        self.depth += 1;
        if self.depth > Self::DEEPEST {
            return Err(format!("the expression is nested more than {} deep", Self::DEEPEST));
        }
        self.operand()?;
        loop {
            let apply = if self.eat("+") {
                i128::checked_add
            } else if self.eat("-") {
                i128::checked_sub
            } else {
                break;
            };
            self.operand()?;
            self.terms.push(Term::Operator(apply));
        }
        self.depth -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Result<(), String> {
        if self.eat("(") {
            return self.sum().and_then(|()| self.expect(")"));
        } else if self.eat("@LINE") {
            self.terms.push(Term::Number(self.line.ok_or("@LINE has no value on the command line")? as i128));
            return Ok(());
        }
        let name;
        (name, self.rest) = self.rest.split_at(name_length(self.rest.as_bytes()));
        let term = if name.is_empty() {
            self.number()?
        } else if self.eat("(") {
            self.call(name)?
        } else {
            Term::Variable(name.into())
        };
        self.terms.push(term);
        Ok(())
    }

    fn number(&mut self) -> Result<Term, String> {
        let sign = if self.eat("-") { -1 } else { 1 };
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_alphanumeric).count());
        let (digits, radix) = match word.get(..2) {
            Some("0x" | "0X") => (&word[2..], 16),
            Some("0b" | "0B") => (&word[2..], 2),
            _ => (word, if word.starts_with('0') { 8 } else { 10 }),
        };
        let value = i128::from_str_radix(digits, radix)
            .map_err(|_| format!("expected a number or a variable, not `{word}{}`", self.rest))?;
        Ok(Term::Number(sign * value))
    }

    fn call(&mut self, name: &str) -> Result<Term, String> {
        let apply: fn(i128, i128) -> Option<i128> = match name {
            "add" => i128::checked_add,
            "sub" => i128::checked_sub,
            "mul" => i128::checked_mul,
            "div" => i128::checked_div,
            "min" => |a, b| Some(a.min(b)),
            "max" => |a, b| Some(a.max(b)),
            _ => return Err(format!("there is no function `{name}`")),
        };
        [",", ")"].into_iter().try_for_each(|end| self.sum().and_then(|()| self.expect(end)))?;
        Ok(Term::Operator(apply))
    }
}
