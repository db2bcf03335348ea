//! A function's blocks: any graph, reducible or not, with variables that are put in SSA form.
//!
//! Every block can be reached by forward edges, and every backward edge burns fuel, so the function ends.

use super::builder::{Builder, Line, Operand};
use super::collective::ACCUMULATOR;
use super::types::Type;

/// The variable that backward edges count down.
const FUEL: usize = 0;

#[derive(Default)]
struct Block {
    successors: Vec<usize>,
    /// Once for each edge; the entry counts as `None`.
    predecessors: Vec<Option<usize>>,
    /// A bit for each block that every forward path to this one goes through.
    dominators: u64,
    /// The seed of each statement, and the variable that it assigns.
    statements: Vec<(u64, Option<usize>)>,
    condition_seed: u64,
}

/// Where a variable got the value that it has at some point.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Entry,
    Phi(usize),
    EndOf(usize),
}

impl Builder<'_> {
    pub fn declare_variables(&mut self, count: u32) {
        self.variables = vec![Operand::new("0", Type::I32, true)];
        for index in 0..count {
            let is_accumulator = index == 0 && self.is_kernel && self.has_matrices;
            let (ty, uniform) =
                if is_accumulator { (ACCUMULATOR, false) } else { (self.some_type(), self.some_uniformity()) };
            let loaded = self.optional(|builder| builder.initial_value(ty, uniform));
            self.variables
                .push(Operand { uniform, ..loaded.unwrap_or_else(|| Operand::new(ty.constant(|| 0), ty, true)) });
        }
    }

    /// Leaves its last block open.
    pub fn region(&mut self, block_count: u32) {
        self.variables[FUEL].text = (1 + self.below(7)).to_string();
        let (entry, base) = (self.label, self.last_label + 1);
        self.last_label += block_count as usize;
        let blocks = self.plan(block_count as usize);
        let origins: Vec<Vec<Origin>> = (0..self.variables.len()).map(|variable| origins(&blocks, variable)).collect();
        let (initial, mut finals, mut starts) = (self.variables.clone(), vec![Vec::new(); blocks.len()], Vec::new());
        self.effect(format!("br label %b{base}"));
        for (index, block) in blocks.iter().enumerate().filter(|(_, block)| !block.predecessors.is_empty()) {
            self.start_block(base + index);
            starts.push((index, self.lines.len()));
            for (variable, origins) in origins.iter().enumerate() {
                self.variables[variable].text = match origins[index] {
                    Origin::Entry => initial[variable].text.clone(),
                    Origin::Phi(block) => format!("%v{variable}.{}", base + block),
                    Origin::EndOf(block) => Vec::<Operand>::as_slice(&finals[block])[variable].text.clone(),
                };
            }
            block
                .statements
                .iter()
                .for_each(|&(seed, variable)| self.seeded(seed, |builder| builder.statement(variable)));
            let successors: Vec<usize> = block.successors.iter().map(|successor| base + successor).collect();
            self.seeded(block.condition_seed, |builder| builder.terminator(base + index, &successors));
            finals[index] = self.variables.clone();
        }
        for (index, start) in starts.into_iter().rev() {
            let phis =
                (0..initial.len()).filter(|&variable| origins[variable][index] == Origin::Phi(index)).map(|variable| {
                    let incoming = blocks[index].predecessors.iter().map(|predecessor| match predecessor {
                        Some(block) => format!("[ {}, %b{} ]", finals[*block][variable].text, base + block),
                        None => format!("[ {}, %b{entry} ]", initial[variable].text),
                    });
                    let incoming = incoming.collect::<Vec<_>>().join(", ");
                    Line {
                        text: format!("%v{variable}.{} = phi {} {incoming}", base + index, initial[variable].ty),
                        has_effect: false,
                    }
                });
            self.lines.splice(start..start, phis);
        }
    }

    fn plan(&mut self, count: usize) -> Vec<Block> {
        let mut blocks: Vec<Block> = (0..count).map(|_| Block { dominators: u64::MAX, ..Block::default() }).collect();
        (blocks[0].predecessors, blocks[0].dominators) = (vec![None], 0);
        let (reducible, most_statements) = (!self.one_in(3), if count == 1 { 14 } else { 5 });
        for index in 0..count {
            let seed = self.random.u64(..);
            if blocks[index].predecessors.is_empty() {
                continue;
            }
            blocks[index].dominators |= 1 << index;
            self.seeded(seed, |builder| {
                blocks[index].condition_seed = builder.random.u64(..);
                for _ in 0..builder.below(most_statements) {
                    let variable = 1 + builder.below(builder.variables.len() as u32 - 1) as usize;
                    let assigned = (!builder.one_in(4)).then_some(variable);
                    blocks[index].statements.extend(builder.fork().map(|seed| (seed, assigned)));
                }
                if index + 1 < count {
                    let successors = builder.optional(|builder| builder.successors(&blocks, index, reducible));
                    blocks[index].successors = successors.unwrap_or(vec![index + 1]);
                }
            });
            for successor in blocks[index].successors.clone() {
                blocks[successor].predecessors.push(Some(index));
                if successor > index {
                    blocks[successor].dominators &= blocks[index].dominators;
                }
            }
        }
        blocks
    }

    /// A backward edge comes first, of two.
    fn successors(&mut self, blocks: &[Block], index: usize, reducible: bool) -> Vec<usize> {
        let ahead = |builder: &mut Self| {
            let reach = builder.pick(&[2, 2, 4, 30]);
            (index + 2 + builder.below(reach) as usize).min(blocks.len() - 1)
        };
        match self.below(10) {
            0..3 if !blocks[index + 1].predecessors.is_empty() => vec![ahead(self)],
            0..6 => vec![index + 1, ahead(self)],
            6 => std::iter::once(index + 1).chain((0..2 + self.below(4)).map(|_| ahead(self))).collect(),
            _ => {
                let is_header = |&block: &usize| {
                    if reducible {
                        blocks[index].dominators >> block & 1 != 0
                    } else {
                        !blocks[block].predecessors.is_empty()
                    }
                };
                let nearest = self.pick(&[1, 2, 4, 30]);
                vec![self.pick(&(0..=index).rev().filter(is_header).take(nearest).collect::<Vec<_>>()), index + 1]
            }
        }
    }

    fn statement(&mut self, variable: Option<usize>) {
        let Some(variable) = variable else { return self.memory_statement() };
        let (Operand { ty, uniform, .. }, depth) = (self.variables[variable].clone(), 1 + self.below(4));
        self.variables[variable].text = self.value(ty, uniform, depth).text;
    }

    fn terminator(&mut self, index: usize, successors: &[usize]) {
        let uniform = self.some_uniformity();
        match *successors {
            [] => {}
            [only] => self.effect(format!("br label %b{only}")),
            [mut first, mut second] => {
                let mut condition = self.condition(uniform);
                if first <= index {
                    let fuel = self.emit(Type::I32, format!("add {}, -1", self.variables[FUEL]));
                    let has_fuel = self.emit(Type::I1, format!("icmp sgt {fuel}, 0"));
                    self.variables[FUEL].text = fuel.text;
                    condition = if self.one_in(3) { has_fuel } else { self.binary("and", &has_fuel, &condition) };
                }
                if self.one_in(3) {
                    condition = self.emit(Type::I1, format!("xor {condition}, true"));
                    std::mem::swap(&mut first, &mut second);
                }
                self.effect(format!("br {condition}, label %b{first}, label %b{second}"));
            }
            [default, ref cases @ ..] => {
                let value = self.value(Type::I32, uniform, 1);
                let selector = self.emit(Type::I32, format!("and {value}, 7"));
                let cases: String = cases
                    .iter()
                    .enumerate()
                    .map(|(case, block)| format!(" i32 {}, label %b{block}", case * 3 % 8))
                    .collect();
                self.effect(format!("switch {selector}, label %b{default} [{cases} ]"));
            }
        }
    }
}

/// The variable's origin at the start of each block. There is a phi wherever two origins meet.
fn origins(blocks: &[Block], variable: usize) -> Vec<Origin> {
    let assigns = |index: usize| match variable {
        FUEL => blocks[index].successors.first().is_some_and(|&first| first <= index),
        _ => blocks[index].statements.iter().any(|statement| statement.1 == Some(variable)),
    };
    let (mut known, mut changed): (Vec<Option<Origin>>, bool) = (vec![None; blocks.len()], true);
    while std::mem::take(&mut changed) {
        for (index, block) in blocks.iter().enumerate() {
            let mut incoming = block.predecessors.iter().filter_map(|predecessor| match *predecessor {
                None => Some(Origin::Entry),
                Some(from) if assigns(from) => Some(Origin::EndOf(from)),
                Some(from) => known[from],
            });
            let first = incoming.next();
            let is_phi = known[index] == Some(Origin::Phi(index)) || incoming.any(|origin| Some(origin) != first);
            let origin = if is_phi { Some(Origin::Phi(index)) } else { first };
            changed |= std::mem::replace(&mut known[index], origin) != origin;
        }
    }
    known.into_iter().map(|origin| origin.unwrap_or(Origin::Entry)).collect()
}
