//! Regions go out and come back, and references to their entities hold.

use abilium::{
    Absence, Activation, EffectId, EventKind, Happening, RecordOutcome, Region, SaveError, Time,
};

use super::vale::*;

#[test]
fn time_stands_still_for_an_unloaded_region() {
    let mut game = vale();
    let (wolf, _) = game.roam("Wolf", WOOD);
    let hero = game.place("Hero", 1, WOOD);
    game.poison(wolf, hero);
    game.advance(2.5);
    let before = game.hash();
    game.stream_out(WOOD, Absence::Frozen);
    assert!(game.world.is_empty() && game.runtime.loaded_regions().is_empty());
    game.advance(100.0);

    let mut next = game.reopened();
    next.advance(7.0);
    next.place("Hero", 1, WOOD);
    assert_eq!(next.stream_in(WOOD).count(RecordOutcome::Applied), 2);
    assert_eq!((next.hash(), next.runtime.loaded_regions()), (before, vec![WOOD]));
    assert_eq!((next.stream_in(WOOD).records(), next.hash()), (&[][..], before));
}

#[test]
fn paid_absence_ends_as_if_the_region_had_never_left_even_across_a_save() {
    for away in [0.25, 4.0, 90.0] {
        let [mut stayed, mut left] = [(); 2].map(|()| {
            let mut game = vale();
            let ((hero, _), shout) =
                (game.roam("Hero", WOOD), game.id::<abilium::AbilityId>("Shout"));
            game.poison(hero, hero);
            game.edit().activate(hero, shout).unwrap();
            game.advance(1.5);
            game
        });
        left.stream_out(WOOD, Absence::Paid);
        left.advance(away);
        let mut left = left.reopened();
        left.advance(0.5);
        left.stream_in(WOOD);
        let mut left = left.reopened();
        left.advance(1.0);
        stayed.advance(away + 1.5);
        assert_eq!(left.hash(), stayed.hash(), "after {away} s");
    }
}

#[test]
fn stacking_and_kill_credit_follow_a_source_that_was_streamed_out() {
    let mut game = vale();
    let ((hero, hero_id), (wolf, wolf_id)) = (game.roam("Hero", KEEP), game.roam("Wolf", WOOD));
    game.poison(wolf, hero);
    [KEEP, WOOD].into_iter().for_each(|region| game.stream_out(region, Absence::Frozen));

    let mut next = game.reopened();
    let (stranger, _) = next.roam("Hero", Region::GLOBAL);
    assert_eq!(next.stream_in(WOOD).record(wolf_id).unwrap().unresolved(), [hero_id]);
    next.stream_in(KEEP);
    let [hero, wolf] = [hero_id, wolf_id].map(|id| next.with_id(id).unwrap());
    assert_ne!(hero, stranger);
    next.poison(wolf, hero);
    let poison: EffectId = next.id("Poison");
    assert_eq!(next.look(wolf, |it| (it.effects().len(), it.stacks(poison))), (1, 2));

    next.wound(wolf, 1.0);
    next.runtime.subscribe(&[EventKind::Died]);
    next.advance(1.0);
    let died = next.runtime.drain_events().next().unwrap().what;
    assert!(matches!(died, Happening::Died { killer, .. } if killer == Some(hero)));
}

#[test]
fn a_channel_goes_on_when_its_region_returns() {
    let mut game = vale();
    let ((hero, _), wolf) = (game.roam("Hero", WOOD), game.place("Wolf", 7, WOOD));
    let beam = Activation::of(game.id("Beam")).on(wolf);
    game.edit().activate(hero, beam).unwrap();
    game.advance(1.5);
    game.stream_out(WOOD, Absence::Frozen);
    game.place("Wolf", 7, WOOD);
    assert!(game.stream_in(WOOD).records().iter().all(|it| it.unresolved().is_empty()));
    game.advance(5.0);
    assert_eq!(game.health_of(placed(7)), Some(70.0));
}

#[test]
fn an_entity_streams_with_the_region_that_it_has_moved_to() {
    let mut game = vale();
    let ((wolf, id), guard) = (game.roam("Wolf", WOOD), game.place("Wolf", 1, WOOD));
    [wolf, guard].into_iter().for_each(|it| game.edit().set_region(it, KEEP).unwrap());
    game.stream_out(WOOD, Absence::Frozen);
    assert_eq!(game.world.len(), 2);
    game.stream_out(KEEP, Absence::Frozen);
    game.stream_in(WOOD);
    assert_eq!(game.with_id(id), None);
    let guard = game.place("Wolf", 1, WOOD);
    assert_eq!(game.look(guard, |it| it.region()), KEEP);
    game.stream_in(KEEP);
    assert_eq!(game.health_of(id), Some(100.0));
}

#[test]
fn the_global_region_cannot_be_unloaded() {
    let mut game = vale();
    game.roam("Wolf", Region::GLOBAL);
    let refused = game.runtime.unload_region(&mut game.world, Region::GLOBAL, Absence::Frozen);
    assert!(matches!(refused, Err(SaveError::Refused(_))) && game.world.len() == 1);
}

#[test]
fn a_rewind_undoes_streaming_destruction_dormant_states_and_loads() {
    let mut game = vale();
    let (hero, boss) = (game.place("Hero", 1, KEEP), game.place("Boss", 3, KEEP));
    let (gold, empty) = (game.id("Gold"), vale().save());
    [WOOD, KEEP].into_iter().for_each(|region| _ = game.roam("Wolf", region));
    game.stream_out(WOOD, Absence::Frozen);
    let before = game.save();
    let checkpoint = game.runtime.checkpoint(&mut game.world).unwrap();

    let play = |game: &mut crate::arena::Arena| {
        game.edit().set_state(hero, gold, 9, None).unwrap();
        game.destroy(boss);
        game.stream_in(WOOD);
        game.stream_out(KEEP, Absence::Paid);
        game.runtime.step(&mut game.world, Time::frame(60)).unwrap();
        game.stream_in(KEEP);
        game.save()
    };
    let after = play(&mut game);
    for also_loads in [false, true] {
        if also_loads {
            game.load(&empty);
        }
        game.runtime.rewind(&mut game.world, &checkpoint).unwrap();
        game.runtime.check_invariants(&game.world).unwrap();
        assert_eq!((game.save(), game.runtime.loaded_regions()), (before.clone(), vec![KEEP]));
        assert_eq!(play(&mut game), after);
    }
}
