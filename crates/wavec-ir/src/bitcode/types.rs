//! The type table.

use super::codes::types as code;
use super::stream::{BlockHead, Cursor};
use super::{LazyModule, lookup, unsupported};
use crate::{ErrorKind, Result, Symbol, Type, TypeKind, WideFloat};

impl LazyModule<'_> {
    #[inline]
    pub(super) fn ty(&self, number: u64) -> Result<Type> {
        lookup(&self.types, number)?.ok_or_else(|| unsupported("a scalable vector or a target type"))
    }

    pub(super) fn read_types(&mut self, head: BlockHead) -> Result<()> {
        let (mut cursor, mut name) = (self.cursor(head), None);
        while let Some(record) = cursor.next_record()? {
            match record {
                code::COUNT => {}
                code::NAME => name = Some(self.module.symbols.intern_bytes(&cursor.text(0))),
                _ => match self
                    .type_kind(record, &cursor, name.take())
                    .and_then(|kind| self.module.types.intern_checked(kind))
                {
                    Err(error) if error.kind() != ErrorKind::Unsupported => return Err(error),
                    known => self.types.push(known.ok()),
                },
            }
        }
        Ok(())
    }

    fn type_kind(&mut self, record: u32, cursor: &Cursor<'_>, name: Option<Symbol>) -> Result<TypeKind> {
        let narrow = |index| u32::try_from(cursor.at(index)).unwrap_or(u32::MAX);
        let is_named = matches!(record, code::OPAQUE | code::NAMED_STRUCT);
        let name = name.or_else(|| is_named.then(|| self.module.symbols.intern(&self.types.len().to_string())));
        let list = |start| cursor.record.iter().skip(start).map(|&number| self.ty(number)).collect::<Result<_>>();
        Ok(match record {
            code::VOID => TypeKind::Void,
            code::LABEL => TypeKind::Label,
            code::METADATA => TypeKind::Metadata,
            code::TOKEN => TypeKind::Token,
            code::TARGET
                if name.is_some_and(|name| &self.module[name] == TypeKind::NAMED_BARRIER)
                    && cursor.record[..] == [0, 0] =>
            {
                TypeKind::NamedBarrier
            }
            code::HALF => TypeKind::Half,
            code::BFLOAT => TypeKind::BFloat,
            code::FLOAT => TypeKind::Float,
            code::DOUBLE => TypeKind::Double,
            code::X87 => TypeKind::WideFloat(WideFloat::X87),
            code::QUAD => TypeKind::WideFloat(WideFloat::Quad),
            code::DOUBLE_DOUBLE => TypeKind::WideFloat(WideFloat::DoubleDouble),
            code::INTEGER => TypeKind::Int(narrow(0)),
            code::POINTER => TypeKind::Pointer(narrow(0)),
            code::TYPED_POINTER => TypeKind::Pointer(narrow(1)),
            code::ARRAY => TypeKind::Array { length: cursor.at(0), element: self.ty(cursor.at(1))? },
            code::VECTOR if cursor.at(2) == 0 => {
                TypeKind::Vector { length: narrow(0), element: self.ty(cursor.at(1))? }
            }
            code::OPAQUE => TypeKind::Opaque(name.unwrap_or(Symbol::EMPTY)),
            code::STRUCT | code::NAMED_STRUCT => TypeKind::Struct { packed: cursor.at(0) != 0, fields: list(1)?, name },
            code::FUNCTION => {
                TypeKind::Function { variadic: cursor.at(0) != 0, result: self.ty(cursor.at(1))?, parameters: list(2)? }
            }
            _ => return Err(unsupported("this type")),
        })
    }
}
