//! Generates programs whose results LLVM's rules fix completely.
//!
//! Work-items share nothing but commutative counters. No value is poison, no divisor zero, and the sign and payload of a
//! NaN never reach a result. Every choice has a seed of its own and can be turned off, which leaves the others as they were.

mod builder;
mod expression;
mod flow;
mod memory;
mod types;

use std::collections::BTreeSet;

use fastrand::Rng;

use builder::{Builder, Operand, Signature};
use types::{Scalar, Type};

pub const INPUT_BYTES: u32 = 160;
/// What each work-item may use as it likes of the output, of LDS and of its stack.
const SLAB_BYTES: u32 = 64;
/// The operation that each of the shared counters takes.
pub const COUNTERS: [&str; 4] = ["add", "xor", "umax", "min"];
const MOST_ITEMS: u32 = 70;

/// The kernel is `k(input, output, counters, block size, any number)`.
pub struct Program {
    pub text: String,
    /// Of the output.
    pub bytes_an_item: u32,
    /// The choices that could be turned off, outer ones first.
    pub choices: Vec<u64>,
}

pub fn input_dword(random: &mut Rng) -> u32 {
    match random.u8(..8) {
        0 | 1 => Type::I32.interesting(random) as u32,
        2 | 3 => Type::of(Scalar::Float).interesting(random) as u32,
        _ => random.u32(..),
    }
}

pub fn program(seed: u64, disabled: &BTreeSet<u64>, wave64: bool) -> Program {
    let mut builder = Builder::new(seed, disabled);
    let mut text = String::new();
    for _ in 0..if builder.one_in(3) { builder.below(3) + 1 } else { 0 } {
        builder.optional(|builder| text += &helpers(builder));
    }
    let (kernel, bytes_an_item) = kernel(&mut builder);
    text += &kernel;
    if text.contains("@lds") {
        text.insert_str(
            0,
            &format!("@lds = internal addrspace(3) global [{} x i8] poison, align 16\n", MOST_ITEMS * SLAB_BYTES),
        );
    }
    if text.contains("@table") {
        let bytes: String = (0..INPUT_BYTES)
            .map(|index| format!("\\{:02X}", (seed as u32).wrapping_add(index * index * 37) as u8))
            .collect();
        text.insert_str(
            0,
            &format!("@table = internal addrspace(4) constant [{INPUT_BYTES} x i8] c\"{bytes}\", align 16\n"),
        );
    }
    let features = if wave64 { r#" "target-features"="+wavefrontsize64""# } else { "" };
    text += &format!("attributes #0 = {{ noinline nounwind \"amdgpu-flat-work-group-size\"=\"1,128\"{features} }}\n");
    Program { text, bytes_an_item, choices: builder.choices }
}

/// One function, or two of the same type for an indirect call to choose between.
fn helpers(builder: &mut Builder) -> String {
    let count = if builder.one_in(8) { 12 + builder.below(24) } else { builder.below(5) };
    let parameters: Vec<Type> = (0..count).map(|_| builder.some_type()).collect();
    let (results, number) =
        ((0..builder.pick(&[1, 1, 2, 6])).map(|_| builder.some_type()).collect(), builder.callees.len());
    let names: Vec<String> = (0..1 + u32::from(builder.one_in(3))).map(|twin| format!("@f{number}.{twin}")).collect();
    let (signature, mut text) = (Signature { names, parameters, results }, String::new());
    let result = signature.returned();
    for name in &signature.names {
        builder.start_function();
        let arguments =
            signature.parameters.iter().enumerate().map(|(index, &ty)| Operand::new(format!("%a{index}"), ty, false));
        builder.givens = arguments.collect();
        let list: String = builder.givens.iter().map(|argument| format!(", {argument}")).collect();
        builder.open_slabs(false);
        let blocks = 1 + builder.below(6);
        builder.body(blocks, 4);
        let mut whole = "poison".to_owned();
        for (field, &ty) in signature.results.iter().enumerate() {
            let value = builder.value(ty, false, 2);
            whole = match signature.results.len() {
                1 => value.text,
                _ => builder.temporary(&format!("insertvalue {result} {whole}, {value}, {field}")),
            };
        }
        builder.effect(format!("ret {result} {whole}"));
        let header = format!("define internal {result} {name}(ptr addrspace(1) %in, ptr addrspace(1) %own{list}) #0");
        text += &builder.finish_function(&header);
    }
    builder.callees.push(signature);
    text
}

fn kernel(builder: &mut Builder) -> (String, u32) {
    builder.start_function();
    builder.is_kernel = true;
    builder.named("%item", "call i32 @llvm.amdgcn.workitem.id.x()");
    builder.named("%group", "call i32 @llvm.amdgcn.workgroup.id.x()");
    builder.named("%first", "mul i32 %group, %size");
    builder.named("%id", "add i32 %first, %item");
    builder.named("%start", "mul i32 %id, STRIDE");
    builder.named("%own", "getelementptr i8, ptr addrspace(1) %out, i32 %start");
    let givens = [("%item", false), ("%id", false), ("%group", true), ("%any", true)];
    builder.givens = givens.map(|(name, uniform)| Operand::new(name, Type::I32, uniform)).into();
    builder.open_slabs(true);
    let (blocks, variables) = (builder.pick(&[1, 1, 3, 6, 10, 16, 28]), builder.pick(&[3, 5, 8, 12, 40]));
    builder.body(blocks, variables);
    let mut end = if builder.uses_own_slab { SLAB_BYTES } else { 0 };
    for variable in builder.variables.clone() {
        builder.optional(|builder| end += builder.write_result(&variable, end));
    }
    builder.effect("ret void".into());
    let header = "define amdgpu_kernel void @k(ptr addrspace(1) noalias readonly %in, ptr addrspace(1) %out, \
                  ptr addrspace(1) %counters, i32 %size, i32 %any) #0";
    let stride = end.max(4).next_multiple_of(if builder.uses_own_slab { 16 } else { 4 });
    (builder.finish_function(header).replace("STRIDE", &stride.to_string()), stride)
}
