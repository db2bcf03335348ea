//! Finds the globals that bodies and initialisers mention.

use wavec_ir::{Constant, GlobalId, Metadata, Module, Value};

/// Reports each global once, however often it is asked.
pub struct References {
    seen_globals: Vec<bool>,
    seen_constants: rustc_hash::FxHashSet<Value>,
}

impl References {
    pub fn new(module: &Module) -> References {
        References { seen_globals: vec![false; module.global_count()], seen_constants: Default::default() }
    }

    /// Never reports this global.
    pub fn skip(&mut self, id: GlobalId) {
        self.seen_globals[id.index()] = true;
    }

    /// Lets these globals be reported again.
    pub fn forget(&mut self, reported: &[GlobalId]) {
        reported.iter().for_each(|id| self.seen_globals[id.index()] = false);
        self.seen_constants = Default::default();
    }

    pub fn of_global(&mut self, module: &Module, id: GlobalId, found: &mut Vec<GlobalId>) {
        let operands = module[id].body.iter().flat_map(|body| body.all_insts().flat_map(|inst| body.operands(inst)));
        operands
            .chain(&module[id].initializer)
            .filter(|value| value.is_constant())
            .for_each(|&value| self.of_value(module, value, found));
    }

    pub fn of_metadata(&mut self, module: &Module, found: &mut Vec<GlobalId>) {
        for id in module.metadata.all() {
            if let Metadata::Value(value) = module.metadata.get(id) {
                self.of_value(module, value, found);
            }
        }
    }

    /// Recurses as deep as constants nest, which the readers limit.
    pub fn of_value(&mut self, module: &Module, value: Value, found: &mut Vec<GlobalId>) {
        let members = match (value.as_global(), module.constants.of(value)) {
            (Some(id), _) => {
                return found.extend((!std::mem::replace(&mut self.seen_globals[id.index()], true)).then_some(id));
            }
            (_, Some(Constant::Aggregate(members))) => members,
            (_, Some(Constant::Expression(expression))) => expression.operands,
            _ => return,
        };
        if self.seen_constants.insert(value) {
            members.iter().for_each(|&member| self.of_value(module, member, found));
        }
    }
}
