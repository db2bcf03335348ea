//! Times both compilers as a JIT calls them: as shared libraries, on one thread, from IR in memory to an object.
#![allow(unsafe_code, reason = "both are reached through their C interfaces")]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::time::Duration;

use libloading::Library;
use rustix::time::{ClockId, clock_gettime};

use crate::Outcome;

/// The least of several turns is the one that the rest of the machine disturbed least.
const MOST_TURNS: usize = 7;
const LEAST_TURNS: usize = 3;
const ENOUGH_TIME: Duration = Duration::from_millis(500);

const TRIPLE: &CStr = c"amdgcn-amd-amdhsa";
/// Values of the enumerations in LLVM's `TargetMachine.h`.
const AGGRESSIVE: c_int = 3;
const POSITION_INDEPENDENT: c_int = 2;
const DEFAULT_CODE_MODEL: c_int = 0;
const OBJECT_FILE: c_int = 1;

type Handle = *mut c_void;
type Text = *const c_char;
type Compiler<'a> = Box<dyn Fn(&[u8]) -> Outcome<Vec<u8>> + 'a>;

/// Calls a function of a library, whose type is given by those of the arguments and the result.
macro_rules! call {
    ($library:ident.$name:ident($($argument:expr => $type:ty),*) -> $result:ty) => {
        $library.get::<unsafe extern "C" fn($($type),*) -> $result>(stringify!($name).as_bytes())?($($argument),*)
    };
}

#[derive(clap::Args)]
pub struct Job {
    input: PathBuf,
    cpu: String,
    wavec_library: PathBuf,
    llvm_library: PathBuf,
    wavec_output: PathBuf,
    llvm_output: PathBuf,
    #[arg(long)]
    raw: bool,
}

impl Job {
    /// Writes both objects, and prints LLVM's seconds and wavec's.
    pub fn run(&self) -> Outcome {
        let (source, cpu) = (std::fs::read(&self.input)?, CString::new(&self.cpu[..])?);
        // SAFETY: the paths name these two libraries, and each call below follows the header of its library.
        let [wavec, llvm] = [&self.wavec_library, &self.llvm_library].map(|path| unsafe { Library::new(path) });
        let (wavec, llvm) = (wavec?, llvm?);
        let (wavec, llvm) = unsafe { (open_wavec(&wavec, &cpu)?, open_llvm(&llvm, &cpu, self.raw)?) };
        // They take turns, so that each finds the caches as the other left them.
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        while ours.len() < MOST_TURNS && (ours.len() < LEAST_TURNS || theirs.iter().sum::<Duration>() < ENOUGH_TIME) {
            if theirs.iter().sum::<Duration>() < ENOUGH_TIME {
                theirs.push(time(&llvm, &source, &self.llvm_output)?);
            }
            ours.push(time(&wavec, &source, &self.wavec_output)?);
        }
        println!("{:?}", [theirs, ours].map(|turns| turns.into_iter().min().unwrap_or_default().as_secs_f64()));
        Ok(())
    }
}

fn time(compile: &Compiler<'_>, source: &[u8], output: &Path) -> Outcome<Duration> {
    let start = clock_gettime(ClockId::ProcessCPUTime);
    let object = compile(source)?;
    let taken = clock_gettime(ClockId::ProcessCPUTime) - start;
    std::fs::write(output, object)?;
    Ok(taken.try_into()?)
}

/// `message` is where the call that gave `status` puts a string when it fails.
unsafe fn check(status: c_int, message: &Text) -> Outcome {
    if status == 0 { Ok(()) } else { Err(unsafe { CStr::from_ptr(*message) }.to_string_lossy().into()) }
}

unsafe fn open_wavec<'a>(wavec: &'a Library, cpu: &CStr) -> Outcome<Compiler<'a>> {
    let (mut options, mut compiler, mut error) = (null_mut(), null_mut(), c"".as_ptr());
    unsafe {
        let status = call!(wavec.wavec_options_new(cpu.as_ptr() => Text, &mut options => *mut Handle, &mut error => *mut Text) -> c_int);
        check(status, &error)?;
        let (name, value) = (c"jobs".as_ptr(), c"1".as_ptr());
        let status = call!(wavec.wavec_options_set(options => Handle, name => Text, value => Text, &mut error => *mut Text) -> c_int);
        check(status, &error)?;
        let status = call!(wavec.wavec_compiler_new(options => Handle, &mut compiler => *mut Handle, &mut error => *mut Text) -> c_int);
        check(status, &error)?;
    }
    Ok(Box::new(move |source| unsafe {
        let (mut output, mut size, mut error) = (null_mut(), 0, c"".as_ptr());
        let status = call!(wavec.wavec_compile(
            compiler => Handle, source.as_ptr() => *const u8, source.len() => usize,
            &mut output => *mut *mut u8, &mut size => *mut usize, &mut error => *mut Text
        ) -> c_int);
        check(status, &error)?;
        let object = std::slice::from_raw_parts(output, size).to_vec();
        call!(wavec.wavec_free(output => *mut u8) -> ());
        Ok(object)
    }))
}

unsafe fn open_llvm<'a>(llvm: &'a Library, cpu: &CStr, is_raw: bool) -> Outcome<Compiler<'a>> {
    let (mut target, mut error, triple) = (null_mut(), c"".as_ptr(), TRIPLE.as_ptr());
    let (machine, layout, pass_options) = unsafe {
        for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"] {
            llvm.get::<unsafe extern "C" fn()>(format!("LLVMInitializeAMDGPU{part}").as_bytes())?();
        }
        let status = call!(llvm.LLVMGetTargetFromTriple(triple => Text, &mut target => *mut Handle, &mut error => *mut Text) -> c_int);
        check(status, &error)?;
        let machine = call!(llvm.LLVMCreateTargetMachine(
            target => Handle, triple => Text, cpu.as_ptr() => Text, c"".as_ptr() => Text,
            AGGRESSIVE => c_int, POSITION_INDEPENDENT => c_int, DEFAULT_CODE_MODEL => c_int
        ) -> Handle);
        let layout = call!(llvm.LLVMCreateTargetDataLayout(machine => Handle) -> Handle);
        (machine, layout, call!(llvm.LLVMCreatePassBuilderOptions() -> Handle))
    };
    Ok(Box::new(move |source| unsafe {
        let (mut module, mut output, mut error) = (null_mut(), null_mut(), c"".as_ptr());
        let context = call!(llvm.LLVMContextCreate() -> Handle);
        let input = call!(llvm.LLVMCreateMemoryBufferWithMemoryRangeCopy(
            source.as_ptr() => *const u8, source.len() => usize, c"input".as_ptr() => Text
        ) -> Handle);
        let status = call!(llvm.LLVMParseIRInContext(
            context => Handle, input => Handle, &mut module => *mut Handle, &mut error => *mut Text
        ) -> c_int);
        check(status, &error)?;
        call!(llvm.LLVMSetTarget(module => Handle, triple => Text) -> ());
        call!(llvm.LLVMSetModuleDataLayout(module => Handle, layout => Handle) -> ());
        let passes = c"default<O3>".as_ptr();
        if is_raw
            && !call!(llvm.LLVMRunPasses(module => Handle, passes => Text, machine => Handle, pass_options => Handle) -> Handle)
                .is_null()
        {
            return Err("LLVM's middle end failed".into());
        }
        let status = call!(llvm.LLVMTargetMachineEmitToMemoryBuffer(
            machine => Handle, module => Handle, OBJECT_FILE => c_int, &mut error => *mut Text, &mut output => *mut Handle
        ) -> c_int);
        check(status, &error)?;
        let start = call!(llvm.LLVMGetBufferStart(output => Handle) -> *const u8);
        let object =
            std::slice::from_raw_parts(start, call!(llvm.LLVMGetBufferSize(output => Handle) -> usize)).to_vec();
        call!(llvm.LLVMDisposeMemoryBuffer(output => Handle) -> ());
        call!(llvm.LLVMContextDispose(context => Handle) -> ());
        Ok(object)
    }))
}
