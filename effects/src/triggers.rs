//! Setting reactions off. They run later, from the queue.

use abilium_core::catalog::{Aura, Occasion, Recipients, Trigger};
use abilium_core::{EffectId, Short, StableId, Time};
use abilium_storage::field::{INSTANCE_ABILITY, RANDOM, SOURCE};
use abilium_storage::{Flags, Key, RowMut};

use crate::chains::{Incident, Pending, Reaction, Reason};
use crate::context::Context;
use crate::random;
use crate::transaction::{Reach, Transaction};

impl<'s> Transaction<'s> {
    /// Sets off the `activated` triggers of an ability's source.
    #[inline(always)]
    pub fn set_off_activated(&mut self, row: RowMut<'s>, target: Option<RowMut<'s>>) {
        let (on, other) = (Occasion::Activated, || target.map_or(StableId::NOBODY, |it| it.id()));
        self.set_off(row, on, || Incident {
            on,
            other: other(),
            effect: Short::NONE,
            amount: 0.0,
            health_lost: 0.0,
        });
    }

    /// Sets off the triggers of a party, given with its row if that is at hand. Timed work cannot reach
    /// another entity, so there the incident waits until timed work is over.
    #[inline(always)]
    pub(crate) fn set_off_for(
        &mut self,
        (party, id): (Option<RowMut<'s>>, StableId),
        on: Occasion,
        incident: impl FnOnce() -> Incident,
    ) {
        match (party, self.reach) {
            (Some(party), _) => self.set_off(party, on, incident),
            (None, Reach::Nobody(hearers))
                if on == Occasion::DealtDamage && !hearers.contains(&id) => {}
            (None, Reach::Nobody(_)) => {
                self.reactions.pending.push(Pending::Incident(id, incident()))
            }
            (None, Reach::Everyone(_)) => {
                let Some(party) = self.find(id) else { return };
                self.set_off(party, on, incident);
            }
        }
    }

    /// Sets off the triggers of the entity's active instances: oldest first, then in authored order.
    #[inline(always)]
    pub(crate) fn set_off(
        &mut self,
        row: RowMut<'s>,
        on: Occasion,
        incident: impl FnOnce() -> Incident,
    ) {
        if row.is(Flags::triggered_by(on)) && self.link.can_go_deeper() {
            self.set_off_each(row, &incident());
        }
    }

    #[inline(never)]
    fn set_off_each(&mut self, row: RowMut<'s>, incident: &Incident) {
        let rules = self.rules;
        for (slot, effect) in rules.active(*row, Key::flags(Flags::triggered_by(incident.on))) {
            for (position, trigger) in effect.triggers.iter().enumerate() {
                if trigger.on == incident.on
                    && self.is_interested(effect.id, trigger, incident)
                    && self.fires(row, slot, position, trigger)
                {
                    self.enqueue(row, slot, trigger.apply, trigger.to, Reason::Trigger(*incident));
                }
            }
        }
    }

    fn is_interested(&self, owner: EffectId, trigger: &Trigger, incident: &Incident) -> bool {
        let tags = incident.effect.get(self.rules.stamp).map_or(&[][..], |id| {
            let effect = &self.rules[id];
            let pulse = effect.persistent().and_then(|effect| effect.pulse.as_ref());
            pulse.map_or(effect.tags(), |pulse| &pulse.tags)
        });
        let may_repeat = matches!(trigger.on, Occasion::Died | Occasion::Killed);
        (trigger.tags.is_empty() || trigger.tags.iter().any(|query| query.matches_any(tags)))
            && (may_repeat || !self.reactions.is_among_causes(self.link, owner))
    }

    /// Checks a trigger's cooldown and chance, and starts the cooldown if it fires.
    fn fires(&mut self, row: RowMut<'s>, slot: usize, position: usize, trigger: &Trigger) -> bool {
        let (context, has_cooldown) =
            (Context::of(self.rules, *row, slot), trigger.cooldown > Time::ZERO);
        if has_cooldown && context.triggers_ready()[position] > self.now {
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
            let (word, ready) = (
                usize::from(context.program.layout.triggers) + position,
                self.now + trigger.cooldown,
            );
            self.write.set_context_word(row, slot, word, ready.ticks() as u64);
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
    pub(crate) fn radiate(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        Aura { area, affects, apply }: Aura,
    ) {
        self.enqueue(row, slot, apply, Recipients::AroundHolder(area, affects), Reason::Aura);
    }

    /// Queues a reaction with copies of what it needs, since its instance may be gone by its turn.
    #[inline(never)]
    fn enqueue(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        apply: EffectId,
        to: Recipients,
        reason: Reason,
    ) {
        let (context, queue) = (Context::of(self.rules, *row, slot), &mut *self.reactions);
        let start = queue.mark();
        queue.parameters.extend(context.parameters());
        let keeps_source = matches!(reason, Reason::FollowUp);
        if keeps_source {
            queue
                .captures
                .extend((0..context.program.captures.len()).map(|at| context.capture(at)));
        }
        queue.pending.push(Pending::Reaction(Reaction {
            holder: row.entity(),
            source: if keeps_source { row.get(SOURCE.at(slot)) } else { row.id() },
            owner: context.program.id,
            apply,
            to,
            reason,
            ability: Short::from_bits(row.get(INSTANCE_ABILITY.at(slot))),
            origin: context.origin(),
            parameters: (start.parameters, queue.parameters.len()),
            captures: (start.captures, queue.captures.len()),
            link: self.link.next(),
        }));
    }
}
