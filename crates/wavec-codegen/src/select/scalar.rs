//! Integer operations on the scalar unit.

use wavec_graph::{NodeId, Op, Shape, Sign, Val, halves};
use wavec_isa::Bank;
use wavec_isa::Operation::{self, *};
use wavec_mir::Operand;

use super::Selector;

impl Selector<'_> {
    pub fn scalar_integer(&mut self, id: NodeId) -> Operand {
        let (node, args) = (&self.graph[id], self.graph.args(id));
        let (a, b, is_wide) = (args[0], args[args.len() - 1], node.shape == Shape::B64);
        let by_width = |narrow: Operation, wide: Operation| if is_wide { wide } else { narrow };
        if let Some((source, offset, width, sign)) = self.bit_field(id) {
            let source = self.operand(source);
            return match (sign, offset, width) {
                (Sign::Signed, 0, 8) => self.salu(S_SEXT_I32_I8, &[source]),
                (Sign::Signed, 0, 16) => self.salu(S_SEXT_I32_I16, &[source]),
                _ => self.salu(
                    [S_BFE_U32, S_BFE_I32][sign as usize],
                    &[source, Operand::Imm((width << 16 | offset) as i32)],
                ),
            };
        }
        let (operation, args) = match node.op {
            Op::Add | Op::Sub if is_wide => return self.scalar_wide_sum(node.op == Op::Add, a, b),
            Op::Add => self.shifted_sum(a, b).unwrap_or((S_ADD_I32, [a, b])),
            Op::Sub => (S_SUB_I32, [a, b]),
            Op::Mul => (S_MUL_I32, [a, b]),
            Op::MulWide(sign) => {
                let (product, sources) = (self.register(Bank::Sgpr, 2), [self.operand(a), self.operand(b)]);
                self.salu_into(S_MUL_I32, product.part(0, 1), &sources);
                self.salu_into([S_MUL_HI_U32, S_MUL_HI_I32][sign as usize], product.part(1, 1), &sources);
                return product;
            }
            Op::And => self.with_complement(S_ANDN2_B32, a, b).unwrap_or((S_AND_B32, [a, b])),
            Op::Or => self.with_complement(S_ORN2_B32, a, b).unwrap_or((S_OR_B32, [a, b])),
            Op::Xor => (S_XOR_B32, [a, b]),
            Op::Shl => (by_width(S_LSHL_B32, S_LSHL_B64), [a, b]),
            Op::Shr(Sign::Unsigned) => (by_width(S_LSHR_B32, S_LSHR_B64), [a, b]),
            Op::Shr(Sign::Signed) => (by_width(S_ASHR_I32, S_ASHR_I64), [a, b]),
            _ => return self.scalar_pack(id),
        };
        let sources = args.map(|arg| self.operand(arg));
        self.salu(operation, &sources)
    }

    /// The source, the offset, the width and the sign, where one instruction can extract a field.
    pub fn bit_field(&self, id: NodeId) -> Option<(Val, u32, u32, Sign)> {
        let (node, source) = (&self.graph[id], self.graph.args(id)[0]);
        let (width, sign) = match node.op {
            Op::SignExtend => (node.data as u32, Sign::Signed),
            Op::And => (
                self.graph.constant(self.graph.args(id)[1]).filter(|mask| (mask + 1).is_power_of_two())?.count_ones(),
                Sign::Unsigned,
            ),
            _ => return None,
        };
        match self
            .graph
            .shifted_right(source)
            .filter(|&(_, offset)| offset as u32 + width <= 32 && self.is_foldable(source))
        {
            Some((inner, offset)) => Some((inner, offset as u32, width, sign)),
            None => (sign == Sign::Signed).then_some((source, 0, width, sign)),
        }
    }

    fn shifted_sum(&self, a: Val, b: Val) -> Option<(Operation, [Val; 2])> {
        [(a, b), (b, a)].into_iter().filter(|&(shifted, _)| self.is_foldable(shifted)).find_map(|(shifted, other)| {
            let (inner, amount) = self.graph.with_constant(shifted, Op::Shl)?;
            let operations = [S_LSHL1_ADD_U32, S_LSHL2_ADD_U32, S_LSHL3_ADD_U32, S_LSHL4_ADD_U32];
            Some((*operations.get(amount as usize - 1)?, [inner, other]))
        })
    }

    fn with_complement(&self, operation: Operation, a: Val, b: Val) -> Option<(Operation, [Val; 2])> {
        [(a, b), (b, a)]
            .into_iter()
            .find_map(|(plain, inverted)| Some((operation, [plain, self.complement_of(inverted)?])))
    }

    pub fn complement_of(&self, val: Val) -> Option<Val> {
        self.graph.with_constant(val, Op::Xor).filter(|&(_, bits)| bits == u64::from(u32::MAX)).map(|(inner, _)| inner)
    }

    fn scalar_wide_sum(&mut self, adds: bool, a: Val, b: Val) -> Operand {
        let [whole, first, second] =
            if adds { [S_ADD_U64, S_ADD_U32, S_ADDC_U32] } else { [S_SUB_U64, S_SUB_U32, S_SUBB_U32] };
        if self.target.has(whole) {
            let sources = [self.operand(a), self.operand(b)];
            return self.salu(whole, &sources);
        }
        let sum = self.register(Bank::Sgpr, 2);
        let [low, high] = [0, 1].map(|index| [self.dword(a, index), self.dword(b, index)]);
        self.salu_into(first, sum.part(0, 1), &low);
        self.salu_into(second, sum.part(1, 1), &high);
        sum
    }

    fn scalar_pack(&mut self, id: NodeId) -> Operand {
        let places = halves(self.graph[id].data).unwrap_or_default();
        let [mut low, high] = places.map(|place| self.operand(self.graph.args(id)[usize::from(place / 2)]));
        let operation = match places.map(|place| place % 2 == 1) {
            [false, false] => S_PACK_LL_B32_B16,
            [false, true] => S_PACK_LH_B32_B16,
            [true, true] => S_PACK_HH_B32_B16,
            [true, false] => {
                low = self.salu(S_LSHR_B32, &[low, Operand::Imm(16)]);
                S_PACK_LL_B32_B16
            }
        };
        self.salu(operation, &[low, high])
    }

    /// `twin` stands for the vector operation of a node whose arguments are `args`.
    pub fn scalar_alu(&mut self, twin: Operation, args: &[Val]) -> Operand {
        let sources: smallvec::SmallVec<[Operand; 4]> = args.iter().map(|&arg| self.operand(arg)).collect();
        match twin {
            S_BCNT1_I32_B32 => {
                let count = self.salu(twin, &sources[..1]);
                if sources[1] == Operand::Imm(0) { count } else { self.salu(S_ADD_I32, &[count, sources[1]]) }
            }
            S_LSHR_B64 => {
                let pair = self.register(Bank::Sgpr, 2);
                self.fill(pair, &[args[1], args[0]]);
                let amount = match sources[2] {
                    Operand::Imm(number) => Operand::Imm(number & 31),
                    amount => self.salu(S_AND_B32, &[amount, Operand::Imm(31)]),
                };
                self.salu(twin, &[pair, amount]).part(0, 1)
            }
            S_MAX_I32
                if self
                    .graph
                    .binary(args[1], Op::Sub)
                    .is_some_and(|(zero, x)| x == args[0] && self.graph.constant(zero) == Some(0)) =>
            {
                self.salu(S_ABS_I32, &sources[..1])
            }
            _ => self.salu(twin, &sources),
        }
    }
}
