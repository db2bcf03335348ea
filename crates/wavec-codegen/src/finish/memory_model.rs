//! Gives atomics, fences and volatile and nontemporal accesses their cache policy, waits, write-backs and invalidates.
//!
//! The sequences are those of the memory model in LLVM's `AMDGPUUsage`. The waits are soft: the wait-count pass drops
//! those that have nothing to wait for. No `ATOMIC_FENCE` is left.

use wavec_isa::{Caches, Counter, Feature, Field, Modifiers, OpFlags, Opcode, Target, Waits, cache};
use wavec_mir::{Access, AccessFlags, Function, Inst, Known, Operand, Ordering, Scope, Spaces};

use super::edit::with_simm16;

pub fn apply_memory_model(function: &mut Function) {
    let (target, caches) = (function.target, function.target.description().caches);
    if function.known.contains(Known::NO_ORDERING) {
        return;
    }
    for block in &mut function.blocks {
        let Some(first) = block.insts.iter().position(|inst| needs_work(inst, target)) else { continue };
        let rest = block.insts.split_off(first);
        let mut model = Model { target, caches, out: &mut block.insts };
        for inst in rest {
            let (start, location) = (model.out.len(), inst.location);
            if !needs_work(&inst, target) {
                model.out.push(inst);
                continue;
            } else if is_split_barrier(&inst, target) {
                let halves = [Opcode::S_BARRIER_SIGNAL_IMM, Opcode::S_BARRIER_WAIT];
                model.out.extend(halves.map(|opcode| Inst::new(opcode, &[Operand::Imm(-1)])));
            } else if inst.opcode == Opcode::ATOMIC_FENCE {
                model.fence(inst.access);
            } else if inst.access.ordering > Ordering::Unordered {
                model.atomic(inst);
            } else {
                model.volatile_or_nontemporal(inst);
            }
            model.out[start..].iter_mut().for_each(|inst| inst.location = location);
        }
    }
}

#[inline]
pub(super) fn needs_work(inst: &Inst, target: Target) -> bool {
    inst.access.is_ordered()
        || inst.access.flags.contains(AccessFlags::NONTEMPORAL)
        || inst.opcode == Opcode::ATOMIC_FENCE
        || is_split_barrier(inst, target)
        || passes_earlier_accesses(inst, target)
}

fn is_split_barrier(inst: &Inst, target: Target) -> bool {
    inst.opcode == Opcode::S_BARRIER && target.has_feature(Feature::SplitBarriers)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kinds {
    Loads,
    Stores,
    Both,
}

/// Whose accesses an operation orders, and in which memories.
#[derive(Clone, Copy)]
struct Reach {
    scope: Scope,
    spaces: Spaces,
    ordering: Ordering,
    /// LDS runs in order by itself, so it only needs a wait to be ordered against other memories.
    crosses_spaces: bool,
}

impl Reach {
    fn acquires(self) -> bool {
        self.ordering == Ordering::Acquire || self.ordering >= Ordering::AcquireRelease
    }

    fn releases(self) -> bool {
        self.ordering >= Ordering::Release
    }
}

struct Model<'a> {
    target: Target,
    caches: Caches,
    out: &'a mut Vec<Inst>,
}

fn spaces_of(inst: &Inst) -> Spaces {
    match inst.access.spaces {
        _ if inst.is(OpFlags::DS) => Spaces::LDS,
        spaces if !spaces.is_empty() => spaces,
        _ if inst.is(OpFlags::FLAT) => Spaces::FLAT,
        _ if inst.is(OpFlags::SCRATCH) => Spaces::SCRATCH,
        _ => Spaces::GLOBAL,
    }
}

/// On RDNA 4, a store at system scope does.
fn passes_earlier_accesses(inst: &Inst, target: Target) -> bool {
    target.description().caches == Caches::ScopeField
        && !target.has_feature(Feature::SeveralL2s)
        && inst.modifiers.get(Field::CachePolicy) & cache::SCOPE == cache::SCOPE_SYSTEM
        && inst.is(OpFlags::VMEM)
        && inst.is(OpFlags::MAY_STORE)
}

fn add_policy(inst: &mut Inst, bits: u32) {
    if inst.is(OpFlags::VMEM | OpFlags::SMEM) {
        inst.modifiers = inst.modifiers.with(Field::CachePolicy, inst.modifiers.get(Field::CachePolicy) | bits);
    }
}

impl Model<'_> {
    /// Whether the waves in `scope` may sit behind different first-level caches.
    fn spans_caches(&self, scope: Scope) -> bool {
        scope >= Scope::Agent || (scope == Scope::Workgroup && !self.target.cu_mode)
    }

    /// The policy that names `scope`, on the targets that have scope bits.
    fn scope_bits(&self, scope: Scope) -> u32 {
        match (self.caches == Caches::ScopeBits, scope) {
            (true, Scope::System) => cache::SC0 | cache::SC1,
            (true, Scope::Agent) => cache::SC1,
            (true, Scope::Workgroup) => cache::SC0,
            (false, Scope::System) => cache::SCOPE_SYSTEM,
            (false, Scope::Agent) => cache::SCOPE_DEVICE,
            (false, Scope::Workgroup) if !self.target.cu_mode => cache::SCOPE_SE,
            _ => 0,
        }
    }

    fn fence(&mut self, access: Access) {
        let spaces = if access.spaces.is_empty() { Spaces::FLAT } else { access.spaces };
        let crosses_spaces = !access.flags.contains(AccessFlags::ONE_SPACE);
        let reach = Reach { scope: access.scope, spaces, ordering: access.ordering, crosses_spaces };
        if reach.releases() {
            self.release(reach);
        } else if reach.acquires() {
            self.wait(reach, Kinds::Both);
        }
        if reach.acquires() {
            self.invalidate(reach);
        }
    }

    fn atomic(&mut self, mut inst: Inst) {
        let (own, ordering) = (spaces_of(&inst), inst.access.ordering);
        let widest = match own {
            Spaces::SCRATCH => Scope::SingleThread,
            _ if own.contains(Spaces::GLOBAL) => Scope::System,
            _ => Scope::Workgroup,
        };
        let crosses_spaces = !inst.access.flags.contains(AccessFlags::ONE_SPACE);
        let spaces = if crosses_spaces { Spaces::FLAT } else { own };
        let reach = Reach { scope: inst.access.scope.min(widest), spaces, ordering, crosses_spaces };
        let (loads, stores) = (inst.is(OpFlags::MAY_LOAD), inst.is(OpFlags::MAY_STORE));
        let passes_caches_by = !stores && self.spans_caches(reach.scope);
        let policy = match self.caches {
            Caches::ScopeBits if loads && stores => cache::SC1 * u32::from(reach.scope == Scope::System),
            Caches::ScopeBits | Caches::ScopeField => self.scope_bits(reach.scope),
            Caches::TwoLevels if passes_caches_by && reach.scope >= Scope::Agent => cache::GLC | cache::DLC,
            Caches::OneLevel | Caches::OneLevelOverWriteBack | Caches::TwoLevels | Caches::TwoLevelsOverLastLevel => {
                cache::GLC * u32::from(passes_caches_by)
            }
        };
        add_policy(&mut inst, policy);
        if stores && reach.releases() {
            self.release(reach);
        } else if ordering == Ordering::SequentiallyConsistent {
            self.wait(reach, Kinds::Both);
        }
        let returns = inst.defs().next().is_some();
        if stores && inst.is(OpFlags::VMEM) {
            self.start_group();
        }
        self.out.push(inst);
        if loads && reach.acquires() {
            self.wait(Reach { spaces: own, ..reach }, if returns { Kinds::Loads } else { Kinds::Stores });
            self.invalidate(reach);
        }
    }

    fn volatile_or_nontemporal(&mut self, mut inst: Inst) {
        let flags = inst.access.flags;
        let is_store = inst.is(OpFlags::MAY_STORE) && !inst.opcode.flags().is_lds_dma();
        let only_if = |condition: bool, bits: u32| if condition { bits } else { 0 };
        let no_allocate = only_if(self.caches == Caches::TwoLevelsOverLastLevel, cache::DLC);
        let (volatile, nontemporal) = match self.caches {
            Caches::OneLevel | Caches::OneLevelOverWriteBack => {
                (only_if(!is_store, cache::GLC), cache::GLC | cache::SLC)
            }
            Caches::ScopeBits => (self.scope_bits(Scope::System), cache::NT),
            Caches::TwoLevels | Caches::TwoLevelsOverLastLevel => (
                only_if(!is_store, cache::GLC | cache::DLC) | no_allocate,
                only_if(is_store, cache::GLC) | cache::SLC | no_allocate,
            ),
            Caches::ScopeField => (self.scope_bits(Scope::System), cache::HINT_NT),
        };
        let (is_volatile, spaces) = (flags.contains(AccessFlags::VOLATILE), spaces_of(&inst));
        let is_nontemporal =
            flags.contains(AccessFlags::NONTEMPORAL) && (!is_volatile || self.caches == Caches::ScopeField);
        if inst.is(OpFlags::ATOMIC) || !inst.is(OpFlags::VMEM) {
            return self.out.push(inst);
        }
        add_policy(&mut inst, only_if(is_volatile, volatile) | only_if(is_nontemporal, nontemporal));
        if passes_earlier_accesses(&inst, self.target) {
            let waits = [Opcode::S_WAIT_LOADCNT_soft, Opcode::S_WAIT_KMCNT_soft, Opcode::S_WAIT_STORECNT_soft];
            self.out.extend(waits.map(|opcode| with_simm16(opcode, 0)));
        }
        if is_volatile {
            self.start_group();
        }
        self.out.push(inst);
        if is_volatile {
            let reach = Reach { scope: Scope::System, spaces, ordering: Ordering::Unordered, crosses_spaces: false };
            self.wait(reach, if is_store { Kinds::Stores } else { Kinds::Loads });
        }
    }

    /// Keeps the page fault of an earlier access from running the next one twice.
    fn start_group(&mut self) {
        if self.target.has_feature(Feature::TranslationCounter) {
            self.out.push(with_simm16(Opcode::S_WAIT_XCNT, 0));
        }
    }

    fn wait(&mut self, reach: Reach, kinds: Kinds) {
        let mut waits = Waits::NONE;
        // These keep the accesses of different waves in order only up to the first level.
        let may_reorder =
            matches!(self.caches, Caches::TwoLevels | Caches::TwoLevelsOverLastLevel | Caches::ScopeField);
        let is_unordered_release = may_reorder
            && reach.scope == Scope::Workgroup
            && (reach.releases() || self.target.has_feature(Feature::SeveralL2s));
        if reach.spaces.intersects(Spaces::GLOBAL | Spaces::SCRATCH)
            && (self.spans_caches(reach.scope) || is_unordered_release)
        {
            if kinds != Kinds::Stores || !self.target.has_feature(Feature::StoreCounter) {
                waits.require(Counter::Load, 0);
            }
            if kinds != Kinds::Loads && self.target.has_feature(Feature::StoreCounter) {
                waits.require(Counter::Store, 0);
            }
        }
        let orders_lds = reach.spaces.contains(Spaces::LDS);
        if orders_lds && reach.scope >= Scope::Workgroup && reach.crosses_spaces {
            waits.require(Counter::Lds, 0);
        }
        if self.target.has_feature(Feature::SplitCounters) {
            let soft = [
                (Counter::Load, Opcode::S_WAIT_LOADCNT_soft),
                (Counter::Store, Opcode::S_WAIT_STORECNT_soft),
                (Counter::Lds, Opcode::S_WAIT_DSCNT_soft),
            ];
            let needed = soft.into_iter().filter(|(counter, _)| waits.get(*counter).is_some());
            return self.out.extend(needed.map(|(_, opcode)| with_simm16(opcode, 0)));
        }
        waits.instructions(self.target, |opcode, simm16| {
            let soft = if opcode == Opcode::S_WAITCNT { Opcode::S_WAITCNT_soft } else { Opcode::S_WAITCNT_VSCNT_soft };
            self.out.push(with_simm16(soft, simm16));
        });
        if self.target.has_feature(Feature::LdsDma) && orders_lds && reach.scope == Scope::Workgroup && reach.releases()
        {
            self.out.push(Inst::new(Opcode::S_WAITCNT_lds_direct, &[]));
        }
    }

    fn cache_operation(&mut self, opcode: Opcode, policy: u32) {
        self.out.push(Inst::new(opcode, &[]).with_modifiers(Modifiers::NONE.with(Field::CachePolicy, policy)));
    }

    fn release(&mut self, reach: Reach) {
        // The narrowest scope that needs a write-back, and the instruction.
        let write_back = match self.caches {
            Caches::OneLevel | Caches::TwoLevels | Caches::TwoLevelsOverLastLevel => None,
            Caches::OneLevelOverWriteBack => Some((Scope::System, Opcode::BUFFER_WBL2, 0)),
            Caches::ScopeBits => Some((Scope::Agent, Opcode::BUFFER_WBL2, self.scope_bits(reach.scope))),
            Caches::ScopeField if self.target.has_feature(Feature::SeveralL2s) => {
                Some((Scope::Agent, Opcode::GLOBAL_WB, self.scope_bits(reach.scope)))
            }
            Caches::ScopeField => Some((Scope::System, Opcode::GLOBAL_WB, cache::SCOPE_SYSTEM)),
        };
        if let Some((scope, opcode, policy)) = write_back
            && reach.scope >= scope
            && reach.spaces.contains(Spaces::GLOBAL)
        {
            // There, a write-back may pass the accesses before it.
            if self.target.has_feature(Feature::SeveralL2s) {
                self.wait(reach, Kinds::Both);
            }
            self.cache_operation(opcode, policy);
        }
        self.wait(reach, Kinds::Both);
    }

    fn invalidate(&mut self, reach: Reach) {
        if !reach.spaces.contains(Spaces::GLOBAL) || !self.spans_caches(reach.scope) {
            return;
        }
        let plain: &[Opcode] = match (self.caches, reach.scope) {
            (Caches::ScopeBits, scope) => return self.cache_operation(Opcode::BUFFER_INV, self.scope_bits(scope)),
            (Caches::ScopeField, scope) => {
                self.cache_operation(Opcode::GLOBAL_INV, self.scope_bits(scope));
                // Another wave of the workgroup, in the other queue, must not get ahead of it.
                let has_two_queues = self.target.has_feature(Feature::SeveralL2s);
                return self.out.extend(has_two_queues.then(|| with_simm16(Opcode::S_WAIT_LOADCNT_soft, 0)));
            }
            (Caches::OneLevelOverWriteBack, Scope::System) => &[Opcode::BUFFER_INVL2, Opcode::BUFFER_WBINVL1_VOL],
            (Caches::OneLevel | Caches::OneLevelOverWriteBack, _) => &[Opcode::BUFFER_WBINVL1_VOL],
            (Caches::TwoLevels | Caches::TwoLevelsOverLastLevel, Scope::Workgroup) => &[Opcode::BUFFER_GL0_INV],
            (Caches::TwoLevels | Caches::TwoLevelsOverLastLevel, _) => {
                &[Opcode::BUFFER_GL1_INV, Opcode::BUFFER_GL0_INV]
            }
        };
        plain.iter().for_each(|&opcode| self.cache_operation(opcode, 0));
    }
}
