//! From a borrowed world and a handle to an entity's fragments.

pub mod chunk;
pub mod prefetch;
pub mod row;
pub mod rows;
mod share;
pub mod store;
pub mod table;

pub mod location;
