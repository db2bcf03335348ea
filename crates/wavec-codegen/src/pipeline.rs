//! The passes, in order.

use wavec_ir::GlobalId;
use wavec_mir::Function;

use crate::{Error, Options, Program, Result};

pub struct Pass {
    /// LLVM's name, where LLVM has a pass with the same job.
    pub name: &'static str,
    pub run: fn(&mut Function, &Options) -> Result<()>,
}

/// Everything between selection and emission.
pub const PASSES: &[Pass] = &[];

/// Told as each step ends, with the machine code once there is some.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, Option<&Function>);

/// Compiles one function that has a body, down to physical registers.
pub fn compile_function(program: &Program<'_>, global: GlobalId, observer: Observer<'_>) -> Result<Function> {
    let mut function = select(program, global)?;
    for pass in PASSES {
        (pass.run)(&mut function, program.options)?;
        observer(pass.name, Some(&function));
    }
    Ok(function)
}

fn select(program: &Program<'_>, global: GlobalId) -> Result<Function> {
    Err(Error::unsupported(format!("no instructions can be selected for `{}`", program.module.name(global))))
}
