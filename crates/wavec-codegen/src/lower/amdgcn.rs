//! The `llvm.amdgcn` intrinsics that read the dispatch, stand for one ALU instruction, or control the wave.

use smallvec::smallvec;
use wavec_ir::address_space::{LOCAL, PRIVATE};
use wavec_ir::{Predicate, Value};
use wavec_isa::Operation::{self, *};
use wavec_isa::{Counter, Field, Form, Generation, Modifiers, OpFlags, Opcode, Reg, Waits};

use super::Lowerer;
use super::floats::{ByWidth, DIV_FIXUP, Float, LDEXP, MANTISSA, RCP, RSQ, SQRT};
use super::int::Int;
use super::intrinsics::{Intrinsic, Lowered};
use super::operators::BOTH_HALVES;
use super::pointers::{is_in_aperture, to_flat};
use crate::Result;
use crate::graph::{Input, Op, Shape, Sign, Val, Vals};

impl Lowerer<'_> {
    /// `name` is what follows `amdgcn.`.
    pub fn amdgcn_intrinsic(&mut self, call: Intrinsic<'_>, name: &str) -> Lowered {
        match name.split_once('.').map_or(name, |(family, _)| family) {
            "mfma" | "smfmac" | "wmma" | "swmmac" => return self.matrix_intrinsic(call, name),
            "raw" | "struct" | "make" | "global" | "load" => return self.buffer_intrinsic(call, name),
            "s" if name == "s.buffer.load" => return self.buffer_intrinsic(call, name),
            "cvt" => return self.conversion(call, name),
            _ => {}
        }
        if let Some(val) = self.dispatch_intrinsic(call, name) {
            return Ok(Some(smallvec![val]));
        }
        for family in [Self::lane_intrinsic, Self::control_intrinsic, Self::alu_intrinsic] {
            if let Some(scalars) = family(self, call, name)? {
                return Ok(Some(scalars));
            }
        }
        Ok(None)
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
                    LOCAL | PRIVATE => to_flat(&mut self.graph, address, from),
                    _ => self.graph.dword(address, 0),
                }
            }
            _ => return None,
        })
    }

    fn control_intrinsic(&mut self, call: Intrinsic<'_>, name: &str) -> Lowered {
        let target = self.graph.target;
        let is_one_wave = self.function.max_workgroup_size <= target.wave_size.into();
        let opcode = match name {
            "s.barrier" | "s.barrier.signal" | "s.barrier.wait" if is_one_wave => return self.wave_barrier(),
            "wave.barrier" => return self.wave_barrier(),
            "s.barrier" => Opcode::S_BARRIER,
            "sched.barrier" => Opcode::SCHED_BARRIER,
            "sched.group.barrier" | "iglp.opt" | "unreachable" | "asyncmark" => return Ok(Some(Vals::new())),
            // Waiting for every load covers those before any mark.
            "wait.asyncmark" => {
                let mut waits = Waits::NONE;
                waits.require(Counter::Load, 0);
                waits.instructions(target, |opcode, number| {
                    let number = self.graph.int(number.into());
                    self.graph.command(opcode, &[number]);
                });
                return Ok(Some(Vals::new()));
            }
            "endpgm" => {
                self.end_wave(call.inst);
                return Ok(Some(Vals::new()));
            }
            "s.memtime" | "s.memrealtime" => return Ok(self.counter(name == "s.memrealtime")),
            "s.barrier.signal" => Opcode::S_BARRIER_SIGNAL_IMM,
            "s.setreg" => Opcode::S_SETREG_B32,
            "s.getreg" => Opcode::S_GETREG_B32,
            "s.getpc" => Opcode::S_GETPC_B64_pseudo,
            "s.barrier.wait" | "s.waitcnt" | "s.setprio" | "s.sleep" | "s.nop" | "s.sethalt" | "s.incperflevel"
            | "s.decperflevel" | "s.wait.loadcnt" | "s.wait.storecnt" | "s.wait.dscnt" | "s.wait.kmcnt"
            | "s.wait.expcnt" | "s.wait.samplecnt" | "s.wait.bvhcnt" | "s.dcache.inv" | "s.dcache.wb"
            | "s.dcache.inv.vol" | "s.dcache.wb.vol" | "buffer.wbinvl1" | "buffer.wbinvl1.vol" | "s.sendmsg"
            | "s.sendmsghalt" => {
                let opcode = operation_named("", name).and_then(|operation| target.opcode(operation, Form::Plain));
                opcode.ok_or_else(|| call.unsupported())?
            }
            _ => return Ok(None),
        };
        let mut args: Vals = call.args.iter().map(|&arg| self.register(arg)).collect::<Result<_>>()?;
        if name == "s.setreg" {
            args.reverse();
        } else if let Some(m0) = args.get(1).copied() {
            self.graph.effect(Op::Write(Reg::M0), Shape::NONE, 0, &[m0]);
            args.pop();
        }
        let is_real = target.encodes(opcode) || matches!(opcode, Opcode::S_BARRIER | Opcode::SCHED_BARRIER);
        if !is_real || !self.fits_operands(opcode, &args) {
            return Ok(None);
        }
        let shape =
            Shape::dwords(opcode.operands()[..opcode.def_count()].first().map_or(0, |result| result.dwords(target)));
        let result = self.graph.effect(Op::Machine(opcode), shape, 0, &args);
        Ok(Some(if shape == Shape::NONE { Vals::new() } else { smallvec![result] }))
    }

    fn wave_barrier(&mut self) -> Lowered {
        self.graph.command(Opcode::WAVE_BARRIER, &[]);
        Ok(Some(Vals::new()))
    }

    /// A clock: the shader's, or the one that runs at a fixed rate.
    pub fn counter(&mut self, is_steady: bool) -> Option<Vals> {
        /// The message that asks for the time, and the hardware register of 20 bits that counts cycles.
        const REAL_TIME: u32 = 0x83;
        const SHADER_CYCLES: u32 = 29 | 19 << 11;
        let graph = &mut self.graph;
        let (operation, argument) = match is_steady {
            _ if graph.target.has(S_MEMTIME) => (if is_steady { S_MEMREALTIME } else { S_MEMTIME }, None),
            true => (S_SENDMSG_RTN_B64, Some(graph.int(REAL_TIME))),
            false => (S_GETREG_B32, Some(graph.int(SHADER_CYCLES))),
        };
        let shape = if operation == S_GETREG_B32 { Shape::B32 } else { Shape::B64 };
        let time =
            graph.effect(Op::Machine(graph.target.opcode(operation, Form::Plain)?), shape, 0, argument.as_slice());
        Some(smallvec![if shape == Shape::B32 { graph.widen(time, Sign::Unsigned) } else { time }])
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

    /// One ALU instruction, whose sources are `args`.
    pub fn instruction(
        &mut self,
        call: Intrinsic<'_>,
        operation: Operation,
        modifiers: Modifiers,
        args: &[Value],
    ) -> Lowered {
        let target = self.graph.target;
        let args: Vals = args.iter().map(|&arg| self.register(arg)).collect::<Result<_>>()?;
        let opcode = [Form::E64, Form::E32].into_iter().find_map(|form| target.opcode(operation, form));
        let Some(opcode) = opcode.filter(|&opcode| self.fits_operands(opcode, &args)) else { return Ok(None) };
        let result =
            self.graph.alu_with(operation, Shape::dwords(opcode.operands()[0].dwords(target)), modifiers, &args);
        self.read_register(call.ty, result).map(Some)
    }

    fn alu_intrinsic(&mut self, call: Intrinsic<'_>, name: &str) -> Lowered {
        let kind = call.args.first().and_then(|&arg| Float::of(self.type_of(arg)));
        let by_width =
            |operations: ByWidth| kind.and_then(|kind| operations.get(kind as usize).copied()).unwrap_or(V_NOP);
        let operation = match name {
            "rcp" => by_width(RCP),
            "rsq" => by_width(RSQ),
            "sqrt" => by_width(SQRT),
            "ldexp" => by_width(LDEXP),
            "frexp.mant" => by_width(MANTISSA),
            "div.fixup" => by_width(DIV_FIXUP),
            "exp2" => by_width([V_EXP_F16, V_EXP_F32, V_NOP]),
            "log" => by_width([V_LOG_F16, V_LOG_F32, V_NOP]),
            "sin" => by_width([V_SIN_F16, V_SIN_F32, V_NOP]),
            "cos" => by_width([V_COS_F16, V_COS_F32, V_NOP]),
            "fract" => by_width([V_FRACT_F16, V_FRACT_F32, V_FRACT_F64]),
            "fmed3" => by_width([V_MED3_F16, V_MED3_F32, V_NOP]),
            "fmad.ftz" => by_width([V_MAD_F16, V_MAD_F32, V_NOP]),
            "trig.preop" => V_TRIG_PREOP_F64,
            "fmul.legacy" => V_MUL_LEGACY_F32,
            "fma.legacy" => V_FMA_LEGACY_F32,
            "perm" => V_PERM_B32,
            "alignbyte" => V_ALIGNBYTE_B32,
            "lerp" => V_LERP_U8,
            "ubfe" => V_BFE_U32,
            "sbfe" => V_BFE_I32,
            "sffbh" => V_FFBH_I32,
            "mul.u24" => V_MUL_U32_U24,
            "mul.i24" => V_MUL_I32_I24,
            "mulhi.u24" => V_MUL_HI_U32_U24,
            "mulhi.i24" => V_MUL_HI_I32_I24,
            "prng.b32" => V_PRNG_B32,
            "sad.u8" | "sad.hi.u8" | "sad.u16" | "msad.u8" | "qsad.pk.u16.u8" | "mqsad.pk.u16.u8" | "mqsad.u32.u8"
            | "ashr.pk.i8.i32" | "ashr.pk.u8.i32" => operation_named("V_", name).unwrap_or(V_NOP),
            "cubeid" | "cubema" | "cubesc" | "cubetc" => operation_named("V_", &format!("{name}.f32")).unwrap_or(V_NOP),
            "fdot2.f16.f16" => V_DOT2_F16_F16,
            "fdot2.bf16.bf16" => V_DOT2_BF16_BF16,
            "bitop3" if call.args.len() == 4 => {
                let modifiers = Modifiers::NONE.with(Field::BitOp3, self.immediate(call, 3)?);
                return self.instruction(call, V_BITOP3_B32, modifiers, &call.args[..3]);
            }
            _ if name.contains("dot") => return self.dot_product(call, name),
            _ => {
                return Ok(kind
                    .filter(|&kind| kind != Float::Brain)
                    .and_then(|kind| self.float_part(call, name, kind)));
            }
        };
        self.instruction(call, operation, Modifiers::NONE, call.args)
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
            _ => return None,
        })
    }

    fn dot_product(&mut self, call: Intrinsic<'_>, name: &str) -> Lowered {
        let has_mixed_signs = self.graph.target.has(V_DOT4_I32_IU8);
        let (operation, signs) = match name {
            "fdot2" => (V_DOT2_F32_F16, 0),
            "fdot2.f32.bf16" | "fdot2c.f32.bf16" => (V_DOT2_F32_BF16, 0),
            "sdot2" => (V_DOT2_I32_I16, 0),
            "udot2" => (V_DOT2_U32_U16, 0),
            "udot4" => (V_DOT4_U32_U8, 0),
            "udot8" => (V_DOT8_U32_U4, 0),
            "sdot4" => {
                if has_mixed_signs {
                    (V_DOT4_I32_IU8, 3)
                } else {
                    (V_DOT4_I32_I8, 0)
                }
            }
            "sdot8" => {
                if has_mixed_signs {
                    (V_DOT8_I32_IU4, 3)
                } else {
                    (V_DOT8_I32_I4, 0)
                }
            }
            "sudot4" | "sudot8" => {
                let signs = self.immediate(call, 0)? | self.immediate(call, 2)? << 1;
                let modifiers = BOTH_HALVES.with(Field::Neg, signs).with(Field::Clamp, self.immediate(call, 5)?);
                let operation = if name == "sudot4" { V_DOT4_I32_IU8 } else { V_DOT8_I32_IU4 };
                return self.instruction(call, operation, modifiers, &[1, 3, 4].map(|index| call.args[index]));
            }
            _ => return self.instruction(call, operation_named("V_", name).unwrap_or(V_NOP), BOTH_HALVES, call.args),
        };
        let modifiers = BOTH_HALVES.with(Field::Neg, signs).with(Field::Clamp, self.immediate(call, 3)?);
        self.instruction(call, operation, modifiers, &call.args[..3])
    }

    fn conversion(&mut self, call: Intrinsic<'_>, name: &str) -> Lowered {
        let spelled = match name {
            "cvt.pkrtz" => "cvt.pkrtz.f16.f32",
            "cvt.pknorm.i16" => "cvt.pknorm.i16.f32",
            "cvt.pknorm.u16" => "cvt.pknorm.u16.f32",
            "cvt.pk.i16" => "cvt.pk.i16.i32",
            "cvt.pk.u16" => "cvt.pk.u16.u32",
            other => other,
        };
        let Some(operation) = operation_named("V_", spelled).filter(|&operation| self.graph.target.has(operation))
        else {
            return Ok(None);
        };
        let last = call.args.len().saturating_sub(1);
        let op_sel = |bits: u32| Modifiers::NONE.with(Field::OpSel, bits);
        let is_scaled = name.starts_with("cvt.scalef32.pk.");
        let (takes_bytes, gives_bytes) =
            (name.ends_with("fp8") || name.ends_with("bf8"), name.contains("fp8.") || name.contains("bf8."));
        match call.args {
            // Which part to read is a matter of shifting it down.
            &[source, _] | &[source, _, _] if takes_bytes && (is_scaled || !name.contains("scale")) => {
                let bits = self.immediate(call, last)? * if name.contains(".pk.") { 16 } else { 8 };
                let (mut args, source) = (Vals::new(), self.register(source)?);
                args.push(self.graph.shr_by(source, bits, Sign::Unsigned));
                args.extend(call.args[1..last].iter().map(|&scale| self.one(scale)));
                let result = self.graph.alu(operation, Shape::dwords(self.elements(call.ty).dwords() as u8), &args);
                self.read_register(call.ty, result).map(Some)
            }
            [_, _, _, _] if gives_bytes && name.starts_with("cvt.pk.") => {
                self.instruction(call, operation, op_sel(self.immediate(call, last)? << 3), &call.args[..last])
            }
            [_, _, _, _] if gives_bytes && name.starts_with("cvt.sr.") => {
                let byte = self.immediate(call, last)?;
                let modifiers = if self.graph.target.is_rdna() {
                    Modifiers::NONE.with(Field::ByteSel, byte)
                } else {
                    op_sel(byte << 2)
                };
                self.instruction(call, operation, modifiers, &call.args[..last])
            }
            [old, sources @ .., _] if gives_bytes && is_scaled => self.instruction(
                call,
                operation,
                op_sel(self.immediate(call, last)? << 3),
                &[sources, &[*old]].concat(),
            ),
            _ if self
                .graph
                .target
                .opcode(operation, Form::E64)
                .is_some_and(|opcode| opcode.is(OpFlags::VOP3_OPSEL))
                && name.contains("scale") =>
            {
                Ok(None)
            }
            _ => self.instruction(call, operation, Modifiers::NONE, call.args),
        }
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
