//! Registers and stack that a function needs, with all that it may call.
//!
//! Each strongly connected component of the call graph is summed once, callees first, so a cycle sees every function
//! that it reaches. An indirect call may reach any function of the module that is not a kernel.

use wavec_ir::Module;
use wavec_isa::{Bank, Feature, OpFlags, Reg, Target};
use wavec_mir::{Function, Inst, Operand};

use super::Code;
use super::data::Alias;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Usage {
    /// Without VCC and the other special registers.
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
    /// For each lane. It is only a lower bound if the stack is dynamic.
    pub stack_bytes: u32,
    pub named_barriers: u32,
    pub uses_vcc: bool,
    pub uses_flat_scratch: bool,
    pub has_dynamic_stack: bool,
    pub has_recursion: bool,
    /// It calls through a pointer, or a function of another module.
    pub has_unknown_callee: bool,
    pub has_external_callee: bool,
}

/// For each register, whether some operand ends with it. Noting that takes no branch on the bank.
pub(super) struct NamedRegisters([u8; Reg::COUNT.next_power_of_two()]);

impl NamedRegisters {
    pub fn new() -> NamedRegisters {
        NamedRegisters([0; _])
    }

    #[inline]
    pub fn add_instruction(&mut self, inst: &Inst) {
        self.0[usize::from(Reg::VCC_LO.0)] |= u8::from(inst.is(OpFlags::READS_VCC | OpFlags::WRITES_VCC));
        for operand in &inst.operands {
            if let Operand::Physical { first, dwords, .. } = *operand {
                self.0[usize::from(first.0 + u16::from(dwords) - 1) % self.0.len()] = 1;
            }
        }
    }
}

impl Usage {
    pub fn of_frame(function: &Function) -> Usage {
        Usage {
            named_barriers: function.named_barriers.into(),
            stack_bytes: function.frame.bytes,
            has_dynamic_stack: function.frame.is_dynamic,
            ..Usage::default()
        }
    }

    pub fn add_registers(&mut self, NamedRegisters(is_last): &NamedRegisters, target: Target) {
        let count = |first: Reg, length: u32| {
            memchr::memrchr(1, &is_last[first.0.into()..][..length as usize]).map_or(0, |last| last as u32 + 1)
        };
        self.sgprs = self.sgprs.max(count(Reg::sgpr(0), target.description().registers.sgprs.into()));
        (self.vgprs, self.agprs) =
            (count(Reg::vgpr(0), target.register_count(Bank::Vgpr).into()), count(Reg::agpr(0), Reg::PER_BANK.into()));
        self.uses_vcc = count(Reg::VCC_LO, 2) > 0;
        self.uses_flat_scratch = target.has_feature(Feature::PooledSgprs) && count(Reg::FLAT_SCRATCH_LO, 2) > 0;
    }

    pub fn allocated_vgprs(&self, target: Target) -> u32 {
        target.allocated_vgprs(self.vgprs, self.agprs)
    }

    /// Takes the larger of each figure.
    fn widen(&mut self, other: &Usage) {
        self.sgprs = self.sgprs.max(other.sgprs);
        self.vgprs = self.vgprs.max(other.vgprs);
        self.agprs = self.agprs.max(other.agprs);
        self.stack_bytes = self.stack_bytes.max(other.stack_bytes);
        self.uses_vcc |= other.uses_vcc;
        self.uses_flat_scratch |= other.uses_flat_scratch;
        self.has_dynamic_stack |= other.has_dynamic_stack;
        self.has_recursion |= other.has_recursion;
        self.has_unknown_callee |= other.has_unknown_callee;
        self.has_external_callee |= other.has_external_callee;
    }
}

/// Lists are indexed like the module's compiled functions.
pub(super) struct ModuleUsage {
    /// Each function by itself, with what its calls to unknown code imply other than registers.
    pub own: Vec<Usage>,
    pub totals: Vec<Usage>,
    /// The functions of the module that each calls by name, in the order of its first calls.
    pub callees: Vec<Vec<usize>>,
    /// Equal for the functions of one call cycle.
    pub components: Vec<usize>,
    /// The most that any function but a kernel needs by itself.
    pub largest_callable: Usage,
}

pub(super) fn over_call_graph(module: &Module, functions: &[Code], aliases: &[Alias]) -> ModuleUsage {
    let mut index_of = vec![None; module.global_count()];
    functions.iter().enumerate().for_each(|(index, code)| index_of[code.global().index()] = Some(index));
    aliases.iter().for_each(|alias| index_of[alias.global.index()] = index_of[alias.target.index()]);
    let (mut own, mut callees, mut largest_callable) = (Vec::new(), Vec::new(), Usage::default());
    let mut last_callers = vec![usize::MAX; functions.len()];
    for code in functions {
        let (mut usage, called) = (code.usage, &code.function.callees);
        let mut known: Vec<usize> = called.direct.iter().filter_map(|&global| index_of[global as usize]).collect();
        usage.has_external_callee = known.len() < called.direct.len();
        if usage.has_external_callee || called.has_indirect {
            (usage.has_unknown_callee, usage.has_dynamic_stack, usage.has_recursion) = (true, true, true);
            (usage.uses_vcc, usage.uses_flat_scratch) = (true, true);
        }
        if !code.function.is_kernel() {
            largest_callable.widen(&usage);
        }
        // An alias and its target are one callee.
        known.retain(|&callee| std::mem::replace(&mut last_callers[callee], own.len()) != own.len());
        own.push(usage);
        callees.push(known);
    }
    let (mut totals, mut components) = (own.clone(), vec![0; functions.len()]);
    wavec_ir::for_each_component(
        functions.len(),
        |index| &callees[index],
        |members| {
            members.iter().for_each(|&member| components[member] = members[0] + 1);
            let (mut total, mut frames) = (Usage::default(), 0u32);
            for &member in members {
                let mut is_inside = |callee: usize| {
                    total.has_recursion |= components[callee] == components[member];
                    components[callee] == components[member]
                };
                let outside: Vec<usize> =
                    callees[member].iter().copied().filter(|&callee| !is_inside(callee)).collect();
                outside.iter().for_each(|&callee| total.widen(&totals[callee]));
                total.widen(&Usage { stack_bytes: 0, ..own[member] });
                frames = frames.saturating_add(own[member].stack_bytes);
                if own[member].has_unknown_callee {
                    total.widen(&largest_callable);
                }
            }
            total.stack_bytes = total.stack_bytes.saturating_add(frames);
            members.iter().for_each(|&member| totals[member] = total);
        },
    );
    ModuleUsage { own, totals, callees, components, largest_callable }
}
