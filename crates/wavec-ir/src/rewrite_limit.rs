//! A limit on optional rewrites, by which a miscompile is bisected.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// How many more rewrites the passes may make. Clones share the count, and the default has no limit.
#[derive(Clone, Debug, Default)]
pub struct RewriteLimit(Option<Arc<AtomicU64>>);

impl RewriteLimit {
    pub fn new(most: Option<u64>) -> RewriteLimit {
        RewriteLimit(most.map(|most| Arc::new(most.into())))
    }

    /// Counts a rewrite, unless it has to be left out. Ask only once it is known to apply.
    #[inline]
    pub fn allows_another(&self) -> bool {
        let Some(left) = &self.0 else { return true };
        left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok()
    }

    pub fn left(&self) -> Option<u64> {
        self.0.as_ref().map(|left| left.load(Ordering::Relaxed))
    }
}
