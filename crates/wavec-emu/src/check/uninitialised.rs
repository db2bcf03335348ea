//! `uninitialised`: which bits of each register were never given a value.
//!
//! Compilers rightly compute with junk, in the spare half of a register or in lanes that a select discards, so junk is a
//! fault only when it reaches an address, a branch or global memory. To learn where it spreads, an instruction with
//! undefined inputs is run several times with other values in those bits: a bit of the result that changes is undefined.
//! That needs no rule for any instruction, and errs toward silence.

use super::status::Status;
use crate::fault::{FaultKind, Outcome, Stop};
use crate::state::decoded::Decoded;
use crate::state::operands::{Allocation, OperandLocation, Operands, Uniform};
use crate::state::registers::{EXEC, Lanes, Registers, SCALARS, lanes_in};

const PATTERNS: [u32; 3] = [0, u32::MAX, 0x5555_5555];

pub struct Shadow {
    /// For the scalar file, then each vector row.
    pub status: Vec<Status>,
    /// The undefined bits of each row; at first, all. They count only in the lanes that its status names.
    bits: Vec<Option<Box<Lanes>>>,
    enabled: bool,
}

/// A register of either kind, with a scalar in the first lane.
fn load(registers: &Registers, slot: usize) -> Lanes {
    slot.checked_sub(SCALARS).map_or_else(|| [registers.scalar[slot]; 64], |row| registers.vector[row])
}

fn store(registers: &mut Registers, slot: usize, values: &Lanes) {
    match slot.checked_sub(SCALARS) {
        Some(row) => registers.vector[row] = *values,
        None => registers.scalar[slot] = values[0],
    }
}

impl Shadow {
    pub fn new(rows: usize, enabled: bool, starts_defined: bool) -> Shadow {
        let status = |slot: usize| {
            let undefined = if !enabled || starts_defined {
                0
            } else if slot < SCALARS {
                u32::MAX.into()
            } else {
                u64::MAX
            };
            Status { undefined, pending: 0 }
        };
        Shadow { status: (0..SCALARS + rows).map(status).collect(), bits: vec![None; rows], enabled }
    }

    /// The lanes in which any of these rows has undefined bits.
    #[inline]
    pub fn lanes(&self, row: usize, dwords: usize) -> u64 {
        self.status[SCALARS + row..][..dwords].iter().fold(0, |lanes, status| lanes | status.undefined)
    }

    #[inline]
    pub fn get(&self, row: usize, lane: usize) -> u32 {
        let bits = || self.bits[row].as_ref().map_or(u32::MAX, |bits| bits[lane]);
        if self.status[SCALARS + row].undefined >> lane & 1 != 0 { bits() } else { 0 }
    }

    fn bits_mut(&mut self, row: usize) -> &mut Lanes {
        self.bits[row].get_or_insert_with(|| Box::new([u32::MAX; 64]))
    }

    #[inline]
    pub fn set(&mut self, row: usize, lane: usize, bits: u32) {
        let lanes = &mut self.status[SCALARS + row].undefined;
        *lanes &= !(1 << lane);
        if bits != 0 && self.enabled {
            *lanes |= 1 << lane;
            self.bits_mut(row)[lane] = bits;
        }
    }

    #[inline]
    pub fn define_lanes(&mut self, row: usize, dwords: usize, lanes: u64) {
        self.status[SCALARS + row..][..dwords].iter_mut().for_each(|status| status.undefined &= !lanes);
    }

    fn undefined_bits(&self, slot: usize) -> Lanes {
        match slot.checked_sub(SCALARS) {
            Some(row) => std::array::from_fn(|lane| self.get(row, lane)),
            None => [self.status[slot].undefined as u32; 64],
        }
    }

    /// Executes an instruction that has undefined inputs.
    #[cold]
    pub fn execute(
        &mut self,
        op: &Decoded,
        run: &dyn Fn(&mut Registers),
        compares: bool,
        registers: &mut Registers,
        allocation: &Allocation,
    ) -> Outcome {
        let slots = || op.uses.iter().chain(&op.defs).map(|touch| usize::from(touch.slot));
        let before: Vec<(usize, Lanes, Lanes)> =
            slots().map(|slot| (slot, load(registers, slot), self.undefined_bits(slot))).collect();
        let (mode, matching) =
            (registers.mode, if compares { self.defined_source(op, registers, allocation) } else { None });
        let mut least = vec![[u32::MAX; 64]; op.defs.len()];
        let mut most = vec![[0; 64]; op.defs.len()];
        // The last run, with the bits as they are, is the one that counts.
        for trial in PATTERNS.map(|pattern| [pattern; 64]).into_iter().chain(matching).map(Some).chain([None]) {
            registers.mode = mode;
            for (slot, values, undefined) in &before {
                let junk = trial.as_ref().unwrap_or(values);
                store(
                    registers,
                    *slot,
                    &std::array::from_fn(|lane| values[lane] & !undefined[lane] | junk[lane] & undefined[lane]),
                );
            }
            run(registers);
            for (index, touch) in op.defs.iter().enumerate() {
                let result = load(registers, touch.slot.into());
                least[index].iter_mut().zip(result).for_each(|(least, value)| *least &= value);
                most[index].iter_mut().zip(result).for_each(|(most, value)| *most |= value);
            }
        }
        for ((touch, least), most) in op.defs.iter().zip(least).zip(most) {
            let (slot, varying): (usize, Lanes) =
                (touch.slot.into(), std::array::from_fn(|lane| least[lane] ^ most[lane]));
            self.status[slot].undefined = match slot.checked_sub(SCALARS) {
                Some(row) => {
                    *self.bits_mut(row) = varying;
                    (0..64).fold(0, |lanes, lane| lanes | u64::from(varying[lane] != 0) << lane)
                }
                None => varying[0].into(),
            };
        }
        match lanes_in(self.mask(EXEC) & registers.all_lanes()).next() {
            Some(lane) => {
                Err(Stop::new(FaultKind::Uninitialised, "a value that was never written decides a branch")
                    .in_lane(lane))
            }
            None => Ok(()),
        }
    }

    /// The defined side of a compare: junk hardly ever equals it unless it is made to.
    fn defined_source(&self, op: &Decoded, registers: &Registers, allocation: &Allocation) -> Option<Lanes> {
        let operands = Operands { instruction: &op.instruction, allocation };
        let is_defined = |location: &OperandLocation| match *location {
            OperandLocation::Row(row) => self.lanes(row, 1) & registers.exec() == 0,
            OperandLocation::Uniform(Uniform::Dword(index) | Uniform::Pair(index)) => self.status[index].undefined == 0,
            OperandLocation::Uniform(_) => true,
        };
        let indices = op.instruction.opcode.def_count()..op.instruction.operands().len();
        let location = indices.map(|index| operands.location_at(index)).find(is_defined)?;
        Some(std::array::from_fn(|lane| location.read(registers, lane)))
    }

    fn mask(&self, index: usize) -> u64 {
        self.status[index].undefined | self.status[index + 1].undefined << 32
    }

    /// `purpose` completes "reaches ...".
    pub fn require_scalar(&self, index: usize, purpose: &str, allocation: &Allocation) -> Outcome {
        self.require_bits(index, u32::MAX, purpose, allocation)
    }

    pub fn require_bits(&self, index: usize, bits: u32, purpose: &str, allocation: &Allocation) -> Outcome {
        if self.status[index].undefined as u32 & bits == 0 {
            Ok(())
        } else {
            Err(never_written(allocation, index, purpose))
        }
    }

    pub fn require_uniform(&self, uniform: Uniform, purpose: &str, allocation: &Allocation) -> Outcome {
        match uniform {
            Uniform::Dword(index) => self.require_scalar(index, purpose, allocation),
            Uniform::Pair(index) => {
                (index..index + 2).try_for_each(|index| self.require_scalar(index, purpose, allocation))
            }
            _ => Ok(()),
        }
    }

    /// `bits` are those of each dword that matter.
    pub fn require_rows(
        &self,
        rows: std::ops::Range<usize>,
        lanes: u64,
        bits: u32,
        purpose: &str,
        allocation: &Allocation,
    ) -> Outcome {
        for row in rows {
            if let Some(lane) = lanes_in(self.lanes(row, 1) & lanes).find(|&lane| self.get(row, lane) & bits != 0) {
                return Err(never_written(allocation, SCALARS + row, purpose).in_lane(lane));
            }
        }
        Ok(())
    }

    #[cold]
    pub fn require_for_branch(&self, condition: Uniform, registers: &Registers, allocation: &Allocation) -> Outcome {
        match condition {
            Uniform::IsZero(index) => {
                // One lane that is surely set settles it.
                let is_settled = registers.mask(index) & !self.mask(index) != 0;
                if is_settled { Ok(()) } else { Err(never_written(allocation, index, "a branch")) }
            }
            _ => self.require_uniform(condition, "a branch", allocation),
        }
    }
}

#[cold]
fn never_written(allocation: &Allocation, slot: usize, purpose: &str) -> Box<Stop> {
    Stop::new(
        FaultKind::Uninitialised,
        format!("{} holds bits that were never written, and reaches {purpose}", allocation.name(slot)),
    )
}
