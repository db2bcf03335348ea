//! Writes LLVM's text form, as LLVM 22 reads it. Reading the output gives the same module.

mod function;
mod values;

pub(crate) use values::Quoted;

use crate::{AttributeSet, Global, GlobalId, GlobalKind, Linkage, Metadata, MetadataId, Module, Type, TypeKind};
use crate::{UnnamedAddress, Visibility};
use rustc_hash::{FxHashMap, FxHashSet};

/// `write!` to a printer's text, which cannot fail.
macro_rules! put {
    ($printer:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut $printer.text, format_args!($($format)*));
    }};
}
use put;

/// A module's text.
pub fn print(module: &Module) -> String {
    let mut printer = Printer::new(module);
    printer.header();
    printer.named_types();
    for kind in [GlobalKind::Variable, GlobalKind::Alias] {
        printer.paragraph();
        module
            .globals()
            .filter(|(_, global)| global.kind == kind)
            .for_each(|(id, global)| printer.variable(id, global));
    }
    for (id, global) in module.globals().filter(|(_, global)| global.kind == GlobalKind::Function) {
        printer.paragraph();
        printer.function(id, global);
    }
    printer.attribute_groups();
    printer.metadata_definitions();
    printer.text.truncate(printer.text.trim_end().len());
    printer.text + "\n"
}

impl Module {
    /// A function's text, with this body in place of its own.
    pub fn function_text(&self, id: GlobalId, body: &crate::Function) -> String {
        let mut printer = Printer::new(self);
        printer.function(id, &Global { body: Some(Box::new(body.clone())), ..self[id].clone() });
        printer.text
    }

    /// A type as the text form writes it.
    pub fn type_text(&self, ty: Type) -> String {
        let mut printer = Printer::new(self);
        printer.ty(ty);
        printer.text
    }

    /// Metadata as an operand writes it.
    pub fn metadata_text(&self, id: MetadataId) -> String {
        let mut printer = Printer::new(self);
        printer.metadata(id);
        printer.text
    }
}

struct Printer<'a> {
    module: &'a Module,
    text: String,
    groups: Vec<AttributeSet>,
    group_numbers: FxHashMap<&'a [crate::Attribute], usize>,
    locals: function::LocalNames,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module) -> Self {
        Self {
            module,
            text: String::new(),
            groups: Vec::new(),
            group_numbers: FxHashMap::default(),
            locals: Default::default(),
        }
    }

    fn put(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn put_if(&mut self, condition: bool, text: &str) {
        self.put(if condition { text } else { "" });
    }

    fn paragraph(&mut self) {
        self.put_if(!self.text.is_empty() && !self.text.ends_with("\n\n"), "\n");
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut item: impl FnMut(&mut Self, T)) {
        for (index, value) in items.into_iter().enumerate() {
            self.put_if(index > 0, ", ");
            item(self, value);
        }
    }

    fn header(&mut self) {
        let module = self.module;
        let settings = [
            ("source_filename =", &module.source_filename),
            ("target datalayout =", &module.data_layout),
            ("target triple =", &module.triple),
        ];
        let settings = settings.into_iter().filter_map(|(opening, text)| Some((opening, text.as_ref()?)));
        for (opening, text) in settings.chain(module.assembly.iter().map(|line| ("module asm", line))) {
            put!(self, "{opening} {}\n", values::Quoted(text.as_bytes()));
        }
    }

    fn named_types(&mut self) {
        let (module, mut seen) = (self.module, FxHashSet::default());
        self.paragraph();
        for ty in module.types.all() {
            if let TypeKind::Struct { ref fields, packed, name: Some(name) } = module.types[ty] {
                seen.insert(name);
                self.ty(ty);
                self.put(" = type ");
                self.braces(packed, fields.iter().copied(), Self::ty);
                self.put("\n");
            }
        }
        for ty in
            module.types.all().filter(|&ty| matches!(module.types[ty], TypeKind::Opaque(name) if !seen.contains(&name)))
        {
            self.ty(ty);
            self.put(" = type opaque\n");
        }
        self.paragraph();
        for &(name, kind) in &module.comdats {
            put!(self, "${} = comdat {}\n", values::Name(module[name].as_bytes()), &module[kind]);
        }
    }

    fn global_prefix(&mut self, global: &Global) {
        if global.linkage != Linkage::External || (global.kind == GlobalKind::Variable && global.is_declaration()) {
            put!(self, "{} ", global.linkage.name());
        }
        self.put_if(global.dso_local, "dso_local ");
        if global.visibility != Visibility::Default {
            put!(self, "{} ", global.visibility.name());
        }
        if let Some(storage) = global.dll_storage {
            put!(self, "{storage} ");
        }
    }

    fn unnamed_address_and_space(&mut self, global: &Global) {
        if global.unnamed_address != UnnamedAddress::No {
            put!(self, " {}", global.unnamed_address.name());
        }
        if let Some(space @ 1..) =
            self.module.types.address_space(global.ty).filter(|_| global.kind != GlobalKind::Alias)
        {
            put!(self, " addrspace({space})");
        }
    }

    fn global_properties(&mut self, global: &Global, separator: &str) {
        let module = self.module;
        if let Some(section) = global.section {
            put!(self, "{separator}section {}", values::Quoted(module[section].as_bytes()));
        }
        for &(name, value) in &global.properties {
            put!(self, "{separator}{}", &module[name]);
            if let Some(value) = value {
                put!(self, " {}", values::Quoted(module[value].as_bytes()));
            }
        }
        match global.comdat {
            Some(comdat) if comdat == global.name => put!(self, "{separator}comdat"),
            Some(comdat) => put!(self, "{separator}comdat(${})", values::Name(module[comdat].as_bytes())),
            None => {}
        }
        if let Some(align) = global.align {
            put!(self, "{separator}align {align}");
        }
    }

    fn variable(&mut self, id: GlobalId, global: &Global) {
        self.value(id.into());
        self.put(" = ");
        self.global_prefix(global);
        self.text.pop();
        self.unnamed_address_and_space(global);
        self.put_if(global.externally_initialized, " externally_initialized");
        self.put(match global.kind {
            GlobalKind::Alias => " alias ",
            _ if global.is_constant => " constant ",
            _ => " global ",
        });
        self.ty(global.value_type);
        if let Some(content) = global.initializer {
            self.put_if(global.kind == GlobalKind::Alias, ",");
            self.put(" ");
            if global.kind == GlobalKind::Alias
                && !matches!(self.module.constants.of(content), Some(crate::Constant::Expression(_)))
            {
                self.ty(global.ty);
                self.put(" ");
            }
            self.value(content);
        }
        self.global_properties(global, ", ");
        self.attachments(&global.attachments, ", ");
        self.group(self.module.function_attributes(id));
        self.put("\n");
    }

    /// ` #N`, unless the set is empty.
    fn group(&mut self, set: AttributeSet) {
        let items = self.module.attributes.items(set);
        if !items.is_empty() {
            let number = *self.group_numbers.entry(items).or_insert(self.groups.len());
            self.groups.resize(self.groups.len().max(number + 1), set);
            put!(self, " #{number}");
        }
    }

    fn attribute_groups(&mut self) {
        self.paragraph();
        for (number, set) in std::mem::take(&mut self.groups).into_iter().enumerate() {
            put!(self, "attributes #{number} = {{");
            self.attributes(set, true);
            self.put(" }\n");
        }
    }

    fn metadata_definitions(&mut self) {
        let store = &self.module.metadata;
        self.paragraph();
        for named in &store.named {
            put!(self, "!{} = !{{", values::MetadataName(&self.module[named.name]));
            self.list(&named.nodes, |printer, &node| printer.metadata(node));
            self.put("}\n");
        }
        self.paragraph();
        let defined = store.all().filter(|&id| store.get(id) != Metadata::Missing);
        let mut numbered: Vec<_> = defined.filter_map(|id| Some((store.number(id)?, id))).collect();
        numbered.sort_unstable();
        for (number, id) in numbered {
            put!(self, "!{number} = ");
            self.metadata_content(id);
            self.put("\n");
        }
    }
}
