//! An `amdgpu_cs` shader as a PAL pipeline of one stage.

use wavec_ir::{Module, address_space};
use wavec_isa::Feature;
use wavec_mir::{Interface, KernelInputs};
use wavec_object::{ComputeShader, KernelDescriptor};

use super::resources::Usage;
use super::{Code, symbols};
use crate::{Error, Result};

/// In `COMPUTE_PGM_RSRC2`. On gfx12 the ids arrive in trap temporaries, so turning them on costs no SGPR.
const WORKGROUP_IDS: u32 = 7 << 7;

/// `None` unless the module holds a shader. `descriptors` are what the functions would have as kernels.
pub(super) fn describe(
    module: &Module,
    functions: &[Code],
    totals: &[Usage],
    descriptors: &[Option<KernelDescriptor>],
) -> Result<Option<ComputeShader>> {
    let is_shader =
        |code: &Code| matches!(code.function.interface, Interface::Kernel(KernelInputs { is_shader: true, .. }));
    let is_for_pal = module.triple.as_deref().is_some_and(|triple| triple.ends_with("amdpal"));
    let (code, usage, descriptor) = match (functions, totals, descriptors) {
        ([code], [usage], [Some(descriptor)]) if is_shader(code) && is_for_pal => (code, usage, descriptor),
        _ if !is_for_pal && !functions.iter().any(is_shader) => return Ok(None),
        _ => return Err(Error::unsupported("`amdgpu_cs` and the `amdpal` triple go together, one function a module")),
    };
    let has_lds =
        module.globals().any(|(_, global)| module.types.address_space(global.ty) == Some(address_space::LOCAL));
    let has_own_metadata = ["amdgpu.pal.metadata", "amdgpu.pal.metadata.msgpack"]
        .iter()
        .any(|name| !module.named_metadata(name).is_empty());
    let limits = [
        (usage.stack_bytes > 0 || usage.has_dynamic_stack, "scratch memory"),
        (!code.function.callees.is_empty(), "calls"),
        (has_lds, "LDS variables"),
        (has_own_metadata, "PAL metadata of its own"),
    ];
    if let Some((_, what)) = limits.iter().find(|limit| limit.0) {
        return Err(
            Error::unsupported(format!("a shader with {what} is not supported")).at(module[code.global()].position)
        );
    }
    let target = code.function.target;
    let first = u32::from_le_bytes(descriptor.to_bytes(target).as_chunks().0[12]);
    Ok(Some(ComputeShader {
        symbol: symbols::name(module, code.global()).into_owned(),
        sgpr_count: descriptor.total_sgprs(target),
        vgpr_count: descriptor.next_free_vgpr,
        is_wave32: target.wave_size == 32,
        resources: [first, if target.has_feature(Feature::ArchitectedIds) { WORKGROUP_IDS } else { 0 }],
    }))
}
