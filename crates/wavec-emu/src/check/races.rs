//! `race`, and `missing wait` for LDS: who last wrote and read each byte, and between which barriers.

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
    ticket: u32,
    oldest_from_memory: u32,
    kind: Kind,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    Plain,
    Atomic,
    /// A load from memory straight into LDS.
    FromMemory,
}

impl Accessor {
    pub fn new(wave: &Wave, atomic: bool, from_memory: bool) -> Accessor {
        Accessor {
            wave: wave.index,
            pc: wave.pc,
            epoch: wave.signalled + 1,
            passed: wave.passed,
            ticket: wave.flights.next_ticket(from_memory),
            oldest_from_memory: wave.flights.oldest_ticket(true),
            kind: if atomic {
                Kind::Atomic
            } else if from_memory {
                Kind::FromMemory
            } else {
                Kind::Plain
            },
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
    kind: Kind,
    read_epoch: u32,
    readers: u32,
    read_pc: u32,
}

pub struct History {
    bytes: Vec<Byte>,
    /// For each wave, its oldest LDS access and its oldest load into LDS that had not finished at its last barrier.
    published: Vec<[u32; 2]>,
    checks: Checks,
}

impl History {
    pub fn new(bytes: usize, waves: usize, checks: Checks) -> History {
        let tracked = if checks.races || checks.waits { bytes } else { 0 };
        History { bytes: vec![Byte::default(); tracked], published: vec![[0; 2]; waves], checks }
    }

    pub fn publish(&mut self, wave: &Wave) {
        let oldest = |from_memory: bool| {
            if wave.state == State::Ended { u32::MAX } else { wave.flights.oldest_ticket(from_memory) }
        };
        self.published[wave.index] = [oldest(false), oldest(true)];
    }

    /// Whether `by` may look at, or replace, what was last written there.
    #[inline]
    fn follows_write(&self, byte: &Byte, address: usize, by: &Accessor, is_read: bool) -> Outcome {
        let (me, from_memory) = (1 << by.wave, byte.kind == Kind::FromMemory);
        let is_recent = byte.write_epoch > by.passed;
        let rivals = match byte.kind {
            Kind::Atomic if by.kind == Kind::Atomic => 0,
            Kind::Plain | Kind::FromMemory if is_read && byte.writers & me != 0 => 0,
            _ => byte.writers & !me,
        };
        if is_recent && rivals != 0 && self.checks.races {
            return Err(race(address, is_read, "wrote", rivals).after(byte.write_pc));
        }
        let in_flight = match usize::from(byte.last_writer) {
            _ if byte.writers == 0 => false,
            writer if writer == by.wave => {
                from_memory && by.kind != Kind::FromMemory && byte.ticket >= by.oldest_from_memory
            }
            writer => !is_recent && byte.ticket >= self.published[writer][usize::from(from_memory)],
        };
        if in_flight && self.checks.waits {
            let message = format!(
                "LDS address {address:#x} is used while wave {}'s write to it may be in flight",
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
        let (me, is_recent) = (1 << by.wave, byte.write_epoch > by.passed);
        if !changes && by.kind != Kind::Atomic {
            self.bytes[address].writers |= if is_recent { me } else { 0 };
            return Ok(());
        }
        self.follows_write(byte, address, by, false)?;
        if changes && byte.read_epoch > by.passed && byte.readers & !me != 0 && self.checks.races {
            return Err(race(address, false, "read", byte.readers & !me).after(byte.read_pc));
        }
        if changes {
            let writers = me | if is_recent && by.kind == Kind::Atomic { byte.writers } else { 0 };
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
