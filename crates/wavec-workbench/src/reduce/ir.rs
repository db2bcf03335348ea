//! The steps that shrink IR.

use rustc_hash::FxHashMap;

use super::{Step, flow};
use crate::edit::{Edit, Rule};
use crate::rules::ir::{self, annotation_name, unneeded};
use crate::source::{Function, Kind, Source, Statement};

/// Applied to every candidate, in this order.
pub const SWEEPS: &[Rule] = &[comments, ir::unnamed_values, flow::simplify, dead_instructions, unused_globals];

pub const STEPS: &[Step] = &[
    ("trimmings", trimmings),
    ("function-bodies", bodies),
    ("effects", effects),
    ("first-successors", flow::first_successors),
    ("last-successors", flow::last_successors),
    ("operands-to-args", to_parameters),
    ("operands-zero", to_zeros),
    ("operands-skip", to_operands),
    ("arguments", arguments),
    ("global-variables", globals),
    ("metadata", ir::metadata),
    ("attributes", ir::attributes),
    ("keywords", ir::keywords),
    ("instruction-flags", details),
];

pub fn comments(source: &Source) -> Vec<Edit> {
    let is_idle = |each: &&Statement| !each.text.contains("RUN:");
    source.of_kind(Kind::Comment).filter(is_idle).map(|each| Edit::delete(each.span.clone())).collect()
}

fn has_effect(statement: &Statement) -> bool {
    const WITH_EFFECT: [&str; 5] = ["atomicrmw", "cmpxchg", "va_arg", "invoke", "callbr"];
    let is_intrinsic = |name: &str| name.starts_with("@llvm.") && !name.contains("atomic");
    match statement.opcode() {
        "call" => {
            !statement.parameters().is_some_and(|open| is_intrinsic(statement.word(open - 1)))
                || statement.defines().is_none()
        }
        opcode => {
            statement.defines().is_none() || WITH_EFFECT.contains(&opcode) || statement.position("volatile").is_some()
        }
    }
}

fn dead_instructions(source: &Source) -> Vec<Edit> {
    let dead = source
        .functions()
        .flat_map(|function| unneeded(function.body, |each| each.defines().filter(|_| !has_effect(each))));
    dead.map(|each| Edit::delete(each.span.clone())).collect()
}

fn unused_globals(source: &Source) -> Vec<Edit> {
    fn name_of<'a>(statement: &Statement<'a>) -> Option<&'a str> {
        match statement.word(0) {
            _ if statement.kind != Kind::Global => None,
            "declare" => Some(statement.word(statement.parameters()? - 1)),
            name if name.starts_with(['@', '%', '$']) && !name.starts_with("@llvm.") => Some(name),
            _ => annotation_name(statement),
        }
    }
    unneeded(&source.statements, name_of).into_iter().map(|each| Edit::delete(each.span.clone())).collect()
}

/// All that seldom matters, in one try.
fn trimmings(source: &Source) -> Vec<Edit> {
    let edits =
        [ir::module_header, ir::metadata, ir::attributes, ir::keywords].into_iter().flat_map(|rule| rule(source));
    vec![Edit::new(edits.flat_map(|edit| edit.changes))]
}

/// A definition becomes a declaration.
fn bodies(source: &Source) -> Vec<Edit> {
    const ONLY_FOR_DEFINITIONS: [&str; 7] =
        ["internal", "private", "linkonce_odr", "linkonce", "weak_odr", "weak", "available_externally"];
    let edit = |function: Function| {
        let (header, end) = (function.header, function.parameters_end()?.end + 1);
        let kept = header.words[1 + usize::from(ONLY_FOR_DEFINITIONS.contains(&header.word(1)))].start;
        Some(Edit::replace(header.span.start..function.end.span.end, format!("declare {}\n", &source.text[kept..end])))
    };
    source.functions().filter_map(edit).collect()
}

/// For each instruction with a result that `replacement` has a value for, an edit that puts the value in its place.
fn replacing(source: &Source, replacement: impl Fn(&Statement) -> Vec<String>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for function in source.functions() {
        let mut places: FxHashMap<&str, Vec<std::ops::Range<usize>>> = FxHashMap::default();
        function
            .locals()
            .flat_map(|each| &each.words)
            .for_each(|word| places.entry(word.text).or_default().push(word.span()));
        for (statement, value) in
            function.locals().flat_map(|each| replacement(each).into_iter().map(move |value| (each, value)))
        {
            let uses = statement
                .defines()
                .and_then(|name| places.get(name))
                .into_iter()
                .flatten()
                .map(|span| (span.clone(), value.clone()));
            edits.push(Edit::new([(statement.span.clone(), String::new())].into_iter().chain(uses)));
        }
    }
    edits
}

/// `zeroinitializer` is a constant of every type.
fn zero_if(condition: bool) -> Vec<String> {
    condition.then(|| "zeroinitializer".into()).into_iter().collect()
}

fn effects(source: &Source) -> Vec<Edit> {
    replacing(source, |each| zero_if(has_effect(each) && each.label().is_none() && !flow::is_terminator(each)))
}

fn to_zeros(source: &Source) -> Vec<Edit> {
    replacing(source, |each| zero_if(each.defines().is_some()))
}

/// The verifier turns away, at no cost, those whose type is wrong.
fn to_operands(source: &Source) -> Vec<Edit> {
    let operands = |each: &Statement| {
        each.words.iter().skip(2).filter(|word| word.text.starts_with('%')).map(|word| word.text.into()).collect()
    };
    replacing(source, |each| if each.defines().is_some() { operands(each) } else { Vec::new() })
}

/// A result becomes a parameter, which unlike a constant cannot be folded.
fn to_parameters(source: &Source) -> Vec<Edit> {
    let Ok(module) = wavec_ir::parse(source.text.as_bytes()) else { return Vec::new() };
    let mut edits = Vec::new();
    for (function, (_, parsed)) in source.functions().zip(module.functions()) {
        let types: FxHashMap<&[u8], _> =
            parsed.all_insts().map(|inst| (parsed.name(parsed[inst].name), parsed[inst].ty)).collect();
        edits.extend(function.locals().filter_map(|statement| {
            let name = statement.defines()?;
            let parameter = format!(", {} {name}", module.type_text(*types.get(name.get(1..)?.as_bytes())?));
            Some(Edit::new([(statement.span.clone(), String::new()), (function.parameters_end()?, parameter)]))
        }));
    }
    edits
}

/// Parameters that nothing uses, and the arguments of calls. With opaque pointers the two need not agree.
fn arguments(source: &Source) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut drop_from = |statement: &Statement, is_idle: &dyn Fn(&str) -> bool| {
        let Some(open) = statement.parameters().filter(|open| !statement.word(open - 1).starts_with("@llvm.")) else {
            return;
        };
        let items = statement.items(open).into_iter().filter(|item| is_idle(statement.word(item.end - 1)));
        edits.extend(
            items.map(|item| {
                Edit::delete(statement.with_gap(item.start - usize::from(item.start > open + 1)..item.end))
            }),
        );
    };
    for function in source.functions() {
        drop_from(function.header, &|name| !function.locals().any(|each| each.position(name).is_some()));
    }
    source.ir().filter(|each| matches!(each.opcode(), "call" | "declare")).for_each(|each| drop_from(each, &|_| true));
    edits
}

/// Whole lines outside functions. An intrinsic needs no declaration.
fn globals(source: &Source) -> Vec<Edit> {
    let is_optional = |each: &&Statement| {
        each.word(0).starts_with('@') || ["target", "source_filename", "module", "declare"].contains(&each.word(0))
    };
    source.of_kind(Kind::Global).filter(is_optional).map(|each| Edit::delete(each.span.clone())).collect()
}

/// Alignments, scopes, fast-math flags, and the labels that nothing names.
fn details(source: &Source) -> Vec<Edit> {
    const FLAGS: [&str; 13] = [
        "fast",
        "nnan",
        "ninf",
        "nsz",
        "arcp",
        "contract",
        "afn",
        "reassoc",
        "volatile",
        "inreg",
        "internal",
        "fastcc",
        "syncscope",
    ];
    let mut edits = Vec::new();
    for statement in source.ir().filter(|each| each.label().is_none()) {
        for (index, word) in statement.words.iter().enumerate().skip(1) {
            if word.text == "align" && index + 1 < statement.words.len() {
                edits.push(Edit::delete(
                    statement.with_gap(index - usize::from(statement.word(index - 1) == ",")..index + 2),
                ));
            } else if FLAGS.contains(&word.text) {
                edits.push(Edit::delete(statement.with_gap(index..ir::end_of_attribute(statement, index))));
            }
        }
    }
    let entries =
        source.functions().filter_map(|function| function.locals().next().filter(|first| first.label().is_some()));
    edits.extend(entries.map(|entry| Edit::delete(entry.span.clone())));
    edits
}
