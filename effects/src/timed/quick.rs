//! Timed work so plain that it needs no transaction: it cannot be refused, and nothing follows from it.
//!
//! Each function here either does exactly what the general path would, or declines and changes nothing.

use abilium_core::catalog::{Attribute, Bound, Domain, Persistent, Template};
use abilium_core::formula::Formula;
use abilium_core::{Catalog, Event, EventKind, Happening, Lets, Time, limits};
use abilium_storage::field::{EFFECT, REGEN_DUE, TEMPLATE, VITAL_VALUES};
use abilium_storage::{Flags, Row, RowMut};

use crate::attributes::Bounds;
use crate::context::Context;
use crate::instant::finite_constant;
use crate::rules::is_damage_alone;
use crate::{Frozen, Inputs, Memory, Rules, Stage};

/// A bound that is a number or another vital.
#[derive(Clone, Copy)]
enum PlainBound {
    Fixed(f64),
    Vital(u8),
}

/// A vital that nothing else reads, and whose bounds are at hand.
#[derive(Clone, Copy)]
struct Pool {
    slot: u8,
    min: PlainBound,
    max: PlainBound,
}

impl Pool {
    fn of(catalog: &Catalog, attribute: &Attribute) -> Option<Self> {
        let plain = |bound| match bound {
            Bound::Fixed(value) => Some(PlainBound::Fixed(value)),
            Bound::Attribute(id) => {
                (catalog[id].domain == Domain::Vital).then_some(PlainBound::Vital(catalog[id].slot))
            }
        };
        let pool =
            Self { slot: attribute.slot, min: plain(attribute.min)?, max: plain(attribute.max)? };
        (attribute.domain == Domain::Vital && attribute.dependents == 0 && !attribute.modifiable)
            .then_some(pool)
    }

    #[inline(always)]
    fn bounds(&self, row: Row<'_>) -> Bounds {
        let value = |bound| match bound {
            PlainBound::Fixed(value) => value,
            PlainBound::Vital(slot) => vital(row, slot),
        };
        Bounds { min: value(self.min), max: value(self.max) }
    }
}

#[inline(always)]
fn vital(row: Row<'_>, slot: u8) -> f64 {
    row.get(VITAL_VALUES.at(usize::from(slot) % limits::VITALS))
}

#[inline(always)]
fn set_vital(row: RowMut<'_>, slot: u8, value: f64) {
    row.set_for_good(VITAL_VALUES.at(usize::from(slot) % limits::VITALS), value);
}

/// A regeneration rule with a constant amount, which cannot kill.
pub(crate) struct PlainRegen {
    pool: Pool,
    amount: f64,
    every: Time,
}

impl PlainRegen {
    /// The template's rules, if all are plain.
    pub fn of(catalog: &Catalog, template: &Template) -> Option<Box<[Self]>> {
        /// Adding less than this to the largest number still rounds to a finite one.
        const CANNOT_OVERFLOW: f64 = 1e290;

        let rules = template.regen.iter().map(|rule| {
            let amount = rule.amount.constant().filter(|amount| amount.abs() < CANNOT_OVERFLOW)?;
            let kills =
                amount < 0.0 && catalog.death.is_some_and(|death| death.health == rule.attribute);
            let pool = Pool::of(catalog, &catalog[rule.attribute]).filter(|_| !kills)?;
            Some(Self { pool, amount, every: rule.every })
        });
        rules.collect()
    }
}

/// A pulse that only deals untyped damage, fixed when its instance was applied.
#[derive(Clone, Copy)]
pub(crate) enum PlainPulse {
    Constant(f64),
    Captured,
}

impl PlainPulse {
    pub fn of(effect: &Persistent) -> Option<Self> {
        let pulse = effect.pulse.as_ref()?;
        let damage = pulse.damage.as_ref()?;
        let mut draws = false;
        damage.walk(&mut |part| draws |= matches!(part, Formula::Random(_)));
        let is_plain =
            is_damage_alone(pulse) && pulse.damage_type.is_none() && pulse.lets.is_empty();
        let is_alone = effect.aura.is_none() && effect.upkeep.is_empty();
        (is_plain && is_alone && !draws && !effect.live_pulse)
            .then(|| finite_constant(damage).map_or(Self::Captured, Self::Constant))
    }
}

/// The quick paths that are open in one step.
pub(super) struct Quick<'s> {
    rules: &'s Rules,
    now: Time,
    /// By template; empty if regeneration has to be reported or counted.
    regen: &'s [Option<Box<[PlainRegen]>>],
    /// `None` if damage has to be reported.
    health: Option<Pool>,
    reports_pulses: bool,
}

impl<'s> Quick<'s> {
    pub fn new(stage: Stage<'s>, budget: u32) -> Self {
        let (rules, wants) = (stage.rules, |kind| stage.subscriptions.wants(kind));
        let regen_is_free =
            !wants(EventKind::AttributeChanged) && budget as usize >= limits::REGEN_RULES;
        let health = rules
            .health
            .filter(|_| !wants(EventKind::AttributeChanged) && !wants(EventKind::Damaged));
        Self {
            rules,
            now: stage.now,
            regen: if regen_is_free { &rules.plain_regen } else { &[] },
            health: health.and_then(|health| Pool::of(rules, &rules[health])),
            reports_pulses: wants(EventKind::Pulsed),
        }
    }

    /// Pays the rules that are due, if none is due twice, and returns when the next is.
    #[inline(always)]
    pub fn regenerate(&self, row: RowMut<'_>) -> Option<Time> {
        let rules = self.regen.get(usize::from(row.get(TEMPLATE)))?.as_deref()?;
        let rules = || rules.iter().zip(0..limits::REGEN_RULES);
        let after =
            |rule: &PlainRegen, due: Time| Time::from_ticks(due.ticks() + rule.every.ticks());
        if rules().any(|(rule, position)| after(rule, row.get(REGEN_DUE.at(position))) <= self.now)
        {
            return None;
        }
        let (mut soonest, is_alive) = (Time::FOREVER, !row.is(Flags::DEAD));
        for (rule, position) in rules() {
            let mut due = row.get(REGEN_DUE.at(position));
            if due <= self.now {
                due = after(rule, due);
                row.set_for_good(REGEN_DUE.at(position), due);
                if is_alive {
                    let pool = &rule.pool;
                    set_vital(
                        row,
                        pool.slot,
                        pool.bounds(*row).clamp(vital(*row, pool.slot) + rule.amount),
                    );
                }
            }
            soonest = soonest.min(due);
        }
        Some(soonest)
    }

    /// Runs the pulse that is due in `slot`, if it is plain and the entity lives through it.
    #[inline(always)]
    pub fn pulse(&self, row: RowMut<'_>, slot: usize, events: &mut Vec<Event>) -> bool {
        let (Some(health), Some(pulse)) =
            (&self.health, self.rules.traits_at(*row, slot).plain_pulse)
        else {
            return false;
        };
        let instance = row.instance(slot);
        if row.is(Flags::DEAD | Flags::TRIGGERS | Flags::ABSORBS)
            || row.is_paused(slot)
            || instance.next_pulse > instance.expires
        {
            return false;
        }
        let damage = match pulse {
            PlainPulse::Constant(damage) => damage,
            PlainPulse::Captured => self.captured_damage(*row, slot),
        } * f64::from(instance.stacks);
        let left = vital(*row, health.slot) - damage;
        // NaN fails this too.
        if !(damage >= 0.0 && left > health.bounds(*row).min) {
            return false;
        }
        set_vital(row, health.slot, left);
        row.complete_period_for_good(slot);
        if self.reports_pulses {
            let what = Happening::pulsed(
                self.rules.id(row.get(EFFECT.at(slot))),
                instance.id(),
                Lets::default(),
            );
            events.push(Event::new(instance.next_pulse, row.entity(), what));
        }
        true
    }

    /// NaN if the formula is refused.
    fn captured_damage(&self, row: Row<'_>, slot: usize) -> f64 {
        let context = Context::of(self.rules, row, slot);
        let memory = Memory::Instance { context, gathered: &[] };
        let inputs = Inputs {
            rules: self.rules,
            source: None,
            target: None,
            memory,
            frozen: Frozen::Everything,
        };
        let damage = context.effect.pulse.as_ref().and_then(|pulse| pulse.damage.as_ref());
        damage.and_then(|damage| inputs.evaluate(damage).ok()).unwrap_or(f64::NAN)
    }
}
