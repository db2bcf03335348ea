//! Types, typed pointers among them.

use super::scanner::{Name, is_name_byte};
use super::{Reader, invalid, limit, unsupported};
use crate::{Result, Type, TypeKind, WideFloat, limits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const RECENT_VECTORS: usize = 32;
/// The longest usual type, and the two bytes after it.
const GLANCE: usize = 18;

/// A vector type as it was last written.
#[derive(Clone, Copy)]
struct Spelling {
    text: u128,
    mask: u128,
    length: usize,
    ty: Type,
}

impl Default for Spelling {
    fn default() -> Self {
        Self { text: 0, mask: 0, length: 0, ty: Type::VOID }
    }
}

#[inline]
fn leading(ahead: &[u8; GLANCE]) -> u128 {
    u128::from_le_bytes(ahead.as_chunks().0[0])
}

/// Even the shortest vector type has eight bytes.
#[inline]
fn vector_slot(ahead: &[u8; GLANCE]) -> usize {
    ((leading(ahead) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59) as usize % RECENT_VECTORS
}

#[derive(Default)]
pub(super) struct KnownTypes<'a> {
    /// Each name's type, and where its definition's body starts. The type is `None` while that is being read.
    named: FxHashMap<Name<'a>, (Option<Type>, usize)>,
    /// Where the bodies start of the definitions that a name used before its own has had to look ahead at.
    definitions: FxHashMap<Name<'a>, usize>,
    looked_ahead_to: usize,
    recent_vectors: [Spelling; RECENT_VECTORS],
}

impl KnownTypes<'_> {
    /// The usual type that the bytes start with, and its length. The caller must see that it ends there.
    #[inline(never)]
    pub fn at_a_glance(&self, ahead: &[u8; GLANCE]) -> Option<(Type, usize)> {
        Some(match *ahead {
            [b'<', ..] => {
                let Spelling { text, mask, length, ty } = self.recent_vectors[vector_slot(ahead)];
                return (length > 0 && leading(ahead) & mask == text).then_some((ty, length));
            }
            [b'i', b'3', b'2', ..] => (Type::I32, 3),
            [b'i', b'6', b'4', ..] => (Type::I64, 3),
            [b'i', b'1', b'6', ..] => (Type::I16, 3),
            [b'i', b'1', ..] => (Type::I1, 2),
            [b'i', b'8', ..] => (Type::I8, 2),
            [b'f', ..] if ahead.starts_with(b"float") => (Type::FLOAT, 5),
            [b'h', ..] if ahead.starts_with(b"half") => (Type::HALF, 4),
            [b'b', ..] if ahead.starts_with(b"bfloat") => (Type::BFLOAT, 6),
            [b'd', ..] if ahead.starts_with(b"double") => (Type::DOUBLE, 6),
            [b'v', ..] if ahead.starts_with(b"void") => (Type::VOID, 4),
            [b'p', ..] if ahead.starts_with(b"ptr addrspace(") && ahead[15] == b')' => {
                (Type::pointer(ahead[14].wrapping_sub(b'0').into())?, 16)
            }
            [b'p', b't', b'r', ..] => (Type::PTR, 3),
            _ => return None,
        })
    }
}

const UNSUPPORTED_TYPES: &[&[u8]] = &[b"x86_amx", b"x86_mmx"];

fn simple_type(word: &[u8]) -> Option<Type> {
    Some(match word {
        b"void" => Type::VOID,
        b"half" => Type::HALF,
        b"bfloat" => Type::BFLOAT,
        b"float" => Type::FLOAT,
        b"double" => Type::DOUBLE,
        b"label" => Type::LABEL,
        b"metadata" => Type::METADATA,
        b"token" => Type::TOKEN,
        _ => return None,
    })
}

pub(super) fn is_type_word(word: &[u8]) -> bool {
    matches!(word, [b'i', b'0'..=b'9', ..] | b"ptr" | b"target")
        || simple_type(word).is_some()
        || UNSUPPORTED_TYPES.contains(&word)
        || WideFloat::from_name(word).is_some()
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub(super) fn ty(&mut self) -> Result<Type> {
        // The two commonest types, before the commonest operands.
        match self.rest() {
            [b'i', b'3', b'2', b' ', b'%' | b'0'..=b'9', ..] => {
                self.at += 4;
                Ok(Type::I32)
            }
            [b'f', b'l', b'o', b'a', b't', b' ', b'%', ..] => {
                self.at += 6;
                Ok(Type::FLOAT)
            }
            _ => self.usual_type(),
        }
    }

    /// Knows the usual spellings of other types at a glance, where punctuation or a usual operand follows.
    #[inline(never)]
    fn usual_type(&mut self) -> Result<Type> {
        let Some(ahead) = self.rest().first_chunk::<GLANCE>() else { return self.any_type() };
        let Some((ty, length)) = self.types.at_a_glance(ahead) else { return self.any_type() };
        self.at += match ahead[length..] {
            [b',' | b')' | b']', ..] => length,
            [b'\n', ..] if matches!(self.rest()[length..], [_, b' ', b' ', b'%' | b'b'..=b'z', ..]) => length + 3,
            [b' ', b'%' | b'@' | b'-' | b'<' | b'[' | b'0'..=b'9' | b'b'..=b'z', ..] => length + 1,
            _ => return self.any_type(),
        };
        Ok(ty)
    }

    fn any_type(&mut self) -> Result<Type> {
        let ty = match self.peek() {
            b'i' => self.integer_type()?,
            b'p' if self.eat_word("ptr") => {
                let space = self.address_space()?;
                self.module.types.pointer(space.unwrap_or(0))
            }
            b'f' if self.eat_word("float") => Type::FLOAT,
            b'h' if self.eat_word("half") => Type::HALF,
            b'v' if self.eat_word("void") => Type::VOID,
            b'<' => self.nested(Self::vector_or_packed_struct)?,
            _ => self.nested(Self::rare_type)?,
        };
        if matches!(self.peek(), b'*' | b'a' | b'(') { self.type_suffixes(ty) } else { Ok(ty) }
    }

    #[inline]
    fn integer_type(&mut self) -> Result<Type> {
        match self.digits_at(self.at + 1) {
            Some((bits @ 1.., end)) if !is_name_byte(self.byte_at(end)) => {
                if bits > u64::from(limits::INTEGER_WIDTH) {
                    return Err(limit(self.at, format!("an integer type has over {} bits", limits::INTEGER_WIDTH)));
                }
                self.resume_at(end);
                Ok(self.module.types.int(bits as u32))
            }
            _ => Err(self.expected("a type")),
        }
    }

    /// An optional `addrspace(N)`.
    #[inline]
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if let Some((b"addrspace(", [digit @ b'0'..=b'9', b')', ..])) = self.rest().split_first_chunk() {
            self.advance("addrspace(0)".len());
            return Ok(Some(u32::from(digit - b'0')));
        }
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.expect(b'(')?;
        let space = if self.peek() == b'"' {
            let start = self.at;
            match &*self.string()? {
                b"A" => crate::address_space::PRIVATE,
                b"G" => crate::address_space::GLOBAL,
                b"P" => crate::address_space::FLAT,
                _ => return Err(invalid(start, "an address space's name is \"A\", \"G\" or \"P\"")),
            }
        } else {
            self.number()?
        };
        self.expect(b')')?;
        Ok(Some(space))
    }

    fn vector_or_packed_struct(&mut self) -> Result<Type> {
        let start = self.at;
        self.advance(1);
        if self.peek() == b'{' {
            self.at = start;
            return self.struct_body(None);
        }
        if self.peek() == b'v' && self.is_at_word("vscale") {
            return Err(unsupported(start, "a scalable vector"));
        }
        let length: u32 = self.number()?;
        self.expect(b'x')?;
        let element = self.any_type()?;
        let written = self.at + 1 - start;
        self.expect(b'>')?;
        let ty = self.checked_type(start, TypeKind::Vector { element, length })?;
        if let Some(ahead) = self.text[start..].first_chunk().filter(|_| written <= 16) {
            let mask = u128::MAX >> (128 - 8 * written);
            self.types.recent_vectors[vector_slot(ahead)] =
                Spelling { text: leading(ahead) & mask, mask, length: written, ty };
        }
        Ok(ty)
    }

    fn rare_type(&mut self) -> Result<Type> {
        let start = self.at;
        match self.peek() {
            b'{' => self.struct_body(None),
            b'%' => self.named_type(),
            b'[' => {
                self.advance(1);
                let length = self.number()?;
                self.expect(b'x')?;
                let element = self.any_type()?;
                self.expect(b']')?;
                self.checked_type(start, TypeKind::Array { element, length })
            }
            _ => match self.word() {
                b"target" => self.target_type(start),
                word if UNSUPPORTED_TYPES.contains(&word) => {
                    Err(unsupported(start, format_args!("the type `{}`", word.escape_ascii())))
                }
                word if let Some(format) = WideFloat::from_name(word) => {
                    Ok(self.module.types.intern(TypeKind::WideFloat(format)))
                }
                word => simple_type(word).ok_or_else(|| self.expected_at(start, "a type")),
            },
        }
    }

    fn target_type(&mut self, start: usize) -> Result<Type> {
        self.expect(b'(')?;
        let name = self.string()?;
        if *name != *TypeKind::NAMED_BARRIER.as_bytes() || !self.eat(b',') || self.number::<u32>()? != 0 {
            return Err(unsupported(start, format_args!("the type `target(\"{}\")`", name.escape_ascii())));
        }
        self.expect(b')')?;
        Ok(self.module.types.intern(TypeKind::NamedBarrier))
    }

    fn struct_body(&mut self, name: Option<&Name<'_>>) -> Result<Type> {
        let (start, packed) = (self.at, self.eat(b'<'));
        self.expect(b'{')?;
        let mut fields = Vec::new();
        self.list(b'}', |reader| reader.any_type().map(|field| fields.push(field)))?;
        if packed {
            self.expect(b'>')?;
        }
        let name = name.map(|name| self.name_symbol(name));
        self.checked_type(start, TypeKind::Struct { fields: fields.into(), packed, name })
    }

    pub(super) fn checked_type(&mut self, position: usize, kind: TypeKind) -> Result<Type> {
        self.module.types.intern_checked(kind).map_err(|error| error.at(position as u32))
    }

    /// What turns a type into a typed pointer or a function type.
    fn type_suffixes(&mut self, mut ty: Type) -> Result<Type> {
        loop {
            let start = self.at;
            if self.eat(b'*') {
                ty = Type::PTR;
            } else if self.eat(b'(') {
                let (mut parameters, mut variadic) = (SmallVec::<[Type; 8]>::new(), false);
                self.list(b')', |reader| {
                    variadic = reader.eat_ellipsis()?;
                    if !variadic {
                        parameters.push(reader.nested(Self::any_type)?);
                    }
                    Ok(())
                })?;
                ty = self.checked_type(
                    start,
                    TypeKind::Function { result: ty, parameters: parameters[..].into(), variadic },
                )?;
            } else if let Some(space) = self.address_space()? {
                self.expect(b'*')?;
                ty = self.module.types.pointer(space);
            } else {
                return Ok(ty);
            }
        }
    }

    /// Takes the `...` that may end a parameter list.
    pub(super) fn eat_ellipsis(&mut self) -> Result<bool> {
        let found = self.eat_word("...");
        if found && self.peek() != b')' { Err(self.expected("`)`")) } else { Ok(found) }
    }

    fn named_type(&mut self) -> Result<Type> {
        let start = self.at;
        let name = self.name()?;
        // What a typed pointer points to does not matter, and may be the type being defined.
        if self.peek() == b'*' || self.is_at_word("addrspace") {
            return Ok(Type::I8);
        }
        match self.types.named.get(&name) {
            Some(&(Some(ty), _)) => return Ok(ty),
            Some((None, _)) => return Ok(self.opaque_type(&name)),
            None => {}
        }
        let body = self.find_type_definition(&name, start);
        let body = body.ok_or_else(|| invalid(start, format!("`%{name}` is not a defined type")))?;
        let after = std::mem::replace(&mut self.at, body);
        let ty = self.type_body(name)?;
        self.at = after;
        Ok(ty)
    }

    fn opaque_type(&mut self, name: &Name<'_>) -> Type {
        let symbol = self.name_symbol(name);
        self.module.types.intern(TypeKind::Opaque(symbol))
    }

    /// Looks no further than it must, since definitions stand together at the top.
    fn find_type_definition(&mut self, wanted: &Name<'a>, used_at: usize) -> Option<usize> {
        let (saved, mut found) = (self.at, self.types.definitions.get(wanted).copied());
        // The cursor may already be on the next line.
        let mut start = self.types.looked_ahead_to.max(used_at);
        while found.is_none()
            && let Some(line_break) = memchr::memchr2(b'\n', b'\r', &self.text[start..])
        {
            start += line_break + 1;
            self.at = start + self.text[start..].iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
            if self.peek() == b'%'
                && let Ok(name) = self.name()
                && self.eat(b'=')
                && self.eat_word("type")
            {
                found = (name == *wanted).then_some(self.at);
                self.types.definitions.entry(name).or_insert(self.at);
            }
        }
        (self.at, self.types.looked_ahead_to) = (saved, start);
        found
    }

    /// `%name = type ...`
    pub(super) fn type_definition(&mut self) -> Result<()> {
        let start = self.at;
        let name = self.name()?;
        self.expect(b'=')?;
        self.expect_word("type")?;
        if self.types.named.get(&name).is_some_and(|&(_, body)| body != self.at) {
            return Err(invalid(start, format!("the type `%{name}` is defined twice")));
        }
        self.type_body(name).map(drop)
    }

    fn type_body(&mut self, name: Name<'a>) -> Result<Type> {
        let body = self.at;
        self.types.named.entry(name.clone()).or_insert((None, body));
        let is_packed = self.eat(b'<') && self.peek() == b'{';
        self.at = body;
        let ty = if self.eat_word("opaque") {
            self.opaque_type(&name)
        } else if is_packed || self.peek() == b'{' {
            self.struct_body(Some(&name))?
        } else {
            self.any_type()?
        };
        self.types.named.insert(name, (Some(ty), body));
        Ok(ty)
    }

    /// A type as the text form writes it, for messages.
    pub(super) fn show(&self, ty: Type) -> String {
        self.module.type_text(ty)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_type_is_found_before_its_definition_whatever_ends_the_lines() {
        let lines = [
            "%outer = type { %inner, %last }",
            "%inner = type %word",
            "%last = type { i8 }",
            "%word = type { i64 }",
            "@g = external global %outer",
        ];
        for ending in ["\n", "\r\n", "\r"] {
            let module = crate::parse(lines.join(ending).as_bytes()).unwrap();
            assert_eq!(module.types.size(module[module.global_named("g").unwrap()].value_type), 16);
        }
    }
}
