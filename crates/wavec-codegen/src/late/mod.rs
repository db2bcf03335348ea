//! The passes that run on physical registers, once the code is otherwise final.

mod asm_directives;
mod clauses;
mod delay_hints;
pub mod edit;
mod errata;
mod flow;
mod hazards;
mod inline_asm;
mod memory_model;
mod waits;

pub use clauses::insert_clauses;
pub use delay_hints::insert_delay_hints;
pub use errata::{move_shift_amounts, work_around_errata};
pub use hazards::{cure_hazards, cure_sgpr_hazards};
pub use inline_asm::{assembles, expand_inline_asm};
pub use memory_model::apply_memory_model;
pub use waits::insert_waits;
