//! Running the reactions that triggers, auras, `on_max` and `on_expire` have queued.

use abilium_core::catalog::{Area, Recipients};
use abilium_core::{Affects, Code, EventKind, Happening, ParameterId, Subject, limits};
use abilium_storage::{Access, Flags, Row, RowMut};
use arrayvec::ArrayVec;

use crate::cause::Cause;
use crate::chains::{Link, Pending, Reaction, Reason};
use crate::fault::Fault;
use crate::inputs::Captured;
use crate::recipients::{self, Chooser};
use crate::transaction::Transaction;

impl<'s> Transaction<'s> {
    /// Runs the reactions that committed changes have set off, and all that follow from them, first
    /// in, first out.
    #[inline(always)]
    pub fn run_reactions(&mut self) {
        if !self.reactions.pending.is_empty() {
            self.run_pending();
        }
    }

    #[inline(never)]
    fn run_pending(&mut self) {
        let (Some(store), mut next) = (self.store(), 0) else { return };
        while let Some(&Pending::Reaction(reaction)) = self.reactions.pending.get(next) {
            next += 1;
            let Some(holder) = store.get(reaction.holder) else { continue };
            let source = if reaction.source == holder.id() {
                Some(holder)
            } else {
                self.find(reaction.source)
            };
            let outcome = self.reactions.enter(&reaction).and_then(|link| {
                self.link = link;
                self.attempt_with_draws_spent([source, Some(holder)], |tx| {
                    tx.react(store, (holder, source), &reaction).and_then(|()| tx.settle())
                })
            });
            self.close();
            if let Err(fault) = outcome {
                self.report_refused(holder, &reaction, fault);
            }
        }
        self.link = Link::START;
        self.reactions.clear();
    }

    #[cold]
    fn report_refused(&mut self, holder: RowMut<'s>, reaction: &Reaction, fault: Fault) {
        self.emit(EventKind::ReactionRefused, *holder, |tx| {
            Happening::reaction_refused(reaction.apply, tx.refusal(fault))
        });
    }

    fn react(
        &mut self,
        store: Access<'s>,
        (holder, source): (RowMut<'s>, Option<RowMut<'s>>),
        reaction: &Reaction,
    ) -> Result<(), Fault> {
        let (rules, mut parameters) = (self.rules, ArrayVec::new());
        self.gather_parameters(reaction, &mut parameters);
        let mut values = ArrayVec::<f64, { limits::CAPTURES }>::new();
        values.extend(
            self.reactions.captures[reaction.captures.0..reaction.captures.1].iter().copied(),
        );
        let inputs =
            rules[reaction.owner].persistent().map_or(&[][..], |it| &it.captures[..values.len()]);
        let (captured, origin) = (&Captured { inputs, values: &values }, reaction.origin.as_ref());
        let (source_id, ability, captured) =
            (reaction.source, reaction.ability, source.is_none().then_some(captured));
        let cause = Cause {
            source,
            source_id,
            ability,
            is_pulse: false,
            origin,
            parameters: &parameters,
            captured,
        };
        let centre = match (reaction.to, reaction.reason) {
            (Recipients::Holder | Recipients::AroundHolder(..), _) => Some(holder),
            (_, Reason::Trigger(incident)) => self.find(incident.other),
            _ => None,
        };
        let centre = centre.ok_or_else(|| Fault::from(Code::InvalidEntity).of(Subject::Target))?;
        match reaction.to {
            Recipients::Holder | Recipients::Other => {
                self.apply(centre, rules.effect(reaction.apply), &cause).map(drop)
            }
            Recipients::AroundHolder(area, affects) | Recipients::AroundOther(area, affects) => {
                self.spread(store, (holder, reaction), (centre, area, affects), &cause);
                Ok(())
            }
        }
    }

    /// The instance's parameters, with `amount` and `health_lost` if the content reads them.
    fn gather_parameters(
        &self,
        reaction: &Reaction,
        parameters: &mut ArrayVec<(ParameterId, f64), { limits::PARAMETERS + 2 }>,
    ) {
        let (start, end) = reaction.parameters;
        parameters.extend(self.reactions.parameters[start..end].iter().copied());
        let measured = match reaction.reason {
            Reason::Trigger(incident) => [Some(incident.amount), Some(incident.health_lost)],
            _ => [None; 2],
        };
        for (name, value) in [self.rules.amount, self.rules.health_lost].into_iter().zip(measured) {
            let Some(name) = name else { continue };
            match parameters.binary_search_by_key(&name, |(name, _)| *name) {
                Ok(position) => parameters[position].1 = value.unwrap_or(parameters[position].1),
                Err(position) => parameters.insert(position, (name, value.unwrap_or(0.0))),
            }
        }
    }

    /// Applies a reaction to each of those in an area who will take it.
    fn spread(
        &mut self,
        store: Access<'s>,
        (holder, reaction): (RowMut<'s>, &Reaction),
        (centre, area, affects): (RowMut<'s>, Area, Affects),
        cause: &Cause<'_, 's>,
    ) {
        let (effect, revives) =
            (self.rules.effect(reaction.apply), self.rules[reaction.apply].revives());
        // An aura for allies takes in its holder, as players expect.
        let includes_self = matches!(reaction.reason, Reason::Aura) && affects == Affects::Allies;
        let chooser = Chooser::new(*holder, affects, includes_self);
        let eligible = |row: Row<'_>| !row.is(Flags::DEAD) || revives;
        let place = (centre.position(), Some(centre), area);
        let picked = recipients::pick((store, self.population), place, chooser, eligible);
        picked.iter().for_each(|row| effect.prefetch_recipient(**row));
        for &row in picked.iter() {
            if let Err(fault) = self.attempt_with_draws_spent([cause.source, Some(row)], |tx| {
                tx.apply(row, effect, cause)
            }) {
                self.report_refused(holder, reaction, fault);
            }
        }
    }
}
