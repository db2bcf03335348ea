//! The registers and constants that hold the graph's values, and their copies in other banks.

use rustc_hash::FxHashMap;
use wavec_graph::{Class, Op, Shape, Val};
use wavec_isa::{Bank, Form, OpFlags, Opcode, Operation, Reg, ValueType, inline_code};
use wavec_mir::{Inst, Operand};

use super::Selector;

/// Copies into another bank, and constants in registers, that may be used again. By source, bank and size.
pub type Cache = FxHashMap<(Source, Bank, u8), Operand>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    Operand(Operand),
    /// A VGPR that is the same in all lanes wherever it is live, so that it does not matter where a lane is read.
    Uniform(Operand),
    Constant(u64),
    Tuple(Val),
}

/// The most registers that one loop keeps for such copies. Past that they are made where they are used.
const MOST_HOISTED: usize = 24;

fn short_constant(bits: u64) -> Option<Operand> {
    match i32::try_from(bits as i64) {
        Ok(number) => Some(Operand::Imm(number)),
        Err(_) => (bits as u32 == 0).then_some(Operand::ImmHigh((bits >> 32) as u32)),
    }
}

impl Selector<'_> {
    #[inline]
    pub fn register(&mut self, bank: Bank, dwords: u8) -> Operand {
        self.function.new_register(bank, dwords)
    }

    /// A register that is written in `depth` loops, which may not be as many as are open.
    pub fn register_at(&mut self, bank: Bank, dwords: u8, depth: usize) -> Operand {
        self.record_depths(self.loops.len());
        let register = self.register(bank, dwords);
        self.record_depths(depth);
        register
    }

    /// Gives `depth` to the registers that have none yet.
    pub fn record_depths(&mut self, depth: usize) {
        self.depths.resize(self.function.values.len(), depth.min(255) as u8);
    }

    pub fn new_mask(&mut self) -> Operand {
        self.register(Bank::Sgpr, self.target.mask_dwords())
    }

    pub fn exec(&self) -> Operand {
        Operand::phys(Reg::EXEC_LO, self.target.mask_dwords())
    }

    #[inline(always)]
    pub fn push(&mut self, inst: Inst) {
        if inst.is(OpFlags::WRITES_SCC | OpFlags::CALL) || inst.opcode == Opcode::INLINEASM {
            self.in_scc = None;
        }
        self.insts.push(inst.at(self.location));
    }

    /// A register or a constant that holds `val`.
    #[inline]
    pub fn operand(&mut self, val: Val) -> Operand {
        let node = &self.graph[val.node()];
        match (node.op, val.part_dwords()) {
            (Op::Const | Op::Undef, _) => match node.shape {
                Shape::BOOL => Operand::Imm(-(node.data as i32)),
                Shape::B32 => Operand::Imm(node.data as i32),
                _ => {
                    short_constant(node.data).unwrap_or_else(|| self.moved(Source::Constant(node.data), Bank::Sgpr, 2))
                }
            },
            (_, None) => self.results[val.node().index()],
            (_, Some(dwords)) => part_of(self.results[val.node().index()], val.offset(), dwords),
        }
    }

    /// Dword `index` of a value, wherever it is by itself.
    pub fn dword(&mut self, val: Val, index: u8) -> Operand {
        match self.graph.op(val) {
            Op::Tuple => self.operand(self.graph.arg(val, index.into())),
            Op::Const => Operand::Imm((self.graph[val.node()].data >> (32 * index)) as i32),
            _ => part_of(self.operand(val), index, 1),
        }
    }

    /// `val` in VGPRs.
    pub fn vector(&mut self, val: Val) -> Operand {
        let dwords = self.graph.shape(val).len();
        match self.graph.op(val) {
            Op::Tuple if self.is_scalar(val) => self.moved(Source::Tuple(val), Bank::Vgpr, dwords),
            Op::Const if dwords == 2 => self.moved(Source::Constant(self.graph[val.node()].data), Bank::Vgpr, 2),
            _ => {
                let operand = self.operand(val);
                self.in_bank(operand, Bank::Vgpr, dwords)
            }
        }
    }

    /// `val`, in SGPRs or as a constant unless it is divergent.
    pub fn scalar_if_uniform(&mut self, val: Val) -> Operand {
        let operand = self.operand(val);
        match self.uniformity.class(val) {
            Class::Uniform => self.moved(Source::Uniform(operand), Bank::Sgpr, self.graph.shape(val).len()),
            _ => operand,
        }
    }

    /// An aligned register of `bank` that holds `operand`. From a VGPR to an SGPR, the first active lane counts.
    #[inline]
    pub fn in_bank(&mut self, operand: Operand, bank: Bank, dwords: u8) -> Operand {
        if self.function.bank(operand) == Some(bank) && self.is_aligned(operand) {
            return operand;
        }
        self.moved(Source::Operand(operand), bank, dwords)
    }

    #[inline]
    pub fn is_aligned(&self, operand: Operand) -> bool {
        let Operand::Virtual { first, dwords: dwords @ 2.., .. } = operand else { return true };
        let info = self.function.values[first.index()];
        info.offset.is_multiple_of(self.target.alignment(info.bank, dwords))
    }

    /// Makes the copy once for the block, or before the loop if the source does not change in it.
    fn moved(&mut self, source: Source, bank: Bank, dwords: u8) -> Operand {
        let key = (source, bank, dwords);
        let known =
            self.cache.get(&key).or_else(|| self.loops.iter().rev().take(2).find_map(|open| open.cache.get(&key)));
        if let Some(&register) = known {
            return register;
        }
        let is_invariant = match source {
            // Which lane is first changes from round to round.
            Source::Operand(operand) if bank == Bank::Sgpr && self.function.bank(operand) == Some(Bank::Vgpr) => false,
            Source::Operand(Operand::Virtual { first, .. }) | Source::Uniform(Operand::Virtual { first, .. }) => {
                self.depths.get(first.index()).is_some_and(|&depth| usize::from(depth) < self.loops.len().min(255))
            }
            Source::Operand(operand) | Source::Uniform(operand) => !operand.is_register(),
            Source::Constant(_) => true,
            Source::Tuple(val) => (self.layout.loops.depth(self.graph[val.node()].block) as usize) < self.loops.len(),
        };
        let hoists = is_invariant && self.loops.last().is_some_and(|open| open.cache.len() < MOST_HOISTED);
        let (register, start) =
            (self.register_at(bank, dwords, self.loops.len() - usize::from(hoists)), self.insts.len());
        match source {
            Source::Operand(operand) | Source::Uniform(operand) => self.copy(register, operand),
            Source::Constant(bits) => self.move_constant(register, bits),
            Source::Tuple(val) => self.assign(register, val),
        }
        match self.loops.last_mut().filter(|_| hoists) {
            Some(open) => {
                open.hoisted.extend(self.insts.drain(start..));
                open.cache.insert(key, register);
            }
            None => _ = self.cache.insert(key, register),
        }
        register
    }

    pub fn copy(&mut self, to: Operand, from: Operand) {
        match (self.function.bank(to), self.function.bank(from), from.constant()) {
            (_, _, Some(bits)) => self.move_constant(to, bits),
            (Some(Bank::Sgpr), Some(Bank::Vgpr), _) => {
                // The instruction cannot write every special register.
                let read = if to.physical().is_some() { self.register(Bank::Sgpr, to.dwords()) } else { to };
                for index in 0..to.dwords() {
                    self.push(Inst::new(
                        Opcode::V_READFIRSTLANE_B32,
                        &[read.part(index, 1).as_def(), from.part(index, 1)],
                    ));
                }
                if read != to {
                    self.push(Inst::copy(to, read));
                }
            }
            (Some(Bank::Agpr), Some(Bank::Sgpr), _) => {
                let between = self.in_bank(from, Bank::Vgpr, to.dwords());
                self.push(Inst::copy(to, between));
            }
            _ => self.push(Inst::copy(to, from)),
        }
    }

    pub fn move_constant(&mut self, to: Operand, bits: u64) {
        let bank = self.function.bank(to);
        let wide = match bank {
            Some(Bank::Sgpr) => Some(Opcode::S_MOV_B64),
            Some(Bank::Vgpr) => self.target.opcode(Operation::V_MOV_B64, Form::E32),
            _ => None,
        };
        if let (2, Some(opcode), Some(constant)) = (to.dwords(), wide, short_constant(bits))
            && inline_code(bits, ValueType::I64).is_some()
            && self.is_aligned(to)
            && to.physical().is_none_or(|(first, _)| first.0 % 2 == 0)
        {
            return self.push(Inst::new(opcode, &[to.as_def(), constant]));
        }
        for index in 0..to.dwords() {
            let (to, constant) =
                (to.part(index, 1), Operand::Imm(bits.checked_shr(32 * u32::from(index)).unwrap_or(0) as i32));
            let inst = match bank {
                Some(Bank::Sgpr) => Inst::new(Opcode::S_MOV_B32, &[to.as_def(), constant]),
                Some(Bank::Vgpr) => Inst::new(Opcode::V_MOV_B32_e32, &[to.as_def(), constant]),
                _ => Inst::copy(to, self.in_bank(constant, Bank::Vgpr, 1)),
            };
            self.push(inst);
        }
    }
}

fn part_of(operand: Operand, offset: u8, dwords: u8) -> Operand {
    match operand.constant() {
        Some(bits) if dwords == 1 => Operand::Imm(bits.checked_shr(32 * u32::from(offset)).unwrap_or(0) as i32),
        _ => operand.part(offset, dwords),
    }
}
