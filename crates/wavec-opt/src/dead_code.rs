//! Removes the instructions that nothing with an effect depends on, cycles of phis included.

use crate::editor::Editor;
use crate::effects::Effect;

pub fn sweep(editor: &mut Editor<'_>) {
    editor.apply_replacements();
    let (function, mut is_live) = (&editor.function, vec![false; editor.function.inst_count()]);
    let mut pending: Vec<_> = function.all_insts().filter(|&inst| editor.effect(inst) >= Effect::Stays).collect();
    pending.iter().for_each(|inst| is_live[inst.index()] = true);
    while let Some(inst) = pending.pop() {
        let sources = function.operands(inst).iter().filter_map(|operand| operand.as_inst());
        pending.extend(sources.filter(|source| !std::mem::replace(&mut is_live[source.index()], true)));
    }
    for block in function.blocks() {
        editor.function.insts_mut(block).retain(|inst| is_live[inst.index()]);
    }
}
