//! `hazard`: follows the ISA's rules along the path that each wave takes.
//!
//! The rules are slow to evaluate, and waves take few paths. So each state of the rules is numbered, and each step from
//! one to the next is remembered: a finite automaton, built as the kernel runs.

use rustc_hash::FxHashMap;
use wavec_isa::Target;
use wavec_isa::hazard::{AllRules, Cure, Hazard, Step};

use crate::FaultKind;
use crate::fault::{Outcome, Stop};
use crate::op::Op;

/// Where a wave's path has left the rules. Waves start in the default.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct HazardState(u32);

const RECENT: usize = 1 << 12;

pub struct Hazards {
    target: Target,
    states: Vec<AllRules>,
    numbers: FxHashMap<AllRules, HazardState>,
    steps: FxHashMap<(HazardState, u32), HazardState>,
    /// The last entry of `steps` that was used at each address, modulo the length.
    recent: Vec<((HazardState, u32), HazardState)>,
}

impl Hazards {
    pub fn new(target: Target) -> Hazards {
        let numbers = [(AllRules::default(), HazardState(0))].into_iter().collect();
        let recent = vec![((HazardState(0), u32::MAX), HazardState(0)); RECENT];
        Hazards { target, states: vec![AllRules::default()], numbers, steps: FxHashMap::default(), recent }
    }

    /// `op` is the instruction at `pc`.
    #[inline]
    pub fn after(&mut self, state: HazardState, pc: u32, op: &Op) -> Outcome<HazardState> {
        let (key, slot) = ((state, pc), pc as usize / 4 % RECENT);
        if self.recent[slot].0 != key {
            let known = self.steps.get(&key).copied();
            self.recent[slot] = (key, known.map_or_else(|| self.learn(state, pc, op), Ok)?);
        }
        Ok(self.recent[slot].1)
    }

    #[cold]
    fn learn(&mut self, state: HazardState, pc: u32, op: &Op) -> Outcome<HazardState> {
        let (mut rules, step) = (self.states[state.0 as usize].clone(), Step::of(&op.instruction, self.target));
        match rules.check(&step, self.target) {
            // A clause is replayed only after a page fault, and there are none here.
            None | Some((Hazard::ReplayedClause, _)) => {}
            Some((hazard, cure)) => {
                let cure = match cure {
                    Cure::WaitStates(1) => "1 more wait state".into(),
                    Cure::WaitStates(count) => format!("{count} more wait states"),
                    Cure::Drain(operand) => format!("an s_waitcnt_depctr {operand:#x}"),
                    Cure::VectorNop => "a v_nop".into(),
                    Cure::VectorMove(_) => "a vector instruction other than v_nop".into(),
                };
                return Err(Stop::new(
                    FaultKind::Hazard,
                    format!("{}: the instruction needs {cure} before it", hazard.name()),
                ));
            }
        }
        rules.advance(&step, self.target);
        let next = *self.numbers.entry(rules).or_insert_with_key(|rules| {
            self.states.push(rules.clone());
            HazardState(self.states.len() as u32 - 1)
        });
        self.steps.insert((state, pc), next);
        Ok(next)
    }
}
