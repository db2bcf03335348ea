//! Turns a decoded instruction's operands into locations in a wave's registers.

use wavec_isa::{Bank, Field, Instruction, OpFlags, OperandInfo, Operation, Reg, Role, Target, Value};

use crate::state::registers::{DISCARD, EXEC, Registers, SCALARS, VCC};
use crate::state::{FLAT_SCRATCH_BASE, PRIVATE_APERTURE, SHARED_APERTURE};
use crate::table::one_of;

/// Fields that an encoding may have though MIR gives them no operand. No other ALU field has their bits.
pub const UNSHARED_FIELDS: [Field; 6] =
    [Field::Neg, Field::Abs, Field::NegHi, Field::OpSel, Field::OpSelHi, Field::FetchInactive];

/// The registers that a kernel's descriptor gives each wave.
#[derive(Clone, Copy, Debug)]
pub struct Allocation {
    pub target: Target,
    pub sgprs: usize,
    pub vgprs: usize,
    pub agprs: usize,
}

impl Allocation {
    /// The register's place in a list of the scalar file and then the vector rows.
    pub fn slot(&self, reg: Reg) -> usize {
        let index = usize::from(reg.index());
        match reg.bank() {
            Bank::Sgpr => index,
            Bank::Vgpr => SCALARS + index,
            Bank::Agpr => SCALARS + self.vgprs + index,
        }
    }

    pub fn name(&self, slot: usize) -> String {
        match slot.checked_sub(SCALARS) {
            Some(row) if row < self.vgprs => format!("v{row}"),
            Some(row) => format!("a{}", row - self.vgprs),
            None => match Reg(slot as u16) {
                Reg::VCC_LO => "vcc_lo".into(),
                Reg::VCC_HI => "vcc_hi".into(),
                Reg::EXEC_LO => "exec_lo".into(),
                Reg::EXEC_HI => "exec_hi".into(),
                Reg::M0 => "m0".into(),
                Reg::SCC => "scc".into(),
                Reg(108..124) => format!("ttmp{}", slot - 108),
                _ => format!("s{slot}"),
            },
        }
    }
}

/// A value that is the same in every lane.
#[derive(Clone, Copy, Debug)]
pub enum Uniform {
    Constant(u64),
    Dword(usize),
    Pair(usize),
    /// Whether the lane mask there is empty.
    IsZero(usize),
}

impl Uniform {
    #[inline]
    pub fn read(self, registers: &Registers) -> u64 {
        match self {
            Uniform::Constant(value) => value,
            Uniform::Dword(index) => registers.scalar[index].into(),
            Uniform::Pair(index) => registers.pair(index),
            Uniform::IsZero(index) => (registers.mask(index) == 0).into(),
        }
    }
}

/// Where an operand's value is found.
#[derive(Clone, Copy, Debug)]
pub enum OperandLocation {
    Uniform(Uniform),
    Row(usize),
}

impl OperandLocation {
    pub const ZERO: OperandLocation = OperandLocation::Uniform(Uniform::Constant(0));

    #[inline]
    pub fn read(self, registers: &Registers, lane: usize) -> u32 {
        match self {
            OperandLocation::Uniform(uniform) => uniform.read(registers) as u32,
            OperandLocation::Row(row) => registers.vector[row][lane],
        }
    }
}

#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub instruction: &'a Instruction,
    pub allocation: &'a Allocation,
}

impl Operands<'_> {
    pub fn target(&self) -> Target {
        self.allocation.target
    }

    pub fn operation(&self) -> Operation {
        self.instruction.opcode.operation()
    }

    pub fn is(&self, flags: OpFlags) -> bool {
        self.instruction.opcode.is(flags)
    }

    /// Zero for a field that the opcode lacks, whose bits may belong to another.
    pub fn field(&self, field: Field) -> u32 {
        let opcode = self.instruction.opcode;
        let is_own = UNSHARED_FIELDS.contains(&field) || opcode.has_field(field);
        if is_own { self.instruction.modifiers.get(field) } else { 0 }
    }

    pub fn bit(&self, field: Field, index: usize) -> bool {
        self.field(field) >> index & 1 != 0
    }

    pub fn offset(&self) -> i64 {
        (self.field(Field::Offset) as i32).into()
    }

    pub fn index(&self, role: Role) -> Option<usize> {
        self.instruction.opcode.operand_index(role)
    }

    pub fn info(&self, index: usize) -> &'static OperandInfo {
        &self.instruction.opcode.operands()[index]
    }

    pub fn dwords(&self, role: Role) -> usize {
        self.index(role).map_or(0, |index| self.info(index).dwords(self.target()).into())
    }

    /// The operands that an ALU instruction computes with, in order. A literal multiplier or addend is one of them.
    pub fn sources(&self) -> impl Iterator<Item = usize> {
        let infos = self.instruction.opcode.operands().iter().enumerate();
        infos.filter(|(_, info)| info.source_index().is_some() || info.role == Role::Imm).map(|(index, _)| index)
    }

    pub fn location_at(&self, index: usize) -> OperandLocation {
        let info = self.info(index);
        let wide = info.dwords(self.target()) > 1;
        let aperture = |address: u64| Uniform::Constant(if wide { address } else { address & 0xffff_ffff });
        OperandLocation::Uniform(match self.instruction.operands()[index] {
            Value::Constant(value) | Value::Literal64(value) => Uniform::Constant(value),
            Value::Literal(literal) if wide && extends_literal_sign(self.operation()) => {
                Uniform::Constant(literal as i32 as u64)
            }
            Value::Literal(literal) => Uniform::Constant(info.value_type.widen_literal(literal)),
            Value::Reg(reg) if reg.bank() != Bank::Sgpr => {
                return OperandLocation::Row(self.allocation.slot(reg) - SCALARS);
            }
            Value::Reg(Reg::NULL) => Uniform::Constant(0),
            Value::Reg(Reg::SCRATCH_BASE_LO) => aperture(FLAT_SCRATCH_BASE),
            Value::Reg(Reg::SCRATCH_BASE_HI) => Uniform::Constant(FLAT_SCRATCH_BASE >> 32),
            Value::Reg(Reg::SHARED_BASE) => aperture(SHARED_APERTURE),
            Value::Reg(Reg::SHARED_LIMIT) => aperture(SHARED_APERTURE + 0xffff_ffff),
            Value::Reg(Reg::PRIVATE_BASE) => aperture(PRIVATE_APERTURE),
            Value::Reg(Reg::PRIVATE_LIMIT) => aperture(PRIVATE_APERTURE + 0xffff_ffff),
            Value::Reg(Reg::VCCZ) => Uniform::IsZero(VCC),
            Value::Reg(Reg::EXECZ) => Uniform::IsZero(EXEC),
            Value::Reg(reg) if wide && reg != Reg::SCC => Uniform::Pair(reg.0.into()),
            Value::Reg(reg) => Uniform::Dword(reg.0.into()),
        })
    }

    pub fn location(&self, role: Role) -> Option<OperandLocation> {
        self.index(role).map(|index| self.location_at(index))
    }

    pub fn row(&self, role: Role) -> Option<usize> {
        if let OperandLocation::Row(row) = self.location(role)? { Some(row) } else { None }
    }

    pub fn uniform(&self, role: Role) -> Option<Uniform> {
        if let OperandLocation::Uniform(uniform) = self.location(role)? { Some(uniform) } else { None }
    }

    pub fn constant(&self, role: Role) -> Option<u64> {
        if let Uniform::Constant(value) = self.uniform(role)? { Some(value) } else { None }
    }

    /// The index of a scalar register that is written, or that starts a tuple.
    pub fn scalar(&self, role: Role) -> Option<usize> {
        match self.instruction.operand(role)?.reg()? {
            Reg::NULL => Some(DISCARD),
            reg => (reg.0 < 128).then_some(reg.0.into()),
        }
    }
}

/// Whether a literal stands for a signed 64-bit integer.
fn extends_literal_sign(operation: Operation) -> bool {
    one_of! { operation;
        S_ASHR_I64 | S_BFE_I64 | S_FLBIT_I32_I64 | V_ASHRREV_I64 | V_CMPX_EQ_I64 | V_CMPX_F_I64 | V_CMPX_GE_I64
        | V_CMPX_GT_I64 | V_CMPX_LE_I64 | V_CMPX_LT_I64 | V_CMPX_NE_I64 | V_CMPX_T_I64 | V_CMP_EQ_I64 | V_CMP_F_I64
        | V_CMP_GE_I64 | V_CMP_GT_I64 | V_CMP_LE_I64 | V_CMP_LT_I64 | V_CMP_NE_I64 | V_CMP_T_I64 | V_MAD_I64_I32
        | V_MAD_NC_I64_I32 | V_MAX_I64 | V_MIN_I64
    }
}
