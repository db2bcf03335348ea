//! The text reader, the printer and the verifier.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wavec_ir::{Constant, ErrorKind, Module, parse, print, verify};

const EVERY_CONSTRUCT: &str = include_str!("every_construct.ll");

fn read(text: &str) -> wavec_ir::Result<Module> {
    parse(text.as_bytes()).and_then(|module| verify(&module).map(|()| module))
}

#[test]
fn every_construct_is_printed_as_it_was_read() {
    assert_eq!(print(&read(EVERY_CONSTRUCT).unwrap()), EVERY_CONSTRUCT);
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let saved = format!("\u{feff}{}", EVERY_CONSTRUCT.trim_end().replace("\n  ", "\n\t").replace('\n', " ; note\r\n"));
    assert_eq!(print(&read(&saved).unwrap()), EVERY_CONSTRUCT);
}

#[test]
fn old_and_careless_spellings_are_read() {
    let text = "define float @f(%node* %p, float addrspace(1)* %q) {
          %x = load float, i8 addrspace(1)* %q
          %n = getelementptr %node, %node* %p, i32 0, i32 1
          %y = call float @llvm.exp2.float(float %x)
          call void @llvm.dbg.value(metadata float %y, metadata !0, metadata !DIExpression()), !dbg !0
          ret float %y
        }
        %node = type { i32, %node* }
        !0 = !{}";
    let printed = print(&read(text).unwrap());
    for line in [
        "%node = type { i32, ptr }",
        "%x = load float, ptr addrspace(1) %q, align 4",
        "#dbg_value(float %y, !0, !DIExpression(), !0)",
        "declare float @llvm.exp2.float(float)",
    ] {
        assert!(printed.contains(line), "no `{line}` in\n{printed}");
    }
}

#[test]
fn numbers_have_their_bits() {
    for (constant, bits) in [
        ("half 6.0", 0x4600),
        ("half 1.00048828125001", 0x3c01),
        ("half -inf", 0xfc00),
        ("bfloat 0.1", 0x3dcd),
        ("float f0x3FB8AA3B", 0x3fb8aa3b),
        ("float 1e-05", 0x3727c5ac),
        ("float +qnan", 0x7fc00000),
        ("float +nan(0x3F)", 0x7fc0003f),
        ("float -snan(0x1)", 0xff800001),
        ("double -0.0", 1 << 63),
        ("i1 1", 1),
        ("i32 2155872255", 0x807fffff),
        ("i64 18446744073709551615", u64::MAX),
        ("i64 -9223372036854775808", 1 << 63),
        ("i64 u0x100000000", 1 << 32),
    ] {
        let module = read(&format!("@g = global {constant}")).unwrap();
        let found = module.constants.of(module[module.global_named("g").unwrap()].initializer.unwrap());
        assert!(
            matches!(found, Some(Constant::Int(found) | Constant::Float(found)) if found == bits),
            "{constant}: {found:x?}"
        );
    }
}

/// In each body, `^` marks where the error must point.
#[test]
fn faults_are_named_and_placed() {
    for (body, kind, message) in [
        ("%a = ^ad i32 1, 2", ErrorKind::Invalid, "expected an instruction, found `ad`"),
        ("%a = add i32 ^%b, 2", ErrorKind::Invalid, "`%b` is not defined"),
        ("%a = add i64 ^%x, 2", ErrorKind::Invalid, "has the type `i32`, but is used as `i64`"),
        ("^%x = add i32 1, 2", ErrorKind::Invalid, "already defined"),
        ("call void ^@missing()", ErrorKind::Invalid, "neither defined nor declared"),
        ("fence acquire, !dbg ^!7", ErrorKind::Invalid, "`!7` is not defined"),
        ("^%a = fadd i32 %x, %x", ErrorKind::Invalid, "two floats"),
        ("^%a = zext i32 %x to i8", ErrorKind::Invalid, "this cast"),
        ("^%a = add i32 %b, 1\n%b = add i32 1, 1", ErrorKind::Invalid, "every path"),
        (
            "br i1 true, label %l, label %r\nl: %v = add i32 1, 1\nbr label %r\nr: ^%w = add i32 %v, 1",
            ErrorKind::Invalid,
            "every path",
        ),
        ("br i1 true, label %l, label %r\nl: br label %r\nr: ^%w = phi i32 [1, %l]", ErrorKind::Invalid, "each edge"),
        ("br i1 true, label %r, label %r\nr: ^%w = phi i32 [1, %0], [2, %0]", ErrorKind::Invalid, "two values"),
        ("^%a = getelementptr {i32}, ptr null, i32 0, i32 1", ErrorKind::Invalid, "not there"),
        ("^%a = shufflevector <2 x i8> undef, <2 x i8> undef, <1 x i32> <i32 4>", ErrorKind::Invalid, "not there"),
        ("%a = alloca ^x86_amx", ErrorKind::Unsupported, "`x86_amx`"),
        ("^invoke void @f()", ErrorKind::Unsupported, "`invoke`"),
        ("%a = alloca ^<99999 x i8>", ErrorKind::Limit, "elements"),
    ] {
        let marked = format!("define void @f(i32 %x) {{\n{body}\nret void\n}}");
        let error = read(&marked.replace('^', "")).expect_err(body);
        assert!(error.message().contains(message), "{body}: {error}");
        assert_eq!((error.kind(), error.position()), (kind, marked.find('^').map(|at| at as u32)), "{body}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let chain: String = (0..5000).map(|level| format!("%t{level} = type {{ %t{} }}\n", level + 1)).collect();
    for text in [
        format!("@g = global {}", "[1 x ".repeat(100_000)),
        format!("@g = global i64 {}", "add (i64 ".repeat(100_000)),
        format!("!0 = {}", "!{".repeat(100_000)),
        format!("@g = global i8 {}", "(i8 ".repeat(100_000)),
        chain,
    ] {
        assert_eq!(read(&text).unwrap_err().kind(), ErrorKind::Limit);
    }
}

/// The text of a random type, and of a constant of it.
fn constant() -> impl Strategy<Value = (String, String)> {
    let scalar = prop_oneof![
        (1..200u32, any::<i128>()).prop_map(|(bits, value)| (format!("i{bits}"), value.to_string())),
        any::<u16>().prop_map(|bits| ("half".into(), format!("0xH{bits:04X}"))),
        any::<u32>().prop_map(|bits| ("float".into(), format!("f0x{bits:08X}"))),
        any::<f64>().prop_map(|value| ("double".into(), format!("{value:e}"))),
        (0..12u32).prop_map(|space| (format!("ptr addrspace({space})"), "null".into())),
    ];
    let vector = (scalar.clone(), 1..5u32)
        .prop_map(|((ty, value), length)| (format!("<{length} x {ty}>"), format!("splat ({ty} {value})")));
    prop_oneof![scalar, vector].prop_recursive(3, 12, 4, |member| {
        prop::collection::vec(member, 0..4).prop_map(|members| {
            let types: Vec<_> = members.iter().map(|(ty, _)| ty.clone()).collect();
            let values: Vec<_> = members.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
            (format!("{{{}}}", types.join(",")), format!("{{{}}}", values.join(",")))
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_printed_constant_reads_back_as_itself((ty, value) in constant(), name in "[ -~é]{1,6}") {
        let name: String = name.bytes().map(|byte| format!("\\{byte:02x}")).collect();
        let original = format!("@\"{name}\" = global {ty} {value}\n");
        let both = read(&(print(&read(&original).unwrap()) + &original.replacen("@\"", "@\"original", 1))).unwrap();
        let contents: Vec<_> = both.globals().map(|(_, global)| global.initializer).collect();
        prop_assert_eq!(contents[0], contents[1]);
    }

    #[test]
    fn damaged_text_is_refused_or_survives_printing(edits in prop::collection::vec(any::<(usize, usize, usize)>(), 1..3)) {
        let mut words: Vec<_> = EVERY_CONSTRUCT.split_inclusive([' ', ',', '(']).collect();
        for (to, from, kind) in edits {
            let (to, word) = (to % words.len(), words[from % words.len()]);
            match kind % 4 {
                0 => words[to] = "",
                1 => words.insert(to, word),
                _ => words[to] = word,
            }
        }
        if let Ok(module) = read(&words.concat()) {
            let printed = print(&module);
            prop_assert_eq!(print(&read(&printed).unwrap()), printed);
        }
    }
}

/// Spaced as LLVM prints it, and followed by enough text for the reader's short cut to look at.
const USUAL: &str = "define void @f(ptr addrspace(1) %p, ptr %flat, i32 %0, <2 x half> %pair) {
  %2 = add nuw nsw i32 %0, 12345678
  %a.long.name = icmp samesign ult i32 %2, -7
  %3 = zext nneg i32 %2 to i64
  %4 = getelementptr inbounds float, ptr addrspace(1) %p, i64 %3
  %x = load float, ptr addrspace(1) %4, align 4, !dbg !0
  %5 = tail call float @llvm.fma.f32(float %x, float 1.0, float %x)
  %6 = tail call float @llvm.fma.f32(float %5, float 0x3FF8000000000000, float 1.0), !dbg !0, !note !0
  %7 = fcmp nsz contract ogt float %6, 0.0
  %8 = select i1 %a.long.name, i1 %7, i1 false
  %9 = extractelement <2 x half> %pair, i1 %8
  %10 = insertelement <2 x half> poison, half %9, i64 1
  %11 = fneg <2 x half> %10
  store <2 x half> %11, ptr %flat, align 2, !note !0
  ret void
}
!0 = !{}
";

#[test]
fn the_short_cut_reads_what_the_full_reader_does() {
    let outcome = |text: &str| parse(text.as_bytes()).map(|module| print(&module)).map_err(|error| error.to_string());
    let padded = format!("{USUAL};{}", "-".repeat(300));
    assert!(read(&padded).is_ok());
    for at in USUAL.find('\n').unwrap()..USUAL.find("ret").unwrap() {
        for replacement in ["", " ", "1", "a", "*", ",", "%", ";"] {
            let changed = format!("{}{replacement}{}", &padded[..at], &padded[at + 1..]);
            assert_eq!(outcome(&changed), outcome(&changed.replace("\n  ", "\n\t")), "{changed}");
        }
    }
}

#[test]
fn a_name_is_not_taken_for_one_that_starts_alike_or_is_another_functions() {
    let text = "define i32 @f(i32 %in) {
  %a = add i32 %in, 1
  %a$b = add i32 %a, 2
  %a-b = add i32 %a$b, 3
  %abcdefg = add i32 %a-b, %a$b
  %abcdefgh = add i32 %abcdefg, %a
  ret i32 %abcdefgh
}
";
    assert!(print(&read(text).unwrap()).contains(text));
    assert!(read(&format!("{text}define i32 @g() {{\n  ret i32 %a\n}}\n")).is_err());
}
