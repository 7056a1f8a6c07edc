//! Whether a trigger or an intercept acts: its `when`, its `chance` and its `cooldown`.

use abilium_core::formula::{Fact, Input};
use abilium_core::{InstanceId, StableId, Subject, Time};
use abilium_storage::field::RANDOM;
use abilium_storage::{Flags, RowMut, Scratch};

use crate::cause::Cause;
use crate::chains::{Candidate, Pending, Reaction, Reason, Span};
use crate::context::Context;
use crate::explain::Stop;
use crate::fault::Fault;
use crate::inputs::Circumstances;
use crate::programs::TriggerProgram;
use crate::random;
use crate::transaction::Transaction;

/// The triggers that may not act again once their instance has gone: each with its holder, and its
/// position, or `None` for all those of an instance that was consumed.
pub(crate) type Spent = Scratch<(StableId, InstanceId, Option<u8>), 4>;

impl<'s> Transaction<'s> {
    #[inline(always)]
    pub(crate) fn check_ready(
        &self,
        context: Context<'_>,
        trigger: &TriggerProgram,
    ) -> Result<(), Stop> {
        let Some(ready) = trigger.ready.map(|time| context.trigger_time(time)) else {
            return Ok(());
        };
        let now = context.program.clock.now(self.now);
        if ready <= now { Ok(()) } else { Err(Stop::Cooldown(now.until(ready))) }
    }

    /// `trigger.idle`, if the trigger reads it.
    pub(crate) fn idle(&self, context: Context<'_>, trigger: &TriggerProgram) -> Option<f64> {
        trigger.rolled.map(|time| context.trigger_time(time).until(self.now).seconds())
    }

    /// Checks the `when` and the chance of a trigger that is ready, and starts its cooldown if it
    /// acts. It has no context if its instance has gone.
    #[inline(always)]
    pub(crate) fn fires(
        &mut self,
        (row, context): (RowMut<'s>, Option<Context<'_>>),
        trigger: &TriggerProgram,
        cause: &Cause<'_, 's>,
        target: RowMut<'s>,
    ) -> Result<Result<(), Stop>, Fault> {
        let value_of = |tx: &mut Self, formula: &Option<_>, otherwise| {
            formula.as_ref().map_or(Ok(otherwise), |it| tx.evaluate(it, cause, Some(target)))
        };
        let set_time = |tx: &mut Self, position: Option<usize>, time: Time| {
            if let Some((position, it)) = position.zip(context) {
                tx.set_trigger_time(row, it, position, time);
            }
        };
        if value_of(self, &trigger.when, 1.0)? == 0.0 {
            return Ok(Err(Stop::When));
        }
        let (chance, cooldown) =
            (value_of(self, &trigger.chance, 1.0)?, value_of(self, &trigger.cooldown, 0.0)?);
        set_time(self, trigger.rolled, self.now);
        if let Some(roll) = (chance < 1.0).then(|| self.roll(row)).filter(|roll| *roll >= chance) {
            return Ok(Err(Stop::Chance { chance, roll }));
        }
        if let Some(clock) = context.filter(|_| cooldown > 0.0).map(|it| it.program.clock) {
            let span = clock.whole(Time::from_seconds(cooldown).min(Time::LONGEST));
            set_time(self, trigger.ready, clock.now(self.now) + span);
        }
        Ok(Ok(()))
    }

    #[inline(always)]
    pub(crate) fn set_trigger_time(
        &mut self,
        row: RowMut<'s>,
        context: Context<'_>,
        position: usize,
        time: Time,
    ) {
        let word = usize::from(context.program.layout.triggers) + position;
        self.write.set_context_word(row, context.slot, word, time.ticks() as u64);
    }

    #[inline(always)]
    fn roll(&mut self, row: RowMut<'s>) -> f64 {
        if self.previewing {
            return 0.5;
        }
        let mut stream = row.get(RANDOM);
        let drawn = random::draw(&mut stream);
        self.write.set(row, RANDOM, stream);
        drawn
    }

    /// Decides the candidates in the queue from this position on.
    #[inline(never)]
    pub(crate) fn decide(&mut self, first: usize, spent: &mut Spent) {
        let mut consumed: Option<(RowMut<'s>, InstanceId)> = None;
        for position in first..self.reactions.pending.len() {
            let Pending::Candidate(reaction, candidate) = self.reactions.pending[position] else {
                continue;
            };
            if candidate.is_first {
                self.consume_for_good(consumed.take(), spent);
            }
            let holder = self.store().map_or(self.own_row, |it| it.get(reaction.holder));
            let (Some(holder), Reason::Trigger(trigger)) = (holder, reaction.reason) else {
                continue;
            };
            let outcome = self.decide_one(holder, (reaction, trigger), candidate, spent);
            let pending = outcome.unwrap_or_else(|fault| {
                self.report_refused(holder, &reaction, fault);
                Pending::Dropped
            });
            if matches!(pending, Pending::Reaction(_))
                && self.rules.trigger(reaction.owner, trigger).0.consume
            {
                consumed = Some((holder, candidate.instance));
            }
            self.reactions.pending[position] = pending;
        }
        self.consume_for_good(consumed, spent);
    }

    fn consume_for_good(&mut self, instance: Option<(RowMut<'s>, InstanceId)>, spent: &mut Spent) {
        if let Some((row, instance)) = instance
            && !self.consume(row, instance)
        {
            spent.push((row.id(), instance, None));
        }
    }

    fn decide_one(
        &mut self,
        holder: RowMut<'s>,
        (mut reaction, position): (Reaction, u8),
        candidate: Candidate,
        spent: &mut Spent,
    ) -> Result<Pending, Fault> {
        let (rules, (_, program)) = (self.rules, self.rules.trigger(reaction.owner, position));
        let is_alone = [StableId::NOBODY, holder.id()].contains(&reaction.other);
        let looks_out =
            program.reads_other && !is_alone || program.reads_owner && holder.is(Flags::SUMMONED);
        if self.store().is_none() && looks_out {
            return Ok(Pending::Candidate(
                reaction,
                self.capture_holder(holder, program, (candidate, reaction.other)),
            ));
        }
        let context =
            holder.slot_of(candidate.instance).map(|slot| Context::of(rules, *holder, slot));
        let entry = |position| (holder.id(), candidate.instance, position);
        let drop_for = |tx: &mut Self, stop| {
            let trail = |tx: &mut Self| tx.reactions.trails.before(reaction.link.trail);
            tx.report_silence(holder, (reaction.owner, position.into()), stop, trail);
            Ok(Pending::Dropped)
        };
        let readiness = match context {
            Some(context) => self.check_ready(context, program),
            None if spent.contains(&entry(Some(position))) || spent.contains(&entry(None)) => {
                Err(Stop::Spent)
            }
            None => Ok(()),
        };
        if let Err(stop) = readiness {
            return drop_for(self, stop);
        }
        let idle =
            context.and_then(|it| self.idle(it, program)).map(|it| (Input::Fact(Fact::Idle), it));
        let known: Scratch<_, 8> = idle
            .into_iter()
            .chain(self.reactions.known[candidate.known.range()].iter().copied())
            .collect();
        let parameters = self.reactions.parameters_of(&reaction);
        let circumstances = &Circumstances {
            known: &known,
            captured: candidate.captured,
            ..Circumstances::REACTION
        };
        let (cause, target) = (
            &Cause { circumstances, ..Cause::new(holder, &parameters) },
            self.find(reaction.other).unwrap_or(holder),
        );
        if let Err(stop) = self.fires((holder, context), program, cause, target)? {
            return drop_for(self, stop);
        }
        if program.cooldown.is_some() || program.rolled.is_some() {
            spent.push(entry(Some(position)));
        }
        self.work_out_entries(&mut reaction, cause, target).map(|()| Pending::Reaction(reaction))
    }

    /// Keeps what a trigger reads of its holder, for when timed work is over and the other can be read.
    fn capture_holder(
        &mut self,
        holder: RowMut<'s>,
        trigger: &TriggerProgram,
        (candidate, other): (Candidate, StableId),
    ) -> Candidate {
        if candidate.captured.is_some() {
            return candidate;
        }
        let inputs = Cause { circumstances: &Circumstances::REACTION, ..Cause::new(holder, &[]) }
            .inputs(self.surroundings());
        let other = self.population.entity(other).map_or(holder.id(), |_| other);
        let (rules, known) = (self.rules, &mut self.reactions.known);
        let start = known.len();
        known.extend_from_within(candidate.known.range());
        let value = |input| match input {
            Input::Held(Subject::Source, measure, effect, Some(Subject::Target)) => {
                Some(crate::measures::of_instances(
                    rules,
                    *holder,
                    (measure, effect, Some(other)),
                    self.now,
                ))
            }
            // One that is no summon is its own owner.
            Input::Owner(..) if holder.is(Flags::SUMMONED) => None,
            _ if input.is_of_source_alone() => inputs.value(rules, None, input),
            _ => None,
        };
        known.extend(trigger.inputs.iter().filter_map(|input| Some((*input, value(*input)?))));
        Candidate { known: Span::since(start, known), captured: Some(Subject::Source), ..candidate }
    }
}
