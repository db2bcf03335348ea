//! The registers that a function finds filled. A kernel asks the dispatch only for those that it reads.

use wavec_graph::{Input, NodeId, Op};
use wavec_isa::{Feature, Form, Modifiers, Operation, Reg};
use wavec_mir::{Access, AccessFlags, Interface, KernelInputs, Operand, Spaces};

use super::Selector;
use super::calls::is_tail_call;
use crate::abi::convention::{RETURN_ADDRESS, frame_register, input_register, stack_scale};

const MOST_USER_SGPRS: u8 = 16;

impl Selector<'_> {
    pub fn receive_inputs(&mut self) {
        let graph = self.graph;
        let mut nodes = self.layout.order().iter().flat_map(|&block| &graph[block].nodes);
        self.function.frame.has_calls = !graph.calls.is_empty()
            && nodes.any(|&id| graph[id].op == Op::Call && !is_tail_call(graph, self.uniformity, id));
        let inputs: Vec<(NodeId, Input)> =
            graph.inputs.iter().copied().filter(|(id, _)| graph.uses[id.index()] > 0).collect();
        match self.function.interface {
            Interface::Kernel(KernelInputs { is_shader: true, .. }) => {
                for (id, input) in inputs {
                    self.results[id.index()] = self.receive(input_register(input), 1);
                }
            }
            Interface::Kernel(asked) => self.receive_dispatch(asked, &inputs),
            Interface::Callable => self.receive_call(&inputs),
        }
    }

    fn receive(&mut self, register: Reg, dwords: u8) -> Operand {
        let result = self.register(register.bank(), dwords);
        self.copy(result, Operand::phys(register, dwords));
        result
    }

    fn receive_call(&mut self, inputs: &[(NodeId, Input)]) {
        self.return_address = self.receive(RETURN_ADDRESS, 2);
        let frame = Operand::phys(frame_register(&self.function), 1);
        for &(id, input) in inputs {
            self.results[id.index()] = match (input, stack_scale(self.target)) {
                (Input::Frame, 1) => frame,
                (Input::Frame, scale) => self.salu(Operation::S_LSHR_B32, &[frame, Operand::Imm(scale.ilog2() as i32)]),
                _ => self.receive(input_register(input), self.graph[id].shape.len()),
            };
        }
    }

    fn receive_dispatch(&mut self, mut asked: KernelInputs, inputs: &[(NodeId, Input)]) {
        let reads = |input: Input| inputs.iter().any(|other| other.1 == input);
        let frame = self.function.frame;
        let preloaded = inputs
            .iter()
            .filter_map(|input| if let Input::Preloaded(index) = input.1 { Some(index + 1) } else { None })
            .max();
        asked.private_segment_buffer = !self.target.has_feature(Feature::ArchitectedScratch);
        asked.flat_scratch_init &=
            asked.private_segment_buffer && (frame.bytes > 0 || frame.has_calls || frame.is_dynamic);
        (asked.dispatch_ptr, asked.queue_ptr, asked.dispatch_id) =
            (reads(Input::DispatchPtr), reads(Input::QueuePtr), reads(Input::DispatchId));
        asked.kernarg_segment_ptr = reads(Input::KernargPtr) || preloaded.is_some();
        asked.preloaded_dwords = preloaded.unwrap_or(0).min(MOST_USER_SGPRS - asked.pointer_sgprs());
        for (axis, is_asked) in (0..).zip(&mut asked.workgroup_id) {
            *is_asked |= axis == 0 || reads(Input::WorkgroupId(axis));
        }
        self.function.interface = Interface::Kernel(asked);

        let pointers = [asked.dispatch_ptr, asked.queue_ptr, asked.kernarg_segment_ptr];
        let count = |flags: &[bool]| flags.iter().filter(|&&is_set| is_set).count() as u16;
        let pointer =
            |place: usize| Reg::sgpr(4 * u16::from(asked.private_segment_buffer) + 2 * count(&pointers[..place]));
        let kernarg = if asked.kernarg_segment_ptr { self.receive(pointer(2), 2) } else { super::NOTHING };
        let mut unloaded = Vec::new();
        for &(id, input) in inputs {
            let register = match input {
                Input::DispatchPtr => pointer(0),
                Input::QueuePtr => pointer(1),
                Input::DispatchId => pointer(3),
                Input::Preloaded(index) if index < asked.preloaded_dwords => {
                    Reg::sgpr((asked.pointer_sgprs() + index).into())
                }
                Input::Preloaded(index) => {
                    unloaded.push((id, index));
                    continue;
                }
                Input::WorkgroupId(axis) => Reg::sgpr(
                    u16::from(asked.first_system_sgpr(self.target)) + count(&asked.workgroup_id[..axis.into()]),
                ),
                Input::WorkitemId(axis) => Reg::vgpr(axis.into()),
                Input::PackedWorkitemIds => Reg::vgpr(0),
                _ => {
                    self.results[id.index()] = kernarg;
                    continue;
                }
            };
            self.results[id.index()] = self.receive(register, self.graph[id].shape.len());
        }
        for (id, index) in unloaded {
            let (opcode, offset) =
                (self.opcode(Operation::S_LOAD_DWORD, Form::Imm), Modifiers::NONE.with_offset(4 * i32::from(index)));
            self.results[id.index()] = self.emit(opcode, offset, None, &[kernarg]);
            self.insts.last_mut().into_iter().for_each(|load| {
                load.access = Access { flags: AccessFlags::INVARIANT, ..Access::plain(Spaces::GLOBAL) }
            });
        }
    }
}
