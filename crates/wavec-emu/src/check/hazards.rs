//! `hazard`: follows the ISA's rules along the path that each wave takes.
//!
//! The rules are slow to evaluate, and waves take few paths. So each state of the rules is numbered, and each step from
//! one to the next is remembered: a finite automaton, built as the kernel runs.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wavec_isa::hazard::{AllRules, Breach, Cure, Hazard, Remedy, Rigour, Step};
use wavec_isa::{Erratum, Feature, OpFlags, Target};

use crate::fault::{FaultKind, Outcome, Stop};
use crate::state::decoded::{Decoded, Touch, Touches};
use crate::state::operands::Allocation;
use crate::state::registers::SCALARS;

/// Where a wave's path has left the rules. Waves start in the default.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct HazardState(u32);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Path {
    rules: AllRules,
    /// What these miss, LLVM 22's code may break.
    llvm_rules: AllRules,
    /// On gfx11, what the last two transcendental instructions wrote. The rules do not tell a register's halves apart.
    transcendental_results: [Touches; 2],
    /// The scalar results of the instruction that left a drain owed. The rules want it at once; LLVM delays it until they are read.
    owing_results: Touches,
    /// The memory instructions that have come in a row.
    clause_length: u8,
}

const LONGEST_CHECKED_CLAUSE: u8 = 5;

impl Path {
    fn new() -> Path {
        Path {
            rules: AllRules::new(Rigour::Hardware),
            llvm_rules: AllRules::new(Rigour::Llvm22),
            transcendental_results: Default::default(),
            owing_results: Touches::new(),
            clause_length: 0,
        }
    }

    fn hazard(&self, rules: &AllRules, op: &Decoded, step: &Step, target: Target) -> Option<(Hazard, Cure)> {
        let is_read =
            |result: &Touch| op.uses.iter().any(|used| used.slot == result.slot && used.halves & result.halves != 0);
        rules.check(step, target).filter(|(hazard, _)| match hazard {
            // LLVM looks only a few instructions back, and its break before a store is no more than a precaution.
            Hazard::ReplayedClause => {
                self.clause_length < LONGEST_CHECKED_CLAUSE && !op.instruction.opcode.is(OpFlags::MAY_STORE)
            }
            Hazard::TransThenValu if target.has_feature(Feature::Interlocks) => {
                self.transcendental_results.iter().flatten().any(is_read)
            }
            Hazard::MaskReadThenWrite => self.owing_results.iter().any(is_read),
            _ => true,
        })
    }

    fn breach(&self, op: &Decoded, step: &Step, target: Target) -> Option<Breach> {
        let (hazard, cure) = self.hazard(&self.rules, op, step, target)?;
        let escapes_llvm = self.hazard(&self.llvm_rules, op, step, target).is_none();
        Some(Breach { hazard, remedy: Remedy::Insert(cure), escapes_llvm })
    }

    fn advance(&mut self, op: &Decoded, step: &Step, target: Target) {
        let opcode = op.instruction.opcode;
        if target.has_erratum(Erratum::MaskReadThenWrite) && self.rules.check(step, target).is_none() {
            self.owing_results = op.defs.iter().copied().filter(|touch| usize::from(touch.slot) < SCALARS).collect();
        }
        self.rules.advance(step, target);
        self.llvm_rules.advance(step, target);
        let is_in_clause = target.has_feature(Feature::SoftClauses) && opcode.is(OpFlags::SMEM | OpFlags::VMEM);
        self.clause_length = if is_in_clause { LONGEST_CHECKED_CLAUSE.min(self.clause_length + 1) } else { 0 };
        if target.has_erratum(Erratum::TransThenValu) && opcode.is(OpFlags::TRANS) {
            self.transcendental_results = [op.defs.clone(), self.transcendental_results[0].clone()];
        }
    }
}

impl From<Breach> for Box<Stop> {
    fn from(breach: Breach) -> Box<Stop> {
        Stop::new(FaultKind::Hazard, breach.to_string())
    }
}

const RECENT: usize = 1 << 12;

pub struct Hazards {
    target: Target,
    /// The VGPRs and AGPRs that a wave owns.
    registers: u16,
    states: Vec<Path>,
    numbers: FxHashMap<Path, HazardState>,
    steps: FxHashMap<(HazardState, u32), HazardState>,
    /// The last entry of `steps` that was used at each address, modulo the length.
    recent: Vec<((HazardState, u32), HazardState)>,
}

impl Hazards {
    pub fn new(allocation: &Allocation) -> Hazards {
        let (target, registers) = (allocation.target, (allocation.vgprs + allocation.agprs) as u16);
        let numbers = [(Path::new(), HazardState(0))].into_iter().collect();
        let recent = vec![((HazardState(0), u32::MAX), HazardState(0)); RECENT];
        Hazards { target, registers, states: vec![Path::new()], numbers, steps: FxHashMap::default(), recent }
    }

    /// `op` is the instruction at `pc`.
    #[inline]
    pub fn after(&mut self, state: HazardState, pc: u32, op: &Decoded) -> Outcome<HazardState> {
        self.remembered((state, pc), |hazards, path| hazards.follow(path, op))
    }

    /// The same for the instructions at these addresses, which always run as one.
    #[inline]
    pub fn after_all<'a>(
        &mut self,
        state: HazardState,
        addresses: Range<u32>,
        fetch: impl Fn(u32) -> Outcome<&'a Decoded>,
    ) -> Outcome<HazardState> {
        // No instruction is at an odd address.
        self.remembered((state, addresses.start + 1), |hazards, path| {
            let mut pc = addresses.start;
            while pc < addresses.end {
                let op = fetch(pc)?;
                hazards.follow(path, op)?;
                pc = op.next_pc;
            }
            Ok(())
        })
    }

    #[inline(always)]
    fn remembered(
        &mut self,
        key: (HazardState, u32),
        follow: impl FnOnce(&Hazards, &mut Path) -> Outcome,
    ) -> Outcome<HazardState> {
        let slot = key.1 as usize / 4 % RECENT;
        if self.recent[slot].0 != key {
            let known = self.steps.get(&key).copied();
            self.recent[slot] = (key, known.map_or_else(|| self.learn(key, follow), Ok)?);
        }
        Ok(self.recent[slot].1)
    }

    #[cold]
    fn learn(
        &mut self,
        key: (HazardState, u32),
        follow: impl FnOnce(&Hazards, &mut Path) -> Outcome,
    ) -> Outcome<HazardState> {
        let mut path = self.states[key.0.0 as usize].clone();
        follow(self, &mut path)?;
        let next = *self.numbers.entry(path).or_insert_with_key(|path| {
            self.states.push(path.clone());
            HazardState(self.states.len() as u32 - 1)
        });
        self.steps.insert(key, next);
        Ok(next)
    }

    fn follow(&self, path: &mut Path, op: &Decoded) -> Outcome {
        let step = Step::of(&op.instruction, self.target);
        if let Some(breach) = step.misuse(self.target, self.registers).or_else(|| path.breach(op, &step, self.target)) {
            return Err(breach.into());
        }
        path.advance(op, &step, self.target);
        Ok(())
    }
}
