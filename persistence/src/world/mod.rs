//! World saves: slabs of entity records, what a runtime holds for entities that are away, and slots.

mod away;
mod batch;
mod characters;
mod filed;
mod format;
mod glossary;
mod ledger;
mod records;
pub mod slot;

pub use away::AwayHash;
pub use batch::{Body, RecordBatch, RecordHead, SectionBody};
pub use characters::{Character, CharacterList, is_persistent_character};
pub use filed::{Filed, SharedMap};
pub use format::{Header, Save, Slab, Timing, WORLD};
pub use glossary::Glossary;
pub use ledger::{Held, Kept, Ledger};
pub use records::{BatchWriter, Trial};
