//! The entities that a script has named.

use std::collections::{BTreeMap, HashMap};

use abilium::StableId;
use abilium::hecs::Entity;

use super::{Fault, Words};

#[derive(Clone, Debug)]
struct Member {
    name: String,
    entity: Entity,
    id: Option<StableId>,
}

/// Entities by name, regardless of ASCII case. A name keeps its handle after a despawn.
#[derive(Clone, Debug, Default)]
pub struct Roster {
    members: BTreeMap<String, Member>,
    by_id: BTreeMap<StableId, String>,
}

impl Roster {
    /// Every name, in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.members.values().map(|member| member.name.as_str())
    }

    /// The handle under a name.
    pub fn get(&self, name: &str) -> Option<Entity> {
        self.members.get(&name.to_ascii_lowercase()).map(|member| member.entity)
    }

    /// The handle under a name, or an error that suggests the nearest name.
    pub fn require(&self, name: &str) -> Result<Entity, Fault> {
        self.get(name).ok_or_else(|| Fault::unknown("entity", name, self.names()))
    }

    /// Reads a name.
    pub fn read(&self, words: &mut Words<'_>) -> Result<Entity, Fault> {
        self.require(words.word("an entity")?)
    }

    /// The name of a handle.
    pub fn name_of(&self, entity: Entity) -> Option<&str> {
        self.members.values().find(|it| it.entity == entity).map(|it| it.name.as_str())
    }

    /// The name of a stable id.
    pub fn name_of_id(&self, id: StableId) -> Option<&str> {
        self.members.get(self.by_id.get(&id)?).map(|member| member.name.as_str())
    }

    pub(super) fn enrol(&mut self, name: &str, entity: Entity, id: StableId) {
        // After a rewind the runtime draws the same ids again, so an id goes to its newest name.
        if let Some(former) = self.by_id.insert(id, name.to_ascii_lowercase())
            && let Some(member) = self.members.get_mut(&former).filter(|it| it.id == Some(id))
        {
            member.id = None;
        }
        let member = Member { name: name.to_owned(), entity, id: Some(id) };
        self.members.insert(name.to_ascii_lowercase(), member);
    }

    /// Gives each name the entity that it had in an earlier roster. Those given since go stale; the
    /// handles of the rest are returned, old to new.
    pub(super) fn return_to(&mut self, earlier: &Self) -> HashMap<Entity, Entity> {
        let mut moved = HashMap::new();
        for (key, member) in &mut self.members {
            let stale = || Member { entity: Entity::DANGLING, id: None, ..member.clone() };
            let former = earlier.members.get(key).cloned().unwrap_or_else(stale);
            if former.entity != Entity::DANGLING {
                let now = if member.id == former.id { member.entity } else { former.entity };
                moved.insert(now, former.entity);
            }
            *member = former;
        }
        self.by_id.clone_from(&earlier.by_id);
        moved
    }

    /// Looks every name up again. Those not found go stale; the rest are returned, old to new.
    pub(super) fn rebind(
        &mut self,
        find: impl Fn(StableId) -> Option<Entity>,
    ) -> HashMap<Entity, Entity> {
        let mut moved = HashMap::new();
        for member in self.members.values_mut() {
            let found = member.id.and_then(&find);
            moved.extend(found.map(|entity| (member.entity, entity)));
            member.entity = found.unwrap_or(Entity::DANGLING);
        }
        moved
    }
}
