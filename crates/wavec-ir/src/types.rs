//! Interned types, with their sizes in AMDGPU's data layout.

use crate::pool::{hash, id};
use crate::{Error, ErrorKind, Result, Symbol, WideFloat, limits};
use hashbrown::HashTable;

/// AMDGPU's address spaces.
pub mod address_space {
    pub const FLAT: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const REGION: u32 = 2;
    pub const LOCAL: u32 = 3;
    pub const CONSTANT: u32 = 4;
    pub const PRIVATE: u32 = 5;
    pub const CONSTANT_32BIT: u32 = 6;
    pub const BUFFER_FAT_POINTER: u32 = 7;
    pub const BUFFER_RESOURCE: u32 = 8;
    pub const BUFFER_STRIDED_POINTER: u32 = 9;

    /// The width of a pointer.
    pub const fn pointer_bits(space: u32) -> u32 {
        match space {
            REGION | LOCAL | PRIVATE | CONSTANT_32BIT => 32,
            BUFFER_FAT_POINTER => 160,
            BUFFER_RESOURCE => 128,
            BUFFER_STRIDED_POINTER => 192,
            _ => 64,
        }
    }

    /// The width in which `getelementptr` computes offsets.
    pub const fn index_bits(space: u32) -> u32 {
        match space {
            BUFFER_FAT_POINTER | BUFFER_STRIDED_POINTER => 32,
            BUFFER_RESOURCE => 48,
            _ => pointer_bits(space),
        }
    }
}

id! {
    /// An interned type: equal types have equal ids.
    Type
}

impl Type {
    pub const VOID: Self = Self(0);
    pub const LABEL: Self = Self(1);
    pub const METADATA: Self = Self(2);
    pub const TOKEN: Self = Self(3);
    pub const HALF: Self = Self(4);
    pub const BFLOAT: Self = Self(5);
    pub const FLOAT: Self = Self(6);
    pub const DOUBLE: Self = Self(7);
    pub const I1: Self = Self(8);
    pub const I8: Self = Self(9);
    pub const I16: Self = Self(10);
    pub const I32: Self = Self(11);
    pub const I64: Self = Self(12);
    /// The flat pointer. Pointers into the other address spaces follow it.
    pub const PTR: Self = Self(13);
    const FIXED_POINTERS: u32 = 10;

    /// The pointer into one of AMDGPU's address spaces, which every module has.
    #[inline]
    pub const fn pointer(space: u32) -> Option<Self> {
        if space < Self::FIXED_POINTERS { Some(Self(Self::PTR.0 + space)) } else { None }
    }
}

/// What a [`Type`] is. Typed pointers are read as opaque ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Label,
    Metadata,
    Token,
    /// `target("amdgcn.named.barrier", 0)`, the one target type. An LDS variable of it stands for a barrier.
    NamedBarrier,
    Half,
    BFloat,
    Float,
    Double,
    WideFloat(WideFloat),
    /// An integer of this many bits.
    Int(u32),
    /// A pointer into this address space.
    Pointer(u32),
    Vector {
        element: Type,
        length: u32,
    },
    Array {
        element: Type,
        length: u64,
    },
    /// A struct that has a name equals only itself.
    Struct {
        fields: Box<[Type]>,
        packed: bool,
        name: Option<Symbol>,
    },
    /// A named struct with no body.
    Opaque(Symbol),
    Function {
        result: Type,
        parameters: Box<[Type]>,
        variadic: bool,
    },
}

#[derive(Clone, Debug, Default)]
struct Layout {
    /// Zero for a type that has no size.
    align: u64,
    store_size: u64,
    /// Of scalars and vectors only.
    bits: u32,
    depth: u32,
    field_offsets: Box<[u64]>,
}

/// A module's types. Indexing gives the [`TypeKind`].
#[derive(Clone, Debug)]
pub struct Types {
    kinds: Vec<TypeKind>,
    layouts: Vec<Layout>,
    table: HashTable<Type>,
}

impl Default for Types {
    fn default() -> Self {
        use TypeKind::*;
        let mut types = Self {
            kinds: Vec::with_capacity(64),
            layouts: Vec::with_capacity(64),
            table: HashTable::with_capacity(64),
        };
        let scalars =
            [Void, Label, Metadata, Token, Half, BFloat, Float, Double, Int(1), Int(8), Int(16), Int(32), Int(64)];
        for kind in scalars.into_iter().chain((0..Type::FIXED_POINTERS).map(Pointer)) {
            types.intern(kind);
        }
        types
    }
}

impl std::ops::Index<Type> for Types {
    type Output = TypeKind;

    #[inline]
    fn index(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty.index()]
    }
}

impl TypeKind {
    pub(crate) const NAMED_BARRIER: &str = "amdgcn.named.barrier";
}

impl Types {
    /// Every type, members before the types that hold them.
    pub fn all(&self) -> impl ExactSizeIterator<Item = Type> + use<> {
        (0..self.kinds.len() as u32).map(Type)
    }

    pub fn intern(&mut self, kind: TypeKind) -> Type {
        if let Some(ty) = self.find(&kind) {
            return ty;
        }
        let (ty, key) = (Type(self.kinds.len() as u32), hash(&kind));
        self.layouts.push(self.lay_out(&kind));
        self.kinds.push(kind);
        self.table.insert_unique(key, ty, |old| hash(&self.kinds[old.index()]));
        ty
    }

    /// Interns a type that came from input, unless it is malformed or past a limit.
    pub fn intern_checked(&mut self, kind: TypeKind) -> Result<Type> {
        let invalid = |message| Err(Error::new(ErrorKind::Invalid, None, message));
        let limit = |message| Err(Error::new(ErrorKind::Limit, None, message));
        let is_data = |&ty: &Type| ty >= Type::HALF && self.signature(ty).is_none();
        match &kind {
            TypeKind::Int(0) | TypeKind::Vector { length: 0, .. } => return invalid("this type cannot be empty"),
            TypeKind::Int(bits) if *bits > limits::INTEGER_WIDTH => {
                return limit(format!("an integer type has over {} bits", limits::INTEGER_WIDTH));
            }
            TypeKind::Vector { length, .. } if *length > limits::VECTOR_LENGTH => {
                return limit(format!("a vector has over {} elements", limits::VECTOR_LENGTH));
            }
            TypeKind::Vector { element, .. } if self.bits(*element) == 0 || self.vector_length(*element).is_some() => {
                return invalid("a vector's elements are integers, floats or pointers");
            }
            TypeKind::Array { element, .. } if !is_data(element) => return invalid("an array cannot hold this type"),
            TypeKind::Struct { fields, .. } if !fields.iter().all(is_data) => {
                return invalid("a struct cannot hold this type");
            }
            TypeKind::Function { result, parameters, .. }
                if !(is_data(result) || matches!(*result, Type::VOID | Type::TOKEN))
                    || !parameters.iter().all(|ty| is_data(ty) || matches!(*ty, Type::METADATA | Type::TOKEN)) =>
            {
                return invalid("a function cannot take or return this type");
            }
            _ => {}
        }
        let ty = self.intern(kind);
        if self.depth(ty) > limits::NESTING {
            return limit(format!("a type is nested more than {} deep", limits::NESTING));
        }
        if self.store_size(ty) > limits::TYPE_BYTES {
            return limit(format!("a type has over {} bytes", limits::TYPE_BYTES));
        }
        Ok(ty)
    }

    /// The id of a type, if the module has it.
    #[inline]
    pub fn find(&self, kind: &TypeKind) -> Option<Type> {
        self.table.find(hash(kind), |&old| self[old] == *kind).copied()
    }

    #[inline]
    pub fn int(&mut self, bits: u32) -> Type {
        match bits {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.intern(TypeKind::Int(bits)),
        }
    }

    #[inline]
    pub fn pointer(&mut self, space: u32) -> Type {
        Type::pointer(space).unwrap_or_else(|| self.intern(TypeKind::Pointer(space)))
    }

    #[inline]
    pub fn vector(&mut self, element: Type, length: u32) -> Type {
        self.intern(TypeKind::Vector { element, length })
    }

    pub fn array(&mut self, element: Type, length: u64) -> Type {
        self.intern(TypeKind::Array { element, length })
    }

    /// An unnamed, unpacked struct.
    pub fn structure(&mut self, fields: &[Type]) -> Type {
        self.intern(TypeKind::Struct { fields: fields.into(), packed: false, name: None })
    }

    pub fn function(&mut self, result: Type, parameters: &[Type], variadic: bool) -> Type {
        self.intern(TypeKind::Function { result, parameters: parameters.into(), variadic })
    }

    /// `element` if `shape` is a scalar, else a vector of it as long as `shape`.
    #[inline]
    pub fn with_element(&mut self, shape: Type, element: Type) -> Type {
        self.vector_length(shape).map_or(element, |length| self.vector(element, length))
    }

    /// A vector's element type; any other type itself.
    #[inline]
    pub fn scalar(&self, ty: Type) -> Type {
        if let TypeKind::Vector { element, .. } = self[ty] { element } else { ty }
    }

    #[inline]
    pub fn vector_length(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Vector { length, .. } = self[ty] { Some(length) } else { None }
    }

    /// The width of a scalar integer.
    #[inline]
    pub fn int_width(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Int(bits) = self[ty] { Some(bits) } else { None }
    }

    /// Whether this is a [`WideFloat`], or a vector of them.
    #[inline]
    pub fn is_wide_float(&self, ty: Type) -> bool {
        ty > Type::PTR && matches!(self[self.scalar(ty)], TypeKind::WideFloat(_))
    }

    /// Whether this is a scalar floating-point type that the hardware has.
    #[inline]
    pub fn is_float(&self, ty: Type) -> bool {
        (Type::HALF..=Type::DOUBLE).contains(&ty)
    }

    /// Whether this is an array or a struct.
    #[inline]
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self[ty], TypeKind::Array { .. } | TypeKind::Struct { .. })
    }

    /// The address space of a pointer, or of a vector of them.
    #[inline]
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Pointer(space) = self[self.scalar(ty)] { Some(space) } else { None }
    }

    /// How many members a vector, array or struct has; 0 for other types.
    pub fn member_count(&self, ty: Type) -> u64 {
        match &self[ty] {
            TypeKind::Vector { length, .. } => u64::from(*length),
            TypeKind::Array { length, .. } => *length,
            TypeKind::Struct { fields, .. } => fields.len() as u64,
            _ => 0,
        }
    }

    /// A struct's field, or a vector's or array's element whatever the index.
    #[inline]
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        match &self[ty] {
            TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => Some(*element),
            TypeKind::Struct { fields, .. } => fields.get(index as usize).copied(),
            _ => None,
        }
    }

    /// The member of an array or struct that the indices of an `extractvalue` name.
    pub fn nested_member(&self, whole: Type, indices: &[u32]) -> Option<Type> {
        let step = |ty, &index: &u32| {
            let index = u64::from(index);
            self.member(ty, index).filter(|_| self.is_aggregate(ty) && index < self.member_count(ty))
        };
        indices.iter().try_fold(whole, step).filter(|_| !indices.is_empty())
    }

    /// The byte offset of a member, as `getelementptr` computes it.
    #[inline]
    pub fn member_offset(&self, ty: Type, index: u64) -> u64 {
        match self[ty] {
            TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => {
                self.size(element).wrapping_mul(index)
            }
            _ => self.field_offsets(ty)[index as usize],
        }
    }

    /// The byte offsets of a struct's fields.
    pub fn field_offsets(&self, ty: Type) -> &[u64] {
        &self.layouts[ty.index()].field_offsets
    }

    /// A function type's result, its parameters, and whether it is variadic.
    #[inline]
    pub fn signature(&self, ty: Type) -> Option<(Type, &[Type], bool)> {
        match &self[ty] {
            TypeKind::Function { result, parameters, variadic } => Some((*result, parameters, *variadic)),
            _ => None,
        }
    }

    /// The bits of a scalar or a whole vector; 0 for other types.
    #[inline]
    pub fn bits(&self, ty: Type) -> u32 {
        self.layouts[ty.index()].bits
    }

    /// Whether values of the type can be in memory.
    #[inline]
    pub fn is_sized(&self, ty: Type) -> bool {
        self.layouts[ty.index()].align != 0
    }

    /// The bytes that a store writes.
    #[inline]
    pub fn store_size(&self, ty: Type) -> u64 {
        self.layouts[ty.index()].store_size
    }

    /// The bytes from one array element to the next.
    #[inline]
    pub fn size(&self, ty: Type) -> u64 {
        round_up(self.store_size(ty), self.align(ty))
    }

    /// The ABI alignment in bytes.
    #[inline]
    pub fn align(&self, ty: Type) -> u64 {
        self.layouts[ty.index()].align.max(1)
    }

    /// How deeply the type nests others. Readers keep it within [`NESTING`](crate::limits::NESTING).
    pub fn depth(&self, ty: Type) -> u32 {
        self.layouts[ty.index()].depth
    }

    fn lay_out(&self, kind: &TypeKind) -> Layout {
        let primitive = |bits: u32, largest_align: u64| {
            let store_size = u64::from(bits.div_ceil(8));
            Layout { align: store_size.next_power_of_two().min(largest_align), store_size, bits, ..Layout::default() }
        };
        let depth_over = |members: &[Type]| members.iter().map(|&ty| self.depth(ty)).max().unwrap_or(0) + 1;
        match *kind {
            TypeKind::Half | TypeKind::BFloat => primitive(16, 2),
            TypeKind::Float => primitive(32, 4),
            TypeKind::NamedBarrier => primitive(128, 16),
            TypeKind::Double => primitive(64, 8),
            TypeKind::WideFloat(format) => primitive(format.bits(), 16),
            TypeKind::Int(bits) => primitive(bits, 8),
            TypeKind::Pointer(space) => primitive(address_space::pointer_bits(space), u64::MAX),
            TypeKind::Vector { element, length } => primitive(self.bits(element).saturating_mul(length), u64::MAX),
            TypeKind::Array { element, length } => Layout {
                align: self.layouts[element.index()].align,
                store_size: self.size(element).saturating_mul(length),
                depth: depth_over(&[element]),
                ..Layout::default()
            },
            TypeKind::Struct { ref fields, packed, .. } => {
                let (mut end, mut align) = (0u64, 1);
                let place = |&field: &Type| {
                    let field_align = if packed { 1 } else { self.align(field) };
                    let offset = round_up(end, field_align);
                    end = offset.saturating_add(self.size(field));
                    align = align.max(field_align);
                    offset
                };
                let field_offsets = fields.iter().map(place).collect();
                Layout {
                    align: if fields.iter().all(|&field| self.is_sized(field)) { align } else { 0 },
                    store_size: round_up(end, align),
                    bits: 0,
                    depth: depth_over(fields),
                    field_offsets,
                }
            }
            TypeKind::Function { result, ref parameters, .. } => {
                Layout { depth: depth_over(parameters).max(depth_over(&[result])), ..Layout::default() }
            }
            _ => Layout::default(),
        }
    }
}

#[inline]
fn round_up(size: u64, align: u64) -> u64 {
    size.saturating_add(align - 1) & !(align - 1)
}
