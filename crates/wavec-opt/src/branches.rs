//! Cleans up the graph of blocks, and turns short branches into selects.

use smallvec::SmallVec;
use wavec_ir::intrinsic::Traits;
use wavec_ir::{Block, Cfg, Inst, Opcode, Value};

use crate::editor::Editor;
use crate::effects::Effect;

/// The most that both arms of a branch may cost for them to run unconditionally. A divergent branch itself takes
/// about this many instructions.
const SPECULATION_BUDGET: usize = 6;
/// How deep a nest of branches can collapse in one call.
const SELECT_ROUNDS: usize = 4;

/// Drops unreached blocks, joins chains of blocks and bypasses empty ones.
///
/// Phis may have entries to spare when it starts. It leaves the blocks in reverse postorder, and each phi exact.
pub fn tidy(editor: &mut Editor<'_>) {
    if editor.function.block_count() == 1 {
        return;
    }
    let mut cfg = Cfg::of(&editor.function);
    repair_phis(editor, &cfg);
    if join_chains(editor, &cfg) {
        cfg = Cfg::of(&editor.function);
    }
    if bypass_empty_blocks(editor, &cfg) {
        cfg = Cfg::of(&editor.function);
    }
    editor.function.keep_blocks(&cfg.order);
}

/// Gives each phi one entry for each edge, and removes those that have only one value.
fn repair_phis(editor: &mut Editor<'_>, cfg: &Cfg) {
    let (mut from_block, mut pairs) = (vec![Value::argument(0); cfg.block_count()], Vec::new());
    // Inner loops come first, since their phis may be all that keeps an outer loop's from being trivial.
    for &block in cfg.order.iter().rev().chain(&cfg.order) {
        let count = editor.function.phis(block).len();
        let mut kept = 0;
        for index in 0..count {
            let phi = editor.function.insts(block)[index];
            if editor.function.block_operands(phi) != cfg.predecessors(block) {
                editor.function.phi_incoming(phi).for_each(|(value, from)| from_block[from.index()] = value);
                pairs.clear();
                pairs.extend(cfg.predecessors(block).iter().map(|&from| (from_block[from.index()], from)));
                editor.function.set_incoming(phi, &pairs);
            }
            editor.resolve_operands(phi);
            let mut others = editor.function.operands(phi).iter().copied().filter(|&value| value != phi.into());
            let first = others.next().unwrap_or(phi.into());
            if others.all(|value| value == first) {
                drop(others);
                editor.replace(phi, first);
            } else {
                editor.function.insts_mut(block)[kept] = phi;
                kept += 1;
            }
        }
        editor.function.insts_mut(block).drain(kept..count);
    }
}

/// Makes the phis of `blocks` name each predecessor by what `renamed` gives for it.
pub fn rename_predecessors(
    editor: &mut Editor<'_>,
    blocks: impl Iterator<Item = Block>,
    renamed: impl Fn(Block, Block) -> Block,
) {
    for block in blocks {
        for index in 0..editor.function.phis(block).len() {
            let sources = editor.function.block_operands_mut(editor.function.insts(block)[index]);
            sources.iter_mut().for_each(|from| *from = renamed(*from, block));
        }
    }
}

fn jump_target(editor: &Editor<'_>, block: Block) -> Option<Block> {
    let last = editor.function.terminator(block);
    (editor.function[last].opcode == Opcode::Br).then(|| editor.function.block_operands(last)[0])
}

fn join_chains(editor: &mut Editor<'_>, cfg: &Cfg) -> bool {
    let (mut heads, mut is_changed) = (editor.function.blocks().collect::<Vec<_>>(), false);
    for &block in &cfg.order {
        while heads[block.index()] == block
            && let Some(next) = jump_target(editor, block).filter(|&next| cfg.predecessors(next).len() == 1)
        {
            let mut tail = std::mem::take(editor.function.insts_mut(next));
            editor.function.insts_mut(block).pop();
            editor.function.insts_mut(block).append(&mut tail);
            (heads[next.index()], is_changed) = (block, true);
        }
    }
    if is_changed {
        rename_predecessors(editor, cfg.order.iter().copied(), |from, _| heads[from.index()]);
    }
    is_changed
}

/// A block before a loop's header stays: it is where the lanes of one round meet, or where invariants go.
fn bypass_empty_blocks(editor: &mut Editor<'_>, cfg: &Cfg) -> bool {
    let mut is_header = vec![false; cfg.block_count()];
    for &block in &cfg.order {
        is_header[block.index()] = cfg.predecessors(block).iter().any(|&from| cfg.rank(from) >= cfg.rank(block));
    }
    let (mut new_sources, mut is_changed) = (editor.function.blocks().collect::<Vec<_>>(), false);
    for &block in cfg.order[1..].iter().rev() {
        let Some(next) = jump_target(editor, block)
            .filter(|next| editor.function.insts(block).len() == 1 && !is_header[next.index()])
        else {
            continue;
        };
        let &[from] = cfg.predecessors(block) else { continue };
        let branch = editor.function.terminator(from);
        if editor.function[branch].opcode == Opcode::CondBr && !editor.function.block_operands(branch).contains(&next) {
            editor
                .function
                .block_operands_mut(branch)
                .iter_mut()
                .filter(|target| **target == block)
                .for_each(|target| *target = next);
            (new_sources[block.index()], is_changed) = (from, true);
        }
    }
    if is_changed {
        rename_predecessors(editor, cfg.order.iter().copied(), |from, _| new_sources[from.index()]);
    }
    is_changed
}

/// Runs both arms of each short `if`, and chooses between their values. Needs and leaves a tidy function.
pub fn make_selects(editor: &mut Editor<'_>) -> bool {
    for round in 0..SELECT_ROUNDS {
        let cfg = Cfg::of(&editor.function);
        let converted = cfg.order.iter().rev().filter(|&&block| convert(editor, &cfg, block).is_some()).count();
        if converted == 0 {
            return round > 0;
        }
        tidy(editor);
        editor.apply_replacements();
    }
    true
}

fn convert(editor: &mut Editor<'_>, cfg: &Cfg, head: Block) -> Option<()> {
    const MOST_JOINED_EDGES: usize = 16;
    let branch = editor.function.terminator(head);
    let (Opcode::CondBr, &[taken, other]) = (editor.function[branch].opcode, editor.function.block_operands(branch))
    else {
        return None;
    };
    let after = |arm| jump_target(editor, arm).filter(|_| cfg.predecessors(arm) == [head]);
    // The block that each side enters the join from.
    let (join, sides) = match (after(taken), after(other)) {
        (Some(a), Some(b)) if a == b => (a, [taken, other]),
        (Some(join), _) if join == other => (join, [taken, head]),
        (_, Some(join)) if join == taken => (join, [head, other]),
        _ => return None,
    };
    let arms = sides.into_iter().filter(|&side| side != head);
    if cfg.predecessors(join).len() > MOST_JOINED_EDGES
        || arms.clone().any(|arm| editor.function.insts(arm).len() > 2 * SPECULATION_BUDGET)
    {
        return None;
    }
    let moved: SmallVec<[Inst; 8]> = arms
        .flat_map(|arm| editor.function.insts(arm).split_last().map_or(&[][..], |split| split.1))
        .copied()
        .collect();
    if moved.iter().map(|&inst| speculation_cost(editor, inst)).sum::<Option<usize>>()? > SPECULATION_BUDGET {
        return None;
    }
    let (condition, phis) = (editor.function.operand(branch, 0), editor.function.phis(join).to_vec());
    let selects = editor.collect(branch, |editor| {
        for phi in phis {
            let [Some(chosen), Some(rest)] = sides.map(|side| editor.function.phi_value(phi, side)) else { continue };
            let mut pairs: SmallVec<[_; 4]> =
                editor.function.phi_incoming(phi).filter(|pair| !sides.contains(&pair.1)).collect();
            pairs.push((editor.emit(Opcode::Select, editor.function[phi].ty, &[condition, chosen, rest]), head));
            editor.function.set_incoming(phi, &pairs);
        }
    });
    editor.make_jump(branch, join);
    let insts = editor.function.insts_mut(head);
    insts.splice(insts.len() - 1..insts.len() - 1, moved.into_iter().chain(selects));
    Some(())
}

/// `None` for what must not run on a path that did not ask for it.
fn speculation_cost(editor: &Editor<'_>, inst: Inst) -> Option<usize> {
    let (data, types) = (&editor.function[inst], &editor.module.types);
    let dwords = types.store_size(data.ty).div_ceil(4) as usize;
    match data.opcode {
        _ if editor.effect(inst) != Effect::None => None,
        Opcode::UDiv | Opcode::URem | Opcode::SDiv | Opcode::SRem => {
            editor.module.as_signed(editor.function.operand(inst, 1)).filter(|&divisor| divisor > 0).map(|_| 3 * dwords)
        }
        Opcode::FDiv | Opcode::FRem => None,
        // An attribute such as `noundef` or `range` may hold only on the call's own path.
        Opcode::Call if !editor.function.call(inst).arguments.is_empty() => {
            editor.intrinsic(inst).filter(|it| it.is(Traits::CHEAP)).map(|_| dwords)
        }
        Opcode::Call | Opcode::BitCast | Opcode::Trunc | Opcode::ZExt | Opcode::FNeg | Opcode::ExtractValue => Some(0),
        _ => Some(dwords),
    }
}
