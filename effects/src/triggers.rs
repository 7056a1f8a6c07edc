//! Setting reactions off. They run later, from the queue.

use abilium_core::catalog::{Aura, Occasion, Recipients, Trigger};
use abilium_core::{EffectId, StableId, Time};
use abilium_storage::field::RANDOM;
use abilium_storage::{Flags, RowMut};

use crate::context::Context;
use crate::reactions::{Pending, Reaction, Reason};
use crate::{Transaction, random};

/// Something that happened to an entity, to which its triggers may react.
#[derive(Clone, Copy)]
pub(crate) struct Incident {
    pub on: Occasion,
    /// The other party, or [`StableId::NOBODY`].
    pub other: StableId,
    /// The effect behind it. A persistent one stands for its pulse.
    pub effect: Option<EffectId>,
    pub amount: f64,
    pub health_lost: f64,
}

impl<'s> Transaction<'s> {
    /// Sets off the `activated` triggers of an ability's source.
    #[inline(always)]
    pub fn set_off_activated(&mut self, row: RowMut<'s>, target: Option<RowMut<'s>>) {
        if row.is(Flags::TRIGGERS) {
            let other = target.map_or(StableId::NOBODY, |target| target.id());
            self.set_off(
                row,
                Incident {
                    on: Occasion::Activated,
                    other,
                    effect: None,
                    amount: 0.0,
                    health_lost: 0.0,
                },
            );
        }
    }

    /// Sets off the triggers of the party that acted on `row`. Timed work cannot reach another
    /// entity, so there the incident waits until timed work is over.
    #[inline]
    pub(crate) fn set_off_for(
        &mut self,
        row: RowMut<'s>,
        (party, id): (Option<RowMut<'s>>, StableId),
        incident: Incident,
    ) {
        match party.or_else(|| if id == row.id() { Some(row) } else { self.find(id) }) {
            Some(party) => self.set_off(party, incident),
            None if self.store.is_none() => {
                self.outbox.reactions.pending.push(Pending::Incident(id, incident))
            }
            None => {}
        }
    }

    /// Sets off the triggers of the entity's active instances: oldest first, then in authored order.
    #[inline]
    pub(crate) fn set_off(&mut self, row: RowMut<'s>, incident: Incident) {
        if !row.is(Flags::TRIGGERS) || !self.link.can_go_deeper() {
            return;
        }
        let rules = self.rules;
        for (slot, effect) in rules.active(*row) {
            for (position, trigger) in effect.triggers.iter().enumerate() {
                if trigger.on == incident.on
                    && self.is_interested(effect.id, trigger, incident)
                    && self.fires(row, slot, position, trigger)
                {
                    self.enqueue(row, slot, trigger.apply, trigger.to, Reason::Trigger(incident));
                }
            }
        }
    }

    fn is_interested(&self, owner: EffectId, trigger: &Trigger, incident: Incident) -> bool {
        let tags = incident.effect.map_or(&[][..], |id| {
            let effect = &self.rules[id];
            effect
                .persistent()
                .and_then(|effect| effect.pulse.as_ref())
                .map_or(effect.tags(), |pulse| &pulse.tags)
        });
        let may_repeat = matches!(trigger.on, Occasion::Died | Occasion::Killed);
        (trigger.tags.is_empty() || trigger.tags.iter().any(|query| query.matches_any(tags)))
            && (may_repeat || !self.outbox.reactions.has_reacted(self.link, owner))
    }

    /// Checks a trigger's cooldown and chance, and starts the cooldown if it fires.
    fn fires(&mut self, row: RowMut<'s>, slot: usize, position: usize, trigger: &Trigger) -> bool {
        let has_cooldown = trigger.cooldown > Time::ZERO;
        if has_cooldown && Context::of(self.rules, *row, slot).triggers_ready()[position] > self.now
        {
            return false;
        }
        if trigger.chance < 1.0 {
            let mut stream = row.get(RANDOM);
            let drawn = random::draw(&mut stream);
            self.write.set(row, RANDOM, stream);
            if drawn >= trigger.chance {
                return false;
            }
        }
        if has_cooldown {
            let word = usize::from(self.rules.traits_at(*row, slot).layout.triggers) + position;
            self.write.set_context_word(
                row,
                slot,
                word,
                (self.now + trigger.cooldown).ticks() as u64,
            );
        }
        true
    }

    /// Sets off an `on_max` or `on_expire`.
    pub(crate) fn follow_up(&mut self, row: RowMut<'s>, slot: usize, apply: EffectId) {
        if self.link.can_go_deeper() {
            self.enqueue(row, slot, apply, Recipients::Holder, Reason::FollowUp);
        }
    }

    /// Sets off one period of an aura.
    pub(crate) fn radiate(&mut self, row: RowMut<'s>, slot: usize, aura: Aura) {
        self.enqueue(
            row,
            slot,
            aura.apply,
            Recipients::AroundHolder(aura.area, aura.affects),
            Reason::Aura,
        );
    }

    /// Queues a reaction with copies of what it needs, since its instance may be gone by its turn.
    fn enqueue(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        apply: EffectId,
        to: Recipients,
        reason: Reason,
    ) {
        let (instance, context) = (row.instance(slot), Context::of(self.rules, *row, slot));
        let queue = &mut self.outbox.reactions;
        let start = queue.mark();
        queue.parameters.extend(context.parameters());
        let keeps_source = matches!(reason, Reason::FollowUp);
        if keeps_source {
            queue.captures.extend(
                (0..context.effect.captures.len()).map(|position| context.capture(position)),
            );
        }
        queue.pending.push(Pending::Reaction(Reaction {
            holder: row.entity(),
            source: if keeps_source { instance.source } else { row.id() },
            owner: context.effect.id,
            apply,
            to,
            reason,
            ability: instance.ability(self.rules),
            origin: context.origin(),
            parameters: (start.parameters, queue.parameters.len()),
            captures: (start.captures, queue.captures.len()),
            link: self.link.next(),
        }));
    }
}
