//! Shrinks the control flow of IR.

use rustc_hash::FxHashMap;

use crate::edit::Edit;
use crate::source::{Function, Kind, Source, Statement, Word, words};

pub fn is_terminator(statement: &Statement) -> bool {
    ["br", "switch", "ret", "unreachable"].contains(&statement.word(0))
}

/// Without their `%`, once for each edge.
fn successors<'a>(statement: &Statement<'a>) -> Vec<&'a str> {
    statement
        .words
        .windows(2)
        .filter(|pair| pair[0].text == "label")
        .filter_map(|pair| pair[1].text.strip_prefix('%'))
        .collect()
}

fn folded(source: &Source, choose: fn(&[&str]) -> usize) -> Vec<Edit> {
    let branches =
        source.of_kind(Kind::Local).map(|each| (each, successors(each))).filter(|(_, targets)| targets.len() > 1);
    branches
        .map(|(branch, targets)| {
            Edit::replace(branch.span.clone(), format!("  br label %{}\n", targets[choose(&targets)]))
        })
        .collect()
}

pub fn first_successors(source: &Source) -> Vec<Edit> {
    folded(source, |_| 0)
}

pub fn last_successors(source: &Source) -> Vec<Edit> {
    folded(source, |targets| targets.len() - 1)
}

struct Block<'s, 'a> {
    /// Empty for an entry block with no label.
    name: &'a str,
    statements: Vec<&'s Statement<'a>>,
    successors: Vec<usize>,
    /// Those that can be reached, once for each edge.
    predecessors: Vec<usize>,
}

/// Drops the blocks that cannot be reached and the phis of one value, and joins each block to its only predecessor.
pub fn simplify(source: &Source) -> Vec<Edit> {
    let edit = |function: Function| {
        Some(Edit::replace(function.header.span.end..function.end.span.start, simplified(source, &function)?))
    };
    source.functions().filter_map(edit).collect()
}

fn blocks<'s, 'a>(function: &Function<'s, 'a>) -> Option<Vec<Block<'s, 'a>>> {
    let mut blocks: Vec<Block> = Vec::new();
    for statement in function.locals() {
        if statement.label().is_some() || blocks.is_empty() {
            let name = statement.label().unwrap_or("");
            blocks.push(Block { name, statements: Vec::new(), successors: Vec::new(), predecessors: Vec::new() });
        }
        blocks.last_mut()?.statements.extend(statement.label().is_none().then_some(statement));
    }
    let numbers: FxHashMap<&str, usize> = blocks.iter().enumerate().map(|(index, block)| (block.name, index)).collect();
    let mut pending = vec![0];
    while let Some(index) = pending.pop() {
        for name in successors(blocks.get(index)?.statements.last()?) {
            let successor = *numbers.get(name).filter(|&&successor| successor != 0)?;
            pending.extend(blocks[successor].predecessors.is_empty().then_some(successor));
            blocks[successor].predecessors.push(index);
            blocks[index].successors.push(successor);
        }
    }
    Some(blocks)
}

/// A phi's value for each edge that is left.
fn incoming<'a>(
    source: &Source<'a>,
    phi: &Statement<'a>,
    block: &Block,
    blocks: &[Block],
) -> Option<(usize, Vec<(&'a str, usize)>)> {
    let pairs = (0..phi.words.len()).filter(|&index| phi.word(index) == "[").filter_map(|open| {
        let [value, label] = <[_; 2]>::try_from(phi.items(open)).ok()?;
        let text = &source.text[phi.words[value.start].start..phi.words[value.end - 1].span().end];
        Some((open, text, phi.word(label.start).strip_prefix('%')?))
    });
    let pairs: Vec<(usize, &str, &str)> = pairs.collect();
    let edges =
        block.predecessors.iter().map(|&from| Some((pairs.iter().find(|pair| pair.2 == blocks[from].name)?.1, from)));
    Some((phi.words[pairs.first()?.0].start, edges.collect::<Option<_>>()?))
}

fn simplified(source: &Source, function: &Function) -> Option<String> {
    let blocks = blocks(function)?;
    let is_joined =
        |index: usize| matches!(blocks[index].predecessors[..], [only] if blocks[only].successors.len() == 1);
    let heads: Vec<usize> = (0..blocks.len())
        .filter(|&index| index == 0 || !(blocks[index].predecessors.is_empty() || is_joined(index)))
        .collect();
    let next = |&index: &usize| blocks[index].successors.first().copied().filter(|&successor| is_joined(successor));
    let chain = |head: usize| std::iter::successors(Some(head), next);
    let head_of: FxHashMap<usize, usize> =
        heads.iter().flat_map(|&head| chain(head).map(move |index| (index, head))).collect();
    let (mut text, mut replaced) = (String::new(), FxHashMap::default());
    for &head in &heads {
        text.extend([blocks[head].name, ":\n"].into_iter().filter(|_| !blocks[head].name.is_empty()));
        for index in chain(head) {
            let block = &blocks[index];
            for statement in &block.statements[..block.statements.len() - usize::from(next(&index).is_some())] {
                if statement.opcode() != "phi" {
                    text += statement.text;
                    continue;
                }
                let (start, edges) = incoming(source, statement, block, &blocks)?;
                if let [(value, _)] = edges[..] {
                    replaced.insert(statement.word(0), value);
                    continue;
                }
                let pair = |(value, from): &(&str, usize)| {
                    Some(blocks[head_of[from]].name)
                        .filter(|name| !name.is_empty())
                        .map(|name| format!("[ {value}, %{name} ]"))
                };
                text += &format!(
                    "{}{}\n",
                    &source.text[statement.span.start..start],
                    edges.iter().map(pair).collect::<Option<Vec<_>>>()?.join(", ")
                );
            }
        }
    }
    let resolved = |word: Word| {
        let value =
            std::iter::successors(replaced.get(word.text), |value| replaced.get(*value)).take(replaced.len()).last()?;
        Some(Edit::replace(word.span(), *value))
    };
    Some(crate::edit::apply(&text, &words(&text, 0).filter_map(resolved).collect::<Vec<_>>()))
}
