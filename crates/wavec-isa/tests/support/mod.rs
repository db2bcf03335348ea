//! Runs llvm-mc.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use wavec_isa::{Opcode, Processor, Target};

pub fn assert_none(failures: Vec<String>) {
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), failures.join("\n"));
}

/// Whether llvm-mc needs `+real-true16` for the opcode.
pub fn is_true16(opcode: Opcode, target: Target) -> bool {
    target.processor == Processor::Gfx1100 || opcode.operands().iter().any(|info| info.is_half())
}

/// Its standard output, or nothing where it is not installed.
pub fn llvm_mc(input: String, target: Target, true16: bool, flags: &[&str]) -> Option<String> {
    let tools = std::env::var_os("LLVM_BIN").map_or(PathBuf::from("/usr/lib/llvm-22/bin"), PathBuf::from);
    let mut child = Command::new(tools.join("llvm-mc"))
        .args(["-triple=amdgcn-amd-amdhsa", "-show-encoding", &format!("-mcpu={}", target.processor.name())])
        .arg(format!("-mattr=+wavefrontsize{},{}real-true16", target.wave_size, if true16 { '+' } else { '-' }))
        .args(flags)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let mut pipe = child.stdin.take().unwrap();
    let writer = std::thread::spawn(move || pipe.write_all(input.as_bytes()).unwrap());
    let output = child.wait_with_output().unwrap();
    writer.join().unwrap();
    assert!(output.status.code().is_some(), "llvm-mc crashed for {target:?}");
    Some(String::from_utf8(output.stdout).unwrap())
}

pub fn encoding(text: &str) -> Option<Vec<u8>> {
    let list = text.split_once("encoding: [")?.1.split_once(']')?.0;
    list.split(',').map(|byte| u8::from_str_radix(byte.get(2..)?, 16).ok()).collect()
}

/// For each line, its bytes, or nothing if LLVM refuses it.
pub fn assemble(lines: &[String], target: Target, true16: bool) -> Option<Vec<Option<Vec<u8>>>> {
    let text = lines.iter().enumerate().map(|(index, line)| format!("line{index}:\n{line}\n")).collect();
    let output = llvm_mc(text, target, true16, &[])?;
    let answers: Vec<_> = format!("\n{output}").split("\nline").skip(1).map(encoding).collect();
    assert_eq!(answers.len(), lines.len());
    Some(answers)
}
