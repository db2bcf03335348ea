//! Tools that turn a failure into a small, clean regression test. `docs/workbench.md` is the guide.
//!
//! This crate is internal to wavec. Its interface changes without notice.

pub mod check;
