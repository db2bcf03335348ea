//! A launch from start to end, with the replays that tell which races matter.

use std::sync::{PoisonError, RwLock, RwLockWriteGuard};

use wavec_object::ValueKind;

use super::module::{self, Entry};
use super::{Device, ModuleId};
use crate::check::{RaceLog, Races};
use crate::fault::{Error, FaultKind};
use crate::host::{Host, new_hostcall_buffer, new_printf_buffer, print_buffered};
use crate::launch::{Argument, Checks, Launch, Observer};
use crate::load::{Dispatch, Setup};
use crate::report::Report;
use crate::schedule;
use crate::state::global::{Global, Pages, Placement};

/// What ROCm's device library keeps of its heap. With zeros it asks the host for each slab.
const HEAP_STATE_BYTES: u64 = 128 << 10;

/// A launch that is ready to run, any number of times.
struct Prepared<'a> {
    entry: &'a Entry,
    setup: &'a Setup,
    memory: &'a RwLock<Global>,
    hostcalls: u64,
}

/// What one run did to memory.
struct Effects {
    /// As they were before.
    pages: Pages,
    allocated: Vec<u64>,
    released: Vec<u64>,
}

impl Device {
    /// Runs a kernel to its end. After an error, memory and the buffers are as they were.
    pub fn launch(
        &mut self,
        module: ModuleId,
        launch: &Launch,
        arguments: &mut [Argument],
        observer: &dyn Observer,
    ) -> Result<Report, Error> {
        let module = module::find(&self.modules, module)?;
        let entry = module.entry(&launch.kernel)?;
        let wants = |kind| entry.kernel.metadata.args.iter().any(|each| each.value_kind == kind);
        let (memory, services) = (self.memory.get_mut().unwrap_or_else(PoisonError::into_inner), &mut self.services);
        if services.hostcalls == 0 && wants(ValueKind::HiddenHostcallBuffer) {
            services.hostcalls = new_hostcall_buffer(memory)?;
        }
        if services.printf == 0 && wants(ValueKind::HiddenPrintfBuffer) {
            services.printf = new_printf_buffer(memory)?;
        }
        if services.heap == 0 && wants(ValueKind::HiddenHeapV1) {
            let placement = Placement::Packed { align: 256 };
            services.heap =
                memory.allocate("the state of the device's heap".into(), HEAP_STATE_BYTES, placement)?.start;
        }
        memory.is_contended = launch.threads > 1 && launch.workgroups() > 1;

        let (mut setup, services) = (Setup::default(), *services);
        let outcome = setup.fill((&entry.kernel, &entry.program), launch, arguments, services, memory).and_then(|()| {
            let hostcalls = if wants(ValueKind::HiddenHostcallBuffer) { services.hostcalls } else { 0 };
            let prepared = Prepared { entry, setup: &setup, memory: &self.memory, hostcalls };
            prepared.run_and_judge(launch, observer, |memory| match services.printf {
                0 => Ok(()),
                buffer => print_buffered(memory, buffer, &module.printf_formats, observer),
            })
        });
        let memory = self.memory();
        for (argument, address) in arguments.iter_mut().zip(&setup.buffers).filter(|_| outcome.is_ok()) {
            if let (Argument::Buffer(bytes), Some(address)) = (argument, address) {
                memory.span(*address, bytes.len() as u64, false)?.read_bytes(bytes);
            }
        }
        setup.allocations.iter().for_each(|&address| _ = memory.free(address));
        outcome
    }
}

impl Prepared<'_> {
    fn memory(&self) -> RwLockWriteGuard<'_, Global> {
        self.memory.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// `inspect` sees memory as the waves left it, even after a fault.
    fn run_and_judge(
        &self,
        launch: &Launch,
        observer: &dyn Observer,
        inspect: impl FnOnce(&Global) -> Result<(), Error>,
    ) -> Result<Report, Error> {
        let (outcome, mut effects, races) = self.run(launch, observer, Races::Logged(Default::default()));
        let mut outcome = inspect(&self.memory()).and(outcome);
        if let Some(log) = races.log().filter(|log| log.has_reads()) {
            let results = self.memory().exchange(effects.pages);
            if let Some(number) = self.culprit(launch, &log) {
                outcome = Err(Error::Fault(Box::new(log.races[number].fault(|pc| self.entry.program.site(pc)))));
            }
            effects.pages = self.memory().exchange(results);
        }
        match outcome {
            Ok(_) => effects.released.iter().for_each(|&address| _ = self.memory().free(address)),
            Err(_) => self.undo(effects),
        }
        outcome
    }

    fn run<'a>(
        &'a self,
        launch: &'a Launch,
        observer: &'a dyn Observer,
        races: Races<'a>,
    ) -> (Result<Report, Error>, Effects, Races<'a>) {
        let Prepared { entry, setup, memory, hostcalls } = *self;
        let (kernel, program, global_sync) = (&entry.kernel, &entry.program, Default::default());
        let dispatch = Dispatch {
            launch,
            observer,
            races,
            kernel,
            program,
            setup,
            memory,
            global_sync,
            cluster_barriers: Default::default(),
        };
        let host = Host::new(hostcalls, memory, observer);
        let outcome = schedule::run(&dispatch, entry.code(), &host);
        let (allocated, released) = host.into_heap_changes();
        (outcome, Effects { pages: self.memory().take_saved(), allocated, released }, dispatch.races)
    }

    fn undo(&self, effects: Effects) {
        let mut memory = self.memory();
        memory.exchange(effects.pages);
        effects.allocated.iter().for_each(|&address| _ = memory.free(address));
    }

    /// Memory must be as the launch found it, and is left so.
    fn culprit(&self, launch: &Launch, log: &RaceLog) -> Option<usize> {
        let checks = Checks { uninitialised: true, deadlock: true, ..Checks::NONE };
        let breakpoints = Default::default();
        let quiet = Launch { checks, breakpoints, is_timed: false, profile: false, trace: false, ..launch.clone() };
        log.culprit(|suspects| {
            let (outcome, effects, _) = self.run(&quiet, &(), Races::Replayed(log, suspects));
            self.undo(effects);
            matches!(outcome, Err(Error::Fault(fault)) if fault.kind == FaultKind::Uninitialised)
        })
    }
}
