//! wavec for C. The comments here become those of `include/wavec.h`.

#![allow(unsafe_code, reason = "this is the foreign boundary")]
#![allow(clippy::missing_safety_doc, reason = "the header states the rules for pointers once")]

mod boundary;
mod device;
/// cbindgen:ignore
mod triton;

use std::ffi::{c_char, c_void};

use boundary::{Failure, Out, bytes, guarded, reference, text};

/// cbindgen:ignore
#[global_allocator]
static ALLOCATOR: library::Allocator = library::Allocator;

/// How a call ended. Later releases may add failures.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WavecStatus {
    Ok = 0,
    /// The input or an argument is wrong.
    Invalid = 1,
    /// The input may be right, but wavec does not compile it. A host can fall back to LLVM.
    Unsupported = 2,
    /// The input needs more of something than the hardware has, or than wavec allows.
    Limit = 3,
    /// wavec's own bug. The compiler can still be used.
    Internal = 4,
    /// A kernel went wrong on the emulator. The message starts with the kind of fault.
    Fault = 5,
}

/// The settings that a compiler is made from.
pub struct WavecOptions(library::Options);

/// Compiles any number of modules. Threads can share one.
pub struct WavecCompiler(library::Compiler);

/// This release, such as "0.1.0". Do not free it.
#[unsafe(no_mangle)]
pub extern "C" fn wavec_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Makes the options that give the best code object for a target, such as "gfx1100" or "gfx942:xnack-".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavec_options_new(
    target: *const c_char,
    options: *mut *mut WavecOptions,
    error: *mut *mut c_char,
) -> WavecStatus {
    unsafe {
        guarded(error, || {
            let options = Out::new(options, "options")?;
            options.give(WavecOptions(library::Options::new(text(target, "target")?.parse()?)));
            Ok(())
        })
    }
}

/// Sets one option. The first value of each is its default.
///
///     emit          hsaco, obj, asm, mir or ir
///     optimise      1, or 0 to leave out the middle end
///     fp-contract   0, or 1 to let any multiply and add fuse
///     verify        0, or 1 to check wavec's own work after every pass
///     jobs          0 for a thread on each core, or the most threads for one module
///     features      nothing, or a list such as +cumode,+wavefrontsize64
///     debug         nothing, or flags such as --disable-pass=licm --force-waits; the library prints nothing
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavec_options_set(
    options: *mut WavecOptions,
    name: *const c_char,
    value: *const c_char,
    error: *mut *mut c_char,
) -> WavecStatus {
    unsafe {
        guarded(error, || {
            let options = boundary::place(options, "options")?;
            set(&mut options.0, text(name, "name")?, text(value, "value")?)
        })
    }
}

fn set(options: &mut library::Options, name: &str, value: &str) -> Result<(), Failure> {
    let expected = |what: &str| Failure::invalid(format!("`{name}` takes {what}, not `{value}`"));
    let switch = || if matches!(value, "0" | "1") { Ok(value == "1") } else { Err(expected("0 or 1")) };
    match name {
        "emit" => options.emit = value.parse()?,
        "optimise" => options.optimise = switch()?,
        "fp-contract" => options.fp_contract = switch()?,
        "verify" => options.verify = switch()?,
        "jobs" => options.jobs = value.parse().map_err(|_| expected("a number"))?,
        "features" => options.target = options.target.with_features(value)?,
        "debug" if value.contains("--print-after") => return Err(expected("--stop-after in place of --print-after")),
        "debug" => options.debugging = value.parse()?,
        _ => return Err(Failure::invalid(format!("there is no option `{name}`"))),
    }
    Ok(())
}

/// Adds a module, as text or bitcode, that defines what inputs only declare. The bytes are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavec_options_add_library(
    options: *mut WavecOptions,
    library: *const c_void,
    library_size: usize,
    error: *mut *mut c_char,
) -> WavecStatus {
    unsafe {
        guarded(error, || {
            let options = boundary::place(options, "options")?;
            options.0.libraries.push(bytes(library, library_size, "library")?.into());
            Ok(())
        })
    }
}

/// Does nothing with null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavec_options_free(options: *mut WavecOptions) {
    unsafe { boundary::take_back(options) }
}

/// Makes a compiler, and opens its libraries. The options may then be changed or freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavec_compiler_new(
    options: *const WavecOptions,
    compiler: *mut *mut WavecCompiler,
    error: *mut *mut c_char,
) -> WavecStatus {
    unsafe {
        guarded(error, || {
            let compiler = Out::new(compiler, "compiler")?;
            compiler.give(WavecCompiler(library::Compiler::new(reference(options, "options")?.0.clone())?));
            Ok(())
        })
    }
}

/// Does nothing with null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavec_compiler_free(compiler: *mut WavecCompiler) {
    unsafe { boundary::take_back(compiler) }
}

/// Compiles one module of LLVM IR, as text or bitcode. Pass the output to wavec_free; it is null after a failure. A zero
/// follows its last byte, so text is also a string. A message starts with "LINE:COLUMN: " where the cause has a place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavec_compile(
    compiler: *const WavecCompiler,
    input: *const c_void,
    input_size: usize,
    output: *mut *mut c_char,
    output_size: *mut usize,
    error: *mut *mut c_char,
) -> WavecStatus {
    unsafe {
        guarded(error, || {
            boundary::give_bytes(output, output_size, || {
                Ok(reference(compiler, "compiler")?.0.compile(bytes(input, input_size, "input")?)?.bytes)
            })
        })
    }
}

/// Frees an output or a message. Does nothing with null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavec_free(pointer: *mut c_void) {
    unsafe { libc::free(pointer) }
}
