//! From LLVM's operand order to an [`Inst`].

use wavec_isa::{Field, Modifiers, OpFlags, Opcode, OperandInfo, Reg, Slot, ValueType};

use super::ReadError;
use super::instruction::{ORDERINGS, SCOPE_NUMBERS, SCOPES, SYMBOL_PARTS, is_per_source, source_modifier_bits};
use super::notes::UNKNOWN_GLOBAL;
use super::read::Reader;
use super::registers::{parse_physical, parse_subregister, split_half};
use super::syntax::{Line, Word, split_list, unquoted};
use crate::{Access, AccessFlags, InlineAsm, Inst, Operand, Ordering, RegFlags, Scope, Spaces, Symbol, SymbolPart};

/// The low bits of the flag that leads each group of an `INLINEASM`'s operands.
const ASM_CLOBBER: i64 = 4;

/// LLVM 22's numbers for `sub0`, `sub1` and so on, which an indexed move takes as a plain operand.
const DWORD_SUBREGISTERS: [i32; 32] = [
    3, 11, 21, 31, 41, 51, 61, 71, 81, 91, 101, 111, 121, 131, 141, 151, 161, 171, 180, 189, 198, 207, 216, 225, 234,
    243, 251, 259, 266, 272, 277, 281,
];

impl<'a> Reader<'a, '_> {
    pub fn instruction(&mut self, line: &mut Line<'a>, pc_distance: i64) -> Result<Inst, ReadError> {
        // The 64-bit addresses of old buffer instructions sit where an index and an offset do.
        let relative = || Opcode::from_name(&line.opcode.replace("_ADDR64", "_BOTHEN"));
        let opcode = Opcode::from_name(line.opcode).or_else(relative).unwrap_or(Opcode::OPAQUE);
        line.memory =
            split_list(&line.memory).map(|operand| self.with_address_space(operand)).collect::<Vec<_>>().join(", ");
        let mut inst = Inst::new(opcode, &[]).with_access(access_of(&line.memory));

        let listed = match opcode {
            Opcode::INLINEASM => self.inline_asm(line, &mut inst)?,
            Opcode::ATOMIC_FENCE => {
                inst.access = self.fence(line)?;
                2
            }
            _ if line.words.len() < opcode.slots().len() && !inst.is(OpFlags::VARIADIC) => {
                let message =
                    format!("{} needs {} operands, and has {}", line.opcode, opcode.slots().len(), line.words.len());
                return Err(self.error(line.opcode, message));
            }
            _ => self.listed_operands(line, &mut inst, pc_distance)?,
        };
        let defs = opcode.implicit_defs().iter().map(|&reg| (reg, true));
        let mut implied: Vec<(Reg, bool)> =
            defs.chain(opcode.implicit_uses().iter().map(|&reg| (reg, false))).collect();
        for (index, word) in line.words.iter_mut().enumerate().filter(|it| it.0 >= listed && it.1.operand.is_none()) {
            let key =
                parse_physical(word.body).filter(|_| word.is_implicit()).map(|it| (it.0, word.has("implicit-def")));
            if let Some(found) = implied.iter().position(|known| Some(*known) == key) {
                implied.swap_remove(found);
            } else if word.is_register()
                || word.body.starts_with("%bb.")
                || (inst.is(OpFlags::VARIADIC) && opcode != Opcode::INLINEASM)
            {
                word.operand = Some(inst.operands.len());
                inst.operands.push(self.operand(word, index < line.defs, None, 0)?);
            }
        }
        // An operand never names half a register, so a copy of one is read as the move that it becomes.
        let is_half = |word: &Word<'_>| word.body.starts_with("$vgpr") && split_half(word.body).1.is_some();
        if opcode == Opcode::COPY && line.words[0].body.starts_with("$vgpr") && line.words[..2].iter().any(is_half) {
            inst.opcode = Opcode::V_MOV_B16_t16_e64;
        } else if line.opcode.contains("_INDIRECT_REG_")
            && let Some(last) = inst.operands.get_mut(listed.wrapping_sub(1))
        {
            let offset = DWORD_SUBREGISTERS.iter().position(|&index| *last == Operand::Imm(index));
            // wavec's own moves name no subregister.
            let whole = if *last == Operand::Imm(0) { 0 } else { -1 };
            *last = Operand::Imm(offset.map_or(whole, |offset| offset as i32));
        }
        Ok(inst)
    }

    fn listed_operands(&mut self, line: &mut Line<'a>, inst: &mut Inst, pc_distance: i64) -> Result<usize, ReadError> {
        let opcode = inst.opcode;
        let pc_distance = if opcode == Opcode::SI_PC_ADD_REL_OFFSET { 0 } else { pc_distance };
        let mut halves = Modifiers::NONE;
        for (index, (slot, word)) in opcode.slots().iter().zip(&mut line.words).enumerate() {
            let number = || word.integer().ok_or_else(|| self.error(word.body, "expected a number"));
            match *slot {
                // A call keeps only its return address and its target.
                Slot::Value(value) if inst.is(OpFlags::CALL) && usize::from(value) > opcode.def_count() => {
                    self.note_callee(word.body);
                }
                Slot::Value(value) => {
                    let info = &opcode.operands()[usize::from(value)];
                    let name = if word.is_virtual() { word.subregister } else { word.body };
                    if word.is_register() && split_half(name).1 == Some(true) {
                        let bit = if opcode == Opcode::COPY { 3 * usize::from(index == 0) } else { info.half_bit() };
                        halves = halves.with_bit(Field::OpSel, bit, true);
                    }
                    word.operand = Some(inst.operands.len());
                    inst.operands.push(self.operand(word, index < line.defs, Some(info), pc_distance)?);
                }
                Slot::SourceModifiers(source) => {
                    let bits = number()? as u32;
                    for (_, field, bit) in source_modifier_bits(opcode, source.into()).filter(|it| bits & it.0 != 0) {
                        inst.modifiers = inst.modifiers.with_bit(field, bit, true);
                    }
                }
                Slot::Field(field) if is_per_source(field) => {}
                Slot::Field(Field::Offset) if inst.is(OpFlags::DS) => {
                    inst.modifiers = inst.modifiers.with_offset(number()? as i32 & 0xffff)
                }
                Slot::Field(field) => inst.modifiers = inst.modifiers.with(field, number()? as u32),
            }
        }
        if halves != Modifiers::NONE {
            inst.modifiers =
                inst.modifiers.with(Field::OpSel, inst.modifiers.get(Field::OpSel) | halves.get(Field::OpSel));
        }
        Ok(opcode.slots().len())
    }

    /// A memory operand may leave its address space to the pointer that it names.
    fn with_address_space(&self, operand: &str) -> String {
        let pointer =
            [" from ", " into ", " on "].iter().find_map(|word| operand.split_once(word)).map_or("", |it| it.1);
        let space = match (pointer.strip_prefix("%ir."), pointer.strip_prefix("`ptr addrspace(")) {
            (Some(name), _) => name.split([',', ')', ' ']).next().and_then(self.context.address_space),
            (_, Some(rest)) => rest.split(')').next().and_then(|digits| digits.parse().ok()),
            _ => (pointer.starts_with("%stack.") || pointer.starts_with("%fixed-stack.")).then_some(5),
        };
        match (space, operand.strip_suffix(')')) {
            (Some(space @ 1..), Some(open)) if !operand.contains(", addrspace ") => {
                format!("{open}, addrspace {space})")
            }
            _ => operand.to_owned(),
        }
    }

    fn note_callee(&mut self, word: &str) {
        let global = word.strip_prefix('@').and_then(|name| (self.context.global)(&unquoted(name)));
        self.function.callees.direct.extend(global);
    }

    fn operand(
        &mut self,
        word: &Word<'a>,
        is_def: bool,
        info: Option<&OperandInfo>,
        pc_distance: i64,
    ) -> Result<Operand, ReadError> {
        let mut flags = RegFlags::empty();
        flags.set(RegFlags::DEF, is_def || word.has("def") || word.has("implicit-def"));
        flags.set(RegFlags::IMPLICIT, word.is_implicit());
        flags.set(RegFlags::EARLY_CLOBBER, word.has("early-clobber"));
        flags.set(RegFlags::UNDEF, word.has("undef"));
        if word.is_virtual() {
            let first = self.notes.registers[self.notes.register_numbers[&word.body[1..]]].first;
            let whole = self.function.values[first.index()].dwords;
            let part = match split_half(word.subregister) {
                ("", None) => Some((0, whole)),
                ("", Some(_)) => Some((0, 1)),
                (name, _) => {
                    parse_subregister(name).filter(|part| u16::from(part.0) + u16::from(part.1) <= whole.into())
                }
            };
            let (offset, dwords) = part.ok_or_else(|| self.error(word.subregister, "the register has no such part"))?;
            return Ok(Operand::virt(first.plus(offset), dwords).with_flags(flags));
        } else if let Some((first, dwords)) = parse_physical(split_half(word.body).0)
            && usize::from(first.plus(dwords.into()).0) <= self.function.target.register_numbers()
        {
            return Ok(Operand::phys(first, dwords).with_flags(flags));
        } else if ["$vgpr", "$sgpr", "$agpr"].iter().any(|bank| word.body.starts_with(bank)) {
            return Err(self.error(word.body, format!("there is no register `{}`", word.body)));
        } else if word.body.starts_with("%bb.") {
            return self.block(word.body).map(Operand::Block);
        }
        let is_wide =
            info.is_none_or(|info| matches!(info.value_type, ValueType::I64 | ValueType::F64 | ValueType::Bits));
        Ok(match word.integer().or_else(|| delay_hint(word.body)) {
            Some(value) if value == i64::from(value as i32) || (!is_wide && value >> 32 == 0) => {
                Operand::Imm(value as i32)
            }
            Some(value) if value as u32 == 0 => Operand::ImmHigh((value >> 32) as u32),
            number => {
                let unknown = Symbol { global: UNKNOWN_GLOBAL, part: SymbolPart::RelativeLow, offset: 0 };
                self.notes.symbols.push(word.body);
                let symbol =
                    number.map(Symbol::constant).or_else(|| self.symbol(word.body, pc_distance)).unwrap_or(unknown);
                self.function.new_symbol(symbol)
            }
        })
    }

    fn symbol(&self, text: &str, pc_distance: i64) -> Option<Symbol> {
        let (flag, rest) = text.strip_prefix("target-flags(")?.split_once(')')?;
        let part = SYMBOL_PARTS.iter().find(|known| known.1 == flag)?.0;
        let rest = rest.trim_start().strip_prefix('@')?;
        let (name, offset) = match (rest.rsplit_once(" + "), rest.rsplit_once(" - ")) {
            (Some((name, offset)), _) => (name, offset.parse::<i32>().ok()?.into()),
            (_, Some((name, offset))) => (name, -i64::from(offset.parse::<i32>().ok()?)),
            _ => (rest, 0),
        };
        Some(Symbol { global: (self.context.global)(&unquoted(name))?, part, offset: offset - pc_distance })
    }

    /// Each group of operands is a flag, then as many operands as it counts. Returns where the groups end.
    fn inline_asm(&mut self, line: &mut Line<'a>, inst: &mut Inst) -> Result<usize, ReadError> {
        let text = line.words.first().and_then(|word| word.body.strip_prefix('&'));
        let text = text.ok_or_else(|| self.error(line.opcode, "expected the assembly, as `&\"...\"`"))?;
        inst.operands.push(Operand::Imm(self.function.inline_asm.len() as i32));
        let position = self.error(text, "").position as u32;
        self.function.inline_asm.push(InlineAsm { text: unquoted(text), position });
        line.words[0].operand = Some(0);
        let mut next = 2;
        while let Some(flag) = line.words.get(next).and_then(Word::integer).filter(|flag| flag & 7 != ASM_CLOBBER) {
            if let Some(word) = line.words.get_mut(next + 1) {
                word.operand = Some(inst.operands.len());
                let operand = self.operand(word, false, None, 0)?;
                inst.operands.push(operand.with_flags(operand.flags() - RegFlags::IMPLICIT));
            }
            next += 1 + (flag as usize & 0xffff) / 8;
        }
        Ok(2)
    }

    fn fence(&mut self, line: &Line<'_>) -> Result<Access, ReadError> {
        let number =
            |index: usize| line.words.get(index).and_then(Word::integer).and_then(|it| usize::try_from(it).ok());
        if self.scopes.is_empty() {
            // LLVM numbers the scopes as it meets them.
            let named = self.notes.text.file.split("syncscope(\"").skip(1).filter_map(|rest| rest.split('"').next());
            for name in SCOPE_NUMBERS.into_iter().take(2).chain(named).chain(SCOPE_NUMBERS) {
                if !self.scopes.contains(&name) {
                    self.scopes.push(name);
                }
            }
        }
        let ordering = number(0).and_then(|ordering| ORDERINGS.get(ordering.checked_sub(2).filter(|&it| it >= 2)?));
        match (ordering, number(1).and_then(|scope| self.scopes.get(scope))) {
            (Some(&(ordering, _)), Some(scope)) => {
                Ok(with_scope(Access { ordering, ..Access::plain(Spaces::FLAT) }, scope))
            }
            _ => Err(self.error(line.opcode, "expected the numbers of an ordering and of a scope")),
        }
    }
}

/// An `S_DELAY_ALU`'s operand by its names, such as `.id0_VALU_DEP_1_skip_NEXT_id1_SALU_CYCLE_1`.
fn delay_hint(text: &str) -> Option<i64> {
    let text = text.strip_prefix(".id0_")?;
    let (first, rest) = text.split_once("_skip_").unwrap_or((text, "SAME_id1_NONE"));
    let (skip, second) = rest.split_once("_id1_")?;
    let kinds = [
        ("NONE", 0),
        ("VALU_DEP_", 0),
        ("TRANS32_DEP_", 4),
        ("SALU_CYCLE_", 8),
        ("SAME", 0),
        ("NEXT", 1),
        ("SKIP_", 1),
    ];
    let code = |name: &str| {
        kinds
            .iter()
            .find_map(|(kind, base)| Some(base + i64::from(name.strip_prefix(kind)?.parse::<u8>().unwrap_or(0))))
    };
    Some(code(first)? | code(skip)? << 4 | code(second)? << 7)
}

fn with_scope(mut access: Access, name: &str) -> Access {
    access.flags.set(AccessFlags::ONE_SPACE, name.ends_with("one-as"));
    let scope = SCOPES.iter().find(|known| name.starts_with(known.1)).map(|known| known.0);
    access.scope = scope.unwrap_or(if name.starts_with("cluster") { Scope::Agent } else { Scope::System });
    access
}

/// What an instruction's memory operands say together.
fn access_of(operands: &str) -> Access {
    let mut access = Access::NONE;
    for operand in split_list(operands) {
        let space = operand.rsplit_once("addrspace ").and_then(|it| it.1.split([',', ')']).next());
        access.spaces |= match space {
            None | Some("0") => Spaces::FLAT,
            Some("2" | "3") => Spaces::LDS,
            Some("5") => Spaces::SCRATCH,
            Some(_) => Spaces::GLOBAL,
        };
        for word in operand.trim_start_matches('(').split(' ').take_while(|word| !word.starts_with('(')) {
            match (word, ORDERINGS.iter().find(|known| known.1 == word)) {
                ("volatile", _) => access.flags |= AccessFlags::VOLATILE,
                ("non-temporal", _) => access.flags |= AccessFlags::NONTEMPORAL,
                ("invariant", _) => access.flags |= AccessFlags::INVARIANT,
                (_, Some((Ordering::Acquire, _))) if access.ordering == Ordering::Release => {
                    access.ordering = Ordering::AcquireRelease
                }
                (_, Some(&(ordering, _))) => access.ordering = access.ordering.max(ordering),
                _ => {
                    let scope = word.strip_prefix("syncscope(\"");
                    access = scope.map_or(access, |name| with_scope(access, name.trim_end_matches("\")")));
                }
            }
        }
    }
    access
}
