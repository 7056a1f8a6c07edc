//! Reactions, and running their chains.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use abilium::{Code, EventKind};

use super::Model;
use super::areas::Reach;
use super::entity::Instance;
use super::entries::Order;
use super::scene::{Cause, Hit, SINGLE_HIT};
use super::triggers::{Decision, Happening};
use crate::content::{Affects, Area, Aura, Entry, Leaf, names};
use crate::facts::Verdict;
use crate::operation::{Name, Parameters};

/// How many reactions a chain may have beyond its first ones.
pub(super) const LONGEST_CHAIN: u32 = 4096;

/// A place in a chain.
#[derive(Clone, Default)]
pub struct Link {
    /// 0 outside any reaction.
    pub depth: u32,
    /// The effects whose triggers and intercepts led here.
    pub causes: Vec<usize>,
}

impl Link {
    pub fn next(&self, cause: Option<usize>) -> Self {
        Self { depth: self.depth + 1, causes: self.causes.iter().copied().chain(cause).collect() }
    }
}

/// Entries that are worked out at their turn.
#[derive(Clone)]
pub struct Sequel<'a> {
    pub entries: &'a [Entry],
    pub cause: Cause<'a>,
    pub roll: f64,
    /// For the entries' own formulas.
    pub context: Vec<usize>,
    pub is_then: bool,
}

/// The area of a trigger or an aura, which is worked out as it picks.
#[derive(Clone)]
pub struct Spread<'a> {
    pub area: &'a Area,
    pub affects: Affects,
    pub includes_holder: bool,
    /// Whom its formulas read as `target`.
    pub other: Name,
    pub parameters: Parameters,
    pub roll: f64,
    pub context: &'a [usize],
}

#[derive(Clone)]
pub enum Work<'a> {
    Orders(Vec<Order<'a>>),
    Sequel(Box<Sequel<'a>>),
    Tick { effect: usize, clock: usize },
}

#[derive(Clone)]
pub struct Reaction<'a> {
    pub holder: Name,
    pub source: Name,
    pub entries: &'a [Entry],
    /// Or the centre of the area.
    pub recipient: Option<Name>,
    /// Whether it is skipped, and not refused, if the recipient is gone or dead.
    pub is_for_source: bool,
    pub spread: Option<Spread<'a>>,
    pub work: Work<'a>,
    pub link: Link,
}

#[derive(Clone)]
pub enum Pending<'a> {
    Reaction(Rc<Reaction<'a>>),
    /// Waits until its cause has settled.
    Undecided(Box<Decision<'a>>),
    /// From another entity's timed work, so the holder is looked at when all of that is over.
    Unseen(Box<Happening<'a>>),
}

impl<'a> From<Reaction<'a>> for Pending<'a> {
    fn from(reaction: Reaction<'a>) -> Self {
        Self::Reaction(Rc::new(reaction))
    }
}

impl<'a> Model<'a> {
    /// That of a reaction in the name of the holder, or else of the instance's source.
    pub(super) fn cause_of_instance(
        &self,
        holder: Name,
        instance: &Instance<'a>,
        by_source: bool,
    ) -> Cause<'a> {
        let terms = &instance.terms;
        let source = if by_source { terms.source } else { holder };
        let unmeasured = [(names::AMOUNT, 0.0), (names::HEALTH_LOST, 0.0)];
        let parameters = [&unmeasured[..], &terms.scene().parameters].concat();
        let captured = self.find(source).is_err().then(|| terms.scene().source.clone());
        Cause {
            captured,
            origin: terms.scene().origin,
            ability: terms.ability,
            ..Cause::of(source, parameters)
        }
    }

    /// Entries that an instance applies in its source's name.
    pub(super) fn sequel(
        &self,
        holder: Name,
        instance: &Instance<'a>,
        entries: &'a [Entry],
    ) -> Sequel<'a> {
        let cause = self.cause_of_instance(holder, instance, true);
        let context = self.pack.effects[instance.effect].tags.clone();
        Sequel { entries, cause, roll: instance.terms.roll, context, is_then: false }
    }

    pub(super) fn queue_sequel(
        &mut self,
        holder: Name,
        sequel: Sequel<'a>,
        spread: Option<Spread<'a>>,
    ) {
        let (source, entries) = (sequel.cause.source, sequel.entries);
        if !entries.is_empty() {
            let reaction =
                self.own_reaction(holder, source, entries, Work::Sequel(Box::new(sequel)));
            self.progress.set_off.push(Reaction { spread, ..reaction }.into());
        }
    }

    /// `on_max` or `on_expire`.
    pub(super) fn follow_up(
        &mut self,
        holder: Name,
        instance: &Instance<'a>,
        entries: &'a [Entry],
    ) {
        self.queue_sequel(holder, self.sequel(holder, instance, entries), None);
    }

    pub(super) fn radiate(&mut self, holder: Name, instance: &Instance<'a>, aura: &'a Aura) {
        let cause = self.cause_of_instance(holder, instance, false);
        let spread = Spread {
            area: &aura.area,
            affects: aura.affects,
            includes_holder: aura.affects == Affects::Allies,
            other: holder,
            parameters: cause.parameters.clone(),
            roll: instance.terms.roll,
            context: &self.pack.effects[instance.effect].tags,
        };
        let sequel = Sequel { cause, ..self.sequel(holder, instance, &aura.apply) };
        self.queue_sequel(holder, sequel, Some(spread));
    }

    /// Makes a reaction of what cannot be done at once.
    pub(super) fn postpone(&mut self, holder: Name, mut order: Order<'a>) {
        order.cause.captured.take_if(|it| self.find(it.name).is_ok());
        let (source, entries) = (order.cause.source, std::slice::from_ref(order.entry));
        let reaction = self.own_reaction(holder, source, entries, Work::Orders(vec![order]));
        self.progress.set_off.push(reaction.into());
    }

    pub(super) fn own_reaction(
        &self,
        holder: Name,
        source: Name,
        entries: &'a [Entry],
        work: Work<'a>,
    ) -> Reaction<'a> {
        let (recipient, link) = (Some(holder), self.link.next(None));
        Reaction {
            holder,
            source,
            entries,
            recipient,
            is_for_source: false,
            spread: None,
            work,
            link,
        }
    }

    /// The dead can take a list only if its first effect revives.
    pub(super) fn can_take(&self, name: Name, entries: &[Entry]) -> bool {
        !self.get(name).is_dead || self.pack.effects[entries[0].effect].revives
    }

    /// The event names the effect that was refused, if that is in the list, or else the first.
    pub(super) fn note_refused(&mut self, holder: Name, entries: &[Entry], code: Code) {
        let culprit =
            self.culprit.take().filter(|effect| entries.iter().any(|it| it.effect == *effect));
        let about = culprit.or(entries.first().map(|it| it.effect));
        self.note(holder, EventKind::ReactionRefused, about).code = Some(code);
    }

    fn react(&mut self, reaction: &Reaction<'a>) -> Verdict {
        let Reaction { holder, source, entries, is_for_source, ref work, .. } = *reaction;
        if let Work::Tick { .. } = work {
            return self.work_on(holder, None, work);
        }
        let centre = match reaction.recipient.filter(|it| self.find(*it).is_ok()) {
            _ if entries.is_empty() => return Ok(()),
            None if is_for_source => return Ok(()),
            centre => centre.ok_or(Code::InvalidEntity)?,
        };
        let Some(spread) = &reaction.spread else {
            let is_skipped = is_for_source && !self.can_take(centre, entries);
            return if is_skipped { Ok(()) } else { self.work_on(centre, None, work) };
        };
        let cause = Cause::of(holder, spread.parameters.clone());
        let scene = self.scene(&cause, spread.other);
        let reach =
            Reach::of(spread.area, &scene.within(spread.context).with(Leaf::Roll, spread.roll))?;
        let chooser = self.chooser(holder, spread.affects, spread.includes_holder);
        for (name, hit) in self.pick(chooser, (centre, true), &reach, &cause, |model, it| {
            model.can_take(it, entries)
        })? {
            let work = |model: &mut Self| model.work_on(name, Some(hit), work);
            if let Err(code) = self.attempt_with_draws_spent([source, name], work) {
                self.note_refused(holder, entries, code);
            }
        }
        Ok(())
    }

    fn work_on(&mut self, name: Name, hit: Option<Hit>, work: &Work<'a>) -> Verdict {
        match work {
            Work::Tick { clock, .. } => {
                if !self.get(name).is_dead {
                    self.up_to_date(name)?;
                    self.move_clock(name, *clock);
                }
                Ok(())
            }
            Work::Orders(orders) => orders.iter().cloned().try_for_each(|mut order| {
                order.cause.hit = hit.unwrap_or(order.cause.hit);
                self.carry_out(&order, name)
            }),
            Work::Sequel(sequel) => sequel.entries.iter().try_for_each(|entry| {
                let cause = Cause { hit: hit.unwrap_or(SINGLE_HIT), ..sequel.cause.clone() };
                let scene =
                    self.scene(&cause, name).within(&sequel.context).with(Leaf::Roll, sequel.roll);
                let drawer = self.drawer(cause.source, name);
                let Some(order) = self.order(entry, &cause, &scene, drawer)? else { return Ok(()) };
                self.carry_out(&if sequel.is_then { order.in_sequence() } else { order }, name)
            }),
        }
    }

    /// Runs the first reactions of each chain, and all that they set off.
    pub(super) fn run_reactions(&mut self, chains: Vec<Vec<Pending<'a>>>) {
        let numbered = chains.into_iter().enumerate();
        let mut waiting: VecDeque<_> = numbered
            .flat_map(|(chain, first)| first.into_iter().map(move |it| (chain, it)))
            .collect();
        let mut lengths = BTreeMap::<usize, u32>::new();
        while let Some((chain, pending)) = waiting.pop_front() {
            let Pending::Reaction(reaction) = pending else { unreachable!("it was decided") };
            if reaction.link.depth > 8 {
                continue;
            }
            (self.link, self.culprit) = (reaction.link.clone(), None);
            self.deep_reactions += u32::from(reaction.link.depth > 1);
            *lengths.entry(chain).or_default() += u32::from(reaction.link.depth > 1);
            let outcome =
                self.attempt_with_draws_spent([reaction.source, reaction.holder], |model| {
                    if lengths[&chain] > LONGEST_CHAIN {
                        return Err(Code::ChainLimit);
                    }
                    model.react(&reaction).and_then(|()| model.settle())
                });
            match outcome {
                Ok(()) => waiting.extend(self.finish().into_iter().map(|it| (chain, it))),
                Err(code) => match reaction.work {
                    Work::Tick { effect, .. } => {
                        self.note_refused(reaction.holder, &[Entry::of(effect)], code)
                    }
                    // A trigger that only consumes is named by its own effect.
                    _ if reaction.entries.is_empty() => {
                        let owner = reaction.link.causes.last().copied();
                        self.note(reaction.holder, EventKind::ReactionRefused, owner).code =
                            Some(code);
                    }
                    _ => self.note_refused(reaction.holder, reaction.entries, code),
                },
            }
        }
        self.link = Link::default();
    }
}
