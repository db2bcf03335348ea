//! Where each dword of each virtual register is live.
//!
//! Values may have several definitions. SGPRs flow along the wave's edges, VGPRs and AGPRs along the lanes', so two
//! values that are live in different lanes can share a register. Each value is traced back from its uses on its own,
//! which costs the size of the answer, where bit sets would cost blocks times values.

use smallvec::SmallVec;
use wavec_isa::Bank;
use wavec_mir::{BlockId, Function, Operand, RegFlags, Value};

const NO_BLOCK: u32 = u32::MAX;

/// For each block, the values that are live at its end.
pub fn live_out(function: &Function) -> Vec<Vec<Value>> {
    let blocks = &function.blocks;
    let mut live_out = vec![Vec::new(); blocks.len()];
    if blocks.len() == 1 {
        return live_out;
    }
    let mut crossings = crossings(function);
    crossings.sort_unstable();

    let wave_predecessors = function.predecessors();
    let mut lane_predecessors = vec![SmallVec::<[BlockId; 2]>::new(); blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        for successor in &block.lane_successors {
            lane_predecessors[successor.index()].push(BlockId(index as u32));
        }
    }

    let mut marks = vec![Marks::default(); blocks.len()];
    let mut work = Vec::new();
    for group in crossings.chunk_by(|a, b| a.value == b.value) {
        let value = group[0].value;
        let stamp = value.0 + 1;
        for crossing in group {
            let marks = &mut marks[crossing.block as usize];
            if crossing.is_def {
                marks.defined = stamp;
            } else {
                marks.live_in = stamp;
                work.push(crossing.block as usize);
            }
        }
        let scalar = function.values[value.index()].bank == Bank::Sgpr;
        let predecessors = if scalar { &wave_predecessors } else { &lane_predecessors };
        while let Some(block) = work.pop() {
            for predecessor in &predecessors[block] {
                let marks = &mut marks[predecessor.index()];
                if marks.live_out != stamp {
                    marks.live_out = stamp;
                    live_out[predecessor.index()].push(value);
                    if marks.defined != stamp && marks.live_in != stamp {
                        marks.live_in = stamp;
                        work.push(predecessor.index());
                    }
                }
            }
        }
    }
    live_out
}

/// The latest value, plus one, for which each fact was found to hold in a block.
#[derive(Clone, Copy, Default)]
struct Marks {
    defined: u32,
    live_in: u32,
    live_out: u32,
}

/// A block that writes a value, or reads it before writing it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Crossing {
    value: Value,
    block: u32,
    is_def: bool,
}

/// The crossings of every value that some block reads before writing.
fn crossings(function: &Function) -> Vec<Crossing> {
    let mut seen_in = vec![NO_BLOCK; function.values.len()];
    let mut defined_in = vec![NO_BLOCK; function.values.len()];
    let mut is_global = vec![false; function.values.len()];
    let mut crossings = Vec::new();
    for (block, contents) in (0..).zip(&function.blocks) {
        for inst in &contents.insts {
            for value in inst.operands.iter().flat_map(|&operand| values_read(operand)) {
                if defined_in[value.index()] != block && seen_in[value.index()] != block {
                    seen_in[value.index()] = block;
                    is_global[value.index()] = true;
                    crossings.push(Crossing { value, block, is_def: false });
                }
            }
            for value in inst.operands.iter().flat_map(|&operand| values_written(operand)) {
                let earlier = std::mem::replace(&mut defined_in[value.index()], block);
                if earlier != block && earlier != NO_BLOCK {
                    crossings.push(Crossing { value, block: earlier, is_def: true });
                }
            }
        }
    }
    crossings.retain(|crossing| is_global[crossing.value.index()]);
    for (value, (&block, &is_global)) in (0..).map(Value).zip(defined_in.iter().zip(&is_global)) {
        if is_global && block != NO_BLOCK {
            crossings.push(Crossing { value, block, is_def: true });
        }
    }
    crossings
}

#[inline]
pub fn values_read(operand: Operand) -> impl DoubleEndedIterator<Item = Value> {
    match operand {
        Operand::Virtual { first, dwords, flags } if !flags.intersects(RegFlags::DEF | RegFlags::UNDEF) => {
            first.0..first.0 + u32::from(dwords)
        }
        _ => 0..0,
    }
    .map(Value)
}

#[inline]
pub fn values_written(operand: Operand) -> impl DoubleEndedIterator<Item = Value> {
    match operand {
        Operand::Virtual { first, dwords, flags } if flags.contains(RegFlags::DEF) => {
            first.0..first.0 + u32::from(dwords)
        }
        _ => 0..0,
    }
    .map(Value)
}
