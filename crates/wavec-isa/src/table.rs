//! The opcode table, as `build.rs` expands it from the text in `table/`.

#![allow(clippy::identity_op)]

use crate::operand::traits;
use crate::{Field, Form, OpFlags, Opcode, OperandInfo, Reg, Role, Slot, ValueType};

include!(concat!(env!("OUT_DIR"), "/table.rs"));

/// Stands where a table has no entry.
pub(crate) const NONE: u16 = u16::MAX;

/// A string in the table: its start, then eight bits of length.
#[derive(Clone, Copy)]
pub(crate) struct Name(u32);

impl Name {
    pub fn text(self) -> &'static str {
        &NAMES[(self.0 >> 8) as usize..][..(self.0 & 0xff) as usize]
    }
}

/// What is asked of an opcode most often.
pub(crate) struct Row {
    pub flags: OpFlags,
    pub operation: Operation,
    pub form: Form,
    /// A place in `OPERANDS`.
    first_operand: u16,
    /// Four bits for the number of operands, and above them the number of results.
    counts: u8,
    pub commuted: u16,
}

impl Row {
    const fn new(operation: Operation, form: Form, shape: usize, operands: (u16, u8, u8), commuted: u16) -> Row {
        let (flags, (first_operand, count, defs)) = (OpFlags::from_bits_retain(SHAPE_FLAGS[shape]), operands);
        assert!(count < 16);
        Row { flags, operation, form, first_operand, counts: defs << 4 | count, commuted }
    }

    #[inline]
    pub fn operands(&self) -> &'static [OperandInfo] {
        &OPERANDS[self.first_operand.into()..usize::from(self.first_operand) + usize::from(self.counts % 16)]
    }

    #[inline]
    pub fn def_count(&self) -> usize {
        (self.counts >> 4).into()
    }
}

/// An operation's name, itself, its set of forms, its first entry in `choices`, and the set of machines that have it.
pub(crate) struct OperationRow(pub Name, pub Operation, pub u32, pub u16, pub [u8; MACHINE_NAMES.len().div_ceil(8)]);

/// All that depends on the machine, in one piece.
pub(crate) struct Machine<const OPCODES: usize, const CHOICES: usize> {
    /// For each opcode, an index into `ENCODINGS`.
    pub encoding_of: [u16; OPCODES],
    /// The opcode for each form of each operation.
    pub choices: [u16; CHOICES],
}

/// What many opcodes have in common, whatever the target.
pub(crate) struct Shape {
    /// The registers that are read, and those that are written.
    pub implicit: &'static [&'static [Reg]; 2],
    /// A bit for each [`Field`] among the slots.
    pub fields: u64,
    pub has_source_modifiers: bool,
}

impl Shape {
    const fn new(mut slots: &[Slot], implicit: &'static [&[Reg]; 2]) -> Shape {
        let mut shape = Shape { implicit, fields: 0, has_source_modifiers: false };
        while let [slot, rest @ ..] = slots {
            match *slot {
                Slot::Field(field) => shape.fields |= 1 << field as u32,
                Slot::SourceModifiers(_) => shape.has_source_modifiers = true,
                Slot::Value(_) => {}
            }
            slots = rest;
        }
        shape
    }
}

/// An opcode on one machine: its first two dwords when every piece is zero, mnemonic, layout, dwords and latency. Above
/// the three bits of the dwords is an index into `UPPER_HALVES`, for the rest of a longer instruction.
pub(crate) struct Encoding(u64, Name, u16, u8, u8);

impl Encoding {
    #[inline]
    pub fn base(&self) -> u128 {
        u128::from(UPPER_HALVES[usize::from(self.3 >> 3)]) << 64 | u128::from(self.0)
    }

    #[inline]
    pub fn low_base(&self) -> u64 {
        self.0
    }

    pub fn mnemonic(&self) -> &'static str {
        self.1.text()
    }

    #[inline]
    pub fn layout(&self) -> &'static Layout {
        &LAYOUTS[usize::from(self.2)]
    }

    /// Not counting a literal.
    #[inline]
    pub fn dwords(&self) -> usize {
        usize::from(self.3 & 7)
    }

    #[inline]
    pub fn latency(&self) -> u8 {
        self.4
    }
}

/// A run of bits that moves from an operand's code, or from the modifiers, into the instruction.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub operand: u8,
    first: u8,
    width: u8,
    position: u8,
}

impl Piece {
    const fn of_operand(operand: u8, first: u8, width: u8, position: u8) -> Piece {
        Piece { operand, first, width, position }
    }

    const fn of_field(field: Field, first: u8, width: u8, position: u8) -> Piece {
        Piece { operand: 0, first: field.place().0 as u8 + first, width, position }
    }

    /// The bits of its source that the piece carries.
    #[inline]
    pub const fn mask(self) -> u64 {
        ((1 << self.width) - 1) << self.first
    }

    #[inline]
    pub fn place(self, source: u64) -> u128 {
        u128::from((source & self.mask()) >> self.first) << self.position
    }

    /// The same for an instruction of at most two dwords, which is several times cheaper.
    #[inline]
    pub fn place_low(self, source: u64) -> u64 {
        ((source >> self.first) & ((1 << self.width) - 1)) << self.position
    }

    #[inline]
    pub fn extract(self, instruction: u128) -> u64 {
        (((instruction >> self.position) as u64) << self.first) & self.mask()
    }
}

/// An operand's pieces, of which there are at most two, as masks and rotations.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    masks: [u16; 2],
    turns: [u8; 2],
}

impl Placement {
    /// The bits of the operand's code that have a place.
    #[inline]
    pub fn room(self) -> u16 {
        self.masks[0] | self.masks[1]
    }

    /// For an instruction of at most two dwords.
    #[inline]
    pub fn place_low(self, code: u16) -> u64 {
        let piece = |index: usize| u64::from(code & self.masks[index]).rotate_left(self.turns[index].into());
        piece(0) | piece(1)
    }
}

/// Where an encoding keeps its operands and modifiers. The instruction is its base, exclusive-or the pieces.
pub(crate) struct Layout {
    pub operands: &'static [Piece],
    pub fields: &'static [Piece],
    pub syntax: Name,
    /// The bits of the instruction that some piece fills.
    pub variable_bits: u128,
    /// The bits of the modifiers that some piece carries.
    pub modifier_bits: u64,
    pub placements: [Placement; crate::MAX_OPERANDS],
}

impl Layout {
    const fn new(operands: &'static [Piece], fields: &'static [Piece], syntax: Name, variable_bits: u128) -> Layout {
        let (mut modifier_bits, mut placements) =
            (0, [Placement { masks: [0; 2], turns: [0; 2] }; crate::MAX_OPERANDS]);
        let mut index = 0;
        while index < fields.len() {
            modifier_bits |= fields[index].mask();
            index += 1;
        }
        index = 0;
        while index < operands.len() {
            let (piece, placement) = (operands[index], &mut placements[operands[index].operand as usize]);
            assert!(placement.masks[1] == 0);
            let next = (placement.masks[0] != 0) as usize;
            (placement.masks[next], placement.turns[next]) =
                (piece.mask() as u16, piece.position.wrapping_sub(piece.first) % 64);
            index += 1;
        }
        Layout { operands, fields, syntax, variable_bits, modifier_bits, placements }
    }
}
