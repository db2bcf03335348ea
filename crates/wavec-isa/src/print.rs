//! Instructions as the assembly text that llvm-mc reads.

use std::fmt::{self, Display, Formatter};

use crate::constant::FLOAT_NAMES;
use crate::encode::{constant_code, literal64_of, takes_constants};
use crate::{
    Bank, Caches, Counter, Dependency, Feature, Field, Generation, Instruction, OpFlags, Operation, Reg, Role, Slot,
};
use crate::{Target, Value, ValueType, Waits, cache, inline_code};

pub(crate) const SDWA_SELECTS: [&str; 8] = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD", "7"];
pub(crate) const SDWA_UNUSED: [&str; 4] = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE", "3"];
pub(crate) const SCOPES: [&str; 4] = ["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];
pub(crate) const ACCESS_HINTS: [&str; 8] = ["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", "NT_WB"];
pub(crate) const ATOMIC_HINTS: [&str; 8] = ["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "5", "CASCADE_NT", "7"];
pub(crate) const DELAY_SKIPS: [&str; 6] = ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];
pub(crate) const DELAY_CAUSES: [&str; 12] = [
    "NO_DEP",
    "VALU_DEP_1",
    "VALU_DEP_2",
    "VALU_DEP_3",
    "VALU_DEP_4",
    "TRANS32_DEP_1",
    "TRANS32_DEP_2",
    "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1",
    "SALU_CYCLE_1",
    "SALU_CYCLE_2",
    "SALU_CYCLE_3",
];
const MATRIX_FORMATS: [&str; 8] =
    ["MATRIX_FMT_FP8", "MATRIX_FMT_BF8", "MATRIX_FMT_FP6", "MATRIX_FMT_BF6", "MATRIX_FMT_FP4", "5", "6", "7"];
const SCALE_ROWS: [&str; 2] = ["MATRIX_SCALE_ROW0", "MATRIX_SCALE_ROW1"];
const SCALE_FORMATS: [&str; 4] = ["MATRIX_SCALE_FMT_E8", "MATRIX_SCALE_FMT_E5M3", "MATRIX_SCALE_FMT_E4M3", "3"];
/// The modifiers of a WMMA that have named values.
pub(crate) const MATRIX_CHOICES: [(&str, Field, &[&str]); 6] = [
    ("matrix_a_fmt", Field::Cbsz, &MATRIX_FORMATS),
    ("matrix_b_fmt", Field::Blgp, &MATRIX_FORMATS),
    ("matrix_a_scale", Field::ScaleRowA, &SCALE_ROWS),
    ("matrix_b_scale", Field::ScaleRowB, &SCALE_ROWS),
    ("matrix_a_scale_fmt", Field::ScaleFormatA, &SCALE_FORMATS),
    ("matrix_b_scale_fmt", Field::ScaleFormatB, &SCALE_FORMATS),
];
pub(crate) const MATRIX_REUSE: [(&str, Field); 2] =
    [("matrix_a_reuse", Field::ReuseA), ("matrix_b_reuse", Field::ReuseB)];
/// The name and first control value of each DPP pattern that takes an amount below 16.
pub(crate) const DPP_ROW_PATTERNS: [(&str, u32); 5] =
    [("row_shl", 0x100), ("row_shr", 0x110), ("row_ror", 0x120), ("row_share", 0x150), ("row_xmask", 0x160)];
pub(crate) const DPP_FIXED_PATTERNS: [(&str, u32); 8] = [
    ("wave_shl:1", 0x130),
    ("wave_rol:1", 0x134),
    ("wave_shr:1", 0x138),
    ("wave_ror:1", 0x13c),
    ("row_mirror", 0x140),
    ("row_half_mirror", 0x141),
    ("row_bcast:15", 0x142),
    ("row_bcast:31", 0x143),
];

/// A register or tuple as assembly spells it.
#[derive(Clone, Copy, Debug)]
pub struct RegisterName {
    pub reg: Reg,
    pub dwords: u8,
    pub target: Target,
}

impl Display for RegisterName {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let RegisterName { reg, dwords, target } = *self;
        let mut pair =
            |name: &str| write!(out, "{name}{}", if dwords > 1 { "" } else { ["_lo", "_hi"][usize::from(reg.0 & 1)] });
        let (prefix, first) = match reg {
            Reg(102 | 103) if !target.is_rdna() => return pair("flat_scratch"),
            Reg(104 | 105) if !target.is_rdna() => return pair("xnack_mask"),
            Reg::VCC_LO | Reg::VCC_HI => return pair("vcc"),
            Reg::EXEC_LO | Reg::EXEC_HI => return pair("exec"),
            Reg::M0 => return out.write_str("m0"),
            Reg::NULL => return out.write_str("null"),
            Reg::SCRATCH_BASE_LO => return out.write_str("src_flat_scratch_base_lo"),
            Reg::SCRATCH_BASE_HI => return out.write_str("src_flat_scratch_base_hi"),
            Reg::SHARED_BASE => return out.write_str("src_shared_base"),
            Reg::SHARED_LIMIT => return out.write_str("src_shared_limit"),
            Reg::PRIVATE_BASE => return out.write_str("src_private_base"),
            Reg::PRIVATE_LIMIT => return out.write_str("src_private_limit"),
            Reg::VCCZ => return out.write_str("src_vccz"),
            Reg::EXECZ => return out.write_str("src_execz"),
            Reg::SCC => return out.write_str("src_scc"),
            Reg(108..124) => ("ttmp", reg.0 - 108),
            _ => (["s", "v", "a"][reg.bank() as usize], reg.index()),
        };
        let name = |out: &mut Formatter<'_>, first: u16| match dwords {
            0 | 1 => write!(out, "{prefix}{first}"),
            _ => write!(out, "{prefix}[{first}:{}]", first + u16::from(dwords) - 1),
        };
        name(out, first % Reg::PER_BANK)?;
        // The assembler sees only what the instruction holds.
        if reg.msbs() != 0 {
            out.write_str(" /*")?;
            name(out, first)?;
            out.write_str("*/")?;
        }
        Ok(())
    }
}

/// An instruction ready to print. One that the target cannot encode prints as its opcode's name and operands.
#[derive(Clone, Copy)]
pub struct Assembly<'a> {
    instruction: &'a Instruction,
    target: Target,
    symbol: Option<&'a dyn Display>,
}

impl Instruction {
    pub fn display(&self, target: Target) -> Assembly<'_> {
        Assembly { instruction: self, target, symbol: None }
    }
}

impl<'a> Assembly<'a> {
    /// Prints `symbol` in place of the branch target or the [`Value::Literal`].
    pub fn with_symbol(self, symbol: &'a dyn Display) -> Assembly<'a> {
        Assembly { symbol: Some(symbol), ..self }
    }

    fn get(&self, field: Field) -> u32 {
        self.instruction.modifiers.get(field)
    }

    fn has(&self, field: Field) -> bool {
        self.instruction.opcode.slots().contains(&Slot::Field(field))
    }

    fn operand(&self, out: &mut Formatter<'_>, index: usize) -> fmt::Result {
        let Instruction { opcode, modifiers, .. } = *self.instruction;
        let (info, value) = (&opcode.operands()[index], self.instruction.operands()[index]);
        let in_line = opcode.is(OpFlags::VALU) && !opcode.is(OpFlags::VMEM) && !self.has_negation_lists();
        let [neg, abs, sext] = [Field::Neg, Field::Abs, Field::Sext]
            .map(|field| in_line && info.source_index().is_some_and(|source| modifiers.bit(field, source)));
        let neg = neg || info.dual_negation().is_some_and(|field| self.has(field) && self.get(field) != 0);
        let call = sext || (neg && !abs && value.reg().is_none());
        let (minus, bar) = (if neg { "-" } else { "" }, if abs { "|" } else { "" });
        write!(
            out,
            "{}{bar}",
            if sext {
                "sext("
            } else if call {
                "neg("
            } else {
                minus
            }
        )?;
        match (value, self.symbol) {
            (Value::Reg(reg), _) => {
                RegisterName { reg, dwords: info.written_dwords(self.target), target: self.target }.fmt(out)?;
                if info.is_half() && reg.bank() == Bank::Vgpr {
                    out.write_str(if modifiers.bit(Field::OpSel, info.half_bit()) { ".h" } else { ".l" })?;
                }
            }
            (Value::Literal(_), Some(symbol)) => symbol.fmt(out)?,
            (_, Some(symbol)) if info.is_branch_target() => symbol.fmt(out)?,
            (Value::Constant(bits), _) if !takes_constants(info) => self.number(out, bits as u16)?,
            _ if let Some(bits) = literal64_of(opcode, value, info, self.target) => write!(out, "lit64({bits:#x})")?,
            _ => match constant_code(opcode, value, info, self.target) {
                Some((_, Some(literal))) => {
                    let looks_inline = |bits| inline_code(bits, info.value_type).is_some();
                    let is_wide = matches!(info.value_type, ValueType::I64 | ValueType::F64);
                    let ambiguous = looks_inline(literal.into()) || (is_wide && looks_inline(u64::from(literal) << 32));
                    // Where it can, llvm-mc spells an integer with bit 31 set in two dwords.
                    let may_widen = info.value_type == ValueType::I64 && self.target.has_feature(Feature::WideLiterals);
                    let ambiguous = ambiguous || (may_widen && literal >> 31 != 0);
                    let double = f64::from_bits(u64::from(literal) << 32);
                    if ambiguous && !info.is_always_literal() {
                        write!(out, "lit({literal:#x})")?;
                    } else if info.value_type == ValueType::F64 && (neg || abs) && double.is_normal() {
                        // llvm-mc takes no modifier on an integer that stands for a double.
                        write!(out, "{double:?}")?;
                    } else {
                        write!(out, "{literal:#x}")?;
                    }
                }
                Some((code @ 128..=192, _)) => write!(out, "{}", code - 128)?,
                Some((code @ 193..=208, _)) => write!(out, "-{}", code - 192)?,
                Some((248, _)) if matches!(info.value_type, ValueType::I64 | ValueType::F64) => {
                    out.write_str("0.15915494309189532")?
                }
                Some((code, _)) => out.write_str(FLOAT_NAMES[usize::from(code - 240)])?,
                None => write!(out, "{value:x?}")?,
            },
        }
        write!(out, "{bar}{}", if call { ")" } else { "" })
    }

    fn has_negation_lists(&self) -> bool {
        self.has(Field::Neg) && self.instruction.opcode.encodes(Field::Abs, self.target) == 0
    }

    /// A `simm16`, by its fields' names where it has some.
    fn number(&self, out: &mut Formatter<'_>, simm16: u16) -> fmt::Result {
        let (opcode, target) = (self.instruction.opcode, self.target);
        let mut words = Words { out, started: false, separator: " " };
        match opcode.operation() {
            Operation::S_WAITCNT => {
                let waits =
                    Waits::of(Operation::S_WAITCNT, simm16, target).filter(|waits| waits.packed(target) == simm16);
                for (counter, name) in [(Counter::Load, "vm"), (Counter::Export, "exp"), (Counter::Lds, "lgkm")] {
                    if let Some(count) = waits.and_then(|waits| waits.get(counter)) {
                        words.add(format_args!("{name}cnt({count})"))?;
                    }
                }
            }
            Operation::S_WAITCNT_DEPCTR
                if simm16 & !Dependency::NOTHING == 0 && target.has_feature(Feature::HoldCounter) =>
            {
                for field in Dependency::ALL.into_iter().filter(|field| !simm16 & field.mask() != 0) {
                    let count = (simm16 & field.mask()) >> field.mask().trailing_zeros();
                    words.add(format_args!("depctr_{}({count})", field.name()))?;
                }
            }
            Operation::S_DELAY_ALU => {
                let [first, skip, second] = [simm16 & 15, simm16 >> 4 & 7, simm16 >> 7].map(usize::from);
                if first.max(second) < DELAY_CAUSES.len() && skip < DELAY_SKIPS.len() {
                    words.separator = " | ";
                    let parts = [
                        ("id0", first, &DELAY_CAUSES[..]),
                        ("skip", skip, &DELAY_SKIPS),
                        ("id1", second, &DELAY_CAUSES),
                    ];
                    for (part, index, names) in parts.into_iter().filter(|part| part.1 != 0) {
                        words.add(format_args!("inst{part}({})", names[index]))?;
                    }
                }
            }
            Operation::S_SENDMSG if simm16 == 3 && target.generation() >= Generation::Gfx11 => {
                words.add(format_args!("sendmsg(MSG_DEALLOC_VGPRS)"))?
            }
            Operation::S_GETREG_B32 | Operation::S_SETREG_B32 | Operation::S_SETREG_IMM32_B32 => {
                words.add(format_args!("hwreg({}, {}, {})", simm16 & 63, simm16 >> 6 & 31, (simm16 >> 11) + 1))?
            }
            Operation::S_NOP | Operation::S_TRAP | Operation::S_SLEEP | Operation::S_SETPRIO => {
                words.add(format_args!("{simm16}"))?
            }
            _ if opcode.is(OpFlags::BRANCH) || opcode.operation() == Operation::S_BARRIER_WAIT => {
                words.add(format_args!("{}", simm16 as i16))?
            }
            _ => {}
        }
        if words.started { Ok(()) } else { write!(out, "{simm16:#x}") }
    }

    fn optional(&self, out: &mut Formatter<'_>, field: Field, name: &str) -> fmt::Result {
        match self.get(field) {
            value if value != 0 && self.has(field) => write!(out, " {name}:{value}"),
            _ => Ok(()),
        }
    }

    fn memory_modifiers(&self, out: &mut Formatter<'_>, syntax: &str) -> fmt::Result {
        let (opcode, offset) = (self.instruction.opcode, self.instruction.modifiers.offset());
        if self.has(Field::Offset) && !syntax.contains("$o") && (offset != 0 || opcode.is(OpFlags::SMEM)) {
            write!(out, " offset:{offset}")?;
        }
        self.optional(out, Field::Offset0, "offset0")?;
        self.optional(out, Field::Offset1, "offset1")?;
        if syntax.ends_with("gds") || (self.has(Field::Gds) && self.get(Field::Gds) != 0) {
            out.write_str(" gds")?;
        } else if opcode.operation() == Operation::BUFFER_STORE_LDS_DWORD {
            out.write_str(" lds")?;
        }
        if !self.has(Field::CachePolicy) {
            return Ok(());
        }
        let policy = self.get(Field::CachePolicy) | u32::from(opcode.is(OpFlags::ATOMIC_RETURN));
        if self.target.generation() < Generation::Gfx12 {
            let renamed = self.target.description().caches == Caches::ScopeBits && !opcode.is(OpFlags::SMEM);
            let names = if renamed { [" sc0", " nt", " dlc", " sc1"] } else { [" glc", " slc", " dlc", " scc"] };
            let bits = [cache::GLC, cache::SLC, cache::DLC, cache::SCC].into_iter().zip(names);
            return bits.filter(|(bit, _)| policy & bit != 0).try_for_each(|(_, name)| out.write_str(name));
        }
        out.write_str(if policy & cache::SCALE_OFFSET != 0 { " scale_offset" } else { "" })?;
        let (hint, scope) = ((policy & cache::HINT) as usize, policy & cache::SCOPE);
        let is_store =
            opcode.is(OpFlags::MAY_STORE) && (!opcode.is(OpFlags::MAY_LOAD) || opcode.name().contains("_FROM_LDS"));
        let kind = if is_store { "STORE" } else { "LOAD" };
        match hint {
            0 => {}
            _ if opcode.is(OpFlags::ATOMIC) => write!(out, " th:TH_ATOMIC_{}", ATOMIC_HINTS[hint])?,
            3 if scope == cache::SCOPE_SYSTEM => write!(out, " th:TH_{kind}_BYPASS")?,
            3 if is_store => out.write_str(" th:TH_STORE_WB")?,
            _ => write!(out, " th:TH_{kind}_{}", ACCESS_HINTS[hint])?,
        }
        if scope != cache::SCOPE_CU {
            write!(out, " scope:{}", SCOPES[scope as usize >> 3])?;
        }
        out.write_str(if policy & cache::NON_VOLATILE != 0 { " nv" } else { "" })
    }

    fn vector_modifiers(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let opcode = self.instruction.opcode;
        let sources = opcode.listed_sources();
        let all = (1 << sources) - 1;
        self.optional(out, Field::BitOp3, "bitop3")?;
        let op_sel = self.get(Field::OpSel);
        // llvm-mc takes the halves of a `v_cndmask_b16` from its registers alone.
        let is_vgpr =
            |role| self.instruction.operand(role).and_then(Value::reg).is_some_and(|it| it.bank() == Bank::Vgpr);
        let registers_tell = opcode.operation() == Operation::V_CNDMASK_B16
            && (op_sel & 1 == 0 || is_vgpr(Role::Src0))
            && (op_sel & 2 == 0 || is_vgpr(Role::Src1));
        if opcode.is(OpFlags::VOP3) && op_sel != 0 && !registers_tell {
            let has_result_bit = opcode.encodes(Field::OpSel, self.target) & 8 != 0 && !opcode.is(OpFlags::VOP3P);
            list(out, "op_sel", op_sel & all | (op_sel >> 3) << sources, sources + u32::from(has_result_bit), 1)?;
        }
        let selects_scales = opcode.name().starts_with("V_MFMA") && opcode.encodes(Field::OpSelHi, self.target) != 0;
        if self.has(Field::OpSelHi) || selects_scales {
            let usual = if self.has_negation_lists() || opcode.is_packed_without_signs() { all } else { 0 };
            let encoded = opcode.encodes(Field::OpSelHi, self.target);
            if (self.get(Field::OpSelHi) ^ usual) & encoded != 0 || selects_scales {
                list(out, "op_sel_hi", self.get(Field::OpSelHi), sources, 1)?;
            }
        }
        self.optional(out, Field::IndexKey, "index_key")?;
        self.optional(out, Field::ScaleSel, "scale_sel")?;
        let is_mfma = opcode.is(OpFlags::MFMA);
        for (name, field, values) in MATRIX_CHOICES {
            if !is_mfma && self.has(field) && self.get(field) != 0 {
                write!(out, " {name}:{}", values[self.get(field) as usize])?;
            }
        }
        for (name, _) in MATRIX_REUSE.into_iter().filter(|&(_, field)| self.has(field) && self.get(field) != 0) {
            write!(out, " {name}")?;
        }
        for (field, name) in [(Field::Neg, "neg_lo"), (Field::NegHi, "neg_hi")] {
            if self.has_negation_lists() && self.get(field) != 0 {
                list(out, name, self.get(field), sources, 1)?;
            }
        }
        if is_mfma {
            self.optional(out, Field::Cbsz, "cbsz")?;
            self.optional(out, Field::Abid, "abid")?;
        }
        if opcode.is(OpFlags::DGEMM) && self.target.cdna_version() >= 3 && self.get(Field::Blgp) != 0 {
            list(out, "neg", self.get(Field::Blgp), 3, 1)?;
        } else if is_mfma {
            self.optional(out, Field::Blgp, "blgp")?;
        }
        self.optional(out, Field::ByteSel, "byte_sel")?;
        out.write_str(["", " clamp"][self.get(Field::Clamp) as usize])?;
        out.write_str(["", " mul:2", " mul:4", " div:2"][self.get(Field::Omod) as usize])?;
        let selects: [(Field, &str, &[&str]); 4] = [
            (Field::DstSel, "dst_sel", &SDWA_SELECTS),
            (Field::DstUnused, "dst_unused", &SDWA_UNUSED),
            (Field::Src0Sel, "src0_sel", &SDWA_SELECTS),
            (Field::Src1Sel, "src1_sel", &SDWA_SELECTS),
        ];
        for (field, name, values) in selects.into_iter().filter(|select| self.has(select.0)) {
            write!(out, " {name}:{}", values[self.get(field) as usize])?;
        }
        if self.instruction.is_dpp8() {
            list(out, "dpp8", self.get(Field::Dpp8), 8, 3)?;
        } else if self.has(Field::DppCtrl) {
            self.dpp_pattern(out)?;
            write!(out, " row_mask:{:#x} bank_mask:{:#x}", self.get(Field::RowMask), self.get(Field::BankMask))?;
        }
        out.write_str(["", " bound_ctrl:1"][self.get(Field::BoundCtrl) as usize])?;
        out.write_str(["", " fi:1"][self.get(Field::FetchInactive) as usize])
    }

    fn dpp_pattern(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let control = self.get(Field::DppCtrl);
        if let Some((name, _)) = DPP_FIXED_PATTERNS.iter().find(|pattern| pattern.1 == control) {
            return write!(out, " {name}");
        }
        match DPP_ROW_PATTERNS.iter().find(|pattern| pattern.1 == control & !15) {
            Some((_, 0x150)) if self.target.cdna_version() > 1 => write!(out, " row_newbcast:{}", control & 15),
            Some((name, _)) => write!(out, " {name}:{}", control & 15),
            None if control < 0x100 => list(out, "quad_perm", control, 4, 2),
            None => write!(out, " dpp_ctrl:{control:#x}"),
        }
    }
}

impl crate::Opcode {
    /// gfx1250's packed operations on three integers, which have no `neg_lo` or `neg_hi`.
    pub(crate) fn is_packed_without_signs(self) -> bool {
        self.flags().contains(OpFlags::VOP3P | OpFlags::PACKED)
            && self.has_field(Field::OpSelHi)
            && !self.has_field(Field::NegHi)
            && self.operands()[1].value_type == ValueType::PackedI16
    }

    /// How many sources a list such as `op_sel:[0,1]` has an entry for.
    pub(crate) fn listed_sources(self) -> u32 {
        if self.name().starts_with("V_PERMLANE") {
            return 2;
        }
        let source = |slot: &Slot| match *slot {
            Slot::SourceModifiers(source) => Some(u32::from(source)),
            Slot::Value(index) => self.operands()[usize::from(index)].source_index().map(|source| source as u32),
            Slot::Field(_) => None,
        };
        self.slots().iter().filter_map(source).max().map_or(0, |last| last + 1)
    }
}

struct Words<'a, 'b> {
    out: &'a mut Formatter<'b>,
    started: bool,
    separator: &'static str,
}

impl Words<'_, '_> {
    fn add(&mut self, word: fmt::Arguments<'_>) -> fmt::Result {
        let separator = if std::mem::replace(&mut self.started, true) { self.separator } else { "" };
        write!(self.out, "{separator}{word}")
    }
}

/// Prints `count` numbers of `width` bits each, the lowest first.
fn list(out: &mut Formatter<'_>, name: &str, bits: u32, count: u32, width: u32) -> fmt::Result {
    write!(out, " {name}:")?;
    for index in 0..count {
        write!(out, "{}{}", if index == 0 { '[' } else { ',' }, bits >> (index * width) & ((1 << width) - 1))?;
    }
    out.write_str("]")
}

impl Display for Assembly<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let opcode = self.instruction.opcode;
        let Some(encoding) = opcode.encoding(self.target) else {
            return write!(out, "{opcode:?} {:?}", self.instruction.operands());
        };
        out.write_str(encoding.mnemonic())?;
        // LLVM prints both sizes alike, and would read that back as the short one.
        if opcode == crate::Opcode::V_NOP_e64 {
            out.write_str("_e64")?;
        }
        let syntax = encoding.layout().syntax.text();
        let mut has_format = self.has(Field::Format);
        for word in syntax.split_whitespace().filter(|word| !["lds", "gds"].contains(word)) {
            if word.ends_with("en") && std::mem::take(&mut has_format) {
                write!(out, " format:{}", self.get(Field::Format))?;
            }
            out.write_str(" ")?;
            match word.as_bytes() {
                [b'$', b'v', ..] => out.write_str(if self.target.wave_size == 32 { "vcc_lo" } else { "vcc" })?,
                [b'$', b'o', ..] => match self.instruction.modifiers.offset() {
                    offset @ 0.. => write!(out, "{offset:#x}")?,
                    offset => write!(out, "-{:#x}", offset.unsigned_abs())?,
                },
                [b'$', digit, ..] => self.operand(out, usize::from(digit - b'0'))?,
                _ => out.write_str(word.trim_end_matches(','))?,
            }
            out.write_str(if word.ends_with(',') { "," } else { "" })?;
        }
        if has_format {
            write!(out, " format:{}", self.get(Field::Format))?;
        }
        if opcode.is(OpFlags::MEMORY) || self.has(Field::CachePolicy) {
            self.memory_modifiers(out, syntax)?;
        } else if opcode.is(OpFlags::VALU) {
            self.vector_modifiers(out)?;
        } else if let ("", Some(Value::Constant(code @ 1..))) = (syntax, self.instruction.operand(Role::Simm16)) {
            write!(out, " {code}")?;
        }
        let loads_to_lds = syntax.ends_with("lds") && opcode.operation() != Operation::BUFFER_STORE_LDS_DWORD;
        out.write_str(if loads_to_lds { " lds" } else { "" })
    }
}
