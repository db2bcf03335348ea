//! Runs a kernel on the CPU, and stops at the mistakes that hardware usually hides.
//!
//! The emulator takes code objects from any compiler. It has never been compared with a GPU. [`run`] makes one launch, and
//! a [`Device`] keeps memory and modules from one to the next.
//!
//! ```
//! use wavec::emulator::{self, Argument, Fault, Launch};
//!
//! let source = "define amdgpu_kernel void @number(ptr addrspace(1) %out) {
//!     %lane = call i32 @llvm.amdgcn.workitem.id.x()
//!     %place = getelementptr i8, ptr addrspace(1) %out, i32 %lane
//!     %byte = trunc i32 %lane to i8
//!     store i8 %byte, ptr addrspace(1) %place
//!     ret void
//! }";
//! let code_object = wavec::compile(source.as_bytes(), &wavec::Options::new("gfx1100".parse()?))?.bytes;
//!
//! let mut out = [9; 4];
//! emulator::run(&code_object, &Launch::new([1, 1, 1], [3, 1, 1]), &mut [Argument::Buffer(&mut out)])?;
//! assert_eq!(out, [0, 1, 2, 9]);
//!
//! let too_many = Launch::new([1, 1, 1], [5, 1, 1]);
//! let error = emulator::run(&code_object, &too_many, &mut [Argument::Buffer(&mut out)]).unwrap_err();
//! assert_eq!(error.fault(), Some(Fault::OutOfBounds));
//! # Ok::<(), wavec::Error>(())
//! ```

mod device;
mod timing;

use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

use wavec_emu::{Checks, FaultKind, Observer, Stream};
use wavec_object::{CodeObject, KernelMetadata};

use crate::error::without_panic;
use crate::{Error, ErrorKind};

pub use device::{Device, Module, Variable};
pub use timing::{HotLoop, Span};

/// One argument of a kernel.
#[derive(Debug)]
#[non_exhaustive]
pub enum Argument<'a> {
    /// A value, little-endian and of the parameter's size.
    Value(&'a [u8]),
    /// A pointer to global memory that holds these bytes, aligned to 256. A run that ends well leaves its result here.
    Buffer(&'a mut [u8]),
    /// A pointer into a buffer that other arguments may point into as well.
    Inside {
        /// The index of an [`Argument::Buffer`] in the list. One that is only pointed into goes after the kernel's last
        /// argument.
        argument: usize,
        /// In bytes.
        offset: u64,
    },
    /// A pointer to this many bytes of LDS.
    Local(u32),
    /// A null pointer.
    Null,
    /// A pointer into the memory of a [`Device`].
    Address(u64),
}

/// Why a kernel stopped before its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fault {
    /// A register is used while a load into it may be in flight.
    MissingWait,
    /// Two instructions are closer than the hardware allows.
    Hazard,
    /// An access lies outside every buffer, the workgroup's LDS or the lane's scratch.
    OutOfBounds,
    /// A bit that was never written reaches an address, a branch or global memory.
    Uninitialised,
    /// Two waves touch one byte of LDS with no barrier between, and one changes it.
    Race,
    /// No wave can go on.
    Deadlock,
    /// The kernel trapped, as a failed assertion does.
    Trap,
    /// The kernel ran past [`Launch::max_steps`].
    StepLimit,
}

const FAULTS: [(Fault, FaultKind, &str); 8] = [
    (Fault::MissingWait, FaultKind::MissingWait, "missing-wait"),
    (Fault::Hazard, FaultKind::Hazard, "hazard"),
    (Fault::OutOfBounds, FaultKind::OutOfBounds, "out-of-bounds"),
    (Fault::Uninitialised, FaultKind::Uninitialised, "uninitialised"),
    (Fault::Race, FaultKind::Race, "race"),
    (Fault::Deadlock, FaultKind::Deadlock, "deadlock"),
    (Fault::Trap, FaultKind::Trap, "trap"),
    (Fault::StepLimit, FaultKind::StepLimit, "step-limit"),
];

impl Fault {
    /// As `wavec run --allow` spells it, such as `out-of-bounds`. It parses back to the fault.
    pub fn name(self) -> &'static str {
        FAULTS[self as usize].2
    }
}

impl FromStr for Fault {
    type Err = Error;

    fn from_str(name: &str) -> Result<Fault, Error> {
        FAULTS.iter().find(|each| each.2 == name).map(|each| each.0).ok_or_else(|| {
            let known = FAULTS.map(|each| each.2).join(", ");
            Error::new(ErrorKind::Invalid, format!("the fault `{name}` is none of {known}"))
        })
    }
}

/// How to run a kernel. Start from [`Launch::new`], and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Launch {
    /// The kernel's name. It is needless if the code object has only one.
    pub kernel: Option<String>,
    /// Workgroups in each dimension.
    pub grid: [u32; 3],
    /// Work-items of a workgroup in each dimension.
    pub block: [u32; 3],
    /// Dynamic LDS for each workgroup.
    pub lds_bytes: u32,
    /// Stack for each work-item, if the kernel recurses or has a dynamic `alloca`. 64 KiB unless set.
    pub stack_bytes: u32,
    /// Faults not to look for. A trap and the step limit always end a run.
    pub allow: Vec<Fault>,
    /// Chooses the order in which waves take turns.
    pub seed: u64,
    /// Threads to share workgroups among; 0 is one for each core. On the default, 1, a run is repeatable.
    pub jobs: usize,
    /// The most instructions that the waves may execute. Two billion unless set.
    pub max_steps: u64,
    /// Fills [`Report::cycles`] and [`Report::loops`]. On unless set: a launch is faster without.
    pub model_cycles: bool,
    /// Fills [`Report::timeline`].
    pub timeline: bool,
    /// Keeps all workgroups resident, so that they can wait for each other as in `grid.sync()`.
    pub cooperative: bool,
    /// The workgroups of a cluster, which the grid counts too. By default, what the kernel requires, or else no clusters.
    pub cluster: Option<[u32; 3]>,
    /// For [`run`]: the processor that runs a generic target's code, if not its first member.
    pub processor: Option<crate::Target>,
}

impl Launch {
    /// A launch with every check on.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Launch {
        Launch {
            kernel: None,
            grid,
            block,
            lds_bytes: 0,
            stack_bytes: wavec_emu::Launch::DEFAULT_STACK,
            allow: Vec::new(),
            seed: 0,
            jobs: 1,
            max_steps: wavec_emu::Launch::DEFAULT_STEP_LIMIT,
            model_cycles: true,
            timeline: false,
            cooperative: false,
            cluster: None,
            processor: None,
        }
    }

    #[doc(hidden)]
    pub fn for_emulator<'a>(
        &self,
        kernels: impl Iterator<Item = &'a KernelMetadata>,
    ) -> Result<wavec_emu::Launch, Error> {
        if let Some(name) = &self.kernel {
            return Ok(self.of_kernel(name));
        }
        match Vec::from_iter(kernels.filter(|kernel| !kernel.is_for_runtime()))[..] {
            [only] => Ok(self.of_kernel(&only.name)),
            ref kernels => {
                let message = format!("the code object has {} kernels: name the one to launch", kernels.len());
                Err(Error::new(ErrorKind::Invalid, message))
            }
        }
    }

    #[doc(hidden)]
    pub fn of_kernel(&self, kernel: &str) -> wavec_emu::Launch {
        let on = |fault| !self.allow.contains(&fault);
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        wavec_emu::Launch {
            dynamic_lds: self.lds_bytes,
            dynamic_stack: self.stack_bytes,
            checks: Checks {
                waits: on(Fault::MissingWait),
                hazards: on(Fault::Hazard),
                bounds: on(Fault::OutOfBounds),
                uninitialised: on(Fault::Uninitialised),
                races: on(Fault::Race),
                deadlock: on(Fault::Deadlock),
            },
            seed: self.seed,
            threads: if self.jobs == 0 { cores() } else { self.jobs },
            step_limit: self.max_steps,
            is_timed: self.model_cycles || self.timeline,
            timeline: self.timeline,
            is_cooperative: self.cooperative,
            cluster: self.cluster,
            processor: self.processor.map(|target| target.0.processor),
            ..wavec_emu::Launch::new(kernel, self.grid, self.block)
        }
    }
}

/// What a run cost.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Executed by waves, not lanes.
    pub instructions: u64,
    /// From a model of one compute unit. It compares two compilations of a kernel, and does not predict time.
    pub cycles: u64,
    /// In the whole launch.
    pub waves: u64,
    /// The loops in which the waves spend a twentieth of their modelled cycles or more, the dearest first.
    pub loops: Vec<HotLoop>,
    /// With [`Launch::timeline`]: what the modelled waves and units did, up to half a million spans.
    pub timeline: Vec<Span>,
    /// What the kernel wrote to standard output with `printf`.
    pub output: Vec<u8>,
    /// What it wrote to standard error.
    pub error_output: Vec<u8>,
}

/// Runs a kernel to its end. After an error the buffers are as they were.
///
/// A kernel's mistake is an error of the kind [`ErrorKind::Fault`]. An instruction that the emulator does not model is
/// [`ErrorKind::Unsupported`].
pub fn run(code_object: &[u8], launch: &Launch, arguments: &mut [Argument<'_>]) -> Result<Report, Error> {
    without_panic(|| {
        let object = CodeObject::parse(code_object).map_err(Error::from_object)?;
        let launch = launch.for_emulator(object.metadata.kernels.iter())?;
        launch_with(arguments, |arguments, printed| wavec_emu::run(&object, &launch, arguments, printed))
    })
}

/// Standard output and standard error.
#[derive(Default)]
struct Printed(Mutex<[Vec<u8>; 2]>);

impl Observer for Printed {
    fn print(&self, stream: Stream, text: &[u8]) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)[stream as usize].extend(text);
    }
}

/// Gives what `work` has made the device print. After a fault, such as a failed assertion's, that ends the message.
fn printing<T>(work: impl FnOnce(&Printed) -> Result<T, wavec_emu::Error>) -> Result<(T, [Vec<u8>; 2]), Error> {
    let printed = Printed::default();
    let outcome = work(&printed);
    let streams = printed.0.into_inner().unwrap_or_else(PoisonError::into_inner);
    match outcome {
        Ok(result) => Ok((result, streams)),
        Err(cause) => Err(error(cause).after_printing(&String::from_utf8_lossy(&streams.concat()))),
    }
}

fn launch_with(
    arguments: &mut [Argument<'_>],
    launch: impl FnOnce(&mut [wavec_emu::Argument], &Printed) -> Result<wavec_emu::Report, wavec_emu::Error>,
) -> Result<Report, Error> {
    let mut copies: Vec<_> = arguments.iter().map(copy).collect();
    let (report, [output, error_output]) = printing(|printed| launch(&mut copies, printed))?;
    for (argument, copy) in arguments.iter_mut().zip(copies) {
        if let (Argument::Buffer(bytes), wavec_emu::Argument::Buffer(result)) = (argument, copy) {
            bytes.copy_from_slice(&result);
        }
    }
    Ok(Report {
        instructions: report.instructions,
        cycles: report.cycles,
        waves: report.waves,
        loops: report.loops.iter().map(HotLoop::of).collect(),
        timeline: report.timeline.as_ref().map(Span::all_of).unwrap_or_default(),
        output,
        error_output,
    })
}

fn copy(argument: &Argument<'_>) -> wavec_emu::Argument {
    match *argument {
        Argument::Value(bytes) => wavec_emu::Argument::Bytes(bytes.to_vec()),
        Argument::Address(address) => wavec_emu::Argument::Bytes(address.to_le_bytes().into()),
        Argument::Buffer(ref bytes) => wavec_emu::Argument::Buffer(bytes.to_vec()),
        Argument::Inside { argument, offset } => wavec_emu::Argument::Inside { argument, offset },
        Argument::Local(bytes) => wavec_emu::Argument::Local(bytes),
        Argument::Null => wavec_emu::Argument::Null,
    }
}

fn error(from: wavec_emu::Error) -> Error {
    match from {
        wavec_emu::Error::Object(error) => Error::from_object(error),
        wavec_emu::Error::Invalid(message) => Error::new(ErrorKind::Invalid, message),
        wavec_emu::Error::OutOfMemory(_) => Error::new(ErrorKind::Limit, from.to_string()),
        wavec_emu::Error::Fault(fault) => match FAULTS.iter().find(|each| each.1 == fault.kind) {
            Some(found) => Error::from_fault(found.0, fault.to_string()),
            None => Error::new(ErrorKind::Unsupported, fault.to_string()),
        },
    }
}
