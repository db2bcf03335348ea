//! The ELF file format.

mod file;
mod linked;
pub mod read;
mod relocatable;

const NOTE_OWNER: &[u8] = b"AMDGPU";
const NT_AMDGPU_METADATA: u32 = 32;
const ELFOSABI_AMDGPU_HSA: u8 = 64;
const ELFOSABI_AMDGPU_PAL: u8 = 65;
