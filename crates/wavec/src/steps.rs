//! The way from input to output.

use wavec_codegen::emit::Format;
use wavec_codegen::{Clock, Request};
use wavec_ir::{Constant, Flags, GlobalId, LazyModule, Linkage, Module, Opcode, Type};
use wavec_opt::{Level, References};

use crate::{Emit, Error, ErrorKind, Options};

type Libraries<'a> = Result<Vec<LazyModule<'a>>, Error>;

pub(crate) fn compile<'a>(
    input: &[u8],
    options: &Options,
    libraries: impl FnOnce() -> Libraries<'a>,
) -> Result<wavec_codegen::Output, Error> {
    let mut clock = Clock::new(options.time_passes);
    let module = prepare(input, options, libraries, &mut clock)?;
    let format = match options.emit {
        Emit::CodeObject => Some(Format::Linked),
        Emit::Object => Some(Format::Relocatable),
        Emit::Assembly => Some(Format::Assembly),
        Emit::Mir => None,
        Emit::Ir => {
            let bytes = wavec_ir::print(&module).into_bytes();
            return Ok(wavec_codegen::Output { bytes, timings: clock.laps, ..Default::default() });
        }
    };
    if format == Some(Format::Linked) {
        check_device_libraries(&module).map_err(|error| Error::from_ir(&error, input))?;
    }
    let request = Request { format, listing: options.listing, jobs: options.jobs, time_passes: options.time_passes };
    let mut output = wavec_codegen::compile_module(module, &options.for_codegen(), request)
        .map_err(|error| Error::from_codegen(error, input))?;
    output.timings.splice(0..0, clock.laps);
    Ok(output)
}

fn prepare<'a>(
    input: &[u8],
    options: &Options,
    libraries: impl FnOnce() -> Libraries<'a>,
    clock: &mut Clock,
) -> Result<Module, Error> {
    if input.trim_ascii().is_empty() {
        return Err(Error::new(ErrorKind::Invalid, "the input is empty".to_owned()));
    }
    let mut module = wavec_ir::read(input).map_err(|error| Error::from_ir(&error, input))?;
    clock.lap("read");
    check_triple(&module)?;
    wavec_ir::verify(&module).map_err(|error| Error::from_ir(&error, input))?;
    clock.lap("verify");
    let level = if options.optimise { Level::needed_by(&module) } else { Level::None };
    // Before linking, since a library's sequences may count on each rounding.
    if options.fp_contract {
        allow_contraction(&mut module);
    }
    if !options.libraries.is_empty() {
        wavec_opt::link(&mut module, &mut libraries()?).map_err(|(index, error)| blame(options, index, &error))?;
        define_library_switches(&mut module, options.target.0);
        clock.lap("link");
    }
    wavec_opt::optimise(&mut module, level);
    if options.verify {
        wavec_ir::verify(&module)
            .map_err(|error| Error::new(ErrorKind::Internal, format!("after optimising: {error}")))?;
    }
    clock.lap("optimise");
    Ok(module)
}

/// A triple may be missing, or leave the system open.
fn check_triple(module: &Module) -> Result<(), Error> {
    let triple = module.triple.as_deref().unwrap_or("");
    let mut parts = triple.split('-');
    let is_amdgpu = parts.next().is_some_and(|machine| machine == "amdgcn" || machine.starts_with("amdgpu"));
    if triple.is_empty() || (is_amdgpu && matches!(parts.nth(1), None | Some("" | "unknown" | "amdhsa" | "amdpal"))) {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Unsupported,
        format!("the module is for `{triple}`, and wavec compiles for `amdgcn-amd-amdhsa`"),
    ))
}

fn allow_contraction(module: &mut Module) {
    for id in module.functions().map(|(id, _)| id).collect::<Vec<_>>() {
        let Some(body) = module[id].body.as_deref_mut() else { continue };
        for inst in body.all_insts().collect::<Vec<_>>() {
            if matches!(body[inst].opcode, Opcode::FAdd | Opcode::FSub | Opcode::FMul) {
                body[inst].flags |= Flags::CONTRACT;
            }
        }
    }
}

pub(crate) fn open_libraries(options: &Options) -> Libraries<'_> {
    let open = |index: usize| {
        let library = LazyModule::open(&options.libraries[index]).map_err(|error| blame(options, index, &error))?;
        check_triple(&library.module).map_err(|error| error.in_library(index))?;
        Ok(library)
    };
    (0..options.libraries.len()).map(open).collect()
}

fn blame(options: &Options, library: usize, error: &wavec_ir::Error) -> Error {
    Error::from_ir(error, &options.libraries[library]).in_library(library)
}

/// ROCm's libraries read their settings from constants. Those that no library defined follow the target, and ask for
/// exact arithmetic.
fn define_library_switches(module: &mut Module, target: wavec_isa::Target) {
    let digits = &target.processor.name()["gfx".len()..];
    let (major, rest) = digits.split_at(digits.len() - 2);
    let rest = i64::from_str_radix(rest, 16).unwrap_or(0);
    let asks_for_wave64 = |(id, _)| {
        module
            .string_attribute(module.function_attributes(id), "target-features")
            .is_some_and(|features| features.contains("+wavefrontsize64"))
    };
    let switches = [
        ("__oclc_ISA_version", major.parse::<i64>().unwrap_or(0) * 1000 + rest / 16 * 100 + rest % 16),
        ("__oclc_ABI_version", module.module_flag("amdhsa_code_object_version").unwrap_or(600) as i64),
        ("__oclc_wavefrontsize64", (target.wave_size == 64 || module.functions().any(asks_for_wave64)).into()),
        ("__oclc_correctly_rounded_sqrt32", 1),
        ("__oclc_daz_opt", 0),
        ("__oclc_finite_only_opt", 0),
        ("__oclc_unsafe_math_opt", 0),
    ];
    for (name, value) in switches {
        let is_open =
            |&id: &GlobalId| module[id].is_declaration() && matches!(module[id].value_type, Type::I8 | Type::I32);
        let Some(id) = module.global_named(name).filter(is_open) else { continue };
        let content = module.constants.intern(module[id].value_type, Constant::Int(value as u64));
        let global = &mut module[id];
        (global.initializer, global.is_constant, global.linkage, global.visibility) =
            (Some(content), true, Linkage::Internal, wavec_ir::Visibility::Default);
    }
}

/// No loader supplies the device libraries, so a code object that needs them could never run.
fn check_device_libraries(module: &Module) -> wavec_ir::Result<()> {
    let library_of = |id| {
        ["ocml", "ockl"]
            .into_iter()
            .find(|library| module.name(id).strip_prefix("__").is_some_and(|name| name.starts_with(library)))
    };
    let is_missing = |id: GlobalId| module[id].is_declaration() && library_of(id).is_some();
    if !module.globals().any(|(id, _)| is_missing(id)) {
        return Ok(());
    }
    let (mut references, mut used) = (References::new(module), Vec::new());
    module.globals().for_each(|(id, _)| references.of_global(module, id, &mut used));
    let Some((id, library)) = used.into_iter().filter(|&id| is_missing(id)).find_map(|id| Some((id, library_of(id)?)))
    else {
        return Ok(());
    };
    let message = format!("`{}` is in ROCm's device libraries: add `--link {library}.bc`", module.name(id));
    Err(wavec_ir::Error::new(wavec_ir::ErrorKind::Invalid, Some(module[id].position).filter(|&at| at != 0), message))
}
