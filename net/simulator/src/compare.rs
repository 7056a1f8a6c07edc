//! Compares what a client shows of an entity with what the manual lets it see.

use abilium::{ActiveEffect, Casting, EntityView, Inspection, InstanceId, TagId, Time};

use crate::content::{Content, Sight};
use crate::{Checked, ensure};

macro_rules! same {
    ($shown:ident, $real:ident: $($field:ident),+) => {$(
        ensure!($shown.$field == $real.$field, "{}: {:?}, and not {:?}", stringify!($field), $shown, $real);
    )+};
}

/// To three digits, or to a whole number if that is finer.
pub fn is_rounded(shown: f64, real: f64) -> bool {
    let unit = 10_f64.powf(real.abs().log10().floor() - 2.0);
    shown == real || (shown - real).abs() <= unit.min(1.0) * 0.500_001 + real.abs() * 1e-15
}

fn is_near(shown: Time, real: Time) -> bool {
    shown == real || (shown - real).max(real - shown) <= Time::from_millis(1)
}

pub struct Comparison<'a> {
    pub content: &'a Content,
    pub sight: Sight,
    /// How far the client's clock is ahead of the server's.
    pub lead: Time,
    pub precision: Option<f64>,
}

impl Comparison<'_> {
    pub fn check(&self, shown: EntityView<'_>, real: EntityView<'_>) -> Checked {
        let (mine, theirs) = (shown.inspect(), real.inspect());
        same!(mine, theirs: template, team, owner, activity);
        let (left, real_left) = (shown.lifetime(), real.lifetime());
        ensure!(
            left == real_left.map(|it| self.later(it)),
            "lifetime: {left:?}, and not {real_left:?}"
        );
        if let Some(precision) = self.precision {
            let mut pairs = mine.position.to_array().into_iter().zip(theirs.position.to_array());
            let is_close = pairs.all(|(a, b)| f64::from((a - b).abs()) <= precision / 2.0 + 1e-4);
            ensure!(is_close, "position: {:?}, and not {:?}", mine.position, theirs.position);
        }
        self.attributes(&mine, &theirs)?;
        self.tags(shown, real)?;
        self.effects(&mine, &theirs)?;
        self.abilities(&mine, &theirs)?;
        for (state, real) in shown.states().zip(real.states()) {
            let is_visible = self.content.state(real.tag()) <= self.sight;
            let (value, wanted) =
                (state.value(), if is_visible { real.value() } else { real.default() });
            ensure!(
                value == wanted,
                "{}: {value:?}, and not {wanted:?}",
                self.content.name(real.tag())
            );
        }
        Ok(())
    }

    fn later(&self, left: Time) -> Time {
        if left == Time::FOREVER { left } else { (left - self.lead).max(Time::ZERO) }
    }

    fn shows(&self, it: &ActiveEffect) -> bool {
        self.content.effects[&it.effect] <= self.sight
    }

    fn attributes(&self, shown: &Inspection, real: &Inspection) -> Checked {
        ensure!(shown.attributes.len() == real.attributes.len(), "it has other attributes");
        for (it, real_one) in shown.attributes.iter().zip(&real.attributes) {
            let has_secret_part = real_one
                .contributions
                .iter()
                .any(|it| self.content.effects[&it.effect] > self.sight);
            let start = || self.content.start(real.template, it.attribute, it.value);
            let is_right = match self.sight {
                sight if self.content.attributes[&it.attribute] > sight => {
                    it.value == start() && it.base == start()
                }
                Sight::Owner => {
                    it.value == real_one.value && (it.base == real_one.base || has_secret_part)
                }
                _ => is_rounded(it.value, real_one.value),
            };
            ensure!(is_right, "{}: {it:?}, for {real_one:?}", self.content.name(it.attribute));
        }
        Ok(())
    }

    fn tags(&self, shown: EntityView<'_>, real: EntityView<'_>) -> Checked {
        for tag in self.content.catalog.ids::<TagId>() {
            let wanted = if self.content.tag(tag) <= self.sight {
                real.tag_count(tag)
            } else {
                // A visible effect gives away the tags that it grants, and death its own.
                let active = real.effects().filter(|it| self.shows(it) && !it.is_paused);
                active.filter(|it| self.content.lists(it.effect, "grant_tags", tag)).count() as u32
                    + u32::from(real.is_dead() && self.content.is_death_tag(tag))
            };
            let count = shown.tag_count(tag);
            ensure!(count == wanted, "{}: {count}, and not {wanted}", self.content.name(tag));
        }
        Ok(())
    }

    fn effects(&self, shown: &Inspection, real: &Inspection) -> Checked {
        let visible: Vec<_> = real.effects.iter().filter(|it| self.shows(it)).collect();
        ensure!(
            shown.effects.len() == visible.len(),
            "effects: {:?}, and not {visible:?}",
            shown.effects
        );
        for (it, real) in shown.effects.iter().zip(visible) {
            same!(it, real: effect, source, ability, stacks, is_paused);
            if self.sight == Sight::Owner {
                same!(it, real: origin, max_stacks, remaining, length, next_pulse, periods, shield);
                continue;
            }
            let counts_turns = self.content.counts_turns(it.effect);
            let left = if counts_turns { real.remaining } else { self.later(real.remaining) };
            ensure!(is_near(it.remaining, left), "remaining: {it:?}, for {real:?}");
            ensure!(
                self.lead > Time::ZERO || is_near(it.length, real.length),
                "length: {it:?}, for {real:?}"
            );
            let is_shielded = it.shield.zip(real.shield).map(|it| is_rounded(it.0, it.1));
            ensure!(
                is_shielded.unwrap_or(it.shield == real.shield),
                "shield: {it:?}, for {real:?}"
            );
            ensure!(it.origin.is_none() && it.periods == 0, "a proxy knows too much: {it:?}");
        }
        Ok(())
    }

    fn abilities(&self, shown: &Inspection, real: &Inspection) -> Checked {
        if self.sight != Sight::Owner {
            let is_blank = shown.grants.iter().all(|it| it.cooldown == Time::ZERO);
            ensure!(is_blank && shown.groups.is_empty(), "a proxy has cooldowns: {shown:?}");
            return match (shown.casting, real.casting) {
                (Some(it), Some(real)) => self.cast(it, real),
                (None, None) => Ok(()),
                (it, real) => Err(format!("cast: {it:?}, and not {real:?}")),
            };
        }
        same!(shown, real: groups, casting);
        ensure!(
            shown.grants.len() == real.grants.len(),
            "grants: {:?}, and not {:?}",
            shown.grants,
            real.grants
        );
        for (it, real_one) in shown.grants.iter().zip(&real.grants) {
            same!(it, real_one: ability, cooldown, cooldown_length);
            if !self.content.may_hide_charges(it.ability) {
                same!(it, real_one: charges);
            }
            let mut secrets = real.effects.iter().filter(|it| !self.shows(it));
            if !secrets
                .any(|secret| self.content.lists(secret.effect, "grant_abilities", it.ability))
            {
                same!(it, real_one: is_direct);
            }
        }
        Ok(())
    }

    fn cast(&self, it: Casting, real: Casting) -> Checked {
        same!(it, real: id, ability, is_channel, is_held, target, pulses);
        let is_timely = is_near(it.remaining, self.later(real.remaining))
            && (self.lead > Time::ZERO || is_near(it.elapsed, real.elapsed));
        ensure!(is_timely, "cast: {it:?}, for {real:?}");
        Ok(())
    }
}

/// All of an entity but the numbers of its instances, which a predicted one takes from the client's past.
pub fn unnumbered(entity: EntityView<'_>) -> Inspection {
    let (mut it, none) = (entity.inspect(), InstanceId::from_bits(0));
    it.effects.iter_mut().for_each(|it| it.instance = none);
    it.attributes.iter_mut().flat_map(|it| &mut it.contributions).for_each(|it| it.instance = none);
    it
}
