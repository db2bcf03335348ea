//! Takes the meaning out of a module's names, as LLVM's `metarenamer` does, so that a test from private code can be shared.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::{Edit, apply};
use crate::rules::ir::unnamed_values;
use crate::source::{Function, Kind, Language, Source, Statement};

/// The starts of the names that stay, for each kind of thing.
#[derive(Clone, Debug, Default)]
pub struct Kept {
    pub functions: Vec<String>,
    pub variables: Vec<String>,
    pub aliases: Vec<String>,
    pub structs: Vec<String>,
}

/// Gives out each stem as it is the first time, and then with a number that no other name has.
#[derive(Default)]
struct Names<'a> {
    /// With their sigils.
    new: FxHashMap<&'a str, String>,
    taken: FxHashSet<String>,
    count: usize,
}

impl<'a> Names<'a> {
    fn fresh(&mut self, stem: &str) -> String {
        let mut name = stem.to_owned();
        while !self.taken.insert(name.clone()) {
            self.count += 1;
            name = format!("{stem}{}", self.count);
        }
        name
    }

    fn rename(&mut self, old: &'a str, stem: &str) {
        let name = self.fresh(stem);
        self.new.insert(old, name);
    }
}

/// Names the values that have only a number.
pub fn name_values(text: &str) -> String {
    apply(text, &unnamed_values(&Source::new(text, Language::Ir)))
}

/// Names everything for its kind. Intrinsics and `main` keep their names.
pub fn rename(text: &str, kept: &Kept) -> String {
    let text = name_values(text);
    let source = Source::new(&text, Language::Ir);
    let (mut globals, mut edits) = (Names::default(), Vec::new());
    let definitions: Vec<(&str, &str, &[String])> =
        source.of_kind(Kind::Global).filter_map(|each| definition(each, kept)).collect();
    let stays = |(name, _, starts): &&(&str, &str, &[String])| {
        let bare = name[1..].trim_matches('"');
        *name == "@main" || name.starts_with("@llvm.") || starts.iter().any(|start| bare.starts_with(start))
    };
    globals.taken.extend(definitions.iter().filter(stays).map(|definition| definition.0.to_owned()));
    definitions.iter().filter(|each| !stays(each)).for_each(|(name, stem, _)| globals.rename(name, stem));
    for statement in source.ir() {
        edits.extend(
            statement.words.iter().filter_map(|word| Some(Edit::replace(word.span(), globals.new.get(word.text)?))),
        );
        // A bare `comdat` means the one of the global's own name.
        let bare = statement.position("comdat").filter(|&index| statement.word(index + 1) != "(");
        let named = bare.zip(definition(statement, kept));
        edits.extend(named.map(|(index, (name, ..))| {
            Edit::replace(statement.words[index].span(), format!("comdat(${})", &name[1..]))
        }));
    }
    source.functions().for_each(|function| rename_locals(&function, &mut edits));
    apply(&text, &edits)
}

/// The name that a statement defines, the stem of its new one, and the starts that would keep it.
fn definition<'a, 'k>(statement: &Statement<'a>, kept: &'k Kept) -> Option<(&'a str, &'static str, &'k [String])> {
    Some(match statement.word(0) {
        _ if statement.kind != Kind::Global => return None,
        "define" | "declare" => (statement.word(statement.parameters()? - 1), "@function", &kept.functions),
        name if name.starts_with('%') => (name, "%struct", &kept.structs),
        name if name.starts_with('@') && statement.position("alias").is_some() => (name, "@alias", &kept.aliases),
        name if name.starts_with('@') => (name, "@global", &kept.variables),
        _ => return None,
    })
}

fn rename_locals(function: &Function, edits: &mut Vec<Edit>) {
    let (header, mut names) = (function.header, Names::default());
    let parameters =
        header.parameters().into_iter().flat_map(|open| header.items(open)).map(|item| header.word(item.end - 1));
    parameters.filter_map(|name| name.strip_prefix('%')).for_each(|name| names.rename(name, "arg"));
    if let Some(first) = function.locals().next().filter(|first| first.label().is_none()) {
        edits.push(Edit::replace(first.span.start..first.span.start, format!("{}:\n", names.fresh("bb"))));
    }
    for statement in function.locals() {
        statement.label().into_iter().for_each(|label| names.rename(label, "bb"));
        statement.defines().into_iter().for_each(|name| names.rename(&name[1..], statement.opcode()));
    }
    for statement in [header].into_iter().chain(function.locals()) {
        edits.extend(
            statement.label().and_then(|label| Some(Edit::replace(statement.words[0].span(), names.new.get(label)?))),
        );
        let renamed =
            statement.words.iter().filter_map(|word| Some((word, names.new.get(word.text.strip_prefix('%')?)?)));
        edits.extend(renamed.map(|(word, name)| Edit::replace(word.span(), format!("%{name}"))));
    }
}

/// Without debug information, and the metadata that only it used.
pub fn strip_debug(text: &str) -> String {
    let is_debug = |edit: &Edit| {
        edit.changes
            .first()
            .is_some_and(|(span, _)| regex!(r"^[ ,]*(!dbg|!llvm\.dbg|#dbg)").is_match(&text[span.clone()]))
    };
    let edits: Vec<Edit> =
        crate::rules::ir::metadata(&Source::new(text, Language::Ir)).into_iter().filter(is_debug).collect();
    let text = apply(text, &edits);
    apply(&text, &crate::rules::ir::unused_definitions(&Source::new(&text, Language::Ir)))
}
