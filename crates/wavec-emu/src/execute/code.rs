//! The code of a kernel, made ready to execute as it is first reached. It serves all threads, and later launches.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::banks::Banks;
use super::op::Op;
use super::stretch::Stretch;
use crate::check::Hazards;
use crate::fault::{FaultKind, Outcome, Stop};
use crate::load::Program;
use crate::timing::Reached;

/// A kernel reaches little of a large module's text.
const PAGE_DWORDS: usize = 256;

type Page = [OnceLock<Box<Op>>; PAGE_DWORDS];

pub struct Code {
    start: usize,
    dwords: usize,
    pages: Vec<OnceLock<Box<Page>>>,
    /// What threads that have ended learnt of the paths through it.
    automata: Mutex<Vec<Hazards>>,
}

impl Code {
    pub fn new(program: &Program) -> Code {
        let (start, dwords) = (program.text.start, program.text.len() / 4);
        let pages = (0..dwords.div_ceil(PAGE_DWORDS)).map(|_| OnceLock::new()).collect();
        Code { start, dwords, pages, automata: Mutex::default() }
    }

    #[inline]
    pub(super) fn op(&self, pc: u32, banks: Banks, program: &Program) -> Outcome<&Op> {
        let index = (pc as usize).wrapping_sub(self.start) / 4;
        let page = self.pages.get(index / PAGE_DWORDS).and_then(OnceLock::get);
        match page.and_then(|page| page[index % PAGE_DWORDS].get()) {
            Some(op) if op.banks == banks => Ok(op),
            _ => self.prepare(pc, index, banks, program),
        }
    }

    /// `op` is at `pc`. What follows it is prepared too, since the wave must come to it.
    #[inline]
    pub(super) fn stretch<'a>(&'a self, op: &'a Op, pc: u32, program: &Program) -> Option<&'a Stretch> {
        op.stretch.get_or_init(|| Stretch::new(op, pc, |pc| self.op(pc, op.banks, program).ok())).as_ref()
    }

    #[cold]
    fn prepare(&self, pc: u32, index: usize, banks: Banks, program: &Program) -> Outcome<&Op> {
        if index >= self.dwords {
            return Err(Stop::new(FaultKind::OutOfBounds, "the wave has run off the code"));
        }
        let (instruction, next_pc) = program.decode(pc)?;
        let instruction = banks.apply(instruction);
        let op = Op { banks, ..Op::new(instruction, next_pc, program)? };
        let page = self.pages[index / PAGE_DWORDS].get_or_init(|| Box::new([const { OnceLock::new() }; PAGE_DWORDS]));
        let op = page[index % PAGE_DWORDS].get_or_init(|| Box::new(op));
        if op.decoded.instruction != instruction {
            let message = "the emulator does not model an instruction that names other banks of VGPRs on another path";
            return Err(Stop::new(FaultKind::Unsupported, message));
        }
        Ok(op)
    }

    /// The instructions that some wave has come to, in the order of their addresses.
    pub fn reached(&self) -> impl Iterator<Item = Reached<'_>> {
        let pages = (self.start as u32..).step_by(4 * PAGE_DWORDS).zip(&self.pages);
        let slots = pages.filter_map(|(pc, page)| Some((pc..).step_by(4).zip(page.get()?.iter()))).flatten();
        let ops = slots.filter_map(|(pc, slot)| Some((pc, slot.get()?)));
        ops.map(|(pc, op)| Reached { pc, decoded: &op.decoded, queues: op.queues, effect: op.effect() })
    }

    pub fn take_automaton(&self, program: &Program) -> Hazards {
        let kept = self.automata.lock().unwrap_or_else(PoisonError::into_inner).pop();
        kept.unwrap_or_else(|| Hazards::new(&program.allocation))
    }

    pub fn keep_automaton(&self, hazards: Hazards) {
        self.automata.lock().unwrap_or_else(PoisonError::into_inner).push(hazards);
    }
}
