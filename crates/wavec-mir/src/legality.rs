//! Which operands one instruction may read together. Selection makes code that obeys this, and the verifier checks it.
//!
//! What each operand may be by itself is in the opcode's table, as [`OperandInfo`].

use smallvec::SmallVec;
use wavec_isa::{OpFlags, Opcode, OperandInfo, Reg, Role, Target, ValueType, inline_code};

use crate::Operand;

/// Whether the operand takes a dword of its own after the instruction.
pub fn is_literal(operand: Operand, info: &OperandInfo) -> bool {
    let is_inline = |bits| info.accepts_inline_constant() && inline_code(bits, info.value_type).is_some();
    let is_number = info.value_type == ValueType::Bits && !info.accepts_register();
    !operand.is_register() && !is_number && (info.is_always_literal() || !operand.constant().is_some_and(is_inline))
}

/// The SGPRs and literals that one instruction reads. Each counts once, and only one may be a literal.
pub struct ConstantBus {
    opcode: Opcode,
    limit: usize,
    carried: SmallVec<[Operand; 4]>,
    literal: Option<Operand>,
}

impl ConstantBus {
    /// How many scalars the opcode may read.
    #[inline]
    pub fn limit(opcode: Opcode, target: Target) -> usize {
        let is_vector = opcode.is(OpFlags::VALU) && !opcode.is(OpFlags::MEMORY | OpFlags::VOPD);
        if is_vector { target.constant_bus_limit(opcode.operation()) } else { usize::MAX }
    }

    /// With only what the opcode reads implicitly.
    #[inline]
    pub fn new(opcode: Opcode, target: Target) -> ConstantBus {
        let mut carried = SmallVec::new();
        if opcode.is(OpFlags::READS_VCC) {
            carried.push(Operand::phys(Reg::VCC_LO, target.mask_dwords()));
        }
        if opcode.is(OpFlags::READS_M0) && !opcode.is(OpFlags::SIDE_EFFECTS) {
            carried.push(Operand::phys(Reg::M0, 1));
        }
        ConstantBus { opcode, limit: ConstantBus::limit(opcode, target), carried, literal: None }
    }

    /// Adds an SGPR if there is room, and says whether it is carried.
    pub fn take_register(&mut self, info: &OperandInfo, register: Operand) -> bool {
        match register.physical() {
            Some((Reg::NULL, _)) => true,
            Some((Reg::M0, 1)) if self.opcode == Opcode::V_WRITELANE_B32 && info.role == Role::Src1 => true,
            _ => self.take(register.as_use()),
        }
    }

    pub fn take_literal(&mut self, literal: Operand) -> bool {
        let fits = !self.has_other_literal(literal) && self.take(literal);
        self.literal = self.literal.or(fits.then_some(literal));
        fits
    }

    pub fn has_other_literal(&self, literal: Operand) -> bool {
        self.literal.is_some_and(|first| first != literal)
    }

    fn take(&mut self, operand: Operand) -> bool {
        if !self.carried.contains(&operand) && self.carried.len() < self.limit {
            self.carried.push(operand);
        }
        self.carried.contains(&operand)
    }
}
