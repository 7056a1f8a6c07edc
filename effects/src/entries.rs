//! Applying entries: `when`, `to`, `with`, `stacks`, `times` and `area`.
//!
//! An entry is worked out, its recipients are picked, and then it lands. An ability pays its costs
//! between the last two, so all that is known by then stays in registers: the entry's own, the number
//! of recipients and of the registers that each has, and then those.

use abilium_core::catalog::{EntryId, EntryList, Recipient};
use abilium_core::formula::{Fact, Input};
use abilium_core::{
    Affects, Code, EffectId, EventKind, Happening, InstanceId, ParameterId, Short, Subject, Team,
    limits, rounding,
};
use abilium_storage::{Flags, Row, RowMut, Scratch};
use hecs::Entity;

use crate::cause::Cause;
use crate::chains::{Given, Measures, Pending, Reaction, Reason, Span, give};
use crate::fault::Fault;
use crate::inputs::{Circumstances, Hit};
use crate::programs::{EntryProgram, term};
use crate::recipients::{Chooser, Extent, Picked, Site};
use crate::registers::Frame;
use crate::rules::Rules;
use crate::transaction::Transaction;

/// The registers of each recipient: the halves of its handle, its distance, and how far it has got.
/// An instant effect's magnitudes follow them, if those are worked out beforehand.
const PICK: usize = 4;
const UNSAMPLED: f64 = 0.0;
const SAMPLED: f64 = 1.0;
const SKIPPED: f64 = 2.0;

/// Where the terms of a list's entries come from.
#[derive(Clone, Copy)]
pub(crate) enum Terms<'a> {
    /// Each is worked out at its turn, with these `let` values.
    AtTurn(&'a [f64]),
    /// Those of each entry that is not plain, one after another.
    WorkedOut(&'a [f64]),
}

/// What becomes of an entry that reaches beyond its recipient, and of one that is resisted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Manner {
    Ordinary,
    /// It is left to a reaction, and every entry is optional.
    Intercepting,
}

impl<'s> Transaction<'s> {
    /// Applies an effect's `then`, straight after it.
    #[inline(never)]
    pub(crate) fn apply_then(
        &mut self,
        row: RowMut<'s>,
        (effect, then, lets): (EffectId, EntryList, &[f64]),
        cause: &Cause<'_, 's>,
        measures: &Measures,
    ) -> Result<(), Fault> {
        let names = self.rules.measured;
        let parameters =
            self.parameters_with(cause, |list, start| measures.add_to(&names, list, start));
        let trail = self.link.trail;
        if self.keeps_trails() {
            self.link.trail = self.trail_of_landing(row.id(), Some(Short::of(effect)));
        }
        let outcome = self.apply_entries(
            row,
            (then, Terms::AtTurn(lets)),
            &Cause { parameters: &parameters, ..*cause },
            Manner::Ordinary,
        );
        self.link.trail = trail;
        outcome
    }

    fn parameters_with(
        &mut self,
        cause: &Cause<'_, 's>,
        add: impl FnOnce(&mut Vec<(ParameterId, f64)>, usize),
    ) -> Scratch<(ParameterId, f64), 8> {
        let list = &mut self.reactions.parameters;
        let start = list.len();
        list.extend_from_slice(cause.parameters);
        add(list, start);
        list.drain(start..).collect()
    }

    /// Applies a list in order, each seeing the last.
    pub(crate) fn apply_entries(
        &mut self,
        row: RowMut<'s>,
        (list, mut terms): (EntryList, Terms<'_>),
        cause: &Cause<'_, 's>,
        manner: Manner,
    ) -> Result<(), Fault> {
        for id in list.indexes().map(|index| EntryId(index as u32)) {
            let entry = self.rules.entry(id);
            let optional = entry.optional || manner == Manner::Intercepting;
            if entry.is_plain {
                if !is_passed_over(self.rules, entry, *row) {
                    self.land_once(row, (entry, optional), cause, (1, None))?;
                }
                continue;
            }
            let frame = self.next_frame();
            match &mut terms {
                Terms::AtTurn(lets) => self.work_out_entry(entry, cause, Some(row), lets)?,
                Terms::WorkedOut(values) => {
                    self.registers.push(entry.code.registers);
                    let own = values.split_off(..entry.terms.len()).unwrap_or_default();
                    self.registers.from(frame)[entry.terms.clone()].copy_from_slice(own);
                }
            }
            let is_redirected =
                entry.to != Recipient::Target && self.recipient_of(entry, row, cause) != Some(row);
            let goes_beyond = entry.area.is_some() || is_redirected;
            if self.store().is_none() && (goes_beyond || entry.touches_others)
                || goes_beyond && manner == Manner::Intercepting
            {
                self.postpone(row, id, frame, cause);
            } else {
                self.pick_recipients(row, (entry, frame), cause, false)?;
                self.land_on_each((entry, optional), frame, cause, &mut |_, _| {})?;
            }
            self.registers.pop_to(frame);
        }
        Ok(())
    }

    /// Works an entry's terms out into the next frame.
    fn work_out_entry(
        &mut self,
        entry: &EntryProgram,
        cause: &Cause<'_, 's>,
        target: Option<RowMut<'s>>,
        lets: &[f64],
    ) -> Result<(), Fault> {
        let frame = self.registers.push(entry.code.registers);
        self.registers.from(frame)[..lets.len()].copy_from_slice(lets);
        let holds =
            entry.guard.as_ref().map_or(Ok(true), |guard| self.passes(guard, frame, cause, target));
        let outcome = holds.and_then(|holds| {
            self.registers.from(frame)[entry.terms.clone()].fill(0.0);
            if holds { self.work_out(&entry.code, frame, cause, target) } else { Ok(()) }
        });
        outcome.map_err(|fault| fault.in_effect(entry.effect))
    }

    /// Works out the terms of a trigger's entries, and keeps them with its reaction.
    pub(crate) fn work_out_entries(
        &mut self,
        reaction: &mut Reaction,
        cause: &Cause<'_, 's>,
        target: RowMut<'s>,
    ) -> Result<(), Fault> {
        let (frame, start) = (self.next_frame(), self.reactions.values.len());
        for entry in
            self.rules.entry_programs[reaction.apply.indexes()].iter().filter(|it| !it.is_plain)
        {
            self.work_out_entry(entry, cause, Some(target), &[])?;
            self.reactions.values.extend_from_slice(self.registers.range(frame, &entry.terms));
            self.registers.pop_to(frame);
        }
        (reaction.values, reaction.are_worked_out) =
            (Span::since(start, &self.reactions.values), true);
        Ok(())
    }

    /// Leaves an entry whose terms are worked out to a reaction.
    fn postpone(&mut self, row: RowMut<'s>, id: EntryId, frame: Frame, cause: &Cause<'_, 's>) {
        let entry = self.rules.entry(id);
        if !self.link.can_go_deeper() || self.counts(entry, frame).0 == 0 {
            return;
        }
        let (terms, queue) = (self.registers.range(frame, &entry.terms), &mut *self.reactions);
        let (parameters, known, values) =
            (queue.parameters.len(), queue.known.len(), queue.values.len());
        queue.parameters.extend_from_slice(cause.parameters);
        queue.known.extend_from_slice(cause.circumstances.known);
        queue.values.extend_from_slice(terms);
        queue.pending.push(Pending::Reaction(Reaction {
            holder: row.entity(),
            source: cause.source_id,
            to: row.id(),
            other: row.id(),
            owner: entry.effect,
            apply: EntryList { start: id.0, len: 1 },
            reason: Reason::FollowUp,
            ability: cause.ability,
            origin: cause.origin.copied(),
            parameters: Span::since(parameters, &queue.parameters),
            known: Span::since(known, &queue.known),
            values: Span::since(values, &queue.values),
            are_worked_out: true,
            link: self.link.next(),
        }));
    }

    /// Works an entry of an ability's out into the next frame, with its recipients, and the magnitudes
    /// of an instant effect's first application to each. Its formulas read `target`.
    #[inline(never)]
    pub fn prepare_entry(
        &mut self,
        (row, target): (RowMut<'s>, Option<RowMut<'s>>),
        entry: &EntryProgram,
        cause: &Cause<'_, 's>,
    ) -> Result<(), Fault> {
        let frame = self.next_frame();
        self.work_out_entry(entry, cause, target, &[])?;
        self.pick_recipients(row, (entry, frame), cause, true)
    }

    /// The frame that follows a [prepared](Self::prepare_entry) entry's.
    pub fn after_entry(&mut self, entry: &EntryProgram, frame: Frame) -> Frame {
        let (first, count, stride) = self.picks(entry, frame);
        first.after(count * stride)
    }

    /// Applies a [prepared](Self::prepare_entry) entry. `made` is told of each instance.
    pub fn land_entry(
        &mut self,
        entry: &EntryProgram,
        frame: Frame,
        cause: &Cause<'_, 's>,
        made: &mut dyn FnMut(Entity, InstanceId),
    ) -> Result<(), Fault> {
        self.land_on_each((entry, entry.optional), frame, cause, made)
    }

    /// The first recipient's frame, how many recipients there are, and how many registers each has.
    fn picks(&mut self, entry: &EntryProgram, frame: Frame) -> (Frame, usize, usize) {
        let counts = &self.registers.from(frame)[entry.code.registers..];
        (frame.after(entry.code.registers + 2), counts[0] as usize, counts[1] as usize)
    }

    fn counts(&self, entry: &EntryProgram, frame: Frame) -> (u16, u16) {
        let terms = self.registers.range(frame, &entry.terms);
        let [times, stacks] = [(term::TIMES, u8::MAX.into()), (term::STACKS, u16::MAX)]
            .map(|(at, most)| rounding::count_within(terms[at], 0, most));
        (if stacks == 0 { 0 } else { times }, stacks)
    }

    fn parameters_of(
        &mut self,
        entry: &EntryProgram,
        frame: Frame,
        cause: &Cause<'_, 's>,
    ) -> Scratch<(ParameterId, f64), 8> {
        let values: Scratch<f64, 8> =
            self.registers.range(frame, &entry.terms)[term::WITH..].iter().copied().collect();
        self.parameters_with(cause, |list, start| {
            entry
                .with
                .iter()
                .zip(values.iter())
                .for_each(|(name, value)| give(list, start, *name, Given::Value(*value)));
        })
    }

    /// `None` if that is gone or out of reach.
    fn recipient_of(
        &self,
        entry: &EntryProgram,
        row: RowMut<'s>,
        cause: &Cause<'_, 's>,
    ) -> Option<RowMut<'s>> {
        match entry.to {
            Recipient::Target => Some(row),
            Recipient::Source => cause.source,
            Recipient::Owner => self.owner_of(cause.source?),
        }
    }

    /// Whom the source of an effect chooses in an area.
    pub(crate) fn chooser(
        &self,
        cause: &Cause<'_, 's>,
        affects: Affects,
        includes_self: bool,
    ) -> Chooser {
        let team =
            cause.inputs(self.surroundings()).value(self.rules, None, Input::Fact(Fact::Team));
        Chooser {
            id: cause.source_id,
            team: Team::from_bits(team.unwrap_or_default() as u32),
            affects,
            includes_self,
        }
    }

    fn pick_recipients(
        &mut self,
        row: RowMut<'s>,
        (entry, frame): (&EntryProgram, Frame),
        cause: &Cause<'_, 's>,
        samples: bool,
    ) -> Result<(), Fault> {
        let recipient =
            self.recipient_of(entry, row, cause).filter(|_| self.counts(entry, frame).0 > 0);
        let (rules, parameters) = (self.rules, self.parameters_of(entry, frame, cause));
        let eligible = |row: Row<'_>| !is_passed_over(rules, entry, row);
        let (picked, centre): (Picked, _) = match recipient.zip(entry.area.as_ref()) {
            Some((target, (affects, choice))) => {
                let terms: Scratch<f64, 8> =
                    self.registers.range(frame, &entry.terms).iter().copied().collect();
                let site = &Site {
                    choice,
                    extent: Extent::of(terms[term::RADIUS], terms[term::MAX_TARGETS]),
                    chooser: self.chooser(cause, *affects, true),
                    source: cause.source_position().unwrap_or(target.position()),
                    aim: target.position(),
                    target: Some(target),
                    cause,
                    lets: &terms[term::WITH + entry.with.len()..],
                };
                let picked =
                    self.pick(site, &eligible).map_err(|fault| fault.in_effect(entry.effect))?;
                (picked, Some(site.centre()))
            }
            None => (recipient.filter(|it| eligible(**it)).into_iter().collect(), None),
        };
        let instant = self.rules.effect(entry.effect).instant().filter(|_| samples);
        let (counts, stride) =
            (self.registers.push(2), PICK + instant.map_or(0, |it| it.registers));
        self.registers.from(counts)[..2].copy_from_slice(&[picked.len() as f64, stride as f64]);

        for (&row, index) in picked.iter().zip(0..) {
            let (own, bits) = (self.registers.push(PICK), row.entity().to_bits().get());
            let distance = centre
                .filter(|_| self.rules.reads_hits)
                .map_or(0.0, |it| it.distance(row.position()));
            let mut progress = UNSAMPLED;
            if let Some(instant) = instant {
                let circumstances = &circumstances_of(
                    entry,
                    cause,
                    Hit { index, count: picked.len() as u16, distance },
                );
                let cause = &Cause { parameters: &parameters, circumstances, ..*cause };
                let outcome = self.attempt_with_draws_spent([cause.source, Some(row)], |tx| {
                    tx.sample(row, instant, cause)
                });
                progress = match outcome.map_err(|fault| fault.in_effect(entry.effect)) {
                    Ok(()) => SAMPLED,
                    Err(fault) if entry.area.is_none() => return Err(fault),
                    Err(fault) => {
                        self.report_resisted(row, cause, fault);
                        SKIPPED
                    }
                };
            }
            let halves = [bits >> 32, bits].map(|half| f64::from(half as u32));
            self.registers.from(own)[..PICK]
                .copy_from_slice(&[halves[0], halves[1], distance, progress]);
        }
        Ok(())
    }

    fn land_on_each(
        &mut self,
        (entry, optional): (&EntryProgram, bool),
        frame: Frame,
        cause: &Cause<'_, 's>,
        made: &mut dyn FnMut(Entity, InstanceId),
    ) -> Result<(), Fault> {
        let ((first, count, stride), (times, stacks)) =
            (self.picks(entry, frame), self.counts(entry, frame));
        let parameters = self.parameters_of(entry, frame, cause);
        for index in 0..count {
            let own = first.after(index * stride);
            let [high, low, distance, progress] =
                *self.registers.from(own).first_chunk().expect("it was pushed");
            let entity = Entity::from_bits((high as u64) << 32 | low as u64);
            let row = self.store().map_or(self.own_row, |store| store.get(entity?));
            let Some(row) = row.filter(|_| progress != SKIPPED) else { continue };
            let circumstances = &circumstances_of(
                entry,
                cause,
                Hit { index: index as u16, count: count as u16, distance },
            );
            let cause = &Cause { parameters: &parameters, circumstances, ..*cause };
            for time in 0..times {
                let sampled = (time == 0 && progress == SAMPLED).then(|| own.after(PICK));
                let instance = self.land_once(row, (entry, optional), cause, (stacks, sampled));
                let blame = |fault: Fault| {
                    if entry.to == Recipient::Target { fault } else { fault.of(Subject::Source) }
                };
                instance.map_err(blame)?.into_iter().for_each(|it| made(row.entity(), it));
            }
        }
        Ok(())
    }

    /// One application, with its stacks, and its magnitudes if those have been worked out.
    fn land_once(
        &mut self,
        row: RowMut<'s>,
        (entry, optional): (&EntryProgram, bool),
        cause: &Cause<'_, 's>,
        (stacks, sampled): (u16, Option<Frame>),
    ) -> Result<Option<InstanceId>, Fault> {
        self.applications = self.applications.saturating_add(1);
        if self.applications > limits::APPLICATIONS {
            return Err(Code::ChainLimit.into());
        }
        let effect = self.rules.effect(entry.effect);
        let land = |tx: &mut Self| match effect.instant().zip(sampled) {
            Some((instant, frame)) => {
                tx.apply_sampled(row, (effect, instant), cause, frame).map(|()| None)
            }
            None => tx.apply_stacks(row, effect, cause, stacks),
        };
        if !optional && entry.area.is_none() {
            return land(self);
        }
        match self.attempt_with_draws_spent([cause.source, Some(row)], land) {
            Err(fault) if entry.area.is_some() || fault.can_be_resisted() => {
                self.report_resisted(row, cause, fault);
                Ok(None)
            }
            outcome => outcome,
        }
    }

    #[cold]
    pub fn report_resisted(&mut self, row: RowMut<'s>, cause: &Cause<'_, 's>, fault: Fault) {
        let ability = self.rules.id(cause.ability.to_bits());
        self.emit(EventKind::Resisted, *row, |tx| Happening::resisted(ability, tx.refusal(fault)));
    }
}

fn is_passed_over(rules: &Rules, entry: &EntryProgram, row: Row<'_>) -> bool {
    entry.skips_the_dead && row.is(Flags::DEAD) && {
        let (effect, is_direct) =
            (&rules[entry.effect], entry.to == Recipient::Target && entry.area.is_none());
        !(effect.revives() || is_direct && effect.only_summons())
    }
}

/// An entry with an area has hits of its own. Any other has that of whatever names it.
fn circumstances_of<'a>(
    entry: &EntryProgram,
    cause: &Cause<'a, '_>,
    hit: Hit,
) -> Circumstances<'a> {
    if entry.area.is_some() {
        Circumstances { hit, ..*cause.circumstances }
    } else {
        *cause.circumstances
    }
}
