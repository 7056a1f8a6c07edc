//! A mechanic is pinned only if some golden seed goes differently without it.

use super::Recording;
use crate::content::{Ability, Effect, Follows, Pack, Response};
use crate::operation::Case;

const GOLDEN: &str = include_str!("../../tests/digests.txt");

/// `tests/digests.rs` shows that each seed has its golden digest with the mechanic.
fn assert_matters(mechanic: &str, remove: impl Fn(&mut Case)) {
    let differs = |line: &str| {
        let (seed, golden) = line.split_once(' ').unwrap();
        let (mut case, dice) = Recording::case_of(seed.parse().unwrap());
        let whole = format!("{case:?}");
        remove(&mut case);
        format!("{case:?}") != whole
            && Recording::of_case(&case, dice).is_ok_and(|it| it.digest() != golden)
    };
    assert!(GOLDEN.lines().any(differs), "no seed depends on {mechanic}");
}

/// Each of these fields matters, of whatever `$items` lists.
macro_rules! assert_fields_matter {
    ($items:expr, $($field:ident),*) => {$(
        assert_matters(stringify!($field), |case| {
            $items(&mut case.pack).into_iter().for_each(|it| it.$field = Default::default());
        });
    )*};
}

fn effects(pack: &mut Pack) -> &mut [Effect] {
    &mut pack.effects
}

#[test]
fn the_keys_of_effects_matter() {
    assert_fields_matter!(effects, aura, upkeep, absorb, lends, on_max, on_expire, timer_change);
}

#[test]
fn the_keys_that_compose_effects_matter() {
    assert_fields_matter!(effects, when, then, heal, instance_changes, intercepts);
    assert_fields_matter!(effects, on_end, summon, clock, ticks);
}

#[test]
fn the_keys_of_abilities_matter() {
    fn abilities(pack: &mut Pack) -> &mut [Ability] {
        &mut pack.abilities
    }
    assert_fields_matter!(abilities, affects, area, is_delivered_by_host, is_toggle, hold, clock);
}

#[test]
fn the_keys_of_triggers_matter() {
    fn triggers(pack: &mut Pack) -> Vec<&mut Response> {
        pack.effects
            .iter_mut()
            .flat_map(|effect| &mut effect.triggers)
            .map(|it| &mut it.response)
            .collect()
    }
    assert_fields_matter!(triggers, chance, area, tag, when, consumes, by_source);
}

#[test]
fn the_other_mechanics_of_effects_matter() {
    assert_matters("live pulses", |case| {
        let pulses = case.pack.effects.iter_mut().flat_map(|effect| &mut effect.pulse);
        pulses.for_each(|pulse| pulse.live = false);
    });
    assert_matters("live modifiers", |case| {
        let modifiers = case.pack.effects.iter_mut().flat_map(|effect| &mut effect.modifiers);
        modifiers.for_each(|modifier| modifier.follows = Follows::Nothing);
    });
    assert_matters("exclusive groups", |case| {
        case.pack.effects.iter_mut().for_each(|effect| effect.exclusive = None);
    });
    assert_matters("pausing tags", |case| {
        case.pack.effects.iter_mut().for_each(|effect| effect.paused_by.clear());
    });
}

#[test]
fn the_mechanics_of_abilities_and_options_matter() {
    assert_matters("channels", |case| {
        case.pack.abilities.iter_mut().for_each(|ability| ability.channel = None);
    });
    assert_matters("optional effects", |case| {
        let entries = case.pack.abilities.iter_mut().flat_map(|ability| &mut ability.on_target);
        entries.for_each(|entry| entry.optional = false);
    });
    assert_matters("backlog", |case| case.options.instant_budget = None);
    assert_matters("listeners", |case| case.options.subscriptions_of_some.clear());
}
