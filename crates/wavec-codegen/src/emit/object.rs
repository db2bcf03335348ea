//! Fills an object's sections and symbols.

use rustc_hash::FxHashMap;
use wavec_ir::{GlobalId, Module};
use wavec_object::{Definition, Object, Relocation, RelocationKind, SectionId, SectionKind, Symbol, SymbolId};

use super::code::{S_NOP, pad};
use super::data::{Address, Variable};
use super::symbols::{self, Reference};
use super::{Contents, Padding, dwarf};
use crate::Result;

/// Takes the metadata out of `contents`.
pub(super) fn build(contents: &mut Contents<'_>) -> Result<Object> {
    let (module, metadata) = (contents.module, std::mem::take(&mut contents.metadata));
    let object = Object { metadata, ..Object::new(contents.target, contents.version) };
    let mut builder = Builder { module, object, symbols: vec![None; module.global_count()] };
    let text = builder.object.section(".text", SectionKind::Text);
    builder.object.section_mut(text).align = 4;
    let mut functions = Vec::new();
    for (code, descriptor) in contents.functions.iter().zip(&contents.descriptors) {
        let (section, alignment) = (builder.object.section_mut(text), code.alignment(module));
        pad(&mut section.data, alignment, S_NOP);
        let offset = section.append(&code.bytes, alignment as u64);
        let entry = builder.define(code.global(), text, offset, code.bytes.len() as u64, &code.references);
        functions.extend(code.lines.as_ref().map(|_| (code, offset..offset + code.bytes.len() as u64)));
        if let Some(descriptor) = descriptor {
            // A function's own wave size decides how its descriptor counts registers.
            builder.object.target = code.function.target;
            builder.object.add_descriptor(entry, descriptor);
            builder.object.target = contents.target;
        }
    }
    if let Some(Padding { word, line_bytes, lines }) = contents.text_padding() {
        let section = builder.object.section_mut(text);
        pad(&mut section.data, line_bytes, word);
        section.append(&word.to_le_bytes().repeat(lines * line_bytes / 4), line_bytes as u64);
    }
    let mut places = FxHashMap::default();
    for variable in &contents.variables {
        let id = builder.object.section(&variable.section, variable.kind);
        let section = builder.object.section_mut(id);
        let offset = match variable.kind {
            SectionKind::Zeroed => section.reserve(variable.size, variable.align),
            _ => section.append(&variable.bytes, variable.align),
        };
        places.insert(variable.global, (id, offset));
    }
    contents.variables.iter().for_each(|variable| builder.define_variable(variable, &places));
    for alias in &contents.aliases {
        let target = builder.symbol(alias.target);
        if let Symbol { definition: Definition::At { section, offset }, size, .. } = *builder.object.symbol_mut(target)
        {
            builder.define(alias.global, section, offset.wrapping_add_signed(alias.offset), size, &[]);
        }
    }
    dwarf::add(&mut builder.object, module, &dwarf::Addresses { text, functions: &functions, variables: &places })?;
    Ok(builder.object)
}

struct Builder<'a> {
    module: &'a Module,
    object: Object,
    symbols: Vec<Option<SymbolId>>,
}

impl Builder<'_> {
    /// Symbols are made in order of first mention, as an assembler makes them, so that a linker treats both alike.
    fn symbol(&mut self, id: GlobalId) -> SymbolId {
        *self.symbols[id.index()].get_or_insert_with(|| {
            let global = &self.module[id];
            self.object.add_symbol(Symbol {
                name: symbols::name(self.module, id).into_owned(),
                kind: symbols::kind(self.module, global),
                binding: symbols::binding(global),
                visibility: symbols::visibility(global),
                definition: Definition::Undefined,
                size: 0,
            })
        })
    }

    /// `places` has the section and the offset of every variable.
    fn define_variable(&mut self, variable: &Variable, places: &FxHashMap<GlobalId, (SectionId, u64)>) {
        let ((section, start), mut references) = (places[&variable.global], Vec::new());
        for &Address { offset, bytes, global, origin, addend } in &variable.addresses {
            let Some((origin_section, origin)) = origin.map(|origin| places[&origin]) else {
                references.push(Reference { offset, kind: RelocationKind::Abs64, global, addend });
                continue;
            };
            let from_origin = |place: u64| addend.wrapping_add(place.wrapping_sub(origin) as i64);
            if let Some(&(_, end)) = places.get(&global).filter(|end| end.0 == origin_section) {
                let data = &mut self.object.section_mut(section).data[(start + offset) as usize..][..bytes.into()];
                data.copy_from_slice(&from_origin(end).to_le_bytes()[..bytes.into()]);
            } else {
                let kind = if bytes == 8 { RelocationKind::Rel64 } else { RelocationKind::Rel32 };
                references.push(Reference { offset, kind, global, addend: from_origin(start + offset) });
            }
        }
        self.define(variable.global, section, start, variable.size, &references);
    }

    fn define(
        &mut self,
        global: GlobalId,
        section: SectionId,
        offset: u64,
        size: u64,
        references: &[Reference],
    ) -> SymbolId {
        let id = self.symbol(global);
        let symbol = self.object.symbol_mut(id);
        (symbol.definition, symbol.size) = (Definition::At { section, offset }, size);
        for reference in references {
            let symbol = self.symbol(reference.global);
            let relocation = Relocation {
                offset: offset + reference.offset,
                kind: reference.kind,
                symbol,
                addend: reference.addend,
            };
            self.object.section_mut(section).relocations.push(relocation);
        }
        id
    }
}
