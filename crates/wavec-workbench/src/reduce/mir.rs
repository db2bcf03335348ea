//! The steps that shrink MIR. They know no opcode: the verifier turns away what they break.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Step;
use crate::edit::{Edit, Rule};
use crate::rules::{ir, mir};
use crate::source::{Kind, Source, Statement};

pub const SWEEPS: &[Rule] = &[super::ir::comments, unused_placeholders, ir::unused_definitions];

pub const STEPS: &[Step] = &[
    ("functions", functions),
    ("ir-module", module),
    ("properties", mir::keys),
    ("straight-line", straight_line),
    ("instructions", instructions),
    ("basic-blocks", blocks),
    ("instruction-flags", details),
    ("module-data", ir::module_header),
    ("metadata", ir::metadata),
    ("attributes", ir::attributes),
    ("register-numbers", mir::sparse_registers),
];

fn whole(statements: &[Statement]) -> Range<usize> {
    statements.first().map_or(0, |first| first.span.start)..statements.last().map_or(0, |last| last.span.end)
}

fn functions(source: &Source) -> Vec<Edit> {
    let functions: Vec<_> =
        source.documents().filter(|document| document.iter().any(|each| each.kind == Kind::Machine)).collect();
    functions.iter().filter(|_| functions.len() > 1).map(|document| Edit::delete(whole(document))).collect()
}

fn matches<'s>(statement: &'s Statement, pattern: &'s regex::Regex) -> impl Iterator<Item = Range<usize>> {
    let found = pattern.captures_iter(statement.text).filter_map(|captures| captures.iter().flatten().last());
    found.map(|found| statement.span.start + found.start()..statement.span.start + found.end())
}

/// The IR, and every mention of it.
fn module(source: &Source) -> Vec<Edit> {
    let Some(module) = source.documents().find(|document| document[0].text.starts_with("--- |")) else {
        return Vec::new();
    };
    let mention = regex!(
        r" :: .*|bb\.\d+(\.[^ :,(\n]+)|(?m:^ *bb\.\d+( \(%ir-block[^)]*\)))|,? debug-location !\d+|(?m:^ *DBG_.*\n)"
    );
    let mentions = source.of_kind(Kind::Machine).flat_map(|each| matches(each, mention));
    vec![Edit::delete_all([whole(module)].into_iter().chain(mentions))]
}

fn is_header(statement: &Statement) -> bool {
    statement.word(0).starts_with("bb.")
}

fn is_instruction(statement: &Statement) -> bool {
    statement.kind == Kind::Machine && !is_header(statement) && !["successors", "liveins"].contains(&statement.word(0))
}

fn is_placeholder(statement: &Statement) -> bool {
    statement.position("IMPLICIT_DEF").is_some()
}

/// The instruction gives way to placeholders for the virtual registers that it defines.
fn placeholders(source: &Source, statement: &Statement) -> Edit {
    let results = &statement.words[..statement.position("=").unwrap_or(0)];
    let lines = results.split(|word| word.text == ",").filter_map(|result| {
        let register = result.iter().find(|word| mir::register(word).is_some())?;
        let text = &source.text[register.start..result.last()?.span().end];
        Some(format!("{}{text} = IMPLICIT_DEF\n", " ".repeat(statement.indent())))
    });
    Edit::replace(statement.span.clone(), lines.collect::<String>())
}

fn instructions(source: &Source) -> Vec<Edit> {
    source
        .statements
        .iter()
        .filter(|each| is_instruction(each) && !is_placeholder(each))
        .map(|each| placeholders(source, each))
        .collect()
}

fn unused_placeholders(source: &Source) -> Vec<Edit> {
    let mut edits = Vec::new();
    for document in source.documents() {
        let users = document.iter().filter(|each| each.kind == Kind::Machine && !is_placeholder(each));
        let used: FxHashSet<&str> = users.flat_map(|each| &each.words).filter_map(mir::register).collect();
        let is_unused =
            |each: &&Statement| each.words.iter().find_map(mir::register).is_some_and(|number| !used.contains(number));
        edits.extend(
            document
                .iter()
                .filter(|each| is_placeholder(each))
                .filter(is_unused)
                .map(|each| Edit::delete(each.span.clone())),
        );
    }
    edits
}

/// Each function becomes one block.
fn straight_line(source: &Source) -> Vec<Edit> {
    let edit = |document: &[Statement]| {
        let rest = document.iter().filter(|each| each.kind == Kind::Machine).skip(1);
        let is_flow = |each: &&Statement| {
            is_header(each) || each.words.iter().any(|word| word.text.starts_with("%bb.") || word.text == "SI_END_CF")
        };
        let changes: Vec<_> = rest.filter(is_flow).flat_map(|each| placeholders(source, each).changes).collect();
        (!changes.is_empty()).then(|| Edit::new(changes))
    };
    source.documents().filter_map(edit).collect()
}

/// A block's header, and the lines that list its successors and live registers.
fn blocks(source: &Source) -> Vec<Edit> {
    source
        .of_kind(Kind::Machine)
        .filter(|each| !is_instruction(each))
        .map(|each| Edit::delete(each.span.clone()))
        .collect()
}

/// Memory operands, flags, and debug locations.
fn details(source: &Source) -> Vec<Edit> {
    let detail = regex!(
        r" :: .*|\b(?:killed|dead|renamable|nuw|nsw|exact|disjoint|nofpexcept|contract) |,? debug-location !\d+|\(0x[0-9a-f]+\)"
    );
    source.of_kind(Kind::Machine).flat_map(|each| matches(each, detail)).map(Edit::delete).collect()
}
