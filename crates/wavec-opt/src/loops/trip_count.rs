//! How many rounds a loop runs, where a counter with a constant start decides it.

use wavec_ir::{Inst, Opcode, Predicate, Type, Value};

use super::{SimpleLoop, simple_loops};
use crate::addresses::Range;
use crate::editor::Editor;
use crate::fold::{evaluate, holds, narrow_width, with_constant};

/// Rounds that are played through, for a counter that does more than add.
const PLAYED_ROUNDS: u64 = 128;
/// Operations between the counter and the test.
const EXPRESSION_DEPTH: u32 = 3;

/// The values that each `i32` counter of a counted loop can have.
pub fn counter_ranges(editor: &Editor<'_>) -> Vec<(Inst, Range)> {
    let (function, mut ranges) = (&editor.function, Vec::new());
    for each in simple_loops(function).into_iter().flat_map(|(_, loops)| loops) {
        let is_tested = function[function.terminator(each.latch)].opcode == Opcode::CondBr;
        let Some(trips) = is_tested.then(|| trip_count(editor, &each)).flatten() else { continue };
        let range = |&phi: &Inst| {
            let start = editor
                .module
                .as_signed(function.phi_value(phi, each.entry)?)
                .filter(|_| function[phi].ty == Type::I32)?;
            let (_, source, step) = with_constant(editor, function.phi_value(phi, each.latch)?, Opcode::Add)?;
            let last = i32::try_from(i128::from(start) + i128::from(trips - 1) * i128::from(step as i32)).ok()?;
            (source == phi.into()).then(|| (phi, (start.min(last.into()), start.max(last.into()))))
        };
        ranges.extend(function.phis(each.header).iter().filter_map(range));
    }
    ranges
}

/// The latch must end in a conditional branch. Any other exit can make the loop shorter.
pub(super) fn trip_count(editor: &Editor<'_>, each: &SimpleLoop) -> Option<u64> {
    let (function, constants) = (&editor.function, &editor.module.constants);
    let branch = function.terminator(each.latch);
    let test = editor.defined_by(function.operand(branch, 0), Opcode::ICmp)?;
    function.block_operands(branch).iter().find(|&&target| target != each.header)?;
    let goes_on = if function.block_operands(branch)[0] == each.header {
        function[test].predicate
    } else {
        function[test].predicate.inverse()
    };
    let (tested, bound) = (function.operand(test, 0), constants.as_int(function.operand(test, 1))?);
    let bits = narrow_width(editor.module, editor.type_of(tested))?;
    let mut chain = std::iter::successors(tested.as_inst(), |&inst| function.operands(inst).first()?.as_inst());
    let counter = chain.by_ref().take(EXPRESSION_DEPTH as usize).find(|&inst| function[inst].opcode == Opcode::Phi)?;
    let (start, next) =
        (constants.as_int(function.phi_value(counter, each.entry)?)?, function.phi_value(counter, each.latch)?);
    if let Some((_, _, step)) =
        with_constant(editor, next, Opcode::Add).filter(|addition| addition.1 == counter.into() && tested == next)
        && (start | step | bound) >> (bits - 1).saturating_sub(1) == 0
        && start < bound
        && step > 0
        && (matches!(goes_on, Predicate::Ult | Predicate::Slt)
            || (goes_on == Predicate::Ne && (bound - start).is_multiple_of(step)))
    {
        return Some((bound - start).div_ceil(step));
    }
    let mut value = start;
    for round in 1..=PLAYED_ROUNDS {
        if !holds(goes_on, bits, play(editor, tested, (counter, value), EXPRESSION_DEPTH)?, bound) {
            return Some(round);
        }
        value = play(editor, next, (counter, value), EXPRESSION_DEPTH)?;
    }
    None
}

/// What `value` is in a round in which the counter is known.
fn play(editor: &Editor<'_>, value: Value, counter: (Inst, u64), depth: u32) -> Option<u64> {
    let Some(inst) = value.as_inst() else { return editor.module.constants.as_int(value) };
    if inst == counter.0 {
        return Some(counter.1);
    }
    let data = &editor.function[inst];
    let bits = narrow_width(editor.module, data.ty).filter(|_| depth > 0 && data.opcode.is_integer_binary())?;
    let operand = |index| play(editor, editor.function.operand(inst, index), counter, depth - 1);
    evaluate(data.opcode, bits, operand(0)?, operand(1)?)
}
