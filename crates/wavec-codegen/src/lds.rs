//! Gives LDS variables their addresses.
//!
//! A variable that a callee names has one address under every kernel that reaches it, so no lookup table is needed.
//! Each kernel's own variables follow those, and dynamic LDS comes last.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use wavec_ir::{GlobalId, MetadataKind, Module};

use crate::reach::{Reach, is_lds};

#[derive(Default)]
pub struct LdsLayout {
    /// By variable, and by kernel unless callees name the variable.
    addresses: FxHashMap<(GlobalId, Option<GlobalId>), u64>,
    kernels: FxHashMap<GlobalId, KernelLds>,
}

#[derive(Clone, Copy, Default)]
pub struct KernelLds {
    pub bytes: u64,
    pub is_dynamic: bool,
}

struct Variable {
    id: GlobalId,
    size: u64,
    align: u64,
    fixed: Option<u64>,
    is_shared: bool,
    kernels: Vec<GlobalId>,
}

impl LdsLayout {
    pub fn new(module: &Module, reach: &Reach) -> LdsLayout {
        let mut layout = LdsLayout::default();
        if !module.globals().any(|(id, _)| is_lds(module, id)) {
            return layout;
        }
        let mut variables = variables(module, reach);
        variables.sort_by_key(|v| (v.fixed.is_none(), v.size == 0, !v.is_shared, Reverse((v.align, v.size))));
        let (dynamic, fixed_size): (Vec<_>, Vec<_>) = variables.iter().partition(|variable| variable.size == 0);
        for variable in fixed_size {
            layout.place(variable, variable.align);
        }
        // All dynamic variables of a kernel are the same memory, so the last to move the start decides.
        let align = dynamic.iter().map(|variable| variable.align).max().unwrap_or(1);
        let mut settled = false;
        while !settled {
            settled = dynamic.iter().filter(|variable| layout.place(variable, align)).count() == 0;
        }
        layout
    }

    /// Puts a variable after all that its kernels have so far. Returns whether any of them grew.
    fn place(&mut self, variable: &Variable, align: u64) -> bool {
        let mut grew = false;
        for kernels in variable.kernels.chunks(if variable.is_shared { variable.kernels.len() } else { 1 }) {
            let top = kernels.iter().map(|&kernel| self.kernel(kernel).bytes).max().unwrap_or(0);
            let address = variable.fixed.unwrap_or(top.next_multiple_of(align));
            self.addresses.insert((variable.id, Some(kernels[0]).filter(|_| !variable.is_shared)), address);
            for &kernel in kernels {
                let lds = self.kernels.entry(kernel).or_default();
                grew |= address + variable.size > lds.bytes;
                lds.bytes = lds.bytes.max(address + variable.size);
                lds.is_dynamic |= variable.size == 0;
            }
        }
        grew
    }

    /// A variable that no kernel reaches is at zero.
    pub fn address(&self, variable: GlobalId, function: GlobalId) -> u64 {
        let find = |kernel| self.addresses.get(&(variable, kernel));
        find(None).or_else(|| find(Some(function))).copied().unwrap_or(0)
    }

    pub fn kernel(&self, kernel: GlobalId) -> KernelLds {
        self.kernels.get(&kernel).copied().unwrap_or_default()
    }
}

fn variables(module: &Module, reach: &Reach) -> Vec<Variable> {
    let mut variables = BTreeMap::new();
    for (kernel, _) in module.functions().filter(|&(id, _)| module[id].is_kernel()) {
        for function in reach.functions_under(module, kernel) {
            for &id in reach.named[function.index()].iter().filter(|&&id| is_lds(module, id)) {
                let variable = variables.entry(id).or_insert_with(|| describe(module, id));
                variable.is_shared |= function != kernel;
                if variable.kernels.last() != Some(&kernel) {
                    variable.kernels.push(kernel);
                }
            }
        }
    }
    variables.into_values().collect()
}

fn describe(module: &Module, id: GlobalId) -> Variable {
    let ty = module[id].value_type;
    let size = module.types.size(ty);
    // Aligned arrays allow wide accesses, and cost no padding when sorted.
    let natural = 1 << size.trailing_zeros().min(4);
    let align = module[id].align.unwrap_or(module.types.align(ty)).max(if size == 0 { 1 } else { natural });
    let range = module.global_attachment(id, MetadataKind::ABSOLUTE_SYMBOL);
    let bounds = range.and_then(|range| module.metadata_int(range, 0).zip(module.metadata_int(range, 1)));
    let fixed =
        bounds.filter(|&(first, end)| first.checked_add(1) == Some(end) && end <= 1 << 32).map(|bounds| bounds.0);
    Variable { id, size, align, fixed, is_shared: false, kernels: Vec::new() }
}
