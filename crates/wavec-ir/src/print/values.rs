//! Names, types, constants, attributes and metadata.

use super::{Printer, put};
use crate::{
    Attachment, AttributeSet, AttributeValue, Constant, ConstantExpression, Flags, Metadata, MetadataId, Opcode,
    Symbol, Type, TypeKind, Value, ValueKind,
};
use std::fmt::{self, Display, Formatter, Write};

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-$._".contains(&byte)
}

pub(crate) struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => formatter.write_char(byte as char)?,
                _ => write!(formatter, "\\{byte:02X}")?,
            }
        }
        formatter.write_char('"')
    }
}

/// What follows a sigil, quoted where it must be.
pub(super) struct Name<'a>(pub &'a [u8]);

impl Display for Name<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        if self.0.first().is_some_and(|first| !first.is_ascii_digit()) && self.0.iter().all(|&byte| is_plain(byte)) {
            self.0.escape_ascii().fmt(formatter)
        } else {
            Quoted(self.0).fmt(formatter)
        }
    }
}

pub(super) struct MetadataName<'a>(pub &'a str);

impl Display for MetadataName<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        self.0.bytes().enumerate().try_for_each(|(index, byte)| {
            let is_bare = is_plain(byte) && (index > 0 || !byte.is_ascii_digit());
            if is_bare { formatter.write_char(byte as char) } else { write!(formatter, "\\{byte:02X}") }
        })
    }
}

/// Each flag that is written in the usual place, after any that implies it.
const FLAG_WORDS: &[(Flags, &str)] = &[
    (Flags::INBOUNDS.union(Flags::NUSW), "inbounds"),
    (Flags::NUSW, "nusw"),
    (Flags::NUW, "nuw"),
    (Flags::NSW, "nsw"),
    (Flags::EXACT, "exact"),
    (Flags::DISJOINT, "disjoint"),
    (Flags::NNEG, "nneg"),
    (Flags::SAMESIGN, "samesign"),
    (Flags::FAST, "fast"),
    (Flags::REASSOC, "reassoc"),
    (Flags::NNAN, "nnan"),
    (Flags::NINF, "ninf"),
    (Flags::NSZ, "nsz"),
    (Flags::ARCP, "arcp"),
    (Flags::CONTRACT, "contract"),
    (Flags::AFN, "afn"),
    (Flags::WEAK, "weak"),
    (Flags::VOLATILE, "volatile"),
];

impl Printer<'_> {
    pub(super) fn ty(&mut self, ty: Type) {
        match self.module.types[ty] {
            TypeKind::Void => self.put("void"),
            TypeKind::Label => self.put("label"),
            TypeKind::Metadata => self.put("metadata"),
            TypeKind::Token => self.put("token"),
            TypeKind::NamedBarrier => self.put("target(\"amdgcn.named.barrier\", 0)"),
            TypeKind::Half => self.put("half"),
            TypeKind::BFloat => self.put("bfloat"),
            TypeKind::Float => self.put("float"),
            TypeKind::Double => self.put("double"),
            TypeKind::WideFloat(format) => self.put(format.name()),
            TypeKind::Int(bits) => put!(self, "i{bits}"),
            TypeKind::Pointer(0) => self.put("ptr"),
            TypeKind::Pointer(space) => put!(self, "ptr addrspace({space})"),
            TypeKind::Vector { element, length } => {
                put!(self, "<{length} x ");
                self.ty(element);
                self.put(">");
            }
            TypeKind::Array { element, length } => {
                put!(self, "[{length} x ");
                self.ty(element);
                self.put("]");
            }
            TypeKind::Struct { name: Some(name), .. } | TypeKind::Opaque(name) => match &self.module[name] {
                number if number.parse::<u32>().is_ok_and(|parsed| parsed.to_string() == number) => {
                    put!(self, "%{number}")
                }
                name => put!(self, "%{}", Name(name.as_bytes())),
            },
            TypeKind::Struct { ref fields, packed, .. } => self.braces(packed, fields.iter().copied(), Self::ty),
            TypeKind::Function { result, ref parameters, variadic } => {
                self.ty(result);
                self.put(" (");
                self.list(parameters.iter().copied(), Self::ty);
                self.put_if(variadic, if parameters.is_empty() { "..." } else { ", ..." });
                self.put(")");
            }
        }
    }

    pub(super) fn braces<T>(
        &mut self,
        packed: bool,
        items: impl ExactSizeIterator<Item = T>,
        item: impl FnMut(&mut Self, T),
    ) {
        let padding = if items.len() == 0 { "" } else { " " };
        put!(self, "{}{{{padding}", if packed { "<" } else { "" });
        self.list(items, item);
        put!(self, "{padding}}}{}", if packed { ">" } else { "" });
    }

    /// Each flag after a space.
    pub(super) fn flags(&mut self, mut flags: Flags) {
        for &(flag, word) in FLAG_WORDS {
            if flags.contains(flag) {
                flags.remove(flag);
                put!(self, " {word}");
            }
        }
    }

    fn typed_constant(&mut self, value: Value) {
        self.ty(self.module.type_of_constant(value));
        self.put(" ");
        self.value(value);
    }

    pub(super) fn value(&mut self, value: Value) {
        let module = self.module;
        match value.kind() {
            ValueKind::Inst(inst) => put!(self, "%{}", self.locals.insts[inst.index()]),
            ValueKind::Argument(index) => put!(self, "%{}", self.locals.parameters[index as usize]),
            ValueKind::Global(id) if module[id].is_unnamed => put!(self, "@{}", module.name(id)),
            ValueKind::Global(id) => put!(self, "@{}", Name(module.name(id).as_bytes())),
            ValueKind::Constant(id) => self.constant(value, module.constants.ty(id), module.constants.get(id)),
            ValueKind::Metadata(id) => self.metadata(id),
            ValueKind::InlineAsm(id) => {
                let asm = module[id];
                self.put("asm ");
                self.put_if(asm.has_side_effects, "sideeffect ");
                self.put_if(asm.aligns_stack, "alignstack ");
                put!(self, "{}, {}", Quoted(module[asm.text].as_bytes()), Quoted(module[asm.constraints].as_bytes()));
            }
        }
    }

    fn constant(&mut self, value: Value, ty: Type, constant: Constant<'_>) {
        let module = self.module;
        match (constant, &module.types[ty]) {
            (Constant::Int(bit), TypeKind::Int(1)) => put!(self, "{}", bit != 0),
            (Constant::Int(_), _) => put!(self, "{}", module.as_signed(value).unwrap_or_default()),
            (Constant::WideInt(words), TypeKind::WideFloat(format)) => {
                self.put(&format.spell(crate::WideFloat::join(words)))
            }
            (Constant::WideInt(words), _) => self.wide_integer(words, module.types.bits(ty)),
            (Constant::Float(bits), _) => self.float(ty, bits),
            (Constant::Zero, TypeKind::Pointer(_)) => self.put("null"),
            (Constant::Zero, TypeKind::Token) => self.put("none"),
            (Constant::Zero, _) => self.put("zeroinitializer"),
            (Constant::Undef, _) => self.put("undef"),
            (Constant::Poison, _) => self.put("poison"),
            (Constant::Bytes(bytes), _) => put!(self, "c{}", Quoted(bytes)),
            (Constant::Aggregate(members), TypeKind::Struct { packed, .. }) => {
                self.braces(*packed, members.iter().copied(), Self::typed_constant)
            }
            (Constant::Aggregate(members), kind) => {
                let is_number =
                    |element| matches!(module.constants.of(element), Some(Constant::Int(_) | Constant::Float(_)));
                let (open, shown, close) = match kind {
                    TypeKind::Array { .. } => ("[", members, "]"),
                    _ if module.constants.splat_element(value).is_some_and(is_number) => {
                        ("splat (", &members[..1], ")")
                    }
                    _ => ("<", members, ">"),
                };
                self.put(open);
                self.list(shown.iter().copied(), Self::typed_constant);
                self.put(close);
            }
            (Constant::Expression(expression), _) => self.expression(ty, expression),
        }
    }

    fn expression(&mut self, ty: Type, expression: ConstantExpression<'_>) {
        self.put(expression.opcode.name());
        self.flags(expression.flags);
        if expression.in_range != Symbol::EMPTY {
            put!(self, " inrange({})", &self.module[expression.in_range]);
        }
        self.put(" (");
        if expression.opcode == Opcode::GetElementPtr {
            self.ty(expression.source_type);
            self.put(", ");
        }
        self.list(expression.operands.iter().copied(), Self::typed_constant);
        if expression.opcode.is_cast() {
            self.put(" to ");
            self.ty(ty);
        }
        self.put(")");
    }

    fn wide_integer(&mut self, words: &[u64], bits: u32) {
        const GROUP: u128 = 10u128.pow(19);
        let (mut words, top) = (words.to_vec(), words.len() - 1);
        if words[top] >> ((bits - 1) % 64) != 0 {
            words[top] |= u64::MAX << ((bits - 1) % 64);
            let mut carry = true;
            words.iter_mut().for_each(|word| (*word, carry) = (!*word).overflowing_add(carry.into()));
            self.put("-");
        }
        let mut groups = Vec::new();
        while words.iter().any(|&word| word != 0) {
            groups.push(words.iter_mut().rfold(0, |remainder: u128, word| {
                let dividend = remainder << 64 | u128::from(*word);
                *word = (dividend / GROUP) as u64;
                dividend % GROUP
            }));
        }
        put!(self, "{}", groups.pop().unwrap_or(0));
        groups.iter().rev().for_each(|group| put!(self, "{group:019}"));
    }

    fn float(&mut self, ty: Type, bits: u64) {
        let double = match ty {
            Type::HALF => return put!(self, "0xH{bits:04X}"),
            Type::BFLOAT => return put!(self, "0xR{bits:04X}"),
            // A conversion would make a signalling NaN quiet.
            Type::FLOAT if f32::from_bits(bits as u32).is_nan() => {
                bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29
            }
            Type::FLOAT => f64::from(f32::from_bits(bits as u32)).to_bits(),
            _ => bits,
        };
        let decimal = format!("{:.6e}", f64::from_bits(double));
        match decimal.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
            Some((digits, exponent)) if decimal.parse().map(f64::to_bits) == Ok(double) => {
                put!(self, "{digits}e{exponent:+03}")
            }
            _ => put!(self, "0x{double:016X}"),
        }
    }

    /// Each attribute after a space.
    pub(super) fn attributes(&mut self, set: AttributeSet, in_group: bool) {
        let module = self.module;
        for item in module.attributes.items(set) {
            match (&module[item.name], item.value) {
                (name, AttributeValue::Flag) => put!(self, " {name}"),
                (name @ ("align" | "alignstack"), AttributeValue::Int(number)) if in_group => {
                    put!(self, " {name}={number}")
                }
                ("align", AttributeValue::Int(number)) => put!(self, " align {number}"),
                (name, AttributeValue::Int(number)) => put!(self, " {name}({number})"),
                (name, AttributeValue::Arguments(text)) => put!(self, " {name}({})", &module[text]),
                (name, AttributeValue::Type(ty)) => put!(self, " {name}({})", module.type_text(ty)),
                (name, AttributeValue::Range(low, high)) => {
                    put!(self, " {name}(");
                    self.ty(module.type_of_constant(low));
                    self.put(" ");
                    self.list([low, high], |printer, bound| match module.constants.as_int(bound) {
                        Some(bit) if module.type_of_constant(bound) == Type::I1 => put!(printer, "-{bit}"),
                        _ => printer.value(bound),
                    });
                    self.put(")");
                }
                (name, AttributeValue::String(Symbol::EMPTY)) => put!(self, " {}", Quoted(name.as_bytes())),
                (name, AttributeValue::String(value)) => {
                    put!(self, " {}={}", Quoted(name.as_bytes()), Quoted(module[value].as_bytes()))
                }
            }
        }
    }

    pub(super) fn metadata(&mut self, id: MetadataId) {
        match self.module.metadata.number(id) {
            Some(number) => put!(self, "!{number}"),
            None => self.metadata_content(id),
        }
    }

    pub(super) fn metadata_content(&mut self, id: MetadataId) {
        let store = &self.module.metadata;
        self.put_if(store.is_distinct(id), "distinct ");
        match store.get(id) {
            Metadata::Missing => self.put("!{}"),
            Metadata::String(text) => put!(self, "!{}", Quoted(self.module[text].as_bytes())),
            Metadata::Value(value) => self.typed_constant(value),
            Metadata::Specialized(text) => put!(self, "!{}", String::from_utf8_lossy(text).replace("\r\n", "\n")),
            Metadata::Tuple(elements) => {
                self.put("!{");
                self.list(elements, |printer, element| match element.expand() {
                    Some(element) => printer.metadata(element),
                    None => printer.put("null"),
                });
                self.put("}");
            }
        }
    }

    pub(super) fn attachments(&mut self, attachments: &[Attachment], separator: &str) {
        for attachment in attachments {
            put!(self, "{separator}!{} ", MetadataName(self.module.metadata.kind_name(attachment.kind)));
            self.metadata(attachment.node);
        }
    }
}
