//! The `wavec` command. Each subcommand is a module with its `Arguments` and a `run` function.

mod disasm;
mod files;
mod info;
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
    /// Run a kernel on the emulator
    Run(run::Arguments),
    /// Print the instructions of a code object
    Disasm(disasm::Arguments),
    /// Print the kernels of a code object, their arguments and their resources
    Info(info::Arguments),
    /// List the processors that --cpu accepts
    Targets,
}

fn main() -> ExitCode {
    let outcome = match CommandLine::parse().command {
        Command::Run(arguments) => run::run(&arguments),
        Command::Disasm(arguments) => disasm::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Targets => targets::run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
