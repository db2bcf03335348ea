//! `wavec reduce`: LLVM's `llvm-reduce`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use indicatif::ProgressBar;
use wavec_workbench::process::{self, Ending, Limits};
use wavec_workbench::reduce::{Test, reduce};
use wavec_workbench::{Error, Language};

use crate::llvm_flags::Words;
use crate::{files, workbench};

/// Shrink IR or MIR while a test still finds it interesting. Every flag takes one dash or two.
#[derive(Parser)]
#[command(name = "wavec reduce", no_binary_name = true)]
struct Flags {
    /// LLVM IR as text or bitcode, or MIR if the name ends in .mir
    input: PathBuf,
    /// The program to run on each candidate, which is interesting if it exits with 0
    #[arg(long, value_name = "PROGRAM")]
    test: PathBuf,
    /// An argument for the test, before the candidate's name
    #[arg(long, allow_hyphen_values = true, value_name = "WORD")]
    test_arg: Vec<OsString>,
    /// Interesting instead if the test fails or crashes, and prints this text
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT", conflicts_with = "hangs")]
    fails_with: Option<String>,
    /// Interesting instead if the test passes the timeout
    #[arg(long)]
    hangs: bool,
    /// How long one run of the test may take
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = workbench::seconds)]
    timeout: Duration,
    /// Where the best result so far is kept [default: reduced.ll or reduced.mir]
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Write over the input
    #[arg(long, conflicts_with = "output")]
    in_place: bool,
    /// The input's language, where its name does not tell
    #[arg(short = 'x', value_parser = ["ir", "mir"])]
    language: Option<String>,
    /// How many candidates to test at once
    #[arg(short, long, default_value_t = 1, value_name = "N")]
    jobs: usize,
    /// Accepted, like -mcpu; reducing does not depend on the target
    #[arg(long, alias = "mcpu", value_name = "NAME")]
    mtriple: Vec<String>,
}

struct Program<'a> {
    flags: &'a Flags,
    suffix: &'static str,
    output: PathBuf,
    limits: Limits<'a>,
    progress: ProgressBar,
}

impl Test for Program<'_> {
    fn is_interesting(&self, text: &str) -> Result<bool, Error> {
        // A folder of its own, since a tool such as llc writes beside its input.
        let folder = tempfile::tempdir()?;
        let candidate = folder.path().join("candidate").with_extension(self.suffix);
        std::fs::File::create(&candidate)?.write_all(text.as_bytes())?;
        let test = &self.flags.test;
        let program = if test.is_file() { std::path::absolute(test)? } else { test.clone() };
        let finished = process::run(Command::new(program).args(&self.flags.test_arg).arg(candidate), self.limits)?;
        self.progress.tick();
        Ok(match (&self.flags.fails_with, finished.ending) {
            (Some(text), Ending::Failed | Ending::Crashed) => {
                finished.errors.contains(text) || finished.output.contains(text)
            }
            (Some(_), _) => false,
            (None, ending) => ending == if self.flags.hangs { Ending::Hung } else { Ending::Passed },
        })
    }

    fn improved(&self, text: &str, runs: usize) -> Result<(), Error> {
        self.progress.set_message(format!("{} lines after {runs} runs", text.lines().count()));
        files::write(&self.output, text.as_bytes()).map_err(|error| Error::Unsuitable(format!("{error:#}")))
    }
}

pub fn run(words: &Words) -> Result<()> {
    let flags: Flags = words.parse()?;
    let is_mir = flags.language.as_ref().map_or(Language::of(&flags.input) == Language::Mir, |name| name == "mir");
    let (language, suffix) = if is_mir { (Language::Mir, "mir") } else { (Language::Ir, "ll") };
    let text = match String::from_utf8(files::read(&flags.input)?) {
        Ok(text) => text,
        Err(bytes) => {
            wavec_ir::print(&wavec_ir::read(bytes.as_bytes()).with_context(|| flags.input.display().to_string())?)
        }
    };
    let default = if flags.in_place { flags.input.clone() } else { PathBuf::from("reduced").with_extension(suffix) };
    let output = flags.output.clone().unwrap_or(default);
    let program = Program {
        flags: &flags,
        suffix,
        output,
        limits: workbench::limits(flags.timeout)?,
        progress: ProgressBar::new_spinner(),
    };
    let outcome = reduce(&text, language, &program, flags.jobs);
    program.progress.finish_and_clear();
    let (result, runs) = outcome?;
    eprintln!(
        "{}: {} lines, from {}, in {runs} runs of the test",
        program.output.display(),
        result.lines().count(),
        text.lines().count()
    );
    Ok(())
}
