//! Rules for IR, alone or inside a MIR file.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::Edit;
use crate::source::{Function, Kind, Source, Statement};

/// Attributes that front ends put on everything. Tidy tries the others too, but lint cannot know that they are idle.
const USUAL_ATTRIBUTES: [&str; 9] = [
    "mustprogress",
    "nocallback",
    "nofree",
    "norecurse",
    "nosync",
    "willreturn",
    "\"no-trapping-math\"",
    "\"stack-protector-buffer-size\"",
    "\"uniform-work-group-size\"",
];
const USUAL_METADATA: [&str; 5] =
    ["!tbaa", "!tbaa.struct", "!llvm.ident", "!opencl.ocl.version", "!llvm.linker.options"];
/// Words that promise something, or choose a linkage, and that a statement is valid without.
const KEYWORDS: [&str; 27] = [
    "noundef",
    "nonnull",
    "noalias",
    "nocapture",
    "readonly",
    "writeonly",
    "readnone",
    "captures",
    "dereferenceable",
    "range",
    "initializes",
    "nofpclass",
    "dso_local",
    "unnamed_addr",
    "local_unnamed_addr",
    "hidden",
    "protected",
    "tail",
    "inbounds",
    "nuw",
    "nsw",
    "nneg",
    "disjoint",
    "exact",
    "samesign",
    "externally_initialized",
    "dllexport",
];

pub fn module_header(source: &Source) -> Vec<Edit> {
    let is_header = |each: &&Statement| {
        each.word(0) == "source_filename" || (each.word(0), each.word(1)) == ("target", "datalayout")
    };
    let edit = |each: &Statement| {
        Edit::delete(each.span.clone()).because("a test needs no file name or data layout".to_owned())
    };
    source.of_kind(Kind::Global).filter(is_header).map(edit).collect()
}

/// Where the attribute or keyword at `index` ends, with its value.
pub fn end_of_attribute(statement: &Statement, index: usize) -> usize {
    match statement.word(index + 1) {
        "=" => statement.words.len().min(index + 3),
        "(" => statement.closing(index + 1).unwrap_or(index) + 1,
        _ => index + 1,
    }
}

fn is_numbered(word: &str, sigil: char) -> bool {
    word.strip_prefix(sigil).is_some_and(|digits| digits.parse::<u32>().is_ok())
}

/// Each use of a group, and each attribute in one.
pub fn attributes(source: &Source) -> Vec<Edit> {
    let mut edits = Vec::new();
    for statement in source.ir() {
        if statement.word(0) != "attributes" {
            let uses = (0..statement.words.len()).filter(|&index| is_numbered(statement.word(index), '#'));
            edits.extend(uses.map(|index| Edit::delete(statement.with_gap(index..index + 1))));
            continue;
        }
        let mut index = 4;
        while index + 1 < statement.words.len() {
            let (name, end) = (statement.word(index), end_of_attribute(statement, index));
            let complaint = USUAL_ATTRIBUTES.contains(&name).then(|| format!("{name} seldom matters to a test"));
            edits.push(Edit::delete(statement.with_gap(index..end)).because(complaint));
            index = end;
        }
    }
    edits
}

pub fn keywords(source: &Source) -> Vec<Edit> {
    let mut edits = Vec::new();
    for statement in source
        .ir()
        .filter(|each| each.word(0) != "attributes" && !each.word(0).starts_with('!') && each.label().is_none())
    {
        let found = (0..statement.words.len()).filter(|&index| KEYWORDS.contains(&statement.word(index)));
        edits.extend(found.map(|index| {
            let takes_value =
                statement.words.get(index + 1).is_some_and(|next| next.start == statement.words[index].span().end);
            Edit::delete(
                statement.with_gap(index..if takes_value { end_of_attribute(statement, index) } else { index + 1 }),
            )
        }));
    }
    edits
}

/// Named metadata, debug records, and each kind of attachment as a whole.
pub fn metadata(source: &Source) -> Vec<Edit> {
    let complaint = |name: &str| USUAL_METADATA.contains(&name).then(|| format!("{name} seldom matters to a test"));
    let (mut edits, mut kinds): (Vec<Edit>, FxHashMap<&str, usize>) = Default::default();
    for statement in source.ir().filter(|each| !is_numbered(each.word(0), '!')) {
        let mut spans = Vec::new();
        if statement.word(0).starts_with(['!', '#']) {
            spans.push((statement.word(0), statement.span.clone()));
        }
        for index in (1..statement.words.len()).filter(|&index| is_numbered(statement.word(index + 1), '!')) {
            let (name, first) = (statement.word(index), index - usize::from(statement.word(index - 1) == ","));
            spans.extend(
                (name.len() > 1 && name.starts_with('!')).then(|| (name, statement.with_gap(first..index + 2))),
            );
        }
        for (name, span) in spans {
            let slot = *kinds.entry(if name.contains("dbg") { "!dbg" } else { name }).or_insert(edits.len());
            edits.extend((slot == edits.len()).then(|| Edit::new([]).because(complaint(name))));
            edits[slot].changes.push((span, String::new()));
        }
    }
    edits
}

/// The statements that define a name which nothing needs. `name_of` says what a statement that may go defines.
pub fn unneeded<'s, 'a>(
    statements: &'s [Statement<'a>],
    name_of: impl Fn(&Statement<'a>) -> Option<&'a str>,
) -> Vec<&'s Statement<'a>> {
    let (mut optional, mut pending): (FxHashMap<&str, Vec<&Statement>>, Vec<&Statement>) = Default::default();
    for statement in statements {
        name_of(statement).map_or(&mut pending, |name| optional.entry(name).or_default()).push(statement);
    }
    while let Some(statement) = pending.pop() {
        let names = statement.words.iter().filter(|word| word.text.starts_with(['%', '@', '!', '#', '$']));
        pending.extend(names.filter_map(|word| optional.remove(word.text)).flatten());
    }
    let mut unneeded: Vec<&Statement> = optional.into_values().flatten().collect();
    unneeded.sort_by_key(|statement| statement.span.start);
    unneeded
}

/// The name of an attribute group or a metadata node.
pub fn annotation_name<'a>(statement: &Statement<'a>) -> Option<&'a str> {
    match statement.word(0) {
        _ if statement.kind != Kind::Global => None,
        "attributes" => Some(statement.word(1)),
        name => is_numbered(name, '!').then_some(name),
    }
}

pub fn unused_definitions(source: &Source) -> Vec<Edit> {
    let unused = unneeded(&source.statements, annotation_name);
    let Some(name) = unused.first().and_then(|first| annotation_name(first)) else { return Vec::new() };
    let others = if unused.len() > 1 { format!(", or {} more like it", unused.len() - 1) } else { String::new() };
    vec![Edit::delete_all(unused.iter().map(|each| each.span.clone())).because(format!("nothing uses {name}{others}"))]
}

fn is_undefined_condition(statement: &Statement) -> bool {
    matches!(statement.word(0), "br" | "switch") && matches!(statement.word(2), "undef" | "poison")
}

/// The condition becomes a parameter.
pub fn branches_on_undef(source: &Source) -> Vec<Edit> {
    let mut edits = Vec::new();
    for function in source.functions() {
        let taken: FxHashSet<&str> =
            function.locals().chain([function.header]).flat_map(|each| &each.words).map(|word| word.text).collect();
        let names = (0..).map(|number| format!("%condition{number}")).filter(|name| !taken.contains(&name[..]));
        for (branch, name) in function.locals().filter(|each| is_undefined_condition(each)).zip(names) {
            let parameter = function.parameters_end().map(|end| (end, format!(", {} {name}", branch.word(1))));
            let edit = Edit::new([(branch.words[2].span(), name)].into_iter().chain(parameter));
            edits.push(edit.because(format!("a branch on {} is undefined behaviour", branch.word(2))));
        }
    }
    edits
}

pub fn undef_values(source: &Source) -> Vec<Edit> {
    let words = source
        .of_kind(Kind::Local)
        .filter(|each| !is_undefined_condition(each) && each.label().is_none())
        .flat_map(|each| &each.words);
    let edit = |word: &crate::source::Word| {
        Edit::replace(word.span(), "poison").because("undef is deprecated: write poison".to_owned())
    };
    words.filter(|word| word.text == "undef").map(edit).collect()
}

pub fn unnamed_values(source: &Source) -> Vec<Edit> {
    source.functions().filter_map(|function| with_names(&function)).collect()
}

fn with_names(function: &Function) -> Option<Edit> {
    let statements = || [function.header].into_iter().chain(function.locals());
    let taken: FxHashSet<&str> =
        statements().flat_map(|each| &each.words).map(|word| word.text.trim_start_matches('%')).collect();
    let mut stems: FxHashMap<&str, &str> = FxHashMap::default();
    stems.extend(function.header.words.iter().filter_map(|word| Some((word.text.strip_prefix('%')?, "arg"))));
    stems.extend(function.locals().filter_map(|each| Some((each.defines()?.strip_prefix('%')?, each.opcode()))));
    stems.extend(function.locals().filter_map(|each| Some((each.label()?, "bb"))));
    let renamed = |number: &str| {
        let name = format!("{}{number}", stems.get(number).unwrap_or(&"bb"));
        (0..).map(|extra| name.clone() + &".".repeat(extra)).find(|name| !taken.contains(&name[..])).unwrap_or(name)
    };
    let (mut changes, mut entry) = (Vec::new(), None);
    for statement in statements() {
        changes.extend(
            statement
                .label()
                .filter(|label| label.parse::<u32>().is_ok())
                .map(|label| (statement.words[0].span(), renamed(label))),
        );
        for word in statement.words.iter().filter(|word| is_numbered(word.text, '%')) {
            changes.push((word.span(), format!("%{}", renamed(&word.text[1..]))));
            entry = entry.or(Some(&word.text[1..]).filter(|number| !stems.contains_key(number)));
        }
    }
    // A number that nothing defines is the entry block's.
    if let Some((number, first)) = entry.zip(function.locals().next()) {
        changes.push((
            first.span.start..first.span.start,
            format!("{}{}:\n", " ".repeat(function.header.indent()), renamed(number)),
        ));
    }
    let complaint = format!("{} has numbered values, which make it hard to edit", function.name());
    (!changes.is_empty()).then(|| Edit::new(changes).because(complaint))
}
