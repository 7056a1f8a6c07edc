//! What must hold of a record whatever the content. Reconciling forgives none of it.

use abilium_core::catalog::Room;
use abilium_core::{Position, Time, limits};
use abilium_storage::Scratch;
use rustc_hash::FxHashSet;

use super::Fault::{Duplicate, Inconsistent, Invalid, Missing, NotFinite, OverCapacity};
use super::record::{Authored, Bond, Capture, Cast, Instance, Party, Pulse, StateValue};
use super::{Fault, Name, NameKind, NameTable, Record, RestoreError, SnapshotPart};

type Checked = Result<(), RestoreError>;

/// So many entries are searched sooner than a set of them is allocated.
const FEW: usize = 32;
const ATTRIBUTE: &[NameKind] = &[NameKind::Vital, NameKind::Combat, NameKind::Support];
const READABLE: &[NameKind] = &[
    NameKind::Vital,
    NameKind::Combat,
    NameKind::Support,
    NameKind::Tag,
    NameKind::Effect,
    NameKind::Template,
];

/// Afterwards every name in the record is in the table and of the right kind, every list is within
/// the most room, and no arithmetic on its times can overflow.
pub(super) fn check(names: &NameTable, record: &Record) -> Checked {
    let earliest = first_owed(record).unwrap_or_default();
    let checker = |section| Checker { names, section, earliest };
    check_attributes(names, record)?;
    checker(SnapshotPart::Tags).tags(record)?;
    checker(SnapshotPart::Grants).grants(record)?;
    checker(SnapshotPart::Groups).groups(record)?;
    checker(SnapshotPart::Regeneration).regeneration(record)?;
    checker(SnapshotPart::Effects).instances(record)?;
    checker(SnapshotPart::Attributes).modified(record)?;
    record.cast.iter().try_for_each(|cast| checker(SnapshotPart::Cast).cast(cast))?;
    checker(SnapshotPart::States).states(record)?;
    record.bond.iter().try_for_each(|bond| checker(SnapshotPart::Entity).bond(bond))?;
    checker(SnapshotPart::Entity).names(
        record.template.as_slice(),
        |it| *it,
        &[NameKind::Template],
        1,
    )
}

pub(super) fn check_attributes(names: &NameTable, record: &Record) -> Checked {
    let checker = Checker { names, section: SnapshotPart::Attributes, earliest: Time::ZERO };
    checker.numbers(&record.attributes, ATTRIBUTE, limits::ATTRIBUTES)
}

fn is_span(time: Time) -> bool {
    Time::ZERO < time && time <= Time::LONGEST
}

fn is_timer(time: Time) -> bool {
    Time::ZERO - Time::LONGEST <= time && time <= Time::LONGEST
}

fn is_length(time: Time) -> bool {
    time == Time::ZERO || is_span(time)
}

fn is_rhythm(pulse: Pulse) -> bool {
    is_span(pulse.period) && is_timer(pulse.next)
}

#[derive(Clone, Copy)]
struct Checker<'a> {
    names: &'a NameTable,
    section: SnapshotPart,
    /// A cooldown lies in the past only as far as the work that the entity owes.
    earliest: Time,
}

impl Checker<'_> {
    #[inline(always)]
    fn expect(self, holds: bool, fault: Fault, name: Name, reason: &'static str) -> Checked {
        if holds {
            return Ok(());
        }
        Err(RestoreError::new(self.section, fault, self.names.text(name), reason))
    }

    #[inline(always)]
    fn name(self, name: Name, kinds: &[NameKind]) -> Checked {
        let is_right = self.names.get(name).is_some_and(|entry| kinds.contains(&entry.kind));
        self.expect(is_right, Invalid, name, "the name is not in the table, or is of another kind")
    }

    #[inline(always)]
    fn room(self, count: usize, most: usize) -> Checked {
        if count <= most {
            return Ok(());
        }
        Err(RestoreError::new(self.section, OverCapacity, "", "there are too many entries"))
    }

    /// A list with one entry for each name.
    #[inline(always)]
    fn names<T>(
        self,
        list: &[T],
        name_of: impl Fn(&T) -> Name,
        kinds: &[NameKind],
        most: usize,
    ) -> Checked {
        self.room(list.len(), most)?;
        let (mut highest, mut seen) = (None, FxHashSet::default());
        for (position, name) in list.iter().map(&name_of).enumerate() {
            self.name(name, kinds)?;
            // Names mostly come in rising order, and then there is nothing to search.
            let is_new = if Some(name.0) > highest {
                true
            } else if position <= FEW {
                list[..position].iter().all(|earlier| name_of(earlier) != name)
            } else {
                seen.extend(list[seen.len()..position].iter().map(|it| name_of(it).0));
                !seen.contains(&name.0)
            };
            self.expect(is_new, Duplicate, name, "it is saved twice")?;
            highest = highest.max(Some(name.0));
        }
        Ok(())
    }

    #[inline(always)]
    fn finite(self, number: f64, name: Name) -> Checked {
        self.expect(number.is_finite(), NotFinite, name, "a saved number is NaN or infinite")
    }

    #[inline(always)]
    fn numbers(self, list: &[(Name, f64)], kinds: &[NameKind], most: usize) -> Checked {
        self.names(list, |it| it.0, kinds, most)?;
        list.iter().try_for_each(|(name, number)| self.finite(*number, *name))
    }

    fn point(self, point: Option<Position>, name: Name) -> Checked {
        self.expect(point.is_none_or(Position::is_finite), NotFinite, name, "a point is not finite")
    }

    fn is_cooldown(self, left: Time) -> bool {
        is_timer(left) && left >= self.earliest
    }

    fn included(self, is_included: bool, name: Name) -> Checked {
        self.expect(is_included, Inconsistent, name, "its section is marked as absent")
    }

    fn tags(self, record: &Record) -> Checked {
        self.names(&record.tags, |it| it.0, &[NameKind::Tag], Room::MOST.tags)?;
        record.tags.iter().try_for_each(|&(tag, count)| {
            self.included(record.has_tags, tag)?;
            self.expect(count > 0, Invalid, tag, "the count is zero")?;
            self.expect(count <= u16::MAX.into(), OverCapacity, tag, "the count is too high")
        })
    }

    fn grants(self, record: &Record) -> Checked {
        self.names(&record.grants, |it| it.ability, &[NameKind::Ability], Room::MOST.abilities)?;
        record.grants.iter().try_for_each(|grant| {
            self.included(record.has_abilities, grant.ability)?;
            let timers = [Some(grant.cooldown), grant.charges.map(|(_, next)| next)];
            let are_sound = timers.into_iter().flatten().all(|it| self.is_cooldown(it))
                && is_length(grant.length);
            self.clock(grant.clock, timers.into_iter().flatten(), grant.ability)?;
            self.expect(are_sound, Invalid, grant.ability, "a timer is out of range")
        })
    }

    fn groups(self, record: &Record) -> Checked {
        self.names(&record.groups, |it| it.group, &[NameKind::Group], Room::MOST.groups)?;
        record.groups.iter().try_for_each(|it| {
            self.included(record.has_abilities, it.group)?;
            self.expect(
                self.is_cooldown(it.left) && is_length(it.length),
                Invalid,
                it.group,
                "its timer is out of range",
            )
        })
    }

    /// Times on a clock are whole ticks, and no work is ever owed there.
    fn clock(
        self,
        clock: Option<Name>,
        mut times: impl Iterator<Item = Time>,
        of: Name,
    ) -> Checked {
        let Some(clock) = clock else { return Ok(()) };
        self.name(clock, &[NameKind::Text])?;
        let are_whole =
            times.all(|it| it >= Time::ZERO && it.ticks() % Time::TICKS_PER_SECOND == 0);
        self.expect(are_whole, Invalid, of, "a time on its clock is not a count of ticks")
    }

    fn bond(self, it: &Bond) -> Checked {
        self.numbers(&it.seen, ATTRIBUTE, limits::ATTRIBUTES)?;
        for party in [it.owner, it.founder] {
            if let Party::Key(key) = party {
                self.name(key, &[NameKind::Text])?;
            }
        }
        if it.ends.is_none_or(|left| is_timer(left) && !it.is_over) {
            return Ok(());
        }
        Err(RestoreError::new(self.section, Invalid, "", "the summon's time left is out of range"))
    }

    fn regeneration(self, record: &Record) -> Checked {
        self.names(&record.regeneration, |it| it.attribute, ATTRIBUTE, limits::REGEN_RULES)?;
        record.regeneration.iter().try_for_each(|it| {
            let is_sound = is_span(it.every) && is_timer(it.next) && it.next <= it.every;
            self.expect(is_sound, Invalid, it.attribute, "the time left is not within the interval")
        })
    }

    fn instances(self, record: &Record) -> Checked {
        self.room(record.instances.len(), Room::MOST.instances)?;
        let mut modified: Scratch<u32, 32> =
            record.modified.iter().map(|it| it.attribute.0).collect();
        modified.sort_unstable();
        record.instances.iter().try_for_each(|instance| {
            self.name(instance.effect, &[NameKind::Effect])?;
            self.timing(instance)?;
            self.gifts(&modified, instance)?;
            self.context(instance)?;
            self.separate_stacks(instance)
        })
    }

    fn timing(self, it: &Instance) -> Checked {
        let expect = |holds, reason| self.expect(holds, Invalid, it.effect, reason);
        expect(it.stacks > 0, "it has no stacks")?;
        self.expect(it.stacks <= u16::MAX.into(), OverCapacity, it.effect, "too many stacks")?;
        expect(it.expires.is_none_or(is_timer), "the time left is out of range")?;
        expect(it.pulse.is_none_or(is_rhythm), "the period or the next pulse is out of range")?;
        let stack_ends = |span| is_span(span) || span == Time::FOREVER;
        expect(it.length.is_none_or(stack_ends), "its length is out of range")?;
        let stacks = it.separate_stacks.iter().map(|stack| stack.expires);
        let due =
            || [it.expires, it.pulse.map(|it| it.next)].into_iter().chain(stacks.clone()).flatten();
        self.clock(it.clock, due().chain(it.triggers.iter().map(|it| it.1)), it.effect)?;
        expect(
            it.clock.is_none() || due().all(|left| left > Time::ZERO),
            "it is overdue on its clock",
        )?;
        expect(it.stack_duration.is_none_or(stack_ends), "a stack's duration is out of range")
    }

    fn gifts(self, modified: &[u32], it: &Instance) -> Checked {
        self.names(&it.tags, |tag| *tag, &[NameKind::Tag], Room::MOST.tags)?;
        self.room(it.contributions.len(), limits::MODIFIERS)?;
        it.contributions.iter().try_for_each(|part| {
            self.name(part.attribute, ATTRIBUTE)?;
            self.finite(part.magnitude.unwrap_or_default(), it.effect)?;
            let has_base = modified.binary_search(&part.attribute.0).is_ok();
            self.expect(has_base, Missing, it.effect, "an attribute that it modifies has no base")
        })
    }

    fn context(self, it: &Instance) -> Checked {
        let expect = |holds, reason| self.expect(holds, Invalid, it.effect, reason);
        expect(it.source != Party::Gone, "its source is a target")?;
        if let Party::Key(key) = it.source {
            self.name(key, &[NameKind::Text])?;
        }
        it.ability.iter().try_for_each(|name| self.name(*name, &[NameKind::Ability]))?;
        self.numbers(&it.parameters, &[NameKind::Parameter], limits::PARAMETERS)?;
        self.point(it.origin, it.effect)?;
        self.finite(it.shield.unwrap_or_default(), it.effect)?;
        expect(it.shield.is_none_or(|pool| pool >= 0.0), "its shield is negative")?;
        self.room(it.captures.len(), limits::CAPTURES)?;
        for (position, &(capture, value)) in it.captures.iter().enumerate() {
            match capture {
                Capture::Source(name) | Capture::Target(name) => self.name(name, READABLE)?,
                Capture::Let(name) => self.name(name, &[NameKind::Text])?,
                Capture::Term { name, .. } => name.map_or(Ok(()), |it| self.name(it, READABLE))?,
            }
            self.finite(value, it.effect)?;
            let is_new = it.captures[..position].iter().all(|(earlier, _)| *earlier != capture);
            self.expect(is_new, Duplicate, it.effect, "a capture is saved twice")?;
        }
        self.room(it.triggers.len().max(it.rolls.len()), 2 * limits::TRIGGERS)?;
        for &(effect, rolled) in &it.rolls {
            self.name(effect, &[NameKind::Effect])?;
            expect(is_timer(rolled), "a trigger's last roll is out of range")?;
        }
        it.triggers.iter().try_for_each(|&(effect, left)| {
            self.name(effect, &[NameKind::Effect])?;
            expect(self.is_cooldown(left), "a trigger's cooldown is out of range")
        })
    }

    fn separate_stacks(self, it: &Instance) -> Checked {
        let Some(last_end) =
            it.separate_stacks.iter().map(|stack| stack.expires.unwrap_or(Time::FOREVER)).max()
        else {
            return Ok(());
        };
        self.room(it.separate_stacks.len(), limits::SEPARATE_STACKS.into())?;
        let agree = it.separate_stacks.len() == it.stacks as usize
            && last_end == it.expires.unwrap_or(Time::FOREVER);
        self.expect(agree, Inconsistent, it.effect, "its stacks do not add up to it")?;
        it.separate_stacks.iter().try_for_each(|stack| {
            let is_sound = stack.expires.is_none_or(is_timer)
                && stack.values.len() == it.contributions.len() + it.captures.len();
            self.expect(
                is_sound,
                Invalid,
                it.effect,
                "a stack's time is out of range, or it has other values",
            )?;
            stack.values.iter().try_for_each(|value| self.finite(*value, it.effect))?;
            self.numbers(&stack.parameters, &[NameKind::Parameter], limits::PARAMETERS)
        })
    }

    fn modified(self, record: &Record) -> Checked {
        self.names(&record.modified, |it| it.attribute, ATTRIBUTE, Room::MOST.modified)?;
        record.modified.iter().try_for_each(|it| {
            let name = it.attribute;
            self.finite(it.value, name)?;
            let has_base = record.attributes.iter().any(|(attribute, _)| *attribute == name);
            self.expect(has_base, Missing, name, "it carries contributions, but has no base")?;
            let follows = !it.plain || record.effective(name) == Some(it.value);
            self.expect(
                follows,
                Inconsistent,
                name,
                "its base and contributions give another value",
            )
        })
    }

    fn cast(self, it: &Cast) -> Checked {
        self.name(it.ability, &[NameKind::Ability])?;
        let expect = |holds, reason| self.expect(holds, Invalid, it.ability, reason);
        let has_begun = is_timer(it.started) && it.started <= Time::ZERO;
        let (length, is_endless) =
            (it.ends - it.started, it.unreleased.is_some() && it.ends == Time::FOREVER);
        expect(has_begun && (is_endless || is_span(length)), "its start or end is out of range")?;
        let is_a_hold = |least| it.channel.is_none() && is_length(least) && least <= length;
        expect(it.unreleased.is_none_or(is_a_hold), "its hold is out of range")?;
        if let Some(pulse) = it.channel {
            expect(is_rhythm(pulse), "the period or the next pulse is out of range")?;
            let counted = it.started + pulse.period.times(i64::from(pulse.completed) + 1);
            let is_counted =
                pulse.next == counted || (pulse.completed == u32::MAX && pulse.next > counted);
            let last = pulse.next - pulse.period;
            let is_on_time = is_counted && last <= Time::ZERO && last < it.ends;
            expect(is_on_time, "the next pulse does not follow from those completed")?;
        }
        let is_due = it.channel.map_or(it.ends, |pulse| pulse.next.min(it.ends)) <= Time::ZERO;
        expect(is_due || !it.owes_pulses, "it has a backlog, but nothing is due")?;
        let phase = it.authored[usize::from(it.channel.is_some())];
        expect(phase != Authored::Absent, "its ability had no such phase")?;
        self.numbers(&it.parameters, &[NameKind::Parameter], limits::PARAMETERS)?;
        self.point(it.point, it.ability)?;
        self.room(it.listed.as_ref().map_or(0, Vec::len), limits::RECIPIENTS)?;
        [&it.target].into_iter().chain(it.listed.iter().flatten()).try_for_each(|party| match party
        {
            Party::Key(key) => self.name(*key, &[NameKind::Text]),
            _ => Ok(()),
        })
    }

    fn states(self, record: &Record) -> Checked {
        self.names(record.profile.as_slice(), |it| it.0, &[NameKind::Profile], 1)?;
        self.names(&record.states, |it| it.0, &[NameKind::Tag], limits::STATES)?;
        record.states.iter().try_for_each(|(state, value)| {
            self.included(record.profile.is_some(), *state)?;
            match value {
                StateValue::Float(number) => self.finite(*number, *state),
                StateValue::Tag(Some(tag)) => self.name(*tag, &[NameKind::Tag]),
                StateValue::Name(text) => {
                    let fits = text.len() <= limits::NAME_BYTES;
                    self.expect(fits, OverCapacity, *state, "the text is too long")
                }
                _ => Ok(()),
            }
        })
    }
}

/// The time of the first thing that the entity owes.
pub(super) fn first_owed(record: &Record) -> Option<Time> {
    let in_seconds = || record.instances.iter().filter(|it| it.clock.is_none());
    let instances = in_seconds().flat_map(|it| [it.expires, it.pulse.map(|it| it.next)]);
    let own = record
        .regeneration
        .iter()
        .map(|it| it.next)
        .chain(record.bond.iter().filter_map(|it| it.ends));
    let stacks = in_seconds().flat_map(|it| &it.separate_stacks).map(|it| it.expires);
    instances.chain(stacks).flatten().chain(own).min().filter(|first| *first <= Time::ZERO)
}
