//! Loop rotation and unrolling. Both need a tidy function, and leave one that needs tidying.

mod rotate;
mod trip_count;
mod unroll;

pub use rotate::rotate;
pub use trip_count::counter_ranges;
pub use unroll::unroll;

use wavec_ir::{Block, Cfg, Dominators, Function, Loops};

/// A loop with one edge into it and one edge back.
#[derive(Clone, Copy)]
struct SimpleLoop {
    entry: Block,
    header: Block,
    latch: Block,
}

/// `None` if the function has no such loop.
fn simple_loops(function: &Function) -> Option<(Loops, Vec<SimpleLoop>)> {
    // Blocks are in reverse postorder, so a loop has a branch to an earlier one.
    function.blocks().find(|&block| function.successors(block).iter().any(|&target| target <= block))?;
    let cfg = Cfg::of(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let simple = |header| match *cfg.predecessors(header) {
        [entry, latch] if entry < header && loops.header_of(latch) == Some(header) => {
            Some(SimpleLoop { entry, header, latch })
        }
        _ => None,
    };
    let found: Vec<_> = function.blocks().filter(|&block| loops.is_header(block)).filter_map(simple).collect();
    (!found.is_empty() && !loops.is_irreducible).then_some((loops, found))
}
