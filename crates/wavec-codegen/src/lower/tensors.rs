//! Copies of a tensor's tile to and from LDS. Only the program's own waits order them with other accesses.

use wavec_graph::{Op, Shape, Vals};
use wavec_isa::{Field, Modifiers, Opcode};

use super::Lowerer;
use super::intrinsics::{IntrinsicCall, Lowered};
use crate::Result;

impl Lowerer<'_> {
    /// The arguments are the groups of the descriptor, and a cache policy. LLVM 24 has a fifth group, which gfx1250 lacks.
    pub fn copy_tensor(&mut self, call: IntrinsicCall<'_>) -> Lowered {
        let [short, long] = match call.intrinsic.member(call.name).trim_end_matches(".d2") {
            "load.to.lds" => [Opcode::TENSOR_LOAD_TO_LDS_D2, Opcode::TENSOR_LOAD_TO_LDS],
            "store.from.lds" => [Opcode::TENSOR_STORE_FROM_LDS_D2, Opcode::TENSOR_STORE_FROM_LDS],
            _ => return Ok(None),
        };
        let is_zero = |groups: &[_]| groups.iter().all(|&group| self.module.constants.is_zero(group));
        let (opcode, groups) = match call.args.len() {
            5 | 6 if !is_zero(&call.args[2..4]) => (long, &call.args[..4]),
            3 | 5 | 6 => (short, &call.args[..2]),
            _ => return Ok(None),
        };
        let args = groups.iter().map(|&group| self.register(group)).collect::<Result<Vals>>()?;
        if !self.graph.target.encodes(opcode) || !self.fits_operands(opcode, &args) {
            return Ok(None);
        }
        let modifiers = Modifiers::NONE.with(Field::CachePolicy, self.bounded_immediate(call, call.args.len() - 1, 6)?);
        self.graph.effect(Op::Machine(opcode), Shape::NONE, modifiers.bits(), &args);
        Ok(Some(Vals::new()))
    }
}
