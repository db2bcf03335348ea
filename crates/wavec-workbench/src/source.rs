//! A file of IR or MIR, cut into statements and words, with no attempt to understand them.

use std::ops::Range;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Ir,
    Mir,
}

impl Language {
    pub fn of(path: &Path) -> Language {
        if path.extension() == Some("mir".as_ref()) { Language::Mir } else { Language::Ir }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A blank line, or only a comment.
    Comment,
    /// IR outside a function's body, with the lines that open and close one.
    Global,
    /// An instruction or a label of IR.
    Local,
    Yaml,
    /// A line of a MIR function's body.
    Machine,
}

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Word<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// Whole lines: one, unless a bracket is open at its end.
pub struct Statement<'a> {
    pub kind: Kind,
    pub span: Range<usize>,
    pub text: &'a str,
    pub words: Vec<Word<'a>>,
}

impl<'a> Statement<'a> {
    /// Empty past the end.
    pub fn word(&self, index: usize) -> &'a str {
        self.words.get(index).map_or("", |word| word.text)
    }

    pub fn position(&self, text: &str) -> Option<usize> {
        self.words.iter().position(|word| word.text == text)
    }

    /// The name to the left of `=`.
    pub fn defines(&self) -> Option<&'a str> {
        (self.word(1) == "=").then(|| self.word(0))
    }

    pub fn label(&self) -> Option<&'a str> {
        (self.kind == Kind::Local && self.word(1) == ":").then(|| self.word(0))
    }

    /// The first word after any `NAME =` and `tail`.
    pub fn opcode(&self) -> &'a str {
        let first = if self.defines().is_some() { 2 } else { 0 };
        self.word(first + usize::from(self.word(first).ends_with("tail")))
    }

    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    /// The index of the bracket that closes the one at `open`.
    pub fn closing(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        (open..self.words.len()).find(|&index| {
            depth += nesting(self.word(index));
            depth == 0
        })
    }

    /// The words of each item of the list that opens at `open`.
    pub fn items(&self, open: usize) -> Vec<Range<usize>> {
        let (mut items, mut start, mut depth) = (Vec::new(), open + 1, 0);
        for index in open + 1..=self.closing(open).unwrap_or(open) {
            depth += nesting(self.word(index));
            if depth < 0 || (depth == 0 && self.word(index) == ",") {
                items.extend(Some(start..index).filter(|item| !item.is_empty()));
                start = index + 1;
            }
        }
        items
    }

    /// The text of these words, with the blanks before them, or after them if they come first.
    pub fn with_gap(&self, words: Range<usize>) -> Range<usize> {
        match (words.start.checked_sub(1), self.words.get(words.end)) {
            (Some(before), _) => self.words[before].span().end..self.words[words.end - 1].span().end,
            (None, Some(next)) => self.words[0].start..next.start,
            (None, None) => self.span.clone(),
        }
    }

    /// The index of the bracket that opens the parameters of a definition, declaration or call.
    pub fn parameters(&self) -> Option<usize> {
        (1..self.words.len()).find(|&index| self.word(index) == "(" && self.word(index - 1).starts_with(['@', '%']))
    }
}

pub fn nesting(word: &str) -> i32 {
    match word {
        "(" | "[" | "{" | "<" => 1,
        ")" | "]" | "}" | ">" => -1,
        _ => 0,
    }
}

pub fn words(text: &str, start: usize) -> impl Iterator<Item = Word<'_>> {
    let found = regex!(r#"[%@!#$]?(?:"[^"\n]*"|[-a-zA-Z0-9_.$+\\]+)|;[^\n]*|[^ \t\r\n]"#).find_iter(text);
    found
        .filter(|word| !word.as_str().starts_with(';'))
        .map(move |word| Word { text: word.as_str(), start: start + word.start() })
}

pub struct Source<'a> {
    pub text: &'a str,
    pub language: Language,
    pub statements: Vec<Statement<'a>>,
}

/// A function of IR: the line that opens it, and those after, up to its closing brace.
pub struct Function<'s, 'a> {
    pub header: &'s Statement<'a>,
    pub body: &'s [Statement<'a>],
    pub end: &'s Statement<'a>,
}

impl<'s, 'a> Function<'s, 'a> {
    pub fn name(&self) -> &'a str {
        self.header.parameters().map_or("", |open| self.header.word(open - 1))
    }

    pub fn locals(&self) -> impl Iterator<Item = &'s Statement<'a>> + use<'s, 'a> {
        self.body.iter().filter(|statement| statement.kind == Kind::Local)
    }

    /// Where another parameter would go, after a comma. [`crate::edit::apply`] drops a comma that comes first.
    pub fn parameters_end(&self) -> Option<Range<usize>> {
        let at = self.header.words[self.header.closing(self.header.parameters()?)?].start;
        Some(at..at)
    }
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, language: Language) -> Source<'a> {
        let mut statements: Vec<Statement> = Vec::new();
        let (mut start, mut open) = (0, 0);
        let mut region = if language == Language::Ir { Kind::Global } else { Kind::Yaml };
        for line in text.split_inclusive('\n') {
            let (span, trimmed) = (start..start + line.len(), line.trim());
            start = span.end;
            let is_yaml = language == Language::Mir && !trimmed.is_empty() && !line.starts_with([' ', '\t']);
            if is_yaml && !trimmed.starts_with('#') {
                (region, open) = (Kind::Yaml, 0);
            }
            let is_remark = trimmed.starts_with('#') && (is_yaml || region == Kind::Yaml);
            let found: Vec<Word> = if is_remark { Vec::new() } else { words(line, span.start).collect() };
            let change = if matches!(region, Kind::Global | Kind::Local) {
                found.iter().map(|word| nesting(word.text)).sum()
            } else {
                0
            };
            match statements.last_mut().filter(|_| open > 0) {
                Some(last) => {
                    (last.span.end, last.text) = (span.end, &text[last.span.start..span.end]);
                    last.words.extend(found);
                }
                None => {
                    region = if region == Kind::Local && trimmed.starts_with('}') { Kind::Global } else { region };
                    statements.push(Statement {
                        kind: if found.is_empty() { Kind::Comment } else { region },
                        span,
                        text: line,
                        words: found,
                    });
                }
            }
            open = (open + change).max(0);
            let Some(last) = statements.last() else { continue };
            if region == Kind::Global && last.word(0) == "define" && open == 1 && last.word(last.words.len() - 1) == "{"
            {
                (region, open) = (Kind::Local, 0);
            } else if is_yaml && trimmed.ends_with('|') && !is_remark {
                region = if trimmed.starts_with("---") { Kind::Global } else { Kind::Machine };
            }
        }
        Source { text, language, statements }
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Statement<'a>> {
        self.statements.iter().filter(move |statement| statement.kind == kind)
    }

    pub fn ir(&self) -> impl Iterator<Item = &Statement<'a>> {
        self.statements.iter().filter(|statement| matches!(statement.kind, Kind::Global | Kind::Local))
    }

    pub fn functions(&self) -> impl Iterator<Item = Function<'_, 'a>> {
        let headers = self
            .statements
            .iter()
            .enumerate()
            .filter(|(_, each)| each.kind == Kind::Global && each.word(0) == "define");
        headers.filter_map(|(index, header)| {
            let rest = &self.statements[index + 1..];
            let length = rest.iter().position(|each| !matches!(each.kind, Kind::Local | Kind::Comment))?;
            (rest[length].word(0) == "}").then(|| Function { header, body: &rest[..length], end: &rest[length] })
        })
    }

    /// The statements of each YAML document.
    pub fn documents(&self) -> impl Iterator<Item = &[Statement<'a>]> {
        self.statements.chunk_by(|_, next| !(next.kind == Kind::Yaml && next.text.starts_with("---")))
    }

    pub fn line_at(&self, offset: usize) -> usize {
        1 + memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset]).count()
    }
}

/// Runs `work` on the text with Unix line ends and no byte order mark, and gives its result those of the original.
pub fn with_plain_lines<E>(text: &str, work: impl FnOnce(&str) -> Result<String, E>) -> Result<String, E> {
    let body = text.trim_start_matches('\u{feff}');
    let is_dos = body.contains("\r\n") && body.matches("\r\n").count() == body.matches('\n').count();
    let result = if is_dos { work(&body.replace("\r\n", "\n"))?.replace('\n', "\r\n") } else { work(body)? };
    Ok(text[..text.len() - body.len()].to_owned() + &result)
}
