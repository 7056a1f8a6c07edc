//! Everything about one entity, for debuggers and character sheets.

use abilium_core::catalog;
use abilium_core::{
    AbilityId, AttributeId, EffectId, GroupId, InstanceId, ParameterId, Position, StableId, TagId,
    Team, TemplateId, Time,
};
use abilium_effects::context::Context;
use abilium_effects::programs::Bounds;
use abilium_effects::states::StateValue;
use abilium_effects::{modifiers, tags};
use abilium_persistence::state::{Derived, Item, Nth, item};
use abilium_storage::{Key, Parts};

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
    /// Its `stacking.max`. It may have more, from before that was lowered.
    pub max_stacks: u32,
    /// The time until it expires, or [`Time::FOREVER`].
    pub remaining: Time,
    /// The whole length of that, for a sweep.
    pub length: Time,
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

impl Operation {
    fn of(operation: catalog::Operation) -> Self {
        match operation {
            catalog::Operation::Add => Self::Add,
            catalog::Operation::Percent => Self::Percent,
            catalog::Operation::Multiply => Self::Multiply,
            catalog::Operation::Set => Self::Set,
        }
    }
}

/// One modifier of one instance; or of one of its stacks, if each has its own magnitudes.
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
    /// Whether the modifier has `for`, so that it counts only in some formulas and not in the value.
    pub is_conditional: bool,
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
    /// The whole length of that, for a sweep.
    pub length: Time,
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
    /// Its owner, if it is a summon.
    pub owner: Option<StableId>,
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
        let mut from = 0;
        (0..bound.row().slots().len()).map(move |place| {
            let slot = bound.row().next_slot(from, Key::ANY).unwrap_or_default();
            from = slot + 1;
            self.effect_from(self.state_in(bound.row()).instance(place, slot))
        })
    }

    fn effect_from(self, instance: item::Instance) -> ActiveEffect {
        let item::Instance {
            id: Derived(instance),
            effect,
            source,
            ability,
            stacks,
            max_stacks: Derived(max_stacks),
            is_paused: Derived(is_paused),
            expires,
            length,
            next_pulse,
            periods,
            shield,
            origin,
            slot: _,
            period: _,
            stack_duration: _,
            is_reaction: _,
        } = instance;
        let remaining = expires.map_or(Time::FOREVER, |expires| self.until(expires));
        let length = length.unwrap_or_else(|| {
            self.rules.effect(effect).persistent().map_or(remaining, |it| it.fixed_duration())
        });
        ActiveEffect {
            instance,
            effect,
            source,
            ability,
            origin,
            stacks: stacks.into(),
            max_stacks: max_stacks.into(),
            remaining,
            length: length.max(remaining),
            next_pulse: next_pulse.map(|next| self.until(next)),
            periods,
            is_paused,
            shield,
        }
    }

    /// A cooldown group, if it is running.
    pub fn group(self, group: GroupId) -> Option<GroupCooldown> {
        let group = self.rules.current(group);
        self.read(|row| {
            let mut running =
                (0..row.groups().len()).filter_map(|slot| self.state_in(row).group(slot));
            self.group_from(running.find(|it| it.group == group)?)
        })
    }

    fn group_from(
        self,
        item::Group { group, ready, length }: item::Group,
    ) -> Option<GroupCooldown> {
        let remaining = self.until(ready);
        (remaining > Time::ZERO).then_some(GroupCooldown { group, remaining, length })
    }

    /// A parameter that one of its instances was applied with.
    pub fn parameter(self, instance: InstanceId, parameter: ParameterId) -> Option<f64> {
        let parameter = self.rules.current(parameter);
        self.read(|row| Context::of(self.rules, row, row.slot_of(instance)?).parameter(parameter))
    }

    /// Everything about it. This allocates, so use the single reads in a frame's loop.
    pub fn inspect(self) -> Inspection {
        let bound = self.glance.bind();
        let (rules, row) = (self.rules, bound.row());
        let count = |tag| HeldTag { tag, count: tags::count(rules, row, tag) };
        let mut it = Inspection {
            id: self.id(),
            template: self.template(),
            team: self.team(),
            position: self.position(),
            owner: self.owner(),
            activity: self.activity(),
            attributes: Vec::new(),
            tags: tags::held(rules, row).into_iter().map(count).collect(),
            grants: Vec::new(),
            groups: Vec::new(),
            effects: Vec::new(),
            casting: None,
            states: Vec::new(),
        };
        self.state_in(row).walk(Parts::all(), |item| match item {
            Item::Attribute(item::Attribute { attribute, value, base }) => {
                let (Bounds { min, max }, base) =
                    (rules.attribute(attribute).bounds(row), base.unwrap_or(value));
                let contributions = Vec::new();
                it.attributes.push(AttributeReport {
                    attribute,
                    base,
                    value,
                    min,
                    max,
                    contributions,
                });
            }
            Item::Instance(instance) => it.effects.push(self.effect_from(instance)),
            Item::Magnitude(item::Magnitude {
                slot: Nth(place),
                modifier: Nth(position),
                magnitude: _,
            }) => {
                let ActiveEffect { effect, instance, is_paused, .. } = it.effects[place];
                let Some(slot) = row.slot_of(instance) else { return };
                let modifier = &rules.effect_at(row, slot).modifiers[position];
                let Ok(at) =
                    it.attributes.binary_search_by_key(&modifier.attribute, |it| it.attribute)
                else {
                    return;
                };
                let (operation, is_conditional) =
                    (Operation::of(modifier.operation), !modifier.for_tags.is_empty());
                modifiers::for_each_magnitude(
                    rules,
                    Context::of(rules, row, slot),
                    position,
                    |magnitude, stacks| {
                        let stacks = stacks.into();
                        it.attributes[at].contributions.push(Contribution {
                            effect,
                            instance,
                            operation,
                            magnitude,
                            stacks,
                            is_paused,
                            is_conditional,
                        });
                    },
                );
            }
            Item::Grant(grant) => it.grants.extend(self.grant_from(grant)),
            Item::Group(group) => it.groups.extend(self.group_from(group)),
            Item::Cast(cast) => it.casting = Some(self.casting_from(cast)),
            Item::TypedState(item::TypedState { tag, value }) => {
                it.states.push(StateReport { tag, value })
            }
            // These are above already.
            Item::Identity(item::Identity { template: _, is_dead: _ })
            | Item::Bond(item::Bond { owner: _, founder: _, ends: _, is_over: _ })
            | Item::Side(item::Side { team: _ })
            | Item::Spot(item::Spot { position: _ })
            | Item::LooseTag(item::LooseTag { tag: _, count: _ }) => {}
            // An inspection leaves these out.
            Item::Regeneration(_)
            | Item::OwnerValue(_)
            | Item::Capture(_)
            | Item::Parameter(_)
            | Item::TriggerTimer(_)
            | Item::TriggerRoll(_)
            | Item::SeparateStack(_)
            | Item::StackValue(_)
            | Item::CastParameter(_)
            | Item::ListedTarget(_)
            | Item::Filing(_)
            | Item::Stream(_) => {}
        });
        it
    }
}
