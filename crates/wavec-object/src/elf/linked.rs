//! Links one object into the shared object that a runtime loads.
//!
//! Every reference binds to the object's own definition. The loader is left only what depends on the load address, or
//! on a symbol from elsewhere; most kernels need neither, and then there is no `.rela.dyn` at all.

use object::{LittleEndian as LE, U32, U64, elf};

use super::file::{File, HEADER_SIZE, Header, Placement, RELA_SIZE, SEGMENT_SIZE, SYMBOL_SIZE, SymbolTable};
use super::file::{push_rela, symbol_value};
use crate::{Binding, Definition, Error, Object, RelocationKind, SectionKind, Symbol, SymbolId, Visibility};

const PAGE: u64 = 0x1000;
/// The program headers themselves, three loads, the dynamic table and the note.
const SEGMENTS: u64 = 6;
const DYNAMIC_ENTRIES: usize = 10;

/// A pointer that the loader fills in.
struct Fixup {
    /// `None` for the offset table.
    section: Option<usize>,
    offset: u64,
    symbol: SymbolId,
    addend: i64,
}

/// What the relocations ask of the layout.
struct Needs {
    /// Each symbol's slot in the offset table.
    slots: Vec<Option<u64>>,
    slot_count: u64,
    fixups: Vec<Fixup>,
}

impl Object {
    /// A code object that is ready to load, as `ld.lld -shared` writes.
    pub fn to_linked(&self) -> Result<Vec<u8>, Error> {
        let needs = self.needs()?;
        let exports = self.dynamic_symbols();
        let mut places = vec![Placement::default(); self.sections.len()];
        let dynamic_table = |places: &[Placement]| {
            let (mut table, mut indices) = (SymbolTable::new(), vec![0; self.symbols.len()]);
            for &index in &exports {
                indices[index] = table.push(&self.symbols[index], places);
            }
            (table, indices)
        };

        let mut file = File::new(self, SEGMENTS);
        let note = file.add_note(self);
        let (unplaced, _) = dynamic_table(&places);
        let loaded =
            |name, kind, link, entry_size| Header { link, entry_size, ..Header::new(name, kind, elf::SHF_ALLOC, 8) };
        let header = loaded(".dynsym", elf::SHT_DYNSYM, file.next_index() + 1, SYMBOL_SIZE);
        let dynsym = file.add(Header { info: 1, ..header }, &unplaced.entries);
        let dynstr = file.add(loaded(".dynstr", elf::SHT_STRTAB, 0, 0), &unplaced.names);
        let names: Vec<&Symbol> = exports.iter().map(|&index| &self.symbols[index]).collect();
        let gnu_hash = file.add(loaded(".gnu.hash", elf::SHT_GNU_HASH, dynsym.index, 0), &gnu_hash_table(&names));
        let hash = file.add(loaded(".hash", elf::SHT_HASH, dynsym.index, 4), &hash_table(&names));
        let rela = (!needs.fixups.is_empty()).then(|| {
            let header = loaded(".rela.dyn", elf::SHT_RELA, dynsym.index, RELA_SIZE);
            file.add(header, &vec![0; needs.fixups.len() * RELA_SIZE as usize])
        });
        self.add_sections(&mut file, SectionKind::ReadOnly, &mut places);
        let read_only = extent(&file, Placement::default());

        let start = self.start_segment(&mut file, SectionKind::Text);
        self.add_sections(&mut file, SectionKind::Text, &mut places);
        let text = extent(&file, start);

        let start = self.start_segment(&mut file, SectionKind::Data);
        let writable = elf::SHF_ALLOC | elf::SHF_WRITE;
        let mut entries = vec![
            (elf::DT_SYMTAB, dynsym.address),
            (elf::DT_SYMENT, SYMBOL_SIZE),
            (elf::DT_STRTAB, dynstr.address),
            (elf::DT_STRSZ, dynstr.size),
            (elf::DT_GNU_HASH, gnu_hash.address),
            (elf::DT_HASH, hash.address),
        ];
        if let Some(rela) = rela {
            entries.extend([(elf::DT_RELA, rela.address), (elf::DT_RELASZ, rela.size), (elf::DT_RELAENT, RELA_SIZE)]);
        }
        entries.push((elf::DT_NULL, 0));
        let mut table = Vec::with_capacity(DYNAMIC_ENTRIES * 16);
        table.extend(entries.into_iter().flat_map(|(tag, value)| [tag.into(), value]).flat_map(u64::to_le_bytes));
        let dynamic =
            file.add(Header { flags: writable, ..loaded(".dynamic", elf::SHT_DYNAMIC, dynstr.index, 16) }, &table);
        let got = match needs.slot_count as usize {
            0 => Placement::default(),
            count => file.add(Header::new(".got", elf::SHT_PROGBITS, writable, 8), &vec![0; count * 8]),
        };
        self.add_sections(&mut file, SectionKind::Data, &mut places);
        self.add_sections(&mut file, SectionKind::Zeroed, &mut places);
        let data = extent(&file, start);

        self.add_sections(&mut file, SectionKind::Debug, &mut places);
        file.add_symbols(self, &places);
        let (table, dynamic_indices) = dynamic_table(&places);
        file.fill(dynsym, &table.entries);
        self.relocate(&mut file, &places, &needs, got)?;
        if let Some(rela) = rela {
            file.fill(rela, &self.dynamic_relocations(&needs, &places, got, &dynamic_indices));
        }

        let headers = Placement { index: 0, offset: HEADER_SIZE, address: HEADER_SIZE, size: SEGMENTS * SEGMENT_SIZE };
        let whole = |place: Placement| (place, place.size);
        let segments = [
            segment(elf::PT_PHDR, elf::PF_R, whole(headers), 8),
            segment(elf::PT_LOAD, elf::PF_R, read_only, PAGE),
            segment(elf::PT_LOAD, elf::PF_R | elf::PF_X, text, PAGE),
            segment(elf::PT_LOAD, elf::PF_R | elf::PF_W, data, PAGE),
            segment(elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, whole(dynamic), 8),
            segment(elf::PT_NOTE, elf::PF_R, whole(note), 4),
        ];
        Ok(file.finish(self, &segments))
    }

    fn needs(&self) -> Result<Needs, Error> {
        let mut needs = Needs { slots: vec![None; self.symbols.len()], slot_count: 0, fixups: Vec::new() };
        for (index, section) in self.sections.iter().enumerate().filter(|(_, each)| each.kind != SectionKind::Debug) {
            for relocation in &section.relocations {
                let (id, kind) = (relocation.symbol, relocation.kind);
                let symbol = &self.symbols[id.0 as usize];
                let through_loader = kind.uses_offset_table() || kind == RelocationKind::Abs64;
                if symbol.definition == Definition::Undefined && !(through_loader && is_dynamic(symbol)) {
                    return Err(Error::Undefined(symbol.name.clone()));
                }
                let is_constant = matches!(symbol.definition, Definition::Absolute(_));
                if kind.uses_offset_table() && needs.slots[id.0 as usize].is_none() {
                    let offset = needs.slot_count * 8;
                    needs.slots[id.0 as usize] = Some(offset);
                    needs.slot_count += 1;
                    needs.fixups.extend((!is_constant).then_some(Fixup {
                        section: None,
                        offset,
                        symbol: id,
                        addend: 0,
                    }));
                } else if kind.is_absolute() && !is_constant {
                    if !through_loader {
                        let (symbol, section) = (symbol.name.clone(), section.name.clone());
                        return Err(Error::NotPositionIndependent { kind: kind.name(), symbol, section });
                    }
                    let (offset, addend) = (relocation.offset, relocation.addend);
                    needs.fixups.push(Fixup { section: Some(index), offset, symbol: id, addend });
                }
            }
        }
        Ok(needs)
    }

    /// Undefined symbols first, then the others by their bucket, as `.gnu.hash` requires.
    fn dynamic_symbols(&self) -> Vec<usize> {
        let mut chosen: Vec<usize> =
            (0..self.symbols.len()).filter(|&index| is_dynamic(&self.symbols[index])).collect();
        let buckets = bucket_count(chosen.len());
        chosen.sort_by_cached_key(|&index| {
            let symbol = &self.symbols[index];
            (symbol.definition != Definition::Undefined).then(|| elf::gnu_hash(symbol.name.as_bytes()) % buckets)
        });
        chosen
    }

    fn add_sections(&self, file: &mut File, kind: SectionKind, places: &mut [Placement]) {
        for (section, place) in self.sections.iter().zip(places).filter(|(section, _)| section.kind == kind) {
            *place = file.add(Header::of(section), &section.data);
        }
    }

    /// Moves to a new page of memory without padding the file to one.
    fn start_segment(&self, file: &mut File, kind: SectionKind) -> Placement {
        let align = self.sections.iter().filter(|each| each.kind == kind).fold(8, |most, each| each.align.max(most));
        let offset = (file.bytes.len() as u64).next_multiple_of(align.min(PAGE));
        file.bytes.resize(offset as usize, 0);
        let address = file.next_address.unwrap_or(0).next_multiple_of(PAGE) + offset % PAGE;
        file.next_address = Some(address);
        Placement { offset, address, ..Placement::default() }
    }

    fn relocate(&self, file: &mut File, places: &[Placement], needs: &Needs, got: Placement) -> Result<(), Error> {
        for (section, place) in self.sections.iter().zip(places) {
            for relocation in &section.relocations {
                let (kind, index) = (relocation.kind, relocation.symbol.0 as usize);
                let mut target = symbol_value(&self.symbols[index], places);
                if let Some(slot) = needs.slots[index].filter(|_| kind.uses_offset_table()) {
                    file.fill(Placement { offset: got.offset + slot, ..got }, &target.to_le_bytes());
                    target = got.address + slot;
                }
                let contents = file.bytes.get_mut(place.offset as usize..place.offset as usize + section.data.len());
                let field = contents.and_then(|bytes| bytes.get_mut(relocation.offset as usize..)).unwrap_or_default();
                kind.apply(field, target.wrapping_add_signed(relocation.addend), place.address + relocation.offset)
                    .ok_or_else(|| Error::Malformed(format!("a relocation lies outside {}", section.name)))?;
            }
        }
        Ok(())
    }

    fn dynamic_relocations(&self, needs: &Needs, places: &[Placement], got: Placement, indices: &[u32]) -> Vec<u8> {
        let mut table = Vec::new();
        for fixup in &needs.fixups {
            let address = fixup.section.map_or(got, |section| places[section]).address + fixup.offset;
            let index = fixup.symbol.0 as usize;
            if self.symbols[index].definition == Definition::Undefined {
                push_rela(&mut table, address, indices[index], RelocationKind::Abs64, fixup.addend);
            } else {
                let target = symbol_value(&self.symbols[index], places) as i64 + fixup.addend;
                push_rela(&mut table, address, 0, RelocationKind::Relative64, target);
            }
        }
        table
    }
}

fn is_dynamic(symbol: &Symbol) -> bool {
    symbol.binding != Binding::Local && symbol.visibility != Visibility::Hidden
}

/// What has been added since `start`: its size in the file, and in memory.
fn extent(file: &File, start: Placement) -> (Placement, u64) {
    (
        Placement { size: file.bytes.len() as u64 - start.offset, ..start },
        file.next_address.unwrap_or(0) - start.address,
    )
}

fn segment(kind: u32, flags: u32, (place, memory_size): (Placement, u64), align: u64) -> elf::ProgramHeader64<LE> {
    elf::ProgramHeader64 {
        p_type: U32::new(LE, kind),
        p_flags: U32::new(LE, flags),
        p_offset: U64::new(LE, place.offset),
        p_vaddr: U64::new(LE, place.address),
        p_paddr: U64::new(LE, place.address),
        p_filesz: U64::new(LE, place.size),
        p_memsz: U64::new(LE, memory_size),
        p_align: U64::new(LE, align),
    }
}

fn bucket_count(symbols: usize) -> u32 {
    symbols as u32 / 2 + 1
}

fn to_bytes(parts: &[&[u32]]) -> Vec<u8> {
    parts.iter().copied().flatten().flat_map(|word| word.to_le_bytes()).collect()
}

fn hash_table(symbols: &[&Symbol]) -> Vec<u8> {
    let count = bucket_count(symbols.len());
    let (mut buckets, mut chains) = (vec![0; count as usize], vec![0]);
    for (symbol, index) in symbols.iter().zip(1..) {
        chains.push(std::mem::replace(&mut buckets[(elf::hash(symbol.name.as_bytes()) % count) as usize], index));
    }
    to_bytes(&[&[count, chains.len() as u32], &buckets, &chains])
}

fn gnu_hash_table(symbols: &[&Symbol]) -> Vec<u8> {
    let count = bucket_count(symbols.len());
    let undefined = symbols.partition_point(|symbol| symbol.definition == Definition::Undefined);
    let hashes: Vec<u32> = symbols[undefined..].iter().map(|symbol| elf::gnu_hash(symbol.name.as_bytes())).collect();
    let (first, mut buckets, mut chains) = (undefined as u32 + 1, vec![0; count as usize], Vec::new());
    for (index, &hash) in hashes.iter().enumerate() {
        let bucket = &mut buckets[(hash % count) as usize];
        if *bucket == 0 {
            *bucket = first + index as u32;
        }
        let ends_chain = hashes.get(index + 1).is_none_or(|next| next % count != hash % count);
        chains.push(hash & !1 | u32::from(ends_chain));
    }
    // The Bloom filter is one word of ones, which lets every name through to the buckets.
    to_bytes(&[&[count, first, 1, 6], &[u32::MAX; 2], &buckets, &chains])
}
