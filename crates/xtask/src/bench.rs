//! Compares two builds of `wavec` by the instructions that they execute, which a busy machine does not change.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Outcome;

const EMPTY_KERNEL: &str = "define amdgpu_kernel void @empty() {\n  ret void\n}\n";

#[derive(clap::Args)]
pub struct Arguments {
    /// The wavec binary to compare with
    old: PathBuf,
    /// The wavec binary to judge
    new: PathBuf,
    /// Modules to compile
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// The processor, for inputs that are not named after one as gfx1100.ll is
    #[arg(long, default_value = "gfx942")]
    cpu: String,
    /// Fail if the geometric mean of new over old is above this
    #[arg(long, value_name = "RATIO")]
    at_most: Option<f64>,
}

pub fn compare(arguments: &Arguments) -> Outcome {
    let folder = tempfile::tempdir()?;
    let measure = |input: &Path| -> Outcome<[u64; 2]> {
        let stem = input.file_stem().and_then(|stem| stem.to_str());
        let cpu = stem.filter(|stem| stem.starts_with("gfx")).unwrap_or(&arguments.cpu);
        let [old, new] = [&arguments.old, &arguments.new].map(|wavec| instructions(wavec, input, cpu, folder.path()));
        Ok([old?, new?])
    };
    let print = |[old, new]: [u64; 2], name: &str| println!("{old:>13} {new:>13} {:7.3}  {name}", ratio([old, new]));

    let empty = folder.path().join("empty.ll");
    std::fs::write(&empty, EMPTY_KERNEL)?;
    let start_up = measure(&empty)?;
    println!("{:>13} {:>13} {:>7}", "old", "new", "new/old");
    print(start_up, "an empty kernel, which the lines below leave out");
    let mut logarithms = 0.0;
    for input in &arguments.inputs {
        let whole = measure(input)?;
        let counts = [0, 1].map(|build| whole[build].saturating_sub(start_up[build]).max(1));
        print(counts, &input.display().to_string());
        logarithms += ratio(counts).ln();
    }
    let mean = (logarithms / arguments.inputs.len() as f64).exp();
    println!("{mean:35.3}  geometric mean");
    match arguments.at_most {
        Some(limit) if mean > limit => Err(format!("the new build executes {mean:.3} times the instructions").into()),
        _ => Ok(()),
    }
}

fn ratio([old, new]: [u64; 2]) -> f64 {
    new as f64 / old as f64
}

fn instructions(wavec: &Path, input: &Path, cpu: &str, folder: &Path) -> Outcome<u64> {
    let (counts, object) = (folder.join("counts"), folder.join("out.hsaco"));
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--tool=cachegrind", "--cache-sim=no"]);
    valgrind.arg(format!("--cachegrind-out-file={}", counts.display()));
    valgrind.arg(wavec).args(["compile", "--jobs", "1", "--cpu", cpu, "-o"]).arg(&object).arg("--").arg(input);
    let output = valgrind.output().map_err(|error| format!("cannot run valgrind: {error}"))?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{} failed on {}:\n{message}", wavec.display(), input.display()).into());
    }
    // Replacing a file takes more steps than making one.
    std::fs::remove_file(object)?;
    let counts = std::fs::read_to_string(counts)?;
    let summary = counts.lines().find_map(|line| line.strip_prefix("summary:")).ok_or("cachegrind gave no summary")?;
    Ok(summary.trim().parse()?)
}
