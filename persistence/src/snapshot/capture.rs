//! From a row to a record.

use abilium_abilities::cooldowns;
use abilium_core::catalog::{self, Ability, Clock, Persistent};
use abilium_core::formula::{Formula, Input};
use abilium_core::{Catalog, EffectId, Id, StableId, Subject, Time};
use abilium_effects::{Rules, states};
use abilium_storage::{FragmentSet, Parts, Row, Window};

use super::names::{Name, Namer};
use super::record::{
    Authored, Bond, Capture, Cast, Contribution, Grant, Group, Instance, Modified, Operation,
    Party, Pulse, Record, Regeneration, Stack, StateValue,
};
use crate::state::{Deadline, Derived, Item, Nth, State, item};

impl Namer {
    /// Overwrites `record` with an entity's state, reusing its buffers. Other entities are given as
    /// [`Party::Id`]. Returns when the same timers would be running.
    pub fn capture(
        &mut self,
        rules: &Rules,
        row: Row<'_>,
        now: Time,
        record: &mut Record,
    ) -> Window {
        blank(record);
        record.has_tags = row.carries(FragmentSet::TAGS);
        record.has_abilities = row.carries(FragmentSet::ABILITIES);
        let state = State::of(rules, row, now);
        let mut scribe = Scribe {
            namer: self,
            rules,
            id: row.id(),
            now,
            reached: state.reached(),
            effect: None,
        };
        state.walk(
            Parts::all(),
            #[inline(always)]
            |item| scribe.write(item, record),
        );
        for position in 0..record.modified.len() {
            let Modified { attribute, value, .. } = record.modified[position];
            record.modified[position].plain = record.effective(attribute) == Some(value);
        }
        state.window()
    }

    /// Overwrites the bases alone.
    pub fn capture_attributes(&mut self, rules: &Rules, row: Row<'_>, record: &mut Record) {
        record.attributes.clear();
        State::of(rules, row, Time::ZERO).walk(Parts::VALUES, |item| {
            if let Item::Attribute(it) = item {
                record
                    .attributes
                    .push((self.name(rules, it.attribute), it.base.unwrap_or(it.value)));
            }
        });
    }
}

/// Empties what the items add to, and keeps its buffers.
fn blank(record: &mut Record) {
    record.attributes.clear();
    record.tags.clear();
    record.grants.clear();
    record.groups.clear();
    record.regeneration.clear();
    record.instances.clear();
    record.modified.clear();
    record.states.clear();
    (record.cast, record.bond) = (None, None);
}

struct Scribe<'a> {
    namer: &'a mut Namer,
    rules: &'a Rules,
    id: StableId,
    now: Time,
    reached: Time,
    /// The effect of the last instance.
    effect: Option<&'a Persistent>,
}

impl Scribe<'_> {
    #[inline]
    fn name(&mut self, id: impl Id) -> Name {
        self.namer.name(self.rules, id)
    }

    fn left(&self, deadline: Deadline) -> Time {
        deadline.left(self.now)
    }

    fn timer(&self, clock: Clock, ready: Option<Deadline>) -> Time {
        self.left(ready.unwrap_or(Deadline::on(clock, clock.now(self.reached))))
    }

    fn clock(&mut self, clock: Clock) -> Option<Name> {
        self.rules.clock_name(clock).map(|name| self.namer.text(name))
    }

    fn party(&self, id: StableId) -> Party {
        match id {
            StableId::NOBODY => Party::Nobody,
            _ if id == self.id => Party::Itself,
            _ => Party::Id(id),
        }
    }

    fn pulse(&self, period: Option<Time>, next: Option<Deadline>, completed: u32) -> Option<Pulse> {
        Some(Pulse { period: period?, next: self.left(next?), completed })
    }

    #[inline(always)]
    fn write(&mut self, item: Item, record: &mut Record) {
        let rules = self.rules;
        let last = self.effect.zip(record.instances.last_mut());
        let (instance, cast) = (|| last.expect("an instance comes first"), record.cast.as_mut());
        let cast = || cast.expect("the cast comes first");
        match item {
            Item::Identity(item::Identity { template, is_dead }) => {
                (record.template, record.dead) = (Some(self.name(template)), is_dead);
                record.profile =
                    rules[template].profile.map(|it| (self.name(it), rules[it].version));
            }
            Item::Side(item::Side { team }) => record.team = team,
            Item::Stream(item::Stream { random }) => record.random = random,
            // A world save keeps these beside the record, and a snapshot leaves them out.
            Item::Spot(item::Spot { position: _ })
            | Item::Filing(item::Filing { region: _, save_flags: _ }) => {}
            Item::Attribute(item::Attribute { attribute, value, base }) => {
                let attribute = self.name(attribute);
                record.attributes.push((attribute, base.unwrap_or(value)));
                record.modified.extend(base.map(|_| Modified { attribute, value, plain: false }));
            }
            Item::Regeneration(item::Regeneration { attribute, every, next }) => {
                let (attribute, next) = (self.name(attribute), self.left(next));
                record.regeneration.push(Regeneration { attribute, every, next });
            }
            Item::LooseTag(item::LooseTag { tag, count }) => {
                record.tags.push((self.name(tag), count.into()));
            }
            Item::TypedState(item::TypedState { tag, value }) => {
                record.states.push((self.name(tag), self.state(value)));
            }
            Item::Bond(item::Bond { owner, founder, ends, is_over }) => {
                let ([owner, founder], ends) =
                    ([owner, founder].map(|id| self.party(id)), ends.map(|it| self.left(it)));
                record.bond = Some(Bond { owner, founder, ends, is_over, seen: Vec::new() });
            }
            Item::OwnerValue(item::OwnerValue { attribute, value }) => {
                record
                    .bond
                    .as_mut()
                    .expect("the bond comes first")
                    .seen
                    .push((self.name(attribute), value));
            }
            Item::Instance(instance) => record.instances.push(self.instance(instance)),
            Item::Magnitude(item::Magnitude { slot: _, modifier: Nth(position), magnitude }) => {
                let (effect, instance) = instance();
                let modifier = &effect.modifiers[position];
                instance.contributions.push(Contribution {
                    attribute: self.name(modifier.attribute),
                    operation: modifier.operation.into(),
                    magnitude: (!modifier.live).then_some(magnitude),
                });
            }
            Item::Capture(item::Capture { slot: _, capture: Nth(position), value }) => {
                let (effect, instance) = instance();
                instance.captures.push((self.input(effect, effect.captures[position]), value));
            }
            Item::Parameter(item::Parameter { slot: _, parameter, value }) => {
                instance().1.parameters.push((self.name(parameter), value));
            }
            Item::TriggerTimer(item::TriggerTimer { slot: _, trigger: Nth(position), ready }) => {
                let (effect, instance) = instance();
                instance.triggers.push((
                    self.name(known_by(rules, effect, position)),
                    self.timer(effect.clock, ready),
                ));
            }
            Item::TriggerRoll(item::TriggerRoll { slot: _, trigger: Nth(position), rolled }) => {
                let (effect, instance) = instance();
                instance
                    .rolls
                    .push((self.name(known_by(rules, effect, position)), self.left(rolled)));
            }
            Item::SeparateStack(item::SeparateStack { slot: _, stack: _, expires }) => {
                let (expires, values, parameters) =
                    (expires.map(|it| self.left(it)), Default::default(), Default::default());
                instance().1.separate_stacks.push(Stack { expires, values, parameters });
            }
            Item::StackValue(item::StackValue {
                slot: _,
                stack: Nth(stack),
                position: Nth(position),
                value,
            }) => {
                let (effect, instance) = instance();
                let stack = &mut instance.separate_stacks[stack];
                match position.checked_sub(effect.modifiers.len() + effect.captures.len()) {
                    Some(at) => {
                        stack.parameters.push((self.name(effect.later_parameters[at]), value))
                    }
                    None => stack.values.push(value),
                }
            }
            Item::Grant(item::Grant {
                ability,
                is_direct,
                is_granted: _,
                max_charges: _,
                recovery: _,
                ready,
                length,
                charges,
                next_charge,
            }) => {
                let clock = rules[ability].clock;
                record.grants.push(Grant {
                    ability: self.name(ability),
                    direct: is_direct,
                    cooldown: self.timer(clock, ready),
                    length: length.unwrap_or_default(),
                    clock: self.clock(clock),
                    charges: charges.map(|held| (held.into(), self.timer(clock, next_charge))),
                });
            }
            Item::Group(item::Group { group, ready, length }) => {
                record.groups.push(Group {
                    group: self.name(group),
                    left: self.left(ready),
                    length,
                });
            }
            Item::Cast(cast) => record.cast = Some(self.cast(cast)),
            Item::CastParameter(item::CastParameter { parameter, value }) => {
                cast().parameters.push((self.name(parameter), value));
            }
            Item::ListedTarget(item::ListedTarget { place: _, target }) => {
                cast().listed.get_or_insert_default().push(self.party(target));
            }
        }
    }

    fn instance(&mut self, instance: item::Instance) -> Instance {
        let item::Instance {
            slot: _,
            id: _,
            effect,
            source,
            ability,
            stacks,
            max_stacks: _,
            is_paused: Derived(paused),
            expires,
            length,
            period,
            next_pulse,
            periods,
            shield,
            stack_duration,
            origin,
            is_reaction,
        } = instance;
        self.effect = self.rules[effect].persistent();
        Instance {
            effect: self.name(effect),
            source: self.party(source),
            ability: ability.map(|ability| self.name(ability)),
            stacks: stacks.into(),
            paused,
            expires: expires.map(|expires| self.left(expires)),
            pulse: self.pulse(period, next_pulse, periods),
            tags: self
                .effect
                .into_iter()
                .flat_map(|it| &it.grant_tags)
                .map(|it| self.name(*it))
                .collect(),
            contributions: Default::default(),
            captures: Default::default(),
            parameters: Default::default(),
            origin,
            shield,
            stack_duration,
            triggers: Default::default(),
            rolls: Vec::new(),
            separate_stacks: Vec::new(),
            is_reaction: is_reaction.is_some(),
            length,
            clock: self.effect.and_then(|it| self.clock(it.clock)),
        }
    }

    fn input(&mut self, effect: &Persistent, input: Input) -> Capture {
        let name = match input {
            Input::Attribute(_, id)
            | Input::Scoped(_, id, _)
            | Input::Base(_, id)
            | Input::Owner(id, _) => Some(self.name(id)),
            Input::Summons(_, template) => Some(self.name(template)),
            Input::Has(_, query) | Input::Casting(_, query) => Some(self.name(query.tag)),
            Input::Stacks(_, effect) | Input::Held(_, _, effect, _) => Some(self.name(effect)),
            Input::OuterLet(position) => {
                return Capture::Let(self.namer.text(&effect.lets[usize::from(position)].name));
            }
            Input::Fact(_) => None,
            Input::Parameter(_) | Input::Cause(_) => unreachable!("these are not captured"),
        };
        let of_source = input.subject() == Some(Subject::Source);
        match name.filter(|_| is_told_by_name(input)) {
            Some(name) if of_source => Capture::Source(name),
            Some(name) => Capture::Target(name),
            None => Capture::Term {
                sort: input.sort(),
                of_source,
                name,
                context: self.rules.context_key(input),
            },
        }
    }

    fn cast(&mut self, cast: item::Cast) -> Cast {
        let item::Cast {
            id: _,
            ability,
            target,
            point,
            has_list,
            started,
            ends,
            unreleased,
            period,
            next_pulse,
            pulses,
            owes_pulses: Derived(owes_pulses),
        } = cast;
        Cast {
            ability: self.name(ability),
            save_version: self.rules[ability].save_version,
            authored: authored_times(&self.rules[ability]),
            started: self.left(started),
            ends: ends.map_or(Time::FOREVER, |it| self.left(it)),
            unreleased,
            channel: self.pulse(period, next_pulse, pulses),
            owes_pulses,
            target: self.party(target),
            listed: has_list.then(Vec::new),
            point,
            parameters: Default::default(),
        }
    }

    fn state(&mut self, value: states::StateValue) -> StateValue {
        match value {
            states::StateValue::Bool(flag) => StateValue::Bool(flag),
            states::StateValue::Integer(number) => StateValue::Integer(number),
            states::StateValue::Float(number) => StateValue::Float(number),
            states::StateValue::Name(name) => StateValue::Name(name.to_string()),
            states::StateValue::Tag(tag) => StateValue::Tag(tag.map(|tag| self.name(tag))),
            _ => unreachable!("there are five types"),
        }
    }
}

/// Whether the kind of its name says what an input is.
pub(super) fn is_told_by_name(input: Input) -> bool {
    matches!(input, Input::Attribute(..) | Input::Has(..) | Input::Stacks(..))
}

/// The effect by which a record knows the trigger or intercept at this position.
pub(super) fn known_by(catalog: &Catalog, effect: &Persistent, position: usize) -> EffectId {
    catalog[effect.triggers[position].apply].first().map_or(effect.id, |entry| entry.effect)
}

/// What [`Cast::authored`] holds.
pub(super) fn authored_times(ability: &Ability) -> [Authored; 3] {
    let channel = ability.channel.as_ref();
    let formulas =
        [ability.cast.as_ref(), channel.map(|it| &it.duration), channel.map(|it| &it.period)];
    formulas.map(|formula| match formula.map(Formula::constant) {
        None => Authored::Absent,
        Some(Some(seconds)) => Authored::Fixed(cooldowns::span(seconds)),
        Some(None) => Authored::Formula,
    })
}

impl From<catalog::Operation> for Operation {
    fn from(operation: catalog::Operation) -> Self {
        match operation {
            catalog::Operation::Add => Self::Add,
            catalog::Operation::Percent => Self::Percent,
            catalog::Operation::Multiply => Self::Multiply,
            catalog::Operation::Set => Self::Set,
        }
    }
}
