//! `lint` lists what a reviewer would ask of a test. `tidy` does it, wherever the test allows.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::edit::{Judge, minimise};
use crate::process::{Ending, Limits};
use crate::script::{Sandbox, failure_message, run_lines};
use crate::source::{Source, with_plain_lines};
use crate::{Error, Language, rules};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    /// From 1.
    pub line: usize,
    pub rule: &'static str,
    pub message: String,
}

/// The rule that only `bless` can satisfy.
pub const NO_CHECKS: &str = "no-checks";

pub fn lint(text: &str, language: Language) -> Vec<Finding> {
    let source = Source::new(text.trim_start_matches('\u{feff}'), language);
    let mut findings = Vec::new();
    let is_checked = run_lines(source.text)
        .iter()
        .any(|line| regex!(r"\b(FileCheck|wavec check|diff|grep)\b").is_match(&line.command));
    // wavec's own file tests say what they expect in directives of their own.
    if !is_checked && !regex!(r"(?m)^; (expect|error|asm|asm-not):").is_match(source.text) {
        findings.push(Finding { line: 1, rule: NO_CHECKS, message: "nothing checks the output".into() });
    }
    for (name, rule) in rules::ALL {
        let found = rule(&source).into_iter().filter_map(|edit| Some((edit.changes.first()?.0.start, edit.complaint?)));
        findings.extend(found.map(|(offset, message)| Finding { line: source.line_at(offset), rule: name, message }));
    }
    findings.sort();
    findings
}

struct Trial<'a> {
    best: String,
    sandbox: Sandbox<'a>,
    /// The tools that have the bug, and how the test ends with them.
    unfixed: Option<(&'a Path, Ending)>,
    tried: FxHashSet<String>,
}

impl Trial<'_> {
    fn ending(&self, text: &str, tools: Option<&Path>) -> Result<Ending, Error> {
        Ok(self.sandbox.first_failure(text, tools)?.map_or(Ending::Passed, |(_, finished)| finished.ending))
    }
}

impl Judge for Trial<'_> {
    fn best(&self) -> &str {
        &self.best
    }

    fn try_these(&mut self, candidates: Vec<String>) -> Result<Option<usize>, Error> {
        for (index, text) in candidates.into_iter().enumerate() {
            let passes = self.tried.insert(text.clone()) && self.ending(&text, None)? == Ending::Passed;
            if passes
                && self.unfixed.map_or(Ok(true), |(tools, wanted)| {
                    self.ending(&text, Some(tools)).map(|ending| ending == wanted)
                })?
            {
                self.best = text;
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}

/// The test at `path`, whose text is `text`, with every change made that it still passes with. With the `unfixed` tools
/// it must also go on failing in the same way. This executes its `RUN` lines.
pub fn tidy(path: &Path, text: &str, unfixed: Option<&Path>, limits: Limits) -> Result<String, Error> {
    with_plain_lines(text, |text| {
        let mut trial = Trial {
            best: text.into(),
            sandbox: Sandbox::new(path, limits)?,
            unfixed: None,
            tried: FxHashSet::default(),
        };
        if run_lines(text).is_empty() {
            return Err(Error::Unsuitable("it has no RUN line to judge a change by".into()));
        } else if let Some((command, finished)) = trial.sandbox.first_failure(text, None)? {
            return Err(Error::Unsuitable(format!(
                "the test does not pass as it is: {}",
                failure_message(&command, &finished)
            )));
        } else if let Some(tools) = unfixed {
            match trial.ending(text, Some(tools))? {
                Ending::Passed => {
                    return Err(Error::Unsuitable(format!(
                        "the test also passes with the tools in {}",
                        tools.display()
                    )));
                }
                ending => trial.unfixed = Some((tools, ending)),
            }
        }
        trial.tried.insert(text.into());
        let mut progress = true;
        while std::mem::take(&mut progress) {
            for (_, rule) in rules::ALL {
                progress |= minimise(rule, Language::of(path), &mut trial)?;
            }
        }
        Ok(trial.best)
    })
}
