//! What allocates and what does not. It is a binary of its own, because it replaces the allocator.

use std::hint::black_box;

use abilium::hecs::{Entity, World};
use abilium::{
    Activation, Affects, Application, Catalog, Command, EventKind, Position, Queue, Runtime,
    Search, Spawn, Team, Time,
};
use allocation_counter::measure;

const PACK: &str = r#"
tags = ["State.Burning", "State.Still", "Kind.Fire"]
death.health = "Health"
damage_types.Fire.taken = "amount * 100 / (100 + target.Power)"

[attributes]
Health = { default = 1e6, min = 0, max = "MaxHealth" }
MaxHealth = { formula = "1e6 + Power" }
Mana = { default = 100, min = 0, max = 100 }
Power = { domain = "combat", default = 10 }

[effects]
Hit = { damage = "random(1, 2) * param.Level", damage_type = "Fire" }
Sting.damage = "param.amount / 10"
Burn = { duration = 1, period = 0.25, pulse.damage = "source.Power * param.Level", tags = ["Kind.Fire"], grant_tags = ["State.Burning"] }
Glare = { duration = 1, period = 0.25, pulse.damage = "source.Power", pulse_inputs = "live" }
Rage = { duration = 0.75, stacking.max = 3, paused_by = ["State.Burning"], modifiers = [{ attribute = "Power", percent = 5 }] }
Cheer = { duration = 0.5, stacking.max = 1, modifiers = [{ attribute = "Power", add = 1 }] }
Thorns = { duration = inf, triggers = [{ on = "damaged", apply = "Sting", to = "other" }] }
Banner = { duration = inf, period = 1, aura = { radius = 50, affects = "allies", apply = "Cheer" } }

[abilities]
Jab = { parameters.Level = 1, costs.Mana = 1, charges = { max = 2, recovery = 0.1 }, self = ["Rage"], target = ["Hit", "Burn", "Glare"] }
Beam = { parameters.Level = 1, cast = 0.25, group = { name = "Global", cooldown = 0.1 }, channel = { duration = 0.25, period = 0.25, target = ["Hit"] } }
Nova = { parameters.Level = 1, area = { radius = 50, max_targets = 48 }, target = ["Hit", "Cheer"] }

[templates]
Unit = { abilities = ["Jab", "Beam", "Nova"], effects = ["Thorns"], regen = [{ attribute = "Mana", amount = 1, every = 0.25 }] }
"#;

/// Squads stand far apart, so that a squad's work does not depend on how many there are.
const SQUAD: usize = 50;

struct Scene {
    catalog: Catalog,
    runtime: Runtime,
    world: World,
    units: Vec<Entity>,
    found: Vec<Entity>,
}

impl Scene {
    /// The counter sees only this thread, so all work is kept on it.
    fn new(squads: usize) -> Self {
        let catalog = Catalog::from_toml(PACK).unwrap_or_else(|error| panic!("{error}"));
        let builder = Runtime::builder(catalog.clone()).single_threaded();
        let builder =
            Queue::ALL.iter().fold(builder, |all, queue| all.queue_capacity(*queue, 1000));
        let mut runtime = builder.ticket_capacity(squads * SQUAD).build().unwrap();
        let mut world = World::new();
        runtime.subscribe(EventKind::ALL);
        let unit = Spawn::of(catalog.template("Unit").unwrap()).team(Team::named("Red"));
        let units: Vec<_> = (0..squads * SQUAD)
            .map(|number| runtime.spawn(&mut world, unit.at(place(number, 0.0))).unwrap())
            .collect();
        for leader in units.iter().step_by(SQUAD) {
            runtime.edit(&mut world).apply(*leader, catalog.effect("Banner").unwrap()).unwrap();
        }
        Self { catalog, runtime, world, units, found: Vec::with_capacity(256) }
    }

    /// Makes ready a second of play, in four frames, which returns how many events it gave.
    fn second(&mut self) -> impl FnMut() -> usize {
        let Self { catalog, runtime, world, units, found } = self;
        let [jab, beam, nova] = ["Jab", "Beam", "Nova"].map(|name| catalog.ability(name).unwrap());
        let (level, commands) = (catalog.parameter("Level").unwrap(), runtime.commands());
        let hit = Application::of(catalog.effect("Hit").unwrap()).with(level, 1.0);
        move || {
            let mut events = 0;
            for frame in 0..4 {
                let mut edit = runtime.edit(world);
                for (number, &unit) in units.iter().enumerate() {
                    let other = units[number ^ 1];
                    edit.set_position(unit, place(number, frame as f32 * 5.0)).unwrap();
                    let near = Search::radius(place(number, 0.0), 50.0).seen_by(unit, Affects::Any);
                    edit.view()
                        .search(&near.limit(if number % SQUAD == 0 { 256 } else { 1 }), found)
                        .unwrap();
                    match (frame, number % SQUAD) {
                        (0, _) => {
                            _ = commands
                                .request(Command::activate(unit, Activation::of(beam).on(other)))
                                .unwrap()
                        }
                        (1, _) => _ = edit.apply(unit, hit.clone().by(other)).unwrap(),
                        (3, 0) => _ = commands.push(Command::activate(unit, nova)).unwrap(),
                        (3, _) => {
                            _ = edit
                                .activate(unit, Activation::of(jab).on(other).with(level, 2.0))
                                .unwrap()
                        }
                        _ => {}
                    }
                }
                drop(edit);
                runtime.step(world, Time::frame(4)).unwrap();
                events += runtime.drain_events().len();
            }
            events
        }
    }
}

fn place(number: usize, y: f32) -> Position {
    Position::new((number / SQUAD * 1000 + number % SQUAD / 2) as f32, y, 0.0)
}

#[test]
fn the_single_reads_allocate_nothing() {
    let mut scene = Scene::new(1);
    scene.second()();
    let Scene { catalog, runtime, world, units, found } = &mut scene;
    let (health, burning) = (catalog.attribute("Health").unwrap(), catalog.tag("State").unwrap());
    let (burn, global) = (catalog.effect("Burn").unwrap(), catalog.group("Global").unwrap());
    let (beam, level) = (catalog.ability("Beam").unwrap(), catalog.parameter("Level").unwrap());
    let (unit, aimed) = (units[2], Activation::of(beam).on(units[3]).with(level, 2.0));
    runtime.edit(world).activate(unit, aimed.clone()).unwrap();
    let view = runtime.view(world);
    let counted = measure(|| {
        let unit = view.find(view.get(unit).unwrap().id()).unwrap();
        assert!(unit.has_tag(burning) && unit.stacks(burn) > 0 && unit.casting().is_some());
        assert!(unit.effects().any(|held| unit.parameter(held.instance, level).is_some()));
        assert_eq!((unit.grants().count(), view.iter().count()), (3, SQUAD));
        black_box((
            unit.value(health),
            unit.base(health),
            unit.tag_count(burning),
            unit.remaining(burn),
        ));
        black_box((
            unit.grant(beam),
            unit.group_cooldown(global),
            unit.activity(),
            unit.position(),
        ));
        view.can_activate(unit.entity(), aimed.clone()).unwrap_err();
        view.can_activate(units[4], aimed.clone()).unwrap();
        view.search(&Search::radius(Position::ORIGIN, 100.0).limit(256), found).unwrap();
        assert_eq!(found.len(), SQUAD);
    });
    assert_eq!(counted.count_total, 0);
    let inspecting = measure(|| _ = black_box(view.get(unit).unwrap().inspect()));
    assert!(inspecting.count_total > 0, "the counter is not counting");
}

#[test]
fn a_steady_frames_allocations_do_not_grow_with_entities_or_events() {
    let [(few_events, few), (many_events, many)] = [1, 6].map(|squads| {
        let mut scene = Scene::new(squads);
        let (mut second, mut events) = (scene.second(), 0);
        (0..8).for_each(|_| _ = second());
        let counted = measure(|| events = second());
        assert_eq!(counted.bytes_current, 0, "a steady second kept memory");
        (events, counted.count_total)
    });
    assert!(few_events > 1000 && many_events >= 5 * few_events, "{few_events}, {many_events}");
    assert_eq!(many, few);
    // What is left is the opening of the world: for each of four edits and four steps.
    assert!(few <= 32, "{few}");
}

#[test]
fn a_flood_takes_no_more_memory_than_the_queues_capacity() {
    let mut scene = Scene::new(1);
    let Scene { catalog, runtime, world, units, .. } = &mut scene;
    runtime.unsubscribe(EventKind::ALL);
    let (unit, commands) = (units[0], runtime.commands());
    let each_queue = [
        Command::set_base(unit, catalog.attribute("Mana").unwrap(), 1.0),
        Command::apply(unit, catalog.effect("Hit").unwrap()),
        Command::apply(unit, catalog.effect("Cheer").unwrap()),
        Command::damage(unit, 0.0),
        Command::revive(unit, 1.0),
        Command::cancel(unit, None),
    ];
    let mut flood = |times: usize| {
        for command in each_queue.iter().cycle().take(times * each_queue.len()) {
            if let Ok(request) = commands.request(command.clone()) {
                commands
                    .cancel_ticket(request)
                    .and_then(|()| commands.forget_ticket(request))
                    .unwrap();
            }
            _ = commands.push(command.clone());
        }
        runtime.step(world, Time::ZERO).unwrap();
    };
    (0..4).for_each(|_| flood(1000));
    let counted = measure(|| (0..4).for_each(|_| flood(5000)));
    assert!(counted.bytes_max < 4096, "{counted:?}");
}
