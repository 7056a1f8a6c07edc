//! Internal to Abilium: snapshots, world saves and checkpoints.

pub mod envelope;
pub mod snapshot;
