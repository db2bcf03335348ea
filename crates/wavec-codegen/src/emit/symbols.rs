//! How globals are named and bound in an object.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use wavec_ir::{Global, GlobalId, GlobalKind, Linkage, Module};
use wavec_object::{Binding, RelocationKind, SymbolKind, Visibility};

use crate::{Error, Result};

/// A place in code or data that the linker fills in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reference {
    pub offset: u64,
    pub kind: RelocationKind,
    pub global: GlobalId,
    pub addend: i64,
}

/// A global's symbol. A private one has the prefix that keeps it out of an assembler's symbol table.
pub(super) fn name(module: &Module, id: GlobalId) -> Cow<'_, str> {
    let (global, name) = (&module[id], module.name(id));
    let prefix = if global.linkage == Linkage::Private { ".L" } else { "" };
    match name.strip_prefix('\x01') {
        Some(verbatim) => verbatim.into(),
        // llc counts them from one.
        None if global.is_unnamed => format!("{prefix}__unnamed_{}", name.parse::<u64>().unwrap_or(0) + 1).into(),
        None if prefix.is_empty() => name.into(),
        None => format!("{prefix}{name}").into(),
    }
}

pub(super) fn check_names(module: &Module) -> Result<()> {
    for (id, global) in module.globals().filter(|(_, global)| !global.is_intrinsic()) {
        let symbol = name(module, id);
        let section = global.section.map_or("", |section| &module[section]);
        if symbol.is_empty() || symbol.contains('\0') || section.contains('\0') {
            return Err(Error::unsupported(format!(
                "{symbol:?} cannot be a symbol: a name is empty or has a zero byte"
            ))
            .at(global.position));
        }
        // A prefix can give two globals one symbol.
        let twin = module.global_named(&symbol).filter(|&twin| twin != id && name(module, twin) == symbol);
        if twin.is_some_and(|twin| is_defined(global) && is_defined(&module[twin])) {
            return Err(Error::invalid(format!("two globals have the symbol `{symbol}`")).at(global.position));
        }
        if global.is_kernel() && module.global_named(&format!("{symbol}.kd")).is_some() {
            return Err(
                Error::invalid(format!("`{symbol}.kd` is the name of this kernel's descriptor")).at(global.position)
            );
        }
    }
    Ok(())
}

/// A symbol as assembly writes it: quoted, unless it cannot be taken for anything else. Between quotes even a newline
/// stands for itself.
pub(super) struct Spelling<'a>(pub &'a str);

impl Display for Spelling<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let name = self.0;
        let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte))
            && (name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') || name.starts_with(".L"));
        let stem =
            name.trim_end_matches(".l").trim_end_matches(".h").trim_end_matches(|last: char| last.is_ascii_digit());
        let stem = stem.trim_end_matches("_lo").trim_end_matches("_hi");
        let is_reserved = stem.starts_with("src_")
            || matches!(
                stem,
                "s" | "v"
                    | "a"
                    | "acc"
                    | "ttmp"
                    | "m"
                    | "vcc"
                    | "exec"
                    | "scc"
                    | "vccz"
                    | "execz"
                    | "null"
                    | "off"
                    | "tba"
                    | "tma"
                    | "pc"
            )
            || matches!(
                stem,
                "flat_scratch"
                    | "xnack_mask"
                    | "lds_direct"
                    | "shared_base"
                    | "shared_limit"
                    | "private_base"
                    | "private_limit"
            )
            || matches!(stem, "abs" | "neg" | "sext" | "lit");
        if is_word && !is_reserved {
            return out.write_str(name);
        }
        write!(out, "\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
    }
}

/// Whether the object holds the global's content.
pub(super) fn is_defined(global: &Global) -> bool {
    !global.is_declaration() && global.linkage != Linkage::AvailableExternally
}

pub(super) fn binding(global: &Global) -> Binding {
    match global.linkage {
        Linkage::Private | Linkage::Internal => Binding::Local,
        Linkage::External | Linkage::AvailableExternally | Linkage::Appending => Binding::Global,
        _ => Binding::Weak,
    }
}

pub(super) fn visibility(global: &Global) -> Visibility {
    match global.visibility {
        wavec_ir::Visibility::Default => Visibility::Default,
        wavec_ir::Visibility::Hidden => Visibility::Hidden,
        wavec_ir::Visibility::Protected => Visibility::Protected,
    }
}

pub(super) fn kind(module: &Module, global: &Global) -> SymbolKind {
    match global.kind {
        _ if !is_defined(global) => SymbolKind::Untyped,
        GlobalKind::Variable => SymbolKind::Data,
        _ if module.types.signature(global.value_type).is_some() => SymbolKind::Function,
        _ => SymbolKind::Data,
    }
}
