//! Chores for wavec's developers: `cargo xtask CHORE`.

mod isa_table;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    match std::env::args().nth(1).as_deref() {
        Some("isa-table") => isa_table::regenerate(),
        Some("fuzz") => fuzz(),
        _ => Err("usage: cargo xtask isa-table | fuzz [--help]".into()),
    }
}

/// The fuzzer is a program of its own, so that the other chores work while the compiler does not build.
fn fuzz() -> Outcome {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo.args(["run", "--release", "--package", "wavec-fuzz", "--"]).args(std::env::args_os().skip(2));
    if cargo.status()?.success() { Ok(()) } else { Err("the fuzzer failed".into()) }
}
