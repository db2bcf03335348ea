//! No command loses what it writes, what was there for others to read, or its own input.

#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

const KERNEL: &str = "define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  store i8 33, ptr addrspace(1) %a
  ret void
}
";

/// Runs a script beside `in.ll`, in which `asm` compiles that to assembly. Returns all that it printed.
fn shell(script: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.ll"), KERNEL).unwrap();
    let tools = Path::new(env!("CARGO_BIN_EXE_wavec")).parent().unwrap().display();
    let start =
        format!("exec 2>&1; PATH='{tools}':$PATH; asm() {{ wavec compile in.ll --cpu gfx942 --emit asm \"$@\"; }}");
    let output = Command::new("sh").arg("-c").arg(format!("{start}\n{script}")).current_dir(&folder).output().unwrap();
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[test]
fn open_handles_and_links_see_the_output() {
    let assembly = shell("asm -o -");
    for script in [
        "seq 9999 > out; exec 3< out; asm -o out; cat <&3",
        "echo short > out; ln out twin; asm -o out; cat twin",
        "mkdir sub; ln -s ../later sub/link; asm -o sub/link; cat later",
        "seq 9999 > out; exec 3<> out; asm -o /dev/fd/3; cat <&3",
    ] {
        assert_eq!(shell(script), assembly, "{script}");
    }
}

#[test]
fn a_stream_keeps_what_comes_before_and_after() {
    let whole = format!("before\n{}after\n", shell("asm -o -"));
    for script in [
        "{ echo before; asm -o /dev/stdout; echo after; } > log; cat log",
        "ln -s /dev/fd/1 link; echo before > log; { asm -o link; echo after; } >> log; cat log",
        "{ echo before >&2; asm -o /dev/stderr; echo after >&2; } 2> log; cat log",
        "echo before > log; { asm -o /dev/fd/5; echo after >&5; } 5>> log; cat log",
    ] {
        assert_eq!(shell(script), whole, "{script}");
    }
}

#[test]
fn a_write_that_finds_no_room_leaves_things_as_they_were() {
    let printed = shell("echo precious > old; (trap '' XFSZ; ulimit -f 1; asm -o old; asm -o new); cat old; ls");
    assert!(printed.starts_with("error: cannot write old") && printed.ends_with("precious\nin.ll\nold\n"), "{printed}");
}

#[test]
fn no_input_is_replaced_unasked() {
    let files =
        "wavec compile in.ll --cpu gfx942 -o k; for name in lib.ll part0 in.s reduced.ll a b; do cp in.ll $name; done
                 ln in.ll hard; ln -s in.ll soft; cksum * > .sums";
    for command in [
        "asm -o hard",
        "asm -o soft",
        "asm --link lib.ll -o lib.ll",
        "wavec compile - --cpu gfx942 -o in.ll < in.ll",
        "wavec opt -S in.ll -o soft",
        "wavec llc -mcpu=gfx942 in.s",
        "wavec split part0 -o part",
        "wavec reduce -test true reduced.ll",
        "wavec reduce -test sh -test-arg a in.ll -o a",
        "wavec run k --block 1 buf:a:k null",
        "wavec run k --block 1 buf:a:b buf:b",
        "wavec run k --block 1 buf:a null --stats a",
    ] {
        let printed = shell(&format!("{files}; {command}; echo $?; cksum * | cmp - .sums"));
        assert!(printed.contains("would replace the input") && printed.ends_with("\n1\n"), "{command}: {printed}");
    }
    assert_eq!(shell(&format!("{files}; wavec run k --block 1 buf:a:./a buf:a; head -c 6 a")), "!efine");
    let printed = shell(&format!("{files}; wavec run k --block 1 buf:a:c buf:b:./c"));
    assert_eq!(printed, "error: two outputs would go to ./c\n");
}
