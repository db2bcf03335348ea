//! What a function's attributes ask of its code.

use wavec_ir::{CallingConvention, GlobalId, Module};
use wavec_isa::{Bank, Feature, Reg};
use wavec_mir::{FloatMode, Function, Interface, KernelInputs};

use crate::module::Program;
use crate::module::reach::Needs;
use crate::{Error, Result};

/// In inputs and in results.
pub const KEEPS_DENORMALS: u8 = 3;

pub fn empty_function(program: &Program<'_>, global: GlobalId) -> Result<Function> {
    let module = program.module;
    let attribute = |name| module.string_attribute(module.function_attributes(global), name);
    let target = program.options.target.with_features(attribute("target-features").unwrap_or(""));
    let mut function = Function::new(module.name(global).into(), global.as_u32(), target, interface(module, global)?);

    crate::module::Cluster::of(module, global, target)?;
    apply_limits(module, global, &mut function);

    function.mode = FloatMode {
        denormals_f32: denormal_mode(module, global, true).unwrap_or(KEEPS_DENORMALS),
        denormals_f16_f64: denormal_mode(module, global, false).unwrap_or(KEEPS_DENORMALS),
        ieee: attribute("amdgpu-ieee")
            .map_or(module[global].calling_convention != CallingConvention::AMDGPU_CS, |text| text != "false"),
        dx10_clamp: attribute("amdgpu-dx10-clamp") != Some("false"),
    };

    function.frame.is_packed = !function.is_kernel() && !program.needs(Some(global)).contains(Needs::ALIGNED_STACK);

    let lds = program.lds.kernel(global);
    let bytes = lds.bytes.max(module.attribute_numbers(global, "amdgpu-lds-size")[0].unwrap_or(0).into());
    if bytes > target.max_lds_bytes().into() {
        let (name, most) = (&function.name, target.max_lds_bytes());
        return Err(Error::limit(format!("`{name}` needs {bytes} bytes of LDS, and a workgroup can have {most}")));
    }
    let (barriers, most) =
        (program.lds.named_barriers(global), 16 * u64::from(target.has_feature(Feature::NamedBarriers)));
    if barriers > most {
        let name = &function.name;
        return Err(Error::limit(format!("`{name}` needs {barriers} named barriers, and a workgroup can have {most}")));
    }
    function.named_barriers = barriers as u8;
    (function.lds_bytes, function.uses_dynamic_lds) = (bytes as u32, lds.is_dynamic);
    Ok(function)
}

/// The VGPRs that a function's attributes and the options leave it.
pub fn vgpr_budget(module: &Module, global: GlobalId, options: &crate::Options) -> u16 {
    let features = module.string_attribute(module.function_attributes(global), "target-features");
    let target = options.target.with_features(features.unwrap_or(""));
    let mut function = Function::new(String::new(), global.as_u32(), target, Interface::Callable);
    apply_limits(module, global, &mut function);
    crate::abi::Budget::new(&function, options).vgprs
}

/// Sets the function's limits on work-items, waves and registers.
pub fn apply_limits(module: &Module, global: GlobalId, function: &mut Function) {
    let (target, numbers) = (function.target, |name| module.attribute_numbers(global, name));
    function.max_workgroup_size = module.max_workgroup_size(global);
    let resident = function.max_workgroup_size.div_ceil(target.wave_size.into()).div_ceil(target.simds_per_workgroup());
    // As in LLVM, a range that the target cannot have asks for nothing.
    let asked = numbers("amdgpu-waves-per-eu");
    let [least, most] =
        if asked.iter().flatten().all(|&waves| waves <= target.max_waves()) { asked } else { [None; 2] };
    let least = least.unwrap_or(1).max(resident);
    function.waves = (least as u8, most.unwrap_or(target.max_waves()).max(least) as u8);
    let limit = |name| numbers(name)[0].map_or(u16::MAX, |count| count.min(Reg::MOST_VGPRS.into()) as u16);
    (function.max_vgprs, function.max_agprs) = (limit("amdgpu-num-vgpr"), limit("amdgpu-num-vgpr"));
    // With AGPRs the attribute is for each half of the file, unless another says how much of it they take.
    let agprs = module.string_attribute(module.function_attributes(global), "amdgpu-agpr-alloc");
    if let Some(agprs) = agprs.and_then(|range| range.split(',').next()?.trim().parse::<u16>().ok())
        && target.has_feature(Feature::UnifiedVgprs)
        && function.max_vgprs != u16::MAX
    {
        function.max_agprs = agprs.min(target.register_count(Bank::Agpr)).next_multiple_of(4).min(function.max_vgprs);
        function.max_vgprs = 2 * function.max_vgprs - function.max_agprs;
    }
    // VCC and the other special registers count against the attribute.
    function.max_sgprs =
        limit("amdgpu-num-sgpr").saturating_sub(if target.has_feature(Feature::PooledSgprs) { 6 } else { 2 }).max(20);
}

fn interface(module: &Module, global: GlobalId) -> Result<Interface> {
    match module[global].calling_convention {
        convention if convention.is_kernel() => Ok(Interface::Kernel(KernelInputs::default())),
        CallingConvention::AMDGPU_CS => {
            Ok(Interface::Kernel(KernelInputs { is_shader: true, ..KernelInputs::default() }))
        }
        convention => check_callable(convention).map(|()| Interface::Callable),
    }
}

pub fn check_callable(convention: CallingConvention) -> Result<()> {
    if matches!(convention, CallingConvention::C | CallingConvention::FAST | CallingConvention::COLD) {
        return Ok(());
    }
    let name = convention.name().map_or_else(|| format!("cc {}", convention.0), str::to_owned);
    Err(Error::unsupported(format!("the calling convention `{name}` is not supported")))
}

/// As the mode register has it, for singles or for the other widths. `None` for a callee that must work in any mode.
pub fn denormal_mode(module: &Module, global: GlobalId, is_single: bool) -> Option<u8> {
    let attribute = |name| module.string_attribute(module.function_attributes(global), name);
    let text = is_single.then(|| attribute("denormal-fp-math-f32")).flatten().or_else(|| attribute("denormal-fp-math"));
    // The attribute names the mode for results, and then, if it differs, for inputs.
    let (results, inputs) = text.map_or(("", ""), |text| text.split_once(',').unwrap_or((text, text)));
    let is_known = module[global].is_entry_point() || results != "dynamic" && inputs != "dynamic";
    is_known.then_some(u8::from(inputs != "preserve-sign") | u8::from(results != "preserve-sign") << 1)
}
