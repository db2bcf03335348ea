//! Every modifier of every vector instruction must change what the emulator computes, or be refused, unless the
//! hardware is known to ignore it.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;
use wavec_isa::Processor;
use wavec_isa::*;

use super::Alu;
use crate::state::operands::{Allocation, Operands, UNSHARED_FIELDS};
use crate::state::registers::{EXEC, Mode, Registers, SCALARS};

/// Each with a usual value, and the bits that are flipped in it, one at a time.
const FIELDS: [(Field, u32, u32); 22] = [
    (Field::Neg, 0, 7),
    (Field::Abs, 0, 7),
    (Field::NegHi, 0, 7),
    (Field::OpSel, 0, 15),
    (Field::OpSelHi, 7, 7),
    (Field::Clamp, 0, 1),
    (Field::Omod, 0, 3),
    (Field::ByteSel, 0, 3),
    (Field::DppCtrl, 0x151, 2),
    (Field::RowMask, 15, 1),
    (Field::BankMask, 15, 1),
    (Field::Dpp8, 0o01234567, 1),
    (Field::BoundCtrl, 0, 1),
    (Field::FetchInactive, 0, 1),
    (Field::DstSel, 6, 4),
    (Field::Src0Sel, 6, 4),
    (Field::Src1Sel, 6, 4),
    (Field::Cbsz, 0, 7),
    (Field::Abid, 0, 15),
    (Field::Blgp, 0, 7),
    (Field::IndexKey, 0, 3),
    (Field::BitOp3, 0x96, 0xff),
];

/// Every operand has registers of its own.
pub fn instruction(opcode: Opcode, target: Target, modifiers: Modifiers) -> Instruction {
    let (mut values, mut next) = (Vec::new(), 0);
    for (index, info) in (0..).zip(opcode.operands()) {
        let bank = [Bank::Vgpr, Bank::Agpr].into_iter().find(|&bank| info.accepts(bank));
        values.push(match (info.tied_to, bank) {
            (Some(def), _) => values[usize::from(def)],
            (_, Some(bank)) => Value::Reg(Reg::new(bank, next)),
            _ if info.accepts_register() => Value::Reg(Reg::sgpr(4 * index)),
            _ => Value::Literal(0x4049_3c01),
        });
        next += u16::from(info.dwords(target).next_multiple_of(2));
    }
    Instruction::new(opcode.with_matrix_formats(modifiers), values, modifiers)
}

/// Lanes differ in the kind of their data, so that every type sees small, large and equal values of either sign.
pub(super) fn registers(target: Target, rows: usize, seed: u64) -> Registers {
    // Denormals are flushed and IEEE mode is off, or `omod` would do nothing.
    let (mut registers, mut random) = (Registers::new(rows, target.wave_size.into(), Mode(0)), Rng::with_seed(seed));
    let mut value = |kind: usize| match kind % 8 {
        0 => random.u32(..),
        1 => random.u32(..) & 0x83ff_83ff | 0x3c00_3c00,
        2 => random.u32(..) & 0x8000_8000 | 0x3c00_3c00,
        3 => random.u32(..) & 0x81ff_81ff | 0x4000_4000,
        4 => random.u32(..) & 0x8003_8003,
        5 => random.u32(..) & 0x0101_0101,
        6 => random.u32(..) & 0x8787_8787 | 0x3838_3838,
        _ => random.u32(..) | 0x7ff0_7ff0,
    };
    for row in 0..rows {
        // A matrix product would be all NaNs if any lane had one.
        let kind = |lane: usize| [lane, lane + row, 6, lane + row / 2 * (lane / 8), 2, 5, 3][seed as usize % 7];
        registers.vector[row] = std::array::from_fn(|lane| value(kind(lane)));
    }
    (0..SCALARS).for_each(|index| registers.scalar[index] = value(0));
    registers.set_pair(EXEC, !(0x0002_0002 << 16));
    registers
}

/// Where a modifier rightly makes no difference, or none that these data could show.
fn is_without_effect(opcode: Opcode, field: Field, bit: u32) -> bool {
    let name = opcode.operation().name();
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let is_small_conversion = name.starts_with("V_CVT") && has(&["FP8", "BF8", "FP6", "BF6", "FP4"]);
    match field {
        // These compares hardly look at their sources.
        _ if opcode.is(OpFlags::COMPARE) && has(&["_F_", "_T_", "_TRU_", "_O_", "_U_"]) => true,
        // Even functions, scales and a quotient whose sign the other sources give.
        Field::Neg | Field::Abs if has(&["_COS_", "FREXP_EXP", "SCALEF32", "TRIG_PREOP"]) => true,
        Field::Neg | Field::Abs if has(&["DIV_FIXUP"]) => bit == 0,
        Field::Neg | Field::Abs if has(&["CLASS"]) => bit == 1,
        // Of the third coordinate, only the size counts.
        Field::Neg | Field::Abs if has(&["CUBESC"]) => bit == 1,
        Field::Neg | Field::Abs if has(&["CUBETC"]) => bit == 0,
        Field::Neg if has(&["DIV_SCALE"]) => bit > 0,
        // The sign bit of a shift count.
        Field::Neg | Field::NegHi if has(&["REV_B16", "REV_I16"]) => bit == 0,
        // The addend is one float, though llc gives it the modifiers of a pair.
        Field::NegHi | Field::OpSel | Field::OpSelHi if opcode.is(OpFlags::DOT) => bit == 2,
        // It takes both its halves by `op_sel`, and a WMMA always has these bits set.
        Field::OpSelHi => has(&["PK_MOV", "WMMA"]),
        Field::OpSel => is_small_conversion || (has(&["PERMLANE"]) && bit > 1),
        // The result is in range already, or needs a sum that these data do not reach. A compare only signals.
        Field::Clamp => {
            opcode.is(OpFlags::COMPARE) || has(&["MIN", "MAX", "MED3", "FRACT", "TRIG_PREOP", "SAD_", "DOT8"])
        }
        // The third source of a dual `bitop2` is zero.
        Field::BitOp3 => opcode.is(OpFlags::VOPD) && bit % 2 == 1,
        // A lane that reads zero gives what one that is switched off does.
        Field::BoundCtrl => has(&["GT_U", "DOT4C"]),
        // Doubles are not broadcast, and a sparse product has as many sets of indices as its register holds.
        Field::Cbsz | Field::Abid => opcode.is(OpFlags::DGEMM) || has(&["SMFMAC"]),
        _ => false,
    }
}

#[test]
fn no_modifier_is_ignored() {
    const ROWS: usize = 96;
    let (mut ignored, mut seen, mut obeyed) = (BTreeSet::new(), HashSet::new(), 0);
    for target in Processor::KINDS.into_iter().rev().map(Target::new) {
        let allocation = Allocation { target, sgprs: 100, vgprs: ROWS, agprs: ROWS };
        let starts: Vec<Registers> = (0..42).map(|seed| registers(target, 2 * ROWS, seed)).collect();
        let prepare = |opcode, modifiers| {
            Alu::prepare(Operands { instruction: &instruction(opcode, target, modifiers), allocation: &allocation }, 0)
        };
        let result = |alu: &Alu, start: &Registers| {
            let mut registers = Registers { vector: start.vector.clone(), ..*start };
            (alu.run)(&mut registers);
            (registers.scalar, registers.vector)
        };
        let is_new = |opcode: &Opcode| seen.insert((*opcode, target.description().caches as u8));
        for opcode in Opcode::all().filter(|&it| it.is(OpFlags::VALU) && target.encodes(it)).filter(is_new) {
            let fields = FIELDS.map(|(field, usual, flips)| (field, usual, flips, opcode.encodes(field, target)));
            let is_own = |field: Field| opcode.has_field(field) || UNSHARED_FIELDS.contains(&field);
            let fields = fields.into_iter().filter(|&(field, .., room)| room != 0 && is_own(field));
            let usual =
                fields.clone().fold(Modifiers::NONE, |all, (field, usual, _, room)| all.with(field, usual & room));
            let Some(plain) = prepare(opcode, usual) else { continue };
            for (field, value, flips, room) in fields {
                for bit in (0..32).filter(|bit| (flips & room) >> bit & 1 != 0) {
                    let Some(changed) = prepare(opcode, usual.with(field, value & room ^ 1 << bit)) else { continue };
                    if is_without_effect(opcode, field, bit) {
                        continue;
                    } else if starts.iter().any(|start| result(&plain, start) != result(&changed, start)) {
                        obeyed += 1;
                    } else {
                        ignored.insert(format!("{field:?}.{bit} {:?} {:?}", opcode.form(), opcode.operation()));
                    }
                }
            }
        }
    }
    assert!(ignored.is_empty(), "{}", Vec::from_iter(ignored).join("\n"));
    assert!(obeyed > 10_000, "only {obeyed} bits were tried");
}

#[test]
fn any_dpp_operation_may_permute_within_eight_lanes() {
    let target = Target::new(Processor::Gfx1201);
    let (instruction, _) =
        decode(&[0x02, 0x48, 0x03, 0xd7, 0xe9, 0x02, 0x02, 0x00, 0x00, 0x77, 0x39, 0x05], target).unwrap();
    let text = instruction.display(target).to_string();
    assert_eq!(text, "v_add_nc_u16_e64_dpp v2, v0, v1 op_sel:[1,0,1] dpp8:[7,6,5,4,3,2,1,0]");
    let mut registers = Registers::new(3, 32, Mode(0));
    registers.set_mask(EXEC, u64::MAX);
    registers.vector[0] = std::array::from_fn(|lane| (lane as u32) << 16);
    (registers.vector[1], registers.vector[2]) = ([0x100; 64], [5; 64]);
    let allocation = Allocation { target, sgprs: 0, vgprs: 3, agprs: 0 };
    (Alu::prepare(Operands { instruction: &instruction, allocation: &allocation }, 0).unwrap().run)(&mut registers);
    assert_eq!(registers.vector[2][7..10], [0x0100_0005, 0x010f_0005, 0x010e_0005]);
}
