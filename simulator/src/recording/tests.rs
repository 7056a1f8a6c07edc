//! A mechanic is pinned only if some golden seed goes differently without it.

use super::Recording;
use crate::operation::Case;

/// Some of the seeds in `tests/digests.txt`.
const SEEDS: std::ops::Range<u64> = 0..300;

fn assert_matters(mechanic: &str, remove: impl Fn(&mut Case)) {
    let differs = |seed: &u64| {
        let without = Recording::of_altered(*seed, &remove);
        let with = Recording::of(*seed);
        without.is_ok_and(|it| it.transcript.text() != with.transcript.text())
    };
    assert!(SEEDS.into_iter().any(|seed| differs(&seed)), "no seed depends on {mechanic}");
}

#[test]
fn the_keys_of_effects_matter() {
    let keys = "aura upkeep absorb grant_abilities on_max on_expire cooldowns";
    for key in keys.split(' ') {
        assert_matters(key, |case| {
            let effects = case.pack.effects.iter_mut();
            effects.for_each(|effect| effect.extra.retain(|line| !line.starts_with(key)));
        });
    }
}

#[test]
fn the_keys_of_abilities_matter() {
    for key in ["affects", "area", "deliver", "toggle"] {
        assert_matters(key, |case| {
            let abilities = case.pack.abilities.iter_mut();
            abilities.for_each(|ability| ability.extra.retain(|line| !line.starts_with(key)));
        });
    }
}

#[test]
fn the_keys_of_triggers_matter() {
    for key in ["chance", "area", "tags"] {
        assert_matters(key, |case| {
            let triggers = case.pack.effects.iter_mut().flat_map(|effect| &mut effect.triggers);
            triggers.for_each(|trigger| trigger.extra.retain(|line| !line.starts_with(key)));
        });
    }
}

#[test]
fn the_other_mechanics_matter() {
    assert_matters("live pulses", |case| {
        let pulses = case.pack.effects.iter_mut().flat_map(|effect| &mut effect.pulse);
        pulses.for_each(|pulse| pulse.live = false);
    });
    assert_matters("live modifiers", |case| {
        let modifiers = case.pack.effects.iter_mut().flat_map(|effect| &mut effect.modifiers);
        modifiers.for_each(|modifier| modifier.live = false);
    });
    assert_matters("exclusive groups", |case| {
        case.pack.effects.iter_mut().for_each(|effect| effect.exclusive = None);
    });
    assert_matters("pausing tags", |case| {
        case.pack.effects.iter_mut().for_each(|effect| effect.paused_by.clear());
    });
    assert_matters("channels", |case| {
        case.pack.abilities.iter_mut().for_each(|ability| ability.channel = None);
    });
    assert_matters("optional effects", |case| {
        case.pack.abilities.iter_mut().for_each(|ability| ability.optional.clear());
    });
    assert_matters("backlog", |case| case.options.instant_budget = None);
    assert_matters("listeners", |case| case.options.subscriptions_of_some.clear());
}
