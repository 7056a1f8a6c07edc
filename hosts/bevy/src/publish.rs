//! Bringing Bevy up to date with the runtime: entities first, and then events.

use abilium::hecs::Entity as Handle;
use abilium::hecs::Without;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use bevy_transform::components::Transform;

use crate::Unit;
use crate::events::{Launched, Routes, UnitChanged};
use crate::links::Link;
use crate::positions::{parents, write_back};
use crate::simulation::{Simulation, UnitWorld};

/// Finding an event's entity misses the cache, so this many are found together and the misses overlap.
const BATCH: usize = 32;

/// Observers run in the middle of this and may act, so it holds nothing while they do.
pub(crate) fn publish(world: &mut World) {
    let Some(mut simulation) = world.get_resource_mut::<Simulation>() else { return };
    let mut doomed = std::mem::take(&mut simulation.doomed);
    if std::mem::take(&mut simulation.has_loaded) {
        doomed.extend(follow_load(world));
    }
    adopt_newcomers(world);
    for entity in doomed {
        // It may have gone with its parent.
        _ = world.try_despawn(entity);
    }
    deliver_events(world);
}

/// Moves the entities whose units a load has kept, and returns the others.
fn follow_load(world: &mut World) -> Vec<Entity> {
    let units = &world.resource::<Simulation>().units;
    let entities = units.links.iter().map(|(entity, _)| entity);
    let (mut kept, gone): (Vec<_>, Vec<_>) = entities.partition(|it| units.contains(*it));
    // A child's transform depends on where its parent ends up.
    kept.sort_by_cached_key(|entity| parents(world, *entity).count());
    let doomed: EntityHashSet = gone.iter().copied().collect();
    for entity in kept {
        // A despawn takes the children too, and the save has this one.
        if parents(world, entity).any(|parent| doomed.contains(&parent)) {
            world.entity_mut(entity).remove::<ChildOf>();
        }
        write_back(world, entity);
    }
    gone
}

/// Gives an entity to each unit that the runtime has made, by a summoning or a load.
fn adopt_newcomers(world: &mut World) {
    let units = &world.resource::<Simulation>().units;
    let view = units.runtime.view(&units.world);
    let describe = |handle| {
        let unit = view.get(handle).ok()?;
        let template = units.catalog().name(unit.template())?.to_owned();
        let component = Unit::new(template).team(unit.team()).mode(unit.mode());
        let component = if unit.id().is_placed() { component.id(unit.id()) } else { component };
        let transform = Transform::from_translation(unit.position().to_array().into());
        Some((unit.id(), handle, (component, transform)))
    };
    let mut unlinked = units.world.query::<Without<Handle, &Link>>();
    let mut newcomers: Vec<_> = unlinked.iter().filter_map(describe).collect();
    drop(unlinked);
    newcomers.sort_unstable_by_key(|(id, ..)| *id);
    // All are linked before any observer of the components can look for one.
    let mut bundles = Vec::with_capacity(newcomers.len());
    for (_, handle, bundle) in newcomers {
        let entity = world.spawn_empty().id();
        world.resource_mut::<Simulation>().adopt(entity, handle);
        bundles.push((entity, bundle));
    }
    for (entity, bundle) in bundles {
        match world.get_entity_mut(entity) {
            Ok(mut entity) => _ = entity.insert(bundle),
            Err(_) => world.resource_mut::<Simulation>().release(entity),
        }
    }
}

fn deliver_events(world: &mut World) {
    let routes = *world.resource::<Routes>();
    let Simulation { units, outbox, batch, .. } = world.resource_mut::<Simulation>().into_inner();
    let (mut outbox, mut triggers) = (outbox.take().unwrap_or_default(), CommandQueue::default());
    let mut events = units.runtime.drain_events();
    while events.len() > 0 {
        batch.extend(events.by_ref().take(BATCH));
        let mut entities = [None; BATCH];
        for (entity, event) in entities.iter_mut().zip(&*batch) {
            *entity = units.links.entity(event.entity);
        }
        for (event, entity) in batch.iter().zip(entities) {
            // A summon that a load removed at once never had an entity.
            let Some(entity) = entity else { continue };
            outbox.sort(entity, event, &units.links, routes, &mut triggers);
        }
        batch.clear();
    }
    drop(events);
    units.links.forget_displaced();
    let payloads: Vec<_> = units.runtime.drain_payloads().collect();
    let launched: Vec<_> = payloads.into_iter().map(|it| Launched::new(units, it)).collect();
    if !launched.is_empty() {
        world.write_message_batch(launched);
    }
    outbox.write(world);
    world.resource_mut::<Simulation>().outbox = Some(outbox);
    if !triggers.is_empty() {
        triggers.apply(world);
    }
}

/// Reading the change feed scans every unit, so this is done once a step.
pub(crate) fn publish_changes(
    mut simulation: If<ResMut<Simulation>>,
    mut messages: If<ResMut<Messages<UnitChanged>>>,
) -> Result {
    let Simulation { units: UnitWorld { runtime, world, links }, changes, .. } = &mut **simulation;
    let reader = match changes {
        Some(reader) => reader,
        None => changes.insert(runtime.change_reader()?),
    };
    let changes = runtime.read_changes(world, reader)?.iter().filter(|it| !it.went());
    messages.write_batch(
        changes.filter_map(|it| Some(UnitChanged::new(links.entity(it.entity())?, it))),
    );
    Ok(())
}
