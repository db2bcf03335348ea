//! An `amdgpu_cs` shader gets all its inputs as arguments: `inreg` ones from `s0`, and the rest from `v0`.

use wavec_graph::{Input, Vals};
use wavec_ir::{AttributeFlags, Value};
use wavec_isa::Bank;
use wavec_mir::{Interface, KernelInputs};

use super::Lowerer;
use crate::{Error, Result};

/// No dispatch fills more of either bank.
const MOST_REGISTERS: usize = 40;

impl Lowerer<'_> {
    pub fn is_shader(&self) -> bool {
        matches!(self.function.interface, Interface::Kernel(KernelInputs { is_shader: true, .. }))
    }

    pub fn receive_shader_arguments(&mut self) -> Result<()> {
        let mut used = [0; 2];
        for (index, parameter) in self.body.parameters.iter().enumerate() {
            let flags = self.module.attributes.flags(self.module.parameter_attributes(self.global, index));
            let bank = if flags.contains(AttributeFlags::INREG) { Bank::Sgpr } else { Bank::Vgpr };
            let first = used[bank as usize];
            used[bank as usize] += self.register_count(parameter.ty);
            if used[bank as usize] > MOST_REGISTERS {
                return Err(Error::limit(format!("a shader's arguments need more than {MOST_REGISTERS} registers")));
            }
            let dwords: Vals =
                (first..used[bank as usize]).map(|at| self.graph.input(Input::Argument(bank, at as u8))).collect();
            let scalars = self.passed_scalars(parameter.ty, &dwords);
            self.define(Value::argument(index as u32), &scalars);
        }
        if let Interface::Kernel(inputs) = &mut self.function.interface {
            inputs.argument_registers = used.map(|count| count as u8);
        }
        Ok(())
    }

    pub fn check_shader_inputs(&self) -> Result<()> {
        let is_from_dispatch = |input: Input| !matches!(input, Input::Argument(..) | Input::Frame);
        if self.register_count(self.result_type()) > 0 {
            Err(Error::unsupported("a shader that returns a value is not supported"))
        } else if self.graph.inputs.iter().any(|input| is_from_dispatch(input.1)) {
            Err(Error::unsupported("a shader has no ids or pointers but its arguments, and makes no calls"))
        } else {
            Ok(())
        }
    }
}
