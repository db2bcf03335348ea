//! What to run.

use std::collections::BTreeSet;

use crate::fault::Hit;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// A value, little-endian.
    Bytes(Vec<u8>),
    /// A pointer to global memory that holds these bytes. The run leaves its result in them.
    Buffer(Vec<u8>),
    /// A pointer into the buffer of another argument, which has this index.
    Inside {
        argument: usize,
        offset: u64,
    },
    /// A pointer to this many bytes of LDS.
    Local(u32),
    Null,
}

/// The faults that can be turned off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checks {
    pub waits: bool,
    pub hazards: bool,
    /// When off, loads outside memory give zero and stores there are dropped.
    pub bounds: bool,
    pub uninitialised: bool,
    pub races: bool,
    pub deadlock: bool,
}

impl Checks {
    pub const ALL: Checks =
        Checks { waits: true, hazards: true, bounds: true, uninitialised: true, races: true, deadlock: true };
    pub const NONE: Checks =
        Checks { waits: false, hazards: false, bounds: false, uninitialised: false, races: false, deadlock: false };
}

/// Where waves show their variables to the observer.
#[derive(Clone, Debug, Default)]
pub struct Breakpoints {
    pub addresses: BTreeSet<u64>,
    /// A mask of the lanes to show while they are active. `None` shows the first active one.
    pub lanes: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Launch {
    pub kernel: String,
    /// Counts workgroups.
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// In workgroups. `None` takes what the kernel's metadata requires, or else has no clusters.
    pub cluster: Option<[u32; 3]>,
    pub dynamic_lds: u32,
    /// Bytes for each lane beyond the kernel's fixed scratch, if it recurses or has a dynamic `alloca`.
    pub dynamic_stack: u32,
    pub checks: Checks,
    /// Chooses how waves interleave.
    pub seed: u64,
    /// Workgroups are shared among this many threads. A run is repeatable on one.
    pub threads: usize,
    /// The most instructions that the waves may execute.
    pub step_limit: u64,
    /// Models cycles after the run. A profile's cycles and a timeline need that.
    pub is_timed: bool,
    pub profile: bool,
    pub timeline: bool,
    pub trace: bool,
    pub breakpoints: Breakpoints,
    /// All workgroups are resident at once, and may wait at a barrier of the grid.
    pub is_cooperative: bool,
    /// On a device of its own: the member that runs a generic target's code, if not the first.
    pub processor: Option<wavec_isa::Processor>,
}

impl Launch {
    pub const DEFAULT_STACK: u32 = 64 << 10;
    pub const DEFAULT_STEP_LIMIT: u64 = 2_000_000_000;
    /// More than any of these GPUs holds at once.
    pub const MOST_RESIDENT_WAVES: usize = 8192;

    pub fn new(kernel: &str, grid: [u32; 3], block: [u32; 3]) -> Launch {
        Launch {
            kernel: kernel.to_owned(),
            grid,
            block,
            cluster: None,
            dynamic_lds: 0,
            dynamic_stack: Launch::DEFAULT_STACK,
            checks: Checks::ALL,
            seed: 0,
            threads: 1,
            step_limit: Launch::DEFAULT_STEP_LIMIT,
            is_timed: true,
            profile: false,
            timeline: false,
            is_cooperative: false,
            processor: None,
            trace: false,
            breakpoints: Breakpoints::default(),
        }
    }

    pub fn workgroups(&self) -> u64 {
        self.grid.iter().fold(1, |count, &length| count.saturating_mul(length.into()))
    }

    pub(crate) fn dimensions(&self) -> u32 {
        (1..3).rfind(|&axis| self.grid[axis] > 1 || self.block[axis] > 1).map_or(1, |axis| axis as u32 + 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Errors,
}

/// Hears of a run as it goes. `()` ignores everything.
pub trait Observer: Sync {
    /// With [`Launch::trace`]: an instruction that a wave has executed, and what it wrote.
    fn trace(&self, _line: &str) {}

    /// A lane has come to one of [`Launch::breakpoints`].
    fn hit(&self, _hit: &Hit) {}

    fn workgroup_finished(&self) {}

    /// What one call of `printf` or `assert` on the device has written.
    fn print(&self, _stream: Stream, _text: &[u8]) {}
}

impl Observer for () {}
