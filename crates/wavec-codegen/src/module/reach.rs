//! Which globals each function names, and what follows from that over the call graph.
//!
//! The `amdgpu-no-*` attributes of a definition are not trusted: Triton puts them on functions that do use the input.

use rustc_hash::FxHashSet;
use wavec_ir::{
    AttributeFlags, Constant, GlobalId, GlobalKind, Intrinsic, Module, Opcode, Value, address_space, for_each_component,
};

bitflags::bitflags! {
    /// The inputs of a kernel that a callee reads, and what else it expects of its caller.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Needs: u16 {
        const DISPATCH_PTR = 1;
        const QUEUE_PTR = 1 << 1;
        const HIDDEN_ARGUMENTS = 1 << 2;
        const DISPATCH_ID = 1 << 3;
        const WORKGROUP_X = 1 << 4;
        const WORKGROUP_Y = 1 << 5;
        const WORKGROUP_Z = 1 << 6;
        const WORKITEM_X = 1 << 7;
        const WORKITEM_Y = 1 << 8;
        const WORKITEM_Z = 1 << 9;
        /// Without it, frames are not rounded up to the convention's 16 bytes, and call chains take less scratch.
        const ALIGNED_STACK = 1 << 10;
    }
}

/// For each input in turn: the intrinsic that reads it, and the attribute that waives it, after `amdgpu-no-`.
const SOURCES: [(Intrinsic, &str); 10] = [
    (Intrinsic::DispatchPtr, "dispatch-ptr"),
    (Intrinsic::QueuePtr, "queue-ptr"),
    (Intrinsic::ImplicitargPtr, "implicitarg-ptr"),
    (Intrinsic::DispatchId, "dispatch-id"),
    (Intrinsic::WorkgroupIdX, "workgroup-id-x"),
    (Intrinsic::WorkgroupIdY, "workgroup-id-y"),
    (Intrinsic::WorkgroupIdZ, "workgroup-id-z"),
    (Intrinsic::WorkitemIdX, "workitem-id-x"),
    (Intrinsic::WorkitemIdY, "workitem-id-y"),
    (Intrinsic::WorkitemIdZ, "workitem-id-z"),
];

fn input_where(is_it: impl Fn(&(Intrinsic, &str)) -> bool) -> Needs {
    SOURCES.iter().position(is_it).map_or(Needs::empty(), |index| Needs::from_bits_retain(1 << index))
}

pub struct Reach {
    /// For each global, those that its body names.
    pub named: Vec<Vec<GlobalId>>,
    /// For each function, whether it calls through a pointer.
    calls_unknown: Vec<bool>,
    pub address_taken: Vec<GlobalId>,
    /// For each global, the defined functions that it calls. One more node stands for code that is out of sight, which
    /// calls every function that it can know of. It is empty where the module has only kernels, and no LDS.
    pub calls: Vec<Vec<usize>>,
}

pub fn is_lds(module: &Module, id: GlobalId) -> bool {
    module[id].kind == GlobalKind::Variable && module.types.address_space(module[id].ty) == Some(address_space::LOCAL)
}

/// The global that an alias stands for, or `id` itself.
pub fn aliasee(module: &Module, id: GlobalId) -> GlobalId {
    let next = |&id: &GlobalId| module[id].initializer.filter(|_| module[id].kind == GlobalKind::Alias)?.as_global();
    std::iter::successors(Some(id), next).take(module.global_count()).last().unwrap_or(id)
}

/// Assembly counts too, as it may call anything.
fn has_stack_objects(module: &Module, id: GlobalId) -> bool {
    let (Some(body), Some((_, parameters, is_variadic))) =
        (&module[id].body, module.types.signature(module[id].value_type))
    else {
        return true;
    };
    let is_copied =
        |index| module.attributes.flags(module.parameter_attributes(id, index)).contains(AttributeFlags::BYVAL);
    let uses_stack = |inst| match body[inst].opcode {
        Opcode::Call => body.call(inst).callee.as_inline_asm().is_some(),
        opcode => opcode == Opcode::Alloca,
    };
    is_variadic || (0..parameters.len()).any(is_copied) || body.all_insts().any(uses_stack)
}

fn may_name_a_global(module: &Module, constant: Value) -> bool {
    matches!(module.constants.of(constant), None | Some(Constant::Aggregate(_) | Constant::Expression(_)))
}

impl Reach {
    pub fn new(module: &Module) -> Reach {
        let count = module.global_count();
        let mut reach = Reach {
            named: vec![Vec::new(); count],
            calls_unknown: vec![false; count],
            address_taken: vec![],
            calls: vec![],
        };
        let matters = |(id, global): (GlobalId, &wavec_ir::Global)| {
            global.body.is_some() && !global.is_kernel() || is_lds(module, id)
        };
        if !module.globals().any(matters) {
            return reach;
        }
        for (id, global) in module.globals() {
            let mut pending: Vec<Value> = global.initializer.into_iter().collect();
            if let Some(body) = &global.body {
                body.all_insts().for_each(|inst| {
                    let mut operands = body.operands(inst);
                    if let (Opcode::Call, [rest @ .., callee]) = (body[inst].opcode, operands) {
                        if let Some(callee) = callee.as_global() {
                            reach.named[id.index()].push(aliasee(module, callee));
                            operands = rest;
                        } else if callee.as_inline_asm().is_none() {
                            reach.calls_unknown[id.index()] = true;
                        }
                    }
                    for &value in operands {
                        if value.is_constant() && may_name_a_global(module, value) {
                            pending.push(value);
                        }
                    }
                });
            }
            reach.add_mentions(module, id, pending);
        }
        reach.address_taken.sort_unstable();
        reach.address_taken.dedup();
        reach.calls = reach.call_graph(module);
        reach
    }

    fn call_graph(&self, module: &Module) -> Vec<Vec<usize>> {
        let (unseen, mut calls) = (module.global_count(), vec![Vec::new(); module.global_count() + 1]);
        let is_callable = |id: GlobalId| module[id].body.is_some() && !module[id].is_entry_point();
        let is_elsewhere = |&id: &GlobalId| {
            let global = &module[id];
            global.kind == GlobalKind::Function
                && !global.is_intrinsic()
                && (global.body.is_none() || global.linkage.is_interposable())
        };
        for (id, _) in module.functions() {
            let named = &self.named[id.index()];
            calls[id.index()].extend(named.iter().filter(|&&callee| is_callable(callee)).map(|callee| callee.index()));
            if self.calls_unknown[id.index()] || named.iter().any(is_elsewhere) {
                calls[id.index()].push(unseen);
            }
            if is_callable(id) && (!module[id].linkage.is_local() || self.address_taken.binary_search(&id).is_ok()) {
                calls[unseen].push(id.index());
            }
        }
        calls
    }

    /// The cycles of `calls`, and each other node by itself, callees first.
    pub fn components(&self) -> Vec<Vec<usize>> {
        let mut components = Vec::new();
        for_each_component(self.calls.len(), |node| &self.calls[node], |members| components.push(members.to_vec()));
        components
    }

    /// For each node of `calls`, a number that it shares with the rest of its cycle.
    pub fn recursion(&self) -> Vec<usize> {
        let mut cycles = vec![0; self.calls.len()];
        for members in self.components() {
            members.iter().for_each(|&member| cycles[member] = members[0]);
        }
        cycles
    }

    pub fn calls_through_pointer(&self, function: GlobalId) -> bool {
        self.calls_unknown[function.index()]
    }

    fn add_mentions(&mut self, module: &Module, id: GlobalId, mut pending: Vec<Value>) {
        let mut seen = FxHashSet::default();
        while let Some(value) = pending.pop() {
            match (value.as_global().map(|global| aliasee(module, global)), module.constants.of(value)) {
                (Some(global), _) if module[global].kind == GlobalKind::Function => self.address_taken.push(global),
                (Some(global), _) => self.named[id.index()].push(global),
                (_, Some(Constant::Aggregate(members))) if seen.insert(value) => pending.extend(members),
                (_, Some(Constant::Expression(expression))) if seen.insert(value) => {
                    pending.extend(expression.operands)
                }
                _ => {}
            }
        }
        self.named[id.index()].sort_unstable();
        self.named[id.index()].dedup();
    }

    /// For each function, what it or its callees read.
    pub fn needs(&self, module: &Module) -> Vec<Needs> {
        let mut needs = vec![Needs::empty(); module.global_count()];
        let mut callers = vec![Vec::new(); module.global_count()];
        let mut changed = Vec::new();
        for (id, global) in module.globals().filter(|(_, global)| global.kind == GlobalKind::Function) {
            needs[id.index()] = if let Some(intrinsic) = global.intrinsic {
                input_where(|source| source.0 == intrinsic)
            } else if global.body.is_none() || global.linkage.is_interposable() {
                let attributes = module.attributes.items(module.function_attributes(id)).iter();
                let denied = attributes.filter_map(|attribute| module[attribute.name].strip_prefix("amdgpu-no-"));
                !denied.map(|name| input_where(|source| source.1 == name)).collect::<Needs>()
            } else if self.calls_unknown[id.index()] {
                Needs::all()
            } else if !global.is_kernel() && has_stack_objects(module, id) {
                Needs::ALIGNED_STACK
            } else {
                Needs::empty()
            };
            self.named[id.index()].iter().for_each(|callee| callers[callee.index()].push(id));
            changed.push(id);
        }
        while let Some(callee) = changed.pop() {
            for &caller in &callers[callee.index()] {
                let joined = needs[caller.index()] | needs[callee.index()];
                if std::mem::replace(&mut needs[caller.index()], joined) != joined {
                    changed.push(caller);
                }
            }
        }
        needs
    }
}
