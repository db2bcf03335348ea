//! DWARF expressions for places and terms, with the register numbers and the operations of AMDGPUUsage.

use gimli::{DW_OP_regx, DwOp};
use wavec_isa::{Bank, Reg, Target};

use super::describe::dwarf_address_space;

/// The operations for heterogeneous debugging follow this byte.
const LLVM_USER: u8 = 0xe9;
const FORM_ADDRESS: u8 = 0x02;
const PUSH_LANE: u8 = 0x03;
const OFFSET: u8 = 0x04;
const REGISTER_ON_ENTRY: u8 = 0x07;
const SELECT_BIT_PIECE: u8 = 0x0c;
/// The scratch memory of all the lanes of a wave, their dwords side by side.
const PRIVATE_WAVE: u64 = 6;

pub fn register_number(register: Reg, target: Target) -> u16 {
    let is_wide = target.wave_size == 64;
    match (register.bank(), register.index()) {
        _ if register == Reg::EXEC_LO => {
            if is_wide {
                17
            } else {
                1
            }
        }
        (Bank::Sgpr, index @ ..64) => 32 + index,
        (Bank::Sgpr, index) => 1024 + index,
        (Bank::Vgpr, index @ 512..) => index + 3072,
        (Bank::Vgpr, index) => index + if is_wide { 2560 } else { 1536 },
        (Bank::Agpr, index) => index + if is_wide { 3072 } else { 2048 },
    }
}

fn put(out: &mut Vec<u8>, operation: DwOp, operands: &[u64]) {
    out.push(operation.0);
    // A vector takes any number of bytes.
    operands.iter().for_each(|&operand| _ = gimli::leb128::write::unsigned(out, operand));
}

pub fn push_number(out: &mut Vec<u8>, number: u64) {
    match number {
        ..32 => out.push(gimli::DW_OP_lit0.0 + number as u8),
        _ => put(out, gimli::DW_OP_constu, &[number]),
    }
}

pub fn push_lane(out: &mut Vec<u8>) {
    out.extend([LLVM_USER, PUSH_LANE]);
}

/// A whole register: all the lanes of a vector one.
pub fn register(out: &mut Vec<u8>, register: Reg, target: Target) {
    put(out, DW_OP_regx, &[register_number(register, target).into()]);
}

/// Moves the location on top by some bytes.
pub fn offset(out: &mut Vec<u8>, bytes: u64) {
    push_number(out, bytes);
    out.extend([LLVM_USER, OFFSET]);
}

/// Moves from a vector register to the dword of the lane in focus.
pub fn own_lane(out: &mut Vec<u8>) {
    push_lane(out);
    out.extend([gimli::DW_OP_lit4.0, gimli::DW_OP_mul.0, LLVM_USER, OFFSET]);
}

/// Replaces the location on top by what it holds.
pub fn read(out: &mut Vec<u8>, bytes: u8) {
    out.extend([gimli::DW_OP_deref_size.0, bytes]);
}

/// Makes the number on top an address in one of the IR's address spaces.
pub fn in_address_space(out: &mut Vec<u8>, space: u32) {
    if let space @ 1.. = dwarf_address_space(space) {
        push_number(out, space);
        out.extend([LLVM_USER, FORM_ADDRESS]);
    }
}

/// Pushes a stack or frame pointer, counting `scale` for each byte of a lane.
pub fn stack_address(out: &mut Vec<u8>, pointer: Reg, scale: u32, target: Target) {
    register(out, pointer, target);
    read(out, 4);
    let own = crate::abi::convention::stack_scale(target);
    if own != scale {
        push_number(out, own.ilog2().abs_diff(scale.ilog2()).into());
        out.push(if own > scale { gimli::DW_OP_shr.0 } else { gimli::DW_OP_shl.0 });
    }
}

pub fn in_wave_scratch(out: &mut Vec<u8>) {
    push_number(out, PRIVATE_WAVE);
    out.extend([LLVM_USER, FORM_ADDRESS]);
}

/// Of the two vector locations on top, each lane that the function was called with takes the upper one.
pub fn choose_by_exec(out: &mut Vec<u8>, target: Target) {
    out.extend([LLVM_USER, REGISTER_ON_ENTRY, register_number(Reg::EXEC_LO, target) as u8]);
    read(out, target.wave_size / 8);
    out.extend([LLVM_USER, SELECT_BIT_PIECE, 32, target.wave_size]);
}

pub fn piece(out: &mut Vec<u8>, bits: u64) {
    if bits.is_multiple_of(8) {
        put(out, gimli::DW_OP_piece, &[bits / 8])
    } else {
        put(out, gimli::DW_OP_bit_piece, &[bits, 0])
    }
}
