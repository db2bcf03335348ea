//! Writes a test's check lines from what its `RUN` lines print.

mod output;

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::edit::{Edit, apply};
use crate::process::{Ending, Limits};
use crate::script::{Sandbox, failure_message, run_lines};
use crate::source::{Kind, Source, with_plain_lines};
use crate::{Error, Language};
use output::Expected;

struct Run {
    /// From the most general.
    prefixes: Vec<String>,
    functions: Vec<Expected>,
}

/// The test at `path`, whose text is `text`, with fresh checks in each function. This executes its `RUN` lines.
pub fn bless(path: &Path, text: &str, limits: Limits) -> Result<String, Error> {
    with_plain_lines(text, |text| {
        let (text, sandbox) = (with_a_checker(text)?, Sandbox::new(path, limits)?);
        let mut runs = Vec::new();
        for line in run_lines(&text) {
            let split = checker().captures(&line.command);
            let command =
                split.as_ref().and_then(|split| split.get(1)).map_or(&line.command[..], |producer| producer.as_str());
            let finished = sandbox.run(&text, command, None)?;
            if finished.ending != Ending::Passed {
                return Err(Error::Unsuitable(failure_message(command, &finished)));
            }
            runs.extend(
                split
                    .map(|split| Run { prefixes: prefixes(&split[2]), functions: output::functions(&finished.output) }),
            );
        }
        let blessed = with_checks(&Source::new(&text, Language::of(path)), &runs)?;
        match sandbox.first_failure(&blessed, None)? {
            Some((command, finished)) => {
                Err(Error::Unsuitable(format!("with the new checks, {}", failure_message(&command, &finished))))
            }
            None => Ok(blessed),
        }
    })
}

/// What makes the output, and the checker's flags.
fn checker() -> &'static regex::Regex {
    regex!(r"^(.*)\|\s*(?:FileCheck|wavec check)\b(.*)$")
}

/// If no `RUN` line is checked, the last one will be.
fn with_a_checker(text: &str) -> Result<String, Error> {
    let lines = run_lines(text);
    let end = lines
        .last()
        .and_then(|line| line.spans.last())
        .ok_or_else(|| Error::Unsuitable("it has no RUN line".into()))?
        .end;
    let is_checked = lines.iter().any(|line| checker().is_match(&line.command));
    Ok(if is_checked { text.into() } else { apply(text, &[Edit::replace(end..end, " | FileCheck %s")]) })
}

fn prefixes(flags: &str) -> Vec<String> {
    let lists = regex!(r"-check-prefix(?:es)?[= ]+([-\w,]+)").captures_iter(flags).filter_map(|found| found.get(1));
    let named: Vec<String> = lists.flat_map(|list| list.as_str().split(',').map(String::from)).collect();
    if named.is_empty() { vec!["CHECK".into()] } else { named }
}

fn with_checks(source: &Source, runs: &[Run]) -> Result<String, Error> {
    let prefixes: FxHashSet<&str> = runs.iter().flat_map(|run| &run.prefixes).map(String::as_str).collect();
    let is_check = |text: &str| {
        regex!(r"^\s*[;#]\s*([-\w]+?)(?:-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+))?:")
            .captures(text)
            .is_some_and(|found| prefixes.contains(&found[1]))
    };
    let mut edits: Vec<Edit> = source
        .of_kind(Kind::Comment)
        .filter(|each| is_check(each.text))
        .map(|each| Edit::delete(each.span.clone()))
        .collect();
    let mut used = FxHashSet::default();
    for (name, at, indent) in places(source) {
        let mut lines = String::new();
        for (prefix, expected) in blocks(name, runs)? {
            used.insert(prefix);
            lines += &expected.lines(&format!("{}; {prefix}", " ".repeat(indent)));
        }
        edits.push(Edit::replace(at..at, lines));
    }
    if used.is_empty() {
        return Err(Error::Unsuitable("the RUN lines print none of the file's functions; llc may need `-o -`".into()));
    }
    // FileCheck refuses a prefix with no directive, so each idle one gets a directive that always holds.
    let mut idle: Vec<&str> = prefixes.difference(&used).copied().collect();
    idle.sort_unstable();
    let comment = if source.language == Language::Mir { '#' } else { ';' };
    let start = if source.text.ends_with('\n') || idle.is_empty() { "" } else { "\n" };
    let unused: String = idle.iter().map(|prefix| format!("{comment} {prefix}: {{{{.*}}}}\n")).collect();
    Ok(apply(source.text, &edits) + start + &unused)
}

/// Each function's name, where its checks go, and how far in.
fn places<'a>(source: &Source<'a>) -> Vec<(&'a str, usize, usize)> {
    if source.language == Language::Ir {
        return source
            .functions()
            .map(|function| (function.name().trim_start_matches('@').trim_matches('"'), function.header.span.end, 0))
            .collect();
    }
    let place = |document: &[crate::source::Statement<'a>]| {
        let name = document.iter().find_map(|each| each.text.strip_prefix("name:"))?.trim().trim_matches(['\'', '"']);
        let headers: Vec<_> =
            document.iter().filter(|each| each.kind == Kind::Machine && each.word(0).starts_with("bb.")).collect();
        Some(match headers[..] {
            [only] => (name, only.span.end, only.indent() + 2),
            _ => {
                (name, document.iter().find(|each| each.text.starts_with("body:"))?.span.end, headers.first()?.indent())
            }
        })
    };
    source.documents().filter_map(place).collect()
}

/// For each run, its first prefix whose runs all print the same for this function.
fn blocks<'r>(name: &str, runs: &'r [Run]) -> Result<Vec<(&'r str, &'r Expected)>, Error> {
    let printed = |run: &'r Run| run.functions.iter().find(|function| function.name == name);
    let mut blocks: Vec<(&str, &Expected)> = Vec::new();
    for (run, expected) in runs.iter().filter_map(|run| Some((run, printed(run)?))) {
        let sharing = |prefix: &'r String| runs.iter().filter(move |other| other.prefixes.contains(prefix));
        let is_covered = |run: &Run| blocks.iter().any(|block| run.prefixes.iter().any(|prefix| prefix == block.0));
        if is_covered(run) {
            continue;
        }
        let suits =
            |prefix: &&'r String| sharing(prefix).all(|other| printed(other) == Some(expected) && !is_covered(other));
        let lacking = || {
            Error::Unsuitable(format!(
                "the output for {name} differs between RUN lines, and one has no prefix of its own"
            ))
        };
        blocks.push((run.prefixes.iter().find(suits).ok_or_else(lacking)?, expected));
    }
    Ok(blocks)
}
