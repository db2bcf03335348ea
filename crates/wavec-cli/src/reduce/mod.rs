//! `wavec reduce`: LLVM's `llvm-reduce`.

mod machine;
mod wrong_result;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use anstream::eprintln;
use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use indicatif::ProgressBar;
use wavec_isa::Target;
use wavec_workbench::process::{self, Ending, Limits};
use wavec_workbench::reduce::{Options, Test, reduce, step_names};
use wavec_workbench::{Error, Language};

use crate::llvm_flags::Words;
use crate::{files, workbench};
use wrong_result::{Symptom, Trial};

/// Shrink IR or MIR while a test still finds it interesting. Every flag takes one dash or two.
#[derive(Parser)]
#[command(name = "wavec reduce", no_binary_name = true, after_help = crate::help::REDUCE)]
struct Flags {
    /// LLVM IR as text or bitcode, or MIR if the name ends in .mir
    #[arg(required_unless_present = "print_delta_passes", default_value = "-", hide_default_value = true)]
    input: PathBuf,
    /// The program to run on each candidate, which is interesting if it exits with 0 [default: wavec compile]
    #[arg(long, value_name = "PROGRAM")]
    test: Option<PathBuf>,
    /// An argument for the test, before the candidate's name
    #[arg(long, allow_hyphen_values = true, value_name = "WORD")]
    test_arg: Vec<OsString>,
    /// Interesting instead if the test fails or crashes, and prints this text
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT", conflicts_with = "hangs")]
    fails_with: Option<String>,
    /// Interesting instead if the test passes the timeout
    #[arg(long)]
    hangs: bool,
    /// Interesting instead if the test, given `FILE -o OBJECT`, writes code that disagrees with the interpreter
    #[arg(long, conflicts_with_all = ["hangs", "fails_with"])]
    wrong_result: bool,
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
    /// Take only these steps
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    delta_passes: Vec<String>,
    /// Leave out these steps
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    skip_delta_passes: Vec<String>,
    /// List the steps
    #[arg(long)]
    print_delta_passes: bool,
    /// Try each step at most this many times [default: until none helps]
    #[arg(long, value_name = "N")]
    max_pass_iterations: Option<usize>,
    /// The processor that MIR is verified for, and that `wavec compile` gets
    #[arg(long, value_name = "NAME")]
    mcpu: Option<String>,
    /// Accepted, with no effect
    #[arg(long, value_name = "NAME")]
    mtriple: Option<String>,
    /// Accepted; no invalid candidate reaches the test
    #[arg(long)]
    abort_on_invalid_reduction: bool,
    #[command(flatten)]
    launch: wrong_result::Flags,
}

struct Program<'a> {
    flags: &'a Flags,
    suffix: &'static str,
    output: PathBuf,
    limits: Limits<'a>,
    progress: ProgressBar,
    /// What MIR is verified for.
    target: Option<Target>,
    trial: Option<Trial<'a>>,
    /// The input's, which is tested first.
    symptom: OnceLock<Symptom>,
}

impl Program<'_> {
    fn command(&self) -> Result<Command, Error> {
        let mut command = match &self.flags.test {
            Some(test) if test.is_file() => Command::new(std::path::absolute(test)?),
            Some(test) => Command::new(test),
            None => Command::new(std::env::current_exe()?),
        };
        if self.flags.test.is_none() {
            command.args(["compile", "--cpu"]).args(&self.flags.mcpu);
        }
        command.args(&self.flags.test_arg);
        Ok(command)
    }

    fn is_miscompiled(&self, trial: &Trial, text: &str, candidate: &Path) -> Result<bool, Error> {
        let Ok((expected, _)) = trial.expected(text) else { return Ok(false) };
        let object = candidate.with_extension("o");
        let finished = process::run(self.command()?.arg(candidate).arg("-o").arg(&object), self.limits)?;
        let symptom = (finished.ending == Ending::Passed).then(|| trial.symptom(&object, &expected)).flatten();
        Ok(symptom.is_some_and(|symptom| symptom == *self.symptom.get_or_init(|| symptom)))
    }
}

impl Test for Program<'_> {
    fn is_interesting(&self, text: &str) -> Result<bool, Error> {
        // A folder of its own, since a tool such as llc writes beside its input.
        let folder = tempfile::tempdir()?;
        let candidate = folder.path().join("candidate").with_extension(self.suffix);
        std::fs::write(&candidate, text)?;
        self.progress.tick();
        if let Some(trial) = &self.trial {
            return self.is_miscompiled(trial, text, &candidate);
        }
        let finished = process::run(self.command()?.arg(candidate), self.limits)?;
        Ok(match (&self.flags.fails_with, finished.ending) {
            (Some(text), Ending::Failed | Ending::Crashed) => {
                finished.errors.contains(text) || finished.output.contains(text)
            }
            (Some(_), _) => false,
            (None, ending) => ending == if self.flags.hangs { Ending::Hung } else { Ending::Passed },
        })
    }

    fn is_valid_mir(&self, text: &str) -> bool {
        self.target.is_some_and(|target| machine::is_valid(text, target))
    }

    fn improved(&self, text: &str, runs: usize) -> Result<(), Error> {
        self.progress.set_message(format!("{} lines after {runs} runs", text.lines().count()));
        files::write(&self.output, text.as_bytes()).map_err(|error| Error::Unsuitable(format!("{error:#}")))
    }
}

fn read_text(path: &Path) -> Result<String> {
    let bytes = files::read(path)?;
    if wavec_ir::is_bitcode(&bytes) {
        return Ok(wavec_ir::print(&wavec_ir::read(&bytes).with_context(|| path.display().to_string())?));
    }
    String::from_utf8(bytes).with_context(|| format!("{} is not UTF-8", path.display()))
}

pub fn run(words: &Words) -> Result<()> {
    let flags: Flags = words.parse()?;
    let is_mir = flags.language.as_ref().map_or(Language::of(&flags.input) == Language::Mir, |name| name == "mir");
    let (language, suffix) = if is_mir { (Language::Mir, "mir") } else { (Language::Ir, "ll") };
    let steps = step_names(language);
    if flags.print_delta_passes {
        return files::write("-".as_ref(), (steps.join("\n") + "\n").as_bytes());
    } else if let Some(name) =
        flags.delta_passes.iter().chain(&flags.skip_delta_passes).find(|name| !steps.contains(&name.as_str()))
    {
        bail!("unknown step `{name}`; the steps are {}", steps.join(", "));
    }
    ensure!(
        flags.test.is_some()
            || (flags.mcpu.is_some() && (flags.wrong_result || flags.hangs || flags.fails_with.is_some())),
        "give -test, or to test wavec itself -mcpu with one of -fails-with, -hangs and -wrong-result"
    );
    let text = read_text(&flags.input)?;
    let trial = flags.wrong_result.then(|| Trial::new(&flags.launch, &text)).transpose()?;
    let target = is_mir.then(|| machine::fitting_target(&text, flags.mcpu.as_deref())).flatten();
    if is_mir && target.is_none() {
        eprintln!("warning: wavec's verifier does not accept the input, so only the test judges the candidates");
    }
    let default = if flags.in_place { flags.input.clone() } else { PathBuf::from("reduced").with_extension(suffix) };
    let output = flags.output.clone().unwrap_or(default);
    let inputs =
        flags.test.as_deref().into_iter().chain(flags.test_arg.iter().map(Path::new)).chain(flags.launch.files());
    files::keep_inputs(inputs.chain((!flags.in_place).then_some(&*flags.input)), &output)?;
    let program = Program {
        flags: &flags,
        suffix,
        output,
        limits: workbench::limits(flags.timeout)?,
        progress: ProgressBar::new_spinner(),
        target,
        trial,
        symptom: OnceLock::new(),
    };
    let is_in = |list: &[String], step: &str| list.iter().any(|name| name == step);
    let takes_step = &|step: &str| {
        (flags.delta_passes.is_empty() || is_in(&flags.delta_passes, step)) && !is_in(&flags.skip_delta_passes, step)
    };
    let options = Options { jobs: flags.jobs, rounds: flags.max_pass_iterations.unwrap_or(usize::MAX), takes_step };
    let outcome = reduce(&text, language, &program, &options);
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
