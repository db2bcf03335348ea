//! The kernel descriptor: the 64 bytes that tell the hardware how to start a kernel's waves.

use std::fmt::{self, Write};

use wavec_isa::{Feature, Setting, Target};

/// What a wave finds in its first SGPRs, in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UserSgprs {
    pub private_segment_buffer: bool,
    pub dispatch_ptr: bool,
    pub queue_ptr: bool,
    pub kernarg_segment_ptr: bool,
    pub dispatch_id: bool,
    pub flat_scratch_init: bool,
    pub private_segment_size: bool,
    /// Dwords of kernel arguments to preload.
    pub preload_length: u8,
    /// The first preloaded dword.
    pub preload_offset: u16,
}

impl UserSgprs {
    /// How many SGPRs these take.
    pub fn count(&self) -> u8 {
        let pointers =
            [self.dispatch_ptr, self.queue_ptr, self.kernarg_segment_ptr, self.dispatch_id, self.flat_scratch_init];
        4 * u8::from(self.private_segment_buffer)
            + 2 * pointers.into_iter().map(u8::from).sum::<u8>()
            + u8::from(self.private_segment_size)
            + self.preload_length
    }
}

/// Fields have the names and meanings of the `.amdhsa_*` directives. A field that the target lacks is ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KernelDescriptor {
    pub group_segment_size: u32,
    pub private_segment_size: u32,
    pub kernarg_size: u32,
    /// From the descriptor to the code. The writer fills it in, through a relocation.
    pub entry_offset: i64,
    pub user_sgprs: UserSgprs,
    /// Where the system SGPRs start. Anything below `user_sgprs.count()` means that count.
    pub user_sgpr_count: u8,
    pub wave32: bool,
    pub uses_dynamic_stack: bool,
    /// Scratch is on; without architected scratch, the wave's offset into it follows the workgroup ids.
    pub enable_private_segment: bool,
    pub workgroup_id: [bool; 3],
    pub workgroup_info: bool,
    /// The last dimension whose work-item id is set up: 0 to 2.
    pub workitem_id: u8,
    /// With AGPRs, `accum_offset` plus their count.
    pub next_free_vgpr: u32,
    /// Without VCC and the other reserved registers.
    pub next_free_sgpr: u32,
    /// Where AGPRs start in the unified file: a multiple of 4, at least 4.
    pub accum_offset: u32,
    pub reserve_vcc: bool,
    pub reserve_flat_scratch: bool,
    pub round_mode_32: u8,
    pub round_mode_16_64: u8,
    pub denorm_mode_32: u8,
    pub denorm_mode_16_64: u8,
    pub dx10_clamp: bool,
    pub ieee_mode: bool,
    pub fp16_overflow: bool,
    pub tg_split: bool,
    pub workgroup_processor_mode: bool,
    pub memory_ordered: bool,
    pub forward_progress: bool,
    /// Code to prefetch, in units of 128 bytes. It is capped at what the field holds.
    pub inst_pref_size: u32,
    /// In fours.
    pub named_barrier_count: u8,
}

const RSRC3: usize = 44 * 8;
const RSRC1: usize = 48 * 8;
const RSRC2: usize = 52 * 8;
const PROPERTIES: usize = 56 * 8;

/// A run of bits in the descriptor.
#[derive(Clone, Copy)]
struct Bits {
    start: usize,
    width: u32,
}

/// Before gfx1250 its top bit has another meaning, and is clear in a descriptor.
const USER_SGPR_COUNT: Bits = Bits { start: RSRC2 + 1, width: 6 };
const VGPR_BLOCKS: Bits = Bits { start: RSRC1, width: 6 };
const SGPR_BLOCKS: Bits = Bits { start: RSRC1 + 6, width: 4 };
const ACCUM_BLOCKS: Bits = Bits { start: RSRC3, width: 6 };

impl Bits {
    fn most(self) -> u32 {
        u32::MAX >> (32 - self.width)
    }

    fn read(self, bytes: &[u8; 64]) -> u32 {
        (u32::from_le_bytes(bytes.as_chunks().0[self.start / 32]) >> (self.start % 32)) & self.most()
    }

    fn write(self, bytes: &mut [u8; 64], value: u32) {
        let word = &mut bytes.as_chunks_mut().0[self.start / 32];
        *word = (u32::from_le_bytes(*word) | value.min(self.most()) << (self.start % 32)).to_le_bytes();
    }
}

/// A field's value, whatever its type.
trait Value {
    fn get(&self) -> u32;
    fn set(&mut self, value: u32);
}

macro_rules! values {
    ($($ty:ty: $from:expr;)*) => {$(
        impl Value for $ty {
            fn get(&self) -> u32 {
                u32::from(*self)
            }

            fn set(&mut self, value: u32) {
                *self = $from(value);
            }
        }
    )*};
}

values! {
    bool: |value| value != 0;
    u8: |value| value as u8;
    u16: |value| value as u16;
    u32: |value| value;
}

impl KernelDescriptor {
    pub const SIZE: usize = 64;
    /// Where `entry_offset` lies.
    pub const ENTRY_FIELD: u64 = 16;

    /// The modes that LLVM gives a kernel by default, and no resources.
    pub fn new(target: Target) -> KernelDescriptor {
        let has_ieee_bits = target.has_feature(Feature::IeeeModeBits);
        KernelDescriptor {
            wave32: target.wave_size == 32,
            workgroup_id: [true, false, false],
            accum_offset: if target.has_feature(Feature::UnifiedVgprs) { 4 } else { 0 },
            denorm_mode_32: 3,
            denorm_mode_16_64: 3,
            dx10_clamp: has_ieee_bits,
            ieee_mode: has_ieee_bits,
            workgroup_processor_mode: !target.cu_mode,
            memory_ordered: target.has_feature(Feature::OrderingModeBits),
            forward_progress: target.has_feature(Feature::OrderingModeBits),
            ..KernelDescriptor::default()
        }
    }

    /// Visits each field that the target has and that is stored as it is: its directive, its place and its value.
    fn each_plain_field(&mut self, target: Target, mut visit: impl FnMut(&str, Bits, &mut dyn Value)) {
        let mut field = |present: bool, name: &str, start: usize, width: u32, value: &mut dyn Value| {
            if present {
                visit(name, Bits { start, width }, value);
            }
        };
        let has = |feature| target.has_feature(feature);
        let manual_scratch = !target.has_feature(Feature::ArchitectedScratch);
        let user = &mut self.user_sgprs;
        field(true, "group_segment_fixed_size", 0, 32, &mut self.group_segment_size);
        field(true, "private_segment_fixed_size", 32, 32, &mut self.private_segment_size);
        field(true, "kernarg_size", 64, 32, &mut self.kernarg_size);
        field(manual_scratch, "user_sgpr_private_segment_buffer", PROPERTIES, 1, &mut user.private_segment_buffer);
        field(true, "user_sgpr_dispatch_ptr", PROPERTIES + 1, 1, &mut user.dispatch_ptr);
        field(true, "user_sgpr_queue_ptr", PROPERTIES + 2, 1, &mut user.queue_ptr);
        field(true, "user_sgpr_kernarg_segment_ptr", PROPERTIES + 3, 1, &mut user.kernarg_segment_ptr);
        field(true, "user_sgpr_dispatch_id", PROPERTIES + 4, 1, &mut user.dispatch_id);
        field(manual_scratch, "user_sgpr_flat_scratch_init", PROPERTIES + 5, 1, &mut user.flat_scratch_init);
        field(
            has(Feature::PreloadedArguments),
            "user_sgpr_kernarg_preload_length",
            PROPERTIES + 16,
            7,
            &mut user.preload_length,
        );
        field(
            has(Feature::PreloadedArguments),
            "user_sgpr_kernarg_preload_offset",
            PROPERTIES + 23,
            9,
            &mut user.preload_offset,
        );
        field(true, "user_sgpr_private_segment_size", PROPERTIES + 6, 1, &mut user.private_segment_size);
        field(has(Feature::Wave32), "wavefront_size32", PROPERTIES + 10, 1, &mut self.wave32);
        field(true, "uses_dynamic_stack", PROPERTIES + 11, 1, &mut self.uses_dynamic_stack);
        let scratch =
            if manual_scratch { "system_sgpr_private_segment_wavefront_offset" } else { "enable_private_segment" };
        field(true, scratch, RSRC2, 1, &mut self.enable_private_segment);
        field(true, "system_sgpr_workgroup_id_x", RSRC2 + 7, 1, &mut self.workgroup_id[0]);
        field(true, "system_sgpr_workgroup_id_y", RSRC2 + 8, 1, &mut self.workgroup_id[1]);
        field(true, "system_sgpr_workgroup_id_z", RSRC2 + 9, 1, &mut self.workgroup_id[2]);
        field(true, "system_sgpr_workgroup_info", RSRC2 + 10, 1, &mut self.workgroup_info);
        field(true, "system_vgpr_workitem_id", RSRC2 + 11, 2, &mut self.workitem_id);
        field(true, "float_round_mode_32", RSRC1 + 12, 2, &mut self.round_mode_32);
        field(true, "float_round_mode_16_64", RSRC1 + 14, 2, &mut self.round_mode_16_64);
        field(true, "float_denorm_mode_32", RSRC1 + 16, 2, &mut self.denorm_mode_32);
        field(true, "float_denorm_mode_16_64", RSRC1 + 18, 2, &mut self.denorm_mode_16_64);
        field(has(Feature::IeeeModeBits), "dx10_clamp", RSRC1 + 21, 1, &mut self.dx10_clamp);
        field(has(Feature::IeeeModeBits), "ieee_mode", RSRC1 + 23, 1, &mut self.ieee_mode);
        field(true, "fp16_overflow", RSRC1 + 26, 1, &mut self.fp16_overflow);
        field(has(Feature::ThreadgroupSplit), "tg_split", RSRC3 + 16, 1, &mut self.tg_split);
        field(
            has(Feature::WorkgroupProcessors),
            "workgroup_processor_mode",
            RSRC1 + 29,
            1,
            &mut self.workgroup_processor_mode,
        );
        field(has(Feature::OrderingModeBits), "memory_ordered", RSRC1 + 30, 1, &mut self.memory_ordered);
        field(has(Feature::OrderingModeBits), "forward_progress", RSRC1 + 31, 1, &mut self.forward_progress);
        field(has(Feature::NamedBarriers), "named_barrier_count", RSRC3 + 14, 3, &mut self.named_barrier_count);
        let prefetch_width = target.description().prefetch.launch_bits.into();
        field(prefetch_width > 0, "inst_pref_size", RSRC3 + 4, prefetch_width, &mut self.inst_pref_size);
    }

    /// SGPRs with the reserved ones: what the metadata calls `.sgpr_count`.
    pub fn total_sgprs(&self, target: Target) -> u32 {
        let is_pooled = target.has_feature(Feature::PooledSgprs);
        let reserved = if is_pooled && (self.reserve_flat_scratch || target.has_feature(Feature::ArchitectedScratch)) {
            6
        } else if is_pooled && matches!(target.xnack, Setting::Any | Setting::On) {
            4
        } else {
            2 * u32::from(self.reserve_vcc)
        };
        self.next_free_sgpr + reserved
    }

    /// The first SGPR after the user SGPRs.
    pub fn first_system_sgpr(&self) -> u8 {
        self.user_sgpr_count.max(self.user_sgprs.count())
    }

    fn vgpr_granule(&self, target: Target) -> u32 {
        Target { wave_size: if self.wave32 { 32 } else { 64 }, ..target }.vgpr_encoding_granule()
    }

    pub fn to_bytes(&self, target: Target) -> [u8; 64] {
        let mut bytes = [0; 64];
        { *self }.each_plain_field(target, |_, bits, value| bits.write(&mut bytes, value.get()));
        bytes[16..24].copy_from_slice(&self.entry_offset.to_le_bytes());
        let blocks = |count: u32, granule: u32| count.max(1).div_ceil(granule) - 1;
        USER_SGPR_COUNT.write(&mut bytes, self.first_system_sgpr().into());
        VGPR_BLOCKS.write(&mut bytes, blocks(self.next_free_vgpr, self.vgpr_granule(target)));
        if target.has_feature(Feature::PooledSgprs) {
            SGPR_BLOCKS.write(&mut bytes, blocks(self.total_sgprs(target), 8));
        }
        if target.has_feature(Feature::UnifiedVgprs) {
            ACCUM_BLOCKS.write(&mut bytes, blocks(self.accum_offset, 4));
        }
        bytes
    }

    /// Register counts come back as what the hardware allocates: rounded up, and all SGPRs from gfx10 on.
    pub fn from_bytes(bytes: &[u8; 64], target: Target) -> KernelDescriptor {
        let mut found = KernelDescriptor { reserve_vcc: true, ..KernelDescriptor::default() };
        found.each_plain_field(target, |_, bits, value| value.set(bits.read(bytes)));
        found.entry_offset = i64::from_le_bytes(bytes.as_chunks().0[2]);
        found.user_sgpr_count = USER_SGPR_COUNT.read(bytes) as u8;
        found.next_free_vgpr = (VGPR_BLOCKS.read(bytes) + 1) * found.vgpr_granule(target);
        let most_sgprs = u32::from(target.description().registers.sgprs);
        found.next_free_sgpr = if !target.has_feature(Feature::PooledSgprs) {
            most_sgprs
        } else {
            ((SGPR_BLOCKS.read(bytes) + 1) * 8 - found.total_sgprs(target)).min(most_sgprs)
        };
        if target.has_feature(Feature::UnifiedVgprs) {
            found.accum_offset = (ACCUM_BLOCKS.read(bytes) + 1) * 4;
        }
        found
    }

    /// The `.amdhsa_kernel` block. `symbol` is the kernel's name as assembly spells it, quotes included.
    pub fn write_directives(&self, out: &mut impl Write, symbol: &str, target: Target) -> fmt::Result {
        let mut result = writeln!(out, "\t.amdhsa_kernel {symbol}");
        let mut line = |name: &str, value: u32| result = result.and(writeln!(out, "\t\t.amdhsa_{name} {value}"));
        line("user_sgpr_count", self.first_system_sgpr().into());
        { *self }.each_plain_field(target, |name, bits, value| line(name, value.get().min(bits.most())));
        line("next_free_vgpr", self.next_free_vgpr.max(1));
        line("next_free_sgpr", self.next_free_sgpr);
        if target.has_feature(Feature::UnifiedVgprs) {
            line("accum_offset", self.accum_offset.max(1).next_multiple_of(4));
        }
        line("reserve_vcc", self.reserve_vcc.into());
        if !target.has_feature(Feature::ArchitectedScratch) {
            line("reserve_flat_scratch", self.reserve_flat_scratch.into());
        }
        result.and(writeln!(out, "\t.end_amdhsa_kernel"))
    }
}
