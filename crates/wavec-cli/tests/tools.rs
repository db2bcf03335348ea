//! The commands around the compiler, as a user calls them.

use std::path::Path;
use std::process::Command;

const KERNEL: &str = r#"
define amdgpu_kernel void @scale(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %factor) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %value = load i32, ptr addrspace(1) %from
  %product = mul i32 %value, %factor
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %product, ptr addrspace(1) %to
  ret void
}
"#;

/// The exit status, and all that was printed.
fn wavec(folder: &Path, line: &str) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_wavec")).args(line.split(' ')).current_dir(folder).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn compiled() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.ll"), KERNEL).unwrap();
    assert_eq!(wavec(folder.path(), "compile k.ll --cpu gfx1100 -o k.hsaco"), (0, String::new()));
    folder
}

#[test]
fn run_writes_its_files_only_if_the_kernel_finishes() {
    let folder = compiled();
    let folder = folder.path();
    std::fs::write(folder.join("in"), [1, 0, 0, 0, 2, 0, 0, 0]).unwrap();
    let (status, text) = wavec(folder, "run k.hsaco --block 3 buf:in buf:in:out i32:3");
    assert!(
        status == 1 && text.starts_with("error: out of bounds: a read of 4 bytes") && text.contains("lane 2"),
        "{text}"
    );
    assert!(!folder.join("out").exists());

    assert_eq!(wavec(folder, "run k.hsaco --block 3 buf:in buf:in:out i32:3 --allow out-of-bounds --stats stats").0, 0);
    assert_eq!(std::fs::read(folder.join("out")).unwrap(), [3, 0, 0, 0, 6, 0, 0, 0]);
    let stats: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.join("stats")).unwrap()).unwrap();
    assert!(stats["waves"] == 1 && stats["cycles"].as_u64() > stats["instructions"].as_u64(), "{stats}");
}

#[test]
fn run_names_a_bad_argument() {
    let folder = compiled();
    for (argument, message) in [
        ("i32:5000000000", "does not fit in 32 bits"),
        ("i64:1", "takes 4 bytes, not 8"),
        ("int:1", "`int` is no kind"),
    ] {
        let (status, text) = wavec(folder.path(), &format!("run k.hsaco --block 1 null null {argument}"));
        assert!(status == 1 && text.contains(message), "{text}");
    }
}

#[test]
fn the_views_of_a_kernel_show_its_store() {
    let folder = compiled();
    let run = "run k.hsaco --block 2 in:i32:5,6 out:i32:2 i32:-1";
    let shown = |line: &str| wavec(folder.path(), line).1;
    assert_eq!(shown(run), "-5 -6\n");
    assert!(shown(&format!("{run} --trace")).contains("=fffffffb,fffffffa"));
    assert!(shown(&format!("{run} --profile")).contains(": global_store_b32"));
    assert!(shown("disasm k.hsaco --function scale").contains("global_store_b32"));
    assert!(shown("info k.hsaco").contains("at 16     4 bytes  by_value  factor"));
    assert!(shown("info k.ll").contains("not a valid code object"));
}

#[test]
fn opt_renames_and_check_tells_a_miss_from_a_mistake() {
    let folder = compiled();
    let folder = folder.path();
    assert_eq!(wavec(folder, "opt -passes=metarenamer,verify -S k.ll -o renamed.ll").0, 0);
    std::fs::write(folder.join("checks"), "A: void @function(\nA: %mul = mul i32 %load, %arg2\nB: product\n").unwrap();
    let status = |prefix: &str| wavec(folder, &format!("check checks -input-file renamed.ll -check-prefix={prefix}")).0;
    assert_eq!(["A", "B", "C"].map(status), [0, 1, 2]);
}
