//! An order that needs few registers.
//!
//! Effects, matrix instructions and loads from far memory keep their order. Everything else waits until one of those
//! needs it, unless it frees as many registers as it takes, and then it goes at once. Where the source's own order is
//! better, that stays.

use super::region::{Content, Kind, Pressure, Region};

#[derive(Default)]
pub struct Workspace {
    pub order: Vec<u32>,
    /// The pressure after each unit of `order`.
    pub profile: Vec<Pressure>,
    contents: Vec<Content>,
    /// For each unit, its predecessors that are not placed, or `PLACED`.
    waiting: Vec<u32>,
    stack: Vec<(u32, u32)>,
    freeing: Vec<u32>,
}

const PLACED: u32 = u32::MAX;
/// SGPRs only count once they would spill.
const FREE_SGPRS: i32 = 90;

impl Workspace {
    /// Returns the most vector registers that the order needs.
    pub fn order(&mut self, region: &Region) -> i32 {
        let source_order = || (0..region.units.len() as u32).rev();
        self.restart(region);
        source_order().for_each(|unit| self.record(region, unit));
        let as_written = self.cost();

        self.restart(region);
        self.waiting.clear();
        self.waiting.extend(source_order().rev().map(|unit| region.predecessors(unit).len() as u32));
        for root in source_order() {
            if !matches!(region.units[root as usize].kind, Kind::Alu | Kind::NearLoad)
                || region.successors(root).is_empty()
            {
                self.demand(region, root);
            }
        }
        if as_written < self.cost() {
            self.restart(region);
            source_order().for_each(|unit| self.record(region, unit));
        }
        self.profile.iter().map(|pressure| pressure.vector).max().unwrap_or(0)
    }

    fn restart(&mut self, region: &Region) {
        self.order.clear();
        self.profile.clear();
        self.contents.clone_from(&region.contents);
    }

    fn cost(&self) -> i32 {
        let most = |part: fn(&Pressure) -> i32| self.profile.iter().map(part).max().unwrap_or(0);
        most(|pressure| pressure.vector) + (most(|pressure| pressure.scalar) - FREE_SGPRS).max(0) / 2
    }

    #[inline]
    fn record(&mut self, region: &Region, unit: u32) {
        let before = self.profile.last().copied().unwrap_or(region.on_entry);
        self.profile.push(before + region.change(unit, &self.contents));
        region.count_reads(unit, &mut self.contents, -1);
        self.order.push(unit);
    }

    fn demand(&mut self, region: &Region, root: u32) {
        self.stack.push((root, 0));
        while let Some((unit, next)) = self.stack.pop() {
            match self.waiting[unit as usize] {
                PLACED => {}
                0 => self.place(region, unit),
                _ => self.stack.extend([(unit, next + 1), (region.predecessors(unit)[next as usize], 0)]),
            }
        }
    }

    fn place(&mut self, region: &Region, unit: u32) {
        self.freeing.push(unit);
        while let Some(unit) = self.freeing.pop() {
            self.record(region, unit);
            self.waiting[unit as usize] = PLACED;
            for next in region.successors(unit).iter().map(|edge| edge.unit) {
                self.waiting[next as usize] -= 1;
                if self.waiting[next as usize] == 0 && region.units[next as usize].kind != Kind::FarLoad {
                    let change = region.change(next, &self.contents);
                    if change.vector <= 0 && change.scalar <= 0 || change.vector < 0 {
                        self.freeing.push(next);
                    }
                }
            }
        }
    }
}
