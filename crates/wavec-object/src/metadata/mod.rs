//! The note that tells a runtime how to launch each kernel.

mod node;
mod pal;

pub use pal::ComputeShader;

use std::fmt::{self, Write};

use node::Item;
use wavec_isa::Target;

use crate::{Error, Version, target_id};

/// A value that has a place in the tree.
trait Entry: Sized {
    /// `None` leaves the key out.
    fn to_node(&self) -> Option<Item<'_>>;
    fn from_node(node: &Item) -> Option<Self>;
}

impl Entry for u32 {
    fn to_node(&self) -> Option<Item<'_>> {
        Some(Item::Int((*self).into()))
    }

    fn from_node(node: &Item) -> Option<u32> {
        if let Item::Int(value) = node { u32::try_from(*value).ok() } else { None }
    }
}

impl Entry for bool {
    fn to_node(&self) -> Option<Item<'_>> {
        Some(Item::Bool(*self))
    }

    fn from_node(node: &Item) -> Option<bool> {
        if let Item::Bool(value) = node { Some(*value) } else { None }
    }
}

impl Entry for String {
    fn to_node(&self) -> Option<Item<'_>> {
        Some(Item::Str(self))
    }

    fn from_node(node: &Item) -> Option<String> {
        if let Item::Str(text) = node { Some((*text).to_owned()) } else { None }
    }
}

impl<T: Entry> Entry for Option<T> {
    fn to_node(&self) -> Option<Item<'_>> {
        self.as_ref()?.to_node()
    }

    fn from_node(node: &Item) -> Option<Option<T>> {
        T::from_node(node).map(Some)
    }
}

impl<T: Entry> Entry for Vec<T> {
    fn to_node(&self) -> Option<Item<'_>> {
        Some(Item::Array(self.iter().filter_map(T::to_node).collect()))
    }

    fn from_node(node: &Item) -> Option<Vec<T>> {
        if let Item::Array(items) = node { items.iter().map(T::from_node).collect() } else { None }
    }
}

impl<const N: usize> Entry for [u32; N] {
    fn to_node(&self) -> Option<Item<'_>> {
        Some(Item::Array(self.iter().filter_map(u32::to_node).collect()))
    }

    fn from_node(node: &Item) -> Option<[u32; N]> {
        Vec::from_node(node)?.try_into().ok()
    }
}

macro_rules! keywords {
    ($(#[$attribute:meta])* $name:ident { $($(#[$mark:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$mark])* $variant,)* }

        impl $name {
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$variant),)* _ => None }
            }
        }

        impl Entry for $name {
            fn to_node(&self) -> Option<Item<'_>> {
                Some(Item::Str(self.name()))
            }

            fn from_node(node: &Item) -> Option<Self> {
                if let Item::Str(text) = node { Self::from_name(text) } else { None }
            }
        }
    };
}

/// A map with a field for each key. Keys are listed in sorted order, which is the order that LLVM's tools write.
macro_rules! record {
    ($(#[$attribute:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $ty:ty,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct $name { $($(#[$doc])* pub $field: $ty,)* }

        impl Entry for $name {
            fn to_node(&self) -> Option<Item<'_>> {
                let mut entries = Vec::with_capacity(8);
                $(if let Some(node) = self.$field.to_node() {
                    entries.push((concat!(".", stringify!($field)), node));
                })*
                Some(Item::Map(entries))
            }

            fn from_node(node: &Item) -> Option<Self> {
                Some(Self { $($field: match node.get(concat!(".", stringify!($field))) {
                    Some(value) => Entry::from_node(value)?,
                    None => Default::default(),
                },)* })
            }
        }
    };
}

keywords! {
    /// What the runtime puts in a kernel argument.
    #[derive(Default)]
    ValueKind {
        #[default]
        ByValue = "by_value",
        GlobalBuffer = "global_buffer",
        DynamicSharedPointer = "dynamic_shared_pointer",
        Sampler = "sampler",
        Image = "image",
        Pipe = "pipe",
        Queue = "queue",
        HiddenBlockCountX = "hidden_block_count_x",
        HiddenBlockCountY = "hidden_block_count_y",
        HiddenBlockCountZ = "hidden_block_count_z",
        HiddenGroupSizeX = "hidden_group_size_x",
        HiddenGroupSizeY = "hidden_group_size_y",
        HiddenGroupSizeZ = "hidden_group_size_z",
        HiddenRemainderX = "hidden_remainder_x",
        HiddenRemainderY = "hidden_remainder_y",
        HiddenRemainderZ = "hidden_remainder_z",
        HiddenGlobalOffsetX = "hidden_global_offset_x",
        HiddenGlobalOffsetY = "hidden_global_offset_y",
        HiddenGlobalOffsetZ = "hidden_global_offset_z",
        HiddenGridDims = "hidden_grid_dims",
        HiddenNone = "hidden_none",
        HiddenPrintfBuffer = "hidden_printf_buffer",
        HiddenHostcallBuffer = "hidden_hostcall_buffer",
        HiddenMultigridSyncArg = "hidden_multigrid_sync_arg",
        HiddenHeapV1 = "hidden_heap_v1",
        HiddenDefaultQueue = "hidden_default_queue",
        HiddenCompletionAction = "hidden_completion_action",
        HiddenDynamicLdsSize = "hidden_dynamic_lds_size",
        HiddenPrivateBase = "hidden_private_base",
        HiddenSharedBase = "hidden_shared_base",
        HiddenQueuePtr = "hidden_queue_ptr",
    }
}

impl KernelMetadata {
    /// It constructs or destroys the module's variables.
    pub fn is_for_runtime(&self) -> bool {
        matches!(self.kind.as_deref(), Some("init" | "fini"))
    }

    /// Those that the caller passes.
    pub fn explicit_arguments(&self) -> impl Iterator<Item = &Argument> {
        self.args.iter().filter(|each| !each.value_kind.is_hidden())
    }
}

impl ValueKind {
    /// The runtime supplies it, not the caller.
    pub fn is_hidden(self) -> bool {
        self.name().starts_with("hidden_")
    }
}

keywords! {
    AddressSpace {
        Private = "private",
        Global = "global",
        Constant = "constant",
        Local = "local",
        Generic = "generic",
        Region = "region",
    }
}

keywords! {
    Access {
        ReadOnly = "read_only",
        WriteOnly = "write_only",
        ReadWrite = "read_write",
    }
}

record! {
    /// One kernel argument. Each field is the metadata key of its name; `None` leaves the key out.
    Argument {
        access: Option<Access>,
        actual_access: Option<Access>,
        address_space: Option<AddressSpace>,
        is_const: Option<bool>,
        is_pipe: Option<bool>,
        is_restrict: Option<bool>,
        is_volatile: Option<bool>,
        name: Option<String>,
        offset: u32,
        pointee_align: Option<u32>,
        size: u32,
        type_name: Option<String>,
        value_kind: ValueKind,
    }
}

record! {
    /// One kernel. Each field is the metadata key of its name; `None` leaves the key out.
    KernelMetadata {
        /// Only where the target has AGPRs.
        agpr_count: Option<u32>,
        args: Vec<Argument>,
        cluster_dims: Option<[u32; 3]>,
        group_segment_fixed_size: u32,
        kernarg_segment_align: u32,
        kernarg_segment_size: u32,
        /// `init` or `fini`, for a kernel that runs constructors or destructors.
        kind: Option<String>,
        language: Option<String>,
        language_version: Option<[u32; 2]>,
        max_flat_workgroup_size: u32,
        max_num_workgroups_x: Option<u32>,
        max_num_workgroups_y: Option<u32>,
        max_num_workgroups_z: Option<u32>,
        name: String,
        private_segment_fixed_size: u32,
        reqd_workgroup_size: Option<[u32; 3]>,
        sgpr_count: u32,
        sgpr_spill_count: u32,
        /// The descriptor's symbol: the name and `.kd`.
        symbol: String,
        uniform_work_group_size: Option<u32>,
        uses_dynamic_stack: bool,
        vec_type_hint: Option<String>,
        /// With the AGPRs, where they share the file.
        vgpr_count: u32,
        vgpr_spill_count: u32,
        wavefront_size: u32,
        /// Only from gfx10 on.
        workgroup_processor_mode: Option<u32>,
        workgroup_size_hint: Option<[u32; 3]>,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata {
    pub kernels: Vec<KernelMetadata>,
    /// OpenCL's format strings.
    pub printf: Vec<String>,
    /// Makes this an object for PAL, which has no kernels.
    pub shader: Option<ComputeShader>,
}

impl Metadata {
    fn tree<'a>(&'a self, target_id: &'a str, version: Version) -> Item<'a> {
        if let Some(shader) = &self.shader {
            return shader.tree();
        }
        let minor = if version == Version::V4 { 1 } else { 2 };
        let entries = [
            ("amdhsa.kernels", self.kernels.to_node()),
            ("amdhsa.printf", self.printf.to_node().filter(|_| !self.printf.is_empty())),
            ("amdhsa.target", Some(Item::Str(target_id))),
            ("amdhsa.version", Some(Item::Array(vec![Item::Int(1), Item::Int(minor)]))),
        ];
        Item::Map(entries.into_iter().filter_map(|(key, node)| Some((key, node?))).collect())
    }

    pub fn to_message_pack(&self, target: Target, version: Version) -> Vec<u8> {
        let mut out = rmp::encode::ByteBuf::with_capacity(1024);
        self.tree(&target_id(target), version).encode(&mut out);
        out.into_vec()
    }

    /// Keys that these types lack are dropped.
    pub fn from_message_pack(mut bytes: &[u8]) -> Result<Metadata, Error> {
        let tree = Item::decode(&mut bytes, 0)?;
        fn list<T: Entry>(tree: &Item, key: &str) -> Result<Vec<T>, Error> {
            let found = tree.get(key).map_or(Some(Vec::new()), Vec::from_node);
            found.ok_or_else(|| Error::Malformed(format!("the metadata's `{key}` holds a value of the wrong kind")))
        }
        Ok(Metadata { kernels: list(&tree, "amdhsa.kernels")?, printf: list(&tree, "amdhsa.printf")?, shader: None })
    }

    /// The whole `.amdgpu_metadata` block.
    pub fn write_directive(&self, out: &mut impl Write, target: Target, version: Version) -> fmt::Result {
        let directive = if self.shader.is_some() { "amdgpu_pal_metadata" } else { "amdgpu_metadata" };
        writeln!(out, "\t.{directive}\n---")?;
        self.tree(&target_id(target), version).write_yaml(out, 0)?;
        writeln!(out, "...\n\n\t.end_{directive}")
    }
}
