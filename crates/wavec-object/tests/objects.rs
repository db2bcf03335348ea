//! Objects read back as they were written, and LLVM's tools agree about them.

use std::path::Path;
use std::process::Command;

use wavec_isa::{Feature, Processor, Target};
use wavec_object::*;

const BASE: u64 = 0x7000_0000_0000;

fn descriptor(target: Target) -> KernelDescriptor {
    KernelDescriptor {
        group_segment_size: 512,
        kernarg_size: 16,
        user_sgprs: UserSgprs {
            kernarg_segment_ptr: true,
            preload_length: if target.has_feature(Feature::PreloadedArguments) { 3 } else { 0 },
            ..UserSgprs::default()
        },
        enable_private_segment: true,
        workgroup_id: [true, false, true],
        workitem_id: 2,
        next_free_vgpr: 41,
        next_free_sgpr: 27,
        accum_offset: 32,
        reserve_vcc: true,
        inst_pref_size: 1000,
        ..KernelDescriptor::new(target)
    }
}

fn metadata() -> Metadata {
    let names = ["plain", "n", "true", "12", "a \"b\"\n\t.end_amdgpu_metadata ; c\\ // é😀", ""];
    let argument = |(name, index): (&str, u32)| Argument {
        name: Some(name.into()),
        offset: index * 4,
        size: 4,
        ..Argument::default()
    };
    let kernel = KernelMetadata {
        name: "k".into(),
        symbol: "k.kd".into(),
        args: names.into_iter().zip(0..).map(argument).collect(),
        reqd_workgroup_size: Some([64, 2, 1]),
        wavefront_size: 64,
        ..KernelMetadata::default()
    };
    Metadata { kernels: vec![kernel], ..Metadata::default() }
}

fn define(object: &mut Object, name: &str, section: &str, kind: SectionKind, size: u64) -> SymbolId {
    let section = object.section(section, kind);
    let offset = object.section_mut(section).reserve(size, 256);
    object.add_symbol(Symbol {
        name: name.into(),
        kind: if kind == SectionKind::Text { SymbolKind::Function } else { SymbolKind::Data },
        binding: Binding::Global,
        visibility: Visibility::Default,
        definition: Definition::At { section, offset },
        size,
    })
}

fn kernel_only(target: Target) -> Object {
    let mut object = Object::new(target, Version::V6);
    let entry = define(&mut object, "k", ".text", SectionKind::Text, 16);
    object.add_descriptor(entry, &descriptor(target));
    object.metadata = metadata();
    object
}

/// The code reaches `counter` through the offset table, and `pointer` points four bytes into it.
fn with_globals() -> Object {
    let mut object = kernel_only(Target::new(Processor::Gfx942));
    let symbol = define(&mut object, "counter", ".bss", SectionKind::Zeroed, 8);
    define(&mut object, "pointer", ".data", SectionKind::Data, 8);
    for (section, kind, addend) in [(".text", RelocationKind::GotPcRel32Lo, 0), (".data", RelocationKind::Abs64, 4)] {
        let section = object.section(section, SectionKind::Data);
        object.section_mut(section).relocations.push(Relocation { offset: 0, kind, symbol, addend });
    }
    object
}

fn check_globals(bytes: &[u8]) {
    let read = CodeObject::parse(bytes).unwrap();
    let image = read.load(BASE).unwrap().bytes;
    let address = |name| read.symbol(name).unwrap().address;
    let word = |at: u64| u64::from_le_bytes(*image[at as usize..].first_chunk().unwrap());
    assert_eq!(word(address("pointer")), BASE + address("counter") + 4);
    let slot = address("k").wrapping_add_signed((word(address("k")) as i32).into());
    assert_eq!(word(slot), BASE + address("counter"));
    assert_eq!(read.kernels().unwrap()[0].entry_address, address("k"));
    assert_eq!(read.metadata, metadata());
}

/// Runs one of LLVM 22's tools, and returns what it prints. `None` where it is not installed.
fn llvm(tool: &str, folder: &Path, args: &[&str]) -> Option<String> {
    let Ok(output) = Command::new(format!("{tool}-22")).current_dir(folder).args(args).output() else {
        eprintln!("skipped: {tool}-22 is not installed");
        return None;
    };
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[test]
fn both_kinds_of_file_load_alike() {
    check_globals(&with_globals().to_relocatable());
    check_globals(&with_globals().to_linked().unwrap());
}

#[test]
fn a_plain_kernel_leaves_the_loader_nothing_to_do() {
    let bytes = kernel_only(Target::new(Processor::Gfx1100)).to_linked().unwrap();
    assert!(CodeObject::parse(&bytes).unwrap().sections.iter().all(|section| !section.name.starts_with(".rela")));
}

#[test]
fn a_direct_reference_to_an_undefined_symbol_is_refused() {
    let mut object = kernel_only(Target::new(Processor::Gfx900));
    object.symbols[0].definition = Definition::Undefined;
    assert_eq!(object.to_linked(), Err(Error::Undefined("k".into())));
}

#[test]
fn damaged_files_are_errors_or_objects() {
    let bytes = with_globals().to_linked().unwrap();
    assert!((0..bytes.len()).all(|length| CodeObject::parse(&bytes[..length]).is_err()));
    let refused = (0..bytes.len()).filter(|&index| {
        let mut damaged = bytes.clone();
        damaged[index] ^= 0x81;
        CodeObject::parse(&damaged).and_then(|object| object.kernels()).is_err()
    });
    assert!(refused.count() > 100);
}

#[test]
fn descriptors_survive_a_round_trip() {
    for target in Processor::ALL.map(Target::new) {
        let bytes = descriptor(target).to_bytes(target);
        assert_eq!(KernelDescriptor::from_bytes(&bytes, target).to_bytes(target), bytes);
    }
}

#[test]
fn llvm_assembles_the_directives_to_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    for target in Processor::ALL.map(Target::new) {
        let mut text = format!(".amdgcn_target \"{}\"\n.globl k\nk:\ns_endpgm\n.rodata\n", target_id(target));
        descriptor(target).write_directives(&mut text, "k", target).unwrap();
        metadata().write_directive(&mut text, target, Version::V6).unwrap();
        std::fs::write(folder.path().join("k.s"), text).unwrap();
        let cpu = format!("-mcpu={}", target.processor.name());
        let args = ["-triple=amdgcn-amd-amdhsa", &cpu, "-filetype=obj", "k.s", "-o", "k.o"];
        let Some(_) = llvm("llvm-mc", folder.path(), &args) else { return };
        let (theirs, ours) = (std::fs::read(folder.path().join("k.o")).unwrap(), kernel_only(target).to_relocatable());
        let (theirs, ours) = (CodeObject::parse(&theirs).unwrap(), CodeObject::parse(&ours).unwrap());
        assert_eq!((theirs.target, &theirs.metadata), (target, &ours.metadata));
        for name in [".rodata", ".note"] {
            let data = |object: &CodeObject| object.sections.iter().find(|s| s.name == name).unwrap().data.to_vec();
            assert_eq!(data(&theirs), data(&ours), "{name} for {cpu}");
        }
    }
}

#[test]
fn llvm_links_and_reads_the_files() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.o"), with_globals().to_relocatable()).unwrap();
    std::fs::write(folder.path().join("ours.so"), with_globals().to_linked().unwrap()).unwrap();
    let Some(_) = llvm("ld.lld", folder.path(), &["-shared", "k.o", "-o", "k.so"]) else { return };
    check_globals(&std::fs::read(folder.path().join("k.so")).unwrap());
    let Some(_) = llvm("llvm-readelf", folder.path(), &["--all", "ours.so"]) else { return };
    let hashed = llvm("llvm-readelf", folder.path(), &["--hash-symbols", "ours.so"]).unwrap();
    for name in [" k", " k.kd", " counter", " pointer"] {
        assert_eq!(hashed.lines().filter(|line| line.ends_with(name)).count(), 2, "{hashed}");
    }
}
