//! The files of record format 5, which were written once and must load for ever.

use abilium::hecs::Entity;
use abilium::{AbilityId, Application, EffectId, Restore, Snapshot, TagId, Time, WorldSave};

use super::golden::read;
use super::stage::seconds;
use crate::arena::Arena;

const PACK: &str = include_str!("../../golden/snapshots/pack-5.toml");

fn apply(arena: &mut Arena, entity: Entity, effect: &str) {
    let effect: EffectId = arena.id(effect);
    arena.edit().apply(entity, effect).unwrap();
}

/// What the files were written from.
fn played() -> Arena {
    let mut arena = Arena::new(PACK);
    let hero = arena.spawn("Hero");
    ["Call", "Hex"].into_iter().for_each(|effect| apply(&mut arena, hero, effect));
    for span in [2.0, 5.0] {
        let gash = Application::of(arena.id("Gash")).with(arena.id("Span"), span);
        arena.edit().apply(hero, gash).unwrap();
    }
    for ability in ["Flash", "Rally", "Draw"].map(|it| arena.id::<AbilityId>(it)) {
        arena.edit().activate(hero, ability).unwrap();
    }
    apply(&mut arena, hero, "EndTurn");
    arena.advance(1.5);
    arena
}

fn of_template(arena: &Arena, name: &str) -> Entity {
    let view = arena.runtime.view(&arena.world);
    view.iter().find(|it| it.template() == arena.id(name)).unwrap().entity()
}

fn expect_the_fight_to_go_on(mut arena: Arena) {
    let [hero, wolf] = ["Hero", "Wolf"].map(|name| of_template(&arena, name));
    let view = arena.runtime.view(&arena.world);
    let (it, pet) = (view.get(hero).unwrap(), view.get(wolf).unwrap());
    let [flash, rally] = ["Flash", "Rally"].map(|name| it.grant(arena.id(name)).unwrap());
    assert_eq!((flash.cooldown, flash.cooldown_length), (seconds(6.5), seconds(8.0)));
    assert_eq!((rally.cooldown, rally.cooldown_length), (seconds(3.0), seconds(4.0)));
    assert_eq!(it.group(arena.id("Global")).unwrap().length, seconds(3.0));
    let ward = it.effects().find(|it| it.effect == arena.id("Ward")).unwrap();
    assert_eq!((ward.remaining, ward.length), (seconds(18.5), seconds(20.0)));
    assert_eq!(it.remaining(arena.id("Hex")), seconds(2.0));
    assert_eq!(it.casting().map(|it| (it.is_held, it.remaining)), Some((true, Time::FOREVER)));
    assert_eq!((pet.owner(), pet.lifetime()), (Some(it.id()), Some(seconds(8.5))));
    assert_eq!(arena.value(hero, "Health"), 100.0 - 1.0 - 22.0 - 25.0);

    // The hold waits for its least time, at which both stacks pulse and the first one ends.
    let (draw, ping): (AbilityId, TagId) = (arena.id("Draw"), arena.id("Signal.Ping"));
    let health = arena.id("Health");
    arena.edit().set_base(hero, health, 100.0).unwrap();
    arena.edit().release(hero, draw).unwrap();
    arena.advance(0.5);
    assert_eq!(arena.value(hero, "Health"), 100.0 - 22.0 - 25.0 - 20.0);
    arena.edit().signal(hero, ping).unwrap();
    let it = arena.runtime.view(&arena.world).get(hero).unwrap().inspect();
    let stacks = |name| {
        it.effects.iter().filter(|it| it.effect == arena.id(name)).map(|it| it.stacks).sum::<u32>()
    };
    assert_eq!((stacks("Gash"), stacks("Ward")), (1, 2));

    arena.world.despawn(hero).unwrap();
    apply(&mut arena, wolf, "Bite");
    assert_eq!(arena.value(wolf, "Health"), 80.0);
}

#[test]
fn a_world_save_with_format_5_goes_on_as_it_would_have() {
    let (save, mut arena) =
        (WorldSave::from_bytes(&read("../summons-5.save")).unwrap(), Arena::new(PACK));
    assert_eq!(arena.runtime.load(&mut arena.world, &save).unwrap().failures().count(), 0);
    assert_eq!(arena.hash(), played().hash());
    expect_the_fight_to_go_on(arena);
}

#[test]
fn snapshots_of_format_5_go_on_as_they_would_have() {
    let mut arena = Arena::new(PACK);
    arena.advance(100.25);
    let (hero, wolf) = (arena.spawn("Hero"), arena.spawn("Wolf"));
    for (entity, name) in [(hero, "format-5.bin"), (wolf, "format-5-summon.bin")] {
        let snapshot = Snapshot::from_bytes(&read(name)).unwrap();
        assert_eq!((snapshot.format(), snapshot.to_bytes()), (5, read(name)));
        arena.edit().restore(entity, Restore::of(snapshot).bind("master", hero)).unwrap();
    }
    expect_the_fight_to_go_on(arena);
}
