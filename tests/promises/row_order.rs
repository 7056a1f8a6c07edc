//! Where hecs keeps an entity, and under which handle, changes nothing.

use abilium::hecs::Entity;
use abilium::{Event, EventKind, StableId, Time};

use crate::skirmish::{self, Skirmish, mix};

struct Left;
struct Right;

/// Moves entities between four archetypes, each move swapping another row into the gap.
fn shuffle(skirmish: &mut Skirmish, seed: u64) {
    let world = &mut skirmish.world;
    let mut entities: Vec<Entity> = world.iter().map(|entity| entity.entity()).collect();
    entities.sort_by_key(|entity| mix(&[seed, entity.id().into()]));
    for (entity, turn) in entities.into_iter().zip(0..) {
        match mix(&[seed, turn]) % 4 {
            0 => world.insert_one(entity, Left).unwrap(),
            1 => world.insert_one(entity, Right).unwrap(),
            2 => _ = world.remove_one::<Left>(entity),
            _ => _ = world.remove_one::<Right>(entity),
        }
    }
}

fn noisy(size: u64) -> Skirmish {
    let mut skirmish = Skirmish::new(skirmish::builder(), size);
    skirmish.runtime.subscribe(EventKind::ALL);
    skirmish
}

#[test]
fn shuffled_rows_give_the_same_events_and_hash() {
    for seed in 0..6 {
        let (mut plain, mut shuffled) = (noisy(64), noisy(64));
        for frame in 0..50 {
            shuffle(&mut shuffled, mix(&[seed, frame]));
            assert_eq!(shuffled.frame(seed), plain.frame(seed), "seed {seed}, frame {frame}");
            assert_eq!(shuffled.hash(), plain.hash(), "seed {seed}, frame {frame}");
        }
        let order = |skirmish: &Skirmish| -> Vec<StableId> {
            skirmish.runtime.view(&skirmish.world).iter().map(|unit| unit.id()).collect()
        };
        assert_ne!(order(&shuffled), order(&plain));
    }
}

#[test]
fn other_handles_give_the_same_story() {
    let story =
        |skirmish: &Skirmish, events: Vec<Event>| -> Vec<(Time, EventKind, Option<StableId>)> {
            let view = skirmish.runtime.view(&skirmish.world);
            let id = |entity| view.get(entity).ok().map(|unit| unit.id());
            events.iter().map(|event| (event.time, event.what.kind(), id(event.entity))).collect()
        };
    let mut world = abilium::hecs::World::new();
    let mut spent: Vec<Entity> = (0..200).map(|_| world.spawn(())).collect();
    spent.sort_by_key(|entity| mix(&[entity.id().into()]));
    spent.into_iter().for_each(|entity| world.despawn(entity).unwrap());
    let (mut plain, mut scattered) =
        (noisy(64), Skirmish::in_world(skirmish::builder(), 64, world));
    assert_ne!(scattered.unit(0), plain.unit(0));
    scattered.runtime.subscribe(EventKind::ALL);
    for frame in 0..100 {
        let (ours, theirs) = (plain.frame(0), scattered.frame(0));
        assert_eq!(story(&scattered, theirs), story(&plain, ours), "frame {frame}");
        assert_eq!(scattered.hash(), plain.hash(), "frame {frame}");
    }
}
