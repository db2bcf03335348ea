//! `wavec targets`

use std::io::Write;
use wavec_isa::Processor;

pub fn run() -> anyhow::Result<()> {
    let mut output = std::io::stdout().lock();
    for processor in Processor::ALL {
        writeln!(output, "{}", processor.name())?;
    }
    Ok(())
}
