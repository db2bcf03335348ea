//! Shrinks IR or MIR while a test still finds it interesting.
//!
//! A test run is the cost, so each candidate first loses all that nothing in it needs: removing one store then removes
//! its whole slice. Steps that have been yielding go first, and no text is tested twice.

mod flow;
mod ir;
mod mir;

use std::hash::{BuildHasher, RandomState};

use rustc_hash::FxHashSet;

use crate::edit::{Judge, Rule, apply, minimise};
use crate::source::Source;
use crate::{Error, Language};

/// What the reducer asks of its caller.
pub trait Test: Sync {
    fn is_interesting(&self, text: &str) -> Result<bool, Error>;

    /// `text` is the best so far, after this many runs of the test.
    fn improved(&self, text: &str, runs: usize) -> Result<(), Error>;
}

struct Reducer<'a> {
    language: Language,
    test: &'a dyn Test,
    jobs: usize,
    best: String,
    /// Those of the sweeps that leave this input interesting.
    sweeps: Vec<Rule>,
    verifies: bool,
    tried: FxHashSet<u64>,
    hasher: RandomState,
    runs: usize,
}

fn is_valid_ir(text: &str) -> bool {
    wavec_ir::parse(text.as_bytes()).and_then(|module| wavec_ir::verify(&module)).is_ok()
}

/// The smallest interesting text that was found, and how many times the test ran. It runs on `jobs` texts at once.
pub fn reduce(text: &str, language: Language, test: &dyn Test, jobs: usize) -> Result<(String, usize), Error> {
    if !test.is_interesting(text)? {
        return Err(Error::Unsuitable("the test does not find the input interesting".into()));
    }
    test.improved(text, 1)?;
    let (tried, hasher) = Default::default();
    // A module that wavec cannot read is left to the test to judge.
    let verifies = language == Language::Ir && is_valid_ir(text);
    let best = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut reducer =
        Reducer { language, test, jobs: jobs.max(1), best, sweeps: Vec::new(), verifies, tried, hasher, runs: 1 };
    let (sweeps, steps) = if language == Language::Ir { (ir::SWEEPS, ir::STEPS) } else { (mir::SWEEPS, mir::STEPS) };
    for &sweep in sweeps {
        reducer.sweeps.push(sweep);
        if reducer.swept(reducer.best.clone()) != reducer.best
            && reducer.try_these(vec![reducer.best.clone()])?.is_none()
        {
            reducer.sweeps.pop();
        }
    }
    // Each step, with the bytes that it last removed for each run.
    let mut steps: Vec<(Rule, usize)> = steps.iter().map(|&step| (step, 0)).collect();
    let mut progress = true;
    while std::mem::take(&mut progress) {
        for (step, rate) in &mut steps {
            let (size, runs) = (reducer.best.len(), reducer.runs);
            progress |= minimise(*step, language, &mut reducer)?;
            *rate = size.saturating_sub(reducer.best.len()) / (reducer.runs - runs).max(1);
        }
        steps.sort_by_key(|step| std::cmp::Reverse(step.1));
    }
    Ok((reducer.best, reducer.runs))
}

impl Reducer<'_> {
    fn swept(&self, mut text: String) -> String {
        for sweep in &self.sweeps {
            text = apply(&text, &sweep(&Source::new(&text, self.language)));
        }
        text
    }
}

impl Judge for Reducer<'_> {
    fn best(&self) -> &str {
        &self.best
    }

    fn width(&self) -> usize {
        self.jobs
    }

    fn try_these(&mut self, candidates: Vec<String>) -> Result<Option<usize>, Error> {
        let mut fresh: Vec<(usize, String)> = candidates.into_iter().map(|text| self.swept(text)).enumerate().collect();
        self.tried.insert(self.hasher.hash_one(&self.best));
        fresh
            .retain(|(_, text)| self.tried.insert(self.hasher.hash_one(text)) && (!self.verifies || is_valid_ir(text)));
        self.runs += fresh.len();
        let test = self.test;
        let verdicts: Vec<Result<bool, Error>> = std::thread::scope(|scope| {
            let threads: Vec<_> =
                fresh.iter().map(|(_, text)| scope.spawn(move || test.is_interesting(text))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        for ((index, text), verdict) in fresh.into_iter().zip(verdicts) {
            if verdict? {
                test.improved(&text, self.runs)?;
                self.best = text;
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}
