//! `race`, and `missing wait` for LDS: who last wrote and read each byte, and between which barriers.
//!
//! LDS instructions take effect in one order for the whole workgroup, so a barrier orders them with no wait. A load from
//! memory straight into LDS arrives when it will, and needs one.

use crate::fault::{Outcome, Stop};
use crate::wave::{State, Wave};
use crate::{Checks, FaultKind};

/// A wave, at the moment of an access.
#[derive(Clone, Copy)]
pub struct Accessor {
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

impl Accessor {
    pub fn new(wave: &Wave, kind: AccessKind) -> Accessor {
        let (ticket, oldest_ticket) = (wave.flights.next_load_ticket(), wave.flights.oldest_load_ticket());
        Accessor {
            wave: wave.index,
            pc: wave.pc,
            epoch: wave.signalled + 1,
            passed: wave.passed,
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
}

pub struct History {
    bytes: Vec<Byte>,
    /// For each wave, the ticket of its oldest load that may have been in flight at its last barrier.
    published: Vec<u32>,
    checks: Checks,
}

impl History {
    pub fn new(bytes: usize, waves: usize, checks: Checks) -> History {
        let tracked = if checks.races || checks.waits { bytes } else { 0 };
        History { bytes: vec![Byte::default(); tracked], published: vec![0; waves], checks }
    }

    /// Notes how far the wave's loads have got as it reaches a barrier or its end.
    pub fn publish(&mut self, wave: &Wave) {
        self.published[wave.index] =
            if wave.state == State::Ended { u32::MAX } else { wave.flights.oldest_load_ticket() };
    }

    /// Whether `by` may look at, or replace, what was last written there.
    #[inline]
    fn follows_write(&self, byte: &Byte, address: usize, by: &Accessor, is_read: bool) -> Outcome {
        let (me, is_recent) = (1 << by.wave, byte.write_epoch > by.passed);
        // An atomic load is an ordinary read instruction, so no read races with an atomic.
        let is_excused = match byte.kind {
            AccessKind::Atomic => is_read || by.kind == AccessKind::Atomic,
            _ => is_read && byte.writers & me != 0,
        };
        if is_recent && !is_excused && byte.writers & !me != 0 && self.checks.races {
            return Err(race(address, is_read, "wrote", byte.writers & !me).after(byte.write_pc));
        }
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
        Ok(())
    }

    pub fn read(&mut self, address: usize, length: usize, by: &Accessor) -> Outcome {
        for address in address..(address + length).min(self.bytes.len()) {
            self.follows_write(&self.bytes[address], address, by, true)?;
            let byte = &mut self.bytes[address];
            byte.readers = if byte.read_epoch > by.passed { byte.readers } else { 0 } | 1 << by.wave;
            (byte.read_epoch, byte.read_pc) = (byte.read_epoch.max(by.epoch), by.pc);
        }
        Ok(())
    }

    /// A store that leaves a byte as it was can change no result, in any order.
    pub fn write(&mut self, address: usize, changes: bool, by: &Accessor) -> Outcome {
        let Some(byte) = self.bytes.get(address) else { return Ok(()) };
        let (me, is_recent, is_atomic) = (1 << by.wave, byte.write_epoch > by.passed, by.kind == AccessKind::Atomic);
        if !changes && !is_atomic {
            self.bytes[address].writers |= if is_recent { me } else { 0 };
            return Ok(());
        }
        self.follows_write(byte, address, by, false)?;
        if !is_atomic && byte.read_epoch > by.passed && byte.readers & !me != 0 && self.checks.races {
            return Err(race(address, false, "read", byte.readers & !me).after(byte.read_pc));
        }
        if changes {
            let writers = me | if is_recent && is_atomic { byte.writers } else { 0 };
            let (write_epoch, write_pc, ticket, kind) = (by.epoch, by.pc, by.ticket, by.kind);
            self.bytes[address] =
                Byte { write_epoch, writers, write_pc, ticket, last_writer: by.wave as u8, kind, ..*byte };
        }
        Ok(())
    }
}

#[cold]
fn race(address: usize, is_read: bool, earlier: &str, waves: u32) -> Box<Stop> {
    let (verb, wave) = (if is_read { "read" } else { "written" }, waves.trailing_zeros());
    Stop::new(
        FaultKind::Race,
        format!("LDS address {address:#x} is {verb} with no barrier since wave {wave} {earlier} it"),
    )
}
