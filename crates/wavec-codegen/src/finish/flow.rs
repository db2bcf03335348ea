//! Forward data flow along the wave's edges.

/// The blocks that still need a visit, in sweeps over the layout. Code without loops takes one sweep.
pub struct Worklist {
    is_stale: Vec<bool>,
    next: usize,
    /// Where the following sweep starts.
    restart: usize,
}

impl Worklist {
    pub fn with_all(blocks: usize) -> Worklist {
        Worklist { is_stale: vec![true; blocks], next: 0, restart: blocks }
    }

    pub fn push(&mut self, block: usize) {
        self.is_stale[block] = true;
        if block < self.next {
            self.restart = self.restart.min(block);
        }
    }

    pub fn pop(&mut self) -> Option<usize> {
        loop {
            if self.next == self.is_stale.len() {
                self.next = std::mem::replace(&mut self.restart, self.is_stale.len());
            }
            let is_stale = std::mem::take(self.is_stale.get_mut(self.next)?);
            self.next += 1;
            if is_stale {
                return Some(self.next - 1);
            }
        }
    }
}
