//! Cuts assembly, MIR, IR or wavec's graph into functions, and turns each into patterns.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::{Edit, apply};
use crate::rules::mir::register;
use crate::source::{Kind, Language, Source, Statement, Word};

#[derive(PartialEq, Eq)]
pub struct Expected {
    pub name: String,
    label: String,
    /// One for each line. Empty for an empty line.
    patterns: Vec<String>,
    /// What comes between the colon of the first directive and its pattern, to line it up with the rest.
    first_gap: &'static str,
}

impl Expected {
    /// `start` is the comment sign and the prefix.
    pub fn lines(&self, start: &str) -> String {
        let mut text = format!("{start}-LABEL: {}\n", self.label);
        for (index, pattern) in self.patterns.iter().skip_while(|pattern| pattern.is_empty()).enumerate() {
            text += &match index {
                0 => format!("{start}:{}{pattern}\n", self.first_gap),
                _ if pattern.is_empty() => format!("{start}-EMPTY:\n"),
                _ => format!("{start}-NEXT:{pattern}\n"),
            };
        }
        text
    }
}

pub fn functions(output: &str) -> Vec<Expected> {
    if regex!(r"(?m)^body: +\|").is_match(output) {
        Source::new(output, Language::Mir).documents().filter_map(machine_function).collect()
    } else if regex!(r"(?m)^define ").is_match(output) {
        ir_functions(&Source::new(output, Language::Ir))
    } else if output.starts_with("graph @") {
        graph_functions(output)
    } else {
        assembly_functions(output)
    }
}

/// The graph numbers its values as they come, so they need no variables.
fn graph_functions(output: &str) -> Vec<Expected> {
    let function = |found: regex::Captures| Expected {
        name: found[1].into(),
        label: format!("graph @{} {{", &found[1]),
        patterns: found[2].lines().map(|line| format!(" {}", pattern(line, 0, &[], |_| None))).collect(),
        first_gap: "     ",
    };
    regex!(r"(?ms)^graph @(\S+) \{\n(.*?^\})").captures_iter(output).map(function).collect()
}

/// The line as a pattern, with each word that `variable` knows replaced.
fn pattern<'a>(
    text: &str,
    start: usize,
    words: &[Word<'a>],
    mut variable: impl FnMut(&Word<'a>) -> Option<String>,
) -> String {
    let brackets = regex!(r"\[\[|\{\{")
        .find_iter(text)
        .map(|found| Edit::replace(found.range(), format!("{{{{{}}}}}", regex::escape(found.as_str()))));
    let mut edits: Vec<Edit> = brackets.collect();
    edits.extend(
        words
            .iter()
            .filter_map(|word| Some(Edit::replace(word.start - start..word.span().end - start, variable(word)?))),
    );
    apply(text, &edits).trim_end().to_owned()
}

fn assembly_functions(output: &str) -> Vec<Expected> {
    let names: FxHashSet<&str> = regex!(r"\.type\s+(\S+),\s*@function")
        .captures_iter(output)
        .filter_map(|found| Some(found.get(1)?.as_str()))
        .collect();
    let (mut functions, mut lines) = (Vec::new(), output.lines());
    while let Some(line) = lines.next() {
        let Some((name, _)) = line.split_once(':').filter(|(name, _)| names.contains(name)) else { continue };
        let body = lines.by_ref().take_while(|line| !regex!(r"^\s*\.(Lfunc_end|section|size)").is_match(line));
        let as_pattern =
            |line: &str| match pattern(&line.split_whitespace().collect::<Vec<_>>().join(" "), 0, &[], |_| None) {
                text if text.is_empty() => text,
                text => format!("{}{text}", if line.starts_with([' ', '\t']) { "    " } else { "  " }),
            };
        let patterns = body.map(as_pattern).collect();
        functions.push(Expected {
            name: name.trim_matches('"').into(),
            label: format!("{name}:"),
            patterns,
            first_gap: "     ",
        });
    }
    functions
}

/// Gives each value a variable, which its first mention defines.
#[derive(Default)]
struct Variables<'a> {
    names: FxHashMap<&'a str, String>,
    taken: FxHashSet<String>,
}

impl<'a> Variables<'a> {
    fn mention(&mut self, value: &'a str, stem: &str, regex: &str) -> String {
        if let Some(name) = self.names.get(value) {
            return format!("[[{name}]]");
        }
        let stem: String =
            stem.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect();
        let mut candidates = std::iter::once(stem.clone()).chain((1..).map(|number| format!("{stem}{number}")));
        let name = candidates.find(|name| self.taken.insert(name.clone())).unwrap_or_default();
        let definition = format!("[[{name}:{regex}]]");
        self.names.insert(value, name);
        definition
    }
}

fn machine_function(document: &[Statement]) -> Option<Expected> {
    let name = document.iter().find_map(|each| each.text.strip_prefix("name:"))?.trim();
    let body = &document[document.iter().position(|each| each.kind == Kind::Machine)?
        ..=document.iter().rposition(|each| each.kind == Kind::Machine)?];
    let is_one_block = body.iter().filter(|each| each.word(0).starts_with("bb.")).count() == 1;
    let (body, mut variables) = (&body[usize::from(is_one_block)..], Variables::default());
    let margin = body.first()?.indent();
    let as_pattern = |statement: &_| {
        let Statement { text, span, words, .. } = statement;
        let equals = statement.position("=").unwrap_or(0);
        let opcode = words[equals..]
            .iter()
            .map(|word| word.text)
            .find(|text| text.starts_with(|letter: char| letter.is_ascii_uppercase()));
        let stem = match opcode.unwrap_or("REG").trim_end_matches(|letter: char| letter.is_ascii_digit()) {
            "IMPLICIT_DEF" => "DEF".into(),
            stem if opcode == Some(stem) => stem.into(),
            _ => format!("{}_", opcode.unwrap_or("REG")),
        };
        let line = pattern(text, span.start, words, |word| {
            let number = register(word)?;
            Some(variables.mention(number, &stem, "%[0-9]+") + &word.text[1 + number.len()..])
        });
        match &line[margin.min(statement.indent()).min(line.len())..] {
            "" if text.starts_with(' ') => " {{  $}}".into(),
            "" => String::new(),
            rest => format!(" {rest}"),
        }
    };
    Some(Expected {
        name: name.trim_matches(['\'', '"']).into(),
        label: format!("name: {name}"),
        patterns: body.iter().map(as_pattern).collect(),
        first_gap: "",
    })
}

fn ir_functions(source: &Source) -> Vec<Expected> {
    let types: FxHashSet<&str> = source.of_kind(Kind::Global).filter_map(Statement::defines).collect();
    let expected = |function: crate::source::Function| {
        let (mut variables, mut patterns) = (Variables::default(), Vec::new());
        for statement in function.locals() {
            let code =
                &statement.text[..statement.words.last().map_or(0, |last| last.span().end - statement.span.start)];
            let line = pattern(code, statement.span.start, &statement.words, |word| {
                let is_label = statement.label() == Some(word.text);
                let name = if is_label {
                    word.text
                } else {
                    word.text.strip_prefix('%').filter(|_| !types.contains(word.text))?
                };
                let stem = if name.starts_with(|letter: char| letter.is_ascii_digit()) {
                    format!("TMP{name}")
                } else {
                    name.to_uppercase()
                };
                Some(format!("{}{}", if is_label { "" } else { "%" }, variables.mention(name, &stem, "[^ ,:)]+")))
            });
            // The printer leaves a line before each block but the first.
            patterns.extend((statement.label().is_some() && !patterns.is_empty()).then(String::new));
            patterns.extend(line.lines().map(|line| format!("  {line}")));
        }
        let name = function.name();
        Expected {
            name: name.trim_start_matches('@').trim_matches('"').into(),
            label: format!("define {{{{.*}}}}{name}("),
            patterns,
            first_gap: "     ",
        }
    };
    source.functions().map(expected).collect()
}
