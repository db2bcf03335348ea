//! Functions, variables, aliases and comdats.

use super::attributes::AttributeSite;
use super::scanner::Name;
use super::{Reader, invalid, unsupported};
use crate::{
    AttributeSet, Global, GlobalId, GlobalKind, Linkage, Result, Symbol, Type, TypeKind, UnnamedAddress, Visibility,
};

impl Reader<'_> {
    /// `@name` as an operand, of type `ty` unless it is a callee.
    pub(super) fn global_value(&mut self, ty: Option<Type>) -> Result<GlobalId> {
        let start = self.at;
        let (name, end) = self.name_at(start + 1)?;
        self.resume_at(end);
        let id = self.mention(start, &name, ty.unwrap_or(Type::PTR));
        match ty {
            Some(ty) if ty != self.module[id].ty => Err(self.wrong_global_type(start, self.module[id].ty, ty)),
            _ => Ok(id),
        }
    }

    fn wrong_global_type(&self, position: usize, actual: Type, used_as: Type) -> crate::Error {
        let (name, actual, used_as) = (self.spelling(position), self.show(actual), self.show(used_as));
        invalid(position, format!("`{name}` has the type `{actual}`, but is used as `{used_as}`"))
    }

    /// A global that is mentioned but not yet defined has the kind `Removed`, and the position of that mention.
    fn mention(&mut self, position: usize, name: &Name<'_>, ty: Type) -> GlobalId {
        let (symbol, is_unnamed) = (self.name_symbol(name), matches!(name, Name::Number(_)));
        self.module.find_global(symbol, is_unnamed).unwrap_or_else(|| {
            let mention = Global::new(GlobalKind::Removed, symbol, ty, Type::VOID);
            self.module.mention_global(Global { is_unnamed, position: position as u32, ..mention })
        })
    }

    fn define_global(&mut self, position: usize, name: &Name<'_>, global: Global) -> Result<GlobalId> {
        let id = self.mention(position, name, global.ty);
        let earlier = &self.module[id];
        if earlier.kind != GlobalKind::Removed {
            return Err(invalid(position, format!("`@{name}` is defined twice")));
        }
        if earlier.ty != global.ty {
            return Err(self.wrong_global_type(earlier.position as usize, global.ty, earlier.ty));
        }
        let Global { name, is_unnamed, intrinsic_length, intrinsic, .. } = *earlier;
        self.module[id] = Global { name, is_unnamed, intrinsic_length, intrinsic, ..global };
        self.module.global_order.push(id);
        Ok(id)
    }

    /// Linkage and visibility, and whether the linkage was written.
    fn global_prefix(&mut self, kind: GlobalKind, position: usize) -> (Global, bool) {
        let mut global = Global::new(kind, Symbol::EMPTY, Type::PTR, Type::VOID);
        let linkage = self.keyword(Linkage::from_name);
        global.position = position as u32;
        global.linkage = linkage.unwrap_or(Linkage::External);
        global.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        global.visibility = self.keyword(Visibility::from_name).unwrap_or(Visibility::Default);
        global.dll_storage = ["dllimport", "dllexport"].into_iter().find(|word| self.eat_word(word));
        (global, linkage.is_some())
    }

    fn unnamed_address_and_space(&mut self, global: &mut Global) -> Result<()> {
        global.unnamed_address = self.keyword(UnnamedAddress::from_name).unwrap_or(UnnamedAddress::No);
        let space = self.address_space()?;
        global.ty = self.module.types.pointer(space.unwrap_or(0));
        Ok(())
    }

    pub(super) fn variable_or_alias(&mut self) -> Result<()> {
        let (start, name) = (self.at, self.name()?);
        self.expect(b'=')?;
        let (mut global, has_linkage) = self.global_prefix(GlobalKind::Variable, start);
        self.unnamed_address_and_space(&mut global)?;
        global.externally_initialized = self.eat_word("externally_initialized");
        let keyword_start = self.at;
        match self.word() {
            word @ (b"global" | b"constant") => {
                (global.is_constant, global.value_type) = (word == b"constant", self.ty()?);
                if !(has_linkage && matches!(global.linkage, Linkage::External | Linkage::ExternWeak)) {
                    global.initializer = Some(self.constant(global.value_type)?);
                }
            }
            b"alias" => {
                (global.kind, global.value_type) = (GlobalKind::Alias, self.ty()?);
                self.expect(b',')?;
                let target = self.aliasee()?;
                (global.initializer, global.ty) = (Some(target), self.module.type_of_constant(target));
            }
            word @ (b"thread_local" | b"ifunc") => {
                return Err(unsupported(keyword_start, format_args!("`{}`", word.escape_ascii())));
            }
            _ => return Err(self.expected_at(keyword_start, "`global`, `constant` or `alias`")),
        }
        while self.eat(b',') {
            if self.peek() == b'!' {
                global.attachments.push(self.attachment()?);
            } else if !self.global_property(&name, &mut global)? {
                return Err(self.expected("`align`, `section`, `comdat` or metadata"));
            }
        }
        let attributes = self.attributes(AttributeSite::Call)?;
        global.attributes = self.module.attributes.intern_list(&[attributes]);
        self.define_global(start, &name, global).map(drop)
    }

    /// A cast or `getelementptr` comes without its type here, so the type is looked for inside it.
    fn aliasee(&mut self) -> Result<crate::Value> {
        let start = self.at;
        let Some(opcode) = self.keyword(crate::Opcode::from_name) else { return self.typed_constant() };
        self.flags(opcode);
        self.expect(b'(')?;
        if opcode.is_cast() {
            self.typed_constant()?;
            self.expect_word("to")?;
        } else {
            self.ty()?;
            self.expect(b',')?;
        }
        let ty = self.ty()?;
        self.at = start;
        self.constant(ty)
    }

    fn global_property(&mut self, name: &Name<'_>, global: &mut Global) -> Result<bool> {
        let start = self.at;
        match self.word() {
            b"align" => global.align = Some(self.alignment()?),
            b"section" => global.section = Some(self.string_symbol()?),
            b"comdat" if self.eat(b'(') => {
                let comdat = self.name()?;
                global.comdat = Some(self.name_symbol(&comdat));
                self.expect(b')')?;
            }
            b"comdat" => global.comdat = Some(self.name_symbol(name)),
            word @ (b"partition" | b"code_model") => {
                global.properties.push((self.module.symbols.intern_bytes(word), Some(self.string_symbol()?)))
            }
            word @ (b"no_sanitize_address"
            | b"no_sanitize_hwaddress"
            | b"sanitize_address_dyninit"
            | b"sanitize_memtag") => {
                global.properties.push((self.module.symbols.intern_bytes(word), None));
            }
            word @ (b"gc" | b"prefix" | b"prologue" | b"personality") => {
                return Err(unsupported(start, format_args!("a function with `{}`", word.escape_ascii())));
            }
            _ => self.at = start,
        }
        Ok(self.at != start)
    }

    /// What follows `define` or `declare`.
    pub(super) fn function_entity(&mut self, start: usize, is_definition: bool) -> Result<()> {
        let mut attachments = Vec::new();
        while self.peek() == b'!' {
            attachments.push(self.attachment()?);
        }
        let (mut global, _) = self.global_prefix(GlobalKind::Function, start);
        global.calling_convention = self.calling_convention()?;
        let mut sets = vec![AttributeSet::EMPTY, self.attributes(AttributeSite::Result)?];
        let result = self.ty()?;
        if self.peek() != b'@' {
            return Err(self.expected("the function's name"));
        }
        let (name_start, name) = (self.at, self.name()?);
        let (mut parameters, mut variadic) = (Vec::new(), false);
        self.expect(b'(')?;
        self.list(b')', |reader| {
            variadic = reader.eat_ellipsis()?;
            if !variadic {
                let ty = reader.ty()?;
                sets.push(reader.attributes(AttributeSite::Argument)?);
                parameters.push((reader.at, if reader.peek() == b'%' { Some(reader.name()?) } else { None }, ty));
            }
            Ok(())
        })?;
        let parameter_types = parameters.iter().map(|parameter| parameter.2).collect();
        global.value_type =
            self.checked_type(name_start, TypeKind::Function { result, parameters: parameter_types, variadic })?;
        self.unnamed_address_and_space(&mut global)?;
        sets[0] = self.attributes(if is_definition { AttributeSite::Definition } else { AttributeSite::Call })?;
        global.attributes = self.module.attributes.intern_list(&sets);
        while self.global_property(&name, &mut global)? {}
        while is_definition && self.peek() == b'!' {
            attachments.push(self.attachment()?);
        }
        global.attachments = attachments;
        let id = self.define_global(name_start, &name, global)?;
        if is_definition {
            self.module[id].body = Some(Box::new(self.body(parameters)?));
        }
        Ok(())
    }

    /// `$name = comdat KIND`
    pub(super) fn comdat_definition(&mut self) -> Result<()> {
        let name = self.name()?;
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        let (name, kind) = (self.name_symbol(&name), self.word());
        self.module.comdats.push((name, self.module.symbols.intern_bytes(kind)));
        Ok(())
    }

    /// Declares the intrinsics that were only called.
    pub(super) fn finish_globals(&mut self) -> Result<()> {
        for id in (0..self.module.global_count() as u32).map(GlobalId::from_u32) {
            let global = &mut self.module[id];
            if global.kind != GlobalKind::Removed {
                continue;
            }
            if !global.is_intrinsic() || global.value_type == Type::VOID {
                let position = global.position as usize;
                return Err(invalid(
                    position,
                    format!("`{}` is neither defined nor declared", self.spelling(position)),
                ));
            }
            global.kind = GlobalKind::Function;
            self.module.global_order.push(id);
        }
        Ok(())
    }
}
