//! Entries: working them out, finding their recipients, and applying them.

use abilium::Code;

use super::Model;
use super::areas::{Chooser, Reach};
use super::effects::Prepared;
use super::evaluate::whole;
use super::scene::{Cause, Scene};
use crate::content::{Destination, Entry};
use crate::facts::Verdict;
use crate::operation::Name;

/// The refusals that an optional entry goes on from.
const RESISTED: [Code; 4] =
    [Code::Immune, Code::StackLimit, Code::EffectCapacity, Code::InvalidDuration];

/// An entry whose formulas have been worked out.
#[derive(Clone)]
pub struct Order<'a> {
    pub entry: &'a Entry,
    pub cause: Cause<'a>,
    times: u32,
    stacks: u32,
    reach: Option<Reach<'a>>,
    skips_the_dead: bool,
    is_optional: bool,
}

impl Order<'_> {
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// An intercept's area picks once the blow is over.
    pub fn choosing_without_context(mut self) -> Self {
        self.reach.iter_mut().for_each(|it| it.context.clear());
        self
    }

    /// As a part of a `then`.
    pub fn in_sequence(self) -> Self {
        Self { skips_the_dead: true, ..self }
    }
}

impl<'a> Model<'a> {
    /// Gives none if the entry is skipped.
    pub(super) fn order(
        &mut self,
        entry: &'a Entry,
        cause: &Cause<'a>,
        scene: &Scene<'a>,
        drawer: Name,
    ) -> Result<Option<Order<'a>>, Code> {
        self.blaming(entry.effect, |model| model.work_out_entry(entry, cause, scene, drawer))
    }

    /// Notes the effect if `work` is refused, unless one within it has been noted.
    pub(super) fn blaming<T>(
        &mut self,
        effect: usize,
        work: impl FnOnce(&mut Self) -> Result<T, Code>,
    ) -> Result<T, Code> {
        self.culprit = None;
        work(self).inspect_err(|_| _ = self.culprit.get_or_insert(effect))
    }

    fn work_out_entry(
        &mut self,
        entry: &'a Entry,
        cause: &Cause<'a>,
        scene: &Scene<'a>,
        drawer: Name,
    ) -> Result<Option<Order<'a>>, Code> {
        if self.work_out_if_any(entry.when.as_ref(), scene, drawer)? == Some(0.0) {
            return Ok(None);
        }
        let times = self
            .work_out_if_any(entry.times.as_ref(), scene, drawer)?
            .map_or(1, |it| whole(it, 0, 255));
        let stacks = self
            .work_out_if_any(entry.stacks.as_ref(), scene, drawer)?
            .map_or(1, |it| whole(it, 0, 65_535));
        let reach = entry.area.as_ref().map(|area| Reach::of(area, scene)).transpose()?;
        let mut cause = cause.clone();
        if let Some((parameter, value)) = &entry.with {
            cause.parameters.push((*parameter, self.work_out(value, scene, drawer)?));
        }
        let order = Order {
            entry,
            cause,
            times,
            stacks,
            reach,
            skips_the_dead: !entry.is_plain(),
            is_optional: entry.optional,
        };
        Ok((times > 0 && stacks > 0).then_some(order))
    }

    /// The order as each of its recipients gets it. `usual` would have received it.
    pub(super) fn recipients(
        &mut self,
        order: &Order<'a>,
        usual: Name,
    ) -> Result<Vec<(Name, Order<'a>)>, Code> {
        let Order { entry, cause, .. } = order;
        let centre = match entry.to {
            Destination::Target => usual,
            Destination::Source => cause.source,
            Destination::Owner => self.owner_of(cause.source),
        };
        let effect = &self.pack.effects[entry.effect];
        let can_receive = |model: &Self, name| effect.revives || !model.get(name).is_dead;
        let takes_the_dead = entry.to == Destination::Target && effect.only_summons();
        Ok(match &order.reach {
            _ if self.find(centre).is_err() => Vec::new(),
            None if order.skips_the_dead && !takes_the_dead && !can_receive(self, centre) => {
                Vec::new()
            }
            None => vec![(centre, order.clone())],
            Some(reach) => {
                let team = self.source_of(cause).entity.and_then(|it| it.team);
                let chooser = Chooser {
                    name: cause.source,
                    team,
                    affects: entry.affects,
                    includes_self: true,
                };
                // `with` is for the effect, and not for the choice.
                let mut choosing = cause.clone();
                choosing
                    .parameters
                    .truncate(cause.parameters.len() - usize::from(entry.with.is_some()));
                let picked = self.blaming(entry.effect, |it| {
                    it.pick(chooser, (centre, true), reach, &choosing, can_receive)
                })?;
                picked
                    .into_iter()
                    .map(|(name, hit)| {
                        (name, Order { cause: Cause { hit, ..cause.clone() }, ..order.clone() })
                    })
                    .collect()
            }
        })
    }

    pub(super) fn carry_out(&mut self, order: &Order<'a>, usual: Name) -> Verdict {
        if self.timed.is_some() && self.reaches_others(order, usual) {
            self.postpone(usual, order.clone());
            return Ok(());
        }
        let recipients = self.recipients(order, usual)?;
        recipients.iter().try_for_each(|(name, order)| self.give(*name, order, Prepared::Nothing))
    }

    /// Whether it may touch anyone but `holder`.
    pub(super) fn reaches_others(&self, order: &Order<'a>, holder: Name) -> bool {
        let effect = &self.pack.effects[order.entry.effect];
        let has_holders = effect.stacking.as_ref().is_some_and(|it| it.max_holders.is_some());
        let asks_another = order.entry.to == Destination::Owner && order.cause.source != holder;
        order.reach.is_some()
            || (order.entry.to == Destination::Source && order.cause.source != holder)
            || (order.entry.to == Destination::Owner && self.owner_of(order.cause.source) != holder)
            || (self.timed.is_some() && (has_holders || effect.summon.is_some() || asks_another))
    }

    /// All of one recipient's applications.
    pub(super) fn give(
        &mut self,
        name: Name,
        order: &Order<'a>,
        mut first: Prepared<'a>,
    ) -> Verdict {
        let Order { entry, cause, stacks, .. } = order;
        for _ in 0..order.times {
            let prepared = std::mem::replace(&mut first, Prepared::Nothing);
            let apply = |model: &mut Self| {
                model.blaming(entry.effect, |it| {
                    it.apply_stacks(name, (entry.effect, *stacks), cause, prepared)
                })
            };
            if order.reach.is_none() && !order.is_optional {
                apply(self)?;
                continue;
            }
            match self.attempt_with_draws_spent([cause.source, name], apply) {
                Err(code) if order.reach.is_none() && !RESISTED.contains(&code) => {
                    return Err(code);
                }
                _ => self.culprit = None,
            }
        }
        Ok(())
    }
}
