//! The `wavec` command. Each subcommand is a module with its `Arguments` and a `run` function.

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
    /// List the processors that --cpu accepts
    Targets,
}

fn main() -> ExitCode {
    let outcome = match CommandLine::parse().command {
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
