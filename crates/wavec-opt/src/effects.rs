//! What an instruction does beside giving its result.

use wavec_ir::intrinsic::{self, Traits};
use wavec_ir::{Inst, Opcode, Ordering};

use crate::editor::Editor;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The result follows from the operands.
    None,
    /// The result also depends on memory, or on where the instruction stands.
    Reads,
    /// It must stay, but changes no memory.
    Stays,
    Writes,
}

impl Editor<'_> {
    #[inline(always)]
    pub fn effect(&self, inst: Inst) -> Effect {
        let data = &self.function[inst];
        match data.opcode {
            opcode if opcode.is_terminator() => Effect::Stays,
            Opcode::Phi | Opcode::Alloca => Effect::Reads,
            Opcode::Load if self.is_plain_access(inst) => Effect::Reads,
            Opcode::Call => self.call_effect(inst),
            Opcode::Load | Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw | Opcode::Fence | Opcode::VaArg => {
                Effect::Writes
            }
            _ => Effect::None,
        }
    }

    #[inline(never)]
    fn call_effect(&self, inst: Inst) -> Effect {
        let Some(intrinsic) = self.intrinsic(inst) else { return Effect::Writes };
        match intrinsic.row().effect {
            intrinsic::Effect::Memory => Effect::Writes,
            intrinsic::Effect::Pure if intrinsic.is(Traits::SPECULATABLE) => {
                if self.function.call(inst).bundles.is_empty() { Effect::None } else { Effect::Reads }
            }
            intrinsic::Effect::Pure | intrinsic::Effect::Marker => Effect::Stays,
        }
    }

    /// Whether a load or store is neither volatile nor atomic.
    #[inline]
    pub fn is_plain_access(&self, inst: Inst) -> bool {
        let data = &self.function[inst];
        !data.is_volatile() && data.memory.ordering == Ordering::NotAtomic
    }
}
