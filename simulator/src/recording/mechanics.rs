//! The mechanics that the golden seeds must pin, and how to take each out of a case.

use crate::content::{Ability, Effect, Follows, Response};
use crate::operation::Case;

/// Something that content or a runtime's options can do without.
pub struct Mechanic {
    pub name: &'static str,
    pub(super) remove: fn(&mut Case),
}

fn effects(case: &mut Case) -> impl Iterator<Item = &mut Effect> {
    case.pack.effects.iter_mut()
}

fn abilities(case: &mut Case) -> impl Iterator<Item = &mut Ability> {
    case.pack.abilities.iter_mut()
}

fn triggers(case: &mut Case) -> impl Iterator<Item = &mut Response> {
    effects(case).flat_map(|effect| &mut effect.triggers).map(|it| &mut it.response)
}

/// One mechanic for each of these fields of whatever `$items` lists.
macro_rules! keys {
    ($($items:ident: $($field:ident),*;)*) => {
        &[$($(Mechanic {
            name: concat!("`", stringify!($field), "` of ", stringify!($items)),
            remove: |case| $items(case).for_each(|it| it.$field = Default::default()),
        },)*)*]
    };
}

const KEYS: &[Mechanic] = keys! {
    effects: aura, upkeep, absorb, lends, on_max, on_expire, timer_change, exclusive, paused_by;
    effects: when, then, heal, instance_changes, intercepts, on_end, summon, clock, ticks;
    abilities: affects, area, is_delivered_by_host, is_toggle, hold, clock, channel;
    triggers: chance, area, tag, when, consumes, by_source;
};

const OTHERS: &[Mechanic] = &[
    Mechanic {
        name: "live pulses",
        remove: |case| effects(case).flat_map(|it| &mut it.pulse).for_each(|it| it.live = false),
    },
    Mechanic {
        name: "live modifiers",
        remove: |case| {
            let modifiers = effects(case).flat_map(|effect| &mut effect.modifiers);
            modifiers.for_each(|modifier| modifier.follows = Follows::Nothing);
        },
    },
    Mechanic {
        name: "optional effects",
        remove: |case| {
            let entries = abilities(case).flat_map(|ability| &mut ability.on_target);
            entries.for_each(|entry| entry.optional = false);
        },
    },
    Mechanic { name: "backlog", remove: |case| case.options.instant_budget = None },
    Mechanic { name: "listeners", remove: |case| case.options.subscriptions_of_some.clear() },
];

impl Mechanic {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        KEYS.iter().chain(OTHERS)
    }
}
