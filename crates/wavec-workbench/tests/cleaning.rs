//! The RUN lines here use only the shell's tools, so these tests need neither LLVM nor wavec's compiler.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use wavec_workbench::check::{Options, check};
use wavec_workbench::process::{Ending, Limits, run};
use wavec_workbench::reduce::{self, Test, reduce};
use wavec_workbench::tidy::{lint, tidy};
use wavec_workbench::{Error, Language};

static NEVER: AtomicBool = AtomicBool::new(false);
const LIMITS: Limits = Limits { timeout: Duration::from_secs(30), interrupt: &NEVER };

const UNTIDY: &str = r#"; RUN: grep -v RUN %s | grep -c -e '"needed"' -e ') #0' | grep -q 2
source_filename = "a.c"

; What the function is for.
define dso_local i32 @f(i32 noundef %0) #0 {
  br i1 undef, label %2, label %3

2:
  br label %3

3:
  %4 = phi i32 [ %0, %1 ], [ undef, %2 ], !tbaa !0
  ret i32 %4
}

attributes #0 = { mustprogress "needed" memory(none) }

!0 = !{}
"#;

const TIDY: &str = r#"; RUN: grep -v RUN %s | grep -c -e '"needed"' -e ') #0' | grep -q 2

; What the function is for.
define i32 @f(i32 %arg0, i1 %condition0) #0 {
bb1:
  br i1 %condition0, label %bb2, label %bb3

bb2:
  br label %bb3

bb3:
  %phi4 = phi i32 [ %arg0, %bb1 ], [ poison, %bb2 ]
  ret i32 %phi4
}

attributes #0 = { "needed" }
"#;

#[test]
fn lint_names_each_fault_and_its_line() {
    let found: Vec<_> = lint(UNTIDY, Language::Ir).iter().map(|finding| (finding.line, finding.rule)).collect();
    let expected = [
        (2, "module-header"),
        (5, "unnamed-value"),
        (6, "branch-on-undef"),
        (12, "metadata"),
        (12, "undef-value"),
        (16, "attribute"),
    ];
    assert_eq!(found, expected);
    assert_eq!(lint(TIDY, Language::Ir), []);
}

#[test]
fn tidy_keeps_what_the_test_needs_and_the_line_ends() {
    let tidied = |text: &str| tidy(Path::new("it's a test.ll"), text, None, LIMITS).unwrap();
    assert_eq!(tidied(UNTIDY), TIDY);
    assert_eq!(tidied(TIDY), TIDY);
    assert_eq!(
        tidied(&format!("\u{feff}{}", UNTIDY.replace('\n', "\r\n"))),
        format!("\u{feff}{}", TIDY.replace('\n', "\r\n"))
    );
}

#[test]
fn tidy_refuses_a_test_that_fails() {
    let error = tidy(Path::new("a.ll"), "; RUN: echo broken >&2; false\n", None, LIMITS).unwrap_err();
    assert!(error.to_string().ends_with("fails\n  broken"), "{error}");
}

#[test]
fn a_command_that_hangs_leaves_no_child() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = std::process::Command::new("sh");
    command.args(["-c", "(sleep 1; touch survived) & wait"]).current_dir(&folder);
    assert_eq!(
        run(&mut command, Limits { timeout: Duration::from_millis(50), ..LIMITS }).unwrap().ending,
        Ending::Hung
    );
    std::thread::sleep(Duration::from_millis(1300));
    assert!(!folder.path().join("survived").exists());
}

#[test]
fn blessed_checks_hold_and_notice_a_change() {
    // The shell function stands in for the checker, which the test then calls itself.
    let body = "define i32 @f(i32 %a) {\n  %b = add i32 %a, 1\n  br label %next\n\nnext:\n  ret i32 %b\n}\n";
    let test = format!("; RUN: FileCheck() {{ cat; }}; grep -v '^;' %s | FileCheck %s\n{body}");
    let bless = |text: &str| wavec_workbench::bless::bless(Path::new("a.ll"), text, LIMITS).unwrap();
    let blessed = bless(&test);
    let holds = |output: &str| check(blessed.as_bytes(), output.as_bytes(), &Options::default()).unwrap().is_empty();
    assert!(holds(body) && holds(&body.replace("%b", "%other")), "{blessed}");
    assert!(!holds(&body.replace("ret i32 %b", "ret i32 %a")));
    assert_eq!(bless(&blessed), blessed);
}

struct Contains(&'static str);

impl Test for Contains {
    fn is_interesting(&self, text: &str) -> Result<bool, Error> {
        if text.contains("define") {
            wavec_ir::verify(&wavec_ir::parse(text.as_bytes()).unwrap()).unwrap();
        }
        Ok(text.contains(self.0))
    }

    fn improved(&self, _: &str, _: usize) -> Result<(), Error> {
        Ok(())
    }
}

#[test]
fn reduce_leaves_little_but_what_is_interesting() {
    let text = "@g = global i32 0\n\
        define i32 @helper(i32 %x) {\n  ret i32 %x\n}\n\
        define void @f(ptr %p, i32 %n) {\n  br label %loop\n\
        loop:\n  %i = phi i32 [ 0, %0 ], [ %next, %latch ]\n  %odd = trunc i32 %i to i1\n  br i1 %odd, label %then, label %latch\n\
        then:\n  %h = call i32 @helper(i32 %i)\n  %q = udiv i32 %h, 7\n  store i32 %q, ptr %p, align 4\n  br label %latch\n\
        latch:\n  store i32 %i, ptr @g\n  %next = add nuw i32 %i, 1\n  %more = icmp ult i32 %next, %n\n  br i1 %more, label %loop, label %done\n\
        done:\n  ret void\n}\n";
    for jobs in [1, 3] {
        let (reduced, runs) =
            reduce(text, Language::Ir, &Contains("udiv"), &reduce::Options { jobs, ..Default::default() }).unwrap();
        assert!(reduced.contains("udiv") && reduced.lines().count() <= 7 && runs < 80, "{runs} runs:\n{reduced}");
    }
    assert!(reduce(text, Language::Ir, &Contains("sdiv"), &Default::default()).is_err());
}

#[test]
fn reduce_gives_the_inputs_of_a_machine_instruction_placeholders() {
    let text = "---\nname: f\nlegalized: false\nbody: |\n  bb.0:\n    %4:vgpr_32 = COPY $vgpr0\n    \
        %7:vgpr_32 = V_NOT_B32_e32 killed %4, implicit $exec\n    S_BRANCH %bb.1\n  bb.1:\n    S_ENDPGM 0, implicit %7\n...\n";
    let (reduced, _) = reduce(text, Language::Mir, &Contains("V_NOT_B32"), &Default::default()).unwrap();
    assert!(
        reduced.contains("%0:vgpr_32 = IMPLICIT_DEF\n    %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec\n..."),
        "{reduced}"
    );
}
