//! Instructions other than calls. Operands go straight into the function's pool.

use super::keywords::{flag_named, opening};
use super::{Reader, invalid, unsupported};
use crate::pool::Span;
use crate::{
    AtomicOp, Flags, Function, Inst, InstData, Lane, MemoryAccess, Opcode, Ordering, Predicate, Result, SyncScope, Type,
};
use smallvec::SmallVec;

const UNSUPPORTED_OPCODES: &[&[u8]] = &[
    b"invoke",
    b"resume",
    b"landingpad",
    b"catchswitch",
    b"catchret",
    b"catchpad",
    b"cleanupret",
    b"cleanuppad",
    b"callbr",
    b"indirectbr",
];

/// The opcode that a word starts, and any flag that the word itself is.
#[inline]
fn opcode_named(word: &[u8]) -> Option<(Opcode, Flags)> {
    let opcode = match word {
        b"musttail" => return Some((Opcode::Call, Flags::MUSTTAIL)),
        b"notail" => return Some((Opcode::Call, Flags::NOTAIL)),
        _ => Opcode::from_name(word)?,
    };
    Some((opcode, Flags::empty()))
}

pub(super) fn predicate_named(opcode: Opcode, word: &[u8]) -> Option<Predicate> {
    let candidates = if opcode == Opcode::FCmp { &Predicate::ALL[..16] } else { &Predicate::ALL[16..] };
    candidates.iter().copied().find(|it| it.name().len() == word.len() && it.name().bytes().eq(word.iter().copied()))
}

impl Reader<'_> {
    #[inline(always)]
    fn opcode(&mut self) -> Option<(Opcode, Flags)> {
        if let Some((opcode, length)) = self.rest().first_chunk().copied().and_then(opening) {
            self.advance(length - 1);
            return Some((opcode, Flags::empty()));
        }
        if self.eat_word("tail") { Some((Opcode::Call, Flags::TAIL)) } else { opcode_named(self.word()) }
    }

    /// Reads an instruction or a debug record, and says whether it ends the block.
    pub(super) fn instruction(&mut self) -> Result<bool> {
        let start = self.at;
        let name = match self.peek() {
            b'%' => {
                let name = self.name()?;
                self.expect(b'=')?;
                Some(name)
            }
            b'#' => return self.debug_record().map(|()| false),
            _ => None,
        };
        let opcode_start = self.at;
        let Some((opcode, tail)) = self.opcode() else { return Err(self.not_an_instruction(opcode_start)) };
        let mut data = InstData::new(opcode, Type::VOID);
        (data.position, data.flags) = (start as u32, tail);
        let first_operand = self.function.operand_pool.len() as u32;
        data.operands.start = first_operand;
        if opcode != Opcode::Call {
            self.operation(&mut data)?;
        } else if !self.call(&mut data)? {
            return Ok(false);
        }
        data.operands = Span { start: first_operand, length: self.function.operand_pool.len() as u32 - first_operand };
        if self.peek() == b',' {
            self.instruction_attachments(&mut data)?;
        }
        if data.ty != Type::VOID {
            if data.ty == Type::LABEL {
                return Err(invalid(start, "an instruction cannot have the type `label`"));
            }
            data.name = self.define(start, name, data.ty, Inst::from_u32(self.function.insts.len() as u32).into())?;
        } else if name.is_some() {
            return Err(invalid(start, "this instruction has no result to name"));
        }
        self.function.insts.push(data);
        Ok(opcode.is_terminator())
    }

    #[cold]
    fn not_an_instruction(&self, position: usize) -> crate::Error {
        let word = self.word_at(position);
        if self.byte_at(position) == b'}' || self.byte_at(position + word.len()) == b':' {
            return invalid(position, "the block before this does not end in `ret`, `br`, `switch` or `unreachable`");
        }
        if UNSUPPORTED_OPCODES.contains(&word) {
            return unsupported(position, format_args!("the instruction `{}`", word.escape_ascii()));
        }
        self.expected_at(position, "an instruction")
    }

    /// The keywords that may follow an opcode. The verifier does not mind one that means nothing there.
    #[inline(always)]
    pub(super) fn flags(&mut self, opcode: Opcode) -> Flags {
        let is_type =
            matches!(self.rest(), [b'<', ..] | [b'i', b'0'..=b'9', ..] | [b'f', b'l', ..] | [b'p' | b'v', ..]);
        if is_type { Flags::empty() } else { self.written_flags(opcode) }
    }

    fn written_flags(&mut self, opcode: Opcode) -> Flags {
        std::iter::from_fn(|| self.keyword(|word| flag_named(word, opcode))).collect()
    }

    #[inline(always)]
    pub(super) fn operand(&mut self, ty: Type) -> Result<()> {
        let value = self.value(ty)?;
        self.function.operand_pool.push(value);
        Ok(())
    }

    pub(super) fn typed_operand(&mut self) -> Result<Type> {
        let ty = self.ty()?;
        if ty == Type::LABEL {
            return Err(invalid(self.at, "a block cannot be an operand here"));
        }
        self.operand(ty)?;
        Ok(ty)
    }

    #[inline(always)]
    fn next_typed_operand(&mut self) -> Result<Type> {
        self.expect(b',')?;
        self.typed_operand()
    }

    /// `TYPE A, B`
    fn operand_pair(&mut self) -> Result<Type> {
        let ty = self.typed_operand()?;
        self.expect(b',')?;
        self.operand(ty)?;
        Ok(ty)
    }

    /// Takes a comma, unless attachments follow it.
    #[inline]
    fn eat_list_comma(&mut self) -> bool {
        let start = self.at;
        if self.eat(b',') && self.peek() != b'!' {
            return true;
        }
        self.at = start;
        false
    }

    fn target(&mut self) -> Result<()> {
        self.expect_word("label")?;
        let block = self.block_reference()?;
        self.function.block_pool.push(block);
        Ok(())
    }

    #[inline(always)]
    fn operation(&mut self, data: &mut InstData) -> Result<()> {
        use Opcode::*;
        let opcode = data.opcode;
        if opcode.is_terminator() {
            return self.terminator(data);
        }
        data.flags = self.flags(opcode);
        data.ty = match opcode {
            _ if opcode.is_integer_binary() || opcode.is_float_binary() => self.operand_pair()?,
            _ if opcode.is_cast() => {
                self.typed_operand()?;
                self.expect_word("to")?;
                self.ty()?
            }
            FNeg | Freeze => self.typed_operand()?,
            ICmp | FCmp => {
                let found = self.keyword(|word| predicate_named(opcode, word));
                data.predicate = found.ok_or_else(|| self.expected("a predicate"))?;
                let ty = self.operand_pair()?;
                self.module.types.with_element(ty, Type::I1)
            }
            Select => {
                self.typed_operand()?;
                self.next_typed_operand()?;
                self.next_typed_operand()?
            }
            Phi => self.phi(data)?,
            ExtractElement => {
                let vector = self.typed_operand()?;
                self.next_typed_operand()?;
                self.module.types.scalar(vector)
            }
            InsertElement => {
                let vector = self.typed_operand()?;
                self.next_typed_operand()?;
                self.next_typed_operand()?;
                vector
            }
            ShuffleVector => self.shuffle(data)?,
            ExtractValue | InsertValue => self.member_access(data)?,
            GetElementPtr => {
                data.set_source_type(self.ty()?);
                let mut result = self.next_typed_operand()?;
                while self.eat_list_comma() {
                    let index = self.typed_operand()?;
                    let types = &mut self.module.types;
                    if types.vector_length(result).is_none() && types.address_space(result).is_some() {
                        result = types.with_element(index, result);
                    }
                }
                result
            }
            Alloca => self.alloca(data)?,
            VaArg => {
                self.typed_operand()?;
                self.expect(b',')?;
                self.ty()?
            }
            _ => self.memory_access(data)?,
        };
        Ok(())
    }

    fn terminator(&mut self, data: &mut InstData) -> Result<()> {
        data.extra = self.function.block_pool.len() as u32;
        match data.opcode {
            Opcode::Ret => {
                let ty = self.ty()?;
                if ty != Type::VOID {
                    self.operand(ty)?;
                }
            }
            Opcode::Br if self.is_at_word("label") => self.target()?,
            Opcode::Br => {
                data.opcode = Opcode::CondBr;
                self.typed_operand()?;
                for _ in 0..2 {
                    self.expect(b',')?;
                    self.target()?;
                }
            }
            Opcode::Switch => {
                self.typed_operand()?;
                self.expect(b',')?;
                self.target()?;
                self.expect(b'[')?;
                while !self.eat(b']') {
                    self.typed_operand()?;
                    self.expect(b',')?;
                    self.target()?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn phi(&mut self, data: &mut InstData) -> Result<Type> {
        let ty = self.ty()?;
        data.extra = self.function.block_pool.len() as u32;
        let mut more = self.peek() == b'[';
        while more {
            self.expect(b'[')?;
            self.operand(ty)?;
            self.expect(b',')?;
            let block = self.block_reference()?;
            self.function.block_pool.push(block);
            self.expect(b']')?;
            more = self.eat_list_comma();
        }
        Ok(ty)
    }

    fn shuffle(&mut self, data: &mut InstData) -> Result<Type> {
        let vector = self.typed_operand()?;
        self.next_typed_operand()?;
        self.expect(b',')?;
        let start = self.at;
        let mask_type = self.ty()?;
        let malformed = || invalid(start, "a shuffle's mask is a vector of `i32` constants");
        let types = &self.module.types;
        let length =
            types.vector_length(mask_type).filter(|_| types.scalar(mask_type) == Type::I32).ok_or_else(malformed)?;
        let mut mask = SmallVec::<[u32; 64]>::new();
        let index = |bits: u64| bits.min(u64::from(Function::UNDEFINED_LANE - 1)) as u32;
        if self.eat(b'<') {
            self.list(b'>', |reader| {
                reader.expect_word("i32")?;
                let is_undefined = reader.eat_word("poison") || reader.eat_word("undef");
                mask.push(if is_undefined { Function::UNDEFINED_LANE } else { index(reader.number()?) });
                Ok(())
            })?;
        } else {
            let whole = self.constant(mask_type)?;
            match self.module.constants.lane(whole, 0) {
                Lane::Undefined => mask.resize(length as usize, Function::UNDEFINED_LANE),
                Lane::Bits(bits) => mask.resize(length as usize, index(bits)),
                Lane::Other(_) => return Err(malformed()),
            }
        }
        if mask.len() != length as usize || self.module.types.vector_length(vector).is_none() {
            return Err(invalid(
                data.position as usize,
                "a shuffle takes two vectors, and a mask as long as its type says",
            ));
        }
        data.extra = self.function.add_indices(&mask);
        Ok(self.module.types.vector(self.module.types.scalar(vector), length))
    }

    fn member_access(&mut self, data: &mut InstData) -> Result<Type> {
        let whole = self.typed_operand()?;
        if data.opcode == Opcode::InsertValue {
            self.next_typed_operand()?;
        }
        let mut indices = SmallVec::<[u32; 4]>::new();
        while self.eat_list_comma() {
            indices.push(self.number()?);
        }
        data.extra = self.function.add_indices(&indices);
        let member = self.module.types.nested_member(whole, &indices);
        let member = member
            .ok_or_else(|| invalid(data.position as usize, format!("`{}` has no such member", self.show(whole))))?;
        Ok(if data.opcode == Opcode::InsertValue { whole } else { member })
    }

    pub(super) fn alignment(&mut self) -> Result<u64> {
        let start = self.at;
        match self.number::<u64>()? {
            align if align.is_power_of_two() && align <= 1 << 32 => Ok(align),
            _ => Err(invalid(start, "an alignment is a power of two, up to 2^32")),
        }
    }

    fn alloca(&mut self, data: &mut InstData) -> Result<Type> {
        if self.is_at_word("inalloca") || self.is_at_word("swifterror") {
            return Err(unsupported(self.at, format_args!("`{}`", self.peek_word().escape_ascii())));
        }
        let ty = self.ty()?;
        data.set_source_type(ty);
        let (mut align, mut space, mut count) = (self.module.types.align(ty), 0, None);
        while self.eat_list_comma() {
            if self.eat_word("align") {
                align = self.alignment()?;
            } else if let Some(given) = self.address_space()? {
                space = given;
            } else {
                let count_type = self.ty()?;
                count = Some(self.value(count_type)?);
            }
        }
        let count = count.unwrap_or_else(|| self.integer(Type::I32, 1));
        self.function.operand_pool.push(count);
        data.memory = MemoryAccess::plain(align);
        Ok(self.module.types.pointer(space))
    }

    fn memory_access(&mut self, data: &mut InstData) -> Result<Type> {
        let opcode = data.opcode;
        let is_atomic = !matches!(opcode, Opcode::Load | Opcode::Store) || self.eat_word("atomic");
        data.flags.set(Flags::WEAK, opcode == Opcode::CmpXchg && self.eat_word("weak"));
        data.flags.set(Flags::VOLATILE, self.eat_word("volatile"));
        let (accessed, result) = match opcode {
            Opcode::Load => {
                let ty = self.ty()?;
                self.next_typed_operand()?;
                (ty, ty)
            }
            Opcode::Store => {
                let ty = self.typed_operand()?;
                self.next_typed_operand()?;
                (ty, Type::VOID)
            }
            Opcode::CmpXchg => {
                self.typed_operand()?;
                let ty = self.next_typed_operand()?;
                self.next_typed_operand()?;
                (ty, self.module.types.structure(&[ty, Type::I1]))
            }
            Opcode::AtomicRmw => {
                data.atomic_op =
                    self.keyword(AtomicOp::from_name).ok_or_else(|| self.expected("an atomic operation"))?;
                self.typed_operand()?;
                let ty = self.next_typed_operand()?;
                (ty, ty)
            }
            _ => (Type::I8, Type::VOID),
        };
        if is_atomic {
            data.memory.scope = self.sync_scope()?;
            data.memory.ordering = self.ordering()?;
            if opcode == Opcode::CmpXchg {
                data.memory.failure_ordering = self.ordering()?;
            }
        }
        let align = if self.eat_list_comma() {
            self.expect_word("align")?;
            self.alignment()?
        } else if is_atomic {
            self.module.types.store_size(accessed).next_power_of_two()
        } else {
            self.module.types.align(accessed)
        };
        data.memory.align_log2 = align.trailing_zeros() as u8;
        Ok(result)
    }

    fn sync_scope(&mut self) -> Result<SyncScope> {
        if !self.eat_word("syncscope") {
            return Ok(SyncScope::System);
        }
        self.expect(b'(')?;
        let (start, name) = (self.at, self.string()?);
        self.expect(b')')?;
        SyncScope::from_name(&name)
            .ok_or_else(|| unsupported(start, format_args!("the scope \"{}\"", name.escape_ascii())))
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.keyword(Ordering::from_name).ok_or_else(|| self.expected("an atomic ordering"))
    }
}
