//! Changes to a text, and the search for those that a test allows.

use std::ops::Range;

use crate::Error;
use crate::source::{Language, Source};

pub struct Edit {
    /// The first is the one that a message points at.
    pub changes: Vec<(Range<usize>, String)>,
    /// What lint says of it. An edit that is merely worth a try has no complaint.
    pub complaint: Option<String>,
}

pub type Rule = fn(&Source) -> Vec<Edit>;

impl Edit {
    pub fn new(changes: impl IntoIterator<Item = (Range<usize>, String)>) -> Edit {
        Edit { changes: changes.into_iter().collect(), complaint: None }
    }

    pub fn replace(span: Range<usize>, text: impl Into<String>) -> Edit {
        Edit::new([(span, text.into())])
    }

    pub fn delete(span: Range<usize>) -> Edit {
        Edit::replace(span, "")
    }

    pub fn delete_all(spans: impl IntoIterator<Item = Range<usize>>) -> Edit {
        Edit::new(spans.into_iter().map(|span| (span, String::new())))
    }

    pub fn because(self, complaint: impl Into<Option<String>>) -> Edit {
        Edit { complaint: complaint.into(), ..self }
    }
}

/// A change that lies within another is dropped.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let mut changes: Vec<&(Range<usize>, String)> = edits.iter().flat_map(|edit| &edit.changes).collect();
    changes.sort_by_key(|(span, _)| (span.start, !span.is_empty(), std::cmp::Reverse(span.end)));
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (span, new) in
        changes.into_iter().map(|(span, new)| (span.clone(), &new[..])).chain([(text.len()..text.len(), "")])
    {
        if span.start >= done {
            for piece in [&text[done..span.start], new] {
                // Adding to an empty list, or taking its first item, leaves a comma at the front.
                result
                    .push_str(piece.strip_prefix(',').filter(|_| result.ends_with('(')).map_or(piece, str::trim_start));
            }
        }
        done = done.max(span.end);
    }
    result
}

/// Judges texts, and keeps the best so far.
pub trait Judge {
    fn best(&self) -> &str;

    /// How many candidates it can try at once.
    fn width(&self) -> usize {
        1
    }

    /// Takes the first acceptable candidate as the best, and returns its index.
    fn try_these(&mut self, candidates: Vec<String>) -> Result<Option<usize>, Error>;
}

/// Makes as many of a rule's edits as the judge allows: all at once, then by halves. Returns whether it made any.
pub fn minimise(rule: Rule, language: Language, judge: &mut impl Judge) -> Result<bool, Error> {
    let list = |text: &str| rule(&Source::new(text, language));
    let (mut edits, mut progress) = (list(judge.best()), false);
    let mut run = edits.len();
    while run > 0 {
        let mut start = 0;
        while start < edits.len() {
            let candidates: Vec<String> =
                edits[start..].chunks(run).take(judge.width()).map(|chosen| apply(judge.best(), chosen)).collect();
            let count = candidates.len();
            match judge.try_these(candidates)? {
                Some(index) => (edits, progress, start) = (list(judge.best()), true, start + index * run),
                None => start += count * run,
            }
        }
        run = if run == 1 { 0 } else { run.div_ceil(2).min(edits.len().div_ceil(2)) };
    }
    Ok(progress)
}
