//! What the caller may choose.

use wavec_ir::RewriteLimit;
use wavec_isa::Target;
use wavec_opt::Level;

#[derive(Clone, Debug)]
pub struct Options {
    /// A function's `target-features` may still change its wave size and CU mode.
    pub target: Target,
    /// How much of the middle end runs.
    pub level: Level,
    pub fp_contract: bool,
    pub switches: Switches,
    /// What is left of the switches' limit.
    pub(crate) rewrites: RewriteLimit,
    /// Checks the code after every pass, and the register allocation.
    pub verify: bool,
    /// These four let a small test reach spills, the VGPRs past 256, and long branches.
    pub max_vgprs: Option<u16>,
    pub max_sgprs: Option<u16>,
    /// How many of the first 256 a kernel may take, where it has more.
    pub low_vgprs: Option<u16>,
    /// In dwords, either way.
    pub branch_range: Option<u32>,
}

impl Options {
    pub fn new(target: Target) -> Options {
        Options {
            target,
            level: Level::AsNeeded,
            fp_contract: false,
            switches: Switches::default(),
            rewrites: RewriteLimit::default(),
            verify: cfg!(debug_assertions),
            max_vgprs: None,
            low_vgprs: None,
            max_sgprs: None,
            branch_range: None,
        }
    }
}

/// A pass, by its place in the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PassId(pub(crate) u8);

/// What a user may ask of the passes, to find a miscompile.
#[derive(Clone, Debug, Default)]
pub struct Switches {
    pub printed: Vec<PassId>,
    pub disabled: Vec<PassId>,
    /// The output is the code as this pass leaves it.
    pub stop_after: Option<PassId>,
    pub force_waits: bool,
    pub max_rewrites: Option<u64>,
    /// Takes what is printed.
    pub report: Option<fn(&str)>,
}
