//! The passes, in order.

use wavec_ir::GlobalId;
use wavec_mir::Function;

use crate::{Error, Options, Program, Result, late};

pub struct Pass {
    /// LLVM's name, where LLVM has a pass with the same job.
    pub name: &'static str,
    pub run: fn(&mut Function, &Options) -> Result<()>,
}

/// A pass that takes no options and cannot fail.
macro_rules! simple {
    ($name:literal, $run:path) => {
        Pass {
            name: $name,
            run: |function, _| {
                $run(function);
                Ok(())
            },
        }
    };
}

/// Everything between selection and emission.
pub const PASSES: &[Pass] = &[
    Pass { name: "expand-inline-asm", run: |function, _| late::expand_inline_asm(function) },
    simple!("move-shift-amounts", late::move_shift_amounts),
    simple!("si-memory-legalizer", late::apply_memory_model),
    simple!("si-insert-waitcnts", late::insert_waits),
    simple!("post-RA-hazard-rec", late::cure_hazards),
    simple!("amdgpu-wait-sgpr-hazards", late::cure_sgpr_hazards),
    simple!("si-insert-hard-clauses", late::insert_clauses),
    simple!("amdgpu-insert-delay-alu", late::insert_delay_hints),
];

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
