//! The whole compiler, with its verifiers on. It may refuse its input, but must not find a bug in itself.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let processors: Vec<&str> = wavec::Target::processors().collect();
    let target = processors[input.len() % processors.len()].parse().unwrap();
    let mut options = wavec::Options::new(target);
    (options.jobs, options.verify) = (1, true);
    if let Err(error) = wavec::compile(input, &options) {
        assert_ne!(error.kind(), wavec::ErrorKind::Internal, "{error}");
    }
});
