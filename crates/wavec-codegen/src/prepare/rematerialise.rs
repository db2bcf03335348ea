//! Works out addresses again inside a loop that has too few VGPRs to keep them.
//!
//! Needs coalesced virtual registers. Front ends hoist every address out of a loop, and most are one instruction
//! away from a base that they share. That instruction is cheaper than a reload, and the base takes one register for all.

use rustc_hash::{FxHashMap, FxHashSet};
use wavec_isa::Operation::*;
use wavec_isa::{Bank, OpFlags, Opcode};
use wavec_mir::{Function, Inst, Known, Operand, Value};

use crate::abi::Budget;
use crate::analysis::liveness::liveness;
use crate::analysis::loops::{InnerLoop, inner_loops, writes_exec};
use crate::schedule::least_pressure;
use crate::{Options, Result};

/// In instructions. A copy serves the reads that come this soon after it.
const REACH: usize = 24;
/// With more copies in each round than this, a register is better spent on the value.
const MOST_COPIES: u32 = 4;
/// The VGPRs that gaps between tuples, and the copies themselves, will take.
const ROOM: i32 = 14;
/// A loop that carries fewer single dwords than this is not worth a closer look.
const LEAST_CARRIED: usize = 32;

#[derive(Clone, Copy, Default)]
struct Definition {
    count: u8,
    block: u32,
    index: u32,
}

/// How one loop reads a value.
#[derive(Clone, Copy, Default)]
struct Reads {
    copies: u32,
    latest: (usize, usize),
    /// Something reads it in other lanes, or writes it.
    is_pinned: bool,
}

pub fn rematerialise(function: &mut Function, options: &Options) -> Result<()> {
    let has_loops = function.blocks.iter().any(|block| block.loop_depth > 0);
    // A copy among whole-wave instructions would write lanes that belong to other values.
    if !has_loops || !function.known.contains(Known::NO_WHOLE_WAVE_VALUES) {
        return Ok(());
    }
    let live = function.liveness.take().unwrap_or_else(|| liveness(function));
    let (mut definitions, mut plans) = (Vec::new(), Vec::new());
    for inner in inner_loops(function) {
        let mut carried = FxHashSet::default();
        live.for_each_live_out(inner.blocks.start - 1, |value| {
            let info = function.values[value.index()];
            carried.extend((info.bank == Bank::Vgpr && info.dwords == 1).then_some(value));
        });
        if carried.len() < LEAST_CARRIED {
            continue;
        }
        let budget = Budget::new(function, options);
        let enough = i32::from(budget.vgprs) - ROOM;
        let Some(pressure) = least_pressure(function, options, &live, inner.blocks.clone(), enough) else { continue };
        if definitions.is_empty() {
            definitions = find_definitions(function);
        }
        let (reads, needed) = (find_reads(function, &inner), pressure + ROOM);
        // What the loop never names is spilled first, at no cost to it.
        let idle = carried.iter().filter(|value| !reads.contains_key(value)).count() as i32;
        let spilled = needed - idle - i32::from(budget.vgprs + budget.agprs);
        // With AGPRs in use a SIMD holds one wave. A second is worth the copies, if they are enough to make room for it.
        let crowding = if spilled > 0 {
            spilled
        } else if budget.agprs > 0 {
            needed - i32::from(budget.vgprs)
        } else {
            0
        };
        let (chosen, left) = choose(function, &inner, &definitions, &reads, crowding);
        if !chosen.is_empty() && (spilled > 0 || left <= 0) && options.rewrites.allows_another() {
            plans.push((inner, chosen));
        }
    }
    function.liveness = plans.is_empty().then_some(live);
    plans.iter().for_each(|(inner, chosen)| copy_into(function, inner, chosen));
    if !plans.is_empty() {
        super::remove_dead_code(function);
    }
    Ok(())
}

fn values(operand: Operand) -> impl Iterator<Item = Value> {
    let (first, dwords) = if let Operand::Virtual { first, dwords, .. } = operand { (first.0, dwords) } else { (0, 0) };
    (first..first + u32::from(dwords)).map(Value)
}

fn find_definitions(function: &Function) -> Vec<Definition> {
    let mut definitions = vec![Definition::default(); function.values.len()];
    for (block, contents) in (0..).zip(&function.blocks) {
        for (index, inst) in (0..).zip(&contents.insts) {
            for value in inst.defs().flat_map(values) {
                let count = definitions[value.index()].count.saturating_add(1);
                definitions[value.index()] = Definition { count, block, index };
            }
        }
    }
    definitions
}

fn find_reads(function: &Function, inner: &InnerLoop) -> FxHashMap<Value, Reads> {
    let mut all = FxHashMap::<Value, Reads>::default();
    for block in inner.blocks.clone() {
        for (index, inst) in function.blocks[block].insts.iter().enumerate() {
            let is_plain = !inst.is(OpFlags::DPP | OpFlags::CALL | OpFlags::META | OpFlags::VARIADIC)
                && (inst.is(OpFlags::MEMORY) || !inst.is(OpFlags::CONVERGENT))
                && !matches!(inst.operation(), DS_BPERMUTE_B32 | DS_PERMUTE_B32 | DS_SWIZZLE_B32);
            for &operand in inst.operands.iter().filter(|&&it| function.bank(it) == Some(Bank::Vgpr)) {
                for value in values(operand) {
                    let reads = all.entry(value).or_default();
                    reads.is_pinned |= !is_plain || operand.is_def();
                    if reads.copies == 0 || reads.latest.0 != block || index > reads.latest.1 + REACH {
                        (reads.copies, reads.latest) = (reads.copies + 1, (block, index));
                    }
                }
            }
        }
    }
    all
}

/// One instruction that reads only its own lane, and nothing that changes behind its operands.
fn is_cheap(inst: &Inst) -> bool {
    let is_listed = inst.opcode == Opcode::COPY
        || matches!(inst.operation(), V_ADD_U32 | V_SUB_U32 | V_ADD3_U32 | V_LSHL_ADD_U32 | V_ADD_LSHL_U32 | V_XAD_U32)
        || matches!(inst.operation(), V_AND_B32 | V_OR_B32 | V_XOR_B32 | V_OR3_B32 | V_AND_OR_B32 | V_LSHL_OR_B32)
        || matches!(inst.operation(), V_LSHLREV_B32 | V_LSHRREV_B32 | V_BFE_U32 | V_MUL_U32_U24 | V_MAD_U32_U24);
    is_listed
        && !inst.is(OpFlags::DPP | OpFlags::SDWA)
        && inst.operands[0].dwords() == 1
        && inst.operands.iter().all(|operand| operand.physical().is_none())
}

/// Frees up to `excess` registers. Returns the values, with their instructions, and the excess that is left.
fn choose(
    function: &Function,
    inner: &InnerLoop,
    definitions: &[Definition],
    reads: &FxHashMap<Value, Reads>,
    mut excess: i32,
) -> (FxHashMap<Value, Inst>, i32) {
    let depth = |block: usize| function.blocks[block].loop_depth;
    let definition = |value: Value| {
        let Definition { count: 1, block, index } = definitions[value.index()] else { return None };
        let inst = function.blocks[block as usize].insts.get(index as usize)?;
        // A source could change after the value was made, if a loop round both did not hold this one too.
        let is_settled = |source: Value| {
            let own = definitions[source.index()];
            own.count == 1 && (own.block, own.index) < (block, index)
        };
        let is_before = (block as usize) < inner.blocks.start
            && (depth(block as usize) == 0 || block as usize + 1 == inner.blocks.start);
        let is_whole = function.values[value.index()].dwords == 1;
        (is_before && is_whole && is_cheap(inst) && inst.uses().flat_map(values).all(is_settled)).then_some(inst)
    };
    let lane_sources = |inst: &Inst| -> Vec<Value> {
        inst.uses().filter(|&source| function.bank(source) == Some(Bank::Vgpr)).flat_map(values).collect()
    };
    let cheap = reads.iter().filter(|(_, reads)| excess > 0 && !reads.is_pinned && reads.copies <= MOST_COPIES);
    let mut offers: Vec<(Vec<Value>, u32, Value, &Inst)> = cheap
        .filter_map(|(&value, reads)| definition(value).map(|inst| (lane_sources(inst), reads.copies, value, inst)))
        .collect();
    offers.sort_by(|a, b| (&a.0, a.1, a.2).cmp(&(&b.0, b.1, b.2)));
    let mut families: Vec<_> = offers.chunk_by(|a, b| a.0 == b.0).collect();
    families.sort_by_key(|family| std::cmp::Reverse(family.len()));
    let (mut chosen, mut bases) = (FxHashMap::default(), FxHashSet::default());
    for family in families {
        let sources = &family[0].0;
        let added = sources.iter().filter(|&it| !reads.contains_key(it) && !bases.contains(it)).count();
        let members: Vec<_> = family.iter().filter(|member| !bases.contains(&member.2)).collect();
        if excess > 0 && members.len() > added && !sources.iter().any(|source| chosen.contains_key(source)) {
            let taken = members.len().min(excess as usize + added);
            chosen.extend(members[..taken].iter().map(|member| (member.2, member.3.clone())));
            bases.extend(sources.iter().copied());
            excess -= (taken - added) as i32;
        }
    }
    (chosen, excess)
}

fn copy_into(function: &mut Function, inner: &InnerLoop, chosen: &FxHashMap<Value, Inst>) {
    for block in inner.blocks.clone() {
        let (mut insts, mut copies) = (Vec::new(), FxHashMap::<Value, (usize, Operand)>::default());
        for (index, mut inst) in std::mem::take(&mut function.blocks[block].insts).into_iter().enumerate() {
            for operand in &mut inst.operands {
                let Operand::Virtual { first, flags, .. } = *operand else { continue };
                let Some(original) = chosen.get(&first) else { continue };
                if copies.get(&first).is_none_or(|&(made_at, _)| index > made_at + REACH) {
                    let (mut copy, register) =
                        (original.clone().at(inst.location), function.new_register(Bank::Vgpr, 1));
                    copy.operands[0] = register.as_def();
                    insts.push(copy);
                    copies.insert(first, (index, register));
                }
                *operand = copies[&first].1.with_flags(flags);
            }
            // A copy holds only the lanes that were active.
            if writes_exec(&inst) {
                copies.clear();
            }
            insts.push(inst);
        }
        function.blocks[block].insts = insts;
    }
}
