//! The table that `--profile` prints.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result};
use wavec_emu::{Cost, LineTable, Report};
use wavec_object::CodeObject;

/// By source line, the dearest first. With no line table, by instruction, in the order of the code.
pub fn table(object: &CodeObject, kernel: &str, report: &Report) -> Result<String> {
    let lines = LineTable::of(object);
    let mut rows: Vec<(String, Cost)> = Vec::new();
    if report.profile.keys().any(|&address| lines.at(address).is_some()) {
        let mut by_line: BTreeMap<_, Cost> = BTreeMap::new();
        report.profile.iter().for_each(|(&address, &cost)| *by_line.entry(lines.at(address)).or_default() += cost);
        rows.extend(
            by_line.into_iter().map(|(line, cost)| (line.map_or("(no line)".into(), ToString::to_string), cost)),
        );
        rows.sort_by_key(|(_, cost)| std::cmp::Reverse(cost.cycles));
    } else {
        let (image, kernels) = (object.load(0)?.bytes, object.kernels()?);
        let target = kernels.iter().find(|each| each.metadata.name == kernel).context("no such kernel")?.target;
        for (&address, &cost) in &report.profile {
            let (instruction, _) = wavec_isa::decode(&image[address as usize..], target)?;
            rows.push((format!("{address:#x}: {}", instruction.display(target)), cost));
        }
    }
    let total = rows.iter().map(|(_, cost)| cost.cycles).sum::<u64>().max(1) as f64;
    let mut text = format!("{:>12} {:>12} {:>6}\n", "instructions", "wave cycles", "%");
    for (place, Cost { instructions, cycles }) in rows {
        writeln!(text, "{instructions:>12} {cycles:>12} {:>6.1}  {place}", 100.0 * cycles as f64 / total)?;
    }
    writeln!(
        text,
        "{} instructions in {} waves; {} modelled cycles",
        report.instructions, report.waves, report.cycles
    )?;
    Ok(text)
}
