//! The physical registers whose liveness MIR does not track.

use wavec_isa::{Bank, Feature, Reg};

use crate::listing::{Listing, Span};

/// The keys of `machineFunctionInfo` that set a register aside.
const SET_ASIDE: [&str; 6] = [
    "scratchRSrcReg",
    "frameOffsetReg",
    "stackPtrOffsetReg",
    "longBranchReservedReg",
    "sgprForEXECCopy",
    "vgprForAGPRCopy",
];

pub struct Reserved(Vec<Span>);

impl Reserved {
    pub fn of(listing: &Listing<'_>) -> Reserved {
        let (target, properties) = (listing.target(), &listing.text.properties);
        let between = |first: Reg, end: Reg| Span { start: 2 * first.0, end: 2 * end.0 };
        let has_agprs = target.has_feature(Feature::Agprs);
        let usable = listing.setting.usable_vgprs.min(target.register_count(Bank::Vgpr));
        let mut spans = vec![
            between(Reg::sgpr(target.register_count(Bank::Sgpr)), Reg::VCC_LO),
            between(if target.mask_dwords() == 1 { Reg::VCC_HI } else { Reg::ttmp(0) }, Reg::SCC),
            Span::new(Reg::MODE, 1),
            between(Reg::vgpr(usable), Reg::vgpr(Reg::MOST_VGPRS)),
            between(Reg::agpr(if has_agprs { usable } else { 0 }), Reg::agpr(Reg::PER_BANK)),
        ];
        if let Some(info) = properties.get("machineFunctionInfo") {
            let lists = info.items("wwmReservedRegs").chain(info.items("spillPhysVGPRs"));
            let names = SET_ASIDE.iter().filter_map(|key| info.get(key)).chain(lists);
            spans.extend(names.filter_map(|name| Span::parse(&name.text)));
        }
        spans.retain(|span| span.start < span.end);
        Reserved(spans)
    }

    /// `None` for a register that is not tracked.
    pub fn tracked(&self, name: &str) -> Option<Span> {
        let is_special = ["$src_", "$flat_scr", "$xnack_mask"].iter().any(|start| name.starts_with(start));
        let span = Span::parse(name).filter(|_| !is_special)?;
        // Wave32 sets `vcc_hi` aside, and `vcc` with it.
        (!self.0.iter().any(|reserved| reserved.overlaps(span))).then_some(span)
    }
}
