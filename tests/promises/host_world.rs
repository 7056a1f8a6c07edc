//! The world is the host's: it may add components, despawn, attach and detach at any time.

use abilium::hecs::Entity;
use abilium::{Code, Ending, Position, Refusal, Search, Spawn, StableId};

use crate::rig::Rig;

const PACK: &str = r#"
effects.Hit.damage = 10
effects.Burn = { duration = 3, period = 1, pulse_inputs = "live", pulse.damage = "source.Power" }
effects.Broken.damage = "1 / source.Count"
abilities.Bolt = { cast = 1, range = 5, target = ["Hit", "Burn"] }
templates.Unit.abilities = ["Bolt"]
templates.Flawed.effects = ["Burn", "Broken"]
"#;

#[derive(Debug, PartialEq)]
struct Transform(f32);

fn nearby(rig: &Rig, x: f32) -> Vec<Entity> {
    let (search, mut found) = (Search::radius(Position::new(x, 0.0, 0.0), 1.0), Vec::new());
    rig.runtime.view(&rig.world).search(&search, &mut found).unwrap();
    found
}

fn attach(rig: &mut Rig, entity: Entity, template: &str) -> Result<(), Refusal> {
    let (spawn, arena) = (Spawn::of(rig.id(template)), &mut **rig);
    arena.runtime.attach(&mut arena.world, entity, spawn)
}

fn detach(rig: &mut Rig, entity: Entity) -> Result<(), Refusal> {
    let arena = &mut **rig;
    arena.runtime.detach(&mut arena.world, entity)
}

fn sync(rig: &mut Rig) -> Result<(), Refusal> {
    let arena = &mut **rig;
    arena.runtime.sync_positions(&mut arena.world, |at: &Transform| Position::new(at.0, 0.0, 0.0))
}

#[test]
fn the_hosts_components_and_row_order_change_nothing() {
    let play = |meddles: bool| {
        let mut rig = Rig::new(PACK);
        let units = [(); 6].map(|()| rig.spawn("Unit"));
        for (turn, unit) in units.into_iter().enumerate() {
            rig.aim(unit, "Bolt", units[(turn + 1) % 3 + 3 * usize::from(turn < 3)]).unwrap();
            if meddles {
                rig.world.insert_one(unit, Transform(0.0)).unwrap();
                rig.world.insert_one(units[turn / 2], "named").unwrap();
                _ = rig.world.remove_one::<Transform>(units[turn / 3]);
                rig.world.spawn((turn,));
            }
            rig.advance(0.5);
        }
        rig.advance(5.0);
        (rig.hash(), rig.events())
    };
    assert_eq!(play(true), play(false));
}

#[test]
fn despawns_end_casts_in_id_order_and_clean_the_indexes() {
    let mut rig = Rig::new(PACK);
    let ([a, b, c], target) = ([(); 3].map(|()| rig.spawn("Unit")), rig.spawn("Unit"));
    for unit in [a, b, c] {
        rig.aim(unit, "Bolt", target).unwrap();
    }
    let id = rig.read(a, |a| a.id());
    rig.world.despawn(c).unwrap();
    drop(rig.world.take(a).unwrap());
    rig.world.spawn_at(b, ("replaced",));
    assert_eq!((nearby(&rig, 0.0), rig.runtime.find(&rig.world, id)), (vec![target], None));

    rig.advance(1.0);
    assert_eq!(rig.endings(), [a, b, c].map(|unit| (unit, Ending::Interrupted)));
    assert_eq!(rig.value(target, "Health"), 100.0);
    let recycled = rig.spawn_at("Unit", 9.0);
    assert_eq!((nearby(&rig, 0.0), nearby(&rig, 9.0)), (vec![target], vec![recycled]));
    rig.runtime.check_invariants(&rig.world).unwrap();
}

#[test]
fn a_stable_id_is_not_found_once_the_host_has_reused_its_handle() {
    let mut rig = Rig::new(PACK);
    let unit = rig.spawn("Unit");
    let id = rig.read(unit, |unit| unit.id());
    assert_eq!(rig.runtime.find(&rig.world, id), Some(unit));
    rig.world.clear();
    assert_eq!(rig.world.spawn(("rock",)), unit);
    assert_eq!(rig.runtime.find(&rig.world, id), None);
}

#[test]
fn an_effect_outlives_its_source_and_never_reads_whoever_takes_its_slot() {
    let mut rig = Rig::new(PACK);
    let (source, target) = rig.pair("Unit");
    rig.aim(source, "Bolt", target).unwrap();
    rig.advance(1.0);
    rig.world.despawn(source).unwrap();
    let recycled = rig.spawn("Unit");
    rig.set(recycled, "Power", 1.0);
    rig.advance(3.0);
    assert_eq!(rig.value(target, "Health"), 60.0);
}

#[test]
fn attaching_and_detaching_leave_the_hosts_components() {
    let mut rig = Rig::new(PACK);
    let (goblin, target) = (rig.world.spawn((Transform(1.0),)), rig.spawn("Unit"));
    rig.refused(Code::InvalidEntity, |rig| detach(rig, goblin));
    attach(&mut rig, goblin, "Unit").unwrap();
    rig.refused(Code::AlreadyAttached, |rig| attach(rig, goblin, "Unit"));
    rig.apply(goblin, "Hit").unwrap();
    rig.aim(goblin, "Bolt", target).unwrap();

    detach(&mut rig, goblin).unwrap();
    assert_eq!(rig.endings(), [(goblin, Ending::Interrupted)]);
    assert_eq!(rig.world.entity(goblin).unwrap().len(), 1);
    rig.refused(Code::InvalidEntity, |rig| rig.apply(goblin, "Hit"));

    attach(&mut rig, goblin, "Unit").unwrap();
    assert_eq!(rig.value(goblin, "Health"), 100.0);
    assert_eq!(*rig.world.get::<&Transform>(goblin).unwrap(), Transform(1.0));
}

#[test]
fn a_refused_spawn_or_attach_leaves_nothing_and_uses_no_id() {
    let (mut rig, mut twin) = (Rig::new(PACK), Rig::new(PACK));
    let goblin = rig.world.spawn((Transform(1.0),));
    let refusal = rig.refused(Code::NotFinite, |rig| attach(rig, goblin, "Flawed"));
    assert_eq!(refusal.index, Some(1));
    rig.refused(Code::NotFinite, |rig| {
        let (flawed, arena) = (Spawn::of(rig.id("Flawed")), &mut **rig);
        arena.runtime.spawn(&mut arena.world, flawed)
    });
    assert_eq!((rig.world.len(), rig.world.entity(goblin).unwrap().len()), (1, 1));
    for rig in [&mut rig, &mut twin] {
        rig.spawn("Unit");
    }
    assert_eq!(rig.hash(), twin.hash());
}

#[test]
fn a_placed_id_names_one_entity_at_a_time() {
    let mut rig = Rig::new(PACK);
    let guard = Spawn::of(rig.id("Unit")).id(StableId::from_path("Keep/Guard"));
    let first = rig.spawn_as(guard);
    rig.refused(Code::DuplicateId, |rig| {
        let arena = &mut **rig;
        arena.runtime.spawn(&mut arena.world, guard)
    });
    rig.world.despawn(first).unwrap();
    let second = rig.spawn_as(guard);
    rig.advance(1.0);
    assert_eq!(rig.runtime.find(&rig.world, StableId::from_path("Keep/Guard")), Some(second));
}

#[test]
fn positions_follow_the_hosts_transforms() {
    let mut rig = Rig::new(PACK);
    let [mover, broken, still] = [(); 3].map(|()| rig.spawn("Unit"));
    rig.world.spawn((Transform(f32::NAN),));
    rig.world.insert_one(mover, Transform(50.0)).unwrap();
    sync(&mut rig).unwrap();
    assert_eq!((nearby(&rig, 0.0), nearby(&rig, 50.0)), (vec![broken, still], vec![mover]));
    rig.refused(Code::OutOfRange, |rig| rig.aim(mover, "Bolt", still));

    rig.world.insert_one(broken, Transform(f32::INFINITY)).unwrap();
    rig.world.insert_one(mover, Transform(1.0)).unwrap();
    assert_eq!(sync(&mut rig).unwrap_err().code, Code::NotFinite);
    assert_eq!(nearby(&rig, 0.0), [broken, still, mover]);
}

#[test]
fn reads_work_from_other_threads_inside_the_hosts_own_query() {
    let mut rig = Rig::new(PACK);
    let units = [(); 4].map(|()| rig.spawn("Unit"));
    for unit in units {
        rig.world.insert_one(unit, Transform(0.0)).unwrap();
    }
    let (view, health) = (rig.runtime.view(&rig.world), rig.id("Health"));
    let mut query = rig.world.query::<(Entity, &mut Transform)>();
    std::thread::scope(|scope| {
        for (unit, transform) in query.iter() {
            let view = &view;
            scope
                .spawn(move || transform.0 = view.get(unit).unwrap().value(health).unwrap() as f32);
        }
    });
    assert_eq!(query.iter().map(|(_, transform)| transform.0).sum::<f32>(), 400.0);
}

#[test]
fn an_entity_moved_to_another_world_stops_steps_until_it_is_dropped() {
    let mut rig = Rig::new(PACK);
    let ((moved, _), mut limbo) = (rig.pair("Unit"), abilium::hecs::World::new());
    limbo.spawn(rig.world.take(moved).unwrap());
    rig.refused(Code::WrongWorld, |rig| {
        let arena = &mut **rig;
        arena.runtime.step(&mut arena.world, abilium::Time::ZERO)
    });
    drop(limbo);
    rig.advance(1.0);
    assert_eq!(nearby(&rig, 0.0).len(), 1);
}

#[test]
fn a_batch_gives_what_single_calls_give_and_goes_on_past_a_refusal() {
    let [mut single, mut batched] = [(); 2].map(|()| Rig::new(PACK));
    let spawns = |rig: &Rig| ["Unit", "Flawed", "Unit"].map(|name| Spawn::of(rig.id(name)));
    let host_entities = |rig: &mut Rig| [1.0, 2.0, 3.0].map(|x| rig.world.spawn((Transform(x),)));

    let (three, entities, arena) = (spawns(&single), host_entities(&mut single), &mut *single);
    let spawned = three.map(|spawn| arena.runtime.spawn(&mut arena.world, spawn));
    let attached =
        [0, 1, 2].map(|at| arena.runtime.attach(&mut arena.world, entities[at], three[at]));
    let hash = arena.runtime.state_hash(&arena.world);

    let (three, entities, arena) = (spawns(&batched), host_entities(&mut batched), &mut *batched);
    let batch = arena.runtime.spawn_batch(&mut arena.world, three);
    assert_eq!(batch.iter().map(|it| it.ok()).collect::<Vec<_>>(), spawned.map(Result::ok));
    let batch = arena.runtime.attach_batch(&mut arena.world, entities.into_iter().zip(three));
    let codes = |results: &[Result<(), Refusal>]| -> Vec<_> {
        results.iter().map(|it| it.err().map(|refusal| refusal.code)).collect()
    };
    assert_eq!(codes(&batch), [None, Some(Code::NotFinite), None]);
    assert_eq!((codes(&batch), arena.runtime.state_hash(&arena.world)), (codes(&attached), hash));
}
