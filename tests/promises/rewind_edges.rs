//! What a rewind does to casts, queues and subscriptions, both ways of sharing the world, and the
//! rewinds that are refused.

use abilium::hecs::{Entity, World};
use abilium::{
    Activation, Checkpoint, Code, Command, Damage, EventKind, Refusal, RequestId, Restore,
    StableId, Ticket,
};

use crate::arena::Arena;

const PACK: &str = r#"
[attributes]
Health = { default = 100, min = 0 }

[death]
health = "Health"

[effects]
Hit = { damage = 10 }

[abilities]
Bolt = { cast = 1, target = ["Hit"] }
Arrow = { deliver = "host", target = ["Hit"] }

[templates.Mage]
abilities = ["Bolt", "Arrow"]
"#;

/// A component of the host's that the runtime knows nothing about.
#[derive(Debug, PartialEq)]
struct Sprite(u32);

fn duel() -> (Arena, Entity, Entity) {
    let mut arena = Arena::new(PACK);
    let (mage, foe) = (arena.spawn("Mage"), arena.spawn("Mage"));
    (arena, mage, foe)
}

fn checkpoint(arena: &mut Arena) -> Checkpoint {
    arena.runtime.checkpoint(&mut arena.world).unwrap()
}

fn rewind(arena: &mut Arena, checkpoint: &Checkpoint) {
    arena.runtime.rewind(&mut arena.world, checkpoint).unwrap();
    assert_eq!(arena.runtime.check_invariants(&arena.world), Ok(()));
}

fn rewind_by_id(
    arena: &mut Arena,
    checkpoint: &Checkpoint,
    homes: &[(StableId, Entity)],
) -> Result<(), Refusal> {
    let locate = |_: &World, id| homes.iter().find(|home| home.0 == id).map(|home| home.1);
    let outcome = arena.runtime.rewind_by_id(&mut arena.world, checkpoint, locate);
    assert_eq!(arena.runtime.check_invariants(&arena.world), Ok(()));
    outcome
}

fn id_of(arena: &Arena, entity: Entity) -> StableId {
    arena.runtime.view(&arena.world).get(entity).unwrap().id()
}

fn request_bolt(arena: &mut Arena, mage: Entity, foe: Entity) -> RequestId {
    let bolt = Command::activate(mage, Activation::of(arena.id("Bolt")).on(foe));
    arena.runtime.commands().request(bolt).unwrap()
}

/// Whom the events since the last call were about.
fn heard_of(arena: &mut Arena) -> Vec<Entity> {
    arena.runtime.drain_events().map(|event| event.entity).collect()
}

#[test]
fn an_undone_despawn_ends_no_cast_and_a_later_one_does() {
    let (mut arena, mage, foe) = duel();
    arena.runtime.subscribe(&[EventKind::AbilityEnded]);
    let request = request_bolt(&mut arena, mage, foe);
    arena.advance(0.1);
    let casting = checkpoint(&mut arena);

    let late = arena.spawn("Mage");
    request_bolt(&mut arena, late, foe);
    arena.advance(0.1);
    arena.world.despawn(mage).unwrap();
    rewind(&mut arena, &casting);
    arena.advance(0.1);
    assert_eq!(heard_of(&mut arena), []);
    assert!(matches!(arena.runtime.commands().ticket(request), Some(Ticket::Active(_))));

    arena.world.despawn(mage).unwrap();
    arena.advance(0.1);
    assert_eq!(heard_of(&mut arena), [mage]);
    assert_eq!(arena.runtime.commands().ticket(request), Some(Ticket::Interrupted));
}

#[test]
fn a_subscription_returns_with_its_entity_and_not_with_its_handle() {
    let (mut arena, mage, foe) = duel();
    let start = checkpoint(&mut arena);
    let late = arena.spawn("Mage");
    [mage, late].into_iter().for_each(|it| arena.runtime.subscribe_to(it, &[EventKind::Damaged]));
    arena.world.despawn(mage).unwrap();
    (0..3).for_each(|_| drop(checkpoint(&mut arena)));

    rewind(&mut arena, &start);
    assert_eq!(arena.spawn("Mage"), late);
    [mage, foe, late].into_iter().for_each(|it| arena.edit().damage(it, 1.0).unwrap());
    assert_eq!(heard_of(&mut arena), [mage]);
}

#[test]
fn payloads_that_were_waiting_wait_again() {
    let (mut arena, mage, foe) = duel();
    let arrow = Activation::of(arena.id("Arrow")).on(foe);
    arena.edit().activate(mage, arrow.clone()).unwrap();
    let launched = checkpoint(&mut arena);
    let first: Vec<_> = arena.runtime.drain_payloads().collect();
    arena.edit().activate(mage, arrow.clone()).unwrap();
    arena.edit().activate(mage, arrow).unwrap();
    rewind(&mut arena, &launched);
    assert_eq!((first.len(), arena.runtime.drain_payloads().collect()), (1, first));
}

#[test]
fn components_that_were_not_named_are_left_alone() {
    let (mut arena, mage, foe) = duel();
    let (tree, rock) = (arena.world.spawn((Sprite(1),)), arena.world.spawn((Sprite(2),)));
    let start = checkpoint(&mut arena);
    [mage, foe, tree].into_iter().for_each(|it| arena.world.insert_one(it, Sprite(9)).unwrap());
    [foe, rock].into_iter().for_each(|it| arena.world.despawn(it).unwrap());
    rewind(&mut arena, &start);
    let sprite = |entity| arena.world.entity(entity).unwrap().get::<&Sprite>().map(|it| it.0);
    assert_eq!([mage, foe, tree, rock].map(sprite), [Some(9), None, Some(9), None]);
}

#[test]
fn a_rewind_by_id_spawns_and_despawns_nothing() {
    let (mut arena, mage, _) = duel();
    let tree = arena.world.spawn((Sprite(1),));
    let (start, hash) = (checkpoint(&mut arena), arena.hash());
    arena.edit().damage(mage, 30.0).unwrap();
    let (late, rock) = (arena.spawn("Mage"), arena.world.spawn((Sprite(2),)));
    arena.world.despawn(tree).unwrap();

    rewind_by_id(&mut arena, &start, &[]).unwrap();
    assert_eq!((arena.hash(), arena.value(mage, "Health")), (hash, 100.0));
    assert_eq!([tree, late, rock].map(|it| arena.world.contains(it)), [false, true, true]);
    assert!(arena.runtime.view(&arena.world).get(late).is_err());
}

#[test]
fn a_rewind_by_id_follows_entities_to_their_new_handles() {
    let (mut arena, mage, foe) = duel();
    let ids = [mage, foe].map(|entity| id_of(&arena, entity));
    arena.runtime.subscribe_to(foe, &[EventKind::Damaged]);
    let running = request_bolt(&mut arena, mage, foe);
    arena.advance(0.1);
    let waiting = request_bolt(&mut arena, foe, mage);
    arena.runtime.commands().push(Command::damage(foe, Damage::of(5.0).by(mage))).unwrap();
    let start = checkpoint(&mut arena);

    for round in 0..3 {
        // The host's own rollback rebuilds the world, with other handles each time.
        arena.world.clear();
        (0..round).for_each(|_| _ = arena.world.spawn(()));
        let [foe, mage] = [1, 2].map(|sprite| arena.world.spawn((Sprite(sprite),)));
        rewind_by_id(&mut arena, &start, &[(ids[0], mage), (ids[1], foe)]).unwrap();
        let rebuilt = checkpoint(&mut arena);
        assert_eq!(rebuilt.first_difference(&start), None);

        (0..2).for_each(|_| arena.advance(1.0));
        assert_eq!([mage, foe].map(|it| arena.value(it, "Health")), [90.0, 85.0]);
        assert_eq!(heard_of(&mut arena), [foe, foe]);
        let tickets = [running, waiting].map(|request| arena.runtime.commands().ticket(request));
        assert_eq!(tickets, [Some(Ticket::Succeeded); 2]);
        assert_eq!(*arena.world.get::<&Sprite>(mage).unwrap(), Sprite(2));
    }
}

#[test]
fn a_queued_restore_follows_its_bound_target_to_a_new_handle() {
    let (mut arena, mage, foe) = duel();
    let ids = [mage, foe].map(|entity| id_of(&arena, entity));
    let bolt = Activation::of(arena.id("Bolt")).on(foe);
    arena.edit().activate(mage, bolt).unwrap();
    let snapshot =
        arena.runtime.view(&arena.world).snapshot_with_keys(mage, |_| Some("foe".into()));
    arena.edit().cancel(mage).unwrap();
    let restore = Restore::of(snapshot.unwrap()).bind("foe", foe);
    arena.runtime.commands().push(Command::restore(mage, restore)).unwrap();
    let start = checkpoint(&mut arena);

    arena.world.clear();
    let [foe, mage] = [1, 2].map(|sprite| arena.world.spawn((Sprite(sprite),)));
    rewind_by_id(&mut arena, &start, &[(ids[0], mage), (ids[1], foe)]).unwrap();
    (0..2).for_each(|_| arena.advance(1.0));
    assert_eq!(arena.value(foe, "Health"), 90.0);
}

#[test]
fn a_refused_rewind_by_id_changes_nothing() {
    let (mut arena, mage, foe) = duel();
    let (third, start) = (arena.spawn("Mage"), checkpoint(&mut arena));
    let (ids, first_hash) = ([foe, third].map(|entity| id_of(&arena, entity)), arena.hash());
    arena.edit().damage(mage, 30.0).unwrap();
    [foe, third].into_iter().for_each(|it| arena.world.despawn(it).unwrap());
    let (home, later) = (arena.world.spawn(()), checkpoint(&mut arena));
    let hash = arena.hash();

    for (second, code) in
        [(foe, Code::InvalidEntity), (mage, Code::AlreadyAttached), (home, Code::AlreadyAttached)]
    {
        let refusal = rewind_by_id(&mut arena, &start, &[(ids[0], home), (ids[1], second)]);
        assert_eq!((refusal.unwrap_err().code, arena.hash()), (code, hash));
        assert_eq!(checkpoint(&mut arena).first_difference(&later), None);
    }
    rewind(&mut arena, &start);
    assert_eq!(arena.hash(), first_hash);
}

#[test]
fn another_runtime_or_world_is_refused() {
    let ((mut arena, mage, _), (mut other, ..)) = (duel(), duel());
    let (ours, theirs) = (checkpoint(&mut arena), checkpoint(&mut other));
    arena.edit().damage(mage, 30.0).unwrap();
    let hashes = (arena.hash(), other.hash());
    let refusals = [
        arena.runtime.rewind(&mut arena.world, &theirs),
        arena.runtime.rewind(&mut other.world, &ours),
        arena.runtime.rewind(&mut World::new(), &ours),
        arena.runtime.checkpoint(&mut other.world).map(drop),
    ];
    let codes = [Code::ForeignCheckpoint, Code::WrongWorld, Code::WrongWorld, Code::WrongWorld];
    assert_eq!(refusals.map(|refusal| refusal.unwrap_err().code), codes);
    assert_eq!((arena.hash(), other.hash()), hashes);
}
