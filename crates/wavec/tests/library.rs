//! The crate as a host meets it.

use wavec::emulator::{self, Argument, Fault, Launch};
use wavec::{Compiler, Emit, ErrorKind, Options};

const ADD_ONE: &str = "define amdgpu_kernel void @add_one(ptr addrspace(1) %from, ptr addrspace(1) %to) {
    %x = load i8, ptr addrspace(1) %from
    %y = add i8 %x, 1
    store i8 %y, ptr addrspace(1) %to
    ret void
}";

fn options() -> Options {
    Options::new("gfx942".parse().unwrap())
}

fn compiled(source: &str, options: &Options) -> Vec<u8> {
    wavec::compile(source.as_bytes(), options).unwrap().bytes
}

fn one_lane() -> Launch {
    Launch::new([1; 3], [1; 3])
}

#[test]
fn threads_that_share_a_compiler_get_the_bytes_of_a_single_compile() {
    let library = wavec_ir::parse(b"define i8 @triple(i8 %x) {\n %y = mul i8 %x, 3\n ret i8 %y\n}").unwrap();
    let mut options = options();
    options.libraries.push(wavec_ir::write_bitcode(library).into());
    let source = |n| {
        let call = format!("%z = call i8 @triple(i8 %x)\n%y = add i8 %z, {n}");
        format!("declare i8 @triple(i8)\n{}", ADD_ONE.replace("%y = add i8 %x, 1", &call))
    };
    let compiler = Compiler::new(options.clone()).unwrap();
    let work = || (0..20).map(|n| compiler.compile(source(n).as_bytes()).unwrap().bytes).collect::<Vec<_>>();
    let results = std::thread::scope(|scope| [(); 8].map(|()| scope.spawn(work)).map(|each| each.join().unwrap()));
    let alone: Vec<_> = (0..20).map(|n| compiled(&source(n), &options)).collect();
    assert!(results.iter().all(|each| *each == alone));
    let mut out = [0];
    emulator::run(&alone[4], &one_lane(), &mut [Argument::Buffer(&mut [5]), Argument::Buffer(&mut out)]).unwrap();
    assert_eq!(out, [19]);
}

#[test]
fn a_listing_is_the_assembly_and_changes_no_byte() {
    let mut options = options();
    let plain = compiled(ADD_ONE, &options);
    options.listing = true;
    let output = wavec::compile(ADD_ONE.as_bytes(), &options).unwrap();
    options.emit = Emit::Assembly;
    assert!(output.bytes == plain && output.listing.unwrap().into_bytes() == compiled(ADD_ONE, &options));
}

#[test]
fn errors_say_whose_fault_they_are() {
    let lds = "@big = addrspace(3) global [70000 x i8] poison
        define amdgpu_kernel void @k() {\n store volatile i8 0, ptr addrspace(3) @big\n ret void\n}";
    for (source, kind) in [
        ("define void @f() { ret i32 0 }", ErrorKind::Invalid),
        ("target triple = \"x86_64-linux-gnu\"", ErrorKind::Unsupported),
        ("@g = global i16385 0", ErrorKind::Limit),
        ("@g = global <16385 x i8> zeroinitializer", ErrorKind::Limit),
        (lds, ErrorKind::Limit),
    ] {
        assert_eq!(wavec::compile(source.as_bytes(), &options()).unwrap_err().kind(), kind, "{source}");
    }
    let huge = vec![0; wavec::MAX_INPUT_BYTES + 1];
    assert_eq!(wavec::compile(&huge, &options()).unwrap_err().kind(), ErrorKind::Limit);
}

/// Each shape is refused at some depth. Below that, it must not overflow the stack that a thread gets by default.
#[test]
fn the_deepest_input_fits_the_stack_of_a_thread() {
    let shapes: [fn(usize) -> String; 3] = [
        |depth| format!("@g = global {}i8{} zeroinitializer", "[1 x ".repeat(depth), "]".repeat(depth)),
        |depth| {
            let sum = format!("{}ptrtoint (ptr @k to i64){}", "add (i64 ".repeat(depth), ", i64 1)".repeat(depth));
            format!("define void @k(ptr %p) {{\n store i64 {sum}, ptr %p\n ret void\n}}")
        },
        |depth| format!("!0 = {}{}", "!{".repeat(depth), "}".repeat(depth)),
    ];
    for shape in shapes {
        let refusal = |depth| wavec::compile(shape(depth).as_bytes(), &options()).err().map(|error| error.kind());
        let (depth, kind) = (100..200).find_map(|depth| Some((depth, refusal(depth)?))).unwrap();
        assert!(depth > 120 && kind == ErrorKind::Limit, "{kind:?} at {depth} in {}", shape(2));
    }
}

#[test]
fn pointers_may_alias() {
    let code_object = compiled(ADD_ONE, &options());
    let inside = |argument, offset| Argument::Inside { argument, offset };
    let mut bytes = [7, 0, 0];
    emulator::run(&code_object, &one_lane(), &mut [Argument::Buffer(&mut bytes), inside(0, 1)]).unwrap();
    emulator::run(&code_object, &one_lane(), &mut [inside(2, 1), inside(2, 2), Argument::Buffer(&mut bytes)]).unwrap();
    assert_eq!(bytes, [7, 8, 9]);
    let error = emulator::run(&code_object, &one_lane(), &mut [Argument::Null, inside(0, 0)]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
}

#[test]
fn a_fault_can_be_allowed_by_its_name() {
    let (code_object, mut launch, mut out) = (compiled(ADD_ONE, &options()), one_lane(), [9]);
    let error = emulator::run(&code_object, &launch, &mut [Argument::Null, Argument::Buffer(&mut out)]).unwrap_err();
    assert_eq!((error.kind(), error.fault(), out), (ErrorKind::Fault, Some(Fault::OutOfBounds), [9]));
    launch.allow.push(Fault::OutOfBounds.name().parse().unwrap());
    emulator::run(&code_object, &launch, &mut [Argument::Null, Argument::Buffer(&mut out)]).unwrap();
    assert_eq!(out, [1]);
}
