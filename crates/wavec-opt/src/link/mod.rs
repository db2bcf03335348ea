//! Copies from libraries the definitions that a module needs, and only those.
//!
//! What is copied becomes internal to the module, so that it can be inlined and dropped. Its debug information and its
//! aliasing metadata stay behind.

mod library_maths;
mod merge;
pub mod rocm;

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use wavec_ir::{
    Attachment, Attribute, AttributeList, AttributeSet, AttributeValue, Bundle, CallSite, Constant, ConstantExpression,
    DebugRecord, Error, ErrorKind, Expression, Function, Global, GlobalId, InlineAsm, LazyModule, Linkage, Metadata,
    MetadataId, Module, Opcode, Result, Symbol, Type, TypeKind, Value, ValueKind, Visibility,
};

use self::library_maths::call_library;
pub use self::merge::merge;

/// Attachments whose nodes are small trees with no identity.
const KEPT_ATTACHMENTS: &[&str] = &["range", "fpmath", "invariant.load", "nontemporal", "mmra", "noalias.addrspace"];

pub type Library<'a> = Cow<'a, LazyModule<'a>>;

/// Gives each of the module's declarations the first definition that a library has for it.
///
/// An error comes with the index of the library at fault. One that is borrowed is copied only if it has to be decoded.
pub fn link(module: &mut Module, libraries: &mut [Library<'_>]) -> std::result::Result<(), (usize, Error)> {
    let mut maps: Vec<Maps> = libraries.iter().map(|_| Maps::default()).collect();
    define_declarations(module, libraries, &mut maps)?;
    // This comes second, since what was just linked may use such intrinsics too.
    if call_library(module, |name| libraries.iter().any(|library| export(library, name).is_some())) {
        define_declarations(module, libraries, &mut maps)?;
    }
    Ok(())
}

fn define_declarations(
    module: &mut Module,
    libraries: &mut [Library<'_>],
    maps: &mut [Maps],
) -> std::result::Result<(), (usize, Error)> {
    let declarations = module.globals().filter(|(_, global)| global.is_declaration() && !global.is_intrinsic());
    let mut pending: Vec<Wanted> = declarations.map(|(id, _)| Wanted { id, source: None }).rev().collect();
    while let Some(Wanted { id, source }) = pending.pop() {
        let exported = |(index, library): (usize, &Library<'_>)| Some((index, export(library, module.name(id))?));
        let Some((index, found)) = source.or_else(|| libraries.iter().enumerate().find_map(exported)) else { continue };
        let library = libraries[index].to_mut();
        let checked = library.load(found).and_then(|()| wavec_ir::verify_global(&library.module, found));
        checked.map_err(|error| (index, error))?;
        let body = library.module[found].body.take();
        let mut importer =
            Importer { to: module, from: &library.module, index, maps: &mut maps[index], pending: &mut pending };
        importer.define(id, found, body).map_err(|error| (index, error))?;
    }
    Ok(())
}

fn export(library: &LazyModule<'_>, name: &str) -> Option<GlobalId> {
    let found = library.module.global_named(name)?;
    (library.is_defined(found) && !library.module[found].linkage.is_local()).then_some(found)
}

struct Wanted {
    id: GlobalId,
    /// The library and its global, for one that is local to it.
    source: Option<(usize, GlobalId)>,
}

/// What one library's ids are in the module.
#[derive(Default)]
struct Maps {
    types: FxHashMap<Type, Type>,
    values: FxHashMap<Value, Value>,
    attribute_lists: FxHashMap<AttributeList, AttributeList>,
    /// Of a module that is merged whole, and so loses nothing: each node of its metadata.
    nodes: Option<Vec<MetadataId>>,
}

struct Importer<'a> {
    to: &'a mut Module,
    from: &'a Module,
    index: usize,
    maps: &'a mut Maps,
    pending: &'a mut Vec<Wanted>,
}

impl Importer<'_> {
    fn define(&mut self, id: GlobalId, source: GlobalId, body: Option<Box<Function>>) -> Result<()> {
        let (from, ty) = (&self.from[source], self.ty(self.from[source].ty));
        if ty != self.to[id].ty {
            let message = format!("`@{}` is in another address space here than in the module", self.from.name(source));
            return Err(Error::new(ErrorKind::Invalid, None, message));
        }
        let (value_type, attributes) = (self.ty(from.value_type), self.attribute_list(from.attributes));
        let initializer = from.initializer.map(|content| self.value(content));
        let body = body.map(|mut body| {
            self.import_body(&mut body);
            body
        });
        let global = &mut self.to[id];
        (global.kind, global.value_type, global.attributes, global.initializer, global.body) =
            (from.kind, value_type, attributes, initializer, body);
        (global.linkage, global.visibility, global.is_linked) = (Linkage::Internal, Visibility::Default, true);
        (global.is_constant, global.externally_initialized, global.align) =
            (from.is_constant, from.externally_initialized, from.align);
        global.calling_convention = from.calling_convention;
        global.attachments.clear();
        Ok(())
    }

    fn import_body(&mut self, body: &mut Function) {
        body.debug_records.retain_mut(|record| self.import_record(record));
        body.parameters.iter_mut().for_each(|parameter| parameter.ty = self.ty(parameter.ty));
        for inst in body.all_insts().collect::<Vec<_>>() {
            body.operands_mut(inst)
                .iter_mut()
                .filter(|operand| !operand.is_local())
                .for_each(|operand| *operand = self.value(*operand));
            let attachments = self.from.metadata.attachments(body[inst].attachments);
            let attachments: Vec<_> =
                attachments.iter().filter_map(|&attachment| self.attachment(attachment)).collect();
            let data = &mut body[inst];
            let location = data.debug_location.expand().and_then(|location| self.node(location));
            (data.ty, data.position, data.debug_location) = (self.ty(data.ty), 0, location.into());
            data.attachments = self.to.metadata.intern_attachments(&attachments);
            match data.opcode {
                Opcode::Alloca | Opcode::GetElementPtr => data.set_source_type(self.ty(data.source_type())),
                Opcode::Call => {
                    let call = body.call(inst);
                    let bundles: Vec<_> =
                        call.bundles.iter().map(|bundle| Bundle { tag: self.symbol(bundle.tag), ..*bundle }).collect();
                    let site = CallSite {
                        function_type: self.ty(call.site.function_type),
                        attributes: self.attribute_list(call.site.attributes),
                        ..call.site
                    };
                    body.set_call_site(inst, site, &bundles);
                }
                _ => {}
            }
        }
    }

    fn node(&self, id: MetadataId) -> Option<MetadataId> {
        self.maps.nodes.as_ref().map(|nodes| nodes[id.index()])
    }

    /// Returns whether it is kept.
    fn import_record(&mut self, record: &mut DebugRecord) -> bool {
        let Some(nodes) = &self.maps.nodes else { return false };
        let expression = if let Expression::Node(node) = &mut record.expression { Some(node) } else { None };
        let assigned = record.assignment.iter_mut().flat_map(|it| [&mut it.id, &mut it.expression]);
        let all = [&mut record.variable, &mut record.location].into_iter().chain(expression).chain(assigned);
        all.for_each(|node| *node = nodes[node.index()]);
        record.rename(|value| Some(if value.is_local() { value } else { self.value(value) }));
        true
    }

    fn symbol(&mut self, symbol: Symbol) -> Symbol {
        self.to.symbols.intern(&self.from[symbol])
    }

    fn ty(&mut self, ty: Type) -> Type {
        if let Some(known) = Some(ty).filter(|&ty| ty <= Type::PTR).or_else(|| self.maps.types.get(&ty).copied()) {
            return known;
        }
        let mut kind = self.from.types[ty].clone();
        match &mut kind {
            TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => *element = self.ty(*element),
            TypeKind::Opaque(name) => *name = self.symbol(*name),
            TypeKind::Struct { fields, name, .. } => {
                fields.iter_mut().for_each(|field| *field = self.ty(*field));
                *name = name.map(|name| self.symbol(name));
            }
            TypeKind::Function { result, parameters, .. } => {
                parameters.iter_mut().chain([result]).for_each(|ty| *ty = self.ty(*ty))
            }
            _ => {}
        }
        // A struct keeps its name only where the module has the same one.
        if let (None, TypeKind::Struct { name, .. }) = (self.to.types.find(&kind), &mut kind) {
            *name = None;
        }
        *self.maps.types.entry(ty).or_insert(self.to.types.intern(kind))
    }

    fn value(&mut self, value: Value) -> Value {
        if let Some(&known) = self.maps.values.get(&value) {
            return known;
        }
        let imported = match value.kind() {
            ValueKind::Global(id) => self.global(id),
            ValueKind::Constant(id) => self.constant(self.from.constants.ty(id), self.from.constants.get(id)),
            ValueKind::Metadata(id) => self.metadata(id, 0).into(),
            ValueKind::InlineAsm(id) => {
                let asm = InlineAsm {
                    text: self.symbol(self.from[id].text),
                    constraints: self.symbol(self.from[id].constraints),
                    ..self.from[id]
                };
                self.to.add_inline_asm(asm).into()
            }
            ValueKind::Inst(_) | ValueKind::Argument(_) => value,
        };
        self.maps.values.insert(value, imported);
        imported
    }

    fn constant(&mut self, ty: Type, constant: Constant<'_>) -> Value {
        let ty = self.ty(ty);
        let mut values = |values: &[Value]| values.iter().map(|&value| self.value(value)).collect::<Vec<_>>();
        match constant {
            Constant::Aggregate(members) => {
                let members = values(members);
                self.to.constants.intern(ty, Constant::Aggregate(&members))
            }
            Constant::Expression(expression) => {
                let (operands, source_type) = (values(expression.operands), self.ty(expression.source_type));
                self.to.constants.intern(
                    ty,
                    Constant::Expression(ConstantExpression {
                        operands: &operands,
                        source_type,
                        in_range: Symbol::EMPTY,
                        ..expression
                    }),
                )
            }
            _ => self.to.constants.intern(ty, constant),
        }
    }

    /// The module's global of that name, or a new declaration. Local names never meet.
    fn global(&mut self, source: GlobalId) -> Value {
        let (from, mut name) = (&self.from[source], self.from.name(source).to_owned());
        let (is_local, ty) = (from.linkage.is_local(), self.ty(from.ty));
        let mut is_renamed = is_local;
        while let Some(id) = self.to.global_named(&name) {
            let is_own = self.to[id].linkage.is_local() && !self.to[id].is_linked;
            if !is_renamed && !is_own && self.to[id].ty == ty {
                return id.into();
            }
            (name, is_renamed) = (format!("{name}.{}", self.to.global_count()), true);
        }
        let mut global = Global::new(from.kind, self.to.symbols.intern(&name), ty, self.ty(from.value_type));
        (global.attributes, global.calling_convention, global.is_constant) =
            (self.attribute_list(from.attributes), from.calling_convention, from.is_constant);
        (global.align, global.visibility) = (from.align, from.visibility);
        let id = self.to.add_global(global);
        if !from.is_intrinsic() {
            self.pending.push(Wanted { id, source: is_renamed.then_some((self.index, source)) });
        }
        id.into()
    }

    fn attribute_list(&mut self, list: AttributeList) -> AttributeList {
        if let Some(&known) = self.maps.attribute_lists.get(&list) {
            return known;
        }
        let sets: Vec<_> = self.from.attributes.sets(list).iter().map(|&set| self.attribute_set(set)).collect();
        *self.maps.attribute_lists.entry(list).or_insert(self.to.attributes.intern_list(&sets))
    }

    /// A library serves every processor, so what it says of its own is dropped.
    fn attribute_set(&mut self, set: AttributeSet) -> AttributeSet {
        let (from, is_library) = (self.from, self.maps.nodes.is_none());
        let import = |item: &Attribute| Attribute {
            name: self.symbol(item.name),
            value: match item.value {
                AttributeValue::Type(ty) => AttributeValue::Type(self.ty(ty)),
                AttributeValue::Range(low, high) => AttributeValue::Range(self.value(low), self.value(high)),
                AttributeValue::Arguments(text) => AttributeValue::Arguments(self.symbol(text)),
                AttributeValue::String(text) => AttributeValue::String(self.symbol(text)),
                plain => plain,
            },
        };
        let items: Vec<_> = from
            .attributes
            .items(set)
            .iter()
            .filter(|item| !(is_library && from[item.name].starts_with("target-")))
            .map(import)
            .collect();
        self.to.attributes.intern_set(&self.to.symbols, &items)
    }

    fn attachment(&mut self, attachment: Attachment) -> Option<Attachment> {
        let name = self.from.metadata.kind_name(attachment.kind);
        let is_kept = self.maps.nodes.is_some() || KEPT_ATTACHMENTS.contains(&name) || name.starts_with("amdgpu.");
        is_kept.then(|| Attachment {
            kind: self.to.metadata.intern_kind(name.as_bytes()),
            node: self.metadata(attachment.node, 0),
        })
    }

    fn metadata(&mut self, id: MetadataId, depth: u32) -> MetadataId {
        const DEEPEST: u32 = 2;
        if let Some(node) = self.node(id) {
            return node;
        }
        let elements: Vec<_>;
        let content = match self.from.metadata.get(id) {
            Metadata::String(text) => Metadata::String(self.symbol(text)),
            Metadata::Value(value) => Metadata::Value(self.value(value)),
            Metadata::Tuple(tuple) if depth < DEEPEST => {
                elements = tuple
                    .iter()
                    .map(|element| element.map(|element| self.metadata(element, depth + 1)).into())
                    .collect();
                Metadata::Tuple(&elements)
            }
            _ => Metadata::Tuple(&[]),
        };
        self.to.metadata.add(content)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_library_that_gives_a_definition_is_copied() {
        let texts = ["define void @idle() { ret void }", "define void @wanted() { ret void }"];
        let opened = texts.map(|text| LazyModule::open(text.as_bytes()).unwrap());
        let mut libraries = opened.each_ref().map(Cow::Borrowed);
        let mut module = wavec_ir::parse(b"declare void @wanted()").unwrap();
        link(&mut module, &mut libraries).unwrap();
        assert_eq!(module.functions().count(), 1);
        assert!(matches!(libraries, [Cow::Borrowed(_), Cow::Owned(_)]));
        assert_eq!(opened[1].module.functions().count(), 1);
    }
}
