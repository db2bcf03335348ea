//! Writes an object for a linker to finish.

use object::elf;

use super::file::{File, Header, Placement, RELA_SIZE, push_rela};
use crate::Object;

impl Object {
    /// A relocatable ELF file, as `llc -filetype=obj` writes.
    pub fn to_relocatable(&self) -> Vec<u8> {
        let mut file = File::new(self, 0);
        let places: Vec<Placement> = self.sections.iter().map(|each| file.add(Header::of(each), &each.data)).collect();
        file.add_note(self);
        let (symbol_table, indices) = file.add_symbols(self, &places);
        for (section, place) in self.sections.iter().zip(&places).filter(|(each, _)| !each.relocations.is_empty()) {
            let mut table = Vec::new();
            for each in &section.relocations {
                push_rela(&mut table, each.offset, indices[each.symbol.0 as usize], each.kind, each.addend);
            }
            let name = format!(".rela{}", section.name);
            let header = Header::new(&name, elf::SHT_RELA, elf::SHF_INFO_LINK, 8);
            file.add(Header { link: symbol_table, info: place.index, entry_size: RELA_SIZE, ..header }, &table);
        }
        file.finish(self, &[])
    }
}
