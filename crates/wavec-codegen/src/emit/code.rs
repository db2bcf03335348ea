//! Encodes one function.
//!
//! Needs physical registers, and no pseudo instruction but calls, returns and those that stand for no code. Branches
//! are tried short first. If one does not reach, the function is encoded once more, with every branch long that could
//! be out of range were all others long: two passes, where relaxing to a fixed point can take many.

use std::fmt::{Display, Write};

use wavec_ir::{GlobalId, MetadataId, Module};
use wavec_isa::hazard::FAULTY_BRANCH_DWORDS;
use wavec_isa::{
    Counter, Dependency, Erratum, Form, Instruction, Modifiers, OpFlags, Opcode, Operation, ValueType, inline_code,
};
use wavec_isa::{Reg, ShortEncoder, Target, Value, Waits};
use wavec_mir::{BlockId, Function, Inst, Interface, KernelInputs, Location, Operand, SymbolPart};
use wavec_object::RelocationKind;

use super::lines::{Lines, Mark};
use super::resources::{NamedRegisters, Usage};
use super::symbols::{self, Reference};
use crate::abi::convention::SCRATCH_SGPRS;
use crate::module::Program;
use crate::variables::Tracker;
use crate::{Error, Options, Result};

pub(super) const S_NOP: u32 = 0xbf80_0000;
/// The alignment of a kernel's code, and the size of the header that firmware skips when it preloads arguments.
pub(super) const KERNEL_ALIGNMENT: usize = 256;
const SHORT_BRANCH_DWORDS: u32 = i16::MAX as u32;
/// The most that a long branch adds to a short one.
const LONG_BRANCH_BYTES: usize = 44;

/// One function's machine code.
pub struct Code {
    /// Without its instructions.
    pub(super) function: Function,
    pub(super) bytes: Vec<u8>,
    pub(super) references: Vec<Reference>,
    pub(super) lines: Option<Lines>,
    /// Of the variables in LDS that have debug information.
    pub(super) lds_addresses: Vec<(GlobalId, u64)>,
    /// Of this function alone.
    pub(super) usage: Usage,
    /// The body as assembly, if that was asked for.
    pub(super) text: Option<String>,
}

impl Code {
    pub fn new(module: &Module, function: Function, options: &Options, wants_text: bool) -> Result<Code> {
        Code::encode(module, function, None, options, wants_text)
    }

    /// Also says where the source's variables are.
    pub(crate) fn with_variables(
        program: &Program<'_>,
        function: Function,
        tracker: Option<&Tracker>,
        wants_text: bool,
    ) -> Result<Code> {
        let code = Code::encode(program.module, function, tracker, program.options, wants_text)?;
        let has_address = |&id: &GlobalId| Some((id, program.lds.address(id, code.global())?));
        let lds_addresses = program.described_lds.iter().filter_map(has_address).collect();
        Ok(Code { lds_addresses, ..code })
    }

    fn encode(
        module: &Module,
        mut function: Function,
        tracker: Option<&Tracker>,
        options: &Options,
        wants_text: bool,
    ) -> Result<Code> {
        let steps = tracker.map(|_| Tracker::number_final_code(&mut function));
        let range =
            options.branch_range.map_or(SHORT_BRANCH_DWORDS, |range| range.min(SHORT_BRANCH_DWORDS)) as usize * 4;
        let encode = |is_long: Vec<bool>, is_padded| {
            Encoder { is_long, is_padded, ..Encoder::new(module, &function, wants_text) }.run()
        };
        let mut encoder = encode(Vec::new(), Vec::new())?;
        if encoder.branches.iter().any(|branch| {
            encoder.block_starts[branch.to.index()].abs_diff(branch.base) + encoder.most_padding() > range
        }) {
            encoder = encode(encoder.branches_at_risk(range), Vec::new())?;
        }
        while let Some(is_padded) = encoder.with_faulty_branches() {
            encoder = encode(encoder.is_long, is_padded)?;
        }
        encoder.patch_branches();
        let Encoder { bytes, references, marks, usage, text, .. } = encoder;
        let lines = Lines::new(module, &function, &marks, bytes.len() as u32, tracker.zip(steps.as_deref()));
        (function.blocks, function.values) = (Vec::new(), Vec::new());
        Ok(Code { function, bytes, references, lines, lds_addresses: Vec::new(), usage, text })
    }

    pub(super) fn global(&self) -> GlobalId {
        GlobalId::from_u32(self.function.global)
    }

    pub(super) fn alignment(&self, module: &Module) -> usize {
        let least = if self.function.is_kernel() { KERNEL_ALIGNMENT } else { 4 };
        least.max(module[self.global()].align.unwrap_or(1) as usize)
    }
}

/// A distance that is filled in once every block has its place.
struct Branch {
    to: BlockId,
    /// Where the distance counts from.
    base: usize,
    /// Where a long branch's literal is.
    literal: Option<usize>,
}

struct Encoder<'a> {
    module: &'a Module,
    function: &'a Function,
    target: Target,
    short: ShortEncoder,
    /// For each branch in turn. Those past the end are short.
    is_long: Vec<bool>,
    /// Likewise, those that an `s_nop` follows.
    is_padded: Vec<bool>,
    bytes: Vec<u8>,
    block_starts: Vec<usize>,
    branches: Vec<Branch>,
    /// The result of the latest `s_getpc_b64`.
    known_address: usize,
    references: Vec<Reference>,
    marks: Vec<Mark>,
    usage: Usage,
    text: Option<String>,
}

impl<'a> Encoder<'a> {
    fn new(module: &'a Module, function: &'a Function, wants_text: bool) -> Encoder<'a> {
        let count: usize = function.blocks.iter().map(|block| block.insts.len()).sum();
        Encoder {
            module,
            function,
            target: function.target,
            short: ShortEncoder::new(function.target),
            is_long: Vec::new(),
            is_padded: Vec::new(),
            bytes: Vec::with_capacity(count * 8 + KERNEL_ALIGNMENT),
            block_starts: Vec::with_capacity(function.blocks.len()),
            branches: Vec::new(),
            known_address: 0,
            references: Vec::new(),
            marks: Vec::new(),
            usage: Usage::of_frame(function),
            text: wants_text.then(String::new),
        }
    }

    fn run(mut self) -> Result<Encoder<'a>> {
        let function = self.function;
        if let Interface::Kernel(inputs @ KernelInputs { preloaded_dwords: 1.., .. }) = &function.interface
            && self.target.has_feature(wavec_isa::Feature::PreloadFallback)
        {
            self.preload_header(inputs)?;
        }
        let (mut location, mut named) = (Location::NONE, NamedRegisters::new());
        for (index, block) in function.blocks.iter().enumerate() {
            self.block_starts.push(self.bytes.len());
            self.line(format_args!(".LBB{}_{index}:", function.global));
            for inst in &block.insts {
                if inst.location != location && inst.location != Location::NONE && !inst.is(OpFlags::META) {
                    location = inst.location;
                    let (offset, text_offset) =
                        (self.bytes.len() as u32, self.text.as_ref().map_or(0, String::len) as u32);
                    self.marks.push(Mark { offset, text_offset, location: MetadataId::from_u32(location.0) });
                }
                named.add_instruction(inst);
                if self.short_instruction(inst).is_none() {
                    self.instruction(inst)?;
                }
            }
        }
        self.usage.add_registers(&named, self.target);
        Ok(self)
    }

    #[inline]
    fn line(&mut self, line: std::fmt::Arguments<'_>) {
        if let Some(text) = &mut self.text {
            let _ = writeln!(text, "{line}");
        }
    }

    /// Appends an instruction, with `symbol` in the text for its literal or branch target.
    #[inline]
    fn put(&mut self, instruction: &Instruction, symbol: Option<&dyn Display>) -> Result<()> {
        let encoded = wavec_isa::encode(instruction, self.target)
            .map_err(|error| Error::internal(format!("{error}, in `{}`", instruction.display(self.target))))?;
        self.bytes.extend_from_slice(encoded.bytes());
        if self.text.is_some() {
            let assembly = instruction.display(self.target);
            self.line(format_args!("\t{}", symbol.map_or(assembly, |symbol| assembly.with_symbol(symbol))));
        }
        Ok(())
    }

    fn put_plain(&mut self, opcode: Opcode, operands: &[Value]) -> Result<()> {
        self.put(&Instruction::new(opcode, operands.iter().copied(), Modifiers::NONE), None)
    }

    /// Most instructions need no text, and nothing noted of them.
    #[inline(always)]
    fn short_instruction(&mut self, inst: &Inst) -> Option<()> {
        if self.text.is_some() || inst.operation() == Operation::S_GETPC_B64 || inst.is(OpFlags::CALL) {
            return None;
        }
        let value = |operand: Operand| match operand {
            Operand::Physical { first, .. } => Some(Value::Reg(first)),
            other => other.constant().map(Value::Constant),
        };
        self.short.append(&mut self.bytes, (inst.opcode, inst.modifiers), &inst.operands, value)
    }

    #[inline(never)]
    fn instruction(&mut self, inst: &Inst) -> Result<()> {
        let opcode = match inst.opcode {
            Opcode::SI_CALL => Opcode::S_SWAPPC_B64,
            Opcode::SI_TCRETURN => Opcode::S_SETPC_B64,
            opcode if self.target.encodes(opcode) => opcode,
            opcode if opcode.is(OpFlags::META) => return Ok(()),
            opcode => self.target.opcode(opcode.operation(), opcode.form()).unwrap_or(opcode),
        };
        let (mut instruction, mut symbol) = (Instruction::new(opcode, [], inst.modifiers), None);
        for (value, &operand) in instruction.operands_mut().iter_mut().zip(&inst.operands) {
            *value = match operand {
                Operand::Physical { first, .. } => Value::Reg(first),
                Operand::Imm(_) | Operand::ImmHigh(_) => Value::Constant(operand.constant().unwrap_or(0)),
                Operand::Block(to) => return self.branch(opcode, to),
                Operand::Symbol(index) if let Some(bits) = self.function.symbols[index as usize].as_constant() => {
                    match inline_code(bits, ValueType::I64) {
                        Some(_) => Value::Constant(bits),
                        None => Value::Literal64(bits),
                    }
                }
                Operand::Symbol(index) => {
                    symbol = Some(self.function.symbols[index as usize]);
                    Value::Literal(0)
                }
                Operand::Virtual { .. } => return Err(Error::internal(format!("{opcode:?} has a virtual register"))),
            };
        }
        if let Some(symbol) = symbol {
            return self.put_reference(&instruction, symbol);
        }
        self.put(&instruction, None)?;
        if opcode.operation() == Operation::S_GETPC_B64 {
            self.known_address = self.bytes.len();
        }
        Ok(())
    }

    fn put_reference(&mut self, instruction: &Instruction, symbol: wavec_mir::Symbol) -> Result<()> {
        let (kind, suffix) = match symbol.part {
            SymbolPart::RelativeLow => (RelocationKind::Rel32Lo, "rel32@lo"),
            SymbolPart::RelativeHigh => (RelocationKind::Rel32Hi, "rel32@hi"),
            SymbolPart::GotLow => (RelocationKind::GotPcRel32Lo, "gotpcrel32@lo"),
            SymbolPart::GotHigh => (RelocationKind::GotPcRel32Hi, "gotpcrel32@hi"),
        };
        let (global, offset) =
            (GlobalId::from_u32(symbol.global), self.bytes.len() + instruction.opcode.size(self.target));
        let addend = symbol.offset.wrapping_add((offset - self.known_address) as i64);
        self.references.push(Reference { offset: offset as u64, kind, global, addend });
        let name = symbols::name(self.module, global);
        self.put(instruction, Some(&format_args!("{}@{suffix}{addend:+}", symbols::Spelling(&name))))
    }

    fn branch(&mut self, opcode: Opcode, to: BlockId) -> Result<()> {
        if self.is_long.get(self.branches.len()) == Some(&true) {
            return self.long_branch(opcode, to);
        }
        let (function, block) = (self.function.global, to.0);
        self.put(&Instruction::new(opcode, [], Modifiers::NONE), Some(&format_args!(".LBB{function}_{block}")))?;
        self.branches.push(Branch { to, base: self.bytes.len(), literal: None });
        if self.is_padded.get(self.branches.len() - 1) == Some(&true) {
            self.put_plain(Opcode::S_NOP, &[Value::Constant(0)])?;
        }
        Ok(())
    }

    fn most_padding(&self) -> usize {
        if self.target.has_erratum(Erratum::BranchOf63) { 4 * self.branches.len() } else { 0 }
    }

    /// The branches to pad, if any more have the distance that the processor gets wrong. Padding only lengthens them.
    fn with_faulty_branches(&self) -> Option<Vec<bool>> {
        let distance = 4 * usize::from(FAULTY_BRANCH_DWORDS);
        let is_faulty = |it: &Branch| it.literal.is_none() && self.block_starts[it.to.index()] == it.base + distance;
        let must_pad = |(index, branch)| is_faulty(branch) || self.is_padded.get(index) == Some(&true);
        (self.target.has_erratum(Erratum::BranchOf63) && self.branches.iter().any(is_faulty))
            .then(|| self.branches.iter().enumerate().map(must_pad).collect())
    }

    /// Jumps through the reserved SGPRs. SCC may be live, so it rides in the address's lowest bit meanwhile.
    fn long_branch(&mut self, opcode: Opcode, to: BlockId) -> Result<()> {
        let (function, number) = (self.function.global, self.branches.len());
        let (low, high) = (Value::Reg(SCRATCH_SGPRS), Value::Reg(SCRATCH_SGPRS.plus(1)));
        self.usage.sgprs = self.usage.sgprs.max(u32::from(SCRATCH_SGPRS.index()) + 2);
        let skip = if opcode == Opcode::S_BRANCH { None } else { Some(opposite_branch(opcode)?) };
        if let Some(skip) = skip {
            self.put(&Instruction::new(skip, [], Modifiers::NONE), Some(&format_args!(".Lnear{function}_{number}")))?;
        }
        let start = self.bytes.len();
        // A spill's access may have yet to read the reserved SGPRs.
        if self.target.has_erratum(Erratum::AccessThenScalarWrite) {
            let operand = Dependency::NOTHING & !Dependency::VmVsrc.mask();
            self.put_plain(Opcode::S_WAITCNT_DEPCTR, &[Value::Constant(operand.into())])?;
        } else if self.target.encodes(Opcode::S_WAIT_XCNT) {
            self.put_plain(Opcode::S_WAIT_XCNT, &[Value::Constant(0)])?;
        }
        self.put_plain(Opcode::S_GETPC_B64, &[low])?;
        let base = self.bytes.len();
        self.line(format_args!(".Lfar{function}_{number}:"));
        self.wait_for_scalar_write()?;
        let distance = format_args!("(.LBB{function}_{}-.Lfar{function}_{number})&4294967295", to.0);
        self.put(
            &Instruction::new(Opcode::S_ADDC_U32, [low, low, Value::Literal(0)], Modifiers::NONE),
            Some(&distance),
        )?;
        self.branches.push(Branch { to, base, literal: Some(self.bytes.len() - 4) });
        let sign = if to.index() < self.block_starts.len() { u64::MAX } else { 0 };
        self.put_plain(Opcode::S_ADDC_U32, &[high, high, Value::Constant(sign)])?;
        self.wait_for_scalar_write()?;
        self.put_plain(Opcode::S_BITCMP1_B32, &[low, Value::Constant(0)])?;
        self.put_plain(Opcode::S_BITSET0_B32, &[low, Value::Constant(0), low])?;
        self.wait_for_scalar_write()?;
        self.put_plain(Opcode::S_SETPC_B64, &[low])?;
        if skip.is_some() {
            self.line(format_args!(".Lnear{function}_{number}:"));
            self.patch_short_branch(start, self.bytes.len());
        }
        Ok(())
    }

    /// On gfx12 an SGPR that a vector instruction once read is not forwarded from a scalar write.
    fn wait_for_scalar_write(&mut self) -> Result<()> {
        if !self.target.has_erratum(Erratum::SgprReadThenWrite) {
            return Ok(());
        }
        let operand = Dependency::NOTHING & !Dependency::SaSdst.mask();
        self.put_plain(Opcode::S_WAITCNT_DEPCTR, &[Value::Constant(operand.into())])
    }

    fn branches_at_risk(&self, range: usize) -> Vec<bool> {
        let worst =
            |offset: usize| offset + LONG_BRANCH_BYTES * self.branches.partition_point(|other| other.base <= offset);
        self.branches
            .iter()
            .map(|branch| worst(self.block_starts[branch.to.index()]).abs_diff(worst(branch.base)) > range)
            .collect()
    }

    /// `base` is the end of the branch instruction.
    fn patch_short_branch(&mut self, base: usize, to: usize) {
        let dwords = (to as i64 - base as i64) / 4;
        self.bytes[base - 4..base - 2].copy_from_slice(&(dwords as i16).to_le_bytes());
    }

    fn patch_branches(&mut self) {
        for Branch { to, base, literal } in std::mem::take(&mut self.branches) {
            let to = self.block_starts[to.index()];
            match literal {
                Some(at) => self.bytes[at..at + 4].copy_from_slice(&(to.wrapping_sub(base) as u32).to_le_bytes()),
                None => self.patch_short_branch(base, to),
            }
        }
    }

    /// Loads the preloaded arguments, for firmware that does not. Firmware that does starts after this header.
    fn preload_header(&mut self, inputs: &KernelInputs) -> Result<()> {
        let before = 4 * u16::from(inputs.private_segment_buffer)
            + 2 * (u16::from(inputs.dispatch_ptr) + u16::from(inputs.queue_ptr));
        let (first, end) = (u16::from(inputs.pointer_sgprs()), u16::from(inputs.user_sgprs()));
        let loads = [
            (8, Operation::S_LOAD_DWORDX8),
            (4, Operation::S_LOAD_DWORDX4),
            (2, Operation::S_LOAD_DWORDX2),
            (1, Operation::S_LOAD_DWORD),
        ];
        let mut next = first;
        while let Some(&(dwords, operation)) =
            loads.iter().find(|(dwords, _)| next + dwords <= end && next % dwords.min(&4) == 0)
        {
            let opcode =
                self.target.opcode(operation, Form::Imm).ok_or_else(|| Error::internal("there is no scalar load"))?;
            let registers = [next, before].map(|index| Value::Reg(Reg::sgpr(index)));
            self.put(
                &Instruction::new(opcode, registers, Modifiers::NONE.with_offset(4 * i32::from(next - first))),
                None,
            )?;
            next += dwords;
        }
        let mut waits = Waits::NONE;
        waits.require(Counter::Lds, 0);
        self.put_plain(Opcode::S_WAITCNT, &[Value::Constant(waits.packed(self.target).into())])?;
        let function = self.function.global;
        self.put(&Instruction::new(Opcode::S_BRANCH, [], Modifiers::NONE), Some(&format_args!(".LBB{function}_0")))?;
        self.patch_short_branch(self.bytes.len(), KERNEL_ALIGNMENT);
        self.line(format_args!("\t.p2align {}", KERNEL_ALIGNMENT.ilog2()));
        pad(&mut self.bytes, KERNEL_ALIGNMENT, S_NOP);
        Ok(())
    }
}

/// Repeats `word` up to a multiple of `alignment`.
pub(super) fn pad(bytes: &mut Vec<u8>, alignment: usize, word: u32) {
    let count = (bytes.len().next_multiple_of(alignment) - bytes.len()) / 4;
    bytes.extend(std::iter::repeat_n(word.to_le_bytes(), count).flatten());
}

fn opposite_branch(opcode: Opcode) -> Result<Opcode> {
    let pairs = [
        [Opcode::S_CBRANCH_SCC0, Opcode::S_CBRANCH_SCC1],
        [Opcode::S_CBRANCH_VCCZ, Opcode::S_CBRANCH_VCCNZ],
        [Opcode::S_CBRANCH_EXECZ, Opcode::S_CBRANCH_EXECNZ],
    ];
    let pair = pairs.into_iter().find(|pair| pair.contains(&opcode));
    pair.map(|pair| pair[usize::from(pair[0] == opcode)])
        .ok_or_else(|| Error::limit(format!("{opcode:?} cannot reach its target")))
}
