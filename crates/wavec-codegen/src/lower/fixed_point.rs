//! Fixed-point products and quotients. Both round towards minus infinity, as llc's do.

use wavec_graph::Graph;
use wavec_graph::Sign::{self, Signed};
use wavec_ir::Predicate;

use super::division::divide;
use super::int::Int;

#[derive(Clone, Copy)]
pub struct FixedPoint {
    pub sign: Sign,
    /// The bits after the point.
    pub scale: u32,
    pub saturates: bool,
}

impl FixedPoint {
    pub fn multiply(self, graph: &mut Graph, a: &Int, b: &Int) -> Int {
        let width = a.bits + if self.saturates { a.bits } else { self.scale };
        let [x, y] = [a, b].map(|int| int.resize(graph, width, self.sign));
        let product = x.mul(graph, &y).shr_by(graph, self.scale, self.sign);
        self.narrow(graph, product, a.bits)
    }

    pub fn divide(self, graph: &mut Graph, a: &Int, b: &Int) -> Int {
        // One more bit holds the least number divided by minus one.
        let width = a.bits + self.scale + u32::from(self.saturates && self.sign == Signed);
        let [x, y] = [a, b].map(|int| int.resize(graph, width, self.sign));
        let dividend = x.shl_by(graph, self.scale);
        let (mut quotient, rest) = divide(graph, &dividend, &y, self.sign);
        if self.sign == Signed {
            let (zero, is_negative) = (rest.like(graph, 0), a.zip(graph, b, Graph::xor).is_negative(graph));
            let is_inexact = rest.compare(graph, Predicate::Ne, &zero);
            let went_up = graph.and(is_negative, is_inexact);
            let step = Int::new(graph, 1, &[went_up]).resize(graph, width, Signed);
            quotient = quotient.add(graph, &step);
        }
        self.narrow(graph, quotient, a.bits)
    }

    fn narrow(self, graph: &mut Graph, mut exact: Int, bits: u32) -> Int {
        for is_greatest in [false, true] {
            if self.saturates && (is_greatest || self.sign == Signed) {
                let limit = Int::extreme(graph, bits, self.sign, is_greatest).resize(graph, exact.bits, self.sign);
                exact = exact.min_or_max(graph, &limit, self.sign, !is_greatest);
            }
        }
        exact.resize(graph, bits, self.sign)
    }
}
