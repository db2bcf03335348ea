//! A function's body, and the names of its values and blocks.
//!
//! A value that is used before its definition gets a placeholder, and every block is known by the order of its first
//! mention. Both are put right in one sweep at the closing brace.

use super::names::Names;
use super::scanner::{Name, is_name_byte};
use super::{Reader, invalid};
use crate::function::BlockData;
use crate::{Block, Function, Inst, LocalName, Parameter, Result, Type, Value};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// Instruction ids from here on are placeholders. The limit on input keeps real ones below.
const FIRST_PLACEHOLDER: u32 = 1 << 28;
/// A number further than this past the last makes the rest of the function use a map.
const LARGEST_GAP: usize = 1 << 16;

#[derive(Clone, Copy)]
struct Slot {
    /// `void` until the name is mentioned.
    ty: Type,
    value: Value,
}

const UNUSED: Slot = Slot { ty: Type::VOID, value: Value::argument(0) };

/// A block, or a value that was used before its definition.
struct Mention {
    position: u32,
    /// A block's id is held as an argument's index.
    definition: Option<Value>,
}

#[derive(Default)]
pub(super) struct Locals {
    numbered: Vec<Slot>,
    sparse: FxHashMap<u32, Slot>,
    named: Names<Slot>,
    mentions: Vec<Mention>,
    next_number: u32,
}

fn mention_of(value: Value) -> Option<usize> {
    Some(value.as_inst()?.as_u32().checked_sub(FIRST_PLACEHOLDER)? as usize)
}

impl Locals {
    /// The value of this number, if it has been mentioned and is of this type.
    #[inline(always)]
    pub fn known_number(&self, number: u32, ty: Type) -> Option<Value> {
        self.numbered.get(number as usize).filter(|slot| slot.ty == ty && ty != Type::VOID).map(|slot| slot.value)
    }

    #[inline(always)]
    pub fn known_name(&self, function: &Function, text: &[u8], ty: Type) -> Option<Value> {
        self.named.get(function, text).filter(|slot| slot.ty == ty && ty != Type::VOID).map(|slot| slot.value)
    }

    #[inline(always)]
    fn slot(&mut self, function: &mut Function, name: &Name<'_>) -> (LocalName, &mut Slot) {
        match *name {
            Name::Number(number) if (number as usize) < self.numbered.len() => {
                (LocalName::NONE, &mut self.numbered[number as usize])
            }
            Name::Number(number) => (LocalName::NONE, self.far_slot(number)),
            Name::Text(ref text) => self.named_slot(function, text),
        }
    }

    #[inline(never)]
    fn named_slot(&mut self, function: &mut Function, text: &[u8]) -> (LocalName, &mut Slot) {
        self.named.entry(function, text, UNUSED)
    }

    #[inline(never)]
    fn far_slot(&mut self, number: u32) -> &mut Slot {
        if self.sparse.is_empty() && number as usize <= self.numbered.len() + LARGEST_GAP {
            self.numbered.resize(number as usize + 128, UNUSED);
            return &mut self.numbered[number as usize];
        }
        self.sparse.entry(number).or_insert(UNUSED)
    }
}

impl<'a> Reader<'a> {
    /// `%name`, of a type that the text has just given.
    #[inline(always)]
    pub(super) fn local_value(&mut self, ty: Type) -> Result<Value> {
        if let Some((number, end)) = self.digits_at(self.at + 1)
            && let Some(value) = u32::try_from(number).ok().and_then(|number| self.locals.known_number(number, ty))
            && !is_name_byte(self.byte_at(end))
        {
            self.resume_at(end);
            return Ok(value);
        }
        self.any_local_value(ty)
    }

    #[inline(never)]
    fn any_local_value(&mut self, ty: Type) -> Result<Value> {
        let start = self.at;
        if ty == Type::VOID {
            return Err(invalid(start, "a value cannot have the type `void`"));
        }
        let placeholder = FIRST_PLACEHOLDER + self.locals.mentions.len() as u32;
        let name = self.name()?;
        let (_, slot) = self.locals.slot(&mut self.function, &name);
        let found = *slot;
        if found.ty == ty {
            return Ok(found.value);
        }
        if found.ty != Type::VOID {
            return Err(self.wrong_type(start, found.ty, ty));
        }
        let value = Inst::from_u32(placeholder).into();
        *slot = Slot { ty, value };
        self.locals.mentions.push(Mention { position: start as u32, definition: None });
        Ok(value)
    }

    #[cold]
    fn wrong_type(&self, position: usize, actual: Type, used_as: Type) -> crate::Error {
        let (name, actual, used_as) = (self.spelling(position), self.show(actual), self.show(used_as));
        invalid(position, format!("`{name}` has the type `{actual}`, but is used as `{used_as}`"))
    }

    /// The sigil and name at a position.
    pub(super) fn spelling(&self, position: usize) -> Cow<'a, str> {
        String::from_utf8_lossy(&self.text[position..self.name_at(position + 1).map_or(position, |(_, end)| end)])
    }

    /// `%name`, as a block that [`body`](Self::body) has yet to renumber.
    #[inline]
    pub(super) fn block_reference(&mut self) -> Result<Block> {
        if self.peek() != b'%' {
            return Err(self.expected("a block's name"));
        }
        Ok(Block::from_u32(mention_of(self.local_value(Type::LABEL)?).unwrap_or_default() as u32))
    }

    /// Gives a name, or else the next number, its meaning.
    #[inline(always)]
    pub(super) fn define(
        &mut self,
        position: usize,
        name: Option<Name<'a>>,
        ty: Type,
        value: Value,
    ) -> Result<LocalName> {
        let name = name.unwrap_or(Name::Number(self.locals.next_number));
        if let Name::Number(number) = name {
            self.locals.next_number = number.wrapping_add(1);
        }
        let stands_for = if ty == Type::LABEL {
            self.locals.mentions.push(Mention { position: position as u32, definition: Some(value) });
            Inst::from_u32(FIRST_PLACEHOLDER + self.locals.mentions.len() as u32 - 1).into()
        } else {
            value
        };
        let (kept, slot) = self.locals.slot(&mut self.function, &name);
        let earlier = std::mem::replace(slot, Slot { ty, value: stands_for });
        if earlier.ty != Type::VOID {
            self.resolve(position, earlier, ty, value)?;
        }
        Ok(kept)
    }

    fn resolve(&mut self, position: usize, earlier: Slot, ty: Type, value: Value) -> Result<()> {
        match mention_of(earlier.value).map(|index| &mut self.locals.mentions[index]) {
            Some(mention @ Mention { definition: None, .. }) => {
                mention.definition = Some(value);
                let used_at = mention.position as usize;
                if earlier.ty == ty { Ok(()) } else { Err(self.wrong_type(used_at, ty, earlier.ty)) }
            }
            _ => Err(invalid(position, "this name or number is already defined in the function")),
        }
    }

    /// Reads from `{` to `}`.
    pub(super) fn body(&mut self, parameters: Vec<(usize, Option<Name<'a>>, Type)>) -> Result<Function> {
        self.expect(b'{')?;
        self.reserve_body();
        for (index, (position, name, ty)) in parameters.into_iter().enumerate() {
            let name = self.define(position, name, ty, Value::argument(index as u32))?;
            self.function.parameters.push(Parameter { ty, name });
        }
        loop {
            self.block()?;
            while self.eat_word("uselistorder") {
                self.skip_line();
            }
            if self.eat(b'}') {
                return self.finish_body();
            }
        }
    }

    /// Sizes the tables from the length of the body's text, so that they seldom move.
    fn reserve_body(&mut self) {
        const BYTES_PER_INSTRUCTION: usize = 40;
        // Structs hold braces too, so this may stop early; that only costs a reallocation.
        let rest = self.rest();
        let end = memchr::memchr_iter(b'}', rest).take(256).find(|&at| at > 0 && rest[at - 1] == b'\n');
        let count = end.unwrap_or(0) / BYTES_PER_INSTRUCTION;
        self.function.insts.reserve(count);
        self.function.operand_pool.reserve(count * 5 / 2);
        self.locals.numbered.reserve(count);
        self.locals.named.restart(count);
    }

    fn block(&mut self) -> Result<()> {
        let (start, mut label) = (self.at, None);
        if let Ok((name, end)) = self.name_at(start)
            && self.byte_at(end) == b':'
        {
            label = Some(name);
            self.resume_at(end + 1);
        }
        let name = self.define(start, label, Type::LABEL, Value::argument(self.function.blocks.len() as u32))?;
        let first = self.function.insts.len() as u32;
        loop {
            self.usual_instructions()?;
            if self.instruction()? {
                break;
            }
        }
        let insts = (first..self.function.insts.len() as u32).map(Inst::from_u32).collect();
        self.function.blocks.push(BlockData { insts, name });
        Ok(())
    }

    fn finish_body(&mut self) -> Result<Function> {
        let (mut function, mentions) = (std::mem::take(&mut self.function), &self.locals.mentions);
        if let Some(mention) = mentions.iter().find(|mention| mention.definition.is_none()) {
            let position = mention.position as usize;
            return Err(invalid(position, format!("`{}` is not defined in this function", self.spelling(position))));
        }
        let recorded = function.debug_records.iter_mut().flat_map(crate::DebugRecord::operands_mut);
        function.operand_pool.iter_mut().chain(recorded).for_each(|operand| {
            if let Some(index) = mention_of(*operand) {
                *operand = mentions[index].definition.unwrap_or(*operand);
            }
        });
        for block in &mut function.block_pool {
            *block = Block::from_u32(mentions[block.index()].definition.and_then(Value::as_argument).unwrap_or(0));
        }
        let locals = &mut self.locals;
        locals.next_number = 0;
        locals.numbered.clear();
        locals.mentions.clear();
        locals.sparse = FxHashMap::default();
        Ok(function)
    }
}
