//! Checks what later stages rely on: operand types, the shape of blocks, phi edges and dominance.
//!
//! It is cheap enough to run on all input. It lets pass what front ends really write and wavec can compile, such as
//! allocas in address space 0 and intrinsics with the wrong mangling.

mod flow;
mod operands;

pub(crate) use operands::expression;

use crate::{Constant, Error, ErrorKind, Function, Global, GlobalId, GlobalKind, Module, Result, Type, Value, limits};

/// Checks a whole module.
pub fn verify(module: &Module) -> Result<()> {
    module.globals().try_for_each(|(id, _)| verify_global(module, id))
}

/// Checks one global, with its body or initialiser.
pub fn verify_global(module: &Module, id: GlobalId) -> Result<()> {
    let global = &module[id];
    check_global(module, global).map_err(|message| fault(module, id, global.position, message))?;
    global.body.as_ref().map_or(Ok(()), |function| verify_function(module, id, function))
}

fn verify_function(module: &Module, id: GlobalId, function: &Function) -> Result<()> {
    let result = module.types.signature(module[id].value_type).map_or(Type::VOID, |signature| signature.0);
    let checked = flow::check(function, |inst| operands::check(module, function, inst, result));
    checked.map_err(|(inst, message)| {
        fault(module, id, inst.map_or(module[id].position, |inst| function[inst].position), message)
    })
}

/// Whether an instruction that is no `ret` has operands of the right types.
pub fn is_well_typed(module: &Module, function: &Function, inst: crate::Inst) -> bool {
    operands::check(module, function, inst, Type::VOID).is_ok()
}

#[cold]
fn fault(module: &Module, id: GlobalId, position: u32, message: &str) -> Error {
    Error::new(
        ErrorKind::Invalid,
        Some(position).filter(|&at| at != 0),
        format!("in `@{}`: {message}", module.name(id)),
    )
}

/// The rule that was broken.
type Check = std::result::Result<(), &'static str>;

#[inline(always)]
fn require(holds: bool, rule: &'static str) -> Check {
    if holds { Ok(()) } else { Err(rule) }
}

fn check_global(module: &Module, global: &Global) -> Check {
    let types = &module.types;
    match global.kind {
        GlobalKind::Function => {
            let (result, parameters, variadic) =
                types.signature(global.value_type).ok_or("a function needs a signature")?;
            let is_data = |&ty: &Type| types.is_sized(ty);
            require(global.body.is_none() || !global.is_intrinsic(), "an intrinsic cannot have a body")?;
            require(
                global.body.is_none() || (parameters.iter().all(is_data) && (result == Type::VOID || is_data(&result))),
                "a function's parameters and result need a size",
            )?;
            require(
                !global.is_kernel() || (result == Type::VOID && !variadic),
                "a kernel returns `void` and is not variadic",
            )
        }
        GlobalKind::Variable => {
            require(
                global.value_type >= Type::HALF && types.signature(global.value_type).is_none(),
                "a variable cannot have this type",
            )?;
            let Some(content) = global.initializer else { return Ok(()) };
            require(types.is_sized(global.value_type), "a variable's type needs a size")?;
            require(
                module.type_of_constant(content) == global.value_type,
                "the initialiser has another type than the variable",
            )
        }
        GlobalKind::Alias => require(
            global.initializer.is_some_and(|target| reaches_definition(module, target)),
            "an alias must lead to a function or a variable",
        ),
        GlobalKind::Removed => Ok(()),
    }
}

fn reaches_definition(module: &Module, mut value: Value) -> bool {
    for _ in 0..limits::NESTING {
        value = match (value.as_global().map(|id| &module[id]), module.constants.of(value)) {
            (Some(Global { kind: GlobalKind::Alias, initializer: Some(next), .. }), _) => *next,
            (Some(_), _) => return true,
            (_, Some(Constant::Expression(expression))) => expression.operands[0],
            _ => return false,
        };
    }
    false
}
