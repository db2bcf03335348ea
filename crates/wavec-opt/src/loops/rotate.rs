//! Moves a loop's test from its top to its bottom, behind a copy that guards the entry.
//!
//! A round then takes one branch in place of two. The header's values would each need new phis wherever the two
//! copies meet, so they are put in variables, and promotion builds those phis.

use rustc_hash::FxHashMap;
use wavec_ir::{Block, Inst, LocalName, Loops, Opcode, Value};

use super::{SimpleLoop, simple_loops};
use crate::editor::Editor;
use crate::effects::Effect;

/// Instructions of a header, other than phis, that are worth copying.
const LARGEST_HEADER: usize = 16;

/// Says whether any loop changed. Promotion must follow.
pub fn rotate(editor: &mut Editor<'_>) -> bool {
    editor.apply_replacements();
    let Some((loops, mut chosen)) = simple_loops(&editor.function) else { return false };
    chosen.retain(|each| can_rotate(editor, &loops, each) && editor.rewrites.allows_another());
    if chosen.is_empty() {
        return false;
    }
    sink_increments(editor, &chosen);
    let mut header_of = vec![None; editor.function.inst_count()];
    for each in &chosen {
        editor.function.insts(each.header).iter().for_each(|inst| header_of[inst.index()] = Some(each.header));
    }
    let mut demotion = Demotion {
        header_of,
        variables: FxHashMap::default(),
        allocas: Vec::new(),
        is_touched: vec![false; editor.function.block_count()],
    };
    for each in &chosen {
        demotion.is_touched[each.header.index()] = true;
        editor.function.successors(each.header).iter().for_each(|next| demotion.is_touched[next.index()] = true);
    }
    demotion.run(editor);
    // A header that leads straight into another loop must be copied after that edge has moved to the guard.
    chosen.iter().rev().for_each(|each| copy_header(editor, each));
    editor.prepend(Block::ENTRY, &demotion.allocas);
    true
}

fn can_rotate(editor: &Editor<'_>, loops: &Loops, &SimpleLoop { entry, header, latch }: &SimpleLoop) -> bool {
    let function = &editor.function;
    let insts = &function.insts(header)[function.phis(header).len()..];
    let exits = function.successors(header).iter().filter(|&&next| {
        loops.header_of(next) != Some(header) && !(loops.is_header(next) && loops.outer(next) == Some(header))
    });
    let can_copy = |&inst: &Inst| {
        function[inst].opcode == Opcode::CondBr
            || editor.effect(inst) == Effect::None
            || (function[inst].opcode == Opcode::Load && editor.is_plain_access(inst))
    };
    header != latch
        && function[function.terminator(latch)].opcode == Opcode::Br
        && function[function.terminator(entry)].opcode != Opcode::Switch
        && insts.len() <= LARGEST_HEADER
        && insts.iter().all(can_copy)
        && exits.count() == 1
}

/// What a header computes only for the next round moves to the latch. Rotation would make it a second counter.
fn sink_increments(editor: &mut Editor<'_>, chosen: &[SimpleLoop]) {
    let mut use_counts = vec![0u32; editor.function.inst_count()];
    let operands = editor.function.all_insts().flat_map(|inst| editor.function.operands(inst));
    operands.filter_map(|operand| operand.as_inst()).for_each(|inst| use_counts[inst.index()] += 1);
    for each in chosen {
        let phis = editor.function.phis(each.header).to_vec();
        for next in
            phis.iter().filter_map(|&phi| editor.function.phi_value(phi, each.latch)?.as_inst()).collect::<Vec<_>>()
        {
            let place = editor.function.insts(each.header)[phis.len()..].iter().position(|&inst| inst == next);
            if let Some(place) = place.filter(|_| use_counts[next.index()] == 1 && editor.effect(next) == Effect::None)
            {
                editor.function.insts_mut(each.header).remove(phis.len() + place);
                let latch = editor.function.insts_mut(each.latch);
                latch.insert(latch.len() - 1, next);
            }
        }
    }
}

/// Puts in variables each value that crosses the boundary of a header, and each phi next to one.
struct Demotion {
    header_of: Vec<Option<Block>>,
    /// For a value, and for what a phi is about to receive.
    variables: FxHashMap<(Inst, bool), Value>,
    allocas: Vec<Inst>,
    /// The headers and their successors, whose phis go.
    is_touched: Vec<bool>,
}

impl Demotion {
    fn variable(&mut self, editor: &mut Editor<'_>, inst: Inst, is_incoming: bool) -> Value {
        *self.variables.entry((inst, is_incoming)).or_insert_with(|| {
            let alloca = editor.create_alloca(editor.function[inst].ty, 4);
            self.allocas.push(alloca);
            alloca.into()
        })
    }

    fn read(&mut self, editor: &mut Editor<'_>, value: Value, block: Block) -> Value {
        let header = value.as_inst().and_then(|inst| Some((inst, (*self.header_of.get(inst.index())?)?)));
        let Some((inst, _)) = header.filter(|&(_, header)| header != block) else { return value };
        let variable = self.variable(editor, inst, false);
        editor.emit_load(editor.function[inst].ty, variable, 4)
    }

    fn run(&mut self, editor: &mut Editor<'_>) {
        // For each block, the entries that its successors' phis have for it.
        let mut outgoing = vec![Vec::new(); editor.function.block_count()];
        for block in editor.function.blocks() {
            for &phi in editor.function.phis(block) {
                let sources = editor.function.block_operands(phi).iter().enumerate();
                sources.for_each(|(index, from)| {
                    outgoing[from.index()].push((phi, index, self.is_touched[block.index()]))
                });
            }
        }
        for block in editor.function.blocks() {
            editor.rewrite(block, |editor, inst| {
                let data = editor.function[inst];
                if data.opcode == Opcode::Phi && !self.is_touched[block.index()] {
                    return true;
                }
                for index in (0..editor.function.operands(inst).len()).filter(|_| data.opcode != Opcode::Phi) {
                    editor.function.operands_mut(inst)[index] =
                        self.read(editor, editor.function.operand(inst, index), block);
                }
                if data.opcode.is_terminator() {
                    outgoing[block.index()].iter().for_each(|&entry| self.hand_over(editor, block, entry));
                    return true;
                }
                let mut result = inst.into();
                if data.opcode == Opcode::Phi {
                    let variable = self.variable(editor, inst, true);
                    result = editor.emit_load(data.ty, variable, 4);
                    editor.replace(inst, result);
                    self.header_of.resize(editor.function.inst_count(), None);
                    if let Some(load) = result.as_inst() {
                        self.header_of[load.index()] = self.header_of[inst.index()];
                        let own = self.variable(editor, inst, false);
                        self.variables.insert((load, false), own);
                    }
                } else {
                    editor.put(inst);
                }
                if self.header_of[inst.index()].is_some() {
                    let variable = self.variable(editor, inst, false);
                    editor.emit_store(result, variable, 4);
                }
                false
            });
        }
        editor.apply_replacements();
    }

    fn hand_over(&mut self, editor: &mut Editor<'_>, from: Block, (phi, index, is_demoted): (Inst, usize, bool)) {
        let value = editor.resolve(editor.function.operand(phi, index));
        let value = self.read(editor, value, from);
        if is_demoted {
            let variable = self.variable(editor, phi, true);
            editor.emit_store(value, variable, 4);
        } else {
            editor.function.operands_mut(phi)[index] = value;
        }
    }
}

/// The entry goes to a copy of the header, which no longer has phis nor values that are used elsewhere.
fn copy_header(editor: &mut Editor<'_>, &SimpleLoop { entry, header, latch }: &SimpleLoop) {
    let (guard, mut copies) = (editor.function.add_block(LocalName::NONE), FxHashMap::<Value, Value>::default());
    for inst in editor.function.insts(header).to_vec() {
        let copy = editor.function.copy(None, inst);
        editor
            .function
            .operands_mut(copy)
            .iter_mut()
            .for_each(|operand| *operand = *copies.get(operand).unwrap_or(operand));
        editor.function.insts_mut(guard).push(copy);
        copies.insert(inst.into(), copy.into());
    }
    let (test, jump) = (editor.function.terminator(header), editor.function.terminator(latch));
    editor.function[test].attachments = editor.function[jump].attachments;
    let targets = editor.function.block_operands_mut(editor.function.terminator(entry));
    targets.iter_mut().filter(|target| **target == header).for_each(|target| *target = guard);
}
