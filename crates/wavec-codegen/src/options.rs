//! What the caller may choose.

use wavec_isa::Target;

#[derive(Clone, Debug)]
pub struct Options {
    /// A function's `target-features` may still change its wave size and CU mode.
    pub target: Target,
    /// Checks the machine IR after every pass, and the register allocation.
    pub verify: bool,
    /// These three let a small test reach spills and long branches.
    pub max_vgprs: Option<u16>,
    pub max_sgprs: Option<u16>,
    /// In dwords, either way.
    pub branch_range: Option<u32>,
}

impl Options {
    pub fn new(target: Target) -> Options {
        Options { target, verify: cfg!(debug_assertions), max_vgprs: None, max_sgprs: None, branch_range: None }
    }
}
