//! The rules of attributes, tags, effects, damage and death, and the timed phase.
//!
//! This crate is internal and changes without notice. Depend on `abilium` instead.

pub mod attributes;
pub mod context;
pub mod cooldowns;
pub mod grants;
pub mod plain;
pub mod recipients;
pub mod states;
pub mod tags;

mod audit;
mod damage;
mod death;
mod inputs;
mod instant;
mod outbox;
mod pausing;
mod persistent;
mod pulse;
mod random;
mod reactions;
mod removal;
mod restoring;
mod rules;
mod settle;
mod spawn;
mod threads;
mod timed;
mod transaction;
mod triggers;

pub use audit::audit;
pub use inputs::{Cause, Frozen, Inputs, Memory, Parameters};
pub use instant::Sampled;
pub use outbox::{Outbox, Subscriptions};
pub use persistent::duration_from;
pub use rules::Rules;
pub use threads::Threads;
pub use timed::{Allowance, TimedPhase, next_deadline};
pub use transaction::{Stage, Transaction, Workspace};
