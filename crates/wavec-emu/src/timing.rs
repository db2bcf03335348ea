//! A model of how long a launch takes on one compute unit. No figure here has been checked against a GPU.
//!
//! Each wave keeps its own clock, as if it had the SIMD to itself: it issues in order, and stalls for its operands, for
//! a busy unit, at waits and at barriers. That gives its latency, and its demand on each unit. Resident waves then share
//! the units as the customers of a closed queueing network, solved by mean-value analysis (Reiser and Lavenberg, 1980).
//! So the result does not depend on how the emulator happened to interleave the waves.

use wavec_isa::{Generation, OpFlags, Operation, Processor, Role};

use crate::dispatch::{Dispatch, lds_capacity};
use crate::operands::Operands;

#[derive(Clone, Copy)]
enum Unit {
    Scalar,
    Vector,
    Transcendental,
    Matrix,
    Lds,
    Memory,
}

const UNITS: usize = 6;
const SIMDS: u64 = 4;
const LDS_BYTES_A_CYCLE: u32 = 128;
const CACHE_BYTES_A_CYCLE: u32 = 64;

/// All in cycles.
#[derive(Clone, Copy)]
pub struct Timing {
    unit: Unit,
    /// Until the wave can issue again.
    issue: u32,
    /// Until the unit can take another instruction.
    busy: u32,
    /// Until the result is there, or a taken branch has arrived.
    latency: u32,
}

impl Timing {
    pub fn of(operands: Operands) -> Timing {
        let (target, instruction) = (operands.target(), operands.instruction);
        // gfx9 gives a wave a turn every four cycles, and LLVM's latencies for it count turns.
        let turn = if target.is_rdna() { 1 } else { 4 };
        let listed = u32::from(instruction.opcode.latency(target)).max(1);
        let lanes = u32::from(target.wave_size);
        let simple = |unit: Unit, busy: u32, latency: u32| Timing { unit, issue: turn, busy, latency };
        let data = [Role::Vdst, Role::Vdata, Role::Data0, Role::Data1].map(|role| operands.dwords(role) as u32);
        let bytes = 4 * lanes * data[0].max(data[1]).max(data[2] + data[3]).max(1);
        if operands.is(OpFlags::VMEM) {
            let busy = (bytes / CACHE_BYTES_A_CYCLE).max(4);
            simple(Unit::Memory, busy, 320 + busy)
        } else if operands.is(OpFlags::DS) {
            let busy = bytes / LDS_BYTES_A_CYCLE;
            simple(Unit::Lds, busy, 20 + busy)
        } else if operands.is(OpFlags::SMEM) {
            simple(Unit::Scalar, turn, 20)
        } else if operands.is(OpFlags::MFMA) {
            let passes = u32::from(instruction.opcode.mfma_passes(instruction.modifiers, target));
            simple(Unit::Matrix, 4 * passes, 4 * passes)
        } else if operands.is(OpFlags::WMMA | OpFlags::SWMMAC) {
            let (name, is_gfx12) = (operands.name(), target.generation() == Generation::Gfx12);
            let is_narrow = name.ends_with('4') || (is_gfx12 && name.ends_with('8'));
            let busy = 32 >> u32::from(is_gfx12) >> u32::from(is_narrow);
            simple(Unit::Vector, busy, busy + 4)
        } else if operands.is(OpFlags::VALU) && !target.is_rdna() {
            simple(Unit::Vector, 4 * listed, 4 * listed)
        } else if operands.is(OpFlags::VALU) {
            let (unit, rate) = match listed {
                20.. => (Unit::Vector, 16),
                _ if operands.is(OpFlags::TRANS) => (Unit::Transcendental, 4),
                8.. => (Unit::Vector, 4),
                6.. => (Unit::Vector, 2),
                _ => (Unit::Vector, 1),
            };
            Timing { unit, issue: lanes / 32, busy: rate * lanes / 32, latency: listed }
        } else if operands.operation() == Operation::S_NOP {
            Timing {
                issue: turn * (operands.constant(Role::Simm16).unwrap_or(0) as u32 % 16 + 1),
                ..simple(Unit::Scalar, 0, 0)
            }
        } else if operands.operation() == Operation::S_DELAY_ALU {
            Timing { issue: 0, ..simple(Unit::Scalar, 0, 0) }
        } else if operands.is(OpFlags::BRANCH | OpFlags::CALL) {
            simple(Unit::Scalar, turn, 32)
        } else {
            simple(Unit::Scalar, if operands.is(OpFlags::SOPP) { 0 } else { turn }, turn * listed)
        }
    }
}

/// One wave's time.
#[derive(Default)]
pub struct Clock {
    pub now: u64,
    free_at: [u64; UNITS],
    busy: [u64; UNITS],
}

impl Clock {
    /// Issues an instruction whose operands are there at `ready`, and returns when its result is.
    #[inline]
    pub fn issue(&mut self, timing: &Timing, ready: u64) -> u64 {
        let unit = timing.unit as usize;
        let issued = self.now.max(ready);
        let started = issued.max(self.free_at[unit]);
        // Memory instructions queue for their unit while the wave goes on.
        self.now =
            if matches!(timing.unit, Unit::Lds | Unit::Memory) { issued } else { started } + u64::from(timing.issue);
        self.free_at[unit] = started + u64::from(timing.busy);
        self.busy[unit] += u64::from(timing.busy);
        started + u64::from(timing.latency)
    }

    pub fn take_branch(&mut self, timing: &Timing) {
        self.now += u64::from(timing.latency - timing.issue);
    }

    pub fn stall_until(&mut self, cycle: u64) {
        self.now = self.now.max(cycle);
    }
}

/// What all the waves of a launch asked for.
#[derive(Default)]
pub struct Demand {
    pub waves: u64,
    latency: u64,
    longest: u64,
    busy: [u64; UNITS],
}

impl Demand {
    pub fn add(&mut self, clock: &Clock) {
        let latency = clock.free_at.into_iter().fold(clock.now, u64::max);
        self.merge(&Demand { waves: 1, latency, longest: latency, busy: clock.busy });
    }

    pub fn merge(&mut self, other: &Demand) {
        self.waves += other.waves;
        self.latency += other.latency;
        self.longest = self.longest.max(other.longest);
        self.busy.iter_mut().zip(other.busy).for_each(|(busy, more)| *busy += more);
    }

    pub fn cycles(&self, dispatch: &Dispatch) -> u64 {
        let simds = SIMDS.min(self.waves).max(1) as f64;
        let mean = |total: u64| total as f64 / self.waves.max(1) as f64;
        // One SIMD is modelled. LDS and the cache serve the others too, so to it they seem that much slower.
        let sharers = |unit: usize| if unit >= Unit::Lds as usize { simds } else { 1.0 };
        let demands: [f64; UNITS] = std::array::from_fn(|unit| mean(self.busy[unit]) * sharers(unit));
        let (mut queues, mut throughput) = ([0.0; UNITS], 1.0);
        for customers in 1..=resident_waves(dispatch).min(self.waves).div_ceil(SIMDS) {
            let queueing: f64 = demands.iter().zip(queues).map(|(demand, queue)| demand * queue).sum();
            throughput = customers as f64 / (mean(self.latency) + queueing);
            queues.iter_mut().zip(demands).for_each(|(queue, demand)| *queue = throughput * demand * (1.0 + *queue));
        }
        let cycles_a_wave = demands.into_iter().fold(throughput.recip(), f64::max);
        ((cycles_a_wave * self.waves as f64 / simds).ceil() as u64).max(self.longest)
    }
}

/// How many waves the four SIMDs hold at once.
fn resident_waves(dispatch: &Dispatch) -> u64 {
    let (target, descriptor) = (dispatch.kernel.target, &dispatch.kernel.descriptor);
    let (file, step, most): (u32, u32, u32) = match target.processor {
        Processor::Gfx900 => (256, 4, 10),
        Processor::Gfx90a | Processor::Gfx942 | Processor::Gfx950 => (512, 8, 8),
        Processor::Gfx1030 => (1024, 16, 16),
        Processor::Gfx1100 | Processor::Gfx1201 => (1536, 24, 16),
    };
    let halved = u32::from(target.is_rdna() && target.wave_size == 64);
    let by_vgprs = (file >> halved) / descriptor.next_free_vgpr.next_multiple_of(step >> halved);
    let by_sgprs =
        if target.is_rdna() { most } else { 800 / descriptor.total_sgprs(target).next_multiple_of(16).max(16) };
    let waves = dispatch.waves_in_workgroup() as u64;
    let lds = lds_capacity(target.processor) << u32::from(target.is_rdna());
    let workgroups =
        (SIMDS * u64::from(most.min(by_vgprs).min(by_sgprs)) / waves).min((lds / dispatch.lds_bytes.max(1)).into());
    workgroups.max(1) * waves
}
