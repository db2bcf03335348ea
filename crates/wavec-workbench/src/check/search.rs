//! Finds a pattern's first match: the longest of those that start leftmost.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::pattern::{Context, Matcher, Pattern};

impl Pattern {
    /// The text that each piece stands for, where that is known before the search.
    pub fn known_texts<'a>(&'a self, context: &Context) -> Result<Vec<Option<Cow<'a, [u8]>>>, String> {
        let known = |matcher: &'a Matcher| {
            Ok(Some(match matcher {
                Matcher::Text(text) => Cow::Borrowed(&text[..]),
                Matcher::Variable(name) => {
                    context.strings.get(name).ok_or_else(|| format!("the variable {name} has no value"))?.clone().into()
                }
                Matcher::Number(expression, format) => {
                    format.show(expression.evaluate(&context.numbers)?)?.into_bytes().into()
                }
                Matcher::Regex(_) | Matcher::Earlier(_) => return Ok(None),
            }))
        };
        self.pieces.iter().map(|piece| known(&piece.matcher)).collect()
    }

    /// A match gives the pattern's variables their values. An error says why the search could not be made.
    pub fn find(&self, text: &[u8], context: &mut Context) -> Result<Option<Range<usize>>, String> {
        let known = self.known_texts(context)?;
        let opening = known[0].as_deref().filter(|_| !context.options.ignore_case).map(memchr::memmem::Finder::new);
        let (mut start, mut visited) = (0, FxHashSet::default());
        while start <= text.len() {
            let Some(skipped) = opening.as_ref().map_or(Some(0), |opening| opening.find(&text[start..])) else { break };
            start += skipped;
            if let Some(bounds) = self.longest_from(text, start, &known, &mut visited, context) {
                self.define(text, &bounds, context)?;
                return Ok(Some(start..bounds[self.pieces.len()]));
            }
            start += 1;
        }
        Ok(None)
    }

    /// Where each piece starts, and the last ends. Of equally long matches, that whose earlier pieces are longest wins.
    fn longest_from(
        &self,
        text: &[u8],
        start: usize,
        known: &[Option<Cow<[u8]>>],
        visited: &mut FxHashSet<(usize, usize)>,
        context: &mut Context,
    ) -> Option<Vec<usize>> {
        // Past the last back-reference, what can follow a place does not depend on how it was reached.
        let independent =
            self.pieces.iter().rposition(|piece| matches!(piece.matcher, Matcher::Earlier(_))).unwrap_or(0);
        let (mut pending, mut bounds, mut best): (_, Vec<usize>, Option<Vec<usize>>) =
            (vec![(0, start)], Vec::new(), None);
        while let Some((index, at)) = pending.pop() {
            bounds.truncate(index);
            bounds.push(at);
            if index > independent && !visited.insert((index, at)) {
                continue;
            }
            let wanted = match self.pieces.get(index).map(|piece| &piece.matcher) {
                None => {
                    best = best.filter(|best| best[index] >= at).or_else(|| Some(bounds.clone()));
                    continue;
                }
                Some(Matcher::Regex(number)) => {
                    context.regexes[*number].each_end(text, at, |end| pending.push((index + 1, end)));
                    continue;
                }
                Some(Matcher::Earlier(piece)) => &text[bounds[*piece]..bounds[piece + 1]],
                Some(_) => known[index].as_deref().unwrap_or_default(),
            };
            let is_same =
                |found: &[u8]| found == wanted || (context.options.ignore_case && found.eq_ignore_ascii_case(wanted));
            pending
                .extend(text.get(at..at + wanted.len()).is_some_and(is_same).then_some((index + 1, at + wanted.len())));
        }
        best
    }

    fn define(&self, text: &[u8], bounds: &[usize], context: &mut Context) -> Result<(), String> {
        for (piece, bounds) in self.pieces.iter().zip(bounds.windows(2)) {
            let matched = &text[bounds[0]..bounds[1]];
            match &piece.defines {
                Some((name, None)) => drop(context.strings.insert(name.clone(), matched.into())),
                Some((name, Some(format))) => {
                    let value =
                        format.read(matched).ok_or_else(|| format!("the number for {name} has more than 127 bits"))?;
                    context.numbers.insert(name.clone(), value);
                }
                None => {}
            }
        }
        Ok(())
    }
}
