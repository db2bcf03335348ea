//! Liveness as ranges over the function's layout.
//!
//! Every block has a leading slot, and then one for each instruction, which stands for the moment after it. So a value
//! holds the slots from its definition's up to, but not including, its last use's.

use smallvec::SmallVec;
use wavec_isa::{Bank, OpFlags, Opcode, Reg};
use wavec_mir::{Function, Inst, Operand, RegFlags, Value};

use crate::liveness::{Liveness, liveness, values_read, values_written};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub start: u32,
    pub end: u32,
    /// Overlapping segments with one number hold the same bits, so they can share a register.
    pub content: u32,
}

pub type Segments = SmallVec<[Segment; 1]>;

/// A physical register that the code names, and so is taken for a while.
#[derive(Clone, Copy)]
pub struct Fixed {
    pub reg: Reg,
    pub start: u32,
    pub end: u32,
}

pub struct Intervals {
    /// For each value, in rising order.
    pub segments: Vec<Segments>,
    /// Each block's leading slot, and last the number of slots.
    pub block_starts: Vec<u32>,
    pub fixed: Vec<Fixed>,
    /// The slots of calls, where the registers that a callee may overwrite are taken.
    pub calls: Vec<u32>,
}

impl Intervals {
    /// Intervals in which every segment has a content of its own.
    pub fn new(function: &Function) -> Intervals {
        Intervals::build(function, None)
    }

    /// Intervals that know which segments are copies of each other.
    pub fn with_contents(function: &Function) -> Intervals {
        Intervals::build(function, Some(Contents::new(function)))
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
        let values = self.segments.iter().zip(&function.values).filter(|(_, info)| info.bank == bank);
        let fixed = self.fixed.iter().filter(|fixed| fixed.reg.bank() == bank).map(|fixed| (fixed.start, fixed.end));
        for (start, end) in values.flat_map(|(segments, _)| segments).map(|s| (s.start, s.end)).chain(fixed) {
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

    fn build(function: &Function, mut contents: Option<Contents>) -> Intervals {
        let mut block_starts = vec![0];
        for block in &function.blocks {
            block_starts.push(block_starts[block_starts.len() - 1] + block.insts.len() as u32 + 1);
        }
        let mut segments: Vec<Segments> = Vec::new();
        segments.resize_with(function.values.len(), Segments::new);
        let mut intervals = Intervals { segments, block_starts, fixed: Vec::new(), calls: Vec::new() };
        // Where the segment that is being traced backwards ends, or zero.
        let mut open_end = vec![0u32; function.values.len()];
        let mut physical = PhysicalTracker { open_end: vec![0; Reg::COUNT], opened: Vec::new() };

        let Liveness { mut live_out, long_lived } = liveness(function);
        for (index, block) in function.blocks.iter().enumerate().rev() {
            let (start, end) = (intervals.block_starts[index], intervals.block_starts[index + 1]);
            let mut opened = live_out.pop().unwrap_or_default();
            for value in &opened {
                open_end[value.index()] = end;
            }
            for (slot, inst) in (start + 1..end).zip(&block.insts).rev() {
                let mut names_physical = inst.is(OpFlags::READS_VCC | OpFlags::WRITES_VCC);
                for &operand in inst.operands.iter().rev() {
                    names_physical |= matches!(operand, Operand::Physical { .. });
                    let start = slot - u32::from(operand.flags().contains(RegFlags::EARLY_CLOBBER));
                    for value in values_written(operand).rev() {
                        let end = std::mem::take(&mut open_end[value.index()]).max(slot + 1);
                        let content = contents.as_mut().and_then(|known| known.of_defs.pop()).unwrap_or(value.0);
                        intervals.prepend(value, Segment { start, end, content });
                    }
                }
                for &operand in &inst.operands {
                    for value in values_read(operand) {
                        if open_end[value.index()] == 0 {
                            open_end[value.index()] = slot;
                            opened.push(value);
                        }
                    }
                }
                if names_physical {
                    physical.step_back(inst, slot, function.target.mask_dwords(), &mut intervals.fixed);
                }
                if inst.opcode == Opcode::SI_CALL {
                    intervals.calls.push(slot);
                }
            }
            for value in opened {
                let end = std::mem::take(&mut open_end[value.index()]);
                if end != 0 {
                    let content = contents.as_ref().map_or(value.0, |known| known.on_entry[value.index()]);
                    intervals.prepend(value, Segment { start, end, content });
                }
            }
            physical.close(start, &mut intervals.fixed);
        }
        for segments in intervals.segments.iter_mut().filter(|segments| segments.len() > 1) {
            segments.reverse();
        }
        for (value, last) in long_lived {
            let content = contents.as_ref().map_or(value.0, |known| known.on_entry[value.index()]);
            intervals.fill_gaps(value, intervals.block_starts[last.index() + 1], content);
        }
        intervals
    }

    /// Makes a value live from its first segment up to `end`.
    fn fill_gaps(&mut self, value: Value, mut end: u32, content: u32) {
        let written_or_read = std::mem::take(&mut self.segments[value.index()]);
        for &segment in written_or_read.iter().rev() {
            let whole = Segment { end, ..segment };
            if segment.content != content && segment.end < end {
                self.prepend(value, Segment { start: segment.end, end, content });
            }
            self.prepend(value, if segment.content == content { whole } else { segment });
            end = segment.start;
        }
        self.segments[value.index()].reverse();
    }

    /// Joins `segment` to the next one if it runs into a block that `value` is live into.
    #[inline]
    fn prepend(&mut self, value: Value, segment: Segment) {
        let segments = &mut self.segments[value.index()];
        match segments.last_mut() {
            Some(next)
                if next.start == segment.end
                    && next.content == segment.content
                    && self.block_starts.binary_search(&segment.end).is_ok() =>
            {
                next.start = segment.start;
            }
            _ => segments.push(segment),
        }
    }
}

/// Physical registers are never live across blocks before allocation, except into the entry.
struct PhysicalTracker {
    open_end: Vec<u32>,
    opened: Vec<Reg>,
}

impl PhysicalTracker {
    fn step_back(&mut self, inst: &Inst, slot: u32, mask_dwords: u8, fixed: &mut Vec<Fixed>) {
        let vcc = |flag| inst.is(flag).then_some(Operand::phys(Reg::VCC_LO, mask_dwords));
        let registers = |operand: Operand| {
            let (first, dwords) = operand.physical().unwrap_or((Reg::NULL, 0));
            (0..u16::from(dwords)).map(move |offset| first.plus(offset)).filter(|reg| is_allocatable(*reg))
        };
        for operand in inst.defs().chain(vcc(OpFlags::WRITES_VCC)) {
            let start = slot - u32::from(operand.flags().contains(RegFlags::EARLY_CLOBBER));
            for reg in registers(operand) {
                let end = std::mem::take(&mut self.open_end[usize::from(reg.0)]).max(slot + 1);
                fixed.push(Fixed { reg, start, end });
            }
        }
        for reg in inst.uses().chain(vcc(OpFlags::READS_VCC)).flat_map(registers) {
            if self.open_end[usize::from(reg.0)] == 0 {
                self.open_end[usize::from(reg.0)] = slot;
                self.opened.push(reg);
            }
        }
    }

    fn close(&mut self, start: u32, fixed: &mut Vec<Fixed>) {
        for reg in self.opened.drain(..) {
            let end = std::mem::take(&mut self.open_end[usize::from(reg.0)]);
            if end != 0 {
                fixed.push(Fixed { reg, start, end });
            }
        }
    }
}

fn is_allocatable(reg: Reg) -> bool {
    reg <= Reg::VCC_HI || reg.bank() != Bank::Sgpr
}

/// Numbers what each definition writes, following copies.
struct Contents {
    /// For each dword written, in layout order.
    of_defs: Vec<u32>,
    /// For each value, what it holds in a block that it is live into.
    on_entry: Vec<u32>,
}

impl Contents {
    fn new(function: &Function) -> Contents {
        let count = function.values.len();
        let mut def_counts = vec![0u8; count];
        for inst in function.insts() {
            for &operand in &inst.operands {
                for value in values_written(operand) {
                    def_counts[value.index()] = def_counts[value.index()].saturating_add(1);
                }
            }
        }
        let mut contents = Contents { of_defs: Vec::with_capacity(count), on_entry: (0..count as u32).collect() };
        let mut latest = vec![(u32::MAX, 0); count];
        let mut fresh = count as u32;
        for (block, inst) in (0..).zip(&function.blocks).flat_map(|(at, b)| b.insts.iter().map(move |inst| (at, inst)))
        {
            let copied = match inst.operands[..] {
                [to, from @ Operand::Virtual { first, .. }]
                    if inst.opcode == Opcode::COPY && function.bank(to) == function.bank(from) =>
                {
                    Some(first)
                }
                _ => None,
            };
            for (offset, value) in (0..).zip(inst.operands.iter().flat_map(|&operand| values_written(operand))) {
                let is_single = def_counts[value.index()] == 1;
                let content = match copied.map(|first| first.plus(offset).index()) {
                    Some(source) => {
                        // A value with several definitions may change while the copy lives on in another block.
                        if is_single && def_counts[source] == 1 {
                            contents.on_entry[value.index()] = contents.on_entry[source];
                        }
                        if latest[source].0 == block { latest[source].1 } else { contents.on_entry[source] }
                    }
                    None if is_single => value.0,
                    None => {
                        fresh += 1;
                        fresh
                    }
                };
                latest[value.index()] = (block, content);
                contents.of_defs.push(content);
            }
        }
        contents
    }
}
