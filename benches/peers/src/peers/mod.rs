//! The published crates, one file each.
//!
//! Where a crate allows a faster route than the one its examples take, both are sides, and the
//! route is in the name.

pub mod alchemy;
mod bevy_side;
pub mod gauge;
pub mod leafwing;
