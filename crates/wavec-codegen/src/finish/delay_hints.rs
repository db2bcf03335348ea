//! Tells gfx11 and gfx12 with `s_delay_alu` when an instruction needs a recent result, so that another wave issues
//! while it is computed. Without the hint the ALU stalls; the results are the same.
//!
//! SCC, VCC and exec, where an opcode implies them, have faster paths and need no hint.
//!
//! Since nothing depends on it, the state simply follows the layout and is dropped where a block is not fallen into.

use wavec_isa::{Dependency, Feature, OpFlags, Opcode, Reg, Target};
use wavec_mir::{Function, Inst, Operand};

use super::edit::{Insertions, simm16, with_simm16};

/// How far back a hint can point, and the code of each unit's nearest producer.
const VALU_REACH: u32 = 4;
const TRANS_REACH: u32 = 3;
const SALU_CYCLES: u32 = 3;
const TRANS_CODES: u32 = 4;
const SALU_CODES: u32 = 8;
/// Where the code of a hint's second dependency starts.
const SECOND: u32 = 7;
/// A hint's second dependency may belong to an instruction up to this many further on.
const LONGEST_SKIP: usize = 5;

pub fn insert_delay_hints(function: &mut Function) {
    let target = function.target;
    if !target.has_feature(Feature::DelayHints) {
        return;
    }
    let mut clock = Clock {
        producers: vec![Producer::default(); target.register_numbers() + usize::from(u8::MAX)],
        ..Clock::default()
    };
    let mut insertions = Insertions::default();
    for block in &mut function.blocks {
        // Real instructions since the latest hint, while that still has room for a second dependency.
        let mut since_open_hint: Option<usize> = None;
        for (index, inst) in block.insts.iter().enumerate().filter(|(_, inst)| is_counted(inst)) {
            match (clock.issue(inst, target), since_open_hint) {
                (0, _) => {}
                (hint @ ..16, Some(skip @ ..=LONGEST_SKIP)) if let Some((_, open)) = insertions.latest() => {
                    open.operands[0] = Operand::Imm((simm16(open) | (skip as u16) << 4 | hint << SECOND).into());
                    since_open_hint = None;
                }
                (hint, _) => {
                    insertions.before(index, with_simm16(Opcode::S_DELAY_ALU, hint));
                    since_open_hint = (hint < 16).then_some(0);
                }
            }
            since_open_hint = since_open_hint.map(|count| count + 1).filter(|_| inst.opcode != Opcode::S_DELAY_ALU);
        }
        insertions.apply(&mut block.insts);
        if block.insts.last().is_some_and(|last| last.is(OpFlags::NO_FALLTHROUGH)) {
            clock.settle();
        }
    }
}

/// Whether a hint's distance counts the instruction.
#[inline]
fn is_counted(inst: &Inst) -> bool {
    !inst.is(OpFlags::META) && inst.opcode != Opcode::S_SET_VGPR_MSB
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Unit {
    #[default]
    Scalar,
    Vector,
    Trans,
}

#[derive(Clone, Copy, Default)]
struct Producer {
    unit: Unit,
    /// The cycle when the result is there.
    ready: u32,
    /// How many instructions each vector unit had issued before it.
    vector: u32,
    trans: u32,
}

#[derive(Default)]
struct Clock {
    cycle: u32,
    vector: u32,
    trans: u32,
    producers: Vec<Producer>,
}

impl Clock {
    fn settle(&mut self) {
        self.cycle += u32::from(u8::MAX);
    }

    /// The operand of the hint that `inst` needs, or zero.
    #[inline]
    fn issue(&mut self, inst: &Inst, target: Target) -> u16 {
        let flags = inst.opcode.flags();
        let drains = inst.opcode == Opcode::S_WAITCNT_DEPCTR && Dependency::VaVdst.is_drained_by(simm16(inst));
        if drains || flags.intersects(OpFlags::VMEM | OpFlags::DS | OpFlags::CALL) {
            self.settle();
            return 0;
        } else if flags.intersects(OpFlags::SMEM) || (flags.contains(OpFlags::SOPP) && !flags.contains(OpFlags::BRANCH))
        {
            self.cycle += 1;
            return 0;
        }
        let unit = match flags {
            _ if flags.contains(OpFlags::TRANS) => Unit::Trans,
            _ if flags.contains(OpFlags::VALU) => Unit::Vector,
            _ => Unit::Scalar,
        };
        let hint = if self.may_read_early(inst) { self.hint(inst, unit) } else { 0 };
        let ready = self.cycle + u32::from(inst.opcode.latency(target));
        let producer = Producer { unit, ready, vector: self.vector, trans: self.trans };

        for operand in &inst.operands {
            match *operand {
                _ if !operand.is_def() => {}
                Operand::Physical { first, dwords: 1, .. } => self.producers[usize::from(first.0)] = producer,
                Operand::Physical { first, dwords, .. } => {
                    self.producers[usize::from(first.0)..][..usize::from(dwords)].fill(producer)
                }
                _ => {}
            }
        }
        self.cycle += 1;
        self.vector += u32::from(unit == Unit::Vector);
        self.trans += u32::from(unit == Unit::Trans);
        hint
    }

    #[inline]
    fn may_read_early(&self, inst: &Inst) -> bool {
        for operand in &inst.operands {
            if let Operand::Physical { first, dwords, .. } = *operand
                && !operand.is_def()
                && (dwords > 1 || self.producers[usize::from(first.0)].ready > self.cycle)
            {
                return true;
            }
        }
        false
    }

    fn hint(&mut self, inst: &Inst, unit: Unit) -> u16 {
        let mut is_held_back = false;
        let (mut vector, mut trans, mut scalar_cycles, mut vector_at_trans) = (u32::MAX, u32::MAX, 0, u32::MAX);

        for operand in &inst.operands {
            let (Operand::Physical { first, dwords, .. }, false) = (*operand, operand.is_def()) else { continue };
            for producer in &mut self.producers[usize::from(first.0)..][..usize::from(dwords)] {
                if producer.ready <= self.cycle || first == Reg::NULL {
                    continue;
                }
                match producer.unit {
                    Unit::Scalar => scalar_cycles = scalar_cycles.max(producer.ready - self.cycle),
                    // A scalar instruction is held back by the hardware, without stalling the vector unit.
                    _ if unit == Unit::Scalar => is_held_back = true,
                    Unit::Vector => vector = vector.min(self.vector - producer.vector),
                    Unit::Trans => {
                        trans = trans.min(self.trans - producer.trans);
                        vector_at_trans = vector_at_trans.min(self.vector - producer.vector);
                    }
                }
                producer.ready = 0;
            }
        }
        if is_held_back {
            self.settle();
        }
        // Waiting for a transcendental result covers every vector instruction before it.
        let mut hint = if scalar_cycles > 0 { SALU_CODES + scalar_cycles.min(SALU_CYCLES) } else { 0 };
        if vector <= VALU_REACH.min(vector_at_trans) {
            hint = hint << SECOND | vector;
        }
        if trans <= TRANS_REACH {
            hint = (hint % 16) << SECOND | (TRANS_CODES + trans);
        }
        hint as u16
    }
}
