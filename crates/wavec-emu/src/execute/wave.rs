//! Waves and workgroups, and the state that they start in.

use wavec_isa::{Feature, Reg};

use crate::check::{Flights, HazardState, Padding, Progress, Shadow};
use crate::execute::meeting::Attendance;
use crate::execute::memory::{Lds, scratch_descriptor};
use crate::load::Dispatch;
use crate::source::Stopped;
use crate::state::SCRATCH_BASE;
use crate::state::global::Global;
use crate::state::registers::{EXEC, HIDDEN_CLUSTER, Mode, Registers};
use crate::state::segment::Segment;
use crate::timing::{Sample, Trace};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Running,
    AtBarrier,
    Ended,
}

pub struct Wave {
    /// As [`Workgroup::number`].
    pub workgroup: u64,
    pub index: usize,
    pub pc: u32,
    pub state: State,
    pub registers: Registers,
    pub shadow: Shadow,
    pub padding: Padding,
    pub flights: Flights,
    pub hazards: HazardState,
    /// Each lane's bytes, one lane after another.
    pub scratch: Segment,
    /// The address that its scratch is said to have, where the code sets that up itself.
    pub scratch_address: u64,
    pub trace: Trace,
    /// How many barriers it has arrived at, and how many it has passed.
    pub signalled: u32,
    pub passed: u32,
    /// The round of a global sync for whose end it waits.
    pub awaited: Option<u64>,
    pub(super) attendance: Attendance,
}

pub struct Workgroup {
    /// Its place in the launch: cluster after cluster, with x counting fastest.
    pub number: u64,
    pub id: [u32; 3],
    pub waves: Vec<Wave>,
    pub lds: Lds,
}

impl Workgroup {
    pub fn new(dispatch: &Dispatch, number: u64, sample: &Sample) -> Workgroup {
        let (sizes, [cluster, place]) = (dispatch.setup.cluster, dispatch.position_of(number));
        let id = std::array::from_fn(|axis| cluster[axis] * sizes[axis] + place[axis]);
        let count = dispatch.waves_in_workgroup();
        let waves = (0..count).map(|index| Wave::new(dispatch, number, index, sample.trace_for(number))).collect();
        Workgroup { number, id, waves, lds: Lds::new(dispatch, id) }
    }

    /// Lets waves through a barrier that all have reached. One that has ended holds nobody back.
    pub fn release(&mut self) {
        let living = self.waves.iter().filter(|wave| wave.state != State::Ended);
        let reached = living.map(|wave| wave.signalled).min().unwrap_or(0);
        for wave in self.waves.iter_mut().filter(|wave| wave.state == State::AtBarrier && wave.passed < reached) {
            (wave.state, wave.passed) = (State::Running, wave.passed + 1);
        }
    }
}

impl Wave {
    pub fn stopped<'a>(&'a self, dispatch: &'a Dispatch<'a>, memory: &'a Global, lds: &'a Lds) -> Stopped<'a> {
        Stopped {
            dispatch,
            memory,
            wave: self.index,
            registers: &self.registers,
            scratch: &self.scratch,
            lds: &lds.segment,
        }
    }

    fn new(dispatch: &Dispatch, workgroup: u64, index: usize, trace: Trace) -> Wave {
        let (descriptor, allocation) = (&dispatch.kernel.descriptor, &dispatch.program.allocation);
        let (lanes, rows) = (usize::from(allocation.target.wave_size), allocation.vgprs + allocation.agprs);
        let fields = [
            descriptor.round_mode_32,
            descriptor.round_mode_16_64,
            descriptor.denorm_mode_32,
            descriptor.denorm_mode_16_64,
        ];
        let switches = [
            (descriptor.dx10_clamp || !allocation.target.has_feature(Feature::IeeeModeBits), Mode::DX10_CLAMP),
            (descriptor.ieee_mode, Mode::IEEE),
            (descriptor.fp16_overflow, Mode::FP16_OVERFLOW),
        ];
        let mode = fields.iter().rfold(0, |mode, &field| mode << 2 | u32::from(field))
            | switches.iter().map(|&(on, bit)| u32::from(on) * bit).sum::<u32>();
        let scratch_bytes = dispatch.setup.scratch_bytes as usize * lanes;
        let mut wave = Wave {
            workgroup,
            attendance: Attendance::default(),
            index,
            pc: dispatch.first_pc(),
            state: State::Running,
            registers: Registers::new(rows, lanes, Mode(mode)),
            shadow: Shadow::new(rows, dispatch.launch.checks.uninitialised, dispatch.races.is_replay()),
            padding: Padding::default(),
            flights: Flights::new(allocation.target),
            hazards: HazardState::default(),
            scratch: Segment::new(scratch_bytes, dispatch.races.is_replay()),
            scratch_address: SCRATCH_BASE + ((index + 1) * scratch_bytes.next_multiple_of(1024)) as u64,
            trace,
            signalled: 0,
            passed: 0,
            awaited: None,
        };
        wave.set_up_scalars(dispatch);
        wave.set_up_lanes(dispatch);
        wave
    }

    #[inline]
    pub fn progress(&self) -> Progress<'_> {
        Progress {
            wave: self.index,
            pc: self.pc,
            signalled: self.signalled,
            passed: self.passed,
            has_ended: self.state == State::Ended,
            flights: &self.flights,
        }
    }

    pub fn define(&mut self, index: usize, value: u32) {
        self.registers.scalar[index] = value;
        self.shadow.status[index].undefined = 0;
    }

    fn set_up_cluster(&mut self, dispatch: &Dispatch, [x, y, z]: [u32; 3]) {
        let ([width, height, depth], size) = (dispatch.setup.cluster, dispatch.cluster_size());
        self.registers.scalar[HIDDEN_CLUSTER] = 0;
        if size > 1 {
            let fields = [x, y, z, width - 1, height - 1, depth - 1, size - 1];
            self.define(Reg::ttmp(6).0.into(), fields.iter().rfold(0, |all, field| all << 4 | field));
            self.registers.scalar[HIDDEN_CLUSTER] = 1 << 6 | ((self.workgroup % u64::from(size)) as u32) << 21;
        }
    }

    fn set_up_scalars(&mut self, dispatch: &Dispatch) {
        // Without clusters, a workgroup is one by itself.
        let [workgroup, place] = dispatch.position_of(self.workgroup);
        self.set_up_cluster(dispatch, place);
        let (descriptor, target) = (&dispatch.kernel.descriptor, dispatch.kernel.target);
        let user = descriptor.user_sgprs;
        let pair = |value: u64| [value as u32, (value >> 32) as u32];
        let mut values: Vec<u32> = Vec::new();
        if user.private_segment_buffer {
            values.extend(scratch_descriptor(target));
        }
        let pointers = [
            (user.dispatch_ptr, dispatch.setup.packet_address),
            (user.queue_ptr, dispatch.setup.queue_address),
            (user.kernarg_segment_ptr, dispatch.setup.kernarg_address),
            (user.dispatch_id, 0),
            (user.flat_scratch_init, SCRATCH_BASE),
        ];
        values.extend(pointers.into_iter().filter(|pointer| pointer.0).flat_map(|pointer| pair(pointer.1)));
        values.extend(user.private_segment_size.then_some(dispatch.setup.scratch_bytes));
        let arguments = dispatch.setup.kernarg.as_chunks().0.iter().skip(user.preload_offset.into());
        values.extend(arguments.take(user.preload_length.into()).map(|&bytes| u32::from_le_bytes(bytes)));
        values
            .iter()
            .take(descriptor.first_system_sgpr().into())
            .enumerate()
            .for_each(|(index, &value)| self.define(index, value));

        values.clear();
        if target.has_feature(Feature::ArchitectedIds) {
            let ids = [(7, workgroup[1] | workgroup[2] << 16), (8, (self.index as u32) << 25), (9, workgroup[0])];
            ids.into_iter().for_each(|(ttmp, value)| self.define(Reg::ttmp(ttmp).0.into(), value));
        } else {
            values.extend((0..3).filter(|&axis| descriptor.workgroup_id[axis]).map(|axis| workgroup[axis]));
        }
        let info = u32::from(self.index == 0) << 31 | (self.index as u32) << 20 | dispatch.waves_in_workgroup() as u32;
        values.extend(descriptor.workgroup_info.then_some(info));
        if descriptor.enable_private_segment && !target.has_feature(Feature::ArchitectedScratch) {
            values.push((self.scratch_address - SCRATCH_BASE) as u32);
        }
        (usize::from(descriptor.first_system_sgpr())..)
            .zip(values)
            .for_each(|(index, value)| self.define(index, value));
    }

    fn set_up_lanes(&mut self, dispatch: &Dispatch) {
        let ([x, y, z], lanes) = (dispatch.launch.block, self.registers.lanes);
        let first = self.index * lanes;
        let count = lanes.min((x * y * z) as usize - first);
        let exec = u64::MAX >> (64 - count);
        self.define(EXEC, exec as u32);
        self.define(EXEC + 1, (exec >> 32) as u32);
        let packed = dispatch.kernel.target.has_feature(Feature::PackedWorkitemIds);
        let axes = usize::from(dispatch.kernel.descriptor.workitem_id.min(2)) + 1;
        let mut ids = [first as u32 % x, first as u32 / x % y, first as u32 / x / y];
        for lane in 0..count {
            match packed {
                true => self.registers.vector[0][lane] = (0..axes).map(|axis| ids[axis] << (10 * axis)).sum(),
                false => (0..axes).for_each(|axis| self.registers.vector[axis][lane] = ids[axis]),
            }
            ids = match ids {
                [i, j, k] if i + 1 < x => [i + 1, j, k],
                [_, j, k] if j + 1 < y => [0, j + 1, k],
                [_, _, k] => [0, 0, k + 1],
            };
        }
        self.shadow.define_lanes(0, if packed { 1 } else { axes }, exec);
    }
}
