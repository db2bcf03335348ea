//! The crate's top-level modules import each other in one direction only.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

type Imports = BTreeMap<String, BTreeSet<String>>;

fn source(path: &Path) -> String {
    if path.is_dir() {
        fs::read_dir(path).unwrap().map(|entry| source(&entry.unwrap().path())).collect()
    } else {
        fs::read_to_string(path).unwrap()
    }
}

/// The word after each `crate::`, outside comments.
fn imported(source: &str) -> BTreeSet<String> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = code.flat_map(|line| line.split("crate::").skip(1));
    paths.map(|path| path.chars().take_while(|&letter| letter.is_alphanumeric() || letter == '_').collect()).collect()
}

/// The modules that are in a circle, or that import one.
fn entangled(mut imports: Imports) -> Imports {
    loop {
        let left: BTreeSet<String> = imports.keys().cloned().collect();
        imports.retain(|module, used| used.iter().any(|other| other != module && left.contains(other)));
        if imports.len() == left.len() {
            return imports;
        }
    }
}

#[test]
fn modules_form_no_circle() {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap();
    let imports: Imports = entries
        .map(|entry| entry.unwrap().path())
        .map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), imported(&source(&path))))
        .collect();
    assert!(imports["execute"].contains("state"));
    for (module, used) in &imports {
        // A re-export of the root, or a list in braces, would hide where an item comes from.
        let hidden: Vec<_> = used.iter().filter(|other| !imports.contains_key(*other)).collect();
        assert!(hidden.is_empty(), "`{module}` must name a module after `crate::`, not {hidden:?}");
    }
    assert_eq!(entangled(imports), Imports::new());
}

#[test]
fn a_circle_is_found() {
    let sources = [("a", "use crate::b::B;"), ("b", "crate::c::f(crate::d::D)"), ("c", "use crate::a;"), ("d", "")];
    let imports = sources.map(|(module, source)| (module.to_owned(), imported(source)));
    assert_eq!(Vec::from_iter(entangled(imports.into()).into_keys()), ["a", "b", "c"]);
}
