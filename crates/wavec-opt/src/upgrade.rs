//! Rewrites the intrinsics that plain instructions can express: those of older LLVMs, and a few generic ones.

use wavec_ir::{
    AtomicOp, Attachment, AttributeList, Flags, Inst, InstData, Intrinsic, MemoryAccess, Metadata, MetadataKind,
    Module, Opcode, Ordering, SyncScope, Type, Value, address_space,
};

use crate::constrained::{Environment, unconstrain};
use crate::editor::Editor;

#[derive(Clone, Copy)]
enum Rule {
    Atomic(AtomicOp),
    /// An operation of `strictfp` code.
    Constrained,
    /// Another intrinsic with the same arguments.
    Renamed(&'static str),
    FromHalfBits,
    ToHalfBits,
    StepVector,
    InsertVector,
    ExtractVector,
    True,
    Undefined,
}

fn rule(intrinsic: Intrinsic) -> Option<Rule> {
    use Intrinsic::*;
    Some(match intrinsic {
        AtomicInc => Rule::Atomic(AtomicOp::UIncWrap),
        AtomicDec => Rule::Atomic(AtomicOp::UDecWrap),
        AtomicCondSubU32 => Rule::Atomic(AtomicOp::USubCond),
        GlobalAtomicCsub => Rule::Atomic(AtomicOp::USubSat),
        DsFadd | GlobalAtomicFadd | FlatAtomicFadd => Rule::Atomic(AtomicOp::FAdd),
        DsFmin | GlobalAtomicFmin | FlatAtomicFmin => Rule::Atomic(AtomicOp::FMin),
        DsFmax | GlobalAtomicFmax | FlatAtomicFmax => Rule::Atomic(AtomicOp::FMax),
        GlobalAtomicFminNum | FlatAtomicFminNum => Rule::Atomic(AtomicOp::FMin),
        GlobalAtomicFmaxNum | FlatAtomicFmaxNum => Rule::Atomic(AtomicOp::FMax),
        HardwareLdexp => Rule::Renamed("ldexp"),
        ConvertFromFp16 => Rule::FromHalfBits,
        ConvertToFp16 => Rule::ToHalfBits,
        Stepvector | ExperimentalStepvector => Rule::StepVector,
        VectorInsert => Rule::InsertVector,
        VectorExtract => Rule::ExtractVector,
        AllowRuntimeCheck | AllowUbsanCheck | ExperimentalWidenableCondition => Rule::True,
        Dead => Rule::Undefined,
        ExperimentalConstrainedFamily => Rule::Constrained,
        _ => return None,
    })
}

pub fn upgrade_intrinsics(module: &mut Module) {
    if !module.globals().any(|(_, global)| global.intrinsic.and_then(rule).is_some()) {
        return;
    }
    let environment = Environment::of(module);
    for id in module.functions().map(|(id, _)| id).collect::<Vec<_>>() {
        let Some(mut editor) = Editor::open(module, id) else { continue };
        for block in editor.function.blocks() {
            editor.rewrite(block, |editor, inst| {
                let found = editor.intrinsic(inst).and_then(rule);
                let Some(value) = found.and_then(|rule| apply(editor, inst, rule, environment)) else { return true };
                editor.replace(inst, value);
                false
            });
        }
        editor.close();
    }
}

/// A call of the wrong shape is left for the back end to refuse.
fn apply(editor: &mut Editor<'_>, call: Inst, rule: Rule, environment: Environment) -> Option<Value> {
    let (ty, arguments) = (editor.function[call].ty, editor.function.call(call).arguments.to_vec());
    let types = &editor.module.types;
    let is_float = |value| types.is_float(editor.type_of(value));
    Some(match (rule, &arguments[..]) {
        _ if !types.is_sized(ty) => return None,
        // The oldest form of this one has its bfloats as integers.
        (Rule::Atomic(AtomicOp::FAdd), &[pointer, value, ref rest @ ..])
            if types.vector_length(ty) == Some(2) && types.scalar(ty) == Type::I16 && editor.type_of(value) == ty =>
        {
            let pair = editor.module.types.vector(Type::BFLOAT, 2);
            let value = editor.emit(Opcode::BitCast, pair, &[value]);
            let old = atomic(editor, AtomicOp::FAdd, [pointer, value], rest, pair)?;
            editor.emit(Opcode::BitCast, ty, &[old])
        }
        (Rule::Atomic(operation), &[pointer, value, ref rest @ ..]) => {
            atomic(editor, operation, [pointer, value], rest, ty)?
        }
        (Rule::Constrained, _) => unconstrain(editor, call, &arguments, environment)?,
        (Rule::Renamed(name), [_, _]) => editor.emit_intrinsic(name, ty, &[0, 1], &arguments, AttributeList::EMPTY),
        (Rule::FromHalfBits, &[bits])
            if editor.type_of(bits) == Type::I16 && matches!(ty, Type::FLOAT | Type::DOUBLE) =>
        {
            let half = editor.emit(Opcode::BitCast, Type::HALF, &[bits]);
            editor.emit(Opcode::FPExt, ty, &[half])
        }
        (Rule::ToHalfBits, &[value])
            if ty == Type::I16 && is_float(value) && types.bits(editor.type_of(value)) > 16 =>
        {
            let half = editor.emit(Opcode::FPTrunc, Type::HALF, &[value]);
            editor.emit(Opcode::BitCast, ty, &[half])
        }
        (Rule::StepVector, []) => {
            let (length, element) =
                (types.vector_length(ty)?, Some(types.scalar(ty)).filter(|&ty| types.int_width(ty).is_some())?);
            let steps: Vec<Value> = (0..length).map(|step| editor.module.int(element, step.into())).collect();
            editor.module.constants.aggregate(&editor.module.types, ty, &steps)
        }
        (Rule::InsertVector, &[whole, part, start]) if editor.type_of(whole) == ty => {
            move_elements(editor, whole, part, start, true)?
        }
        (Rule::ExtractVector, &[whole, start]) => {
            let part = editor.module.constants.poison(ty);
            move_elements(editor, whole, part, start, false)?
        }
        (Rule::True, _) if ty == Type::I1 => editor.module.int(ty, 1),
        (Rule::Undefined, []) => editor.module.constants.poison(ty),
        _ => return None,
    })
}

/// Copies `part` into `whole` at `start`, or the other way.
fn move_elements(editor: &mut Editor<'_>, whole: Value, part: Value, start: Value, inserts: bool) -> Option<Value> {
    let (types, start) = (&editor.module.types, editor.module.constants.as_int(start)?);
    let [(whole_length, element), (length, part_element)] =
        [whole, part].map(|value| (types.vector_length(editor.type_of(value)), types.scalar(editor.type_of(value))));
    if element != part_element || start.saturating_add(length?.into()) > whole_length?.into() {
        return None;
    }
    let (mut to, from) = if inserts { (whole, part) } else { (part, whole) };
    for index in 0..i64::from(length?) {
        let [inner, outer] = [index, index + start as i64].map(|index| editor.module.int(Type::I32, index));
        let moved = editor.emit(Opcode::ExtractElement, element, &[from, if inserts { inner } else { outer }]);
        to = editor.emit(Opcode::InsertElement, editor.type_of(to), &[to, moved, if inserts { outer } else { inner }]);
    }
    Some(to)
}

/// `rest` is the ordering, a scope that never had an effect, and whether it is volatile, or else nothing.
fn atomic(
    editor: &mut Editor<'_>,
    operation: AtomicOp,
    operands: [Value; 2],
    rest: &[Value],
    ty: Type,
) -> Option<Value> {
    let (types, constants) = (&editor.module.types, &editor.module.constants);
    let is_float = matches!(operation, AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax);
    let fits = if is_float { types.is_float(types.scalar(ty)) } else { types.int_width(ty).is_some() };
    let space = types.address_space(editor.type_of(operands[0]))?;
    if !fits || editor.type_of(operands[1]) != ty || !matches!(types.bits(ty), 16 | 32 | 64) {
        return None;
    }
    let ordering = match rest.first().and_then(|&ordering| constants.as_int(ordering)) {
        Some(2) => Ordering::Monotonic,
        Some(4) => Ordering::Acquire,
        Some(5) => Ordering::Release,
        Some(6) => Ordering::AcqRel,
        _ => Ordering::SeqCst,
    };
    let mut data = InstData::new(Opcode::AtomicRmw, ty);
    (data.atomic_op, data.memory) =
        (operation, MemoryAccess { ordering, scope: SyncScope::Agent, ..MemoryAccess::plain(types.store_size(ty)) });
    data.flags.set(Flags::VOLATILE, rest.get(2).is_some_and(|&volatile| !constants.is_zero(volatile)));
    if space != address_space::LOCAL {
        // The intrinsic named the hardware's instruction, with whatever that does not handle.
        let node = editor.module.metadata.add(Metadata::Tuple(&[]));
        let kinds = [MetadataKind::NO_FINE_GRAINED_MEMORY, MetadataKind::IGNORE_DENORMAL_MODE];
        data.attachments = editor.module.metadata.intern_attachments(&kinds.map(|kind| Attachment { kind, node }));
    }
    Some(editor.emit_data(data, &operands).into())
}
