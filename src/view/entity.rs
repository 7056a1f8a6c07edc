//! The single reads of one entity. None of them allocates.

use std::fmt;

use abilium_core::{
    AbilityId, AttributeId, CastId, Code, EffectId, GroupId, Position, Refusal, StableId, TagId,
    Team, TemplateId, Time,
};
use abilium_effects::attributes::Bounds;
use abilium_effects::{Rules, cooldowns, grants, tags};
use abilium_storage::field::{GRANT, READY, RECHARGED};
use abilium_storage::{Flags, Row, Rows};
use hecs::Entity;

/// What an entity is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Activity {
    /// Nothing that takes time.
    Idle,
    /// Casting, with nothing paid yet.
    Casting,
    /// Channeling.
    Channeling,
    /// It is dead.
    Dead,
}

/// An ability's charges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Charges {
    /// How many are in hand.
    pub held: u32,
    /// How many it can hold.
    pub max: u32,
    /// The time until the next returns; zero when full.
    pub recharge: Time,
}

/// An ability that an entity has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grant {
    /// The ability.
    pub ability: AbilityId,
    /// Whether it was granted directly, and not only by an effect.
    pub is_direct: bool,
    /// The time left on its own cooldown.
    pub cooldown: Time,
    /// Its charges, if it has any.
    pub charges: Option<Charges>,
}

/// A running cast or channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Casting {
    /// Its id, which the cast and the channel after it share.
    pub id: CastId,
    /// The ability.
    pub ability: AbilityId,
    /// Whether this is the channel, so that the ability has committed.
    pub is_channel: bool,
    /// Its target.
    pub target: Option<StableId>,
    /// How long the cast, or the channel, has run.
    pub elapsed: Time,
    /// How long it has to go.
    pub remaining: Time,
    /// The channel's pulses so far.
    pub pulses: u32,
}

impl Casting {
    /// How far it has got, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.elapsed.seconds() / (self.elapsed + self.remaining).seconds()
    }
}

/// One entity, for reading. An id of another catalog reads as something that the entity does not have.
#[derive(Clone, Copy)]
pub struct EntityView<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) row: Row<'a>,
    pub(crate) now: Time,
}

impl<'a> EntityView<'a> {
    #[inline(always)]
    pub(crate) fn of(
        rules: &'a Rules,
        rows: &'a Rows<'a>,
        now: Time,
        entity: Entity,
    ) -> Result<Self, Refusal> {
        rows.get(entity)
            .map(|row| Self { rules, row, now })
            .ok_or_else(|| Code::InvalidEntity.into())
    }

    /// Its handle.
    #[inline]
    pub fn entity(self) -> Entity {
        self.row.entity()
    }

    /// Its stable id.
    #[inline]
    pub fn id(self) -> StableId {
        self.row.id()
    }

    /// The template that it was made from.
    #[inline]
    pub fn template(self) -> TemplateId {
        self.rules.template_of(self.row).id
    }

    /// Where it stands.
    #[inline]
    pub fn position(self) -> Position {
        self.row.position()
    }

    /// Its team.
    #[inline]
    pub fn team(self) -> Team {
        self.row.team()
    }

    /// Whether it is dead.
    #[inline]
    pub fn is_dead(self) -> bool {
        self.row.is(Flags::DEAD)
    }

    /// Whether it still owes timed work, so that reads show the state so far and changes are refused.
    pub fn is_backlogged(self) -> bool {
        self.row.is(Flags::BACKLOGGED)
    }

    /// What it is doing.
    #[inline]
    pub fn activity(self) -> Activity {
        match self.row.cast() {
            None if self.is_dead() => Activity::Dead,
            None => Activity::Idle,
            Some(cast) if cast.is_channel() => Activity::Channeling,
            Some(_) => Activity::Casting,
        }
    }

    /// An attribute's current value; `None` if the entity lacks its domain.
    #[inline]
    pub fn value(self, attribute: AttributeId) -> Option<f64> {
        self.rules.owns(attribute).then(|| self.row.value(&self.rules[attribute]))?
    }

    /// An attribute's base, without the contributions of effects; `None` if the entity lacks its domain.
    pub fn base(self, attribute: AttributeId) -> Option<f64> {
        self.rules.owns(attribute).then(|| self.row.base(&self.rules[attribute]))?
    }

    /// An attribute's minimum now, or minus infinity; `None` if the entity lacks its domain.
    pub fn min(self, attribute: AttributeId) -> Option<f64> {
        self.bounds(attribute).map(|bounds| bounds.min)
    }

    /// An attribute's maximum now, or infinity; `None` if the entity lacks its domain.
    pub fn max(self, attribute: AttributeId) -> Option<f64> {
        self.bounds(attribute).map(|bounds| bounds.max)
    }

    fn bounds(self, attribute: AttributeId) -> Option<Bounds> {
        self.value(attribute).map(|_| Bounds::of(self.rules, self.row, &self.rules[attribute]))
    }

    /// Whether it holds this tag or one below it.
    #[inline]
    pub fn has_tag(self, tag: TagId) -> bool {
        self.rules.owns(tag) && tags::holds(self.rules, self.row, self.rules[tag])
    }

    /// A tag's exact count, without the tags below it.
    pub fn tag_count(self, tag: TagId) -> u32 {
        if self.rules.owns(tag) { tags::count(self.rules, self.row, tag) } else { 0 }
    }

    /// An effect's stacks, summed over its instances.
    pub fn stacks(self, effect: EffectId) -> u32 {
        self.rules.stacks(self.row, effect)
    }

    /// The time left on the longest instance of an effect; zero if there is none.
    pub fn remaining(self, effect: EffectId) -> Time {
        self.effects()
            .filter(|held| held.effect == effect)
            .map(|held| held.remaining)
            .max()
            .unwrap_or_default()
    }

    /// One of its abilities, with its cooldown and charges.
    #[inline]
    pub fn grant(self, ability: AbilityId) -> Option<Grant> {
        let slot = self
            .rules
            .owns(ability)
            .then(|| grants::granted_slot(self.rules, self.row, ability))??;
        let charges = self.rules[ability].charges.map(|rule| {
            let (held, recharge) =
                cooldowns::charges(rule, self.row.get(RECHARGED.at(slot)), self.now);
            Charges { held: held.into(), max: rule.max.into(), recharge }
        });
        let cooldown = cooldowns::left(self.row.get(READY.at(slot)), self.now);
        Some(Grant { ability, is_direct: self.row.is_loose_grant(slot), cooldown, charges })
    }

    /// Its abilities, in name order.
    pub fn grants(self) -> impl Iterator<Item = Grant> + 'a {
        let indexes = (0..self.row.grant_count()).map(|slot| self.row.get(GRANT.at(slot)));
        let mut indexes: arrayvec::ArrayVec<u16, { abilium_core::limits::GRANTS }> =
            indexes.collect();
        indexes.sort_unstable();
        indexes.into_iter().filter_map(move |index| self.grant(self.rules.id(index)))
    }

    /// The time left on a cooldown group; zero if it is ready.
    pub fn group_cooldown(self, group: GroupId) -> Time {
        if self.rules.owns(group) {
            cooldowns::group_left(self.row, group, self.now)
        } else {
            Time::ZERO
        }
    }

    /// Its running cast or channel.
    pub fn casting(self) -> Option<Casting> {
        self.row.cast().map(|cast| Casting {
            id: cast.id(),
            ability: self.rules.id(cast.ability),
            is_channel: cast.is_channel(),
            target: (cast.target != StableId::NOBODY).then_some(cast.target),
            elapsed: self.now.min(cast.ends) - cast.started,
            remaining: cooldowns::left(cast.ends, self.now),
            pulses: cast.pulses,
        })
    }

    /// Every byte of the entity's fragments, for tests of rollback. The layout is not stable.
    #[doc(hidden)]
    pub fn fragment_bytes(self) -> Vec<u8> {
        self.row.bytes()
    }
}

impl fmt::Debug for EntityView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inspect().fmt(f)
    }
}
