//! A client's copy of one entity against the real one, field by field, as closely as the manual promises.

use std::fmt::{Debug, Display};

use abilium::definitions::Visibility;
use abilium::net::Secrecy;
use abilium::{ActiveEffect, Casting, Catalog, EntityView, Grant, Id, Inspection, Team, Time};

/// The error is the first difference, in words.
pub(super) type Checked = Result<(), String>;

fn expect<T: Debug>(agree: bool, field: impl Display, copy: T, real: T) -> Checked {
    if agree { Ok(()) } else { Err(format!("{field}: {copy:?}, and {real:?} on the server")) }
}

pub(super) fn same<T: PartialEq + Debug>(field: impl Display, copy: T, real: T) -> Checked {
    expect(copy == real, field, copy, real)
}

/// To three digits, or to a whole number if that is finer.
fn is_rounded(copy: f64, real: f64) -> bool {
    copy == real || (copy - real).abs() <= (real.abs() / 199.0).min(0.5)
}

/// To the millisecond.
fn is_close(copy: Time, real: Time) -> bool {
    copy.ticks().abs_diff(real.ticks()) <= Time::from_millis(1).ticks().unsigned_abs()
}

pub(super) struct Comparison<'a> {
    catalog: &'a Catalog,
    secrecy: Secrecy<'a>,
    is_own: bool,
    is_ally: bool,
    precision: f64,
}

impl<'a> Comparison<'a> {
    /// Of `real`, for the client that owns `own`.
    pub fn new(
        catalog: &'a Catalog,
        own: EntityView<'_>,
        real: EntityView<'_>,
        precision: f64,
    ) -> Self {
        let is_own = own.id() == real.id();
        let is_ally = is_own || (own.team() == real.team() && own.team() != Team::NONE);
        Self { catalog, secrecy: Secrecy::of(catalog), is_own, is_ally, precision }
    }

    pub fn check(&self, copy: EntityView<'_>, real: EntityView<'_>) -> Checked {
        same("is dead", copy.is_dead(), real.is_dead())?;
        same("lifetime", copy.lifetime(), real.lifetime())?;
        let (copy, real) = (&copy.inspect(), &real.inspect());
        same("template", copy.template, real.template)?;
        same("team", copy.team, real.team)?;
        same("owner", copy.owner, real.owner)?;
        self.position(copy, real)?;
        self.attributes(copy, real)?;
        self.effects(copy, real)?;
        self.tags_and_states(copy, real)?;
        self.cast(copy.casting, real.casting)?;
        if self.is_own { self.abilities(copy, real) } else { Ok(()) }
    }

    fn shows(&self, visibility: Visibility) -> bool {
        match visibility {
            Visibility::Everyone => true,
            Visibility::Team => self.is_ally,
            Visibility::Owner => self.is_own,
            _ => false,
        }
    }

    fn name(&self, id: impl Id) -> &str {
        self.catalog.name(id).unwrap_or_default()
    }

    /// What such an effect does is passed off as the entity's own: as its bases, and as direct grants.
    fn has_secret_effect(&self, real: &Inspection) -> bool {
        real.effects.iter().any(|it| !self.shows(self.secrecy.effect(it.effect)))
    }

    fn position(&self, copy: &Inspection, real: &Inspection) -> Checked {
        let (copy, real) = (copy.position.to_array(), real.position.to_array());
        let is_near = |(copy, real): (f32, f32)| {
            f64::from((copy - real).abs() - copy.abs() * f32::EPSILON) <= self.precision / 2.0
        };
        expect(copy.into_iter().zip(real).all(is_near), "position", copy, real)
    }

    fn attributes(&self, copy: &Inspection, real: &Inspection) -> Checked {
        same("attributes", copy.attributes.len(), real.attributes.len())?;
        for (held, true_one) in copy.attributes.iter().zip(&real.attributes) {
            let (name, values) = (self.name(true_one.attribute), (held.value, true_one.value));
            same("attribute", self.name(held.attribute), name)?;
            if !self.shows(self.secrecy.attribute(true_one.attribute)) {
                continue;
            }
            let agree =
                if self.is_own { values.0 == values.1 } else { is_rounded(values.0, values.1) };
            expect(agree, name, values.0, values.1)?;
            if self.is_own && !self.has_secret_effect(real) {
                same(format_args!("the base of {name}"), held.base, true_one.base)?;
            }
        }
        Ok(())
    }

    fn effects(&self, copy: &Inspection, real: &Inspection) -> Checked {
        let shown = real.effects.iter().filter(|it| self.shows(self.secrecy.effect(it.effect)));
        let name = |it: &ActiveEffect| self.name(it.effect);
        let names = (copy.effects.iter().map(name), shown.clone().map(name));
        same("effects", Vec::from_iter(names.0), Vec::from_iter(names.1))?;
        copy.effects.iter().zip(shown).try_for_each(|(copy, real)| {
            let outward = |it: &ActiveEffect| (it.source, it.ability, it.stacks, it.is_paused);
            let inward = |it: &ActiveEffect| {
                (
                    it.remaining,
                    it.length,
                    it.shield,
                    it.origin,
                    it.max_stacks,
                    it.next_pulse,
                    it.periods,
                )
            };
            let details_agree = if self.is_own {
                inward(copy) == inward(real)
            } else {
                is_close(copy.remaining, real.remaining)
                    && is_close(copy.length, real.length)
                    && is_rounded(copy.shield.unwrap_or(0.0), real.shield.unwrap_or(0.0))
            };
            expect(details_agree && outward(copy) == outward(real), name(real), copy, real)
        })
    }

    fn tags_and_states(&self, copy: &Inspection, real: &Inspection) -> Checked {
        let tags = |it: &Inspection| {
            let shown = it.tags.iter().filter(|it| self.shows(self.secrecy.tag(it.tag)));
            Vec::from_iter(shown.map(|it| (self.name(it.tag), it.count)))
        };
        let states = |it: &Inspection| {
            let shown = it.states.iter().filter(|it| self.shows(self.secrecy.state(it.tag)));
            Vec::from_iter(shown.map(|it| (self.name(it.tag), it.value)))
        };
        same("tags", tags(copy), tags(real))?;
        same("typed states", states(copy), states(real))
    }

    fn cast(&self, copy: Option<Casting>, real: Option<Casting>) -> Checked {
        let outward =
            |it: Casting| (it.id, it.ability, it.is_channel, it.is_held, it.target, it.pulses);
        let agree = match copy.zip(real) {
            Some((copy, real)) if !self.is_own => {
                outward(copy) == outward(real)
                    && is_close(copy.elapsed, real.elapsed)
                    && is_close(copy.remaining, real.remaining)
            }
            _ => copy == real,
        };
        expect(agree, "cast", copy, real)
    }

    fn abilities(&self, copy: &Inspection, real: &Inspection) -> Checked {
        let is_plain = !self.has_secret_effect(real);
        let grant = |it: &Grant| {
            let timers = (it.cooldown, it.cooldown_length, it.charges);
            (self.name(it.ability), is_plain.then_some(it.is_direct), timers)
        };
        let grants = |it: &Inspection| Vec::from_iter(it.grants.iter().map(grant));
        same("abilities", grants(copy), grants(real))?;
        same("cooldown groups", &copy.groups, &real.groups)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rounding_is_forgiven() {
        for (copy, real) in [(0.0, 0.0), (7.78, 7.777), (100.0, 99.6), (5000.0, 5000.4)] {
            assert!(is_rounded(copy, real), "{real}");
        }
        for (copy, real) in [(0.0, 0.001), (7.7, 7.777), (99.0, 100.0), (5000.0, 5001.0)] {
            assert!(!is_rounded(copy, real), "{real}");
        }
        assert!(
            is_close(Time::FOREVER, Time::FOREVER) && is_close(Time::ZERO, Time::from_millis(1))
        );
        assert!(
            !is_close(Time::ZERO, Time::from_millis(2)) && !is_close(Time::ZERO, Time::FOREVER)
        );
    }
}
