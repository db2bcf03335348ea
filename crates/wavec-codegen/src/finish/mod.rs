//! The passes that run on physical registers: first those that improve the code, then those that the hardware needs.

mod asm_directives;
pub(crate) mod branches;
mod clauses;
mod delay_hints;
mod dual_issue;
mod edit;
mod errata;
mod flow;
mod force_waits;
mod hazards;
mod index_regions;
mod inline_asm;
mod lane_masks;
mod memory_model;
mod pseudos;
mod shrink;
mod vgpr_msbs;
mod waits;
mod wide_literals;

pub use branches::simplify_branches;
pub use clauses::insert_clauses;
pub use delay_hints::insert_delay_hints;
pub use dual_issue::pair_for_dual_issue;
pub(crate) use edit::simm16;
pub use errata::{move_shift_amounts, work_around_errata};
pub use force_waits::{alu_drain, force_waits, full_waits};
pub use hazards::{cure_hazards, cure_sgpr_hazards, fill_hazard_slots};
pub use index_regions::merge_index_regions;
pub use inline_asm::{assembles, expand_inline_asm};
pub use lane_masks::separate_lane_masks;
pub use memory_model::apply_memory_model;
pub use pseudos::expand_pseudos;
pub use shrink::{shorten_sources, shrink_instructions};
pub use vgpr_msbs::set_vgpr_msbs;
pub use waits::insert_waits;
pub use wide_literals::join_constant_moves;
