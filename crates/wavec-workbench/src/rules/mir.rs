//! Rules for MIR.

use rustc_hash::FxHashMap;

use crate::edit::Edit;
use crate::source::{Kind, Language, Source, Statement, Word};

const ESSENTIAL_KEYS: [&str; 3] = ["name", "body", "tracksRegLiveness"];
/// Their default is true, or is worked out from the body.
const KEYS_WHERE_FALSE_COUNTS: [&str; 6] = ["ieee", "dx10-clamp", "returnsVoid", "isSSA", "noPhis", "noVRegs"];

/// Each key of the YAML, with all that is under it.
pub fn keys(source: &Source) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, key) in source.statements.iter().enumerate() {
        let is_key = key.kind == Kind::Yaml && key.word(1) == ":" && !key.text.trim_end().ends_with([',', '}'])
            || key.word(2) == "{";
        if !is_key || key.kind != Kind::Yaml || ESSENTIAL_KEYS.contains(&key.word(0)) {
            continue;
        }
        let is_under = |next: &&Statement| next.kind == Kind::Yaml && next.indent() > key.indent();
        let last = source.statements[index + 1..].iter().take_while(is_under).last().unwrap_or(key);
        let (name, value) = (key.word(0), key.text.split_once(':').map_or("", |(_, value)| value.trim()));
        let is_default = match value {
            "false" => !KEYS_WHERE_FALSE_COUNTS.contains(&name) && !name.ends_with("denormals"),
            "0" => name != "maxCallFrameSize",
            _ => ["[]", "{}", "''"].contains(&value),
        };
        edits.push(
            Edit::delete(key.span.start..last.span.end)
                .because(is_default.then(|| format!("{name} is {value} by default"))),
        );
    }
    edits
}

/// The default fields of each record in a list, such as a stack object. What is left goes on one line.
pub fn records(source: &Source) -> Vec<Edit> {
    let is_default = |field: &&str| {
        field.ends_with(": ''")
            || ["type: default", "stack-id: default", "callee-saved-restored: true", "flags: [  ]"].contains(field)
    };
    let records = regex!(r"(?m)^ +- \{ ([^{}]*) \}$").captures_iter(source.text).filter_map(|found| found.get(1));
    let edit = |record: regex::Match| {
        let (defaults, kept): (Vec<&str>, Vec<&str>) = record.as_str().split(',').map(str::trim).partition(is_default);
        let complaint = format!("`{}` is the default", defaults.first()?);
        Some(Edit::replace(record.range(), kept.join(", ")).because(complaint))
    };
    records.filter(|_| source.language == Language::Mir).filter_map(edit).collect()
}

/// The number of a virtual register, which may have a subregister after it.
pub fn register<'a>(word: &Word<'a>) -> Option<&'a str> {
    word.text.strip_prefix('%')?.split('.').next().filter(|number| number.parse::<u32>().is_ok())
}

/// Each function's virtual registers are numbered from 0, in the order in which they appear.
pub fn sparse_registers(source: &Source) -> Vec<Edit> {
    let renumbered = |document: &[Statement]| {
        let mut places = Vec::new();
        for kind in [Kind::Machine, Kind::Yaml] {
            let mut in_registers = false;
            for statement in document.iter().filter(|each| each.kind == kind) {
                in_registers = if statement.indent() == 0 { statement.word(0) == "registers" } else { in_registers };
                let id =
                    statement.position("id").filter(|_| in_registers).and_then(|index| statement.words.get(index + 2));
                places.extend(id.map(Word::span));
                places.extend(
                    statement
                        .words
                        .iter()
                        .filter_map(|word| Some(word.start + 1..word.start + 1 + register(word)?.len())),
                );
            }
        }
        let mut numbers: FxHashMap<&str, usize> = FxHashMap::default();
        let changes = places.into_iter().map(|place| {
            let count = numbers.len();
            (place.clone(), numbers.entry(&source.text[place]).or_insert(count).to_string())
        });
        let edit = Edit::new(changes);
        let highest = numbers
            .keys()
            .filter_map(|number| number.parse::<usize>().ok())
            .max()
            .filter(|&highest| highest >= numbers.len())?;
        Some(edit.because(format!("{} registers are numbered up to %{highest}", numbers.len())))
    };
    source.documents().filter_map(renumbered).collect()
}
