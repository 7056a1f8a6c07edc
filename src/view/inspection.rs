//! Everything about one entity, for debuggers and character sheets.

use abilium_abilities::groups;
use abilium_core::catalog::{self, Attribute};
use abilium_core::{
    AbilityId, AttributeId, EffectId, GroupId, InstanceId, ParameterId, Position, StableId, TagId,
    Team, TemplateId, Time,
};
use abilium_effects::context::Context;
use abilium_effects::programs::Bounds;
use abilium_effects::states::StateValue;
use abilium_effects::{modifiers, tags};
use abilium_storage::Row;

use super::{Activity, Casting, EntityView, Grant};

/// One instance of a persistent effect.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActiveEffect {
    /// Its id.
    pub instance: InstanceId,
    /// Its effect.
    pub effect: EffectId,
    /// Its source, which may be gone.
    pub source: StableId,
    /// The ability that applied it.
    pub ability: Option<AbilityId>,
    /// Where it came from.
    pub origin: Option<Position>,
    /// How many stacks it has.
    pub stacks: u32,
    /// The time until it expires, or [`Time::FOREVER`].
    pub remaining: Time,
    /// The time until its next period ends, if it has a period.
    pub next_pulse: Option<Time>,
    /// How many periods have ended.
    pub periods: u32,
    /// Whether it is paused.
    pub is_paused: bool,
    /// What is left of its shield, if it is one.
    pub shield: Option<f64>,
}

/// How a contribution counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operation {
    /// Added to the base.
    Add,
    /// Added to the other percentages.
    Percent,
    /// Multiplied in.
    Multiply,
    /// Replaces the value; the newest wins.
    Set,
}

/// One modifier of one instance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contribution {
    /// The instance's effect.
    pub effect: EffectId,
    /// The instance.
    pub instance: InstanceId,
    /// How it counts.
    pub operation: Operation,
    /// The magnitude of one stack.
    pub magnitude: f64,
    /// How many times it counts.
    pub stacks: u32,
    /// Whether the instance is paused, so that it does not count at all.
    pub is_paused: bool,
}

/// One attribute, and how its value comes about.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AttributeReport {
    /// The attribute.
    pub attribute: AttributeId,
    /// Its base.
    pub base: f64,
    /// Its current value.
    pub value: f64,
    /// Its minimum now; minus infinity if it has none.
    pub min: f64,
    /// Its maximum now; infinity if it has none.
    pub max: f64,
    /// Oldest instance first.
    pub contributions: Vec<Contribution>,
}

/// A tag that an entity holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeldTag {
    /// The tag.
    pub tag: TagId,
    /// Its exact count, as [`EntityView::tag_count`] gives it.
    pub count: u32,
}

/// A cooldown group that is running.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroupCooldown {
    /// The group.
    pub group: GroupId,
    /// The time until it is ready.
    pub remaining: Time,
}

/// One typed state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StateReport {
    /// The tag that names it.
    pub tag: TagId,
    /// Its value.
    pub value: StateValue,
}

/// One entity at one moment. Made by [`EntityView::inspect`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inspection {
    /// Its stable id.
    pub id: StableId,
    /// Its template.
    pub template: TemplateId,
    /// Its team.
    pub team: Team,
    /// Where it stands.
    pub position: Position,
    /// What it is doing.
    pub activity: Activity,
    /// The attributes that it has, in name order.
    pub attributes: Vec<AttributeReport>,
    /// The tags that it holds with their exact counts, in name order.
    pub tags: Vec<HeldTag>,
    /// Its abilities, in name order.
    pub grants: Vec<Grant>,
    /// The running cooldown groups with their time left, in name order.
    pub groups: Vec<GroupCooldown>,
    /// Its instances, oldest first.
    pub effects: Vec<ActiveEffect>,
    /// Its running cast or channel.
    pub casting: Option<Casting>,
    /// Its typed states, in authored order.
    pub states: Vec<StateReport>,
}

impl<'a> EntityView<'a> {
    /// Its instances, oldest first. This allocates nothing.
    pub fn effects(self) -> impl ExactSizeIterator<Item = ActiveEffect> + 'a {
        let bound = self.glance.bind();
        (0..bound.row().instance_count()).map(move |slot| {
            let (rules, row) = (self.rules, bound.row());
            let (instance, context) = (row.instance(slot), Context::of(rules, row, slot));
            let effect = rules.effect_at(row, slot);
            ActiveEffect {
                instance: row.instance_id(slot),
                effect: effect.id,
                source: instance.source,
                ability: instance.ability.get(rules.stamp),
                origin: context.origin(),
                stacks: instance.stacks.into(),
                remaining: self.now.until(instance.expires),
                next_pulse: effect.period.as_ref().map(|_| self.now.until(instance.next_pulse)),
                periods: instance.periods,
                is_paused: row.is_paused(slot),
                shield: context.pool(),
            }
        })
    }

    /// A parameter that one of its instances was applied with.
    pub fn parameter(self, instance: InstanceId, parameter: ParameterId) -> Option<f64> {
        self.read(|row| Context::of(self.rules, row, row.slot_of(instance)?).parameter(parameter))
    }

    /// Everything about it. This allocates, so use the single reads in a frame's loop.
    pub fn inspect(self) -> Inspection {
        let bound = self.glance.bind();
        let (rules, row) = (self.rules, bound.row());
        let running = groups::running(row, self.now).map(|(group, ready)| GroupCooldown {
            group: rules.id(group),
            remaining: ready - self.now,
        });
        let mut groups: Vec<_> = running.collect();
        groups.sort_unstable_by_key(|running| running.group);
        Inspection {
            id: self.id(),
            template: self.template(),
            team: self.team(),
            position: self.position(),
            activity: self.activity(),
            attributes: rules
                .attributes
                .iter()
                .filter_map(|attribute| self.report(row, attribute))
                .collect(),
            tags: tags::held(rules, row)
                .into_iter()
                .map(|tag| HeldTag { tag, count: self.tag_count(tag) })
                .collect(),
            grants: self.grants().collect(),
            groups,
            effects: self.effects().collect(),
            casting: self.casting(),
            states: self
                .states()
                .map(|state| StateReport { tag: state.tag(), value: state.value() })
                .collect(),
        }
    }

    fn report(self, row: Row<'_>, attribute: &Attribute) -> Option<AttributeReport> {
        let rules = self.rules;
        let Bounds { min, max } = rules.attribute(attribute.id).bounds(row);
        let contributions = rules.instances(row).flat_map(|(slot, effect)| {
            let modifiers = effect
                .modifiers
                .iter()
                .enumerate()
                .filter(|(_, modifier)| modifier.attribute == attribute.id);
            modifiers.map(move |(position, modifier)| Contribution {
                effect: effect.id,
                instance: row.instance_id(slot),
                operation: match modifier.operation {
                    catalog::Operation::Add => Operation::Add,
                    catalog::Operation::Percent => Operation::Percent,
                    catalog::Operation::Multiply => Operation::Multiply,
                    catalog::Operation::Set => Operation::Set,
                },
                magnitude: modifiers::magnitude(rules, Context::of(rules, row, slot), position),
                stacks: row.instance(slot).stacks.into(),
                is_paused: row.is_paused(slot),
            })
        });
        let (base, value) = (row.base(attribute.slot)?, row.value(attribute.slot)?);
        Some(AttributeReport {
            attribute: attribute.id,
            base,
            value,
            min,
            max,
            contributions: contributions.collect(),
        })
    }
}
