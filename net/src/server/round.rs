//! One round: what has changed, who sees what now, and then each client's packets.

use std::sync::Arc;

use abilium_core::{Code, Refusal};
use abilium_effects::Subscriptions;
use abilium_persistence::snapshot::Namer;
use abilium_storage::{Population, SharedRows};
use hecs::{Entity, World};
use rustc_hash::FxHashMap;

use super::Server;
use super::compose::Material;
use super::interest::Scene;
use super::peer::{Peer, Standing};
use super::watch::{Sitting, Tally, Watch, Watched, Watcher};
use crate::content::{Content, Sight};
use crate::state::{POSITION, put_position};
use crate::{ClientId, Host, NetError};

/// The parts of a server that one round changes, and what it reads.
struct Turn<'a> {
    sitting: Sitting<'a>,
    population: &'a Population,
    rows: SharedRows<'a>,
    watch: &'a mut Watch,
    peers: &'a mut [Option<Peer>],
    namer: &'a mut Namer,
    tally: Tally,
    /// Those that have lost a watcher.
    left: Vec<Entity>,
    /// The new handles of those whose events may still name their old ones.
    rehomed: FxHashMap<Entity, Entity>,
}

impl Server {
    pub fn send(
        &mut self,
        host: &mut impl Host,
        world: &mut World,
        deliver: &mut dyn FnMut(ClientId, &[u8]),
    ) -> Result<(), NetError> {
        host.check_world(world)?;
        let served = self.peers.iter().flatten().filter(|it| it.is_served());
        host.tap(
            &self.token,
            served.fold(Subscriptions::default(), |all, it| all.with(it.wanted())),
            &mut self.events,
        );
        if self.positions.is_empty() {
            self.events.clear();
            return Ok(());
        }
        let (parts, world) = (host.parts(), &*world);
        let (population, threads) = (&*parts.population, parts.threads);
        self.follow_content(parts.rules);
        let strays = self.follow_population(population)?;
        self.round += 1;
        let sitting = Sitting {
            content: &self.content,
            now: parts.clock.now,
            round: self.round,
            precision: self.options.precision,
        };
        let (watch, rows) =
            (self.watch.as_mut().expect("it has just been made"), population.rows(world));
        let mut tally = watch.catch_up(sitting, (world, population, threads));
        tally.gone.extend(strays);
        let mut turn = Turn {
            sitting,
            population,
            rows,
            watch,
            peers: &mut self.peers,
            namer: &mut self.namer,
            tally,
            left: Vec::new(),
            rehomed: FxHashMap::default(),
        };
        turn.follow_the_gone();
        turn.refresh_the_rest();

        let scene = Scene {
            population,
            rows,
            arrivals: &turn.tally.arrivals,
            radius: self.options.sight,
            has_team_secrets: self.content.has_team_secrets,
        };
        let threads = threads.for_rows(population.len());
        threads.for_each(turn.peers, &mut self.desks, |peer, _| {
            let Some(peer) = peer.as_mut().filter(|it| it.is_served()) else { return };
            peer.acknowledge(sitting.round);
            peer.outlook.is_stale |= peer.rounds == 0;
            peer.outlook.look(scene, &mut peer.pairs, peer.rounds.wrapping_add(peer.id.to_bits()));
        });
        (0..turn.peers.len()).for_each(|position| turn.admit(position));
        turn.hand_out_changes(&self.events);

        let material = Material {
            sitting,
            options: &self.options,
            watch: turn.watch,
            rows,
            events: &self.events,
        };
        threads.for_each(turn.peers, &mut self.desks, |peer, desk| {
            peer.iter_mut().for_each(|it| it.compose(material, desk))
        });
        turn.tidy();
        self.events.clear();
        for position in 0..self.peers.len() {
            let Some(Peer { id, outbox: (bytes, ends), standing, .. }) = &self.peers[position]
            else {
                continue;
            };
            let starts = [0].into_iter().chain(ends.iter().copied());
            starts.zip(ends).for_each(|(start, end)| deliver(*id, &bytes[start..*end]));
            if let Standing::Refused(reason) = *standing {
                self.turn_away(position, reason);
            }
        }
        Ok(())
    }

    /// Forgets all about a client but that it is refused.
    fn turn_away(&mut self, position: usize, reason: NetError) {
        self.unwatch_all(position);
        self.peers[position]
            .iter_mut()
            .for_each(|it| *it = Peer { standing: Standing::Refused(reason), ..Peer::new(it.id) });
    }

    pub(super) fn unwatch_all(&mut self, position: usize) {
        let (Some(peer), Some(watch)) = (&self.peers[position], &mut self.watch) else { return };
        for seat in peer.pairs.iter().map(|it| it.1.entity) {
            let Some(seat) = watch.seat(seat) else { continue };
            seat.iter_mut().for_each(|it| it.watchers.retain(|it| it.peer as usize != position));
            seat.take_if(|it| it.watchers.is_empty());
        }
    }

    /// No client can go on with other content than it was greeted with.
    fn follow_content(&mut self, rules: &Arc<abilium_effects::Rules>) {
        if Arc::ptr_eq(rules, &self.content.rules) {
            return;
        }
        let before = std::mem::replace(&mut self.content, Content::of(rules));
        if before.fingerprint != self.content.fingerprint {
            self.namer = self.content.namer.clone();
            self.options.follow_patch(rules);
            for position in 0..self.peers.len() {
                if self.peers[position].as_ref().is_some_and(Peer::is_served) {
                    self.turn_away(position, NetError::OtherContent);
                }
            }
        }
    }

    /// If this is another runtime than before, returns all that was watched in the last.
    fn follow_population(
        &mut self,
        population: &Population,
    ) -> Result<Vec<(Entity, Box<Watched>)>, Refusal> {
        if self.watch.as_ref().is_some_and(|it| it.is_of(population)) {
            return Ok(Vec::new());
        }
        let watch = Watch::new(population).ok_or(
            Refusal::from(Code::OutOfBounds)
                .because("a server needs one of the runtime's eight change readers"),
        )?;
        Ok(self.watch.replace(watch).into_iter().flat_map(Watch::into_watched).collect())
    }
}

impl Turn<'_> {
    fn peer(&mut self, watcher: Watcher) -> &mut Peer {
        self.peers[watcher.peer as usize].as_mut().expect("a watcher goes with its peer")
    }

    /// One that a load or a rewind has only given another handle stays in sight.
    fn follow_the_gone(&mut self) {
        let gone = std::mem::take(&mut self.tally.gone);
        gone.iter()
            .flat_map(|it| &it.1.watchers)
            .for_each(|it| self.peer(*it).pairs.unlist(it.slot));
        for (old, mut watched) in gone {
            let Some(bound) = self.population.entity(watched.id).and_then(|it| self.rows.bind(it))
            else {
                watched.watchers.iter().for_each(|it| self.peer(*it).leaving.push(it.slot));
                self.watch.departed.insert(old, watched);
                continue;
            };
            let row = bound.row();
            self.rehomed.insert(old, row.entity());
            watched
                .watchers
                .iter()
                .for_each(|it| self.peer(*it).pairs.rehome(it.slot, row.entity()));
            watched.refresh_all(self.sitting, row, &mut self.tally);
            *self.watch.seat(row.entity()).expect("the reader has caught up") = Some(watched);
        }
    }

    /// What no write has marked: the timers of owned entities, and positions.
    fn refresh_the_rest(&mut self) {
        let (it, mut owned, mut bytes) =
            (self.sitting, std::mem::take(&mut self.tally.owned), Vec::new());
        for peer in self.peers.iter().flatten() {
            let pressing =
                peer.pairs.pressing.iter().filter_map(|slot| Some(peer.pairs.get(*slot)?.entity));
            owned.extend(pressing.filter(|entity| {
                self.watch.get(*entity).is_some_and(|watched| {
                    watched.is_seen_with(Sight::Owner) && !watched.window.holds(it.now)
                })
            }));
            for (_, pair) in peer.pairs.iter().take_while(|_| it.precision.is_some()) {
                let Some((watched, glance)) =
                    self.watch.get_mut(pair.entity).zip(self.rows.glance(pair.entity))
                else {
                    continue;
                };
                bytes.clear();
                put_position(&mut bytes, || glance.place().position, it.precision);
                if watched.id == pair.id && !watched.image(pair.sight).has(POSITION, &bytes) {
                    watched.refresh_all(it, glance.bind().row(), &mut self.tally);
                }
            }
        }
        owned.append(&mut self.tally.owned);
        owned.sort_unstable();
        owned.dedup();
        for entity in owned {
            let Some((watched, bound)) = self.watch.get_mut(entity).zip(self.rows.bind(entity))
            else {
                continue;
            };
            watched.refresh(it, (bound.row(), Sight::Owner), Some(self.namer), &mut self.tally);
        }
        std::mem::take(&mut self.tally.turned)
            .into_iter()
            .for_each(|it| self.peer(it).outlook.is_stale = true);
    }

    /// Acts on what a client's look has found.
    fn admit(&mut self, position: usize) {
        let Some(peer) = &mut self.peers[position] else { return };
        peer.leaving.append(&mut peer.outlook.leaving);
        let looks = peer.outlook.looks();
        for (it, sight) in peer.outlook.entering.drain(..) {
            let Some((seat, bound)) = self.watch.seat(it.entity).zip(self.rows.bind(it.entity))
            else {
                continue;
            };
            let watched = seat.get_or_insert_with(|| Box::new(Watched::of(bound.row())));
            if !watched.is_seen_with(sight) {
                watched.forget(sight);
                watched.refresh(
                    self.sitting,
                    (bound.row(), sight),
                    Some(self.namer),
                    &mut self.tally,
                );
            }
            let slot = peer.pairs.add((it.id, it.entity, sight), looks, peer.stream.read());
            watched.watchers.push(Watcher { peer: position as u32, slot, sight });
            peer.pairs.wake(slot, self.sitting.round);
            if sight == Sight::Owner {
                peer.pairs.press(slot);
            }
        }
        peer.leaving.sort_unstable();
        peer.leaving.dedup();
        // One that is out of sight is told nothing more. One that has gone still has its last events.
        for &slot in &peer.leaving {
            let Some(pair) = peer.pairs.get_mut(slot) else { continue };
            (pair.waiting, pair.is_pressing) = (None, false);
            let Some(watched) = self.watch.get_mut(pair.entity).filter(|it| it.id == pair.id)
            else {
                continue;
            };
            watched.watchers.retain(|it| (it.peer as usize, it.slot) != (position, slot));
            self.left.push(pair.entity);
            peer.pairs.unlist(slot);
        }
    }

    fn hand_out_changes(&mut self, events: &[abilium_core::Event]) {
        std::mem::take(&mut self.tally.changed)
            .into_iter()
            .for_each(|it| self.peer(it).changed.push(it.slot));
        events
            .iter()
            .filter_map(|it| self.watch.get(it.entity))
            .for_each(|it| abilium_storage::prefetch_whole(&it.watchers));
        for (event, position) in events.iter().zip(0..) {
            let watched = self
                .watch
                .departed
                .get(&event.entity)
                // After a rewind, a newcomer can have the very handle of one that has gone.
                .filter(|_| self.rows.glance(event.entity).is_none())
                .map(|it| &**it)
                .or_else(|| self.watch.get(event.entity))
                .or_else(|| self.watch.get(*self.rehomed.get(&event.entity)?));
            for it in watched.into_iter().flat_map(|it| &it.watchers) {
                let Some(peer) = self.peers[it.peer as usize]
                    .as_mut()
                    .filter(|peer| peer.wants(event, it.sight == Sight::Owner))
                else {
                    continue;
                };
                peer.events.push((it.slot, position));
            }
        }
    }

    fn tidy(self) {
        self.watch.departed.clear();
        for entity in self.left {
            self.watch
                .seat(entity)
                .into_iter()
                .for_each(|seat| _ = seat.take_if(|it| it.watchers.is_empty()));
        }
    }
}
