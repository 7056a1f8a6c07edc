//! Making the client's entities what the server last said.

use abilium_core::{Id, Position, Refusal, SaveFlags, SaveMode, StableId, Time};
use abilium_storage::field::{PLACE, SAVE_FLAGS};
use abilium_storage::{Newcomer, Place};
use hecs::{Entity, World};

use super::Client;
use super::inbox::{Extent, Replica};
use crate::content::{Content, Sight};
use crate::state::{POSITION, Status, outward, own, take_position};
use crate::wire::Decoded;
use crate::{Host, NetError, Notice};

impl Client {
    /// Those that have been written to or despawned since the last call, by a prediction or by the game.
    pub(super) fn written(&mut self, host: &mut impl Host, world: &World) -> Vec<StableId> {
        let (parts, mut ids) = (host.parts(), Vec::new());
        let live = (world, &*parts.population, parts.threads);
        let found = self.writes.catch_up(
            live,
            Time::ZERO,
            |_, it| ids.extend(it.0),
            |row, _, kept, found: &mut Vec<StableId>| {
                kept.0 = Some(row.id());
                found.push(row.id());
            },
        );
        ids.extend(found.into_iter().flatten());
        ids
    }

    /// Writes each stale entity, and returns those that have left. `now` is given if the owned ones are
    /// known to be current.
    pub(super) fn install(
        &mut self,
        host: &mut impl Host,
        world: &mut World,
        now: Option<Time>,
    ) -> Result<Vec<StableId>, NetError> {
        let (mut stale, mut left) = (std::mem::take(&mut self.inbox.stale), Vec::new());
        let precision = self.inbox.welcome.and_then(|it| it.1);
        for id in stale.drain(..) {
            let Some(replica) = self.inbox.replicas.get_mut(&id) else { continue };
            let before = replica.entity;
            host.parts().clock.now = now.filter(|_| replica.slot.is_some()).unwrap_or(replica.time);
            let entity =
                host.silently(|host| write(host, world, &self.content, (id, replica), precision))?;
            self.notices
                .extend((before != Some(entity)).then_some(Notice::Appeared { entity, id }));
            left.extend(replica.slot.is_none().then_some(id));
            before
                .filter(|it| *it != entity)
                .into_iter()
                .for_each(|it| _ = self.sights.remove(&it));
            self.sights.insert(entity, replica.sight);
            if replica.sight == Sight::Owner && replica.slot.is_some() {
                self.owned.insert(id, entity)
            } else {
                self.owned.remove(&id)
            };
        }
        self.inbox.stale = stale;
        Ok(left)
    }

    /// Takes back what predictions have done to proxies.
    pub(super) fn restore_proxies(
        &mut self,
        host: &mut impl Host,
        world: &mut World,
    ) -> Result<(), NetError> {
        let precision = self.inbox.welcome.and_then(|it| it.1);
        for id in self.written(host, world) {
            let is_proxy = |it: &&mut Replica| {
                it.sight != Sight::Owner
                    && it.entity.is_some_and(|entity| {
                        world.contains(entity) && self.sights.get(&entity) == Some(&it.sight)
                    })
            };
            let Some(replica) = self.inbox.replicas.get_mut(&id).filter(is_proxy) else { continue };
            let stale = std::mem::replace(&mut replica.stale, Extent::All);
            host.silently(|host| write(host, world, &self.content, (id, replica), precision))?;
            replica.stale = stale;
        }
        self.written(host, world);
        Ok(())
    }

    /// Takes the runtime's fragments off those who have left. The next step despawns them.
    pub(super) fn let_go(&mut self, host: &mut impl Host, world: &mut World, ids: Vec<StableId>) {
        for id in ids {
            let Some(entity) = self.inbox.replicas.remove(&id).and_then(|it| it.entity) else {
                continue;
            };
            if world.contains(entity) {
                abilium_storage::detach(world, entity);
            }
            self.notices.push(Notice::Disappeared { entity, id });
            self.sights.remove(&entity);
            self.husks.push(entity);
        }
        host.silently(|host| host.reap());
    }
}

/// Gives the replica an entity with the fragments of its template, unless it has one.
fn house(
    host: &mut impl Host,
    world: &mut World,
    (id, replica): (StableId, &mut Replica),
    status: &Status,
) -> Entity {
    let parts = host.parts();
    let found = parts.population.entity(id).and_then(|it| parts.population.rows(world).glance(it));
    let (holder, template) =
        (found.map(|it| (it.entity(), it.place().position)), status.template.index() as u16);
    if let Some(it) =
        found.filter(|it| Some(it.entity()) == replica.entity && it.template() == template)
    {
        return it.entity();
    }
    holder.into_iter().for_each(|it| abilium_storage::detach(world, it.0));
    host.reap();
    let is_free = |it: &Entity| world.contains(*it) && !abilium_storage::is_attached(world, *it);
    let (entity, parts) =
        (replica.entity.filter(is_free).unwrap_or_else(|| world.spawn(())), host.parts());
    let place = Place { position: holder.map_or(Position::ORIGIN, |it| it.1), team: status.team };
    abilium_storage::attach(
        world,
        parts.population,
        entity,
        &Newcomer { id, template, shape: parts.rules.shape(status.template), place },
    );
    (replica.entity, replica.stale, replica.has_moved) = (Some(entity), Extent::All, true);
    entity
}

fn write(
    host: &mut impl Host,
    world: &mut World,
    content: &Content,
    (id, replica): (StableId, &mut Replica),
    precision: Option<f64>,
) -> Result<Entity, NetError> {
    let status = Status::of(&replica.fields, &content.rules)?;
    let entity = house(host, world, (id, replica), &status);
    let Replica { fields, sight, stale, last_serial, has_moved, .. } = replica;
    let precision = precision.filter(|_| std::mem::take(has_moved));
    let position =
        precision.map_or(Ok(None), |it| fields.read(POSITION, |bytes| take_position(bytes, it)))?;
    let mut store = host.parts().population.store(world);
    let from = host.change(&mut store, entity, |tx, row| -> Result<Place, NetError> {
        let from = row.get(PLACE);
        let written: Decoded = tx.quietly(|tx| match (*sight, std::mem::take(stale)) {
            (Sight::Owner, _) => own::install(tx, row, content, fields, last_serial),
            (_, Extent::All) => {
                outward::install(tx, row, (content, *sight), (fields, &status), last_serial)
            }
            _ => outward::install_health(tx, row, content, fields),
        });
        written?;
        tx.write.set(
            row,
            PLACE,
            Place { position: position.unwrap_or(from.position), team: status.team },
        );
        // It is the server's to save.
        tx.write.set(row, SAVE_FLAGS, SaveFlags::default().with_mode(SaveMode::Resettable));
        Ok(from)
    })?;
    host.parts()
        .population
        .follow(store.get(entity).ok_or(Refusal::from(abilium_core::Code::InvalidEntity))?, from);
    Ok(entity)
}
