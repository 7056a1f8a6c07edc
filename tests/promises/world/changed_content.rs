//! A save outlives changes to the levels and the content.

use abilium::RecordOutcome::{Applied, Deferred, Failed, Missing, VersionMismatch};
use abilium::{Absence, Code, LoadOptions, Region, SaveError, SaveMode, StableId};

use super::vale::*;

#[test]
fn a_saved_entity_that_no_level_places_is_missing_and_the_others_load() {
    let mut game = vale();
    for number in 1..=3 {
        let wolf = game.place("Wolf", number, WOOD);
        game.wound(wolf, 10.0);
    }
    let mut next = later(PACK);
    next.place("Wolf", 1, WOOD);
    let options = LoadOptions::new().placed_ids([placed(1), placed(2)]).all_or_nothing();
    let report = next.load_with(&game.save(), options);
    assert_eq!([1, 2, 3].map(|it| outcome(&report, placed(it))), [Applied, Deferred, Missing]);
    assert_eq!(next.health_of(placed(1)), Some(10.0));
    assert_eq!(outcome(&next.stream_in(WOOD), placed(3)), Missing);
    assert_eq!(next.save().entities().count(), 3, "it is kept");
}

#[test]
fn a_new_entity_that_an_old_save_lacks_is_as_authored() {
    let save = vale().save();
    for (options, health) in
        [(LoadOptions::new(), 500.0), (LoadOptions::new().keep_unsaved(), 42.0)]
    {
        let mut next = later(PACK);
        let boss = next.place("Boss", 1, KEEP);
        next.wound(boss, 42.0);
        assert_eq!(next.load_with(&save, options).records(), []);
        next.place("Boss", 2, KEEP);
        assert_eq!([1, 2].map(|it| next.health_of(placed(it))), [Some(health), Some(500.0)]);
    }
}

#[test]
fn copies_of_a_level_keep_their_own_state() {
    let ids = ["Tower1/Guard", "Tower2/Guard"].map(StableId::from_path);
    let mut game = vale();
    let guard = game.make("Wolf", |it| it.id(ids[0])).unwrap();
    game.wound(guard, 30.0);
    assert_eq!(game.make("Wolf", |it| it.id(ids[0])), Err(Code::DuplicateId));
    let mut next = game.reopened();
    ids.into_iter().rev().for_each(|id| _ = next.make("Wolf", |it| it.id(id)).unwrap());
    assert_eq!(ids.map(|id| next.health_of(id)), [Some(30.0), Some(100.0)]);
}

#[test]
fn rebuilt_levels_are_matched_entity_by_entity_under_their_new_settings() {
    let mut game = vale();
    for number in 1..=3 {
        let wolf = game.place("Wolf", number, WOOD);
        game.wound(wolf, 10.0);
    }
    game.stream_out(WOOD, Absence::Frozen);
    let mut next = game.reopened();
    next.place("Wolf", 1, KEEP);
    next.place("Boss", 2, KEEP);
    let one_shot = next.make("Wolf", |it| it.id(placed(3)).mode(SaveMode::OneShot)).unwrap();
    let report = next.stream_in(KEEP);
    assert_eq!((report.count(Applied), report.configuration_mismatches()), (3, 2));
    assert!(!report.record(placed(1)).unwrap().configuration_differs());
    assert_eq!([1, 2, 3].map(|it| next.health_of(placed(it))), [Some(10.0); 3]);
    assert_eq!(next.look(one_shot, |it| it.mode()), SaveMode::OneShot);
    assert!(next.save().entities().all(|saved| saved.region() != WOOD));
}

/// Four wolves, of which the first spawned and the first placed are poisoned.
fn poisoned() -> (abilium::WorldSave, [StableId; 4]) {
    let mut game = vale();
    let [(sick, first), (_, second)] = [(); 2].map(|()| game.roam("Wolf", Region::GLOBAL));
    let [guard, _] = [1, 2].map(|number| game.place("Wolf", number, KEEP));
    [sick, guard].into_iter().for_each(|wolf| game.poison(wolf, wolf));
    game.advance(1.0);
    (game.save(), [first, second, placed(1), placed(2)])
}

fn without_poison() -> crate::arena::Arena {
    let mut next = later(&PACK.replace("Poison =", "Venom ="));
    [1, 2].into_iter().for_each(|number| _ = next.place("Wolf", number, KEEP));
    next
}

#[test]
fn a_bad_record_stops_no_other_and_is_kept_until_the_content_is_mended() {
    let ((save, ids), mut next) = (poisoned(), without_poison());
    let report = next.load(&save);
    assert_eq!(ids.map(|id| outcome(&report, id)), [Failed, Applied, Failed, Applied]);
    assert!(report.record(ids[0]).unwrap().to_string().contains("Poison"));
    assert_eq!(ids.map(|id| next.health_of(id)), [None, Some(100.0), Some(100.0), Some(100.0)]);

    next.advance(5.0);
    let again = next.runtime.save(&mut next.world).unwrap();
    assert_eq!((&again.report().kept[..], again.report().carried), (&[placed(1)][..], 2));
    let mut mended = later(PACK);
    mended.place("Wolf", 1, KEEP);
    assert_eq!(mended.load(&again).failures().count(), 0);
    mended.advance(1.0);
    assert_eq!([ids[0], ids[2]].map(|id| mended.health_of(id)), [Some(94.0); 2]);

    assert!(next.runtime.forget(&mut next.world, placed(1)));
    assert_eq!(next.runtime.save(&mut next.world).unwrap().report().kept, []);
}

#[test]
fn reconciling_drops_what_is_gone_and_says_so_even_for_deferred_records() {
    let ((save, ids), mut next) = (poisoned(), later(&PACK.replace("Poison =", "Venom =")));
    let report = next.load_with(&save, LoadOptions::new().reconciled().all_or_nothing());
    assert!(report.record(ids[0]).unwrap().messages()[0].contains("dropped"));
    next.place("Wolf", 1, KEEP);
    next.advance(5.0);
    assert_eq!([ids[0], ids[2]].map(|id| next.health_of(id)), [Some(97.0); 2]);
}

#[test]
fn all_or_nothing_changes_nothing_and_lists_every_failure() {
    let ((save, ids), mut next) = (poisoned(), without_poison());
    let guard = next.with_id(placed(1)).unwrap();
    next.world.despawn(guard).unwrap();
    next.roam("Boss", WOOD);
    let before = (next.hash(), next.save().to_bytes());
    let options = LoadOptions::new().all_or_nothing();
    let Err(SaveError::Rejected(report)) = next.runtime.load_with(&mut next.world, &save, &options)
    else {
        panic!("it was not rejected");
    };
    assert_eq!(report.failures().map(|it| it.id()).collect::<Vec<_>>(), [ids[2], ids[0]]);
    assert_eq!((next.hash(), next.save().to_bytes()), before);
}

#[test]
fn a_template_is_followed_when_renamed_and_missed_when_gone() {
    let (save, [id, ..]) = poisoned();
    let cases = [
        (PACK.replace("Wolf = {}", "Warg = { renamed_from = ['Wolf'] }"), Applied),
        (PACK.replace("Wolf = {}", "Warg = {}"), Missing),
        (format!("schema_version = 2\n{PACK}"), VersionMismatch),
    ];
    for (pack, expected) in cases {
        assert_eq!(outcome(&later(&pack).load(&save), id), expected);
    }
}
