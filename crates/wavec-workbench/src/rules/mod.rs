//! What reviewers ask of a test, as rules that both find the fault and mend it.

pub mod ir;
pub mod mir;

use crate::edit::{Edit, Rule};
use crate::script::run_lines;
use crate::source::{Kind, Source};

/// In the order that tidy applies them.
pub const ALL: [(&str, Rule); 14] = [
    ("optimisation-level", optimisation_level),
    ("module-header", ir::module_header),
    ("mir-default", mir::keys),
    ("mir-default", mir::records),
    ("attribute", ir::attributes),
    ("attribute", ir::keywords),
    ("metadata", ir::metadata),
    ("unused-definition", ir::unused_definitions),
    ("branch-on-undef", ir::branches_on_undef),
    ("undef-value", ir::undef_values),
    ("unnamed-value", ir::unnamed_values),
    ("sparse-registers", mir::sparse_registers),
    ("printer-comment", printer_comments),
    ("blank-lines", blank_lines),
];

fn optimisation_level(source: &Source) -> Vec<Edit> {
    let spans =
        run_lines(source.text).into_iter().filter(|line| line.command.contains("llc")).flat_map(|line| line.spans);
    let flags = spans.filter_map(|span| Some((span.start, regex!(r" -O=?[23]\b").find(&source.text[span])?)));
    let edit = |(start, flag): (usize, regex::Match)| {
        Edit::delete(start + flag.start()..start + flag.end())
            .because(format!("llc optimises without{}", flag.as_str()))
    };
    flags.map(edit).collect()
}

fn printer_comments(source: &Source) -> Vec<Edit> {
    let is_printed =
        |text: &str| ["; ModuleID", "; Function Attrs:"].iter().any(|start| text.trim_start().starts_with(start));
    let comments = source.of_kind(Kind::Comment).filter(|comment| is_printed(comment.text));
    comments
        .map(|comment| Edit::delete(comment.span.clone()).because("the printer wrote this comment".to_owned()))
        .collect()
}

fn blank_lines(source: &Source) -> Vec<Edit> {
    let statements = &source.statements;
    let is_spare = |index: &usize| {
        let ends_run = |next: &crate::source::Statement| {
            next.text.trim().is_empty() || statements[index - 1].text.starts_with("--- |")
        };
        statements[*index].text.trim().is_empty() && statements.get(index + 1).is_none_or(ends_run)
    };
    (1..statements.len()).filter(is_spare).map(|index| Edit::delete(statements[index].span.clone())).collect()
}
