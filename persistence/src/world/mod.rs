//! World saves: slabs of entity records, what a runtime holds for entities that are away, and slots.

pub mod ages;
mod away;
mod batch;
mod characters;
mod filed;
mod format;
mod glossary;
mod header;
mod ledger;
mod part;
mod records;
pub mod slot;

pub use away::AwayHash;
pub use batch::{Body, RecordBatch, RecordHead, SectionBody, Times};
pub use characters::{Character, CharacterList, is_persistent_character};
pub use filed::{Filed, SharedMap};
pub use format::{Save, Slab, Timing};
pub use glossary::Glossary;
pub use header::{Header, MOST_HOST_BYTES, WORLD};
pub use ledger::{Held, Kept, Ledger};
pub use part::PartOfSlot;
pub use records::{BatchWriter, Trial};
