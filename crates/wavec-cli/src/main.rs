//! The `wavec` command. Each subcommand is a module with its `Arguments` and a `run` function.

mod compile;
mod diagnostic;
mod disasm;
mod files;
mod info;
mod llc;
mod run;
mod targets;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// A compiler back end for AMD GPUs: LLVM IR in, HSA code object out.
#[derive(Parser)]
#[command(name = "wavec", version)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compile LLVM IR to a code object
    Compile(compile::Arguments),
    /// Run a kernel on the emulator
    Run(run::Arguments),
    /// Print the instructions of a code object
    Disasm(disasm::Arguments),
    /// Print the kernels of a code object, their arguments and their resources
    Info(info::Arguments),
    /// Stand in for llc: run single passes over machine IR
    Llc(llc::Arguments),
    /// List the processors that --cpu accepts
    Targets,
}

fn main() -> ExitCode {
    let outcome = match CommandLine::parse().command {
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Disasm(arguments) => disasm::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Llc(arguments) => llc::run(&arguments),
        Command::Targets => targets::run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => report(&error),
    }
}

fn report(error: &anyhow::Error) -> ExitCode {
    /// `EX_SOFTWARE`, so that a script can tell wavec's own bug from a refusal.
    const OWN_BUG: u8 = 70;
    let Some(diagnostic) = error.downcast_ref::<diagnostic::Diagnostic>() else {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    };
    eprintln!("{diagnostic}");
    if diagnostic.is_own_bug() { ExitCode::from(OWN_BUG) } else { ExitCode::FAILURE }
}
