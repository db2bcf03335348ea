//! What a function expects from whoever starts it.

use wavec_isa::{Erratum, Target};

use crate::RegSet;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Interface {
    Kernel(KernelInputs),
    /// Called by LLVM's convention.
    Callable,
}

/// The registers that the dispatch fills, in the order of the fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KernelInputs {
    pub private_segment_buffer: bool,
    pub dispatch_ptr: bool,
    pub queue_ptr: bool,
    pub kernarg_segment_ptr: bool,
    pub dispatch_id: bool,
    pub flat_scratch_init: bool,
    /// Dwords from the start of the kernarg segment that arrive in SGPRs.
    pub preloaded_dwords: u8,
    pub workgroup_id: [bool; 3],
    /// The highest dimension whose work-item id is read.
    pub last_workitem_id: u8,
    /// The hidden arguments after the explicit ones may be read.
    pub hidden_arguments: bool,
    /// An `amdgpu_cs` shader. It has none of the above, but this many SGPRs and VGPRs of arguments.
    pub is_shader: bool,
    pub argument_registers: [u8; 2],
}

impl KernelInputs {
    /// SGPRs before the preloaded arguments.
    pub fn pointer_sgprs(&self) -> u8 {
        let pairs =
            [self.dispatch_ptr, self.queue_ptr, self.kernarg_segment_ptr, self.dispatch_id, self.flat_scratch_init];
        4 * u8::from(self.private_segment_buffer) + pairs.iter().map(|&on| 2 * u8::from(on)).sum::<u8>()
    }

    pub fn user_sgprs(&self) -> u8 {
        self.pointer_sgprs() + self.preloaded_dwords
    }

    /// Where the workgroup ids start.
    pub fn first_system_sgpr(&self, target: Target) -> u8 {
        let has_erratum = target.has_erratum(Erratum::FewUserSgprs);
        let ids = self.workgroup_id.iter().filter(|&&on| on).count() as u8;
        if self.is_shader {
            self.argument_registers[0]
        } else {
            self.user_sgprs().max(if has_erratum { 16 - ids } else { 0 })
        }
    }
}

/// The function's own scratch memory, without its callees'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// For each lane.
    pub bytes: u32,
    pub alignment: u32,
    /// It grows at run time.
    pub is_dynamic: bool,
    /// It makes calls other than tail calls.
    pub has_calls: bool,
    /// Neither it nor its callees count on more of the stack's alignment than a dword's.
    pub is_packed: bool,
    /// What the allocator spilled: SGPRs to lanes of VGPRs, and vector registers to scratch.
    pub spill_lanes: u32,
    pub spill_dwords: u32,
}

/// Recorded as each call is made, so it is still known when the call goes through a register.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Callees {
    /// The IR's numbers for the globals that are called by name.
    pub direct: Vec<u32>,
    pub has_indirect: bool,
    /// For each bank, the registers that no callee touches, though the convention would let it.
    pub untouched: [RegSet; 3],
}

impl Callees {
    pub fn is_empty(&self) -> bool {
        self.direct.is_empty() && !self.has_indirect
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode {
    /// As the mode register has them: bit 0 keeps denormal inputs, bit 1 denormal results.
    pub denormals_f32: u8,
    pub denormals_f16_f64: u8,
    pub ieee: bool,
    pub dx10_clamp: bool,
}

impl Default for FloatMode {
    fn default() -> FloatMode {
        FloatMode { denormals_f32: 3, denormals_f16_f64: 3, ieee: true, dx10_clamp: true }
    }
}
