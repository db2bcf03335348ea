//! A lane's registers and memories, by the numbers that AMDGPUUsage gives them in DWARF.

use super::Stopped;
use super::expression::Byte;
use crate::state::global::Global;
use crate::state::registers::{EXEC, Registers};
use crate::state::segment::Segment;
use crate::state::{PRIVATE_APERTURE, SHARED_APERTURE};

const EXEC_OF_32: u16 = 1;
const EXEC_OF_64: u16 = 17;

const GLOBAL: u64 = 0;
const GENERIC: u64 = 1;
const LOCAL: u64 = 3;
const PRIVATE_LANE: u64 = 5;
const PRIVATE_WAVE: u64 = 6;

pub struct Lane<'a> {
    pub index: usize,
    /// Where the code object is loaded.
    pub base: u64,
    registers: &'a Registers,
    scratch: &'a Segment,
    lds: &'a Segment,
    memory: &'a Global,
    vgprs: usize,
}

enum Register {
    /// So many dwords of the scalar file.
    Scalar(usize, u64),
    Vector(usize),
}

fn segment_byte(segment: &Segment, offset: u64) -> Byte {
    match (offset < segment.len() as u64).then(|| segment.read(offset as usize, 1)) {
        Some((byte, 0)) => Byte::Known(byte as u8),
        _ => Byte::Unwritten,
    }
}

impl<'a> Lane<'a> {
    pub fn new(Stopped { dispatch, memory, registers, scratch, lds, .. }: Stopped<'a>, index: usize) -> Lane<'a> {
        Lane {
            index,
            base: dispatch.program.base,
            registers,
            scratch,
            lds,
            memory,
            vgprs: dispatch.program.allocation.vgprs,
        }
    }

    pub fn exec_register(&self) -> u16 {
        if self.registers.lanes == 64 { EXEC_OF_64 } else { EXEC_OF_32 }
    }

    fn register(&self, number: u16) -> Option<Register> {
        if number == self.exec_register() {
            return Some(Register::Scalar(EXEC, self.registers.lanes as u64 / 32));
        }
        let number = usize::from(number);
        Some(match number {
            32..96 => Register::Scalar(number - 32, 1),
            1088..1130 => Register::Scalar(number - 1024, 1),
            1536..2048 | 2560..2816 if number % 512 < self.vgprs => Register::Vector(number % 512),
            3584..4096 if number - 3072 < self.vgprs => Register::Vector(number - 3072),
            2048..2304 | 3072..3328 => Register::Vector(self.vgprs + number % 256),
            _ => return None,
        })
    }

    /// In bytes. The program counter is the only other register that a frame has.
    pub fn register_size(&self, number: u16) -> u64 {
        match self.register(number) {
            Some(Register::Scalar(_, dwords)) => 4 * dwords,
            Some(Register::Vector(_)) => 4 * self.registers.lanes as u64,
            None => 8,
        }
    }

    /// Of the lane's own dword in a register.
    pub fn own_offset(&self, number: u16) -> u64 {
        if let Some(Register::Vector(_)) = self.register(number) { 4 * self.index as u64 } else { 0 }
    }

    pub fn register_byte(&self, number: u16, at: u64) -> Byte {
        let (registers, dword) = (self.registers, at as usize / 4);
        let value = match self.register(number).filter(|_| at < self.register_size(number)) {
            Some(Register::Scalar(first, _)) => Some(registers.scalar[first + dword]),
            Some(Register::Vector(row)) => registers.vector.get(row).map(|lanes| lanes[dword]),
            None => None,
        };
        value.map_or(Byte::OptimisedOut, |value| Byte::Known(value.to_le_bytes()[at as usize % 4]))
    }

    pub fn memory_byte(&self, space: u64, address: u64) -> Byte {
        let (lanes, low) = (self.registers.lanes as u64, address & 0xffff_ffff);
        let scratch = |lane: u64, offset: u64| {
            let each = self.scratch.len() as u64 / lanes;
            if offset < each { segment_byte(self.scratch, lane * each + offset) } else { Byte::Unwritten }
        };
        match (space, address - low) {
            (LOCAL, _) | (GENERIC, SHARED_APERTURE) => segment_byte(self.lds, low),
            (PRIVATE_LANE, _) | (GENERIC, PRIVATE_APERTURE) => scratch(self.index as u64, low),
            (PRIVATE_WAVE, _) => scratch(low / 4 % lanes, low / 4 / lanes * 4 + low % 4),
            (GLOBAL | GENERIC, _) => self.memory.locate(address, 1, false).map_or(Byte::Unwritten, |place| {
                let mut byte = [0];
                place.read_bytes(&mut byte);
                Byte::Known(byte[0])
            }),
            _ => Byte::OptimisedOut,
        }
    }
}
