//! What the caller chooses.

use std::str::FromStr;
use std::sync::Arc;

use wavec_isa::{Feature, Processor, Setting};

use crate::error::without_panic;
use crate::{Debugging, Error, ErrorKind, native, steps};

/// A processor and its modes. Parse one from a target id, such as `gfx1100` or `gfx942:sramecc+:xnack-`.
/// The name `native` stands for this machine's GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target(pub(crate) wavec_isa::Target);

impl Target {
    /// The names of the processors that wavec compiles for.
    pub fn processors() -> impl Iterator<Item = &'static str> {
        Processor::ALL.into_iter().map(Processor::name)
    }

    /// The processor that a module's functions name as their `target-cpu`, in its default modes.
    pub fn of_module(input: &[u8]) -> Result<Target, Error> {
        without_panic(|| steps::own_processor(input))?.parse()
    }

    /// The processor's name, such as `gfx942`.
    pub fn processor(self) -> &'static str {
        self.0.processor.name()
    }

    /// What the processor is sold as. For a generic target, the processors that run its code.
    pub fn products(self) -> String {
        match self.0.description().members {
            [] => self.0.description().products.to_owned(),
            members => members.iter().map(|member| member.name()).collect::<Vec<_>>().join(", "),
        }
    }

    /// Lanes in a wave: 32 or 64.
    pub fn wave_size(self) -> u32 {
        self.0.wave_size.into()
    }

    /// Applies a list as LLVM writes it, such as `+cumode,-xnack`, by [`Target::with_feature`].
    pub fn with_features(self, list: &str) -> Result<Target, Error> {
        list.split(',').map(str::trim).filter(|feature| !feature.is_empty()).try_fold(self, |target, feature| {
            match feature.strip_prefix(['+', '-']) {
                Some(name) => target.with_feature(name, feature.starts_with('+')),
                None => {
                    Err(Error::new(ErrorKind::Invalid, format!("write the feature as `+{feature}` or `-{feature}`")))
                }
            }
        })
    }

    /// Turns a feature on or off, by LLVM's name: `wavefrontsize32`, `wavefrontsize64`, `cumode`, `xnack` or `sramecc`.
    /// A function's own `target-features` come before this.
    pub fn with_feature(mut self, name: &str, on: bool) -> Result<Target, Error> {
        let target = &mut self.0;
        let setting = if on { Setting::On } else { Setting::Off };
        match name {
            "xnack" if target.xnack != Setting::Unsupported => target.xnack = setting,
            "sramecc" if target.sramecc != Setting::Unsupported => target.sramecc = setting,
            "wavefrontsize32" | "wavefrontsize64" if target.has_both_wave_sizes() => {
                target.wave_size = if on == name.ends_with("64") { 64 } else { 32 }
            }
            "cumode" if target.has_feature(Feature::WorkgroupProcessors) => target.cu_mode = on,
            "wavefrontsize32" | "wavefrontsize64" if on == (name.ends_with("64") == (target.wave_size == 64)) => {}
            "cumode" if on => {}
            "xnack" | "sramecc" if !on => {}
            _ => {
                let message =
                    format!("{} cannot turn `{name}` {}", target.processor.name(), if on { "on" } else { "off" });
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
        }
        Ok(self)
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(id: &str) -> Result<Target, Error> {
        let mut parts = id.split(':');
        let name = parts.next().unwrap_or(id);
        let native = (name == "native").then(|| native::processor(native::TOPOLOGY.as_ref())).transpose()?;
        let name = native.as_deref().unwrap_or(name);
        let processor = Processor::from_name(name).ok_or_else(|| {
            let message = format!(
                "the processor `{name}` is none of those that `wavec targets` lists: the nearest is {}",
                nearest(name)
            );
            Error::new(ErrorKind::Unsupported, message)
        })?;
        parts.try_fold(Target(wavec_isa::Target::new(processor)), |target, part| match part.strip_suffix(['+', '-']) {
            Some(feature) => target.with_feature(feature, part.ends_with('+')),
            None => Err(Error::new(ErrorKind::Invalid, format!("write the feature as `{part}+` or `{part}-`"))),
        })
    }
}

/// The processor that is sold by this name, or else the one whose own is most like it.
fn nearest(name: &str) -> &'static str {
    let name = name.to_lowercase();
    let distance = |processor: &Processor| {
        let (own, is_product) = (processor.name(), processor.description().products.to_lowercase().contains(&name));
        // Of those that are as few slips away, one that starts the same way is of the same family.
        let shared = own.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
        (!is_product, strsim::damerau_levenshtein(&name, own), std::cmp::Reverse(shared))
    };
    Processor::ALL.into_iter().min_by_key(distance).map_or("", Processor::name)
}

/// What to make of the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Emit {
    /// An HSA code object that is ready to load.
    #[default]
    CodeObject,
    /// A relocatable ELF object, for a linker.
    Object,
    /// Text that `llvm-mc` assembles to the same code.
    Assembly,
    /// The final machine code in LLVM's MIR.
    Mir,
    /// LLVM IR as the back end gets it: linked and optimised.
    Ir,
}

impl FromStr for Emit {
    type Err = Error;

    /// Takes the names of `wavec compile --emit`: `hsaco`, `obj`, `asm`, `mir` and `ir`.
    fn from_str(name: &str) -> Result<Emit, Error> {
        match name {
            "hsaco" => Ok(Emit::CodeObject),
            "obj" => Ok(Emit::Object),
            "asm" => Ok(Emit::Assembly),
            "mir" => Ok(Emit::Mir),
            "ir" => Ok(Emit::Ir),
            _ => {
                Err(Error::new(ErrorKind::Invalid, format!("the format `{name}` is none of hsaco, obj, asm, mir, ir")))
            }
        }
    }
}

/// How to compile. Start from [`Options::new`], and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// What the code runs on.
    pub target: Target,
    /// A code object, unless set.
    pub emit: Emit,
    /// Runs the middle end, which does next to nothing on input that is already optimised. On unless set.
    pub optimise: bool,
    /// Lets any multiply and add of the input fuse, as if each had the flag `contract`. Off unless set.
    pub fp_contract: bool,
    /// Fills [`Output::listing`](crate::Output::listing), which costs less than a second compile. It does nothing when
    /// the output is MIR or IR.
    pub listing: bool,
    /// Modules, as text or bitcode, that define what the input only declares. Only what is used is read.
    pub libraries: Vec<Arc<[u8]>>,
    /// The most threads to compile functions on. The default, 0, is one for each core.
    pub jobs: usize,
    /// Checks wavec's own work after every pass. This is slower, and on in debug builds.
    pub verify: bool,
    /// Fills [`Output::timings`](crate::Output::timings).
    pub time_passes: bool,
    /// Switches that find the cause of a wrong result. None is set by default.
    pub debugging: Debugging,
    /// These four let a small test reach spills, the VGPRs past 256, and long branches.
    #[doc(hidden)]
    pub max_vgprs: Option<u16>,
    #[doc(hidden)]
    pub low_vgprs: Option<u16>,
    #[doc(hidden)]
    pub max_sgprs: Option<u16>,
    #[doc(hidden)]
    pub branch_range: Option<u32>,
}

impl Options {
    /// The options that give the best code object for `target`.
    pub fn new(target: Target) -> Options {
        Options {
            target,
            emit: Emit::default(),
            optimise: true,
            fp_contract: false,
            listing: false,
            libraries: Vec::new(),
            jobs: 0,
            verify: cfg!(debug_assertions),
            time_passes: false,
            debugging: Debugging::default(),
            max_vgprs: None,
            low_vgprs: None,
            max_sgprs: None,
            branch_range: None,
        }
    }

    pub(crate) fn for_codegen(&self) -> Result<wavec_codegen::Options, Error> {
        let mut options = wavec_codegen::Options::new(self.target.0);
        (options.verify, options.fp_contract) = (self.verify, self.fp_contract);
        options.level = if self.optimise { wavec_codegen::Level::AsNeeded } else { wavec_codegen::Level::None };
        options.switches = self.debugging.for_codegen().map_err(|error| Error::from_codegen(error, &[]))?;
        (options.max_vgprs, options.low_vgprs, options.max_sgprs, options.branch_range) =
            (self.max_vgprs, self.low_vgprs, self.max_sgprs, self.branch_range);
        Ok(options)
    }
}
