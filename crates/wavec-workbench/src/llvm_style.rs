//! Makes printed IR look as LLVM's printer leaves it, where tests written for `opt` can tell.

use rustc_hash::FxHashMap;

use crate::edit::{Edit, apply};
use crate::source::{Kind, Language, Source, Statement};

pub fn as_llvm_prints(text: &str) -> String {
    with_predecessors(&with_types_by_first_use(text))
}

/// A struct comes before those that it holds. The unused ones come last.
fn with_types_by_first_use(text: &str) -> String {
    let source = Source::new(text, Language::Ir);
    let is_type = |each: &&Statement| each.kind == Kind::Global && each.word(0).starts_with('%');
    let (types, users): (Vec<&Statement>, Vec<&Statement>) = source.ir().partition(is_type);
    let mut unplaced: FxHashMap<&str, &Statement> = types.iter().map(|&each| (each.word(0), each)).collect();
    let mut pending: Vec<&str> =
        users.iter().chain(&types).flat_map(|each| &each.words).rev().map(|word| word.text).collect();
    let mut edits = Vec::new();
    while let Some(word) = pending.pop() {
        let Some(definition) = unplaced.remove(word) else { continue };
        edits.push(Edit::replace(types[edits.len()].span.clone(), definition.text));
        pending.extend(definition.words.iter().rev().map(|word| word.text));
    }
    apply(text, &edits)
}

/// Adds to each label the comment in which LLVM's printer lists the block's predecessors, the last first.
fn with_predecessors(text: &str) -> String {
    let (source, mut edits) = (Source::new(text, Language::Ir), Vec::new());
    for function in source.functions() {
        let (mut predecessors, mut block): (FxHashMap<&str, Vec<String>>, _) = Default::default();
        for statement in function.locals() {
            block = statement.label().or(block);
            let targets = statement
                .words
                .windows(2)
                .filter(|pair| pair[0].text == "label")
                .filter_map(|pair| pair[1].text.get(1..));
            targets.for_each(|target| {
                predecessors.entry(target).or_default().extend(block.map(|block| format!("%{block}")))
            });
        }
        for statement in function.locals() {
            let Some(list) =
                statement.label().and_then(|label| predecessors.get_mut(label)).filter(|list| !list.is_empty())
            else {
                continue;
            };
            list.reverse();
            let line = format!("{:<49} ; preds = {}\n", statement.text.trim_end(), list.join(", "));
            edits.push(Edit::replace(statement.span.clone(), line));
        }
    }
    apply(text, &edits)
}
