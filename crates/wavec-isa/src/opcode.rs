//! Questions about opcodes and operations, answered from the table.

use std::fmt;
use std::ops::RangeInclusive;

use crate::table::{DUALS, ENCODINGS, Encoding, MACHINE_NAMES, MACHINES, NONE, OPCODE_NAMES, OPERATIONS, ROWS, Row};
use crate::table::{SHAPE_OF, SHAPES, SLOTS, Shape};
use crate::{Field, Generation, Modifiers, OpFlags, OperandInfo, Operation, Processor, Reg, Role, Target};

/// One of LLVM's pseudo opcodes, as MIR spells it. Opcodes are numbered in the order of their names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub(crate) u16);

/// One of the ways to encode an operation. The table relies on the alphabetical order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    Bothen,
    BothenRtn,
    Dpp,
    Dpp8,
    /// Two operations in one VOPD instruction.
    Dual,
    E32,
    /// VOP3 or VOP3P. An MFMA in this form accumulates in AGPRs.
    E64,
    E64Dpp,
    Idxen,
    IdxenRtn,
    Imm,
    ImmRtn,
    /// An MFMA whose accumulator is tied to its result.
    Mac,
    MacVgprCd,
    Offen,
    OffenRtn,
    Offset,
    OffsetRtn,
    /// The only form, or a flat, global or scratch access with just a VGPR address.
    Plain,
    PlainRtn,
    Saddr,
    SaddrRtn,
    Sdwa,
    Sgpr,
    SgprImm,
    SgprImmRtn,
    SgprRtn,
    /// A scratch access with no address register.
    St,
    /// A scratch access with both address registers.
    Svs,
    ThreeAddr,
    TwoAddr,
    /// An MFMA that accumulates in VGPRs.
    VgprCd,
}

/// One explicit operand of an instruction in LLVM's MIR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Value(u8),
    SourceModifiers(u8),
    Field(Field),
}

impl Opcode {
    pub const COUNT: usize = OPCODE_NAMES.len();

    pub fn all() -> impl Iterator<Item = Opcode> {
        (0..Opcode::COUNT as u16).map(Opcode)
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    fn row(self) -> &'static Row {
        &ROWS[self.index() % ROWS.len()]
    }

    pub fn name(self) -> &'static str {
        OPCODE_NAMES[self.index()].text()
    }

    pub fn from_name(name: &str) -> Option<Opcode> {
        OPCODE_NAMES.binary_search_by(|each| each.text().cmp(name)).ok().map(|index| Opcode(index as u16))
    }

    #[inline]
    pub fn operation(self) -> Operation {
        self.row().operation
    }

    #[inline]
    pub fn form(self) -> Form {
        self.row().form
    }

    #[inline]
    pub fn flags(self) -> OpFlags {
        self.row().flags
    }

    /// Whether the opcode has any of `flags`.
    #[inline]
    pub fn is(self, flags: OpFlags) -> bool {
        self.flags().intersects(flags)
    }

    /// The opcode that gives the same result with its first two sources swapped. A target may lack it: see
    /// [`Target::encodes`].
    #[inline]
    pub fn commuted(self) -> Option<Opcode> {
        present(self.row().commuted)
    }

    #[inline]
    fn shape(self) -> &'static Shape {
        &SHAPES[usize::from(SHAPE_OF[self.index()])]
    }

    /// The value operands, definitions first.
    #[inline]
    pub fn operands(self) -> &'static [OperandInfo] {
        self.row().operands()
    }

    #[inline]
    pub fn operand_index(self, role: Role) -> Option<usize> {
        self.operands().iter().position(|operand| operand.role == role)
    }

    #[inline]
    pub fn def_count(self) -> usize {
        self.row().def_count()
    }

    /// Every explicit operand, in the order of LLVM's MIR.
    pub fn slots(self) -> &'static [Slot] {
        SLOTS[usize::from(SHAPE_OF[self.index()])]
    }

    /// `VCC_LO` and `EXEC_LO` stand for the whole lane mask. `FLAT_SCRATCH_LO` is never `s102` here.
    #[inline]
    pub fn implicit_uses(self) -> &'static [Reg] {
        self.shape().implicit[0]
    }

    #[inline]
    pub fn implicit_defs(self) -> &'static [Reg] {
        self.shape().implicit[1]
    }

    #[inline]
    pub fn is_tensor_copy(self) -> bool {
        self.is(OpFlags::SIDE_EFFECTS) && !self.is(OpFlags::SOPP) && self.implicit_defs() == [Reg::TENSOR_COUNT]
    }

    /// Whether MIR has a place for `field`. [`Opcode::encodes`] is exact, bit by bit.
    #[inline]
    pub fn has_field(self, field: Field) -> bool {
        let is_listed = |field: Field| self.shape().fields >> field as u32 & 1 != 0;
        let per_source = match field {
            Field::Neg => true,
            Field::Abs => !is_listed(Field::NegHi),
            Field::Sext => self.is(OpFlags::SDWA),
            Field::OpSel if self.is(OpFlags::TRUE16) => return true,
            // They choose a byte of each scale.
            Field::OpSel | Field::OpSelHi => self.is(OpFlags::MFMA),
            _ => false,
        };
        is_listed(field) || (per_source && self.shape().has_source_modifiers)
    }

    /// The bits of `field` that the encoding on `target` has room for. It may pair integer sources with `Neg` and
    /// `Abs`, as `v_cndmask_b32` does.
    #[inline]
    pub fn encodes(self, field: Field, target: Target) -> u32 {
        self.encoding(target).map_or(0, |encoding| Modifiers(encoding.layout().modifier_bits).get(field))
    }

    #[inline]
    pub(crate) fn encoding(self, target: Target) -> Option<&'static Encoding> {
        self.encoding_on(target.machine())
    }

    #[inline]
    pub(crate) fn encoding_on(self, machine: usize) -> Option<&'static Encoding> {
        ENCODINGS.get(usize::from(MACHINES[machine].encoding_of[self.index() % ROWS.len()]))
    }

    pub fn mnemonic(self, target: Target) -> Option<&'static str> {
        self.encoding(target).map(Encoding::mnemonic)
    }

    /// Bytes, not counting a literal. Zero for an opcode that `target` cannot encode.
    #[inline]
    pub fn size(self, target: Target) -> usize {
        self.encoding(target).map_or(0, |encoding| encoding.dwords() * 4)
    }

    /// The latency in LLVM's scheduling model, capped at 255. Zero where it depends on the operands.
    #[inline]
    pub fn latency(self, target: Target) -> u8 {
        self.encoding(target).map_or(0, Encoding::latency)
    }

    /// The passes, of four cycles each, that an MFMA takes.
    #[inline]
    pub fn mfma_passes(self, modifiers: Modifiers, target: Target) -> u8 {
        let has_8_bit_input = modifiers.get(Field::Cbsz) < 2 || modifiers.get(Field::Blgp) < 2;
        match self.operation() {
            Operation::V_MFMA_F32_16X16X128_F8F6F4 | Operation::V_MFMA_SCALE_F32_16X16X128_F8F6F4 => {
                4 << u8::from(has_8_bit_input)
            }
            Operation::V_MFMA_F32_32X32X64_F8F6F4 | Operation::V_MFMA_SCALE_F32_32X32X64_F8F6F4 => {
                8 << u8::from(has_8_bit_input)
            }
            _ => self.latency(target),
        }
    }

    /// The twin of an `F8F6F4` product whose inputs are as wide as the formats in `Cbsz` and `Blgp` need.
    pub fn with_matrix_formats(self, modifiers: Modifiers) -> Opcode {
        let Some((stem, rest)) = self.name().split_once("F8F6F4") else { return self };
        let [a, b] = [Field::Cbsz, Field::Blgp].map(|field| [8, 8, 6, 6, 4, 8, 8, 8][modifiers.get(field) as usize]);
        Opcode::from_name(&format!("{stem}F8F6F4_f{a}_f{b}{}", &rest["_f8_f8".len()..])).unwrap_or(self)
    }

    /// The true16 twin of a `fake16` opcode. It has the same bytes, and tells which operands are only a low half.
    pub fn with_halves(self, target: Target) -> Opcode {
        let twin =
            self.name().split_once("_fake16").and_then(|(stem, end)| Opcode::from_name(&format!("{stem}_t16{end}")));
        let roles = |opcode: Opcode| opcode.operands().iter().map(|info| info.role);
        twin.filter(|&twin| target.encodes(twin) && roles(twin).eq(roles(self))).unwrap_or(self)
    }

    /// Whether an inline constant fills both halves of a packed source.
    pub fn splats_constants(self, target: Target) -> bool {
        self.operation() == Operation::V_PK_FMAC_F16 && target.generation() >= Generation::Gfx11
    }

    /// The two halves of a VOPD opcode, each in its 32-bit form if it has one.
    pub fn dual_parts(self) -> Option<(Opcode, Opcode)> {
        let duals = if self.form() == Form::Dual { &DUALS[..] } else { &[] };
        duals.iter().find(|dual| dual[2] == self).map(|dual| (dual[0], dual[1]))
    }

    /// The values that [`Field::Offset`] can hold. Errata that depend on the address are the selector's concern.
    pub fn offset_range(self, target: Target) -> RangeInclusive<i32> {
        let width = u32::BITS - self.encodes(Field::Offset, target).leading_zeros();
        let half = (1 << width) >> 1;
        let gfx12 = target.generation() == Generation::Gfx12;
        let is_descriptor = |operand: &OperandInfo| operand.role == Role::Sbase && operand.dwords(target) == 4;
        if width == 0 {
            0..=0
        } else if self.is(OpFlags::DS) || (self.is(OpFlags::BUFFER) && !gfx12) {
            0..=2 * half - 1
        } else if self.is(OpFlags::BUFFER)
            || (self.is(OpFlags::FLAT) && !gfx12)
            || self.operands().iter().any(is_descriptor)
        {
            0..=half - 1
        } else {
            -half..=half - 1
        }
    }
}

#[inline]
fn present(index: u16) -> Option<Opcode> {
    (index != NONE).then_some(Opcode(index))
}

impl fmt::Debug for Opcode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl fmt::Debug for Operation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl Operation {
    pub const COUNT: usize = OPERATIONS.len();

    pub fn all() -> impl Iterator<Item = Operation> {
        OPERATIONS.iter().map(|row| row.1)
    }

    pub fn name(self) -> &'static str {
        OPERATIONS[self as usize].0.text()
    }

    pub fn from_name(name: &str) -> Option<Operation> {
        OPERATIONS.binary_search_by(|row| row.0.text().cmp(name)).ok().map(|index| OPERATIONS[index].1)
    }
}

/// For each processor, its columns in the table for 32 lanes and for 64.
const COLUMNS: [[u16; 2]; Processor::ALL.len()] = {
    let mut columns = [[NONE; 2]; _];
    let mut index = 0;
    while index < columns.len() * MACHINE_NAMES.len() {
        let (processor, column) = (index / MACHINE_NAMES.len(), index % MACHINE_NAMES.len());
        let own = Processor::ALL[processor].description().opcodes;
        match MACHINE_NAMES[column].split_at_checked(own.len()) {
            Some((stem, suffix)) if stem.eq_ignore_ascii_case(own) => match suffix.as_bytes() {
                b"" => columns[processor] = [column as u16; 2],
                b"w" => columns[processor][1] = column as u16,
                _ => {}
            },
            _ => {}
        }
        index += 1;
    }
    columns
};

impl Target {
    /// The target's column in the table.
    #[inline]
    pub(crate) const fn machine(self) -> usize {
        COLUMNS[self.processor as usize][(self.wave_size == 64) as usize] as usize
    }

    /// The opcode that this target uses for `operation` in `form`. One whose name has no suffix, such as
    /// `V_READLANE_B32`, also answers to [`Form::Plain`].
    #[inline]
    pub fn opcode(self, operation: Operation, form: Form) -> Option<Opcode> {
        let row = &OPERATIONS[operation as usize];
        let bit = 1 << form as u32;
        if row.2 & bit == 0 {
            return None;
        }
        present(MACHINES[self.machine()].choices[usize::from(row.3) + (row.2 & (bit - 1)).count_ones() as usize])
    }

    #[inline]
    pub fn has(self, operation: Operation) -> bool {
        OPERATIONS[operation as usize].4[self.machine() / 8] >> (self.machine() % 8) & 1 != 0
    }

    #[inline]
    pub fn encodes(self, opcode: Opcode) -> bool {
        MACHINES[self.machine()].encoding_of[opcode.index() % ROWS.len()] != NONE
    }

    /// The short VOPD opcode that runs the 32-bit forms `x` and `y` together.
    pub fn dual(self, x: Opcode, y: Opcode) -> Option<Opcode> {
        let first = DUALS.partition_point(|dual| (dual[0], dual[1]) < (x, y));
        let generations = DUALS[first..].iter().take_while(|dual| (dual[0], dual[1]) == (x, y));
        generations.map(|dual| dual[2]).find(|&opcode| opcode.size(self) == 8)
    }
}
