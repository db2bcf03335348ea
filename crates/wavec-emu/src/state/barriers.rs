//! The barriers beside a workgroup's own: those that only some of its waves meet at, and that of its cluster.
//!
//! A wave that has to wait at one runs its instruction again on its next turn.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Default)]
pub struct Barrier {
    pub members: u32,
    signals: u32,
    /// How often it has completed.
    pub rounds: u32,
}

impl Barrier {
    pub fn reset(&mut self, members: u32) {
        (self.members, self.signals) = (members, 0);
    }

    pub fn signal(&mut self) {
        self.signals += 1;
        self.complete_if_met();
    }

    pub fn leave(&mut self) {
        self.members = self.members.saturating_sub(1);
        self.complete_if_met();
    }

    fn complete_if_met(&mut self) {
        if self.signals > 0 && self.signals == self.members {
            (self.signals, self.rounds) = (0, self.rounds + 1);
        }
    }
}

/// By the cluster's number. Its workgroups may be on different threads.
#[derive(Default)]
pub struct ClusterBarriers(Mutex<FxHashMap<u64, Barrier>>);

impl ClusterBarriers {
    /// Each of the cluster's `size` workgroups is a member until it leaves.
    pub fn with<T>(&self, cluster: u64, size: u32, act: impl FnOnce(&mut Barrier) -> T) -> T {
        let mut barriers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let barrier = barriers.entry(cluster).or_insert(Barrier { members: size, ..Barrier::default() });
        let outcome = act(barrier);
        if barrier.members == 0 {
            barriers.remove(&cluster);
        }
        outcome
    }
}
