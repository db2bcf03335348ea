//! What the library allocates, and what it keeps.

use allocation_counter::measure;
use wavec::{Compiler, Emit, ErrorKind, Options};

const SOURCE: &str = "@zeros = addrspace(1) global [64 x i8] zeroinitializer
define amdgpu_kernel void @copy(ptr addrspace(1) %out) {
    %x = load i32, ptr addrspace(1) @zeros
    store i32 %x, ptr addrspace(1) %out
    ret void
}";

fn options() -> Options {
    Options::new("gfx1100".parse().unwrap())
}

#[test]
fn ten_thousand_compiles_keep_nothing() {
    let compiler = Compiler::new(options()).unwrap();
    compiler.compile(SOURCE.as_bytes()).unwrap();
    let counts = measure(|| {
        for index in 0..10_000 {
            let source = SOURCE.replace("@copy", &format!("@copy{index}"));
            compiler.compile(source.as_bytes()).unwrap();
            compiler.compile(&source.as_bytes()[..source.len() - 1]).unwrap_err();
        }
    });
    assert!(counts.bytes_total > 0 && counts.bytes_current == 0, "{counts:?}");
}

/// Puts a huge number in each place of a file in turn, which covers every length that it has.
fn most_allocated(file: &[u8], read: impl Fn(&[u8]) -> Option<ErrorKind>) -> u64 {
    let mut most = 0;
    for at in 0..file.len() - 4 {
        for number in [0x7fff_ffffu32, 0x3fff_0000, u32::MAX] {
            let mut false_file = file.to_vec();
            false_file[at..at + 4].copy_from_slice(&number.to_le_bytes());
            most = most.max(measure(|| assert_ne!(read(&false_file), Some(ErrorKind::Internal), "at {at}")).bytes_max);
        }
    }
    most
}

#[test]
fn a_false_length_in_a_code_object_allocates_nothing() {
    let mut options = options();
    for emit in [Emit::CodeObject, Emit::Object] {
        options.emit = emit;
        let file = wavec::compile(SOURCE.as_bytes(), &options).unwrap().bytes;
        assert!(most_allocated(&file, |file| wavec::kernels(file).err().map(|error| error.kind())) < 1 << 20);
    }
}

#[test]
fn a_false_length_in_bitcode_allocates_nothing() {
    let file = wavec_ir::write_bitcode(wavec_ir::parse(SOURCE.as_bytes()).unwrap());
    let mut options = options();
    options.emit = Emit::Ir;
    assert!(most_allocated(&file, |file| wavec::compile(file, &options).err().map(|error| error.kind())) < 1 << 20);
}
