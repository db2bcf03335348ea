//! Joins pairs of independent vector instructions into VOPD instructions, on gfx11 and gfx12 in wave32.
//!
//! Needs physical registers and short forms, and runs before waits are placed. Each candidate takes the nearest partner
//! within a small window, moving either of the two next to the other.

use wavec_isa::{Bank, Erratum, Feature, Modifiers, OpFlags, Opcode, Reg, Role, Target, inline_code};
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
    if !target.can_dual_issue() {
        return;
    }
    let (mut pairing, mut halves) = (Pairing { target, opcodes: [[None; _]; _] }, Vec::new());
    // Where parity matters, sources count as lying in two banks and not four.
    let source_banks = if target.has_erratum(Erratum::DualSourceParity) { 2 } else { 4 };
    for block in &mut function.blocks {
        let insts = &mut block.insts;
        halves.clear();
        halves.extend(insts.iter().map(|inst| Half::of(inst, source_banks)));
        let mut has_gaps = false;
        for first in 0..insts.len() {
            let Some(half) = halves[first] else { continue };
            let (end, mut can_sink) = (insts.len().min(first + 1 + WINDOW), true);
            for second in first + 1..end {
                let Some(shape) = halves[second].as_ref().and_then(|other| half.shape_with(other, target)) else {
                    continue;
                };
                let (earlier, between, later) = (&insts[first], &insts[first + 1..second], &insts[second]);
                let result = earlier.operands[0];
                if later.operands[1..].iter().any(|source| source.overlaps(result)) {
                    continue;
                }
                let place = if can_cross(later, between) {
                    first
                } else if can_sink && can_cross(earlier, between) {
                    second
                } else {
                    // What stops it now stops it from going further.
                    can_sink = false;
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

/// No vector instruction may pass it.
#[inline]
fn is_wall(inst: &Inst) -> bool {
    const WALLS: OpFlags = OpFlags::SIDE_EFFECTS
        .union(OpFlags::WRITES_EXEC)
        .union(OpFlags::TERMINATOR)
        .union(OpFlags::CALL)
        .union(OpFlags::VARIADIC)
        .union(OpFlags::SOPP);
    inst.is(WALLS) || inst.opcode.flags().contains(OpFlags::READS_M0 | OpFlags::VALU)
}

/// Whether the candidate `moved` may pass all of `others`.
fn can_cross(moved: &Inst, others: &[Inst]) -> bool {
    let (own, reads_vcc) = (&moved.operands[..], moved.is(OpFlags::READS_VCC));
    for other in others {
        if is_wall(other) || (reads_vcc && other.is(OpFlags::WRITES_VCC)) {
            return false;
        }
        for &operand in &other.operands {
            let changes_input = || {
                own[1..].iter().any(|source| source.overlaps(operand))
                    || operand.overlaps(Operand::phys(Reg::EXEC_LO, 2))
                    || (reads_vcc && operand.overlaps(Operand::phys(Reg::VCC_LO, 1)))
            };
            if operand.overlaps(own[0]) || (operand.is_def() && changes_input()) {
                return false;
            }
        }
    }
    true
}

/// What decides whether an instruction fits beside another.
#[derive(Clone, Copy)]
struct Half {
    kind: u8,
    result: u8,
    /// Four bits for each of the three read ports, of which one tells the bank of the VGPR that it reads.
    banks: u16,
    can_swap: bool,
    /// The SGPRs that it reads, VCC included.
    scalars: [Option<Reg>; 2],
    literal: Option<i32>,
}

/// Whether the two halves have their sources swapped.
type Shape = [bool; 2];

impl Half {
    #[inline]
    fn of(inst: &Inst, source_banks: u16) -> Option<Half> {
        if !inst.is(OpFlags::VOP1 | OpFlags::VOP2) || inst.modifiers != Modifiers::NONE {
            return None;
        }
        let (kind, infos, operands) = (kind_of(inst.opcode)?, inst.opcode.operands(), &inst.operands[..]);
        let result = operands.first().filter(|_| operands.len() == infos.len())?.physical()?.0.index() as u8;
        let vcc = inst.is(OpFlags::READS_VCC).then_some(Reg::VCC_LO);
        let mut half = Half { kind, result, banks: 0, can_swap: false, scalars: [None, vcc], literal: None };
        for (port, (info, operand)) in infos[1..].iter().zip(&operands[1..]).enumerate() {
            match *operand {
                Operand::Physical { first, .. } if first.bank() == Bank::Vgpr => {
                    half.banks |= 1 << (4 * port) << (first.0 & if port == 2 { 1 } else { source_banks - 1 })
                }
                Operand::Physical { first, .. } => half.scalars[0] = Some(first),
                Operand::Imm(bits)
                    if info.role != Role::Imm && inline_code(bits as i64 as u64, info.value_type).is_some() => {}
                Operand::Imm(bits) => half.literal = Some(bits),
                _ => return None,
            }
        }
        half.can_swap = half.banks & 0xf != 0 && half.banks & 0xf0 != 0;
        Some(half)
    }

    #[inline]
    fn shape_with(&self, other: &Half, target: Target) -> Option<Shape> {
        if (self.result ^ other.result) & 1 == 0
            || self.kind.min(other.kind) >= FIRST_Y_ONLY
            || self.literal.zip(other.literal).is_some_and(|(own, others)| own != others)
        {
            return None;
        }
        let ([a, b], [c, d]) = (self.scalars, other.scalars);
        let is_new = |reg: Option<Reg>| reg.is_some() && reg != a && reg != b;
        let has_literal = self.literal.or(other.literal).is_some();
        if [a.is_some(), b.is_some(), is_new(c), is_new(d), has_literal].map(u8::from).iter().sum::<u8>() > 2 {
            return None;
        }
        let opcode = |half: &Half| HALVES[usize::from(half.kind)];
        let are_moves =
            target.has_feature(Feature::DualMovePort) && [opcode(self), opcode(other)] == [Opcode::V_MOV_B32_e32; 2];
        let fits_swapped = |half: &Half, beside: &Half| {
            let banks = half.banks & 0xf00 | u16::from((half.banks as u8).rotate_left(4));
            half.can_swap && banks & beside.banks == 0 && swapped(opcode(half)).is_some()
        };
        if are_moves || self.banks & other.banks == 0 {
            Some([false, false])
        } else if fits_swapped(other, self) {
            Some([false, true])
        } else {
            fits_swapped(self, other).then_some([true, false])
        }
    }
}

#[inline]
fn kind_of(opcode: Opcode) -> Option<u8> {
    HALVES.iter().position(|&half| half == opcode).map(|kind| kind as u8)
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
            kind_of(opcode).map(usize::from)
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
        let dual = Inst { opcode, operands, ..Inst::new(opcode, &[]).at(insts[0].location) };
        // The halves share one mode.
        (!self.target.has_feature(Feature::VgprBanks) || super::vgpr_msbs::needed(&dual).is_some()).then_some(dual)
    }
}
