//! Moves between lanes, and between the register files.

use wavec_isa::{Feature, Field, Operation, Role};

use super::{Alu, Reach};
use crate::state::operands::{OperandLocation, Operands};
use crate::state::registers::{Lanes, Registers, blend, lanes_in};

pub fn prepare(operands: Operands) -> Option<Alu> {
    use Operation::*;
    let alu = match operands.operation() {
        V_READFIRSTLANE_B32 | V_READLANE_B32 => {
            let (result, source) = (operands.scalar(Role::Vdst)?, operands.location(Role::Src0)?);
            let chosen = operands.uniform(Role::Src1);
            let alu = Alu::new(move |registers| {
                let lane =
                    chosen.map_or(registers.exec().trailing_zeros() as usize, |lane| lane.read(registers) as usize);
                registers.scalar[result] = source.read(registers, lane % registers.lanes);
            });
            return Some(alu.reaching(Reach::WholeWave));
        }
        V_WRITELANE_B32 => {
            let (row, value, lane) =
                (operands.row(Role::Vdst)?, operands.uniform(Role::Src0)?, operands.uniform(Role::Src1)?);
            Alu::new(move |registers| {
                let lane = lane.read(registers) as usize % registers.lanes;
                registers.vector[row][lane] = value.read(registers) as u32;
            })
        }
        V_SWAP_B32 | V_SWAP_B16 => swap(operands)?,
        V_PERMLANE16_SWAP_B32 => swap_rows(operands, 16)?,
        V_PERMLANE32_SWAP_B32 => swap_rows(operands, 32)?,
        V_PERMLANE64_B32 => {
            gather(operands, Role::Src0, Inactive::Read, |registers, lane| (lane ^ 32) % registers.lanes)?
        }
        V_PERMLANE16_B32 | V_PERMLANEX16_B32 | V_PERMLANE16_VAR_B32 | V_PERMLANEX16_VAR_B32 => within_rows(operands)?,
        DS_BPERMUTE_B32 | DS_BPERMUTE_FI_B32 => {
            let inactive = if operands.operation() == DS_BPERMUTE_B32 { Inactive::Zero } else { Inactive::Read };
            gather(operands, Role::Data0, inactive, addressed_lane(operands)?)?
        }
        DS_PERMUTE_B32 => {
            let (result, source, target) =
                (operands.row(Role::Vdst)?, operands.row(Role::Data0)?, addressed_lane(operands)?);
            Alu::new(move |registers| {
                let (mut values, exec) = ([0; 64], registers.exec());
                lanes_in(exec).for_each(|lane| values[target(registers, lane)] = registers.vector[source][lane]);
                blend(&mut registers.vector[result], &values, exec, registers.lanes);
            })
        }
        DS_SWIZZLE_B32 => {
            let pattern = operands.field(Field::Offset) as usize;
            gather(operands, Role::Addr, Inactive::Zero, move |_, lane| lane & 32 | swizzle(pattern, lane & 31))?
        }
        _ => return None,
    };
    Some(alu.reaching(Reach::OtherLanes))
}

/// What a lane gets from a source lane that is switched off.
#[derive(Clone, Copy, PartialEq)]
enum Inactive {
    Read,
    Zero,
    /// It keeps its old value.
    Skip,
}

fn gather(
    operands: Operands,
    source: Role,
    inactive: Inactive,
    from: impl Fn(&Registers, usize) -> usize + Send + Sync + 'static,
) -> Option<Alu> {
    let (result, source) = (operands.row(Role::Vdst)?, operands.row(source)?);
    Some(Alu::new(move |registers| {
        let (mut values, exec) = (registers.vector[result], registers.exec());
        for lane in lanes_in(exec) {
            let from = from(registers, lane);
            if exec >> from & 1 != 0 || inactive == Inactive::Read {
                values[lane] = registers.vector[source][from];
            } else if inactive == Inactive::Zero {
                values[lane] = 0;
            }
        }
        registers.vector[result] = values;
    }))
}

fn addressed_lane(operands: Operands) -> Option<impl Fn(&Registers, usize) -> usize + use<>> {
    let (row, offset, target) = (operands.row(Role::Addr)?, operands.field(Field::Offset), operands.target());
    let reach = if target.has_feature(Feature::HalfWavePermutes) { 31 } else { usize::from(target.wave_size) - 1 };
    Some(move |registers: &Registers, lane: usize| {
        lane & !reach | (registers.vector[row][lane].wrapping_add(offset) / 4) as usize & reach
    })
}

fn swizzle(pattern: usize, lane: usize) -> usize {
    let (low, middle, high) = (pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31);
    match pattern {
        0xe000.. => usize::from((lane as u8).reverse_bits() >> 3) >> low.count_ones() | lane & low,
        0xc000.. => lane & low | (lane + if high & 1 == 0 { middle } else { 32 - middle }) & !low & 31,
        0x8000.. => lane & !3 | pattern >> (2 * (lane & 3)) & 3,
        _ => (lane & low | middle) ^ high,
    }
}

fn within_rows(operands: Operands) -> Option<Alu> {
    let other_row = if matches!(operands.operation(), Operation::V_PERMLANEX16_B32 | Operation::V_PERMLANEX16_VAR_B32) {
        16
    } else {
        0
    };
    let inactive = match operands.field(Field::OpSel) & 3 {
        0 => Inactive::Skip,
        2 => Inactive::Zero,
        _ => Inactive::Read,
    };
    let selectors = [operands.location(Role::Src1)?, operands.location(Role::Src2).unwrap_or(OperandLocation::ZERO)];
    gather(operands, Role::Src0, inactive, move |registers, lane| {
        let selector = match selectors[0] {
            OperandLocation::Row(row) => registers.vector[row][lane],
            OperandLocation::Uniform(_) => selectors[lane >> 3 & 1].read(registers, lane) >> (4 * (lane & 7)),
        };
        (lane & !15 ^ other_row) | selector as usize & 15
    })
}

fn swap(operands: Operands) -> Option<Alu> {
    let rows = [operands.row(Role::Vdst)?, operands.row(Role::Src0)?];
    let mask = if operands.operation() == Operation::V_SWAP_B16 { 0xffff } else { u32::MAX };
    let shifts = [3, 0].map(|bit| 16 * u32::from(operands.bit(Field::OpSel, bit)));
    Some(Alu::new(move |registers| {
        for lane in lanes_in(registers.exec()) {
            let change =
                (registers.vector[rows[0]][lane] >> shifts[0] ^ registers.vector[rows[1]][lane] >> shifts[1]) & mask;
            registers.vector[rows[0]][lane] ^= change << shifts[0];
            registers.vector[rows[1]][lane] ^= change << shifts[1];
        }
    }))
}

/// Swaps each odd run of `distance` lanes of the first register with the run before it in the second.
fn swap_rows(operands: Operands, distance: usize) -> Option<Alu> {
    let rows = [operands.row(Role::Vdst)?, operands.row(Role::Src0)?];
    let (fetch_inactive, zero) = (operands.field(Field::FetchInactive) != 0, operands.field(Field::BoundCtrl) != 0);
    Some(Alu::new(move |registers| {
        let (old, exec) = (rows.map(|row| registers.vector[row]), registers.exec());
        for lane in lanes_in(exec) {
            let (written, from) = (usize::from(lane & distance == 0), lane ^ distance);
            if fetch_inactive || exec >> from & 1 != 0 {
                registers.vector[rows[written]][lane] = old[1 - written][from];
            } else if zero {
                registers.vector[rows[written]][lane] = 0;
            }
        }
    }))
}

/// The permutation that a DPP instruction applies to its first source.
pub struct Dpp {
    from: [Option<u8>; 64],
    /// By the row and bank masks.
    enabled: u64,
    fetch_inactive: bool,
    /// A lane with no source reads zero, rather than being switched off.
    zero: bool,
}

impl Dpp {
    pub fn new(operands: Operands) -> Option<Dpp> {
        let fetch_inactive = operands.field(Field::FetchInactive) != 0;
        if operands.instruction.is_dpp8() {
            let selectors = operands.instruction.modifiers.get(Field::Dpp8) as usize;
            let from = std::array::from_fn(|lane| Some((lane & !7 | selectors >> (3 * (lane & 7)) & 7) as u8));
            return Some(Dpp { from, enabled: u64::MAX, fetch_inactive, zero: true });
        }
        let (mut from, mut enabled) = ([None; 64], 0);
        for (lane, from) in from.iter_mut().enumerate() {
            *from = dpp_source(operands.field(Field::DppCtrl) as usize, lane)?.map(|lane| lane as u8);
            enabled |=
                u64::from(operands.bit(Field::RowMask, lane / 16) && operands.bit(Field::BankMask, lane / 4 % 4))
                    << lane;
        }
        Some(Dpp { from, enabled, fetch_inactive, zero: operands.field(Field::BoundCtrl) != 0 })
    }

    /// Returns the lanes that go on to compute.
    pub fn permute(&self, values: &mut Lanes, exec: u64) -> u64 {
        let (old, mut enabled) = (*values, self.enabled);
        for lane in lanes_in(exec) {
            let from = self.from[lane].filter(|from| self.fetch_inactive || exec >> from & 1 != 0);
            values[lane] = from.map_or(0, |from| old[usize::from(from)]);
            enabled &= !(u64::from(from.is_none() && !self.zero) << lane);
        }
        enabled
    }
}

/// `None` for a reserved control; `Some(None)` where the lane has no source.
fn dpp_source(control: usize, lane: usize) -> Option<Option<usize>> {
    let (row, column, amount) = (lane & !15, lane & 15, control & 15);
    Some(match control {
        0..=0xff => Some(lane & !3 | control >> (2 * (lane & 3)) & 3),
        0x101..=0x10f => (column + amount < 16).then_some(lane + amount),
        0x111..=0x11f => column.checked_sub(amount).map(|column| row | column),
        0x121..=0x12f => Some(row | (column + 16 - amount) & 15),
        0x130 => (lane < 63).then_some(lane + 1),
        0x134 => Some((lane + 1) % 64),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + 63) % 64),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        0x150..=0x15f => Some(row | amount),
        0x160..=0x16f => Some(lane ^ amount),
        _ => return None,
    })
}
