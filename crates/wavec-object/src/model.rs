//! An object in memory, before it is laid out.

use wavec_isa::Target;

use crate::{KernelDescriptor, Metadata, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(pub u32);

/// In the order that a linked object holds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SectionKind {
    ReadOnly,
    Text,
    /// Also for constants that hold addresses (`.data.rel.ro`), which the loader must write.
    Data,
    Zeroed,
    /// Not loaded: debug information.
    Debug,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub kind: SectionKind,
    pub align: u64,
    pub data: Vec<u8>,
    /// The size of a [`SectionKind::Zeroed`] section, which has no data.
    pub zeroed_size: u64,
    pub relocations: Vec<Relocation>,
}

impl Section {
    pub fn size(&self) -> u64 {
        self.data.len() as u64 + self.zeroed_size
    }

    /// Appends `bytes` after zeros up to a multiple of `align`, and returns their offset.
    pub fn append(&mut self, bytes: &[u8], align: u64) -> u64 {
        let offset = self.reserve(0, align);
        self.data.extend_from_slice(bytes);
        offset
    }

    /// Appends `size` zeros at a multiple of `align`, and returns their offset.
    pub fn reserve(&mut self, size: u64, align: u64) -> u64 {
        self.align = self.align.max(align);
        let offset = self.size().next_multiple_of(align.max(1));
        match self.kind {
            SectionKind::Zeroed => self.zeroed_size = offset + size,
            _ => self.data.resize((offset + size) as usize, 0),
        }
        offset
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Untyped = 0,
    Data = 1,
    Function = 2,
    /// The start of a section, for debug information to refer to.
    Section = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    Local = 0,
    Global = 1,
    Weak = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    Default = 0,
    Hidden = 2,
    Protected = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    Undefined,
    Absolute(u64),
    At { section: SectionId, offset: u64 },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    pub binding: Binding,
    pub visibility: Visibility,
    pub definition: Definition,
    pub size: u64,
}

/// The numbers are ELF's. S is the symbol, A the addend, P the place, and G the symbol's slot in the offset table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RelocationKind {
    Abs32Lo = 1,
    Abs32Hi = 2,
    /// S + A
    Abs64 = 3,
    Rel32 = 4,
    /// S + A - P
    Rel64 = 5,
    Abs32 = 6,
    /// G + A - P
    GotPcRel = 7,
    GotPcRel32Lo = 8,
    GotPcRel32Hi = 9,
    Rel32Lo = 10,
    Rel32Hi = 11,
    /// The load address + A. Only linked objects have it.
    Relative64 = 13,
}

impl RelocationKind {
    pub(crate) fn from_number(number: u32) -> Option<RelocationKind> {
        use RelocationKind::*;
        let absolute = [Abs32Lo, Abs32Hi, Abs32, Abs64, Relative64];
        let relative = [Rel32, Rel32Lo, Rel32Hi, Rel64, GotPcRel, GotPcRel32Lo, GotPcRel32Hi];
        absolute.into_iter().chain(relative).find(|&kind| kind as u32 == number)
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Abs32Lo => "R_AMDGPU_ABS32_LO",
            Self::Abs32Hi => "R_AMDGPU_ABS32_HI",
            Self::Abs64 => "R_AMDGPU_ABS64",
            Self::Rel32 => "R_AMDGPU_REL32",
            Self::Rel64 => "R_AMDGPU_REL64",
            Self::Abs32 => "R_AMDGPU_ABS32",
            Self::GotPcRel => "R_AMDGPU_GOTPCREL",
            Self::GotPcRel32Lo => "R_AMDGPU_GOTPCREL32_LO",
            Self::GotPcRel32Hi => "R_AMDGPU_GOTPCREL32_HI",
            Self::Rel32Lo => "R_AMDGPU_REL32_LO",
            Self::Rel32Hi => "R_AMDGPU_REL32_HI",
            Self::Relative64 => "R_AMDGPU_RELATIVE64",
        }
    }

    pub(crate) const fn uses_offset_table(self) -> bool {
        matches!(self, Self::GotPcRel | Self::GotPcRel32Lo | Self::GotPcRel32Hi)
    }

    pub(crate) const fn is_absolute(self) -> bool {
        matches!(self, Self::Abs32Lo | Self::Abs32Hi | Self::Abs32 | Self::Abs64 | Self::Relative64)
    }

    /// Stores `target`, with the addend already in it, at the start of `field`, whose address is `place`. `None` if the
    /// field is too short.
    pub(crate) fn apply(self, field: &mut [u8], target: u64, place: u64) -> Option<()> {
        let value = if self.is_absolute() { target } else { target.wrapping_sub(place) }.to_le_bytes();
        let bytes = match self {
            Self::Abs64 | Self::Rel64 | Self::Relative64 => &value[..],
            Self::Abs32Hi | Self::Rel32Hi | Self::GotPcRel32Hi => &value[4..],
            _ => &value[..4],
        };
        field.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    pub kind: RelocationKind,
    pub symbol: SymbolId,
    pub addend: i64,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub target: Target,
    pub version: Version,
    pub sections: Vec<Section>,
    pub symbols: Vec<Symbol>,
    pub metadata: Metadata,
}

impl Object {
    pub fn new(target: Target, version: Version) -> Object {
        Object { target, version, sections: Vec::new(), symbols: Vec::new(), metadata: Metadata::default() }
    }

    /// The section of that name, added if it is new.
    pub fn section(&mut self, name: &str, kind: SectionKind) -> SectionId {
        let index = self.sections.iter().position(|section| section.name == name).unwrap_or_else(|| {
            let (data, relocations) = (Vec::new(), Vec::new());
            self.sections.push(Section { name: name.to_owned(), kind, align: 1, data, zeroed_size: 0, relocations });
            self.sections.len() - 1
        });
        SectionId(index as u32)
    }

    pub fn section_mut(&mut self, id: SectionId) -> &mut Section {
        &mut self.sections[id.0 as usize]
    }

    pub fn add_symbol(&mut self, symbol: Symbol) -> SymbolId {
        self.symbols.push(symbol);
        SymbolId(self.symbols.len() as u32 - 1)
    }

    pub fn symbol_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id.0 as usize]
    }

    /// Appends to `.rodata` the descriptor of the kernel whose code is at `entry`, under the symbol `NAME.kd`. As in the
    /// assembler, that symbol takes the entry's binding and visibility, and the entry becomes protected.
    ///
    /// tinygrad's loader takes the start of `.rodata` for the descriptor, so add descriptors before constants.
    pub fn add_descriptor(&mut self, entry: SymbolId, descriptor: &KernelDescriptor) -> SymbolId {
        let bytes = KernelDescriptor { entry_offset: 0, ..*descriptor }.to_bytes(self.target);
        let section = self.section(".rodata", SectionKind::ReadOnly);
        let rodata = self.section_mut(section);
        let (offset, field) = (rodata.append(&bytes, 64), KernelDescriptor::ENTRY_FIELD);
        let kind = RelocationKind::Rel64;
        rodata.relocations.push(Relocation { offset: offset + field, kind, symbol: entry, addend: field as i64 });
        let code = self.symbol_mut(entry);
        let symbol = Symbol {
            name: format!("{}.kd", code.name),
            kind: SymbolKind::Data,
            definition: Definition::At { section, offset },
            size: bytes.len() as u64,
            ..*code
        };
        if code.visibility == Visibility::Default {
            code.visibility = Visibility::Protected;
        }
        self.add_symbol(symbol)
    }
}
