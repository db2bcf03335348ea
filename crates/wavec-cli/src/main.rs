//! The `wavec` command. Each subcommand is a module with its `Arguments` and a `run` function.

mod check;
mod compile;
mod completions;
mod debugging;
mod diagnostic;
mod disasm;
#[cfg(target_os = "linux")]
mod emulate;
mod files;
mod help;
#[cfg(target_os = "linux")]
mod hip;
mod info;
mod llc;
mod llvm_flags;
mod opt;
mod reduce;
mod run;
#[cfg(target_os = "linux")]
mod selftest;
mod split;
mod targets;
mod workbench;

use anstream::eprintln;
use clap::{Parser, Subcommand};
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use diagnostic::ERROR;

#[global_allocator]
static ALLOCATOR: wavec::Allocator = wavec::Allocator;

/// A compiler back end for AMD GPUs: LLVM IR in, HSA code object out.
#[derive(Parser)]
#[command(name = "wavec", version, after_help = help::WAVEC)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Compile LLVM IR to a code object
    #[command(after_help = help::COMPILE)]
    Compile(compile::Arguments),
    /// Run a kernel on the emulator
    Run(run::Arguments),
    /// Run a HIP compiler, with wavec as its back end for the device
    #[cfg(target_os = "linux")]
    #[command(after_help = help::HIP)]
    Hip(hip::Arguments),
    /// Run a HIP program, with the emulator as its GPU
    #[cfg(target_os = "linux")]
    #[command(after_help = help::EMULATE)]
    Emulate(emulate::Arguments),
    /// Compare this machine's GPU with the emulator, and write a report
    #[cfg(target_os = "linux")]
    #[command(after_help = help::SELFTEST)]
    Selftest(selftest::Arguments),
    /// Print the instructions of a code object
    #[command(after_help = help::DISASM)]
    Disasm(disasm::Arguments),
    /// Print the kernels of a code object, their arguments and their resources
    #[command(after_help = help::INFO)]
    Info(info::Arguments),
    /// Stand in for llc: run single passes over machine IR
    #[command(after_help = help::LLC)]
    Llc(llvm_flags::Words),
    /// Stand in for opt: rename, strip or optimise IR
    #[command(after_help = help::OPT)]
    Opt(llvm_flags::Words),
    /// Stand in for llvm-split: cut a module into parts that compile by themselves
    #[command(after_help = help::SPLIT)]
    Split(llvm_flags::Words),
    /// Stand in for FileCheck: check text against directives
    #[command(after_help = help::CHECK)]
    Check(llvm_flags::Words),
    /// Stand in for llvm-reduce: shrink IR or MIR while a test finds it interesting
    #[command(after_help = help::REDUCE)]
    Reduce(llvm_flags::Words),
    /// List what a reviewer would ask of a test
    #[command(after_help = help::LINT)]
    Lint(workbench::Lint),
    /// Clean a test, as far as it goes on passing
    #[command(after_help = help::TIDY)]
    Tidy(workbench::Tidy),
    /// Write a test's check lines from the output of its RUN lines
    #[command(after_help = help::BLESS)]
    Bless(workbench::Rewrite),
    /// List the processors that --cpu accepts, and their products
    #[command(after_help = help::TARGETS)]
    Targets(targets::Arguments),
    /// List the passes from IR to machine code, in order
    #[command(after_help = help::PASSES)]
    Passes,
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = help::COMPLETIONS)]
    Completions(completions::Arguments),
}

/// `EX_SOFTWARE`, so that a script can tell wavec's own bug from a refusal.
const OWN_BUG: u8 = 70;

fn main() -> ExitCode {
    // The panic's own message has been printed by then.
    std::panic::catch_unwind(run_command).unwrap_or_else(|_| {
        eprintln!("{ERROR}error: a bug in wavec{ERROR:#}: it panicked");
        ExitCode::from(OWN_BUG)
    })
}

fn run_command() -> ExitCode {
    #[cfg(target_os = "linux")]
    if let Some(outcome) = hip::run_as_linker() {
        return outcome.unwrap_or_else(|error| report(&error));
    }
    let outcome = match CommandLine::parse_from(command_line()).command {
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        #[cfg(target_os = "linux")]
        Command::Hip(arguments) => return hip::run(&arguments).unwrap_or_else(|error| report(&error)),
        #[cfg(target_os = "linux")]
        Command::Emulate(arguments) => return emulate::run(&arguments).unwrap_or_else(|error| report(&error)),
        #[cfg(target_os = "linux")]
        Command::Selftest(arguments) => selftest::run(&arguments),
        Command::Disasm(arguments) => disasm::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Llc(words) => llc::run(&words),
        Command::Opt(words) => opt::run(&words),
        Command::Split(words) => split::run(&words),
        Command::Check(words) => return check::run(&words),
        Command::Reduce(words) => reduce::run(&words),
        Command::Lint(arguments) => workbench::lint(&arguments),
        Command::Tidy(arguments) => workbench::tidy(&arguments),
        Command::Bless(arguments) => workbench::bless(&arguments),
        Command::Targets(arguments) => targets::run(&arguments),
        Command::Passes => debugging::list_passes(),
        Command::Completions(arguments) => completions::run(&arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => report(&error),
    }
}

/// Through a link that has the name of one of LLVM's tools, wavec is that tool.
fn command_line() -> Vec<OsString> {
    const LINKS: [(&str, &str); 4] = [("llc", "llc"), ("FileCheck", "check"), ("llvm-split", "split"), ("opt", "opt")];
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let name = words.first().and_then(|program| Path::new(program).file_stem());
    if let Some((_, subcommand)) = LINKS.iter().find(|link| name == Some(link.0.as_ref())) {
        words.insert(1, subcommand.into());
    }
    words
}

fn report(error: &anyhow::Error) -> ExitCode {
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) {
        // A reader such as `head` has had all that it wants.
        return ExitCode::SUCCESS;
    }
    let Some(diagnostic) = error.downcast_ref::<diagnostic::Diagnostic>() else {
        eprintln!("{ERROR}error{ERROR:#}: {error:#}");
        return ExitCode::FAILURE;
    };
    eprintln!("{diagnostic}");
    if diagnostic.is_own_bug() { ExitCode::from(OWN_BUG) } else { ExitCode::FAILURE }
}
