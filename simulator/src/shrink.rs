//! Makes a failing case smaller, for as long as it still fails.

use std::mem::take;
use std::time::{Duration, Instant};

use crate::content::{
    Ability, Area, Attribute, Effect, Entry, Figure, Formula, Pack, Pulse, Response, Template,
};
use crate::operation::{Case, Change, Operation};
use crate::trial::Trial;

/// Shrinking replays a case thousands of times, which for a flood would take hours.
const PATIENCE: Duration = Duration::from_secs(60);

struct Shrinker {
    case: Case,
    began: Instant,
    has_shrunk: bool,
}

pub fn shrink(case: Case) -> Case {
    let mut shrinker = Shrinker { case, began: Instant::now(), has_shrunk: true };
    while take(&mut shrinker.has_shrunk) {
        shrinker.drop_operations();
        shrinker.simplify_operations();
        shrinker.simplify_options();
        shrinker.simplify_definitions();
        shrinker.simplify_responses();
        shrinker.simplify_entries();
        shrinker.simplify_areas();
    }
    shrinker.case
}

/// Tries to reset each definition of a kind, then each of these fields, then each entry of these lists.
macro_rules! simplify {
    ($shrinker:ident, $kind:ident: $type:ty, [$($field:ident),*], [$($list:ident),*]) => {
        for at in 0..$shrinker.case.pack.$kind.len() {
            $shrinker.attempt(|case| case.pack.$kind[at] = <$type>::default());
            $($shrinker.attempt(|case| case.pack.$kind[at].$field = Default::default());)*
            $(for entry in (0..$shrinker.case.pack.$kind[at].$list.len()).rev() {
                $shrinker.attempt(|case| _ = case.pack.$kind[at].$list.remove(entry));
            })*
        }
    };
}

impl Shrinker {
    /// Keeps the edit if the content still loads and the case still fails.
    fn attempt(&mut self, edit: impl FnOnce(&mut Case)) {
        if self.began.elapsed() <= PATIENCE {
            let mut candidate = self.case.clone();
            edit(&mut candidate);
            self.keep_if_failing(candidate);
        }
    }

    fn keep_if_failing(&mut self, candidate: Case) {
        // Compared as text, since NaN is not equal to itself.
        if format!("{candidate:?}") != format!("{:?}", self.case)
            && Trial::new(&candidate).is_ok_and(|mut trial| trial.replay().is_err())
        {
            (self.case, self.has_shrunk) = (candidate, true);
        }
    }

    fn drop_operations(&mut self) {
        for length in [64, 16, 4, 1] {
            for start in (0..self.case.operations.len()).step_by(length).rev() {
                self.attempt(|case| {
                    case.operations.drain(start..(start + length).min(case.operations.len()));
                });
            }
        }
    }

    fn simplify_operations(&mut self) {
        self.attempt(|case| {
            for operation in &mut case.operations {
                if let Operation::Checkpoint(slot) | Operation::Rewind(slot) = operation {
                    *slot = 0;
                }
            }
        });
        for at in 0..self.case.operations.len() {
            if let Operation::Queue(name, change) = self.case.operations[at].clone() {
                self.attempt(|case| case.operations[at] = Operation::Direct(name, change));
            }
            self.attempt(|case| match &mut case.operations[at] {
                Operation::Spawn { at, .. } => *at = [0.0; 2],
                Operation::Direct(_, Change::Apply { parameters, .. }) => parameters.clear(),
                Operation::Direct(_, Change::Activate(usage)) => usage.parameters.clear(),
                _ => {}
            });
        }
    }

    fn simplify_options(&mut self) {
        self.attempt(|case| case.options.instant_budget = None);
        self.attempt(|case| case.options.queue_capacity = None);
        self.attempt(|case| case.options.is_parallel = false);
        for at in (0..self.case.options.subscriptions.len()).rev() {
            self.attempt(|case| _ = case.options.subscriptions.remove(at));
        }
    }

    fn simplify_responses(&mut self) {
        let edits: [fn(&mut Response); 9] = [
            |it| it.tag = None,
            |it| it.when = None,
            |it| it.chance = None,
            |it| it.cooldown = None,
            |it| it.consumes = false,
            |it| _ = it.apply.pop(),
            |it| it.to = Default::default(),
            |it| it.by_source = false,
            |it| it.area = None,
        ];
        self.simplify_each(Pack::responses_mut, &edits);
    }

    fn simplify_entries(&mut self) {
        let edits: [fn(&mut Entry); 7] = [
            |it| it.optional = false,
            |it| it.when = None,
            |it| it.to = Default::default(),
            |it| it.with = None,
            |it| it.stacks = None,
            |it| it.times = None,
            |it| (it.area, it.affects) = Default::default(),
        ];
        self.simplify_each(Pack::entries_mut, &edits);
    }

    fn simplify_areas(&mut self) {
        let edits: [fn(&mut Area); 3] =
            [|it| it.figure = Figure::Ball, |it| it.when = None, |it| it.order = None];
        for edit in edits {
            self.attempt(|case| case.pack.edit_areas(edit));
        }
    }

    fn simplify_each<T>(&mut self, all: fn(&mut Pack) -> Vec<&mut T>, edits: &[fn(&mut T)]) {
        for at in 0..all(&mut self.case.pack).len() {
            for edit in edits {
                self.attempt(|case| edit(all(&mut case.pack)[at]));
            }
        }
    }

    fn simplify_definitions(&mut self) {
        simplify!(self, templates: Template, [team, credits_owner, is_untargetable], [attributes, tags, abilities, effects, regen, without]);
        simplify!(
            self,
            abilities: Ability,
            [cooldown, group, charges, cast, channel, source_tags, target_tags, range, requires_target, tags, group_starts_with_cast, affects, area, is_delivered_by_host, is_toggle, hold, clock],
            [parameters, costs, on_self, on_target, requires, interrupted_by]
        );
        simplify!(
            self,
            effects: Effect,
            [when, heal, like, revives, pulse, exclusive, stacking, survives_death, roll, timer_change, aura, upkeep, absorb, lends, on_max, summon, clock], [ticks, on_end, damage, instance_changes, then, on_expire, intercepts, tags, blocked_by, cleanse, modifiers, add_tags, remove_tags, grant_tags, immunity, paused_by, triggers]
        );
        simplify!(self, attributes: Attribute, [formula, min, max, domain, keeps_share], []);
        for at in 0..self.case.pack.effects.len() {
            let edits: [fn(&mut Pulse); 3] = [
                |it| it.has_live_period = false,
                |it| it.is_partial = false,
                |it| it.on_apply = false,
            ];
            for edit in edits {
                self.attempt(|case| case.pack.effects[at].pulse.iter_mut().for_each(edit));
            }
            for entry in 0..self.case.pack.effects[at].modifiers.len() {
                let one = Formula::Number(1.0);
                self.attempt(|case| case.pack.effects[at].modifiers[entry].magnitude = one);
            }
        }
    }
}
