use std::path::PathBuf;
use std::process::{Command, Stdio};

use fastrand::Rng;
use wavec_workbench::check::{Options, check};

fn status(checks: &str, input: &str, options: &Options) -> i32 {
    check(checks.as_bytes(), input.as_bytes(), options).map_or(2, |failures| i32::from(!failures.is_empty()))
}

#[test]
fn a_miss_shows_the_variables_and_the_nearest_line() {
    let checks = "CHECK: load [[R:v[0-9]+]]\nCHECK: store [[R]], s0\n";
    let failures = check(checks.as_bytes(), b"load v12\nwait\nstore v13, s0\nend\n", &Options::default()).unwrap();
    assert_eq!((failures[0].line, &failures[0].variables[..]), (Some(2), &[("R".into(), "v12".into())][..]));
    let nearest = failures[0].places.last().unwrap();
    assert_eq!((nearest.meaning, nearest.line, &*nearest.text), ("nearest miss", 3, "store v13, s0"));
}

#[test]
fn the_longest_alternative_wins() {
    assert_eq!(status("CHECK: [[X:a|ab]]\nCHECK-NEXT: <[[X]]>", "ab\n<ab>\n", &Options::default()), 0);
}

#[test]
fn line_ends_and_blanks_change_nothing() {
    assert_eq!(status("\u{feff}; CHECK: a  b\r\n; CHECK-NEXT: c{{$}}", "a\tb\r\nc\r\n", &Options::default()), 0);
}

fn pick<'a>(random: &mut Rng, items: &[&'a str]) -> &'a str {
    items[random.usize(..items.len())]
}

/// Directives that mostly follow the input, so that many hold and the rest fail late.
fn generate(random: &mut Rng) -> (String, String, Options, Vec<&'static str>) {
    let words = ["a", "ab", "b", "B", "7", "8", "10", "f", "x:"];
    let lines: Vec<Vec<&str>> =
        (0..random.usize(2..7)).map(|_| (0..random.usize(..4)).map(|_| pick(random, &words)).collect()).collect();
    let input: String = lines.iter().map(|line| line.join(pick(random, &[" ", " ", "  "])) + "\n").collect();
    let wild = [
        "{{.*}}",
        "{{a|ab}}",
        "{{[^ ]+}}",
        "{{[[:alnum:]]*}}",
        "[[V:[a-z0-9]+]]",
        "[[V:.*]]",
        "[[V]]",
        "[[#N:]]",
        "[[#N+1]]",
        "[[#%x,H:]]",
        "[[#max(N,8)]]",
        "[[#%d,N-8]]",
        "[[@LINE+6]]",
        "{{^}}",
        "{{$}}",
        "[[$G:b?]]",
        "[[$G]]",
        "[[#]]",
    ];
    let mut checks = String::new();
    for line in &lines {
        let suffix = pick(
            random,
            &[
                "",
                "",
                "",
                "",
                "-NEXT",
                "-NEXT",
                "-DAG",
                "-DAG",
                "-DAG",
                "-NOT",
                "-SAME",
                "-LABEL",
                "-COUNT-2",
                "{LITERAL}",
            ],
        );
        let pattern: Vec<&str> =
            line.iter().map(|word| if random.u8(..5) == 0 { pick(random, &wild) } else { word }).collect();
        match random.u8(..4) {
            0 => {}
            _ if line.is_empty() => checks += "; CHECK-EMPTY:\n",
            _ => checks += &format!("; CHECK{suffix}: {}\n", pattern.join(" ")),
        }
    }
    let (mut options, mut flags) = (Options::default(), Vec::new());
    type Set = fn(&mut Options);
    let switches: [(&str, Set); 8] = [
        ("--strict-whitespace", |options| options.strict_whitespace = true),
        ("--match-full-lines", |options| options.full_lines = true),
        ("--ignore-case", |options| options.ignore_case = true),
        ("--enable-var-scope", |options| options.scoped_variables = true),
        ("--allow-deprecated-dag-overlap", |options| options.allow_dag_overlap = true),
        ("--implicit-check-not=f", |options| options.implicit_nots.push("f".into())),
        ("-DV=ab", |options| options.definitions.push("V=ab".into())),
        ("-D#N=7", |options| options.definitions.push("#N=7".into())),
    ];
    for (flag, set) in
        switches.into_iter().filter(|(flag, _)| random.u8(..if flag.starts_with("-D") { 2 } else { 7 }) == 0)
    {
        set(&mut options);
        flags.push(flag);
    }
    (checks, input, options, flags)
}

#[test]
fn generated_checks_get_the_verdicts_of_filecheck() {
    let filecheck =
        PathBuf::from(std::env::var_os("LLVM_BIN").unwrap_or("/usr/lib/llvm-22/bin".into())).join("FileCheck");
    if !filecheck.exists() {
        return eprintln!("skipped: there is no {}", filecheck.display());
    }
    let folder = tempfile::tempdir().unwrap();
    let (checks_file, input_file, mut verdicts) = (folder.path().join("checks"), folder.path().join("input"), [0; 3]);
    for seed in 0..std::env::var("CHECK_CASES").map_or(400, |count| count.parse().unwrap()) {
        let (checks, input, options, flags) = generate(&mut Rng::with_seed(seed));
        std::fs::write(&checks_file, &checks).unwrap();
        std::fs::write(&input_file, &input).unwrap();
        let mut command = Command::new(&filecheck);
        command.arg(&checks_file).arg("--input-file").arg(&input_file).args(&flags).stderr(Stdio::null());
        let Some(theirs) = command.status().unwrap().code() else { continue };
        assert_eq!(status(&checks, &input, &options), theirs, "seed {seed}, {flags:?}\n{checks}--\n{input}");
        verdicts[theirs as usize] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 40), "{verdicts:?}");
}
