//! Removes copies by giving both sides one virtual register.
//!
//! Needs the copies that selection leaves for tuples, phis and tied operands. A register merges into one at least as
//! large, at the place that the copy implies, if no dword would have to hold two different things at once. Copies in
//! deeper loops go first, so a loop-carried accumulator is never the one that stays.

use wavec_ir::RewriteLimit;
use wavec_isa::Opcode;
use wavec_mir::{Function, Operand, Value};

use crate::analysis::intervals::segments_with_contents;
use crate::analysis::liveness::{Crossings, trace};
use crate::analysis::lives::{Lives, Segment, Segments};

struct Candidate {
    loop_depth: u8,
    dwords: u8,
    to: Value,
    from: Value,
}

pub fn coalesce(function: &mut Function, rewrites: &RewriteLimit) {
    let (mut copies, mut is_copied) = (Vec::new(), vec![false; function.values.len()]);
    for block in &function.blocks {
        for inst in block.insts.iter().filter(|inst| inst.opcode == Opcode::COPY) {
            if let [to @ Operand::Virtual { first: a, dwords, .. }, from @ Operand::Virtual { first: b, .. }] =
                inst.operands[..]
                && function.bank(to) == function.bank(from)
            {
                copies.push(Candidate { loop_depth: block.loop_depth, dwords, to: a, from: b });
                for value in [a.index(), b.index()] {
                    let info = function.values[value];
                    if !std::mem::replace(&mut is_copied[value], true) && info.dwords > 1 {
                        is_copied[value - usize::from(info.offset)..][..info.dwords.into()].fill(true);
                    }
                }
            }
        }
    }
    if copies.is_empty() {
        return;
    }
    copies.sort_by_key(|copy| std::cmp::Reverse((copy.loop_depth, copy.dwords)));

    let crossings = Crossings::new(function);
    let mut liveness = trace(function, &crossings);
    let segments = segments_with_contents(function, &crossings, &liveness, &is_copied);
    drop(crossings);
    let mut webs = Webs { merged_into: (0..function.values.len() as u32).map(Value).collect(), segments };
    for copy in copies.iter().take_while(|_| rewrites.allows_another()) {
        webs.try_merge(function, copy.to, copy.from);
    }
    for value in (0..).zip(is_copied).filter(|&(_, is_copied)| is_copied).map(|(value, _)| Value(value)) {
        webs.merged_into[value.index()] = webs.find(value);
    }
    let names = &webs.merged_into[..];
    for block in &mut function.blocks {
        block.insts.retain_mut(|inst| {
            let operands = &mut inst.operands[..];
            for operand in operands.iter_mut() {
                if let Operand::Virtual { first, .. } = operand {
                    *first = names[first.index()];
                }
            }
            inst.opcode != Opcode::COPY || operands[0].as_use() != operands[1]
        });
    }
    // A merged value is live wherever one of its parts was.
    liveness.rename(|value| names[value.index()]);
    function.liveness = Some(liveness);
}

/// A union-find forest over dwords. All the dwords of a register move together.
struct Webs {
    merged_into: Vec<Value>,
    segments: Lives,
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
            self.move_segments(from, to);
        }
    }

    fn move_segments(&mut self, from: usize, to: usize) {
        let lives = &mut self.segments;
        match (lives.only(from), lives.only(to)) {
            (Some(a), Some(b)) if a.content == b.content && a.start <= b.end && b.start <= a.end => {
                lives.set_only(to, Segment { start: a.start.min(b.start), end: a.end.max(b.end), ..a });
            }
            (Some(only), _) => insert(lives.edit(to), only),
            _ => {
                let (mut moved, kept) = (std::mem::take(lives.edit(from)), lives.edit(to));
                if moved.len() > kept.len() {
                    std::mem::swap(&mut moved, kept);
                }
                moved.into_iter().for_each(|segment| insert(kept, segment));
            }
        }
    }
}

#[inline]
fn overlapping(segments: &[Segment], with: Segment) -> std::ops::Range<usize> {
    let first = segments.partition_point(|segment| segment.end <= with.start);
    first..first + segments[first..].iter().take_while(|segment| segment.start < with.end).count()
}

fn interfere(a: &[Segment], b: &[Segment]) -> bool {
    if let ([a], [b]) = (a, b) {
        return a.start < b.end && b.start < a.end && a.content != b.content;
    }
    let (few, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    few.iter().any(|&segment| many[overlapping(many, segment)].iter().any(|other| other.content != segment.content))
}

fn insert(segments: &mut Segments, mut segment: Segment) {
    let mut absorbed = overlapping(segments, segment);
    // A copy's source often ends where its destination starts. As one segment they need no list.
    let continues = |first: Segment, second: Segment| first.end == second.start && first.content == second.content;
    absorbed.start -= usize::from(absorbed.start > 0 && continues(segments[absorbed.start - 1], segment));
    absorbed.end += usize::from(segments.get(absorbed.end).is_some_and(|&next| continues(segment, next)));
    if absorbed.is_empty() {
        return segments.insert(absorbed.start, segment);
    }
    segment.start = segment.start.min(segments[absorbed.start].start);
    segment.end = segment.end.max(segments[absorbed.end - 1].end);
    segments[absorbed.start] = segment;
    if absorbed.len() > 1 {
        segments.drain(absorbed.start + 1..absorbed.end);
    }
}
