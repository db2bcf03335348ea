//! The emulator's interface: what to run, and what comes back.

use std::collections::BTreeMap;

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

#[derive(Clone, Debug)]
pub struct Launch {
    pub kernel: String,
    /// Counts workgroups.
    pub grid: [u32; 3],
    pub block: [u32; 3],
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
    pub profile: bool,
    pub trace: bool,
}

impl Launch {
    pub const DEFAULT_STACK: u32 = 64 << 10;
    pub const DEFAULT_STEP_LIMIT: u64 = 2_000_000_000;

    pub fn new(kernel: &str, grid: [u32; 3], block: [u32; 3]) -> Launch {
        Launch {
            kernel: kernel.to_owned(),
            grid,
            block,
            dynamic_lds: 0,
            dynamic_stack: Launch::DEFAULT_STACK,
            checks: Checks::ALL,
            seed: 0,
            threads: 1,
            step_limit: Launch::DEFAULT_STEP_LIMIT,
            profile: false,
            trace: false,
        }
    }
}

/// Hears of a run as it goes. `()` ignores everything.
pub trait Observer: Sync {
    /// With [`Launch::trace`]: an instruction that a wave has executed, and what it wrote.
    fn trace(&self, _line: &str) {}

    fn workgroup_finished(&self) {}
}

impl Observer for () {}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub instructions: u64,
    /// What the waves spent issuing the instructions and stalled before them, summed over waves.
    pub cycles: u64,
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Cost) {
        self.instructions += other.instructions;
        self.cycles += other.cycles;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Executed by waves, not lanes.
    pub instructions: u64,
    /// Modelled, for the whole launch on one compute unit.
    pub cycles: u64,
    pub waves: u64,
    /// With [`Launch::profile`]: by the address of the instruction.
    pub profile: BTreeMap<u64, Cost>,
}
