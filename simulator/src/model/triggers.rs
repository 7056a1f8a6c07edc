//! Setting off triggers, and deciding them.

use abilium::{Code, EventKind};

use super::Model;
use super::areas::Reach;
use super::damage::Blow;
use super::entity::{Instance, Timer};
use super::entries::Order;
use super::evaluate::{seconds, ticks};
use super::reactions::{Link, Pending, Reaction, Work};
use super::scene::{Cause, Party, Scene};
use crate::content::{Affects, Formula, Leaf, Occasion, Recipient, Response, names};
use crate::operation::{Name, Parameters, Ticks};

#[derive(Clone)]
pub struct Happening<'a> {
    pub holder: Name,
    pub occasion: Occasion,
    pub other: Option<Name>,
    /// The other party, if it is not to be read as it is when the trigger is decided.
    pub other_then: Option<Party<'a>>,
    pub measures: Parameters,
    pub tags: Vec<usize>,
    pub roll: f64,
    /// The only instance that it concerns.
    pub only: Option<u64>,
    /// An instance that does not see it.
    pub except: Option<u64>,
}

impl Happening<'_> {
    pub fn of(holder: Name, occasion: Occasion, other: Option<Name>, blow: &Blow<'_>) -> Self {
        let (tags, roll) = (blow.tags.clone(), blow.roll);
        Self {
            holder,
            occasion,
            other,
            other_then: None,
            measures: Vec::new(),
            tags,
            roll,
            only: None,
            except: None,
        }
    }
}

/// One instance that has seen a happening.
#[derive(Clone)]
pub struct Decision<'a> {
    happening: Happening<'a>,
    instance: Instance<'a>,
    /// The triggers that it set off, by their place in the effect.
    triggers: Vec<usize>,
    /// The holder at its instant, if the decision waits for the end of timed work.
    holder_then: Option<Party<'a>>,
    at: Ticks,
    link: Link,
}

impl<'a> Model<'a> {
    pub(super) fn happen(&mut self, happening: Happening<'a>) {
        if self.timed.is_some_and(|running| running != happening.holder) {
            self.progress.set_off.push(Pending::Unseen(Box::new(happening)));
            return;
        }
        let Ok(entity) = self.find(happening.holder) else { return };
        let is_death = matches!(happening.occasion, Occasion::Died | Occasion::Killed);
        let may_react = |held: &&Instance<'_>| {
            self.link.depth < 8
                && (is_death || !self.link.causes.contains(&held.effect))
                && happening.only.is_none_or(|id| id == held.id)
                && happening.except != Some(held.id)
        };
        for instance in entity.active().filter(may_react).cloned().collect::<Vec<_>>() {
            let all = &self.pack.effects[instance.effect].triggers;
            let alike = || all.iter().enumerate().filter(|it| it.1.on == happening.occasion);
            let seeing = alike().filter(|it| self.has_tag(&it.1.response, &happening.tags));
            let triggers: Vec<_> = seeing.map(|it| it.0).collect();
            if triggers.is_empty() {
                continue;
            }
            let waits = !alike().flat_map(|it| it.1.response.formulas()).all(Formula::is_constant);
            let decision = Decision {
                happening: happening.clone(),
                instance,
                triggers,
                holder_then: None,
                at: self.moment,
                link: self.link.clone(),
            };
            let pending = if waits && !is_death {
                vec![Pending::Undecided(Box::new(decision))]
            } else {
                self.decide(decision)
            };
            self.progress.set_off.extend(pending);
        }
    }

    pub(super) fn has_tag(&self, response: &Response, tags: &[usize]) -> bool {
        response.tag.is_none_or(|tag| self.pack.any_matches(tags, &[tag]))
    }

    /// Decides the triggers that waited for their cause to settle, each in its place. Returns whether there were any.
    pub(super) fn decide_waiting(&mut self) -> bool {
        let mut any = false;
        for pending in std::mem::take(&mut self.progress.set_off) {
            let decided = match pending {
                Pending::Undecided(it) if it.holder_then.is_none() || self.timed.is_none() => {
                    any = true;
                    self.decide(*it)
                }
                other => vec![other],
            };
            self.progress.set_off.extend(decided);
        }
        any
    }

    fn decide(&mut self, mut decision: Decision<'a>) -> Vec<Pending<'a>> {
        let Happening { holder, other, occasion, .. } = decision.happening;
        let (id, triggers) =
            (decision.instance.id, &self.pack.effects[decision.instance.effect].triggers);
        let formulas =
            triggers.iter().filter(|it| it.on == occasion).flat_map(|it| it.response.formulas());
        let reads_other = formulas.flat_map(Formula::leaves).any(Leaf::mentions_target);
        if self.timed.is_some() && reads_other && other.is_some_and(|it| it != holder) {
            decision.holder_then = Some(self.party(holder));
            return vec![Pending::Undecided(Box::new(decision))];
        }
        if self.progress.spent.contains(&(id, None)) {
            return Vec::new();
        }
        let (mut reactions, mut consumes) = (Vec::new(), false);
        for &place in &decision.triggers {
            let response = &triggers[place].response;
            match self.decide_one(&decision, place, response, &mut consumes) {
                Ok(reaction) => reactions.extend(reaction.map(Pending::from)),
                Err(code) => {
                    let about =
                        response.apply.first().map_or(decision.instance.effect, |it| it.effect);
                    self.note(holder, EventKind::ReactionRefused, Some(about)).code = Some(code);
                }
            }
        }
        if consumes {
            self.consume(holder, id);
        }
        reactions
    }

    fn decide_one(
        &mut self,
        decision: &Decision<'a>,
        place: usize,
        response: &'a Response,
        consumes: &mut bool,
    ) -> Result<Option<Reaction<'a>>, Code> {
        let Decision { happening, instance, .. } = decision;
        let holder = happening.holder;
        let mut cause = self.cause_of_instance(holder, instance, response.by_source);
        cause.parameters.extend([(names::AMOUNT, 0.0), (names::HEALTH_LOST, 0.0)]);
        cause.parameters.extend(&happening.measures);
        let source = decision.holder_then.clone().unwrap_or_else(|| self.party(holder));
        let other = happening.other.filter(|it| *it != holder && self.find(*it).is_ok());
        let target = other.map(|it| happening.other_then.clone().unwrap_or_else(|| self.party(it)));
        let scene = Scene {
            target: target.unwrap_or_else(|| source.clone()),
            source,
            ..self.scene(&cause, holder)
        }
        .within(&self.pack.effects[instance.effect].tags)
        .with(Leaf::Roll, instance.terms.roll)
        .with(Leaf::CauseRoll, happening.roll);
        if !self.fires(holder, (instance, place), response, &scene, decision.at)? {
            return Ok(None);
        }
        *consumes |= response.consumes;
        let reach = response.area.as_ref().map(|area| Reach::of(area, &scene)).transpose()?;
        let orders = self.orders(holder, response, &cause, &scene)?;
        let chooser = self.chooser(holder, Affects::Any, false);
        let reaction =
            self.reaction_of(holder, instance, (response, happening.other), orders, &decision.link);
        Ok(reaction.map(|it| Reaction { area: reach.map(|reach| (reach, chooser)), ..it }))
    }

    /// The cooldown, `when` and `chance` of a trigger or an intercept. `place` counts the triggers first.
    pub(super) fn fires(
        &mut self,
        holder: Name,
        (instance, place): (&Instance<'a>, usize),
        response: &Response,
        scene: &Scene<'a>,
        now: Ticks,
    ) -> Result<bool, Code> {
        let age = self.age_of(holder, instance.id);
        let timer = age.map_or(instance, |age| &self.get(holder).instances[age]).timers[place];
        let is_spent = age.is_none() && self.progress.spent.contains(&(instance.id, Some(place)));
        if now < timer.ready
            || is_spent
            || response.when.as_ref().map(|it| scene.value(it)).transpose()? == Some(0.0)
        {
            return Ok(false);
        }
        let scene = scene.clone().with(Leaf::Idle, seconds((now - timer.rolled).max(0)));
        let chance = response.chance.as_ref().map_or(Ok(1.0), |it| scene.value(it))?;
        let cooldown = ticks(response.cooldown.as_ref().map_or(Ok(0.0), |it| scene.value(it))?);
        let fires = chance >= 1.0 || self.drawing(holder, Self::draw) < chance;
        let is_cooling = fires && cooldown > 0;
        if is_cooling {
            self.progress.spent.push((instance.id, Some(place)));
        }
        if let Some(age) = age {
            let ready = if is_cooling { now + cooldown } else { timer.ready };
            self.adjust(holder).instances[age].timers[place] = Timer { ready, rolled: now };
        }
        Ok(fires)
    }

    pub(super) fn orders(
        &mut self,
        holder: Name,
        response: &'a Response,
        cause: &Cause<'a>,
        scene: &Scene<'a>,
    ) -> Result<Vec<Order<'a>>, Code> {
        let orders = response.apply.iter().map(|entry| self.order(entry, cause, scene, holder));
        orders.filter_map(Result::transpose).collect()
    }

    /// Gives none if there is nothing to apply.
    pub(super) fn reaction_of(
        &self,
        holder: Name,
        instance: &Instance<'a>,
        (response, other): (&Response, Option<Name>),
        orders: Vec<Order<'a>>,
        link: &Link,
    ) -> Option<Reaction<'a>> {
        let recipient = match response.to {
            Recipient::Holder => Some(holder),
            Recipient::Other => other,
            Recipient::Source => Some(instance.terms.source),
        };
        let about = orders.first()?.entry.effect;
        let link = link.next(Some(instance.effect));
        let is_for_source = response.to == Recipient::Source;
        Some(Reaction {
            holder,
            about,
            recipient,
            is_for_source,
            area: None,
            work: Work::Orders(orders),
            link,
        })
    }

    pub(super) fn consume(&mut self, holder: Name, id: u64) {
        if let Some(age) = self.age_of(holder, id) {
            self.set_stacks(holder, id, self.get(holder).instances[age].stacks - 1);
        }
        if self.age_of(holder, id).is_none() {
            self.progress.spent.push((id, None));
        }
    }

    /// Sets off `changed` for the watched attributes that have a net change.
    pub(super) fn report_changes(&mut self) {
        for (name, attribute, old) in std::mem::take(&mut self.progress.watched) {
            let new = self.get(name).values[attribute];
            if new != old {
                let changed =
                    Happening::of(name, Occasion::Changed(attribute), None, &Blow::raw(name));
                self.happen(Happening { measures: vec![(names::AMOUNT, new - old)], ..changed });
            }
        }
    }
}
