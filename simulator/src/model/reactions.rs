//! Reactions, and running their chains.

use std::collections::{BTreeMap, VecDeque};

use abilium::{Code, EventKind};

use super::Model;
use super::areas::{Chooser, Reach};
use super::entity::Instance;
use super::entries::Order;
use super::scene::{Cause, Hit, Party, SINGLE_HIT, Scene};
use super::triggers::{Decision, Happening};
use crate::content::{Affects, Aura, Entry, Leaf, names};
use crate::facts::Verdict;
use crate::operation::Name;

/// How many reactions a chain may have beyond its first ones.
const LONGEST_CHAIN: u32 = 4096;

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
    pub aura: Option<&'a Aura>,
}

#[derive(Clone)]
pub enum Work<'a> {
    Orders(Vec<Order<'a>>),
    Sequel(Box<Sequel<'a>>),
}

#[derive(Clone)]
pub struct Reaction<'a> {
    pub holder: Name,
    /// The effect that a refusal names.
    pub about: usize,
    /// Or the centre of the area.
    pub recipient: Option<Name>,
    /// Whether it is skipped, and not refused, if the recipient is gone or dead.
    pub is_for_source: bool,
    pub area: Option<(Reach, Chooser)>,
    pub work: Work<'a>,
    pub link: Link,
}

#[derive(Clone)]
pub enum Pending<'a> {
    Reaction(Box<Reaction<'a>>),
    /// Waits until its cause has settled.
    Undecided(Box<Decision<'a>>),
    /// From another entity's timed work, so the holder is looked at when all of that is over.
    Unseen(Box<Happening<'a>>),
}

impl<'a> From<Reaction<'a>> for Pending<'a> {
    fn from(reaction: Reaction<'a>) -> Self {
        Self::Reaction(Box::new(reaction))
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
        let captured = self
            .find(source)
            .is_err()
            .then(|| Party { has_place: false, ..terms.scene().source.clone() });
        Cause { captured, ability: terms.ability, ..Cause::of(source, parameters) }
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
        Sequel { entries, cause, roll: instance.terms.roll, context, is_then: false, aura: None }
    }

    pub(super) fn queue_sequel(&mut self, holder: Name, sequel: Sequel<'a>) {
        if let Some(first) = sequel.entries.first() {
            self.queue(holder, first.effect, Work::Sequel(Box::new(sequel)));
        }
    }

    /// `on_max` or `on_expire`.
    pub(super) fn follow_up(
        &mut self,
        holder: Name,
        instance: &Instance<'a>,
        entries: &'a [Entry],
    ) {
        self.queue_sequel(holder, self.sequel(holder, instance, entries));
    }

    pub(super) fn radiate(&mut self, holder: Name, instance: &Instance<'a>, aura: &'a Aura) {
        let cause = self.cause_of_instance(holder, instance, false);
        self.queue_sequel(
            holder,
            Sequel { cause, aura: Some(aura), ..self.sequel(holder, instance, &aura.apply) },
        );
    }

    /// Makes a reaction of what cannot be done at once.
    pub(super) fn postpone(&mut self, holder: Name, mut order: Order<'a>) {
        order.cause.captured.take_if(|it| self.find(it.name).is_ok());
        self.queue(holder, order.entry.effect, Work::Orders(vec![order]));
    }

    fn queue(&mut self, holder: Name, about: usize, work: Work<'a>) {
        let (recipient, link) = (Some(holder), self.link.next(None));
        self.progress.set_off.push(
            Reaction { holder, about, recipient, is_for_source: false, area: None, work, link }
                .into(),
        );
    }

    fn scene_of_sequel(&self, sequel: &Sequel<'a>, cause: &Cause<'a>, target: Name) -> Scene<'a> {
        self.scene(cause, target).within(&sequel.context).with(Leaf::Roll, sequel.roll)
    }

    fn react(&mut self, reaction: &Reaction<'a>) -> Verdict {
        let Reaction { holder, about, mut area, ref work, .. } = *reaction;
        let revives = self.pack.effects[about].revives;
        let centre = reaction.recipient.ok_or(Code::InvalidEntity)?;
        let is_past_help = |name| self.find(name).is_ok_and(|it| it.is_dead && !revives);
        if reaction.is_for_source
            && (self.find(centre).is_err() || area.is_none() && is_past_help(centre))
        {
            return Ok(());
        }
        self.find(centre)?;
        if let Work::Sequel(sequel) = work
            && let Some(aura) = sequel.aura
        {
            let reach =
                Reach::of(&aura.area, &self.scene_of_sequel(sequel, &sequel.cause, holder))?;
            area =
                Some((reach, self.chooser(holder, aura.affects, aura.affects == Affects::Allies)));
        }
        let Some((reach, chooser)) = area else { return self.work_on(centre, None, work) };
        for (name, hit) in self.pick(chooser, (centre, true), reach, |it| !is_past_help(it)) {
            if let Err(code) = self.attempt_with_draws_spent(|it| it.work_on(name, Some(hit), work))
            {
                self.note(holder, EventKind::ReactionRefused, Some(about)).code = Some(code);
            }
        }
        Ok(())
    }

    fn work_on(&mut self, name: Name, hit: Option<Hit>, work: &Work<'a>) -> Verdict {
        match work {
            Work::Orders(orders) => orders.iter().cloned().try_for_each(|mut order| {
                order.cause.hit = hit.unwrap_or(order.cause.hit);
                self.carry_out(&order, name)
            }),
            Work::Sequel(sequel) => sequel.entries.iter().try_for_each(|entry| {
                let cause = Cause { hit: hit.unwrap_or(SINGLE_HIT), ..sequel.cause.clone() };
                let (scene, drawer) =
                    (self.scene_of_sequel(sequel, &cause, name), self.drawer(cause.source, name));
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
            self.link = reaction.link.clone();
            *lengths.entry(chain).or_default() += u32::from(reaction.link.depth > 1);
            let outcome = self.attempt_with_draws_spent(|model| {
                if lengths[&chain] > LONGEST_CHAIN {
                    return Err(Code::ChainLimit);
                }
                model.react(&reaction).and_then(|()| model.settle())
            });
            match outcome {
                Ok(()) => waiting.extend(
                    std::mem::take(&mut self.progress).set_off.into_iter().map(|it| (chain, it)),
                ),
                Err(code) => {
                    self.note(reaction.holder, EventKind::ReactionRefused, Some(reaction.about))
                        .code = Some(code);
                }
            }
        }
        self.link = Link::default();
    }
}
