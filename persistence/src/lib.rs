//! Internal to Abilium: snapshots, world saves and checkpoints.

pub mod checkpoint;
pub mod envelope;
pub mod live;
pub mod save;
pub mod snapshot;
pub mod state;
pub mod world;
