//! Places that would make a copy vanish, allow a short encoding, or let a WMMA read its operands side by side.

use rustc_hash::{FxHashMap, FxHashSet};
use wavec_isa::{Bank, Feature, OpFlags, Opcode, Operation, Reg};
use wavec_mir::{Function, Inst, Operand, RegBits, Value};

/// A VGPR's number, modulo this, says which part of the register file holds it.
pub const REGISTER_BANKS: u8 = 4;

pub struct Hints {
    /// For each register's first value, its latest hint, plus one.
    latest: Vec<u32>,
    hints: Vec<Hint>,
    /// For the first value of each factor of a WMMA. Sums start in bank 0, as every tidy tuple does.
    banks: FxHashMap<Value, u8>,
    /// The first values of the registers that some instruction can name only among the first 256 VGPRs.
    low: FxHashSet<Value>,
}

#[derive(Clone, Copy)]
pub struct Hint {
    pub partner: Operand,
    /// The dword of the hinted register that should meet the partner's first.
    pub offset: u8,
    earlier: u32,
}

impl Hints {
    pub fn collect(function: &Function) -> Hints {
        let mut hints = Hints {
            latest: vec![0; function.values.len()],
            hints: Vec::new(),
            banks: FxHashMap::default(),
            low: named_without_msbs(function),
        };
        let vcc = Operand::phys(Reg::VCC_LO, function.target.mask_dwords());
        for block in &function.blocks {
            for (a, b) in block.insts.iter().filter_map(|inst| affinity(inst, vcc)) {
                if function.bank(a) == function.bank(b) {
                    hints.add(function, a, b);
                    hints.add(function, b, a);
                }
            }
        }
        let has_conflicts = function.target.description().rates.matrix_bank_conflict > 0;
        for block in function.blocks.iter().filter(|block| has_conflicts && block.loop_depth > 0) {
            for product in block.insts.iter().filter(|inst| inst.is(OpFlags::WMMA)) {
                for (bank, factor) in (1..).zip(&product.operands[1..3]) {
                    if let Operand::Virtual { first, .. } = *factor {
                        hints.banks.entry(first).or_insert(bank);
                    }
                }
            }
        }
        hints
    }

    #[inline]
    pub fn register_bank(&self, first: Value) -> Option<u8> {
        self.banks.get(&first).copied()
    }

    pub fn needs_low_vgprs(&self, first: Value) -> bool {
        self.low.contains(&first)
    }

    /// Where a register may start. Unlike the rest, this binds.
    #[inline]
    pub fn starts<const WORDS: usize>(&self, function: &Function, first: Value) -> RegBits<WORDS> {
        let info = function.values[first.index()];
        let aligned = RegBits::multiples_of(function.target.alignment(info.bank, info.dwords));
        match 64 * WORDS > Reg::PER_BANK.into() && self.needs_low_vgprs(first) {
            true => aligned & RegBits::range(0..Reg::PER_BANK + 1 - u16::from(info.dwords)),
            false => aligned,
        }
    }

    #[inline]
    fn add(&mut self, function: &Function, operand: Operand, partner: Operand) {
        if let Operand::Virtual { first, .. } = operand {
            let offset = function.values[first.index()].offset;
            let latest = &mut self.latest[first.index() - usize::from(offset)];
            self.hints.push(Hint { partner, offset, earlier: *latest });
            *latest = self.hints.len() as u32;
        }
    }

    #[inline]
    pub fn of(&self, first: Value) -> impl Iterator<Item = Hint> + '_ {
        let mut next = self.latest[first.index()];
        std::iter::from_fn(move || {
            let hint = self.hints[next.checked_sub(1)? as usize];
            next = hint.earlier;
            Some(hint)
        })
    }
}

/// The operands of inline assembly, and the scales of matrix products.
fn named_without_msbs(function: &Function) -> FxHashSet<Value> {
    let mut low = FxHashSet::default();
    let has_msbs = function.target.has_feature(Feature::VgprBanks);
    let insts = has_msbs.then(|| function.insts()).into_iter().flatten();
    for inst in insts.filter(|inst| inst.opcode == Opcode::INLINEASM || inst.is(OpFlags::WMMA)) {
        for (_, operand) in inst.operands.iter().enumerate().filter(|(at, _)| inst.opcode.msb_place(*at).is_none()) {
            if let (Operand::Virtual { first, .. }, Some(Bank::Vgpr)) = (*operand, function.bank(*operand)) {
                low.insert(Value(first.0 - u32::from(function.values[first.index()].offset)));
            }
        }
    }
    low
}

#[inline]
fn affinity(inst: &Inst, vcc: Operand) -> Option<(Operand, Operand)> {
    let operands = &inst.operands;
    match inst.operation() {
        _ if inst.opcode == Opcode::COPY => Some((operands[0], operands[1])),
        _ if inst.is(OpFlags::VOPC) && operands.len() == 3 => Some((operands[0], vcc)),
        Operation::V_FMA_F32 | Operation::V_FMA_F64 => Some((operands[0], operands[3])),
        Operation::V_ADD_CO_U32 | Operation::V_SUB_CO_U32 => Some((operands[1], vcc)),
        _ => None,
    }
}
