//! The global wave sync (GWS): counters on which the waves of all workgroups can wait, as barriers or as semaphores.

use std::sync::{Mutex, PoisonError};

use wavec_isa::Operation::{self, *};

#[derive(Clone, Copy, Default)]
struct Resource {
    /// `None` until it is set. A runtime does that in a launch of its own, so here a barrier's first wave does.
    counter: Option<u32>,
    /// Rises whenever the waiting waves are let go.
    round: u64,
}

pub struct GlobalSync(Mutex<[Resource; 64]>);

impl Default for GlobalSync {
    fn default() -> GlobalSync {
        GlobalSync(Mutex::new([Resource::default(); 64]))
    }
}

impl GlobalSync {
    /// Executes an instruction, and returns the round for whose end the wave must wait, if any. It then tries again with
    /// that round as `waiting`.
    pub fn execute(&self, operation: Operation, resource: u32, data: u32, waiting: Option<u64>) -> Option<u64> {
        let mut resources = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Resource { counter, round } = &mut resources[resource as usize % 64];
        if waiting.is_some_and(|since| since != *round) {
            return None;
        }
        let mut must_wait = false;
        *counter = match (operation, *counter) {
            (DS_GWS_INIT, _) => Some(data),
            (DS_GWS_BARRIER, _) if waiting.is_some() => return waiting,
            (DS_GWS_BARRIER, missing) => {
                let missing = missing.unwrap_or(data).checked_sub(1);
                must_wait = missing.is_some();
                *round += u64::from(!must_wait);
                missing.or(Some(data))
            }
            (DS_GWS_SEMA_P, None | Some(0)) => return Some(*round),
            (DS_GWS_SEMA_P, Some(free)) => Some(free - 1),
            (DS_GWS_SEMA_V, free) => Some(free.unwrap_or(0).wrapping_add(1)),
            (DS_GWS_SEMA_BR, free) => Some(free.unwrap_or(0).wrapping_add(data)),
            (_, unchanged) => {
                *round += 1;
                unchanged
            }
        };
        must_wait.then_some(*round)
    }
}
