//! Running the reactions that triggers, intercepts, auras and the like have queued.

use abilium_core::catalog::Party;
use abilium_core::{Affects, Code, EventKind, Happening, Id, Subject};
use abilium_storage::{Flags, Row, RowMut, Scratch};

use crate::cause::Cause;
use crate::chains::{Link, Pending, Reaction, Reason};
use crate::entries::{Manner, Terms};
use crate::fault::Fault;
use crate::inputs::{Circumstances, Hit};
use crate::programs::AreaProgram;
use crate::recipients::{Extent, Site};
use crate::rules::Rules;
use crate::transaction::Transaction;

impl<'s> Transaction<'s> {
    /// Runs the reactions that committed changes have set off, and all that follow from them, first
    /// in, first out.
    #[inline(always)]
    pub fn run_reactions(&mut self) {
        if !self.reactions.pending.is_empty() {
            self.run_pending(Self::close);
        }
    }

    /// `end` ends each one's change.
    #[inline(never)]
    pub(crate) fn run_pending(&mut self, end: impl Fn(&mut Self)) {
        let (Some(store), mut next) = (self.store(), 0) else { return };
        while let Some(pending) = self.reactions.pending.get(next) {
            next += 1;
            let &Pending::Reaction(reaction) = pending else { continue };
            let Some(holder) = store.get(reaction.holder) else { continue };
            let source = if reaction.source == holder.id() {
                Some(holder)
            } else {
                self.find(reaction.source)
            };
            let queued = self.reactions.pending.len();
            let outcome = self.reactions.enter(&reaction).and_then(|link| {
                self.link = link;
                self.attempt_with_draws_spent([source, Some(holder)], |tx| {
                    tx.react((holder, source), &reaction, Manner::Ordinary)
                        .and_then(|()| tx.settle())
                })
            });
            self.reactions.leave(&reaction, queued);
            end(self);
            if let Err(fault) = outcome {
                self.report_refused(holder, &reaction, fault);
            }
        }
        self.link = Link::START;
        self.reactions.clear();
    }

    #[cold]
    pub(crate) fn report_refused(&mut self, holder: RowMut<'s>, reaction: &Reaction, fault: Fault) {
        self.emit(EventKind::ReactionRefused, *holder, |tx| {
            let (refusal, entries) = (tx.refusal(fault), &tx.rules[reaction.apply]);
            let named = entries
                .iter()
                .find(|entry| Some(entry.effect) == refusal.effect)
                .or(entries.first());
            Happening::reaction_refused(named.map_or(reaction.owner, |entry| entry.effect), refusal)
        });
    }

    #[inline(always)]
    pub(crate) fn react(
        &mut self,
        (holder, source): (RowMut<'s>, Option<RowMut<'s>>),
        reaction: &Reaction,
        manner: Manner,
    ) -> Result<(), Fault> {
        let (rules, queue) = (self.rules, &*self.reactions);
        let parameters = queue.parameters_of(reaction);
        let known: Scratch<_, 4> = queue.known[reaction.known.range()].iter().copied().collect();
        let values: Scratch<_, 8> = queue.values[reaction.values.range()].iter().copied().collect();
        let terms = if reaction.are_worked_out {
            Terms::WorkedOut(&values)
        } else {
            Terms::AtTurn(&values)
        };
        let captured = source.is_none().then_some(Subject::Source);
        let cause = &Cause {
            source,
            source_id: reaction.source,
            ability: reaction.ability,
            is_pulse: false,
            origin: reaction.origin.as_ref(),
            parameters: &parameters,
            circumstances: &Circumstances { known: &known, captured, ..Circumstances::REACTION },
        };
        let (area, is_to_source) = match reaction.reason {
            Reason::Trigger(position) => {
                let (trigger, program) = rules.trigger(reaction.owner, position);
                (
                    program.area.as_ref().map(|area| (area, trigger.affects)),
                    trigger.to == Party::Source,
                )
            }
            Reason::Aura => {
                let affects = rules[reaction.owner]
                    .persistent()
                    .and_then(|it| Some(it.aura.as_ref()?.affects));
                (rules.program_of(reaction.owner.index()).aura.as_deref().zip(affects), false)
            }
            Reason::FollowUp => (None, false),
            Reason::Tick(_) if holder.is(Flags::DEAD) => return Ok(()),
            Reason::Tick(clock) => {
                return self
                    .expect_up_to_date(holder)
                    .and_then(|()| self.tick(holder, clock, reaction.owner));
            }
        };
        match (if reaction.to == holder.id() { Some(holder) } else { self.find(reaction.to) }, area)
        {
            _ if reaction.apply.is_empty() => Ok(()),
            (None, _) if is_to_source => Ok(()),
            (None, _) => Err(Fault::from(Code::InvalidEntity).of(Subject::Target)),
            (Some(centre), Some(area)) => {
                self.spread((holder, reaction), (centre, area), terms, cause)
            }
            (Some(row), None)
                if (is_to_source || manner == Manner::Intercepting)
                    && !can_take(rules, reaction, *row) =>
            {
                Ok(())
            }
            (Some(row), None) => {
                self.prefetch_for(reaction, &[row]);
                self.apply_entries(row, (reaction.apply, terms), cause, manner)
            }
        }
    }

    #[inline(always)]
    fn prefetch_for(&self, reaction: &Reaction, recipients: &[RowMut<'s>]) {
        for entry in &self.rules[reaction.apply] {
            recipients
                .iter()
                .for_each(|row| self.rules.effect(entry.effect).prefetch_recipient(**row));
        }
    }

    /// Applies a reaction to each of those in an area who will take it.
    #[inline(never)]
    fn spread(
        &mut self,
        (holder, reaction): (RowMut<'s>, &Reaction),
        (centre, (area, affects)): (RowMut<'s>, (&AreaProgram, Affects)),
        terms: Terms<'_>,
        cause: &Cause<'_, 's>,
    ) -> Result<(), Fault> {
        let circumstances = &Circumstances { captured: None, ..*cause.circumstances };
        let own = &Cause { circumstances, ..Cause::new(holder, cause.parameters) };
        let other = self.find(reaction.other).or(Some(holder));
        let extent = Extent::of(
            self.evaluate(&area.radius, own, other)?,
            self.evaluate(&area.max_targets, own, other)?,
        );
        // An aura for allies takes in its holder, as players expect.
        let includes_holder = reaction.reason == Reason::Aura && affects == Affects::Allies;
        let chooser =
            self.chooser(cause, affects, includes_holder || reaction.source != holder.id());
        let (rules, source, aim) = (self.rules, holder.position(), centre.position());
        let site = &Site {
            choice: &area.choice,
            extent,
            chooser,
            source,
            aim,
            target: Some(centre),
            cause: own,
            lets: &[],
        };
        let picked = self.pick(site, &|row| {
            can_take(rules, reaction, row) && (includes_holder || row != *holder)
        })?;
        self.prefetch_for(reaction, &picked);
        for (&row, index) in picked.iter().zip(0..) {
            let distance =
                if self.rules.reads_hits { site.centre().distance(row.position()) } else { 0.0 };
            let circumstances = &Circumstances {
                hit: Hit { index, count: picked.len() as u16, distance },
                ..*cause.circumstances
            };
            let apply = |tx: &mut Self| {
                tx.apply_entries(
                    row,
                    (reaction.apply, terms),
                    &Cause { circumstances, ..*cause },
                    Manner::Ordinary,
                )
            };
            if let Err(fault) = self.attempt_with_draws_spent([cause.source, Some(row)], apply) {
                self.report_refused(holder, reaction, fault);
            }
        }
        Ok(())
    }
}

/// The dead can take a reaction only if its first effect revives.
fn can_take(rules: &Rules, reaction: &Reaction, row: Row<'_>) -> bool {
    !row.is(Flags::DEAD)
        || rules[reaction.apply].first().is_some_and(|it| rules[it.effect].revives())
}
