//! A model of how long a launch takes on one compute unit. No figure here has been checked against a GPU.
//!
//! Each wave keeps its own clock, as if it had the SIMD to itself: it issues in order, and stalls for its operands, for
//! a busy unit, at waits and at barriers. That gives its latency, and its demand on each unit. Resident waves then share
//! the units as the customers of a closed queueing network, solved by mean-value analysis (Reiser and Lavenberg, 1980).
//! So the result does not depend on how the emulator happened to interleave the waves.

mod clock;
mod cost;
mod demand;

pub use clock::Clock;
pub use cost::Timing;
pub use demand::Demand;
