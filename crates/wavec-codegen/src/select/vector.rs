//! Integer operations on the vector unit, two at a time where one instruction does both.

use wavec_graph::Sign::{self, Signed, Unsigned};
use wavec_graph::{Input, NodeFlags, NodeId, Op, Shape, Val, halves};
use wavec_isa::Operation::{self, *};
use wavec_isa::{Bank, Erratum, Form, Modifiers, Opcode, ValueType, inline_code};
use wavec_mir::Operand;

use super::Selector;

/// `v_lshl_add_u64` shifts no further.
const MOST_WIDE_SHIFT: u64 = 4;

impl Selector<'_> {
    pub fn vector_integer(&mut self, id: NodeId) -> Operand {
        let (node, args) = (&self.graph[id], self.graph.args(id));
        let (a, b) = (args[0], args[args.len() - 1]);
        if node.shape == Shape::B64 {
            return self.vector_wide(id, a, b);
        } else if let Some(loaded) = self.load_with_sign(id) {
            return loaded;
        } else if let Some((source, offset, width, sign)) = self.bit_field(id) {
            let sources = [self.operand(source), Operand::Imm(offset as i32), Operand::Imm(width as i32)];
            return self.valu([V_BFE_U32, V_BFE_I32][sign as usize], &sources);
        }
        let across = match node.op {
            Op::Add => self.across_lanes(id, V_ADD_U32),
            Op::And => self.across_lanes(id, V_AND_B32),
            Op::Or => self.across_lanes(id, V_OR_B32),
            Op::Xor => self.across_lanes(id, V_XOR_B32),
            _ => None,
        };
        if let Some(moved) = across {
            return moved;
        } else if let Some((operation, args)) =
            self.fused(id, a, b).or_else(|| self.fused(id, b, a).filter(|_| node.op != Op::Shl))
        {
            return self.valu_on(operation, &args);
        }
        match node.op {
            Op::Add => self
                .add_truth(a, b)
                .or_else(|| self.add_truth(b, a))
                .unwrap_or_else(|| self.on_fields(id, V_ADD_U32, [a, b])),
            Op::Sub => self.on_fields(id, V_SUB_U32, [a, b]),
            Op::Mul => match self.fits_24_bits(a, b) {
                Some(sign) => self.on_fields(id, [V_MUL_U32_U24, V_MUL_I32_I24][sign as usize], [a, b]),
                None => self.valu_on(V_MUL_LO_U32, args),
            },
            Op::And if self.is_only_id(a, b) => self.operand(a),
            Op::And => match [(a, b), (b, a)]
                .into_iter()
                .find_map(|(x, y)| Some((self.complement_of(x).filter(|_| self.is_foldable(x))?, y)))
            {
                Some((mask, other)) => {
                    let sources = [self.operand(mask), Operand::Imm(0), self.operand(other)];
                    self.valu(V_BFI_B32, &sources)
                }
                None => self.valu_on(V_AND_B32, args),
            },
            Op::Or => self.on_fields(id, V_OR_B32, [a, b]),
            Op::Xor => self.on_fields(id, V_XOR_B32, [a, b]),
            Op::Shl => self.on_fields(id, V_LSHLREV_B32, [b, a]),
            Op::Shr(sign) => self.valu_on([V_LSHRREV_B32, V_ASHRREV_I32][sign as usize], &[b, a]),
            _ => self.permute(id, a, b),
        }
    }

    /// The packed ids of a kernel that asks for the first alone need no mask.
    fn is_only_id(&self, ids: Val, mask: Val) -> bool {
        self.graph.op(ids) == Op::Input(Input::PackedWorkitemIds)
            && self.graph.constant(mask) == Some(1023)
            && matches!(self.function.interface, wavec_mir::Interface::Kernel(inputs) if inputs.last_workitem_id == 0)
    }

    fn fits_24_bits(&self, a: Val, b: Val) -> Option<Sign> {
        if self.graph.active_bits(a).max(self.graph.active_bits(b)) <= 24 {
            return Some(Unsigned);
        }
        (self.graph.signed_bits(a).max(self.graph.signed_bits(b)) <= 24).then_some(Signed)
    }

    /// Whether one instruction can read all of `args` without a copy to a VGPR.
    pub fn fits_bus(&self, operation: Operation, args: &[Val]) -> bool {
        let is_inline =
            |val: Val| self.graph.constant(val).is_some_and(|bits| inline_code(bits, ValueType::I32).is_some());
        let scalars = args
            .iter()
            .enumerate()
            .filter(|&(at, &arg)| self.is_scalar(arg) && !is_inline(arg) && !args[..at].contains(&arg));
        scalars.count() <= self.target.constant_bus_limit(operation)
    }

    /// An instruction for the node together with its argument `inner`.
    fn fused(&self, id: NodeId, inner: Val, other: Val) -> Option<(Operation, [Val; 3])> {
        if !self.is_foldable(inner) || self.is_scalar(inner) {
            return None;
        }
        let &[x, y] = self.graph.args(inner.node()) else { return None };
        let adds = |node: NodeId| {
            self.graph[node].op == Op::Add
                || self.graph[node].op == Op::Or && self.graph[node].flags.contains(NodeFlags::NUW)
        };
        let (operation, args) = match (self.graph[id].op, self.graph.op(inner)) {
            (Op::Or, Op::Shl) => (V_LSHL_OR_B32, [x, y, other]),
            (Op::Or, Op::Or) => (V_OR3_B32, [x, y, other]),
            (Op::Or, Op::And) => match (self.graph.constant(y), self.graph.with_constant(other, Op::And)) {
                (Some(mask), Some((rest, inverse))) if mask ^ inverse == u64::from(u32::MAX) => {
                    (V_BFI_B32, [y, x, rest])
                }
                _ => (V_AND_OR_B32, [x, y, other]),
            },
            (Op::Xor, Op::Xor) if self.target.has(V_XOR3_B32) => (V_XOR3_B32, [x, y, other]),
            // `((a ^ b) & mask) ^ b` takes `a` where the mask is set.
            (Op::Xor, Op::And) => [(x, y), (y, x)].into_iter().find_map(|(mixed, mask)| {
                let (a, b) = self.graph.binary(mixed, Op::Xor).filter(|&(a, b)| a == other || b == other)?;
                Some((V_BFI_B32, [mask, if a == other { b } else { a }, other]))
            })?,
            (Op::Shl, _) if adds(inner.node()) => (V_ADD_LSHL_U32, [x, y, other]),
            _ if !adds(id) => return None,
            (_, Op::Shl) => (V_LSHL_ADD_U32, [x, y, other]),
            (_, Op::Xor) => (V_XAD_U32, [x, y, other]),
            (_, Op::Mul) if self.target.has(V_MAD_U32) && self.fits_24_bits(x, y).is_none() => {
                (V_MAD_U32, [x, y, other])
            }
            (_, Op::Mul) => ([V_MAD_U32_U24, V_MAD_I32_I24][self.fits_24_bits(x, y)? as usize], [x, y, other]),
            _ if adds(inner.node()) => (V_ADD3_U32, [x, y, other]),
            _ => return None,
        };
        self.fits_bus(operation, &args).then_some((operation, args))
    }

    /// Adds a truth value, extended either way, as a carry.
    fn add_truth(&mut self, extended: Val, other: Val) -> Option<Operand> {
        let &[condition, then, otherwise] = self.graph.args(extended.node()) else { return None };
        let is_candidate =
            self.graph.op(extended) == Op::Select && self.is_foldable(extended) && !self.is_scalar(other);
        let operation = match (self.graph.constant(then)?, self.graph.constant(otherwise)?) {
            (1, 0) if is_candidate => V_ADDC_U32,
            (0xffff_ffff, 0) if is_candidate => V_SUBBREV_U32,
            _ => return None,
        };
        Some(self.valu_on(operation, &[otherwise, other, condition]))
    }

    fn permute(&mut self, id: NodeId, a: Val, b: Val) -> Operand {
        let selector = self.graph[id].data;
        if let Some(places) = halves(selector) {
            let [low, high] = places.map(|place| if place < 2 { a } else { b });
            let sources = [self.operand(high), self.operand(low), Operand::Imm(16)];
            match places.map(|place| place % 2 == 1) {
                [true, false] => return self.valu(V_ALIGNBIT_B32, &sources),
                [false, false] if self.graph.active_bits(low) <= 16 => {
                    return self.valu(V_LSHL_OR_B32, &[sources[0], sources[2], sources[1]]);
                }
                [false, false] => {
                    if let Some(converted) = self.convert_pair(low, high) {
                        return converted;
                    }
                }
                _ => {}
            }
        }
        let sources = [self.operand(b), self.operand(a), Operand::Imm(selector as i32)];
        self.valu(V_PERM_B32, &sources)
    }

    /// How `val` extends a dword, if it does.
    fn extended(&self, val: Val) -> Option<Sign> {
        match self.graph.op(val) {
            Op::Tuple if self.graph.active_bits(val) <= 32 => Some(Unsigned),
            Op::Tuple if self.graph.signed_bits(val) <= 32 => Some(Signed),
            _ => None,
        }
    }

    fn multiply_add(&mut self, sign: Sign, sources: [Operand; 3]) -> Operand {
        let without_carry = [Opcode::V_MAD_NC_U64_U32_e64, Opcode::V_MAD_NC_I64_I32_e64][sign as usize];
        if self.target.encodes(without_carry) {
            return self.emit(without_carry, Modifiers::NONE, None, &sources);
        }
        // These opcodes keep the result apart from the sources.
        let opcode = match (self.target.has_erratum(Erratum::MadReadsOwnResult), sign) {
            (true, Unsigned) => Opcode::V_MAD_U64_U32_gfx11_e64,
            (true, Signed) => Opcode::V_MAD_I64_I32_gfx11_e64,
            (false, Unsigned) => Opcode::V_MAD_U64_U32_e64,
            (false, Signed) => Opcode::V_MAD_I64_I32_e64,
        };
        let sum = self.emit(opcode, Modifiers::NONE, None, &sources);
        self.discard_carry();
        sum
    }

    fn vector_wide(&mut self, id: NodeId, a: Val, b: Val) -> Operand {
        match self.graph[id].op {
            Op::Add => {
                let fused = self.fused_wide(a, b).or_else(|| self.fused_wide(b, a));
                fused.unwrap_or_else(|| self.wide_sum(true, a, b))
            }
            Op::Sub => self.wide_sum(false, a, b),
            Op::MulWide(sign) => {
                let factors = [self.operand(a), self.operand(b)];
                let short = self.fits_24_bits(a, b).filter(|&short| short == sign || short == Unsigned);
                if short.is_none() && self.graph.is_low_dword_read(id) {
                    return self.multiply_add(sign, [factors[0], factors[1], Operand::Imm(0)]);
                }
                let product = self.register(Bank::Vgpr, 2);
                let operations = match short {
                    Some(sign) => [[V_MUL_U32_U24, V_MUL_HI_U32_U24], [V_MUL_I32_I24, V_MUL_HI_I32_I24]][sign as usize],
                    None => [V_MUL_LO_U32, [V_MUL_HI_U32, V_MUL_HI_I32][sign as usize]],
                };
                for (index, operation) in (0..).zip(operations) {
                    self.emit(self.vector_opcode(operation), Modifiers::NONE, Some(product.part(index, 1)), &factors);
                }
                product
            }
            Op::Shl => self.valu_on(V_LSHLREV_B64, &[b, a]),
            Op::Shr(Signed) => self.valu_on(V_ASHRREV_I64, &[b, a]),
            _ => self.valu_on(V_LSHRREV_B64, &[b, a]),
        }
    }

    fn fused_wide(&mut self, inner: Val, other: Val) -> Option<Operand> {
        if self.is_scalar(inner) {
            return None;
        } else if let Some((x, amount)) = self.graph.with_constant(inner, Op::Shl) {
            if self.target.has(V_LSHL_ADD_U64)
                && amount <= MOST_WIDE_SHIFT
                && !(self.is_foldable(x) && self.extended(x).is_some())
            {
                let sources = [self.operand(x), Operand::Imm(amount as i32), self.operand(other)];
                return Some(self.valu(V_LSHL_ADD_U64, &sources));
            }
            let sign = self.extended(x).filter(|_| amount <= 6 && self.is_foldable(inner))?;
            let sources = [self.dword(x, 0), Operand::Imm(1 << amount), self.operand(other)];
            return Some(self.multiply_add(sign, sources));
        }
        let Op::MulWide(sign) = self.graph.op(inner) else { return None };
        let sources = self
            .is_foldable(inner)
            .then(|| [self.graph.arg(inner, 0), self.graph.arg(inner, 1), other].map(|arg| self.operand(arg)))?;
        Some(self.multiply_add(sign, sources))
    }

    fn wide_sum(&mut self, adds: bool, a: Val, b: Val) -> Operand {
        let is_pair = |val: Val| self.graph.op(val) != Op::Tuple || self.is_scalar(val) || !self.is_foldable(val);
        if self.target.has(V_ADD_U64) && is_pair(a) && is_pair(b) {
            return self.valu_on(if adds { V_ADD_U64 } else { V_SUB_U64 }, &[a, b]);
        } else if adds && self.target.has(V_LSHL_ADD_U64) && is_pair(a) && is_pair(b) {
            let sources = [self.operand(a), Operand::Imm(0), self.operand(b)];
            return self.valu(V_LSHL_ADD_U64, &sources);
        }
        let dwords = [0, 1].map(|index| [self.dword(a, index), self.dword(b, index)]);
        self.sum_by_dwords(adds, dwords)
    }

    pub fn sum_by_dwords(&mut self, adds: bool, [low, high]: [[Operand; 2]; 2]) -> Operand {
        let [first, second] = if adds { [V_ADD_CO_U32, V_ADDC_U32] } else { [V_SUB_CO_U32, V_SUBB_U32] };
        let sum = self.register(Bank::Vgpr, 2);
        self.emit(self.opcode(first, Form::E64), Modifiers::NONE, Some(sum.part(0, 1)), &low);
        self.emit(
            self.opcode(second, Form::E64),
            Modifiers::NONE,
            Some(sum.part(1, 1)),
            &[high[0], high[1], self.second_result()],
        );
        self.discard_carry();
        sum
    }
}
