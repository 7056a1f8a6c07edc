//! Cooldowns, charges, regeneration, pulses, expiry and death come out the same, bit for bit, however
//! the time is cut into steps. The content here has no casts, triggers or live reads of others.

use abilium::hecs::Entity;
use abilium::{AbilityId, Activation, Application, EventKind, Happening, Runtime, Time};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::arena::{Arena, catalog};

const PACK: &str = r#"
tags = ["Dead", "Warded", "Sick"]

[attributes]
Health = { default = 100, min = 0, max = "MaxHealth" }
MaxHealth = { formula = "10 * Vitality", min = 1 }
Mana = { default = 30, min = 0, max = 100 }
Barrier = { default = 7, min = 0 }
Armor = { domain = "combat", default = 10 }
Vitality = { domain = "support", default = 10 }

[death]
health = "Health"
tag = "Dead"

[damage_types.Physical]
taken = "amount * 100 / (100 + target.Armor)"
absorbed_by = ["Barrier"]

[effects]
Sting = { duration = "param.Span", period = "param.Beat", pulse = { damage = 1.7 } }
Bleed = { duration = "param.Span", period = "param.Beat", pulse = { damage = "source.Armor / 7" }, paused_by = ["Warded"] }
Gamble = { duration = "param.Span", period = "param.Beat", pulse = { damage = "random(0, 9)", damage_type = "Physical" } }
Rot = { duration = "param.Span", period = "param.Beat", pulse_inputs = "live", pulse = { damage = "target.Health / 11" }, tags = ["Sick"] }
Mend = { duration = "param.Span", period = "param.Beat", pulse = { cleanse = ["Sick"], modifiers = [{ attribute = "Health", add = 2.9 }] } }
Venom = { duration = "param.Span", period = "param.Beat", pulse = { damage = 0.9 }, stacking = { max = 4, expiry = "one" } }
Ward = { duration = "param.Span", grant_tags = ["Warded"], absorb = { amount = 13 } }
Vigour = { duration = "param.Span", exclusive = { group = "Build", strength = 1 }, modifiers = [{ attribute = "Vitality", percent = 33 }] }
Wither = { duration = "param.Span", exclusive = { group = "Build", strength = 2 }, modifiers = [{ attribute = "Vitality", multiply = 0.6 }], survives_death = true }
Focus = { duration = "param.Span", period = "param.Beat", upkeep = { Mana = 6 }, modifiers = [{ attribute = "Armor", add = "Mana / 3", live = true }] }

[abilities]
Jab = { cooldown = 0.7, group = { name = "Global", cooldown = 0.3 }, costs = { Mana = 9 } }
Dash = { charges = { max = 3, recovery = 0.9 } }

[templates.Plain]
abilities = ["Jab", "Dash"]
regen = [{ attribute = "Mana", amount = 0.7, every = 0.11 }, { attribute = "Health", amount = 0.3, every = 0.25 }]

[templates.Fading]
abilities = ["Jab", "Dash"]
regen = [{ attribute = "Health", amount = "-Mana / 17", every = 0.2 }]

[templates.Still]
abilities = ["Jab", "Dash"]
"#;

const TEMPLATES: [&str; 3] = ["Plain", "Fading", "Still"];
const EFFECTS: [&str; 10] =
    ["Sting", "Bleed", "Gamble", "Rot", "Mend", "Venom", "Ward", "Vigour", "Wither", "Focus"];
/// Times are multiples of this, so that many things fall due at the same instant.
const GRAIN: Time = Time::from_millis(50);

/// Something done to one entity, and the time that then passes.
#[derive(Clone, Debug)]
struct Act {
    entity: usize,
    /// An index into [`EFFECTS`], or beyond it for an ability.
    deed: usize,
    span: i64,
    beat: i64,
    wait: i64,
}

fn acts() -> impl Strategy<Value = Vec<Act>> {
    let wait = prop_oneof![3 => Just(0), 1 => 1..60i64];
    let act = (0..TEMPLATES.len(), 0..EFFECTS.len() + 2, 1..100i64, 1..10i64, wait);
    vec(
        act.prop_map(|(entity, deed, span, beat, wait)| Act { entity, deed, span, beat, wait }),
        1..30,
    )
}

/// Step lengths: whole grains, or any number of ticks.
fn strides() -> impl Strategy<Value = Vec<Time>> {
    let ticks = (GRAIN.ticks() / 4..GRAIN.ticks() * 9).prop_map(Time::from_ticks);
    vec(prop_oneof![ticks, (1..4i64).prop_map(|grains| GRAIN.times(grains))], 1..5)
}

struct Run {
    arena: Arena,
    entities: [Entity; 3],
}

impl Run {
    fn new(runtime: Runtime, kinds: &[EventKind]) -> Self {
        let mut arena = Arena::of(runtime);
        arena.runtime.subscribe(kinds);
        Self { entities: TEMPLATES.map(|template| arena.spawn(template)), arena }
    }

    /// Returns whether the deed was accepted.
    fn perform(&mut self, act: &Act) -> bool {
        let (arena, entity) = (&mut self.arena, self.entities[act.entity]);
        let Some(effect) = EFFECTS.get(act.deed) else {
            let ability: AbilityId = arena.id(["Jab", "Dash"][act.deed - EFFECTS.len()]);
            return arena.edit().activate(entity, Activation::of(ability)).is_ok();
        };
        let application = Application::of(arena.id(effect))
            .by(self.entities[(act.entity + 1) % 3])
            .with(arena.id("Span"), GRAIN.times(act.span).seconds())
            .with(arena.id("Beat"), GRAIN.times(act.beat).seconds());
        arena.edit().apply(entity, application).is_ok()
    }

    /// Lets the time pass in steps of these lengths, and pays any backlog.
    fn wait(&mut self, mut left: Time, strides: &[Time]) {
        let Arena { runtime, world } = &mut self.arena;
        for stride in strides.iter().cycle() {
            if left <= Time::ZERO && !runtime.view(world).iter().any(|unit| unit.is_backlogged()) {
                break;
            }
            runtime.step(world, left.clamp(Time::ZERO, *stride)).unwrap();
            left -= *stride;
        }
        assert_eq!(runtime.check_invariants(world), Ok(()));
    }

    /// Each entity's events, in order.
    fn story(&mut self) -> Vec<(Entity, Time, Happening)> {
        let events = self.arena.runtime.drain_events();
        let mut story: Vec<_> =
            events.map(|event| (event.entity, event.time, event.what)).collect();
        story.sort_by_key(|(entity, ..)| *entity);
        story
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 96,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    /// The run without events takes the quick paths, and the one with a tiny budget has backlog.
    #[test]
    fn step_size_changes_nothing(acts in acts(), strides in strides(), budget in 1..4u32) {
        let catalog = catalog(PACK);
        let builder = || Runtime::builder(catalog.clone()).single_threaded();
        let mut whole = Run::new(builder().build().unwrap(), EventKind::ALL);
        let mut cut = Run::new(builder().build().unwrap(), EventKind::ALL);
        let mut quiet = Run::new(builder().build().unwrap(), &[]);
        let mut behind = Run::new(builder().instant_budget(budget).build().unwrap(), EventKind::ALL);
        let last = Act { wait: 200, ..acts[0].clone() };
        for act in acts.iter().chain([&last]) {
            let (accepted, wait) = (whole.perform(act), GRAIN.times(act.wait));
            whole.wait(wait, &[Time::LONGEST]);
            for run in [&mut cut, &mut quiet, &mut behind] {
                prop_assert_eq!(run.perform(act), accepted);
                run.wait(wait, &strides);
                prop_assert_eq!(run.arena.hash(), whole.arena.hash());
            }
            let story = whole.story();
            prop_assert_eq!(&cut.story(), &story);
            prop_assert_eq!(&behind.story(), &story);
        }
    }
}
