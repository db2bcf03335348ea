//! The two ways to compile: once, and again and again.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use wavec_ir::LazyModule;
use wavec_workspace::Workspace;

use crate::error::without_panic;
use crate::{Error, Options, Output, steps};

/// Compiles one module of LLVM IR, as text or bitcode.
///
/// ```
/// use wavec::{Emit, ErrorKind, Options};
///
/// let mut options = Options::new("gfx1100".parse()?);
/// options.emit = Emit::Assembly;
/// let assembly = wavec::compile(b"define amdgpu_kernel void @idle() { ret void }", &options)?.bytes;
/// assert!(String::from_utf8_lossy(&assembly).contains("s_endpgm"));
///
/// let error = wavec::compile(b"\n@own = thread_local global i32 0", &options).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Unsupported);
/// assert_eq!(error.location().map(|place| place.line), Some(2));
/// # Ok::<(), wavec::Error>(())
/// ```
pub fn compile(input: &[u8], options: &Options) -> Result<Output, Error> {
    let libraries = || Ok(steps::open_libraries(options)?.into_iter().map(Cow::Owned).collect());
    let compile = || steps::compile(input, options, libraries).map(Output::new);
    Workspace::default().serve(|| without_panic(compile))
}

type Libraries<'a> = Vec<LazyModule<'a>>;

self_cell::self_cell!(
    struct Opened {
        owner: Options,
        #[covariant]
        dependent: Libraries,
    }
);

/// Compiles any number of modules with one set of options. It opens their libraries once, keeps
/// [memory](crate::Allocator) between compiles, and threads can share it.
///
/// ```
/// let library = "define i32 @twice(i32 %x) {
///     %y = shl i32 %x, 1
///     ret i32 %y
/// }";
/// let mut options = wavec::Options::new("gfx90a".parse()?);
/// options.libraries.push(library.as_bytes().into());
/// let compiler = wavec::Compiler::new(options)?;
///
/// for n in 0..3 {
///     let source = format!("declare i32 @twice(i32)
///         define amdgpu_kernel void @store(ptr addrspace(1) %out) {{
///             %y = call i32 @twice(i32 {n})
///             store i32 %y, ptr addrspace(1) %out
///             ret void
///         }}");
///     assert_eq!(compiler.compile(source.as_bytes())?.functions[0].name, "store");
/// }
/// # Ok::<(), wavec::Error>(())
/// ```
pub struct Compiler {
    opened: Opened,
    /// One for each thread that has compiled at the same time.
    idle: Mutex<Vec<Workspace>>,
}

impl Compiler {
    /// Fails if a library cannot be opened.
    pub fn new(options: Options) -> Result<Compiler, Error> {
        let opened = without_panic(|| Opened::try_new(options, steps::open_libraries))?;
        Ok(Compiler { opened, idle: Mutex::default() })
    }

    /// The options that it was made with.
    pub fn options(&self) -> &Options {
        self.opened.borrow_owner()
    }

    /// Gives what [`compile`] would. No compile leaves a trace on the next.
    pub fn compile(&self, input: &[u8]) -> Result<Output, Error> {
        let libraries = || Ok(self.opened.borrow_dependent().iter().map(Cow::Borrowed).collect());
        let compile = || steps::compile(input, self.options(), libraries).map(Output::new);
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let mut workspace = idle().pop().unwrap_or_default();
        let output = workspace.serve(|| without_panic(compile));
        idle().push(workspace);
        output
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Compiler").field("target", &self.options().target).finish_non_exhaustive()
    }
}
