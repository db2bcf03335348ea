//! One program, one way to compile it, and the comparison.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use wavec_emu::{Argument, Breakpoints, Launch};
use wavec_object::CodeObject;

use crate::generate::{self, COUNTERS, Gpu, INPUT_BYTES, Program};
use crate::middle_end;
use crate::promises::with_promises;
use crate::variables::{self, Compared, Judge};

pub enum Compiler {
    Wavec,
    /// The `llc` in this folder.
    Llvm(PathBuf),
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// The fault is the generator's or the interpreter's.
    BadProgram(String),
    NotCompiled(String),
    Fault(String),
    /// The interpreter finds the IR wrong from this pass on.
    Pass {
        name: String,
        cause: String,
    },
    Mismatch {
        argument: usize,
        dword: usize,
        expected: u32,
        found: u32,
    },
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::BadProgram(cause) => write!(out, "bad program: {cause}"),
            Failure::NotCompiled(cause) => write!(out, "not compiled: {cause}"),
            Failure::Pass { name, cause } => write!(out, "wrong after {name}: {cause}"),
            Failure::Fault(cause) => write!(out, "{cause}"),
            Failure::Mismatch { argument, dword, expected, found } => {
                write!(out, "wrong result: dword {dword} of argument {argument} is {found:#x}, not {expected:#x}")
            }
        }
    }
}

impl Failure {
    /// What failures with one cause are likely to share: the start of the message, without names and numbers.
    pub fn kind(&self) -> String {
        if let Failure::Pass { name, .. } = self {
            return format!("wrong after {name}");
        }
        let text = self.to_string();
        let is_plain = |word: &&str| !word.contains(|letter: char| letter.is_ascii_digit() || "%@`_".contains(letter));
        let words = text.lines().next().unwrap_or("").split_whitespace().filter(is_plain);
        words.take(if matches!(self, Failure::Mismatch { .. }) { 2 } else { 14 }).collect::<Vec<_>>().join(" ")
    }
}

#[derive(Clone)]
pub struct Case {
    seed: u64,
    pub processor: &'static str,
    /// The generator's choices that reduction has turned off.
    pub(crate) disabled: BTreeSet<u64>,
    pub(crate) grid: u32,
    pub(crate) block: u32,
    pub(crate) wave64: bool,
    /// The middle end runs first.
    pub(crate) optimise: bool,
    /// Instructions carry every flag that holds for them.
    pub(crate) promises: bool,
    /// Denormals are flushed, of those types whose arithmetic meets none.
    pub(crate) flushes: bool,
    /// Functions take their denormal mode from the kernel, and their wave size.
    pub(crate) dynamic_mode: bool,
    pub(crate) implied_wave_size: bool,
    pub(crate) max_vgprs: Option<u16>,
    pub(crate) low_vgprs: Option<u16>,
    pub(crate) max_sgprs: Option<u16>,
    pub(crate) branch_range: Option<u32>,
}

impl Case {
    /// Seeds in a row take the processors in turn.
    pub fn processor_of(seed: u64) -> &'static str {
        let processors: Vec<&str> = wavec::Target::processors().collect();
        processors[seed as usize % processors.len()]
    }

    pub fn new(seed: u64) -> Case {
        let (processor, mut random) = (Case::processor_of(seed), fastrand::Rng::with_seed(!seed));
        let target = wavec_isa::Processor::from_name(processor).map(wavec_isa::Target::new);
        let has_both_sizes = target.is_some_and(|it| it.has_both_wave_sizes());
        let has_many_vgprs = target.is_some_and(|it| it.has_feature(wavec_isa::Feature::VgprBanks));
        let wave64 = has_both_sizes && random.u8(..3) == 0;
        let program = generate::program(seed, &BTreeSet::new(), gpu(processor, wave64));
        // The calling convention alone takes over 32 registers of each kind, and a matrix product may too.
        let budgets = if program.has_matrices || program.text.contains("define internal") { 48 } else { 24 }..=64;
        Case {
            seed,
            processor,
            disabled: BTreeSet::new(),
            grid: random.u32(1..=2),
            block: if program.has_matrices { 64 } else { [5, 32, 64, 70][random.usize(..4)] },
            wave64,
            max_vgprs: (random.u8(..3) == 0).then(|| random.u16(budgets.clone())),
            max_sgprs: (random.u8(..3) == 0).then(|| random.u16(budgets)),
            branch_range: (random.u8(..6) == 0).then(|| random.u32(32..=128)),
            optimise: random.bool() || program.is_unoptimised,
            promises: random.bool(),
            flushes: random.bool(),
            dynamic_mode: random.bool(),
            implied_wave_size: random.bool(),
            low_vgprs: (has_many_vgprs && random.bool()).then(|| random.u16(4..=16)),
        }
    }

    /// The program, and what it must leave in its arguments. Its one run also shows what it may promise.
    pub(crate) fn program(&self) -> (Program, Result<Vec<Argument>, Failure>) {
        let gpu = gpu(self.processor, self.wave64);
        let mut program = generate::program(self.seed, &self.disabled, gpu);
        let (mut arguments, plain) = (self.arguments(&program), program.text.clone() + &self.attributes([true; 2]));
        let outcome = wavec_interpret::run(&plain, [self.grid, self.block, gpu.wave_size], &mut arguments);
        if let Some(seen) = outcome.as_ref().ok().filter(|_| self.promises) {
            program.text = with_promises(&program.text, &seen.broken);
        }
        program.text += &self.attributes(outcome.as_ref().map_or([true; 2], |seen| seen.denormals));
        (program, outcome.map(|_| arguments).map_err(Failure::BadProgram))
    }

    /// LLVM leaves open whether a mode that flushes really does, so it suits only a program that meets no denormal.
    fn attributes(&self, denormals: [bool; 2]) -> String {
        let mode = match denormals {
            [_, false] if self.flushes && self.seed & 8 == 0 => r#" "denormal-fp-math"="preserve-sign""#,
            [false, _] if self.flushes => r#" "denormal-fp-math-f32"="preserve-sign""#,
            _ => "",
        };
        let wave = if self.wave64 { r#" "target-features"="+wavefrontsize64""# } else { "" };
        let callees = (
            if self.dynamic_mode { r#" "denormal-fp-math"="dynamic""# } else { mode },
            if self.implied_wave_size { "" } else { wave },
        );
        let line = |(number, (mode, wave)): (usize, (&str, &str))| {
            format!(
                "attributes #{number} = {{ noinline nounwind \"amdgpu-flat-work-group-size\"=\"1,128\"{mode}{wave} }}\n"
            )
        };
        [(mode, wave), callees].into_iter().enumerate().map(line).collect()
    }

    fn arguments(&self, program: &Program) -> Vec<Argument> {
        let mut random = fastrand::Rng::with_seed(self.seed);
        let input = (0..INPUT_BYTES / 4).flat_map(|_| generate::input_dword(&mut random).to_le_bytes()).collect();
        let output = vec![0; (program.bytes_an_item * self.grid * self.block) as usize];
        let scalars =
            [self.block, generate::input_dword(&mut random)].map(|value| Argument::Bytes(value.to_le_bytes().into()));
        [input, output, vec![0; 4 * COUNTERS.len()]].map(Argument::Buffer).into_iter().chain(scalars).collect()
    }

    pub fn check(&self, compiler: &Compiler) -> Result<(), Failure> {
        if self.implied_wave_size && matches!(compiler, Compiler::Llvm(_)) {
            // llc would give each function its own wave size.
            return Case { implied_wave_size: false, ..self.clone() }.check(compiler);
        }
        let (program, expected) = self.program();
        let expected = expected?;
        if self.optimise && matches!(compiler, Compiler::Wavec) {
            middle_end::check(&program.text, &self.options()?, &|text| self.interpret(text, &program, &expected))?;
        }
        let bytes = match compiler {
            Compiler::Wavec => self.by_wavec(&program.text)?,
            Compiler::Llvm(folder) => {
                self.by_llc(&program.text, folder).map_err(|error| Failure::NotCompiled(error.to_string()))?
            }
        };
        let (object, launch, mut found) = (parse(&bytes)?, self.launch(), self.arguments(&program));
        let mut outcome = wavec_emu::run(&object, &launch, &mut found, &());
        if matches!(compiler, Compiler::Llvm(_))
            && outcome.as_ref().is_err_and(|error| error.to_string().contains("LLVM 22"))
        {
            let checks = wavec_emu::Checks { hazards: false, ..launch.checks };
            found = self.arguments(&program);
            outcome = wavec_emu::run(&object, &Launch { checks, ..launch }, &mut found, &());
        }
        outcome.map_err(|error| Failure::Fault(error.to_string()))?;
        compare(&expected, &found)
    }

    /// The program with a source variable for each value.
    pub fn with_variables(&self) -> Result<String, Failure> {
        variables::with_variables(&self.program().0.text, self.seed)
    }

    /// Debug information must not change the code, and must give no variable a value that it does not have.
    pub fn check_variables(&self) -> Result<Compared, Failure> {
        let (program, gpu) = (self.program().0, gpu(self.processor, self.wave64));
        let described = variables::with_variables(&program.text, self.seed)?;
        let (plain, bytes) = (self.by_wavec(&program.text)?, self.by_wavec(&described)?);
        let object = parse(&bytes)?;
        if variables::code(&object) != variables::code(&parse(&plain)?) {
            return Err(Failure::Fault("debug information changes the code".into()));
        }
        let mut random = fastrand::Rng::with_seed(self.seed);
        let items: Vec<[u32; 2]> = (0..2).map(|_| [random.u32(..self.grid), random.u32(..self.block)]).collect();
        let lanes = Some(items.iter().fold(0, |lanes, item| lanes | 1 << (item[1] % gpu.wave_size)));
        let shape = [self.grid, self.block, gpu.wave_size];
        let seen = wavec_interpret::run_and_watch(&described, shape, &mut self.arguments(&program), items)
            .map_err(Failure::BadProgram)?;
        let judge = Judge {
            expected: &seen.snapshots,
            wave_size: gpu.wave_size as usize,
            outcome: Mutex::new(Ok(Compared::default())),
        };
        let breakpoints = Breakpoints { addresses: variables::writes(&object), lanes };
        let outcome = wavec_emu::run(
            &object,
            &Launch { breakpoints, is_timed: false, ..self.launch() },
            &mut self.arguments(&program),
            &judge,
        );
        outcome.map_err(|error| Failure::Fault(error.to_string()))?;
        judge.outcome.into_inner().expect("the judge does not panic")
    }

    fn launch(&self) -> Launch {
        Launch { seed: self.seed, step_limit: 1 << 24, ..Launch::new("k", [self.grid, 1, 1], [self.block, 1, 1]) }
    }

    /// Runs another form of the program on the interpreter.
    fn interpret(&self, text: &str, program: &Program, expected: &[Argument]) -> Result<(), Failure> {
        let (mut found, wave_size) = (self.arguments(program), gpu(self.processor, self.wave64).wave_size);
        wavec_interpret::run(text, [self.grid, self.block, wave_size], &mut found).map_err(Failure::Fault)?;
        compare(expected, &found)
    }

    /// Those of `passes` without which the middle end gives other IR for this program.
    pub fn passes_that_matter<'a>(&self, passes: &[&'a str]) -> Result<Vec<&'a str>, Failure> {
        middle_end::passes_that_matter(&self.program().0.text, &self.options()?, passes)
    }

    fn options(&self) -> Result<wavec::Options, Failure> {
        let target = self.processor.parse().map_err(|error: wavec::Error| Failure::NotCompiled(error.to_string()))?;
        let mut options = wavec::Options::new(target);
        // Verifying takes longer than all the rest, and the emulator catches most of what it would.
        (options.jobs, options.verify, options.optimise) = (1, self.seed.is_multiple_of(8), self.optimise);
        (options.max_vgprs, options.low_vgprs, options.max_sgprs, options.branch_range) =
            (self.max_vgprs, self.low_vgprs, self.max_sgprs, self.branch_range);
        Ok(options)
    }

    fn by_wavec(&self, text: &str) -> Result<Vec<u8>, Failure> {
        let output = wavec::compile(text.as_bytes(), &self.options()?);
        output.map(|output| output.bytes).map_err(|error| Failure::NotCompiled(error.to_string()))
    }

    fn by_llc(&self, text: &str, folder: &std::path::Path) -> std::io::Result<Vec<u8>> {
        let work = tempfile::tempdir()?;
        let (source, object) = (work.path().join("k.ll"), work.path().join("k.o"));
        std::fs::write(&source, text)?;
        let mut llc = Command::new(folder.join("llc"));
        llc.args(["-mtriple=amdgcn-amd-amdhsa", "-filetype=obj", "-mcpu", self.processor])
            .arg(source)
            .arg("-o")
            .arg(&object);
        let output = llc.output()?;
        if !output.status.success() {
            return Err(std::io::Error::other(
                String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("").to_owned(),
            ));
        }
        std::fs::read(object)
    }

    /// The program with its launch and the right results, in the format of `tests/run`.
    pub fn file_test(&self) -> String {
        let (program, expected) = self.program();
        let list = |argument: &Argument, gap: &str| {
            dwords(argument).map(|dword| dword.to_string()).collect::<Vec<_>>().join(gap)
        };
        let spelled = self.arguments(&program).into_iter().enumerate().map(|(index, argument)| match argument {
            Argument::Buffer(bytes) if index > 0 => format!(" out:u32:{}", bytes.len() / 4),
            Argument::Buffer(_) => format!(" in:u32:{}", list(&argument, ",")),
            _ => format!(" u32:{}", list(&argument, "")),
        });
        let mut header = format!("; targets: {}\n", self.processor);
        let limits = [
            ("max-vgprs", self.max_vgprs.map(u32::from)),
            ("low-vgprs", self.low_vgprs.map(u32::from)),
            ("max-sgprs", self.max_sgprs.map(u32::from)),
            ("branch-range", self.branch_range),
        ];
        let mut options: String =
            limits.iter().filter_map(|(name, limit)| Some(format!(" --{name} {}", (*limit)?))).collect();
        if !self.optimise {
            options += " -O0";
        }
        if !options.is_empty() {
            header += &format!("; options:{options}\n");
        }
        header += &format!("; run: --grid {} --block {}{}\n", self.grid, self.block, spelled.collect::<String>());
        for argument in expected.iter().flat_map(|arguments| &arguments[1..3]) {
            header += &format!("; expect: {}\n", list(argument, " "));
        }
        header + &program.text
    }
}

fn parse(bytes: &[u8]) -> Result<CodeObject<'_>, Failure> {
    CodeObject::parse(bytes).map_err(|error| Failure::Fault(error.to_string()))
}

fn compare(expected: &[Argument], found: &[Argument]) -> Result<(), Failure> {
    for (argument, (expected, found)) in expected.iter().zip(found).enumerate() {
        let mut pairs = dwords(expected).zip(dwords(found)).enumerate();
        if let Some((dword, (expected, found))) = pairs.find(|(_, (expected, found))| expected != found) {
            return Err(Failure::Mismatch { argument, dword, expected, found });
        }
    }
    Ok(())
}

fn gpu(processor: &'static str, wave64: bool) -> Gpu {
    Gpu { processor, wave_size: if wave64 || processor.starts_with("gfx9") { 64 } else { 32 } }
}

fn dwords(argument: &Argument) -> impl Iterator<Item = u32> {
    let bytes = if let Argument::Buffer(bytes) | Argument::Bytes(bytes) = argument { &bytes[..] } else { &[] };
    bytes.as_chunks().0.iter().map(|&dword| u32::from_le_bytes(dword))
}
