//! Calls, and the debug records that older modules write as calls.

use super::attributes::AttributeSite;
use super::{Reader, invalid, unsupported};
use crate::debug::RecordOperand;
use crate::{
    AttributeSet, Bundle, CallSite, CallingConvention, DebugRecord, InlineAsm, Inst, InstData, Opcode, RecordKind,
    Result, Type, TypeKind, Value,
};
use smallvec::{SmallVec, smallvec};

impl Reader<'_> {
    /// Reads what follows the `call` or `tail`. Says false if the call was a debug record.
    pub(super) fn call(&mut self, data: &mut InstData) -> Result<bool> {
        if !data.flags.is_empty() {
            self.expect_word("call")?;
        }
        data.flags |= self.flags(Opcode::Call);
        let (mut calling_convention, mut result_attributes) = (CallingConvention::C, AttributeSet::EMPTY);
        let mut callee_type = Type::PTR;
        if !matches!(self.rest(), [b'<', ..] | [b'i', b'0'..=b'9', ..] | [b'f', b'l', ..] | [b'v', b'o', ..]) {
            calling_convention = self.calling_convention()?;
            result_attributes = self.attributes(AttributeSite::Result)?;
            callee_type = self.address_space()?.map_or(Type::PTR, |space| self.module.types.pointer(space));
        }
        let written_type = self.ty()?;
        if self.rest().starts_with(b"@llvm.dbg.") {
            return self.debug_call().map(|()| false);
        }
        let callee = match self.peek() {
            b'@' => self.global_value(None)?.into(),
            b'a' if self.eat_word("asm") => self.inline_asm()?,
            _ => self.value(callee_type)?,
        };
        let mut sets: SmallVec<[AttributeSet; 16]> = smallvec![AttributeSet::EMPTY, result_attributes];
        let mut argument_types = SmallVec::<[Type; 16]>::new();
        self.expect(b'(')?;
        self.list(b')', |reader| {
            let ty = reader.ty()?;
            argument_types.push(ty);
            sets.push(reader.attributes(AttributeSite::Argument)?);
            match ty {
                Type::METADATA => reader.metadata().map(|node| reader.function.operand_pool.push(node.into())),
                Type::LABEL => Err(invalid(reader.at, "a block cannot be an argument")),
                _ => reader.operand(ty),
            }
        })?;
        sets[0] = self.attributes(AttributeSite::Call)?;
        let bundles = if self.eat(b'[') { self.bundles()? } else { Vec::new() };
        self.function.operand_pool.push(callee);

        let function_type;
        (data.ty, function_type) = match self.module.types.signature(written_type) {
            Some((result, ..)) => (result, written_type),
            None => (written_type, self.call_type(data.position as usize, callee, written_type, &argument_types)?),
        };
        let site =
            CallSite { function_type, calling_convention, attributes: self.module.attributes.intern_list(&sets) };
        data.extra = self.function.add_call_site(site, argument_types.len() as u32, &bundles);
        Ok(true)
    }

    /// The signature that a call spells out. A callee that is not declared yet takes it as its own.
    #[inline]
    fn call_type(&mut self, position: usize, callee: Value, result: Type, parameters: &[Type]) -> Result<Type> {
        let known = callee.as_global().map_or(Type::VOID, |global| self.module[global].value_type);
        if self.module.types.signature(known) == Some((result, parameters, false)) {
            return Ok(known);
        }
        let ty =
            self.checked_type(position, TypeKind::Function { result, parameters: parameters.into(), variadic: false })?;
        if let Some(global) = callee.as_global().filter(|_| known == Type::VOID) {
            self.module[global].value_type = ty;
        }
        Ok(ty)
    }

    pub(super) fn calling_convention(&mut self) -> Result<CallingConvention> {
        let word = self.peek_word();
        if let [b'c', b'c'] | [b'c', b'c', b'0'..=b'9', ..] = word {
            self.advance(2);
            return self.number().map(CallingConvention);
        }
        match self.keyword(CallingConvention::from_name) {
            Some(convention) => Ok(convention),
            None if word.ends_with(b"cc") => {
                Err(unsupported(self.at, format_args!("the calling convention `{}`", word.escape_ascii())))
            }
            None => Ok(CallingConvention::C),
        }
    }

    fn inline_asm(&mut self) -> Result<Value> {
        let (has_side_effects, aligns_stack) = (self.eat_word("sideeffect"), self.eat_word("alignstack"));
        if self.is_at_word("inteldialect") || self.is_at_word("unwind") {
            return Err(unsupported(self.at, format_args!("`{}` assembly", self.peek_word().escape_ascii())));
        }
        let text = self.string_symbol()?;
        self.expect(b',')?;
        let constraints = self.string_symbol()?;
        Ok(self.module.add_inline_asm(InlineAsm { text, constraints, has_side_effects, aligns_stack }).into())
    }

    fn bundles(&mut self) -> Result<Vec<Bundle>> {
        let mut bundles = Vec::new();
        self.list(b']', |reader| {
            let mut bundle = Bundle { tag: reader.string_symbol()?, operand_count: 0 };
            reader.expect(b'(')?;
            reader.list(b')', |reader| reader.typed_operand().map(|_| bundle.operand_count += 1))?;
            bundles.push(bundle);
            Ok(())
        })?;
        Ok(bundles)
    }

    /// `#dbg_value(...)` and its kin.
    pub(super) fn debug_record(&mut self) -> Result<()> {
        if !self.rest().starts_with(b"#dbg_") {
            return Err(self.expected("an instruction"));
        }
        self.at += "#dbg_".len();
        let (kind, operands) = self.record_operands()?;
        self.add_debug_record(kind, &operands);
        Ok(())
    }

    /// `@llvm.dbg.value(...)` and its kin. Its location becomes the record's last operand.
    fn debug_call(&mut self) -> Result<()> {
        self.at += "@llvm.dbg.".len();
        let (kind, mut operands) = self.record_operands()?;
        self.attributes(AttributeSite::Call)?;
        let mut data = InstData::new(Opcode::Call, Type::VOID);
        self.instruction_attachments(&mut data)?;
        operands.extend(data.debug_location.expand().map(RecordOperand::Node));
        self.add_debug_record(kind, &operands);
        Ok(())
    }

    fn add_debug_record(&mut self, kind: Option<RecordKind>, operands: &[RecordOperand]) {
        let before = Inst::from_u32(self.function.insts.len() as u32);
        self.function.debug_records.extend(kind.and_then(|kind| DebugRecord::new(before, kind, operands)));
    }

    fn record_operands(&mut self) -> Result<(Option<RecordKind>, SmallVec<[RecordOperand; 4]>)> {
        let (kind, mut operands) = (RecordKind::from_name(self.word()), SmallVec::new());
        self.expect(b'(')?;
        self.list(b')', |reader| reader.record_operand().map(|operand| operands.push(operand)))?;
        Ok((kind, operands))
    }

    fn record_operand(&mut self) -> Result<RecordOperand> {
        self.eat_word("metadata");
        if self.eat_word("!DIArgList") {
            let mut values = SmallVec::new();
            self.expect(b'(')?;
            self.list(b')', |reader| reader.typed_value().map(|value| values.push(value)))?;
            Ok(RecordOperand::List(values))
        } else if self.peek() == b'!' {
            self.metadata().map(RecordOperand::Node)
        } else {
            self.typed_value().map(RecordOperand::One)
        }
    }

    fn typed_value(&mut self) -> Result<Value> {
        self.typed_operand()?;
        self.function.operand_pool.pop().ok_or_else(|| self.expected("a value"))
    }
}
