//! A restored entity has the same future as the one that was saved.

use abilium::hecs::Entity;
use abilium::{
    Activation, Application, Code, Damage, Event, Happening, Position, Restore, Snapshot,
    StateName, Team, Time,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::stage::{PACK, Stage, seconds};

const EFFECTS: &[&str] =
    &["Burning", "Might", "Bulwark", "Barrier", "Boots", "Thorns", "Mending", "Frenzy", "Hurry"];
const ABILITIES: &[&str] = &["Blink", "Dash", "Prayer", "Volley", "Drain", "Drain"];
const TAGS: &[&str] = &["State.Warded", "State.Stunned", "Mark.Blessed"];

#[derive(Clone, Copy, Debug)]
struct Move {
    verb: u8,
    choice: usize,
    by_rival: bool,
}

fn moves(most: usize) -> impl Strategy<Value = Vec<Move>> {
    let one = (0..16u8, 0..90usize, prop::bool::weighted(0.2));
    prop::collection::vec(
        one.prop_map(|(verb, choice, by_rival)| Move { verb, choice, by_rival }),
        1..most,
    )
}

/// Two heroes, with so small a budget that a long step leaves a backlog.
fn duel(start: Time, seed: u64) -> Stage {
    let mut stage = Stage::with(PACK, |it| it.instant_budget(3).start_time(start).seed(seed));
    let peasant = stage.foe;
    stage.world.despawn(peasant).unwrap();
    stage.foe = stage.spawn("Hero");
    stage
}

/// Every persistent effect is its holder's own, since a snapshot drops other sources.
fn play(stage: &mut Stage, Move { verb, choice, by_rival }: Move) -> Option<Code> {
    let (actor, other) = if by_rival { (stage.foe, stage.hero) } else { (stage.hero, stage.foe) };
    let pick = |names: &[&'static str]| names[choice % names.len()];
    let (power, amount) = (stage.id("Power"), (choice % 7) as f64);
    let point = Position::new(amount as f32, 0.0, 1.0);
    let application = Application::of(stage.id(pick(EFFECTS))).with(power, amount).at(point);
    let activation = Activation::of(stage.id(pick(ABILITIES))).with(power, amount);
    let (tag, title) = (stage.id(pick(TAGS)), stage.id("Hero.Title"));
    if verb < 4 {
        stage.advance(choice as f64 / if verb == 0 { 20.0 } else { 100.0 });
        return None;
    }
    let mut edit = stage.edit();
    let outcome = match verb {
        4..=7 => edit.apply(actor, application).map(drop),
        8 | 9 => edit.activate(actor, activation.on(other)).map(drop),
        10 => edit.activate(actor, activation.at(point).on_each([other, actor])).map(drop),
        11 => edit.remove_tag(actor, tag).or_else(|_| edit.add_tag(actor, tag)),
        12 | 13 => edit.damage(actor, Damage::of(amount * amount * 2.0).by(other)),
        14 => edit.revive(actor, 50.0).or_else(|_| edit.set_team(actor, Team::named(pick(TAGS)))),
        _ => edit.set_state(actor, title, StateName::new(pick(EFFECTS)).unwrap(), None).map(drop),
    };
    outcome.err().map(|refusal| refusal.code)
}

/// What has happened, without the clock's reading or any handle.
fn history(stage: &mut Stage) -> Vec<(Time, bool, &'static str)> {
    let (now, hero) = (stage.runtime.now(), stage.hero);
    let told = |event: Event| (event.time - now, event.entity == hero, event.what.kind().name());
    stage.runtime.drain_events().map(told).collect()
}

fn carry_over(from: &Stage, to: &mut Stage) {
    let key = |entity: Entity| Some(if entity == from.hero { "hero" } else { "foe" }.to_owned());
    let (view, hero, foe) = (from.runtime.view(&from.world), to.hero, to.foe);
    for (old, new) in [(from.hero, hero), (from.foe, foe)] {
        let bytes = view.snapshot_with_keys(old, key).unwrap().to_bytes();
        let restore = Restore::of(Snapshot::from_bytes(&bytes).unwrap());
        to.edit().restore(new, restore.bind("hero", hero).bind("foe", foe)).unwrap();
    }
}

#[test]
fn a_run_restored_under_another_clock_stays_equal_at_every_step() {
    let config = Config { cases: 400, failure_persistence: None, ..Config::default() };
    let rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let clocks = prop_oneof![Just(0), 1..1i64 << 50];
    let (backlogged, casting, dead) = Default::default();
    let count =
        |counter: &std::cell::Cell<u32>, is: bool| counter.set(counter.get() + u32::from(is));
    let cases = (moves(40), moves(6), moves(25), clocks);
    let outcome =
        TestRunner::new_with_rng(config, rng).run(&cases, |(past, other, future, clock)| {
            let (mut first, mut second) = (duel(seconds(3.0), 1), duel(Time::from_ticks(clock), 2));
            past.into_iter().for_each(|it| _ = play(&mut first, it));
            other.into_iter().for_each(|it| _ = play(&mut second, it));
            count(&backlogged, first.read(|hero| hero.is_backlogged()));
            count(&casting, first.read(|hero| hero.casting().is_some()));
            count(&dead, first.read(|hero| hero.is_dead()));
            carry_over(&first, &mut second);
            history(&mut first);
            history(&mut second);
            prop_assert_eq!(first.hash(), second.hash());
            prop_assert_eq!(first.snapshot(), second.snapshot());
            for next in future {
                second.runtime.check_invariants(&second.world).unwrap();
                prop_assert_eq!(play(&mut first, next), play(&mut second, next));
                prop_assert_eq!(history(&mut first), history(&mut second));
                prop_assert_eq!(first.hash(), second.hash());
            }
            Ok(())
        });
    outcome.unwrap();
    let seen = [backlogged.get(), casting.get(), dead.get()];
    assert!(seen.iter().all(|count| *count >= 10), "the cases are too tame: {seen:?}");
}

#[test]
fn a_backlog_from_before_the_new_clock_began_is_paid_the_same() {
    let [mut first, mut second] = [50.0, 0.0].map(|start| duel(seconds(start), 1));
    ["Boots", "Hurry", "Mending", "Thorns"].into_iter().for_each(|effect| first.apply(effect));
    ["Dash", "Drain"].into_iter().for_each(|ability| first.activate(ability));
    first.advance(0.5);
    first.advance(5.0);
    carry_over(&first, &mut second);
    assert!(second.read(|hero| hero.is_backlogged()));
    while first.read(|hero| hero.is_backlogged()) {
        assert_eq!((first.hash(), first.snapshot()), (second.hash(), second.snapshot()));
        first.advance(0.0);
        second.advance(0.0);
    }
    assert_eq!(first.hash(), second.hash());
}

#[test]
fn a_value_that_timed_work_could_not_recompute_is_kept() {
    let pack = r#"
        attributes = { Fuel = { default = 2 }, Pace = { formula = "6 / Fuel" } }
        effects.Rush = { duration = inf, modifiers = [{ attribute = "Pace", add = "1 / Fuel", live = true }] }
        templates.Peasant = {}
        templates.Hero = { effects = ["Rush"], regen = [{ attribute = "Fuel", amount = -1, every = 1 }] }
    "#;
    let (mut first, mut second) = (Stage::new(pack), Stage::new(pack));
    first.advance(2.0);
    second.restore(&first.snapshot());
    assert_eq!((second.get("Fuel"), second.get("Pace"), second.hash()), (0.0, 7.0, first.hash()));
}

#[test]
fn an_outside_source_is_dropped_and_what_it_captured_is_kept() {
    let (mut first, mut second) = (Stage::new(PACK), Stage::new(PACK));
    let (hero, vitality) = (first.hero, first.id("Vitality"));
    for source in [first.foe, first.spawn("Peasant")] {
        let burning = Application::of(first.id("Burning")).with(first.id("Power"), 0.0);
        first.edit().set_base(source, vitality, 40.0).unwrap();
        first.edit().apply(hero, burning.by(source)).unwrap();
    }
    second.restore(&first.snapshot());
    second.advance(2.0);
    assert_eq!(second.get("Health"), 90.0);
    let hits = second.runtime.drain_events().filter_map(|event| match event.what {
        Happening::Damaged { source, .. } => Some(source),
        _ => None,
    });
    assert_eq!(hits.collect::<Vec<_>>(), [None, None]);
}

#[test]
fn a_cast_on_oneself_follows_to_the_destination() {
    let (mut first, mut second) = (Stage::new(PACK), Stage::new(PACK));
    first.foe = first.hero;
    first.activate("Drain");
    second.hero = second.spawn("Hero");
    second.accepts(first.runtime.view(&first.world).snapshot(first.hero).unwrap().into());
    second.read(|hero| assert_eq!(hero.casting().unwrap().target, Some(hero.id())));
}

#[test]
fn a_cast_on_a_target_that_has_gone_fails_as_it_would_have() {
    let (mut first, mut second) = (Stage::new(PACK), Stage::new(PACK));
    first.activate("Drain");
    let foe = first.foe;
    first.world.despawn(foe).unwrap();
    second.accepts(first.runtime.view(&first.world).snapshot(first.hero).unwrap().into());
    second.advance(0.5);
    let ending = second.runtime.drain_events().find_map(|event| match event.what {
        Happening::AbilityEnded { ending: abilium::Ending::Failed(why), .. } => Some(why.code),
        _ => None,
    });
    assert_eq!((ending, second.get("Mana")), (Some(Code::InvalidTarget), 50.0));
}
