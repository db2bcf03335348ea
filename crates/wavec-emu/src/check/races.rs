//! `race`, and `missing wait` for LDS: who last wrote and read each byte, and between which barriers.
//!
//! LDS instructions take effect in one order for the whole workgroup, so a barrier orders them with no wait. A load from
//! memory straight into LDS arrives when it will, and needs one.

use std::num::NonZeroU32;
use std::ops::Range;

use super::race_log::{Moment, Race, Races};
use super::waits::{Copier, Flights};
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
    /// The tickets of its next load from memory, and of each copier's oldest that may be in flight.
    ticket: u32,
    oldest_tickets: [u32; 2],
    kind: AccessKind,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum AccessKind {
    #[default]
    Plain,
    Atomic,
    /// A load from memory straight into LDS.
    FromMemory(Copier),
}

impl<'a> Accessor<'a> {
    pub fn new(progress: Progress, kind: AccessKind, races: &'a Races<'a>) -> Accessor<'a> {
        let ticket = if let AccessKind::FromMemory(copier) = kind { progress.flights.next_ticket(copier) } else { 0 };
        Accessor {
            races,
            wave: progress.wave,
            pc: progress.pc,
            epoch: progress.signalled + 1,
            passed: progress.passed,
            ticket,
            oldest_tickets: progress.flights.oldest_tickets(),
            kind,
        }
    }
}

/// The history of one byte, or of four that have shared theirs.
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

impl Byte {
    #[inline(always)]
    fn note_read(&mut self, by: &Accessor) {
        self.readers = if self.read_epoch > by.passed { self.readers } else { 0 } | 1 << by.wave;
        (self.read_epoch, self.read_pc) = (self.read_epoch.max(by.epoch), by.pc);
    }
}

pub struct History {
    workgroup: [u32; 3],
    /// One for each dword, and after those four for each dword that was accessed in part.
    cells: Vec<Byte>,
    /// For each dword, where its four cells start; 0 while it has one.
    splits: Vec<u32>,
    /// For each wave, the tickets of its oldest loads that may have been in flight at its last barrier.
    published: Vec<[u32; 2]>,
    checks: Checks,
}

impl History {
    pub fn new(workgroup: [u32; 3], bytes: usize, waves: usize, checks: Checks) -> History {
        let tracked = if checks.races || checks.waits { bytes.div_ceil(4) } else { 0 };
        History {
            workgroup,
            cells: vec![Byte::default(); tracked],
            splits: vec![0; tracked],
            published: vec![[0; 2]; waves],
            checks,
        }
    }

    /// Notes how far the wave's loads have got as it reaches a barrier or its end.
    pub fn publish(&mut self, progress: Progress) {
        self.published[progress.wave] =
            if progress.has_ended { [u32::MAX; 2] } else { progress.flights.oldest_tickets() };
    }

    /// The wave arrives at a barrier of only some waves. The order that those give is not followed, so from here on no
    /// access counts as a race.
    pub fn meet_others(&mut self, progress: Progress) {
        self.publish(progress);
        self.checks.races = false;
    }

    /// Faults if a load from memory may still be filling the byte. Tells whether `by` races with its last writers.
    #[inline(always)]
    fn races_with_write(&self, byte: &Byte, address: usize, by: &Accessor, is_read: bool) -> Outcome<bool> {
        let (me, is_recent) = (1 << by.wave, byte.write_epoch > by.passed);
        let in_flight = match (byte.kind, usize::from(byte.last_writer)) {
            (AccessKind::Plain | AccessKind::Atomic, _) => false,
            (AccessKind::FromMemory(copier), writer) if writer == by.wave => {
                by.kind != byte.kind && byte.ticket >= by.oldest_tickets[copier as usize]
            }
            (AccessKind::FromMemory(copier), writer) => {
                !is_recent && byte.ticket >= self.published[writer][copier as usize]
            }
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

    /// The cell of the byte at `address`, and how many of the next `length` bytes share it.
    #[inline]
    fn cell(&mut self, address: usize, length: usize) -> Option<(usize, usize)> {
        let split = self.splits.get_mut(address / 4)?;
        if *split == 0 {
            if address.is_multiple_of(4) && length >= 4 {
                return Some((address / 4, 4));
            }
            *split = self.cells.len() as u32;
            self.cells.extend([self.cells[address / 4]; 4]);
        }
        Some((*split as usize + address % 4, 1))
    }

    /// Logs a race of `by` with the byte's last reads or last writes, and returns its number.
    #[cold]
    fn log_race(
        &self,
        byte: Byte,
        address: usize,
        lane: usize,
        by: &Accessor,
        [is_read, earlier_is_read]: [bool; 2],
    ) -> u32 {
        let (waves, earlier_pc) =
            if earlier_is_read { (byte.readers, byte.read_pc) } else { (byte.writers, byte.write_pc) };
        let (moment, earlier_wave) = (self.moment(address, by.epoch), (waves & !(1 << by.wave)).trailing_zeros());
        let race = Race { moment, wave: by.wave, lane, pc: by.pc, is_read, earlier_pc, earlier_wave, earlier_is_read };
        by.races.log().map_or(0, |mut log| log.number(race))
    }

    #[cold]
    fn log_read(&self, addresses: Range<usize>, epoch: u32, waves: u32, race: u32, by: &Accessor) {
        if let Some(mut log) = by.races.log() {
            addresses.for_each(|address| log.add_read(self.moment(address, epoch), waves, race));
        }
    }

    /// [`History::read`] of up to four bytes, outside a replay. Nearly every read is of a whole dword that was written before a barrier.
    #[inline(always)]
    pub fn read_short(&mut self, address: usize, length: usize, lane: usize, by: &Accessor) -> Outcome {
        if length == 4
            && address.is_multiple_of(4)
            && self.splits.get(address / 4) == Some(&0)
            && let byte = &mut self.cells[address / 4]
            && (byte.write_epoch <= by.passed)
                & !matches!(byte.kind, AccessKind::FromMemory(_))
                & byte.contest.is_none()
        {
            byte.note_read(by);
            return Ok(());
        }
        self.read(address, length, lane, by).map(drop)
    }

    /// In a replay, returns the bits that a race has spoilt.
    pub fn read(&mut self, start: usize, length: usize, lane: usize, by: &Accessor) -> Outcome<u128> {
        if by.races.is_replay() {
            let spoilt = (0..length).filter(|byte| by.races.spoils(self.moment(start + byte, by.epoch), by.wave));
            return Ok(spoilt.fold(0, |bits, byte| bits | 0xff << (8 * byte)));
        }
        let (mut address, end) = (start, start + length);
        while address < end
            && let Some((cell, bytes)) = self.cell(address, end - address)
        {
            let race = match self.races_with_write(&self.cells[cell], address, by, true)? {
                true => Some(self.log_race(self.cells[cell], address, lane, by, [true, false])),
                false => self.cells[cell].contest.map(|number| number.get() - 1),
            };
            if let Some(race) = race {
                self.log_read(address..address + bytes, by.epoch, 1 << by.wave, race, by);
            }
            self.cells[cell].note_read(by);
            address += bytes;
        }
        Ok(0)
    }

    /// Of up to four bytes. `changes` has the bits that differ from what was there.
    #[inline(always)]
    pub fn write(&mut self, start: usize, length: usize, changes: u32, lane: usize, by: &Accessor) -> Outcome {
        let mut done = 0;
        while done < length
            && let Some((cell, bytes)) = self.cell(start + done, length - done)
        {
            let changes = changes >> (8 * done) << (32 - 8 * bytes) != 0;
            self.write_cell(cell, start + done..start + done + bytes, changes, lane, by)?;
            done += bytes;
        }
        Ok(())
    }

    /// A store that leaves bytes as they were can change no result, in any order.
    #[inline(always)]
    fn write_cell(
        &mut self,
        cell: usize,
        addresses: Range<usize>,
        changes: bool,
        lane: usize,
        by: &Accessor,
    ) -> Outcome {
        let (byte, address) = (self.cells[cell], addresses.start);
        let (me, is_recent, is_atomic) = (1 << by.wave, byte.write_epoch > by.passed, by.kind == AccessKind::Atomic);
        // Only a plain store that comes after all the contestants settles the value.
        let mut contest = byte.contest.filter(|_| is_recent || is_atomic);
        if !changes {
            let writers = byte.writers | if is_recent && !is_atomic { me } else { 0 };
            self.cells[cell] = Byte { writers, contest, ..byte };
            return Ok(());
        }
        if self.races_with_write(&byte, address, by, false)? {
            contest = NonZeroU32::new(self.log_race(byte, address, lane, by, [false, false]) + 1);
        }
        if !is_atomic && byte.read_epoch > by.passed && byte.readers & !me != 0 && self.checks.races {
            let race = self.log_race(byte, address, lane, by, [false, true]);
            for epoch in by.passed + 1..=byte.read_epoch {
                self.log_read(addresses.clone(), epoch, byte.readers & !me, race, by);
            }
        }
        let writers = me | if is_recent && is_atomic { byte.writers } else { 0 };
        let (write_epoch, write_pc, ticket, kind) = (by.epoch, by.pc, by.ticket, by.kind);
        self.cells[cell] =
            Byte { write_epoch, writers, write_pc, ticket, last_writer: by.wave as u8, kind, contest, ..byte };
        Ok(())
    }
}
