//! Calls and returns. Physical registers are live only from the copies just before to those just after.

use wavec_graph::{Class, Graph, Layout, NodeId, Op, Shape, Uniformity, Val};
use wavec_isa::{Bank, Opcode, Reg};
use wavec_mir::{Inst, Operand, RegFlags};

use super::{NOTHING, Selector};
use crate::abi::convention::{RETURN_ADDRESS, TAIL_CALL_TARGET};
use crate::{Error, Result};

/// Whether the call can be a jump.
pub fn is_tail_call(graph: &Graph, uniformity: &Uniformity, id: NodeId) -> bool {
    let site = &graph.calls[graph[id].data as usize];
    site.is_tail
        && uniformity.class(graph.args(id)[0]) != Class::Divergent
        && !site.registers.contains(&TAIL_CALL_TARGET)
}

/// Refuses a call that has to be a jump, and cannot.
pub fn check_tail_calls(graph: &Graph, layout: &Layout, uniformity: &Uniformity) -> Result<()> {
    if !graph.calls.iter().any(|site| site.must_be_tail) {
        return Ok(());
    }
    for &id in layout.order().iter().flat_map(|&block| &graph[block].nodes).filter(|&&id| graph[id].op == Op::Call) {
        let site = &graph.calls[graph[id].data as usize];
        if site.must_be_tail && !is_tail_call(graph, uniformity, id) {
            let message = "a `musttail` call that may recurse through another function must be made by all lanes, \
                           to one callee, with its arguments in registers";
            return Err(Error::unsupported(message).at(site.position));
        }
    }
    Ok(())
}

impl Selector<'_> {
    pub fn call(&mut self, id: NodeId) -> Operand {
        let (site, args) = (&self.graph.calls[self.graph[id].data as usize], self.graph.args(id));
        match site.direct_callee {
            Some(callee) if !self.function.callees.direct.contains(&callee) => {
                self.function.callees.direct.push(callee)
            }
            Some(_) => {}
            None => self.function.callees.has_indirect = true,
        }
        let (return_address, passed) =
            (Operand::phys(RETURN_ADDRESS, 2), site.registers.iter().copied().zip(args[1..].iter().copied()));
        if is_tail_call(self.graph, self.uniformity, id) {
            let target = Operand::phys(TAIL_CALL_TARGET, 2);
            self.assign(target, args[0]);
            self.copy(return_address, self.return_address);
            let operands = [target, NOTHING, NOTHING, return_address.with_flags(RegFlags::IMPLICIT)];
            self.transfer(Inst::new(Opcode::SI_TCRETURN, &operands), passed);
            self.has_returned = true;
            return NOTHING;
        }
        self.for_each_value(&args[..1], |selector, target| {
            let (target, dwords) = (selector.in_bank(target[0], Bank::Sgpr, 2), selector.graph[id].shape.len());
            let mut call = Inst::new(Opcode::SI_CALL, &[return_address.as_def(), target, NOTHING]);
            let returned = (0..dwords.into()).map(|index| Operand::phys(Reg::vgpr(index), 1));
            call.operands
                .extend(returned.clone().map(|register| register.with_flags(RegFlags::DEF | RegFlags::IMPLICIT)));
            selector.transfer(call, passed);
            if selector.graph[id].shape == Shape::NONE {
                return NOTHING;
            }
            let result = selector.register(Bank::Vgpr, dwords);
            (0..).zip(returned).for_each(|(index, register)| selector.copy(result.part(index, 1), register));
            result
        })
    }

    /// Puts values in their registers, for an instruction that leaves the function.
    fn transfer(&mut self, mut inst: Inst, values: impl Iterator<Item = (Reg, Val)>) {
        for (register, val) in values.filter(|&(_, val)| !self.graph.is_undef(val)) {
            let register = Operand::phys(register, self.graph.shape(val).len());
            self.assign(register, val);
            inst.operands.push(register.with_flags(RegFlags::IMPLICIT));
        }
        self.push(inst);
    }

    pub fn leave(&mut self, results: &[Val]) -> Operand {
        if self.function.is_kernel() {
            self.push(Inst::new(Opcode::S_ENDPGM, &[Operand::Imm(0)]));
        } else {
            let return_address = Operand::phys(RETURN_ADDRESS, 2);
            self.copy(return_address, self.return_address);
            self.transfer(
                Inst::new(Opcode::S_SETPC_B64_return, &[return_address]),
                (0..).map(Reg::vgpr).zip(results.iter().copied()),
            );
        }
        NOTHING
    }
}
