//! What the emulator tracks in order to be stricter than the hardware.

mod hazards;
mod races;
mod uninitialised;
mod waits;

pub use hazards::{HazardState, Hazards};
pub use races::{AccessKind, Accessor, History};
pub use uninitialised::Shadow;
pub use waits::{Flights, Queues};
