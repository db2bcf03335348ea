//! `wavec passes`, and the flags that watch and switch the passes.

use std::io::Write;

use anstream::eprint;

#[derive(clap::Args)]
#[command(next_help_heading = "Finding the cause of a wrong result")]
pub struct Flags {
    /// Print the code after these passes, or after `all`, on standard error
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    print_after: Vec<String>,
    /// Write the code as text as this pass leaves it, by default to standard output
    #[arg(long, value_name = "PASS")]
    pub stop_after: Option<String>,
    /// Leave out these optional passes
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    disable_pass: Vec<String>,
    /// Let each instruction finish before the next one starts
    #[arg(long)]
    force_waits: bool,
    /// Make only the first N optional rewrites, and say which pass made the last
    #[arg(long, value_name = "N")]
    max_rewrites: Option<u64>,
}

impl Flags {
    pub fn debugging(&self) -> wavec::Debugging {
        let mut debugging = wavec::Debugging::default();
        (debugging.print_after, debugging.disabled_passes) = (self.print_after.clone(), self.disable_pass.clone());
        (debugging.stop_after, debugging.max_rewrites) = (self.stop_after.clone(), self.max_rewrites);
        debugging.force_waits = self.force_waits;
        debugging.report = Some(report);
        debugging
    }
}

pub fn report(text: &str) {
    eprint!("{text}");
}

pub fn list_passes() -> anyhow::Result<()> {
    let mut out = std::io::stdout().lock();
    for pass in wavec::passes() {
        writeln!(out, "{:28}{}", pass.name, if pass.is_optional { "optional" } else { "required" })?;
    }
    Ok(())
}
