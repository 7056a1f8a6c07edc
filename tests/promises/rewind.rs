//! A rewind restores every byte, and a replay gives the same handles, events and hash.

use std::collections::BTreeMap;

use abilium::hecs::{Entity, World};
use abilium::{Checkpoint, RequestId, Ticket, Time};

use crate::skirmish::{self, Skirmish, mix};

/// A component of the host's that is rewound.
#[derive(Clone, Debug, PartialEq)]
struct Label(String);

/// Everything that a host can see.
#[derive(Debug, PartialEq)]
struct Sight {
    clock: (Time, u64),
    entities: BTreeMap<Entity, (Option<Vec<u8>>, Option<Label>)>,
    tickets: Vec<Option<Ticket>>,
}

fn sight(skirmish: &Skirmish) -> Sight {
    let Skirmish { runtime, world, .. } = skirmish;
    assert_eq!(runtime.check_invariants(world), Ok(()));
    let (view, commands) = (runtime.view(world), runtime.commands());
    let entities = world.iter().map(|entity| {
        let bytes = view.get(entity.entity()).ok().map(|unit| unit.fragment_bytes());
        (entity.entity(), (bytes, entity.get::<&Label>().map(|label| (*label).clone())))
    });
    Sight {
        clock: (runtime.now(), runtime.steps()),
        entities: entities.collect(),
        tickets: (0..600).map(|request| commands.ticket(RequestId::from_bits(request))).collect(),
    }
}

fn any_entity(world: &World, luck: u64) -> Entity {
    let mut entities: Vec<Entity> = world.iter().map(|entity| entity.entity()).collect();
    entities.sort_unstable();
    entities[luck as usize % entities.len()]
}

/// Does to the world what a host may do behind the runtime's back.
fn meddle(skirmish: &mut Skirmish, luck: u64) {
    let Skirmish { runtime, world, .. } = skirmish;
    let (entity, label) = (any_entity(world, luck >> 8), Label(luck.to_string()));
    match luck % 8 {
        0 => _ = world.spawn(()),
        1 => _ = world.spawn((label,)),
        2 => world.despawn(entity).unwrap(),
        3 | 4 => world.insert_one(entity, label).unwrap(),
        5 => _ = world.remove_one::<Label>(entity),
        6 => _ = runtime.detach(world, entity),
        _ => _ = runtime.attach(world, entity, runtime.catalog().template("Rogue").unwrap()),
    }
}

/// One frame with meddling on both sides of it. Returns its events, and the next free handle.
fn play(skirmish: &mut Skirmish, input: u64) -> String {
    meddle(skirmish, mix(&[input, 1]));
    let events = skirmish.frame(input);
    meddle(skirmish, mix(&[input, 2]));
    format!("{events:?} {:?}", skirmish.world.reserve_entity())
}

fn scene(size: u64) -> Skirmish {
    Skirmish::new(skirmish::builder().rewind_component::<Label>().ticket_capacity(40), size)
}

struct Held {
    checkpoint: Checkpoint,
    sight: Sight,
    hash: u64,
    /// The inputs that led to it from the start.
    inputs: Vec<u64>,
}

fn hold(skirmish: &mut Skirmish, inputs: &[u64]) -> Held {
    let checkpoint = skirmish.runtime.checkpoint(&mut skirmish.world).unwrap();
    Held { checkpoint, sight: sight(skirmish), hash: skirmish.hash(), inputs: inputs.to_vec() }
}

fn go_to(skirmish: &mut Skirmish, held: &Held) {
    skirmish.runtime.drain_events().for_each(drop);
    skirmish.runtime.rewind(&mut skirmish.world, &held.checkpoint).unwrap();
    assert_eq!(skirmish.hash(), held.hash);
    assert!(sight(skirmish) == held.sight, "the rewind to {:?} was not exact", held.checkpoint);
    drop(skirmish.runtime.edit(&mut skirmish.world));
    assert_eq!(skirmish.runtime.drain_events().next(), None);
}

/// Plays on a runtime that has never had a checkpoint, as `play` and then a reaping do.
fn straight(size: u64, inputs: &[u64]) -> Skirmish {
    let mut skirmish = scene(size);
    inputs.iter().for_each(|input| _ = play_out(&mut skirmish, *input));
    skirmish
}

/// As `play`, and catches up with the meddling so that no event is left pending.
fn play_out(skirmish: &mut Skirmish, input: u64) -> String {
    let story = play(skirmish, input);
    skirmish.world.flush();
    drop(skirmish.runtime.edit(&mut skirmish.world));
    format!("{story} {:?}", skirmish.runtime.drain_events().collect::<Vec<_>>())
}

#[test]
fn any_held_checkpoint_can_be_reached_from_any_other() {
    for seed in 0..6 {
        let (mut skirmish, mut held, mut inputs) = (scene(24), Vec::<Held>::new(), Vec::new());
        for turn in 0..250 {
            let luck = mix(&[seed, turn]);
            let chosen = (luck >> 8) as usize % held.len().max(1);
            match luck % 16 {
                0 if !held.is_empty() => {
                    play(&mut skirmish, luck);
                    go_to(&mut skirmish, &held[chosen]);
                    inputs.clone_from(&held[chosen].inputs);
                }
                1 if held.len() > 3 => drop(held.remove(chosen)),
                1 | 2 => held.push(hold(&mut skirmish, &inputs)),
                kind => {
                    play_out(&mut skirmish, luck);
                    inputs.push(luck);
                    // Dropped at once, so that those on the way to held ones have to be merged.
                    if kind > 4 {
                        skirmish.runtime.checkpoint(&mut skirmish.world).unwrap();
                    }
                }
            }
        }
        let mut unrewound = straight(24, &inputs);
        for input in 0..10 {
            assert_eq!(
                play_out(&mut skirmish, input),
                play_out(&mut unrewound, input),
                "seed {seed}"
            );
        }
        assert!(sight(&skirmish) == sight(&unrewound), "seed {seed}");
        held.iter().for_each(|held| go_to(&mut skirmish, held));
    }
}

#[test]
fn an_old_checkpoint_outlives_any_number_of_dropped_ones() {
    let mut skirmish = scene(40);
    let first = hold(&mut skirmish, &[]);
    let run = |skirmish: &mut Skirmish| -> Vec<String> {
        let frame = |input| {
            skirmish.runtime.checkpoint(&mut skirmish.world).unwrap();
            play_out(skirmish, input)
        };
        (0..80).map(frame).collect()
    };
    let story = run(&mut skirmish);
    let last = hold(&mut skirmish, &[]);
    go_to(&mut skirmish, &first);
    assert_eq!(run(&mut skirmish), story);
    assert_eq!(hold(&mut skirmish, &[]).checkpoint.first_difference(&last.checkpoint), None);
    [&last, &first, &first, &last].into_iter().for_each(|held| go_to(&mut skirmish, held));
}

#[test]
fn a_cleared_world_comes_back() {
    let mut skirmish = scene(30);
    (0..20).for_each(|input| _ = play_out(&mut skirmish, input));
    let held = hold(&mut skirmish, &[]);
    let story = play_out(&mut skirmish, 99);
    skirmish.world.clear();
    go_to(&mut skirmish, &held);
    assert_eq!(play_out(&mut skirmish, 99), story);
}

#[test]
fn checkpoints_can_be_held_on_any_thread() {
    let mut skirmish = scene(5);
    let held = hold(&mut skirmish, &[]);
    let checkpoint = &held.checkpoint;
    let copy = std::thread::scope(|scope| scope.spawn(|| checkpoint.clone()).join().unwrap());
    let held = Held { checkpoint: copy, ..held };
    play(&mut skirmish, 1);
    go_to(&mut skirmish, &held);
}
