//! The graph as text, for people and for tests. Nothing reads it back.
//!
//! Blocks and nodes are numbered as they come, so a change in one place leaves the text before it alone.

use std::fmt::{self, Display, Formatter};

use wavec_isa::{Field, Modifiers, RegisterName};
use wavec_mir::{Access, Ordering};

use crate::{Block, Class, Edge, Graph, Layout, NodeFlags, NodeId, Op, Shape, Uniformity, Val};

pub struct Text<'a> {
    graph: &'a Graph,
    uniformity: Option<&'a Uniformity>,
    /// The name of each of the IR's globals, by its number.
    globals: &'a dyn Fn(u32) -> String,
    name: &'a str,
    order: Vec<Block>,
    block_numbers: Vec<usize>,
    node_numbers: Vec<Option<usize>>,
}

impl<'a> Text<'a> {
    pub fn new(
        name: &'a str,
        graph: &'a Graph,
        layout: Option<&Layout>,
        uniformity: Option<&'a Uniformity>,
        globals: &'a dyn Fn(u32) -> String,
    ) -> Text<'a> {
        let order = layout.map_or_else(|| graph.cfg().order, |layout| layout.order().to_vec());
        let (mut block_numbers, mut node_numbers) = (vec![0; graph.blocks.len()], vec![None; graph.nodes.len()]);
        order.iter().enumerate().for_each(|(number, block)| block_numbers[block.index()] = number);
        let nodes = order.iter().flat_map(|&block| graph[block].params.iter().chain(&graph[block].nodes));
        for (number, node) in nodes.filter(|&&node| graph[node].shape != Shape::NONE).enumerate() {
            node_numbers[node.index()] = Some(number);
        }
        Text { graph, uniformity, globals, name, order, block_numbers, node_numbers }
    }

    fn val(&self, val: Val) -> String {
        let node = &self.graph[val.node()];
        let whole = match (node.op, self.node_numbers[val.node().index()]) {
            (Op::Const, _) if node.shape == Shape::BOOL => (node.data != 0).to_string(),
            (Op::Const, _) => match self.graph.signed_constant(val.node().val()) {
                Some(small @ -4096..=4096) => small.to_string(),
                _ => format!("{:#x}", node.data),
            },
            (Op::Undef, _) => "undef".to_owned(),
            (Op::Input(input), _) => format!("${}", words(input)),
            (_, Some(number)) => format!("%{number}"),
            (_, None) => "%missing".to_owned(),
        };
        match val.part_dwords() {
            None => whole,
            Some(1) => format!("{whole}[{}]", val.offset()),
            Some(dwords) => format!("{whole}[{}:{}]", val.offset(), val.offset() + dwords - 1),
        }
    }

    fn list(&self, vals: &[Val]) -> String {
        vals.iter().map(|&val| self.val(val)).collect::<Vec<_>>().join(", ")
    }

    fn definition(&self, node: NodeId) -> String {
        let class = match self.uniformity.map(|uniformity| uniformity.class(node.val())) {
            Some(Class::Scalar) => "scalar ",
            Some(Class::Uniform) => "uniform ",
            Some(Class::Divergent) => "divergent ",
            None => "",
        };
        let bits = if self.graph[node].shape == Shape::BOOL { 1 } else { self.graph.bits(node.val()) };
        format!("{}: {class}b{bits}", self.val(node.val()))
    }

    fn label(&self, block: Block) -> String {
        format!("block{}", self.block_numbers[block.index()])
    }

    fn edge(&self, edge: &Edge) -> String {
        if edge.args.is_empty() {
            self.label(edge.to)
        } else {
            format!("{}({})", self.label(edge.to), self.list(&edge.args))
        }
    }

    /// The operation, and whatever its `data` says.
    fn operation(&self, id: NodeId) -> (String, String) {
        let (graph, node) = (self.graph, &self.graph[id]);
        let register = |reg, dwords| RegisterName { reg, dwords, target: graph.target };
        match node.op {
            Op::Alu(operation) => (operation.name().to_lowercase(), modifiers(node.data)),
            Op::Machine(opcode) => (opcode.name().to_owned(), modifiers(node.data)),
            Op::Compare(predicate) if predicate.is_float() => {
                (format!("compare.f{}.{}", node.data, predicate.name()), String::new())
            }
            Op::Load | Op::Store | Op::Atomic => {
                let memory = graph.memory(id);
                let mut details = format!(" bytes={} offset={} align={}", memory.bytes, memory.offset, memory.align);
                details.extend(memory.second_half.map(|distance| format!(" second_half={distance}")));
                details.extend(memory.atomic.map(|atomic| format!(" {}", words(atomic))));
                details.extend(memory.operation.map(|operation| format!(" {}", operation.name().to_lowercase())));
                details.extend((memory.policy != 0).then(|| format!(" policy={}", memory.policy)));
                (format!("{}.{}", words(node.op), words(memory.space)), details + &access(memory.access))
            }
            Op::Fence => (words(node.op), access(graph.fences[node.data as usize])),
            Op::Symbol { is_got_entry } => (
                format!("{} @{}", if is_got_entry { "got_entry" } else { "symbol" }, (self.globals)(node.data as u32)),
                String::new(),
            ),
            Op::Read(reg) => (format!("read {}", register(reg, node.shape.len())), String::new()),
            Op::Write(reg) => (format!("write {}", register(reg, graph.shape(graph.args(id)[0]).len())), String::new()),
            Op::LoopExit => (words(node.op), format!(" of {}", self.label(Block::from_u32(node.data as u32)))),
            Op::SignExtend => (words(node.op), format!(" bits={}", node.data)),
            Op::Permute => (words(node.op), format!(" selector={:#010x}", node.data)),
            Op::Call if graph.calls[node.data as usize].is_tail => ("tail_call".to_owned(), String::new()),
            op => (words(op), String::new()),
        }
    }

    fn node(&self, out: &mut Formatter<'_>, id: NodeId) -> fmt::Result {
        let ((operation, details), node) = (self.operation(id), &self.graph[id]);
        let result = if node.shape == Shape::NONE { String::new() } else { self.definition(id) + " = " };
        let promises = node.flags & (NodeFlags::NUW | NodeFlags::NSW | NodeFlags::CONTRACT);
        let flags: String = promises.iter_names().map(|(name, _)| format!(" {}", name.to_lowercase())).collect();
        let head = format!("  {result}{operation}{flags} {}", self.list(self.graph.args(id)));
        writeln!(out, "{}{details}", head.trim_end())
    }
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "graph @{} {{", self.name)?;
        for &block in &self.order {
            let data = &self.graph[block];
            let params: Vec<String> = data.params.iter().map(|&param| self.definition(param)).collect();
            let params = if params.is_empty() { String::new() } else { format!("({})", params.join(", ")) };
            let is_parked = self.uniformity.is_some_and(|uniformity| uniformity.flows[block.index()].is_parked);
            writeln!(out, "{}{params}:{}", self.label(block), if is_parked { " parked" } else { "" })?;
            data.nodes.iter().try_for_each(|&node| self.node(out, node))?;
            let edges: Vec<String> = data.edges.iter().map(|edge| self.edge(edge)).collect();
            match data.condition {
                Some(condition) => writeln!(out, "  branch {}, {}", self.val(condition), edges.join(", "))?,
                None if edges.is_empty() => {}
                None => writeln!(out, "  jump {}", edges.join(", "))?,
            }
        }
        writeln!(out, "}}")
    }
}

/// `MulWide(Signed)` as `mul_wide.signed`.
fn words(variant: impl fmt::Debug) -> String {
    let mut text = String::new();
    for character in format!("{variant:?}").chars().filter(|character| !") ".contains(*character)) {
        if character.is_ascii_uppercase() && text.ends_with(|last: char| last.is_ascii_lowercase()) {
            text.push('_');
        }
        text.push(if "(,".contains(character) { '.' } else { character.to_ascii_lowercase() });
    }
    text
}

fn access(access: Access) -> String {
    let flags = access.flags.iter_names().map(|(name, _)| format!(" {}", name.to_lowercase()));
    let ordering = format!(" {} {}", words(access.ordering), words(access.scope));
    flags.chain((access.ordering != Ordering::NotAtomic).then_some(ordering)).collect()
}

/// Fields share bits, and only the instruction says which it has. These are the ones that all arithmetic agrees on.
fn modifiers(bits: u64) -> String {
    let (mut rest, mut text) = (Modifiers::from_bits(bits), String::new());
    for field in [Field::Neg, Field::Abs, Field::OpSel, Field::OpSelHi, Field::Clamp] {
        text.extend((rest.get(field) != 0).then(|| format!(" {}={}", words(field), rest.get(field))));
        rest = rest.with(field, 0);
    }
    text.extend((rest != Modifiers::NONE).then(|| format!(" modifiers={:#x}", rest.bits())));
    text
}
