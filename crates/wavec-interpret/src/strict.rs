//! The interpreter as the judge of a kernel that the generator did not write, and that may mean nothing.
//!
//! What it would only approximate is refused. The kernel then runs twice, with the work-items in opposite orders and
//! different bits in all that is undefined, so a race or a use of `poison` is likely to show as two results.

use wavec_emu::Argument;
use wavec_ir::{Flags, Function, GlobalId, Inst, Module, Opcode, Type};

use super::{Machine, Outcome, checked_module};

const INEXACT: Flags = Flags::NSZ.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN).union(Flags::REASSOC);

/// The arguments as a one-dimensional launch must leave them, and the instructions that it takes. Without a name,
/// the module must have one kernel.
pub fn defined_results(
    text: &str,
    kernel: Option<&str>,
    [grid, block]: [u32; 2],
    arguments: &[Argument],
    most_steps: u64,
) -> Outcome<(Vec<Argument>, u64)> {
    let module = checked_module(text)?;
    let is_meant = |id: GlobalId| module[id].is_kernel() && kernel.is_none_or(|name| module.name(id) == name);
    let kernels: Vec<_> = module.functions().filter(|(id, _)| is_meant(*id)).collect();
    let [(kernel, body)] = kernels[..] else { return Err(format!("{} kernels fit, not one", kernels.len())) };
    let fits = |ty: Type, argument: &Argument| match argument {
        Argument::Bytes(bytes) => module.types.scalar(ty) == ty && module.types.bits(ty) as usize == 8 * bytes.len(),
        _ => module.types.address_space(ty).is_some(),
    };
    let mut pairs = body.parameters.iter().zip(arguments);
    if body.parameters.len() != arguments.len() || !pairs.all(|(parameter, argument)| fits(parameter.ty, argument)) {
        return Err("the arguments do not fit the kernel's parameters".into());
    }
    let insts = || module.functions().flat_map(|(_, body)| body.all_insts().map(move |inst| (body, inst)));
    if let Some(construct) = insts().find_map(|(body, inst)| approximated(&module, body, inst)) {
        return Err(format!("{construct} is not interpreted"));
    }
    let run = |filler: u8, items: &mut dyn Iterator<Item = [u32; 2]>| -> Outcome<(Vec<Argument>, u64)> {
        let (mut machine, mut results) = (Machine::new(&module, filler)?, arguments.to_vec());
        machine.steps_left = most_steps;
        machine.launch(kernel, items, &mut results)?;
        let is_broken = |(body, inst): (&Function, Inst)| {
            machine.broken.get(&body[inst].position).is_some_and(|it| it.intersects(body[inst].flags))
        };
        if insts().any(is_broken) {
            Err("a flag such as `nuw` is broken".into())
        } else {
            Ok((results, most_steps - machine.steps_left))
        }
    };
    let items = || (0..grid).flat_map(|group| (0..block).map(move |item| [group, item]));
    let results = run(0, &mut items())?;
    if results.0 != run(0x3b, &mut items().rev())?.0 {
        return Err("the results depend on undefined values, or on the order of the work-items".into());
    }
    Ok(results)
}

fn approximated(module: &Module, body: &Function, inst: Inst) -> Option<String> {
    let (types, data, operands) = (&module.types, &body[inst], body.operands(inst));
    let callee = body.direct_callee(inst);
    let intrinsic = callee.and_then(|callee| module.intrinsic_name(callee));
    let operand_types = || operands.iter().map(|&operand| module.type_of(body, operand));
    let is_opaque = |ty: Type| types.is_aggregate(ty) || types.address_space(types.scalar(ty)).is_some();
    let has_other_type = |callee: &Function| {
        !callee.parameters.iter().map(|parameter| parameter.ty).eq(operand_types().take(operands.len() - 1))
    };
    Some(match data.opcode {
        _ if data.flags.intersects(INEXACT) => "a flag that allows an inexact result".into(),
        _ if operand_types().chain([data.ty]).any(|ty| types.int_width(types.scalar(ty)) > Some(128)) => {
            "an integer of over 128 bits".into()
        }
        Opcode::Load | Opcode::AtomicRmw if is_opaque(data.ty) => "a pointer or an aggregate in memory".into(),
        Opcode::Store if operand_types().take(1).any(is_opaque) => "a pointer or an aggregate in memory".into(),
        Opcode::Fence => "a fence".into(),
        Opcode::Call if callee.and_then(|callee| module[callee].body.as_deref()).is_some_and(has_other_type) => {
            "a call with the wrong arguments".into()
        }
        _ => {
            let is_own = |name: &&str| name.starts_with("amdgcn.") && !name.contains(".id.");
            let is_bare = |name: &&str| operands.len() == 1 && !name.starts_with("amdgcn.");
            format!("`llvm.{}`", intrinsic.filter(|name| is_own(name) || is_bare(name))?)
        }
    })
}
