//! The `llvm.amdgcn` intrinsics: which family each is of, and those that read the dispatch or take a few instructions.

use smallvec::smallvec;
use wavec_ir::Predicate;
use wavec_ir::address_space::{LOCAL, PRIVATE};
use wavec_isa::Operation::{self, *};
use wavec_isa::{Counter, Generation, Opcode, Reg, Waits};

use super::floats::{Float, MUL, RCP, RSQ};
use super::int::Int;
use super::intrinsics::{Intrinsic, Lowered};
use super::pointers::{is_in_aperture, to_flat};
use super::{Lowerer, environment};
use crate::Result;
use crate::graph::{Input, Op, Shape, Sign, Val, Vals};

impl Lowerer<'_> {
    /// `name` is what follows `amdgcn.`.
    pub fn amdgcn_intrinsic(&mut self, call: Intrinsic<'_>, name: &str) -> Lowered {
        match name.split_once('.').map_or(name, |(family, _)| family) {
            "mfma" | "smfmac" | "wmma" | "swmmac" => return self.matrix_intrinsic(call, name),
            "raw" | "struct" | "make" | "global" | "load" => return self.buffer_intrinsic(call, name),
            "s" if name == "s.buffer.load" => return self.buffer_intrinsic(call, name),
            "cvt" => return self.direct_intrinsic(call, name),
            _ => {}
        }
        if let Some(val) = self.dispatch_intrinsic(call, name) {
            return Ok(Some(smallvec![val]));
        }
        for family in
            [Self::lane_intrinsic, Self::synchronising_intrinsic, Self::direct_intrinsic, Self::control_intrinsic]
        {
            if let Some(scalars) = family(self, call, name)? {
                return Ok(Some(scalars));
            }
        }
        Ok(self.alu_sequence(call, name))
    }

    fn dispatch_intrinsic(&mut self, call: Intrinsic<'_>, name: &str) -> Option<Val> {
        let axis = name.bytes().last()?.wrapping_sub(b'x');
        Some(match (name, call.args) {
            ("workitem.id.x" | "workitem.id.y" | "workitem.id.z", []) => self.workitem_id(axis),
            ("workgroup.id.x" | "workgroup.id.y" | "workgroup.id.z", []) => self.workgroup_id(axis),
            ("dispatch.ptr", []) => self.graph.input(Input::DispatchPtr),
            ("queue.ptr", []) => self.graph.input(Input::QueuePtr),
            ("dispatch.id", []) => self.graph.input(Input::DispatchId),
            ("implicitarg.ptr", []) => self.hidden_arguments(),
            ("kernarg.segment.ptr", []) if self.function.is_kernel() => self.graph.input(Input::KernargPtr),
            ("kernarg.segment.ptr", []) => self.graph.number(Shape::B64, 0),
            ("wavefrontsize", []) => self.graph.int(self.graph.target.wave_size.into()),
            ("groupstaticsize", []) => self.graph.int(self.function.lds_bytes),
            ("wave.id", []) if self.graph.target.generation() == Generation::Gfx12 => {
                let word = self.graph.pure(Op::Read(Reg::ttmp(8)), Shape::B32, &[]);
                let shifted = self.graph.shr_by(word, 25, Sign::Unsigned);
                self.graph.extend(shifted, 5, Sign::Unsigned)
            }
            ("is.shared" | "is.private", &[pointer]) if self.elements_of(pointer).bits == 64 => {
                let flat = self.one(pointer);
                is_in_aperture(&mut self.graph, flat, if name == "is.shared" { LOCAL } else { PRIVATE })
            }
            ("addrspacecast.nonnull", &[pointer]) => {
                let (address, from) = (self.one(pointer), self.space_of(self.type_of(pointer)));
                match from {
                    LOCAL | PRIVATE if self.elements(call.ty).bits == 64 => to_flat(&mut self.graph, address, from),
                    _ if self.elements(call.ty).bits == 32 => self.graph.dword(address, 0),
                    _ => address,
                }
            }
            _ => return None,
        })
    }

    fn control_intrinsic(&mut self, call: Intrinsic<'_>, name: &str) -> Lowered {
        let target = self.graph.target;
        match (name, call.args) {
            ("sched.group.barrier" | "iglp.opt" | "unreachable" | "asyncmark", _) => {}
            ("sched.barrier", [_]) => {
                let mask = self.graph.int(self.immediate(call, 0)?);
                self.graph.command(Opcode::SCHED_BARRIER, &[mask]);
            }
            // Waiting for every load covers those before any mark.
            ("wait.asyncmark", _) => {
                let mut waits = Waits::NONE;
                waits.require(Counter::Load, 0);
                waits.instructions(target, |opcode, number| {
                    let number = self.graph.int(number.into());
                    self.graph.command(opcode, &[number]);
                });
            }
            ("endpgm", []) => self.end_wave(call.inst),
            ("s.memtime", []) => return Ok(Some(smallvec![environment::cycles(&mut self.graph)])),
            ("s.memrealtime", []) => return Ok(Some(smallvec![environment::steady_time(&mut self.graph)])),
            _ => return Ok(None),
        }
        Ok(Some(Vals::new()))
    }

    fn alu_sequence(&mut self, call: Intrinsic<'_>, name: &str) -> Option<Vals> {
        let operations = match name {
            "mul.u24" => [V_MUL_U32_U24, V_MUL_HI_U32_U24],
            "mul.i24" => [V_MUL_I32_I24, V_MUL_HI_I32_I24],
            _ => {
                let kind = Float::of(self.type_of(*call.args.first()?)).filter(|&kind| kind != Float::Brain)?;
                return self.float_part(call, name, kind);
            }
        };
        let &[a, b] = call.args else { return None };
        let args = [a, b].map(|arg| self.int(arg).low_dword(&mut self.graph));
        let dwords = operations.map(|operation| self.graph.alu(operation, Shape::B32, &args));
        Some(smallvec![self.graph.tuple(&dwords)])
    }

    /// The float instructions that take or give a truth value or an exponent.
    fn float_part(&mut self, call: Intrinsic<'_>, name: &str, kind: Float) -> Option<Vals> {
        let args: Vals = call.args.iter().map(|&arg| self.one(arg)).collect();
        let (width, graph) = (self.elements(call.ty).bits, &mut self.graph);
        Some(match (name, &args[..]) {
            ("class", &[val, classes]) => smallvec![kind.is_in_class(graph, val, classes)],
            ("frexp.exp", &[val]) => {
                Int::of(32, kind.exponent(graph, val)).resize(graph, width, Sign::Signed).parts.into_iter().collect()
            }
            ("div.fmas", [_, _, _, _]) if kind != Float::Half => {
                smallvec![kind.apply(graph, [V_NOP, V_DIV_FMAS_F32, V_DIV_FMAS_F64], &args)]
            }
            ("div.scale", &[a, b, scales_numerator]) if kind != Float::Half => {
                let first = if graph.constant(scales_numerator)? != 0 { a } else { b };
                let scaled = kind.apply(graph, [V_NOP, V_DIV_SCALE_F32, V_DIV_SCALE_F64], &[first, b, a]);
                smallvec![scaled, graph.pure(Op::Result(1), Shape::BOOL, &[scaled])]
            }
            ("rsq.clamp", &[val]) if kind != Float::Half => {
                let (root, most) =
                    (kind.apply(graph, RSQ, &[val]), if kind == Float::Single { f32::MAX.into() } else { f64::MAX });
                let lowered = kind.with(graph, super::floats::MIN, root, most);
                smallvec![kind.with(graph, super::floats::MAX, lowered, -most)]
            }
            // Good to 2.5 ulps without denormals. The reciprocal of a very large divisor would be one.
            ("fdiv.fast", &[a, b]) if kind == Float::Single => {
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
    pub fn balloted_comparison(&mut self, call: Intrinsic<'_>) -> Result<Option<Val>> {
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
