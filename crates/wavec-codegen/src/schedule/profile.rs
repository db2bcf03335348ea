//! The pressure after each unit of an order. Short numbers in separate arrays let a span be read in vector code.

use std::ops::Range;

use super::region::Pressure;

#[derive(Default)]
pub struct Profile {
    vector: Vec<i16>,
    scalar: Vec<i16>,
}

fn short(pressure: i32) -> i16 {
    pressure.min(i16::MAX.into()) as i16
}

fn most(span: &[i16]) -> i32 {
    span.iter().copied().fold(0, i16::max).into()
}

impl Profile {
    pub fn restart(&mut self, units: usize) {
        for bank in [&mut self.vector, &mut self.scalar] {
            bank.clear();
            bank.reserve(units);
        }
    }

    #[inline]
    pub fn push(&mut self, pressure: Pressure) {
        self.vector.push(short(pressure.vector()));
        self.scalar.push(short(pressure.scalar()));
    }

    pub fn extend(&mut self, pressures: impl Iterator<Item = Pressure> + Clone) {
        self.vector.extend(pressures.clone().map(|pressure| short(pressure.vector())));
        self.scalar.extend(pressures.map(|pressure| short(pressure.scalar())));
    }

    pub fn peak(&self) -> Pressure {
        Pressure::new(most(&self.vector), most(&self.scalar))
    }

    #[inline]
    pub fn fits(&self, span: Range<usize>, change: Pressure, limit: Pressure) -> bool {
        (change.vector() <= 0 || most(&self.vector[span.clone()]) + change.vector() <= limit.vector())
            && (change.scalar() <= 0 || most(&self.scalar[span]) + change.scalar() <= limit.scalar())
    }

    /// The last place at which `change` would pass the limit.
    pub fn last_misfit(&self, span: Range<usize>, change: Pressure, limit: Pressure) -> Option<usize> {
        if self.fits(span.clone(), change, limit) {
            return None;
        }
        let passes = |pressure: i16, change: i32, limit: i32| change > 0 && i32::from(pressure) + change > limit;
        span.rev().find(|&place| {
            passes(self.vector[place], change.vector(), limit.vector())
                || passes(self.scalar[place], change.scalar(), limit.scalar())
        })
    }

    #[inline]
    pub fn add(&mut self, span: Range<usize>, change: Pressure) {
        for (bank, change) in [(&mut self.vector, change.vector()), (&mut self.scalar, change.scalar())] {
            if change != 0 {
                bank[span.clone()].iter_mut().for_each(|pressure| *pressure = pressure.saturating_add(change as i16));
            }
        }
    }
}
