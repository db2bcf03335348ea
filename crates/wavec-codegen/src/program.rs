//! What the compilation of every function shares.

use wavec_ir::Module;

use crate::{Options, Result};

pub struct Program<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Module, options: &'a Options) -> Result<Program<'a>> {
        Ok(Program { module, options })
    }
}
