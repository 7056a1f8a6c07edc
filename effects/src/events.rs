//! Who wants which events, and the compact records that become them as they are drained.

use std::ops::Range;

use abilium_core::{
    AbilityId, AttributeId, DamageTypeId, EffectId, Event, EventKind, Happening, Id, InstanceId,
    Lets, Short, Time,
};
use abilium_storage::{prefetch_whole, trim};
use hecs::Entity;
use rustc_hash::FxHashMap;

use crate::explain::Explanation;

/// Some kinds of event, and whether explanations are wanted too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Subscriptions(u64);

impl Subscriptions {
    pub const EVENTS: Self = Self(u64::MAX >> 1);
    pub const EXPLANATIONS: Self = Self(!Self::EVENTS.0);

    pub fn to_bits(self) -> u64 {
        self.0
    }

    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[must_use]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline(always)]
    pub fn explains(self) -> bool {
        self.0 & Self::EXPLANATIONS.0 != 0
    }

    pub fn set(&mut self, kind: EventKind, wanted: bool) {
        self.0 = self.0 & !(1 << kind as u32) | u64::from(wanted) << kind as u32;
    }

    #[inline(always)]
    pub fn wants(self, kind: EventKind) -> bool {
        self.0 & 1 << kind as u32 != 0
    }
}

/// Which events are recorded.
#[derive(Default)]
pub struct Audience {
    /// What is wanted of anyone at all.
    pub of_anyone: Subscriptions,
    pub of_everyone: Subscriptions,
    pub of_some: FxHashMap<Entity, Subscriptions>,
}

impl Audience {
    pub fn of_everyone(wanted: Subscriptions) -> Self {
        Self { of_anyone: wanted, of_everyone: wanted, ..Self::default() }
    }

    #[cold]
    pub fn explains(&self, entity: Entity) -> bool {
        self.of_everyone.explains() || self.of_some.get(&entity).is_some_and(|it| it.explains())
    }

    #[inline(always)]
    pub fn wants(&self, kind: EventKind, entity: impl FnOnce() -> Entity) -> bool {
        self.of_anyone.wants(kind)
            && (self.of_everyone.wants(kind) || self.wants_of(entity(), kind))
    }

    #[inline(never)]
    pub fn wants_of(&self, entity: Entity, kind: EventKind) -> bool {
        self.of_some.get(&entity).is_some_and(|kinds| kinds.wants(kind))
    }
}

/// Where a record's `let` values are among its queue's.
#[derive(Clone, Copy)]
pub struct LetRange {
    start: u32,
    len: u8,
}

/// A [`Happening`] in 40 bytes. The kinds that a fight is made of have a form of their own.
#[derive(Clone, Copy)]
pub enum News {
    Damaged {
        source: Option<Entity>,
        effect: Short<EffectId>,
        ability: Short<AbilityId>,
        damage_type: Short<DamageTypeId>,
        amount: f64,
        health_lost: f64,
        lets: LetRange,
    },
    Applied {
        effect: Short<EffectId>,
        source: Option<Entity>,
        ability: Short<AbilityId>,
        instance: Option<InstanceId>,
        stacks: u16,
        lets: LetRange,
    },
    Pulsed {
        effect: Short<EffectId>,
        instance: InstanceId,
        lets: LetRange,
    },
    Healed {
        source: Option<Entity>,
        effect: Short<EffectId>,
        ability: Short<AbilityId>,
        amount: f64,
    },
    AttributeChanged {
        attribute: AttributeId,
        old: f64,
        new: f64,
    },
    Activated {
        ability: AbilityId,
        target: Option<Entity>,
    },
    /// Any other, by its position among those that the queue keeps whole.
    Whole(u32),
    /// No event, but the explanation at this position. It is taken out before the events are numbered.
    Explanation(u32),
}

#[derive(Clone, Copy)]
struct CompactEvent {
    news: News,
    time: Time,
    entity: Entity,
}

const _: () = assert!(size_of::<CompactEvent>() <= 56);

/// A step, and an event's place in it.
pub type Number = (u64, u32);

/// What records point into.
#[derive(Default)]
struct Attachments {
    lets: Vec<f64>,
    whole: Vec<Happening>,
    explanations: Vec<Explanation>,
    /// The records whose number does not follow from the one before, by position.
    numbers: Vec<(usize, Number)>,
}

/// The events that the host may drain, then those that have committed, then the transaction's own.
#[derive(Default)]
pub struct EventQueue {
    records: Vec<CompactEvent>,
    attachments: Attachments,
    /// How many records, and how many whole happenings, are numbered and ready for the host.
    released: (usize, usize),
    /// The number that follows from the last record released.
    next: Option<Number>,
    /// The most records that have been taken at once since the last trim.
    peak: usize,
}

impl News {
    #[inline(always)]
    fn lets_mut(&mut self) -> Option<&mut LetRange> {
        match self {
            Self::Damaged { lets, .. } | Self::Applied { lets, .. } | Self::Pulsed { lets, .. } => {
                Some(lets)
            }
            _ => None,
        }
    }
}

impl Attachments {
    #[inline(always)]
    fn lets(&self, range: LetRange) -> &[f64] {
        &self.lets[range.start as usize..][..range.len.into()]
    }

    #[inline(always)]
    fn event(&self, record: &CompactEvent, stamp: u32) -> Event {
        let named = |effect: Short<EffectId>| EffectId::from_parts(effect.to_bits(), stamp);
        let values = |lets| Lets::new(self.lets(lets));
        let what = match record.news {
            News::Damaged { source, effect, ability, damage_type, amount, health_lost, lets } => {
                let (effect, ability, kind) =
                    (effect.get(stamp), ability.get(stamp), damage_type.get(stamp));
                Happening::damaged(source, effect, ability, kind, amount, health_lost, values(lets))
            }
            News::Applied { effect, source, ability, instance, stacks, lets } => {
                let ability = ability.get(stamp);
                Happening::applied(
                    named(effect),
                    source,
                    ability,
                    instance,
                    stacks.into(),
                    values(lets),
                )
            }
            News::Pulsed { effect, instance, lets } => {
                Happening::pulsed(named(effect), instance, values(lets))
            }
            News::Healed { source, effect, ability, amount } => {
                Happening::healed(source, named(effect), ability.get(stamp), amount)
            }
            News::AttributeChanged { attribute, old, new } => {
                Happening::attribute_changed(attribute, old, new)
            }
            News::Activated { ability, target } => Happening::activated(ability, target),
            News::Whole(position) => self.whole[position as usize],
            News::Explanation(_) => unreachable!("explanations are taken out first"),
        };
        Event::new(record.time, record.entity, what)
    }

    fn clear(&mut self) {
        self.lets.clear();
        self.whole.clear();
        self.explanations.clear();
        self.numbers.clear();
    }
}

impl EventQueue {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, time: Time, entity: Entity, news: News) {
        self.records.push(CompactEvent { news, time, entity });
    }

    pub fn push_whole(&mut self, time: Time, entity: Entity, what: Happening) {
        self.push(time, entity, News::Whole(self.attachments.whole.len() as u32));
        self.attachments.whole.push(what);
    }

    #[cold]
    pub(crate) fn push_explanation(&mut self, explanation: Explanation) {
        if self.attachments.explanations.len() == abilium_core::limits::EXPLANATIONS {
            return;
        }
        let position = self.attachments.explanations.len() as u32;
        self.push(explanation.time, explanation.entity, News::Explanation(position));
        self.attachments.explanations.push(explanation);
    }

    #[inline(always)]
    pub fn has_explanations(&self) -> bool {
        !self.attachments.explanations.is_empty()
    }

    /// Takes those among the records that have yet to be released, oldest first.
    #[cold]
    pub fn take_explanations(&mut self) -> Vec<Explanation> {
        self.records
            .extract_if(self.released.0.., |it| matches!(it.news, News::Explanation(_)))
            .for_each(drop);
        std::mem::take(&mut self.attachments.explanations)
    }

    /// Keeps the `let` values of the record that is pushed next.
    #[inline(always)]
    pub(crate) fn keep_lets(&mut self, values: &[f64]) -> LetRange {
        let start = self.attachments.lets.len() as u32;
        // There are few, and often none, so a call to copy them would cost more.
        values.iter().for_each(|value| self.attachments.lets.push(*value));
        LetRange { start, len: values.len() as u8 }
    }

    /// Forgets all but so many records.
    pub(crate) fn truncate(&mut self, len: usize) {
        for mut record in self.records.drain(len..).rev() {
            if let News::Whole(position) = record.news {
                self.attachments.whole.truncate(position as usize);
            } else if let News::Explanation(position) = record.news {
                self.attachments.explanations.truncate(position as usize);
            } else if let Some(lets) = record.news.lets_mut() {
                self.attachments.lets.truncate(lets.start as usize);
            }
        }
    }

    pub(crate) fn clear(&mut self) {
        self.peak = self.records.len();
        self.records.clear();
        self.attachments.clear();
        self.trim();
    }

    /// Gives back the memory of a burst, if little has been held since the last call.
    pub(crate) fn trim(&mut self) {
        let used = std::mem::take(&mut self.peak).max(self.records.len());
        trim(&mut self.records, used);
        trim(&mut self.attachments.whole, used);
        trim(&mut self.attachments.lets, used);
    }

    /// Starts loading a record.
    #[inline(always)]
    pub(crate) fn prefetch(&self, position: usize) {
        self.records.get(position).into_iter().for_each(prefetch_whole);
    }

    /// Appends some of another queue's records.
    #[inline(always)]
    pub(crate) fn adopt(&mut self, from: &Self, records: Range<usize>) {
        for record in &from.records[records] {
            match record.news {
                News::Whole(position) => {
                    self.push_whole(
                        record.time,
                        record.entity,
                        from.attachments.whole[position as usize],
                    );
                }
                News::Explanation(position) => {
                    self.push_explanation(from.attachments.explanations[position as usize].clone());
                }
                _ => {
                    let mut record = *record;
                    if let Some(lets) = record.news.lets_mut() {
                        *lets = self.keep_lets(from.attachments.lets(*lets));
                    }
                    self.records.push(record);
                }
            }
        }
    }

    /// The events and the explanations from this position on.
    pub(crate) fn since(&self, start: usize, stamp: u32) -> (Vec<Event>, Vec<Explanation>) {
        let (mut events, mut explanations) = (Vec::new(), Vec::new());
        for record in &self.records[start..] {
            match record.news {
                News::Explanation(at) => {
                    explanations.push(self.attachments.explanations[at as usize].clone())
                }
                _ => events.push(self.attachments.event(record, stamp)),
            }
        }
        (events, explanations)
    }

    /// Whether any that are kept whole have yet to be released.
    #[inline(always)]
    pub fn has_unreleased_whole(&self) -> bool {
        self.attachments.whole.len() > self.released.1
    }

    /// Drops those of them that are not for the host.
    pub fn retain_whole(&mut self, mut is_for_host: impl FnMut(Entity, &Happening) -> bool) {
        let ((mut kept, mut kept_whole), whole) = (self.released, &mut self.attachments.whole);
        for position in self.released.0..self.records.len() {
            let record = &mut self.records[position];
            if let News::Whole(at) = &mut record.news {
                if !is_for_host(record.entity, &whole[*at as usize]) {
                    continue;
                }
                whole.swap(kept_whole, *at as usize);
                (*at, kept_whole) = (kept_whole as u32, kept_whole + 1);
            }
            self.records.swap(kept, position);
            kept += 1;
        }
        self.records.truncate(kept);
        whole.truncate(kept_whole);
    }

    /// Shows `is_for_host` each event that has yet to be released, and drops those that are not.
    pub fn retain(&mut self, stamp: u32, mut is_for_host: impl FnMut(&Event) -> bool) {
        let (attachments, mut kept) = (&mut self.attachments, self.released.0);
        for position in self.released.0..self.records.len() {
            if is_for_host(&attachments.event(&self.records[position], stamp)) {
                self.records.swap(kept, position);
                kept += 1;
            }
        }
        self.records.truncate(kept);
        // A host that wants none never drains.
        if kept == 0 {
            attachments.clear();
        }
    }

    /// Numbers the committed events from `sequence` on, and moves that past them.
    #[inline(always)]
    pub fn release(&mut self, step: u64, sequence: &mut u32) {
        let count = self.records.len() - self.released.0;
        if count > 0 {
            if self.next != Some((step, *sequence)) {
                self.attachments.numbers.push((self.released.0, (step, *sequence)));
            }
            *sequence = sequence.wrapping_add(count as u32);
            (self.next, self.released) =
                (Some((step, *sequence)), (self.records.len(), self.attachments.whole.len()));
        }
    }

    /// Takes the events, which are of the catalog with this stamp.
    #[inline]
    pub fn drain(&mut self, stamp: u32) -> impl ExactSizeIterator<Item = Event> {
        /// Empties the attachments once the records have gone.
        struct Emptier<'a>(&'a mut Attachments);
        impl Drop for Emptier<'_> {
            fn drop(&mut self) {
                self.0.clear();
            }
        }
        if self.has_explanations() {
            // Only a scope that was leaked leaves any.
            self.take_explanations();
        }
        (self.released, self.next, self.peak) = ((0, 0), None, self.peak.max(self.records.len()));
        let (attachments, mut runs, mut number) = (Emptier(&mut self.attachments), 0, (0, 0));
        self.records.drain(..).enumerate().map(
            #[inline(always)]
            move |(position, record)| {
                let Emptier(attachments) = &attachments;
                if let Some((_, first)) =
                    attachments.numbers.get(runs).filter(|it| it.0 == position)
                {
                    (number, runs) = (*first, runs + 1);
                }
                let mut event = attachments.event(&record, stamp);
                ((event.step, event.sequence), number.1) = (number, number.1.wrapping_add(1));
                event
            },
        )
    }
}
