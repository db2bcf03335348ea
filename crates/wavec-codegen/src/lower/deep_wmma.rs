//! gfx1250's matrix products, whose intrinsics pass their modifiers as arguments.

use wavec_graph::{NodeFlags, Op, Shape, Vals};
use wavec_isa::{Field, Form, Modifiers, OpFlags, Opcode, Operation, Role};

use super::Lowerer;
use super::intrinsics::{IntrinsicCall, Lowered};

#[derive(Clone, Copy)]
enum Argument {
    Source,
    /// A constant for a modifier, and the highest that it may be.
    Modifier(Field, u32),
    /// Whether this factor is signed.
    Sign(usize),
    /// Whether a factor is negated. LLVM 22 has the argument, but the manual forbids the bit.
    FactorNegation,
    /// One bit negates the addend, and the next takes its magnitude.
    AddendSign,
    /// A promise about the next instruction, which the scheduler could break.
    Reuse,
}

use Argument::*;

const FORMAT_A: Argument = Modifier(Field::Cbsz, 4);
const FORMAT_B: Argument = Modifier(Field::Blgp, 4);
/// A scale of 1 in each byte. The hardware takes the constant zero for that, and llc passes it on.
const UNSCALED: u32 = 0x7f7f_7f7f;

/// What a scaled product takes after the arguments of the unscaled one.
const SCALES: [Argument; 8] = [
    Modifier(Field::ScaleRowA, 1),
    Modifier(Field::ScaleFormatA, 2),
    Source,
    Modifier(Field::ScaleRowB, 1),
    Modifier(Field::ScaleFormatB, 2),
    Source,
    Reuse,
    Reuse,
];

fn arguments(opcode: Opcode, count: usize) -> Option<Vec<Argument>> {
    use Operation::*;
    const CLAMP: Argument = Modifier(Field::Clamp, 1);
    let is_sparse = opcode.is(OpFlags::SWMMAC);
    let list: &[Argument] = match (opcode.operation(), count) {
        (V_WMMA_F32_32X16X128_F4 | V_WMMA_SCALE_F32_32X16X128_F4 | V_WMMA_SCALE16_F32_32X16X128_F4, _) => {
            &[Source, Source, AddendSign, Source]
        }
        // Its result is narrower than its addend, so it cannot accumulate in place.
        (V_WMMA_BF16F32_16X16X32_BF16, _) => return None,
        (V_SWMMAC_I32_16X16X128_IU8, 8 | 9) => {
            &[Sign(0), Source, Sign(1), Source, Source, Source, Reuse, Reuse, CLAMP][..count]
        }
        (_, 8) if is_sparse => &[FactorNegation, Source, FactorNegation, Source, Source, Source, Reuse, Reuse],
        _ if is_sparse => &[Source, Source, Source, Source, Reuse, Reuse],
        (V_WMMA_I32_16X16X64_IU8, 7 | 8) => &[Sign(0), Source, Sign(1), Source, Source, Reuse, Reuse, CLAMP][..count],
        _ if opcode.has_field(Field::Cbsz) => &[FORMAT_A, Source, FORMAT_B, Source, AddendSign, Source],
        (_, 8) => &[FactorNegation, Source, FactorNegation, Source, AddendSign, Source, Reuse, Reuse],
        _ => &[Source, Source, AddendSign, Source, Reuse, Reuse],
    };
    let scales = if opcode.operand_index(Role::ScaleSrc0).is_some() { &SCALES[..] } else { &[] };
    Some([list, scales].concat()).filter(|all| all.len() == count)
}

impl Lowerer<'_> {
    pub fn deep_wmma(&mut self, call: IntrinsicCall<'_>, operation: Operation) -> Lowered {
        let target = self.graph.target;
        let Some(opcode) = target.opcode(operation, Form::TwoAddr) else { return Ok(None) };
        let Some(arguments) = arguments(opcode, call.args.len()) else { return Ok(None) };
        let (mut modifiers, mut sources) = (Modifiers::NONE, Vec::new());
        for (index, &argument) in arguments.iter().enumerate() {
            match argument {
                Source => sources.push(call.args[index]),
                Modifier(field, most) => match self.immediate(call, index)? {
                    value if value <= most => modifiers = modifiers.with(field, value),
                    _ => return Ok(None),
                },
                Sign(factor) => modifiers = modifiers.with_bit(Field::Neg, factor, self.immediate(call, index)? != 0),
                FactorNegation if self.immediate(call, index)? != 0 => return Ok(None),
                AddendSign => {
                    let bits = self.bounded_immediate(call, index, 2)?;
                    modifiers =
                        modifiers.with_bit(Field::Neg, 2, bits & 1 != 0).with_bit(Field::NegHi, 2, bits & 2 != 0);
                }
                FactorNegation | Reuse => {}
            }
        }
        let (opcode, mut args) = (opcode.with_matrix_formats(modifiers), Vals::new());
        for (&source, info) in sources.iter().zip(&opcode.operands()[1..]) {
            let mut dwords = self.packed(source);
            if matches!(info.role, Role::ScaleSrc0 | Role::ScaleSrc1) && self.module.constants.is_zero(source) {
                dwords.fill(self.graph.int(UNSCALED));
            } else if opcode.has_field(Field::Cbsz) && info.tied_to.is_none() {
                // The formats of fewer bits leave the end of their vectors unused.
                dwords.truncate(info.dwords(target).into());
            }
            args.push(self.graph.tuple(&dwords));
        }
        if !self.fits_operands(opcode, &args) || !self.fits_result(opcode, call) {
            return Ok(None);
        }
        let (shape, flags) =
            (Shape::dwords(opcode.operands()[0].dwords(target)), NodeFlags::PINNED | NodeFlags::DIVERGENT);
        let result = self.graph.append((Op::Machine(opcode), shape, flags, modifiers.bits()), &args);
        self.read_register(call.ty, result).map(Some)
    }
}
