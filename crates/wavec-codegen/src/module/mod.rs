//! The passes over a whole module, and what they leave for each function's compilation to read.

mod call_order;
mod cluster;
mod constructors;
mod hidden_arguments;
mod launch_modes;
mod lds;
mod origin;
mod program;
pub mod reach;
mod wave_size;

use wavec_ir::{GlobalId, Module};
use wavec_isa::{Setting, Target};
use wavec_opt::Library;

pub use self::program::{Analysis, Program};
use self::reach::Reach;
use crate::{Error, Options, Result};
pub(crate) use cluster::Cluster;

/// A module on its way through the pipeline.
pub struct Unit<'a, 'library> {
    pub module: Module,
    pub options: &'a Options,
    libraries: Vec<Library<'library>>,
    /// Nothing more is linked with it.
    is_whole_program: bool,
    may_have_unused_globals: bool,
    /// Worked out when it is first asked for, after which no pass changes a call.
    reach: Option<Reach>,
}

impl<'a, 'library> Unit<'a, 'library> {
    pub fn new(
        module: Module,
        libraries: Vec<Library<'library>>,
        options: &'a Options,
        is_whole_program: bool,
    ) -> Self {
        Unit { module, options, libraries, is_whole_program, may_have_unused_globals: false, reach: None }
    }

    pub fn with_reach(&mut self) -> (&mut Module, &Reach) {
        let reach = self.reach.get_or_insert_with(|| Reach::new(&self.module));
        (&mut self.module, reach)
    }
}

pub fn allow_contraction(unit: &mut Unit<'_, '_>) -> Result<()> {
    if unit.options.fp_contract {
        wavec_opt::allow_contraction(&mut unit.module);
    }
    Ok(())
}

pub fn link(unit: &mut Unit<'_, '_>) -> Result<()> {
    if !unit.libraries.is_empty() {
        let target = unit.options.target;
        wavec_opt::link(&mut unit.module, &mut std::mem::take(&mut unit.libraries))
            .map_err(|(index, error)| Error { library: Some(index), ..error.into() })?;
        let oldest = target.description().members.first().unwrap_or(&target.processor);
        wavec_opt::define_rocm_switches(&mut unit.module, oldest.name(), target.wave_size);
    }
    Ok(())
}

pub fn optimise(unit: &mut Unit<'_, '_>, jobs: usize, observer: Option<&mut dyn wavec_opt::Observer>) {
    let Options { level, ref rewrites, .. } = *unit.options;
    let vgprs = &|module: &Module, id| crate::lower::vgpr_budget(module, id, unit.options);
    let settings = wavec_opt::Settings { level, is_whole_program: unit.is_whole_program, jobs, rewrites, vgprs };
    unit.may_have_unused_globals = wavec_opt::optimise_functions(&mut unit.module, settings, observer);
}

pub fn remove_unused_globals(unit: &mut Unit<'_, '_>) -> Result<()> {
    if unit.may_have_unused_globals {
        wavec_opt::remove_unused_globals(&mut unit.module);
    }
    Ok(())
}

pub fn lower_constructors(unit: &mut Unit<'_, '_>) -> Result<()> {
    constructors::lower_constructors(&mut unit.module, unit.is_whole_program)
}

pub fn settle_wave_sizes(unit: &mut Unit<'_, '_>) -> Result<()> {
    let (target, (module, reach)) = (unit.options.target, unit.with_reach());
    origin::check_origins(module, target)?;
    wave_size::settle_wave_sizes(module, reach, target)
}

pub fn pass_modes_down(unit: &mut Unit<'_, '_>) -> Result<()> {
    let (target, (module, reach)) = (unit.options.target, unit.with_reach());
    launch_modes::pass_modes_down(module, reach, target);
    Ok(())
}

pub fn waive_unused_services(unit: &mut Unit<'_, '_>) -> Result<()> {
    let (module, reach) = unit.with_reach();
    hidden_arguments::waive_unused_services(module, reach);
    Ok(())
}

/// MIR has operands that stand for no global.
pub fn global_name(module: &Module, global: u32) -> String {
    let id = ((global as usize) < module.global_count()).then(|| GlobalId::from_u32(global));
    id.map_or("unknown", |id| module.name(id)).to_owned()
}

/// The target id covers the whole object, so a function that fixes `xnack` or `sramecc` fixes it for all.
pub fn module_target(module: &Module, mut target: Target) -> Result<Target> {
    for (id, _) in module.functions() {
        let features = module.string_attribute(module.function_attributes(id), "target-features").unwrap_or("");
        if !features.contains("xnack") && !features.contains("sramecc") {
            continue;
        }
        for (sign, name) in features.split(',').filter_map(|feature| feature.split_at_checked(1)) {
            let setting = match name {
                "xnack" => &mut target.xnack,
                "sramecc" => &mut target.sramecc,
                _ => continue,
            };
            let wanted = if sign == "+" { Setting::On } else { Setting::Off };
            if *setting == Setting::Any {
                *setting = wanted;
            } else if *setting != wanted && *setting != Setting::Unsupported {
                let message =
                    format!("`{}` asks for {sign}{name}, and the rest of the module does not", module.name(id));
                return Err(Error::invalid(message).at(module[id].position));
            }
        }
    }
    Ok(target)
}
