//! Removes copies by giving both sides one virtual register.
//!
//! Needs the copies that selection leaves for tuples, phis and tied operands. A register merges into one at least as
//! large, at the place that the copy implies, if no dword would have to hold two different things at once. Copies in
//! deeper loops go first, so a loop-carried accumulator is never the one that stays.

use wavec_isa::Opcode;
use wavec_mir::{Function, Operand, Value};

use super::intervals::{Intervals, Segment, Segments};

pub fn coalesce(function: &mut Function) {
    let mut copies = Vec::new();
    for block in &function.blocks {
        for inst in block.insts.iter().filter(|inst| inst.opcode == Opcode::COPY) {
            if let [to @ Operand::Virtual { first: a, dwords, .. }, from @ Operand::Virtual { first: b, .. }] =
                inst.operands[..]
                && function.bank(to) == function.bank(from)
            {
                copies.push((block.loop_depth, dwords, a, b));
            }
        }
    }
    if copies.is_empty() {
        return;
    }
    copies.sort_by_key(|&(depth, dwords, ..)| std::cmp::Reverse((depth, dwords)));

    let segments = Intervals::with_contents(function).segments;
    let mut webs = Webs { merged_into: (0..function.values.len() as u32).map(Value).collect(), segments };
    for (_, _, a, b) in copies {
        webs.try_merge(function, a, b);
    }
    for block in &mut function.blocks {
        block.insts.retain_mut(|inst| {
            for operand in &mut inst.operands {
                if let Operand::Virtual { first, .. } = operand {
                    *first = webs.find(*first);
                }
            }
            inst.opcode != Opcode::COPY || inst.operands[0].as_use() != inst.operands[1]
        });
    }
}

/// A union-find forest over dwords. All the dwords of a register move together.
struct Webs {
    merged_into: Vec<Value>,
    segments: Vec<Segments>,
}

impl Webs {
    fn find(&mut self, mut value: Value) -> Value {
        while self.merged_into[value.index()] != value {
            let grandparent = self.merged_into[self.merged_into[value.index()].index()];
            self.merged_into[value.index()] = grandparent;
            value = grandparent;
        }
        value
    }

    fn try_merge(&mut self, function: &Function, a: Value, b: Value) {
        let (a, b) = (self.find(a), self.find(b));
        let weight = |value: Value| (function.values[value.index()].dwords, self.segments[value.index()].len());
        let (guest, host) = if weight(a) <= weight(b) { (a, b) } else { (b, a) };
        let (guest_info, host_info) = (function.values[guest.index()], function.values[host.index()]);
        let Some(place) = host_info.offset.checked_sub(guest_info.offset) else { return };
        let guest_first = guest.index() - usize::from(guest_info.offset);
        let host_first = host.index() - usize::from(host_info.offset);
        if guest_first == host_first
            || place + guest_info.dwords > host_info.dwords
            || place % function.target.alignment(guest_info.bank, guest_info.dwords) != 0
        {
            return;
        }
        let pairs = (0..usize::from(guest_info.dwords)).map(|i| (guest_first + i, host_first + usize::from(place) + i));
        if pairs.clone().any(|(from, to)| interfere(&self.segments[from], &self.segments[to])) {
            return;
        }
        for (from, to) in pairs {
            self.merged_into[from] = Value(to as u32);
            let mut moved = std::mem::take(&mut self.segments[from]);
            if moved.len() > self.segments[to].len() {
                std::mem::swap(&mut moved, &mut self.segments[to]);
            }
            for segment in moved {
                insert(&mut self.segments[to], segment);
            }
        }
    }
}

fn overlapping(segments: &[Segment], with: Segment) -> std::ops::Range<usize> {
    let first = segments.partition_point(|segment| segment.end <= with.start);
    first..first + segments[first..].iter().take_while(|segment| segment.start < with.end).count()
}

fn interfere(a: &[Segment], b: &[Segment]) -> bool {
    let (few, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    few.iter().any(|&segment| many[overlapping(many, segment)].iter().any(|other| other.content != segment.content))
}

fn insert(segments: &mut Segments, mut segment: Segment) {
    let absorbed = overlapping(segments, segment);
    let place = absorbed.start;
    if !absorbed.is_empty() {
        for other in segments.drain(absorbed) {
            segment.start = segment.start.min(other.start);
            segment.end = segment.end.max(other.end);
        }
    }
    segments.insert(place, segment);
}
