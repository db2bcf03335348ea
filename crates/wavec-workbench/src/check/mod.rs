//! Checks text against directives in the language of LLVM's FileCheck.

mod directive;
mod expression;
mod pattern;
mod posix;
mod report;
mod search;
mod verdict;

pub use report::{Failure, TextPosition};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `CHECK` if there are none.
    pub prefixes: Vec<String>,
    /// `COM` and `RUN` if there are none.
    pub comment_prefixes: Vec<String>,
    /// Patterns that must match nowhere between the others.
    pub implicit_nots: Vec<String>,
    /// Each `NAME=TEXT` or `#NAME=EXPRESSION`.
    pub definitions: Vec<String>,
    pub strict_whitespace: bool,
    pub full_lines: bool,
    pub ignore_case: bool,
    /// Variables whose names do not start with `$` are forgotten at each label.
    pub scoped_variables: bool,
    pub allow_dag_overlap: bool,
    pub allow_unused_prefixes: bool,
    pub allow_empty_input: bool,
}

/// The directives, or their use, are wrong: nothing was checked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct BadChecks {
    /// In the file of checks, from 1.
    pub line: Option<usize>,
    pub message: String,
}

impl BadChecks {
    fn new(message: impl Into<String>) -> BadChecks {
        BadChecks { line: None, message: message.into() }
    }
}

/// The directives that do not hold: at most one between two labels.
pub fn check(checks: &[u8], input: &[u8], options: &Options) -> Result<Vec<Failure>, BadChecks> {
    let mut context = pattern::Context::new(options)?;
    let steps = directive::read(&normalised(checks, options), &mut context)?;
    if input.is_empty() && !options.allow_empty_input {
        return Err(BadChecks::new("the input is empty; --allow-empty accepts that"));
    }
    Ok(verdict::failures(&steps, &normalised(input, options), &mut context))
}

/// With Unix line ends, and unless whitespace is strict, one space for each run of blanks.
fn normalised(text: &[u8], options: &Options) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            b'\r' if text.get(index + 1) == Some(&b'\n') => {}
            b' ' | b'\t' if !options.strict_whitespace => result.extend((result.last() != Some(&b' ')).then_some(b' ')),
            _ => result.push(byte),
        }
    }
    result
}
