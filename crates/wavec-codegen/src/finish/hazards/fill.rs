//! Finds a later instruction that can stand where a hazard would need an `s_nop`.

use wavec_isa::hazard::{Step, Tracker};
use wavec_isa::{OpFlags, Target};
use wavec_mir::Inst;

use super::skim::WATCHFUL;
use super::step_of;
use crate::finish::reorder::{depends, may_be_passed};

/// How many instructions are looked at.
const WINDOW: usize = 8;

/// The place in `code`, whose first instruction has to wait, of one that may go before all the others there.
pub fn find_filler(code: &[Inst], state: &impl Tracker, target: Target) -> Option<(usize, Step)> {
    let movable = code.iter().take(WINDOW).take_while(|inst| may_be_passed(inst)).count();
    (1..movable).find_map(|at| {
        let filler = &code[at];
        let is_alu = filler.is(OpFlags::VALU | OpFlags::SALU) && !filler.is(OpFlags::MEMORY | WATCHFUL);
        let step = (is_alu && !code[..at].iter().any(|passed| depends(filler, passed))).then(|| step_of(filler))?;
        state.check(&step, target).is_none().then_some((at, step))
    })
}
