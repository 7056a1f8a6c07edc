//! The host's own data in world saves.

use std::collections::BTreeMap;
use std::fmt;

use hecs::{Component, Entity, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Links;
use crate::envelope;

/// A host section's data for one entity, as it was saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SectionData<'a> {
    /// The section's version at the time.
    pub version: u32,
    /// What [`HostSection::save`] gave.
    pub bytes: &'a [u8],
}

/// Data of the host's that is saved with each entity, as versioned bytes. Register one with
/// `RuntimeBuilder::section`. For a serde component there is
/// [`SavedComponent`].
///
/// It is only called on the thread that saves or loads.
pub trait HostSection: Send + Sync + 'static {
    /// The version of what [`save`](Self::save) gives.
    fn version(&self) -> u32;

    /// An entity's data, or `None` if it has none.
    ///
    /// # Errors
    /// A message, which stops the save or unload before anything has changed.
    fn save(
        &self,
        world: &World,
        entity: Entity,
        links: &mut Links<'_>,
    ) -> Result<Option<Vec<u8>>, String>;

    /// Whether saved data can be restored. By default, if it has today's version.
    ///
    /// # Errors
    /// A message, which fails this entity's record before any of it is applied.
    fn check(&self, saved: SectionData<'_>) -> Result<(), String> {
        let is_current = saved.version == self.version();
        if is_current { Ok(()) } else { Err(format!("nothing reads version {}", saved.version)) }
    }

    /// Gives an entity data that [`check`](Self::check) has accepted. `None` says that it had none,
    /// so clear what it has. If the save has no such section at all, this is not called. By now
    /// every entity of the load exists.
    fn restore(
        &self,
        world: &mut World,
        entity: Entity,
        saved: Option<SectionData<'_>>,
        links: &mut Links<'_>,
    );
}

type Decoder<T> = Box<dyn Fn(&[u8]) -> Option<T> + Send + Sync>;

/// The encoding is postcard, which has no field names: raise the version whenever the type changes,
/// and avoid `tag`, `untagged`, `flatten` and `skip_serializing_if`. A save fails if a value would
/// not load again. Refer to other entities by
/// [`StableId`](abilium_core::StableId).
#[must_use]
pub struct SavedComponent<T> {
    version: u32,
    decoders: BTreeMap<u32, Decoder<T>>,
    link: fn(&mut T, &mut Links<'_>),
}

impl<T: Component + Serialize + DeserializeOwned> SavedComponent<T> {
    /// `T` is laid out as this version says.
    pub fn new(version: u32) -> Self {
        Self { version, decoders: BTreeMap::new(), link: |_, _| {} }.upgrade(version, |it: T| it)
    }

    /// Reads an earlier version as an `Old`, and converts it.
    pub fn upgrade<Old: DeserializeOwned>(
        mut self,
        version: u32,
        convert: impl Fn(Old) -> T + Send + Sync + 'static,
    ) -> Self {
        let decode = move |mut bytes: &[u8]| {
            let old = envelope::take(&mut bytes).ok()?;
            bytes.is_empty().then(|| convert(old))
        };
        self.decoders.entry(version).or_insert(Box::new(decode));
        self
    }

    /// Has each restored component resolve its references, before it is inserted.
    pub fn links(self, link: fn(&mut T, &mut Links<'_>)) -> Self {
        Self { link, ..self }
    }

    fn decode(&self, SectionData { version, bytes }: SectionData<'_>) -> Result<T, String> {
        let decode = self.decoders.get(&version);
        let decode = decode.ok_or_else(|| format!("nothing reads version {version}"))?;
        decode(bytes).ok_or_else(|| format!("the data is not laid out as version {version}"))
    }
}

impl<T: Component + Serialize + DeserializeOwned> HostSection for SavedComponent<T> {
    fn version(&self) -> u32 {
        self.version
    }

    fn save(
        &self,
        world: &World,
        entity: Entity,
        _: &mut Links<'_>,
    ) -> Result<Option<Vec<u8>>, String> {
        let bytes = world.get::<&T>(entity).ok().map(|it| postcard::to_allocvec(&*it));
        let bytes = bytes.transpose().map_err(|error| error.to_string())?;
        let reads_back =
            |bytes: &Vec<u8>| self.decode(SectionData { version: self.version, bytes }).is_ok();
        if bytes.iter().all(reads_back) {
            return Ok(bytes);
        }
        let name = std::any::type_name::<T>();
        Err(format!(
            "`{name}` would not load again: the encoding has no field names, so serde's `tag`, \
             `untagged`, `flatten` and `skip_serializing_if` do not work"
        ))
    }

    fn check(&self, saved: SectionData<'_>) -> Result<(), String> {
        self.decode(saved).map(drop)
    }

    fn restore(
        &self,
        world: &mut World,
        entity: Entity,
        saved: Option<SectionData<'_>>,
        links: &mut Links<'_>,
    ) {
        // An error only says that the entity is gone, or had no such component.
        match saved.map(|saved| self.decode(saved)) {
            None => drop(world.remove_one::<T>(entity)),
            Some(Ok(mut component)) => {
                (self.link)(&mut component, links);
                let _ = world.insert_one(entity, component);
            }
            Some(Err(_)) => {}
        }
    }
}

impl<T> fmt::Debug for SavedComponent<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedComponent").field("version", &self.version).finish_non_exhaustive()
    }
}
