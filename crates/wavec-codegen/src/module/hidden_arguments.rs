//! Finds which of the runtime's services each kernel really asks for, by the hidden arguments that it reads.
//!
//! A runtime sets up a hostcall buffer or a heap for any kernel whose metadata lists one, and refuses the launch where it
//! cannot. One that is read but not listed is a null pointer.

use std::ops::Range;

use wavec_ir::{Cfg, Function, GlobalId, Inst, Intrinsic, Module, Opcode, Value};

use crate::module::reach::Reach;

/// The attribute by which a kernel waives each service, and its pointer's offset in code object versions 4 and 5.
const SERVICES: [(&str, [Option<i64>; 2]); 6] = [
    ("amdgpu-no-hostcall-ptr", [Some(24), Some(80)]),
    ("amdgpu-no-multigrid-sync-arg", [Some(48), Some(88)]),
    ("amdgpu-no-heap-ptr", [None, Some(96)]),
    ("amdgpu-no-default-queue", [Some(32), Some(104)]),
    ("amdgpu-no-completion-action", [Some(40), Some(112)]),
    ("amdgpu-no-queue-ptr", [None, Some(200)]),
];

/// How many selects and phis an index may go through.
const INDEX_DEPTH: u32 = 4;

/// A bit for each of [`SERVICES`].
#[derive(Clone, Copy, Default)]
struct Reads {
    seen: u8,
    /// By code that is out of sight, or at an offset that is not known. Only for these is the kernel's own word taken.
    suspected: u8,
}

impl Reads {
    const UNKNOWN: Reads = Reads { seen: 0, suspected: u8::MAX };

    fn join(self, other: Reads) -> Reads {
        Reads { seen: self.seen | other.seen, suspected: self.suspected | other.suspected }
    }
}

/// Leaves what it finds in the attributes of each kernel that has hidden arguments.
pub fn waive_unused_services(module: &mut Module, reach: &Reach) {
    let is_source = |id: GlobalId| module[id].intrinsic == Some(Intrinsic::ImplicitargPtr);
    if !module.globals().any(|(id, _)| is_source(id)) {
        return;
    }
    let version = usize::from(crate::emit::version(module) != Ok(wavec_object::Version::V4));
    let mut reads = vec![Reads::default(); module.global_count() + 1];
    for (id, body) in module.functions() {
        reads[id.index()] = own_reads(module, body, version);
    }
    for members in reach.components() {
        let callees = members.iter().flat_map(|&member| &reach.calls[member]).chain(&members);
        let joined = callees.fold(Reads::default(), |all, &callee| all.join(reads[callee]));
        members.iter().for_each(|&member| reads[member] = joined);
    }
    for id in module.functions().map(|(id, _)| id).filter(|&id| module[id].is_kernel()).collect::<Vec<_>>() {
        let Reads { seen, suspected } = reads[id.index()];
        for (index, (waiver, _)) in SERVICES.iter().enumerate() {
            if seen >> index & 1 != 0 {
                module.set_function_attribute(id, waiver, None);
            } else if suspected >> index & 1 == 0 {
                module.set_function_attribute(id, waiver, Some(""));
            }
        }
    }
}

fn own_reads(module: &Module, body: &Function, version: usize) -> Reads {
    let mut reads = Reads::default();
    let mut has_source = false;
    for inst in body.all_insts().filter(|&inst| body[inst].opcode == Opcode::Call) {
        let is_replaceable = |id: GlobalId| module[id].body.is_none() || module[id].linkage.is_interposable();
        match body.direct_callee(inst).map(|callee| (callee, module[callee].intrinsic)) {
            Some((_, Some(intrinsic))) => has_source |= intrinsic == Intrinsic::ImplicitargPtr,
            Some((callee, None)) if !is_replaceable(crate::module::reach::aliasee(module, callee)) => {}
            _ if body.call(inst).callee.as_inline_asm().is_some() => {}
            _ => reads = Reads::UNKNOWN,
        }
    }
    if !has_source {
        return reads;
    }
    let mut pointers = Pointers { module, body, offsets: vec![None; body.inst_count()] };
    for &inst in Cfg::of(body).order.iter().flat_map(|&block| body.insts(block)) {
        pointers.offsets[inst.index()] = pointers.derive(inst);
    }
    for inst in body.all_insts().filter(|inst| pointers.offsets[inst.index()].is_none()) {
        for offsets in body.operands(inst).iter().filter_map(|&operand| pointers.of(operand)) {
            if body[inst].opcode != Opcode::Load {
                reads = reads.join(Reads::UNKNOWN);
                continue;
            }
            let bytes = offsets.start..offsets.end + module.types.store_size(body[inst].ty) as i64 - 1;
            for (index, (_, places)) in SERVICES.iter().enumerate() {
                let is_read = places[version].is_some_and(|place| bytes.start < place + 8 && place < bytes.end);
                reads.seen |= u8::from(is_read) << index;
            }
        }
    }
    reads
}

/// The pointers of one function that lead into the hidden arguments, at offsets that are known within bounds.
struct Pointers<'a> {
    module: &'a Module,
    body: &'a Function,
    /// For each instruction.
    offsets: Vec<Option<Range<i64>>>,
}

impl Pointers<'_> {
    fn of(&self, value: Value) -> Option<Range<i64>> {
        self.offsets[value.as_inst()?.index()].clone()
    }

    fn derive(&self, inst: Inst) -> Option<Range<i64>> {
        let (types, operands) = (&self.module.types, self.body.operands(inst));
        match self.body[inst].opcode {
            Opcode::Call => {
                let intrinsic = self.module[self.body.direct_callee(inst)?].intrinsic?;
                (intrinsic == Intrinsic::ImplicitargPtr).then_some(0..1)
            }
            Opcode::BitCast | Opcode::AddrSpaceCast => self.of(operands[0]),
            Opcode::Select => hull(operands[1..].iter().map(|&operand| self.of(operand))),
            Opcode::Phi => hull(operands.iter().map(|&operand| self.of(operand))),
            Opcode::GetElementPtr => {
                let (mut offsets, mut ty) = (self.of(operands[0])?, self.body[inst].source_type());
                for (position, &index) in operands[1..].iter().enumerate() {
                    let index = self.index_bounds(index, INDEX_DEPTH)?;
                    let step = |index: i64| match position {
                        0 => i32::try_from(types.size(ty)).ok().map(|size| i64::from(size) * index),
                        _ => i32::try_from(types.member_offset(ty, index as u64) as i64).ok().map(i64::from),
                    };
                    offsets = offsets.start + step(index.start)?..offsets.end + step(index.end - 1)?;
                    ty = if position == 0 { ty } else { types.member(ty, index.start as u64)? };
                }
                Some(offsets)
            }
            _ => None,
        }
    }

    fn index_bounds(&self, index: Value, depth: u32) -> Option<Range<i64>> {
        if let Some(number) = self.module.as_signed(index) {
            return i16::try_from(number).is_ok().then(|| number..number + 1);
        }
        let (inst, depth) = (index.as_inst()?, depth.checked_sub(1)?);
        let choices = match self.body[inst].opcode {
            Opcode::Select => &self.body.operands(inst)[1..],
            Opcode::Phi if self.body.operands(inst).len() <= SERVICES.len() => self.body.operands(inst),
            _ => return None,
        };
        hull(choices.iter().map(|&choice| self.index_bounds(choice, depth)))
    }
}

fn hull(ranges: impl Iterator<Item = Option<Range<i64>>>) -> Option<Range<i64>> {
    ranges.reduce(|a, b| a.zip(b).map(|(a, b)| a.start.min(b.start)..a.end.max(b.end)))?
}
