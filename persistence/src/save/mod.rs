//! World saves as the host sees them. The `abilium` crate re-exports all of these but [`Saving`].

mod characters;
mod entity;
mod error;
mod file;
mod links;
mod migrate;
mod options;
mod report;
mod section;
mod setup;
mod summary;

pub use characters::Characters;
pub use entity::SavedEntity;
pub use error::SaveError;
pub use file::{Tombstone, WorldSave};
pub use links::Links;
pub use options::{Absence, LoadOptions};
pub use report::{ExportReport, ImportReport, RecordOutcome, RecordReport};
pub use section::{HostSection, SavedComponent, SectionData};
pub use setup::Saving;
pub(crate) use setup::guarded;
pub use summary::SaveSummary;
