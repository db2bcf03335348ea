//! What the compilation of every function shares.

use wavec_ir::{GlobalId, Module};

use crate::lds::LdsLayout;
use crate::reach::{Needs, Reach};
use crate::{Options, Result};

pub struct Program<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
    pub(crate) lds: LdsLayout,
    needs: Vec<Needs>,
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Module, options: &'a Options) -> Result<Program<'a>> {
        let reach = Reach::new(module);
        Ok(Program { module, options, lds: LdsLayout::new(module, &reach), needs: reach.needs(module) })
    }

    /// What a call has to pass besides its arguments.
    pub(crate) fn needs(&self, callee: Option<GlobalId>) -> Needs {
        callee.map_or(Needs::all(), |callee| self.needs[callee.index()])
    }
}
