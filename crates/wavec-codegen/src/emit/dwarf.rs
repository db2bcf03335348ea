//! DWARF 5 line tables with inlined frames, as one compile unit over the text section.

use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, FileId, LineProgram, LineString, Range, RangeList, RelocateWriter,
    Relocation, RelocationTarget, Sections, UnitEntryId,
};
use gimli::{DwAt, Encoding, Format, LineEncoding, LittleEndian};
use rustc_hash::FxHashMap;
use wavec_ir::{MetadataId, MetadataStore};
use wavec_object::{
    Binding, Definition, Object, RelocationKind, SectionId, SectionKind, Symbol, SymbolKind, Visibility,
};

use super::lines::{Lines, file_path};
use crate::{Error, Result};

/// A function's lines, and its bytes in the text section.
pub(super) type Placed<'a> = (&'a Lines, std::ops::Range<u64>);

pub(super) fn add(object: &mut Object, text: SectionId, store: &MetadataStore, functions: &[Placed<'_>]) -> Result<()> {
    let (Some((first, _)), Some((_, last))) = (functions.first(), functions.last()) else { return Ok(()) };
    let mut unit = Unit::new(store, first, last.end);
    functions.iter().for_each(|(lines, bytes)| unit.function(lines, bytes));
    let mut sections = Sections::new(Section { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
    unit.dwarf.write(&mut sections).map_err(|error| Error::internal(format!("cannot write DWARF: {error}")))?;
    let mut symbols = FxHashMap::default();
    sections.for_each_mut(|kind, section| {
        if section.bytes.slice().is_empty() {
            return Ok(());
        }
        let id = object.section(kind.name(), SectionKind::Debug);
        object.section_mut(id).data = section.bytes.take();
        for relocation in &section.relocations {
            let target = match relocation.target {
                RelocationTarget::Symbol(_) => text,
                RelocationTarget::Section(other) => object.section(other.name(), SectionKind::Debug),
            };
            let symbol = *symbols.entry(target).or_insert_with(|| object.add_symbol(section_symbol(target)));
            let kind = if relocation.size == 8 { RelocationKind::Abs64 } else { RelocationKind::Abs32 };
            let (offset, addend) = (relocation.offset as u64, relocation.addend);
            object.section_mut(id).relocations.push(wavec_object::Relocation { offset, kind, symbol, addend });
        }
        Ok(())
    })
}

fn section_symbol(section: SectionId) -> Symbol {
    let (kind, binding, visibility) = (SymbolKind::Section, Binding::Local, Visibility::Default);
    Symbol {
        name: String::new(),
        kind,
        binding,
        visibility,
        definition: Definition::At { section, offset: 0 },
        size: 0,
    }
}

#[derive(Clone)]
struct Section {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

fn in_text(offset: u64) -> Address {
    Address::Symbol { symbol: 0, addend: offset as i64 }
}

pub(super) struct Unit<'a> {
    pub store: &'a MetadataStore,
    pub dwarf: DwarfUnit,
    pub types: FxHashMap<MetadataId, UnitEntryId>,
    files: FxHashMap<MetadataId, FileId>,
    /// The entry that the inlined copies of a subprogram refer to.
    origins: FxHashMap<MetadataId, UnitEntryId>,
}

impl<'a> Unit<'a> {
    /// The first function's compile unit gives the name, the producer and the language.
    fn new(store: &'a MetadataStore, first: &Lines, text_bytes: u64) -> Unit<'a> {
        let source = store.debug_node(first.subprogram).and_then(|node| store.debug_node(node.node("unit")?));
        let (directory, name) =
            file_path(store, source.and_then(|node| node.node("file")).unwrap_or(first.rows[0].place.file));
        let directory = directory.unwrap_or_else(|| b".".to_vec());
        let encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 5 };
        let mut unit = Unit {
            store,
            dwarf: DwarfUnit::new(encoding),
            types: FxHashMap::default(),
            files: FxHashMap::default(),
            origins: FxHashMap::default(),
        };
        let line_encoding = LineEncoding { minimum_instruction_length: 4, ..LineEncoding::default() };
        let [folder, file] = [&directory, &name].map(|text| LineString::String(text.clone()));
        unit.dwarf.unit.line_program = LineProgram::new(encoding, line_encoding, folder, None, file, None);
        let producer = source.and_then(|node| node.string("producer")).unwrap_or_else(|| b"wavec".to_vec());
        let language = source.and_then(|node| node.field("language")).unwrap_or_default();
        let language =
            if language.starts_with(b"DW_LANG_C_plus_plus") { gimli::DW_LANG_C_plus_plus } else { gimli::DW_LANG_C };
        let root = unit.dwarf.unit.root();
        unit.set(
            root,
            [
                (gimli::DW_AT_producer, AttributeValue::String(producer)),
                (gimli::DW_AT_language, AttributeValue::Language(language)),
                (gimli::DW_AT_name, AttributeValue::String(name)),
                (gimli::DW_AT_comp_dir, AttributeValue::String(directory)),
                (gimli::DW_AT_low_pc, AttributeValue::Address(in_text(0))),
                (gimli::DW_AT_high_pc, AttributeValue::Udata(text_bytes)),
            ],
        );
        unit
    }

    pub fn set(&mut self, entry: UnitEntryId, attributes: impl IntoIterator<Item = (DwAt, AttributeValue)>) {
        let entry = self.dwarf.unit.get_mut(entry);
        attributes.into_iter().for_each(|(name, value)| entry.set(name, value));
    }

    pub fn file(&mut self, id: MetadataId) -> FileId {
        *self.files.entry(id).or_insert_with(|| {
            let (program, (directory, name)) = (&mut self.dwarf.unit.line_program, file_path(self.store, id));
            let directory = match directory {
                Some(directory) => program.add_directory(LineString::String(directory)),
                None => program.default_directory(),
            };
            program.add_file(LineString::String(name), directory, None)
        })
    }

    fn subprogram(&mut self, id: MetadataId) -> UnitEntryId {
        let entry = self.dwarf.unit.add(self.dwarf.unit.root(), gimli::DW_TAG_subprogram);
        let Some(node) = self.store.debug_node(id) else { return entry };
        for (attribute, field) in [(gimli::DW_AT_name, "name"), (gimli::DW_AT_linkage_name, "linkageName")] {
            self.set(entry, node.string(field).map(|name| (attribute, AttributeValue::String(name))));
        }
        let file =
            node.node("file").map(|file| (gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(self.file(file)))));
        let line = node.number("line").map(|line| (gimli::DW_AT_decl_line, AttributeValue::Udata(line.into())));
        self.set(entry, file.into_iter().chain(line));
        entry
    }

    fn origin(&mut self, subprogram: MetadataId) -> UnitEntryId {
        if let Some(&entry) = self.origins.get(&subprogram) {
            return entry;
        }
        let entry = self.subprogram(subprogram);
        self.set(entry, [(gimli::DW_AT_inline, AttributeValue::Inline(gimli::DW_INL_inlined))]);
        self.origins.insert(subprogram, entry);
        entry
    }

    fn function(&mut self, lines: &Lines, bytes: &std::ops::Range<u64>) {
        self.dwarf.unit.line_program.begin_sequence(Some(in_text(bytes.start)));
        for row in &lines.rows {
            let file = self.file(row.place.file);
            let program = &mut self.dwarf.unit.line_program;
            let next = program.row();
            (next.address_offset, next.file, next.line, next.column) =
                (row.offset.into(), file, row.place.line.into(), row.place.column.into());
            program.generate_row();
        }
        self.dwarf.unit.line_program.end_sequence(bytes.end - bytes.start);

        let function = self.subprogram(lines.subprogram);
        let (start, size) =
            (AttributeValue::Address(in_text(bytes.start)), AttributeValue::Udata(bytes.end - bytes.start));
        self.set(function, [(gimli::DW_AT_low_pc, start), (gimli::DW_AT_high_pc, size)]);
        self.variables(function, &lines.variables);
        let mut entries = Vec::with_capacity(lines.frames.len());
        for frame in &lines.frames {
            let parent = frame.parent.map_or(function, |parent| entries[parent]);
            if frame.ranges.is_empty() {
                entries.push(parent);
                continue;
            }
            let (origin, file) = (self.origin(frame.subprogram), self.file(frame.call.file));
            let pair = |range: &std::ops::Range<u32>| Range::OffsetPair {
                begin: bytes.start + u64::from(range.start),
                end: bytes.start + u64::from(range.end),
            };
            let ranges = self.dwarf.unit.ranges.add(RangeList(frame.ranges.iter().map(pair).collect()));
            let entry = self.dwarf.unit.add(parent, gimli::DW_TAG_inlined_subroutine);
            entries.push(entry);
            self.set(
                entry,
                [
                    (gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(origin)),
                    (gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges)),
                    (gimli::DW_AT_call_file, AttributeValue::FileIndex(Some(file))),
                    (gimli::DW_AT_call_line, AttributeValue::Udata(frame.call.line.into())),
                    (gimli::DW_AT_call_column, AttributeValue::Udata(frame.call.column.into())),
                ],
            );
        }
    }
}
