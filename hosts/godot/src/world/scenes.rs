//! Makes nodes for the entities that have none: summons, spawns, and those from a save.

use std::rc::Rc;

use abilium::Position;
use abilium::hecs::Entity;
use godot::prelude::*;

use super::AbiliumWorld;
use crate::alive;
use crate::hub::{Hub, Notice, defer};
use crate::refusal::name_of;
use crate::session::Member;
use crate::unit::{AbiliumUnit, body};

/// This runs the scene's scripts, which may do anything, so nothing is taken for granted after them.
pub fn make(hub: &Rc<Hub>, entity: Entity) -> Option<InstanceId> {
    let lacking_a_node = || {
        let session = hub.session.borrow();
        let view = session.view();
        let it = view.get(entity).ok().filter(|_| session.member(entity).is_none())?;
        Some((name_of(session.catalog(), it.template()), it.position()))
    };
    let (template, _) = lacking_a_node()?;
    let world = alive::<AbiliumWorld>(hub.node)?;
    let (scene, spawn_parent) = (world.bind().scene_for(&template), world.bind().parent_id);
    let (root, mut unit, parent) = match scene.and_then(|it| instantiate(&it, &template)) {
        Some((root, unit)) => (root, unit, spawn_parent.filter(|it| it.lookup_validity())),
        // A bare unit stays under the world, or it would follow the spawn parent.
        None => {
            let mut unit = AbiliumUnit::new_alloc();
            unit.set_name(&template);
            (unit.clone().upcast(), unit, None)
        }
    };
    let Some((template, position)) = lacking_a_node() else {
        root.free();
        return None;
    };
    let (unit_id, root_id) = (unit.instance_id(), root.instance_id());
    unit.bind_mut().stand_for(hub, template);
    hub.session.borrow_mut().bind(entity, Member { unit: unit_id, scene: Some(root_id) });
    hub.post(Notice::Refreshed(unit_id));

    let parent = parent.unwrap_or(hub.node);
    // A node takes no children while its own are becoming ready.
    if alive::<Node>(parent).is_some_and(|it| it.is_inside_tree() && !it.is_node_ready()) {
        defer(move || add(root_id, parent, position));
    } else {
        add(root_id, parent, position);
    }
    Some(unit_id)
}

fn instantiate(
    scene: &Gd<PackedScene>,
    template: &StringName,
) -> Option<(Gd<Node>, Gd<AbiliumUnit>)> {
    let root = scene.instantiate()?;
    let children = root.get_children();
    let mut nodes = std::iter::once(root.clone()).chain(children.iter_shared());
    let Some(unit) = nodes.find_map(|node| node.try_cast().ok()) else {
        godot_error!(
            "Abilium: the scene for `{template}` needs an AbiliumUnit as a child of its root"
        );
        root.free();
        return None;
    };
    Some((root, unit))
}

fn add(root: InstanceId, parent: InstanceId, position: Position) {
    let Some(node) =
        alive::<Node>(root).filter(|it| it.get_parent().is_none() && !it.is_queued_for_deletion())
    else {
        return;
    };
    let Some(mut parent) = alive::<Node>(parent) else { return node.free() };
    // Placed first, so that its `_ready` finds it where it belongs.
    body::place(node.clone(), body::within(&parent, position));
    let parent_id = parent.instance_id();
    parent.add_child(&node);
    // Godot refuses while the parent is removing a child, and cannot be asked beforehand.
    if alive::<Node>(root).is_some_and(|it| it.get_parent().is_none()) {
        defer(move || add(root, parent_id, position));
    }
}
