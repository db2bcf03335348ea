//! Links the command for a quick start, which would otherwise take longer than compiling a small kernel.
//!
//! It has a fixed address, so that its tables need no relocation. And what most compiles run or read lies side by side,
//! since each 64 KiB that is touched costs a page fault.

use std::path::PathBuf;

const HOT_CODE: &str = include_str!("hot-code.txt");
const HOT_TABLES: [&str; 4] = ["OPERATIONS", "UPPER_HALVES", "DUALS", "ROWS"];

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name: &str| std::env::var(name).unwrap_or_default();
    if !setting("TARGET").ends_with("-linux-gnu") || setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        return Ok(());
    }
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // Of the linkers that a user may choose, gold and mold cannot read such a script.
    let has_own_linker = !setting("RUSTC_LINKER").is_empty() || setting("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if setting("PROFILE") == "release" && !has_own_linker {
        let script = PathBuf::from(setting("OUT_DIR")).join("hot.ld");
        std::fs::write(&script, linker_script())?;
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
    Ok(())
}

/// A name that no longer exists matches nothing, so a stale list only costs time.
fn linker_script() -> String {
    let functions = HOT_CODE.lines().filter(|line| !line.starts_with('#'));
    let code: String = functions.map(|name| format!(".text.{name}* .text.unlikely.{name}*\n")).collect();
    let tables = HOT_TABLES.map(|name| format!(".rodata._R*9wavec_isa5table{}{name}*", name.len())).join(" ");
    format!(
        "SECTIONS {{ .text.hot : {{ *({code}) }} }} INSERT AFTER .text;\n\
         SECTIONS {{ .rodata.hot : {{ *({tables}) }} }} INSERT AFTER .rodata;\n"
    )
}
