//! The address that each lane of a vector memory instruction names.

use std::ops::Range;

use wavec_isa::Operation::*;
use wavec_isa::hazard::{Breach, Hazard, Remedy};
use wavec_isa::{Erratum, Feature, Field, Form, OpFlags, Reg, Role, Target, cache};

use super::Port;
use super::port::Space;
use crate::fault::{FaultKind, Outcome, Stop};
use crate::simd::vectorised;
use crate::state::operands::{Operands, Uniform};
use crate::state::registers::{HIDDEN_FLAT_SCRATCH, M0, lanes_in};
use crate::state::{FLAT_SCRATCH_BASE, PRIVATE_APERTURE, SCRATCH_BASE, SHARED_APERTURE};
use crate::timing::{Shape, Traffic};

const PURPOSE: &str = "an address";
const ADD_LANE_ID: u32 = 1 << 23;
/// An address in no buffer and no aperture.
const NOWHERE: u64 = 1 << 63;

pub struct Addresses {
    pub lanes: u64,
    pub of: [u64; 64],
    /// How many bytes from there lie within a buffer descriptor's range. Loads give zero for the rest; stores drop it.
    pub room: [u8; 64],
}

impl Addresses {
    pub fn new(lanes: u64) -> Addresses {
        Addresses { lanes, of: [0; 64], room: [u8::MAX; 64] }
    }

    pub fn first(&self) -> u64 {
        self.of[self.lanes.trailing_zeros() as usize % 64]
    }

    /// The lanes that have this many bytes within the range, and within their descriptor's.
    #[inline]
    pub fn inside(&self, range: Range<u64>, bytes: usize) -> u64 {
        let Some(last) = (range.end - range.start).checked_sub(bytes as u64) else { return 0 };
        let mut lanes = 0;
        vectorised(
            #[inline(always)]
            || {
                for (lane, (address, &room)) in self.of.iter().zip(&self.room).enumerate() {
                    lanes |=
                        u64::from((address.wrapping_sub(range.start) <= last) & (usize::from(room) >= bytes)) << lane;
                }
            },
        );
        lanes & self.lanes
    }

    /// The lanes as a range, if they are one, and each one's bytes follow those of the one before.
    #[inline]
    pub fn run(&self, lanes: u64, bytes: usize) -> Option<Range<usize>> {
        let range = lanes.trailing_zeros() as usize..64 - lanes.leading_zeros() as usize;
        let own = self.of.get(range.clone()).filter(|own| own.len() == lanes.count_ones() as usize)?;
        let mut gaps = 0;
        vectorised(
            #[inline(always)]
            || gaps = own.iter().zip(&own[1..]).fold(0, |gaps, (a, b)| gaps | b.wrapping_sub(*a) ^ bytes as u64),
        );
        (gaps == 0).then_some(range)
    }

    /// Adds the access to the wave's trace. Lanes past the range of a descriptor reach no memory.
    #[inline]
    pub fn note(&self, port: &mut Port, shape: Shape) {
        if port.wave.trace.is_recording() {
            let mut lanes = self.lanes;
            if self.room.contains(&0) {
                lanes = lanes_in(lanes).filter(|&lane| self.room[lane] != 0).map(|lane| 1 << lane).sum();
            }
            port.wave.trace.note_access(Traffic::of(&self.of, lanes, shape, port.dispatch.kernel.target));
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Lds,
    Global,
    Flat,
    Scratch,
    Buffer { descriptor: usize, has_index: bool, has_offset: bool },
}

pub struct Addressing {
    kind: Kind,
    row: usize,
    /// How many rows the vector part has: none, one or two.
    dwords: usize,
    scalar: Uniform,
    offset: i64,
    /// Each lane adds four times its number.
    adds_lane_id: bool,
    /// Where the vector part is one dword with a sign, the bytes that it counts in.
    signed_unit: Option<i64>,
}

/// A buffer's descriptor on gfx1250.
pub struct LongBuffer {
    pub base: u64,
    pub size: u64,
    pub stride: u64,
    stride_scale: u64,
    is_swizzled: bool,
    ends_at_stride: bool,
}

impl LongBuffer {
    pub fn of(words: [u32; 4]) -> LongBuffer {
        let all = words.iter().rfold(0, |all, &word| all << 32 | u128::from(word));
        let field = |first: u32, bits: u32| (all >> first) as u64 & ((1 << bits) - 1);
        LongBuffer {
            base: field(0, 57),
            size: field(57, 45),
            stride: field(108, 14),
            stride_scale: [1, 4, 8, 32][field(122, 2) as usize],
            is_swizzled: field(124, 1) != 0,
            ends_at_stride: field(125, 1) != 0,
        }
    }

    fn locate(&self, index: u64, offset: u64) -> (u64, u32) {
        // Swizzled records go in groups, whose members take turns with an element each.
        const GROUP: u64 = 32;
        const ELEMENT: u64 = 16;
        let stride = self.stride * self.stride_scale;
        let total = match self.is_swizzled {
            true => {
                (index / GROUP * stride + offset / ELEMENT * ELEMENT) * GROUP
                    + index % GROUP * ELEMENT
                    + offset % ELEMENT
            }
            false => index * stride + offset,
        };
        let in_record = if self.ends_at_stride { stride.saturating_sub(offset) } else { u32::MAX.into() };
        let address = self.base + total;
        let room = self.size.saturating_sub(total).min(in_record) as u32;
        (if address >> 48 == 0 { address } else { address | NOWHERE }, room)
    }
}

/// The descriptor that a runtime passes for scratch: swizzled a dword at a time, across one wave.
pub fn scratch_descriptor(target: Target) -> [u32; 4] {
    let index_stride = if target.wave_size == 64 { 3 } else { 2 };
    [SCRATCH_BASE as u32, (SCRATCH_BASE >> 32) as u32 | 1 << 31, u32::MAX, ADD_LANE_ID | index_stride << 21]
}

impl Addressing {
    pub fn of(operands: Operands) -> Option<Addressing> {
        let kind = if operands.is(OpFlags::DS) && operands.field(Field::Gds) == 0 {
            Kind::Lds
        } else if operands.is(OpFlags::GLOBAL) {
            Kind::Global
        } else if operands.is(OpFlags::FLAT) {
            Kind::Flat
        } else if operands.is(OpFlags::SCRATCH) {
            Kind::Scratch
        } else {
            let form = operands.instruction.opcode.form();
            let has_index = matches!(form, Form::Idxen | Form::IdxenRtn | Form::Bothen | Form::BothenRtn);
            let has_offset = matches!(form, Form::Offen | Form::OffenRtn | Form::Bothen | Form::BothenRtn);
            Kind::Buffer { descriptor: operands.scalar(Role::Srsrc)?, has_index, has_offset }
        };
        let role = if kind == Kind::Lds { Role::Addr } else { Role::Vaddr };
        let adds_lane_id = matches!(
            operands.operation(),
            DS_READ_ADDTID_B32 | DS_WRITE_ADDTID_B32 | GLOBAL_LOAD_DWORD_ADDTID | GLOBAL_STORE_DWORD_ADDTID
        );
        let implied = if kind == Kind::Lds && adds_lane_id { Uniform::Dword(M0) } else { Uniform::Constant(0) };
        Some(Addressing {
            kind,
            row: operands.row(role).unwrap_or(0),
            dwords: operands.dwords(role),
            scalar: operands.uniform(Role::Saddr).or(operands.uniform(Role::Soffset)).unwrap_or(implied),
            offset: operands.offset(),
            adds_lane_id,
            signed_unit: None,
        })
    }

    /// For an access of so many bytes.
    pub fn scaled(self, operands: Operands, bytes: usize) -> Addressing {
        let is_signed = operands.target().has_feature(Feature::SignedVectorOffsets)
            && self.dwords == 1
            && matches!(self.kind, Kind::Global | Kind::Flat | Kind::Scratch);
        let unit = if operands.field(Field::CachePolicy) & cache::SCALE_OFFSET != 0 { bytes as i64 } else { 1 };
        Addressing { signed_unit: is_signed.then_some(unit), ..self }
    }

    pub fn resolve(&self, port: &Port, addresses: &mut Addresses) -> Outcome {
        let (wave, allocation) = (&*port.wave, &port.dispatch.program.allocation);
        wave.shadow.require_uniform(self.scalar, PURPOSE, allocation)?;
        wave.shadow.require_rows(self.row..self.row + self.dwords, addresses.lanes, u32::MAX, PURPOSE, allocation)?;
        let (registers, scalar) = (&wave.registers, self.scalar.read(&wave.registers));
        let places = &mut addresses.of[..64 - addresses.lanes.leading_zeros() as usize];
        vectorised(
            #[inline(always)]
            || {
                for dword in 0..self.dwords {
                    let parts = places.iter_mut().zip(&registers.vector[self.row + dword]);
                    parts.for_each(|(address, &part)| *address |= u64::from(part) << (32 * dword));
                }
            },
        );
        if let Some(unit) = self.signed_unit {
            each(places, |address| (i64::from(address as i32) * unit) as u64);
        }
        if self.adds_lane_id {
            (0..).zip(&mut *places).for_each(|(lane, address)| *address = 4 * lane);
        }
        let displacement = scalar.wrapping_add_signed(self.offset);
        match self.kind {
            Kind::Lds => each(places, |address| SHARED_APERTURE | address.wrapping_add(displacement) & 0xffff_ffff),
            Kind::Global => each(places, |address| match address.wrapping_add(displacement) {
                sum if sum >> 48 == 0 => sum,
                sum => sum | NOWHERE,
            }),
            Kind::Scratch => {
                check_flat_scratch(port)?;
                let has_both_parts = self.dwords > 0 && !matches!(self.scalar, Uniform::Constant(_));
                if has_both_parts && allocation.target.has_erratum(Erratum::ScratchAddressCarry) {
                    check_low_bits(port, self.row, displacement, addresses.lanes)?;
                }
                // Otherwise the hardware takes the registers as unsigned, and their sum does not wrap.
                let wraps = allocation.target.has_feature(Feature::SignedScratchAddresses);
                each(places, |address| match address.wrapping_add(displacement) {
                    sum if wraps || sum >> 32 == 0 => PRIVATE_APERTURE | sum & 0xffff_ffff,
                    _ => PRIVATE_APERTURE | 0xffff_ffff,
                });
            }
            Kind::Flat if allocation.target.has_feature(Feature::GlobalScratch) => {
                for lane in lanes_in(addresses.lanes) {
                    places[lane] = with_global_scratch(places[lane].wrapping_add(displacement), lane)?;
                }
            }
            Kind::Flat => {
                for lane in lanes_in(addresses.lanes) {
                    let (base, sum) = (places[lane], places[lane].wrapping_add(displacement));
                    if Space::of(base) != Space::of(sum) {
                        let message =
                            format!("the base {base:#x} chooses the aperture, but with its offset it lies in another");
                        return Err(Stop::new(FaultKind::OutOfBounds, message).in_lane(lane));
                    } else if Space::of(sum) == Space::Scratch {
                        check_flat_scratch(port)?;
                    }
                    places[lane] = sum;
                }
            }
            Kind::Buffer { descriptor, has_index, has_offset } => {
                (descriptor..descriptor + 4)
                    .try_for_each(|index| wave.shadow.require_scalar(index, PURPOSE, allocation))?;
                let words = std::array::from_fn(|index| registers.scalar[descriptor + index]);
                for lane in lanes_in(addresses.lanes) {
                    let index = has_index.then_some(places[lane] as u32);
                    let offset = if has_offset { (places[lane] >> if has_index { 32 } else { 0 }) as u32 } else { 0 };
                    let (address, room) =
                        in_buffer(port, words, index, offset.wrapping_add(self.offset as u32), scalar as u32)?;
                    (places[lane], addresses.room[lane]) = (address, room.min(u8::MAX.into()) as u8);
                }
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn each(addresses: &mut [u64], place: impl Fn(u64) -> u64) {
    vectorised(
        #[inline(always)]
        || addresses.iter_mut().for_each(|address| *address = place(*address)),
    );
}

/// A flat address, with scratch moved to the aperture that it has on other targets.
fn with_global_scratch(address: u64, lane: usize) -> Outcome<u64> {
    const LANE_SHIFT: u32 = 52;
    if (address ^ FLAT_SCRATCH_BASE) >> 58 != 0 {
        return Ok(if Space::of(address) == Space::Scratch { address | NOWHERE } else { address });
    } else if (address >> LANE_SHIFT & 63) as usize != lane {
        let message = "the emulator does not model an access to another lane's scratch";
        return Err(Stop::new(FaultKind::Unsupported, message).in_lane(lane));
    }
    let offset = address.wrapping_sub(FLAT_SCRATCH_BASE + ((lane as u64) << LANE_SHIFT));
    Ok(PRIVATE_APERTURE | offset.min(u32::MAX.into()))
}

fn check_flat_scratch(port: &Port) -> Outcome {
    let target = port.dispatch.kernel.target;
    let index =
        if !target.has_feature(Feature::PooledSgprs) { HIDDEN_FLAT_SCRATCH } else { Reg::FLAT_SCRATCH_LO.0.into() };
    if target.has_feature(Feature::ArchitectedScratch) || port.wave.registers.pair(index) == port.wave.scratch_address {
        return Ok(());
    }
    Err(Stop::new(FaultKind::OutOfBounds, "flat_scratch does not hold the address of this wave's scratch"))
}

/// The address, and the bytes from there that are in range.
#[inline(always)]
fn in_buffer(port: &Port, words: [u32; 4], index: Option<u32>, offset: u32, scalar_offset: u32) -> Outcome<(u64, u32)> {
    let target = port.dispatch.kernel.target;
    if target.has_feature(Feature::LongBuffers) {
        return Ok(
            LongBuffer::of(words).locate(index.unwrap_or(0).into(), u64::from(offset) + u64::from(scalar_offset))
        );
    }
    let base = u64::from(words[0]) | u64::from(words[1] & 0xffff) << 32;
    let (stride, records) = (words[1] >> 16 & 0x3fff, words[2]);
    if words[3] & ADD_LANE_ID != 0 || words[1] >> 31 != 0 {
        // The scalar offset is not swizzled, so it counts the bytes of the whole wave.
        let lanes = u64::from(target.wave_size);
        let for_wave = (base + u64::from(scalar_offset)).wrapping_sub(port.wave.scratch_address);
        if words[3] & ADD_LANE_ID == 0 || index.is_some() {
            return Err(Stop::new(FaultKind::Unsupported, "the emulator models no swizzled buffer but scratch"));
        } else if for_wave >> 32 != 0 || !for_wave.is_multiple_of(4 * lanes) {
            return Err(Stop::new(
                FaultKind::OutOfBounds,
                "the descriptor and scalar offset name no row of this wave's scratch",
            ));
        }
        return Ok((PRIVATE_APERTURE | u64::from(offset.wrapping_add((for_wave / lanes) as u32)), u32::MAX));
    }
    let all_if = |in_range: bool| if in_range { u32::MAX } else { 0 };
    let record = index.unwrap_or(0);
    let room = match words[3] >> 28 & 3 {
        _ if !target.has_feature(Feature::BufferBoundsModes) && stride != 0 && index.is_some() => {
            all_if(record < records)
        }
        _ if !target.has_feature(Feature::BufferBoundsModes) => records.saturating_sub(offset),
        0 => all_if(record < records) & stride.saturating_sub(offset),
        1 => all_if(record < records),
        2 => all_if(records != 0),
        _ => records.saturating_sub(scalar_offset).saturating_sub(offset),
    };
    let address = base + u64::from(scalar_offset) + u64::from(offset) + u64::from(record) * u64::from(stride);
    Ok((address & ((1 << 48) - 1), room))
}

fn check_low_bits(port: &Port, row: usize, displacement: u64, lanes: u64) -> Outcome {
    let carries = |&lane: &usize| u64::from(port.wave.registers.vector[row][lane] & 3) + (displacement & 3) > 3;
    let Some(lane) = lanes_in(lanes).find(carries).filter(|_| port.dispatch.launch.checks.hazards) else {
        return Ok(());
    };
    let remedy = Remedy::Rewrite("the vector and scalar parts of the address must not carry out of their two low bits");
    Err(Box::<Stop>::from(Breach { hazard: Hazard::ScratchAddressCarry, remedy, escapes_llvm: false }).in_lane(lane))
}
