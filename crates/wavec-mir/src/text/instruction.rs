//! One instruction in LLVM's operand order.

use std::fmt::Write;

use wavec_isa::{Bank, Field, Modifiers, OpFlags, Opcode, OperandInfo, Operation, Reg, Role, Slot, Target, cache};

use super::GlobalNames;
use super::inline_asm::group_flag;
use super::registers::{class_name, physical_name, subregister_name};
use crate::{Access, AccessFlags, Function, Inst, Operand, Ordering, RegFlags, Scope, Spaces, SymbolPart};

/// Which modifier each bit of a `srcN_modifiers` operand stands for, and which bit of that field.
pub(super) fn source_modifier_bits(opcode: Opcode, source: usize) -> impl Iterator<Item = (u32, Field, usize)> {
    let is_packed = opcode.is(OpFlags::VOP3P) || opcode.is(OpFlags::MFMA);
    let second = if opcode.has_field(Field::Abs) { Field::Abs } else { Field::NegHi };
    let fourth = if is_packed { Some((Field::OpSelHi, source)) } else { (source == 0).then_some((Field::OpSel, 3)) };
    [(1, Field::Neg, source), (2, second, source), (4, Field::OpSel, source)]
        .into_iter()
        .chain(fourth.map(|(field, bit)| (8, field, bit)))
        .chain(opcode.is(OpFlags::SDWA).then_some((16, Field::Sext, source)))
}

/// LLVM keeps these fields in the source modifiers, and leaves their own operands at zero.
pub(super) fn is_per_source(field: Field) -> bool {
    matches!(field, Field::OpSel | Field::OpSelHi | Field::Neg | Field::NegHi)
}

/// An instruction's operands as text. Each comes with its index in [`Inst::operands`], if it is there.
pub(super) type Pieces = Vec<(Option<usize>, String)>;

pub(super) struct Speller<'a> {
    pub function: &'a Function,
    pub names: GlobalNames<'a>,
    /// See [`pc_distance`].
    pub pc_distance: i64,
}

/// wavec measures a symbol from the latest `S_GETPC_B64`, and LLVM from the literal that holds it. This is the
/// difference, for a scalar instruction that follows `before`.
pub(super) fn pc_distance(before: &[Inst], target: Target) -> i64 {
    const FARTHEST: usize = 16;
    let size = |inst: &Inst| {
        inst.opcode.size(target) + 4 * usize::from(inst.operands.iter().any(|it| matches!(it, Operand::Symbol(_))))
    };
    let between = before.iter().rev().take(FARTHEST).position(|inst| inst.operation() == Operation::S_GETPC_B64);
    between.map_or(0, |count| 4 + before[before.len() - count..].iter().map(size).sum::<usize>() as i64)
}

impl Speller<'_> {
    pub fn line(&self, inst: &Inst) -> String {
        let (mut pieces, defs) = self.explicit_operands(inst);
        let listed = pieces.iter().filter_map(|piece| piece.0).max().map_or(0, |last| last + 1);
        if inst.is(OpFlags::CALL) {
            pieces.push((None, "csr_amdgpu".to_owned()));
        }
        pieces.extend(self.table_operands(inst.opcode).map(|text| (None, text)));
        for (index, &operand) in inst.operands.iter().enumerate().skip(listed) {
            if inst.opcode == Opcode::INLINEASM && !operand.flags().contains(RegFlags::IMPLICIT) {
                pieces.push((None, group_flag(operand).to_string()));
            }
            pieces.push((Some(index), self.further_operand(operand)));
        }
        // An indexed write names its whole tuple last, as written and then as read.
        let writes_tuple = inst.operation() == Operation::V_MOVRELD_B32 && inst.operands.len() > listed + 1;
        let tied = if writes_tuple { Some(pieces.len() - 2) } else { inst.keeps_rest_of_result().then_some(0) };
        if let (Some(last), Some(def)) = (pieces.last_mut(), tied) {
            last.1 += &format!("(tied-def {def})");
        }
        let texts: Vec<&str> = pieces.iter().map(|piece| piece.1.as_str()).collect();
        let mut line = join_line(&texts[..defs], inst.opcode.name(), &texts[defs..]);
        memory_operands(&mut line, inst);
        line
    }

    /// The operands that the opcode table lists, and how many of them come before the `=`.
    pub fn explicit_operands(&self, inst: &Inst) -> (Pieces, usize) {
        let opcode = inst.opcode;
        let present = |index: usize| inst.operands.get(index).filter(|it| !it.flags().contains(RegFlags::IMPLICIT));
        let mut pieces = Pieces::new();
        if let (Opcode::INLINEASM, Some(Operand::Imm(index))) = (opcode, inst.operands.first()) {
            let text = self.function.inline_asm.get(*index as usize).map_or("", |asm| &asm.text);
            return (vec![(Some(0), format!("&{}", quoted(text))), (None, "1".to_owned())], 0);
        }
        if opcode == Opcode::ATOMIC_FENCE {
            let scope = SCOPE_NUMBERS.iter().position(|name| *name == scope_name(inst.access)).unwrap_or(1);
            return ([inst.access.ordering as usize + 1, scope].map(|number| (None, number.to_string())).into(), 0);
        }
        let mut modifiers = inst.modifiers;
        for (info, operand) in opcode.operands().iter().zip(&inst.operands) {
            if info.is_half() && self.function.bank(*operand) == Some(Bank::Vgpr) {
                modifiers = modifiers.with_bit(Field::OpSel, info.half_bit(), false);
            }
        }
        for slot in opcode.slots() {
            pieces.push(match *slot {
                Slot::Value(index) => {
                    let index = usize::from(index);
                    match present(index) {
                        Some(&Operand::Imm(bits))
                            if has_signed_simm16(opcode) && opcode.operands()[index].role == Role::Simm16 =>
                        {
                            (Some(index), (bits as i16).to_string())
                        }
                        Some(&operand) => (Some(index), self.value(operand, &opcode.operands()[index], inst.modifiers)),
                        None => (None, "0".to_owned()),
                    }
                }
                Slot::SourceModifiers(source) => {
                    let bits = source_modifier_bits(opcode, source.into());
                    let set = bits.filter(|&(_, field, bit)| modifiers.bit(field, bit));
                    (None, set.map(|(mask, ..)| mask).sum::<u32>().to_string())
                }
                Slot::Field(field) if is_per_source(field) => (None, "0".to_owned()),
                Slot::Field(Field::Offset) => (None, modifiers.offset().to_string()),
                Slot::Field(Field::CachePolicy) if inst.is(OpFlags::ATOMIC_RETURN) => {
                    (None, (modifiers.get(Field::CachePolicy) | cache::GLC).to_string())
                }
                Slot::Field(field) => (None, modifiers.get(field).to_string()),
            });
        }
        let defs = (0..opcode.def_count()).take_while(|&index| present(index).is_some()).count();
        (pieces, defs)
    }

    fn value(&self, operand: Operand, info: &OperandInfo, modifiers: Modifiers) -> String {
        let text = self.operand(operand);
        match operand {
            Operand::Physical { first, .. } if info.is_half() && first.bank() == Bank::Vgpr => {
                text + if modifiers.bit(Field::OpSel, info.half_bit()) { "_hi16" } else { "_lo16" }
            }
            Operand::Virtual { .. } if info.is_half() && modifiers.bit(Field::OpSel, info.half_bit()) => text + ".hi16",
            Operand::Physical { first: Reg::NULL, .. } if info.role == Role::Sdst && !info.is_def() => {
                "undef $sgpr_null".to_owned()
            }
            Operand::Physical { first: Reg::SCC, .. } if info.accepts_register() => "$src_scc".to_owned(),
            _ if info.is_early_clobber() && !operand.flags().contains(RegFlags::EARLY_CLOBBER) => {
                format!("early-clobber {text}")
            }
            _ => text,
        }
    }

    /// The implicit operands that every instruction of the opcode has.
    pub fn table_operands(&self, opcode: Opcode) -> impl Iterator<Item = String> {
        let target = self.function.target;
        let name = move |reg: Reg| match reg {
            Reg::FLAT_SCRATCH_LO => "flat_scr".to_owned(),
            // LLVM's reader wants the whole pair, even in wave32.
            _ => physical_name(reg, 2, target),
        };
        let defs = opcode.implicit_defs().iter().map(move |&reg| format!("implicit-def ${}", name(reg)));
        defs.chain(opcode.implicit_uses().iter().map(move |&reg| format!("implicit ${}", name(reg))))
    }

    pub fn further_operand(&self, operand: Operand) -> String {
        let prefix = match (operand.flags().contains(RegFlags::IMPLICIT), operand.is_def()) {
            (true, true) => "implicit-def ",
            (true, false) => "implicit ",
            (false, true) => "def ",
            (false, false) => "",
        };
        format!("{prefix}{}", self.operand(operand))
    }

    fn operand(&self, operand: Operand) -> String {
        let (flags, target) = (operand.flags(), self.function.target);
        let mut text = String::new();
        for (flag, word) in [(RegFlags::UNDEF, "undef "), (RegFlags::EARLY_CLOBBER, "early-clobber ")] {
            text += if flags.contains(flag) { word } else { "" };
        }
        let _ = match operand {
            Operand::Physical { first, dwords, .. } => write!(text, "${}", physical_name(first, dwords, target)),
            Operand::Virtual { first, dwords, .. } => {
                let info = self.function.values[first.index()];
                text += &format!("%{}", first.0 - u32::from(info.offset));
                if dwords != info.dwords {
                    text += &format!(".{}", subregister_name(info.offset, dwords));
                }
                if operand.is_def() { write!(text, ":{}", class_name(info.bank, info.dwords, target)) } else { Ok(()) }
            }
            Operand::Imm(value) => write!(text, "{value}"),
            Operand::ImmHigh(high) => write!(text, "{}", i64::from(high as i32) << 32),
            Operand::Block(block) => write!(text, "%bb.{}", block.0),
            Operand::Symbol(index) if let Some(bits) = self.function.symbols[index as usize].as_constant() => {
                write!(text, "{}", bits as i64)
            }
            Operand::Symbol(index) => {
                let symbol = self.function.symbols[index as usize];
                let (name, part) =
                    (global_reference(&(self.names)(symbol.global)), SYMBOL_PARTS[symbol.part as usize].1);
                let offset = symbol.offset + self.pc_distance;
                let sign = if offset < 0 { '-' } else { '+' };
                write!(text, "target-flags({part}) {name} {sign} {}", offset.unsigned_abs())
            }
        };
        text
    }
}

pub(super) const SYMBOL_PARTS: [(SymbolPart, &str); 4] = [
    (SymbolPart::RelativeLow, "amdgpu-rel32-lo"),
    (SymbolPart::RelativeHigh, "amdgpu-rel32-hi"),
    (SymbolPart::GotLow, "amdgpu-gotprel32-lo"),
    (SymbolPart::GotHigh, "amdgpu-gotprel32-hi"),
];

fn has_signed_simm16(opcode: Opcode) -> bool {
    opcode.is(OpFlags::SOPK) && opcode.operation() != Operation::S_GETREG_B32 && !opcode.name().ends_with("_U32")
}

pub(super) fn join_line(defs: &[&str], opcode: &str, uses: &[&str]) -> String {
    let (equals, space) = (if defs.is_empty() { "" } else { " = " }, if uses.is_empty() { "" } else { " " });
    format!("{}{equals}{opcode}{space}{}", defs.join(", "), uses.join(", "))
}

/// A string with LLVM's escapes.
fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

pub(super) fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
}

/// `@name`, quoted if need be.
pub fn global_reference(name: &str) -> String {
    if is_plain_name(name) { format!("@{name}") } else { format!("@{}", quoted(name)) }
}

pub(super) const ORDERINGS: [(Ordering, &str); 6] = [
    (Ordering::Unordered, "unordered"),
    (Ordering::Monotonic, "monotonic"),
    (Ordering::Acquire, "acquire"),
    (Ordering::Release, "release"),
    (Ordering::AcquireRelease, "acq_rel"),
    (Ordering::SequentiallyConsistent, "seq_cst"),
];
pub(super) const SCOPES: [(Scope, &str); 4] = [
    (Scope::SingleThread, "singlethread"),
    (Scope::Wavefront, "wavefront"),
    (Scope::Workgroup, "workgroup"),
    (Scope::Agent, "agent"),
];

/// The scopes as an `ATOMIC_FENCE` numbers them, where the module itself names none.
pub(super) const SCOPE_NUMBERS: [&str; 12] = [
    "singlethread",
    "",
    "agent",
    "workgroup",
    "wavefront",
    "cluster",
    "one-as",
    "agent-one-as",
    "workgroup-one-as",
    "wavefront-one-as",
    "singlethread-one-as",
    "cluster-one-as",
];

fn scope_name(access: Access) -> String {
    let scope = SCOPES.iter().find(|known| known.0 == access.scope).map(|known| known.1);
    let one_space = access.flags.contains(AccessFlags::ONE_SPACE).then_some("one-as");
    scope.into_iter().chain(one_space).collect::<Vec<_>>().join("-")
}

/// LLVM reads from these which counters a flat access uses.
fn memory_operands(line: &mut String, inst: &Inst) {
    let Access { spaces, flags, ordering, .. } = inst.access;
    let (loads, stores) = (inst.is(OpFlags::MAY_LOAD), inst.is(OpFlags::MAY_STORE));
    // LLVM would take a scalar load with no named address to be overwritten by every store that also has none.
    let is_mutable_scalar = inst.is(OpFlags::SMEM) && !flags.contains(AccessFlags::INVARIANT);
    // LLVM has no alias analysis over MIR text, and would make any access that names LDS wait for every load into it.
    let passes_loads = flags.contains(AccessFlags::PASSES_LOADS);
    if !inst.is(OpFlags::MEMORY) || !(loads || stores) || is_mutable_scalar || passes_loads {
        return;
    }
    if inst.opcode.flags().is_lds_dma() {
        *line += " :: (load unknown-size, align 1, addrspace 1), (store unknown-size, align 1, addrspace 3)";
        return;
    }
    let space = match spaces {
        _ if inst.is(OpFlags::DS) => 3,
        _ if inst.is(OpFlags::SCRATCH) => 5,
        Spaces::LDS => 3,
        Spaces::SCRATCH => 5,
        _ if spaces == Spaces::GLOBAL || !inst.is(OpFlags::FLAT) => 1,
        _ => 0,
    };
    *line += " :: (";
    let words = [
        (flags.contains(AccessFlags::VOLATILE), "volatile "),
        (flags.contains(AccessFlags::NONTEMPORAL), "non-temporal "),
        (flags.contains(AccessFlags::INVARIANT), "invariant "),
        (loads, "load "),
        (stores, "store "),
    ];
    line.extend(words.iter().filter(|word| word.0).map(|word| word.1));
    if let Some((_, ordering)) = ORDERINGS.iter().find(|known| known.0 == ordering) {
        let name = scope_name(inst.access);
        *line += &if name.is_empty() { format!("{ordering} ") } else { format!("syncscope(\"{name}\") {ordering} ") };
    }
    *line += &format!("unknown-size, align 1, addrspace {space})");
}
