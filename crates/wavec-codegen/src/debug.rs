//! Watching and switching the passes: printing, stopping, disabling, timing, and the limit on rewrites.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use wavec_ir::RewriteLimit;

use crate::pipeline::PASSES;
use crate::{Error, PassId, Result, Switches};

pub fn find_pass(name: &str) -> Result<PassId> {
    PassId::named(name).ok_or_else(|| {
        let names: Vec<&str> = PASSES.iter().map(|pass| pass.name).collect();
        Error::invalid(format!("unknown pass `{name}`; the passes are {}", names.join(", ")))
    })
}

/// The passes of a list of names, in which `all` stands for every one.
pub fn find_passes(names: &[String]) -> Result<Vec<PassId>> {
    if names.iter().any(|name| name == "all") {
        return Ok(PassId::all().collect());
    }
    names.iter().map(|name| find_pass(name)).collect()
}

impl Switches {
    /// A pass that the code needs can be left out only where nothing runs after it.
    pub(crate) fn check(&self) -> Result<()> {
        let is_needed = |&&id: &&PassId| {
            !id.pass().is_optional && (self.stop_after != Some(id) || [PassId::LOWER, PassId::SELECT].contains(&id))
        };
        match self.disabled.iter().find(is_needed) {
            Some(id) => Err(Error::invalid(format!("`{}` cannot be disabled: the code needs it", id.pass().name))),
            None => Ok(()),
        }
    }

    /// Printing and counting need one function at a time, in one order.
    pub(crate) fn needs_one_thread(&self) -> bool {
        !self.printed.is_empty() || self.max_rewrites.is_some()
    }

    fn report(&self, text: &str) {
        self.report.into_iter().for_each(|report| report(text));
    }
}

/// Asked before each pass, and told after it. Each thread has its own.
pub struct Tracer<'a> {
    switches: &'a Switches,
    rewrites: &'a RewriteLimit,
    /// As the latest pass started.
    had_rewrites_left: bool,
    is_watching: bool,
    pub clock: Clock,
}

impl<'a> Tracer<'a> {
    pub fn new(switches: &'a Switches, rewrites: &'a RewriteLimit, is_timed: bool) -> Tracer<'a> {
        let is_watching =
            switches.needs_one_thread() || !switches.disabled.is_empty() || switches.stop_after.is_some() || is_timed;
        Tracer { switches, rewrites, had_rewrites_left: false, is_watching, clock: Clock::new(is_timed) }
    }

    /// Whether the pass is to run. Starting an optional one counts as a rewrite.
    #[inline]
    pub fn starts(&mut self, id: PassId) -> bool {
        !self.is_watching || self.allows(id)
    }

    fn allows(&mut self, id: PassId) -> bool {
        self.had_rewrites_left = self.rewrites.left().is_some_and(|left| left > 0);
        !self.switches.disabled.contains(&id) && (!id.pass().is_optional || self.rewrites.allows_another())
    }

    /// Whether it ran or not. `function` is `None` after a pass over the whole module.
    #[inline]
    pub fn ends(&mut self, id: PassId, function: Option<&str>, text: &dyn Fn() -> String) -> ControlFlow<()> {
        if self.is_watching { self.note_end(id, function, text) } else { ControlFlow::Continue(()) }
    }

    fn note_end(&mut self, id: PassId, function: Option<&str>, text: &dyn Fn() -> String) -> ControlFlow<()> {
        let (name, switches) = (id.pass().name, self.switches);
        self.clock.lap(name);
        let place = || function.map_or(name.to_owned(), |function| format!("{name} on @{function}"));
        if self.rewrites.left() == Some(0) && std::mem::take(&mut self.had_rewrites_left) {
            switches.report(&format!("note: rewrite {} is in {}\n", switches.max_rewrites.unwrap_or(0), place()));
        }
        if switches.printed.contains(&id) {
            switches.report(&format!("; after {}\n{}\n", place(), text()));
        }
        if switches.stop_after == Some(id) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Once every pass has run.
    pub fn finish(&self) {
        if let Some((most, left @ 1..)) = self.switches.max_rewrites.zip(self.rewrites.left()) {
            self.switches.report(&format!("note: there are only {} rewrites\n", most - left));
        }
    }

    /// Whether the middle end has to say what it does.
    pub fn is_watching(&self) -> bool {
        self.is_watching
    }
}

impl wavec_opt::Observer for Tracer<'_> {
    fn starts(&mut self, pass: &str) -> bool {
        PassId::named(pass).is_none_or(|id| Tracer::starts(self, id))
    }

    fn ends(&mut self, pass: &str, function: &str, text: &dyn Fn() -> String) -> ControlFlow<()> {
        PassId::named(pass).map_or(ControlFlow::Continue(()), |id| Tracer::ends(self, id, Some(function), text))
    }
}

/// Charges the time since the last lap to a name.
pub struct Clock {
    last: Option<Instant>,
    pub laps: Vec<(&'static str, Duration)>,
}

impl Clock {
    /// One that is not running does nothing.
    pub fn new(is_running: bool) -> Clock {
        Clock { last: is_running.then(Instant::now), laps: Vec::new() }
    }

    pub fn is_running(&self) -> bool {
        self.last.is_some()
    }

    pub fn lap(&mut self, name: &'static str) {
        if let Some(last) = self.last {
            let now = Instant::now();
            self.add(name, now - last);
            self.last = Some(now);
        }
    }

    /// Adds the laps of another thread, in place of the time that this one waited for it.
    pub fn absorb(&mut self, other: Clock) {
        other.laps.into_iter().for_each(|(name, time)| self.add(name, time));
        self.last = self.last.map(|_| Instant::now());
    }

    fn add(&mut self, name: &'static str, time: Duration) {
        match self.laps.iter_mut().find(|lap| lap.0 == name) {
            Some(lap) => lap.1 += time,
            None => self.laps.push((name, time)),
        }
    }
}
