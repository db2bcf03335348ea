//! The types that each operation takes and gives.

use super::{Check, require};
use crate::{
    AtomicOp, Constant, ConstantExpression, Error, ErrorKind, Function, Inst, InstData, Module, Opcode, Ordering,
    Result, Type, TypeKind, Types, Value,
};

#[inline]
fn is_integer(types: &Types, ty: Type) -> bool {
    (Type::I1..=Type::I64).contains(&ty) || types.int_width(types.scalar(ty)).is_some()
}

#[inline]
fn is_float(types: &Types, ty: Type) -> bool {
    types.is_float(ty) || types.is_float(types.scalar(ty)) || types.is_wide_float(ty)
}

fn is_pointer(types: &Types, ty: Type) -> bool {
    matches!(types[ty], TypeKind::Pointer(_))
}

#[inline(always)]
pub(super) fn check(module: &Module, function: &Function, inst: Inst, result: Type) -> Check {
    use Opcode::*;
    let (data, types, operands) = (&function[inst], &module.types, function.operands(inst));
    let (ty, type_of) = (data.ty, |value: Value| module.type_of(function, value));
    match (data.opcode, operands) {
        (Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor, &[left, right]) => require(
            type_of(left) == ty && type_of(right) == ty && is_integer(types, ty),
            "this operation takes two integers of one type",
        ),
        (FAdd | FSub | FMul | FDiv | FRem, &[left, right]) => require(
            type_of(left) == ty && type_of(right) == ty && is_float(types, ty),
            "this operation takes two floats of one type",
        ),
        (FNeg, &[source]) => require(type_of(source) == ty && is_float(types, ty), "`fneg` takes a float"),
        (Freeze, &[source]) => {
            require(type_of(source) == ty && types.is_sized(ty), "`freeze` takes a value with a size")
        }
        (ICmp | FCmp, &[left, right]) => {
            let compared = type_of(left);
            let fits = is_float(types, compared) == (data.opcode == FCmp) && types.bits(compared) != 0;
            require(
                fits && type_of(right) == compared && data.predicate.is_float() == (data.opcode == FCmp),
                "`icmp` compares integers or pointers, and `fcmp` floats",
            )?;
            require(
                types.scalar(ty) == Type::I1 && types.vector_length(ty) == types.vector_length(compared),
                "a comparison gives `i1`s",
            )
        }
        (Select, &[condition, chosen, other]) => {
            let condition = type_of(condition);
            let by_lane =
                || types.scalar(condition) == Type::I1 && types.vector_length(condition) == types.vector_length(ty);
            require(condition == Type::I1 || by_lane(), "the condition is an `i1`, or one for each element")?;
            require(
                type_of(chosen) == ty && type_of(other) == ty && types.is_sized(ty),
                "`select` takes two values of one type",
            )
        }
        (Phi, _) => require(
            types.is_sized(ty) && operands.iter().all(|&value| type_of(value) == ty),
            "a phi takes values of its type",
        ),
        (ExtractElement, &[vector, index]) => require(
            matches!(types[type_of(vector)], TypeKind::Vector { element, .. } if element == ty)
                && types.int_width(type_of(index)).is_some(),
            "`extractelement` takes a vector and an integer",
        ),
        (InsertElement, &[vector, member, index]) => require(
            type_of(vector) == ty
                && matches!(types[ty], TypeKind::Vector { element, .. } if element == type_of(member))
                && types.int_width(type_of(index)).is_some(),
            "`insertelement` takes a vector, one of its elements and an integer",
        ),
        (ShuffleVector, &[left, right]) => {
            let (source, mask) = (type_of(left), function.shuffle_mask(inst));
            let length = types
                .vector_length(source)
                .filter(|_| type_of(right) == source)
                .ok_or("a shuffle takes two vectors of one type")?;
            require(
                types[ty] == TypeKind::Vector { element: types.scalar(source), length: mask.len() as u32 },
                "a shuffle gives a vector as long as its mask",
            )?;
            require(
                mask.iter().all(|&lane| lane < 2 * length || lane == Function::UNDEFINED_LANE),
                "the mask names an element that is not there",
            )
        }
        (ExtractValue, &[whole]) => {
            require(types.nested_member(type_of(whole), function.indices(inst)) == Some(ty), "there is no such member")
        }
        (InsertValue, &[whole, member]) => require(
            type_of(whole) == ty && types.nested_member(ty, function.indices(inst)) == Some(type_of(member)),
            "the value's type is not that of the member",
        ),
        (Alloca, &[count]) => require(
            types.is_sized(data.source_type()) && types.int_width(type_of(count)).is_some() && is_pointer(types, ty),
            "`alloca` takes a type with a size, and an integer",
        ),
        (GetElementPtr, _) => element_pointer(module, data.source_type(), operands, ty, type_of),
        (Load, &[pointer]) => access(types, data, type_of(pointer), ty),
        (Store, &[value, pointer]) => access(types, data, type_of(pointer), type_of(value)),
        (CmpXchg, &[pointer, expected, new]) => {
            let exchanged = type_of(new);
            let gives_pair = matches!(&types[ty], TypeKind::Struct { fields, .. } if **fields == [exchanged, Type::I1]);
            require(
                type_of(expected) == exchanged && gives_pair && !is_float(types, exchanged),
                "`cmpxchg` takes two integers or pointers of one type",
            )?;
            require(
                matches!(data.memory.failure_ordering, Ordering::Monotonic | Ordering::Acquire | Ordering::SeqCst),
                "the ordering on failure is `monotonic`, `acquire` or `seq_cst`",
            )?;
            access(types, data, type_of(pointer), exchanged)
        }
        (AtomicRmw, &[pointer, value]) => {
            use AtomicOp::*;
            let fits = match data.atomic_op {
                Xchg => true,
                FAdd | FSub | FMax | FMin | FMaximum | FMinimum => is_float(types, ty),
                _ => types.int_width(ty).is_some(),
            };
            require(fits && type_of(value) == ty, "this atomic operation does not take this type")?;
            access(types, data, type_of(pointer), ty)
        }
        (Fence, []) => require(data.memory.ordering >= Ordering::Acquire, "a fence acquires, releases or does both"),
        (Call, [.., callee]) => {
            let call = function.call(inst);
            let (returned, parameters, variadic) =
                types.signature(call.site.function_type).ok_or("a call needs a signature")?;
            require(is_pointer(types, type_of(*callee)), "the callee is not a pointer")?;
            require(
                returned == ty
                    && (call.arguments.len() == parameters.len()
                        || (variadic && call.arguments.len() > parameters.len()))
                    && parameters
                        .iter()
                        .zip(call.arguments)
                        .all(|(&parameter, &argument)| type_of(argument) == parameter),
                "the arguments do not match the call's signature",
            )?;
            require(!call.site.calling_convention.is_kernel(), "a kernel cannot be called")
        }
        (VaArg, &[list]) => require(
            is_pointer(types, type_of(list)) && types.is_sized(ty),
            "`va_arg` takes a pointer, and a type with a size",
        ),
        (Ret, [] | [_]) => require(
            operands.first().map_or(Type::VOID, |&value| type_of(value)) == result,
            "the function returns another type",
        ),
        (CondBr, &[condition]) => require(type_of(condition) == Type::I1, "a branch's condition is an `i1`"),
        (Switch, [selector, cases @ ..]) => switch(module, type_of(*selector), cases),
        (Br | Unreachable, []) => Ok(()),
        (opcode, &[source]) if opcode.is_cast() => cast(types, opcode, type_of(source), ty),
        _ => Err("this instruction has the wrong number of operands"),
    }
}

/// Checks a constant expression of type `ty`, before it is interned.
pub(crate) fn expression(module: &Module, ty: Type, expression: &ConstantExpression<'_>) -> Result<()> {
    let type_of = |value| module.type_of_constant(value);
    let checked = match (expression.opcode, expression.operands) {
        (Opcode::GetElementPtr, operands) => element_pointer(module, expression.source_type, operands, ty, type_of),
        (opcode, &[source]) if opcode.is_cast() => cast(&module.types, opcode, type_of(source), ty),
        (opcode, operands) => require(
            opcode.is_integer_binary()
                && is_integer(&module.types, ty)
                && matches!(*operands, [a, b] if type_of(a) == ty && type_of(b) == ty),
            "this operation takes two integers of one type",
        ),
    };
    checked.map_err(|message| Error::new(ErrorKind::Invalid, None, message))
}

#[inline]
fn cast(types: &Types, opcode: Opcode, from: Type, to: Type) -> Check {
    use Opcode::*;
    let (from_bits, to_bits) = (types.bits(from), types.bits(to));
    let (from_space, to_space) = (types.address_space(from), types.address_space(to));
    if opcode == BitCast {
        let fits = from_bits == to_bits && from_bits != 0 && from_space == to_space;
        return require(
            fits || (from == to && types.is_sized(to)),
            "`bitcast` keeps the size, and the address space of a pointer",
        );
    }
    let fits = match opcode {
        Trunc => is_integer(types, from) && is_integer(types, to) && from_bits > to_bits,
        ZExt | SExt => is_integer(types, from) && is_integer(types, to) && from_bits < to_bits,
        FPTrunc => is_float(types, from) && is_float(types, to) && from_bits > to_bits,
        FPExt => is_float(types, from) && is_float(types, to) && from_bits < to_bits,
        FPToUI | FPToSI => is_float(types, from) && is_integer(types, to),
        UIToFP | SIToFP => is_integer(types, from) && is_float(types, to),
        PtrToInt | PtrToAddr => from_space.is_some() && is_integer(types, to),
        IntToPtr => is_integer(types, from) && to_space.is_some(),
        _ => from_space.is_some() && to_space.is_some() && from_space != to_space,
    };
    require(fits && types.vector_length(from) == types.vector_length(to), "this cast does not go between these types")
}

fn element_pointer(
    module: &Module,
    source: Type,
    operands: &[Value],
    ty: Type,
    type_of: impl Fn(Value) -> Type,
) -> Check {
    let types = &module.types;
    if let &[base, index] = operands
        && is_pointer(types, ty)
        && (type_of(base), types.is_sized(source)) == (ty, true)
        && matches!(type_of(index), Type::I32 | Type::I64)
    {
        return Ok(());
    }
    let [base, indices @ ..] = operands else { return Err("`getelementptr` takes a pointer") };
    require(
        types.address_space(ty).is_some() && types.scalar(type_of(*base)) == types.scalar(ty),
        "`getelementptr` takes a pointer",
    )?;
    require(indices.is_empty() || types.is_sized(source), "`getelementptr` steps over a type with a size")?;
    let lengths = || operands.iter().filter_map(|&operand| types.vector_length(type_of(operand)));
    let length = types.vector_length(ty);
    require(
        lengths().all(|other| Some(other) == length) && lengths().next() == length,
        "the vectors differ in length",
    )?;
    let mut stepped = source;
    for (position, &index) in indices.iter().enumerate() {
        require(is_integer(types, type_of(index)), "an index is an integer")?;
        if position > 0 {
            let field = match (&types[stepped], module.constants.splat_element(index).unwrap_or(index)) {
                (TypeKind::Struct { .. }, index) if !module.constants.is_zero(index) => {
                    module.constants.as_int(index).ok_or("the index of a struct's field is a constant")?
                }
                _ => 0,
            };
            stepped = types.member(stepped, field).ok_or("an index names a member that is not there")?;
        }
    }
    Ok(())
}

fn access(types: &Types, data: &InstData, pointer: Type, accessed: Type) -> Check {
    require(
        is_pointer(types, pointer) && types.is_sized(accessed),
        "a memory access takes a pointer, and a type with a size",
    )?;
    let allowed = match (data.opcode, data.memory.ordering) {
        (Opcode::Load | Opcode::Store, Ordering::NotAtomic) => return Ok(()),
        (Opcode::Load, ordering) => !matches!(ordering, Ordering::Release | Ordering::AcqRel),
        (Opcode::Store, ordering) => !matches!(ordering, Ordering::Acquire | Ordering::AcqRel),
        (_, ordering) => ordering >= Ordering::Monotonic,
    };
    require(allowed, "this access cannot have this ordering")?;
    let bits = types.bits(accessed);
    require(bits >= 8 && bits.is_power_of_two(), "an atomic access is of a power of two bytes")
}

fn switch(module: &Module, selector: Type, cases: &[Value]) -> Check {
    let is_case = |&case: &Value| {
        matches!(module.constants.of(case), Some(Constant::Int(_) | Constant::WideInt(_)))
            && module.type_of_constant(case) == selector
    };
    require(
        module.types.int_width(selector).is_some() && cases.iter().all(is_case),
        "a switch takes an integer, and constants of its type",
    )?;
    let mut sorted = cases.to_vec();
    sorted.sort_unstable();
    require(sorted.windows(2).all(|pair| pair[0] != pair[1]), "a switch has one case twice")
}
