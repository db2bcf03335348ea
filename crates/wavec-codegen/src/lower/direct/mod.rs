//! The `llvm.amdgcn` intrinsics that are one instruction. `table.rs` has a row for each, and this file reads the rows.

mod table;

use wavec_graph::{NodeFlags, Op, Shape, Sign, Val, Vals};
use wavec_ir::Value;
use wavec_isa::{Field, Form, Modifiers, OpFlags, Opcode, Operation, Reg};

use super::Lowerer;
use super::floats::{ByWidth, Float};
use super::intrinsics::{IntrinsicCall, Lowered};
use super::operators::BOTH_HALVES;
use crate::Result;

/// One way to lower an intrinsic. Of several, the first counts whose instruction the target has, at the operands' sizes.
#[derive(Clone, Copy)]
struct Row {
    instruction: Instruction,
    /// What becomes of each argument. With none listed, all are sources.
    arguments: &'static [Argument],
    modifiers: Modifiers,
}

#[derive(Clone, Copy)]
enum Instruction {
    /// A function of one lane's values.
    Alu(Operation),
    /// The same, by the type of the first argument.
    Float(ByWidth),
    /// A function of what the first active lane holds.
    Scalar(Opcode),
    /// It stays, and keeps its place among other effects.
    Effect(Opcode),
}

#[derive(Clone, Copy)]
enum Argument {
    /// The instruction's next source.
    Source,
    /// Its last source, such as the old value of a register that it writes in part.
    LastSource,
    /// A constant source of this many bits.
    Immediate(u32),
    LastImmediate(u32),
    /// A constant for a modifier's bits, from `first` on.
    Modifier {
        field: Field,
        first: u32,
        bits: u32,
    },
    /// A constant that picks a part of the first source, of this many bits.
    SourcePart(u32),
    /// A constant that picks the byte of the last source that the result replaces.
    ResultByte,
    M0,
}

/// What a call's arguments come to.
struct Operands {
    sources: Vals,
    modifiers: Modifiers,
    m0: Option<Val>,
    result_byte: Option<usize>,
}

impl Lowerer<'_> {
    pub fn direct_intrinsic(&mut self, call: IntrinsicCall<'_>) -> Lowered {
        for row in table::rows(call.intrinsic) {
            let Some(opcode) = self.opcode_of(row.instruction, call.args) else { continue };
            if !row.arguments.is_empty() && row.arguments.len() != call.args.len() {
                continue;
            }
            let operands = self.operands(call, row, opcode)?;
            if self.fits_operands(opcode, &operands.sources) && self.fits_result(opcode, call) {
                return self.issue(call, row.instruction, opcode, &operands).map(Some);
            }
        }
        Ok(None)
    }

    fn opcode_of(&self, instruction: Instruction, args: &[Value]) -> Option<Opcode> {
        let target = self.graph.target;
        let operation = match instruction {
            Instruction::Alu(operation) => operation,
            Instruction::Float(operations) => *operations.get(Float::of(self.type_of(*args.first()?))? as usize)?,
            Instruction::Scalar(opcode) | Instruction::Effect(opcode) => {
                return target.encodes(opcode).then_some(opcode);
            }
        };
        target.opcode(operation, Form::E64).or_else(|| target.opcode(operation, Form::E32))
    }

    fn operands(&mut self, call: IntrinsicCall<'_>, row: &Row, opcode: Opcode) -> Result<Operands> {
        let (mut sources, mut modifiers) = (Vals::new(), row.modifiers);
        let (mut last, mut m0, mut result_byte) = (None, None, None);
        if opcode.is(OpFlags::VOP3P) {
            modifiers = Modifiers::from_bits(modifiers.bits() | BOTH_HALVES.bits());
        }
        for (index, &arg) in call.args.iter().enumerate() {
            match row.arguments.get(index).copied().unwrap_or(Argument::Source) {
                Argument::Source => sources.push(self.register(arg)?),
                Argument::LastSource => last = Some(self.register(arg)?),
                Argument::M0 => m0 = Some(self.int(arg).low_dword(&mut self.graph)),
                Argument::Immediate(bits) => sources.push(self.graph.int(self.bounded_immediate(call, index, bits)?)),
                Argument::LastImmediate(bits) => {
                    last = Some(self.graph.int(self.bounded_immediate(call, index, bits)?))
                }
                Argument::Modifier { field, first, bits } => {
                    let number = self.bounded_immediate(call, index, bits)?;
                    modifiers = modifiers.with(field, modifiers.get(field) | number << first);
                }
                Argument::SourcePart(bits) => {
                    let part = self.bounded_immediate(call, index, (32 / bits).ilog2())?;
                    match opcode.has_field(Field::ByteSel) {
                        true => modifiers = modifiers.with(Field::ByteSel, part),
                        false => sources[0] = self.graph.shr_by(sources[0], part * bits, Sign::Unsigned),
                    }
                }
                Argument::ResultByte => {
                    let byte = self.bounded_immediate(call, index, 2)?;
                    result_byte = Some(byte as usize);
                    modifiers = match opcode.has_field(Field::ByteSel) {
                        true => modifiers.with(Field::ByteSel, byte),
                        false => modifiers.with(Field::OpSel, byte << 2),
                    };
                }
            }
        }
        sources.extend(last);
        // A prefetch's length is the sum of a register and a constant.
        if opcode.is(OpFlags::SMEM) && !sources.is_empty() {
            sources.push(self.graph.int(0));
        }
        Ok(Operands { sources, modifiers, m0, result_byte })
    }

    fn issue(
        &mut self,
        call: IntrinsicCall<'_>,
        instruction: Instruction,
        opcode: Opcode,
        operands: &Operands,
    ) -> Result<Vals> {
        let (graph, Operands { sources, modifiers, .. }) = (&mut self.graph, operands);
        let shape = opcode.operands()[..opcode.def_count()].first().map_or(0, |result| result.dwords(graph.target));
        let shape = Shape::dwords(shape);
        if let Some(m0) = operands.m0 {
            graph.effect(Op::Write(Reg::M0), Shape::NONE, 0, &[m0]);
        }
        let mut result = match instruction {
            Instruction::Alu(_) | Instruction::Float(_) => {
                graph.alu_with(opcode.operation(), shape, *modifiers, sources)
            }
            Instruction::Scalar(_) => {
                graph.intern((Op::Machine(opcode), shape, NodeFlags::PINNED, modifiers.bits()), sources)
            }
            Instruction::Effect(_) => graph.effect(Op::Machine(opcode), shape, modifiers.bits(), sources),
        };
        // Where nothing ties the old value to the result's register, the other three bytes are put back.
        if let (Some(byte), Some(&old)) = (operands.result_byte, sources.last())
            && opcode.operands().iter().all(|operand| operand.tied_to.is_none())
        {
            let bytes = std::array::from_fn(|at| graph.byte(if at == byte { result } else { old }, at as u8));
            result = graph.pack_bytes(bytes);
        }
        if shape == Shape::NONE { Ok(Vals::new()) } else { self.read_register(call.ty, result) }
    }

    /// Whether `args` have the sizes of the opcode's sources, and are constants where only those will do.
    pub fn fits_operands(&self, opcode: Opcode, args: &[Val]) -> bool {
        let (graph, sources) = (&self.graph, &opcode.operands()[opcode.def_count()..]);
        sources.len() == args.len()
            && sources.iter().zip(args).all(|(source, &arg)| match source.accepts_register() {
                true => source.dwords(graph.target) == graph.shape(arg).len(),
                false => graph.constant(arg).is_some(),
            })
    }

    pub fn fits_result(&self, opcode: Opcode, call: IntrinsicCall<'_>) -> bool {
        let result = opcode.operands()[..opcode.def_count()].first();
        result.map_or(0, |result| u32::from(result.dwords(self.graph.target))) == self.elements(call.ty).dwords()
    }
}
