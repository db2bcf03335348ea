//! What a compile gives back.

use std::time::Duration;

/// What a compile made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The code object or text that [`Options::emit`](crate::Options::emit) asked for.
    pub bytes: Vec<u8>,
    /// The same code as assembly, if [`Options::listing`](crate::Options::listing) asked for it.
    pub listing: Option<String>,
    /// What each function needs, in the input's order. Empty when the output is MIR or IR.
    pub functions: Vec<Resources>,
    /// The time in each step, summed over threads. The steps differ from release to release. Empty without
    /// [`Options::time_passes`](crate::Options::time_passes).
    pub timings: Vec<(&'static str, Duration)>,
}

/// What a function needs of the hardware, with all that it calls.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// The function's name in the input.
    pub name: String,
    /// Whether a runtime can launch it.
    pub is_kernel: bool,
    /// The size of its own machine code.
    pub code_bytes: u32,
    /// Scalar registers.
    pub sgprs: u32,
    /// Vector registers.
    pub vgprs: u32,
    /// Accumulator registers.
    pub agprs: u32,
    /// Scalar values that did not fit their registers.
    pub spilled_sgprs: u32,
    /// Vector values that did not fit their registers.
    pub spilled_vgprs: u32,
    /// Scratch memory for each lane. Recursion and dynamic `alloca` need more.
    pub scratch_bytes: u32,
    /// LDS for each workgroup, without what the launch adds.
    pub lds_bytes: u32,
    /// Waves that fit on one SIMD.
    pub waves: u32,
}

impl Output {
    pub(crate) fn new(from: wavec_codegen::Output) -> Output {
        Output {
            bytes: from.bytes,
            listing: from.listing.map(|text| String::from_utf8_lossy(&text).into_owned()),
            functions: from.statistics.into_iter().map(resources).collect(),
            timings: from.timings,
        }
    }
}

fn resources(from: wavec_codegen::emit::Statistics) -> Resources {
    Resources {
        name: from.name,
        is_kernel: from.is_kernel,
        code_bytes: from.code_bytes,
        sgprs: from.sgprs,
        vgprs: from.vgprs,
        agprs: from.agprs,
        spilled_sgprs: from.spilled_sgprs,
        spilled_vgprs: from.spilled_vgprs,
        scratch_bytes: from.scratch_bytes,
        lds_bytes: from.lds_bytes,
        waves: from.waves,
    }
}
