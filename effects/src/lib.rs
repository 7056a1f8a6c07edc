//! The rules of attributes, tags, effects, damage and death, and the timed phase.
//!
//! This crate is internal and changes without notice. Depend on `abilium` instead.
//!
//! [`programs`] lowers each definition once, when a runtime is built. Each other module is one
//! mechanic, which runs its part of those programs within a [`Transaction`].

pub mod context;
pub mod explain;
pub mod modifiers;
pub mod programs;
pub mod recipients;
pub mod states;
pub mod tags;

mod attributes;
mod audit;
mod cause;
mod chains;
mod clocks;
mod damage;
mod death;
mod decisions;
mod entries;
mod events;
mod fault;
mod figures;
mod healing;
mod inputs;
mod instances;
mod instant;
mod intercepts;
mod measures;
mod pausing;
mod persistent;
mod pulse;
mod random;
mod ranks;
mod reactions;
mod regeneration;
mod registers;
mod removal;
mod restoring;
mod rules;
mod separate;
mod settle;
mod shares;
mod shields;
mod stacking;
mod summons;
mod timed;
mod transaction;
mod triggers;

pub use audit::audit;
pub use cause::Cause;
pub use events::{Audience, EventQueue, News, Subscriptions};
pub use fault::{Failure, Fault, Reasons};
pub use inputs::{Circumstances, Hit, Inputs, Known, Parameters, Surroundings};
pub use random::seed;
pub use registers::Frame;
pub use rules::Rules;
pub use stacking::stack_for;
pub use summons::Summoning;
pub use timed::{Allowance, TimedPhase};
pub use transaction::{AbilityRules, Stage, Transaction, Workspace};
