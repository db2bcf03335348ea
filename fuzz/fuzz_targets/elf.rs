//! The reader of code objects: metadata, descriptors, relocations and line tables.
#![no_main]

/// A zeroed section may rightly be far larger than its file.
const MOST_LOADED_BYTES: u64 = 1 << 20;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(object) = wavec_object::CodeObject::parse(bytes) else { return };
    let _ = object.kernels();
    wavec_emu::LineTable::of(&object);
    if object.image_bytes() <= MOST_LOADED_BYTES {
        let _ = object.load(1 << 36);
    }
});
