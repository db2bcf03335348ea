//! A module, and the queries that span its tables.

use crate::{
    Attribute, AttributeFlags, AttributeSet, AttributeValue, Attributes, Call, Constant, ConstantExpression, Constants,
    Function, Global, GlobalId, GlobalKind, InlineAsmId, InstData, Intrinsic, Metadata, MetadataId, MetadataKind,
    MetadataStore, Symbol, Symbols, Type, Types, Value, ValueKind, intrinsic,
};
use rustc_hash::FxHashMap;

/// The callee of an inline assembly call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InlineAsm {
    pub text: Symbol,
    pub constraints: Symbol,
    pub has_side_effects: bool,
    pub aligns_stack: bool,
}

/// One translation unit. Index it with a [`GlobalId`], an [`InlineAsmId`] or a [`Symbol`].
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub source_filename: Option<String>,
    pub triple: Option<String>,
    /// Kept for printing. Sizes always follow AMDGPU's layout.
    pub data_layout: Option<String>,
    /// The lines of `module asm`.
    pub assembly: Vec<String>,
    /// Each comdat's name and selection kind.
    pub comdats: Vec<(Symbol, Symbol)>,
    pub symbols: Symbols,
    pub types: Types,
    pub constants: Constants,
    pub attributes: Attributes,
    pub metadata: MetadataStore,
    globals: Vec<Global>,
    /// Ids follow first mention; this follows definition.
    pub(crate) global_order: Vec<GlobalId>,
    globals_by_name: FxHashMap<(Symbol, bool), GlobalId>,
    inline_asms: Vec<InlineAsm>,
}

impl std::ops::Index<GlobalId> for Module {
    type Output = Global;

    #[inline]
    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id.index()]
    }
}

impl std::ops::IndexMut<GlobalId> for Module {
    #[inline]
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.globals[id.index()]
    }
}

impl std::ops::Index<InlineAsmId> for Module {
    type Output = InlineAsm;

    fn index(&self, id: InlineAsmId) -> &InlineAsm {
        &self.inline_asms[id.index()]
    }
}

impl std::ops::Index<Symbol> for Module {
    type Output = str;

    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        &self.symbols[symbol]
    }
}

/// Globals and values.
impl Module {
    /// In work-items, on any target.
    pub const LARGEST_WORKGROUP: u32 = 1024;

    /// The size of a table indexed by [`GlobalId`].
    pub fn global_count(&self) -> usize {
        self.globals.len()
    }

    /// Functions, variables and aliases, in the input's order.
    pub fn globals(&self) -> impl DoubleEndedIterator<Item = (GlobalId, &Global)> + Clone {
        self.global_order.iter().map(|&id| (id, &self[id])).filter(|(_, global)| global.kind != GlobalKind::Removed)
    }

    /// The functions that have bodies, in the input's order.
    pub fn functions(&self) -> impl DoubleEndedIterator<Item = (GlobalId, &Function)> + Clone {
        self.globals().filter_map(|(id, global)| Some((id, global.body.as_deref()?)))
    }

    #[inline]
    pub fn name(&self, id: GlobalId) -> &str {
        &self.symbols[self[id].name]
    }

    pub fn global_named(&self, name: &str) -> Option<GlobalId> {
        self.find_global(self.symbols.find(name.as_bytes())?, false)
    }

    pub(crate) fn find_global(&self, name: Symbol, is_unnamed: bool) -> Option<GlobalId> {
        self.globals_by_name.get(&(name, is_unnamed)).copied()
    }

    /// An intrinsic's name without `llvm.` and without type mangling, such as `amdgcn.readlane`.
    #[inline]
    pub fn intrinsic_name(&self, id: GlobalId) -> Option<&str> {
        self.name(id).get(intrinsic::PREFIX.len()..self[id].intrinsic_length as usize)
    }

    /// Adds a global, whose name must be new.
    pub fn add_global(&mut self, global: Global) -> GlobalId {
        let id = self.mention_global(global);
        self.global_order.push(id);
        id
    }

    /// Gives a global its id, but no place in the order yet.
    pub(crate) fn mention_global(&mut self, mut global: Global) -> GlobalId {
        let id = GlobalId::from_u32(self.globals.len() as u32);
        let base_name = intrinsic::base_name(&self.symbols[global.name]);
        global.intrinsic_length = base_name.map_or(0, str::len) as u32;
        global.intrinsic = base_name.map(|name| Intrinsic::named(&name[intrinsic::PREFIX.len()..]));
        self.globals_by_name.insert((global.name, global.is_unnamed), id);
        self.globals.push(global);
        id
    }

    /// Puts the last `count` globals in the order of their names.
    pub fn sort_last_globals(&mut self, count: usize) {
        let first = self.global_order.len() - count;
        self.global_order[first..].sort_by_key(|id| &self.symbols[self.globals[id.index()].name]);
    }

    /// Gives a global a name that is new.
    pub fn rename_global(&mut self, id: GlobalId, name: &str) {
        let (name, global) = (self.symbols.intern(name), &mut self.globals[id.index()]);
        self.globals_by_name.remove(&(global.name, global.is_unnamed));
        (global.name, global.is_unnamed) = (name, false);
        self.globals_by_name.insert((name, false), id);
    }

    /// Deletes a global that nothing refers to.
    pub fn remove_global(&mut self, id: GlobalId) {
        let global = &mut self.globals[id.index()];
        self.globals_by_name.remove(&(global.name, global.is_unnamed));
        *global = Global::new(GlobalKind::Removed, global.name, global.ty, global.value_type);
    }

    pub fn add_inline_asm(&mut self, asm: InlineAsm) -> InlineAsmId {
        self.inline_asms.push(asm);
        InlineAsmId::from_u32(self.inline_asms.len() as u32 - 1)
    }

    /// The type of an operand of `function`.
    #[inline]
    pub fn type_of(&self, function: &Function, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(inst) => function[inst].ty,
            ValueKind::Argument(index) => function.parameters[index as usize].ty,
            _ => self.type_of_constant(value),
        }
    }

    /// The type of a value that is not local to a function.
    #[inline]
    pub fn type_of_constant(&self, value: Value) -> Type {
        match value.kind() {
            ValueKind::Constant(id) => self.constants.ty(id),
            ValueKind::Global(id) => self[id].ty,
            ValueKind::Metadata(_) => Type::METADATA,
            ValueKind::InlineAsm(_) => Type::PTR,
            ValueKind::Inst(_) | ValueKind::Argument(_) => Type::VOID,
        }
    }

    /// Whether a value names a global that a pass has deleted, as only debug information may.
    pub fn names_removed_global(&self, value: Value) -> bool {
        match (value.as_global(), self.constants.of(value)) {
            (Some(id), _) => self[id].kind == GlobalKind::Removed,
            (
                _,
                Some(Constant::Aggregate(members) | Constant::Expression(ConstantExpression { operands: members, .. })),
            ) => members.iter().any(|&member| self.names_removed_global(member)),
            _ => false,
        }
    }

    /// A scalar integer constant of up to 64 bits, sign-extended.
    #[inline]
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        let bits = self.constants.as_int(value)?;
        let unused = 64 - self.types.bits(self.type_of_constant(value));
        Some(((bits << unused) as i64) >> unused)
    }

    /// The integer constant `value` of a scalar type, or its splat.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        let element = self.constants.int(&self.types, self.types.scalar(ty), value);
        self.constants.splat(&self.types, ty, element)
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.constants.zero(&self.types, ty)
    }
}

/// Attributes.
impl Module {
    pub fn attribute(&self, set: AttributeSet, name: &str) -> Option<AttributeValue> {
        const WORTH_A_LOOK_UP: usize = 12;
        let mut items = self.attributes.items(set).iter();
        let found = if items.len() < WORTH_A_LOOK_UP {
            items.rfind(|item| self.symbols.spells(item.name, name.as_bytes()))
        } else {
            let name = self.symbols.find(name.as_bytes())?;
            items.rfind(|item| item.name == name)
        };
        found.map(|item| item.value)
    }

    /// The value of `"name"="value"`.
    pub fn string_attribute(&self, set: AttributeSet, name: &str) -> Option<&str> {
        if let AttributeValue::String(value) = self.attribute(set, name)? { Some(&self.symbols[value]) } else { None }
    }

    /// The number of `align`, `dereferenceable` and the like.
    pub fn int_attribute(&self, set: AttributeSet, name: &str) -> Option<u64> {
        if let AttributeValue::Int(value) = self.attribute(set, name)? { Some(value) } else { None }
    }

    /// The type of `byval`, `byref`, `sret` or `elementtype`.
    pub fn type_attribute(&self, set: AttributeSet, name: &str) -> Option<Type> {
        if let AttributeValue::Type(ty) = self.attribute(set, name)? { Some(ty) } else { None }
    }

    /// The bounds of `range`, the second excluded. The range wraps if the first is larger.
    pub fn range_attribute(&self, set: AttributeSet) -> Option<(u64, u64)> {
        self.attributes.items(set).iter().find_map(|item| match item.value {
            AttributeValue::Range(low, high) => self.constants.as_int(low).zip(self.constants.as_int(high)),
            _ => None,
        })
    }

    /// A function's own attributes.
    #[inline]
    pub fn function_attributes(&self, id: GlobalId) -> AttributeSet {
        self.attributes.function(self[id].attributes)
    }

    /// Gives a function `"name"="value"`, or takes it away.
    pub fn set_function_attribute(&mut self, id: GlobalId, name: &str, value: Option<&str>) {
        if self.string_attribute(self.function_attributes(id), name) == value {
            return;
        }
        let (name, mut items) =
            (self.symbols.intern(name), self.attributes.items(self.function_attributes(id)).to_vec());
        items.retain(|item| item.name != name);
        items.extend(value.map(|value| Attribute { name, value: AttributeValue::String(self.symbols.intern(value)) }));
        let mut sets = self.attributes.sets(self[id].attributes).to_vec();
        sets.splice(..sets.len().min(1), [self.attributes.intern_set(&self.symbols, &items)]);
        self[id].attributes = self.attributes.intern_list(&sets);
    }

    /// The wave size that a function's `target-features` ask for.
    pub fn wave_size(&self, id: GlobalId) -> Option<u8> {
        const NAME: &str = "+wavefrontsize";
        let features = self.string_attribute(self.function_attributes(id), "target-features")?;
        let start = memchr::memmem::find_iter(features.as_bytes(), NAME).last()? + NAME.len();
        features.get(start..start + 2)?.parse().ok().filter(|size| matches!(size, 32 | 64))
    }

    #[inline]
    pub fn parameter_attributes(&self, id: GlobalId, index: usize) -> AttributeSet {
        self.attributes.parameter(self[id].attributes, index)
    }

    /// The flags of a call, with those of its callee if it is direct.
    pub fn call_flags(&self, call: &Call<'_>) -> AttributeFlags {
        let callee = call.direct_callee().map_or(AttributeSet::EMPTY, |id| self.function_attributes(id));
        self.attributes.flags(self.attributes.function(call.site.attributes)) | self.attributes.flags(callee)
    }
}

/// Metadata.
impl Module {
    /// The node attached to an instruction.
    #[inline]
    pub fn attachment(&self, inst: &InstData, kind: MetadataKind) -> Option<MetadataId> {
        if kind == MetadataKind::DBG {
            return inst.debug_location.expand();
        }
        self.metadata.attachments(inst.attachments).iter().find(|item| item.kind == kind).map(|item| item.node)
    }

    /// The node attached to a function or variable.
    pub fn global_attachment(&self, id: GlobalId, kind: MetadataKind) -> Option<MetadataId> {
        self[id].attachments.iter().find(|item| item.kind == kind).map(|item| item.node)
    }

    /// The constant that is a tuple's element.
    pub fn metadata_value(&self, tuple: MetadataId, index: usize) -> Option<Value> {
        if let Metadata::Value(value) = self.metadata.get(self.metadata.element(tuple, index)?) {
            Some(value)
        } else {
            None
        }
    }

    /// The integer that is a tuple's element, zero-extended.
    pub fn metadata_int(&self, tuple: MetadataId, index: usize) -> Option<u64> {
        self.constants.as_int(self.metadata_value(tuple, index)?)
    }

    /// The string that is a tuple's element.
    pub fn metadata_string(&self, tuple: MetadataId, index: usize) -> Option<&str> {
        if let Metadata::String(text) = self.metadata.get(self.metadata.element(tuple, index)?) {
            Some(&self[text])
        } else {
            None
        }
    }

    /// The nodes of `!name = !{...}`.
    pub fn named_metadata(&self, name: &str) -> &[MetadataId] {
        self.metadata.named.iter().find(|named| &self[named.name] == name).map_or(&[], |named| &named.nodes)
    }

    /// An integer module flag, such as `amdhsa_code_object_version`.
    pub fn module_flag(&self, name: &str) -> Option<u64> {
        let flag = self
            .named_metadata("llvm.module.flags")
            .iter()
            .find(|&&flag| self.metadata_string(flag, 1) == Some(name))?;
        self.metadata_int(*flag, 2)
    }

    /// As the module's flags give it, in hundreds.
    pub fn code_object_version(&self) -> Option<u64> {
        self.module_flag("amdhsa_code_object_version").or_else(|| self.module_flag("amdgpu_code_object_version"))
    }

    /// The positive numbers of a function's `"name"="A,B"`.
    pub fn attribute_numbers(&self, id: GlobalId, name: &str) -> [Option<u32>; 2] {
        let text = self.string_attribute(self.function_attributes(id), name).unwrap_or("");
        let mut numbers = text.split(',').map(|text| text.trim().parse::<u32>().ok());
        [(); 2].map(|()| numbers.next().flatten().filter(|&number| number > 0))
    }

    pub fn max_workgroup_size(&self, id: GlobalId) -> u32 {
        let required = self.required_workgroup_size(id).map(|size| size.into_iter().fold(1, u32::saturating_mul));
        let size = required.or(self.attribute_numbers(id, "amdgpu-flat-work-group-size")[1]);
        size.filter(|size| (1..=Module::LARGEST_WORKGROUP).contains(size)).unwrap_or(Module::LARGEST_WORKGROUP)
    }

    /// A kernel's `reqd_work_group_size`. clang copies it to functions that other kernels may call, where it says nothing.
    pub fn required_workgroup_size(&self, id: GlobalId) -> Option<[u32; 3]> {
        let node =
            self.global_attachment(id, MetadataKind::REQD_WORK_GROUP_SIZE).filter(|_| self[id].is_entry_point())?;
        let size = |axis| u32::try_from(self.metadata_int(node, axis)?).ok();
        Some([size(0)?, size(1)?, size(2)?])
    }
}
