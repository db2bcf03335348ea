//! The switches that find the cause of a wrong result must never be that cause.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// Their results do not depend on rounding.
const KERNELS: [&str; 4] = ["collatz", "private_counts", "bytecode", "recursion"];

fn kernel(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/quality/{name}.ll"))
}

fn compile(name: &str, cpu: &str, flags: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavec"));
    command.arg("compile").arg(kernel(name)).args(["--verify", "--cpu", cpu, "-o", "-"]);
    command.args(flags.split_whitespace()).output().unwrap()
}

fn errors(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn results(name: &str, cpu: &str, flags: &str) -> String {
    let (compiled, object) = (compile(name, cpu, flags), tempfile::NamedTempFile::new().unwrap());
    assert!(compiled.status.success(), "{name} on {cpu} with {flags}: {}", errors(&compiled));
    std::fs::write(&object, compiled.stdout).unwrap();
    let source = std::fs::read_to_string(kernel(name)).unwrap();
    let launch = source.lines().find_map(|line| line.strip_prefix("; launch: ")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavec"));
    let run = command.arg("run").arg(object.path()).args(launch.split_whitespace()).output().unwrap();
    assert!(run.status.success(), "{name} on {cpu} with {flags}: {}", errors(&run));
    String::from_utf8(run.stdout).unwrap()
}

#[test]
fn no_switch_changes_a_result() {
    let optional = wavec::passes().filter(|pass| pass.is_optional).map(|pass| format!("--disable-pass={}", pass.name));
    let limits = [0, 5, 10, 15, 20].map(|limit| format!("--max-rewrites={limit}"));
    let switches: Vec<String> = optional.chain(limits).chain(["--force-waits".to_owned()]).collect();
    for (name, cpu) in KERNELS.into_iter().zip(["gfx942", "gfx1100", "gfx1201", "gfx900"]) {
        let expected = results(name, cpu, "");
        switches.iter().for_each(|flags| assert_eq!(results(name, cpu, flags), expected, "{name} with {flags}"));
    }
}

#[test]
fn the_limit_on_rewrites_leads_from_plain_code_to_the_best() {
    let limited = |limit: u64| compile("tiled_matmul", "gfx1100", &format!("--max-rewrites={limit}"));
    let (best, unreached) = (compile("tiled_matmul", "gfx1100", "").stdout, limited(1 << 40));
    let note = errors(&unreached);
    let count: u64 = note.strip_prefix("note: there are only ").unwrap().split(' ').next().unwrap().parse().unwrap();
    assert_eq!((&unreached.stdout, &limited(count).stdout), (&best, &best));
    assert_eq!(
        errors(&limited(count)),
        format!("note: rewrite {count} is in amdgpu-insert-delay-alu on @tiled_matmul\n")
    );
    assert_ne!(limited(count - 1).stdout, best);
}

#[test]
fn printing_leaves_the_output_alone() {
    let printed = compile("saxpy", "gfx942", "--print-after=all");
    assert_eq!(printed.stdout, compile("saxpy", "gfx942", "").stdout);
    for heading in ["; after link\n", "; after licm on @saxpy\ngraph @saxpy {", "; after allocate on @saxpy\n"] {
        assert!(errors(&printed).contains(heading), "{heading}");
    }
}

#[test]
fn a_pass_that_is_needed_or_unknown_is_refused() {
    for (flags, cause) in [
        ("--disable-pass=si-insert-waitcnts", "`si-insert-waitcnts` cannot be disabled"),
        ("--stop-after=hoist", "unknown pass `hoist`; the passes are"),
    ] {
        let refused = compile("saxpy", "gfx942", flags);
        assert!(refused.status.code() == Some(1) && errors(&refused).contains(cause), "{}", errors(&refused));
    }
}
