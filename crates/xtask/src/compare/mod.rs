//! wavec beside LLVM 22, on any modules: how long each takes as a library, and what its code costs.

mod cost;
pub mod libraries;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

use self::cost::{Cost, FIGURES};
use crate::{Outcome, cargo, succeed};

#[derive(clap::Args)]
pub struct Arguments {
    /// Modules of LLVM IR. One with a line `; launch: ARGUMENTS` is also run, as `wavec run` takes those
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    #[arg(long, default_value = "gfx942")]
    cpu: String,
    /// The inputs are not optimised yet, so LLVM's middle end runs too
    #[arg(long)]
    raw: bool,
    /// Where LLVM 22 is installed, with its shared library and lld
    #[arg(long, value_name = "DIR", default_value = "/usr/lib/llvm-22")]
    llvm: PathBuf,
    /// A folder with a release build of wavec's command and C library [default: builds them]
    #[arg(long, value_name = "DIR")]
    wavec: Option<PathBuf>,
}

struct Row {
    llvm_seconds: f64,
    wavec_seconds: f64,
    /// wavec's over LLVM's.
    cost: Cost,
}

impl Row {
    fn speedup(&self) -> f64 {
        self.llvm_seconds / self.wavec_seconds
    }
}

pub fn compare(arguments: &Arguments) -> Outcome {
    let wavec = arguments.wavec.clone().map_or_else(build, Ok)?;
    let headings: String = FIGURES.iter().map(|name| format!("{name:>13}")).collect();
    println!("{:>10} {:>10} {:>8}{headings}", "LLVM, ms", "wavec, ms", "faster");
    let mut rows = Vec::new();
    for input in &arguments.inputs {
        match measure(input, &wavec, arguments) {
            Ok(row) => {
                let (llvm, wavec) = (row.llvm_seconds * 1e3, row.wavec_seconds * 1e3);
                println!("{llvm:10.2} {wavec:10.3} {:8.1}{}  {}", row.speedup(), row.cost, input.display());
                rows.push(row);
            }
            Err(error) => eprintln!("{}: {error}", input.display()),
        }
    }
    if !rows.is_empty() {
        summarise(&mut rows);
    }
    match arguments.inputs.len() - rows.len() {
        0 => Ok(()),
        failed => Err(format!("{failed} of the inputs could not be compared").into()),
    }
}

fn build() -> Outcome<PathBuf> {
    succeed(&mut cargo("build --release --package wavec-cli --package wavec-capi"))?;
    let metadata = output_of(&mut cargo("metadata --no-deps --format-version 1"))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    Ok(Path::new(metadata["target_directory"].as_str().ok_or("cargo names no target directory")?).join("release"))
}

fn measure(input: &Path, wavec: &Path, arguments: &Arguments) -> Outcome<Row> {
    let folder = tempfile::tempdir()?;
    let [ours, unlinked, theirs] = ["wavec.hsaco", "llvm.o", "llvm.hsaco"].map(|name| folder.path().join(name));
    let library = |folder: &Path, name: &str| folder.join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"));
    // LLVM ends its process on an error, so each input gets one of its own.
    let mut job = Command::new(std::env::current_exe()?);
    job.arg("compare-one").args(arguments.raw.then_some("--raw")).arg("--").arg(input).arg(&arguments.cpu);
    job.args([&library(wavec, "wavec"), &library(&arguments.llvm.join("lib"), "LLVM-22"), &ours, &unlinked]);
    let [llvm_seconds, wavec_seconds] = serde_json::from_str(&output_of(&mut job)?)?;
    output_of(Command::new(arguments.llvm.join("bin/ld.lld")).arg("-shared").arg(&unlinked).arg("-o").arg(&theirs))?;

    let source = std::fs::read(input)?;
    let source = String::from_utf8_lossy(&source);
    let launch = source.lines().find_map(|line| line.strip_prefix("; launch: "));
    let [ours, theirs] = [ours, theirs].map(|object| Cost::of(&object, launch, &wavec.join("wavec")));
    Ok(Row { llvm_seconds, wavec_seconds, cost: ours?.over(theirs?) })
}

fn summarise(rows: &mut [Row]) {
    rows.sort_by(|a, b| a.speedup().total_cmp(&b.speedup()));
    let median = f64::midpoint(rows[(rows.len() - 1) / 2].speedup(), rows[rows.len() / 2].speedup());
    let total = |seconds: fn(&Row) -> f64| rows.iter().map(seconds).sum::<f64>();
    let in_all = total(|row| row.llvm_seconds) / total(|row| row.wavec_seconds);
    println!("{:30}{}  geometric mean", "", Cost::mean(rows.iter().map(|row| row.cost)));
    println!("wavec compiles the median module {median:.1} times as fast, and all of them {in_all:.1} times.");
    println!("The other figures are wavec's over LLVM's. Cycles come from the emulator's model, not from a GPU.");
}

fn output_of(command: &mut Command) -> Outcome<String> {
    let program = command.get_program().to_owned();
    let output = command.output().map_err(|error| format!("cannot run {}: {error}", program.display()))?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?),
        false => Err(format!("{} ({})", String::from_utf8_lossy(&output.stderr).trim_end(), output.status).into()),
    }
}
