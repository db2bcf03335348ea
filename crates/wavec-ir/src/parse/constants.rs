//! Operands: local values, globals and constants.

use super::scanner::is_name_byte;
use super::{Reader, invalid, unsupported};
use crate::{Constant, ConstantExpression, Opcode, Result, Type, TypeKind, Value};
use smallvec::SmallVec;

/// Words that start a value, where an attribute could also stand.
pub(super) fn is_value_word(word: &[u8]) -> bool {
    matches!(
        word,
        b"true"
            | b"false"
            | b"null"
            | b"undef"
            | b"poison"
            | b"zeroinitializer"
            | b"none"
            | b"splat"
            | b"c"
            | b"asm"
            | b"inf"
            | b"nan"
            | b"blockaddress"
            | b"dso_local_equivalent"
            | b"no_cfi"
            | b"ptrauth"
            | [b'f' | b'u' | b's', b'0', b'x', ..]
    ) || (word != b"noundef" && Opcode::from_name(word).is_some())
}

impl Reader<'_> {
    #[inline(always)]
    pub(super) fn value(&mut self, ty: Type) -> Result<Value> {
        if self.peek() == b'%' { self.local_value(ty) } else { self.constant(ty) }
    }

    pub(super) fn typed_constant(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<Value> {
        let negative = self.peek() == b'-';
        if let TypeKind::Int(_) = self.module.types[ty]
            && let Some((magnitude, end)) = self.digits_at(self.at + usize::from(negative))
            && let Ok(magnitude) = i64::try_from(magnitude)
            && !is_name_byte(self.byte_at(end))
        {
            self.resume_at(end);
            return Ok(self.integer(ty, if negative { -magnitude } else { magnitude }));
        }
        self.other_constant(ty)
    }

    #[inline]
    pub(super) fn integer(&mut self, ty: Type, value: i64) -> Value {
        self.module.constants.int(&self.module.types, ty, value)
    }

    #[inline(never)]
    fn other_constant(&mut self, ty: Type) -> Result<Value> {
        let (start, types) = (self.at, &self.module.types);
        if matches!(types[ty], TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Function { .. }) {
            return Err(invalid(start, format!("a constant cannot have the type `{}`", self.show(ty))));
        }
        let (is_float, is_integer) = (types.is_float(ty), types.int_width(ty).is_some());
        match self.peek() {
            b'p' if self.eat_word("poison") => Ok(self.module.constants.poison(ty)),
            b'u' if self.eat_word("undef") => Ok(self.module.constants.undef(ty)),
            b'z' if self.eat_word("zeroinitializer") => Ok(self.module.zero(ty)),
            b't' if ty == Type::I1 && self.eat_word("true") => Ok(self.integer(ty, 1)),
            b'f' if ty == Type::I1 && self.eat_word("false") => Ok(self.integer(ty, 0)),
            b'n' if matches!(self.module.types[ty], TypeKind::Pointer(_)) && self.eat_word("null") => {
                Ok(self.module.zero(ty))
            }
            b'n' if ty == Type::TOKEN && self.eat_word("none") => Ok(self.module.zero(ty)),
            b'@' => self.global_value(Some(ty)).map(Value::from),
            // Both stand for the global itself where nothing interposes and nothing checks calls.
            b'd' | b'n' if self.eat_word("dso_local_equivalent") || self.eat_word("no_cfi") => {
                self.global_value(Some(ty)).map(Value::from)
            }
            b'<' | b'[' | b'{' => self.nested(|reader| reader.aggregate(ty)),
            b'c' if self.byte_at(start + 1) == b'"' => self.byte_string(ty),
            b's' if self.eat_word("splat") => self.nested(|reader| reader.splat(start, ty)),
            b'0'..=b'9' | b'-' if is_integer => self.long_integer(ty),
            b'u' | b's' if is_integer && self.byte_at(start + 1) == b'0' => self.long_integer(ty),
            b'a'..=b'z' if let Some(opcode) = self.keyword(Opcode::from_name) => {
                self.nested(|reader| reader.expression(start, opcode, ty))
            }
            _ if is_float => self.float(ty),
            _ if let TypeKind::WideFloat(format) = self.module.types[ty] => {
                let bits = self.keyword(|word| format.parse(word)).ok_or_else(|| self.not_a_constant(start, ty))?;
                Ok(self.module.constants.wide_float(ty, bits))
            }
            _ => Err(match self.peek_word() {
                word @ (b"blockaddress" | b"ptrauth") => unsupported(start, format_args!("`{}`", word.escape_ascii())),
                _ => self.not_a_constant(start, ty),
            }),
        }
    }

    fn float(&mut self, ty: Type) -> Result<Value> {
        let bits = self.float_bits(ty)?;
        Ok(self.module.constants.intern(ty, Constant::Float(bits)))
    }

    fn not_a_constant(&self, position: usize, ty: Type) -> crate::Error {
        self.expected_at(position, &format!("a constant of type `{}`", self.show(ty)))
    }

    /// An integer of any length, decimal or after `u0x` or `s0x`.
    fn long_integer(&mut self, ty: Type) -> Result<Value> {
        let start = self.at;
        let word = self.word();
        let (radix, digits) = match word {
            [b'u' | b's', b'0', b'x', digits @ ..] => (16, digits),
            [b'-', digits @ ..] | digits => (10, digits),
        };
        if digits.is_empty() {
            return Err(self.not_a_constant(start, ty));
        }
        let mut words = vec![0u64; self.module.types.bits(ty).div_ceil(64) as usize];
        for &digit in digits {
            let mut carry = u128::from((digit as char).to_digit(radix).ok_or_else(|| self.not_a_constant(start, ty))?);
            for word in &mut words {
                carry += u128::from(*word) * u128::from(radix);
                *word = carry as u64;
                carry >>= 64;
            }
        }
        if word[0] == b'-' {
            let mut carry = true;
            words.iter_mut().for_each(|word| (*word, carry) = (!*word).overflowing_add(carry.into()));
        } else if word[0] == b's'
            && let Some(top) = words.iter().rposition(|&word| word != 0)
        {
            // The highest bit that is set is the sign.
            words[top] |= u64::MAX << words[top].ilog2();
            words[top + 1..].fill(u64::MAX);
        }
        Ok(self.module.constants.wide_int(&self.module.types, ty, &words, false))
    }

    fn byte_string(&mut self, ty: Type) -> Result<Value> {
        let start = self.at;
        self.at += 1;
        let bytes = self.string()?;
        if self.module.types[ty] != (TypeKind::Array { element: Type::I8, length: bytes.len() as u64 }) {
            return Err(invalid(start, format!("this string of {} bytes is not a `{}`", bytes.len(), self.show(ty))));
        }
        Ok(self.module.constants.bytes(ty, &bytes))
    }

    fn member(&mut self, expected: Type) -> Result<Value> {
        let start = self.at;
        if self.ty()? != expected {
            return Err(self.expected_at(start, &format!("a member of type `{}`", self.show(expected))));
        }
        self.constant(expected)
    }

    fn splat(&mut self, start: usize, ty: Type) -> Result<Value> {
        let TypeKind::Vector { element, .. } = self.module.types[ty] else {
            return Err(self.not_a_constant(start, ty));
        };
        self.expect(b'(')?;
        let element = self.member(element)?;
        self.expect(b')')?;
        Ok(self.module.constants.splat(&self.module.types, ty, element))
    }

    fn aggregate(&mut self, ty: Type) -> Result<Value> {
        let start = self.at;
        let (open, close, packed) = match self.module.types[ty] {
            TypeKind::Vector { .. } => (b'<', b'>', false),
            TypeKind::Array { .. } => (b'[', b']', false),
            TypeKind::Struct { packed, .. } => (b'{', b'}', packed),
            _ => return Err(self.not_a_constant(start, ty)),
        };
        if (packed && !self.eat(b'<')) || !self.eat(open) {
            return Err(self.not_a_constant(start, ty));
        }
        let (count, mut members) = (self.module.types.member_count(ty), SmallVec::<[Value; 16]>::new());
        let miscounted = |reader: &Self| invalid(start, format!("a `{}` has {count} members", reader.show(ty)));
        self.list(close, |reader| {
            let expected = reader.module.types.member(ty, members.len() as u64).ok_or_else(|| miscounted(reader))?;
            reader.member(expected).map(|member| members.push(member))
        })?;
        if packed {
            self.expect(b'>')?;
        }
        if members.len() as u64 != count {
            return Err(miscounted(self));
        }
        Ok(self.module.constants.aggregate(&self.module.types, ty, &members))
    }

    fn expression(&mut self, start: usize, opcode: Opcode, ty: Type) -> Result<Value> {
        if !(opcode.is_cast() || opcode.is_integer_binary() || opcode == Opcode::GetElementPtr) {
            return Err(unsupported(start, format_args!("`{}` in a constant", opcode.name())));
        }
        let flags = self.flags(opcode);
        let mut in_range = crate::Symbol::EMPTY;
        if self.eat_word("inrange") && self.peek() == b'(' {
            let end = self.parentheses_end(self.at)?;
            in_range = self.module.symbols.intern_bytes(&self.text[self.at + 1..end - 1]);
            self.resume_at(end);
        }
        self.expect(b'(')?;
        let (mut source_type, mut operands) = (Type::VOID, SmallVec::<[Value; 4]>::new());
        if opcode == Opcode::GetElementPtr {
            source_type = self.ty()?;
            self.expect(b',')?;
        }
        if opcode.is_cast() {
            operands.push(self.typed_constant()?);
            self.expect_word("to")?;
            if self.ty()? != ty {
                return Err(self.not_a_constant(start, ty));
            }
            self.expect(b')')?;
        } else {
            self.list(b')', |reader| {
                reader.eat_word("inrange");
                reader.typed_constant().map(|operand| operands.push(operand))
            })?;
        }
        if opcode == Opcode::BitCast && self.module.type_of_constant(operands[0]) == ty {
            return Ok(operands[0]);
        }
        let expression = ConstantExpression { opcode, flags, source_type, in_range, operands: &operands };
        crate::verify::expression(&self.module, ty, &expression).map_err(|error| error.at(start as u32))?;
        Ok(self.module.constants.intern(ty, Constant::Expression(expression)))
    }
}
