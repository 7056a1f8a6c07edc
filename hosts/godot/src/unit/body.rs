//! The 2D or 3D parent that a unit follows.

use abilium::Position;
use godot::prelude::*;

use crate::arguments::{flat, vector};

/// Where a unit's parent is, if that is in the tree and has a position.
pub fn position(unit: &Gd<Node>) -> Option<Position> {
    match unit.get_parent().filter(|it| it.is_inside_tree())?.try_cast::<Node2D>() {
        Ok(body) => Some(flat(body.get_global_position())),
        Err(body) => Some(body.try_cast::<Node3D>().ok()?.get_global_position().to_array().into()),
    }
}

/// A global position as a child of `parent` has it.
pub fn within(parent: &Gd<Node>, position: Position) -> Position {
    if !parent.is_inside_tree() {
        return position;
    }
    match parent.clone().try_cast::<Node2D>().map_err(Gd::try_cast::<Node3D>) {
        Ok(parent) => flat(parent.to_local(Vector2::new(position.x(), position.y()))),
        Err(Ok(parent)) => parent.to_local(vector(position)).to_array().into(),
        Err(Err(_)) => position,
    }
}

/// Puts a node there, if it is 2D or 3D. This can run a script.
pub fn place(node: Gd<Node>, position: Position) {
    let is_inside = node.is_inside_tree();
    let (in_space, in_plane) = (vector(position), Vector2::new(position.x(), position.y()));
    match node.try_cast::<Node2D>().map_err(Gd::try_cast::<Node3D>) {
        Ok(mut body) if is_inside => body.set_global_position(in_plane),
        Ok(mut body) => body.set_position(in_plane),
        Err(Ok(mut body)) if is_inside => body.set_global_position(in_space),
        Err(Ok(mut body)) => body.set_position(in_space),
        Err(Err(_)) => {}
    }
}
