//! Entities that the host has moved through hecs, and the worlds that it hands over.

use hecs::{Entity, World};

use crate::binding::row::Row;
use crate::binding::table::Located;
use crate::layout::anchor::Anchor;
use crate::layout::changes::Changes;
use crate::layout::field::PLACE;
use crate::layout::fragments::{Handle, Header, Stored};
use crate::population::Population;

impl Population {
    /// Whether one of the newest entities of some archetype has come back under another handle, by
    /// `World::take` and `World::spawn`. hecs gives no notice of that, and a full search is slow.
    pub fn has_strays(&self, world: &World) -> bool {
        const NEWEST: usize = 4;

        let rows = self.rows(world);
        rows.each_table().any(|(_, table)| {
            let newest =
                (table.len.saturating_sub(NEWEST)..table.len).filter_map(|it| Row::new(&table, it));
            newest.into_iter().any(|row| !rows.contains(row.entity()))
        })
    }

    /// Follows every entity that is under another handle. Gives each one's old handle and its new.
    pub fn adopt_strays(&mut self, world: &mut World) -> Vec<(Entity, Entity)> {
        let mut strays = Vec::new();
        for (entity, anchor, changes) in
            world.query_mut::<(Entity, &mut Anchor, &mut Stored<Changes>)>()
        {
            if anchor.entity != entity && self.entity(anchor.id) == Some(anchor.entity) {
                strays.push((std::mem::replace(&mut anchor.entity, entity), entity, anchor.id));
                changes.0.get_mut().0 = u32::MAX;
            }
        }
        strays.iter().for_each(|(old, ..)| self.index.remove(*old));
        for &(old, new, id) in &strays {
            let (values, _) = Located::of(world, new)
                .and_then(|it| self.identity.values(it))
                .expect("it has an anchor");
            // SAFETY: values start with a header, and the world is borrowed exclusively.
            unsafe { (*values.cast::<Header>()).entity = Handle::of(new) };
            let bound = self.rows(world).bind(new).expect("its header has just been put right");
            self.feed.vacate(old.id());
            self.admit(new, id, bound.row().get(PLACE));
        }
        strays.into_iter().map(|(old, new, _)| (old, new)).collect()
    }
}

/// Whether the entity has the fragments of a runtime that has been dropped.
pub fn is_orphaned(world: &World, entity: Entity) -> bool {
    world.get::<&Anchor>(entity).is_ok_and(|anchor| anchor.mailbox.is_closed())
}

/// Tells one world from another while both exist. It is the address of a column that has no rows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct WorldMark(usize);

impl WorldMark {
    pub fn of(world: &mut World) -> Self {
        struct Marker {
            _byte: u8,
        }

        world.reserve::<(Marker,)>(1);
        let column = world.archetypes().find_map(|it| it.get::<&Marker>());
        Self(column.map_or(0, |column| column.as_ptr().addr()))
    }
}
