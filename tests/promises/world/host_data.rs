//! The host's components, references and hooks.

use std::sync::{Arc, Mutex};

use abilium::RecordOutcome::{Applied, Failed, VersionMismatch};
use abilium::hecs::{Entity, World};
use abilium::{
    Absence, BuildError, Links, Region, SaveError, SavedComponent, SavedEntity, StableId,
};
use serde::{Deserialize, Serialize};

use super::vale::*;
use crate::arena::Arena;

fn door(game: &Arena, entity: Entity) -> Option<Door> {
    game.world.get::<&Door>(entity).ok().map(|door| *door)
}

#[test]
fn a_section_is_restored_an_empty_one_clears_and_an_absent_one_leaves_alone() {
    let cases = [
        (vale(), Some(true), Some(true)),
        (vale(), None, None),
        (built(builder(PACK)), Some(true), Some(false)),
    ];
    for (mut game, saved, expected) in cases {
        let entity = game.place("Door", 2, KEEP);
        saved.into_iter().for_each(|open| game.world.insert_one(entity, Door { open }).unwrap());
        let mut next = game.reopened();
        // The host builds its entity after the spawn, as it would with no save.
        let entity = next.place("Door", 2, KEEP);
        next.world.insert_one(entity, Door { open: false }).unwrap();
        next.advance(0.0);
        assert_eq!(door(&next, entity).map(|door| door.open), expected);
    }
}

#[test]
fn a_save_straight_after_a_spawn_does_not_lose_its_sections() {
    let mut game = vale();
    let entity = game.place("Door", 2, KEEP);
    game.world.insert_one(entity, Door { open: true }).unwrap();
    game.stream_out(KEEP, Absence::Frozen);
    game.place("Door", 2, KEEP);
    game.stream_out(KEEP, Absence::Frozen);
    game.place("Door", 2, KEEP);
    assert_eq!(game.save().entities().next().unwrap().sections().next().unwrap().1.bytes, [1]);
}

#[test]
fn a_section_of_another_version_is_upgraded_or_fails_its_record() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Gate(String);

    let mut game = vale();
    let (entity, id) = game.roam("Door", KEEP);
    game.world.insert_one(entity, Door { open: true }).unwrap();
    let save = game.save();
    let load = |gates: SavedComponent<Gate>| {
        let mut next = built(builder(PACK).section("door", gates));
        let outcome = outcome(&next.load(&save), id);
        assert_eq!(next.save().entities().count(), 1);
        (outcome, next.world.query_mut::<&Gate>().into_iter().map(|it| it.0.clone()).next())
    };
    let upgraded = SavedComponent::new(2).upgrade(1, |old: Door| Gate(old.open.to_string()));
    assert_eq!(load(upgraded), (Applied, Some("true".to_owned())));
    assert_eq!(load(SavedComponent::new(2)), (VersionMismatch, None));
    assert_eq!(load(SavedComponent::new(1)), (Failed, None));
    assert_eq!(built(builder(PACK)).load(&save).configuration_mismatches(), 1);
}

#[derive(Serialize, Deserialize)]
struct Leash {
    to: StableId,
    #[serde(skip)]
    handle: Option<Entity>,
}

#[test]
fn references_resolve_once_all_exist_and_the_rest_are_unset_and_reported() {
    let leashes =
        || SavedComponent::<Leash>::new(1).links(|it, links| it.handle = links.resolve(it.to));
    let [mut game, mut next] = [(); 2].map(|()| built(builder(PACK).section("Leash", leashes())));
    let [first, second, last, gone] =
        [KEEP, KEEP, WOOD, WOOD].map(|region| game.roam("Wolf", region));
    game.world.insert_one(first.0, Leash { to: last.1, handle: Some(last.0) }).unwrap();
    game.world.insert_one(second.0, Leash { to: gone.1, handle: Some(gone.0) }).unwrap();
    game.destroy(gone.0);

    let report = next.load(&game.save());
    for ((_, id), to, unresolved) in [(first, last.1, vec![]), (second, gone.1, vec![gone.1])] {
        let (holder, expected) = (next.with_id(id).unwrap(), next.with_id(to));
        assert_eq!(next.world.get::<&Leash>(holder).unwrap().handle, expected);
        assert_eq!(report.record(id).unwrap().unresolved(), unresolved);
    }
    assert_ne!(next.roam("Wolf", WOOD).1, gone.1, "an id is never drawn twice");
}

#[test]
fn hooks_run_before_any_of_an_entity_and_after_all_of_everyone() {
    let mut game = vale();
    for _ in 0..2 {
        let (entity, _) = game.roam("Door", Region::GLOBAL);
        game.world.insert_one(entity, Door { open: true }).unwrap();
    }
    let log = Arc::new(Mutex::new(Vec::new()));
    let hook = |name| {
        let log = log.clone();
        move |world: &mut World, _, _: &mut Links<'_>| {
            log.lock().unwrap().push((name, world.query_mut::<&Door>().into_iter().count()))
        }
    };
    let hooked = builder(PACK).before_restore(hook("before")).after_restore(hook("after"));
    built(hooked.section("Door", SavedComponent::<Door>::new(1))).load(&game.save());
    assert_eq!(*log.lock().unwrap(), [("before", 0), ("before", 0), ("after", 2), ("after", 2)]);
}

#[test]
fn hooks_learn_stable_ids_and_only_the_last_reports_broken_links() {
    let mut game = vale();
    let (_, id) = game.roam("Wolf", Region::GLOBAL);
    let hook = |absent| {
        move |world: &mut World, entity, links: &mut Links<'_>| {
            assert_eq!((links.id(world, entity), links.resolve(id)), (Some(id), Some(entity)));
            let stranger = world.spawn(());
            assert_eq!(links.id(world, stranger), None);
            assert_eq!(links.resolve(StableId::from_bits(absent)), None);
        }
    };
    let report =
        built(builder(PACK).before_restore(hook(7)).after_restore(hook(8))).load(&game.save());
    assert_eq!(report.records()[0].unresolved(), [StableId::from_bits(8)]);
}

#[test]
fn a_hook_that_despawns_breaks_nothing() {
    let mut game = vale();
    game.roam("Wolf", WOOD);
    game.place("Wolf", 1, WOOD);
    let despawn = |world: &mut World, entity, _: &mut Links<'_>| world.despawn(entity).unwrap();
    for hooked in [builder(PACK).before_restore(despawn), builder(PACK).after_restore(despawn)] {
        let mut next = built(hooked);
        next.place("Wolf", 1, WOOD);
        next.load(&game.save());
        next.advance(1.0);
        assert!(next.world.is_empty() && next.runtime.loaded_regions().is_empty());
    }
}

#[test]
fn a_section_that_cannot_be_saved_stops_an_unload_before_anything_goes() {
    #[derive(Serialize, Deserialize)]
    struct Flattened {
        #[serde(flatten)]
        door: Door,
    }

    let mut game = built(builder(PACK).section("Flat", SavedComponent::<Flattened>::new(1)));
    let (entity, id) = game.roam("Door", KEEP);
    game.world.insert_one(entity, Flattened { door: Door { open: true } }).unwrap();
    let refused = game.runtime.unload_region(&mut game.world, KEEP, Absence::Frozen);
    assert!(matches!(refused, Err(SaveError::Host { id: culprit, .. }) if culprit == id));
    assert!(game.world.contains(entity));
}

#[test]
fn two_sections_cannot_share_a_name() {
    let doors = || SavedComponent::<Door>::new(1);
    let built = builder(PACK).section("Door", doors()).section("DOOR", doors()).build();
    assert!(matches!(built, Err(BuildError::InvalidOption(_))));
}

#[test]
fn a_migrator_can_replace_add_and_remove_a_section() {
    let migrated = |saved: Option<bool>, migrate: fn(&mut SavedEntity)| {
        let mut game = vale();
        let entity = game.place("Door", 2, KEEP);
        saved.into_iter().for_each(|open| game.world.insert_one(entity, Door { open }).unwrap());
        let doors = builder(PACK).section("Door", SavedComponent::<Door>::new(1));
        let mut next = built(doors.game_version(1).migrator(0, move |it| {
            migrate(it);
            assert!(it.sections().count() <= 1);
            Ok(())
        }));
        let entity = next.place("Door", 2, KEEP);
        next.world.insert_one(entity, Door { open: false }).unwrap();
        (outcome(&next.load(&game.save()), placed(2)), door(&next, entity).map(|door| door.open))
    };
    let open = |it: &mut SavedEntity| it.set_section("DOOR", 1, vec![1]);
    assert_eq!(migrated(Some(false), open), (Applied, Some(true)));
    assert_eq!(migrated(None, open), (Applied, Some(true)));
    assert_eq!(migrated(None, |it| it.set_section("Door", 2, vec![1])).0, VersionMismatch);

    // Left alone, an empty section would take the door away, and a full one would open it.
    for saved in [None, Some(true)] {
        assert_eq!(migrated(saved, |it| it.remove_section("door")), (Applied, Some(false)));
    }
    assert_eq!(migrated(Some(true), |it| it.remove_section("Other")), (Applied, Some(true)));
}
