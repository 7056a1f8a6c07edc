//! An entity's state, declared once.
//!
//! One [walk](State::walk) gives it as [`Item`]s. The hash, the difference between two checkpoints and
//! the host's change feed go through each item's fields, so a new field reaches them by itself. The
//! saved record and the inspection take each item apart with no `..`, so they do not compile without it.

mod changes;
mod digest;
mod hash;
pub mod item;
mod sheet;
mod value;
mod walk;

pub use changes::{Change, ChangeReader, new_reader, read_changes};
pub(crate) use digest::{Digest, Term};
pub use hash::{StateHash, full_hash, hash_of};
pub use item::Item;
pub use sheet::{Field, fields_of};
pub use value::{Deadline, Derived, Nth};
pub use walk::State;
