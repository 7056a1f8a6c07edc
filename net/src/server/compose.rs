//! One round for one client: choosing what to send, and packing it.

use std::cmp::Reverse;
use std::ops::Range;

use abilium_core::{Event, StableId};
use abilium_storage::SharedRows;
use hecs::Entity;

use super::ServerOptions;
use super::pairs::Pair;
use super::peer::{Flight, Peer, Standing};
use super::watch::{Sitting, Watch};
use crate::NetError;
use crate::content::Sight;
use crate::events::{Part, Pen, censor, other_party, put_happening};
use crate::state::image::Image;
use crate::wire::entry::{self, Form, HEAD_BYTES, Slot};
use crate::wire::packet::{self, Kind, OVERHEAD_BYTES, Update};
use crate::wire::stream::{Message, PIECE_BYTES};
use crate::wire::{put, put_id, put_party};

/// More images than this would not stay in the cache.
const MOST_PREFETCHED: usize = 512;
/// No entry is smaller.
const LEAST_ENTRY_BYTES: usize = 2;
/// What a round of waiting counts for. Others count for less the further off they are.
const PRESSING_WEIGHT: u64 = 256;
const NEAREST_WEIGHT: f64 = 8.0;
/// With so many rounds' worth waiting in the stream, the events of others' entities are left out.
const ROUNDS_OF_BACKLOG: usize = 32;

/// What every client's round is made from.
#[derive(Clone, Copy)]
pub struct Material<'a> {
    pub sitting: Sitting<'a>,
    pub options: &'a ServerOptions,
    pub watch: &'a Watch,
    pub rows: SharedRows<'a>,
    pub events: &'a [Event],
}

impl<'a> Material<'a> {
    #[inline]
    fn image(self, pair: &Pair) -> Option<&'a Image> {
        let here = self.watch.get(pair.entity).filter(|it| it.id == pair.id);
        here.or_else(|| self.watch.departed.get(&pair.entity).map(|it| &**it))
            .map(|it| it.image(pair.sight))
    }

    /// The bytes of a packet that entries and pieces can have.
    fn payload(self) -> usize {
        self.options.packet_size - OVERHEAD_BYTES
    }
}

/// An entry that has been written.
struct Chosen {
    slot: Slot,
    form: Form,
    body: Range<usize>,
    is_pressing: bool,
    is_streamed: bool,
}

/// Buffers that a client's rounds reuse.
#[derive(Default)]
pub struct Desk {
    bodies: Vec<u8>,
    chosen: Vec<Chosen>,
    message: Vec<u8>,
    payloads: Vec<u8>,
    /// Whether the stream has been told of this round.
    has_begun: bool,
}

impl Peer {
    pub fn compose(&mut self, it: Material<'_>, desk: &mut Desk) {
        self.outbox.0.clear();
        self.outbox.1.clear();
        if self.is_served() && self.stream.overflows() {
            self.standing = Standing::Refused(NetError::FellBehind);
        }
        match self.standing {
            Standing::Silent => return,
            Standing::Refused(reason) => {
                return self.post(Kind::Refusal, |out| packet::put_refusal(out, reason));
            }
            Standing::Greeted => {
                desk.message.clear();
                put(&mut desk.message, (it.options.packet_size, it.options.precision));
                self.stream.push(Message::Welcome, &desk.message);
            }
            Standing::Playing => {}
        }
        (self.standing, self.rounds, desk.has_begun) = (Standing::Playing, self.rounds + 1, false);
        self.choose(it, desk);
        self.stream_entries(it, desk);
        self.stream_news(it, desk);
        self.pack(it, desk);
    }

    fn post(&mut self, kind: Kind, write: impl FnOnce(&mut Vec<u8>)) {
        let (start, (out, ends)) = (self.outbox.0.len(), &mut self.outbox);
        packet::begin(out, kind);
        write(out);
        packet::seal(&mut out[start..], self.id);
        ends.push(out.len());
    }

    /// Writes entries for all who are waiting, or else for the most important of them.
    fn choose(&mut self, it: Material<'_>, desk: &mut Desk) {
        let (round, budget) = (it.sitting.round, it.options.bytes_per_send);
        // In loops that do nothing else, the misses overlap.
        self.changed.iter().for_each(|slot| self.pairs.prefetch(*slot));
        let entities = self.changed.iter().filter_map(|slot| Some(self.pairs.get(*slot)?.entity));
        entities
            .take(MOST_PREFETCHED)
            .filter_map(|entity| it.watch.get(entity))
            .for_each(abilium_storage::prefetch_whole);
        for slot in self.changed.drain(..).filter(|slot| self.leaving.binary_search(slot).is_err())
        {
            self.pairs.wake(slot, round);
        }
        // Each packet repeats what is pressing until it has been acknowledged, so a loss delays nothing.
        for slot in std::mem::take(&mut self.pairs.pressing) {
            let Some(pair) = self.pairs.get_mut(slot).filter(|it| it.is_pressing) else { continue };
            let is_behind = it.image(pair).is_some_and(|image| image.changed > pair.acknowledged);
            pair.is_pressing = is_behind || pair.sight == Sight::Owner;
            self.pairs
                .pressing
                .extend(self.pairs.get(slot).filter(|it| it.is_pressing).map(|_| slot));
            if is_behind {
                self.pairs.wake(slot, round);
            }
        }
        let (room, mut waiting) = (
            budget - self.stream.backlog().min(budget / 2),
            std::mem::take(&mut self.pairs.waiting),
        );
        let most = room / LEAST_ENTRY_BYTES;
        if waiting.len() > most || !self.write_entries(it, desk, (sorted(&mut waiting), room)) {
            let mut ranked: Vec<_> = waiting
                .iter()
                .filter_map(|&slot| {
                    Some((Reverse(self.importance(it, self.pairs.get(slot)?)), slot))
                })
                .collect();
            if ranked.len() > most {
                ranked.select_nth_unstable(most);
                ranked.truncate(most);
            }
            let first: Vec<_> = sorted(&mut ranked).iter().map(|it| it.1).collect();
            self.write_entries(it, desk, (&first, room));
        }
        desk.chosen.iter().for_each(|it| {
            self.pairs
                .get_mut(it.slot)
                .into_iter()
                .for_each(|pair| (pair.waiting, pair.sent) = (None, round))
        });
        waiting.retain(|slot| self.pairs.get(*slot).is_some_and(|it| it.waiting.is_some()));
        self.pairs.waiting = waiting;
    }

    /// It grows with every round of waiting, so nothing starves.
    fn importance(&self, it: Material<'_>, pair: &Pair) -> u64 {
        let remoteness = || {
            it.rows
                .glance(pair.entity)
                .map_or(f64::INFINITY, |it| self.outlook.remoteness(it.place().position))
        };
        let weight = if pair.is_pressing {
            PRESSING_WEIGHT
        } else {
            1 + (NEAREST_WEIGHT / (1.0 + 4.0 * remoteness())) as u64
        };
        weight * pair.waiting.map_or(0, |since| 1 + it.sitting.round - since)
    }

    /// Writes one for each slot until the room is used up, and returns whether it was enough.
    fn write_entries(
        &mut self,
        it: Material<'_>,
        desk: &mut Desk,
        (slots, room): (&[Slot], usize),
    ) -> bool {
        desk.bodies.clear();
        desk.chosen.clear();
        let (mut spent, mut may_stream) = (0, true);
        let is_congested = self.stream.backlog() > it.options.bytes_per_send;
        for &slot in slots {
            let Some(pair) = self.pairs.get_mut(slot).filter(|it| it.waiting.is_some()) else {
                continue;
            };
            let image = it.image(pair).filter(|image| {
                pair.bulk.is_none() && (pair.entered.is_none() || image.changed > pair.acknowledged)
            });
            let (Some(image), start) = (image, desk.bodies.len()) else {
                pair.waiting = None;
                continue;
            };
            let form = image.put_since(&mut desk.bodies, pair.entered.map(|_| pair.acknowledged));
            let body = start..desk.bodies.len();
            let is_streamed = pair.entered.is_none() || body.len() + HEAD_BYTES > it.payload();
            if is_streamed && !std::mem::replace(&mut may_stream, !is_congested) {
                continue;
            }
            spent += body.len() + if is_streamed { 2 * HEAD_BYTES } else { 1 };
            if spent > room && !desk.chosen.is_empty() {
                return false;
            }
            desk.chosen.push(Chosen {
                slot,
                form,
                body,
                is_pressing: pair.is_pressing,
                is_streamed,
            });
        }
        !is_congested
    }

    /// Puts `desk.message` in the stream.
    fn tell(&mut self, it: Material<'_>, desk: &mut Desk, message: Message) {
        if !std::mem::replace(&mut desk.has_begun, true) {
            let mut round = Vec::new();
            put(&mut round, (self.packets + 1, it.sitting.now));
            self.stream.push(Message::Round, &round);
        }
        self.stream.push(message, &desk.message);
        desk.message.clear();
    }

    fn stream_entries(&mut self, it: Material<'_>, desk: &mut Desk) {
        desk.message.clear();
        let streamed: Vec<_> = desk.chosen.extract_if(.., |it| it.is_streamed).collect();
        for Chosen { slot, form, body, .. } in streamed {
            let Some(pair) = self.pairs.get_mut(slot) else { continue };
            let (round, is_new) = (it.sitting.round, pair.entered.is_none());
            if is_new {
                (pair.entered, pair.acknowledged) = (Some(round), round);
                put_party(&mut desk.message, pair.id);
                put(&mut desk.message, pair.sight as u32);
            } else {
                pair.bulk = Some(round);
            }
            entry::put_head(&mut desk.message, slot, form);
            desk.message.extend_from_slice(&desk.bodies[body]);
            self.tell(it, desk, if is_new { Message::Enter } else { Message::Fields });
            self.pairs.get_mut(slot).into_iter().for_each(|it| it.streamed = self.stream.len());
            self.streaming.push(slot);
        }
    }

    /// The slot under which the client knows an entity, which may be leaving.
    fn known_slot(&self, it: Material<'_>, entity: Entity) -> Option<(Slot, &Pair)> {
        let departed = || {
            it.watch.departed.get(&entity)?.watchers.iter().map(|it| it.slot).find(|slot| {
                self.leaving.binary_search(slot).is_ok()
                    && self.pairs.get(*slot).is_some_and(|it| it.entity == entity)
            })
        };
        let slot = self.pairs.slot_of(entity).or_else(departed)?;
        self.pairs.get(slot).filter(|it| it.entered.is_some()).map(|pair| (slot, pair))
    }

    /// Refusals, events, and then who has left.
    fn stream_news(&mut self, it: Material<'_>, desk: &mut Desk) {
        sorted(&mut self.leaving);
        for (order, refusal) in std::mem::take(&mut self.refusals) {
            put_party(&mut desk.message, order.actor);
            put_id(&mut desk.message, order.aim.map(|it| it.ability));
            refusal.put(&mut desk.message, Pen { is_exact: true, image: None });
            self.tell(it, desk, Message::Refused);
        }
        let is_flooded = self.stream.backlog() > ROUNDS_OF_BACKLOG * it.options.bytes_per_send;
        let mut events = std::mem::take(&mut self.events);
        for (slot, position) in events.drain(..) {
            let event = &it.events[position as usize];
            let Some(pair) = self.pairs.get(slot).filter(|it| it.entered.is_some()) else {
                continue;
            };
            let other = other_party(&event.what).and_then(|entity| self.known_slot(it, entity));
            let is_owned = pair.sight == Sight::Owner;
            let is_party = is_owned || other.is_some_and(|it| it.1.sight == Sight::Owner);
            let heard = censor(it.sitting.content, (pair.sight, is_party), event.what)
                .filter(|_| is_party || !is_flooded);
            let Some(what) = heard else { continue };
            put(
                &mut desk.message,
                (slot, (other.map_or(0, |it| it.0 + 1), it.sitting.now - event.time)),
            );
            put_happening(
                &mut desk.message,
                &what,
                Pen { is_exact: is_owned, image: it.image(pair) },
            );
            self.tell(it, desk, Message::Event);
        }
        self.events = events;
        for slot in std::mem::take(&mut self.leaving) {
            if let Some(&Pair { entered: Some(_), sight, .. }) = self.pairs.get(slot) {
                put(&mut desk.message, slot);
                self.tell(it, desk, Message::Leave);
                if sight == Sight::Owner {
                    self.dispossessed = self.stream.len();
                }
            }
            self.pairs.remove(slot, self.stream.len());
        }
    }

    /// Whether this round brings all of the client's own entities up to date, and how much of the stream that takes.
    fn completeness(&self, it: Material<'_>) -> (bool, u64) {
        let mut own = self
            .pairs
            .pressing
            .iter()
            .filter_map(|slot| self.pairs.get(*slot))
            .filter(|it| it.sight == Sight::Owner);
        let needed = own.clone().map(|it| it.streamed).fold(self.dispossessed, u64::max);
        let is_current = |pair: &Pair| {
            let known = pair.acknowledged.max(pair.bulk.unwrap_or_default());
            pair.sent == it.sitting.round
                || pair.entered.is_some()
                    && it.image(pair).is_some_and(|image| image.changed <= known)
        };
        (own.all(is_current), needed)
    }

    fn pack(&mut self, it: Material<'_>, desk: &mut Desk) {
        desk.chosen.retain(|it| self.pairs.get(it.slot).is_some());
        desk.chosen.sort_unstable_by_key(|it| (!it.is_pressing, it.slot));
        desk.payloads.clear();
        let (mut chosen, out) = (desk.chosen.iter().peekable(), &mut desk.payloads);
        let entries: usize = desk.chosen.iter().map(|it| it.body.len() + 1).sum();
        let mut for_stream =
            it.options.bytes_per_send.saturating_sub(entries).max(it.options.bytes_per_send / 2);
        let (mut packets, mut vital) = (Vec::new(), 1);
        while packets.is_empty()
            || chosen.peek().is_some()
            || for_stream.min(self.stream.backlog()) > 0
        {
            let (start, number) = (out.len(), self.packets + 1 + packets.len() as u64);
            let mut flight = Flight { number, round: it.sitting.round, ..Flight::default() };
            let left = |out: &Vec<u8>| (start + it.payload()).saturating_sub(out.len());
            for is_pressing in [true, false] {
                let mut first = 0;
                while let Some(next) = chosen.next_if(|it| {
                    it.is_pressing == is_pressing
                        && (out.len() <= start + 1 || it.body.len() + HEAD_BYTES <= left(out))
                }) {
                    entry::put_head(out, next.slot - first, next.form);
                    out.extend_from_slice(&desk.bodies[next.body.clone()]);
                    (first, vital) =
                        (next.slot + 1, if is_pressing { packets.len() as u32 + 1 } else { vital });
                    flight.slots.extend(
                        self.pairs
                            .get(next.slot)
                            .filter(|it| it.streamed <= self.stream.read())
                            .map(|_| next.slot),
                    );
                }
                out.push(0);
            }
            while let Some(piece) =
                self.stream.put_piece(out, left(out).saturating_sub(PIECE_BYTES).min(for_stream))
            {
                for_stream -= (piece.end - piece.start) as usize;
                flight.pieces.push(piece);
            }
            packets.push(start..out.len());
            self.flights.push_back(flight);
        }
        let ((is_complete, needed), waiting) = (self.completeness(it), self.orders.len() as u32);
        let (vital, lead) = (if is_complete { vital } else { 0 }, self.lead.take());
        let update = Update {
            round: self.packets + 1,
            place: 0,
            vital,
            now: it.sitting.now,
            done: self.done,
            waiting,
            lead,
            streamed: self.stream.len(),
            needed,
        };
        for (payload, place) in packets.into_iter().zip(0..) {
            self.packets += 1;
            self.post(Kind::Update, |out| {
                Update { place, ..update }.put(out);
                out.extend_from_slice(&desk.payloads[payload]);
            });
        }
    }

    /// The entity that an order may name, if the client has been told of it.
    pub fn seen(&self, id: StableId, entity: Option<Entity>) -> Option<(Slot, &Pair)> {
        let slot = self.pairs.slot_of(entity?)?;
        let is_hidden = !self.outlook.owned.contains(&id)
            && self.outlook.exceptions.get(&id) == Some(&super::Interest::Never);
        self.pairs
            .get(slot)
            .filter(|it| it.id == id && it.entered.is_some() && !is_hidden)
            .map(|pair| (slot, pair))
    }
}

fn sorted<T: Ord>(list: &mut Vec<T>) -> &[T] {
    list.sort_unstable();
    list.dedup();
    list
}
