//! Splits a module into parts that compile by themselves and link together again.
//!
//! A kernel's part holds all that it may call, since its registers and LDS depend on that. Local functions are copied
//! to each part that needs them; any other definition exists once, so the kernels that share it stay together.

use rustc_hash::FxHashSet;
use wavec_ir::{Function, GlobalId, GlobalKind, Linkage, MetadataKind, Module, Opcode, Visibility, address_space};

use crate::References;

#[derive(Clone, Copy, Debug)]
pub struct SplitOptions {
    pub parts: usize,
    /// Gives local variables hidden symbols. Without this, each part that uses one has its own copy.
    pub externalize_variables: bool,
    /// The same for local functions whose address is taken.
    pub externalize_address_taken: bool,
    /// A group whose callees cost this many even shares of the module joins the part that has most of them. 0 for never.
    pub large_threshold: f64,
    /// The fraction of those callees that the part must have.
    pub merge_threshold: f64,
}

/// Gives at most `options.parts` modules, none without a function unless it is the only one. The first has the variables.
pub fn split(mut module: Module, options: &SplitOptions) -> Vec<Module> {
    let address_taken = address_taken(&module);
    externalize(&mut module, &address_taken, options);
    let graph = Graph::new(&module, address_taken);
    let mut parts = balance(&graph, graph.groups(&module), options);
    parts.retain(|part| !part.is_empty());
    parts.resize_with(parts.len().max(1), FxHashSet::default);
    let variables =
        module.globals().filter(|(_, global)| global.kind == GlobalKind::Variable && !global.linkage.is_local());
    parts[0].extend(variables.map(|(id, _)| id));
    parts.iter_mut().for_each(|part| add_local_copies(&module, part));
    let bodies: Vec<_> =
        (0..module.global_count() as u32).map(|id| module[GlobalId::from_u32(id)].body.take()).collect();
    parts.iter().map(|part| extract(module.clone(), &bodies, part)).collect()
}

fn is_lds(module: &Module, id: GlobalId) -> bool {
    module.types.address_space(module[id].ty) == Some(address_space::LOCAL)
}

/// The defined functions that are mentioned other than as a callee.
fn address_taken(module: &Module) -> Vec<GlobalId> {
    let (mut references, mut found) = (References::new(module), Vec::new());
    for (_, global) in module.globals() {
        let uses = global.body.iter().flat_map(|body| {
            body.all_insts()
                .flat_map(|inst| body.operands(inst).iter().rev().skip(usize::from(body.direct_callee(inst).is_some())))
        });
        uses.chain(&global.initializer).for_each(|&value| references.of_value(module, value, &mut found));
    }
    found.retain(|&id| module[id].body.is_some());
    found
}

fn externalize(module: &mut Module, address_taken: &[GlobalId], options: &SplitOptions) {
    let is_shared = |id: GlobalId| match module[id].kind {
        GlobalKind::Variable => options.externalize_variables && !is_lds(module, id),
        kind => kind == GlobalKind::Alias,
    };
    let functions = address_taken.iter().copied().filter(|_| options.externalize_address_taken);
    for id in module.globals().map(|(id, _)| id).filter(|&id| is_shared(id)).chain(functions).collect::<Vec<_>>() {
        if module[id].linkage.is_local() {
            (module[id].linkage, module[id].visibility) = (Linkage::External, Visibility::Hidden);
        }
        if module[id].is_unnamed {
            let names = (module[id].name.index()..).map(|number| format!("__unnamed.{number}"));
            names
                .filter(|name| module.global_named(name).is_none())
                .take(1)
                .collect::<Vec<_>>()
                .iter()
                .for_each(|name| module.rename_global(id, name));
        }
    }
}

/// What an alias stands for; any other global itself.
fn aliased(module: &Module, mut id: GlobalId) -> GlobalId {
    while let (GlobalKind::Alias, Some(mut target)) = (module[id].kind, module[id].initializer) {
        while let Some(wavec_ir::Constant::Expression(expression)) = module.constants.of(target) {
            target = expression.operands[0];
        }
        let Some(next) = target.as_global() else { break };
        id = next;
    }
    id
}

#[derive(Clone, Default)]
struct Vertex {
    cost: usize,
    callees: Vec<GlobalId>,
    /// What `!callees` lists for its calls through pointers.
    candidates: Vec<GlobalId>,
    may_call_anything: bool,
}

struct Graph {
    nodes: Vec<Vertex>,
    address_taken: Vec<GlobalId>,
}

/// Functions that must share a part, with all that they need.
#[derive(Default)]
struct Group {
    roots: Vec<GlobalId>,
    members: FxHashSet<GlobalId>,
}

impl Graph {
    fn new(module: &Module, mut address_taken: Vec<GlobalId>) -> Graph {
        let mut nodes = vec![Vertex::default(); module.global_count()];
        module.functions().for_each(|(id, body)| nodes[id.index()] = Vertex::of(module, body));
        address_taken.retain(|&id| !module[id].is_kernel());
        Graph { nodes, address_taken }
    }

    fn cost<'a>(&self, functions: impl IntoIterator<Item = &'a GlobalId>) -> usize {
        functions.into_iter().map(|id| self.nodes[id.index()].cost).sum()
    }

    /// Only a kernel's resources depend on where a pointer may lead.
    fn reached_from(&self, root: GlobalId, follows_pointers: bool) -> FxHashSet<GlobalId> {
        let (mut reached, mut pending, mut anything) = (FxHashSet::default(), vec![root], &self.address_taken[..]);
        while let Some(id) = pending.pop() {
            let node = &self.nodes[id.index()];
            if reached.insert(id) {
                pending.extend(&node.callees);
                pending.extend(node.candidates.iter().filter(|_| follows_pointers));
                pending.extend(if follows_pointers && node.may_call_anything {
                    std::mem::take(&mut anything)
                } else {
                    &[]
                });
            }
        }
        reached
    }

    /// Starts from kernels, then from what nothing calls, then from whatever is left: call cycles that nothing enters.
    fn groups(&self, module: &Module) -> Vec<Group> {
        let called: FxHashSet<GlobalId> = self.nodes.iter().flat_map(|node| node.callees.iter().copied()).collect();
        let mut roots: Vec<GlobalId> = module.functions().map(|(id, _)| id).collect();
        roots.sort_by_key(|id| (!module[*id].is_kernel(), called.contains(id)));
        let (mut groups, mut owners) = (Vec::<Group>::new(), vec![None; self.nodes.len()]);
        for root in roots {
            if owners[root.index()].is_some() {
                continue;
            }
            let mut group = Group { roots: vec![root], members: self.reached_from(root, module[root].is_kernel()) };
            let unique = group.members.iter().filter(|&&id| !module[id].linkage.is_local() || module[id].is_kernel());
            for earlier in unique.filter_map(|id| owners[id.index()]).collect::<Vec<usize>>() {
                let Group { roots, members } = std::mem::take(&mut groups[earlier]);
                group.roots.extend(roots);
                group.members.extend(members);
            }
            group.members.iter().for_each(|id| owners[id.index()] = Some(groups.len()));
            groups.push(group);
        }
        groups.retain(|group| !group.roots.is_empty());
        groups
    }
}

impl Vertex {
    fn of(module: &Module, body: &Function) -> Vertex {
        let mut node = Vertex { cost: body.inst_count(), ..Vertex::default() };
        for inst in body.all_insts().filter(|&inst| body[inst].opcode == Opcode::Call) {
            match (body.call(inst).callee, module.attachment(&body[inst], MetadataKind::CALLEES)) {
                (callee, _) if let Some(id) = callee.as_global() => node.callees.push(aliased(module, id)),
                (callee, _) if callee.as_inline_asm().is_some() => {}
                (_, Some(list)) => {
                    let listed = (0..module.metadata.elements(list).len())
                        .filter_map(|index| module.metadata_value(list, index)?.as_global());
                    node.candidates.extend(listed.map(|id| aliased(module, id)));
                }
                (_, None) => node.may_call_anything = true,
            }
        }
        for list in [&mut node.callees, &mut node.candidates] {
            list.retain(|&id| module[id].body.is_some());
        }
        node
    }
}

/// The dearest group first, each to the part that has least so far.
fn balance(graph: &Graph, mut groups: Vec<Group>, options: &SplitOptions) -> Vec<FxHashSet<GlobalId>> {
    groups.sort_by_cached_key(|group| std::cmp::Reverse(graph.cost(&group.members)));
    let large =
        options.large_threshold * graph.nodes.iter().map(|node| node.cost).sum::<usize>() as f64 / options.parts as f64;
    let mut parts = vec![(0, FxHashSet::default()); options.parts.clamp(1, groups.len().max(1))];
    for group in groups {
        let callees = (graph.cost(&group.members) - graph.cost(&group.roots)) as f64;
        let shared = |index: &usize| graph.cost(group.members.intersection(&parts[*index].1));
        let most_alike = (large > 0.0 && callees > large).then(|| (0..parts.len()).max_by_key(shared)).flatten();
        let lightest = || (0..parts.len()).rev().min_by_key(|&index| parts[index].0).unwrap_or(0);
        let index = most_alike
            .filter(|index| shared(index) as f64 > options.merge_threshold * callees)
            .unwrap_or_else(lightest);
        let (cost, members) = &mut parts[index];
        *cost += graph.cost(group.members.difference(members));
        members.extend(group.members);
    }
    parts.into_iter().map(|(_, members)| members).collect()
}

/// Adds the aliases of what the part defines, and what it mentions that no other part could give it.
fn add_local_copies(module: &Module, part: &mut FxHashSet<GlobalId>) {
    let aliases = module
        .globals()
        .filter(|&(id, global)| global.kind == GlobalKind::Alias && part.contains(&aliased(module, id)));
    part.extend(aliases.map(|(id, _)| id).collect::<Vec<_>>());
    let (mut references, mut found) = (References::new(module), Vec::new());
    part.iter().for_each(|&id| references.of_global(module, id, &mut found));
    while let Some(id) = found.pop() {
        if (module[id].linkage.is_local() || is_lds(module, id)) && part.insert(id) {
            references.of_global(module, id, &mut found);
        }
    }
}

/// `module` has no bodies. What the part does not define becomes a declaration, or goes if it is local.
fn extract(mut module: Module, bodies: &[Option<Box<Function>>], part: &FxHashSet<GlobalId>) -> Module {
    let mut in_metadata = Vec::new();
    References::new(&module).of_metadata(&module, &mut in_metadata);
    let in_metadata: FxHashSet<GlobalId> = in_metadata.into_iter().collect();
    for id in module.globals().map(|(id, _)| id).collect::<Vec<_>>() {
        let is_function = module.types.signature(module[id].value_type).is_some();
        let global = &mut module[id];
        if part.contains(&id) {
            global.body = bodies[id.index()].clone();
        } else if (global.linkage.is_local() && !in_metadata.contains(&id)) || global.linkage == Linkage::Appending {
            module.remove_global(id);
        } else if bodies[id.index()].is_some() || global.initializer.is_some() {
            global.kind = if is_function { GlobalKind::Function } else { GlobalKind::Variable };
            (global.linkage, global.initializer, global.comdat) = (Linkage::External, None, None);
            global.attachments.clear();
        }
    }
    let used: FxHashSet<_> = module.globals().filter_map(|(_, global)| global.comdat).collect();
    module.comdats.retain(|(name, _)| used.contains(name));
    module
}
