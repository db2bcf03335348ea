//! Walks the input with the directives. Labels cut it into regions, each of which is judged alone.

use std::ops::Range;

use super::directive::{Directive, Kind, Step};
use super::pattern::Context;
use super::report::Failure;

type Outcome<T> = Result<T, Box<Failure>>;

struct Judge<'a, 'o> {
    input: &'a [u8],
    context: &'a mut Context<'o>,
}

pub fn failures(steps: &[Step], input: &[u8], context: &mut Context) -> Vec<Failure> {
    fn label(step: &Step) -> Option<&Directive> {
        step.main.as_ref().filter(|main| main.kind == Kind::Label)
    }
    let (mut judge, mut failures, mut start) = (Judge { input, context }, Vec::new(), 0);
    for (index, region) in steps.split_inclusive(|step| label(step).is_some()).enumerate() {
        let end = match region.last().and_then(label).map(|label| judge.require(label, start..input.len())) {
            Some(Ok(found)) => found.end,
            Some(Err(failure)) => {
                failures.push(*failure);
                break;
            }
            None => input.len(),
        };
        if index > 0 && judge.context.options.scoped_variables {
            judge.context.strings.retain(|name, _| name.starts_with('$'));
            judge.context.numbers.retain(|name, _| name.starts_with('$'));
        }
        failures
            .extend(region.iter().try_fold(start, |at, step| judge.step(step, at..end)).err().map(|failure| *failure));
        start = end;
    }
    failures
}

impl Judge<'_, '_> {
    fn find(&mut self, directive: &Directive, within: Range<usize>) -> Outcome<Option<Range<usize>>> {
        let found = directive.pattern.find(&self.input[within.clone()], self.context);
        let found = found.map_err(|cause| Failure::new(directive, cause))?;
        // An empty line is found by the line end before it.
        let skipped = usize::from(directive.kind == Kind::Empty);
        Ok(found.map(|found| within.start + found.start + skipped..within.start + found.end))
    }

    fn require(&mut self, directive: &Directive, within: Range<usize>) -> Outcome<Range<usize>> {
        self.find(directive, within.clone())?
            .ok_or_else(|| Failure::not_found(directive, self.input, within, self.context))
    }

    fn forbid(&mut self, directives: &[Directive], within: Range<usize>) -> Outcome<()> {
        for directive in directives {
            if let Some(found) = self.find(directive, within.clone())? {
                return Err(Failure::new(directive, "the input has what this forbids".into()).at(
                    "found here",
                    self.input,
                    found.start,
                ));
            }
        }
        Ok(())
    }

    /// Returns where the next step starts.
    fn step(&mut self, step: &Step, within: Range<usize>) -> Outcome<usize> {
        let (mut start, mut forbidden) = (within.start, &[][..]);
        for run in step.before.chunk_by(|a, b| a.kind == b.kind) {
            if run[0].kind == Kind::Not {
                forbidden = run;
                continue;
            }
            let covered = self.in_any_order(run, start..within.end)?;
            self.forbid(std::mem::take(&mut forbidden), start..covered.start)?;
            start = covered.end;
        }
        let Some(main) = &step.main else { return self.forbid(forbidden, start..within.end).map(|()| within.end) };
        let mut found = self.require(main, start..within.end)?;
        for _ in 1..if let Kind::Plain(count) = main.kind { count } else { 1 } {
            found.end = self.require(main, found.end..within.end)?.end;
        }
        let complaint = match (main.kind, memchr::memchr_iter(b'\n', &self.input[start..found.start]).count()) {
            (Kind::Next | Kind::Empty, 0) => {
                "this matches on the same line as the directive before it, not on the next"
            }
            (Kind::Next | Kind::Empty, 2..) | (Kind::Same, 1..) => "this matches, but only further down",
            _ => return self.forbid(forbidden, start..found.start).map(|()| found.end),
        };
        let line_end = memchr::memchr(b'\n', &self.input[start..found.start]).filter(|_| main.kind != Kind::Same);
        let expected = line_end.map_or(start, |length| start + length + 1);
        Err(Failure::new(main, complaint.into()).at("expected here", self.input, expected).at(
            "found here",
            self.input,
            found.start,
        ))
    }

    /// Gives each directive the first match that no earlier one has taken, and returns the span of them all.
    fn in_any_order(&mut self, directives: &[Directive], within: Range<usize>) -> Outcome<Range<usize>> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for directive in directives {
            let (mut start, mut place) = (within.start, 0);
            loop {
                let found = self.require(directive, start..within.end)?;
                place += taken[place..].iter().take_while(|other| other.end <= found.start).count();
                match taken
                    .get(place)
                    .filter(|other| other.start < found.end && !self.context.options.allow_dag_overlap)
                {
                    Some(other) => (start, place) = (other.end, place + 1),
                    None => break taken.insert(place, found),
                }
            }
        }
        Ok(taken.into_iter().reduce(|all, one| all.start.min(one.start)..all.end.max(one.end)).unwrap_or(within))
    }
}
