//! Gates, activation, casts and channels, targeting and plans.
//!
//! This crate is internal and changes without notice. Depend on `abilium` instead.

mod activation;
mod aim;
mod casts;
mod commit;
mod delivery;
mod gates;
mod hooks;
mod parameters;
mod payload;
mod plain;
mod plan;
mod targets;

pub use activation::{Activation, Outcome, Progress};
pub use aim::{Aim, StoredAim};
pub use commit::Activator;
pub use gates::{Gates, Moment};
pub use hooks::{Attempt, Hooks};
pub use parameters::ParameterList;
pub use payload::{Impact, Payload, land};
pub use plain::PlainAbilities;
pub use plan::Plan;
