//! The matrix intrinsics. Their names spell their instructions.

use wavec_graph::{NodeFlags, Op, Shape, Vals};
use wavec_ir::Intrinsic::*;
use wavec_isa::{Field, Form, MatrixUnit, Modifiers, Operation};

use super::Lowerer;
use super::amdgcn::operation_named;
use super::intrinsics::{IntrinsicCall, Lowered};

fn operation(name: &str) -> Option<Operation> {
    // Older instructions have no underscore before the type of their inputs.
    let joined = || name.rsplit_once('.').and_then(|(shape, inputs)| operation_named("V_", &[shape, inputs].concat()));
    operation_named("V_", name).or_else(joined)
}

impl Lowerer<'_> {
    pub fn matrix_intrinsic(&mut self, call: IntrinsicCall<'_>) -> Lowered {
        if call.intrinsic == CvtScalePkFamily {
            return self.block_conversion(call);
        }
        let name = call.hardware_name();
        let Some(mut operation) = self.operations.get(&call.id).copied().or_else(|| operation(name)) else {
            return Ok(None);
        };
        self.operations.insert(call.id, operation);
        if self.graph.target.description().matrix_unit == MatrixUnit::DeepWmma {
            return self.deep_wmma(call, operation);
        }
        let (form, mut modifiers, order): (Form, Modifiers, &[usize]) = match (call.intrinsic, call.args.len()) {
            (MfmaFamily, 6) => {
                let form = if self.graph.target.has_separate_agprs() { Form::E64 } else { Form::VgprCd };
                (form, self.immediates(call, 3, &[Field::Cbsz, Field::Abid, Field::Blgp])?, &[0, 1, 2])
            }
            // Two scales that are the constant zero mean no scaling, where the instruction would take them as 2^-127.
            (MfmaFamily, 9) if [6, 8].iter().all(|&scale| self.module.constants.is_zero(call.args[scale])) => {
                let Some(unscaled) = self::operation(&name.replace(".scale", "")) else { return Ok(None) };
                operation = unscaled;
                (Form::VgprCd, self.immediates(call, 3, &[Field::Cbsz, Field::Blgp])?, &[0, 1, 2])
            }
            (MfmaFamily, 9) => {
                let (a, b) = (self.bounded_immediate(call, 5, 2)?, self.bounded_immediate(call, 7, 2)?);
                let formats = self.immediates(call, 3, &[Field::Cbsz, Field::Blgp])?;
                let modifiers = formats.with(Field::OpSel, a & 1 | (b & 1) << 1).with(Field::OpSelHi, a >> 1 | b & 2);
                (Form::VgprCd, modifiers, &[0, 1, 2, 6, 8])
            }
            (SmfmacFamily, 6) => (Form::E64, self.immediates(call, 4, &[Field::Cbsz, Field::Abid])?, &[0, 1, 3, 2]),
            (WmmaFamily, 3) => (Form::TwoAddr, Modifiers::NONE, &[0, 1, 2]),
            (WmmaFamily, 4) => {
                // Real code keeps a second accumulator in the half that is not written, as llc lets it.
                let tied = self::operation(&format!("{name}.tied")).filter(|&tied| self.graph.target.has(tied));
                operation = tied.unwrap_or(operation);
                (Form::TwoAddr, Modifiers::NONE.with(Field::OpSel, self.immediate(call, 3)? << 2), &[0, 1, 2])
            }
            (SwmmacFamily, 4) => (Form::TwoAddr, Modifiers::NONE, &[0, 1, 2, 3]),
            (WmmaFamily | SwmmacFamily, count @ (6 | 7)) => {
                let signs = self.immediate(call, 0)? | self.immediate(call, 2)? << 1;
                (
                    Form::TwoAddr,
                    self.immediates(call, count - 1, &[Field::Clamp])?.with(Field::Neg, signs),
                    &[1, 3, 4, 5][..count - 3],
                )
            }
            _ => return Ok(None),
        };
        let target = self.graph.target;
        let Some(opcode) = target.opcode(operation, form) else { return Ok(None) };
        let opcode = if call.args.len() == 9 { opcode.with_matrix_formats(modifiers) } else { opcode };
        if form == Form::TwoAddr && target.description().matrix_unit == MatrixUnit::ReplicatedWmma {
            modifiers = modifiers.with(Field::OpSelHi, opcode.encodes(Field::OpSelHi, target));
        }
        let mut args = Vals::new();
        for (&index, source) in order.iter().zip(&opcode.operands()[1..]) {
            let mut dwords = self.packed(call.args[index]);
            // The formats of fewer bits leave the end of their vectors unused.
            dwords.truncate(if call.args.len() == 9 { source.dwords(target).into() } else { 32 });
            args.push(self.graph.tuple(&dwords));
        }
        let has_room = modifiers.get(Field::OpSel) & !opcode.encodes(Field::OpSel, target) == 0 || call.args.len() == 9;
        if !self.fits_operands(opcode, &args) || !self.fits_result(opcode, call) || !has_room {
            return Ok(None);
        }
        let shape = Shape::dwords(opcode.operands()[0].dwords(target));
        let result = self
            .graph
            .append((Op::Machine(opcode), shape, NodeFlags::PINNED | NodeFlags::DIVERGENT, modifiers.bits()), &args);
        self.read_register(call.ty, result).map(Some)
    }

    /// Converts 8 or 16 elements of a matrix, with a scale. The name spells the instruction.
    pub fn block_conversion(&mut self, call: IntrinsicCall<'_>) -> Lowered {
        let target = self.graph.target;
        let opcode = operation_named("V_", call.hardware_name()).and_then(|it| target.opcode(it, Form::E64));
        let Some(opcode) = opcode else { return Ok(None) };
        let (sources, modifiers, flags) = match call.args {
            // Lanes read each other's scales, and the halves of the wave different bytes.
            [sources @ .., _] if opcode.has_field(Field::ScaleSel) => {
                let choice = self.bounded_immediate(call, sources.len(), 4)?;
                (sources, Modifiers::NONE.with(Field::ScaleSel, choice), NodeFlags::PINNED | NodeFlags::DIVERGENT)
            }
            sources => (sources, Modifiers::NONE, NodeFlags::PINNED),
        };
        let args = sources.iter().map(|&source| self.register(source)).collect::<crate::Result<Vals>>()?;
        if !self.fits_operands(opcode, &args) || !self.fits_result(opcode, call) {
            return Ok(None);
        }
        let shape = Shape::dwords(opcode.operands()[0].dwords(target));
        let result = self.graph.append((Op::Machine(opcode), shape, flags, modifiers.bits()), &args);
        self.read_register(call.ty, result).map(Some)
    }
}
