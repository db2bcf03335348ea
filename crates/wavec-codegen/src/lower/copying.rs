//! `memcpy`, `memmove` and `memset`: straight code for a short constant length, else a loop of blocks and one of bytes.

use smallvec::smallvec;
use wavec_graph::{Graph, Space, Val, Vals};
use wavec_ir::Predicate;

use super::memory::Place;

const BLOCK: u32 = 16;
const MOST_UNROLLED_BYTES: u64 = 256;

#[derive(Clone)]
pub enum Source {
    Memory(Place),
    /// A dword of equal bytes.
    Fill(Val),
}

impl Source {
    fn read(&self, graph: &mut Graph, bytes: u64) -> Vals {
        match self {
            Source::Memory(place) => place.load(graph, bytes),
            Source::Fill(dword) => smallvec![*dword; bytes.div_ceil(4) as usize],
        }
    }

    fn advanced(&self, graph: &mut Graph, bytes: Val, step: u32) -> Source {
        match self {
            Source::Memory(place) => Source::Memory(place.advanced(graph, bytes, step.into()).with_split_offset(graph)),
            fill => fill.clone(),
        }
    }
}

/// `length` is a clean number of 32 or 64 bits.
pub fn copy(graph: &mut Graph, to: &Place, from: &Source, length: Val, may_overlap: bool) {
    if let Some(bytes) = graph.constant(length).filter(|&bytes| bytes <= MOST_UNROLLED_BYTES) {
        let start = graph.int(0);
        return copy_piece(graph, to, from, start, 1 << 30, bytes);
    }
    let (zero, in_blocks) = (graph.like(length, 0), graph.and_constant(length, !u64::from(BLOCK - 1)));
    let forwards = |graph: &mut Graph| {
        copy_range(graph, to, from, (zero, in_blocks), BLOCK as i32);
        match graph.constant(length) {
            Some(bytes) => copy_piece(graph, to, from, in_blocks, BLOCK, bytes % u64::from(BLOCK)),
            None => copy_range(graph, to, from, (in_blocks, length), 1),
        }
        Vals::new()
    };
    let backwards = |graph: &mut Graph| {
        copy_range(graph, to, from, (length, in_blocks), -1);
        copy_range(graph, to, from, (in_blocks, zero), -(BLOCK as i32));
        Vals::new()
    };
    match from {
        Source::Memory(source) if may_overlap && source.memory.may_alias(&to.memory) => {
            let [first, second] = [source, to].map(|place| place.advanced(graph, zero, 1).moving().to_owned());
            // Where a flat pointer and a short one lead into the same memory, their low dwords compare alike.
            let is_mixed = graph.shape(first) != graph.shape(second) || to.memory.space == Space::Buffer;
            let [first, second] =
                [first, second].map(|address| if is_mixed { graph.dword(address, 0) } else { address });
            let is_below = graph.compare(Predicate::Ult, first, second);
            graph.either(is_below, backwards, forwards)
        }
        _ => forwards(graph),
    };
}

/// Runs `body` for each index below `count`, a clean number of 32 or 64 bits.
pub fn for_each_index(graph: &mut Graph, count: Val, body: impl FnOnce(&mut Graph, Val)) {
    let (zero, has_any) = (graph.like(count, 0), graph.compare_constant(Predicate::Ne, count, 0));
    let each = |graph: &mut Graph, state: &[Val]| {
        body(graph, state[0]);
        let next = graph.add_constant(state[0], 1);
        (smallvec![next], graph.compare(Predicate::Ne, next, count))
    };
    let all = |graph: &mut Graph| {
        graph.repeat(&[zero], each);
        Vals::new()
    };
    graph.either(has_any, all, |_| Vals::new());
}

/// Reads all the bytes before it writes any. `position` is a multiple of `step`.
fn copy_piece(graph: &mut Graph, to: &Place, from: &Source, position: Val, step: u32, bytes: u64) {
    let dwords = from.advanced(graph, position, step).read(graph, bytes);
    to.advanced(graph, position, step.into()).with_split_offset(graph).store(graph, &dwords, bytes);
}

fn copy_range(graph: &mut Graph, to: &Place, from: &Source, (start, end): (Val, Val), step: i32) {
    let has_any = graph.compare(Predicate::Ne, start, end);
    let each = |graph: &mut Graph, state: &[Val]| {
        let (next, size) = (graph.add_constant(state[0], step.into()), step.unsigned_abs());
        copy_piece(graph, to, from, if step > 0 { state[0] } else { next }, size, size.into());
        (smallvec![next], graph.compare(Predicate::Ne, next, end))
    };
    let all = |graph: &mut Graph| {
        graph.repeat(&[start], each);
        Vals::new()
    };
    graph.either(has_any, all, |_| Vals::new());
}
