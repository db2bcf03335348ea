//! Gives a program the flags, such as `nuw` and `nnan`, that its own run shows to be true.
//!
//! A generator can seldom prove such a promise, but the interpreter can watch for one that would be broken.

use wavec_interpret::Broken;
use wavec_ir::Flags;

const WRAPPING: &[(Flags, &str)] = &[(Flags::NUW, "nuw"), (Flags::NSW, "nsw")];

fn possible(opcode: &str) -> &'static [(Flags, &'static str)] {
    match opcode {
        "add" | "sub" | "mul" | "shl" | "trunc" => WRAPPING,
        "lshr" | "ashr" | "udiv" | "sdiv" => &[(Flags::EXACT, "exact")],
        "or" => &[(Flags::DISJOINT, "disjoint")],
        "zext" | "uitofp" => &[(Flags::NNEG, "nneg")],
        "icmp" => &[(Flags::SAMESIGN, "samesign")],
        "fadd" | "fsub" | "fmul" | "fdiv" | "fneg" | "fcmp" | "fpext" | "fptrunc" => {
            &[(Flags::NNAN, "nnan"), (Flags::NINF, "ninf")]
        }
        _ => &[],
    }
}

pub fn with_promises(text: &str, broken: &Broken) -> String {
    let promising = |(number, line): (usize, &str)| {
        let Some((name, (opcode, rest))) =
            line.split_once(" = ").and_then(|(name, rest)| Some((name, rest.split_once(' ')?)))
        else {
            return format!("{line}\n");
        };
        let holds = |(flag, word): &&(Flags, &str)| {
            !broken.get(&number).is_some_and(|broken| broken.contains(*flag)) && !rest.contains(word)
        };
        let words: String = possible(opcode).iter().filter(holds).map(|(_, word)| format!(" {word}")).collect();
        format!("{name} = {opcode}{words} {rest}\n")
    };
    text.lines().enumerate().map(promising).collect()
}
