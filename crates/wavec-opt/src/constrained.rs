//! The operations of `strictfp` code, as plain ones.
//!
//! Nothing traps on a GPU, so that is all there is to do unless the module reads or sets the floating-point environment.
//! If it does, each operation stands between copies that cannot move, which keeps it on its side of every such access.

use wavec_ir::Intrinsic::{
    ExperimentalConstrainedFamily, GetFpenv, SGetreg, SSetreg, SetFpenv, SetFpmode, SetRounding,
};
use wavec_ir::{AttributeList, Flags, Inst, InstData, Metadata, Module, Opcode, Predicate, Value};

use crate::editor::Editor;

/// The most that a module does with the floating-point environment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Environment {
    Ignored,
    Read,
    Set,
}

impl Environment {
    pub fn of(module: &Module) -> Environment {
        let access = |intrinsic| match intrinsic {
            SetRounding | SetFpenv | SetFpmode | SSetreg => Environment::Set,
            GetFpenv | SGetreg => Environment::Read,
            _ => Environment::Ignored,
        };
        module.globals().filter_map(|(_, global)| global.intrinsic).map(access).max().unwrap_or(Environment::Ignored)
    }
}

/// `None` for a call of the wrong shape, or one that would not round as it may be asked to.
pub fn unconstrain(
    editor: &mut Editor<'_>,
    call: Inst,
    arguments: &[Value],
    environment: Environment,
) -> Option<Value> {
    let (name, ty) =
        (ExperimentalConstrainedFamily.member(editor.intrinsic_name(call)?).to_owned(), editor.function[call].ty);
    let (operands, notes) = arguments.split_at(arguments.iter().position(|argument| argument.as_metadata().is_some())?);
    let note = |value: &Value| match editor.module.metadata.get(value.as_metadata()?) {
        Metadata::String(text) => Some(&editor.module[text]),
        _ => None,
    };
    let may_be_directed = notes.iter().filter_map(note).any(|note| match note {
        "round.tonearest" => false,
        "round.dynamic" => environment == Environment::Set,
        _ => note.starts_with("round."),
    });
    let source_bits = editor.module.types.bits(editor.module.types.scalar(editor.type_of(*operands.first()?)));
    // These expand into sequences that count on rounding to nearest.
    let needs_nearest = matches!(&name[..], "fdiv" | "sqrt" | "rint" | "nearbyint" | "lrint" | "llrint")
        || name == "sitofp" && source_bits > 32
        || editor.module.types.scalar(ty) == wavec_ir::Type::BFLOAT;
    if may_be_directed && needs_nearest {
        return None;
    }
    let mut data = None;
    if let Some(opcode) = Opcode::from_name(if name == "fcmps" { b"fcmp" } else { name.as_bytes() }) {
        let plain = data.insert(InstData::new(opcode, ty));
        plain.flags = editor.function[call].flags & Flags::FAST;
        if opcode == Opcode::FCmp {
            plain.predicate = Predicate::from_name(note(&notes[0])?.as_bytes())?;
        } else if !(opcode.is_float_binary() || opcode.is_cast()) {
            return None;
        }
    }
    // `trunc` names both an instruction and an intrinsic.
    let data = data.filter(|data| data.opcode != Opcode::Trunc);
    let pin = |editor: &mut Editor<'_>, value: Value| match environment {
        Environment::Ignored if !may_be_directed => value,
        _ => editor.emit_intrinsic("ssa.copy", editor.type_of(value), &[0], &[value], AttributeList::EMPTY),
    };
    let operands: Vec<Value> = operands.iter().map(|&operand| pin(editor, operand)).collect();
    let result = match data {
        None => editor.emit_intrinsic(&name, ty, &[0], &operands, AttributeList::EMPTY),
        Some(data) => {
            let inst = editor.create(data, &operands);
            wavec_ir::is_well_typed(editor.module, &editor.function, inst).then(|| editor.put(inst))?;
            inst.into()
        }
    };
    Some(pin(editor, result))
}
