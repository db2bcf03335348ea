//! `wavec._native`: plain values in and out. The package in `python/wavec` gives them their public form.

mod emulator;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyDict, PyTuple};
use wavec::{ErrorKind, Options, ParameterKind, Target};

#[global_allocator]
static ALLOCATOR: wavec::Allocator = wavec::Allocator;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::emulator::{Device, run};
    #[pymodule_export]
    use super::{Compiler, kernels, targets};

    #[pymodule_export]
    const VERSION: &str = wavec::VERSION;
}

pub struct Failure(wavec::Error);

impl From<wavec::Error> for Failure {
    fn from(error: wavec::Error) -> Failure {
        Failure(error)
    }
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> PyErr {
        let class = match error.kind() {
            ErrorKind::Invalid => "InvalidError",
            ErrorKind::Unsupported => "UnsupportedError",
            ErrorKind::Limit => "LimitError",
            ErrorKind::Fault => "FaultError",
            _ => "InternalError",
        };
        let library = error.library().map_or(String::new(), |index| format!("in library {index}: "));
        let exception = Python::attach(|py| {
            let exception = py.import("wavec._errors")?.getattr(class)?.call1((format!("{library}{error}"),))?;
            if let Some(place) = error.location() {
                exception.setattr("line", place.line)?;
                exception.setattr("column", place.column)?;
            }
            if let Some(fault) = error.fault() {
                exception.setattr("kind", fault.name())?;
            }
            Ok(PyErr::from_value(exception))
        });
        exception.unwrap_or_else(|other| other)
    }
}

#[pyfunction]
fn targets() -> Vec<&'static str> {
    Target::processors().collect()
}

#[derive(FromPyObject)]
struct Settings {
    cpu: String,
    features: String,
    fp_contract: bool,
    emit: String,
    libraries: Vec<PyBackedBytes>,
    optimise: bool,
    listing: bool,
    jobs: usize,
    verify: bool,
    debug: String,
}

#[pyclass(frozen)]
struct Compiler(wavec::Compiler);

#[pymethods]
impl Compiler {
    #[new]
    fn new(py: Python<'_>, settings: Settings) -> Result<Compiler, Failure> {
        let mut options = Options::new(settings.cpu.parse::<Target>()?.with_features(&settings.features)?);
        options.libraries = settings.libraries.iter().map(|library| library[..].into()).collect();
        (options.emit, options.listing) = (settings.emit.parse()?, settings.listing);
        (options.optimise, options.fp_contract) = (settings.optimise, settings.fp_contract);
        (options.jobs, options.verify) = (settings.jobs, settings.verify);
        options.debugging = settings.debug.parse()?;
        options.debugging.report = Some(|text| eprint!("{text}"));
        Ok(Compiler(py.detach(|| wavec::Compiler::new(options))?))
    }

    /// The output, and its listing.
    fn compile(&self, py: Python<'_>, source: &[u8]) -> Result<(Vec<u8>, Option<String>), Failure> {
        let output = py.detach(|| self.0.compile(source))?;
        Ok((output.bytes, output.listing))
    }
}

/// The fields of each kernel.
#[pyfunction]
fn kernels<'py>(py: Python<'py>, code_object: &[u8]) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let parameter = |each: wavec::Parameter| {
        let kind = match each.kind {
            ParameterKind::Value => "value",
            ParameterKind::Buffer => "buffer",
            ParameterKind::Local => "local",
            _ => "handle",
        };
        (each.name, kind, each.offset, each.size)
    };
    let describe = |kernel: wavec::Kernel| {
        let fields = PyDict::new(py);
        fields.set_item("name", kernel.name)?;
        fields.set_item("cpu", kernel.target.processor())?;
        fields.set_item("wave_size", kernel.target.wave_size())?;
        fields.set_item("parameters", PyTuple::new(py, kernel.parameters.into_iter().map(parameter))?)?;
        fields.set_item("argument_bytes", kernel.argument_bytes)?;
        fields.set_item("max_block_size", kernel.max_block_size)?;
        fields.set_item("required_block", kernel.required_block.map(<(u32, u32, u32)>::from))?;
        fields.set_item("sgprs", kernel.sgprs)?;
        fields.set_item("vgprs", kernel.vgprs)?;
        fields.set_item("lds_bytes", kernel.lds_bytes)?;
        fields.set_item("scratch_bytes", kernel.scratch_bytes)?;
        Ok(fields)
    };
    wavec::kernels(code_object).map_err(Failure)?.into_iter().map(describe).collect()
}
