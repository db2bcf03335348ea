//! Reads the input and its libraries, and hands them to the pipeline.

use std::borrow::Cow;
use std::collections::BTreeSet;

use wavec_codegen::emit::Format;
use wavec_codegen::{Clock, Product, Request};
use wavec_ir::{LazyModule, Module};

use crate::{Emit, Error, ErrorKind, Options};

pub(crate) fn compile<'a>(
    input: &[u8],
    options: &Options,
    libraries: impl FnOnce() -> Result<Vec<Cow<'a, LazyModule<'a>>>, Error>,
) -> Result<wavec_codegen::Output, Error> {
    let (codegen_options, mut clock) = (options.for_codegen()?, Clock::new(options.time_passes));
    let module = read(input, &mut clock)?;
    let product = match options.emit {
        Emit::CodeObject => Product::Code(Format::Linked),
        Emit::Object => Product::Code(Format::Relocatable),
        Emit::Assembly => Product::Code(Format::Assembly),
        Emit::Mir => Product::Mir,
        Emit::Ir => Product::Ir,
    };
    let request = Request { product, listing: options.listing, jobs: options.jobs, time_passes: options.time_passes };
    let mut output =
        wavec_codegen::compile_module(module, libraries()?, &codegen_options, request).map_err(|error| match error
            .library
        {
            Some(index) => Error::from_codegen(error, &options.libraries[index]).in_library(index),
            None => Error::from_codegen(error, input),
        })?;
    output.timings.splice(0..0, clock.laps);
    Ok(output)
}

fn read(input: &[u8], clock: &mut Clock) -> Result<Module, Error> {
    if input.trim_ascii().is_empty() {
        return Err(Error::new(ErrorKind::Invalid, "the input is empty".to_owned()));
    }
    let module = wavec_ir::read(input).map_err(|error| Error::from_ir(&error, input))?;
    clock.lap("read");
    check_triple(&module)?;
    wavec_ir::verify(&module).map_err(|error| Error::from_ir(&error, input))?;
    clock.lap("verify");
    Ok(module)
}

/// A triple may be missing, or leave the system open.
pub(crate) fn own_processor(input: &[u8]) -> Result<String, Error> {
    let module = read(input, &mut Clock::new(false))?;
    let named =
        module.functions().filter_map(|(id, _)| module.string_attribute(module.function_attributes(id), "target-cpu"));
    let problem = match Vec::from_iter(BTreeSet::from_iter(named.filter(|name| !name.is_empty())))[..] {
        [only] => return Ok(only.to_owned()),
        [] => "no function has a `target-cpu`".to_owned(),
        ref several => format!("the functions are for several processors ({})", several.join(", ")),
    };
    Err(Error::new(ErrorKind::Invalid, format!("{problem}: name one with --cpu")))
}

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

pub(crate) fn open_libraries(options: &Options) -> Result<Vec<LazyModule<'_>>, Error> {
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
