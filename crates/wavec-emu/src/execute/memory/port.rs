//! One lane's access to a flat address, with its checks.

use wavec_isa::hazard::{Breach, Hazard, Remedy};
use wavec_isa::{Erratum, Feature};

use super::Lds;
use crate::check::{Accessor, Queues, never_written};
use crate::execute::wave::Wave;
use crate::fault::{FaultKind, Outcome, Stop};
use crate::load::Dispatch;
use crate::state::global::Global;
use crate::state::{PRIVATE_APERTURE, SHARED_APERTURE};

pub struct Port<'a> {
    pub dispatch: &'a Dispatch<'a>,
    pub memory: &'a Global,
    pub wave: &'a mut Wave,
    pub lds: &'a mut Lds,
    /// A store changed memory.
    pub changed: bool,
    /// The memories that the lanes named.
    pub spaces: Queues,
}

/// Up to sixteen bytes, and which of their bits are undefined.
#[derive(Clone, Copy, Default)]
pub struct Data {
    pub dwords: [u32; 4],
    pub undefined: [u32; 4],
}

impl Data {
    pub fn low(&self) -> u64 {
        u64::from(self.dwords[0]) | u64::from(self.dwords[1]) << 32
    }

    /// The undefined bits of the first bytes.
    #[inline]
    pub fn junk(&self, bytes: usize) -> u128 {
        self.undefined.iter().rfold(0, |bits, &dword| bits << 32 | u128::from(dword)) & u128::MAX >> (128 - 8 * bytes)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Global,
    Lds,
    Scratch,
}

impl Space {
    #[inline]
    pub fn of(address: u64) -> Space {
        match address & !0xffff_ffff {
            SHARED_APERTURE => Space::Lds,
            PRIVATE_APERTURE => Space::Scratch,
            _ => Space::Global,
        }
    }
}

impl Port<'_> {
    /// Faults, unless the bounds check is off.
    #[cold]
    pub fn out_of_bounds(&self, address: u64, bytes: usize, writes: bool, lane: Option<usize>) -> Outcome {
        let (offset, verb) = (address as u32, if writes { "write" } else { "read" });
        let place = match Space::of(address) {
            Space::Global => format!("{address:#x}, {}", self.memory.describe(address, writes)),
            Space::Lds => {
                format!("LDS address {offset:#x}, and the workgroup has {} bytes", self.dispatch.setup.lds_bytes)
            }
            Space::Scratch => {
                format!("scratch address {offset:#x}, and a lane has {} bytes", self.dispatch.setup.scratch_bytes)
            }
        };
        let mut stop = Stop::new(FaultKind::OutOfBounds, format!("a {verb} of {bytes} bytes at {place}"));
        stop.lane = lane;
        if self.dispatch.launch.checks.bounds { Err(stop) } else { Ok(()) }
    }

    /// The offset in its segment of an address in LDS or scratch.
    #[inline]
    fn local_offset(&self, address: u64, bytes: usize, lane: usize) -> Option<usize> {
        let (start, length) = match Space::of(address) {
            Space::Lds => (0, self.dispatch.setup.lds_bytes as usize),
            _ => (lane * self.dispatch.setup.scratch_bytes as usize, self.dispatch.setup.scratch_bytes as usize),
        };
        (address as u32 as usize + bytes <= length).then_some(start + address as u32 as usize)
    }

    #[inline]
    fn check_alignment(&self, address: u64, bytes: usize, lane: usize) -> Outcome {
        let is_faulty = bytes > 4
            && self.dispatch.kernel.target.has_erratum(Erratum::MisalignedLds)
            && Space::of(address) == Space::Lds
            && !address.is_multiple_of(bytes.next_power_of_two() as u64);
        if !(is_faulty && self.dispatch.launch.checks.hazards) {
            return Ok(());
        }
        let remedy = Remedy::Rewrite("an access of several dwords to LDS needs their whole alignment");
        Err(Box::<Stop>::from(Breach { hazard: Hazard::MisalignedLds, remedy, escapes_llvm: false }).in_lane(lane))
    }

    #[inline]
    pub fn note(&mut self, space: Space) {
        self.spaces = self.spaces.with(if space == Space::Lds { Queues::LDS } else { Queues::VECTOR_MEMORY });
    }

    #[inline]
    pub fn read(&mut self, address: u64, bytes: usize, lane: usize, by: &Accessor) -> Outcome<Data> {
        let (mut data, space) = (Data::default(), Space::of(address));
        self.note(space);
        if space == Space::Global {
            match self.memory.locate(address, bytes, false) {
                Some(location) => location.read(&mut data.dwords[..bytes.div_ceil(4)]),
                None => self.out_of_bounds(address, bytes, false, Some(lane))?,
            }
            return Ok(data);
        }
        self.check_alignment(address, bytes, lane)?;
        // As in global memory, an aligned load may run past the end of LDS.
        let is_widened = space == Space::Lds && address.is_multiple_of(bytes.next_power_of_two() as u64);
        let Some(offset) = self.local_offset(address, if is_widened { 1 } else { bytes }, lane) else {
            return self.out_of_bounds(address, bytes, false, Some(lane)).map(|()| data);
        };
        let segment = if space == Space::Lds { &self.lds.segment } else { &self.wave.scratch };
        for index in 0..bytes.div_ceil(4) {
            (data.dwords[index], data.undefined[index]) = segment.read(offset + 4 * index, (bytes - 4 * index).min(4));
        }
        if space == Space::Lds {
            let spoilt = self.lds.history.read(offset, bytes, lane, by).map_err(|stop| stop.in_lane(lane))?;
            (0..4).for_each(|index| data.undefined[index] |= (spoilt >> (32 * index)) as u32);
        }
        Ok(data)
    }

    pub fn write(&mut self, address: u64, bytes: usize, data: &Data, lane: usize, by: &Accessor) -> Outcome {
        let (values, space) = (data.dwords.map(u32::to_le_bytes), Space::of(address));
        let values = &values.as_flattened()[..bytes];
        self.note(space);
        self.check_alignment(address, bytes, lane)?;
        if space == Space::Global {
            let Some(location) = self.memory.locate(address, bytes, true) else {
                return self.out_of_bounds(address, bytes, true, Some(lane));
            };
            match data.junk(bytes) {
                // What a race gave is no padding.
                junk @ 1.. if self.dispatch.races.is_replay() => {
                    return Err(never_written(junk.trailing_zeros() / 8, lane));
                }
                junk => self.wave.padding.store(address, values, junk, lane, self.wave.pc)?,
            }
            self.changed |= location.write(values);
            return Ok(());
        }
        let Some(offset) = self.local_offset(address, bytes, lane) else {
            // Beside asynchronous loads, Triton masks a lane's store with this address. The hardware drops it.
            let is_masked = address == SHARED_APERTURE | 0x7fff_ffff
                && self.dispatch.kernel.target.has_feature(Feature::AsyncCopies);
            return if is_masked { Ok(()) } else { self.out_of_bounds(address, bytes, true, Some(lane)) };
        };
        for index in 0..bytes.div_ceil(4) {
            let (offset, length) = (offset + 4 * index, (bytes - 4 * index).min(4));
            let segment = if space == Space::Lds { &mut self.lds.segment } else { &mut self.wave.scratch };
            let changes = segment.write(offset, length, data.dwords[index], data.undefined[index]);
            if space == Space::Lds {
                self.lds.history.write(offset, length, changes, lane, by).map_err(|stop| stop.in_lane(lane))?;
            }
            self.changed |= changes != 0;
        }
        Ok(())
    }

    /// An atomic operation on four or eight bytes. Returns what was there. `passed_on` has the bits that a
    /// compare-and-swap expects and stores alike with no regard to their value.
    pub fn update(
        &mut self,
        address: u64,
        bytes: usize,
        change: impl Fn(u64) -> u64,
        passed_on: u64,
        lane: usize,
        by: &Accessor,
    ) -> Outcome<Data> {
        let split = |value: u64| [value as u32, (value >> 32) as u32, 0, 0];
        let (memory, space) = (self.memory, Space::of(address));
        self.note(space);
        if !address.is_multiple_of(bytes as u64) {
            let message = format!("an atomic operation on {bytes} bytes at {address:#x}, which is not aligned");
            return Err(Stop::new(FaultKind::OutOfBounds, message).in_lane(lane));
        }
        // An atomic on a byte or a half is one on its dword. That may pass the end, if it changes nothing there.
        let sizes = || (if bytes == 4 { 1 } else { bytes }..=bytes).rev();
        let changes_past = |size: usize, old: u64| size < bytes && (change(old) ^ old) as u32 >> (8 * size) != 0;
        let refused = |port: &Self| port.out_of_bounds(address, bytes, true, Some(lane)).map(|()| Data::default());
        if space == Space::Global {
            let found = sizes().find_map(|size| Some((size, memory.locate(address, size, true)?)));
            let Some((size, location)) = found else { return refused(self) };
            let old = location.update(bytes, |old| if changes_past(size, old) { old } else { change(old) });
            self.changed |= (change(old) ^ old) << (64 - 8 * bytes) != 0;
            let data = Data { dwords: split(old), undefined: split(passed_on) };
            return if changes_past(size, old) { refused(self) } else { Ok(data) };
        }
        let Some(size) = sizes().find(|&size| self.local_offset(address, size, lane).is_some()) else {
            return refused(self);
        };
        let old = self.read(address, bytes, lane, by)?;
        let (value, junk) = (old.low(), old.junk(bytes) as u64);
        if changes_past(size, value) {
            return refused(self);
        }
        let others = junk & !passed_on;
        let spread = (change(value & !others) ^ change(value | others)) | (change(value) ^ change(value ^ others));
        let new = Data { dwords: split(change(value)), undefined: split(spread | junk & passed_on) };
        self.write(address, size, &new, lane, by)?;
        Ok(Data { undefined: split(junk | passed_on), ..old })
    }
}
