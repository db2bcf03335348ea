//! How the command behaves towards a person and a shell.

use std::process::{Command, Output, Stdio};

const SAXPY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/saxpy.ll");

fn wavec(words: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavec"));
    command.args(words).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    command
}

fn printed(words: &[&str]) -> String {
    let Output { status, stdout, .. } = wavec(words).output().unwrap();
    assert!(status.success(), "{words:?}");
    String::from_utf8(stdout).unwrap()
}

#[test]
fn each_command_has_an_example_and_is_completed() {
    let (help, script) = (printed(&["--help"]), printed(&["completions", "bash"]));
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names: Vec<&str> = lines.map_while(|line| line.split_whitespace().next()).collect();
    assert!(names.contains(&"compile") && script.contains("gfx942"));
    for name in names.into_iter().filter(|&name| name != "help") {
        let help = printed(&[name, "--help"]);
        assert!(help.split_once("Example:").is_some_and(|(_, rest)| rest.contains(&format!("wavec {name}"))), "{name}");
        assert!(script.contains(&format!("wavec,{name})")), "{name}");
    }
}

#[test]
fn a_pipe_gets_colour_only_on_request() {
    let mut command = wavec(&["compile", "-", "--cpu", "gfx942"]);
    assert_eq!(command.output().unwrap().stderr, b"<stdin>: error: the input is empty\n");
    assert!(command.env("CLICOLOR_FORCE", "1").output().unwrap().stderr.contains(&0x1b));
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let closed = || std::io::pipe().unwrap().1;
    let compile = ["compile", SAXPY, "--cpu", "gfx942", "--emit", "asm", "-o", "-"];
    for words in [&["targets"][..], &["completions", "zsh"], &["--help"], &compile] {
        let Output { status, stderr, .. } = wavec(words).stdout(closed()).output().unwrap();
        assert!(status.success() && stderr.is_empty(), "{words:?}: {}", String::from_utf8_lossy(&stderr));
    }
    let status = |mut command: Command| command.stdout(Stdio::null()).stderr(closed()).status().unwrap().code();
    assert_eq!(status(wavec(&[&compile[..], &["--stats"]].concat())), Some(0));
    assert_eq!(status(wavec(&["llc", SAXPY, "-mcpu=gfx942", "-print-after-all", "-o", "-"])), Some(0));
    assert_eq!(status(wavec(&["compile", "missing.ll", "--cpu", "gfx942"])), Some(1));
}

#[test]
fn a_huge_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 36).unwrap();
    let error = wavec(&["compile", "--cpu", "gfx942"]).arg(file.path()).output().unwrap().stderr;
    assert!(error.ends_with(b"is larger than 512 MiB, the limit for a module\n"));
}
