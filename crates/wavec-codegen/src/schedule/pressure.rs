//! An order that needs few registers.
//!
//! The order as written serves if it costs no waves. Otherwise effects, matrix instructions and loads from far memory
//! keep their order, and everything else waits until one of those needs it, unless it frees as many registers as it
//! takes. Where that still costs waves, a few other orders are tried.

use super::limits::Share;
use super::profile::Profile;
use super::region::{Content, Pressure, Region};
use super::timing::Kind;

/// Ordering by height parts LDS loads from each other, which a few registers do not pay for.
const LEAST_GAIN_BY_HEIGHT: Share = Share { parts: 1, of: 8 };
/// A load that waits until it is needed is no prefetch, so that has to buy a lot.
const MOST_LEFT_BY_LATE_LOADS: Share = Share { parts: 2, of: 3 };

#[derive(Default)]
pub struct Workspace {
    pub order: Vec<u32>,
    pub profile: Profile,
    /// The best order so far, while another is tried.
    spare: (Vec<u32>, Profile),
    pressure: Pressure,
    contents: Vec<Content>,
    /// For each unit, its predecessors that are not placed, or `PLACED`.
    waiting: Vec<u32>,
    stack: Vec<(u32, u32)>,
    freeing: Vec<u32>,
    roots: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Strategy {
    OnDemand,
    AsWritten,
    /// The first step of every chain of matrix instructions, then the second: one slice of the operands at a time.
    ByLevel,
    /// That, and far loads wait until they are needed too.
    LateLoads,
    /// Each instruction as late as its longest chain allows: one slice of a matrix product made of plain arithmetic.
    ByHeight,
}

/// What follows a unit at once.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Eagerness {
    Lazy,
    /// Each that it makes ready, and that frees as many registers as it takes.
    Freeing,
}

const PLACED: u32 = u32::MAX;
/// SGPRs only count once they would spill.
const FREE_SGPRS: i32 = 90;

impl Workspace {
    /// Returns the most vector registers that the order needs. Up to `free` of them cost nothing, and past `budget`
    /// they spill. `ceiling` gives the most that are no worse than a given number.
    pub fn order(&mut self, region: &mut Region, free: i32, budget: i32, ceiling: impl Fn(i32) -> i32) -> i32 {
        let as_written = self.run(region, Strategy::AsWritten);
        if as_written <= free && !region.has_products {
            return as_written;
        }
        region.sort_predecessors();
        let mut best = as_written;
        self.try_order(region, Strategy::OnDemand, as_written, &mut best);
        for strategy in [Strategy::ByLevel, Strategy::LateLoads, Strategy::ByHeight] {
            let (applies, needed) = match strategy {
                Strategy::ByLevel => (region.has_products, ceiling(best)),
                Strategy::ByHeight => {
                    (!region.has_products && region.has(Kind::NearLoad), best - LEAST_GAIN_BY_HEIGHT.of(best))
                }
                _ => {
                    (region.has(Kind::FarLoad), if best > budget { best - 1 } else { MOST_LEFT_BY_LATE_LOADS.of(best) })
                }
            };
            if applies && (best > free || strategy == Strategy::ByLevel) {
                self.try_order(region, strategy, needed, &mut best);
            }
        }
        self.profile.peak().vector()
    }

    /// Takes the strategy's order if it costs no more than `most`.
    fn try_order(&mut self, region: &Region, strategy: Strategy, most: i32, best: &mut i32) {
        self.swap_with_spare();
        match self.run(region, strategy) {
            cost if cost <= most => *best = cost,
            _ => self.swap_with_spare(),
        }
    }

    fn swap_with_spare(&mut self) {
        std::mem::swap(&mut self.order, &mut self.spare.0);
        std::mem::swap(&mut self.profile, &mut self.spare.1);
    }

    fn run(&mut self, region: &Region, strategy: Strategy) -> i32 {
        let source_order = || (0..region.units.len() as u32).rev();
        self.order.clear();
        self.profile.restart(region.units.len());
        if strategy == Strategy::AsWritten {
            self.order.extend(source_order());
            self.profile.extend(region.units.iter().rev().map(|unit| unit.after));
            return self.cost();
        }
        self.contents.clone_from(&region.contents);
        self.pressure = region.on_entry;
        let is_root = |&unit: &u32| match region.units[unit as usize].kind {
            _ if region.successors(unit).is_empty() => true,
            Kind::FarLoad => strategy != Strategy::LateLoads,
            kind => matches!(kind, Kind::Matrix | Kind::Effect),
        };
        let mut roots = std::mem::take(&mut self.roots);
        roots.extend(source_order().filter(is_root));
        if strategy == Strategy::ByHeight {
            let mut heights = vec![0u32; region.units.len()];
            for unit in source_order().rev() {
                let after = region.successors(unit).iter().map(|edge| heights[edge.unit as usize]).max();
                heights[unit as usize] = after.map_or(0, |height| height + 1);
            }
            let joins =
                |&unit: &u32| region.units[unit as usize].kind == Kind::Alu && region.predecessors(unit).len() > 1;
            roots.clear();
            roots.extend(source_order().filter(|unit| joins(unit) || is_root(unit)));
            roots.sort_by_key(|&root| std::cmp::Reverse(heights[root as usize]));
        } else if strategy != Strategy::OnDemand {
            let (mut levels, mut highest) = (vec![0u32; region.units.len()], 0);
            for unit in source_order() {
                let before =
                    region.predecessors(unit).iter().map(|&earlier| levels[earlier as usize]).max().unwrap_or(0);
                levels[unit as usize] = match region.units[unit as usize].kind {
                    Kind::Matrix => before + 1,
                    // A barrier needs all the loads before it, so it waits for the instructions that read them.
                    Kind::Effect => highest,
                    _ => before,
                };
                highest = highest.max(levels[unit as usize]);
            }
            // Arithmetic that only the next block reads holds up no product.
            let is_aside = |root: u32| region.units[root as usize].kind == Kind::Alu && region.has_products;
            roots.sort_by_key(|&root| if is_aside(root) { u32::MAX } else { levels[root as usize] });
        }
        self.waiting.clear();
        self.waiting.extend(source_order().rev().map(|unit| region.predecessors(unit).len() as u32));
        roots.drain(..).for_each(|root| self.demand(region, root, Eagerness::Freeing));
        self.roots = roots;
        self.cost()
    }

    /// An order in which `first` come as early as they can, one after another.
    pub fn order_by(&mut self, region: &Region, first: &[u32]) {
        self.order.clear();
        self.profile.restart(region.units.len());
        self.contents.clone_from(&region.contents);
        self.pressure = region.on_entry;
        self.waiting.clear();
        self.waiting.extend((0..region.units.len() as u32).map(|unit| region.predecessors(unit).len() as u32));
        for unit in first.iter().copied().chain((0..region.units.len() as u32).rev()) {
            self.demand(region, unit, Eagerness::Lazy);
        }
    }

    fn cost(&self) -> i32 {
        let peak = self.profile.peak();
        peak.vector() + (peak.scalar() - FREE_SGPRS).max(0) / 2
    }

    #[inline]
    fn record(&mut self, region: &Region, unit: u32) {
        self.pressure = self.pressure + region.take(unit, &mut self.contents);
        self.profile.push(self.pressure);
        self.order.push(unit);
    }

    fn demand(&mut self, region: &Region, root: u32, eagerness: Eagerness) {
        let mut step = Some((root, 0));
        while let Some((unit, mut next)) = step.take().or_else(|| self.stack.pop()) {
            match self.waiting[unit as usize] {
                PLACED => {}
                0 => self.place(region, unit, eagerness),
                _ => {
                    let earlier = region.predecessors(unit);
                    while self.waiting[earlier[next as usize] as usize] == PLACED {
                        next += 1;
                    }
                    self.stack.push((unit, next + 1));
                    step = Some((earlier[next as usize], 0));
                }
            }
        }
    }

    fn place(&mut self, region: &Region, unit: u32, eagerness: Eagerness) {
        let mut first = Some(unit);
        while let Some(unit) = first.take().or_else(|| self.freeing.pop()) {
            self.record(region, unit);
            self.waiting[unit as usize] = PLACED;
            for next in region.successors(unit).iter().map(|edge| edge.unit) {
                self.waiting[next as usize] -= 1;
                if self.waiting[next as usize] == 0
                    && eagerness == Eagerness::Freeing
                    && !waits_until_needed(region, next)
                {
                    let change = region.change(next, &self.contents);
                    if change.vector() <= 0 && change.scalar() <= 0 || change.vector() < 0 {
                        self.freeing.push(next);
                    }
                }
            }
        }
    }
}

/// Whether a unit is left where it is needed, however many registers it frees. Beside products a transcendental is, which
/// spreads a softmax among those that read it.
fn waits_until_needed(region: &Region, unit: u32) -> bool {
    let unit = &region.units[unit as usize];
    unit.kind == Kind::FarLoad || unit.is_transcendental && region.has_products
}
