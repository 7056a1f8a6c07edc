//! Finds the world for a unit that names none.

use std::sync::{Mutex, PoisonError};

use godot::prelude::*;

use super::AbiliumWorld;
use crate::alive;

/// Every world that has had a parent. A group would lack one that enters the tree just after its units.
static WORLDS: Mutex<Vec<InstanceId>> = Mutex::new(Vec::new());

pub fn register(world: InstanceId) {
    let mut worlds = WORLDS.lock().unwrap_or_else(PoisonError::into_inner);
    worlds.retain(|it| *it != world && it.lookup_validity());
    worlds.push(world);
}

/// Going up from the unit, the first world that is an ancestor or an ancestor's child, or else any in the tree.
pub fn world_for(unit: &Gd<Node>) -> Option<Gd<AbiliumWorld>> {
    let ids = WORLDS.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let worlds: Vec<Gd<AbiliumWorld>> = ids.into_iter().filter_map(alive).collect();
    let staying = || worlds.iter().filter(|world| !world.is_queued_for_deletion());
    let near =
        std::iter::successors(unit.get_parent(), |it| it.get_parent()).find_map(|ancestor| {
            (staying().find(|world| world.instance_id() == ancestor.instance_id()))
                .or_else(|| staying().find(|world| world.get_parent().as_ref() == Some(&ancestor)))
        });
    let is_available = |world: &&Gd<AbiliumWorld>| {
        world.is_inside_tree() && !crate::is_doomed(world.instance_id())
    };
    near.or_else(|| staying().find(is_available)).cloned()
}
