//! Launches, by themselves or on a device.

use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use wavec::emulator::{self, Argument, Launch, Module, Report};

use crate::Failure;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    kernel: Option<String>,
    grid: [u32; 3],
    block: [u32; 3],
    lds_bytes: u32,
    stack_bytes: Option<u32>,
    allow: Vec<String>,
    seed: u64,
    jobs: usize,
    max_steps: Option<u64>,
    cooperative: bool,
    cluster: Option<[u32; 3]>,
    model_cycles: bool,
}

#[derive(FromPyObject)]
pub enum Given {
    Value(PyBackedBytes),
    /// A region of memory, and an offset in it.
    Pointer(usize, u64),
    Local(u32),
}

/// Instructions, cycles and waves; what was printed on each stream; and the regions of memory as the run left them.
type Outcome = ((u64, u64, u64), (Vec<u8>, Vec<u8>), Vec<Vec<u8>>);

fn launch(
    kernels: &[wavec::Kernel],
    settings: Settings,
    given: &[Option<Given>],
    regions: &[PyBackedBytes],
    run: impl FnOnce(&Launch, &mut [Argument]) -> Result<Report, wavec::Error>,
) -> Result<Outcome, wavec::Error> {
    let mut launch = Launch::new(settings.grid, settings.block);
    launch.allow = settings.allow.iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
    (launch.kernel, launch.lds_bytes) = (settings.kernel, settings.lds_bytes);
    (launch.seed, launch.jobs) = (settings.seed, settings.jobs);
    (launch.cooperative, launch.cluster, launch.model_cycles) =
        (settings.cooperative, settings.cluster, settings.model_cycles);
    launch.stack_bytes = settings.stack_bytes.unwrap_or(launch.stack_bytes);
    launch.max_steps = settings.max_steps.unwrap_or(launch.max_steps);

    // The regions follow the arguments, so with too few of those a region would be taken for one.
    let named = kernels.iter().find(|each| launch.kernel.as_ref().is_none_or(|name| *name == each.name));
    let is_short = named.is_some_and(|kernel| given.len() < kernel.parameters.len());
    let mut regions: Vec<Vec<u8>> = regions.iter().filter(|_| !is_short).map(|region| region.to_vec()).collect();
    let arguments = given.iter().map(|each| match each {
        Some(Given::Value(bytes)) => Argument::Value(bytes),
        Some(Given::Pointer(region, offset)) => Argument::Inside { argument: given.len() + region, offset: *offset },
        Some(Given::Local(bytes)) => Argument::Local(*bytes),
        None => Argument::Null,
    });
    let mut arguments: Vec<_> = arguments.chain(regions.iter_mut().map(|region| Argument::Buffer(region))).collect();
    let report = run(&launch, &mut arguments)?;
    Ok(((report.instructions, report.cycles, report.waves), (report.output, report.error_output), regions))
}

#[pyfunction]
pub fn run(
    py: Python<'_>,
    code_object: &[u8],
    settings: Settings,
    given: Vec<Option<Given>>,
    regions: Vec<PyBackedBytes>,
) -> Result<Outcome, Failure> {
    let run = |launch: &Launch, arguments: &mut [Argument]| emulator::run(code_object, launch, arguments);
    Ok(py.detach(|| launch(&wavec::kernels(code_object)?, settings, &given, &regions, run))?)
}

#[pyclass(frozen)]
pub struct Device(Mutex<emulator::Device>);

impl Device {
    /// Other threads run meanwhile, and wait their turn for this device.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl Send + FnOnce(&mut emulator::Device) -> Result<T, wavec::Error>,
    ) -> Result<T, Failure> {
        Ok(py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))?)
    }
}

#[pymethods]
impl Device {
    #[new]
    fn new(cpu: &str) -> Result<Device, Failure> {
        Ok(Device(Mutex::new(emulator::Device::new(cpu.parse()?))))
    }

    fn lds_bytes(&self, py: Python<'_>) -> Result<u32, Failure> {
        self.with(py, |device| Ok(device.lds_bytes()))
    }

    fn allocate(&self, py: Python<'_>, bytes: u64) -> Result<u64, Failure> {
        self.with(py, |device| device.allocate(bytes))
    }

    #[allow(unsafe_code, reason = "the memory is Python's")]
    fn share(&self, py: Python<'_>, address: usize, bytes: usize, writable: bool) -> Result<u64, Failure> {
        // SAFETY: the package holds the memory's owner until it has freed this address.
        self.with(py, |device| unsafe { device.share(std::ptr::with_exposed_provenance_mut(address), bytes, writable) })
    }

    fn free(&self, py: Python<'_>, address: u64) -> Result<(), Failure> {
        self.with(py, |device| device.free(address))
    }

    fn read(&self, py: Python<'_>, address: u64, bytes: usize) -> Result<Vec<u8>, Failure> {
        self.with(py, |device| {
            // Its last byte is tried first, so that a wild size is refused before there is room for it.
            device.read(
                address.saturating_add(bytes as u64).saturating_sub(bytes.min(1) as u64),
                &mut [0][..bytes.min(1)],
            )?;
            let mut contents = vec![0; bytes];
            device.read(address, &mut contents).map(|()| contents)
        })
    }

    fn write(&self, py: Python<'_>, address: u64, bytes: &[u8]) -> Result<(), Failure> {
        self.with(py, |device| device.write(address, bytes))
    }

    fn load(&self, py: Python<'_>, code_object: &[u8]) -> Result<usize, Failure> {
        self.with(py, |device| Ok(device.load(code_object)?.0))
    }

    fn unload(&self, py: Python<'_>, module: usize) -> Result<(), Failure> {
        self.with(py, |device| device.unload(Module(module)))
    }

    fn variable(&self, py: Python<'_>, module: usize, name: &str) -> Result<(u64, u64), Failure> {
        self.with(py, |device| device.variable(Module(module), name).map(|found| (found.address, found.bytes)))
    }

    fn launch(
        &self,
        py: Python<'_>,
        module: usize,
        settings: Settings,
        given: Vec<Option<Given>>,
        regions: Vec<PyBackedBytes>,
    ) -> Result<Outcome, Failure> {
        self.with(py, |device| {
            let kernels = device.kernels(Module(module))?;
            launch(&kernels, settings, &given, &regions, |launch, arguments| {
                device.launch(Module(module), launch, arguments)
            })
        })
    }
}
