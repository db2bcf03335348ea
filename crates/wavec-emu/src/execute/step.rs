//! Executes one wave for a while.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use wavec_isa::OpFlags;

use crate::check::{Hazards, Queues, trap_fault};
use crate::execute::alu::{Alu, Reach, is_compare};
use crate::execute::banks::Banks;
use crate::execute::code::Code;
use crate::execute::control::Control;
use crate::execute::memory::{Lds, Port};
use crate::execute::op::{Action, Op};
use crate::execute::stretch::Stretch;
use crate::execute::wave::{State, Wave};
use crate::fault::{FaultKind, Outcome, Stop};
use crate::load::Dispatch;
use crate::source::Watcher;
use crate::state::global::Global;
use crate::state::registers::{M0, Mode, SCALARS, SCC, lanes_in};
use crate::timing::Effect;

/// What one thread keeps while it runs waves.
pub struct Stepper<'a> {
    pub dispatch: &'a Dispatch<'a>,
    code: &'a Code,
    pub instructions: u64,
    /// Some store has changed memory.
    pub changed: bool,
    /// How often each instruction was executed, if the launch asks for a profile.
    pub profile: FxHashMap<u32, u64>,
    pub hazards: Hazards,
    pub watcher: Watcher,
}

/// Why a wave stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    /// It can go on.
    Yield,
    Barrier {
        signal: bool,
        tells_first: bool,
    },
    End,
}

impl<'a> Stepper<'a> {
    pub fn new(dispatch: &'a Dispatch<'a>, code: &'a Code) -> Stepper<'a> {
        let hazards = code.take_automaton(dispatch.program);
        let (profile, watcher) = Default::default();
        Stepper { dispatch, code, instructions: 0, changed: false, profile, hazards, watcher }
    }

    /// Executes about `budget` instructions, or just one if that is all of it. After a fault the wave's `pc` is that of the instruction.
    pub fn run(&mut self, wave: &mut Wave, lds: &mut Lds, workgroup: [u32; 3], budget: u32) -> Outcome<Pause> {
        let (program, launch, code) = (self.dispatch.program, self.dispatch.launch, self.code);
        let memory = &*self.dispatch.memory();
        let is_watched = launch.trace || launch.profile;
        let has_breakpoints = !launch.breakpoints.addresses.is_empty();
        // So many instructions are still to be looked at one by one.
        let mut singly = if is_watched || has_breakpoints || budget == 1 { u32::MAX } else { 0 };
        let (end, banks) = (self.instructions + u64::from(budget), Banks::mask(program.allocation.target));
        while self.instructions < end {
            if has_breakpoints {
                self.watcher.check_breakpoints(wave.stopped(self.dispatch, memory, lds), workgroup, wave.pc);
            }
            let pc = wave.pc;
            let mut op = code.op(pc, banks.of(wave.registers.mode), program)?;
            if singly > 0 {
                singly -= 1;
            } else if let Some(stretch) = code.stretch(op, pc, program) {
                if stretch.suits(wave) && (!launch.checks.hazards || self.pass_hazards(stretch, op.banks, wave)) {
                    stretch.run(wave);
                    self.instructions += u64::from(stretch.instructions);
                    continue;
                }
                singly = stretch.instructions - 1;
            }
            if launch.checks.hazards {
                wave.hazards = self.hazards.after(wave.hazards, pc, &op.decoded)?;
            }
            let indexed;
            if matches!(op.action, Action::Relative)
                || (wave.registers.mode.has(Mode::INDEXING) && op.decoded.instruction.opcode.is(OpFlags::VALU))
            {
                // Index mode leaves the other bits of M0 as they were.
                let bits = if matches!(op.action, Action::Relative) { u32::MAX } else { 0xf0ff };
                wave.shadow.require_bits(M0, bits, "a register index", &program.allocation)?;
                indexed = Box::new(op.indexed(wave.registers.scalar[M0], program)?);
                op = &indexed;
            }
            let pause = self.execute(op, wave, lds, memory)?;
            self.instructions += 1;
            wave.trace.executed += 1;
            if is_watched {
                self.watch(op, wave, workgroup, pc);
            }
            if let Some(pause) = pause {
                return Ok(pause);
            }
        }
        Ok(Pause::Yield)
    }

    /// Follows the rules to the end of the stretch, unless it breaks one.
    #[inline(always)]
    fn pass_hazards(&mut self, stretch: &Stretch, banks: Banks, wave: &mut Wave) -> bool {
        let (code, program) = (self.code, self.dispatch.program);
        let fetch = |pc: u32| code.op(pc, banks, program).map(|op| &op.decoded);
        self.hazards.after_all(wave.hazards, wave.pc..stretch.next_pc, fetch).map(|state| wave.hazards = state).is_ok()
    }

    #[inline(always)]
    fn execute(&mut self, op: &Op, wave: &mut Wave, lds: &mut Lds, memory: &Global) -> Outcome<Option<Pause>> {
        let (allocation, checks) = (&self.dispatch.program.allocation, self.dispatch.launch.checks);
        let (mut pending, mut in_scalars, mut in_vectors) = (0, 0, 0);
        for touch in &op.decoded.uses {
            let status = &wave.shadow.status[usize::from(touch.slot)];
            let is_vector = u64::from(usize::from(touch.slot) >= SCALARS).wrapping_neg();
            pending |= status.pending & touch.halves;
            in_scalars |= status.undefined & !is_vector;
            in_vectors |= status.undefined & is_vector;
        }
        for touch in &op.decoded.defs {
            pending |= wave.shadow.status[usize::from(touch.slot)].pending & touch.halves;
        }
        if pending != 0 && checks.waits {
            wave.flights.check(&op.decoded, op.queues, allocation)?;
        }
        let (mut next, mut pause, mut queues) = (op.decoded.next_pc, None, op.queues);
        match &op.action {
            Action::Alu(alu) => self.compute(op, alu, wave, [in_scalars, in_vectors])?,
            Action::Memory(access) => {
                let mut port =
                    Port { dispatch: self.dispatch, memory, wave, lds, changed: false, spaces: Queues::NONE };
                access.execute(&mut port)?;
                self.changed |= port.changed;
                queues = queues.narrowed(port.spaces);
            }
            Action::Control(control) => {
                if in_scalars != 0 {
                    match *control {
                        Control::Branch { condition, .. } => {
                            wave.shadow.require_for_branch(condition, &wave.registers, allocation)?
                        }
                        Control::Jump { address, .. } => {
                            wave.shadow.require_uniform(address, "a branch", allocation)?
                        }
                        _ => {}
                    }
                }
                pause = self.steer(op, *control, wave, lds, &mut next)?;
                if let Effect::Branch { target } = op.effect() {
                    wave.trace.note_branch(wave.pc, next, target);
                }
            }
            Action::Relative => {}
        }
        if queues != Queues::NONE {
            wave.flights.start(&op.decoded, queues, wave.pc, &mut wave.shadow.status, allocation.target);
        }
        wave.pc = next;
        Ok(pause)
    }

    /// `undefined` is for the scalar and the vector sources.
    #[inline(always)]
    fn compute(&self, op: &Op, alu: &Alu, wave: &mut Wave, undefined: [u64; 2]) -> Outcome {
        let registers = &mut wave.registers;
        if registers.mode.has(alu.unsupported_modes) {
            return Err(Stop::new(FaultKind::Unsupported, "the emulator rounds this operation only to nearest"));
        }
        let (exec, all) = (registers.exec(), registers.all_lanes());
        let read = if alu.reach == Reach::OwnLane { exec } else { all };
        let status = &mut wave.shadow.status;
        let keeps_undefined = alu.merges
            && op.decoded.defs.iter().any(|touch| match usize::from(touch.slot) {
                slot @ SCALARS.. => status[slot].undefined & read != 0,
                slot => status[slot].undefined != 0,
            });
        if undefined[0] | undefined[1] & read != 0 || keeps_undefined {
            let compares = is_compare(op.decoded.instruction.opcode.operation());
            return wave.shadow.execute(&op.decoded, &*alu.run, compares, registers, &self.dispatch.program.allocation);
        }
        (alu.run)(registers);
        let written = if alu.reach == Reach::WholeWave { all } else { exec };
        for touch in &op.decoded.defs {
            let slot = usize::from(touch.slot);
            status[slot].undefined &= if slot < SCALARS { 0 } else { !written };
        }
        Ok(())
    }

    fn steer(
        &mut self,
        op: &Op,
        control: Control,
        wave: &mut Wave,
        lds: &mut Lds,
        next: &mut u32,
    ) -> Outcome<Option<Pause>> {
        let program = self.dispatch.program;
        let mut leave = |wave: &mut Wave, target: u32, link: Option<usize>| {
            if let Some(index) = link {
                let address = program.base + u64::from(op.decoded.next_pc);
                wave.define(index, address as u32);
                wave.define(index + 1, (address >> 32) as u32);
            }
            *next = target;
        };
        match control {
            Control::Nothing => {}
            Control::Branch { condition, when, target, link } => {
                if (condition.read(&wave.registers) & 1 != 0) == when {
                    leave(wave, target, link);
                }
            }
            Control::Jump { address, link } => {
                let target = program.pc_of(address.read(&wave.registers))?;
                leave(wave, target, link);
            }
            Control::Wait(waits) => wave.flights.wait(waits, &mut wave.shadow.status),
            Control::WaitForCopies(copier, left) => wave.flights.wait_for_copies(copier, left),
            Control::Meeting(meeting) if meeting.attend(wave, lds, self.dispatch)? => self.changed = true,
            Control::Meeting(_) => {
                *next = wave.pc;
                return Ok(Some(Pause::Yield));
            }
            Control::Barrier { signal, wait, tells_first } => {
                if wait {
                    wave.state = State::AtBarrier;
                }
                if tells_first {
                    wave.define(SCC, 0);
                }
                return Ok(Some(Pause::Barrier { signal, tells_first }));
            }
            Control::Clock { result, first, dwords } => {
                // Cycles are modelled after the run, so a wave's clock counts its turns.
                let now = wave.trace.executed * u64::from(program.allocation.target.description().rates.turn);
                (0..dwords).for_each(|at| wave.define(result + at, (now >> (32 * (first + at))) as u32));
            }
            Control::GlobalSync { offset, row } => {
                wave.shadow.require_scalar(M0, "a resource's number", &program.allocation)?;
                let (resource, lane) =
                    ((wave.registers.scalar[M0] >> 16) + offset, wave.registers.exec().trailing_zeros());
                let (count, before) =
                    (row.map_or(0, |row| wave.registers.vector[row][lane as usize % 64]), wave.awaited);
                wave.awaited = self.dispatch.global_sync.execute(
                    op.decoded.instruction.opcode.operation(),
                    resource,
                    count,
                    before,
                );
                self.changed |= before.is_none() || wave.awaited.is_none();
                if wave.awaited.is_some() {
                    *next = wave.pc;
                    return Ok(Some(Pause::Yield));
                }
            }
            Control::Sleep => return Ok(Some(Pause::Yield)),
            Control::Trap => {
                return Err(trap_fault(&op.decoded, program.allocation.target, |pc| program.instruction(pc)));
            }
            Control::End => {
                if let Some((stop, pc)) = wave.padding.unexplained() {
                    wave.pc = pc;
                    return Err(stop);
                }
                wave.state = State::Ended;
                return Ok(Some(Pause::End));
            }
        }
        Ok(None)
    }

    #[cold]
    fn watch(&mut self, op: &Op, wave: &Wave, [x, y, z]: [u32; 3], pc: u32) {
        let (launch, allocation) = (self.dispatch.launch, &self.dispatch.program.allocation);
        if launch.profile {
            *self.profile.entry(pc).or_default() += 1;
        }
        if !launch.trace {
            return;
        }
        let assembly = op.decoded.instruction.display(allocation.target).to_string();
        let mut line = format!("{x},{y},{z} w{} {pc:#x}: {assembly:<56}", wave.index);
        for slot in op.decoded.defs.iter().map(|touch| usize::from(touch.slot)) {
            let values: Vec<u32> = match slot.checked_sub(SCALARS) {
                Some(row) => lanes_in(wave.registers.exec()).map(|lane| wave.registers.vector[row][lane]).collect(),
                None => vec![wave.registers.scalar[slot]],
            };
            let shown = if values.iter().all(|value| *value == values[0]) { values.len().min(1) } else { values.len() };
            let values: Vec<String> = values[..shown].iter().map(|value| format!("{value:x}")).collect();
            write!(line, " {}={}", allocation.name(slot), values.join(",")).ok();
        }
        self.dispatch.observer.trace(line.trim_end());
    }
}
