//! `wavec check`: LLVM's `FileCheck`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::eprintln;
use anyhow::{Result, anyhow};
use clap::Parser;
use clap::builder::BoolishValueParser;
use wavec_workbench::check::{Failure, Options, check};

use crate::files;
use crate::llvm_flags::Words;

/// Check text against the directives in a file. Every flag takes one dash or two.
#[derive(Parser)]
#[command(name = "wavec check", no_binary_name = true, args_override_self = true, after_help = crate::help::CHECK)]
pub struct Flags {
    /// The file that holds the directives
    pub checks: PathBuf,
    /// The text to check
    #[arg(long, default_value = "-", value_name = "FILE")]
    input_file: PathBuf,
    /// What directives start with [default: CHECK]
    #[arg(long, alias = "check-prefix", value_delimiter = ',', value_name = "PREFIX")]
    check_prefixes: Vec<String>,
    /// What hides the rest of a line [default: COM,RUN]
    #[arg(long, value_delimiter = ',', value_name = "PREFIX")]
    comment_prefixes: Vec<String>,
    /// A pattern that must match nowhere between the others
    #[arg(long, allow_hyphen_values = true, value_name = "PATTERN")]
    implicit_check_not: Vec<String>,
    /// Define a variable: NAME=TEXT or #NAME=EXPRESSION
    #[arg(short = 'D')]
    definitions: Vec<String>,
    /// Tell tabs from spaces, and one from several
    #[arg(long)]
    strict_whitespace: bool,
    /// Each pattern must match a whole line
    #[arg(long)]
    match_full_lines: bool,
    /// Match letters of either case
    #[arg(long)]
    ignore_case: bool,
    /// Forget variables at each label, unless their names start with $
    #[arg(long)]
    enable_var_scope: bool,
    /// Let the matches of DAG directives overlap
    #[arg(long)]
    allow_deprecated_dag_overlap: bool,
    /// Accept a prefix that no directive has
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "1", value_parser = BoolishValueParser::new())]
    allow_unused_prefixes: Option<bool>,
    /// Accept an empty input
    #[arg(long)]
    allow_empty: bool,
    /// When to print the input with line numbers
    #[arg(long, value_parser = ["always", "fail", "never"], default_value = "never", value_name = "WHEN")]
    dump_input: String,
    /// Accepted; the whole input is printed
    #[arg(long, alias = "dump-input-filter", value_name = "N")]
    dump_input_context: Option<String>,
    /// Accepted; a directive that holds prints nothing
    #[arg(short, long = "vv", alias = "color")]
    verbose: bool,
}

impl Flags {
    pub fn options(&self) -> Options {
        Options {
            prefixes: self.check_prefixes.clone(),
            comment_prefixes: self.comment_prefixes.clone(),
            implicit_nots: self.implicit_check_not.clone(),
            definitions: self.definitions.clone(),
            strict_whitespace: self.strict_whitespace,
            full_lines: self.match_full_lines,
            ignore_case: self.ignore_case,
            scoped_variables: self.enable_var_scope,
            allow_dag_overlap: self.allow_deprecated_dag_overlap,
            allow_unused_prefixes: self.allow_unused_prefixes == Some(true),
            allow_empty_input: self.allow_empty,
        }
    }
}

/// As FileCheck: 1 if a directive does not hold, and 2 if nothing could be checked.
pub fn run(words: &Words) -> ExitCode {
    match words.parse().and_then(|flags| holds(&flags)) {
        Ok(holds) => ExitCode::from(u8::from(!holds)),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn place(file: &Path, line: Option<usize>) -> String {
    line.map_or(String::new(), |line| format!("{}:{line}: ", file.display()))
}

fn holds(flags: &Flags) -> Result<bool> {
    let (checks, input) = (files::read(&flags.checks)?, files::read(&flags.input_file)?);
    let failures = check(&checks, &input, &flags.options())
        .map_err(|error| anyhow!("{}{error}", place(&flags.checks, error.line)))?;
    failures.iter().for_each(|failure| describe(failure, &flags.checks));
    if flags.dump_input == "always" || (flags.dump_input == "fail" && !failures.is_empty()) {
        (1..).zip(String::from_utf8_lossy(&input).lines()).for_each(|(number, line)| eprintln!("{number:>6} | {line}"));
    }
    Ok(failures.is_empty())
}

fn describe(failure: &Failure, checks: &Path) {
    eprintln!("error: {}{}\n  {}", place(checks, failure.line), failure.message, failure.directive);
    failure.variables.iter().for_each(|(name, value)| eprintln!("  {:>13}  {name} = {value}", "with"));
    failure
        .places
        .iter()
        .for_each(|place| eprintln!("  {:>13}  input line {}: {}", place.meaning, place.line, place.text));
}
