//! Joins pairs of independent vector instructions into VOPD instructions, on gfx11 and gfx12 in wave32.
//!
//! Needs physical registers and short forms, and runs before waits are placed. Each candidate takes the nearest partner
//! within a small window, moving either of the two next to the other.

use wavec_isa::{Bank, Generation, Modifiers, OpFlags, Opcode, Reg, Role, Target, inline_code};
use wavec_mir::{Function, Inst, Operand, Operands};

/// A longer reach finds few more partners, and moves uses nearer to the loads that they wait for.
const WINDOW: usize = 12;

const HALVES: [Opcode; 16] = [
    Opcode::V_FMAC_F32_e32,
    Opcode::V_FMAAK_F32,
    Opcode::V_FMAMK_F32,
    Opcode::V_MUL_F32_e32,
    Opcode::V_ADD_F32_e32,
    Opcode::V_SUB_F32_e32,
    Opcode::V_SUBREV_F32_e32,
    Opcode::V_MUL_LEGACY_F32_e32,
    Opcode::V_MOV_B32_e32,
    Opcode::V_CNDMASK_B32_e32,
    Opcode::V_MAX_F32_e32,
    Opcode::V_MIN_F32_e32,
    Opcode::V_DOT2C_F32_F16_e32,
    Opcode::V_ADD_U32_e32,
    Opcode::V_LSHLREV_B32_e32,
    Opcode::V_AND_B32_e32,
];
/// Those from here on can only be the second half.
const FIRST_Y_ONLY: u8 = 13;

pub fn pair_for_dual_issue(function: &mut Function) {
    let target = function.target;
    if target.generation() < Generation::Gfx11 || target.wave_size != 32 {
        return;
    }
    let (mut pairing, mut halves) = (Pairing { target, opcodes: [[None; _]; _] }, Vec::new());
    for block in &mut function.blocks {
        let insts = &mut block.insts;
        halves.clear();
        halves.extend(insts.iter().map(Half::of));
        let mut has_gaps = false;
        for first in 0..insts.len() {
            let Some(half) = halves[first] else { continue };
            let end = insts.len().min(first + 1 + WINDOW);
            for second in first + 1..end {
                let Some(shape) = halves[second].and_then(|other| half.shape_with(other, target)) else { continue };
                let (earlier, between, later) = (&insts[first], &insts[first + 1..second], &insts[second]);
                let can_cross = |moved: &Inst| between.iter().all(|other| commutes_with(moved, other));
                if later.uses().any(|source| source.overlaps(earlier.operands[0])) {
                    continue;
                }
                let Some(place) = can_cross(later).then_some(first).or_else(|| can_cross(earlier).then_some(second))
                else {
                    continue;
                };
                let Some(dual) = pairing.join([earlier, later], shape) else { continue };
                insts[first + second - place] = Inst::new(GAP, &[]);
                (insts[place], halves[second], has_gaps) = (dual, None, true);
                break;
            }
        }
        if has_gaps {
            insts.retain(|inst| inst.opcode != GAP || !inst.operands.is_empty());
        }
    }
}

/// With no operands, it marks the place of an instruction that has moved.
const GAP: Opcode = Opcode::IMPLICIT_DEF;

/// Whether the candidate `moved` may pass `other`.
#[inline]
fn commutes_with(moved: &Inst, other: &Inst) -> bool {
    let exec = Operand::phys(Reg::EXEC_LO, 2);
    let vcc = moved.is(OpFlags::READS_VCC).then_some(Operand::phys(Reg::VCC_LO, 1));
    let is_wall = other.is(OpFlags::SIDE_EFFECTS
        | OpFlags::WRITES_EXEC
        | OpFlags::TERMINATOR
        | OpFlags::CALL
        | OpFlags::VARIADIC)
        || (other.is(OpFlags::SOPP) || (other.is(OpFlags::READS_M0) && other.is(OpFlags::VALU)));
    let conflicts = |operand: &Operand| match operand.is_def() {
        true => moved.operands.iter().chain(&vcc).chain([&exec]).any(|own| own.overlaps(*operand)),
        false => operand.overlaps(moved.operands[0]),
    };
    !(is_wall || (vcc.is_some() && other.is(OpFlags::WRITES_VCC)) || other.operands.iter().any(conflicts))
}

/// What decides whether an instruction fits beside another.
#[derive(Clone, Copy)]
struct Half {
    kind: u8,
    result: u8,
    /// The VGPR at each of the three read ports.
    ports: [Option<u8>; 3],
    can_swap: bool,
    /// The SGPRs that it reads, VCC included.
    scalars: [Option<Reg>; 2],
    literal: Option<i32>,
}

/// Whether the two halves have their sources swapped.
type Shape = [bool; 2];

impl Half {
    #[inline]
    fn of(inst: &Inst) -> Option<Half> {
        if !inst.is(OpFlags::VOP1 | OpFlags::VOP2) || inst.modifiers != Modifiers::NONE {
            return None;
        }
        let (kind, infos) = (HALVES.iter().position(|&opcode| opcode == inst.opcode)? as u8, inst.opcode.operands());
        let result = inst.operands.first().filter(|_| inst.operands.len() == infos.len())?.physical()?.0.index() as u8;
        let vcc = inst.is(OpFlags::READS_VCC).then_some(Reg::VCC_LO);
        let mut half = Half { kind, result, ports: [None; 3], can_swap: false, scalars: [None, vcc], literal: None };
        for (port, (info, operand)) in infos.iter().zip(&inst.operands).skip(1).enumerate() {
            match *operand {
                Operand::Physical { first, .. } if first.bank() == Bank::Vgpr => {
                    half.ports[port] = Some(first.index() as u8)
                }
                Operand::Physical { first, .. } => half.scalars[0] = Some(first),
                Operand::Imm(bits)
                    if info.role != Role::Imm && inline_code(bits as i64 as u64, info.value_type).is_some() => {}
                Operand::Imm(bits) => half.literal = Some(bits),
                _ => return None,
            }
        }
        half.can_swap = half.ports[0].is_some() && half.ports[1].is_some() && swapped(inst.opcode).is_some();
        Some(half)
    }

    #[inline]
    fn shape_with(self, other: Half, target: Target) -> Option<Shape> {
        let literals = usize::from(self.literal.or(other.literal).is_some());
        if (self.result ^ other.result) & 1 == 0
            || self.kind.min(other.kind) >= FIRST_Y_ONLY
            || self.literal.zip(other.literal).is_some_and(|(own, others)| own != others)
        {
            return None;
        }
        let is_new = |reg: &&Option<Reg>| reg.is_some() && !self.scalars.contains(reg);
        if self.scalars.iter().flatten().count() + other.scalars.iter().filter(is_new).count() + literals > 2 {
            return None;
        }
        // gfx12 reads the second of two moves through another port.
        let is_move = |half: Half| HALVES[usize::from(half.kind)] == Opcode::V_MOV_B32_e32;
        if target.generation() == Generation::Gfx12 && is_move(self) && is_move(other) {
            return Some([false; 2]);
        }
        let avoids_bank_conflicts = |[own, others]: [[Option<u8>; 3]; 2]| {
            (0..3).all(|port| own[port].zip(others[port]).is_none_or(|(a, b)| (a ^ b) & [3, 3, 1][port] != 0))
        };
        let crossed = |half: Half| [half.ports[1], half.ports[0], half.ports[2]];
        let shapes = [
            ([false, false], [self.ports, other.ports], true),
            ([false, true], [self.ports, crossed(other)], other.can_swap),
            ([true, false], [crossed(self), other.ports], self.can_swap),
        ];
        shapes
            .into_iter()
            .find(|&(_, ports, is_possible)| is_possible && avoids_bank_conflicts(ports))
            .map(|shape| shape.0)
    }
}

fn swapped(opcode: Opcode) -> Option<Opcode> {
    if opcode == Opcode::V_FMAAK_F32 { Some(opcode) } else { opcode.commuted().filter(|twin| HALVES.contains(twin)) }
}

struct Pairing {
    target: Target,
    /// Looked up on first use, since that goes by name.
    opcodes: [[Option<Option<Opcode>>; HALVES.len()]; HALVES.len()],
}

impl Pairing {
    fn join(&mut self, insts: [&Inst; 2], shape: Shape) -> Option<Inst> {
        let kind = |index: usize| {
            let opcode = if shape[index] { swapped(insts[index].opcode)? } else { insts[index].opcode };
            HALVES.iter().position(|&known| known == opcode)
        };
        let kinds = [kind(0)?, kind(1)?];
        let [x, y] = if kinds[0] < FIRST_Y_ONLY.into() { [0, 1] } else { [1, 0] };
        let known = &mut self.opcodes[kinds[x]][kinds[y]];
        let opcode = (*known.get_or_insert_with(|| self.target.dual(HALVES[kinds[x]], HALVES[kinds[y]])))?;
        let mut operands = Operands::from_slice(&[insts[x].operands[0], insts[y].operands[0]]);
        for index in [x, y] {
            let start = operands.len();
            operands.extend_from_slice(&insts[index].operands[1..]);
            if shape[index] {
                operands.swap(start, start + 1);
            }
        }
        Some(Inst { opcode, operands, ..Inst::new(opcode, &[]).at(insts[0].location) })
    }
}
