//! What the host registers for saving, as it builds a runtime.

use std::sync::Arc;

use hecs::{Entity, World};

use crate::{HostSection, Links, RuntimeBuilder, SavedEntity};

impl RuntimeBuilder {
    /// Names the world in its saves, so that another world's are refused. The default is no name.
    pub fn world_name(mut self, name: &str) -> Self {
        self.saving.world = name.to_owned();
        self
    }

    /// The game's own version of its world saves. An earlier one needs a chain of
    /// [`migrator`](Self::migrator)s, and a later one is refused. The default is 0.
    pub fn game_version(mut self, version: u32) -> Self {
        self.saving.game_version = version;
        self
    }

    /// Takes each saved entity from game version `from` to the next. An error refuses the load.
    pub fn migrator(
        mut self,
        from: u32,
        migrate: impl Fn(&mut SavedEntity) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.saving.migrators.insert(from, Arc::new(migrate));
        self
    }

    /// Saves the host's own data with each entity, under this name. Sections are restored in the
    /// order in which they were registered.
    pub fn section(mut self, name: &str, section: impl HostSection) -> Self {
        self.saving.sections.push((name.to_owned(), Arc::new(section)));
        self
    }

    /// Calls `hook` before a saved record is applied to an entity. One that the load creates has no
    /// components yet, and others may not exist yet.
    pub fn before_restore(
        mut self,
        hook: impl Fn(&mut World, Entity, &mut Links<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.saving.before_restore = Some(Arc::new(hook));
        self
    }

    /// Calls `hook` for each entity that had [`before_restore`](Self::before_restore) and still
    /// exists, once all the entities and their host sections are in place.
    pub fn after_restore(
        mut self,
        hook: impl Fn(&mut World, Entity, &mut Links<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.saving.after_restore = Some(Arc::new(hook));
        self
    }

    /// Has loads create entities with the host's ids from their saved templates, as they do the
    /// runtime's own. It is for a game that gives ids but has no levels to spawn them from.
    pub fn recreate_placed(mut self) -> Self {
        self.saving.recreates_placed = true;
        self
    }
}
