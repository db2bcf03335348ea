//! Most loads and stores move whole registers, in bounds, with every lane in one allocation or segment. These loops serve such
//! lanes and return them. The general way takes the rest, and finds their faults.

use wavec_isa::Erratum;

use super::address::Addresses;
use super::port::{Port, Space};
use super::width::{Width, extend};
use crate::check::Accessor;
use crate::fault::Outcome;
use crate::state::registers::lanes_in;
use crate::state::{PRIVATE_APERTURE, SHARED_APERTURE};

/// The first register of the data, and its distance from the lane's address.
type Piece = (usize, u32);

pub fn load(port: &mut Port, addresses: &Addresses, piece: Piece, width: Width, by: &Accessor) -> Outcome<u64> {
    let space = Space::of(addresses.first());
    let served = match (space, width.bytes) {
        (Space::Global, 1 | 2) if width.half.is_none() => load_narrow(port, addresses, piece.0, width),
        (Space::Global, 4) => load_global::<1>(port, addresses, piece.0),
        (Space::Global, 8) => load_global::<2>(port, addresses, piece.0),
        (Space::Global, 12) => load_global::<3>(port, addresses, piece.0),
        (Space::Global, 16) => load_global::<4>(port, addresses, piece.0),
        (_, 4 | 8 | 12 | 16) => load_local::<4>(port, addresses, piece, width, by)?,
        (Space::Lds | Space::Scratch, 1) if width.half.is_none() => load_local::<1>(port, addresses, piece, width, by)?,
        (Space::Lds | Space::Scratch, 2) if width.half.is_none() => load_local::<2>(port, addresses, piece, width, by)?,
        _ => 0,
    };
    if served != 0 {
        port.note(space);
    }
    Ok(served)
}

pub fn store(port: &mut Port, addresses: &Addresses, piece: Piece, width: Width, by: &Accessor) -> Outcome<u64> {
    let space = Space::of(addresses.first());
    let served = match (space, width.bytes) {
        (Space::Global, 4) => store_global::<1>(port, addresses, piece.0),
        (Space::Global, 8) => store_global::<2>(port, addresses, piece.0),
        (Space::Global, 12) => store_global::<3>(port, addresses, piece.0),
        (Space::Global, 16) => store_global::<4>(port, addresses, piece.0),
        (_, 4 | 8 | 12 | 16) => store_local::<4>(port, addresses, piece, width, by)?,
        _ if width.half == Some(true) => 0,
        (Space::Global, 1 | 2) => store_narrow(port, addresses, piece.0, width.bytes),
        (_, 1) => store_local::<1>(port, addresses, piece, width, by)?,
        (_, 2) => store_local::<2>(port, addresses, piece, width, by)?,
        _ => 0,
    };
    if served != 0 {
        port.note(space);
    }
    Ok(served)
}

#[inline(never)]
fn load_narrow(port: &mut Port, addresses: &Addresses, row: usize, width: Width) -> u64 {
    let Some(region) = port.memory.region(addresses.first()) else { return 0 };
    let (served, start) = (addresses.inside(region.start..region.end(), width.bytes), region.at(0, false));
    let values = &mut port.wave.registers.vector[row];
    for lane in lanes_in(served) {
        let mut dword = [0];
        start.plus((addresses.of[lane] - region.start) as usize).read(&mut dword);
        values[lane] = extend(dword[0], width.bytes, width.signed);
    }
    port.wave.shadow.define_lanes(row, 1, served);
    served
}

#[inline(never)]
fn load_global<const DWORDS: usize>(port: &mut Port, addresses: &Addresses, row: usize) -> u64 {
    let Some(region) = port.memory.region(addresses.first()) else { return 0 };
    let served = addresses.inside(region.start..region.end(), 4 * DWORDS);
    let (rows, start) = (port.wave.registers.vector.run_mut(row, DWORDS), region.at(0, false));
    let place = |lane: usize| start.plus((addresses.of[lane] - region.start) as usize);
    let mut deliver =
        |lane: usize, dwords: [u32; DWORDS]| (0..DWORDS).for_each(|index| rows[index].0[lane % 64] = dwords[index]);
    match addresses.run(served, 4 * DWORDS) {
        Some(lanes) => {
            let mut bytes = [[[0; 4]; DWORDS]; 64];
            place(lanes.start).read_bytes(bytes[lanes.clone()].as_flattened_mut().as_flattened_mut());
            lanes.for_each(|lane| deliver(lane, bytes[lane % 64].map(u32::from_le_bytes)));
        }
        None => lanes_in(served).for_each(|lane| {
            let mut dwords = [0; DWORDS];
            place(lane).read(&mut dwords);
            deliver(lane, dwords);
        }),
    }
    port.wave.shadow.define_lanes(row, DWORDS, served);
    served
}

#[inline(never)]
fn store_global<const DWORDS: usize>(port: &mut Port, addresses: &Addresses, row: usize) -> u64 {
    let (memory, wave) = (port.memory, &mut *port.wave);
    let Some(region) = memory.region(addresses.first()).filter(|region| region.writable_from == 0) else { return 0 };
    let served = addresses.inside(region.start..region.end(), 4 * DWORDS);
    // Of two lanes with one address, the later must win.
    if served != addresses.lanes || wave.shadow.lanes(row, DWORDS) & served != 0 {
        return 0;
    }
    let data = |lane: usize| std::array::from_fn(|index| wave.registers.vector[row + index][lane % 64].to_le_bytes());
    let write = |lane: usize, bytes: &[u8]| {
        memory.for_writing(region, addresses.of[lane] - region.start, bytes.len()).write(bytes)
    };
    match addresses.run(served, 4 * DWORDS) {
        Some(lanes) => {
            let bytes: [[[u8; 4]; DWORDS]; 64] = std::array::from_fn(data);
            port.changed |= write(lanes.start, bytes[lanes].as_flattened().as_flattened());
        }
        None => lanes_in(served).for_each(|lane| port.changed |= write(lane, data(lane).as_flattened())),
    }
    wave.padding.store_defined(&addresses.of, served, 4 * DWORDS as u64);
    served
}

#[inline(never)]
fn store_narrow(port: &mut Port, addresses: &Addresses, row: usize, bytes: usize) -> u64 {
    let (memory, wave) = (port.memory, &mut *port.wave);
    let Some(region) = memory.region(addresses.first()).filter(|region| region.writable_from == 0) else { return 0 };
    let served = addresses.inside(region.start..region.end(), bytes);
    let has_junk = |lane| wave.shadow.get(row, lane) << (32 - 8 * bytes) != 0;
    if served != addresses.lanes || lanes_in(wave.shadow.lanes(row, 1) & served).any(has_junk) {
        return 0;
    }
    for lane in lanes_in(served) {
        let place = memory.for_writing(region, addresses.of[lane] - region.start, bytes);
        port.changed |= place.write(&wave.registers.vector[row][lane].to_le_bytes()[..bytes]);
    }
    wave.padding.store_defined(&addresses.of, served, bytes as u64);
    served
}

/// In LDS or scratch: all the lanes or none, and the distance between their parts of the segment.
fn local_lanes(port: &Port, addresses: &Addresses, width: Width, distance: u32) -> (u64, usize) {
    let (setup, is_lds) = (port.dispatch.setup, Space::of(addresses.first()) == Space::Lds);
    let (aperture, bytes, stride) = match is_lds {
        true => (SHARED_APERTURE, setup.lds_bytes.saturating_sub(distance), 0),
        false => (PRIVATE_APERTURE, setup.scratch_bytes, setup.scratch_bytes as usize),
    };
    let served = addresses.inside(aperture..aperture + u64::from(bytes), width.bytes);
    let needs_checks = port.dispatch.races.is_replay()
        || (width.bytes > 4 && port.dispatch.kernel.target.has_erratum(Erratum::MisalignedLds));
    (if served != addresses.lanes || (is_lds && needs_checks) { 0 } else { served }, stride)
}

#[inline(never)]
fn load_local<const BYTES: usize>(
    port: &mut Port,
    addresses: &Addresses,
    (row, distance): Piece,
    width: Width,
    by: &Accessor,
) -> Outcome<u64> {
    let dwords = width.dwords();
    let ((served, stride), wave, lds) =
        (local_lanes(port, addresses, width, distance), &mut *port.wave, &mut *port.lds);
    let segment = if stride == 0 { &lds.segment } else { &wave.scratch };
    wave.shadow.define_lanes(row, dwords, served);
    for index in 0..dwords {
        let (values, mut latest, mut found) = (&mut wave.registers.vector[row + index], usize::MAX, (0, 0));
        for lane in lanes_in(served) {
            let offset = (addresses.of[lane] as u32 + distance) as usize + lane * stride + 4 * index;
            // Neighbours often read one address.
            if offset != std::mem::replace(&mut latest, offset) {
                found = segment.read(offset, BYTES);
                found = (extend(found.0, BYTES, width.signed), extend(found.1, BYTES, width.signed));
                if stride == 0 {
                    lds.history.read_short(offset, BYTES, lane, by).map_err(|stop| stop.in_lane(lane))?;
                }
            }
            values[lane] = found.0;
            if found.1 != 0 {
                wave.shadow.set(row + index, lane, found.1);
            }
        }
    }
    Ok(served)
}

#[inline(never)]
fn store_local<const BYTES: usize>(
    port: &mut Port,
    addresses: &Addresses,
    (row, distance): Piece,
    width: Width,
    by: &Accessor,
) -> Outcome<u64> {
    let dwords = width.dwords();
    let ((served, stride), wave, lds) =
        (local_lanes(port, addresses, width, distance), &mut *port.wave, &mut *port.lds);
    let segment = if stride == 0 { &mut lds.segment } else { &mut wave.scratch };
    for lane in lanes_in(served) {
        for index in 0..dwords {
            let offset = (addresses.of[lane] as u32 + distance) as usize + lane * stride + 4 * index;
            let changes = segment.write(
                offset,
                BYTES,
                wave.registers.vector[row + index][lane],
                wave.shadow.get(row + index, lane),
            );
            if stride == 0 {
                lds.history.write(offset, BYTES, changes, lane, by).map_err(|stop| stop.in_lane(lane))?;
            }
            port.changed |= changes != 0;
        }
    }
    Ok(served)
}
