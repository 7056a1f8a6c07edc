//! Setting off triggers, and deciding them.

use abilium::{Code, EventKind};

use super::Model;

use super::clocks::span;
use super::damage::Blow;
use super::entity::{Instance, Timer};
use super::entries::Order;
use super::evaluate::seconds;
use super::reactions::{Link, Pending, Reaction, Spread, Work};
use super::scene::{Cause, Party, Scene};
use crate::content::{Affects, Formula, Leaf, Occasion, Recipient, Response, Trigger, names};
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
    /// The only instances that it concerns.
    pub only: Option<Vec<u64>>,
    /// An instance that does not see it.
    pub except: Option<u64>,
}

impl Happening<'_> {
    pub fn of(holder: Name, occasion: Occasion, other: Option<Name>, blow: &Blow) -> Self {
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

/// What may not act again once its instance has ended: a trigger by its place, or with no place a consumed instance.
pub type Spent = Vec<(u64, Option<usize>)>;

impl<'a> Model<'a> {
    pub(super) fn happen(&mut self, happening: Happening<'a>) {
        let Happening { holder, occasion, .. } = happening;
        if self.timed.is_some_and(|running| running != holder) {
            self.progress.set_off.push(Pending::Unseen(Box::new(happening)));
            return;
        }
        let Ok(entity) = self.find(holder) else { return };
        let is_death = matches!(occasion, Occasion::Died | Occasion::Killed);
        let may_react = |held: &&Instance<'_>| {
            self.link.depth < 8
                && (is_death || !self.link.causes.contains(&held.effect))
                && happening.only.as_ref().is_none_or(|ids| ids.contains(&held.id))
                && happening.except != Some(held.id)
        };
        let mut consumed = Vec::new();
        for instance in entity.active().filter(may_react).cloned().collect::<Vec<_>>() {
            let (id, effect) = (instance.id, &self.pack.effects[instance.effect]);
            let is_set_off = |place: &usize| {
                let Trigger { on, response } = &effect.triggers[*place];
                *on == occasion
                    && self.has_tag(response, &happening.tags)
                    && instance.timers[*place].ready <= self.time(holder, effect.clock)
            };
            let triggers: Vec<_> = (0..effect.triggers.len()).filter(is_set_off).collect();
            if triggers.is_empty() {
                continue;
            }
            self.triggers_weighed += triggers.len();
            let decision = Decision {
                happening: happening.clone(),
                instance,
                triggers,
                holder_then: None,
                at: self.moment,
                link: self.link.clone(),
            };
            if !effect.deciding_formulas(occasion).all(Formula::is_constant) {
                self.progress.set_off.push(Pending::Undecided(Box::new(decision)));
            } else if self.decide(&decision, &mut Vec::new()) {
                consumed.push(id);
            }
        }
        consumed.into_iter().for_each(|id| self.consume(holder, id));
    }

    pub(super) fn has_tag(&self, response: &Response, tags: &[usize]) -> bool {
        response.tag.is_none_or(|tag| self.pack.any_matches(tags, &[tag]))
    }

    /// Decides the waiting triggers from this position on, each in its place. Returns whether there were any.
    pub(super) fn decide_waiting(&mut self, first: usize, spent: &mut Spent) -> bool {
        let (mut any, mut ends) = (false, Vec::new());
        for pending in self.progress.set_off.split_off(first) {
            let Pending::Undecided(mut decision) = pending else {
                self.progress.set_off.push(pending);
                continue;
            };
            let (holder, id) = (decision.happening.holder, decision.instance.id);
            if self.timed.is_some() && self.reads_another(&decision) {
                decision.holder_then.get_or_insert_with(|| self.party(holder));
                self.progress.set_off.push(Pending::Undecided(decision));
                continue;
            }
            any = true;
            if !spent.contains(&(id, None)) && self.decide(&decision, spent) {
                let mark = self.progress.set_off.len();
                self.consume(holder, id);
                ends.extend(self.progress.set_off.drain(mark..));
                spent.extend(self.age_of(holder, id).is_none().then_some((id, None)));
            }
        }
        self.progress.set_off.extend(ends);
        any
    }

    fn reads_another(&self, Decision { happening, instance, .. }: &Decision<'a>) -> bool {
        let formulas = self.pack.effects[instance.effect].deciding_formulas(happening.occasion);
        let has_other = happening.other.is_some_and(|it| it != happening.holder);
        let has_owner = self.get(happening.holder).bond.is_some();
        formulas.flat_map(Formula::leaves).any(|leaf| {
            (has_other && leaf.mentions_target()) || (has_owner && matches!(leaf, Leaf::Owner(_)))
        })
    }

    /// Queues the reactions. Returns whether the instance is to lose a stack.
    fn decide(&mut self, decision: &Decision<'a>, spent: &mut Spent) -> bool {
        let (holder, Instance { id, effect, .. }) = (decision.happening.holder, &decision.instance);
        let mut consumes = false;
        for &place in &decision.triggers {
            let response = &self.pack.effects[*effect].triggers[place].response;
            if self.age_of(holder, *id).is_none() && spent.contains(&(*id, Some(place))) {
                continue;
            }
            self.culprit = None;
            match self.decide_one(decision, (place, response), spent) {
                Ok(None) => {}
                Ok(Some(reaction)) => {
                    consumes |= response.consumes;
                    self.progress.set_off.push(reaction.into());
                }
                Err(code) if response.apply.is_empty() => {
                    self.note(holder, EventKind::ReactionRefused, Some(*effect)).code = Some(code)
                }
                Err(code) => self.note_refused(holder, &response.apply, code),
            }
        }
        consumes
    }

    fn decide_one(
        &mut self,
        decision: &Decision<'a>,
        (place, response): (usize, &'a Response),
        spent: &mut Spent,
    ) -> Result<Option<Reaction<'a>>, Code> {
        let Decision { happening, instance, .. } = decision;
        let (holder, tags) = (happening.holder, &self.pack.effects[instance.effect].tags);
        let mut cause = self.cause_of_instance(holder, instance, response.by_source);
        if happening.occasion != Occasion::Signal {
            cause.parameters.extend([(names::AMOUNT, 0.0), (names::HEALTH_LOST, 0.0)]);
        }
        cause.parameters.extend(&happening.measures);
        let other = happening.other.filter(|it| self.find(*it).is_ok()).unwrap_or(holder);
        let own = Cause::of(holder, cause.parameters.clone());
        let mut scene = self
            .scene(&own, other)
            .within(tags)
            .with(Leaf::Roll, instance.terms.roll)
            .with(Leaf::CauseRoll, happening.roll);
        if let Some(then) = decision.holder_then.clone() {
            scene.source = Party { owner: scene.source.owner, ..then };
        }
        scene.target = happening.other_then.clone().unwrap_or(scene.target);
        if !self.fires(holder, (instance, place, decision.at), response, &scene)? {
            return Ok(None);
        }
        let keeps_time = response.cooldown.is_some()
            || response.chance.iter().any(|it| it.leaves().contains(&Leaf::Idle));
        spent.extend(keeps_time.then_some((instance.id, Some(place))));
        let orders = self.orders(holder, response, &cause, &scene)?;
        let spread = response.area.as_ref().map(|area| Spread {
            area,
            affects: Affects::Any,
            includes_holder: false,
            other,
            parameters: own.parameters,
            roll: instance.terms.roll,
            context: tags,
        });
        Ok(Some(Reaction {
            spread,
            ..self.reaction_of(
                holder,
                instance,
                (response, happening.other),
                orders,
                &decision.link,
            )
        }))
    }

    /// The cooldown, `when` and `chance` of a trigger or an intercept. `place` counts the triggers first.
    pub(super) fn fires(
        &mut self,
        holder: Name,
        (instance, place, set_off): (&Instance<'a>, usize, Ticks),
        response: &Response,
        scene: &Scene<'a>,
    ) -> Result<bool, Code> {
        let age = self.age_of(holder, instance.id);
        let now = if age.is_some() { self.moment } else { set_off };
        let timer = age.map_or(instance, |age| &self.get(holder).instances[age]).timers[place];
        let value = |formula: &Option<Formula>, scene: &Scene<'_>, otherwise| {
            formula.as_ref().map_or(Ok(otherwise), |it| scene.value(it))
        };
        let clock = self.pack.effects[instance.effect].clock;
        let on_clock = self.get(holder).time(clock, now);
        if on_clock < timer.ready || value(&response.when, scene, 1.0)? == 0.0 {
            return Ok(false);
        }
        let scene = scene.clone().with(Leaf::Idle, seconds((now - timer.rolled).max(0)));
        let chance = value(&response.chance, &scene, 1.0)?;
        let cooldown = span(clock, value(&response.cooldown, &scene, 0.0)?);
        let fires = chance >= 1.0 || self.drawing(holder, Self::draw) < chance;
        if let Some(age) = age {
            let ready = if fires && cooldown > 0 { on_clock + cooldown } else { timer.ready };
            self.adjust(holder).instances[age].timers[place] = Timer { ready, rolled: now };
        }
        Ok(fires)
    }

    pub(super) fn orders(
        &mut self,
        drawer: Name,
        response: &'a Response,
        cause: &Cause<'a>,
        scene: &Scene<'a>,
    ) -> Result<Vec<Order<'a>>, Code> {
        let orders = response.apply.iter().map(|entry| self.order(entry, cause, scene, drawer));
        orders.filter_map(Result::transpose).collect()
    }

    pub(super) fn reaction_of(
        &self,
        holder: Name,
        instance: &Instance<'a>,
        (response, other): (&'a Response, Option<Name>),
        orders: Vec<Order<'a>>,
        link: &Link,
    ) -> Reaction<'a> {
        Reaction {
            holder,
            source: if response.by_source { instance.terms.source } else { holder },
            entries: &response.apply,
            recipient: match response.to {
                Recipient::Holder => Some(holder),
                Recipient::Other => other,
                Recipient::Source => Some(instance.terms.source),
            },
            is_for_source: response.to == Recipient::Source,
            spread: None,
            work: Work::Orders(orders),
            link: link.next(Some(instance.effect)),
        }
    }

    pub(super) fn consume(&mut self, holder: Name, id: u64) {
        if let Some(age) = self.age_of(holder, id) {
            self.set_stacks(holder, id, self.get(holder).instances[age].stacks - 1);
        }
    }

    /// Sets off `changed` for the watched attributes that have a net change.
    pub(super) fn report_changes(&mut self) {
        let mut watched = std::mem::take(&mut self.progress.watched);
        watched.sort_by_key(|(name, attribute, _)| (*name, names::attribute(*attribute)));
        let changes: Vec<_> = watched
            .into_iter()
            .map(|(name, at, old)| (name, at, self.get(name).values[at] - old))
            .collect();
        for (name, attribute, amount) in changes.into_iter().filter(|it| it.2 != 0.0) {
            let changed = Happening::of(name, Occasion::Changed(attribute), None, &Blow::raw(name));
            self.happen(Happening { measures: vec![(names::AMOUNT, amount)], ..changed });
        }
    }
}
