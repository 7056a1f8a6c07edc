//! What the records of a batch share, decoded and looked up in today's content.

use abilium_core::{Catalog, Position, StableId, TemplateId};
use serde::{Deserialize, Serialize};

use super::RecordBatch;
use crate::envelope::{DecodeError, expect_end, take};
use crate::snapshot::{
    Dictionary, FormerTemplate, Meanings, NameTable, RestoreError, SavedOutline,
};

/// What the content and the levels gave a batch's entities. From format 2 it follows the table of
/// names. The fields are part of the byte layout.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Origins {
    pub templates: Vec<SavedOutline>,
    /// Where the host spawned each placed entity, in id order.
    pub homes: Vec<(StableId, Position)>,
}

pub struct Glossary {
    table: NameTable,
    meanings: Result<Meanings, RestoreError>,
    pub format: u32,
    pub templates: Vec<FormerTemplate>,
    homes: Vec<(StableId, Position)>,
    /// The batch's labels that are templates today, by length and then text.
    labels: Vec<(String, TemplateId)>,
}

impl Glossary {
    /// This costs what the batch's tables hold, however few of its records are wanted.
    pub fn of(catalog: &Catalog, batch: &RecordBatch) -> Result<Self, DecodeError> {
        let mut bytes = &batch.names[..];
        let table: NameTable = take(&mut bytes)?;
        // A batch of format 1 has none, and is carried into later saves as it is.
        let origins: Origins =
            if bytes.is_empty() { Origins::default() } else { take(&mut bytes)? };
        expect_end(bytes)?;
        let names = Dictionary::new(catalog, &table);
        let templates = (names.iter())
            .flat_map(|names| origins.templates.iter().map(move |it| it.look_up(catalog, names)))
            .collect();
        let meanings = names.map(Dictionary::into_meanings);
        let template = |label: &String| Some((label.clone(), catalog.find(label)?));
        let mut labels: Vec<_> = batch.labels.iter().filter_map(template).collect();
        labels.sort_unstable_by(|a, b| (a.0.len(), &a.0).cmp(&(b.0.len(), &b.0)));
        Ok(Self { table, meanings, format: batch.format, templates, homes: origins.homes, labels })
    }

    /// `catalog` is the one that it was made with.
    pub fn dictionary<'a>(&'a self, catalog: &'a Catalog) -> Result<Dictionary<'a>, RestoreError> {
        Dictionary::with_meanings(catalog, &self.table, self.meanings.clone()?)
    }

    /// What a body's template is called today.
    pub fn template(&self, label: &str) -> Option<TemplateId> {
        let found =
            self.labels.binary_search_by_key(&(label.len(), label), |it| (it.0.len(), &it.0));
        found.ok().map(|at| self.labels[at].1)
    }

    pub fn home(&self, id: StableId) -> Option<Position> {
        self.homes.binary_search_by_key(&id, |it| it.0).ok().map(|at| self.homes[at].1)
    }
}
