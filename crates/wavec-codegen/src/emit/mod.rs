//! From final machine code to a code object, or to assembly that llvm-mc turns into the same bytes.
//!
//! Each function is encoded by itself, as a [`Code`]. The module then adds what spans functions: resource usage over
//! the call graph, kernel descriptors, metadata and variables.

mod assembly;
mod code;
mod data;
mod dwarf;
mod figures;
mod kernel;
mod lines;
mod object;
mod resources;
mod shader;
mod symbols;

pub use code::Code;
pub(crate) use lines::has_full_debug_information;

use wavec_ir::Module;
use wavec_isa::{Footprint, Operation, Prefetch, Target};
use wavec_object::{KernelDescriptor, KernelMetadata, Metadata, Version};

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A code object that is ready to load.
    Linked,
    Relocatable,
    Assembly,
}

/// What one function needs, its callees included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statistics {
    pub name: String,
    pub is_kernel: bool,
    pub code_bytes: u32,
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
    pub scratch_bytes: u32,
    pub lds_bytes: u32,
    /// Waves that fit one SIMD, by registers and static LDS.
    pub waves: u32,
}

/// Everything that both writers need.
struct Contents<'a> {
    module: &'a Module,
    target: Target,
    version: Version,
    functions: &'a [Code],
    usage: resources::ModuleUsage,
    /// One for each function; `None` unless it is a kernel.
    descriptors: Vec<Option<KernelDescriptor>>,
    metadata: Metadata,
    variables: Vec<data::Variable>,
    aliases: Vec<data::Alias>,
}

/// Writes `module`, whose bodies have become `functions`.
pub fn write_module(
    module: &Module,
    target: Target,
    functions: &[Code],
    format: Format,
) -> Result<(Vec<u8>, Vec<Statistics>)> {
    let mut contents = Contents::new(module, target, functions)?;
    let bytes = match format {
        Format::Assembly => assembly::check_names(module).map(|()| assembly::write(&contents).into_bytes())?,
        Format::Relocatable => object::build(&mut contents)?.to_relocatable(),
        Format::Linked => {
            object::build(&mut contents)?.to_linked().map_err(|error| Error::invalid(error.to_string()))?
        }
    };
    Ok((bytes, contents.statistics()))
}

impl<'a> Contents<'a> {
    fn new(module: &'a Module, target: Target, functions: &'a [Code]) -> Result<Contents<'a>> {
        if module.assembly.iter().map(|line| line.trim()).any(|line| !line.is_empty() && !line.starts_with(';')) {
            return Err(Error::unsupported("`module asm` is not supported"));
        }
        symbols::check_names(module)?;
        let version = version(module)?;
        if version < Version::V6 && !target.description().members.is_empty() {
            let (name, asked) = (target.processor.name(), version.number());
            return Err(Error::unsupported(format!(
                "{name} needs code object version 6, and the module asks for {asked}"
            )));
        }
        let (variables, aliases) = (data::variables(module)?, data::aliases(module)?);
        let usage = resources::over_call_graph(module, functions, &aliases);
        let mut kernels: Vec<KernelMetadata> = Vec::new();
        let mut descriptors = Vec::with_capacity(functions.len());
        for (code, total) in functions.iter().zip(&usage.totals) {
            let kernel = kernel::describe(module, code, total, version)?;
            descriptors.push(kernel.map(|(descriptor, metadata)| {
                kernels.push(metadata);
                descriptor
            }));
        }
        let formats = module.named_metadata("llvm.printf.fmts").iter();
        let printf = formats.filter_map(|&node| Some(module.metadata_string(node, 0)?.to_owned())).collect();
        let metadata =
            Metadata { kernels, printf, shader: shader::describe(module, functions, &usage.totals, &descriptors)? };
        if metadata.shader.is_some() {
            descriptors.fill(None);
        }
        Ok(Contents { module, target, version, functions, usage, descriptors, metadata, variables, aliases })
    }

    fn statistics(&self) -> Vec<Statistics> {
        let describe = |((code, usage), descriptor): ((&Code, &resources::Usage), &Option<KernelDescriptor>)| {
            let (function, target) = (&code.function, code.function.target);
            let sgprs = descriptor.map_or(usage.sgprs, |descriptor| descriptor.total_sgprs(target));
            let waves = function.max_workgroup_size.div_ceil(target.wave_size.into());
            let footprint =
                Footprint { waves, vgprs: usage.allocated_vgprs(target), sgprs, lds_bytes: function.lds_bytes };
            Statistics {
                name: function.name.clone(),
                is_kernel: descriptor.is_some(),
                code_bytes: code.bytes.len() as u32,
                sgprs,
                vgprs: usage.vgprs,
                agprs: usage.agprs,
                spilled_sgprs: function.spilled_sgprs,
                spilled_vgprs: function.spilled_vgprs,
                scratch_bytes: usage.stack_bytes,
                lds_bytes: function.lds_bytes,
                waves: target.occupancy(footprint),
            }
        };
        self.functions.iter().zip(&self.usage.totals).zip(&self.descriptors).map(describe).collect()
    }

    /// Instruction prefetch runs past the last function, so the section goes on for some whole cache lines.
    fn text_padding(&self) -> Option<Padding> {
        const S_CODE_END: u32 = 0xbf9f_0000;
        let Prefetch { line_bytes, lines, .. } = self.target.description().prefetch;
        let word = if self.target.has(Operation::S_CODE_END) { S_CODE_END } else { code::S_NOP };
        (lines > 0 && !self.functions.is_empty()).then_some(Padding {
            word,
            line_bytes: line_bytes.into(),
            lines: lines.into(),
        })
    }
}

struct Padding {
    word: u32,
    line_bytes: usize,
    lines: usize,
}

pub(crate) fn version(module: &Module) -> Result<Version> {
    let Some(hundreds) = module.code_object_version() else { return Ok(Version::default()) };
    let known = u32::try_from(hundreds / 100).ok().and_then(Version::from_number);
    known.ok_or_else(|| {
        Error::unsupported(format!("code object version {} is not supported: use 4, 5 or 6", hundreds / 100))
    })
}
