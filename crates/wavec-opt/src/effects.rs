//! What an instruction does beside giving its result.

use wavec_ir::{AttributeFlags, Inst, Opcode, Ordering};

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

/// Some front ends leave intrinsics undeclared, and so without attributes.
fn is_known_pure(name: &str) -> bool {
    name.starts_with("amdgcn.workitem.id.")
        || name.starts_with("amdgcn.workgroup.id.")
        || matches!(name, "smin" | "smax" | "umin" | "umax")
        || matches!(
            name,
            "fabs" | "sqrt" | "exp2" | "log2" | "sin" | "cos" | "trunc" | "floor" | "ceil" | "fma" | "fmuladd"
        )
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
        let Some(name) = self.intrinsic_name(inst) else { return Effect::Writes };
        if is_known_pure(name) {
            return Effect::None;
        }
        let call = self.function.call(inst);
        let flags = self.module.call_flags(&call);
        match name {
            "lifetime.start" | "lifetime.end" | "assume" | "experimental.noalias.scope.decl" => Effect::Stays,
            // A barrier touches no memory by its attributes, yet orders it.
            _ if !flags.contains(AttributeFlags::READNONE | AttributeFlags::SPECULATABLE) => {
                let is_cross_lane =
                    flags.contains(AttributeFlags::READNONE) && self.function[inst].ty != wavec_ir::Type::VOID;
                if is_cross_lane { Effect::Stays } else { Effect::Writes }
            }
            _ if flags.contains(AttributeFlags::CONVERGENT) || !call.bundles.is_empty() => Effect::Reads,
            _ => Effect::None,
        }
    }

    /// Whether a load or store is neither volatile nor atomic.
    #[inline]
    pub fn is_plain_access(&self, inst: Inst) -> bool {
        let data = &self.function[inst];
        !data.is_volatile() && data.memory.ordering == Ordering::NotAtomic
    }
}
