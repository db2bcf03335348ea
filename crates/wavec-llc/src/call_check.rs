//! Finds calls in MIR from elsewhere that would lose a register which the caller still needs.
//!
//! llc lets an internal function skip saving callee-saved registers, and tells its callers in a pass that runs after
//! frame lowering. `llc -stop-after=prologepilog` leaves that pass out, so its callers count on registers that nothing
//! saves.

use wavec_isa::{OpFlags, Reg};
use wavec_mir::{Function, Inst, Operand, RegFlags};

use wavec_codegen::abi::convention::{STACK_POINTER, is_callee_saved};
use wavec_codegen::analysis::physical_liveness::{Registers, dwords_of, live_out};

pub struct LostRegister<'a> {
    pub caller: usize,
    pub call: &'a Inst,
    pub callee: usize,
    pub register: Reg,
}

/// `callee_of` gives the function that a call in a function names. All are indices into `functions`.
pub fn find_lost_register(
    functions: &[Function],
    callee_of: impl Fn(usize, &Inst) -> Option<usize>,
) -> Option<LostRegister<'_>> {
    let calls = |caller: usize| functions[caller].insts().filter(|inst| inst.is(OpFlags::CALL));
    let callees: Vec<Vec<usize>> =
        (0..functions.len()).map(|caller| calls(caller).filter_map(|call| callee_of(caller, call)).collect()).collect();
    let mut clobbers = vec![Registers::default(); functions.len()];
    wavec_ir::for_each_component(
        functions.len(),
        |caller| &callees[caller],
        |members| {
            for &member in members {
                let mut written = Registers::default();
                functions[member].insts().flat_map(Inst::defs).for_each(|def| written.insert(def));
                callees[member].iter().for_each(|&callee| _ = written.include(&clobbers[callee]));
                let saved = saved_on_entry(&functions[member]);
                let is_lost = |&reg: &Reg| is_callee_saved(reg) && reg != STACK_POINTER && !saved.contains(reg);
                written.iter().filter(is_lost).for_each(|reg| clobbers[member].insert(Operand::phys(reg, 1)));
            }
        },
    );
    for (caller, function) in functions.iter().enumerate().filter(|it| !callees[it.0].is_empty()) {
        for (block, mut live) in function.blocks.iter().zip(live_out(function)) {
            for call in block.insts.iter().rev() {
                let is_lost = |reg: &Reg| live.contains(*reg) && !call.defs().flat_map(dwords_of).any(|it| it == *reg);
                if call.is(OpFlags::CALL)
                    && let Some(callee) = callee_of(caller, call)
                    && let Some(register) = clobbers[callee].iter().find(is_lost)
                {
                    return Some(LostRegister { caller, call, callee, register });
                }
                live.step_back(call);
            }
        }
    }
    None
}

/// The registers that the entry block reads before it writes them.
fn saved_on_entry(function: &Function) -> Registers {
    let mut saved = Registers::default();
    for inst in function.blocks.iter().take(1).flat_map(|block| block.insts.iter().rev()) {
        inst.defs().for_each(|def| saved.remove(def));
        inst.uses().filter(|read| !read.flags().contains(RegFlags::UNDEF)).for_each(|read| saved.insert(read));
    }
    saved
}
