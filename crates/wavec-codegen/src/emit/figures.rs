//! Each function's resource usage in assembly, as llc spells it: symbols for the assembler, and comments for people and scripts.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;
use wavec_ir::Module;
use wavec_isa::Feature;

use super::resources::Usage;
use super::symbols::{self, Spelling};
use super::{Contents, Statistics};

/// A figure's name, its value, how callees' values combine with it, and the symbol for the most that a call to unknown
/// code may need.
type Figure = (&'static str, fn(&Usage) -> u32, &'static str, Option<&'static str>);

const FIGURES: [Figure; 10] = [
    ("num_vgpr", |usage| usage.vgprs, "max", Some("amdgpu.max_num_vgpr")),
    ("num_agpr", |usage| usage.agprs, "max", Some("amdgpu.max_num_agpr")),
    ("numbered_sgpr", |usage| usage.sgprs, "max", Some("amdgpu.max_num_sgpr")),
    ("num_named_barrier", |usage| usage.named_barriers, "max", Some("amdgpu.max_num_named_barrier")),
    ("private_seg_size", |usage| usage.stack_bytes, "+", None),
    ("uses_vcc", |usage| usage.uses_vcc.into(), "or", None),
    ("uses_flat_scratch", |usage| usage.uses_flat_scratch.into(), "or", None),
    ("has_dyn_sized_stack", |usage| usage.has_dynamic_stack.into(), "or", None),
    ("has_recursion", |usage| usage.has_recursion.into(), "or", None),
    ("has_indirect_call", |usage| usage.has_unknown_callee.into(), "or", None),
];

/// Whether the assembly of `module` gives this name to a figure.
pub(super) fn is_figure(module: &Module, name: &str) -> bool {
    let is_function = |name: &str| module.global_named(name).is_some_and(|id| module[id].body.is_some());
    let figure = name.rsplit_once('.').filter(|(_, suffix)| FIGURES.iter().any(|figure| figure.0 == *suffix));
    figure.is_some_and(|(function, _)| is_function(function) || function.strip_prefix(".L").is_some_and(is_function))
        || FIGURES.iter().any(|figure| figure.3 == Some(name))
}

pub(super) struct Figures<'a> {
    contents: &'a Contents<'a>,
    statistics: Vec<Statistics>,
    /// For each function, how many calls lead from it to the first function of its call cycle.
    distances: Vec<usize>,
}

impl<'a> Figures<'a> {
    pub fn new(contents: &'a Contents<'a>) -> Figures<'a> {
        let (usage, count) = (&contents.usage, contents.functions.len());
        let (mut callers, mut leaders) = (vec![Vec::new(); count], FxHashMap::default());
        for (caller, callees) in usage.callees.iter().enumerate() {
            let in_cycle = callees.iter().filter(|&&callee| usage.components[callee] == usage.components[caller]);
            in_cycle.for_each(|&callee| callers[callee].push(caller));
            leaders.entry(usage.components[caller]).or_insert(caller);
        }
        let (mut distances, mut reached): (_, Vec<usize>) = (vec![usize::MAX; count], leaders.into_values().collect());
        reached.iter().for_each(|&leader| distances[leader] = 0);
        for next in 0..count {
            let callee = reached[next];
            for &caller in &callers[callee] {
                if distances[caller] == usize::MAX {
                    distances[caller] = distances[callee] + 1;
                    reached.push(caller);
                }
            }
        }
        Figures { contents, statistics: contents.statistics(), distances }
    }

    pub fn write_maximums(&self, out: &mut String) -> fmt::Result {
        let largest = &self.contents.usage.largest_callable;
        let mut maximums = FIGURES.iter().filter_map(|figure| Some((figure.3?, figure.1(largest))));
        maximums.try_for_each(|(symbol, value)| writeln!(out, "\t.set {symbol}, {value}"))
    }

    pub fn write(&self, out: &mut String, index: usize) -> fmt::Result {
        for figure in &FIGURES {
            writeln!(out, "\t.set {}, {}", self.symbol(index, figure.0), self.expression(index, figure))?;
        }
        self.write_comments(out, index)
    }

    /// Those of a local function stay out of the symbol table.
    fn symbol(&self, index: usize, figure: &str) -> String {
        let (module, id) = (self.contents.module, self.contents.functions[index].global());
        let name = symbols::name(module, id);
        let prefix = if module[id].linkage.is_local() && !name.starts_with(".L") { ".L" } else { "" };
        Spelling(&format!("{prefix}{name}.{figure}")).to_string()
    }

    /// In terms of the callees' figures. An assembler cannot evaluate a cycle, so its first function has numbers, and the
    /// others name only callees that are nearer to that one.
    fn expression(&self, index: usize, &(name, value, operator, unknown): &Figure) -> String {
        let (usage, module) = (&self.contents.usage, self.contents.module);
        let is_in_cycle = |callee: &usize| usage.components[*callee] == usage.components[index];
        // llc takes a callee to be recursive unless it says that it is not.
        let may_recurse = usage.callees[index].iter().any(|&callee| {
            module
                .attribute(module.function_attributes(self.contents.functions[callee].global()), "norecurse")
                .is_none()
        });
        let [own, total] = [&usage.own, &usage.totals]
            .map(|usages| value(&Usage { has_recursion: usages[index].has_recursion || may_recurse, ..usages[index] }));
        let (has_cycle, calls_unknown) =
            (usage.callees[index].iter().any(is_in_cycle), usage.own[index].has_unknown_callee);
        let is_named = |callee: &&usize| !is_in_cycle(callee) || self.distances[**callee] < self.distances[index];
        let others = usage.callees[index].iter().filter(is_named).map(|&callee| self.symbol(callee, name));
        let others = others.collect::<Vec<_>>().join(", ");
        match unknown {
            Some(most) if calls_unknown => format!("max({own}, {most})"),
            _ if calls_unknown || usage.callees[index].is_empty() || (has_cycle && operator == "+") => {
                total.to_string()
            }
            Some(_) if has_cycle && self.distances[index] == 0 => format!("max({own}, {total})"),
            _ if has_cycle && self.distances[index] == 0 => total.to_string(),
            _ if operator == "+" => format!("{own}+max({others})"),
            _ => format!("{operator}({own}, {others})"),
        }
    }

    fn write_comments(&self, out: &mut String, index: usize) -> fmt::Result {
        let (figures, usage) = (&self.statistics[index], &self.contents.usage.totals[index]);
        let (target, descriptor) = (self.contents.functions[index].function.target, &self.contents.descriptors[index]);
        let mut special = wavec_object::KernelDescriptor::new(target);
        (special.next_free_sgpr, special.reserve_vcc) = (usage.sgprs, usage.uses_vcc);
        special.reserve_flat_scratch = usage.uses_flat_scratch;
        writeln!(out, "; {} info:", if descriptor.is_some() { "Kernel" } else { "Function" })?;
        writeln!(out, "; codeLenInByte = {}", figures.code_bytes)?;
        let sgprs = descriptor.as_ref().unwrap_or(&special).total_sgprs(target);
        writeln!(out, "; TotalNumSgprs: {sgprs}\n; NumVgprs: {}", usage.vgprs)?;
        let vgprs = usage.allocated_vgprs(target);
        if target.has_feature(Feature::Agprs) {
            writeln!(out, "; NumAgprs: {}\n; TotalNumVgprs: {vgprs}", usage.agprs)?;
        }
        let Some(descriptor) = descriptor else { return writeln!(out, "; ScratchSize: {}", usage.stack_bytes) };
        let rounding = descriptor.round_mode_32 | descriptor.round_mode_16_64 << 2;
        let float_mode = rounding | descriptor.denorm_mode_32 << 4 | descriptor.denorm_mode_16_64 << 6;
        writeln!(out, "; ScratchSize: {}\n; FloatMode: {float_mode}", descriptor.private_segment_size)?;
        writeln!(out, "; IeeeMode: {}", u8::from(descriptor.ieee_mode))?;
        writeln!(out, "; LDSByteSize: {} bytes/workgroup (compile time only)", descriptor.group_segment_size)?;
        let vgprs = descriptor.next_free_vgpr.max(1);
        writeln!(out, "; VGPRBlocks: {}", vgprs.div_ceil(target.vgpr_encoding_granule()) - 1)?;
        writeln!(out, "; NumSGPRsForWavesPerEU: {}\n; NumVGPRsForWavesPerEU: {vgprs}", sgprs.max(1))?;
        let is_unified = target.has_feature(Feature::UnifiedVgprs);
        if is_unified {
            writeln!(out, "; AccumOffset: {}", descriptor.accum_offset)?;
        }
        writeln!(out, "; Occupancy: {}", figures.waves)?;
        writeln!(out, "; COMPUTE_PGM_RSRC2:SCRATCH_EN: {}", u8::from(descriptor.enable_private_segment))?;
        writeln!(out, "; COMPUTE_PGM_RSRC2:USER_SGPR: {}", descriptor.user_sgpr_count)?;
        for (axis, is_enabled) in "XYZ".chars().zip(descriptor.workgroup_id) {
            writeln!(out, "; COMPUTE_PGM_RSRC2:TGID_{axis}_EN: {}", u8::from(is_enabled))?;
        }
        writeln!(out, "; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: {}", descriptor.workitem_id)?;
        if is_unified {
            writeln!(out, "; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: {}", descriptor.accum_offset.max(4) / 4 - 1)?;
            writeln!(out, "; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: {}", u8::from(descriptor.tg_split))?;
        }
        Ok(())
    }
}
