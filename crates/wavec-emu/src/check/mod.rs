//! What the emulator tracks in order to be stricter than the hardware.

mod races;
mod uninitialised;
mod waits;

pub use races::{Accessor, History};
pub use uninitialised::Shadow;
pub use waits::{Flights, Queues};
