//! Running ahead of the server, and starting again from each thing that it says.

use abilium_core::{AbilityId, Code, Event, Refusal, Time};
use abilium_persistence::state::hash_of;
use abilium_storage::Parts;
use hecs::{Entity, World};

use super::inbox::{Extent, News};
use super::{Client, Prediction};
use crate::content::Sight;
use crate::events::{Context, Part, censor, other_party, take_happening};
use crate::orders::{MOST_WAITING, Order};
use crate::wire::packet::Update;
use crate::wire::{Decoded, take_optional_id, take_party, whole};
use crate::{Action, Host, NetError, Notice};

/// How long it waits for a round that is complete, before it makes do with one that is not.
const PATIENCE: Time = Time::from_millis(250);
/// A replay takes no shorter steps, however short the game's are.
const SHORTEST_STEP: Time = Time::frame(480);
/// How much later than predicted an event can come, when its order was late.
const GRACE: Time = Time::from_millis(500);
/// The bytes of a packet that an order can count on.
const HEADER_BYTES: usize = 220;

/// An order that the server has yet to carry out.
pub struct Pending {
    pub order: Order,
    pub bytes: Box<[u8]>,
    is_predicted: bool,
}

impl Client {
    pub fn step(
        &mut self,
        host: &mut impl Host,
        world: &mut World,
        elapsed: Time,
    ) -> Result<(), NetError> {
        self.failure.map_or(Ok(()), Err)?;
        self.check_runtime(host, world)?;
        if !(Time::ZERO..=Time::LONGEST - self.pace.clock).contains(&elapsed) {
            return Err(Refusal::from(Code::InvalidDuration).into());
        }
        self.husks.drain(..).for_each(|entity| _ = world.despawn(entity));
        self.wanted = host.wanted(|entity| self.sights.get(&entity) == Some(&Sight::Owner));
        self.stride = if elapsed > Time::ZERO { elapsed.max(SHORTEST_STEP) } else { self.stride };
        let is_new = |it: &Update| {
            self.heard
                .is_none_or(|heard| it.round > heard.0.round || self.inbox.stream.read() > heard.1)
        };
        let is_enough = self.inbox.is_complete()
            || self.pace.clock >= self.last_reconciled + PATIENCE
            || elapsed == Time::ZERO;
        if let Some(update) = self.inbox.newest.filter(is_new).filter(|_| is_enough) {
            self.reconcile(host, world, update).inspect_err(|it| self.failure = Some(*it))?;
        }
        self.pace.clock += elapsed;
        let Some((heard, _)) = self.heard.filter(|_| self.prediction != Prediction::Nothing) else {
            return Ok(());
        };
        for _ in 0..self.pace.advance((heard.now, host.parts().clock.now), elapsed) {
            self.guess(host, false, |host| host.pass_time(world, elapsed))?;
        }
        self.finish_guessing(host, world)
    }

    pub fn act(
        &mut self,
        host: &mut impl Host,
        world: &mut World,
        (entity, action): (Entity, &Action),
        is_predicted: bool,
    ) -> Result<(), Refusal> {
        self.check_runtime(host, world)?;
        let parts = host.parts();
        let action = &action.current(parts.rules);
        let id_of = |entity| parts.population.id_in(world, entity);
        let actor =
            id_of(entity).filter(|id| self.owned.contains_key(id) && self.failure.is_none());
        let actor = actor.ok_or(
            Refusal::from(Code::InvalidEntity).because("the client does not own the entity"),
        )?;
        let (order, mut bytes) =
            (Order::of((actor, parts.clock.now), action, parts.rules, id_of)?, Vec::new());
        order.put(&mut bytes);
        if self.pending.len() == MOST_WAITING {
            return Err(
                Refusal::from(Code::QueueFull).because("the server has yet to answer 256 actions")
            );
        }
        if bytes.len() + HEADER_BYTES > self.packet_size() {
            return Err(
                Refusal::from(Code::OutOfBounds).because("the action does not fit in a packet")
            );
        }
        let is_predicted = is_predicted && self.prediction != Prediction::Nothing;
        self.orders_run += 1;
        if is_predicted {
            self.guess(host, false, |host| host.act(world, entity, action))
                .inspect_err(|_| self.orders_run -= 1)?;
            self.predictions += 1;
        }
        self.pending.push_back(Pending { order, bytes: bytes.into(), is_predicted });
        // A failure here ends the connection, which the next step reports.
        self.failure = self.finish_guessing(host, world).err();
        Ok(())
    }

    /// Runs rules, and keeps those of their events that the server would send.
    fn guess<H: Host>(
        &mut self,
        host: &mut H,
        is_replay: bool,
        play: impl FnOnce(&mut H) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let mut events = std::mem::take(&mut self.spare_events);
        let outcome = host.predict(is_replay, &mut events, play);
        // An entity that is as of an earlier round catches up, and the server tells what happened since.
        let heard = self.server_time().unwrap_or_default();
        for mut event in events.drain(..).filter(|it| it.time >= heard) {
            let sight_of = |entity| self.sights.get(&entity).copied();
            let Some(sight) = sight_of(event.entity)
                .filter(|it| *it == Sight::Owner || self.prediction == Prediction::Hits)
            else {
                continue;
            };
            let is_party = sight == Sight::Owner
                || other_party(&event.what).and_then(sight_of) == Some(Sight::Owner);
            let Some(what) = censor(&self.content, (sight, is_party), event.what) else { continue };
            event.what = what;
            self.guessed.push((event, (self.orders_run, 0)));
        }
        self.spare_events = events;
        outcome
    }

    /// Shows what is new among the guessed events, and takes back any hits that are not to be predicted.
    fn finish_guessing(&mut self, host: &mut impl Host, world: &mut World) -> Result<(), NetError> {
        self.shown.sift(&mut self.guessed);
        self.guessed.drain(..).for_each(|it| host.show(&it.0));
        // A prediction summons nobody, but it can end a summon.
        let population = &*host.parts().population;
        let rows = population.rows(world);
        let owned = self.owned.values().filter_map(|it| rows.bind(*it));
        owned.for_each(|it| population.families.follow(it.row()));
        if self.prediction == Prediction::Own {
            self.restore_proxies(host, world)?;
        }
        Ok(())
    }

    /// A hash of each entity that it owns, apart from its place.
    fn own_hashes(&self, host: &mut impl Host, world: &World) -> Vec<(Entity, u64)> {
        let parts = host.parts();
        let (rows, now) = (parts.population.rows(world), parts.clock.now);
        let hash = |it: &Entity| {
            Some((*it, hash_of(parts.rules, now, rows.bind(*it)?.row(), !Parts::PLACE)))
        };
        self.owned.values().filter_map(hash).collect()
    }

    fn reconcile(
        &mut self,
        host: &mut impl Host,
        world: &mut World,
        update: Update,
    ) -> Result<(), NetError> {
        let (before, was) = (self.own_hashes(host, world), host.parts().clock.now);
        let is_guessing = self.prediction != Prediction::Nothing;
        let goal =
            if is_guessing { self.pace.goal((update.now, was), self.stride) } else { update.now };
        let done = (update.done.saturating_sub(self.done) as usize).min(self.pending.len());
        self.pending.drain(..done);
        self.done += done as u64;
        (self.heard, self.last_reconciled) =
            (Some((update, self.inbox.stream.read())), self.pace.clock);

        self.written(host, world).into_iter().for_each(|id| self.inbox.mark(id, Extent::All));
        self.owned.keys().for_each(|id| self.inbox.mark(*id, Extent::All));
        let left = self.install(host, world, self.inbox.is_complete().then_some(update.now));
        host.parts().clock.now = update.now;
        let (left, mut real) = (left?, self.take_news(host)?);
        self.let_go(host, world, left);
        self.written(host, world);

        self.shown.undo(|time, (orders_run, _)| time > update.now || orders_run > self.done);
        self.shown.pass();
        self.orders_run = self.done;
        if is_guessing {
            self.replay(host, world, goal)?;
        }
        self.orders_run = self.done + self.pending.len() as u64;
        self.shown.sift(&mut self.guessed);
        self.shown.confirm(&mut real, &mut self.notices);
        real.iter().for_each(|it| host.show(it));
        self.guessed.drain(..).for_each(|it| host.show(&it.0));
        let known = if self.inbox.stream.read() >= update.streamed {
            update.now
        } else {
            self.inbox.told_before - GRACE
        };
        // One far ahead is from before a rewind of the server's.
        self.shown.settle(|time, _| time < known || time > goal + GRACE, false, &mut self.notices);

        let after = self.own_hashes(host, world);
        let has_changed =
            |it: &(Entity, u64)| after.iter().any(|other| other.0 == it.0 && other.1 != it.1);
        self.corrections += u64::from(
            is_guessing && goal == was && before != after && before.iter().any(has_changed),
        );
        Ok(())
    }

    /// From the server's time to `goal`, with the orders that it has yet to carry out.
    fn replay(
        &mut self,
        host: &mut impl Host,
        world: &mut World,
        goal: Time,
    ) -> Result<(), Refusal> {
        let (start, mut next) = (host.parts().clock.now, 0);
        if !self.inbox.is_complete() {
            // Some are as of an earlier round. The server has told, or will tell, what happened since.
            self.guess(host, true, |host| host.pass_time(world, Time::ZERO))?;
            self.guessed.clear();
        }
        loop {
            let now = host.parts().clock.now;
            while let Some(Pending { order, is_predicted, .. }) =
                self.pending.get(next).filter(|it| it.order.time.min(goal) <= now)
            {
                let population = &*host.parts().population;
                let action = self
                    .owned
                    .get(&order.actor)
                    .copied()
                    .zip(order.action(|id| population.entity(id)).ok())
                    .filter(|_| *is_predicted);
                (next, self.orders_run) = (next + 1, self.orders_run + 1);
                // One that is refused now will most likely be refused by the server, which then says so.
                action.into_iter().for_each(|(entity, action)| {
                    _ = self.guess(host, true, |host| host.act(world, entity, &action))
                });
            }
            if now >= goal {
                return Ok(());
            }
            let beat = start + self.stride.times((now - start).ticks() / self.stride.ticks() + 1);
            let until = self.pending.get(next).map_or(goal, |it| it.order.time).min(goal).min(beat);
            self.guess(host, true, |host| host.pass_time(world, until - now))?;
        }
    }

    /// Gives notice of the refusals, and returns the events.
    fn take_news(&mut self, host: &mut impl Host) -> Decoded<Vec<Event>> {
        let (catalog, replicas) = (&***host.parts().rules, &self.inbox.replicas);
        let entity_of = |id| replicas.get(&id)?.entity;
        let mut events = Vec::new();
        for news in self.inbox.news.drain(..) {
            match news {
                News::Event { entity, other, time, body } => {
                    let what = whole(&body, |bytes| {
                        take_happening(bytes, Context { catalog, other: other.and_then(entity_of) })
                    })?;
                    events.extend(entity_of(entity).map(|entity| Event::new(time, entity, what)));
                }
                News::Refused(body) => {
                    let read = |bytes: &mut &[u8]| {
                        Ok((
                            take_party(bytes)?,
                            take_optional_id::<AbilityId>(bytes, catalog)?,
                            Refusal::take(bytes, Context { catalog, other: None })?,
                        ))
                    };
                    let (actor, ability, refusal) = whole(&body, read)?;
                    self.notices.extend(entity_of(actor).map(|entity| Notice::Refused {
                        entity,
                        ability,
                        refusal,
                    }));
                }
            }
        }
        Ok(events)
    }
}
