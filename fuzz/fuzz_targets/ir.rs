//! The reader of IR text, and the verifier and the printers on whatever it takes.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(module) = wavec_ir::parse(text)
        && wavec_ir::verify(&module).is_ok()
    {
        wavec_ir::print(&module);
        wavec_ir::write_bitcode(module);
    }
});
