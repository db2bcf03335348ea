//! Compiles LLVM IR to AMD GPU code objects, with no LLVM in it.
//!
//! ```no_run
//! let source = "define amdgpu_kernel void @fill(ptr addrspace(1) %out) {
//!     store i32 7, ptr addrspace(1) %out
//!     ret void
//! }";
//! let options = wavec::Options::new("gfx942".parse()?);
//! let output = wavec::compile(source.as_bytes(), &options)?;
//! assert!(output.bytes.starts_with(b"\x7fELF"));
//! # Ok::<(), wavec::Error>(())
//! ```
//!
//! The library keeps no global state, and the same input and options give the same bytes on any number of threads.
//! What it cannot compile it refuses, with an [`Error`] whose [`ErrorKind`] tells a host whether to fall back.

#![warn(missing_docs)]

mod error;
mod options;
mod steps;

pub use error::{Error, ErrorKind, Location};
pub use options::{Emit, Options, Target};

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

/// What [`compile`] made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The code object or text that [`Options::emit`] asked for.
    pub bytes: Vec<u8>,
    /// What each function needs, in the input's order. Empty for [`Emit::Mir`] and [`Emit::Ir`].
    pub functions: Vec<Resources>,
    /// The time in each step, summed over threads. Empty without [`Options::time_passes`].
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

/// Compiles one module of LLVM IR, as text or bitcode.
///
/// A panic inside wavec comes back as an error of the kind [`ErrorKind::Internal`].
pub fn compile(input: &[u8], options: &Options) -> Result<Output, Error> {
    let output = catch_unwind(AssertUnwindSafe(|| steps::compile(input, options)))
        .map_err(|panic| Error::from_panic(&*panic))??;
    Ok(Output {
        bytes: output.bytes,
        functions: output.statistics.into_iter().map(resources).collect(),
        timings: output.timings,
    })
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
