//! Functions and modules as MIR that llc reads.

use std::collections::BTreeSet;
use std::fmt::Write;

use wavec_isa::{Feature, Opcode, Setting, Target};

use super::instruction::{SCOPE_NUMBERS, Speller, global_reference, pc_distance};
use crate::{Block, BlockId, Function, Inst};

/// The name of each of the IR's globals, by its number.
pub type GlobalNames<'a> = &'a dyn Fn(u32) -> String;

/// A whole MIR file. Its IR module only declares what the machine code refers to, and carries each function's target.
/// Named metadata that marks an IR module as a stand-in, from which no object can be made.
pub const NAMES_ONLY: &str = "wavec.names.only";
/// Comments that carry what MIR has no place for.
pub(super) const LANE_EDGES: &str = "; lanes go to";
pub(super) const LOOP_DEPTH: &str = "; loop depth";

pub fn print_module(functions: &[Function], names: GlobalNames<'_>) -> String {
    let mut text = "--- |\n  target triple = \"amdgcn-amd-amdhsa\"\n".to_owned();
    let symbols = functions.iter().flat_map(|function| &function.symbols);
    let mut declared: BTreeSet<String> = symbols.map(|symbol| names(symbol.global)).collect();
    // A fence's scope is a number, which LLVM gives out as it meets the names.
    let has_fence = functions.iter().flat_map(Function::insts).any(|inst| inst.opcode == Opcode::ATOMIC_FENCE);
    let scopes = SCOPE_NUMBERS.iter().filter(|_| has_fence).map(|name| format!("fence syncscope(\"{name}\") acquire "));
    let mut scopes: String = scopes.collect();
    for function in functions {
        declared.remove(&function.name);
        let convention = if function.is_kernel() { "amdgpu_kernel " } else { "" };
        let (name, features) = (global_reference(&function.name), features(function.target));
        let _ = writeln!(
            text,
            "  define {convention}void {name}() \"target-features\"=\"{features}\" {{ {scopes}ret void }}"
        );
        scopes.clear();
    }
    for name in declared {
        let _ = writeln!(text, "  {} = external addrspace(1) global i8", global_reference(&name));
    }
    let _ = writeln!(text, "  !{NAMES_ONLY} = !{{!0}}\n  !0 = !{{}}\n...");
    text.extend(functions.iter().map(|function| print_function(function, names)));
    text
}

fn features(target: Target) -> String {
    let mut features = vec![format!("+wavefrontsize{}", target.wave_size)];
    features.extend((target.has_feature(Feature::WorkgroupProcessors) && target.cu_mode).then(|| "+cumode".to_owned()));
    for (setting, name) in [(target.xnack, "xnack"), (target.sramecc, "sramecc")] {
        match setting {
            Setting::On => features.push(format!("+{name}")),
            Setting::Off => features.push(format!("-{name}")),
            Setting::Any | Setting::Unsupported => {}
        }
    }
    features.join(",")
}

/// One function's YAML document. A virtual register prints as the number of its first value.
pub fn print_function(function: &Function, names: GlobalNames<'_>) -> String {
    format!(
        "---\nname: {}\ntracksRegLiveness: false\nframeInfo:\n  stackSize: {}\n  adjustsStack: {calls}\n  \
         hasCalls: {calls}\nmachineFunctionInfo:\n  isEntryFunction: {}\n  ldsSize: {}\n{}",
        yaml_string(&function.name),
        function.frame.bytes,
        function.is_kernel(),
        function.lds_bytes,
        print_body(function, names),
        calls = function.frame.has_calls,
    )
}

pub(super) fn block_comments(block: &Block) -> String {
    let has_own_edges = !block.lane_successors.is_empty() && block.lane_successors != block.successors;
    let edges = has_own_edges.then(|| format!("    {LANE_EDGES} {}\n", block_list(&block.lane_successors)));
    let depth = (block.loop_depth > 0).then(|| format!("    {LOOP_DEPTH} {}\n", block.loop_depth));
    edges.into_iter().chain(depth).collect()
}

pub(super) fn print_body(function: &Function, names: GlobalNames<'_>) -> String {
    let mut text = "body: |\n".to_owned();
    for (index, block) in function.blocks.iter().enumerate() {
        let _ = writeln!(text, "  bb.{index}:\n    successors: {}", block_list(&block.successors));
        text += &block_comments(block);
        for (index, inst) in block.insts.iter().enumerate() {
            let speller = Speller { function, names, pc_distance: pc_distance(&block.insts[..index], function.target) };
            let _ = writeln!(text, "    {}", speller.line(inst));
        }
        text.push('\n');
    }
    text + "...\n"
}

/// Single quotes have no escapes, and would fold a newline into a space.
pub(super) fn yaml_string(text: &str) -> String {
    if !text.contains(char::is_control) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    format!("\"{}\"", text.chars().map(|each| format!("\\U{:08x}", u32::from(each))).collect::<String>())
}

pub fn print_instruction(function: &Function, inst: &Inst, names: GlobalNames<'_>) -> String {
    Speller { function, names, pc_distance: 0 }.line(inst)
}

fn block_list(blocks: &[BlockId]) -> String {
    blocks.iter().map(|block| format!("%bb.{}", block.0)).collect::<Vec<_>>().join(", ")
}
