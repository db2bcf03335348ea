//! How the resident waves share the units, and so how long a launch takes.

use wavec_isa::Footprint;

use super::clock::Clock;
use super::cost::{UNITS, Unit};
use crate::load::Dispatch;

const SIMDS: u64 = 4;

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
    let footprint = Footprint {
        waves: dispatch.waves_in_workgroup() as u32,
        vgprs: descriptor.next_free_vgpr,
        sgprs: descriptor.total_sgprs(target),
        lds_bytes: dispatch.lds_bytes,
    };
    // Only whole workgroups are resident.
    let waves = u64::from(footprint.waves);
    (SIMDS * u64::from(target.occupancy(footprint)) / waves).max(1) * waves
}
