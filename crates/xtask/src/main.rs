//! Chores for wavec's developers: `cargo xtask CHORE`.

mod isa_table;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    match std::env::args().nth(1).as_deref() {
        Some("isa-table") => isa_table::regenerate(),
        _ => Err("usage: cargo xtask isa-table".into()),
    }
}
