//! A function between lowering and selection.

use wavec_graph::{Graph, Layout, Text, Uniformity, passes};
use wavec_isa::{Bank, Feature, Reg};
use wavec_mir::Function;

use crate::variables::Tracker;

pub struct Lowered {
    pub graph: Graph,
    /// As yet without code.
    pub function: Function,
    /// Each of these is there once its pass has run.
    pub layout: Option<Layout>,
    pub uniformity: Option<Uniformity>,
    /// With full debug information.
    pub tracker: Option<Box<Tracker>>,
}

impl Lowered {
    pub fn lay_out(&mut self) {
        self.layout = Some(Layout::new(&mut self.graph));
    }

    pub fn with_layout(&mut self, pass: impl FnOnce(&mut Graph, &Layout)) {
        if let Some(layout) = &self.layout {
            pass(&mut self.graph, layout);
        }
    }

    /// A callee cannot know what was written before it was called.
    pub fn mark_unclobbered_loads(&mut self) {
        if self.function.is_kernel() {
            self.with_layout(passes::mark_unclobbered_loads);
        }
    }

    pub fn hoist_invariants(&mut self) {
        let (target, function) = (self.graph.target, &self.function);
        let named = function.max_vgprs.min(target.register_count(Bank::Vgpr));
        let vgprs = target.vgprs_for_waves(function.waves.0.into());
        // AGPRs take accumulators and spills, so they count where the attributes leave them free.
        let vgprs =
            if function.is_kernel() && function.max_vgprs == u16::MAX { vgprs } else { vgprs.min(named.into()) };
        let (per_bank, has_msbs) = (u32::from(Reg::PER_BANK), target.has_feature(Feature::VgprBanks));
        let usual = if has_msbs { vgprs.min(per_bank) } else { vgprs };
        let most = if function.is_kernel() { vgprs } else { usual };
        self.with_layout(|graph, layout| passes::hoist_invariants(graph, layout, [usual, most]));
    }

    pub fn find_uniformity(&mut self) {
        self.uniformity = self.layout.as_ref().map(|layout| Uniformity::new(&self.graph, layout));
    }

    pub fn text(&self, globals: &dyn Fn(u32) -> String) -> String {
        Text::new(&self.function.name, &self.graph, self.layout.as_ref(), self.uniformity.as_ref(), globals).to_string()
    }
}
