//! Prints a function that was read from MIR, keeping all that the passes did not change.

use std::collections::HashSet;
use std::fmt::Write;

use wavec_isa::{OpFlags, Opcode, Reg};

use super::GlobalNames;
use super::inline_asm::explain_asm_flags;
use super::instruction::{Speller, join_line, pc_distance};
use super::notes::{BlockNotes, Notes, SourceLine, VirtualRegister};
use super::print::{block_comments, print_function};
use super::registers::{class_name, parse_class, parse_physical, physical_name, subregister_name};
use super::syntax::{Line, Word};
use crate::{Block, Function, Inst, Operand, RegFlags, Value};

/// The sum of a block's branch probabilities.
const CERTAIN: u64 = 1 << 31;
const FUNCTION_INFO: &str = "machineFunctionInfo";
const WHOLE_WAVE_KEY: &str = "wwmReservedRegs";

pub fn reprint(function: &Function, notes: &Notes<'_>, names: GlobalNames<'_>) -> String {
    if function.blocks.len() != notes.blocks.len() {
        return print_function(function, names);
    }
    let mut printer = Reprinter { function, notes, names, extended: HashSet::new(), text: "---\n".to_owned() };
    for inst in function.insts() {
        let read = notes.source(inst.location).map_or(&[][..], |source| &source.read_as.operands);
        let is_new = |operand: &Operand| !read.iter().any(|old| !old.is_def() && old.overlaps(*operand));
        let extended: Vec<Value> = inst.uses().filter(is_new).filter_map(|operand| printer.whole(operand)).collect();
        printer.extended.extend(extended);
    }
    printer.properties();
    for (index, (block, block_notes)) in function.blocks.iter().zip(&notes.blocks).enumerate() {
        printer.text += if index == 0 { "body:             |\n" } else { "  \n" };
        printer.block_header(index, block, block_notes);
        printer.instructions(block);
    }
    printer.text + "...\n"
}

struct Reprinter<'a> {
    function: &'a Function,
    notes: &'a Notes<'a>,
    names: GlobalNames<'a>,
    /// Virtual registers that have gained a use, so that no `killed` on them can be trusted.
    extended: HashSet<Value>,
    text: String,
}

impl Reprinter<'_> {
    fn whole(&self, operand: Operand) -> Option<Value> {
        let Operand::Virtual { first, .. } = operand else { return None };
        Some(Value(first.0 - u32::from(self.function.values[first.index()].offset)))
    }

    /// Numbered registers are numbered again, without gaps.
    fn register_name(&self, number: usize) -> String {
        let name = self.notes.registers[number].name;
        if name.parse::<u32>().is_ok() { format!("%{number}") } else { format!("%{name}") }
    }

    fn renumbered(&self, text: &str) -> String {
        let mut parts = text.split('%');
        let first = parts.next().unwrap_or("").to_owned();
        parts.fold(first, |text, part| {
            let (name, rest) = part.split_at(part.find(|it: char| !it.is_ascii_digit()).unwrap_or(part.len()));
            let known = self.notes.register_numbers.get(name).map(|&number| self.register_name(number));
            text + &known.unwrap_or(format!("%{name}")) + rest
        })
    }

    /// `machineFunctionInfo` with the whole-wave registers as they are now, if a pass has added any.
    fn changed_function_info(&self) -> Option<String> {
        let (text, registers) = (self.notes.text, &self.function.whole_wave_registers);
        let info = text.properties.get(FUNCTION_INFO).cloned().unwrap_or_default();
        if info.items(WHOLE_WAVE_KEY).count() == registers.len() {
            return None;
        }
        let others = info.children.iter().filter(|child| child.0 != WHOLE_WAVE_KEY);
        let others: String = others.map(|(key, value)| format!("  {key}: {}\n", value.on_one_line())).collect();
        let names = registers.iter().map(|&reg| format!("    - '${}'\n", physical_name(reg, 1, self.function.target)));
        Some(format!("{FUNCTION_INFO}:\n{others}  {WHOLE_WAVE_KEY}:\n{}", names.collect::<String>()))
    }

    fn properties(&mut self) {
        let (text, changed_info) = (self.notes.text, self.changed_function_info());
        let is_kept = |key: &str| key != "body" && (key != FUNCTION_INFO || changed_info.is_none());
        for (key, section) in text.sections.iter().filter(|section| is_kept(&section.0)) {
            if key == "registers" && text.properties.items(key).next().is_some() {
                self.text += "registers:\n";
                for (number, register) in text.properties.items(key).enumerate() {
                    let _ = write!(self.text, "  - {{ id: {number}");
                    let class = self.notes.registers.get(number).map(|it| self.class(it)).unwrap_or_default();
                    for (key, value) in register.children.iter().filter(|child| child.0 != "id") {
                        let items: Vec<&str> = value.children.iter().map(|item| item.1.text.as_str()).collect();
                        let _ = match key.as_str() {
                            "class" => write!(self.text, ", class: {class}"),
                            "flags" => write!(self.text, ", flags: [ {} ]", items.join(", ")),
                            _ => write!(self.text, ", {key}: '{}'", self.renumbered(&value.text)),
                        };
                    }
                    self.text += " }\n";
                }
                continue;
            }
            let lines = section.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
            for line in lines {
                self.text += &if key == "liveins" { self.renumbered(line) } else { line.to_owned() };
                self.text.push('\n');
            }
        }
        self.text.extend(changed_info);
    }

    fn block_header(&mut self, index: usize, block: &Block, notes: &BlockNotes<'_>) {
        let _ = writeln!(self.text, "  bb.{index}{}:", notes.label);
        let start = self.text.len();
        // Whether an unknown opcode falls through is best left to whoever reads this next.
        let is_unsure =
            notes.successors.is_none() && block.insts.last().is_some_and(|last| last.opcode == Opcode::OPAQUE);
        let falls_through = !block.insts.last().is_some_and(|last| last.is(OpFlags::NO_FALLTHROUGH));
        let would_be_guessed = falls_through && index + 1 < self.function.blocks.len();
        if !is_unsure && (!block.successors.is_empty() || would_be_guessed) {
            let given = notes.successors.as_deref().unwrap_or(&[]);
            let weight = |to| given.iter().find(|successor| successor.0 == to).and_then(|successor| successor.1);
            let weights: Vec<u64> = block.successors.iter().map(|&to| weight(to).unwrap_or(0).into()).collect();
            let (sum, count) = (weights.iter().sum::<u64>(), weights.len() as u64);
            let share =
                |weight: u64| (weight * CERTAIN + sum / 2).checked_div(sum).unwrap_or((CERTAIN + count / 2) / count);
            let list = block
                .successors
                .iter()
                .zip(weights)
                .map(|(to, weight)| format!("%bb.{}({:#010x})", to.0, share(weight)));
            let _ = writeln!(self.text, "    successors: {}", list.collect::<Vec<_>>().join(", "));
        }
        if !notes.live_ins.is_empty() {
            let _ = writeln!(self.text, "    liveins: {}", notes.live_ins.join(", "));
        }
        self.text += &block_comments(block);
        if self.text.len() > start && !block.insts.is_empty() {
            self.text += "  \n";
        }
    }

    fn instructions(&mut self, block: &Block) {
        let (mut open_bundle, mut index) = (None, 0);
        for run in block.insts.chunk_by(|a, b| a.location == b.location) {
            let source = self.notes.source(run[0].location);
            // Of the instructions that share a line, one descends from it, and passes added the others.
            let heir = source.and_then(|SourceLine { read_as, .. }| {
                let same_result =
                    |inst: &Inst| inst.defs().next().is_some_and(|def| read_as.defs().next() == Some(def));
                (run.iter().position(|inst| inst == read_as))
                    .or_else(|| run.iter().position(|inst| inst.operation() == read_as.operation()))
                    .or_else(|| run.iter().rposition(same_result))
            });
            let bundle = source.and_then(|source| source.bundle);
            if open_bundle.take_if(|open| Some(*open) != bundle).is_some() {
                self.text += "    }\n";
            }
            for (place, inst) in run.iter().enumerate() {
                let own_source = source.filter(|_| heir == Some(place));
                let line = source.filter(|_| own_source.is_none()).and_then(|served| self.self_move(inst, served));
                let distance = pc_distance(&block.insts[..index], self.function.target);
                let line = line.unwrap_or_else(|| self.line(inst, own_source, distance));
                let can_open = |bundle: &usize| own_source.is_some() || self.notes.bundles[*bundle].is_some();
                let _ = match (open_bundle, bundle.filter(can_open)) {
                    (Some(_), _) => writeln!(self.text, "      {line}"),
                    (None, None) => writeln!(self.text, "    {line}"),
                    (None, Some(bundle)) => {
                        open_bundle = Some(bundle);
                        match &self.notes.bundles[bundle] {
                            Some(header) => {
                                writeln!(self.text, "    {} {{\n      {line}", self.unchanged(header, None))
                            }
                            None => writeln!(self.text, "    {line} {{"),
                        }
                    }
                };
                index += 1;
            }
        }
        self.text += if open_bundle.is_some() { "    }\n" } else { "" };
    }

    /// A move of a VGPR onto itself, put before the instruction that reads it, takes that read's flags.
    fn self_move(&self, inst: &Inst, served: &SourceLine<'_>) -> Option<String> {
        let (Opcode::V_MOV_B32_e32, &[to, from]) = (inst.opcode, &inst.operands[..]) else { return None };
        let is_read = |word: &&Word<'_>| parse_physical(word.body) == from.physical() && !word.is_implicit();
        let read = served.line.words[served.line.defs..].iter().find(is_read).filter(|_| to.overlaps(from))?;
        let dead = if read.has("undef") { "dead " } else { "" };
        Some(format!("{dead}{} = V_MOV_B32_e32 {}, implicit $exec", read.body, self.word(read, false)))
    }

    /// A pass may have moved the register to another bank.
    fn class(&self, register: &VirtualRegister<'_>) -> String {
        let (info, target) = (self.function.values[register.first.index()], self.function.target);
        if parse_class(register.class, target).0 == info.bank {
            register.class.to_owned()
        } else {
            class_name(info.bank, info.dwords, target)
        }
    }

    fn word(&self, word: &Word<'_>, is_result: bool) -> String {
        if let Ok(bits) = word.body.parse::<u64>() {
            return (bits as i64).to_string();
        }
        let Some(&number) =
            self.notes.register_numbers.get(word.body.get(1..).unwrap_or("")).filter(|_| word.is_virtual())
        else {
            return format!("{}{}{}", word.flag_text(), word.body, word.suffix);
        };
        let register = &self.notes.registers[number];
        let word = if self.extended.contains(&register.first) { word.without("killed") } else { *word };
        let mut text = word.flag_text() + &self.register_name(number);
        text += &if word.subregister.is_empty() { String::new() } else { format!(".{}", word.subregister) };

        if !register.class.is_empty()
            && (is_result || !register.is_defined || (!register.is_result && !word.class.is_empty()))
        {
            text += &format!(":{}", self.class(register));
        }
        text + if is_result && word.suffix.is_empty() { register.generic_type } else { word.suffix }
    }

    fn assemble(&self, line: &Line<'_>, opcode: &str, operands: &[String], defs: usize, has_memory: bool) -> String {
        let texts: Vec<&str> = operands.iter().map(String::as_str).chain(line.trailers.iter().copied()).collect();
        let opcode = [&line.flags[..], &[opcode]].concat().join(" ");
        let text = join_line(&texts[..defs], &opcode, &texts[defs..]);
        if has_memory && !line.memory.is_empty() { format!("{text} :: {}", line.memory) } else { text }
    }

    fn unchanged(&self, line: &Line<'_>, inst: Option<&Inst>) -> String {
        let operand =
            |(index, word): (usize, &Word<'_>)| match word.operand.zip(inst).map(|(at, inst)| inst.operands[at]) {
                Some(Operand::Block(block)) => format!("%bb.{}", block.0),
                _ => self.word(word, index < line.defs),
            };
        let mut operands: Vec<String> = line.words.iter().enumerate().map(operand).collect();
        if line.opcode == "INLINEASM" {
            explain_asm_flags(&mut operands);
        }
        self.assemble(line, line.opcode, &operands, line.defs, true)
    }

    fn line(&self, inst: &Inst, source: Option<&SourceLine<'_>>, pc_distance: i64) -> String {
        let has_address = inst.operands.iter().any(|operand| matches!(operand, Operand::Symbol(_)));
        if let Some(source) = source.filter(|it| it.read_as == *inst && (it.pc_distance == pc_distance || !has_address))
        {
            return self.unchanged(&source.line, Some(inst));
        }
        let blank = Line::default();
        let line = source.map_or(&blank, |source| &source.line);
        let speller = Speller { function: self.function, names: self.names, pc_distance };
        let (pieces, defs) = speller.explicit_operands(inst);
        let listed = pieces.iter().filter_map(|piece| piece.0).max().map_or(0, |last| last + 1);
        let further =
            (listed..inst.operands.len()).map(|index| (Some(index), speller.further_operand(inst.operands[index])));
        let spell = |(index, fresh): (Option<usize>, String)| match index {
            Some(index) => self.operand(inst.operands[index], index < defs, source).unwrap_or(fresh),
            None => fresh,
        };
        let implied_defs = inst.opcode.implicit_defs().iter().map(|&reg| self.implied(reg, "implicit-def", line));
        let implied_uses = inst.opcode.implicit_uses().iter().map(|&reg| self.implied(reg, "implicit", line));
        let operands: Vec<String> =
            pieces.into_iter().map(spell).chain(implied_defs).chain(implied_uses).chain(further.map(spell)).collect();
        self.assemble(line, inst.opcode.name(), &operands, defs, inst.is(OpFlags::MEMORY))
    }

    fn implied(&self, reg: Reg, kind: &str, line: &Line<'_>) -> String {
        let target = self.function.target;
        let is_same = |word: &&Word<'_>| {
            (word.has(kind)
                || (kind == "implicit-def" && line.words[..line.defs].iter().any(|def| def.body == word.body)))
                && parse_physical(word.body).is_some_and(|it| it.0 == reg)
        };
        match line.words.iter().find(is_same) {
            Some(word) if word.is_implicit() => self.word(word, false),
            Some(word) => format!("{kind} {}", self.word(&word.without("renamable"), false)),
            None if reg == Reg::FLAT_SCRATCH_LO => format!("{kind} $flat_scr"),
            None => format!(
                "{kind} ${}",
                physical_name(reg, if reg == Reg::VCC_LO { target.mask_dwords() } else { 2 }, target)
            ),
        }
    }

    /// An operand of a changed instruction, where the file has a say in its spelling.
    fn operand(&self, operand: Operand, is_result: bool, source: Option<&SourceLine<'_>>) -> Option<String> {
        let is_same = |source: &SourceLine<'_>, word: &Word<'_>| {
            word.operand.is_some_and(|at| source.read_as.operands[at] == operand)
        };
        let word = source.and_then(|source| source.line.words.iter().find(|word| is_same(source, word)));
        if let Some(word) = word.filter(|_| operand.is_register()) {
            return Some(self.word(word, is_result));
        } else if let Some(text) = self.notes.unknown_operand(self.function, operand) {
            return Some(text.to_owned());
        }
        let (whole, Operand::Virtual { first, dwords, flags }) = (self.whole(operand)?, operand) else { return None };
        let (info, number) = (self.function.values[first.index()], self.notes.register_of(whole));
        let mut text = match (flags.contains(RegFlags::IMPLICIT), operand.is_def()) {
            (true, true) => "implicit-def ",
            (true, false) => "implicit ",
            (false, _) => "",
        }
        .to_owned();
        text += if flags.contains(RegFlags::UNDEF) { "undef " } else { "" };
        text += &number
            .map_or(format!("%{}", self.notes.registers.len() + whole.index()), |number| self.register_name(number));
        text +=
            &if dwords == info.dwords { String::new() } else { format!(".{}", subregister_name(info.offset, dwords)) };
        let register = number.map(|number| &self.notes.registers[number]);
        if is_result || register.is_some_and(|register| !register.is_defined) {
            let class = register.map(|register| self.class(register));
            text += &format!(":{}", class.unwrap_or_else(|| class_name(info.bank, info.dwords, self.function.target)));
        }
        Some(text)
    }
}
