//! Transforms into the runtime, and out again after a load.
//!
//! `GlobalTransform` is never read. It is as old as the last rendered frame, so the game would depend
//! on the frame rate.

use std::iter::successors;

use abilium::{Code, Position};
use bevy_ecs::lifecycle::Remove;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;

use crate::Unit;
use crate::links::Link;
use crate::simulation::{Simulation, UnitWorld};

/// Once more than one unit in so many has moved, one pass over them all is quicker than a call each.
const SWEEP_SHARE: usize = 16;
/// Bevy does not refuse a cycle of parents.
const DEEPEST: usize = 1024;

#[derive(Default)]
pub(crate) struct Positions {
    /// Where each unit is, by its entity's index.
    by_entity: Vec<Position>,
    moved: Vec<(Entity, Position)>,
    has_warned: bool,
}

impl Positions {
    pub fn remember(&mut self, entity: Entity, position: Position) {
        let index = entity.index_u32() as usize;
        if self.by_entity.len() <= index {
            self.by_entity.resize(index + 1, Position::ORIGIN);
        }
        self.by_entity[index] = position;
    }
}

#[inline]
pub(crate) fn position(point: Vec3) -> Position {
    point.to_array().into()
}

/// The transforms of an entity's ancestors, nearest first.
fn ancestors<'w>(
    parent: Option<&'w ChildOf>,
    get: impl Fn(Entity) -> Option<(&'w Transform, Option<&'w ChildOf>)>,
) -> impl Iterator<Item = &'w Transform> {
    let up = move |parent: Option<&ChildOf>| get(parent?.parent());
    successors(up(parent), move |(_, parent)| up(*parent)).map(|it| it.0).take(DEEPEST)
}

pub(crate) fn parents(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    successors(Some(entity), |it| world.get(*it).map(ChildOf::parent)).skip(1).take(DEEPEST)
}

fn ancestors_in(world: &World, entity: Entity) -> impl Iterator<Item = &Transform> {
    ancestors(world.get(entity), |it| Some((world.get(it)?, world.get(it))))
}

fn compose<'w>(own: &Transform, ancestors: impl Iterator<Item = &'w Transform>) -> Position {
    position(ancestors.fold(own.translation, |point, it| it.transform_point(point)))
}

pub(crate) fn place_of(world: &World, entity: Entity) -> Position {
    world.get(entity).map_or(Position::ORIGIN, |own| compose(own, ancestors_in(world, entity)))
}

/// Moves an entity's transform to where the runtime has its unit.
pub(crate) fn write_back(world: &mut World, entity: Entity) {
    let mut simulation = world.resource_mut::<Simulation>();
    let Ok(at) = simulation.units.get(entity).map(|unit| unit.position()) else { return };
    simulation.positions.remember(entity, at);
    if place_of(world, entity) == at {
        return;
    }
    let ancestors: Vec<_> = ancestors_in(world, entity).collect();
    let undo = |point, it: &Transform| it.rotation.inverse() * (point - it.translation) / it.scale;
    let local: Vec3 = ancestors.into_iter().rev().fold(at.to_array().into(), undo);
    // A parent with a scale of zero cannot be undone.
    if let Some(mut transform) = world.get_mut::<Transform>(entity).filter(|_| local.is_finite()) {
        transform.translation = local;
    }
}

/// Losing its parent moves a unit, though its transform is the same.
pub(crate) fn follow_orphan(it: On<Remove<ChildOf>>, mut units: Query<&mut Transform, With<Unit>>) {
    if let Ok(mut transform) = units.get_mut(it.entity) {
        transform.set_changed();
    }
}

type MovedRoot = (With<Unit>, Without<ChildOf>, Changed<Transform>);

pub(crate) fn read_transforms(
    mut simulation: If<ResMut<Simulation>>,
    roots: Query<(Entity, &Transform), MovedRoot>,
    children: Query<(Entity, &Transform, &ChildOf), With<Unit>>,
    tree: Query<(&Transform, Option<&ChildOf>)>,
) {
    let Simulation { units, positions, has_loaded, .. } = &mut **simulation;
    // The transforms are about to be overwritten.
    if *has_loaded {
        return;
    }
    let UnitWorld { runtime, world, links } = units;
    let Positions { by_entity, moved, has_warned } = positions;
    let (places, most) = (by_entity.as_mut_slice(), world.len() as usize / SWEEP_SHARE + 1);
    let roots = roots.iter().map(|(entity, own)| (entity, position(own.translation)));
    let children = children.iter().map(|(entity, own, parent)| {
        (entity, compose(own, ancestors(Some(parent), |it| tree.get(it).ok())))
    });
    // Only the first few are listed, so that a crowd's loop does nothing but store.
    let mut movers = roots.chain(children);
    moved.clear();
    moved.extend(movers.by_ref().take(most + 1));
    moved.iter().copied().chain(movers).for_each(|(entity, at)| {
        if let Some(place) = places.get_mut(entity.index_u32() as usize) {
            *place = at;
        }
    });
    let are_finite = if moved.len() > most {
        runtime.sync_positions(world, |link: &Link| places[link.0 as usize]).is_ok()
    } else {
        let mut edit = runtime.edit(world);
        let results = moved.iter().map(|&(it, at)| edit.set_position(links.handle(it), at));
        results.filter(|result| result.is_err_and(|it| it.code == Code::NotFinite)).count() == 0
    };
    if !are_finite && !std::mem::replace(has_warned, true) {
        log::warn!("a unit's transform is not finite, so the unit stays where it was");
    }
}
