//! A kernel's arguments, and the ids and pointers that the dispatch provides.

use wavec_graph::{Input, Op, Shape, Sign, Val, Vals};
use wavec_ir::{AttributeFlags, Block, Type, Value};
use wavec_isa::{Feature, Reg};
use wavec_mir::{Interface, Location};

use super::Lowerer;
use super::int::Int;

/// The user SGPRs that can hold preloaded arguments, beside the kernarg pointer.
const MOST_PRELOADED_DWORDS: u64 = 14;

#[derive(Default)]
pub struct Inputs {
    /// Of each explicit argument of a kernel.
    pub offsets: Vec<u64>,
    explicit_bytes: u64,
    preloaded_bytes: u64,
    pub uses_flat: bool,
    /// The scratch address of a variadic function's further arguments.
    pub variadic: Option<Val>,
    /// The scratch address at which a function leaves a result that is too large for registers.
    pub result_address: Option<Val>,
}

impl Lowerer<'_> {
    pub fn lay_out_kernel_arguments(&mut self) {
        let (module, types) = (self.module, &self.module.types);
        let mut is_preloading = self.graph.target.has_feature(Feature::PreloadedArguments);
        for (index, parameter) in self.body.parameters.iter().enumerate() {
            let set = module.parameter_attributes(self.global, index);
            let flags = module.attributes.flags(set);
            let by_reference =
                flags.contains(AttributeFlags::BYREF).then(|| module.type_attribute(set, "byref")).flatten();
            let ty = by_reference.unwrap_or(parameter.ty);
            let align = by_reference.and_then(|_| module.int_attribute(set, "align")).unwrap_or(types.align(ty));
            let offset = self.inputs.explicit_bytes.next_multiple_of(align.max(1));
            self.inputs.offsets.push(offset);
            self.inputs.explicit_bytes = offset + types.size(ty);

            is_preloading &= flags.contains(AttributeFlags::INREG) && by_reference.is_none() && !types.is_aggregate(ty);
            if is_preloading && self.inputs.explicit_bytes <= 4 * MOST_PRELOADED_DWORDS {
                self.inputs.preloaded_bytes = self.inputs.explicit_bytes;
            }
        }
    }

    /// Arguments are loaded when first read, but in the entry block, where neighbours merge.
    pub fn load_kernel_argument(&mut self, index: u32) {
        let Some(&offset) = self.inputs.offsets.get(index as usize) else { return };
        let ty = self.body.parameters[index as usize].ty;
        let flags = self.module.attributes.flags(self.module.parameter_attributes(self.global, index as usize));
        let (block, location) = (self.graph.current, self.graph.location);
        (self.graph.current, self.graph.location) = (Block::ENTRY, Location::NONE);
        let segment = self.graph.input(Input::KernargPtr);
        let scalars = if flags.contains(AttributeFlags::BYREF) {
            let address = self.graph.add_constant(segment, offset as i64);
            let bits = self.module.types.bits(ty);
            Int::of(64, address).resize(&mut self.graph, bits, Sign::Unsigned).parts.into_iter().collect()
        } else {
            self.kernel_argument(segment, offset, ty)
        };
        self.define(Value::argument(index), &scalars);
        (self.graph.current, self.graph.location) = (block, location);
    }

    fn kernel_argument(&mut self, segment: Val, offset: u64, ty: Type) -> Vals {
        let mut scalars = Vals::new();
        for leaf in self.leaves(ty) {
            let (start, bytes) =
                (offset + leaf.offset, u64::from(leaf.elements.bits * leaf.elements.count).div_ceil(8));
            let mut dwords: Vals;
            if start < self.inputs.preloaded_bytes {
                dwords = (start / 4..(start + bytes).div_ceil(4))
                    .map(|at| self.graph.input(Input::Preloaded(at as u8)))
                    .collect();
                dwords[0] = self.graph.shr_by(dwords[0], start as u32 % 4 * 8, Sign::Unsigned);
            } else {
                dwords = self.load_constant(segment, start as i64, bytes, 1 << (start | 16).trailing_zeros());
            }
            scalars.extend(leaf.elements.unpack(&mut self.graph, &dwords));
        }
        scalars
    }

    pub fn hidden_arguments(&mut self) -> Val {
        let pointer = self.graph.input(Input::KernargPtr);
        let Interface::Kernel(inputs) = &mut self.function.interface else { return pointer };
        inputs.hidden_arguments = true;
        self.graph.add_constant(pointer, self.inputs.explicit_bytes.next_multiple_of(8) as i64)
    }

    /// What the dispatch provides: the id of the cluster if there is one, and otherwise of the workgroup.
    pub fn grid_position(&mut self, axis: u8) -> Val {
        let graph = &mut self.graph;
        if !graph.target.has_feature(Feature::ArchitectedIds) {
            return graph.input(Input::WorkgroupId(axis));
        }
        if let Interface::Kernel(inputs) = &mut self.function.interface {
            inputs.workgroup_id[usize::from(axis)] = true;
        }
        let ids = graph.pure(Op::Read(Reg::ttmp(if axis == 0 { 9 } else { 7 })), Shape::B32, &[]);
        match axis {
            0 => ids,
            1 => graph.extend(ids, 16, Sign::Unsigned),
            _ => graph.shr_by(ids, 16, Sign::Unsigned),
        }
    }

    pub fn workitem_id(&mut self, axis: u8) -> Val {
        let required = self.module.required_workgroup_size(self.global).map(|size| size[usize::from(axis)]);
        let size = required.unwrap_or(self.function.max_workgroup_size).clamp(1, 1024);
        let (graph, bits) = (&mut self.graph, size.next_power_of_two().ilog2());
        if bits == 0 {
            return graph.int(0);
        }
        if let Interface::Kernel(inputs) = &mut self.function.interface {
            inputs.last_workitem_id = inputs.last_workitem_id.max(axis);
            if !graph.target.has_feature(Feature::PackedWorkitemIds) {
                let id = graph.input(Input::WorkitemId(axis));
                return graph.assume_active_bits(id, bits);
            }
        }
        let packed = graph.input(Input::PackedWorkitemIds);
        let shifted = graph.shr_by(packed, 10 * u32::from(axis), Sign::Unsigned);
        let id = graph.extend(shifted, 10, Sign::Unsigned);
        graph.assume_active_bits(id, bits)
    }
}
