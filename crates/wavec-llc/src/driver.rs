//! Takes the functions of a MIR file through some passes, and on to text or code.

use wavec_codegen::emit::Format;
use wavec_codegen::{Clock, Error, Options, Result, global_name};
use wavec_mir::text::print_function;

use crate::{MachineModule, Pass};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    AsMir,
    AsCode(Format),
}

pub struct Outcome {
    pub bytes: Vec<u8>,
    pub clock: Clock,
}

/// Warnings go where the options' switches report, and so does the code after each pass that they name.
pub fn run_passes(
    mut machine: MachineModule<'_>,
    passes: &[Pass],
    options: &Options,
    finish: Finish,
    mut clock: Clock,
) -> Result<Outcome> {
    let report = |text: String| options.switches.report.into_iter().for_each(|report| report(&text));
    if !passes.is_empty() || finish != Finish::AsMir {
        machine.require_known_opcodes()?;
    }
    if finish != Finish::AsMir {
        machine.require_saved_registers()?;
    }
    for function in &mut machine.functions {
        // LLVM's verifier lets through code that the target cannot encode, and tests rely on that.
        let fault = options.verify.then(|| wavec_mir::verify(function).err()).flatten();
        if let Some(fault) = &fault {
            report(format!("warning: the input is not verified further: {fault}\n"));
        }
        for pass in passes {
            (pass.run)(function, options)?;
            clock.lap(pass.name);
            if options.switches.printed.contains(&pass.place) {
                let text = print_function(function, &|global| global_name(&machine.module, global));
                report(format!("; after {} on @{}\n{text}\n", pass.name, function.name));
            }
            if options.verify && fault.is_none() {
                wavec_mir::verify(function).map_err(|error| Error::invalid(format!("after {}: {error}", pass.name)))?;
            }
        }
    }
    let bytes = match finish {
        Finish::AsMir => machine.print().into_bytes(),
        Finish::AsCode(format) => machine.emit(options, format)?,
    };
    Ok(Outcome { bytes, clock })
}
