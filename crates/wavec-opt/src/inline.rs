//! Inlines calls, callees first, so that what is copied is already optimised.
//!
//! A call on a GPU costs its callee's whole register budget, a stack and the knowledge of what is uniform, so nearly
//! everything is inlined. One budget for the module keeps the copying in step with the input's size.

use rustc_hash::FxHashMap;
use wavec_ir::intrinsic::Traits;
use wavec_ir::{
    AttachmentList, AttributeFlags, AttributeList, Block, Flags, Function, GlobalId, Inst, InstData, LocalName,
    Metadata, MetadataId, MetadataKind, Module, Opcode, Type, Value, ValueKind, limits,
};

use crate::Level;
use crate::branches::rename_predecessors;
use crate::editor::Editor;

/// The instructions of the largest function that is copied to several places.
const LARGEST_SHARED_CALLEE: usize = 500;
/// A tree of calls can grow exponentially, so the module may grow only by this factor, and by so many instructions more.
const MOST_GROWTH: usize = 16;
const FREE_GROWTH: usize = 100_000;

pub struct Inliner {
    /// The defined functions, each after those that it calls.
    order: Vec<GlobalId>,
    callees: Vec<Vec<usize>>,
    /// Whether a function's calls are to be inlined, as far as its attributes and the call graph say.
    is_candidate: Vec<bool>,
    call_counts: Vec<u32>,
    can_be_copied: Vec<Option<bool>>,
    budget: usize,
    next_metadata_number: Option<u32>,
}

impl Inliner {
    pub fn new(module: &Module, level: Level, has_calls: bool) -> Inliner {
        let count = module.global_count();
        let (mut callees, mut call_counts) = (vec![Vec::new(); count], vec![0; count]);
        for (id, body) in module.functions().filter(|_| has_calls && level != Level::None) {
            for callee in body
                .all_insts()
                .filter_map(|inst| body.direct_callee(inst))
                .filter(|&callee| module[callee].body.is_some())
            {
                callees[id.index()].push(callee.index());
                call_counts[callee.index()] += 1;
            }
        }
        let (mut order, mut is_candidate) = (Vec::new(), vec![false; count]);
        wavec_ir::for_each_component(
            count,
            |index| &callees[index],
            |members| {
                for id in members
                    .iter()
                    .map(|&index| GlobalId::from_u32(index as u32))
                    .filter(|&id| module[id].body.is_some())
                {
                    let flags = module.attributes.flags(module.function_attributes(id));
                    let is_wanted =
                        level == Level::Full || module[id].is_linked || flags.contains(AttributeFlags::ALWAYSINLINE);
                    let is_recursive = members.len() > 1 || callees[id.index()].contains(&id.index());
                    is_candidate[id.index()] = is_wanted
                        && !is_recursive
                        && !flags.intersects(AttributeFlags::NOINLINE | AttributeFlags::OPTNONE)
                        && !module[id].linkage.is_interposable()
                        && !module[id].is_kernel();
                    order.push(id);
                }
            },
        );
        let budget = MOST_GROWTH * module.functions().map(|(_, body)| body.inst_count()).sum::<usize>() + FREE_GROWTH;
        Inliner {
            order,
            callees,
            is_candidate,
            call_counts,
            can_be_copied: vec![None; count],
            budget,
            next_metadata_number: None,
        }
    }

    pub fn callees_first(&self) -> Vec<GlobalId> {
        self.order.clone()
    }

    pub fn has_work(&self, caller: GlobalId) -> bool {
        self.callees[caller.index()].iter().any(|&callee| self.is_candidate[callee])
    }

    /// Leaves a function that needs tidying, and says whether it changed.
    pub fn inline_calls(&mut self, editor: &mut Editor<'_>) -> bool {
        if !self.has_work(editor.global) {
            return false;
        }
        editor.apply_replacements();
        let (blocks, mut allocas) = (editor.function.blocks(), Vec::new());
        let mut last_parts: Vec<Block> = blocks.clone().collect();
        for block in blocks.clone() {
            for inst in std::mem::take(editor.function.insts_mut(block)) {
                let current = &mut last_parts[block.index()];
                match self.chosen_callee(editor, inst).and_then(|id| Some((id, editor.module[id].body.take()?))) {
                    Some((id, callee)) => {
                        *current = self.inline(editor, *current, inst, (id, &callee), &mut allocas);
                        editor.module[id].body = Some(callee);
                    }
                    None => editor.function.insts_mut(*current).push(inst),
                }
            }
        }
        rename_predecessors(editor, blocks.clone(), |from, _| last_parts[from.index()]);
        editor.prepend(Block::ENTRY, &allocas);
        editor.function.block_count() > blocks.len()
    }

    fn chosen_callee(&mut self, editor: &Editor<'_>, inst: Inst) -> Option<GlobalId> {
        let id = editor.function.direct_callee(inst).filter(|id| self.is_candidate.get(id.index()) == Some(&true))?;
        let (module, call) = (&*editor.module, editor.function.call(inst));
        let (body, flags) = (module[id].body.as_deref()?, module.call_flags(&call));
        let is_only_call = self.call_counts[id.index()] == 1 && module[id].linkage.is_discardable();
        let is_worth_it =
            body.inst_count() <= LARGEST_SHARED_CALLEE || is_only_call || flags.contains(AttributeFlags::ALWAYSINLINE);
        let fits = call.site.function_type == module[id].value_type
            && call.bundles.is_empty()
            && !flags.contains(AttributeFlags::NOINLINE);
        let has_same_waves = module.wave_size(id).is_none_or(|size| module.wave_size(editor.global) == Some(size));
        if !(is_worth_it && fits && has_same_modes(module, editor.global, id) && has_same_waves) {
            return None;
        }
        if !*self.can_be_copied[id.index()].get_or_insert_with(|| can_be_copied(module, id, body)) {
            return None;
        }
        self.budget = self.budget.checked_sub(body.inst_count()).filter(|_| editor.rewrites.allows_another())?;
        Some(id)
    }

    /// Ends `block` with a copy of the callee, and gives the block in which the caller goes on.
    fn inline(
        &mut self,
        editor: &mut Editor<'_>,
        block: Block,
        call: Inst,
        (id, callee): (GlobalId, &Function),
        allocas: &mut Vec<Inst>,
    ) -> Block {
        let mut arguments = editor.function.call(call).arguments.to_vec();
        let first_block = editor.function.block_count() as u32;
        let copy_of = |block: Block| Block::from_u32(first_block + block.as_u32());
        let entry = editor.collect(call, |editor| {
            for (index, argument) in arguments.iter_mut().enumerate() {
                *argument = copy_by_value(editor, id, index, *argument, allocas).unwrap_or(*argument);
            }
            let jump = editor.create_jump(copy_of(Block::ENTRY));
            editor.put(jump);
        });
        editor.function.insts_mut(block).extend(entry);
        callee.blocks().for_each(|_| _ = editor.function.add_block(LocalName::NONE));
        let (after, site) = (editor.function.add_block(LocalName::NONE), editor.function[call]);
        let mut copies = vec![call; callee.inst_count()];
        callee.all_insts().for_each(|inst| copies[inst.index()] = editor.function.copy(Some(callee), inst));
        let (mut results, mut locations) = (Vec::new(), FxHashMap::default());
        for (source_block, inst) in
            callee.blocks().flat_map(|block| callee.insts(block).iter().map(move |&inst| (block, inst)))
        {
            let copy = copies[inst.index()];
            for operand in editor.function.operands_mut(copy) {
                *operand = match operand.kind() {
                    ValueKind::Inst(inst) => copies[inst.index()].into(),
                    ValueKind::Argument(index) => arguments[index as usize],
                    _ => *operand,
                };
            }
            editor.function.block_operands_mut(copy).iter_mut().for_each(|target| *target = copy_of(*target));
            let location = site.debug_location.expand().map(|at| {
                let own = callee[inst].debug_location.expand();
                own.and_then(|own| self.inlined_location(editor.module, own, at, &mut locations, 0)).unwrap_or(at)
            });
            let attachments = without_scopes(editor.module, callee[inst].attachments);
            let data = &mut editor.function[copy];
            data.attachments = attachments;
            // A call may now be handed the caller's variables, so it is no tail call.
            data.flags.remove(Flags::TAIL);
            data.debug_location = location.into();
            data.position = if data.position == 0 { site.position } else { data.position };
            match data.opcode {
                Opcode::Alloca => {
                    allocas.push(copy);
                    continue;
                }
                Opcode::Ret => {
                    results.extend(editor.function.operands(copy).first().map(|&value| (value, copy_of(source_block))));
                    editor.make_jump(copy, after);
                }
                _ => {}
            }
            editor.function.insts_mut(copy_of(source_block)).push(copy);
        }
        if site.ty != Type::VOID {
            let phi = editor.create(InstData::new(Opcode::Phi, site.ty), &[]);
            editor.function.set_incoming(phi, &results);
            editor.function.insts_mut(after).push(phi);
            editor.replace(call, phi.into());
        }
        after
    }

    /// `own`, as seen through one more call.
    fn inlined_location(
        &mut self,
        module: &mut Module,
        own: MetadataId,
        call: MetadataId,
        known: &mut FxHashMap<MetadataId, MetadataId>,
        depth: u32,
    ) -> Option<MetadataId> {
        if let Some(&location) = known.get(&own) {
            return Some(location);
        }
        let location = module.metadata.debug_location(own).filter(|_| depth < limits::NESTING)?;
        let outer = location
            .inlined_at
            .map_or(Some(call), |inner| self.inlined_location(module, inner, call, known, depth + 1))?;
        let (scope, outer) = (module.metadata.number(location.scope)?, module.metadata.number(outer)?);
        let number = self.next_metadata_number.get_or_insert_with(|| module.metadata.unused_number());
        *number = number.checked_add(1)?;
        let text = format!(
            "DILocation(line: {}, column: {}, scope: !{scope}, inlinedAt: !{outer})",
            location.line, location.column
        );
        let id = module.metadata.numbered(*number - 1);
        module.metadata.set(id, Metadata::Specialized(text.as_bytes()), false);
        known.insert(own, id);
        Some(id)
    }
}

/// Alias scopes tell apart the pointers of one call, and say nothing across two.
fn without_scopes(module: &mut Module, list: AttachmentList) -> AttachmentList {
    let mut attachments = module.metadata.attachments(list).to_vec();
    attachments.retain(|attachment| !matches!(attachment.kind, MetadataKind::ALIAS_SCOPE | MetadataKind::NOALIAS));
    module.metadata.intern_attachments(&attachments)
}

/// A `byval` parameter is the callee's own copy.
fn copy_by_value(
    editor: &mut Editor<'_>,
    callee: GlobalId,
    index: usize,
    argument: Value,
    allocas: &mut Vec<Inst>,
) -> Option<Value> {
    let attributes = editor.module.parameter_attributes(callee, index);
    let ty = editor.module.type_attribute(attributes, "byval")?;
    let align = editor.module.int_attribute(attributes, "align").unwrap_or(1).max(editor.module.types.align(ty));
    let (copy, size) = (editor.create_alloca(ty, align), editor.module.types.size(ty));
    let arguments = [copy.into(), argument, editor.module.int(Type::I64, size as i64), editor.module.zero(Type::I1)];
    editor.emit_intrinsic("memcpy", Type::VOID, &[0, 1, 2], &arguments, AttributeList::EMPTY);
    allocas.push(copy);
    Some(editor.emit_space_cast(copy.into(), editor.type_of(argument)))
}

/// A callee that names a floating-point mode must keep it.
fn has_same_modes(module: &Module, caller: GlobalId, callee: GlobalId) -> bool {
    let mode = |id, name| {
        module.string_attribute(module.function_attributes(id), name).and_then(|modes| modes.split(',').next())
    };
    let defaults = [
        ("denormal-fp-math", "ieee"),
        ("denormal-fp-math-f32", "ieee"),
        ("amdgpu-ieee", "true"),
        ("amdgpu-dx10-clamp", "true"),
    ];
    defaults.into_iter().all(|(name, default)| {
        let inherited = mode(caller, "denormal-fp-math").filter(|_| default == "ieee");
        mode(callee, name)
            .is_none_or(|wanted| wanted == "dynamic" || wanted == mode(caller, name).or(inherited).unwrap_or(default))
    })
}

/// Whether a body means the same in another function's frame.
fn can_be_copied(module: &Module, id: GlobalId, body: &Function) -> bool {
    let is_variadic = module.types.signature(module[id].value_type).is_none_or(|signature| signature.2);
    let is_tied_to_frame = |block: Block, inst: Inst| match body[inst].opcode {
        Opcode::Alloca => block != Block::ENTRY || !body.operand(inst, 0).is_constant(),
        Opcode::Call => {
            let intrinsic = body.direct_callee(inst).and_then(|callee| module[callee].intrinsic);
            body[inst].flags.contains(Flags::MUSTTAIL) || intrinsic.is_some_and(|it| it.is(Traits::TIED_TO_FRAME))
        }
        _ => false,
    };
    !is_variadic && !body.blocks().any(|block| body.insts(block).iter().any(|&inst| is_tied_to_frame(block, inst)))
}
