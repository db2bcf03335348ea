//! Interleaves waves, shares workgroups among threads, and notices when nothing can make progress.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use crate::execute::{Code, Pause, State, Stepper, Workgroup};
use crate::fault::{Error, Fault, FaultKind, Stop};
use crate::host::Host;
use crate::launch::Launch;
use crate::load::Dispatch;
use crate::report::Report;
use crate::state::barriers::Barrier;
use crate::state::registers::SCC;
use crate::timing::{self, Sample, Trace};

/// Workgroups that a thread interleaves. Few keep the host's caches warm; more are let in if these wait for them.
const USUAL_RESIDENTS: usize = 4;
/// A wave runs for up to this many instructions in one turn.
const LONGEST_TURN: u32 = 512;
/// After this many instructions that change no memory, the waves are examined for endless loops.
const PATIENCE: u64 = 1 << 16;
/// The longest endless loop that is recognised, in instructions.
const LONGEST_CYCLE: u32 = 1 << 12;

/// What the threads share.
struct Board {
    threads: usize,
    next_workgroup: AtomicU64,
    instructions: AtomicU64,
    failed: AtomicBool,
    /// Rises whenever memory changes.
    version: AtomicU64,
    /// For each thread, the version at which it found all its waves stuck; `u64::MAX` once it has finished.
    stuck_at: Mutex<Vec<u64>>,
}

struct Worker<'a> {
    index: usize,
    board: &'a Board,
    stepper: Stepper<'a>,
    host: &'a Host<'a>,
    random: fastrand::Rng,
    residents: Vec<Workgroup>,
    room: usize,
    sample: &'a Sample,
    /// Of the waves of each sampled workgroup that has ended, with its number.
    traces: Vec<(u64, Vec<Trace>)>,
}

pub fn run(dispatch: &Dispatch, code: &Code, host: &Host) -> Result<Report, Error> {
    let threads = (dispatch.launch.threads as u64).clamp(1, dispatch.workgroups()) as usize;
    let board = Board {
        threads,
        next_workgroup: AtomicU64::new(0),
        instructions: AtomicU64::new(0),
        failed: AtomicBool::new(false),
        version: AtomicU64::new(1),
        stuck_at: Mutex::new(vec![0; threads]),
    };
    let sample = Sample::of(dispatch);
    let room = if dispatch.launch.is_cooperative {
        (dispatch.workgroups() as usize).div_ceil(threads)
    } else {
        USUAL_RESIDENTS.max(dispatch.cluster_size() as usize)
    };
    // No thread takes more than its share at the start.
    let room = room.min(dispatch.workgroups().div_ceil(threads as u64) as usize);
    let work = |index: usize| {
        let mut worker = Worker {
            index,
            board: &board,
            stepper: Stepper::new(dispatch, code),
            host,
            random: fastrand::Rng::with_seed(dispatch.launch.seed ^ (index as u64) << 32),
            residents: Vec::new(),
            room,
            sample: &sample,
            traces: Vec::new(),
        };
        let outcome = worker.run();
        board.failed.fetch_or(outcome.is_err(), SeqCst);
        worker.all_stuck_at(u64::MAX);
        outcome.map(|()| worker)
    };
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|index| scope.spawn(move || work(index))).collect();
        let first = work(0);
        let joined =
            others.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        std::iter::once(first).chain(joined).collect()
    });
    let (mut report, mut traces) = (Report::default(), Vec::new());
    for outcome in outcomes {
        let worker = outcome?;
        report.instructions += worker.stepper.instructions;
        for (pc, count) in worker.stepper.profile {
            report.profile.entry(pc.into()).or_default().instructions += count;
        }
        traces.extend(worker.traces);
        code.keep_automaton(worker.stepper.hazards);
    }
    report.waves = dispatch.workgroups() * dispatch.waves_in_workgroup() as u64;
    if dispatch.launch.is_timed {
        traces.sort_unstable_by_key(|(number, _)| *number);
        let workgroups: Vec<_> = traces.into_iter().map(|(_, waves)| waves).collect();
        timing::model(dispatch, code.reached(), &workgroups, &mut report);
    }
    Ok(report)
}

impl Worker<'_> {
    fn run(&mut self) -> Result<(), Error> {
        let dispatch = self.stepper.dispatch;
        let (mut quiet_since, mut patience) = (0, PATIENCE);
        while !self.board.failed.load(SeqCst) {
            self.admit();
            if self.residents.is_empty() {
                break;
            }
            let group = self.random.usize(..self.residents.len());
            let waves = &self.residents[group].waves;
            let first = self.random.usize(..waves.len());
            let runnable = (0..waves.len())
                .map(|step| (first + step) % waves.len())
                .find(|&wave| waves[wave].state == State::Running);
            let Some(wave) = runnable else {
                let wave = waves.iter().position(|wave| wave.state == State::AtBarrier).unwrap_or(0);
                let message = "every wave of the workgroup waits at a barrier that not all have signalled";
                return Err(self.fault(*Stop::new(FaultKind::Deadlock, message), group, wave));
            };
            let (before, budget) = (self.stepper.instructions, self.random.u32(1..=LONGEST_TURN));
            self.turn(group, wave, budget)?;
            let executed = self.stepper.instructions - before;
            if self.board.instructions.fetch_add(executed, SeqCst) + executed > dispatch.launch.step_limit {
                let message = format!("the waves have executed more than {} instructions", dispatch.launch.step_limit);
                return Err(self.fault(*Stop::new(FaultKind::StepLimit, message), group, wave));
            }
            self.retire_if_ended(group);
            if std::mem::take(&mut self.stepper.changed) {
                self.board.version.fetch_add(1, SeqCst);
                (quiet_since, patience) = (self.stepper.instructions, PATIENCE);
            } else if self.stepper.instructions - quiet_since > patience {
                // Backing off keeps the examinations a small part of a long computation.
                patience *= if self.examine()? { 1 } else { 4 };
                quiet_since = self.stepper.instructions;
                // The examination runs waves too, and may have taken one to its end.
                (0..self.residents.len()).rev().for_each(|group| self.retire_if_ended(group));
            }
        }
        Ok(())
    }

    fn retire_if_ended(&mut self, group: usize) {
        if self.residents[group].waves.iter().all(|wave| wave.state == State::Ended) {
            let Workgroup { number, waves, .. } = self.residents.swap_remove(group);
            if self.sample.contains(number) {
                self.traces.push((number, waves.into_iter().map(|wave| wave.trace).collect()));
            }
            self.stepper.dispatch.with_cluster_barrier(number, Barrier::leave);
            self.stepper.dispatch.observer.workgroup_finished();
        }
    }

    fn admit(&mut self) {
        let dispatch = self.stepper.dispatch;
        while self.residents.len() < self.room && self.board.next_workgroup.load(SeqCst) < dispatch.workgroups() {
            let number = self.board.next_workgroup.fetch_add(1, SeqCst);
            self.residents
                .extend((number < dispatch.workgroups()).then(|| Workgroup::new(dispatch, number, self.sample)));
        }
    }

    fn turn(&mut self, group: usize, index: usize, budget: u32) -> Result<(), Error> {
        let workgroup = &mut self.residents[group];
        let pause = self.stepper.run(&mut workgroup.waves[index], &mut workgroup.lds, workgroup.id, budget);
        let pause = match pause.and_then(|pause| self.host.serve().map(|has_answered| (pause, has_answered))) {
            Ok((pause, has_answered)) => {
                self.stepper.changed |= has_answered;
                pause
            }
            Err(stop) => return Err(self.fault(*stop, group, index)),
        };
        if pause == Pause::Yield {
            return Ok(());
        }
        let latest = workgroup.waves.iter().map(|wave| wave.signalled).max();
        let wave = &mut workgroup.waves[index];
        match pause {
            Pause::Barrier { signal: true, tells_first } => {
                if tells_first {
                    wave.define(SCC, (latest == Some(wave.signalled)).into());
                }
                wave.signalled += 1;
                workgroup.lds.history.publish(wave.progress());
            }
            Pause::End => {
                workgroup.lds.history.publish(wave.progress());
                self.stepper.changed = true;
            }
            _ => {}
        }
        workgroup.release();
        Ok(())
    }

    /// Whether the wave comes back to the state that it is in, so that only a store by another can free it.
    fn spins(&mut self, group: usize, index: usize) -> Result<bool, Error> {
        let wave = &self.residents[group].waves[index];
        let (pc, scalar, vector) = (wave.pc, wave.registers.scalar, wave.registers.vector.clone());
        for _ in 0..LONGEST_CYCLE {
            self.turn(group, index, 1)?;
            let wave = &self.residents[group].waves[index];
            if wave.state != State::Running || self.stepper.changed {
                break;
            } else if wave.pc == pc && wave.registers.scalar == scalar && wave.registers.vector == vector {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether all this thread's waves are stuck. It is a deadlock if no other workgroup can come to their help.
    fn examine(&mut self) -> Result<bool, Error> {
        let (dispatch, version) = (self.stepper.dispatch, self.board.version.load(SeqCst));
        let mut spinner = None;
        for group in 0..self.residents.len() {
            for wave in 0..dispatch.waves_in_workgroup() {
                if self.residents[group].waves[wave].state == State::Running {
                    if !self.spins(group, wave)? {
                        return Ok(false);
                    }
                    spinner = spinner.or(Some((group, wave)));
                }
            }
        }
        let has_room =
            2 * self.room * dispatch.waves_in_workgroup() * self.board.threads <= Launch::MOST_RESIDENT_WAVES;
        if has_room && self.board.next_workgroup.load(SeqCst) < dispatch.workgroups() {
            self.room *= 2;
        } else if let Some((group, wave)) = spinner
            && dispatch.launch.checks.deadlock
            && self.all_stuck_at(version)
        {
            let message = "every wave is at a barrier, or in a loop that changes nothing";
            return Err(self.fault(*Stop::new(FaultKind::Deadlock, message), group, wave));
        }
        Ok(true)
    }

    /// Records that this thread is stuck, and tells whether all are.
    fn all_stuck_at(&self, version: u64) -> bool {
        let mut stuck_at = self.board.stuck_at.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        stuck_at[self.index] = version;
        stuck_at.iter().all(|&each| each >= self.board.version.load(SeqCst))
    }

    fn fault(&self, stop: Stop, group: usize, wave: usize) -> Error {
        let (program, workgroup) = (self.stepper.dispatch.program, &self.residents[group]);
        let Stop { kind, message, lane, earlier } = stop;
        let faulty = &workgroup.waves[wave];
        // A wave at a barrier has moved past it; every barrier instruction is one dword.
        let site = program.site(faulty.pc - if faulty.state == State::Running { 0 } else { 4 });
        let earlier = earlier.map(|pc| program.site(pc));
        let dispatch = self.stepper.dispatch;
        let memory = dispatch.memory();
        let stopped = faulty.stopped(dispatch, &memory, &workgroup.lds);
        let backtrace = self.stepper.watcher.backtrace(stopped, lane, site.address);
        Error::Fault(Box::new(Fault { kind, message, site, earlier, workgroup: workgroup.id, wave, lane, backtrace }))
    }
}
