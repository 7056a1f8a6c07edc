//! One entity's state as names and times remaining.
//!
//! A [`Record`] refers to a [`NameTable`], which any number of records can share. To save, have a
//! [`Namer`] capture rows into one record in turn, and encode the table last. To load, resolve the
//! table into a [`Dictionary`] once, and restore each record with a [`Restorer`].

mod capture;
mod check;
mod dictionary;
mod error;
mod format;
mod migrate;
mod names;
mod outline;
pub mod record;
mod restore;

pub use dictionary::{Dictionary, Meanings};
pub use error::{Adjustment, Fault, Remedy, RestoreError, SnapshotPart};
pub use format::{ATTRIBUTES, Contents, ENTITY, FORMAT};
pub use names::{Entry, Name, NameKind, NameTable, Namer};
pub use outline::{FormerTemplate, Outline, SavedOutline};
pub use record::Record;
pub use restore::{Findings, Links, Restorer};
