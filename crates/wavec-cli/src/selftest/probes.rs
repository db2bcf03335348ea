//! The kernels of the self-test.

use wavec::Target;
use wavec_isa::{Erratum, Feature, Processor};

pub const GRID: u32 = 8;
pub const BLOCK: u32 = 256;
const WORK_ITEMS: usize = (GRID * BLOCK) as usize;

/// `%x` and `%y` differ by lane, and `%data` points to four dwords of the work-item's own in `%shared`.
const KERNEL: &str = r#"
@lds = internal addrspace(3) global [256 x i32] poison, align 16
define amdgpu_kernel void @probe(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(1) %shared) {
start:
%lane = call i32 @llvm.amdgcn.workitem.id.x()
%group = call i32 @llvm.amdgcn.workgroup.id.x()
%group_start = mul i32 %group, 256
%id = add i32 %group_start, %lane
%offset = mul i32 %id, 4
%own = getelementptr i32, ptr addrspace(1) %in, i32 %id
%neighbour = getelementptr i32, ptr addrspace(1) %own, i32 1
%x = load i32, ptr addrspace(1) %own
%y = load i32, ptr addrspace(1) %neighbour
%uniform = load i32, ptr addrspace(1) %in
%data = getelementptr [4 x i32], ptr addrspace(1) %shared, i32 %id
PROBE
%result_place = getelementptr i32, ptr addrspace(1) %out, i32 %id
store i32 %result, ptr addrspace(1) %result_place
ret void
}"#;

const SCOPES: [(&str, &str, u32); 3] = [
    ("workgroup", r#"syncscope("workgroup")"#, BLOCK),
    ("agent", r#"syncscope("agent")"#, GRID * BLOCK),
    ("system", "", GRID * BLOCK),
];

pub struct Probe {
    pub name: String,
    pub target: Target,
    pub source: String,
    /// What its assembly holds if it does reach the rule.
    pub sign: &'static str,
}

/// The name, the sign and the body of each.
fn sections(text: &'static str) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    text.split("\n## ").skip(1).filter_map(|section| {
        let (heading, body) = section.split_once('\n')?;
        heading.split_once(':').map(|(name, sign)| (name, sign.trim(), body))
    })
}

pub fn probes(target: Target) -> Result<Vec<Probe>, wavec::Error> {
    let own = Processor::from_name(target.processor()).map(wavec_isa::Target::new);
    let mut modes = vec![""];
    modes.extend(own.filter(|own| own.has_both_wave_sizes()).map(|_| "+wavefrontsize64"));
    modes.extend(own.filter(|own| own.has_feature(Feature::WorkgroupProcessors)).map(|_| "+cumode"));
    let mut all = Vec::new();
    for (names, sign, body) in sections(include_str!("errata.txt")) {
        let errata = || Erratum::ALL.iter().filter(|erratum| names.split(' ').any(|name| name == erratum.name()));
        let found = modes.iter().find_map(|mode| {
            Some((
                mode,
                errata().find(|&&erratum| own.is_some_and(|own| own.with_features(mode).has_erratum(erratum)))?,
            ))
        });
        if let Some((mode, erratum)) = found {
            let (name, source) = (format!("erratum {}", erratum.name()), KERNEL.replace("PROBE", body));
            all.push(Probe { name, target: target.with_features(mode)?, source, sign });
        }
    }
    for (name, sign, body) in sections(include_str!("memory.txt")) {
        let is_scoped = body.contains("SCOPE");
        for (scope, words, reach) in &SCOPES[..if is_scoped { SCOPES.len() } else { 1 }] {
            let source = KERNEL.replace("PROBE", &body.replace("SCOPE", words).replace("REACH", &reach.to_string()));
            for mode in &modes {
                let name = format!("{name}, {scope} {mode}").trim_end().to_owned();
                all.push(Probe { name, target: target.with_features(mode)?, source: source.clone(), sign });
            }
        }
    }
    Ok(all)
}

/// `%in`, `%out` and `%shared`, as a launch finds them.
pub fn buffers() -> [Vec<u8>; 3] {
    let scrambled = |index: u32| index.wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_mul(0x85eb_ca6b);
    let input = (1..WORK_ITEMS as u32 + 8).flat_map(|index| scrambled(index).to_le_bytes()).collect();
    [input, vec![0; 4 * WORK_ITEMS], vec![0; 16 * WORK_ITEMS]]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A probe could hang the GPU, end the process, or read a register that the emulator lacks.
    const UNPROBED: [Erratum; 4] =
        [Erratum::PrefetchHangs, Erratum::IgnoredTrap, Erratum::StateWriteThenGetreg, Erratum::CrowdedTensorCopies];

    #[test]
    fn each_erratum_has_a_probe_that_reaches_it() {
        let mut probed = Vec::new();
        for processor in Processor::KINDS {
            let all = probes(processor.name().parse().unwrap()).unwrap();
            for probe in all.iter().filter(|probe| probe.name.starts_with("erratum")) {
                let expected = super::super::Expected::of(probe);
                assert!(expected.is_ok(), "{} on {processor:?}: {:?}", probe.name, expected.err());
            }
            probed.extend(all.into_iter().map(|probe| probe.source));
        }
        let is_probed = |erratum: &Erratum| {
            let mut own = sections(include_str!("errata.txt"))
                .filter(|each| each.0.split(' ').any(|name| name == erratum.name()));
            own.any(|each| probed.iter().any(|source| source.contains(each.2)))
        };
        assert_eq!(Vec::from_iter(Erratum::ALL.iter().copied().filter(|erratum| !is_probed(erratum))), UNPROBED);
    }
}
