//! Loads, stores and atomics, and the forms of their addresses.

use smallvec::SmallVec;
use wavec_graph::{Atomic, Input, Memory, NodeId, Op, Space, Val};
use wavec_isa::Operation::{self, *};
use wavec_isa::{Bank, Caches, Feature, Field, Form, Modifiers, OpFlags, Reg, Role, Setting, cache};
use wavec_mir::{AccessFlags, IdentityId, Operand, RegFlags};

use super::{NOTHING, Selector};
use crate::abi::convention::{SCRATCH_DESCRIPTOR, frame_register};

/// For 1, 2, 4, 8, 12 and 16 bytes. Then, for 1 and 2 bytes, loads that extend the sign, or stores of the high half.
type BySize = [Operation; 8];

#[rustfmt::skip]
const LOADS: [BySize; 5] = [
    [GLOBAL_LOAD_UBYTE, GLOBAL_LOAD_USHORT, GLOBAL_LOAD_DWORD, GLOBAL_LOAD_DWORDX2, GLOBAL_LOAD_DWORDX3,
     GLOBAL_LOAD_DWORDX4, GLOBAL_LOAD_SBYTE, GLOBAL_LOAD_SSHORT],
    [FLAT_LOAD_UBYTE, FLAT_LOAD_USHORT, FLAT_LOAD_DWORD, FLAT_LOAD_DWORDX2, FLAT_LOAD_DWORDX3,
     FLAT_LOAD_DWORDX4, FLAT_LOAD_SBYTE, FLAT_LOAD_SSHORT],
    [DS_READ_U8, DS_READ_U16, DS_READ_B32, DS_READ_B64, DS_READ_B96, DS_READ_B128, DS_READ_I8, DS_READ_I16],
    [SCRATCH_LOAD_UBYTE, SCRATCH_LOAD_USHORT, SCRATCH_LOAD_DWORD, SCRATCH_LOAD_DWORDX2, SCRATCH_LOAD_DWORDX3,
     SCRATCH_LOAD_DWORDX4, SCRATCH_LOAD_SBYTE, SCRATCH_LOAD_SSHORT],
    [BUFFER_LOAD_UBYTE, BUFFER_LOAD_USHORT, BUFFER_LOAD_DWORD, BUFFER_LOAD_DWORDX2, BUFFER_LOAD_DWORDX3,
     BUFFER_LOAD_DWORDX4, BUFFER_LOAD_SBYTE, BUFFER_LOAD_SSHORT],
];

#[rustfmt::skip]
const STORES: [BySize; 5] = [
    [GLOBAL_STORE_BYTE, GLOBAL_STORE_SHORT, GLOBAL_STORE_DWORD, GLOBAL_STORE_DWORDX2, GLOBAL_STORE_DWORDX3,
     GLOBAL_STORE_DWORDX4, GLOBAL_STORE_BYTE_D16_HI, GLOBAL_STORE_SHORT_D16_HI],
    [FLAT_STORE_BYTE, FLAT_STORE_SHORT, FLAT_STORE_DWORD, FLAT_STORE_DWORDX2, FLAT_STORE_DWORDX3,
     FLAT_STORE_DWORDX4, FLAT_STORE_BYTE_D16_HI, FLAT_STORE_SHORT_D16_HI],
    [DS_WRITE_B8, DS_WRITE_B16, DS_WRITE_B32, DS_WRITE_B64, DS_WRITE_B96, DS_WRITE_B128,
     DS_WRITE_B8_D16_HI, DS_WRITE_B16_D16_HI],
    [SCRATCH_STORE_BYTE, SCRATCH_STORE_SHORT, SCRATCH_STORE_DWORD, SCRATCH_STORE_DWORDX2, SCRATCH_STORE_DWORDX3,
     SCRATCH_STORE_DWORDX4, SCRATCH_STORE_BYTE_D16_HI, SCRATCH_STORE_SHORT_D16_HI],
    [BUFFER_STORE_BYTE, BUFFER_STORE_SHORT, BUFFER_STORE_DWORD, BUFFER_STORE_DWORDX2, BUFFER_STORE_DWORDX3,
     BUFFER_STORE_DWORDX4, BUFFER_STORE_BYTE_D16_HI, BUFFER_STORE_SHORT_D16_HI],
];

#[rustfmt::skip]
const SCALAR_LOADS: [(u8, Operation); 8] = [
    (64, S_LOAD_DWORDX16), (32, S_LOAD_DWORDX8), (16, S_LOAD_DWORDX4), (12, S_LOAD_DWORDX3), (8, S_LOAD_DWORDX2),
    (4, S_LOAD_DWORD), (2, S_LOAD_U16), (1, S_LOAD_U8),
];

/// How far back a sign extension looks for its load.
const LOAD_REACH: usize = 256;

/// An address, in the operands of one form.
#[derive(Clone, Copy)]
struct Address {
    form: Form,
    vector: Operand,
    /// A scalar base, or a descriptor.
    scalar: Operand,
    scalar_offset: Operand,
    offset: i32,
    /// The vector part counts in the size of the access.
    is_scaled: bool,
}

fn size_index(bytes: u8) -> usize {
    if bytes < 4 { usize::from(bytes) - 1 } else { usize::from(bytes / 4) + 1 }
}

fn returning(form: Form) -> Form {
    match form {
        Form::Saddr => Form::SaddrRtn,
        Form::Offset => Form::OffsetRtn,
        Form::Offen => Form::OffenRtn,
        Form::Idxen => Form::IdxenRtn,
        Form::Bothen => Form::BothenRtn,
        _ => Form::PlainRtn,
    }
}

impl Selector<'_> {
    pub fn access(&mut self, id: NodeId) -> Operand {
        let (memory, args) = (self.graph.memory(id), self.graph.args(id));
        let is_invariant = memory.access.flags.contains(AccessFlags::INVARIANT);
        self.identity =
            if is_invariant { IdentityId::UNKNOWN } else { self.function.new_identity(memory.identity_at(args)) };
        if self.graph[id].op == Op::Load && self.is_scalar(id.val()) {
            return self.scalar_load(memory, args[0]);
        }
        let mut address = Address {
            form: Form::Plain,
            vector: NOTHING,
            scalar: NOTHING,
            scalar_offset: NOTHING,
            offset: memory.offset,
            is_scaled: false,
        };
        match memory.space {
            Space::Global => self.global_address(&mut address, id),
            Space::Flat | Space::Lds => address.vector = self.vector(args[0]),
            Space::Scratch => self.scratch_address(&mut address, args[0]),
            Space::Buffer | Space::IndexedBuffer => {
                let has_offset = self.graph.constant(args[1]) != Some(0);
                (address.form, address.vector) = match (memory.space, has_offset) {
                    (Space::Buffer, false) => (Form::Offset, NOTHING),
                    (Space::Buffer, true) => (Form::Offen, self.operand(args[1])),
                    (_, false) => (Form::Idxen, self.operand(args[3])),
                    (_, true) => {
                        let both = self.register(Bank::Vgpr, 2);
                        self.fill(both, &[args[3], args[1]]);
                        (Form::Bothen, both)
                    }
                };
                return self.for_each_value(&[args[0], args[2]], |selector, scalars| {
                    selector.issue(id, Address { scalar: scalars[0], scalar_offset: scalars[1], ..address })
                });
            }
        }
        self.issue(id, address)
    }

    /// A scalar base, and the number of at most `bits` bits that is added to it.
    fn base_and_offset(&self, address: Val, bits: u32) -> Option<(Val, Val)> {
        let (a, b) = self.graph.binary(address, Op::Add)?;
        [(a, b), (b, a)]
            .into_iter()
            .find(|&(base, offset)| self.is_scalar(base) && self.graph.active_bits(offset) <= bits)
    }

    /// A scalar base, the signed dword that is added to it, and whether that is first multiplied by `unit`.
    fn base_and_index(&self, address: Val, unit: Option<u8>) -> Option<(Val, Val, bool)> {
        let (a, b) =
            self.graph.binary(address, Op::Add).filter(|_| self.target.has_feature(Feature::SignedVectorOffsets))?;
        let (base, offset) = if self.is_scalar(a) { (a, b) } else { self.is_scalar(b).then_some((b, a))? };
        let is_short = |val: Val| self.graph.signed_bits(val) <= 32;
        match self.graph.with_constant(offset, Op::Shl) {
            Some((index, count)) if is_short(index) && unit.is_some_and(|unit| 1 << count == u64::from(unit)) => {
                Some((base, index, true))
            }
            _ => is_short(offset).then_some((base, offset, false)),
        }
    }

    fn global_address(&mut self, address: &mut Address, id: NodeId) {
        let (val, memory) = (self.graph.args(id)[0], self.graph.memory(id));
        let is_plain = self.graph[id].op != Op::Atomic && memory.operation.is_none() && memory.bytes <= 16;
        let bytes = memory.bytes;
        let range = self.opcode(GLOBAL_LOAD_DWORD, Form::Plain).offset_range(self.target);
        let offset_bits = 32 - u32::from(self.target.has_feature(Feature::SignedVectorOffsets));
        if !range.contains(&address.offset) || !range.contains(&(address.offset + i32::from((bytes - 1) & !15))) {
            // The offset was meant for a scalar load.
            let offset = std::mem::take(&mut address.offset);
            let dwords = [[self.dword(val, 0), Operand::Imm(offset)], [self.dword(val, 1), Operand::Imm(offset >> 31)]];
            address.vector = self.sum_by_dwords(true, dwords);
        } else if self.is_scalar(val) {
            (address.form, address.scalar) = (Form::Saddr, self.operand(val));
        } else if let Some((base, index, is_scaled)) = self.base_and_index(val, is_plain.then_some(bytes)) {
            (address.form, address.scalar, address.vector) = (Form::Saddr, self.operand(base), self.dword(index, 0));
            address.is_scaled = is_scaled;
        } else if let Some((base, offset)) = self.base_and_offset(val, offset_bits) {
            (address.form, address.scalar, address.vector) = (Form::Saddr, self.operand(base), self.dword(offset, 0));
        } else {
            address.vector = self.operand(val);
        }
    }

    fn scratch_address(&mut self, address: &mut Address, val: Val) {
        let is_zero = self.graph.constant(val) == Some(0);
        (address.vector, address.scalar) = (self.operand(val), self.operand(val));
        if self.target.has_feature(Feature::ArchitectedScratch) {
            address.form = if is_zero {
                Form::St
            } else if self.is_scalar(val) {
                Form::Saddr
            } else {
                Form::Plain
            };
            return;
        }
        let is_frame = self.graph.op(val) == Op::Input(Input::Frame);
        address.scalar = Operand::phys(SCRATCH_DESCRIPTOR, 4);
        address.scalar_offset =
            if is_frame { Operand::phys(frame_register(&self.function), 1) } else { Operand::Imm(0) };
        address.form = if is_zero || is_frame { Form::Offset } else { Form::Offen };
    }

    fn family(&self, space: Space) -> usize {
        if space == Space::Scratch && !self.target.has_feature(Feature::ArchitectedScratch) {
            Space::Buffer as usize
        } else {
            space.min(Space::Buffer) as usize
        }
    }

    fn issue(&mut self, id: NodeId, address: Address) -> Operand {
        let (memory, family) = (self.graph.memory(id), self.family(self.graph.memory(id).space));
        let data = &self.graph.args(id)[memory.space.address_args()..];
        match (self.graph[id].op, memory.operation) {
            (Op::Atomic, _) => self.atomic(id, address, data),
            _ if memory.second_half.is_some() => self.paired(memory, address, data.first().copied()),
            (Op::Load, Some(operation)) => {
                let kept = data.first().map(|&other_half| self.tied_operand(other_half));
                self.memory_instruction(operation, memory, address, None, kept.as_slice())
            }
            (Op::Load, None) => {
                let result = self.register(Bank::Vgpr, memory.bytes.div_ceil(4));
                for start in (0..memory.bytes).step_by(16) {
                    let (bytes, address) = (
                        (memory.bytes - start).min(16),
                        Address { offset: address.offset + i32::from(start), ..address },
                    );
                    let part = result.part(start / 4, bytes.div_ceil(4));
                    self.memory_instruction(LOADS[family][size_index(bytes)], memory, address, Some(part), &[]);
                }
                result
            }
            (_, Some(operation))
                if self.opcode(operation, address.form).flags().contains(OpFlags::READS_M0 | OpFlags::VM_CNT) =>
            {
                self.set_lds_base(data[0]);
                self.memory_instruction(operation, memory, address, None, &[])
            }
            (_, operation) => {
                let whole = self
                    .high_half_of(data[0])
                    .filter(|&whole| memory.bytes < 4 && operation.is_none() && !self.is_scalar(whole));
                let usual = STORES[family][size_index(memory.bytes) + if whole.is_some() { 6 } else { 0 }];
                let data = self.vector(whole.unwrap_or(data[0]));
                self.memory_instruction(operation.unwrap_or(usual), memory, address, None, &[data])
            }
        }
    }

    /// An addition into M0 costs no more than a move, so addresses with one base need only one SGPR.
    fn set_lds_base(&mut self, address: Val) {
        let m0 = Operand::phys(Reg::M0, 1);
        match self.graph.binary(address, Op::Add) {
            Some((base, offset))
                if [address, base, offset].into_iter().all(|val| self.is_scalar(val))
                    && (self.is_foldable(address) || self.graph.constant(offset).is_some()) =>
            {
                let sources = [self.operand(base), self.operand(offset)];
                self.salu_into(S_ADD_I32, m0, &sources);
            }
            _ => self.assign(m0, address),
        }
    }

    fn memory_instruction(
        &mut self,
        operation: Operation,
        memory: &Memory,
        address: Address,
        result: Option<Operand>,
        data: &[Operand],
    ) -> Operand {
        let (opcode, needs_register) =
            (self.opcode(operation, address.form), self.target.has_feature(Feature::BufferOffsetInRegister));
        let mut data = data.iter().copied();
        let (infos, mut sources) = (&opcode.operands()[opcode.def_count()..], [NOTHING; wavec_isa::MAX_OPERANDS]);
        for (source, info) in sources.iter_mut().zip(infos) {
            *source = match info.role {
                Role::Vaddr | Role::Addr => address.vector,
                Role::Saddr | Role::Srsrc => address.scalar,
                Role::Soffset if needs_register && address.scalar_offset == Operand::Imm(0) => {
                    Operand::phys(Reg::NULL, 1)
                }
                Role::Soffset => address.scalar_offset,
                _ => data.next().unwrap_or(NOTHING),
            };
        }
        let mut modifiers = Modifiers::NONE.with_offset(address.offset);
        if !opcode.is(OpFlags::DS) {
            let (policy, swizzle) =
                (u32::from(memory.policy), if self.target.description().caches == Caches::ScopeField { 64 } else { 8 });
            let policy = policy
                & !swizzle
                & !u32::from(opcode.is(OpFlags::ATOMIC))
                & opcode.encodes(Field::CachePolicy, self.target);
            let policy = policy | if address.is_scaled { cache::SCALE_OFFSET } else { 0 };
            modifiers = modifiers.with(Field::CachePolicy, policy | u32::from(opcode.is(OpFlags::ATOMIC_RETURN)));
            if opcode.is(OpFlags::TYPED_BUFFER) {
                modifiers = modifiers.with(Field::Format, memory.format.into());
            }
            if opcode.has_field(Field::Swizzle) {
                modifiers = modifiers.with(Field::Swizzle, u32::from(u32::from(memory.policy) & swizzle != 0));
            }
        }
        let result = self.emit(opcode, modifiers, result, &sources[..infos.len()]);
        self.describe_access(memory);
        result
    }

    fn describe_access(&mut self, memory: &Memory) {
        self.insts
            .last_mut()
            .into_iter()
            .for_each(|inst| (inst.access, inst.identity) = (memory.access, self.identity));
    }

    fn paired(&mut self, memory: &Memory, address: Address, data: Option<Val>) -> Operand {
        let (size, dwords) = (i32::from(memory.bytes / 2), memory.bytes / 8);
        let offsets = [address.offset, address.offset + i32::from(memory.second_half.unwrap_or(0))];
        let is_strided = offsets[1] / size > 255;
        let operations = match data {
            None => [[DS_READ2_B32, DS_READ2ST64_B32], [DS_READ2_B64, DS_READ2ST64_B64]],
            Some(_) => [[DS_WRITE2_B32, DS_WRITE2ST64_B32], [DS_WRITE2_B64, DS_WRITE2ST64_B64]],
        };
        let [first, second] = offsets.map(|offset| (offset / if is_strided { 64 * size } else { size }) as u32);
        let mut sources = SmallVec::<[Operand; 3]>::from_slice(&[address.vector]);
        for (data, start) in data.into_iter().flat_map(|data| [(data, 0), (data, dwords)]) {
            // The halves need not be neighbours.
            let parts: SmallVec<[Operand; 2]> = (start..start + dwords).map(|index| self.dword(data, index)).collect();
            sources.push(self.side_by_side(&parts));
        }
        let opcode = self.opcode(operations[usize::from(dwords) - 1][usize::from(is_strided)], Form::Plain);
        let result =
            self.emit(opcode, Modifiers::NONE.with(Field::Offset0, first).with(Field::Offset1, second), None, &sources);
        self.describe_access(memory);
        result
    }

    fn side_by_side(&mut self, parts: &[Operand]) -> Operand {
        if let [only] = parts {
            return *only;
        }
        let tuple = self.register(Bank::Vgpr, parts.len() as u8);
        (0..).zip(parts).for_each(|(index, &part)| self.copy(tuple.part(index, 1), part));
        tuple
    }

    fn atomic(&mut self, id: NodeId, mut address: Address, data: &[Val]) -> Operand {
        let (memory, dwords) = (self.graph.memory(id), self.graph[id].shape.len());
        let atomic = memory.atomic.unwrap_or(Atomic::CompareSwap);
        // Not every target that has these two can leave out their result.
        let must_return = matches!(atomic, Atomic::Update(wavec_ir::AtomicOp::USubSat | wavec_ir::AtomicOp::USubCond));
        let returns = must_return || self.graph.uses[id.index()] > 0;
        let Some(operation) = atomic.operation(self.target, memory.space, dwords == 2, returns) else { return NOTHING };
        let mut operands: SmallVec<[Operand; 2]> = data.iter().map(|&val| self.operand(val)).collect();
        if memory.space != Space::Lds {
            address.form = if returns { returning(address.form) } else { address.form };
            let parts: SmallVec<[Operand; 4]> = data
                .iter()
                .flat_map(|&val| (0..dwords).map(move |at| (val, at)))
                .map(|(val, at)| self.dword(val, at))
                .collect();
            operands[0] = self.side_by_side(&parts);
        } else if !self.target.has_feature(Feature::LdsCompareStore) {
            operands.reverse();
        }
        self.memory_instruction(operation, memory, address, None, &operands).part(0, dwords)
    }

    fn displaced(&mut self, address: Val, bytes: i32) -> Operand {
        let (sum, [low, high]) = (self.register(Bank::Sgpr, 2), [0, 1].map(|index| self.dword(address, index)));
        self.salu_into(S_ADD_U32, sum.part(0, 1), &[low, Operand::Imm(bytes)]);
        self.salu_into(S_ADDC_U32, sum.part(1, 1), &[high, Operand::Imm(bytes >> 31)]);
        sum
    }

    fn scalar_load(&mut self, memory: &Memory, address: Val) -> Operand {
        // The hardware aligns each part of the address by itself, and takes no negative offset. The whole is aligned, so
        // the last part is once the others are.
        let low_bits = memory.bytes.min(4).ilog2();
        let kept = memory.offset.max(0) >> low_bits << low_bits;
        let is_aligned = |part: Val| self.graph.trailing_zeros(part) >= low_bits;
        let split = self.base_and_offset(address, 32).filter(|&(base, offset)| {
            self.is_foldable(address)
                && self.graph.constant(offset).is_none()
                && (is_aligned(offset) || is_aligned(base))
        });
        let (form, sources) = match split {
            _ if kept != memory.offset => (Form::Imm, [self.displaced(address, memory.offset - kept), NOTHING]),
            Some((base, offset)) => (Form::SgprImm, [self.operand(base), self.dword(offset, 0)]),
            None => (Form::Imm, [self.operand(address), NOTHING]),
        };
        let result = self.register(Bank::Sgpr, memory.bytes.div_ceil(4));
        let mut start = 0;
        while let Some((bytes, operation)) = SCALAR_LOADS
            .into_iter()
            .find(|&(bytes, operation)| bytes <= memory.bytes - start && self.target.has(operation))
        {
            let (opcode, modifiers) =
                (self.opcode(operation, form), Modifiers::NONE.with_offset(kept + i32::from(start)));
            self.emit(
                opcode,
                modifiers,
                Some(result.part(start / 4, bytes.div_ceil(4))),
                &sources[..opcode.operands().len() - 1],
            );
            self.describe_access(memory);
            // After a page fault the load runs again, and part of the result may have arrived.
            if let Some(inst) =
                self.insts.last_mut().filter(|_| bytes > 4 && matches!(self.target.xnack, Setting::Any | Setting::On))
            {
                inst.operands[0] = inst.operands[0].with_flags(RegFlags::DEF | RegFlags::EARLY_CLOBBER);
            }
            start += bytes;
        }
        result
    }

    /// Turns the load that a sign extension alone reads into one that extends the sign.
    pub fn load_with_sign(&mut self, id: NodeId) -> Option<Operand> {
        let load = self.graph.args(id)[0];
        if self.graph[id].op != Op::SignExtend || self.graph.op(load) != Op::Load || !self.is_foldable(load) {
            return None;
        }
        let (memory, result) = (self.graph.memory(load.node()), self.operand(load));
        let is_exact = memory.bytes < 4 && self.graph[id].data == u64::from(memory.bytes) * 8;
        let signed = LOADS[self.family(memory.space)][is_exact.then(|| size_index(memory.bytes) + 6)?];
        let inst = self
            .insts
            .iter_mut()
            .rev()
            .take(LOAD_REACH)
            .find(|inst| inst.operands.first() == Some(&result.as_def()))?;
        inst.opcode = self.target.opcode(signed, inst.opcode.form())?;
        Some(result)
    }
}
