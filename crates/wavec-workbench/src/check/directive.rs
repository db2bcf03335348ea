//! Finds the directives in a file.

use super::BadChecks;
use super::pattern::{Context, Pattern};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It must match this many times.
    Plain(u32),
    Next,
    Same,
    Empty,
    Label,
    Not,
    Dag,
}

#[derive(Clone)]
pub struct Directive {
    pub kind: Kind,
    /// As it is written, from its prefix on.
    pub text: String,
    /// `None` for one from the command line.
    pub line: Option<usize>,
    pub pattern: Pattern,
}

/// A directive that moves through the input, with the `DAG` and `NOT` directives before it.
pub struct Step {
    pub before: Vec<Directive>,
    /// `None` stands for the end of the input.
    pub main: Option<Directive>,
}

const SUFFIXES: [(&str, Kind); 6] = [
    ("NEXT", Kind::Next),
    ("SAME", Kind::Same),
    ("EMPTY", Kind::Empty),
    ("LABEL", Kind::Label),
    ("NOT", Kind::Not),
    ("DAG", Kind::Dag),
];

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

fn or_default<'a>(given: &'a [String], defaults: &[&'a str]) -> Vec<&'a str> {
    if given.is_empty() { defaults.to_vec() } else { given.iter().map(String::as_str).collect() }
}

pub fn read(text: &[u8], context: &mut Context) -> Result<Vec<Step>, BadChecks> {
    let options = context.options;
    let (prefixes, comments) =
        (or_default(&options.prefixes, &["CHECK"]), or_default(&options.comment_prefixes, &["COM", "RUN"]));
    let all = [&prefixes[..], &comments].concat();
    for (index, prefix) in all.iter().enumerate() {
        if prefix.is_empty() || !prefix.bytes().all(is_word) {
            return Err(BadChecks::new(format!(
                "the prefix `{prefix}` must be letters, digits, hyphens and underscores"
            )));
        } else if all[..index].contains(prefix) {
            return Err(BadChecks::new(format!("the prefix `{prefix}` is given twice")));
        }
    }
    let implicit = options.implicit_nots.iter().map(|text| {
        let pattern = Pattern::parse(text.as_bytes(), Kind::Not, false, None, context).map_err(BadChecks::new)?;
        Ok(Directive { kind: Kind::Not, text: format!("--implicit-check-not={text}"), line: None, pattern })
    });
    let implicit = implicit.collect::<Result<Vec<_>, _>>()?;
    let (mut steps, mut before, mut unused): (Vec<Step>, _, _) = (Vec::new(), implicit.clone(), prefixes.clone());
    for (number, line) in (1..).zip(text.split(|&byte| byte == b'\n')) {
        let at_line = |message: String| BadChecks { line: Some(number), message };
        let Some(found) = find(line, &all, &comments).map_err(at_line)? else { continue };
        unused.retain(|prefix| *prefix != found.prefix);
        if matches!(found.kind, Kind::Next | Kind::Same | Kind::Empty) && steps.is_empty() {
            return Err(at_line("this directive needs a match before it to follow".into()));
        }
        let pattern =
            Pattern::parse(found.pattern, found.kind, found.is_literal, Some(number), context).map_err(at_line)?;
        let text = String::from_utf8_lossy(found.whole.trim_ascii_end()).into_owned();
        let directive = Directive { kind: found.kind, text, line: Some(number), pattern };
        match found.kind {
            Kind::Not | Kind::Dag => before.push(directive),
            _ => steps.push(Step { before: std::mem::replace(&mut before, implicit.clone()), main: Some(directive) }),
        }
    }
    let is_excused = !implicit.is_empty() && options.prefixes.is_empty();
    if !unused.is_empty() && !is_excused && (unused.len() == prefixes.len() || !options.allow_unused_prefixes) {
        return Err(BadChecks::new(format!("no directive has the prefix {}", unused.join(" or "))));
    }
    steps.extend((!before.is_empty()).then_some(Step { before, main: None }));
    Ok(steps)
}

struct Found<'a> {
    prefix: &'a str,
    kind: Kind,
    is_literal: bool,
    pattern: &'a [u8],
    whole: &'a [u8],
}

/// The line's directive. A comment hides what follows it.
fn find<'a>(line: &'a [u8], prefixes: &[&'a str], comments: &[&str]) -> Result<Option<Found<'a>>, String> {
    for start in (0..line.len()).filter(|&start| is_word(line[start]) && (start == 0 || !is_word(line[start - 1]))) {
        let whole = &line[start..];
        let starting = prefixes.iter().filter(|prefix| whole.starts_with(prefix.as_bytes()));
        let Some(&prefix) = starting.max_by_key(|prefix| prefix.len()) else { continue };
        let rest = &whole[prefix.len()..];
        if comments.contains(&prefix) {
            if rest.starts_with(b":") {
                return Ok(None);
            }
            continue;
        }
        let (suffix, rest) = rest.split_at(rest.iter().position(|&byte| !is_word(byte)).unwrap_or(rest.len()));
        let (is_literal, pattern) = match rest.strip_prefix(b"{LITERAL}:") {
            Some(pattern) => (true, Some(pattern)),
            None => (false, rest.strip_prefix(b":")),
        };
        let Some(pattern) = pattern else { continue };
        if let Some(kind) = kind_of(&String::from_utf8_lossy(suffix))? {
            return Ok(Some(Found { prefix, kind, is_literal, pattern, whole }));
        }
    }
    Ok(None)
}

fn kind_of(suffix: &str) -> Result<Option<Kind>, String> {
    let Some(name) = suffix.strip_prefix(['-', '_']) else { return Ok(suffix.is_empty().then_some(Kind::Plain(1))) };
    let is_negated = |other: &str| ["DAG", "NEXT", "SAME", "EMPTY"].contains(&other);
    if name.strip_prefix("NOT-").or(name.strip_suffix("-NOT")).is_some_and(is_negated) {
        return Err(format!("there is no `{name}` directive: NOT combines with no other"));
    }
    let kind = match name.strip_prefix("COUNT-") {
        Some(count) => {
            Some(Kind::Plain(count.parse().ok().filter(|&count| count > 0).ok_or("COUNT needs a number above zero")?))
        }
        None => SUFFIXES.iter().find(|known| known.0 == name).map(|known| known.1),
    };
    if kind.is_some() && suffix.starts_with('_') {
        Err(format!("write a hyphen before {name}, not an underscore"))
    } else {
        Ok(kind)
    }
}
