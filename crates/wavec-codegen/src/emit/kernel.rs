//! What tells the hardware and the runtime how to launch a kernel: its descriptor and its metadata.

use wavec_ir::{AttributeFlags, GlobalId, MetadataId, Module, Type, address_space};
use wavec_isa::Feature;
use wavec_mir::{Function, Interface, KernelInputs};
use wavec_object::{Access, AddressSpace, Argument, KernelDescriptor, KernelMetadata, UserSgprs, ValueKind, Version};

use super::resources::Usage;
use super::{Code, symbols};
use crate::module::Cluster;
use crate::{Error, Result};

/// Version 4 cannot ask the runtime for a stack that grows, so a kernel reserves as much as llc's would.
const ASSUMED_ALLOCA_BYTES: u32 = 4 << 10;
const ASSUMED_RECURSION_BYTES: u32 = 16 << 10;

/// `None` for a function that is not a kernel.
pub(super) fn describe(
    module: &Module,
    code: &Code,
    total: &Usage,
    version: Version,
) -> Result<Option<(KernelDescriptor, KernelMetadata)>> {
    let (function, id, target) = (&code.function, code.global(), code.function.target);
    let Interface::Kernel(inputs) = &function.interface else { return Ok(None) };
    let usage = launch_usage(function, inputs, total, version);
    let mut metadata = arguments(module, id, function, inputs, version);
    for (resource, needed, most) in [
        ("bytes of scratch for each lane", usage.stack_bytes, target.max_scratch_bytes()),
        ("bytes of LDS", function.lds_bytes, target.max_lds_bytes()),
        ("bytes of arguments", metadata.kernarg_segment_size, 1 << 24),
    ] {
        if needed > most {
            let message = format!("`{}` needs {needed} {resource}, and the limit is {most}", function.name);
            return Err(Error::limit(message).at(module[id].position));
        }
    }
    let descriptor = descriptor(code, inputs, &usage, metadata.kernarg_segment_size);
    metadata.name = symbols::name(module, id).into_owned();
    metadata.symbol = format!("{}.kd", metadata.name);
    metadata.agpr_count = target.has_feature(Feature::Agprs).then_some(usage.agprs);
    metadata.group_segment_fixed_size = function.lds_bytes;
    metadata.max_flat_workgroup_size = function.max_workgroup_size;
    metadata.private_segment_fixed_size = usage.stack_bytes;
    (metadata.sgpr_count, metadata.vgpr_count) = (descriptor.total_sgprs(target), usage.allocated_vgprs(target));
    (metadata.sgpr_spill_count, metadata.vgpr_spill_count) = (function.spilled_sgprs, function.spilled_vgprs);
    metadata.uses_dynamic_stack = descriptor.uses_dynamic_stack;
    metadata.wavefront_size = target.wave_size.into();
    metadata.workgroup_processor_mode =
        target.has_feature(Feature::WorkgroupProcessors).then_some(u32::from(!target.cu_mode));
    if let (Cluster::Fixed(sizes), Version::V6) = (Cluster::of(module, id, target)?, version) {
        metadata.cluster_dims = Some(sizes);
    }
    add_source_properties(module, id, &mut metadata);
    Ok(Some((descriptor, metadata)))
}

/// Adds the registers that the dispatch fills, and all that a function of another module may use.
fn launch_usage(function: &Function, inputs: &KernelInputs, total: &Usage, version: Version) -> Usage {
    let (mut usage, target) = (*total, function.target);
    let system_sgprs = inputs.workgroup_id.iter().filter(|&&on| on).count() as u32
        + u32::from(!target.has_feature(Feature::ArchitectedScratch));
    usage.sgprs = usage.sgprs.max(u32::from(inputs.first_system_sgpr(target)) + system_sgprs);
    usage.vgprs = usage.vgprs.max(if target.has_feature(Feature::PackedWorkitemIds) {
        1
    } else {
        u32::from(inputs.last_workitem_id) + 1
    });
    usage.vgprs = usage.vgprs.max(inputs.argument_registers[1].into());
    usage.uses_flat_scratch |= inputs.flat_scratch_init;
    if version == Version::V4 {
        let guess = u32::from(usage.has_dynamic_stack) * ASSUMED_ALLOCA_BYTES
            + u32::from(usage.has_recursion) * ASSUMED_RECURSION_BYTES;
        usage.stack_bytes = usage.stack_bytes.saturating_add(guess);
    }
    if usage.has_external_callee {
        // Without attributes of its own, a function is compiled to fit the largest workgroup.
        let waves = 1024 / u32::from(target.wave_size) / target.simds_per_workgroup();
        let taken = if target.has_separate_agprs() { 0 } else { usage.agprs.next_multiple_of(4) };
        usage.vgprs = usage.vgprs.max(target.vgprs_for_waves(waves).saturating_sub(taken).min(256));
        usage.sgprs = target.description().registers.sgprs.into();
    }
    usage
}

fn descriptor(code: &Code, inputs: &KernelInputs, usage: &Usage, kernarg_size: u32) -> KernelDescriptor {
    let (function, target) = (&code.function, code.function.target);
    let uses_dynamic_stack = usage.has_dynamic_stack || usage.has_recursion;
    // A kernel that asks for fewer waves than would fit gets them by claiming more registers.
    let most_waves = u32::from(function.waves.1);
    let floor = target.vgprs_for_waves(most_waves + 1) + 1;
    let least_vgprs =
        if most_waves < target.max_waves() && floor <= target.vgprs_for_waves(most_waves) { floor } else { 1 };
    KernelDescriptor {
        group_segment_size: function.lds_bytes,
        private_segment_size: usage.stack_bytes,
        kernarg_size,
        user_sgprs: UserSgprs {
            private_segment_buffer: inputs.private_segment_buffer,
            dispatch_ptr: inputs.dispatch_ptr,
            queue_ptr: inputs.queue_ptr,
            kernarg_segment_ptr: inputs.kernarg_segment_ptr,
            dispatch_id: inputs.dispatch_id,
            flat_scratch_init: inputs.flat_scratch_init,
            preload_length: inputs.preloaded_dwords,
            ..UserSgprs::default()
        },
        user_sgpr_count: inputs.first_system_sgpr(target),
        uses_dynamic_stack,
        enable_private_segment: usage.stack_bytes > 0
            || uses_dynamic_stack
            || inputs.flat_scratch_init
            || (inputs.private_segment_buffer && !function.callees.is_empty()),
        workgroup_id: inputs.workgroup_id,
        workitem_id: inputs.last_workitem_id,
        next_free_vgpr: usage.allocated_vgprs(target).max(least_vgprs),
        next_free_sgpr: usage.sgprs,
        accum_offset: usage.vgprs.next_multiple_of(4),
        reserve_vcc: usage.uses_vcc,
        reserve_flat_scratch: usage.uses_flat_scratch,
        denorm_mode_32: function.mode.denormals_f32,
        denorm_mode_16_64: function.mode.denormals_f16_f64,
        dx10_clamp: function.mode.dx10_clamp,
        ieee_mode: function.mode.ieee,
        named_barrier_count: function.named_barriers.div_ceil(4),
        inst_pref_size: code.bytes.len().div_ceil(128) as u32,
        ..KernelDescriptor::new(target)
    }
}

fn attached(module: &Module, id: GlobalId, kind: &str) -> Option<MetadataId> {
    module.global_attachment(id, module.metadata.find_kind(kind.as_bytes())?)
}

/// Metadata that holds only the arguments and the size and alignment of their segment.
fn arguments(
    module: &Module,
    id: GlobalId,
    function: &Function,
    inputs: &KernelInputs,
    version: Version,
) -> KernelMetadata {
    let parameters = module.types.signature(module[id].value_type).map_or(&[][..], |signature| signature.1);
    let opencl = ["name", "type", "base_type", "access_qual", "type_qual"].map(|what| {
        if module[id].attachments.len() > 1 { attached(module, id, &format!("kernel_arg_{what}")) } else { None }
    });
    let (mut args, mut end, mut segment_align) = (Vec::with_capacity(parameters.len()), 0u64, 4);
    for (index, &passed) in parameters.iter().enumerate() {
        let attributes = module.parameter_attributes(id, index);
        let (referred, given_align) =
            (module.type_attribute(attributes, "byref"), module.int_attribute(attributes, "align"));
        let ty = referred.unwrap_or(passed);
        let align = referred.and(given_align).unwrap_or(module.types.align(ty));
        let (offset, size) = (end.next_multiple_of(align), module.types.size(ty));
        (end, segment_align) = ((offset + size).min(1 << 31), segment_align.max(align));
        let mut argument =
            explicit_argument(module, id, index, ty, opencl.map(|node| module.metadata_string(node?, index)));
        if argument.value_kind == ValueKind::DynamicSharedPointer {
            argument.pointee_align = Some(given_align.unwrap_or(1) as u32);
        }
        args.push(Argument { offset: offset as u32, size: size as u32, ..argument });
    }
    if inputs.hidden_arguments {
        let start = end.next_multiple_of(8);
        (end, segment_align) = (
            start + add_hidden_arguments(module, id, function, version, start as u32, &mut args),
            segment_align.max(8),
        );
    }
    let kernarg_segment_size = end.next_multiple_of(4) as u32;
    KernelMetadata {
        args,
        kernarg_segment_size,
        kernarg_segment_align: segment_align as u32,
        ..KernelMetadata::default()
    }
}

fn explicit_argument(module: &Module, id: GlobalId, index: usize, ty: Type, opencl: [Option<&str>; 5]) -> Argument {
    let [name, type_name, base_type, access, qualifiers] = opencl;
    let has = |qualifier| qualifiers.is_some_and(|all| all.split(' ').any(|each| each == qualifier)).then_some(true);
    let space = module.types.address_space(ty).filter(|_| module.types.vector_length(ty).is_none());
    let value_kind = match (base_type.unwrap_or(""), space) {
        _ if has("pipe").is_some() => ValueKind::Pipe,
        ("sampler_t", _) => ValueKind::Sampler,
        ("queue_t", _) => ValueKind::Queue,
        (base, _) if base.starts_with("image") && base.ends_with("_t") => ValueKind::Image,
        (_, Some(address_space::LOCAL)) => ValueKind::DynamicSharedPointer,
        (_, Some(_)) => ValueKind::GlobalBuffer,
        (_, None) => ValueKind::ByValue,
    };
    let spaces = [
        AddressSpace::Generic,
        AddressSpace::Global,
        AddressSpace::Region,
        AddressSpace::Local,
        AddressSpace::Constant,
        AddressSpace::Private,
    ];
    let flags = module.attributes.flags(module.parameter_attributes(id, index));
    let actual_access = match flags {
        _ if space.is_none() || !flags.contains(AttributeFlags::NOALIAS) => None,
        _ if flags.intersects(AttributeFlags::READONLY | AttributeFlags::READNONE) => Some(Access::ReadOnly),
        _ => flags.contains(AttributeFlags::WRITEONLY).then_some(Access::WriteOnly),
    };
    let own_name = module[id]
        .body
        .as_ref()
        .and_then(|body| Some(String::from_utf8_lossy(body.name(body.parameters.get(index)?.name))));
    Argument {
        access: access.and_then(Access::from_name),
        actual_access,
        address_space: space
            .filter(|_| matches!(value_kind, ValueKind::GlobalBuffer | ValueKind::DynamicSharedPointer))
            .and_then(|space| spaces.get(space as usize).copied()),
        is_const: has("const"),
        is_pipe: has("pipe"),
        is_restrict: has("restrict"),
        is_volatile: has("volatile"),
        name: name.map(str::to_owned).or(own_name.map(String::from)).filter(|name| !name.is_empty()),
        type_name: type_name.map(str::to_owned),
        value_kind,
        ..Argument::default()
    }
}

/// The kind, offset and size of a hidden argument, and the attribute by which a kernel says that it needs none.
type Hidden = (ValueKind, u32, u32, &'static str);

const HIDDEN_ARGUMENTS: &[Hidden] = &[
    (ValueKind::HiddenBlockCountX, 0, 4, ""),
    (ValueKind::HiddenBlockCountY, 4, 4, ""),
    (ValueKind::HiddenBlockCountZ, 8, 4, ""),
    (ValueKind::HiddenGroupSizeX, 12, 2, ""),
    (ValueKind::HiddenGroupSizeY, 14, 2, ""),
    (ValueKind::HiddenGroupSizeZ, 16, 2, ""),
    (ValueKind::HiddenRemainderX, 18, 2, ""),
    (ValueKind::HiddenRemainderY, 20, 2, ""),
    (ValueKind::HiddenRemainderZ, 22, 2, ""),
    (ValueKind::HiddenGlobalOffsetX, 40, 8, ""),
    (ValueKind::HiddenGlobalOffsetY, 48, 8, ""),
    (ValueKind::HiddenGlobalOffsetZ, 56, 8, ""),
    (ValueKind::HiddenGridDims, 64, 2, ""),
    (ValueKind::HiddenPrintfBuffer, 72, 8, ""),
    (ValueKind::HiddenHostcallBuffer, 80, 8, "amdgpu-no-hostcall-ptr"),
    (ValueKind::HiddenMultigridSyncArg, 88, 8, "amdgpu-no-multigrid-sync-arg"),
    (ValueKind::HiddenHeapV1, 96, 8, "amdgpu-no-heap-ptr"),
    (ValueKind::HiddenDefaultQueue, 104, 8, "amdgpu-no-default-queue"),
    (ValueKind::HiddenCompletionAction, 112, 8, "amdgpu-no-completion-action"),
    (ValueKind::HiddenDynamicLdsSize, 120, 4, ""),
    (ValueKind::HiddenQueuePtr, 200, 8, "amdgpu-no-queue-ptr"),
];

/// In version 4 the two buffers share a place, and a runtime counts on every place being listed.
const HIDDEN_ARGUMENTS_V4: &[Hidden] = &[
    (ValueKind::HiddenGlobalOffsetX, 0, 8, ""),
    (ValueKind::HiddenGlobalOffsetY, 8, 8, ""),
    (ValueKind::HiddenGlobalOffsetZ, 16, 8, ""),
    (ValueKind::HiddenHostcallBuffer, 24, 8, "amdgpu-no-hostcall-ptr"),
    (ValueKind::HiddenDefaultQueue, 32, 8, "amdgpu-no-default-queue"),
    (ValueKind::HiddenCompletionAction, 40, 8, "amdgpu-no-completion-action"),
    (ValueKind::HiddenMultigridSyncArg, 48, 8, "amdgpu-no-multigrid-sync-arg"),
];

/// Returns the size of the hidden arguments.
fn add_hidden_arguments(
    module: &Module,
    id: GlobalId,
    function: &Function,
    version: Version,
    start: u32,
    args: &mut Vec<Argument>,
) -> u64 {
    let (table, bytes) = if version == Version::V4 { (HIDDEN_ARGUMENTS_V4, 56) } else { (HIDDEN_ARGUMENTS, 256) };
    let has_printf = !module.named_metadata("llvm.printf.fmts").is_empty();
    for &(kind, offset, size, waiver) in table {
        let is_waived = !waiver.is_empty() && module.attribute(module.function_attributes(id), waiver).is_some();
        let value_kind = match kind {
            ValueKind::HiddenHostcallBuffer if version == Version::V4 && has_printf => ValueKind::HiddenPrintfBuffer,
            ValueKind::HiddenPrintfBuffer if !has_printf => continue,
            ValueKind::HiddenDynamicLdsSize if !function.uses_dynamic_lds => continue,
            _ if is_waived && version == Version::V4 => ValueKind::HiddenNone,
            _ if is_waived => continue,
            _ => kind,
        };
        args.push(Argument { offset: start + offset, size, value_kind, ..Argument::default() });
    }
    bytes
}

/// What the source says of the kernel and its launch.
fn add_source_properties(module: &Module, id: GlobalId, metadata: &mut KernelMetadata) {
    let attribute = |name| module.string_attribute(module.function_attributes(id), name);
    let number = |node, index| u32::try_from(module.metadata_int(node, index)?).ok();
    metadata.reqd_workgroup_size = module.required_workgroup_size(id);
    metadata.workgroup_size_hint = attached(module, id, "work_group_size_hint")
        .and_then(|node| Some([number(node, 0)?, number(node, 1)?, number(node, 2)?]));
    metadata.uniform_work_group_size =
        attribute("uniform-work-group-size").filter(|&value| value != "false").map(|_| 1);
    let version = module.named_metadata("opencl.ocl.version").first();
    metadata.language_version = version.and_then(|&node| Some([number(node, 0)?, number(node, 1)?]));
    metadata.language = metadata.language_version.map(|_| "OpenCL C".to_owned());
    metadata.kind = [("device-init", "init"), ("device-fini", "fini")]
        .into_iter()
        .find_map(|(name, kind)| attribute(name).map(|_| kind.to_owned()));
    let mut counts = attribute("amdgpu-max-num-workgroups").unwrap_or("").split(',');
    for most in
        [&mut metadata.max_num_workgroups_x, &mut metadata.max_num_workgroups_y, &mut metadata.max_num_workgroups_z]
    {
        *most =
            counts.next().and_then(|count| count.trim().parse().ok()).filter(|&count| count != 0 && count != u32::MAX);
    }
}
