//! What a kernel computes on, registers and memories, and how an instruction's operands name them.

pub mod barriers;
pub mod decoded;
pub mod global;
pub mod global_sync;
pub mod operands;
pub mod region;
pub mod registers;
pub mod segment;

pub const SHARED_APERTURE: u64 = 1 << 48;
pub const PRIVATE_APERTURE: u64 = 2 << 48;
/// Where scratch is said to lie, for targets whose code computes its address. No other access can reach it.
pub const SCRATCH_BASE: u64 = 0x8000_ffff_f000;
/// The flat address of every wave's scratch, where that has no aperture. Offsets soon carry out of its low dword.
pub const FLAT_SCRATCH_BASE: u64 = 1 << 58 | 0x12_ffff_ffc0;
