//! One entity's state as names and times remaining.
//!
//! A [`Record`] refers to a [`NameTable`], which any number of records can share. To save, have a
//! [`Namer`] capture rows into one record in turn, and encode the table last. To load, resolve the
//! table into a [`Dictionary`] once, and restore each record with a [`Restorer`].

mod bytes;
mod capture;
mod check;
mod codec;
mod dictionary;
mod error;
mod facts;
mod format;
mod handle;
mod migrate;
mod names;
mod outline;
pub mod record;
mod request;
mod restore;
mod take;

pub use codec::Versioned;
pub use dictionary::{Dictionary, Meanings};
pub use error::{Adjustment, Fault, Remedy, RestoreError, SnapshotPart};
pub use facts::SavedFact;
pub use format::{ATTRIBUTES, Contents, ENTITY};
pub use handle::{AttributeSnapshot, Snapshot};
pub use names::{Entry, Name, NameKind, NameTable, Namer};
pub use outline::{FormerTemplate, Outline, SavedOutline};
pub use record::{FORMAT, Record};
pub use request::{
    AttributeRestore, Restore, RestoreOutcome, RestoreReport, bound_entities, file_outcome,
};
pub use restore::{Findings, Links, Restorer, Serials};
pub use take::{take_attributes, take_snapshot};
