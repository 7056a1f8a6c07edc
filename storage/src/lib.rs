//! Fragments and the journal: the only code that knows Abilium's memory layout.
//!
//! This crate is internal and changes without notice. Depend on `abilium` instead.
//!
//! A [`Store`] lends out [`RowMut`]s, which behave like `Cell`s: they are `Copy`, reads copy values
//! out, and no reference into a fragment ever escapes. So a transaction can hold any number of rows,
//! the same one twice included. Writes go through a [`Writer`], which can undo them.

#![allow(unsafe_code, reason = "rows are raw pointers into hecs columns")]

pub mod field;

mod audit;
mod chunk;
mod deadline;
mod fragments;
mod grants;
mod grid;
mod instances;
mod journal;
mod lifecycle;
mod machine;
mod mirror;
mod population;
mod prefetch;
mod resting;
mod row;
mod scratch;
mod spill;
mod store;
mod tags;
mod values;

pub use audit::{Flaw, ensure};
pub use chunk::Chunk;
pub use deadline::Hint;
pub use fragments::{Cast, Flags, FragmentSet, Instance, NEAR_VITALS, NO_ABILITY};
pub use grid::{Capsule, Found, Resident};
pub use journal::{Journal, Mark, Writer};
pub use lifecycle::{Newcomer, Shape, Spawner};
pub use mirror::{Delta, Image, Mirror, Spread, Turnover};
pub use population::{Departure, Population, unattached};
pub use prefetch::read_ahead;
pub use resting::Resting;
pub use row::{Row, RowMut};
pub use scratch::Scratch;
pub use spill::{Segment, SpillKey};
pub use store::{Rows, Store};
