//! A function between lowering and selection.

use wavec_graph::{Graph, Layout, Text, Uniformity, passes};
use wavec_mir::Function;

pub struct Lowered {
    pub graph: Graph,
    /// As yet without code.
    pub function: Function,
    /// Each of these is there once its pass has run.
    pub layout: Option<Layout>,
    pub uniformity: Option<Uniformity>,
}

impl Lowered {
    pub fn lay_out(&mut self) {
        self.layout = Some(Layout::new(&mut self.graph));
    }

    pub fn with_layout(&mut self, pass: fn(&mut Graph, &Layout)) {
        self.layout.iter().for_each(|layout| pass(&mut self.graph, layout));
    }

    /// A callee cannot know what was written before it was called.
    pub fn mark_unclobbered_loads(&mut self) {
        if self.function.is_kernel() {
            self.with_layout(passes::mark_unclobbered_loads);
        }
    }

    pub fn find_uniformity(&mut self) {
        self.uniformity = self.layout.as_ref().map(|layout| Uniformity::new(&self.graph, layout));
    }

    pub fn text(&self, globals: &dyn Fn(u32) -> String) -> String {
        Text::new(&self.function.name, &self.graph, self.layout.as_ref(), self.uniformity.as_ref(), globals).to_string()
    }
}
