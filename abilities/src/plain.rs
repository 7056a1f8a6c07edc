//! Activations so plain that they need no transaction; see [`abilium_effects::plain`].

use abilium_core::catalog::{Ability, Bound, TagQuery};
use abilium_core::formula::Formula;
use abilium_core::{AbilityId, Affects, GroupId, Id, ParameterId, Time, limits};
use abilium_effects::plain::{LeanCost, LeanHit, PlainHit, Pool};
use abilium_effects::{Rules, cooldowns, tags};
use abilium_storage::field::{FLAGS, POSITION, READY};
use abilium_storage::{Flags, FragmentSet, Journal, Row, RowMut, Store, Writer};
use hecs::Entity;

struct Cost {
    pool: Pool,
    amount: f64,
    /// 0 if the pool has no minimum, and otherwise below any.
    floor: f64,
}

/// The gates that only some plain abilities have.
struct Checks {
    range: f64,
    affects: Affects,
    /// The tags that the source must not hold.
    blocked: Box<[TagQuery]>,
    needs: FragmentSet,
}

/// An instant ability with constant timers and at most one constant cost, which deals one plain hit.
struct Strike {
    id: AbilityId,
    cooldown: Time,
    group: Option<(GroupId, Time)>,
    cost: Option<Cost>,
    checks: Option<Checks>,
    hit: PlainHit,
    parameters: Box<[(ParameterId, f64)]>,
}

/// A [`Strike`] with no group or further gates, and a lean cost and hit.
struct LeanStrike {
    id: AbilityId,
    cooldown: Time,
    cost: LeanCost,
    hit: LeanHit,
}

/// The plain abilities of a catalog.
pub struct PlainAbilities {
    strikes: Box<[Option<Strike>]>,
    lean: Box<[Option<LeanStrike>]>,
}

impl PlainAbilities {
    pub fn new(rules: &Rules) -> Self {
        let strikes: Box<[_]> = rules.abilities.iter().map(|it| Strike::of(rules, it)).collect();
        Self { lean: strikes.iter().map(|it| LeanStrike::of(it.as_ref()?)).collect(), strikes }
    }

    /// As [`activate`](Self::activate), for the lean ones alone.
    #[inline(always)]
    pub fn activate_leanly(
        &self,
        now: Time,
        store: &Store<'_>,
        (source, ability, target): (Entity, AbilityId, Entity),
    ) -> Option<()> {
        let strike = self.lean.get(ability.index())?.as_ref()?;
        if strike.id.stamp() != ability.stamp() || source.id() == target.id() {
            return None;
        }
        let rows = store.largest()?;
        let (target, source) = (rows.get_mut(target)?, rows.get_mut(source)?);
        let slot = ready_slot(*source, ability, now)?;
        let left = strike.cost.left(*source)?;
        strike.hit.deal(target)?;
        strike.cost.leave(source, left);
        let ready = Time::from_ticks(now.ticks() + strike.cooldown.ticks());
        source.set_for_good(READY.at(slot % limits::GRANTS), ready);
        Some(())
    }

    /// Commits the activation if it is plain, passes its gates, and nothing else would come of it.
    /// The caller has checked that none of [`PlainHit::EVENTS`] is wanted, and reports the activation.
    #[inline(always)]
    pub fn activate(
        &self,
        (rules, now): (&Rules, Time),
        store: &Store<'_>,
        journal: &mut Journal,
        (source, ability, target): (Entity, AbilityId, Entity),
    ) -> Option<()> {
        // The target first: it is the likelier to miss the cache, so its loads should start soonest.
        let target = store.get_mut(target)?;
        target.prefetch(FLAGS);
        target.prefetch(POSITION);
        let strike = self.strikes.get(ability.index())?.as_ref().filter(|it| it.id == ability)?;
        strike.commit((rules, now), journal, store.get_mut(source)?, target)
    }
}

/// The slot of a direct grant that is off cooldown, if the source has nothing unusual about it.
#[inline(always)]
fn ready_slot(source: Row<'_>, ability: AbilityId, now: Time) -> Option<usize> {
    if source.is(Flags::DEAD | Flags::BACKLOGGED | Flags::BUSY | Flags::TRIGGERS) {
        return None;
    }
    let slot = source.grant_slot(ability)?;
    (source.is_loose_grant(slot) && source.get(READY.at(slot % limits::GRANTS)) <= now)
        .then_some(slot)
}

impl LeanStrike {
    fn of(strike: &Strike) -> Option<Self> {
        let Strike { id, cooldown, group: None, cost, checks: None, hit, .. } = strike else {
            return None;
        };
        let cost = match cost {
            Some(cost) => LeanCost::of(&cost.pool, cost.amount, cost.floor)?,
            None => LeanCost::NOTHING,
        };
        Some(Self { id: *id, cooldown: *cooldown, cost, hit: LeanHit::of(hit)? })
    }
}

impl Strike {
    fn of(rules: &Rules, ability: &Ability) -> Option<Self> {
        let span = |formula: &Formula| formula.constant().map(cooldowns::span);
        let [listed] = ability.effects.on_target.as_slice() else { return None };
        let lists = [
            ability.effects.on_self.len(),
            ability.requires.len(),
            ability.policies.len(),
            ability.conditions.len(),
        ];
        let options = [
            ability.cast.is_some(),
            ability.channel.is_some(),
            ability.charges.is_some(),
            ability.area.is_some(),
        ];
        let is_the_hosts = ability.payload.is_some() || ability.plan.is_some();
        let needs_tags =
            !ability.source_tags.required.is_empty() || !ability.target_tags.is_empty();
        if lists != [0; 4] || options.contains(&true) || is_the_hosts || needs_tags {
            return None;
        }
        let cost = match ability.costs.as_slice() {
            [] => None,
            [cost] if rules.death.is_none_or(|death| death.health != cost.attribute) => {
                let attribute = &rules[cost.attribute];
                let floor = if attribute.min == Bound::Fixed(f64::NEG_INFINITY) {
                    0.0
                } else {
                    f64::NEG_INFINITY
                };
                Some(Cost {
                    pool: Pool::of(rules, attribute)?,
                    amount: cost.amount.constant().filter(|amount| *amount > 0.0)?,
                    floor,
                })
            }
            _ => return None,
        };
        Some(Self {
            id: ability.id,
            cooldown: ability.cooldown.as_ref().map_or(Some(Time::ZERO), span)?,
            group: match &ability.group {
                Some(group) => Some((group.id, span(&group.cooldown)?)),
                None => None,
            },
            cost,
            checks: Checks::of(ability),
            hit: rules.plain_hit(listed.effect)?.clone(),
            parameters: ability.parameters.as_slice().into(),
        })
    }

    #[inline(always)]
    fn commit(
        &self,
        (rules, now): (&Rules, Time),
        journal: &mut Journal,
        source: RowMut<'_>,
        target: RowMut<'_>,
    ) -> Option<()> {
        let slot = ready_slot(*source, self.id, now).filter(|_| source != target)?;
        let mut left = 0.0;
        if let Some(cost) = &self.cost {
            left = cost.pool.value(*source) - cost.amount;
            (left >= cost.pool.min(*source) && left >= cost.floor).then_some(())?;
        }
        if self.checks.as_ref().is_some_and(|checks| !checks.hold(rules, *source, *target)) {
            return None;
        }
        let health = self.hit.health_left(rules, *source, *target, &self.parameters)?;
        if let Some((group, time)) = self.group {
            let (slot, _) = source.group_slot(group, now).filter(|(_, ready)| *ready <= now)?;
            Writer::for_good(journal).set_group(source, slot, group, now + time);
        }
        source.set_for_good(READY.at(slot), Time::from_ticks(now.ticks() + self.cooldown.ticks()));
        if let Some(cost) = &self.cost {
            cost.pool.set(source, left);
        }
        self.hit.leave(target, health);
        Some(())
    }
}

impl Checks {
    fn of(ability: &Ability) -> Option<Self> {
        let blocked: Box<[TagQuery]> =
            ability.source_tags.blocked.iter().chain(&ability.interrupted_by).copied().collect();
        let needs =
            if ability.source_tags.is_empty() { FragmentSet::empty() } else { FragmentSet::TAGS };
        (ability.range.is_some() || ability.affects != Affects::Any || !blocked.is_empty()).then(
            || Self {
                range: ability.range.unwrap_or(f64::INFINITY),
                affects: ability.affects,
                blocked,
                needs,
            },
        )
    }

    #[inline(never)]
    fn hold(&self, rules: &Rules, source: Row<'_>, target: Row<'_>) -> bool {
        source.position().distance(target.position()) <= self.range
            && self.affects.admits(source.team(), target.team(), false)
            && source.carries(self.needs)
            && tags::first_held(rules, source, &self.blocked).is_none()
    }
}
