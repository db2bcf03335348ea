//! Replaces each `INLINEASM` by the instructions that its text spells.
//!
//! Needs physical registers. Later passes see ordinary instructions, so they cover the statement's waits and hazards
//! too. A label starts a new block, and may be used only inside its own statement.

use std::fmt::Write;

use wavec_isa::{Assembler, Instruction, OpFlags, Opcode, RegisterName, Target, Value, ValueType};
use wavec_mir::{AccessFlags, Block, BlockId, Function, Inst, Operand, Operands, RegFlags};

use super::asm_directives::{Line, Preprocessor, in_line};
use crate::{Error, Result};

pub fn expand_inline_asm(function: &mut Function) -> Result<()> {
    if function.inline_asm.is_empty() {
        return Ok(());
    }
    function.known -= super::survey::FINDINGS;
    let mut expander = Expander::new(function.target);
    // For each old block, its first new block and its last, which alone holds the old branches.
    let mut extents = Vec::with_capacity(function.blocks.len());
    for old in std::mem::take(&mut function.blocks) {
        let first = expander.blocks.len();
        expander.blocks.push(Block { loop_depth: old.loop_depth, ..Block::default() });
        for inst in old.insts {
            match (inst.opcode, inst.operands.first()) {
                (Opcode::INLINEASM, Some(&Operand::Imm(index))) => {
                    let asm = &function.inline_asm[index as usize];
                    let (block, earlier) = (expander.blocks.len() - 1, expander.current().insts.len());
                    expander.expand(&inst, &asm.text, function.target).map_err(|error| error.at(asm.position))?;
                    let mut added = expander.blocks[block..].iter().flat_map(|block| &block.insts).skip(earlier);
                    added
                        .try_for_each(|inst| check_operands(function, inst))
                        .map_err(|error| error.at(asm.position))?;
                }
                _ => expander.current().insts.push(inst),
            }
        }
        expander.current().successors = old.successors;
        extents.push((first, expander.blocks.len() - 1));
    }
    function.blocks = expander.blocks;
    let renumber = |block: &mut BlockId| *block = BlockId(extents[block.index()].0 as u32);
    for &(_, last) in &extents {
        let block = &mut function.blocks[last];
        block.successors.iter_mut().for_each(renumber);
        for operand in block.insts.iter_mut().flat_map(|inst| &mut inst.operands) {
            if let Operand::Block(target) = operand {
                renumber(target);
            }
        }
    }
    Ok(())
}

/// The assembler takes each operand by itself, and some are wrong only together.
fn check_operands(function: &Function, inst: &Inst) -> Result<()> {
    wavec_mir::verify_instruction(function, inst)
        .map_err(|problem| Error::invalid(in_line(inst.opcode.mnemonic(function.target).unwrap_or_default(), &problem)))
}

/// Whether a statement, on physical registers, spells instructions that the target has.
pub fn assembles(asm: &Inst, template: &str, target: Target) -> bool {
    let mut expander = Expander::new(target);
    expander.blocks.push(Block::default());
    expander.expand(asm, template, target).is_ok()
}

struct Expander {
    assembler: Assembler,
    preprocessor: Preprocessor,
    blocks: Vec<Block>,
    statements: u32,
}

impl Expander {
    fn new(target: Target) -> Expander {
        let (assembler, preprocessor) = (Assembler::new(target), Preprocessor::default());
        Expander { assembler, preprocessor, blocks: Vec::new(), statements: 0 }
    }

    fn current(&mut self) -> &mut Block {
        let last = self.blocks.len() - 1;
        &mut self.blocks[last]
    }

    fn start_block(&mut self) {
        let next = BlockId(self.blocks.len() as u32);
        let block = self.current();
        if !block.insts.last().is_some_and(|last| last.is(OpFlags::NO_FALLTHROUGH)) {
            block.successors.push(next);
        }
        let loop_depth = block.loop_depth;
        self.blocks.push(Block { loop_depth, ..Block::default() });
    }

    fn add(
        &mut self,
        instruction: &Instruction,
        has_label: bool,
        asm: &Inst,
        text: &str,
        target: Target,
    ) -> Result<()> {
        let mut inst = machine_instruction(instruction, target)
            .filter(|inst| !inst.is(OpFlags::BRANCH | OpFlags::CALL) || has_label)
            .ok_or_else(|| Error::unsupported(in_line(text, "this jump or literal is not supported")))?;
        // Whoever pipelines LDS by hand places the waits for what is loaded into it, as llc expects.
        inst.access.flags.set(AccessFlags::ASYNC, inst.is(OpFlags::DS));
        let ends_block = inst.is(OpFlags::TERMINATOR);
        self.current().insts.push(inst.at(asm.location));
        if ends_block {
            self.start_block();
        }
        Ok(())
    }

    fn expand(&mut self, asm: &Inst, template: &str, target: Target) -> Result<()> {
        self.statements += 1;
        let lines = self.preprocessor.expand(&substitute(template, &asm.operands[1..], self.statements, target)?)?;
        let (mut labels, mut branches) = (Vec::new(), Vec::new());
        for line in &lines {
            match line {
                Line::Label(label) => {
                    self.start_block();
                    labels.push((label.as_str(), self.blocks.len() - 1));
                }
                Line::Instruction(text) => {
                    let assembled = self.assembler.assemble(text);
                    let assembled = assembled.map_err(|error| Error::invalid(in_line(text, &error.to_string())))?;
                    branches.extend(assembled.label.map(|label| (label, self.blocks.len() - 1)));
                    self.add(&assembled.instruction, assembled.label.is_some(), asm, text, target)?;
                }
                Line::Bytes(bytes) => {
                    let mut rest = &bytes[..];
                    while !rest.is_empty() {
                        let text = format!(".byte {:#04x}, ...", rest[0]);
                        let decoded = wavec_isa::decode(rest, target);
                        let (instruction, size) =
                            decoded.map_err(|error| Error::invalid(in_line(&text, &error.to_string())))?;
                        self.add(&instruction, false, asm, &text, target)?;
                        rest = &rest[size..];
                    }
                }
            }
        }
        for (label, block) in branches {
            let target = find_label(label, block, &labels).ok_or_else(|| {
                Error::unsupported(format!("inline assembly branches to `{label}`, which is not in the same statement"))
            })?;
            let block = &mut self.blocks[block];
            if let Some(branch) = block.insts.last_mut() {
                branch.operands[0] = Operand::Block(target);
            }
            if !block.successors.contains(&target) {
                block.successors.push(target);
            }
        }
        // The registers that the statement names count as used, whether or not its text touches them.
        let named = asm.operands.iter().filter(|operand| operand.is_register());
        let operands: Operands = named.map(|it| it.with_flags(RegFlags::IMPLICIT | RegFlags::UNDEF)).collect();
        if !operands.is_empty() {
            self.current().insts.push(Inst::new(Opcode::KILL, &operands).at(asm.location));
        }
        Ok(())
    }
}

/// `1b` is the latest label `1` up to the block `from`, and `1f` the first after it.
fn find_label(name: &str, from: usize, labels: &[(&str, usize)]) -> Option<BlockId> {
    let numeric = |suffix| name.strip_suffix(suffix).filter(|number: &&str| number.parse::<u32>().is_ok());
    let found = match (numeric('b'), numeric('f')) {
        (Some(number), _) => labels.iter().rfind(|label| label.0 == number && label.1 <= from),
        (_, Some(number)) => labels.iter().find(|label| label.0 == number && label.1 > from),
        _ => labels.iter().find(|label| label.0 == name),
    };
    found.map(|label| BlockId(label.1 as u32))
}

/// Fills in `$0`, `${0}`, `${0:c}`, `${0:n}`, `${:uid}` and `$$`.
fn substitute(template: &str, operands: &[Operand], unique: u32, target: Target) -> Result<String> {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('$') {
        text += before;
        let digits = after.find(|character: char| !character.is_ascii_digit()).unwrap_or(after.len());
        let reference;
        (reference, rest) = match after.strip_prefix('{').and_then(|inside| inside.split_once('}')) {
            Some(braced) => braced,
            None => after.split_at(digits + usize::from(after.starts_with('$'))),
        };
        let (number, modifier) = reference.split_once(':').unwrap_or((reference, ""));
        let operand = number.parse().ok().and_then(|index: usize| operands.get(index));
        let _ = match (reference, operand.map(|operand| (operand.physical(), operand.constant())), modifier) {
            ("$", ..) => write!(text, "$"),
            (":uid", ..) => write!(text, "{unique}"),
            (":private", ..) => write!(text, ".L"),
            (":comment", ..) => write!(text, ";"),
            (_, Some((Some((reg, dwords)), _)), "" | "r") => write!(text, "{}", RegisterName { reg, dwords, target }),
            (_, Some((_, Some(bits))), "" | "c") => write!(text, "{}", bits as i64),
            (_, Some((_, Some(bits))), "n") => write!(text, "{}", (bits as i64).wrapping_neg()),
            _ => return Err(Error::invalid(format!("inline assembly has no operand `${reference}`"))),
        };
    }
    Ok(text + rest)
}

/// `None` for the few 64-bit literals that an [`Operand`] cannot hold.
fn machine_instruction(instruction: &Instruction, target: Target) -> Option<Inst> {
    let operands = instruction.opcode.operands().iter().zip(instruction.operands()).map(|(info, value)| {
        let bits = match *value {
            Value::Reg(first) => {
                let operand = Operand::phys(first, info.dwords(target));
                return Some(if info.is_def() { operand.as_def() } else { operand });
            }
            Value::Constant(bits) | Value::Literal64(bits) => bits,
            Value::Literal(literal) => info.value_type.widen_literal(literal),
        };
        match info.value_type {
            ValueType::I64 | ValueType::F64 if bits as u32 == 0 && bits != 0 => {
                Some(Operand::ImmHigh((bits >> 32) as u32))
            }
            ValueType::I64 | ValueType::F64 => i32::try_from(bits as i64).ok().map(Operand::Imm),
            _ => Some(Operand::Imm(bits as i32)),
        }
    });
    let mut inst =
        Inst::new(instruction.opcode, &operands.collect::<Option<Operands>>()?).with_modifiers(instruction.modifiers);
    if inst.keeps_rest_of_result() {
        inst.operands.push(inst.operands[0].with_flags(RegFlags::IMPLICIT));
    }
    Some(inst)
}
