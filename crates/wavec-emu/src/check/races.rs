//! `race`, and `missing wait` for LDS: who last wrote and read each byte, and between which barriers.
//!
//! LDS instructions take effect in one order for the whole workgroup, so a barrier orders them with no wait. A load from
//! memory straight into LDS arrives when it will, and needs one.

use std::num::NonZeroU32;

use super::race_log::{Moment, Race, Races};
use super::waits::Flights;
use crate::fault::{FaultKind, Outcome, Stop};
use crate::launch::Checks;

/// How far a wave has got.
#[derive(Clone, Copy)]
pub struct Progress<'a> {
    pub wave: usize,
    pub pc: u32,
    /// How many barriers it has arrived at, and how many it has passed.
    pub signalled: u32,
    pub passed: u32,
    pub has_ended: bool,
    pub flights: &'a Flights,
}

/// A wave, at the moment of an access.
#[derive(Clone, Copy)]
pub struct Accessor<'a> {
    races: &'a Races<'a>,
    wave: usize,
    pc: u32,
    /// The access comes before whatever others do once they have passed this many barriers.
    epoch: u32,
    passed: u32,
    /// The tickets of its next load from memory, and of its oldest that may be in flight.
    ticket: u32,
    oldest_ticket: u32,
    kind: AccessKind,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum AccessKind {
    #[default]
    Plain,
    Atomic,
    /// A load from memory straight into LDS.
    FromMemory,
}

impl<'a> Accessor<'a> {
    pub fn new(progress: Progress, kind: AccessKind, races: &'a Races<'a>) -> Accessor<'a> {
        let (ticket, oldest_ticket) = (progress.flights.next_load_ticket(), progress.flights.oldest_load_ticket());
        Accessor {
            races,
            wave: progress.wave,
            pc: progress.pc,
            epoch: progress.signalled + 1,
            passed: progress.passed,
            ticket,
            oldest_ticket,
            kind,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Byte {
    write_epoch: u32,
    /// A bit for each wave that stored the present value, or took part in the atomics that made it.
    writers: u32,
    write_pc: u32,
    ticket: u32,
    last_writer: u8,
    kind: AccessKind,
    read_epoch: u32,
    readers: u32,
    read_pc: u32,
    /// One more than the number of a race between stores, which decided the present value.
    contest: Option<NonZeroU32>,
}

pub struct History {
    workgroup: [u32; 3],
    bytes: Vec<Byte>,
    /// For each wave, the ticket of its oldest load that may have been in flight at its last barrier.
    published: Vec<u32>,
    checks: Checks,
}

impl History {
    pub fn new(workgroup: [u32; 3], bytes: usize, waves: usize, checks: Checks) -> History {
        let tracked = if checks.races || checks.waits { bytes } else { 0 };
        History { workgroup, bytes: vec![Byte::default(); tracked], published: vec![0; waves], checks }
    }

    /// Notes how far the wave's loads have got as it reaches a barrier or its end.
    pub fn publish(&mut self, progress: Progress) {
        self.published[progress.wave] =
            if progress.has_ended { u32::MAX } else { progress.flights.oldest_load_ticket() };
    }

    /// Faults if a load from memory may still be filling the byte. Tells whether `by` races with its last writers.
    #[inline]
    fn races_with_write(&self, byte: &Byte, address: usize, by: &Accessor, is_read: bool) -> Outcome<bool> {
        let (me, is_recent) = (1 << by.wave, byte.write_epoch > by.passed);
        let in_flight = match usize::from(byte.last_writer) {
            _ if byte.kind != AccessKind::FromMemory => false,
            writer if writer == by.wave => by.kind != AccessKind::FromMemory && byte.ticket >= by.oldest_ticket,
            writer => !is_recent && byte.ticket >= self.published[writer],
        };
        if in_flight && self.checks.waits {
            let message = format!(
                "LDS address {address:#x} is used while wave {}'s load into it may be in flight",
                byte.last_writer
            );
            return Err(Stop::new(FaultKind::MissingWait, message).after(byte.write_pc));
        }
        // An atomic load is an ordinary read instruction, so no read races with an atomic.
        let is_excused = match byte.kind {
            AccessKind::Atomic => is_read || by.kind == AccessKind::Atomic,
            _ => is_read && byte.writers & me != 0,
        };
        Ok(is_recent && !is_excused && byte.writers & !me != 0 && self.checks.races)
    }

    fn moment(&self, address: usize, epoch: u32) -> Moment {
        Moment { workgroup: self.workgroup, epoch, address: address as u32 }
    }

    /// Logs a race of `by` with the byte's last reads or last writes, and returns its number.
    #[cold]
    fn log_race(&self, address: usize, lane: usize, by: &Accessor, [is_read, earlier_is_read]: [bool; 2]) -> u32 {
        let byte = &self.bytes[address];
        let (waves, earlier_pc) =
            if earlier_is_read { (byte.readers, byte.read_pc) } else { (byte.writers, byte.write_pc) };
        let (moment, earlier_wave) = (self.moment(address, by.epoch), (waves & !(1 << by.wave)).trailing_zeros());
        let race = Race { moment, wave: by.wave, lane, pc: by.pc, is_read, earlier_pc, earlier_wave, earlier_is_read };
        by.races.log().map_or(0, |mut log| log.number(race))
    }

    #[cold]
    fn log_read(&self, moment: Moment, waves: u32, race: u32, by: &Accessor) {
        by.races.log().iter_mut().for_each(|log| log.add_read(moment, waves, race));
    }

    /// In a replay, returns the bits that a race has spoilt.
    pub fn read(&mut self, start: usize, length: usize, lane: usize, by: &Accessor) -> Outcome<u128> {
        if by.races.is_replay() {
            let spoilt = (0..length).filter(|byte| by.races.spoils(self.moment(start + byte, by.epoch), by.wave));
            return Ok(spoilt.fold(0, |bits, byte| bits | 0xff << (8 * byte)));
        }
        for address in start..(start + length).min(self.bytes.len()) {
            let race = match self.races_with_write(&self.bytes[address], address, by, true)? {
                true => Some(self.log_race(address, lane, by, [true, false])),
                false => self.bytes[address].contest.map(|number| number.get() - 1),
            };
            if let Some(race) = race {
                self.log_read(self.moment(address, by.epoch), 1 << by.wave, race, by);
            }
            let byte = &mut self.bytes[address];
            byte.readers = if byte.read_epoch > by.passed { byte.readers } else { 0 } | 1 << by.wave;
            (byte.read_epoch, byte.read_pc) = (byte.read_epoch.max(by.epoch), by.pc);
        }
        Ok(0)
    }

    /// A store that leaves a byte as it was can change no result, in any order.
    pub fn write(&mut self, address: usize, changes: bool, lane: usize, by: &Accessor) -> Outcome {
        let Some(&byte) = self.bytes.get(address) else { return Ok(()) };
        let (me, is_recent, is_atomic) = (1 << by.wave, byte.write_epoch > by.passed, by.kind == AccessKind::Atomic);
        // Only a plain store that comes after all the contestants settles the value.
        let mut contest = byte.contest.filter(|_| is_recent || is_atomic);
        if !changes {
            let writers = byte.writers | if is_recent && !is_atomic { me } else { 0 };
            self.bytes[address] = Byte { writers, contest, ..byte };
            return Ok(());
        }
        if self.races_with_write(&byte, address, by, false)? {
            contest = NonZeroU32::new(self.log_race(address, lane, by, [false, false]) + 1);
        }
        if !is_atomic && byte.read_epoch > by.passed && byte.readers & !me != 0 && self.checks.races {
            let race = self.log_race(address, lane, by, [false, true]);
            for epoch in by.passed + 1..=byte.read_epoch {
                self.log_read(self.moment(address, epoch), byte.readers & !me, race, by);
            }
        }
        let writers = me | if is_recent && is_atomic { byte.writers } else { 0 };
        let (write_epoch, write_pc, ticket, kind) = (by.epoch, by.pc, by.ticket, by.kind);
        self.bytes[address] =
            Byte { write_epoch, writers, write_pc, ticket, last_writer: by.wave as u8, kind, contest, ..byte };
        Ok(())
    }
}
