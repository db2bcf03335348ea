//! Unrolls innermost loops with a constant trip count: wholly if they are small, else by a divisor of the count.
//!
//! No remainder loop is ever needed, so convergent operations are safe to copy.

use wavec_ir::{Block, Inst, LocalName, MetadataKind, Opcode, Value, address_space};

use super::trip_count::trip_count;
use super::{SimpleLoop, simple_loops};
use crate::branches::rename_predecessors;
use crate::editor::Editor;

/// Instructions that a wholly unrolled loop may come to.
const WHOLE: usize = 600;
/// The same where the loop indexes LDS, whose constant offsets are free, or a private array, which can then become
/// registers.
const WHOLE_WITH_LDS: usize = 1000;
const WHOLE_WITH_ARRAY: usize = 2700;
const WHOLE_ON_REQUEST: usize = 16_000;
/// Instructions in one round of a partly unrolled loop, and the most copies in it.
const PARTIAL: usize = 200;
const MOST_COPIES: u64 = 16;

/// Says whether any loop changed.
pub fn unroll(editor: &mut Editor<'_>) -> bool {
    editor.apply_replacements();
    let Some((loops, simple)) = simple_loops(&editor.function) else { return false };
    let mut members = vec![Vec::new(); editor.function.block_count()];
    let mut is_unfit = vec![false; editor.function.block_count()];
    for (block, header) in editor.function.blocks().filter_map(|block| Some((block, loops.header_of(block)?))) {
        members[header.index()].push(block);
        let targets = editor.function.successors(block);
        let leaves = targets.iter().any(|&target| loops.header_of(target) != Some(header));
        is_unfit[header.index()] |= leaves != targets.contains(&header);
        if let Some(outer) = loops.outer(header) {
            is_unfit[outer.index()] = true;
        }
    }
    let mut plans = Vec::new();
    for each in simple.into_iter().filter(|each| !is_unfit[each.header.index()]) {
        plans.extend(plan(editor, &each, &members[each.header.index()]).map(|plan| (each, plan)));
    }
    plans.retain(|_| editor.rewrites.allows_another());
    if plans.is_empty() {
        return false;
    }
    let mut last_latches: Vec<Block> = editor.function.blocks().collect();
    let mut copies = Copies(vec![None; editor.function.inst_count()]);
    let old_blocks = editor.function.blocks();
    let mut owners = Vec::new();
    for &(each, plan) in &plans {
        let first_new = editor.function.block_count();
        last_latches[each.latch.index()] = copy_rounds(editor, &each, &members[each.header.index()], plan, &mut copies);
        owners.resize(owners.len() + editor.function.block_count() - first_new, each.header);
    }
    // Outside a loop, its values are now those of its last copy.
    for block in editor.function.blocks() {
        let owner =
            block.index().checked_sub(old_blocks.len()).map_or_else(|| loops.header_of(block), |new| Some(owners[new]));
        for index in 0..editor.function.insts(block).len() {
            for operand in editor.function.operands_mut(editor.function.insts(block)[index]) {
                while let Some((_, last)) =
                    copies.of(*operand).filter(|&(header, last)| Some(header) != owner && last != *operand)
                {
                    *operand = last;
                }
            }
        }
    }
    rename_predecessors(editor, old_blocks, |from, _| *last_latches.get(from.index()).unwrap_or(&from));
    true
}

/// For an instruction of an unrolled loop, the loop's header and the latest copy.
struct Copies(Vec<Option<(Block, Value)>>);

impl Copies {
    fn of(&self, value: Value) -> Option<(Block, Value)> {
        *self.0.get(value.as_inst()?.index())?
    }
}

#[derive(Clone, Copy)]
struct Plan {
    copies: u64,
    is_whole: bool,
}

fn plan(editor: &mut Editor<'_>, each: &SimpleLoop, blocks: &[Block]) -> Option<Plan> {
    let (module, function) = (&*editor.module, &editor.function);
    let branch = Some(function.terminator(each.latch)).filter(|&branch| function[branch].opcode == Opcode::CondBr)?;
    let hints =
        module.attachment(&function[branch], MetadataKind::LOOP).map_or(&[][..], |node| module.metadata.elements(node));
    let hint = |name| {
        hints.iter().filter_map(|hint| hint.expand()).find(|&hint| module.metadata_string(hint, 0) == Some(name))
    };
    let asked = hint("llvm.loop.unroll.count").and_then(|hint| module.metadata_int(hint, 1));
    let trips = trip_count(editor, each).filter(|_| hint("llvm.loop.unroll.disable").is_none())?;
    let insts = || blocks.iter().flat_map(|&block| function.insts(block)).copied();
    let size = insts().filter(|&inst| !is_free(editor, inst)).count().saturating_sub(2).max(1);
    let limit = match hint("llvm.loop.unroll.full").or(hint("llvm.loop.unroll.enable")) {
        Some(_) => WHOLE_ON_REQUEST,
        None => insts().map(|inst| size_limit(editor, inst)).max().unwrap_or(WHOLE),
    };
    let fits = |copies: u64, limit: usize| copies.saturating_mul(size as u64) <= limit as u64;
    let copies = match asked {
        Some(asked) => Some(asked.clamp(1, trips))
            .filter(|&copies| trips.is_multiple_of(copies) && fits(copies, WHOLE_ON_REQUEST))?,
        None if fits(trips, limit) => trips,
        None => (2..=MOST_COPIES).rev().find(|&copies| trips.is_multiple_of(copies) && fits(copies, PARTIAL))?,
    };
    editor.growth_budget = editor.growth_budget.checked_sub((copies as usize - 1) * insts().count())?;
    Some(Plan { copies, is_whole: copies == trips }).filter(|plan| plan.is_whole || plan.copies > 1)
}

fn is_free(editor: &Editor<'_>, inst: Inst) -> bool {
    use Opcode::*;
    matches!(
        editor.function[inst].opcode,
        Phi | Br
            | BitCast
            | Trunc
            | AddrSpaceCast
            | ExtractElement
            | InsertElement
            | ShuffleVector
            | ExtractValue
            | InsertValue
    )
}

fn size_limit(editor: &Editor<'_>, inst: Inst) -> usize {
    let function = &editor.function;
    if function[inst].opcode != Opcode::GetElementPtr
        || function.operands(inst)[1..].iter().all(|index| index.is_constant())
    {
        return WHOLE;
    }
    let source = |&pointer: &Value| {
        let step =
            editor.defined_by(pointer, Opcode::GetElementPtr).or(editor.defined_by(pointer, Opcode::AddrSpaceCast));
        step.map(|step| function.operand(step, 0))
    };
    let base = std::iter::successors(Some(inst.into()), source).take(6).last();
    match base.and_then(|base| editor.module.types.address_space(editor.type_of(base))) {
        Some(address_space::PRIVATE) => WHOLE_WITH_ARRAY,
        Some(address_space::LOCAL) => WHOLE_WITH_LDS,
        _ => WHOLE,
    }
}

/// Chains copies after the original blocks, and gives the last latch.
fn copy_rounds(editor: &mut Editor<'_>, each: &SimpleLoop, blocks: &[Block], plan: Plan, copies: &mut Copies) -> Block {
    let phis = editor.function.phis(each.header).to_vec();
    let carried: Vec<Value> = phis.iter().filter_map(|&phi| editor.function.phi_value(phi, each.latch)).collect();
    let (mut headers, mut latches) = (Vec::new(), vec![each.latch]);
    let current = |copies: &Copies, value: Value| {
        copies.of(value).filter(|copy| copy.0 == each.header).map_or(value, |copy| copy.1)
    };
    for _ in 1..plan.copies {
        let entering: Vec<Value> = carried.iter().map(|&value| current(copies, value)).collect();
        phis.iter().zip(entering).for_each(|(phi, value)| copies.0[phi.index()] = Some((each.header, value)));
        let first = editor.function.block_count() as u32;
        let copy_of =
            |block: Block| blocks.binary_search(&block).map_or(block, |index| Block::from_u32(first + index as u32));
        // With no inner loop, the blocks' order has each definition before its uses.
        for &block in blocks {
            let new_block = editor.function.add_block(LocalName::NONE);
            for index in (if block == each.header { phis.len() } else { 0 })..editor.function.insts(block).len() {
                let inst = editor.function.insts(block)[index];
                let copy = editor.function.copy(None, inst);
                editor.function.operands_mut(copy).iter_mut().for_each(|operand| *operand = current(copies, *operand));
                if block != each.latch || editor.function[inst].opcode == Opcode::Phi {
                    editor.function.block_operands_mut(copy).iter_mut().for_each(|target| *target = copy_of(*target));
                }
                editor.function.insts_mut(new_block).push(copy);
                copies.0[inst.index()] = Some((each.header, copy.into()));
            }
        }
        headers.push(copy_of(each.header));
        latches.push(copy_of(each.latch));
    }
    latches.iter().zip(headers).for_each(|(&latch, next)| editor.make_jump(editor.function.terminator(latch), next));
    let last = latches[latches.len() - 1];
    let branch = editor.function.terminator(last);
    if let Some(&exit) =
        editor.function.block_operands(branch).iter().find(|&&target| plan.is_whole && target != each.header)
    {
        editor.make_jump(branch, exit);
    } else {
        editor.forbid_unrolling(branch);
    }
    for (&phi, &value) in phis.iter().zip(&carried) {
        let index = editor.function.block_operands(phi).iter().position(|&from| from == each.latch).unwrap_or(0);
        editor.function.operands_mut(phi)[index] = current(copies, value);
    }
    // A phi's last copy may be a value of the first round, which must then not be taken for its own last copy.
    let exits = editor.collect(branch, |editor| {
        for &phi in phis.iter().filter(|_| plan.copies > 1) {
            let held = editor.emit(Opcode::BitCast, editor.function[phi].ty, &[current(copies, phi.into())]);
            copies.0[phi.index()] = Some((each.header, held));
        }
    });
    let insts = editor.function.insts_mut(last);
    insts.splice(insts.len() - 1..insts.len() - 1, exits);
    last
}

impl Editor<'_> {
    /// Marks a latch, so that a later round leaves its loop alone.
    fn forbid_unrolling(&mut self, branch: Inst) {
        use wavec_ir::{Attachment, Metadata};
        let (text, store) = (self.module.symbols.intern("llvm.loop.unroll.disable"), &mut self.module.metadata);
        let name = store.add(Metadata::String(text));
        let hint = store.add(Metadata::Tuple(&[name.into()]));
        let node = store.add(Metadata::Tuple(&[None.into(), hint.into()]));
        self.function[branch].attachments = store.intern_attachments(&[Attachment { kind: MetadataKind::LOOP, node }]);
    }
}
