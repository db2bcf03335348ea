//! Writes bitcode that LLVM 22 reads.
//!
//! Only what LLVM 22 does not know is left out: the attributes, and the fields of debug nodes, of a later version or of
//! a fork. Types and metadata kinds keep their own ids as their numbers.

mod attributes;
mod constants;
mod function;
mod metadata;
mod nodes;
mod records;
mod stream;

use rustc_hash::FxHashMap;

use super::codes::{self, block, module as code, types};
use crate::{Global, GlobalId, GlobalKind, Module, Opcode, Symbol, SyncScope, Type, TypeKind};
use stream::Stream;

/// A verified module as bitcode.
pub fn write_bitcode(mut module: Module) -> Vec<u8> {
    let nodes = nodes::Nodes::of(&mut module);
    let values = constants::Values::of(&mut module, &nodes);
    let mut writer = Writer {
        module: &module,
        out: Stream::default(),
        strings: Vec::new(),
        values,
        lists: FxHashMap::default(),
        nodes: &nodes,
        node_numbers: Vec::new(),
        node_count: 0,
        tags: Vec::new(),
    };
    writer.out.bytes.extend(super::MAGIC);
    writer.module_block();
    writer.out.begin(block::STRINGS);
    writer.out.blob(1, &writer.strings);
    writer.out.end();
    writer.out.bytes
}

struct Writer<'a> {
    module: &'a Module,
    out: Stream,
    /// The names of globals and comdats.
    strings: Vec<u8>,
    values: constants::Values,
    /// Each attribute list's number, from one.
    lists: FxHashMap<crate::AttributeList, u64>,
    nodes: &'a nodes::Nodes,
    node_numbers: Vec<u64>,
    /// Those of a function are numbered from here.
    node_count: u64,
    /// Of operand bundles.
    tags: Vec<Symbol>,
}

fn number(ty: Type) -> u64 {
    ty.as_u32().into()
}

/// The first of some codes that the reader would take for `wanted`.
fn code_of<T: PartialEq>(wanted: T, meaning: impl Fn(u64) -> T) -> u64 {
    (0..32).find(|&code| meaning(code) == wanted).unwrap_or(0)
}

fn alignment(align: Option<u64>) -> u64 {
    align.map_or(0, |align| u64::from(align.trailing_zeros()) + 1)
}

impl Writer<'_> {
    fn module_block(&mut self) {
        let module = self.module;
        self.out.begin(block::MODULE);
        self.out.record(code::VERSION, &[2]);
        self.types();
        self.attributes();
        let assembly = Some(module.assembly.join("\n")).filter(|text| !text.is_empty());
        for (code, text) in [
            (code::TRIPLE, &module.triple),
            (code::DATA_LAYOUT, &module.data_layout),
            (code::SOURCE_FILENAME, &module.source_filename),
            (code::ASSEMBLY, &assembly),
        ] {
            text.iter().for_each(|text| self.out.text(code, &[], text));
        }
        self.globals();
        self.constants();
        self.metadata();
        self.name_tables();
        module.functions().for_each(|(id, body)| self.function(id, body));
        self.out.end();
    }

    fn types(&mut self) {
        let module = self.module;
        self.out.begin(block::TYPES);
        self.out.record(types::COUNT, &[module.types.all().len() as u64]);
        for ty in module.types.all() {
            let list =
                |first: &[u64], rest: &[Type]| first.iter().copied().chain(rest.iter().copied().map(number)).collect();
            // A number stands for no name, as in text.
            if let TypeKind::Struct { name: Some(name), .. } | TypeKind::Opaque(name) = module.types[ty]
                && !module[name].parse::<u32>().is_ok_and(|number| number.to_string() == module[name])
            {
                self.out.text(types::NAME, &[], &module[name]);
            }
            let (code, operands): (_, Vec<u64>) = match module.types[ty] {
                TypeKind::Void => (types::VOID, vec![]),
                TypeKind::Label => (types::LABEL, vec![]),
                TypeKind::Metadata => (types::METADATA, vec![]),
                TypeKind::Token => (types::TOKEN, vec![]),
                TypeKind::NamedBarrier => {
                    self.out.text(types::NAME, &[], TypeKind::NAMED_BARRIER);
                    (types::TARGET, vec![0, 0])
                }
                TypeKind::Half => (types::HALF, vec![]),
                TypeKind::BFloat => (types::BFLOAT, vec![]),
                TypeKind::Float => (types::FLOAT, vec![]),
                TypeKind::Double => (types::DOUBLE, vec![]),
                TypeKind::WideFloat(format) => {
                    ([types::QUAD, types::X87, types::DOUBLE_DOUBLE][format as usize], vec![])
                }
                TypeKind::Int(bits) => (types::INTEGER, vec![bits.into()]),
                TypeKind::Pointer(space) => (types::POINTER, vec![space.into()]),
                TypeKind::Vector { element, length } => (types::VECTOR, vec![length.into(), number(element)]),
                TypeKind::Array { element, length } => (types::ARRAY, vec![length, number(element)]),
                TypeKind::Opaque(_) => (types::OPAQUE, vec![0]),
                TypeKind::Struct { ref fields, packed, name } => {
                    (name.map_or(types::STRUCT, |_| types::NAMED_STRUCT), list(&[packed.into()], fields))
                }
                TypeKind::Function { result, ref parameters, variadic } => {
                    (types::FUNCTION, list(&[variadic.into(), number(result)], parameters))
                }
            };
            self.out.record(code, &operands);
        }
        self.out.end();
    }

    /// A name's place in the string table.
    fn string(&mut self, text: &str) -> [u64; 2] {
        self.strings.extend(text.as_bytes());
        [self.strings.len() - text.len(), text.len()].map(|count| count as u64)
    }

    fn globals(&mut self) {
        let (module, mut sections, mut comdats) = (self.module, FxHashMap::default(), FxHashMap::default());
        for (number, &(name, kind)) in (1..).zip(&module.comdats) {
            let [start, length] = self.string(&module[name]);
            let kind = codes::COMDAT_KINDS.iter().rposition(|&known| known == &module[kind]).unwrap_or(1);
            self.out.record(code::COMDAT, &[start, length, kind as u64]);
            comdats.insert(name, number);
        }
        for (id, global) in module.globals() {
            let next = sections.len() as u64 + 1;
            let section = global.section.map_or(0, |name| {
                *sections.entry(name).or_insert_with(|| {
                    self.out.text(code::SECTION, &[], &module[name]);
                    next
                })
            });
            self.global(id, global, section, global.comdat.and_then(|name| comdats.get(&name).copied()).unwrap_or(0));
        }
    }

    fn global(&mut self, id: GlobalId, global: &Global, section: u64, comdat: u64) {
        let [start, length] = self.string(if global.is_unnamed { "" } else { self.module.name(id) });
        let (ty, space) =
            (number(global.value_type), u64::from(self.module.types.address_space(global.ty).unwrap_or(0)));
        let (linkage, align, attributes) =
            (code_of(global.linkage, codes::linkage), alignment(global.align), self.list_number(global.attributes));
        let (visibility, unnamed, dso_local) =
            (global.visibility as u64, global.unnamed_address as u64, global.dso_local.into());
        let content = global.initializer.map(|content| self.values.number(content));
        let module = self.module;
        let property = |name: &str| global.properties.iter().find(|it| &module[it.0] == name);
        let text = |name: &str| property(name).and_then(|it| it.1).map(|value| &module[value]);
        let from_one =
            |words: &[&str], word| words.iter().position(|&it| Some(it) == word).map_or(0, |at| at as u64 + 1);
        let (dll, partition) =
            (from_one(&codes::DLL_STORAGE, global.dll_storage), self.string(text("partition").unwrap_or("")));
        match global.kind {
            GlobalKind::Function => {
                let (convention, is_declaration) = (global.calling_convention.0.into(), global.body.is_none().into());
                let head =
                    [start, length, ty, convention, is_declaration, linkage, attributes, align, section, visibility];
                self.out.record(
                    code::FUNCTION,
                    &[&head[..], &[0, unnamed, 0, dll, comdat, 0, 0, dso_local, space], &partition].concat(),
                );
            }
            GlobalKind::Alias => {
                let head =
                    [start, length, ty, space, content.unwrap_or(0), linkage, visibility, dll, 0, unnamed, dso_local];
                self.out.record(code::ALIAS, &[&head[..], &partition].concat());
            }
            _ => {
                let (kind, content) =
                    (space << 2 | 2 | u64::from(global.is_constant), content.map_or(0, |number| number + 1));
                let head = [start, length, ty, kind, content, linkage, align, section, visibility, 0, unnamed];
                let middle = [global.externally_initialized.into(), dll, comdat, attributes, dso_local];
                let sanitizers =
                    codes::SANITIZER_WORDS.iter().rfold(0, |all, it| all << 1 | u64::from(property(it).is_some()));
                let tail = [sanitizers, from_one(&codes::CODE_MODELS, text("code_model"))];
                self.out.record(code::VARIABLE, &[&head[..], &middle, &partition, &tail].concat());
            }
        }
    }

    fn name_tables(&mut self) {
        let module = self.module;
        for (_, body) in module.functions() {
            let calls = body.all_insts().filter(|&inst| body[inst].opcode == Opcode::Call);
            self.tags.extend(calls.flat_map(|inst| body.call(inst).bundles).map(|bundle| bundle.tag));
        }
        self.tags.sort_unstable();
        self.tags.dedup();
        self.out.begin(block::BUNDLE_TAGS);
        self.tags.iter().for_each(|&tag| self.out.text(1, &[], &module[tag]));
        self.out.end();
        // LLVM fixes the numbers of its own two scopes.
        self.out.begin(block::SYNC_SCOPES);
        [SyncScope::SingleThread].iter().chain(SyncScope::ALL).for_each(|scope| self.out.text(1, &[], scope.name()));
        self.out.end();
    }
}
