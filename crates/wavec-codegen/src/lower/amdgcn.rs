//! The `llvm.amdgcn` intrinsics that read the dispatch, control the wave, or take a few instructions.

use smallvec::smallvec;
use wavec_graph::{Input, Op, Shape, Sign, Val, Vals};
use wavec_ir::Intrinsic::*;
use wavec_ir::address_space::{LOCAL, PRIVATE};
use wavec_ir::{Predicate, Type};
use wavec_isa::Operation::{self, *};
use wavec_isa::{Feature, Opcode, Reg};

use super::floats::{Float, MUL, RCP, RSQ};
use super::int::Int;
use super::intrinsics::{IntrinsicCall, Lowered};
use super::pointers::{is_in_aperture, offset_in, to_flat};
use super::{Lowerer, environment};
use crate::Result;

impl Lowerer<'_> {
    pub fn dispatch_intrinsic(&mut self, call: IntrinsicCall<'_>) -> Option<Val> {
        let axis = call.name.bytes().last()?.wrapping_sub(b'x');
        Some(match (call.intrinsic, call.args) {
            (WorkitemIdX | WorkitemIdY | WorkitemIdZ, []) => self.workitem_id(axis),
            (WorkgroupIdX | WorkgroupIdY | WorkgroupIdZ, []) => self.workgroup_id(axis),
            (ClusterIdFamily | ClusterWorkgroupFamily, []) => return self.cluster_intrinsic(call),
            (DispatchPtr, []) => self.graph.input(Input::DispatchPtr),
            (QueuePtr, []) => self.graph.input(Input::QueuePtr),
            (DispatchId, []) => self.graph.input(Input::DispatchId),
            (ImplicitargPtr, []) => self.hidden_arguments(),
            (KernargSegmentPtr, []) if self.function.is_kernel() => self.graph.input(Input::KernargPtr),
            (KernargSegmentPtr, []) => self.graph.number(Shape::B64, 0),
            (Wavefrontsize, []) => self.graph.int(self.graph.target.wave_size.into()),
            (Groupstaticsize, []) => self.graph.int(self.function.lds_bytes),
            (WaveId, []) if self.graph.target.has_feature(Feature::ArchitectedIds) => {
                let word = self.graph.pure(Op::Read(Reg::ttmp(8)), Shape::B32, &[]);
                let shifted = self.graph.shr_by(word, 25, Sign::Unsigned);
                self.graph.extend(shifted, 5, Sign::Unsigned)
            }
            (IsShared | IsPrivate, &[pointer]) if self.elements_of(pointer).bits == 64 => {
                let flat = self.one(pointer);
                is_in_aperture(&mut self.graph, flat, if call.intrinsic == IsShared { LOCAL } else { PRIVATE })
            }
            (AddrspacecastNonnull, &[pointer]) => {
                let (address, from) = (self.one(pointer), self.space_of(self.type_of(pointer)));
                match from {
                    LOCAL | PRIVATE if self.elements(call.ty).bits == 64 => to_flat(&mut self.graph, address, from),
                    _ if self.elements(call.ty).bits == 32 => {
                        let to = self.space_of(call.ty);
                        offset_in(&mut self.graph, address, to)
                    }
                    _ => address,
                }
            }
            _ => return None,
        })
    }

    pub fn control_intrinsic(&mut self, call: IntrinsicCall<'_>) -> Lowered {
        match (call.intrinsic, call.args) {
            (SchedBarrier, [_]) => self.directive(call, Opcode::SCHED_BARRIER)?,
            (SchedGroupBarrier, [_, _, _]) => self.directive(call, Opcode::SCHED_GROUP_BARRIER)?,
            (Asyncmark, []) => self.directive(call, Opcode::ASYNCMARK)?,
            // Marks are not followed on these counters, so every copy is awaited.
            (WaitAsyncmark, [_]) if self.graph.target.has_feature(Feature::AsyncCopies) => {
                let none = self.graph.int(0);
                self.graph.command(Opcode::S_WAIT_ASYNCCNT, &[none]);
                self.graph.command(Opcode::S_WAIT_TENSORCNT, &[none]);
            }
            (WaitAsyncmark, [_]) => self.directive(call, Opcode::WAIT_ASYNCMARK)?,
            (Endpgm, []) => self.end_wave(call.inst),
            (SMemtime, []) => return Ok(Some(smallvec![environment::cycles(&mut self.graph)])),
            (SMemrealtime, []) => return Ok(Some(smallvec![environment::steady_time(&mut self.graph)])),
            _ => return Ok(None),
        }
        Ok(Some(Vals::new()))
    }

    /// A pseudo instruction on constants, for a later pass to obey.
    fn directive(&mut self, call: IntrinsicCall<'_>, opcode: Opcode) -> Result<()> {
        let numbers = (0..call.args.len()).map(|index| self.immediate(call, index).map(|it| self.graph.int(it)));
        let args = numbers.collect::<Result<Vals>>()?;
        self.graph.command(opcode, &args);
        Ok(())
    }

    pub fn alu_sequence(&mut self, call: IntrinsicCall<'_>) -> Lowered {
        let operations = match call.intrinsic {
            MulU24 => [V_MUL_U32_U24, V_MUL_HI_U32_U24],
            MulI24 => [V_MUL_I32_I24, V_MUL_HI_I32_I24],
            CvtScalef32Pk8Family | CvtScalef32Pk16Family | CvtScalef32SrPk8Family | CvtScalef32SrPk16Family => {
                return self.block_conversion(call);
            }
            _ => {
                let kind = call.args.first().and_then(|&first| Float::of(self.type_of(first)));
                return Ok(kind.filter(|&kind| kind != Float::Bfloat).and_then(|kind| self.float_part(call, kind)));
            }
        };
        // A product of 32 bits is one instruction.
        if let Some(scalars) = self.direct_intrinsic(call)? {
            return Ok(Some(scalars));
        }
        let &[a, b] = call.args else { return Ok(None) };
        let args = [a, b].map(|arg| self.int(arg).low_dword(&mut self.graph));
        let dwords = operations.map(|operation| self.graph.alu(operation, Shape::B32, &args));
        Ok(Some(smallvec![self.graph.tuple(&dwords)]))
    }

    /// The float instructions that take or give a truth value or an exponent.
    fn float_part(&mut self, call: IntrinsicCall<'_>, kind: Float) -> Option<Vals> {
        let type_at = |index: usize| match (call.intrinsic, index) {
            (Class, 1) => Type::I32,
            (DivFmas, 3) | (DivScale, 2) => Type::I1,
            _ => self.type_of(call.args[0]),
        };
        if call.args.iter().enumerate().any(|(index, &arg)| self.type_of(arg) != type_at(index)) {
            return None;
        }
        let args: Vals = call.args.iter().map(|&arg| self.one(arg)).collect();
        let (width, graph) = (self.elements(call.ty).bits, &mut self.graph);
        Some(match (call.intrinsic, &args[..]) {
            (Class, &[val, classes]) => smallvec![kind.is_in_class(graph, val, classes)],
            (FrexpExp, &[val]) => {
                Int::of(32, kind.exponent(graph, val)).resize(graph, width, Sign::Signed).parts.into_iter().collect()
            }
            (DivFmas, [_, _, _, _]) if kind != Float::Half => {
                smallvec![kind.apply(graph, [V_NOP, V_DIV_FMAS_F32, V_DIV_FMAS_F64], &args)]
            }
            (DivScale, &[a, b, scales_numerator]) if kind != Float::Half => {
                let first = if graph.constant(scales_numerator)? != 0 { a } else { b };
                let scaled = kind.apply(graph, [V_NOP, V_DIV_SCALE_F32, V_DIV_SCALE_F64], &[first, b, a]);
                smallvec![scaled, graph.pure(Op::Result(1), Shape::BOOL, &[scaled])]
            }
            (RsqClamp, &[val]) if kind != Float::Half => {
                let (root, most) =
                    (kind.apply(graph, RSQ, &[val]), if kind == Float::Single { f32::MAX.into() } else { f64::MAX });
                let lowered = kind.with(graph, super::floats::MIN, root, most);
                smallvec![kind.with(graph, super::floats::MAX, lowered, -most)]
            }
            // Good to 2.5 ulps without denormals. The reciprocal of a very large divisor would be one.
            (FdivFast, &[a, b]) if kind == Float::Single => {
                let size = kind.abs(graph, b);
                let is_large = kind.compare_with(graph, Predicate::FOgt, size, 2f64.powi(96));
                let scale = graph.select_constants(is_large, 2f32.powi(-32).to_bits(), 1f32.to_bits());
                let divisor = kind.apply(graph, MUL, &[b, scale]);
                let reciprocal = kind.apply(graph, RCP, &[divisor]);
                let quotient = kind.apply(graph, MUL, &[a, reciprocal]);
                smallvec![kind.apply(graph, MUL, &[scale, quotient])]
            }
            _ => return None,
        })
    }

    /// `amdgcn.icmp` and `amdgcn.fcmp`, as the comparison that they ballot.
    pub fn balloted_comparison(&mut self, call: IntrinsicCall<'_>) -> Result<Option<Val>> {
        let (&[a, b, _], Some(predicate)) = (call.args, Predicate::from_code(self.immediate(call, 2)?.into())) else {
            return Ok(None);
        };
        let is_float = self.module.types.is_float(self.type_of(a));
        Ok(match (predicate.is_float(), is_float) {
            (true, true) => Some(self.float_compare(predicate, &[a, b])[0]),
            (false, false) => Some(self.integer_compare(predicate, &[a, b])[0]),
            _ => None,
        })
    }
}

/// The operation that an intrinsic's name spells.
pub fn operation_named(prefix: &str, name: &str) -> Option<Operation> {
    Operation::from_name(&format!("{prefix}{}", name.to_ascii_uppercase().replace('.', "_")))
}
