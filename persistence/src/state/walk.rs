//! The walk that reads an entity's items from its fragments.
//!
//! It takes each stored struct apart with no `..`, so a new field there does not compile until it is
//! in an item, or is named as one that follows from the rest.

use std::cell::Cell;

use abilium_abilities::charges::Rule;
use abilium_abilities::{StoredAim, cooldowns, grants};
use abilium_core::catalog::{Clock, TriggerTime};
use abilium_core::{AbilityId, Time};
use abilium_effects::context::Context;
use abilium_effects::{Rules, states};
use abilium_storage::field::{PLACE, REGEN_DUE};
use abilium_storage::{self as stored, Flags, Parts, Row, Scratch, Window, fragments};

use super::item::*;
use super::value::{Deadline, Derived, Nth};

/// These hold only lists, which are walked item by item, and the counters behind ids.
const _: fn(fragments::Regen, fragments::Effects, fragments::Abilities) =
    |fragments::Regen { due: _ },
     fragments::Effects {
         heads: _,
         bodies: _,
         modified: _,
         modified_count: _,
         last_serial: _,
         padding: _,
     },
     fragments::Abilities {
         grants: _,
         grant_count: _,
         groups: _,
         group_count: _,
         cast: _,
         last_serial: _,
     }| {};

/// One entity at one moment.
pub struct State<'a> {
    rules: &'a Rules,
    row: Row<'a>,
    reached: Time,
    window: Cell<Window>,
}

#[inline(always)]
fn finite(time: Time) -> Option<Time> {
    (time != Time::FOREVER).then_some(time)
}

impl<'a> State<'a> {
    #[inline(always)]
    pub fn of(rules: &'a Rules, row: Row<'a>, now: Time) -> Self {
        let (reached, window) = match row.is(Flags::OWES_INSTANTS) {
            true => (rules.next_instant(row).min(now), Window::NEVER),
            false => (now, Window::ALWAYS),
        };
        Self { rules, row, reached, window: Cell::new(window) }
    }

    /// How far the entity has got. With a backlog it is behind the clock, and a timer that has run
    /// out by the clock is still running for the pulses that it owes.
    pub fn reached(&self) -> Time {
        self.reached
    }

    /// When all that has been read so far would read the same.
    #[inline(always)]
    pub fn window(&self) -> Window {
        self.window.get()
    }

    /// A timer, if it is running. When one ran out is no part of the state.
    #[inline(always)]
    fn timer(&self, clock: Clock, ready: Time) -> Option<Deadline> {
        if clock != Clock::Seconds {
            return (ready > Clock::NOW).then(|| Deadline::on(clock, ready));
        }
        let is_running = ready > self.reached;
        let window = match is_running {
            true => Window { until: ready, ..Window::ALWAYS },
            false => Window { since: ready, ..Window::ALWAYS },
        };
        self.window.set(self.window().within(window));
        is_running.then_some(Deadline::At(ready))
    }

    /// Gives each item of these parts, in an order that follows from the state alone.
    #[inline(always)]
    pub fn walk(&self, parts: Parts, mut visit: impl FnMut(Item)) {
        let (rules, row, visit) = (self.rules, self.row, &mut visit);
        let fragments::Header {
            template,
            flags,
            random,
            id: _,
            entity: _,
            owner: _,
            fragments: _,
            instance_count: _,
            tag_count: _,
        } = row.header();
        if parts.contains(Parts::VALUES) {
            for attribute in &rules.attributes {
                let Some(value) = row.value(attribute.slot) else { continue };
                let (attribute, base) = (attribute.id, row.modified_base(attribute.slot));
                visit(Item::Attribute(Attribute { attribute, value, base }));
            }
        }
        if parts.contains(Parts::PLACE) {
            Item::of_place(row.get(PLACE)).into_iter().for_each(&mut *visit);
        }
        if parts.contains(Parts::DETAILS) {
            self.details(visit);
        }
        if parts.contains(Parts::EFFECTS) {
            for (place, slot) in row.slots().enumerate() {
                visit(Item::Instance(self.instance(place, slot)));
                self.memory(place, slot, visit);
            }
        }
        if parts.contains(Parts::ABILITIES) {
            self.abilities(visit);
        }
        if parts.contains(Parts::VALUES) {
            let (template, is_dead) = (rules.id(template), flags.contains(Flags::DEAD));
            visit(Item::Identity(Identity { template, is_dead }));
            visit(Item::Stream(Stream { random }));
        }
    }

    #[inline(always)]
    fn details(&self, visit: &mut impl FnMut(Item)) {
        let (rules, row) = (self.rules, self.row);
        let fragments::Details {
            region,
            save_flags,
            tags: _,
            cast_serial: _,
            cast_ability: _,
            padding: _,
        } = row.details();
        for (position, rule) in rules.template_of(row).regen.iter().enumerate() {
            let next = Deadline::At(row.get(REGEN_DUE.at(position)));
            visit(Item::Regeneration(Regeneration {
                attribute: rule.attribute,
                every: rule.every,
                next,
            }));
        }
        let mut tags: Scratch<u16, 32> = row.loose_tags().collect();
        tags.sort_unstable();
        for tag in tags.iter().map(|index| rules.id(*index)) {
            visit(Item::LooseTag(LooseTag { tag, count: row.loose_count(tag) }));
        }
        for (position, state) in states::declared(rules, row).iter().enumerate() {
            let value = states::value(rules, row, position);
            visit(Item::TypedState(TypedState { tag: state.tag, value }));
        }
        if let Some(bond @ stored::Bond { owner, founder, ends }) = row.bond() {
            let (is_over, ends) = (bond.is_over(), finite(ends).map(Deadline::At));
            visit(Item::Bond(Bond { owner, founder, ends: ends.filter(|_| !is_over), is_over }));
            for (&attribute, value) in rules.owner_attributes.iter().zip(row.seen_of_owner()) {
                visit(Item::OwnerValue(OwnerValue { attribute, value }));
            }
        }
        visit(Item::Filing(Filing { region, save_flags }));
    }

    /// `place` is how many instances are older. Its slot depends on history, and is no part of the state.
    #[inline(always)]
    pub fn instance(&self, place: usize, slot: usize) -> Instance {
        let (rules, row) = (self.rules, self.row);
        let stored::Instance {
            effect,
            ability,
            source,
            stacks,
            next_pulse,
            period,
            periods,
            is_reaction,
            expires: _,
            parameters: _,
            has_origin: _,
        } = row.instance(slot);
        let (context, clock) = (Context::of(rules, row, slot), rules.effect_at(row, slot).clock);
        Instance {
            slot: Nth(place),
            id: Derived(row.instance_id(slot)),
            effect: rules.id(effect.to_bits()),
            source,
            ability: ability.get(rules.stamp),
            stacks,
            max_stacks: Derived(context.most_stacks()),
            is_paused: Derived(row.is_paused(slot)),
            expires: finite(context.ends()).map(|it| Deadline::on(clock, it)),
            length: context.kept_length(),
            is_reaction: is_reaction.then_some(true),
            period: finite(period),
            next_pulse: finite(period).map(|_| Deadline::on(clock, next_pulse)),
            periods,
            shield: context.pool(),
            stack_duration: context.duration(),
            origin: context.origin(),
        }
    }

    #[inline(always)]
    fn memory(&self, place: usize, slot: usize, visit: &mut impl FnMut(Item)) {
        let (effect, context) =
            (self.rules.effect_at(self.row, slot), Context::of(self.rules, self.row, slot));
        let slot = Nth(place);
        for position in 0..effect.modifiers.len() {
            let (modifier, magnitude) = (Nth(position), context.magnitude(position));
            visit(Item::Magnitude(Magnitude { slot, modifier, magnitude }));
        }
        for position in 0..effect.captures.len() {
            let (capture, value) = (Nth(position), context.capture(position));
            visit(Item::Capture(Capture { slot, capture, value }));
        }
        for (parameter, value) in context.parameters() {
            visit(Item::Parameter(Parameter { slot, parameter, value }));
        }
        for (position, time) in effect.trigger_times.iter().enumerate() {
            visit(match (*time, context.trigger_time(position)) {
                (TriggerTime::Ready(at), time) => Item::TriggerTimer(TriggerTimer {
                    slot,
                    trigger: Nth(at),
                    ready: self.timer(effect.clock, time),
                }),
                (TriggerTime::Rolled(at), time) => Item::TriggerRoll(TriggerRoll {
                    slot,
                    trigger: Nth(at),
                    rolled: Deadline::At(time),
                }),
            });
        }
        for (it, stack) in context.separate_stacks().zip((0..).map(Nth)) {
            visit(Item::SeparateStack(SeparateStack {
                slot,
                stack,
                expires: finite(it.ends()).map(|it| Deadline::on(effect.clock, it)),
            }));
            for (value, position) in it.values().zip((0..).map(Nth)) {
                visit(Item::StackValue(StackValue { slot, stack, position, value }));
            }
        }
    }

    /// The slots of the grants, in the order of their abilities.
    #[inline(always)]
    pub fn grant_slots(&self) -> Scratch<u16, 16> {
        let mut slots: Scratch<u16, 16> = (0..self.row.grant_count() as u16).collect();
        slots.sort_unstable_by_key(|slot| self.row.grant(usize::from(*slot)).ability);
        slots
    }

    #[inline(always)]
    pub fn grant(&self, slot: usize) -> Grant {
        let fragments::Grant { ability, ready, recharged, marks: _, length: _ } =
            self.row.grant(slot);
        let (ability, is_direct): (AbilityId, _) =
            (self.rules.id(ability), self.row.is_direct_grant(slot));
        let (rule, clock) = (Rule::on(self.rules, self.row, ability), self.rules[ability].clock);
        let (max_charges, recovery) =
            (Derived(rule.map(|it| it.max)), Derived(rule.map(|it| it.recovery)));
        let (recharging, reached) =
            (rule.filter(|_| self.timer(clock, recharged).is_some()), clock.now(self.reached));
        // Charges that were recounted ahead of a backlog are all there before `recharged`.
        let in_hand = recharging.map(|rule| (rule, rule.in_hand(recharged, reached)));
        let short = in_hand.filter(|(rule, (held, _))| *held < rule.max);
        let (charges, next_charge) = short.map_or((None, None), |(rule, (held, next))| {
            // The last charge came back then.
            self.timer(clock, reached + next - rule.recovery);
            (Some(held), self.timer(clock, reached + next))
        });
        let is_granted = is_direct || grants::granted_slot(self.rules, self.row, ability).is_some();
        let (is_granted, ready) = (Derived(is_granted), self.timer(clock, ready));
        let length = ready.map(|_| cooldowns::length(self.rules, self.row, slot));
        Grant {
            ability,
            is_direct,
            is_granted,
            ready,
            length,
            charges,
            next_charge,
            max_charges,
            recovery,
        }
    }

    /// The group in a slot, if it is running.
    #[inline(always)]
    pub fn group(&self, slot: usize) -> Option<Group> {
        let (group, ready) = self.row.groups().nth(slot)?;
        let ready = self.timer(Clock::Seconds, ready)?;
        Some(Group { group: self.rules.id(group), ready, length: self.row.group_length(slot) })
    }

    #[inline(always)]
    fn abilities(&self, visit: &mut impl FnMut(Item)) {
        for slot in self.grant_slots().iter() {
            visit(Item::Grant(self.grant(usize::from(*slot))));
        }
        let mut groups: Scratch<_, 8> =
            (0..self.row.groups().len()).filter_map(|slot| self.group(slot)).collect();
        groups.sort_unstable_by_key(|it| it.group);
        groups.iter().for_each(|group| visit(Item::Group(*group)));
        let Some(cast) = self.cast() else { return };
        visit(Item::Cast(cast));
        let StoredAim { parameters, listed, point: _, unreleased: _ } =
            StoredAim::of(self.rules, self.row);
        for &(parameter, value) in &parameters {
            visit(Item::CastParameter(CastParameter { parameter, value }));
        }
        for (place, &target) in listed.iter().flatten().enumerate() {
            visit(Item::ListedTarget(ListedTarget { place: Nth(place), target }));
        }
    }

    #[inline(always)]
    pub fn cast(&self) -> Option<Cast> {
        let cast = self.row.cast()?;
        let StoredAim { point, listed, unreleased, parameters: _ } = StoredAim::outline(self.row);
        let fragments::Cast {
            started,
            ends,
            next_pulse,
            period,
            target,
            pulses,
            ability,
            serial: _,
            context_words: _,
            padding: _,
        } = cast;
        Some(Cast {
            id: Derived(cast.id()),
            ability: self.rules.id(ability),
            target,
            point,
            has_list: listed.is_some(),
            started: Deadline::At(started),
            ends: finite(ends).map(Deadline::At),
            unreleased,
            period: cast.is_channel().then_some(period),
            next_pulse: cast.is_channel().then_some(Deadline::At(next_pulse)),
            pulses,
            owes_pulses: Derived(self.row.is(Flags::OWES_CHANNEL)),
        })
    }
}
