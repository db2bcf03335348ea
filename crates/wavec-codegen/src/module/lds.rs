//! Gives LDS variables their addresses.
//!
//! A variable that a callee names has one address under every kernel that reaches it, so no lookup table is needed.
//! Each kernel's own variables follow those, and dynamic LDS comes last. Named barriers are variables too, in a space of
//! their own.

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use wavec_ir::{GlobalId, MetadataKind, Module, TypeKind};

use crate::module::reach::{Reach, is_lds};

/// The address of barrier 1, as LLVM has it. Bits 4 to 8 are the number.
const FIRST_BARRIER: u64 = 0x80_2010;
const BARRIER_BYTES: u64 = 16;

#[derive(Default)]
pub struct LdsLayout {
    memory: Placement,
    barriers: Placement,
}

impl LdsLayout {
    pub fn new(module: &Module, reach: &Reach) -> LdsLayout {
        let place =
            |barriers| Placement::new(module, reach, &|id| is_lds(module, id) && is_barrier(module, id) == barriers);
        let has_barriers = module.types.find(&TypeKind::NamedBarrier).is_some();
        LdsLayout { memory: place(false), barriers: if has_barriers { place(true) } else { Placement::default() } }
    }

    /// A variable that no kernel reaches has none.
    pub fn address(&self, variable: GlobalId, function: GlobalId) -> Option<u64> {
        let of_barrier = || Some(FIRST_BARRIER + self.barriers.address(variable, function)?);
        self.memory.address(variable, function).or_else(of_barrier)
    }

    pub fn kernel(&self, kernel: GlobalId) -> KernelLds {
        self.memory.kernel(kernel)
    }

    pub fn named_barriers(&self, kernel: GlobalId) -> u64 {
        self.barriers.kernel(kernel).bytes / BARRIER_BYTES
    }
}

/// Clang wraps a barrier in a struct, and a program may have arrays of those.
fn is_barrier(module: &Module, id: GlobalId) -> bool {
    let mut ty = module[id].value_type;
    loop {
        ty = match &module.types[ty] {
            TypeKind::Array { element, .. } => *element,
            TypeKind::Struct { fields, .. } if !fields.is_empty() => fields[0],
            kind => return *kind == TypeKind::NamedBarrier,
        };
    }
}

/// Whether a global is among the variables to place.
type Filter<'a> = &'a dyn Fn(GlobalId) -> bool;

#[derive(Default)]
struct Placement {
    /// By variable, and by kernel unless it has one address under all.
    addresses: FxHashMap<(GlobalId, Option<GlobalId>), u64>,
    kernels: FxHashMap<GlobalId, KernelLds>,
}

#[derive(Clone, Copy, Default)]
pub struct KernelLds {
    pub bytes: u64,
    pub is_dynamic: bool,
}

#[derive(Clone, Copy)]
struct Variable {
    id: GlobalId,
    /// Zero for dynamic LDS.
    size: u64,
    align: u64,
    fixed: Option<u64>,
}

/// The kernels that reach the same shared variables, and so are laid out together until each places its own.
struct Family {
    /// A bit for each shared variable.
    reaches: Rc<[u64]>,
    kernels: Vec<GlobalId>,
    lds: KernelLds,
}

impl Family {
    fn reaches(&self, variable: usize) -> bool {
        self.reaches[variable / 64] >> (variable % 64) & 1 != 0
    }
}

impl Placement {
    fn new(module: &Module, reach: &Reach, is_placed: Filter<'_>) -> Placement {
        let mut layout = Placement::default();
        if !module.globals().any(|(id, _)| is_placed(id)) {
            return layout;
        }
        let shared = shared_variables(module, reach, is_placed);
        let mut families = families(module, reach, &shared, is_placed);
        for (index, variable) in shared.iter().enumerate() {
            layout.addresses.extend(variable.fixed.map(|address| ((variable.id, None), address)));
            if variable.size > 0 {
                layout.place_shared(&mut families, index, variable, variable.align);
            }
        }

        // All dynamic variables of a kernel are the same memory.
        let dynamic = module.globals().map(|(id, _)| id).filter(|&id| is_placed(id)).map(|id| describe(module, id));
        let align = dynamic.filter(|variable| variable.size == 0).map(|variable| variable.align).max().unwrap_or(1);
        let mut own_dynamic = Vec::new();
        for family in &mut families {
            let start = family.lds;
            for &kernel in &family.kernels {
                let named = reach.named[kernel.index()].iter().filter(|&&id| is_placed(id));
                let own = named.map(|&id| describe(module, id)).filter(|variable| find(&shared, variable).is_none());
                let mut lds = start;
                for variable in sorted(own.collect()) {
                    if variable.size == 0 {
                        own_dynamic.push((variable.id, kernel));
                        continue;
                    }
                    let address = lds.bytes.next_multiple_of(variable.align);
                    layout.addresses.insert((variable.id, Some(kernel)), address);
                    lds.bytes = address.saturating_add(variable.size);
                }
                family.lds.bytes = family.lds.bytes.max(lds.bytes);
                layout.kernels.insert(kernel, lds);
            }
        }
        // One that moves up takes its families with it, and they take their other dynamic variables.
        let dynamic: Vec<_> = shared.iter().enumerate().filter(|(_, variable)| variable.size == 0).collect();
        while dynamic.iter().filter(|(at, variable)| layout.place_shared(&mut families, *at, variable, align)).count()
            > 0
        {}
        for family in families.iter().filter(|family| family.lds.is_dynamic) {
            layout.kernels.extend(family.kernels.iter().map(|&kernel| (kernel, family.lds)));
        }
        for (variable, kernel) in own_dynamic {
            let lds = layout.kernels.entry(kernel).or_default();
            *lds = KernelLds { bytes: lds.bytes.next_multiple_of(align), is_dynamic: true };
            layout.addresses.insert((variable, Some(kernel)), lds.bytes);
        }
        layout
    }

    /// Puts a variable after all that the families which reach it have so far. Returns whether any of them grew.
    fn place_shared(&mut self, families: &mut [Family], index: usize, variable: &Variable, align: u64) -> bool {
        let users = families.iter().filter(|family| family.reaches(index));
        let Some(top) = users.map(|family| family.lds.bytes).max() else { return false };
        let address = variable.fixed.unwrap_or(top.next_multiple_of(align));
        self.addresses.insert((variable.id, None), address);
        let mut grew = false;
        for Family { lds, .. } in families.iter_mut().filter(|family| family.reaches(index)) {
            grew |= address + variable.size > lds.bytes;
            lds.bytes = lds.bytes.max(address + variable.size);
            lds.is_dynamic |= variable.size == 0;
        }
        grew
    }

    fn address(&self, variable: GlobalId, function: GlobalId) -> Option<u64> {
        let find = |kernel| self.addresses.get(&(variable, kernel));
        find(None).or_else(|| find(Some(function))).copied()
    }

    fn kernel(&self, kernel: GlobalId) -> KernelLds {
        self.kernels.get(&kernel).copied().unwrap_or_default()
    }
}

/// The order of placing. With the strictest alignment first, there is little padding.
fn rank(variable: &Variable) -> impl Ord + use<> {
    (variable.fixed.is_none(), Reverse((variable.align, variable.size)), variable.id)
}

fn sorted(mut variables: Vec<Variable>) -> Vec<Variable> {
    variables.sort_by_key(rank);
    variables.dedup_by_key(|variable| variable.id);
    variables
}

fn find(sorted: &[Variable], variable: &Variable) -> Option<usize> {
    sorted.binary_search_by_key(&rank(variable), rank).ok()
}

/// Those that have one address under every kernel: a callee names them, or the input fixes them.
fn shared_variables(module: &Module, reach: &Reach, is_placed: Filter<'_>) -> Vec<Variable> {
    let mut is_reached = vec![false; reach.calls.len()];
    let mut pending: Vec<usize> = kernels(module).map(GlobalId::index).collect();
    while let Some(caller) = pending.pop() {
        pending.extend(reach.calls[caller].iter().filter(|&&callee| !std::mem::replace(&mut is_reached[callee], true)));
    }
    let mut shared = Vec::new();
    for (function, _) in module.functions() {
        let named = reach.named[function.index()].iter().filter(|&&id| is_placed(id));
        let is_shared = |variable: &Variable| is_reached[function.index()] || variable.fixed.is_some();
        shared.extend(named.map(|&id| describe(module, id)).filter(is_shared));
    }
    sorted(shared)
}

fn kernels(module: &Module) -> impl Iterator<Item = GlobalId> {
    module.functions().map(|(id, _)| id).filter(|&id| module[id].is_entry_point())
}

fn families(module: &Module, reach: &Reach, shared: &[Variable], is_placed: Filter<'_>) -> Vec<Family> {
    let none: Rc<[u64]> = vec![0; shared.len().div_ceil(64)].into();
    let mut reaches = vec![none.clone(); reach.calls.len()];
    for members in reach.components().into_iter().filter(|_| !shared.is_empty()) {
        let mut bits = none.to_vec();
        for &callee in members.iter().flat_map(|&member| &reach.calls[member]) {
            bits.iter_mut().zip(&*reaches[callee]).for_each(|(all, some)| *all |= some);
        }
        let named = members.iter().filter_map(|&member| reach.named.get(member)).flatten();
        for index in named.filter(|&&id| is_placed(id)).filter_map(|&id| find(shared, &describe(module, id))) {
            bits[index / 64] |= 1 << (index % 64);
        }
        let bits: Rc<[u64]> = bits.into();
        members.iter().for_each(|&member| reaches[member] = bits.clone());
    }
    let (mut families, mut places) = (Vec::new(), FxHashMap::default());
    for kernel in kernels(module) {
        let reaches = &reaches[kernel.index()];
        let place = *places.entry(reaches).or_insert_with(|| {
            families.push(Family { reaches: reaches.clone(), kernels: Vec::new(), lds: KernelLds::default() });
            families.len() - 1
        });
        families[place].kernels.push(kernel);
    }
    families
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
    let fixed = if is_barrier(module, id) { fixed.and_then(|fixed| fixed.checked_sub(FIRST_BARRIER)) } else { fixed };
    Variable { id, size, align, fixed }
}
