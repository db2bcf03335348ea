//! What a code object costs, as the `wavec` command reports it for either compiler's.

use std::fmt;
use std::path::Path;
use std::process::Command;

use super::output_of;
use crate::Outcome;

pub const FIGURES: [&str; 4] = ["code size", "VGPRs", "instructions", "cycles"];

/// In the order of [`FIGURES`]. Those of a run are missing where the launch is not known.
#[derive(Clone, Copy)]
pub struct Cost([Option<f64>; FIGURES.len()]);

impl Cost {
    pub fn of(object: &Path, launch: Option<&str>, wavec: &Path) -> Outcome<Cost> {
        let info = output_of(Command::new(wavec).arg("info").arg(object))?;
        // Over all kernels, one word of the lines with this heading.
        let total = |heading: &str, word: usize| {
            let lines = info.lines().filter_map(|line| line.trim_start().strip_prefix(heading));
            lines.filter_map(|line| line.split_whitespace().nth(word)?.parse().ok()).reduce(|a: f64, b| a + b)
        };
        let mut stats = serde_json::Value::Null;
        if let Some(launch) = launch {
            let path = object.with_extension("json");
            output_of(
                Command::new(wavec).arg("run").arg(object).arg("--stats").arg(&path).args(launch.split_whitespace()),
            )?;
            stats = serde_json::from_slice(&std::fs::read(path)?)?;
        }
        Ok(Cost([total("code", 0), total("registers", 2), stats["instructions"].as_f64(), stats["cycles"].as_f64()]))
    }

    pub fn over(self, other: Cost) -> Cost {
        Cost(std::array::from_fn(|index| Some(self.0[index]? / other.0[index]?).filter(|ratio| ratio.is_normal())))
    }

    pub fn mean(costs: impl Iterator<Item = Cost> + Clone) -> Cost {
        Cost(std::array::from_fn(|index| {
            let logarithms: Vec<f64> = costs.clone().filter_map(|cost| cost.0[index]).map(f64::ln).collect();
            (!logarithms.is_empty()).then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
        }))
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|figure| match figure {
            Some(figure) => write!(out, "{figure:13.3}"),
            None => write!(out, "{:>13}", "-"),
        })
    }
}
