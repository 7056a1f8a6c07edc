//! From a row to a record.

use abilium_abilities::{StoredAim, charges, cooldowns, groups};
use abilium_core::catalog::{self, Ability, Persistent};
use abilium_core::formula::{Formula, Input};
use abilium_core::{GroupId, Id, StableId, Subject, TagId, Time, limits};
use abilium_effects::context::Context;
use abilium_effects::{Rules, states};
use abilium_storage::field::{GRANT, RANDOM, READY, RECHARGED, REGEN_DUE};
use abilium_storage::{Flags, FragmentSet, Row};
use arrayvec::ArrayVec;

use super::record::{
    Authored, Capture, Cast, Contribution, Grant, Instance, Modified, Operation, Party, Pulse,
    Regeneration, StateValue,
};
use super::{Name, Namer, Record};

impl Namer {
    /// Overwrites `record` with an entity's state, reusing its buffers. Other entities are given as
    /// [`Party::Id`].
    pub fn capture(&mut self, rules: &Rules, row: Row<'_>, now: Time, record: &mut Record) {
        let reached = if row.is(Flags::OWES_INSTANTS) { rules.next_instant(row) } else { now };
        self.capture_attributes(rules, row, record);
        let mut reader = Reader { namer: self, rules, row, now, reached: reached.min(now) };
        reader.tags(record);
        reader.grants(record);
        reader.regeneration(record);
        reader.instances(record);
        reader.states(record);
        record.cast = row.cast().map(|cast| reader.cast(cast));
        record.template = Some(reader.name(rules.template_of(row).id));
        (record.team, record.dead, record.random) =
            (row.team(), row.is(Flags::DEAD), row.get(RANDOM));
    }

    /// Overwrites the bases alone.
    pub fn capture_attributes(&mut self, rules: &Rules, row: Row<'_>, record: &mut Record) {
        record.attributes.clear();
        for attribute in &rules.attributes {
            if let Some(base) = row.base(attribute.slot) {
                record.attributes.push((self.name(rules, attribute.id), base));
            }
        }
    }
}

struct Reader<'a> {
    namer: &'a mut Namer,
    rules: &'a Rules,
    row: Row<'a>,
    now: Time,
    /// How far the entity has got. With a backlog it is behind the clock, and a timer that has run
    /// out by the clock is still running for the pulses that it owes.
    reached: Time,
}

impl Reader<'_> {
    #[inline]
    fn name(&mut self, id: impl Id) -> Name {
        self.namer.name(self.rules, id)
    }

    fn timer(&self, ready: Time) -> Time {
        ready.max(self.reached) - self.now
    }

    fn party(&self, id: StableId) -> Party {
        match id {
            StableId::NOBODY => Party::Nobody,
            _ if id == self.row.id() => Party::Itself,
            _ => Party::Id(id),
        }
    }

    fn tags(&mut self, record: &mut Record) {
        let row = self.row;
        record.has_tags = row.carries(FragmentSet::TAGS);
        record.tags.clear();
        let mut tags: ArrayVec<u16, { limits::TAGS }> = row.loose_tags().collect();
        tags.sort_unstable();
        for index in tags {
            let tag: TagId = self.rules.id(index);
            record.tags.push((self.name(tag), row.loose_count(tag).into()));
        }
    }

    fn grants(&mut self, record: &mut Record) {
        let (rules, row) = (self.rules, self.row);
        record.has_abilities = row.carries(FragmentSet::ABILITIES);
        record.grants.clear();
        record.groups.clear();
        if !record.has_abilities {
            return;
        }
        let mut slots: ArrayVec<(u16, usize), { limits::GRANTS }> =
            (0..row.grant_count()).map(|slot| (row.get(GRANT.at(slot)), slot)).collect();
        slots.sort_unstable();
        for (index, slot) in slots {
            let (ability, recharged) = (&rules.abilities[usize::from(index)], RECHARGED.at(slot));
            let recovering = ability.charges.filter(|_| row.get(recharged) > self.reached);
            record.grants.push(Grant {
                ability: self.name(ability.id),
                direct: row.is_direct_grant(slot),
                cooldown: self.timer(row.get(READY.at(slot))),
                charges: recovering.map(|rule| {
                    let (held, next) = charges::in_hand(rule, row.get(recharged), self.reached);
                    (held.into(), self.timer(self.reached + next))
                }),
            });
        }
        let mut groups: ArrayVec<_, { limits::GROUPS }> =
            groups::running(row, self.reached).collect();
        groups.sort_unstable();
        for (group, ready) in groups {
            record.groups.push((self.name(rules.id::<GroupId>(group)), self.timer(ready)));
        }
    }

    fn regeneration(&mut self, record: &mut Record) {
        record.regeneration.clear();
        for (position, rule) in self.rules.template_of(self.row).regen.iter().enumerate() {
            let next = self.row.get(REGEN_DUE.at(position)) - self.now;
            let attribute = self.name(rule.attribute);
            record.regeneration.push(Regeneration { attribute, every: rule.every, next });
        }
    }

    fn instances(&mut self, record: &mut Record) {
        let (rules, row) = (self.rules, self.row);
        record.instances.clear();
        record.instances.extend((0..row.instance_count()).map(|slot| self.instance(slot)));
        record.modified.clear();
        if !row.is(Flags::MODIFIED) {
            return;
        }
        for it in rules.attributes.iter().filter(|it| row.modified_base(it.slot).is_some()) {
            let (attribute, value) = (self.name(it.id), row.value(it.slot).unwrap_or_default());
            let plain = record.effective(attribute) == Some(value);
            record.modified.push(Modified { attribute, value, plain });
        }
    }

    fn instance(&mut self, slot: usize) -> Instance {
        let (rules, now) = (self.rules, self.now);
        let (held, context) = (self.row.instance(slot), Context::of(rules, self.row, slot));
        let effect = rules.effect_at(self.row, slot);
        let mut saved = Instance {
            effect: self.name(effect.id),
            source: self.party(held.source),
            ability: held.ability.get(rules.stamp).map(|ability| self.name(ability)),
            stacks: held.stacks.into(),
            paused: self.row.is_paused(slot),
            expires: (held.expires != Time::FOREVER).then(|| held.expires - now),
            pulse: (held.period != Time::FOREVER).then(|| Pulse {
                period: held.period,
                next: held.next_pulse - now,
                completed: held.periods,
            }),
            tags: Default::default(),
            contributions: Default::default(),
            captures: Default::default(),
            parameters: Default::default(),
            origin: context.origin(),
            shield: context.pool(),
            stack_duration: context.duration(),
            triggers: Default::default(),
        };
        self.context(effect, context, &mut saved);
        saved
    }

    fn context(&mut self, effect: &Persistent, context: Context<'_>, saved: &mut Instance) {
        for tag in &effect.grant_tags {
            saved.tags.push(self.name(*tag));
        }
        for (position, modifier) in effect.modifiers.iter().enumerate() {
            saved.contributions.push(Contribution {
                attribute: self.name(modifier.attribute),
                operation: modifier.operation.into(),
                magnitude: (!modifier.live).then(|| context.magnitude(position)),
            });
        }
        for (position, input) in effect.captures.iter().enumerate() {
            saved.captures.push((self.input(effect, *input), context.capture(position)));
        }
        for (parameter, value) in context.parameters() {
            saved.parameters.push((self.name(parameter), value));
        }
        for (position, trigger) in effect.triggers.iter().enumerate() {
            if trigger.cooldown > Time::ZERO {
                let left = self.timer(context.triggers_ready()[position]);
                saved.triggers.push((self.name(trigger.apply), left));
            }
        }
    }

    fn input(&mut self, effect: &Persistent, input: Input) -> Capture {
        let (subject, name) = match input {
            Input::Attribute(subject, attribute) => (subject, self.name(attribute)),
            Input::Has(subject, query) => (subject, self.name(query.tag)),
            Input::Stacks(subject, effect) => (subject, self.name(effect)),
            Input::OuterLet(position) => {
                return Capture::Let(self.namer.text(&effect.lets[usize::from(position)].name));
            }
            Input::Parameter(_) => unreachable!("parameters are kept, not captured"),
        };
        if subject == Subject::Source { Capture::Source(name) } else { Capture::Target(name) }
    }

    fn cast(&mut self, cast: abilium_storage::Cast) -> Cast {
        let (ability, now) = (&self.rules.abilities[usize::from(cast.ability)], self.now);
        let aim = StoredAim::of(self.rules, self.row);
        Cast {
            ability: self.name(ability.id),
            save_version: ability.save_version,
            authored: authored_times(ability),
            started: cast.started - now,
            ends: cast.ends - now,
            channel: cast.is_channel().then(|| Pulse {
                period: cast.period,
                next: cast.next_pulse - now,
                completed: cast.pulses,
            }),
            owes_pulses: self.row.is(Flags::OWES_CHANNEL),
            target: self.party(cast.target),
            listed: aim.listed.map(|ids| ids.iter().map(|id| self.party(*id)).collect()),
            point: aim.point,
            parameters: aim.parameters.iter().map(|(id, value)| (self.name(*id), *value)).collect(),
        }
    }

    fn states(&mut self, record: &mut Record) {
        let (rules, row) = (self.rules, self.row);
        let profile = rules.template_of(row).profile;
        record.profile = profile.map(|profile| (self.name(profile), rules[profile].version));
        record.states.clear();
        for (position, state) in states::declared(rules, row).iter().enumerate() {
            let value = match states::value(rules, row, position) {
                states::StateValue::Bool(flag) => StateValue::Bool(flag),
                states::StateValue::Integer(number) => StateValue::Integer(number),
                states::StateValue::Float(number) => StateValue::Float(number),
                states::StateValue::Name(name) => StateValue::Name(name.to_string()),
                states::StateValue::Tag(tag) => StateValue::Tag(tag.map(|tag| self.name(tag))),
                _ => unreachable!("there are five types"),
            };
            record.states.push((self.name(state.tag), value));
        }
    }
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
