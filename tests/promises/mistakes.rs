//! No mistake of the caller's panics. Each is refused, and changes nothing.

use abilium::hecs::{Entity, World};
use abilium::{
    Activation, Affects, Application, BuildError, CastId, Catalog, Code, Command, Damage, EffectId,
    InstanceId, Position, Queue, Refusal, RequestId, Runtime, RuntimeBuilder, Search, Spawn,
    StableId, Time,
};

use crate::arena::catalog;
use crate::rig::{Rig, repeated, seconds};

const PACK: &str = r#"
damage_types.Fire = {}
effects.Hit.damage = "param.Level"
effects.Buff = { duration = "param.Level", period = "param.Level", pulse.damage = 0, stacking = { max = 9, duration = "pandemic" } }
abilities.Bolt = { parameters.Level = 1, target = ["Hit"] }
abilities.Throw = { parameters.Level = 1, deliver = "host", area.radius = 1, target = ["Hit"] }
abilities.Slow = { cast = "param.Level", cooldown = "param.Level", group = { name = "Global", cooldown = "param.Level" }, channel = { duration = "param.Level", period = "param.Level" } }
templates.Unit.abilities = ["Bolt", "Throw", "Slow"]
templates.Ticker.regen = [{ attribute = "Count", amount = 1, every = 0.001 }]
"#;

/// Runs a change directly and then queued, and expects the same refusal of both.
macro_rules! refused_both_ways {
    ($rig:ident, $code:expr, $($method:ident($($argument:expr),*),)*) => {$(
        $rig.refused($code, |rig| rig.edit().$method($($argument),*));
        let (before, request) = ($rig.hash(), $rig.push(Command::$method($($argument),*)));
        $rig.advance(0.0);
        assert_eq!($rig.completions(), [(request, Some($code))], stringify!($method));
        assert_eq!($rig.hash(), before);
    )*};
}

fn search(rig: &mut Rig, search: Search) -> Result<(), Refusal> {
    rig.runtime.view(&rig.world).search(&search, &mut Vec::new())
}

fn spawn(rig: &mut Rig, spawn: Spawn) -> Result<Entity, Refusal> {
    let arena = &mut **rig;
    arena.runtime.spawn(&mut arena.world, spawn)
}

#[test]
fn handles_that_are_stale_recycled_or_not_the_runtimes() {
    let mut rig = Rig::new(PACK);
    let [unit, recycled, stale] = [(); 3].map(|()| rig.spawn("Unit"));
    rig.world.despawn(recycled).unwrap();
    rig.spawn("Unit");
    let (scenery, reserved) = (rig.world.spawn(("rock",)), rig.world.reserve_entity());
    rig.world.despawn(stale).unwrap();
    let (mana, tag, bolt) = (rig.id("Mana"), rig.id("State"), rig.id("Bolt"));
    let hit: EffectId = rig.id("Hit");
    rig.activate(unit, "Throw").unwrap();
    let payload = rig.runtime.drain_payloads().next().unwrap();
    for bad in [stale, recycled, scenery, reserved, Entity::DANGLING] {
        refused_both_ways! { rig, Code::InvalidEntity,
            set_base(bad, mana, 1.0),
            add_to_base(bad, mana, 1.0),
            add_tag(bad, tag),
            remove_tag(bad, tag),
            set_position(bad, Position::ORIGIN),
            set_team(bad, abilium::Team::NONE),
            apply(bad, hit),
            apply(unit, Application::of(hit).by(bad)),
            remove_effect(bad, hit),
            remove_instance(bad, InstanceId::from_bits(1)),
            damage(bad, 1.0),
            damage(unit, Damage::of(1.0).by(bad)),
            kill(bad, None),
            kill(unit, Some(bad)),
            revive(bad, 1.0),
            grant(bad, bolt),
            revoke(bad, bolt),
            activate(bad, Activation::of(bolt).on(unit)),
        }
        refused_both_ways!(rig, Code::InvalidTarget, activate(unit, Activation::of(bolt).on(bad)),);
        rig.refused(Code::InvalidTarget, |rig| rig.edit().land(&payload, bad));
        rig.refused(Code::InvalidEntity, |rig| rig.edit().cancel(bad));
        rig.refused(Code::InvalidEntity, |rig| rig.edit().get(bad).map(drop));
        let around = Search::radius(Position::ORIGIN, 1.0).seen_by(bad, Affects::Any);
        rig.refused(Code::InvalidEntity, |rig| search(rig, around));
    }
}

#[test]
fn made_up_handles() {
    let mut rig = Rig::new(PACK);
    let unit = rig.spawn("Unit");
    let level = rig.id("Level");
    let (buff, slow) = (Application::of(rig.id("Buff")), rig.activation("Slow"));
    let instance = rig.edit().apply(unit, buff.with(level, 9.0)).unwrap().unwrap().to_bits();
    let cast = rig.edit().activate(unit, slow.with(level, 9.0)).unwrap().cast().unwrap().to_bits();
    for noise in [1 << 16, 1 << 32, u64::MAX] {
        let instance = InstanceId::from_bits(instance ^ noise);
        refused_both_ways!(rig, Code::NotActive, remove_instance(unit, instance),);
        assert_eq!(rig.read(unit, |unit| unit.parameter(instance, level)), None);
        let request = rig.push(Command::cancel(unit, Some(CastId::from_bits(cast ^ noise))));
        rig.advance(0.0);
        assert_eq!(rig.completions(), [(request, Some(Code::NotBusy))]);
        assert_eq!(rig.runtime.commands().ticket(RequestId::from_bits(noise)), None);
        assert_eq!(rig.runtime.find(&rig.world, StableId::from_bits(noise)), None);
    }
    let drawn = Spawn::of(rig.id("Unit")).id(StableId::from_bits(u64::MAX));
    rig.refused(Code::OutOfBounds, |rig| spawn(rig, drawn));
}

/// Forty definitions of each kind, so that ids lie both within and beyond the other's tables.
fn foreign() -> Catalog {
    let each = "attributes.N#.domain = 'combat'\ndamage_types.N# = {}\neffects.N#.duration = 1\n\
        templates.N# = {}\nabilities.N# = { parameters.N# = 1, group = { name = 'N#', cooldown = 1 } }\n";
    catalog(&format!("tags = [{}]\n{}", repeated("'N#',", 10..42), repeated(each, 10..42)))
}

#[test]
fn ids_of_another_catalog() {
    let (mut rig, other) = (Rig::new(PACK), foreign());
    let (unit, target) = rig.pair("Unit");
    let (hit, bolt) = (Application::of(rig.id("Hit")), rig.activation("Bolt").on(target));
    for name in ["N10", "N41"] {
        let (attribute, tag) = (other.attribute(name).unwrap(), other.tag(name).unwrap());
        let (effect, ability) = (other.effect(name).unwrap(), other.ability(name).unwrap());
        let parameter = other.parameter(name).unwrap();
        refused_both_ways! { rig, Code::ForeignId,
            set_base(unit, attribute, 1.0),
            add_to_base(unit, attribute, 1.0),
            add_tag(unit, tag),
            remove_tag(unit, tag),
            apply(unit, effect),
            apply(unit, hit.clone().with(parameter, 1.0)),
            remove_effect(unit, effect),
            damage(unit, Damage::of(1.0).typed(other.damage_type(name).unwrap())),
            grant(unit, ability),
            revoke(unit, ability),
            activate(unit, ability),
            activate(unit, bolt.clone().with(parameter, 1.0)),
        }
        rig.refused(Code::ForeignId, |rig| spawn(rig, other.template(name).unwrap().into()));
        rig.refused(Code::ForeignId, |rig| {
            search(rig, Search::radius(Position::ORIGIN, 1.0).with_tag(tag))
        });
        rig.read(unit, |unit| {
            assert_eq!(
                (unit.value(attribute), unit.base(attribute), unit.grant(ability)),
                (None, None, None)
            );
            assert_eq!(
                (unit.has_tag(tag), unit.tag_count(tag), unit.stacks(effect)),
                (false, 0, 0)
            );
            assert_eq!(
                [unit.remaining(effect), unit.group_cooldown(other.group(name).unwrap())],
                [Time::ZERO; 2]
            );
        });
        let catalog = rig.runtime.catalog();
        assert!(catalog.name(effect).is_none() && catalog.meta(effect).is_none());
        assert!(catalog.ability_info(ability).is_none() && catalog.let_names(effect).len() == 0);
    }
}

#[test]
fn numbers_that_are_not_finite() {
    let mut rig = Rig::new(PACK);
    let [unit, target, dead] = [(); 3].map(|()| rig.spawn("Unit"));
    rig.edit().kill(dead, None).unwrap();
    rig.activate(unit, "Throw").unwrap();
    let payload = rig.runtime.drain_payloads().next().unwrap();
    let (mana, level) = (rig.id("Mana"), rig.id("Level"));
    let (hit, bolt) = (Application::of(rig.id("Hit")), rig.activation("Bolt").on(target));
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let nowhere = Position::new(0.0, bad as f32, 0.0);
        refused_both_ways! { rig, Code::NotFinite,
            set_base(unit, mana, bad),
            add_to_base(unit, mana, bad),
            damage(unit, bad),
            revive(dead, bad),
            set_position(unit, nowhere),
            apply(unit, hit.clone().with(level, bad)),
            apply(unit, hit.clone().with(level, 1.0).at(nowhere)),
            activate(unit, bolt.clone().with(level, bad)),
            activate(unit, bolt.clone().at(nowhere)),
        }
        rig.refused(Code::NotFinite, |rig| rig.edit().land(&payload, nowhere));
        rig.refused(Code::NotFinite, |rig| spawn(rig, Spawn::of(rig.id("Unit")).at(nowhere)));
        rig.refused(Code::NotFinite, |rig| {
            search(rig, Search::segment(Position::ORIGIN, nowhere, 1.0))
        });
    }
    rig.refused(Code::NotFinite, |rig| search(rig, Search::radius(Position::ORIGIN, f64::NAN)));
    rig.refused(Code::OutOfBounds, |rig| search(rig, Search::radius(Position::ORIGIN, -1.0)));
}

#[test]
fn time_that_is_negative_or_past_a_hundred_years() {
    let mut rig = Rig::new(PACK);
    let ticker = rig.spawn("Ticker");
    rig.runtime.unsubscribe(abilium::EventKind::ALL);
    rig.advance(1.0);
    let request = rig.runtime.commands().request(Command::damage(ticker, 1.0)).unwrap();
    let extremes =
        [-1, i64::MIN, i64::MAX - 1, i64::MAX, Time::LONGEST.ticks()].map(Time::from_ticks);
    for elapsed in extremes.into_iter().chain([f64::NAN, -1e300, 1e300].map(seconds)) {
        rig.refused(Code::InvalidDuration, |rig| {
            let arena = &mut **rig;
            arena.runtime.step(&mut arena.world, elapsed)
        });
    }
    assert_eq!((rig.runtime.now(), rig.runtime.steps()), (seconds(1.0), 1));
    assert_eq!(rig.runtime.commands().ticket(request), Some(abilium::Ticket::Pending));

    let arena = &mut *rig;
    arena.runtime.step(&mut arena.world, Time::LONGEST - seconds(1.0)).unwrap();
    assert_eq!(rig.value(ticker, "Count"), 1000.0 + 4096.0);
}

#[test]
fn huge_durations_are_cut_to_a_hundred_years_even_at_the_end_of_time() {
    let mut rig = Rig::with(PACK, |builder| builder.start_time(Time::LONGEST - seconds(1.0)));
    let (unit, level, buff) = (rig.spawn("Unit"), rig.id("Level"), rig.id("Buff"));
    let huge = Application::of(buff).with(level, f64::MAX);
    (0..3).for_each(|_| _ = rig.edit().apply(unit, huge.clone()).unwrap());
    let slow = rig.activation("Slow").with(level, f64::MAX);
    rig.edit().activate(unit, slow).unwrap();
    rig.advance(1.0);
    let left = rig.read(unit, |unit| [unit.remaining(buff), unit.casting().unwrap().remaining]);
    assert_eq!(left, [Time::LONGEST - seconds(1.0); 2]);
    for short in [0.0, -1.0, 1e-300, f64::MIN] {
        rig.refused(Code::InvalidDuration, |rig| {
            rig.edit().apply(unit, huge.clone().with(level, short))
        });
    }
}

#[test]
fn options_that_are_out_of_range() {
    let options: [fn(RuntimeBuilder) -> RuntimeBuilder; 7] = [
        |builder| builder.start_time(seconds(-1.0)),
        |builder| builder.start_time(Time::FOREVER),
        |builder| builder.instant_budget(0),
        |builder| builder.cell_size(0.0),
        |builder| builder.cell_size(f64::NAN),
        |builder| builder.cell_size(f64::INFINITY),
        |builder| builder.queue_budget(Queue::Life, 0),
    ];
    for option in options {
        let built = option(Runtime::builder(catalog(""))).build();
        assert!(matches!(built, Err(BuildError::InvalidOption(_))));
    }
}

/// Nothing that `runtime` is asked to do to a world that is not its own may work.
fn expect_shut_out(runtime: &mut Runtime, world: &mut World, entity: Entity) {
    let template = runtime.catalog().template("Unit").unwrap();
    let blank = world.spawn(());
    let codes = [
        runtime.step(world, seconds(1.0)),
        runtime.spawn(world, template).map(drop),
        runtime.attach(world, blank, template),
        runtime.sync_positions(world, |at: &Position| *at),
    ];
    assert_eq!(
        codes.map(|outcome| outcome.map_err(|refusal| refusal.code)),
        [Err(Code::WrongWorld); 4]
    );
    assert_eq!(runtime.edit(world).damage(entity, 1.0).unwrap_err().code, Code::InvalidEntity);
    assert_eq!(runtime.detach(world, entity).unwrap_err().code, Code::InvalidEntity);
    assert_eq!(runtime.find(world, StableId::from_bits(1 << 63)), None);
    let (view, mut found) = (runtime.view(world), Vec::new());
    view.search(&Search::radius(Position::ORIGIN, 1.0), &mut found).unwrap();
    assert_eq!((view.iter().count(), found.len(), runtime.now()), (0, 0, Time::ZERO));
}

#[test]
fn a_second_runtime_or_the_wrong_world() {
    let (mut ours, mut theirs, mut idle) = (Rig::new(PACK), Rig::new(PACK), Rig::new(PACK));
    let unit = ours.spawn("Unit");
    assert_eq!(theirs.spawn("Unit"), unit, "the handles are alike");
    ours.untouched_by(|ours| {
        expect_shut_out(&mut idle.runtime, &mut ours.world, unit);
        expect_shut_out(&mut theirs.runtime, &mut ours.world, unit);
        expect_shut_out(&mut ours.runtime, &mut World::new(), unit);
    });
    ours.advance(1.0);
    theirs.advance(1.0);
}

#[test]
fn the_world_the_runtime_and_a_queue_handle_can_be_dropped_in_any_order() {
    let (mut rig, catalog) = (Rig::new(PACK), catalog(""));
    let unit = rig.spawn("Unit");
    let commands = rig.runtime.commands();
    rig.world = World::new();
    rig.advance(1.0);
    rig.spawn("Unit");
    rig.runtime = Runtime::new(catalog).unwrap();
    rig.world.clear();
    rig.advance(1.0);
    // Nothing could ever complete it.
    assert_eq!(commands.push(Command::kill(unit, None)).unwrap_err().code, Code::QueueFull);
}
