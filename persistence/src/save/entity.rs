//! Saved entities as tools and the host's migrators see them.

use std::sync::Arc;

use abilium_core::{Code, Position, Refusal, Region, SaveMode, StableId};

use super::SectionData;
use crate::snapshot::{Contents, Record, Snapshot};
use crate::world::{Body, Kept, RecordBatch, SectionBody, Timing};

#[derive(Clone, Debug)]
struct Section {
    name: String,
    version: u32,
    bytes: Option<Vec<u8>>,
}

/// One entity's record in a world save. A malformed one has no template and no sections.
#[derive(Clone, Debug)]
pub struct SavedEntity {
    kept: Kept,
    region: Region,
    template: String,
    position: Position,
    sections: Vec<Section>,
    pub(crate) is_discarded: bool,
}

impl SavedEntity {
    pub(crate) fn new(region: Region, kept: Kept) -> Self {
        let own = |it: &SectionBody<'_>| Section {
            name: it.name.to_owned(),
            version: it.version,
            bytes: it.bytes.map(<[u8]>::to_vec),
        };
        let read = |body: Body<'_>| {
            (body.template.to_owned(), body.position, body.sections.iter().map(own).collect())
        };
        let (template, position, sections) = kept.body().map(read).unwrap_or_default();
        Self { kept, region, template, position, sections, is_discarded: false }
    }

    /// Its stable id.
    pub fn id(&self) -> StableId {
        self.kept.entry().id
    }

    /// Its mode.
    pub fn mode(&self) -> SaveMode {
        self.kept.entry().save_flags.mode()
    }

    /// Whether it was in the world, rather than unloaded.
    pub fn was_loaded(&self) -> bool {
        self.kept.timing == Timing::Live
    }

    /// Its region.
    pub fn region(&self) -> Region {
        self.region
    }

    /// The name of its template.
    pub fn template(&self) -> &str {
        &self.template
    }

    /// Where it stood.
    pub fn position(&self) -> Position {
        self.position
    }

    /// The host sections in which it has data.
    pub fn sections(&self) -> impl Iterator<Item = (&str, SectionData<'_>)> {
        self.sections.iter().filter_map(|Section { name, version, bytes }| {
            Some((name.as_str(), SectionData { version: *version, bytes: bytes.as_deref()? }))
        })
    }

    /// Its gameplay state, to look at; `None` if that is malformed.
    pub fn snapshot(&self) -> Option<Snapshot> {
        let (batch, mut record) = (&self.kept.batch, Record::default());
        batch.decode(&self.kept.body()?, &mut record).ok()?;
        Some(Snapshot(Arc::new(Contents {
            format: batch.format,
            names: batch.name_table().ok()?,
            record,
        })))
    }

    /// Files it under another region.
    pub fn set_region(&mut self, region: Region) {
        self.region = region;
    }

    /// Has it created from another template.
    pub fn set_template(&mut self, name: &str) {
        name.clone_into(&mut self.template);
    }

    /// Moves it.
    ///
    /// # Errors
    /// If a coordinate is not finite.
    pub fn set_position(&mut self, position: Position) -> Result<(), Refusal> {
        position.is_finite().then(|| self.position = position).ok_or(Code::NotFinite.into())
    }

    /// Gives it data in a host section.
    pub fn set_section(&mut self, name: &str, version: u32, bytes: Vec<u8>) {
        self.remove_section(name);
        self.sections.push(Section { name: name.to_owned(), version, bytes: Some(bytes) });
    }

    /// Makes a host section absent, so that a restore leaves that data alone.
    pub fn remove_section(&mut self, name: &str) {
        self.sections.retain(|section| !section.name.eq_ignore_ascii_case(name));
    }

    /// Leaves it out of the save.
    pub fn discard(&mut self) {
        self.is_discarded = true;
    }

    pub(crate) fn is_malformed(&self) -> bool {
        self.kept.body().is_none()
    }

    pub(crate) fn write(&self, batch: &mut RecordBatch) {
        let Some(old) = self.kept.body() else {
            return batch.copy(&self.kept.batch, self.kept.index);
        };
        let sections = self.sections.iter().map(|Section { name, version, bytes }| SectionBody {
            name: name.as_str(),
            version: *version,
            bytes: bytes.as_deref(),
        });
        let (template, position) = (self.template.as_str(), self.position);
        let body = Body { template, position, sections: sections.collect(), state: old.state };
        batch.push(self.id(), self.kept.entry().save_flags, body);
    }
}
