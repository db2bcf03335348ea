//! What the emulator tracks in order to be stricter than the hardware.

mod hazards;
mod padding;
mod race_log;
mod races;
mod status;
mod traps;
mod uninitialised;
mod waits;

pub use hazards::{HazardState, Hazards};
pub use padding::{Padding, never_written};
pub use race_log::{RaceLog, Races};
pub use races::{AccessKind, Accessor, History, Progress};
pub use traps::trap_fault;
pub use uninitialised::Shadow;
pub use waits::{Copier, Flights, Queues};
