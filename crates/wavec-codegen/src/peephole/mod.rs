//! Passes that rewrite a few neighbouring instructions at a time.

mod dual_issue;
mod fold;
mod index_regions;
mod lane_masks;
mod shrink;

pub use dual_issue::pair_for_dual_issue;
pub use fold::fold_operands;
pub use index_regions::merge_index_regions;
pub use lane_masks::separate_lane_masks;
pub use shrink::{shorten_sources, shrink_instructions};
