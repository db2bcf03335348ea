//! How much each vector load and store moves, and to or from which part of a register.

use wavec_isa::Operation;

use crate::table::grid;

#[derive(Clone, Copy)]
pub struct Width {
    pub bytes: usize,
    pub signed: bool,
    /// The data is in one half of the register; `true` for the high one.
    pub half: Option<bool>,
}

impl Width {
    pub const fn unsigned(bytes: usize) -> Width {
        Width { bytes, signed: false, half: None }
    }

    fn in_low_half(self) -> Width {
        Width { half: Some(false), ..self }
    }

    fn in_high_half(self) -> Width {
        Width { half: Some(true), ..self }
    }

    pub fn dwords(self) -> usize {
        self.bytes.div_ceil(4)
    }

    /// How much of the access is within `room` bytes: a wide one is checked dword by dword.
    #[inline]
    pub fn within(self, room: u8) -> usize {
        if usize::from(room) >= self.bytes { self.bytes } else { usize::from(room) & !3 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Load,
    Store,
}

const U8: Width = Width::unsigned(1);
const I8: Width = Width { signed: true, ..U8 };
const U16: Width = Width::unsigned(2);
const I16: Width = Width { signed: true, ..U16 };
const B32: Width = Width::unsigned(4);
const B64: Width = Width::unsigned(8);
const B96: Width = Width::unsigned(12);
const B128: Width = Width::unsigned(16);

pub fn movement(operation: Operation) -> Option<(Width, Direction)> {
    use Direction::*;
    grid! { operation;
        U8 => {
            CLUSTER_LOAD_ASYNC_TO_LDS_B8 | GLOBAL_LOAD_ASYNC_TO_LDS_B8 => Load, GLOBAL_STORE_ASYNC_FROM_LDS_B8 => Store,
            BUFFER_LOAD_UBYTE | BUFFER_LOAD_UBYTE_LDS | DS_READ_U8 | FLAT_LOAD_UBYTE | GLOBAL_LOAD_LDS_UBYTE
            | GLOBAL_LOAD_UBYTE | SCRATCH_LOAD_LDS_UBYTE | SCRATCH_LOAD_UBYTE => Load,
            BUFFER_STORE_BYTE | DS_WRITE_B8 | FLAT_STORE_BYTE | GLOBAL_STORE_BYTE | SCRATCH_STORE_BYTE => Store,
        }
        U8.in_low_half() => {
            BUFFER_LOAD_UBYTE_D16 | DS_READ_U8_D16 | FLAT_LOAD_UBYTE_D16 | GLOBAL_LOAD_UBYTE_D16
            | SCRATCH_LOAD_UBYTE_D16 => Load,
        }
        U8.in_high_half() => {
            BUFFER_LOAD_UBYTE_D16_HI | DS_READ_U8_D16_HI | FLAT_LOAD_UBYTE_D16_HI | GLOBAL_LOAD_UBYTE_D16_HI
            | SCRATCH_LOAD_UBYTE_D16_HI => Load,
            BUFFER_STORE_BYTE_D16_HI | DS_WRITE_B8_D16_HI | FLAT_STORE_BYTE_D16_HI | GLOBAL_STORE_BYTE_D16_HI
            | SCRATCH_STORE_BYTE_D16_HI => Store,
        }
        I8 => {
            BUFFER_LOAD_SBYTE | BUFFER_LOAD_SBYTE_LDS | DS_READ_I8 | FLAT_LOAD_SBYTE | GLOBAL_LOAD_LDS_SBYTE
            | GLOBAL_LOAD_SBYTE | SCRATCH_LOAD_LDS_SBYTE | SCRATCH_LOAD_SBYTE => Load,
        }
        I8.in_low_half() => {
            BUFFER_LOAD_SBYTE_D16 | DS_READ_I8_D16 | FLAT_LOAD_SBYTE_D16 | GLOBAL_LOAD_SBYTE_D16
            | SCRATCH_LOAD_SBYTE_D16 => Load,
        }
        I8.in_high_half() => {
            BUFFER_LOAD_SBYTE_D16_HI | DS_READ_I8_D16_HI | FLAT_LOAD_SBYTE_D16_HI | GLOBAL_LOAD_SBYTE_D16_HI
            | SCRATCH_LOAD_SBYTE_D16_HI => Load,
        }
        U16 => {
            BUFFER_LOAD_USHORT | BUFFER_LOAD_USHORT_LDS | DS_READ_U16 | FLAT_LOAD_USHORT | GLOBAL_LOAD_LDS_USHORT
            | GLOBAL_LOAD_USHORT | SCRATCH_LOAD_LDS_USHORT | SCRATCH_LOAD_USHORT => Load,
            BUFFER_STORE_SHORT | DS_WRITE_B16 | FLAT_STORE_SHORT | GLOBAL_STORE_SHORT | SCRATCH_STORE_SHORT => Store,
        }
        U16.in_low_half() => {
            BUFFER_LOAD_SHORT_D16 | DS_READ_U16_D16 | FLAT_LOAD_SHORT_D16 | GLOBAL_LOAD_SHORT_D16
            | SCRATCH_LOAD_SHORT_D16 => Load,
        }
        U16.in_high_half() => {
            BUFFER_LOAD_SHORT_D16_HI | DS_READ_U16_D16_HI | FLAT_LOAD_SHORT_D16_HI | GLOBAL_LOAD_SHORT_D16_HI
            | SCRATCH_LOAD_SHORT_D16_HI => Load,
            BUFFER_STORE_SHORT_D16_HI | DS_WRITE_B16_D16_HI | FLAT_STORE_SHORT_D16_HI | GLOBAL_STORE_SHORT_D16_HI
            | SCRATCH_STORE_SHORT_D16_HI => Store,
        }
        I16 => {
            BUFFER_LOAD_SSHORT | BUFFER_LOAD_SSHORT_LDS | DS_READ_I16 | FLAT_LOAD_SSHORT | GLOBAL_LOAD_LDS_SSHORT
            | GLOBAL_LOAD_SSHORT | SCRATCH_LOAD_LDS_SSHORT | SCRATCH_LOAD_SSHORT => Load,
        }
        B32 => {
            CLUSTER_LOAD_ASYNC_TO_LDS_B32 | CLUSTER_LOAD_B32 => Load,
            GLOBAL_LOAD_ASYNC_TO_LDS_B32 => Load, GLOBAL_STORE_ASYNC_FROM_LDS_B32 => Store,
            BUFFER_LOAD_DWORD | BUFFER_LOAD_DWORD_LDS | DS_READ2ST64_B32 | DS_READ2_B32 | DS_READ_ADDTID_B32
            | DS_READ_B32 | FLAT_LOAD_DWORD | GLOBAL_LOAD_DWORD | GLOBAL_LOAD_DWORD_ADDTID | GLOBAL_LOAD_LDS_DWORD
            | SCRATCH_LOAD_DWORD | SCRATCH_LOAD_LDS_DWORD => Load,
            BUFFER_STORE_DWORD | DS_WRITE2ST64_B32 | DS_WRITE2_B32 | DS_WRITE_ADDTID_B32 | DS_WRITE_B32
            | FLAT_STORE_DWORD | GLOBAL_STORE_DWORD | GLOBAL_STORE_DWORD_ADDTID | SCRATCH_STORE_DWORD => Store,
        }
        B64 => {
            CLUSTER_LOAD_ASYNC_TO_LDS_B64 | CLUSTER_LOAD_B64 | GLOBAL_LOAD_TR_B64 => Load,
            DS_LOAD_TR8_B64 | GLOBAL_LOAD_ASYNC_TO_LDS_B64 => Load, GLOBAL_STORE_ASYNC_FROM_LDS_B64 => Store,
            BUFFER_LOAD_DWORDX2 | DS_READ2ST64_B64 | DS_READ2_B64 | DS_READ_B64 | DS_READ_B64_TR_B16 | DS_READ_B64_TR_B4
            | DS_READ_B64_TR_B8 | FLAT_LOAD_DWORDX2 | GLOBAL_LOAD_DWORDX2 | SCRATCH_LOAD_DWORDX2 => Load,
            BUFFER_STORE_DWORDX2 | DS_WRITE2ST64_B64 | DS_WRITE2_B64 | DS_WRITE_B64 | FLAT_STORE_DWORDX2
            | GLOBAL_STORE_DWORDX2 | SCRATCH_STORE_DWORDX2 => Store,
        }
        B96 => {
            BUFFER_LOAD_DWORDX3 | BUFFER_LOAD_DWORDX3_LDS | DS_READ_B96 | FLAT_LOAD_DWORDX3 | GLOBAL_LOAD_DWORDX3
            | GLOBAL_LOAD_LDS_DWORDX3 | SCRATCH_LOAD_DWORDX3 => Load,
            BUFFER_STORE_DWORDX3 | DS_WRITE_B96 | FLAT_STORE_DWORDX3 | GLOBAL_STORE_DWORDX3
            | SCRATCH_STORE_DWORDX3 => Store,
        }
        B128 => {
            CLUSTER_LOAD_ASYNC_TO_LDS_B128 | CLUSTER_LOAD_B128 | GLOBAL_LOAD_TR_B128 => Load,
            DS_LOAD_TR16_B128 | GLOBAL_LOAD_ASYNC_TO_LDS_B128 => Load, GLOBAL_STORE_ASYNC_FROM_LDS_B128 => Store,
            BUFFER_LOAD_DWORDX4 | BUFFER_LOAD_DWORDX4_LDS | DS_READ_B128 | FLAT_LOAD_DWORDX4 | GLOBAL_LOAD_DWORDX4
            | GLOBAL_LOAD_LDS_DWORDX4 | SCRATCH_LOAD_DWORDX4 => Load,
            BUFFER_STORE_DWORDX4 | DS_WRITE_B128 | FLAT_STORE_DWORDX4 | GLOBAL_STORE_DWORDX4
            | SCRATCH_STORE_DWORDX4 => Store,
        }
    }
}

#[inline]
pub fn extend(value: u32, bytes: usize, signed: bool) -> u32 {
    let spare = 32 - 8 * bytes.min(4);
    if signed { ((value << spare) as i32 >> spare) as u32 } else { value << spare >> spare }
}
