//! One client, as the server knows it, and taking in what it sends.

use std::collections::VecDeque;
use std::ops::Range;

use abilium_core::{Event, Refusal, Time};
use abilium_effects::Subscriptions;
use smallvec::SmallVec;

use super::interest::Outlook;
use super::pairs::Pairs;
use crate::content::Content;
use crate::orders::{MOST_WAITING, Order};
use crate::state::image::Round;
use crate::wire::entry::Slot;
use crate::wire::packet::{self, Input, Kind, RUNS};
use crate::wire::stream::Sender;
use crate::wire::{expect, take};
use crate::{ClientId, NetError};

/// A client's lead covers a run of lost packets up to this long. A longer one is an outage.
const LONGEST_GAP: Time = Time::from_millis(150);
/// With more packets than this unacknowledged, the oldest count as lost.
const MOST_IN_FLIGHT: usize = 16_384;
/// A packet counts as lost once one from so many rounds later has arrived.
const ROUNDS_OF_REORDERING: Round = 2;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Standing {
    /// It has yet to say who it is.
    #[default]
    Silent,
    Greeted,
    Playing,
    Refused(NetError),
}

/// A packet that has been neither acknowledged nor given up.
#[derive(Default)]
pub struct Flight {
    pub number: u64,
    pub round: Round,
    pub slots: Vec<Slot>,
    pub pieces: SmallVec<[Range<u64>; 2]>,
}

pub struct Peer {
    pub id: ClientId,
    pub standing: Standing,
    pub outlook: Outlook,
    pub pairs: Pairs,
    pub stream: Sender,
    /// How many rounds it has been sent.
    pub rounds: u64,
    /// How many packets it has been sent.
    pub packets: u64,
    pub flights: VecDeque<Flight>,
    /// The slots that have an entry in the stream which the client has yet to read.
    pub streaming: Vec<Slot>,
    /// Where the stream last says that it has lost an entity of its own.
    pub dispossessed: u64,
    /// The newest of its inputs.
    pub input: Input,
    /// The earliest moment on its clock at which it can have given an order that has just arrived.
    pub unmeasured: Option<Time>,
    pub lead: Option<Time>,
    pub orders: VecDeque<Order>,
    pub done: u64,
    /// How many orders it may still give.
    pub allowance: f64,
    pub refusals: Vec<(Order, Refusal)>,
    /// The slots whose images have changed in this round.
    pub changed: Vec<Slot>,
    /// This round's events, each by its slot and its position among all of them.
    pub events: Vec<(Slot, u32)>,
    /// The slots that it loses in this round.
    pub leaving: Vec<Slot>,
    /// This round's packets, one after another, and where each ends.
    pub outbox: (Vec<u8>, Vec<usize>),
}

impl Peer {
    pub fn new(id: ClientId) -> Self {
        Self {
            id,
            standing: Standing::Silent,
            outlook: Outlook::default(),
            pairs: Pairs::default(),
            stream: Sender::default(),
            rounds: 0,
            packets: 0,
            flights: VecDeque::new(),
            streaming: Vec::new(),
            dispossessed: 0,
            input: Input::default(),
            unmeasured: None,
            lead: None,
            orders: VecDeque::new(),
            done: 0,
            allowance: f64::INFINITY,
            refusals: Vec::new(),
            changed: Vec::new(),
            events: Vec::new(),
            leaving: Vec::new(),
            outbox: Default::default(),
        }
    }

    pub fn is_served(&self) -> bool {
        matches!(self.standing, Standing::Greeted | Standing::Playing)
    }

    pub fn wanted(&self) -> Subscriptions {
        self.input.wanted[0].with(self.input.wanted[1])
    }

    pub fn wants(&self, event: &Event, is_owned: bool) -> bool {
        self.input.wanted[usize::from(!is_owned)].wants(event.what.kind())
    }

    /// It reads the whole packet before it changes anything.
    pub fn receive(&mut self, packet: &[u8], content: &Content) -> Result<(), NetError> {
        let (kind, mut bytes) = packet::open(packet, self.id)?;
        if let Standing::Refused(reason) = self.standing {
            return Err(reason);
        }
        if kind == Kind::Greeting {
            self.greet(take(&mut bytes)?, content)?;
        }
        expect(kind == Kind::Greeting || kind == Kind::Input && self.is_served())?;
        let (input, mut orders) = (Input::take(&mut bytes)?, Vec::new());
        while !bytes.is_empty() {
            expect(orders.len() < MOST_WAITING)?;
            orders.push(Order::take(&mut bytes, &content.rules)?);
        }
        let known = self.done + self.orders.len() as u64;
        let has_only_seen_what_was_sent = input.read <= self.stream.sent()
            && input.arrived.last().is_none_or(|it| it.end <= self.packets + 1);
        expect(has_only_seen_what_was_sent && input.earlier <= known)?;
        if self.standing == Standing::Silent {
            self.standing = Standing::Greeted;
        }
        // A newer packet has repeated all that an older one says.
        if input.number > self.input.number {
            let new =
                orders.into_iter().skip((known - input.earlier).try_into().unwrap_or(usize::MAX));
            self.orders.extend(new.take(MOST_WAITING - self.orders.len()));
            let earliest = if self.input.number == 0 {
                input.clock
            } else {
                self.input.clock.max(input.clock - LONGEST_GAP)
            };
            self.unmeasured = self.unmeasured.or(Some(earliest));
            self.input = input;
        }
        Ok(())
    }

    fn greet(
        &mut self,
        (release, fingerprint): (u64, u64),
        content: &Content,
    ) -> Result<(), NetError> {
        let reason = match () {
            () if release != packet::release() => NetError::OtherRelease,
            () if fingerprint != content.fingerprint => NetError::OtherContent,
            () => return Ok(()),
        };
        if self.standing == Standing::Silent {
            self.standing = Standing::Refused(reason);
        }
        Err(reason)
    }

    /// Settles the packets that the newest input shows to have arrived, or to be lost.
    pub fn acknowledge(&mut self, round: Round) {
        let (pairs, stream) = (&mut self.pairs, &mut self.stream);
        let runs: &SmallVec<[_; RUNS]> = &self.input.arrived;
        let has_arrived = |it: &Flight| runs.iter().any(|run| run.contains(&it.number));
        let newest = self.flights.iter().rfind(|it| has_arrived(it)).map_or(0, |it| it.round);
        let too_old = self.packets.saturating_sub(MOST_IN_FLIGHT as u64);
        stream.acknowledge(self.input.read);
        self.flights.retain(|it| {
            let has_arrived = has_arrived(it);
            it.slots.iter().filter(|_| has_arrived).for_each(|slot| pairs.prefetch(*slot));
            if !has_arrived && it.round + ROUNDS_OF_REORDERING > newest && it.number > too_old {
                return true;
            }
            for &slot in &it.slots {
                match pairs
                    .get_mut(slot)
                    .filter(|pair| pair.entered.is_some_and(|entered| entered <= it.round))
                {
                    Some(pair) if has_arrived => {
                        pair.acknowledged = pair.acknowledged.max(it.round)
                    }
                    Some(pair) if pair.sent == it.round => pairs.wake(slot, round),
                    _ => {}
                }
            }
            it.pieces.iter().filter(|_| !has_arrived).for_each(|piece| stream.lose(piece.clone()));
            false
        });
        self.streaming.retain(|&slot| {
            let Some(pair) = pairs.get_mut(slot) else { return false };
            if pair.streamed > stream.read() {
                return true;
            }
            pair.acknowledged = pair.acknowledged.max(pair.bulk.take().unwrap_or_default());
            pairs.wake(slot, round);
            false
        });
    }
}
