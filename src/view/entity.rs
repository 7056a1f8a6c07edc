//! The single reads of one entity. None of them allocates.

use std::fmt;

use abilium_abilities::charges::Rule;
use abilium_abilities::groups;
use abilium_core::{
    AbilityId, AttributeId, CastId, Code, EffectId, GroupId, Position, Refusal, StableId, TagId,
    Team, TemplateId, Time,
};
use abilium_effects::programs::Bounds;
use abilium_effects::{Rules, tags};
use abilium_persistence::state::{Deadline, Derived, State, item};
use abilium_storage::{Cast, Flags, Glance, Row, SharedRows};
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
    /// The whole time that one takes to return. It is no less than `recharge`.
    pub recovery: Time,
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
    /// The whole length of that cooldown, for a sweep; zero if it is not running.
    pub cooldown_length: Time,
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
    /// Whether this is a hold that has yet to be released.
    pub is_held: bool,
    /// Its target.
    pub target: Option<StableId>,
    /// How long the cast, or the channel, has run.
    pub elapsed: Time,
    /// How long it has to go. For a hold that is until its `max`, which may be [`Time::FOREVER`].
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
    pub(crate) glance: Glance<'a>,
    pub(crate) now: Time,
}

impl<'a> EntityView<'a> {
    #[inline(always)]
    pub(crate) fn of(
        rules: &'a Rules,
        rows: SharedRows<'a>,
        now: Time,
        entity: Entity,
    ) -> Result<Self, Refusal> {
        rows.glance(entity)
            .map(|glance| Self { rules, glance, now })
            .ok_or_else(|| Code::InvalidEntity.into())
    }

    /// Looks up the rest of its fragments for one read.
    #[inline(always)]
    pub(crate) fn read<T>(self, read: impl FnOnce(Row<'_>) -> T) -> T {
        read(self.glance.bind().row())
    }

    #[inline(always)]
    pub(super) fn state_in<'r>(self, row: Row<'r>) -> State<'r>
    where
        'a: 'r,
    {
        State::of(self.rules, row, self.now)
    }

    pub(super) fn until(self, deadline: Deadline) -> Time {
        deadline.left(self.now).max(Time::ZERO)
    }

    /// Its handle.
    #[inline]
    pub fn entity(self) -> Entity {
        self.glance.entity()
    }

    /// Its stable id.
    #[inline]
    pub fn id(self) -> StableId {
        self.glance.id()
    }

    /// The template that it was made from.
    #[inline]
    pub fn template(self) -> TemplateId {
        self.rules.id(self.glance.template())
    }

    /// Where it stands.
    #[inline]
    pub fn position(self) -> Position {
        self.glance.place().position
    }

    /// Its team.
    #[inline]
    pub fn team(self) -> Team {
        self.glance.place().team
    }

    /// Its owner, who may be gone; `None` unless it is a summon.
    pub fn owner(self) -> Option<StableId> {
        self.read(|row| row.bond()).map(|bond| bond.owner).filter(|id| *id != StableId::NOBODY)
    }

    /// The time until it dies, if it is a summon with a `duration` that is still running.
    pub fn lifetime(self) -> Option<Time> {
        let bond =
            self.read(|row| row.bond()).filter(|it| it.ends != Time::FOREVER && !it.is_over());
        bond.map(|bond| self.now.until(bond.ends))
    }

    /// Whether it is dead.
    #[inline]
    pub fn is_dead(self) -> bool {
        self.glance.is(Flags::DEAD)
    }

    /// Whether it still owes timed work, so that reads show the state so far and changes are refused.
    pub fn is_backlogged(self) -> bool {
        self.glance.is(Flags::BACKLOGGED)
    }

    /// What it is doing.
    #[inline]
    pub fn activity(self) -> Activity {
        match self.cast() {
            None if self.is_dead() => Activity::Dead,
            None => Activity::Idle,
            Some(cast) if cast.is_channel() => Activity::Channeling,
            Some(_) => Activity::Casting,
        }
    }

    /// An attribute's current value; `None` if the entity lacks its domain.
    #[inline]
    pub fn value(self, attribute: AttributeId) -> Option<f64> {
        let attribute = self.rules.current(attribute);
        self.rules.owns(attribute).then(|| self.glance.value(self.rules[attribute].slot))?
    }

    /// An attribute's base, without the contributions of effects; `None` if the entity lacks its domain.
    pub fn base(self, attribute: AttributeId) -> Option<f64> {
        let attribute = self.rules.current(attribute);
        self.rules.owns(attribute).then(|| self.read(|row| row.base(self.rules[attribute].slot)))?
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
        let attribute = self.rules.current(attribute);
        self.value(attribute).map(|_| self.read(|row| self.rules.attribute(attribute).bounds(row)))
    }

    /// Whether it holds this tag or one below it.
    #[inline]
    pub fn has_tag(self, tag: TagId) -> bool {
        let tag = self.rules.current(tag);
        self.rules.owns(tag) && self.read(|row| tags::holds(self.rules, row, self.rules[tag]))
    }

    /// A tag's exact count, without the tags below it.
    pub fn tag_count(self, tag: TagId) -> u32 {
        let tag = self.rules.current(tag);
        if self.rules.owns(tag) { self.read(|row| tags::count(self.rules, row, tag)) } else { 0 }
    }

    /// An effect's stacks, summed over its instances.
    pub fn stacks(self, effect: EffectId) -> u32 {
        let effect = self.rules.current(effect);
        if self.rules.owns(effect) { self.read(|row| self.rules.stacks(row, effect)) } else { 0 }
    }

    /// The time left on the longest instance of an effect; zero if there is none.
    pub fn remaining(self, effect: EffectId) -> Time {
        let effect = self.rules.current(effect);
        self.effects()
            .filter(|held| held.effect == effect)
            .map(|held| held.remaining)
            .max()
            .unwrap_or_default()
    }

    /// One of its abilities, with its cooldown and charges.
    #[inline]
    pub fn grant(self, ability: AbilityId) -> Option<Grant> {
        let ability = self.rules.current(ability);
        self.read(|row| {
            let slot = self.rules.owns(ability).then(|| row.grant_slot(ability))??;
            self.grant_from(self.state_in(row).grant(slot))
        })
    }

    /// `None` if the slot only keeps timers.
    #[inline]
    pub(super) fn grant_from(self, grant: item::Grant) -> Option<Grant> {
        let item::Grant {
            ability,
            is_direct,
            is_granted: Derived(is_granted),
            ready,
            length,
            charges,
            next_charge,
            max_charges: Derived(max),
            recovery: Derived(recovery),
        } = grant;
        let charges = max.zip(recovery).map(|(max, recovery)| {
            // By the clock, which a backlogged entity is behind.
            let (held, recharge) =
                charges.zip(next_charge).map_or((max, Time::ZERO), |(held, next)| {
                    Rule::new(max, recovery).later((held, self.now + next.left(self.now)), self.now)
                });
            Charges {
                held: held.into(),
                max: max.into(),
                recharge,
                recovery: recovery.max(recharge),
            }
        });
        let cooldown = ready.map_or(Time::ZERO, |ready| self.until(ready));
        let cooldown_length =
            length.filter(|_| cooldown > Time::ZERO).unwrap_or_default().max(cooldown);
        is_granted.then_some(Grant { ability, is_direct, cooldown, cooldown_length, charges })
    }

    /// Its abilities, in name order.
    pub fn grants(self) -> impl Iterator<Item = Grant> + 'a {
        let bound = self.glance.bind();
        let slots = self.state_in(bound.row()).grant_slots();
        (0..slots.len()).filter_map(move |at| {
            self.grant_from(self.state_in(bound.row()).grant(slots[at].into()))
        })
    }

    /// The time left on a cooldown group; zero if it is ready.
    pub fn group_cooldown(self, group: GroupId) -> Time {
        let group = self.rules.current(group);
        if self.rules.owns(group) {
            self.read(|row| groups::left(row, group, self.now))
        } else {
            Time::ZERO
        }
    }

    #[inline]
    fn cast(self) -> Option<Cast> {
        self.glance.is(Flags::BUSY).then(|| self.read(|row| row.cast()))?
    }

    /// Its running cast or channel.
    pub fn casting(self) -> Option<Casting> {
        let cast =
            self.glance.is(Flags::BUSY).then(|| self.read(|row| self.state_in(row).cast()))?;
        cast.map(|cast| self.casting_from(cast))
    }

    pub(super) fn casting_from(self, cast: item::Cast) -> Casting {
        let item::Cast {
            id: Derived(id),
            ability,
            target,
            started,
            ends,
            unreleased,
            period,
            pulses,
            point: _,
            has_list: _,
            next_pulse: _,
            owes_pulses: _,
        } = cast;
        Casting {
            id,
            ability,
            is_channel: period.is_some(),
            target: (target != StableId::NOBODY).then_some(target),
            is_held: unreleased.is_some(),
            elapsed: ends.map_or(Time::ZERO, |it| it.left(self.now)).min(Time::ZERO)
                - started.left(self.now),
            remaining: ends.map_or(Time::FOREVER, |it| self.until(it)),
            pulses,
        }
    }

    /// Every byte of the entity's fragments, for tests of rollback. The layout is not stable.
    #[doc(hidden)]
    pub fn fragment_bytes(self) -> Vec<u8> {
        self.read(|row| row.bytes())
    }
}

impl fmt::Debug for EntityView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inspect().fmt(f)
    }
}
