//! The machine verifier, as the reducer's first judge of MIR.

use wavec_isa::{Processor, Target};
use wavec_llc::{MachineModule, embedded_module};
use wavec_mir::text::Document;

pub fn is_valid(text: &str, target: Target) -> bool {
    let Ok(document) = Document::parse(text) else { return false };
    let module = embedded_module(&document).ok().filter(|module| wavec_ir::verify(module).is_ok());
    module.is_some_and(|module| MachineModule::read(&document, module, target, "").is_ok_and(|it| it.is_valid()))
}

/// The first target that `text` is valid for. MIR need not name one.
pub fn fitting_target(text: &str, name: Option<&str>) -> Option<Target> {
    let processors = Processor::ALL.into_iter().filter(|processor| name.is_none_or(|name| name == processor.name()));
    let targets = processors.map(Target::new).flat_map(|target| [target, target.with_features("+wavefrontsize64")]);
    targets.into_iter().find(|&target| is_valid(text, target))
}
