//! Moves data between vector registers and the lanes' addresses.

use smallvec::SmallVec;
use wavec_isa::Operation::*;
use wavec_isa::{Field, OpFlags, Role, Setting};

use super::Port;
use super::address::Addresses;
use super::atomic::{self, Change};
use super::atomic_functions::{Function, function_of};
use super::plain;
use super::port::Data;
use super::width::{Direction, Width, extend, movement};
use crate::check::{AccessKind, Accessor, Copier};
use crate::fault::Outcome;
use crate::state::SHARED_APERTURE;
use crate::state::operands::Operands;
use crate::state::registers::{M0, lanes_in};
use crate::timing::{Motion, Shape};

/// The first register of some data, and its distance from the lane's address. A paired LDS access has two.
type Pieces = SmallVec<[(usize, u32); 2]>;

pub enum Transfer {
    Load {
        pieces: Pieces,
        width: Width,
        /// With ECC on, a load into half a register clears the other half.
        clears_other_half: bool,
        transposed: Option<Transposition>,
    },
    Store {
        pieces: Pieces,
        width: Width,
    },
    Atomic {
        change: Change,
        bytes: usize,
        operands: [Option<usize>; 2],
        compares: bool,
        result: Option<usize>,
    },
    ToLds {
        width: Width,
        offset: u32,
    },
    /// A copy between global memory and the LDS address that each lane has in this row.
    Async {
        width: Width,
        row: usize,
        offset: u32,
        direction: Direction,
    },
}

/// How the lanes exchange elements of so many bits after a load.
#[derive(Clone, Copy)]
pub enum Transposition {
    Among16(usize),
    Among8(usize),
}

impl Transfer {
    pub fn of(operands: Operands) -> Option<Transfer> {
        let (operation, result) = (operands.operation(), operands.row(Role::Vdst));
        let (data, second) = (operands.row(Role::Vdata).or(operands.row(Role::Data0)), operands.row(Role::Data1));
        if let Some((function, number)) = function_of(operation) {
            let compares = matches!(function, Function::CompareSwap | Function::CompareStore);
            let (dwords, rows, result) = if operands.is(OpFlags::DS) {
                (operands.dwords(Role::Data0), [Some(data?), second], result)
            } else {
                // One operand holds both of the values of a compare-and-swap.
                let dwords = operands.dwords(Role::Vdata) >> usize::from(compares);
                let result = result.or(data).filter(|_| operands.is(OpFlags::ATOMIC_RETURN));
                (dwords, [data, data.filter(|_| compares).map(|row| row + dwords)], result)
            };
            let change = atomic::change(function, number, 4 * dwords)?;
            return Some(Transfer::Atomic { change, bytes: 4 * dwords, operands: rows, compares, result });
        }
        let (width, direction) = movement(operation)?;
        let is_load = direction == Direction::Load;
        if operands.instruction.opcode.implicit_defs().contains(&wavec_isa::Reg::ASYNC_COUNT) {
            return Some(Transfer::Async { width, row: result.or(data)?, offset: operands.offset() as u32, direction });
        }
        if operands.instruction.opcode.flags().is_lds_dma() {
            return is_load.then_some(Transfer::ToLds { width, offset: operands.offset() as u32 });
        }
        let first = result.or(data)?;
        let mut pieces = Pieces::from_slice(&[(first, 0)]);
        if operands.instruction.opcode.has_field(Field::Offset0) {
            let is_strided =
                matches!(operation, DS_READ2ST64_B32 | DS_READ2ST64_B64 | DS_WRITE2ST64_B32 | DS_WRITE2ST64_B64);
            let step = width.bytes as u32 * if is_strided { 64 } else { 1 };
            pieces[0].1 = step * operands.field(Field::Offset0);
            pieces.push((second.unwrap_or(first + width.dwords()), step * operands.field(Field::Offset1)));
        }
        let transposed = match operation {
            DS_READ_B64_TR_B4 => Some(Transposition::Among16(4)),
            DS_READ_B64_TR_B8 => Some(Transposition::Among16(8)),
            DS_READ_B64_TR_B16 => Some(Transposition::Among16(16)),
            GLOBAL_LOAD_TR_B64 | GLOBAL_LOAD_TR_B128 if !operands.target().has(DS_LOAD_TR8_B64) => return None,
            DS_LOAD_TR8_B64 | GLOBAL_LOAD_TR_B64 => Some(Transposition::Among8(8)),
            DS_LOAD_TR16_B128 | GLOBAL_LOAD_TR_B128 => Some(Transposition::Among8(16)),
            _ => None,
        };
        let clears_other_half = matches!(operands.target().sramecc, Setting::Any | Setting::On);
        Some(if is_load {
            Transfer::Load { pieces, width, clears_other_half, transposed }
        } else {
            Transfer::Store { pieces, width }
        })
    }

    #[inline]
    pub fn shape(&self) -> Shape {
        let (bytes, pieces, motion) = match self {
            Transfer::Load { pieces, width, .. } => (width.bytes, pieces.len(), Motion::Read),
            Transfer::Store { pieces, width } => (width.bytes, pieces.len(), Motion::Write),
            Transfer::Atomic { bytes, .. } => (*bytes, 1, Motion::Atomic),
            Transfer::Async { width, direction: Direction::Store, .. } => (width.bytes, 1, Motion::Write),
            Transfer::ToLds { width, .. } | Transfer::Async { width, .. } => (width.bytes, 1, Motion::Read),
        };
        Shape { bytes, pieces, motion }
    }

    pub fn execute(&self, port: &mut Port, addresses: &Addresses) -> Outcome {
        let kind = match self {
            Transfer::Atomic { .. } => AccessKind::Atomic,
            Transfer::ToLds { .. } | Transfer::Async { direction: Direction::Load, .. } => {
                AccessKind::FromMemory(Copier::Lanes)
            }
            _ => AccessKind::Plain,
        };
        let by = Accessor::new(port.wave.progress(), kind, &port.dispatch.races);
        let at = |lane: usize, distance: u32| match addresses.of[lane] {
            address if distance == 0 => address,
            address => SHARED_APERTURE | u64::from((address as u32).wrapping_add(distance)),
        };
        match self {
            Transfer::Load { pieces, width, clears_other_half, transposed } => {
                for &(row, distance) in pieces {
                    let rest = addresses.lanes & !plain::load(port, addresses, (row, distance), *width, &by)?;
                    for lane in lanes_in(rest) {
                        let bytes = width.within(addresses.room[lane]);
                        let data =
                            if bytes == 0 { Data::default() } else { port.read(at(lane, distance), bytes, lane, &by)? };
                        deliver(port, row, lane, &data, *width, *clears_other_half);
                    }
                }
                match *transposed {
                    Some(Transposition::Among16(bits)) => transpose(port, pieces[0].0, bits),
                    Some(Transposition::Among8(bits)) => transpose_eights(port, pieces[0].0, bits)?,
                    None => {}
                }
            }
            Transfer::Store { pieces, width } => {
                for &(row, distance) in pieces {
                    let rest = addresses.lanes & !plain::store(port, addresses, (row, distance), *width, &by)?;
                    for lane in lanes_in(rest) {
                        let (bytes, data) = (width.within(addresses.room[lane]), collect(port, row, lane, *width));
                        if bytes > 0 {
                            port.write(at(lane, distance), bytes, &data, lane, &by)?;
                        }
                    }
                }
            }
            Transfer::Atomic { change, bytes, operands, compares, result } => {
                let (width, allocation) = (Width::unsigned(*bytes), &port.dispatch.program.allocation);
                for lane in lanes_in(addresses.lanes) {
                    let mut old = Data::default();
                    if usize::from(addresses.room[lane]) >= *bytes {
                        let [first, second] =
                            operands.map(|row| row.map_or(Data::default(), |row| collect(port, row, lane, width)));
                        // A compare-and-swap of a byte or a half hands back the rest of the dword as it found it.
                        let junk = first.junk(*bytes) & second.junk(*bytes);
                        let passed_on =
                            if *compares && *bytes == 4 && junk as u32 != u32::MAX { junk as u32 } else { 0 };
                        for &row in operands.iter().flatten() {
                            let (rows, purpose) = (row..row + width.dwords(), "an atomic operation");
                            port.wave.shadow.require_rows(rows, 1 << lane, !passed_on, purpose, allocation)?;
                        }
                        let change = |old| change(old, first.low(), second.low());
                        old = port.update(at(lane, 0), *bytes, change, passed_on.into(), lane, &by)?;
                    }
                    result.iter().for_each(|&row| deliver(port, row, lane, &old, width, false));
                }
            }
            Transfer::ToLds { width, offset } => {
                port.wave.shadow.require_scalar(M0, "an address", &port.dispatch.program.allocation)?;
                let start = port.wave.registers.scalar[M0].wrapping_add(*offset);
                for lane in lanes_in(addresses.lanes) {
                    let bytes = width.within(addresses.room[lane]);
                    let mut data = if bytes == 0 { Data::default() } else { port.read(at(lane, 0), bytes, lane, &by)? };
                    data.dwords[0] = extend(data.dwords[0], width.bytes, width.signed);
                    let place = start.wrapping_add((lane * width.bytes.max(4).next_power_of_two()) as u32);
                    port.write(SHARED_APERTURE | u64::from(place), width.bytes.max(4), &data, lane, &by)?;
                }
            }
            Transfer::Async { width, row, offset, direction } => {
                let allocation = &port.dispatch.program.allocation;
                port.wave.shadow.require_rows(*row..row + 1, addresses.lanes, u32::MAX, "an address", allocation)?;
                for lane in lanes_in(addresses.lanes) {
                    let place = port.wave.registers.vector[*row][lane].wrapping_add(*offset);
                    let (global, local) = (at(lane, 0), SHARED_APERTURE | u64::from(place));
                    let (from, to) = if *direction == Direction::Load { (global, local) } else { (local, global) };
                    // Triton masks a lane's load with an address beyond any LDS, which the hardware drops.
                    if *direction == Direction::Store || place < allocation.target.max_lds_bytes() {
                        let data = port.read(from, width.bytes, lane, &by)?;
                        port.write(to, width.bytes, &data, lane, &by)?;
                    }
                }
            }
        }
        Ok(())
    }
}

#[inline]
fn deliver(port: &mut Port, row: usize, lane: usize, data: &Data, width: Width, clears_other_half: bool) {
    let wave = &mut *port.wave;
    for index in 0..width.dwords() {
        let merge = |new: u32, old: u32| {
            let (new, old) = (extend(new, width.bytes, width.signed), if clears_other_half { 0 } else { old });
            match width.half {
                None => new,
                Some(false) => new & 0xffff | old & 0xffff_0000,
                Some(true) => new << 16 | old & 0xffff,
            }
        };
        let value = &mut wave.registers.vector[row + index][lane];
        *value = merge(data.dwords[index], *value);
        wave.shadow.set(row + index, lane, merge(data.undefined[index], wave.shadow.get(row + index, lane)));
    }
}

#[inline]
fn collect(port: &Port, row: usize, lane: usize, width: Width) -> Data {
    let (mut data, shift) = (Data::default(), if width.half == Some(true) { 16 } else { 0 });
    for index in 0..width.dwords() {
        data.dwords[index] = port.wave.registers.vector[row + index][lane] >> shift;
        data.undefined[index] = port.wave.shadow.get(row + index, lane) >> shift;
    }
    data
}

/// Each 16 lanes have read a matrix that is 16 elements wide, row by row. Each gets one of its columns.
fn transpose(port: &mut Port, row: usize, bits: usize) {
    let (count, width) = (64 / bits, Width::unsigned(8));
    let loaded: [Data; 64] = std::array::from_fn(|lane| collect(port, row, lane, width));
    for lane in lanes_in(port.wave.registers.exec()) {
        let mut column = Data::default();
        for index in 0..count {
            let place = 16 * index + lane % 16;
            let (from, from_bit, to_bit) =
                (&loaded[lane / 16 * 16 + place / count], place % count * bits, index * bits);
            let element =
                |dwords: [u32; 4]| (dwords[from_bit / 32] >> (from_bit % 32) & ((1 << bits) - 1)) << (to_bit % 32);
            column.dwords[to_bit / 32] |= element(from.dwords);
            column.undefined[to_bit / 32] |= element(from.undefined);
        }
        deliver(port, row, lane, &column, width, false);
    }
}

/// Groups of eight lanes have each read a matrix of eight by eight, and each lane gets a column. For bytes, the rows of
/// two groups alternate in fours.
fn transpose_eights(port: &mut Port, row: usize, bits: usize) -> Outcome {
    if port.wave.registers.exec() != port.wave.registers.all_lanes() {
        let message = "the emulator does not model a transposing load by part of a wave";
        return Err(crate::fault::Stop::new(crate::fault::FaultKind::Unsupported, message));
    }
    let width = Width::unsigned(bits);
    let loaded: [Data; 32] = std::array::from_fn(|lane| collect(port, row, lane, width));
    for lane in 0..32 {
        let mut column = Data::default();
        for index in 0..8 {
            let from = match bits {
                8 => lane & 16 | (index & 4) << 1 | (lane & 8) >> 1 | index & 3,
                _ => lane & !7 | index,
            };
            let (from_bit, to_bit) = (lane % 8 * bits, index * bits);
            let element =
                |dwords: [u32; 4]| (dwords[from_bit / 32] >> (from_bit % 32) & ((1 << bits) - 1)) << (to_bit % 32);
            column.dwords[to_bit / 32] |= element(loaded[from].dwords);
            column.undefined[to_bit / 32] |= element(loaded[from].undefined);
        }
        deliver(port, row, lane, &column, width, false);
    }
    Ok(())
}
