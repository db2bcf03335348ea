//! Chores for wavec's developers: `cargo xtask CHORE`.

mod bench;
mod isa_table;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Compare two builds of wavec by the instructions that they execute, under valgrind
    Bench(bench::Arguments),
    /// Hold the compiler against an IR interpreter, on generated programs
    #[command(disable_help_flag = true)]
    Fuzz {
        #[arg(allow_hyphen_values = true)]
        words: Vec<OsString>,
    },
    /// Write the opcode table again
    IsaTable,
}

fn main() -> ExitCode {
    let outcome = match Chore::parse() {
        Chore::Bench(arguments) => bench::compare(&arguments),
        Chore::Fuzz { words } => fuzz(&words),
        Chore::IsaTable => isa_table::regenerate(),
    };
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// The fuzzer is a program of its own, so that the other chores work while the compiler does not build.
fn fuzz(words: &[OsString]) -> Outcome {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo.args(["run", "--release", "--package", "wavec-fuzz", "--"]).args(words);
    if cargo.status()?.success() { Ok(()) } else { Err("the fuzzer failed".into()) }
}
