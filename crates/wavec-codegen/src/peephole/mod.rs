//! Passes that rewrite a few neighbouring instructions at a time.

mod dual_issue;
mod exits;
mod fold;
mod index_regions;
mod lane_masks;
mod shrink;

pub use dual_issue::pair_for_dual_issue;
pub use fold::{fold_operands, register_of};
pub use lane_masks::separate_lane_masks;
pub use shrink::{shorten_sources, shrink_instructions};

/// What LLVM's `si-pre-emit-peephole` does.
pub fn tidy_before_emission(function: &mut wavec_mir::Function) {
    exits::simplify_exits(function);
    index_regions::merge_index_regions(function);
}
