//! Stack frames: prologues, epilogues, and spill slots.
//!
//! Needs physical registers. A frame holds, in order, the arguments that came on the stack, the function's objects, its
//! spill slots, and the registers that it saves for its caller. SGPRs go to lanes of VGPRs, and on to scratch. Those VGPRs are written
//! without regard to exec, so a callee saves all their lanes, and one that makes calls takes callee-saved ones.

use wavec_isa::Operation::{self, *};
use wavec_isa::{Bank, Feature, Form, Modifiers, OpFlags, Opcode, Reg, Target};
use wavec_mir::{Access, Function, Inst, Interface, KernelInputs, Operand, RegSet, Spaces};

use crate::abi::Budget;
use crate::abi::convention::{self, FRAME_POINTER, SCRATCH_DESCRIPTOR, SCRATCH_SGPRS, STACK_POINTER, callee_saved};
use crate::{Error, Options, Result};

/// `hwreg(HW_REG_FLAT_SCR_LO)`, all 32 bits. The high half is the next.
const FLAT_SCRATCH_REGISTER: i32 = 20 | 31 << 11;

pub fn build_frame(function: &mut Function, options: &Options) -> Result<()> {
    let Some(layout) = Frame::plan(function, options)? else { return Ok(()) };
    let (frame, is_kernel, bytes) = (function.frame, function.is_kernel(), layout.bytes);
    function.frame.bytes = bytes;
    let mut prologue = Vec::new();
    match function.interface {
        Interface::Kernel(inputs) => kernel_prologue(function, inputs, &mut prologue),
        Interface::Callable => layout.prologue(bytes, &mut prologue),
    }
    for block in &mut function.blocks {
        if frame.spill_lanes + frame.spill_dwords > 0 && block.insts.iter().any(is_spill) {
            let room = Vec::with_capacity(block.insts.len());
            let old = std::mem::replace(&mut block.insts, room);
            old.into_iter().for_each(|inst| layout.expand_spill(inst, &mut block.insts));
        }
        if let Some(leave) = block.insts.pop_if(|inst| !is_kernel && inst.is(OpFlags::RETURN)) {
            layout.epilogue(&mut block.insts);
            block.insts.push(leave);
        }
    }
    function.blocks[0].insts.splice(..0, prologue);
    Ok(())
}

fn is_spill(inst: &Inst) -> bool {
    use Opcode as O;
    matches!(
        inst.opcode,
        O::SI_SPILL_S32_SAVE | O::SI_SPILL_S32_RESTORE | O::SI_SPILL_V32_SAVE | O::SI_SPILL_V32_RESTORE
    )
}

/// For each bank, those of the first 256 registers that the code names, or only those that it writes.
pub fn named(function: &Function, only_written: bool) -> [RegSet; 3] {
    let mut sets = [RegSet::default(); 3];
    for inst in function.insts() {
        let operands = inst.operands.iter().filter(|operand| operand.is_def() || !only_written);
        for (first, dwords) in operands.filter_map(|operand| operand.physical()) {
            let indices = first.index()..Reg::PER_BANK.min(first.index() + u16::from(dwords));
            indices.for_each(|index| sets[first.bank() as usize].insert(index));
        }
    }
    sets
}

/// How many spilled SGPRs go to lanes of VGPRs, and how many go on to scratch.
#[derive(Clone, Copy)]
struct SgprSpills {
    in_lanes: u32,
    in_memory: u32,
}

impl SgprSpills {
    /// Lanes take a quarter of the VGPRs at most, since a spilled VGPR costs more than a wave's width of spilled SGPRs.
    fn new(function: &Function, budget: Budget) -> SgprSpills {
        let most = u32::from(budget.vgprs.min(Reg::PER_BANK) / 4).max(1) * u32::from(function.target.wave_size);
        let in_lanes = function.frame.spill_lanes.min(most);
        SgprSpills { in_lanes, in_memory: function.frame.spill_lanes - in_lanes }
    }

    /// Those that go to scratch pass through one more VGPR.
    fn lanes(self, function: &Function) -> u32 {
        self.in_lanes + if self.in_memory > 0 { function.target.wave_size.into() } else { 0 }
    }
}

/// The VGPRs that may hold lanes.
fn lane_candidates(function: &Function, among: RegSet) -> impl DoubleEndedIterator<Item = u16> {
    let among = among & !convention::agpr_gateway(function.target).iter().map(|reg| reg.index()).collect::<RegSet>();
    if function.frame.has_calls { among & convention::kept_by_calls(function, Bank::Vgpr) } else { among }.iter()
}

/// The VGPRs that the allocator must leave alone, so that there are enough lanes later. `sgprs` are those that it took.
pub fn lane_register_reserve(function: &Function, budget: Budget, sgprs: RegSet) -> RegSet {
    if function.is_kernel() && function.frame.spill_lanes == 0 {
        return RegSet::default();
    }
    let [named_sgprs, vgprs, _] = named(function, false);
    let saves = if function.is_kernel() { 0 } else { ((sgprs | named_sgprs) & callee_saved(Bank::Sgpr)).len() + 1 };
    let count = (SgprSpills::new(function, budget).lanes(function) + u32::from(saves))
        .div_ceil(function.target.wave_size.into());
    lane_candidates(function, RegSet::range(0..budget.vgprs) & !vgprs).rev().take(count as usize).collect()
}

fn choose_lane_registers(function: &Function, lanes: u32) -> Result<Vec<Reg>> {
    let count = lanes.div_ceil(function.target.wave_size.into()) as usize;
    let unused = if count == 0 { RegSet::default() } else { !named(function, false)[Bank::Vgpr as usize] };
    let registers: Vec<Reg> = lane_candidates(function, unused).take(count).map(Reg::vgpr).collect();
    if registers.len() < count {
        return Err(Error::limit(format!(
            "`{}` spills {lanes} SGPRs, and no VGPR is left to hold them",
            function.name
        )));
    }
    Ok(registers)
}

fn sgpr(register: Reg) -> Operand {
    Operand::phys(register, 1)
}

fn scalar(opcode: Opcode, result: Reg, sources: &[Operand]) -> Inst {
    let mut inst = Inst::new(opcode, &[sgpr(result).as_def()]);
    inst.operands.extend_from_slice(sources);
    inst
}

fn kernel_prologue(function: &Function, inputs: KernelInputs, out: &mut Vec<Inst>) {
    let has_stack = convention::has_stack_pointer(function);
    let wave_offset = sgpr(Reg::sgpr(
        u16::from(inputs.first_system_sgpr(function.target))
            + inputs.workgroup_id.iter().filter(|&&is_set| is_set).count() as u16,
    ));
    let mut add_wave_offset = |to: Reg, from: Reg| {
        out.push(scalar(Opcode::S_ADD_U32, to, &[sgpr(from), wave_offset]));
        out.push(scalar(Opcode::S_ADDC_U32, to.plus(1), &[sgpr(from.plus(1)), Operand::Imm(0)]));
    };
    if inputs.private_segment_buffer && (function.frame.bytes > 0 || has_stack) {
        add_wave_offset(SCRATCH_DESCRIPTOR, SCRATCH_DESCRIPTOR);
    }
    if inputs.flat_scratch_init {
        let given = Reg::sgpr(u16::from(inputs.pointer_sgprs()) - 2);
        add_wave_offset(
            if !function.target.has_feature(Feature::PooledSgprs) { given } else { Reg::FLAT_SCRATCH_LO },
            given,
        );
        for half in (0..2).filter(|_| !function.target.has_feature(Feature::PooledSgprs)) {
            out.push(Inst::new(
                Opcode::S_SETREG_B32,
                &[sgpr(given.plus(half)), Operand::Imm(FLAT_SCRATCH_REGISTER + i32::from(half))],
            ));
        }
    }
    if has_stack {
        let top = function.frame.bytes * convention::stack_scale(function.target);
        out.push(scalar(Opcode::S_MOV_B32, STACK_POINTER, &[Operand::Imm(top as i32)]));
    }
}

/// A lane of a VGPR, or an offset in the frame.
#[derive(Clone, Copy)]
pub enum SavePlace {
    Lane(Reg, u32),
    AllLanes(u32),
    ActiveLanes(u32),
}

pub struct Frame {
    target: Target,
    /// For each lane.
    bytes: u32,
    /// A kernel's frame starts at zero.
    base: Option<Reg>,
    spill_start: u32,
    /// Of the SGPRs that found no lane. Each dword holds a wave's width of them.
    overflow_start: u32,
    save_start: u32,
    lane_registers: Vec<Reg>,
    saved: Vec<Reg>,
    saved_sgprs: RegSet,
    spill_lanes: u32,
    first_save_lane: u32,
}

impl Frame {
    /// For allocated code. `None` for a kernel that needs none.
    pub fn plan(function: &Function, options: &Options) -> Result<Option<Frame>> {
        let frame = function.frame;
        let is_kernel = function.is_kernel();
        if is_kernel
            && frame.bytes + frame.spill_lanes + frame.spill_dwords == 0
            && !convention::has_frame_pointer(function)
        {
            return Ok(None);
        }
        let [sgprs, vgprs, agprs] = if is_kernel { Default::default() } else { named(function, true) };
        let to_save = |written: RegSet, bank: Bank| written & callee_saved(bank);
        let mut saved_sgprs = to_save(sgprs, Bank::Sgpr) & !RegSet::range(STACK_POINTER.0..FRAME_POINTER.0 + 1);
        if !is_kernel && convention::has_frame_pointer(function) {
            saved_sgprs.insert(FRAME_POINTER.0);
        }
        let spills = SgprSpills::new(function, Budget::new(function, options));
        let mut lane_registers =
            choose_lane_registers(function, spills.lanes(function) + u32::from(saved_sgprs.len()))?;
        lane_registers.extend(&function.whole_wave_registers);
        let saved_vgprs = to_save(vgprs, Bank::Vgpr).iter().map(Reg::vgpr);
        let saved: Vec<Reg> = saved_vgprs.chain(to_save(agprs, Bank::Agpr).iter().map(Reg::agpr)).collect();

        let spill_start = frame.bytes.next_multiple_of(4);
        let overflow_start = spill_start + 4 * frame.spill_dwords;
        let save_start = overflow_start + 4 * spills.in_memory.div_ceil(function.target.wave_size.into());
        let end = save_start + 4 * (saved.len() + if is_kernel { 0 } else { lane_registers.len() }) as u32;
        let bytes = end.next_multiple_of(if convention::has_frame_pointer(function) {
            convention::stack_alignment(function)
        } else {
            4
        });
        let target = function.target;
        if bytes > target.max_scratch_bytes() {
            return Err(Error::limit(format!("the stack frame of `{}` needs {bytes} bytes a lane", function.name)));
        }
        let base = (!is_kernel).then(|| convention::frame_register(function));
        Ok(Some(Frame {
            target,
            bytes,
            base,
            spill_start,
            overflow_start,
            save_start,
            lane_registers,
            saved,
            saved_sgprs,
            spill_lanes: spills.in_lanes,
            first_save_lane: spills.lanes(function),
        }))
    }

    fn lane(&self, lane: u32) -> (Reg, u32) {
        let lanes = u32::from(self.target.wave_size);
        (self.lane_registers[(lane / lanes) as usize], lane % lanes)
    }

    /// The VGPR and the lane of a spilled SGPR, unless it went on to scratch.
    pub fn lane_of_slot(&self, slot: u32) -> Option<(Reg, u32)> {
        (slot < self.spill_lanes).then(|| self.lane(slot))
    }

    /// Of a spilled vector register, in the frame.
    pub fn offset_of_slot(&self, slot: u32) -> u32 {
        self.spill_start + 4 * slot
    }

    /// The registers that a callee's prologue saves.
    pub fn saves(&self) -> impl Iterator<Item = (Reg, SavePlace)> {
        let in_lane = |(lane, index)| (Reg::sgpr(index), SavePlace::Lane(self.lane(lane).0, self.lane(lane).1));
        let in_memory = |(index, &register): (usize, &Reg)| {
            let kind = if index < self.lane_registers.len() { SavePlace::AllLanes } else { SavePlace::ActiveLanes };
            (register, kind(self.save_start + 4 * index as u32))
        };
        let vectors = self.lane_registers.iter().chain(&self.saved).enumerate().map(in_memory);
        (self.first_save_lane..).zip(self.saved_sgprs.iter()).map(in_lane).chain(vectors)
    }

    fn prologue(&self, bytes: u32, out: &mut Vec<Inst>) {
        self.transfer_lane_registers(true, out);
        for (lane, register) in (self.first_save_lane..).zip(self.saved_sgprs.iter()) {
            out.push(self.lane_access(sgpr(Reg::sgpr(register)), lane));
        }
        self.transfer_saved(true, out);
        if self.base == Some(FRAME_POINTER) {
            let size = Operand::Imm((bytes * convention::stack_scale(self.target)) as i32);
            out.push(scalar(Opcode::S_MOV_B32, FRAME_POINTER, &[sgpr(STACK_POINTER)]));
            out.push(scalar(Opcode::S_ADD_I32, STACK_POINTER, &[sgpr(STACK_POINTER), size]));
        }
    }

    fn epilogue(&self, out: &mut Vec<Inst>) {
        if self.base == Some(FRAME_POINTER) {
            out.push(scalar(Opcode::S_MOV_B32, STACK_POINTER, &[sgpr(FRAME_POINTER)]));
        }
        self.transfer_saved(false, out);
        for (lane, register) in (self.first_save_lane..).zip(self.saved_sgprs.iter()) {
            out.push(self.lane_access(sgpr(Reg::sgpr(register)).as_def(), lane));
        }
        self.transfer_lane_registers(false, out);
    }

    fn transfer_saved(&self, is_store: bool, out: &mut Vec<Inst>) {
        let start = self.save_start + 4 * self.lane_registers.len() as u32;
        for (offset, &register) in (start..).step_by(4).zip(&self.saved) {
            let register = Operand::phys(register, 1);
            self.scratch_access(if is_store { register } else { register.as_def() }, Some(STACK_POINTER), offset, out);
        }
    }

    /// Exec waits in VCC, which no call keeps.
    fn transfer_lane_registers(&self, is_store: bool, out: &mut Vec<Inst>) {
        if self.lane_registers.is_empty() {
            return;
        }
        let [held, exec] =
            [Reg::VCC_LO, Reg::EXEC_LO].map(|register| Operand::phys(register, self.target.mask_dwords()));
        let enable_all =
            if self.target.wave_size == 64 { Opcode::S_OR_SAVEEXEC_B64 } else { Opcode::S_OR_SAVEEXEC_B32 };
        out.push(Inst::new(enable_all, &[held.as_def(), Operand::Imm(-1)]));
        for (offset, &register) in (self.save_start..).step_by(4).zip(&self.lane_registers) {
            let register = Operand::phys(register, 1);
            self.scratch_access(if is_store { register } else { register.as_def() }, Some(STACK_POINTER), offset, out);
        }
        out.push(Inst::copy(exec, held));
    }

    /// Reads the lane into `register` if that is a definition, and otherwise writes it.
    fn lane_access(&self, register: Operand, lane: u32) -> Inst {
        let (vgpr, lane) = self.lane(lane);
        let (vgpr, lane) = (Operand::phys(vgpr, 1), Operand::Imm(lane as i32));
        match register.is_def() {
            true => Inst::new(Opcode::V_READLANE_B32, &[register, vgpr, lane]),
            false => Inst::new(Opcode::V_WRITELANE_B32, &[vgpr.as_def(), register, lane, vgpr]),
        }
    }

    fn expand_spill(&self, inst: Inst, out: &mut Vec<Inst>) {
        let (start, location) = (out.len(), inst.location);
        match (inst.opcode, &inst.operands[..]) {
            (Opcode::SI_SPILL_S32_SAVE | Opcode::SI_SPILL_S32_RESTORE, &[register, Operand::Imm(slot)]) => {
                match (slot as u32).checked_sub(self.spill_lanes) {
                    Some(slot) => self.sgpr_scratch_access(register, slot, out),
                    None => out.push(self.lane_access(register, slot as u32)),
                }
            }
            (Opcode::SI_SPILL_V32_SAVE | Opcode::SI_SPILL_V32_RESTORE, &[register, Operand::Imm(slot)]) => {
                let step = if self.target.has_feature(Feature::ArchitectedScratch) { register.dwords() } else { 1 };
                for first in (0..register.dwords()).step_by(step.into()) {
                    self.scratch_access(
                        register.part(first, step),
                        self.base,
                        self.offset_of_slot(slot as u32 + u32::from(first)),
                        out,
                    );
                }
            }
            _ => out.push(inst),
        }
        out[start..].iter_mut().for_each(|inst| inst.location = location);
    }

    /// Moves an SGPR through one lane of the spare VGPR, with that lane alone active. Exec waits in the lanes beside it.
    fn sgpr_scratch_access(&self, register: Operand, slot: u32, out: &mut Vec<Inst>) {
        let (lanes, halves) = (u32::from(self.target.wave_size), 0..u16::from(self.target.mask_dwords()));
        let lane_after = |distance: u16| self.spill_lanes + (slot + u32::from(distance)) % lanes;
        for half in halves.clone() {
            out.push(self.lane_access(sgpr(Reg::EXEC_LO.plus(half)), lane_after(1 + half)));
        }
        for half in halves.clone() {
            let bits = (1u64 << (slot % lanes) >> (32 * half)) as i32;
            out.push(scalar(Opcode::S_MOV_B32, Reg::EXEC_LO.plus(half), &[Operand::Imm(bits)]));
        }
        let spare = Operand::phys(self.lane_registers[(self.spill_lanes / lanes) as usize], 1);
        let offset = self.overflow_start + 4 * (slot / lanes);
        if register.is_def() {
            self.scratch_access(spare.as_def(), self.base, offset, out);
            out.push(self.lane_access(register, lane_after(0)));
        } else {
            out.push(self.lane_access(register, lane_after(0)));
            self.scratch_access(spare, self.base, offset, out);
        }
        out.extend(halves.map(|half| self.lane_access(sgpr(SCRATCH_SGPRS.plus(half)).as_def(), lane_after(1 + half))));
        let [exec, held] = [Reg::EXEC_LO, SCRATCH_SGPRS].map(|first| Operand::phys(first, self.target.mask_dwords()));
        out.push(Inst::copy(exec, held));
    }

    /// Loads `register` if it is a definition, and otherwise stores it.
    fn scratch_access(&self, register: Operand, mut base: Option<Reg>, mut offset: u32, out: &mut Vec<Inst>) {
        let is_agpr = register.physical().is_some_and(|(first, _)| first.bank() == Bank::Agpr);
        if let Some(gateway) = convention::agpr_gateway(self.target).filter(|_| is_agpr) {
            let gateway = Operand::phys(gateway, 1);
            out.extend((!register.is_def()).then(|| Inst::copy(gateway, register)));
            self.scratch_access(if register.is_def() { gateway.as_def() } else { gateway }, base, offset, out);
            return out.extend(register.is_def().then(|| Inst::copy(register, gateway)));
        }
        let is_architected = self.target.has_feature(Feature::ArchitectedScratch);
        let operations: [Operation; 4] = match (is_architected, register.is_def()) {
            (true, true) => [SCRATCH_LOAD_DWORD, SCRATCH_LOAD_DWORDX2, SCRATCH_LOAD_DWORDX3, SCRATCH_LOAD_DWORDX4],
            (true, false) => [SCRATCH_STORE_DWORD, SCRATCH_STORE_DWORDX2, SCRATCH_STORE_DWORDX3, SCRATCH_STORE_DWORDX4],
            (false, is_load) => [if is_load { BUFFER_LOAD_DWORD } else { BUFFER_STORE_DWORD }; 4],
        };
        let opcode = |form: Form| {
            self.target.opcode(operations[usize::from(register.dwords()) - 1], form).unwrap_or(Opcode::OPAQUE)
        };
        if !opcode(if is_architected { Form::St } else { Form::Offset })
            .offset_range(self.target)
            .contains(&(offset as i32))
        {
            let distance = Operand::Imm((std::mem::take(&mut offset) * convention::stack_scale(self.target)) as i32);
            match base.replace(SCRATCH_SGPRS) {
                None => out.push(scalar(Opcode::S_MOV_B32, SCRATCH_SGPRS, &[distance])),
                // A spill may stand between a compare and its use.
                Some(base) => out.extend([
                    scalar(Opcode::S_CSELECT_B32, SCRATCH_SGPRS.plus(1), &[Operand::Imm(1), Operand::Imm(0)]),
                    scalar(Opcode::S_ADD_I32, SCRATCH_SGPRS, &[sgpr(base), distance]),
                    Inst::new(Opcode::S_CMP_LG_U32, &[sgpr(SCRATCH_SGPRS.plus(1)), Operand::Imm(0)]),
                ]),
            }
        }
        let inst = match (is_architected, base) {
            (true, None) => Inst::new(opcode(Form::St), &[register]),
            (true, Some(base)) => Inst::new(opcode(Form::Saddr), &[register, sgpr(base)]),
            (false, _) => Inst::new(
                opcode(Form::Offset),
                &[register, Operand::phys(SCRATCH_DESCRIPTOR, 4), base.map_or(Operand::Imm(0), sgpr)],
            ),
        };
        out.push(
            inst.with_modifiers(Modifiers::NONE.with_offset(offset as i32)).with_access(Access::plain(Spaces::SCRATCH)),
        );
    }
}
