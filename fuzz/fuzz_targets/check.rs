//! The reader of check patterns, and the matcher. A zero byte parts the directives from the text to check.
#![no_main]

use wavec_workbench::check::{Options, check};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (checks, input) = bytes.split_at(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
    let is_set = |bit: usize| bytes.len() >> bit & 1 == 1;
    let options =
        Options { full_lines: is_set(0), strict_whitespace: is_set(1), ignore_case: is_set(2), ..Options::default() };
    let _ = check(checks, input, &options);
});
