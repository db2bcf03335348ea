//! The instructions of named barriers and of a cluster's barrier.

use wavec_isa::{Feature, Operation, Role};

use super::memory::Lds;
use super::wave::Wave;
use crate::fault::{FaultKind, Outcome, Stop};
use crate::load::Dispatch;
use crate::state::operands::Operands;
use crate::state::registers::{M0, SCC};

const CLUSTER_BARRIER: i16 = -3;

/// A named barrier's number is in the instruction, or else in M0 with a count of members.
#[derive(Clone, Copy, Debug)]
pub enum Meeting {
    Initialise(Option<u32>),
    Join(Option<u32>),
    Signal(Option<u32>),
    /// These two are for the barrier that the wave has joined.
    Wait,
    Leave,
    SignalCluster,
    WaitForCluster,
}

/// A wave's side of these barriers.
#[derive(Default)]
pub struct Attendance {
    /// From 1. Zero is no barrier.
    joined: usize,
    /// How many rounds it has seen end, of that barrier and of its cluster's.
    rounds: u32,
    cluster_rounds: u32,
}

impl Meeting {
    pub fn of(operands: Operands) -> Option<Meeting> {
        use Operation::*;
        let id = operands.constant(Role::Src0).or(operands.constant(Role::Simm16)).map(|id| id as i16);
        let named = id.map(|id| id as u32);
        Some(match (operands.operation(), id) {
            _ if !operands.target().has_feature(Feature::NamedBarriers) => return None,
            (S_BARRIER_SIGNAL_IMM, Some(CLUSTER_BARRIER)) => Meeting::SignalCluster,
            (S_BARRIER_WAIT, Some(CLUSTER_BARRIER)) => Meeting::WaitForCluster,
            (_, Some(..0)) => return None,
            (S_BARRIER_INIT_IMM | S_BARRIER_INIT_M0, _) => Meeting::Initialise(named),
            (S_BARRIER_JOIN_IMM | S_BARRIER_JOIN_M0, _) => Meeting::Join(named),
            (S_BARRIER_SIGNAL_IMM | S_BARRIER_SIGNAL_M0, _) => Meeting::Signal(named),
            (S_BARRIER_WAIT, _) => Meeting::Wait,
            (S_BARRIER_LEAVE, _) => Meeting::Leave,
            _ => return None,
        })
    }

    /// Whether the wave may go on.
    pub fn attend(self, wave: &mut Wave, lds: &mut Lds, dispatch: &Dispatch) -> Outcome<bool> {
        let (given, reads_m0) = match self {
            Meeting::Initialise(id) => (id, true),
            Meeting::Join(id) | Meeting::Signal(id) => (id, id.is_none()),
            Meeting::Wait | Meeting::Leave => (Some(wave.attendance.joined as u32), false),
            Meeting::SignalCluster | Meeting::WaitForCluster => return Ok(self.attend_cluster(wave, dispatch)),
        };
        if reads_m0 {
            wave.shadow.require_scalar(M0, "a barrier's number", &dispatch.program.allocation)?;
        }
        let m0 = if reads_m0 { wave.registers.scalar[M0] } else { 0 };
        let (id, members, count) = (given.unwrap_or(m0 & 31) as usize, m0 >> 16 & 0x7f, lds.barriers.len());
        // A single wave is given no barriers, and needs none.
        let id = if dispatch.waves_in_workgroup() == 1 { 0 } else { id };
        let mut null = Default::default();
        let barrier = if id == 0 { Some(&mut null) } else { lds.barriers.get_mut(id - 1) };
        let Some(barrier) = barrier else {
            let message = format!("named barrier {id} is past the {count} that the kernel's descriptor allocates");
            return Err(Stop::new(FaultKind::OutOfBounds, message));
        };
        match self {
            Meeting::Initialise(_) => barrier.reset(members),
            Meeting::Join(_) => (wave.attendance.joined, wave.attendance.rounds) = (id, barrier.rounds),
            Meeting::Signal(_) => {
                barrier.members = if members == 0 { barrier.members } else { members };
                barrier.signal();
                lds.history.meet_others(wave.progress());
            }
            Meeting::Leave => {
                barrier.leave();
                wave.attendance.joined = 0;
                wave.define(SCC, (barrier.members == 0).into());
            }
            _ => return Ok(std::mem::replace(&mut wave.attendance.rounds, barrier.rounds) != barrier.rounds || id == 0),
        }
        Ok(true)
    }

    fn attend_cluster(self, wave: &mut Wave, dispatch: &Dispatch) -> bool {
        let seen = &mut wave.attendance.cluster_rounds;
        let passes = dispatch.with_cluster_barrier(wave.workgroup, |barrier| match self {
            Meeting::WaitForCluster => std::mem::replace(seen, barrier.rounds) != barrier.rounds,
            _ => {
                barrier.signal();
                true
            }
        });
        passes.unwrap_or(true)
    }
}
