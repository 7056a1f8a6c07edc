//! What the host registers for saving, as it builds a runtime.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use abilium_core::limits;
use hecs::{Entity, World};
use rustc_hash::FxHashSet;

use super::RecordOutcome::{Failed, VersionMismatch};
use super::{HostSection, Links, RecordReport, SavedEntity, SectionData};
use crate::world::{Body, RecordBatch};

type Hook = Arc<dyn Fn(&mut World, Entity, &mut Links<'_>) + Send + Sync>;
type Migrator = Arc<dyn Fn(&mut SavedEntity) -> Result<(), String> + Send + Sync>;

/// What the host has registered. It never changes once the runtime is built.
#[derive(Clone, Default)]
pub struct Saving {
    pub world: String,
    pub game_version: u32,
    pub migrators: BTreeMap<u32, Migrator>,
    pub sections: Vec<(String, Arc<dyn HostSection>)>,
    pub before_restore: Option<Hook>,
    pub after_restore: Option<Hook>,
    pub recreates_placed: bool,
}

impl Saving {
    pub(crate) fn section(&self, name: &str) -> Option<&dyn HostSection> {
        let mut sections = self.sections.iter();
        sections.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, it)| &**it)
    }

    pub fn check(&self) -> Result<(), &'static str> {
        let mut seen = FxHashSet::default();
        let is_sound = self.sections.iter().all(|(name, _)| {
            (1..=limits::NAME_BYTES).contains(&name.len()) && seen.insert(name.to_ascii_lowercase())
        });
        let rule = "each host section needs a name of its own, of 1 to 255 bytes";
        if is_sound { Ok(()) } else { Err(rule) }
    }

    /// A record's body, once the host has accepted its sections.
    #[inline]
    pub(crate) fn vet<'b>(
        &self,
        batch: &'b RecordBatch,
        index: usize,
    ) -> Result<Body<'b>, RecordReport> {
        let id = batch.entries()[index].id;
        let body = batch.body(index).ok_or_else(|| RecordReport::malformed(id))?;
        for saved in &body.sections {
            let Some((section, bytes)) = self.section(saved.name).zip(saved.bytes) else {
                continue;
            };
            let verdict = guarded(|| section.check(SectionData { version: saved.version, bytes }));
            verdict.unwrap_or_else(|why| Err(why.to_owned())).map_err(|why| {
                let is_current = saved.version == section.version();
                let outcome = if is_current { Failed } else { VersionMismatch };
                RecordReport::because(id, outcome, format!("section `{}`: {why}", saved.name))
            })?;
        }
        Ok(body)
    }
}

/// Runs the host's own code, whose panic must not leave a load half done.
pub(crate) fn guarded<T>(call: impl FnOnce() -> T) -> Result<T, &'static str> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|_| "the host's code panicked")
}
