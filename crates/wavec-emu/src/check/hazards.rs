//! `hazard`: follows the ISA's rules along the path that each wave takes.
//!
//! The rules are slow to evaluate, and waves take few paths. So each state of the rules is numbered, and each step from
//! one to the next is remembered: a finite automaton, built as the kernel runs.

use rustc_hash::FxHashMap;
use wavec_isa::hazard::{AllRules, Cure, Hazard, Step};
use wavec_isa::{Generation, OpFlags, Operation, Target};

use crate::FaultKind;
use crate::fault::{Outcome, Stop};
use crate::op::{Op, Touch, Touches};
use crate::registers::SCALARS;

/// Where a wave's path has left the rules. Waves start in the default.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct HazardState(u32);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Path {
    rules: AllRules,
    /// On gfx11, what the last two transcendental instructions wrote. The rules do not tell a register's halves apart.
    transcendental_results: [Touches; 2],
    /// The scalar results of the instruction that left a drain owed. The rules want it at once; LLVM delays it until they are read.
    owing_results: Touches,
    /// The memory instructions that have come in a row.
    clause_length: u8,
}

const LONGEST_CHECKED_CLAUSE: u8 = 5;

impl Path {
    fn hazard(&self, op: &Op, step: &Step, target: Target) -> Option<(Hazard, Cure)> {
        let is_read =
            |result: &Touch| op.uses.iter().any(|used| used.slot == result.slot && used.halves & result.halves != 0);
        self.rules.check(step, target).filter(|(hazard, _)| match hazard {
            // LLVM looks only a few instructions back, and its break before a store is no more than a precaution.
            Hazard::ReplayedClause => {
                self.clause_length < LONGEST_CHECKED_CLAUSE && !op.instruction.opcode.is(OpFlags::MAY_STORE)
            }
            // LLVM's cure rests on all the paths to an instruction, so along any one its code can break this rule.
            Hazard::SgprReadThenWrite => false,
            Hazard::TransThenValu if target.is_rdna() => self.transcendental_results.iter().flatten().any(is_read),
            Hazard::MaskReadThenWrite => self.owing_results.iter().any(is_read),
            _ => true,
        })
    }

    fn advance(&mut self, op: &Op, step: &Step, target: Target) {
        let (opcode, generation) = (op.instruction.opcode, target.generation());
        // LLVM follows the rules only within a function, and its code is to pass.
        if opcode.is(OpFlags::CALL) || opcode.operation() == Operation::S_SETPC_B64 {
            *self = Path::default();
            return;
        }
        if generation == Generation::Gfx11 && target.wave_size == 64 && self.rules.check(step, target).is_none() {
            self.owing_results = op.defs.iter().copied().filter(|touch| usize::from(touch.slot) < SCALARS).collect();
        }
        self.rules.advance(step, target);
        let is_in_clause = generation == Generation::Gfx9 && opcode.is(OpFlags::SMEM | OpFlags::VMEM);
        self.clause_length = if is_in_clause { LONGEST_CHECKED_CLAUSE.min(self.clause_length + 1) } else { 0 };
        if generation == Generation::Gfx11 && opcode.is(OpFlags::TRANS) {
            self.transcendental_results = [op.defs.clone(), self.transcendental_results[0].clone()];
        }
    }
}

const RECENT: usize = 1 << 12;

pub struct Hazards {
    target: Target,
    states: Vec<Path>,
    numbers: FxHashMap<Path, HazardState>,
    steps: FxHashMap<(HazardState, u32), HazardState>,
    /// The last entry of `steps` that was used at each address, modulo the length.
    recent: Vec<((HazardState, u32), HazardState)>,
}

impl Hazards {
    pub fn new(target: Target) -> Hazards {
        let numbers = [(Path::default(), HazardState(0))].into_iter().collect();
        let recent = vec![((HazardState(0), u32::MAX), HazardState(0)); RECENT];
        Hazards { target, states: vec![Path::default()], numbers, steps: FxHashMap::default(), recent }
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
        let (mut path, step) = (self.states[state.0 as usize].clone(), Step::of(&op.instruction, self.target));
        if let Some((hazard, cure)) = path.hazard(op, &step, self.target) {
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
        path.advance(op, &step, self.target);
        let next = *self.numbers.entry(path).or_insert_with_key(|path| {
            self.states.push(path.clone());
            HazardState(self.states.len() as u32 - 1)
        });
        self.steps.insert((state, pc), next);
        Ok(next)
    }
}
