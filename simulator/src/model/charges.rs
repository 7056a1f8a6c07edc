//! Charges, and what `cooldowns` does to timers.

use super::Model;
use super::clocks::{rounded_up, span};
use super::entity::Grant;
use super::evaluate::{LONGEST, ticks, whole};
use super::scene::Cause;
use crate::content::{Adjustment, TimerChange, Timers};
use crate::operation::{Name, TICKS_PER_SECOND, Ticks};

impl Grant {
    /// Takes up what the formulas now come to. Returns that are due must have been dropped.
    fn follow(&mut self, (max, recovery): (u32, Ticks), now: Ticks) {
        let held = if self.max == 0 { max } else { self.max - self.returns.len() as u32 };
        let first = self.returns.first().copied().unwrap_or(now + recovery);
        let away = i64::from(max.saturating_sub(held));
        self.returns =
            (0..away).map(|later| first.saturating_add(later.saturating_mul(recovery))).collect();
        (self.max, self.recovery) = (max, recovery);
    }

    pub fn spend_charge(&mut self, now: Ticks) {
        self.returns.retain(|returns| now < *returns);
        self.returns.push(self.returns.last().unwrap_or(&now).saturating_add(self.recovery));
    }

    fn adjust(&mut self, adjustment: Adjustment, clock: Option<usize>, now: Ticks) {
        self.returns.retain(|returns| now < *returns);
        match adjustment {
            Adjustment::Shift(seconds) => {
                shift(&mut self.ready, span(clock, seconds), now);
                if let Some(next) = self.returns.first() {
                    // The charge that is on its way never takes longer than a whole recovery.
                    let by = span(clock, seconds).min((now + self.recovery - next).max(0));
                    self.returns.iter_mut().for_each(|returns| *returns += by);
                }
            }
            Adjustment::Clear => self.ready = now,
            Adjustment::Recharge => _ = self.returns.pop(),
        }
    }
}

fn shift(ready: &mut Ticks, by: Ticks, now: Ticks) {
    if *ready > now {
        *ready = (*ready + by).min(now + LONGEST);
    }
}

impl Model<'_> {
    /// Works out `charges.max` and `charges.recovery` afresh, for the chosen grants.
    pub(super) fn follow_charges(&mut self, name: Name, is_chosen: impl Fn(usize, &Grant) -> bool) {
        let scene = self.scene(&Cause::of(name, Vec::new()), name);
        for (&index, grant) in &scene.source.entity.as_ref().expect("it was touched").grants {
            let ability = &self.pack.abilities[index];
            let Some((max, recovery)) =
                ability.charges.as_ref().filter(|_| is_chosen(index, grant))
            else {
                continue;
            };
            let scene = scene.clone().within(&ability.tags);
            let now = self.time(name, ability.clock);
            let max = scene.value(max).map_or(1, |it| whole(it, 1, 255));
            let recovery =
                scene.value(recovery).map_or(LONGEST, |it| span(ability.clock, it)).clamp(
                    1,
                    LONGEST / Ticks::from(max) - ability.clock.map_or(0, |_| TICKS_PER_SECOND),
                );
            let recovery = rounded_up(ability.clock, recovery);
            if (grant.max, grant.recovery) != (max, recovery) {
                let grant = self.adjust(name).grants.get_mut(&index).expect("it was just read");
                grant.returns.retain(|returns| now < *returns);
                grant.follow((max, recovery), now);
            }
        }
    }

    pub(super) fn change_timers(
        &mut self,
        name: Name,
        TimerChange { timers, adjustment }: TimerChange,
    ) {
        let (pack, now) = (self.pack, self.moment);
        let is_named = |ability: usize| match timers {
            Timers::Tagged(tag) => pack.any_matches(&pack.abilities[ability].tags, &[tag]),
            _ => timers == Timers::Ability(ability),
        };
        if adjustment == Adjustment::Recharge {
            // A new grant must be counted before its charges can change.
            self.follow_charges(name, |ability, grant| is_named(ability) && grant.max == 0);
        }
        for (index, ability) in pack.abilities.iter().enumerate().filter(|it| is_named(it.0)) {
            let now = self.time(name, ability.clock);
            if let Some(grant) = self.adjust(name).grants.get_mut(&index) {
                grant.adjust(adjustment, ability.clock, now);
            }
        }
        let entity = self.adjust(name);
        if let Timers::Group(group) = timers
            && let Some(ready) = entity.groups.get_mut(&group)
        {
            match adjustment {
                Adjustment::Shift(seconds) => shift(ready, ticks(seconds), now),
                _ => *ready = now,
            }
        }
    }
}
