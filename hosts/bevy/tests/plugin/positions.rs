//! Transforms flowing in.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use crate::{game, place, spawn};

#[test]
fn one_mover_or_a_crowd_of_them_is_followed() {
    let mut app = game();
    let crowd: Vec<_> = (0..100).map(|x| spawn(&mut app, "Orc", x as f32)).collect();
    app.update();
    for (movers, y) in [(1, 5.0), (60, 9.0), (2, 1.0)] {
        for entity in &crowd[..movers] {
            app.world_mut().get_mut::<Transform>(*entity).unwrap().translation.y = y;
        }
        app.update();
        for entity in &crowd {
            let wanted = app.world().get::<Transform>(*entity).unwrap().translation;
            assert_eq!(place(&app, *entity), wanted.to_array());
        }
    }
}

#[test]
fn a_child_is_where_its_ancestors_put_it() {
    let mut app = game();
    let ship = app.world_mut().spawn(Transform::from_xyz(10.0, 0.0, 0.0)).id();
    let deck = Transform::from_xyz(0.0, 1.0, 0.0).with_scale([2.0; 3].into());
    let deck = app.world_mut().spawn((deck, ChildOf(ship))).id();
    let orc = spawn(&mut app, "Orc", 3.0);
    app.update();
    app.world_mut().entity_mut(orc).insert(ChildOf(deck));
    app.update();
    assert_eq!(place(&app, orc), [16.0, 1.0, 0.0]);

    app.world_mut().get_mut::<Transform>(ship).unwrap().translation.z = 4.0;
    app.update();
    assert_eq!(place(&app, orc), [16.0, 1.0, 4.0]);

    app.world_mut().entity_mut(orc).remove::<ChildOf>();
    app.update();
    assert_eq!(place(&app, orc), [3.0, 0.0, 0.0]);
}

#[test]
fn a_transform_that_is_not_finite_leaves_its_unit_where_it_was() {
    let mut app = game();
    let [lost, other] = [1.0, 2.0].map(|x| spawn(&mut app, "Orc", x));
    app.world_mut().get_mut::<Transform>(lost).unwrap().translation.x = f32::NAN;
    app.world_mut().get_mut::<Transform>(other).unwrap().translation.x = 8.0;
    app.update();
    assert_eq!((place(&app, lost)[0], place(&app, other)[0]), (1.0, 8.0));
}
