//! Liveness as ranges over the function's layout.
//!
//! Every block has a leading slot, and then one for each instruction, which stands for the moment after it. So a value
//! holds the slots from its definition's up to, but not including, its last use's.

use wavec_isa::{Bank, OpFlags, Opcode, Reg};
use wavec_mir::{Function, Inst, Liveness, Operand, RegFlags, Value};

use super::lives::{Lives, LivesBuilder, Segment, Segments};
use crate::analysis::liveness::{Crossings, liveness, reads_then_writes};

/// A physical register that the code names, and so is taken for a while.
#[derive(Clone, Copy)]
pub struct Fixed {
    pub reg: Reg,
    pub start: u32,
    pub end: u32,
}

pub struct Intervals {
    pub segments: Lives,
    /// Each block's leading slot, and last the number of slots.
    pub block_starts: Vec<u32>,
    pub fixed: Vec<Fixed>,
    /// The slots of calls, where the registers that a callee may overwrite are taken.
    pub calls: Vec<u32>,
    /// Every value that is live somewhere, in the order in which they start.
    pub births: Vec<Value>,
}

impl Intervals {
    /// The segments' contents mean nothing.
    pub fn new(function: &mut Function) -> Intervals {
        let liveness = function.liveness.take().unwrap_or_else(|| liveness(function));
        let intervals = Intervals::from_liveness(function, &liveness);
        function.liveness = Some(liveness);
        intervals
    }

    fn from_liveness(function: &Function, liveness: &Liveness) -> Intervals {
        let mut block_starts = Vec::with_capacity(function.blocks.len() + 1);
        let (mut lives, mut calls) = (LivesBuilder::new(function.values.len()), Vec::new());
        let mut physical =
            PhysicalTracker { latest: vec![u32::MAX; function.target.register_numbers()], fixed: Vec::new() };
        let mut slot = 0;
        for (index, block) in function.blocks.iter().enumerate() {
            let start = slot;
            block_starts.push(start);
            lives.block_start = start;
            for inst in &block.insts {
                slot += 1;
                reads_then_writes(
                    inst,
                    |_| true,
                    #[inline(always)]
                    |value, flags| match flags.contains(RegFlags::DEF) {
                        true => lives.begin(value, written(slot, flags, 0)),
                        false => _ = lives.extend(value, slot, || 0),
                    },
                );
                if inst.is(OpFlags::READS_VCC | OpFlags::WRITES_VCC)
                    || inst.operands.iter().any(|operand| matches!(operand, Operand::Physical { .. }))
                {
                    physical.step(inst, start, slot, function.target.mask_dwords());
                    calls.extend((inst.opcode == Opcode::SI_CALL).then_some(slot));
                }
            }
            slot += 1;
            liveness.for_each_change(index, |value, is_live| match is_live {
                true => lives.hold(value, slot),
                false => lives.release(value),
            });
        }
        lives.block_start = slot;
        liveness.for_each_change(function.blocks.len(), |value, _| lives.release(value));
        block_starts.push(slot);
        let (mut segments, births) = lives.finish();
        for &(value, last) in &liveness.long_lived {
            fill_gaps(segments.edit(value.index()), block_starts[last.index() + 1], 0);
        }
        Intervals { segments, block_starts, fixed: physical.fixed, calls, births }
    }

    pub fn slots(&self) -> u32 {
        self.block_starts[self.block_starts.len() - 1]
    }

    pub fn segment_at(&self, value: Value, slot: u32) -> Option<Segment> {
        let segments = &self.segments[value.index()];
        segments.get(segments.partition_point(|segment| segment.end <= slot)).copied().filter(|s| s.start <= slot)
    }

    /// For each slot, how many registers of `bank` hold something.
    pub fn pressure(&self, function: &Function, bank: Bank) -> Vec<i32> {
        let mut steps = vec![0; self.slots() as usize + 1];
        let values = self.births.iter().filter(|value| function.values[value.index()].bank == bank);
        let fixed = self.fixed.iter().filter(|fixed| fixed.reg.bank() == bank).map(|fixed| (fixed.start, fixed.end));
        for (start, end) in
            values.flat_map(|value| &self.segments[value.index()]).map(|s| (s.start, s.end)).chain(fixed)
        {
            steps[start as usize] += 1;
            steps[end as usize] -= 1;
        }
        steps.pop();
        let mut total = 0;
        for step in &mut steps {
            total += *step;
            *step = total;
        }
        steps
    }
}

/// The segments of the registers that are `wanted`, with contents that follow copies.
pub fn segments_with_contents(
    function: &Function,
    crossings: &Crossings,
    liveness: &Liveness,
    wanted: &[bool],
) -> Lives {
    let mut lives = LivesBuilder::new(function.values.len());
    let picked = liveness.pick(|value| wanted[value.index()]);
    // What each value holds in a block that it is live into.
    let mut on_entry: Vec<u32> = (0..function.values.len() as u32).collect();
    let (mut slot, mut fresh, mut block_ends) = (0, function.values.len() as u32, Vec::new());
    for (index, block) in function.blocks.iter().enumerate() {
        lives.block_start = slot;
        for inst in &block.insts {
            slot += 1;
            if inst.opcode == Opcode::COPY
                && let [to @ Operand::Virtual { first, dwords, flags }, from @ Operand::Virtual { first: source, .. }] =
                    inst.operands[..]
                && function.bank(to) == function.bank(from)
                && !from.overlaps(to)
                && !from.flags().contains(RegFlags::UNDEF)
            {
                for (value, source) in (0..dwords).map(|offset| (first.plus(offset), source.plus(offset))) {
                    let content = lives.extend(source, slot, || on_entry[source.index()]);
                    lives.begin(value, written(slot, flags, content));
                    // A value with several definitions may change while the copy lives on in another block.
                    if crossings.has_one_def(value) && crossings.has_one_def(source) {
                        on_entry[value.index()] = on_entry[source.index()];
                    }
                }
                continue;
            }
            reads_then_writes(
                inst,
                |first| wanted[first.index()],
                #[inline(always)]
                |value, flags| {
                    if flags.contains(RegFlags::DEF) {
                        fresh += 1;
                        lives.begin(
                            value,
                            written(slot, flags, if crossings.has_one_def(value) { value.0 } else { fresh }),
                        );
                    } else {
                        lives.extend(value, slot, || on_entry[value.index()]);
                    }
                },
            );
            for value in read_while_writing(inst).filter(|value| wanted[value.index()]) {
                lives.extend(value, slot + 1, || on_entry[value.index()]);
            }
        }
        slot += 1;
        block_ends.extend((!liveness.long_lived.is_empty()).then_some(slot));
        liveness.for_each_picked_live_out(index, &picked, |value| {
            _ = lives.extend(value, slot, || on_entry[value.index()])
        });
    }
    let (mut segments, _) = lives.finish();
    for &(value, last) in &liveness.long_lived {
        fill_gaps(segments.edit(value.index()), block_ends[last.index()], on_entry[value.index()]);
    }
    segments
}

/// A WMMA that accumulates in place still reads its other sources as it writes, so they cannot share the accumulator's
/// registers even where they hold the same bits.
#[inline]
fn read_while_writing(inst: &Inst) -> impl Iterator<Item = Value> {
    let sources = if inst.is(OpFlags::WMMA | OpFlags::SWMMAC) { &inst.operands[1..] } else { &[] };
    sources.iter().filter(|source| !source.overlaps(inst.operands[0])).flat_map(|&source| {
        let (first, dwords) =
            if let Operand::Virtual { first, dwords, .. } = source { (first, dwords) } else { (Value(0), 0) };
        (0..dwords).map(move |offset| first.plus(offset))
    })
}

#[inline]
fn written(slot: u32, flags: RegFlags, content: u32) -> Segment {
    Segment { start: slot - u32::from(flags.contains(RegFlags::EARLY_CLOBBER)), end: slot + 1, content }
}

/// Makes a value live from its first segment up to `end`.
fn fill_gaps(segments: &mut Segments, end: u32, content: u32) {
    let named = std::mem::take(segments);
    for (index, &segment) in named.iter().enumerate() {
        let next = named.get(index + 1).map_or(end, |next| next.start).max(segment.end);
        if segment.content == content {
            segments.push(Segment { end: next, ..segment });
        } else {
            segments.push(segment);
            segments.extend((segment.end < next).then_some(Segment { start: segment.end, end: next, content }));
        }
    }
}

/// Physical registers are never live across blocks before allocation, except into the entry.
struct PhysicalTracker {
    /// For each register, an index into `fixed`.
    latest: Vec<u32>,
    fixed: Vec<Fixed>,
}

impl PhysicalTracker {
    fn step(&mut self, inst: &Inst, block_start: u32, slot: u32, mask_dwords: u8) {
        let vcc = Operand::phys(Reg::VCC_LO, mask_dwords);
        inst.uses().for_each(|operand| self.name(operand, block_start, slot));
        if inst.is(OpFlags::READS_VCC) {
            self.name(vcc, block_start, slot);
        }
        inst.defs().for_each(|operand| self.name(operand, block_start, slot));
        if inst.is(OpFlags::WRITES_VCC) {
            self.name(vcc.as_def(), block_start, slot);
        }
    }

    #[inline]
    fn name(&mut self, operand: Operand, block_start: u32, slot: u32) {
        let Operand::Physical { first, dwords, flags } = operand else { return };
        for reg in (0..u16::from(dwords)).map(|offset| first.plus(offset)).filter(|&reg| is_allocatable(reg)) {
            let latest = &mut self.latest[usize::from(reg.0)];
            let (start, end) = match self.fixed.get_mut(*latest as usize) {
                _ if operand.is_def() => (written(slot, flags, 0).start, slot + 1),
                Some(open) if open.end > block_start => {
                    open.end = slot;
                    continue;
                }
                _ => (block_start, slot),
            };
            *latest = self.fixed.len() as u32;
            self.fixed.push(Fixed { reg, start, end });
        }
    }
}

fn is_allocatable(reg: Reg) -> bool {
    reg <= Reg::VCC_HI || reg.bank() != Bank::Sgpr
}
