//! Rewrites the intrinsics that plain instructions can express: those of older LLVMs, and a few generic ones.

use wavec_ir::{
    AtomicOp, Attachment, AttributeList, Flags, Inst, InstData, MemoryAccess, Metadata, MetadataKind, Module, Opcode,
    Ordering, Predicate, SyncScope, Type, Value, address_space,
};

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

fn rule(name: &str) -> Option<Rule> {
    Some(match name.strip_prefix("amdgcn.").unwrap_or(name) {
        "atomic.inc" => Rule::Atomic(AtomicOp::UIncWrap),
        "atomic.dec" => Rule::Atomic(AtomicOp::UDecWrap),
        "atomic.cond.sub.u32" => Rule::Atomic(AtomicOp::USubCond),
        "global.atomic.csub" => Rule::Atomic(AtomicOp::USubSat),
        "ds.fadd" | "global.atomic.fadd" | "flat.atomic.fadd" => Rule::Atomic(AtomicOp::FAdd),
        "ds.fmin" | "global.atomic.fmin" | "flat.atomic.fmin" => Rule::Atomic(AtomicOp::FMin),
        "ds.fmax" | "global.atomic.fmax" | "flat.atomic.fmax" => Rule::Atomic(AtomicOp::FMax),
        "ldexp" if name.starts_with("amdgcn.") => Rule::Renamed("ldexp"),
        "convert.from.fp16" => Rule::FromHalfBits,
        "convert.to.fp16" => Rule::ToHalfBits,
        "stepvector" | "experimental.stepvector" => Rule::StepVector,
        "vector.insert" => Rule::InsertVector,
        "vector.extract" => Rule::ExtractVector,
        "allow.runtime.check" | "allow.ubsan.check" => Rule::True,
        "dead" => Rule::Undefined,
        _ => return name.starts_with(CONSTRAINED).then_some(Rule::Constrained),
    })
}

const CONSTRAINED: &str = "experimental.constrained.";

pub fn upgrade_intrinsics(module: &mut Module) {
    let names = || module.globals().filter_map(|(id, _)| module.intrinsic_name(id));
    if !names().any(|name| rule(name).is_some()) {
        return;
    }
    // Nothing traps on a GPU, so a constrained operation is a plain one unless the module can see or set the mode.
    let touches_mode = |name: &str| {
        name.starts_with("set.") || matches!(name, "amdgcn.s.setreg" | "amdgcn.s.getreg" | "get.fpenv" | "reset.fpenv")
    };
    let keeps_mode = !names().any(touches_mode);
    for id in module.functions().map(|(id, _)| id).collect::<Vec<_>>() {
        let Some(mut editor) = Editor::open(module, id) else { continue };
        for block in editor.function.blocks() {
            editor.rewrite(block, |editor, inst| {
                let found = editor
                    .intrinsic_name(inst)
                    .and_then(rule)
                    .filter(|rule| keeps_mode || !matches!(rule, Rule::Constrained));
                let Some(value) = found.and_then(|rule| apply(editor, inst, rule)) else { return true };
                editor.replace(inst, value);
                false
            });
        }
        editor.close();
    }
}

/// A call of the wrong shape is left for the back end to refuse.
fn apply(editor: &mut Editor<'_>, call: Inst, rule: Rule) -> Option<Value> {
    let (ty, arguments) = (editor.function[call].ty, editor.function.call(call).arguments.to_vec());
    let types = &editor.module.types;
    let is_float = |value| types.is_float(editor.type_of(value));
    Some(match (rule, &arguments[..]) {
        _ if !types.is_sized(ty) => return None,
        (Rule::Atomic(operation), &[pointer, value, ref rest @ ..]) => {
            atomic(editor, operation, [pointer, value], rest, ty)?
        }
        (Rule::Constrained, _) => constrained(editor, call, &arguments)?,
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

fn constrained(editor: &mut Editor<'_>, call: Inst, arguments: &[Value]) -> Option<Value> {
    let (name, ty) = (editor.intrinsic_name(call)?.strip_prefix(CONSTRAINED)?.to_owned(), editor.function[call].ty);
    let (operands, notes) = arguments.split_at(arguments.iter().position(|argument| argument.as_metadata().is_some())?);
    let note = |value: &Value| match editor.module.metadata.get(value.as_metadata()?) {
        Metadata::String(text) => Some(&editor.module[text]),
        _ => None,
    };
    if notes
        .iter()
        .filter_map(note)
        .any(|note| note.starts_with("round.") && !matches!(note, "round.dynamic" | "round.tonearest"))
    {
        return None;
    }
    let Some(opcode) = Opcode::from_name(name.strip_suffix("cmps").map_or(&name[..], |_| "fcmp").as_bytes()) else {
        return Some(editor.emit_intrinsic(&name, ty, &[0][..operands.len().min(1)], operands, AttributeList::EMPTY));
    };
    if !(opcode.is_float_binary() || opcode.is_cast() || opcode == Opcode::FCmp) {
        return None;
    }
    let mut data = InstData::new(opcode, ty);
    data.flags = editor.function[call].flags & Flags::FAST;
    if opcode == Opcode::FCmp {
        data.predicate = Predicate::from_name(note(&notes[0])?.as_bytes())?;
    }
    let inst = editor.create(data, operands);
    wavec_ir::is_well_typed(editor.module, &editor.function, inst).then(|| editor.put(inst))?;
    Some(inst.into())
}
