//! From IR to the graph.
//!
//! Needs verified IR. Every value falls apart into scalars, and everything that the hardware lacks is expanded.
//!
//! | IR scalar | In the graph |
//! |---|---|
//! | `i1` | a truth value |
//! | up to 32 bits | a dword, whose bits above the scalar's are unspecified |
//! | up to 64 bits | one value of two dwords, likewise |
//! | wider | one value for each dword |

mod amdgcn;
mod atomics;
mod attributes;
mod bits;
mod buffers;
mod calls;
mod casts;
mod clusters;
mod control;
mod copying;
mod deep_wmma;
mod direct;
mod division;
mod environment;
mod fixed_point;
mod floats;
mod inline_asm;
mod inputs;
mod int;
mod intrinsics;
mod lanes;
mod lowered;
mod masked;
mod maths;
mod matrix;
mod memory;
mod operators;
mod pointers;
mod predicated;
mod records;
mod shader;
mod stack_slots;
mod synchronise;
mod tensors;
mod values;
mod vector_intrinsics;
mod vectors;

pub use lowered::Lowered;

pub use attributes::{apply_limits, denormal_mode, vgpr_budget};

use rustc_hash::FxHashMap;
use wavec_graph::{Graph, NodeId, Val, Vals};
use wavec_ir::alias::AliasAnalysis;
use wavec_ir::{Cfg, Dominators, GlobalId, Inst, Module, Opcode, TypeKind, Value, WideFloat};
use wavec_isa::Operation;
use wavec_mir::{Function, Location};

use self::control::Control;
use crate::module::Program;
use crate::variables::Tracker;
use crate::{Error, Result};

/// How far, in instructions, a long division looks for others by the same divisor.
const NEARBY: usize = 128;

/// Where a value's scalars are in the pool.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    len: u32,
}

struct Lowerer<'a> {
    program: &'a Program<'a>,
    module: &'a Module,
    body: &'a wavec_ir::Function,
    global: GlobalId,
    graph: Graph,
    /// The machine function, as yet without code.
    function: Function,
    /// For each instruction, and then each parameter.
    spans: Vec<Span>,
    aliases: AliasAnalysis<'a>,
    pool: Vec<Val>,
    /// For each instruction, how often it is read, up to two. Only long vectors ask.
    use_counts: Vec<u8>,
    control: Control,
    shared_slots: stack_slots::SharedSlots,
    inputs: inputs::Inputs,
    /// Singles may be flushed, so no expansion can count on denormals.
    may_flush: bool,
    has_wide_floats: bool,
    /// The instructions that intrinsics were found to name.
    operations: FxHashMap<GlobalId, Operation>,
}

pub fn lower(program: &Program<'_>, global: GlobalId, body: &wavec_ir::Function) -> Result<Lowered> {
    let module = program.module;
    let function = attributes::empty_function(program, global).map_err(|error| error.at(module[global].position))?;
    let values = body.inst_count() + body.parameters.len();
    let mut lowerer = Lowerer {
        program,
        module,
        body,
        global,
        graph: Graph::new(function.target, 2 * body.inst_count() + 32),
        function,
        spans: vec![Span::default(); values],
        aliases: AliasAnalysis::new(module, global, body),
        pool: Vec::with_capacity(2 * values),
        use_counts: Vec::new(),
        control: Control::default(),
        shared_slots: stack_slots::SharedSlots::default(),
        inputs: inputs::Inputs::default(),
        has_wide_floats: WideFloat::ALL.iter().any(|&format| module.types.find(&TypeKind::WideFloat(format)).is_some()),
        may_flush: denormal_mode(module, global, true) != Some(attributes::KEEPS_DENORMALS),
        operations: FxHashMap::default(),
    };
    lowerer.graph.rewrites = program.options.rewrites.clone();
    lowerer.graph.blocks.reserve(body.block_count() + 1);
    let tracker = lowerer.lower_body().map_err(|error| error.at(module[global].position))?;
    if lowerer.is_shader() {
        lowerer.check_shader_inputs().map_err(|error| error.at(module[global].position))?;
    }
    Ok(Lowered { graph: lowerer.graph, function: lowerer.function, layout: None, uniformity: None, tracker })
}

impl Lowerer<'_> {
    fn lower_body(&mut self) -> Result<Option<Box<Tracker>>> {
        let body = self.body;
        let cfg = Cfg::of(body);
        let dominators = Dominators::new(&cfg);
        let mut tracker = self.new_tracker(&cfg, &dominators);
        self.prepare_blocks(&cfg);
        self.shared_slots = stack_slots::SharedSlots::find(self.module, body, &cfg);
        self.receive_arguments()?;
        // The dominators of the block at hand, each with the graph blocks that were open at its end.
        let mut scopes: Vec<(wavec_ir::Block, usize)> = Vec::new();
        for &block in &dominators.preorder {
            while scopes.pop_if(|&mut (above, _)| !dominators.dominates(above, block)).is_some() {}
            if let Some(&(_, open)) = scopes.last() {
                self.graph.close_to(open);
                self.enter_block(block);
            }
            self.graph.reserve_in_block(2 * body.insts(block).len());
            for &inst in &body.insts(block)[body.phis(block).len()..] {
                let data = &body[inst];
                self.graph.location = data.debug_location.expand().map_or(Location::NONE, |id| Location(id.as_u32()));
                if let Some(tracker) = &mut tracker {
                    self.next_point(tracker, data.opcode);
                }
                self.lower_inst(block, inst).map_err(|error| error.at(data.position))?;
                if self.graph.nodes.len() > NodeId::LIMIT / 2 {
                    return Err(Error::limit("the function expands to more than 8 million operations"));
                }
            }
            scopes.push((block, self.graph.open_count()));
        }
        self.lower_exit()?;
        tracker.iter_mut().for_each(|tracker| self.watch_values(tracker));
        Ok(tracker)
    }

    fn lower_inst(&mut self, block: wavec_ir::Block, inst: Inst) -> Result<()> {
        let (data, operands) = (&self.body[inst], self.body.operands(inst));
        self.check_type(data.ty)?;
        if self.has_wide_floats {
            self.check_wide_floats(inst)?;
        }
        let result = match data.opcode {
            opcode if opcode.is_terminator() => return self.lower_terminator(block, inst),
            opcode if operators::is_division(opcode) && self.elements(data.ty).bits == 64 => {
                let insts = self.body.insts(block);
                let place = insts.partition_point(|&other| other < inst);
                self.long_division(inst, &insts[place.saturating_sub(NEARBY)..insts.len().min(place + NEARBY)])
            }
            opcode if opcode.is_integer_binary() => self.integer_binary(opcode, data.flags, data.ty, operands),
            opcode if opcode.is_cast() => self.cast(opcode, data.flags, operands[0], data.ty),
            Opcode::FNeg => self.change_signs(data.ty, operands[0], false),
            opcode if opcode.is_float_binary() => self.float_operator(opcode, operands, self.precision(inst)),
            Opcode::ICmp => self.integer_compare(data.predicate, operands),
            Opcode::FCmp => self.float_compare(data.predicate, operands),
            Opcode::Select => self.select(data.ty, operands),
            Opcode::Freeze => self.freeze(operands[0]),
            Opcode::ExtractElement => self.extract_element(operands[0], operands[1]),
            Opcode::InsertElement => {
                self.insert_element(inst);
                return Ok(());
            }
            Opcode::ShuffleVector => self.shuffle(inst),
            Opcode::ExtractValue | Opcode::InsertValue => {
                self.aggregate_member(inst);
                return Ok(());
            }
            Opcode::GetElementPtr => self.element_pointer(data.flags, data.source_type(), data.ty, operands),
            Opcode::Alloca => self.alloca(block, inst)?,
            Opcode::Load => self.load(inst)?,
            Opcode::Store => self.store(inst).map(|()| Vals::new())?,
            Opcode::AtomicRmw | Opcode::CmpXchg => self.atomic(inst)?,
            Opcode::Fence => self.fence(inst),
            Opcode::Call => self.call(block, inst)?,
            Opcode::VaArg => self.next_variadic(inst)?,
            opcode => return Err(Error::internal(format!("{opcode:?} is out of place"))),
        };
        self.define(inst.into(), &result);
        Ok(())
    }

    #[inline]
    fn slot(&self, value: Value) -> Option<usize> {
        match value.as_inst() {
            Some(inst) => Some(inst.index()),
            None => value.as_argument().map(|index| self.body.inst_count() + index as usize),
        }
    }

    #[inline]
    fn define(&mut self, value: Value, scalars: &[Val]) {
        if let Some(slot) = self.slot(value) {
            self.spans[slot] = Span { start: self.pool.len() as u32, len: scalars.len() as u32 };
            match scalars {
                &[only] => self.pool.push(only),
                _ => self.pool.extend_from_slice(scalars),
            }
        }
    }
}
