//! One lane's access to a flat address, with its checks.

use super::{Lds, PRIVATE_APERTURE, SHARED_APERTURE};
use crate::FaultKind;
use crate::check::{Accessor, Queues};
use crate::dispatch::Dispatch;
use crate::fault::{Outcome, Stop};
use crate::wave::Wave;

pub struct Port<'a> {
    pub dispatch: &'a Dispatch<'a>,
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
            Space::Global => format!("{address:#x}, {}", self.dispatch.memory.describe(address, writes)),
            Space::Lds => format!("LDS address {offset:#x}, and the workgroup has {} bytes", self.lds.segment.len()),
            Space::Scratch => {
                format!("scratch address {offset:#x}, and a lane has {} bytes", self.dispatch.scratch_bytes)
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
            Space::Lds => (0, self.lds.segment.len()),
            _ => (lane * self.dispatch.scratch_bytes as usize, self.dispatch.scratch_bytes as usize),
        };
        (address as u32 as usize + bytes <= length).then_some(start + address as u32 as usize)
    }

    #[inline]
    fn note(&mut self, space: Space) {
        self.spaces = self.spaces.with(if space == Space::Lds { Queues::LDS } else { Queues::VECTOR_MEMORY });
    }

    #[inline]
    pub fn read(&mut self, address: u64, bytes: usize, lane: usize, by: &Accessor) -> Outcome<Data> {
        let (mut data, space) = (Data::default(), Space::of(address));
        self.note(space);
        if space == Space::Global {
            match self.dispatch.memory.locate(address, bytes, false) {
                Some(location) => location.read(&mut data.dwords[..bytes.div_ceil(4)]),
                None => self.out_of_bounds(address, bytes, false, Some(lane))?,
            }
            return Ok(data);
        }
        let Some(offset) = self.local_offset(address, bytes, lane) else {
            return self.out_of_bounds(address, bytes, false, Some(lane)).map(|()| data);
        };
        if space == Space::Lds {
            self.lds.history.read(offset, bytes, by).map_err(|stop| stop.in_lane(lane))?;
        }
        let segment = if space == Space::Lds { &self.lds.segment } else { &self.wave.scratch };
        for index in 0..bytes.div_ceil(4) {
            (data.dwords[index], data.undefined[index]) = segment.read(offset + 4 * index, (bytes - 4 * index).min(4));
        }
        Ok(data)
    }

    pub fn write(&mut self, address: u64, bytes: usize, data: &Data, lane: usize, by: &Accessor) -> Outcome {
        let (values, undefined, space) =
            (data.dwords.map(u32::to_le_bytes), data.undefined.map(u32::to_le_bytes), Space::of(address));
        let (values, undefined) = (&values.as_flattened()[..bytes], &undefined.as_flattened()[..bytes]);
        self.note(space);
        if space == Space::Global {
            let Some(location) = self.dispatch.memory.locate(address, bytes, true) else {
                return self.out_of_bounds(address, bytes, true, Some(lane));
            };
            if let Some(byte) = undefined.iter().position(|&bits| bits != 0) {
                let message = format!("byte {byte} of the data was never written, and reaches a global store");
                return Err(Stop::new(FaultKind::Uninitialised, message).in_lane(lane));
            }
            self.changed |= location.write(values);
            return Ok(());
        }
        let Some(offset) = self.local_offset(address, bytes, lane) else {
            return self.out_of_bounds(address, bytes, true, Some(lane));
        };
        for (offset, (&value, &undefined)) in (offset..).zip(values.iter().zip(undefined)) {
            if space == Space::Lds {
                let changes = self.lds.segment.write(offset, value, undefined);
                self.lds.history.write(offset, changes, by).map_err(|stop| stop.in_lane(lane))?;
                self.changed |= changes;
            } else {
                self.changed |= self.wave.scratch.write(offset, value, undefined);
            }
        }
        Ok(())
    }

    /// An atomic operation on four or eight bytes. Returns what was there.
    pub fn update(
        &mut self,
        address: u64,
        bytes: usize,
        change: impl Fn(u64) -> u64,
        lane: usize,
        by: &Accessor,
    ) -> Outcome<Data> {
        let split = |value: u64| [value as u32, (value >> 32) as u32, 0, 0];
        let (mut old, space) = (Data::default(), Space::of(address));
        self.note(space);
        if !address.is_multiple_of(bytes as u64) {
            let message = format!("an atomic operation on {bytes} bytes at {address:#x}, which is not aligned");
            return Err(Stop::new(FaultKind::OutOfBounds, message).in_lane(lane));
        } else if space == Space::Global {
            let Some(location) = self.dispatch.memory.locate(address, bytes, true) else {
                return self.out_of_bounds(address, bytes, true, Some(lane)).map(|()| old);
            };
            let value = location.update(bytes, &change);
            self.changed |= (change(value) ^ value) << (64 - 8 * bytes) != 0;
            return Ok(Data { dwords: split(value), ..old });
        }
        let Some(offset) = self.local_offset(address, bytes, lane) else {
            return self.out_of_bounds(address, bytes, true, Some(lane)).map(|()| old);
        };
        let segment = if space == Space::Lds { &self.lds.segment } else { &self.wave.scratch };
        (0..bytes / 4)
            .for_each(|index| (old.dwords[index], old.undefined[index]) = segment.read(offset + 4 * index, 4));
        let [value, junk] = [old.dwords, old.undefined].map(|dwords| u64::from(dwords[0]) | u64::from(dwords[1]) << 32);
        let undefined = (change(value & !junk) ^ change(value | junk)) | (change(value) ^ change(value ^ junk));
        self.write(address, bytes, &Data { dwords: split(change(value)), undefined: split(undefined) }, lane, by)?;
        Ok(old)
    }
}
