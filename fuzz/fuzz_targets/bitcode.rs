//! The reader of bitcode, and the verifier and the printer on whatever it takes.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if wavec_ir::is_bitcode(bytes)
        && let Ok(module) = wavec_ir::read(bytes)
        && wavec_ir::verify(&module).is_ok()
    {
        wavec_ir::print(&module);
    }
});
