//! Changing damage, healing or an effect before it lands.

use abilium_core::catalog::{Entry, Occasion, Party, Recipient, Trigger};
use abilium_core::formula::{Fact, Input, TagContext};
use abilium_core::{DamageTypeId, InstanceId, Short, Subject, limits};
use abilium_storage::{Flags, Key, RowMut, Scratch};
use arrayvec::ArrayVec;

use crate::cause::Cause;
use crate::chains::{Deed, Given, Measures, Pending, Reaction, Topic};
use crate::context::Context;
use crate::entries::Manner;
use crate::explain::trail::Trail;
use crate::explain::{self, Explanation, StepKind, Stop};
use crate::fault::Fault;
use crate::inputs::Circumstances;
use crate::transaction::Transaction;
use crate::triggers;

/// One part of what is incoming. Healing is one part with no type, and so is an effect, as 1.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub amount: f64,
    pub damage_type: Short<DamageTypeId>,
}

/// Something on its way to an entity.
#[derive(Clone, Copy)]
pub(crate) struct Incoming<'a, 's> {
    pub on: Occasion,
    pub row: RowMut<'s>,
    pub cause: &'a Cause<'a, 's>,
    pub deed: Deed,
    pub context: TagContext,
}

/// A bit for each part that is above 0.
pub(crate) fn parts_left(parts: &[Part]) -> u8 {
    parts.iter().rfold(0, |bits, part| bits << 1 | u8::from(part.amount > 0.0))
}

impl<'s> Transaction<'s> {
    /// What is left of one amount once the entity's intercepts have seen it.
    #[inline(never)]
    pub(crate) fn intercept_whole(
        &mut self,
        incoming: &Incoming<'_, 's>,
        amount: f64,
        damage_type: Short<DamageTypeId>,
        explanation: &mut [Explanation],
    ) -> Result<f64, Fault> {
        let mut parts = [Part { amount, damage_type }];
        self.intercept(incoming, &mut parts, explanation).map(|()| parts[0].amount)
    }

    /// Lets the active instances change the parts, oldest first, until nothing is left. There is an
    /// explanation for each part, or none at all.
    #[inline(never)]
    pub(crate) fn intercept(
        &mut self,
        incoming: &Incoming<'_, 's>,
        parts: &mut [Part],
        explanations: &mut [Explanation],
    ) -> Result<(), Fault> {
        let (rules, row, flag) = (self.rules, incoming.row, Flags::triggered_by(incoming.on));
        if self.is_intercepting || row.is(Flags::PROXY) {
            return Ok(());
        }
        let slots = row
            .slots_with(Key::flags(flag))
            .filter(|slot| rules.program_at(*row, *slot).flags.contains(flag));
        let instances: Scratch<InstanceId, 8> = slots.map(|slot| row.instance_id(slot)).collect();
        for &instance in instances.iter() {
            let Some(slot) = row.slot_of(instance) else {
                continue;
            };
            let (mark, context, mut consumes) =
                (self.reactions.mark(), Context::of(rules, *row, slot), false);
            let mut reactions = ArrayVec::<Reaction, { limits::TRIGGERS }>::new();
            let intercepts = rules.effect_at(*row, slot).triggers.iter().enumerate();
            for (position, intercept) in intercepts.filter(|it| it.1.on == incoming.on) {
                match self.intercept_with(
                    (context, position, intercept),
                    incoming,
                    (parts, explanations),
                )? {
                    Ok(reaction) => {
                        consumes |= intercept.consume;
                        reactions.extend((!reaction.apply.is_empty()).then_some(reaction));
                    }
                    Err(stop) => {
                        self.report_silence(row, (context.program.id, position), stop, |tx| {
                            tx.trail_of_incoming(incoming)
                        })
                    }
                }
            }
            if consumes {
                self.consume(row, instance);
            }
            reactions
                .iter()
                .try_for_each(|reaction| self.apply_intercepts_entries(row, reaction))?;
            self.reactions.drop_unused(mark);
        }
        Ok(())
    }

    #[cold]
    fn trail_of_incoming(
        &mut self,
        &Incoming { row, cause, deed, .. }: &Incoming<'_, 's>,
    ) -> Trail {
        match deed.topic {
            Topic::Arrival(effect) => {
                let (trail, source) =
                    (self.trail_so_far(cause.ability, cause.source_id), self.source_of(cause));
                self.reactions.trails.extend(trail, explain::Cause::Effect(effect, source))
            }
            Topic::Blow(effect, _) => self.trail_of_landing(row.id(), Some(effect)),
            _ => Trail::NONE,
        }
    }

    /// Gives the intercept's reaction, if it acts.
    fn intercept_with(
        &mut self,
        (context, position, intercept): (Context<'_>, usize, &Trigger),
        incoming: &Incoming<'_, 's>,
        (parts, explanations): (&mut [Part], &mut [Explanation]),
    ) -> Result<Result<Reaction, Stop>, Fault> {
        let (Incoming { row, cause, deed, .. }, program) =
            (*incoming, &context.program.triggers[position]);
        let is_seen = |part: &Part| {
            intercept.types.is_empty()
                || intercept.types.iter().any(|it| Short::of(*it) == part.damage_type)
        };
        let before = parts.iter().filter(|it| is_seen(it)).fold(0.0, |sum, part| sum + part.amount);
        let topic = if let Topic::Blow(effect, _) = deed.topic {
            Topic::Blow(effect, parts_left(parts))
        } else {
            deed.topic
        };
        let readiness = match () {
            () if row.is_paused(context.slot) => Err(Stop::Paused),
            () if before <= 0.0 => Err(Stop::Types),
            () if !triggers::matches(self.rules, intercept, topic) => Err(Stop::Tags),
            () if self.reactions.is_among_causes(self.link, context.program.id)
                && self.passes_on(intercept) =>
            {
                Err(Stop::OwnChain)
            }
            () => self.check_ready(context, program),
        };
        if let Err(stop) = readiness {
            return Ok(Err(stop));
        }
        let has_amount = incoming.on != Occasion::IncomingEffect;
        let start = self.reactions.known.len();
        if has_amount {
            self.keep_told(deed);
            self.reactions.known.push((Input::Fact(Fact::Incoming), before));
        }
        self.keep_for_formulas(context, position);
        // Only timed work has gathered the attacker. What a payload or a reaction has captured of
        // its source is for its own formulas.
        let gathered = if self.store().is_none() { cause.circumstances.known } else { &[] };
        let known: Scratch<_, 8> =
            self.reactions.known.drain(start..).chain(gathered.iter().copied()).collect();
        let circumstances = &Circumstances {
            known: &known,
            incoming: incoming.context,
            defaulted: Some(Subject::Source),
            ..*cause.circumstances
        };
        let parameters: Scratch<_, 8> = context.parameters().collect();
        let asking = Cause { parameters: &parameters, circumstances, ..*cause };
        if let Err(stop) = self.fires((row, Some(context)), program, &asking, row)? {
            return Ok(Err(stop));
        }
        let after = match &program.amount {
            Some(amount) => self.evaluate(amount, &asking, Some(row))?.max(0.0),
            None if has_amount => before,
            None => 0.0,
        };
        for (at, part) in parts.iter_mut().enumerate().filter(|(_, it)| is_seen(it)) {
            if after != before {
                part.amount = after * (part.amount / before);
            }
            if let Some(explanation) = explanations.get_mut(at) {
                let lets = &self.rules.effect_at(*row, context.slot).lets;
                let working = intercept
                    .amount
                    .as_ref()
                    .zip(program.amount.as_ref())
                    .map(|it| self.working_of_last(it, lets));
                explanation.add(StepKind::Intercept(context.program.id), part.amount, working);
            }
        }
        let [amount, prevented] =
            [before, before - after].map(|it| Given::Value(if has_amount { it } else { 0.0 }));
        let measures = Measures([amount, Given::IfAbsent, Given::No, prevented]);
        let mut reaction = self.reaction_of((row, context), position, cause.source_id, &measures);
        if self.keeps_trails() {
            let (trail, cause) = (
                self.trail_of_incoming(incoming),
                explain::Cause::Intercept(reaction.owner, reaction.holder),
            );
            reaction.link.trail = self.reactions.trails.extend(trail, cause);
        }
        let parameters = self.reactions.parameters_of(&reaction);
        self.work_out_entries(&mut reaction, &Cause { parameters: &parameters, ..asking }, row)?;
        Ok(Ok(reaction))
    }

    /// Whether it can apply something to others, and so could be set off by its own doing.
    fn passes_on(&self, intercept: &Trigger) -> bool {
        let goes_beyond = |it: &Entry| it.area.is_some() || it.to != Recipient::Target;
        self.rules[intercept.apply]
            .iter()
            .any(|it| intercept.to != Party::Holder || goes_beyond(it))
    }

    fn apply_intercepts_entries(
        &mut self,
        holder: RowMut<'s>,
        reaction: &Reaction,
    ) -> Result<(), Fault> {
        if reaction.to != holder.id() {
            self.reactions
                .pending
                .extend(self.link.can_go_deeper().then_some(Pending::Reaction(*reaction)));
            return Ok(());
        }
        let (link, notes) = (self.link, self.notes.len());
        (self.is_intercepting, self.link.interceptor, self.link.trail) =
            (true, Short::of(reaction.owner), reaction.link.trail);
        let outcome =
            self.react((holder, self.find(reaction.source)), reaction, Manner::Intercepting);
        (self.is_intercepting, self.link) = (false, link);
        self.resume_landing(holder, notes);
        outcome
    }
}
