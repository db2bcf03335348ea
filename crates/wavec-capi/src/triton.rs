//! The functions that Triton looks for in the library that `TRITON_AMD_CODEGEN_PATH` names.
//!
//! Triton asks for assembly, and then asks for that text to be assembled. wavec makes both in one compile, so the object
//! travels in the text's last line, as a comment, beside a digest that shows whether the text was edited on the way.

use std::ffi::{c_char, c_int, c_void};
use std::hash::{DefaultHasher, Hasher};

use library::{Emit, Options, Target};

use crate::WavecStatus;
use crate::boundary::{Failure, bytes, give_bytes, guarded, reference, text};

const ABI_VERSION: u32 = 1;
const OBJECT_MARK: &str = "; wavec-object ";

/// Triton's layout. The fields that go unread steer LLVM's passes.
#[repr(C)]
pub struct TritonOptions {
    abi_version: u32,
    triple: *const c_char,
    processor: *const c_char,
    features: *const c_char,
    abi: *const c_char,
    flags: *const c_char,
    disabled_passes: *const c_char,
    enable_fp_fusion: u8,
    disable_optimization: u8,
    canonicalize_gep: u8,
    dump_ir: u8,
    enable_timing: u8,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn triton_amdgpu_compile(
    input: *const c_void,
    input_size: usize,
    asked: *const TritonOptions,
    assembly: *mut *mut c_char,
    assembly_size: *mut usize,
    error: *mut *mut c_char,
) -> c_int {
    let compile = || unsafe {
        // Only the first field is the same in every version.
        let version = *reference(asked.cast::<u32>(), "options")?;
        if version != ABI_VERSION {
            let message = format!("Triton's interface has version {version}, and wavec knows {ABI_VERSION}");
            return Err(Failure::new(WavecStatus::Unsupported, message));
        }
        let asked = reference(asked, "options")?;
        let target: Target = text(asked.processor, "processor")?.parse()?;
        let mut options = Options::new(target.with_features(text(asked.features, "features")?)?);
        (options.emit, options.listing) = (Emit::Object, true);
        (options.fp_contract, options.optimise) = (asked.enable_fp_fusion != 0, asked.disable_optimization == 0);
        let output = library::compile(bytes(input, input_size, "input")?, &options)?;
        Ok(pack(&output.listing.unwrap_or_default(), &output.bytes).into_bytes())
    };
    unsafe { guarded(error, || give_bytes(assembly, assembly_size, compile)) as c_int }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn triton_amdgpu_assemble(
    assembly: *const c_void,
    assembly_size: usize,
    _triple: *const c_char,
    _processor: *const c_char,
    _features: *const c_char,
    object: *mut *mut c_char,
    object_size: *mut usize,
    error: *mut *mut c_char,
) -> c_int {
    let assemble = || {
        unpack(unsafe { bytes(assembly, assembly_size, "assembly") }?).ok_or_else(|| {
            let message = "wavec assembles only its own text, unedited: unset TRITON_AMD_CODEGEN_PATH for other text";
            Failure::new(WavecStatus::Unsupported, message)
        })
    };
    unsafe { guarded(error, || give_bytes(object, object_size, assemble)) as c_int }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn triton_amdgpu_free(pointer: *mut c_void) {
    unsafe { crate::wavec_free(pointer) }
}

/// Triton puts this in the keys of its cache.
#[unsafe(no_mangle)]
pub extern "C" fn triton_amdgpu_revision() -> *const c_char {
    concat!("wavec-", env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

fn pack(listing: &str, object: &[u8]) -> String {
    let mut digest = DefaultHasher::new();
    digest.write(listing.as_bytes());
    digest.write(object);
    format!("{listing}{OBJECT_MARK}{:016x} {}\n", digest.finish(), hex::encode(object))
}

fn unpack(assembly: &[u8]) -> Option<Vec<u8>> {
    let assembly = str::from_utf8(assembly).ok()?;
    let (listing, last_line) = assembly.rsplit_once(OBJECT_MARK)?;
    let object = hex::decode(last_line.trim_end().split_once(' ')?.1).ok()?;
    (pack(listing, &object) == assembly).then_some(object)
}
