//! A reader is told exactly which entities differ from when it last asked, and in what.

use std::collections::BTreeMap;

use abilium::hecs::Entity;
use abilium::{Activity, ChangeReader, Code, Inspection, Position, StableId, Team, Time};

use crate::arena::Arena;
use crate::skirmish::{self, Skirmish, mix};

fn read(arena: &mut Arena, reader: &mut ChangeReader) -> Vec<String> {
    let changes = arena.runtime.read_changes(&mut arena.world, reader).unwrap();
    changes.iter().map(|change| format!("{change:?}")).collect()
}

fn watched(template: &str) -> (Arena, Entity, ChangeReader) {
    let mut arena = Arena::new(skirmish::PACK);
    let (unit, mut reader) = (arena.spawn(template), arena.runtime.change_reader().unwrap());
    assert_eq!(
        read(&mut arena, &mut reader),
        ["spawned:0: values tags effects abilities team appeared"]
    );
    (arena, unit, reader)
}

#[test]
fn each_kind_of_change_is_named() {
    let (mut arena, rogue, mut reader) = watched("Rogue");
    let (stun, marked, dart): (abilium::EffectId, _, _) =
        (arena.id("Stun"), arena.id("Marked"), arena.id("Dart"));
    let mut after = |change: &dyn Fn(&mut Arena)| {
        change(&mut arena);
        read(&mut arena, &mut reader).join(", ")
    };
    assert_eq!(after(&|it| it.edit().damage(rogue, 1.0).unwrap()), "spawned:0: values");
    assert_eq!(after(&|it| it.edit().add_tag(rogue, marked).unwrap()), "spawned:0: tags");
    assert_eq!(after(&|it| _ = it.edit().apply(rogue, stun).unwrap()), "spawned:0: tags effects");
    assert_eq!(after(&|it| it.advance(0.1)), "");
    assert_eq!(after(&|it| it.advance(0.2)), "spawned:0: tags effects");
    assert_eq!(after(&|it| it.edit().revoke(rogue, dart).unwrap()), "spawned:0: abilities");
    assert_eq!(
        after(&|it| it.edit().set_team(rogue, Team::named("Red")).unwrap()),
        "spawned:0: team"
    );
    assert_eq!(
        after(&|it| it.edit().set_position(rogue, Position::new(1.0, 2.0, 3.0)).unwrap()),
        ""
    );
    assert_eq!(after(&|it| it.world.despawn(rogue).unwrap()), "spawned:0: went");
}

#[test]
fn a_cooldown_is_news_when_it_starts_and_ends_and_when_a_rewind_has_it_running_again() {
    let (mut arena, rogue, mut reader) = watched("Rogue");
    let (foe, dart) = (arena.spawn("Barrel"), arena.id("Dart"));
    arena.edit().activate(rogue, abilium::Activation::of(dart).on(foe)).unwrap();
    assert_eq!(read(&mut arena, &mut reader)[0], "spawned:0: abilities");
    arena.advance(0.1);
    assert_eq!(read(&mut arena, &mut reader), [""; 0]);
    let (running, hash) = (arena.runtime.checkpoint(&mut arena.world).unwrap(), arena.hash());
    arena.advance(0.1);
    assert_eq!(read(&mut arena, &mut reader), ["spawned:0: abilities"]);
    assert_ne!(arena.hash(), hash);
    arena.runtime.rewind(&mut arena.world, &running).unwrap();
    assert_eq!(read(&mut arena, &mut reader), ["spawned:0: abilities"]);
    assert_eq!(arena.hash(), hash);
}

#[test]
fn what_has_been_undone_is_no_news() {
    let (mut arena, rogue, mut reader) = watched("Rogue");
    let before = arena.runtime.checkpoint(&mut arena.world).unwrap();
    arena.edit().damage(rogue, 1.0).unwrap();
    arena.world.despawn(rogue).unwrap();
    arena.spawn("Mage");
    arena.runtime.rewind(&mut arena.world, &before).unwrap();
    assert_eq!(read(&mut arena, &mut reader), [""; 0]);
}

#[test]
fn there_is_room_for_eight_readers_each_of_its_own_runtime() {
    let (mut arena, _, first) = watched("Rogue");
    let mut others: Vec<_> = (1..8).map(|_| arena.runtime.change_reader().unwrap()).collect();
    assert_eq!(arena.runtime.change_reader().unwrap_err().code, Code::OutOfBounds);
    drop(first);
    let mut ninth = arena.runtime.change_reader().unwrap();
    assert_eq!(read(&mut arena, &mut ninth), read(&mut arena, &mut others[0]));
    let (mut other, ..) = watched("Rogue");
    let refusal = other.runtime.read_changes(&mut other.world, &mut ninth).unwrap_err();
    assert_eq!(refusal.code, Code::ForeignId);
}

#[test]
fn an_entity_that_hecs_has_given_another_handle_keeps_its_hash() {
    let (mut arena, rogue, mut reader) = watched("Rogue");
    let (hash, mut elsewhere) = (arena.hash(), abilium::hecs::World::new());
    let away = elsewhere.spawn(arena.world.take(rogue).unwrap());
    arena.world.spawn(());
    let back = arena.world.spawn(elsewhere.take(away).unwrap());
    assert_eq!(arena.hash(), hash);
    let changes = arena.runtime.read_changes(&mut arena.world, &mut reader).unwrap();
    let changes: Vec<_> = changes.iter().map(|it| (it.entity(), it.appeared())).collect();
    assert_eq!(changes, [(rogue, false), (back, true)]);
    assert_eq!(arena.hash(), hash);
}

/// Each entity's values, tags, effects, abilities and team, with times as moments on the clock.
type Crowd = BTreeMap<(StableId, Entity), [String; 5]>;

fn crowd(skirmish: &Skirmish) -> Crowd {
    let (view, now) = (skirmish.runtime.view(&skirmish.world), skirmish.runtime.now());
    let at = |left: Time| (left > Time::ZERO).then(|| now + left);
    let aspects = |Inspection {
                       attributes,
                       states,
                       activity,
                       tags,
                       effects,
                       grants,
                       groups,
                       casting,
                       team,
                       ..
                   }| {
        let values: Vec<_> =
            attributes.iter().map(|it| (it.base, it.value, it.contributions.is_empty())).collect();
        let effects: Vec<_> = (effects.iter())
            .map(|it| {
                (
                    it.instance,
                    it.effect,
                    it.stacks,
                    it.is_paused,
                    it.shield,
                    it.periods,
                    at(it.remaining),
                )
            })
            .collect();
        let grants: Vec<_> = (grants.iter())
            .map(|it| {
                (it.ability, at(it.cooldown), it.charges.map(|it| (it.held, at(it.recharge))))
            })
            .collect();
        let groups: Vec<_> = groups.iter().map(|it| (it.group, at(it.remaining))).collect();
        let casting = casting.map(|it| (it.id, it.pulses, at(it.remaining)));
        [
            format!("{values:?} {states:?} {}", activity == Activity::Dead),
            format!("{tags:?}"),
            format!("{effects:?}"),
            format!("{grants:?} {groups:?} {casting:?}"),
            format!("{team:?}"),
        ]
    };
    view.iter().map(|unit| ((unit.id(), unit.entity()), aspects(unit.inspect()))).collect()
}

#[test]
fn readers_at_their_own_pace_miss_nothing_through_play_rewinds_and_loads() {
    let mut skirmish = Skirmish::new(skirmish::builder(), 48);
    let mut readers =
        [1, 3, 7].map(|every| (every, skirmish.runtime.change_reader().unwrap(), Crowd::new()));
    let (mut checkpoint, mut save, mut seen) = (None, None, [0; 5]);
    for frame in 0..150 {
        skirmish.frame(frame);
        let Skirmish { runtime, world, .. } = &mut skirmish;
        match mix(&[frame]) % 16 {
            0 | 1 => checkpoint = runtime.checkpoint(world).ok(),
            2 => checkpoint.iter().for_each(|it| runtime.rewind(world, it).unwrap()),
            3 => save = runtime.save(world).ok(),
            4 => save.iter().for_each(|it| _ = runtime.load(world, it).unwrap()),
            _ => {}
        }
        let now = crowd(&skirmish);
        for (_, reader, known) in readers.iter_mut().filter(|it| frame % it.0 == 0) {
            for change in skirmish.runtime.read_changes(&mut skirmish.world, reader).unwrap() {
                let key = (change.id(), change.entity());
                assert_eq!(
                    (change.appeared(), change.went()),
                    (!known.contains_key(&key), !now.contains_key(&key))
                );
                if change.went() {
                    known.remove(&key);
                    continue;
                }
                let said = [
                    change.values(),
                    change.tags(),
                    change.effects(),
                    change.abilities(),
                    change.team(),
                ];
                for (aspect, known) in known.entry(key).or_default().iter_mut().enumerate() {
                    // An inspection does not show all that an instance or a cast remembers.
                    let is_shown_whole = ![2, 3].contains(&aspect);
                    assert!(
                        !(said[aspect] && is_shown_whole && *known == now[&key][aspect]),
                        "{change:?}"
                    );
                    if said[aspect] {
                        known.clone_from(&now[&key][aspect]);
                        seen[aspect] += usize::from(!change.appeared());
                    }
                }
            }
            assert_eq!(*known, now, "in frame {frame}");
        }
    }
    assert!(seen[..4].iter().all(|count| *count > 100), "{seen:?}");
}
