//! Compiles LLVM IR to AMD GPU code objects, with no LLVM in it, and runs them on an emulator.
//!
//! ```
//! use wavec::emulator::{self, Argument, Launch};
//!
//! let source = "define amdgpu_kernel void @fill(ptr addrspace(1) %out, i32 %value) {
//!     store i32 %value, ptr addrspace(1) %out
//!     ret void
//! }";
//! let options = wavec::Options::new("gfx942".parse()?);
//! let code_object = wavec::compile(source.as_bytes(), &options)?.bytes;
//!
//! let mut out = [0; 4];
//! let arguments = &mut [Argument::Buffer(&mut out), Argument::Value(&7i32.to_le_bytes())];
//! emulator::run(&code_object, &Launch::new([1, 1, 1], [1, 1, 1]), arguments)?;
//! assert_eq!(i32::from_le_bytes(out), 7);
//! # Ok::<(), wavec::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Compile one module | [`compile`] |
//! | Compile many, from any threads | [`Compiler`] |
//! | Learn how to launch a kernel | [`kernels`] |
//! | Run one without a GPU | [`emulator::run`] |
//! | Run many, on memory that lasts | [`emulator::Device`] |
//! | Find the pass behind a wrong result | [`Debugging`] |
//!
//! The library keeps no global state, and the same input and options give the same bytes on any number of threads.
//! What it cannot compile it refuses, with an [`Error`] whose [`ErrorKind`] tells a host whether to fall back. A panic
//! inside it comes back as an error too, after the host's panic hook has run.
//!
//! What is documented here keeps working in later releases. Structs and enums may gain members, and the wording of
//! messages and the generated code may change.

#![warn(missing_docs)]

mod compiler;
mod debugging;
pub mod emulator;
mod error;
mod kernel;
mod native;
mod options;
mod output;
mod steps;

pub use compiler::{Compiler, compile};
pub use debugging::{Debugging, Pass, passes};
pub use error::{Error, ErrorKind, Location};
pub use kernel::{Kernel, Parameter, ParameterKind, kernels};
pub use options::{Emit, Options, Target};
pub use output::{Output, Resources};
/// With this as the program's allocator, a [`Compiler`] keeps the memory of one compile for the next, which makes small
/// ones up to a tenth quicker. The command, the C library and the Python package have it.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: wavec::Allocator = wavec::Allocator;
/// ```
pub use wavec_workspace::Allocator;

/// This release. A cache of compiled code should have it in its key.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The most bytes of text or bitcode that one module may have.
pub const MAX_INPUT_BYTES: usize = wavec_ir::limits::INPUT_BYTES;
