//! The packets of both sides.
//!
//! Each starts with a checksum and a kind. Those, the greeting and the refusal stay as they are in every
//! release, so that two releases can tell that they differ.

use std::fmt;
use std::ops::Range;

use abilium_core::Time;
use abilium_effects::Subscriptions;
use abilium_persistence::snapshot::FORMAT;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Decoded, expect, found, put, take, take_among};
use crate::NetError;

/// Raise this with any change to the bytes.
const PROTOCOL: u64 = 1;
const CHECKSUM_BYTES: usize = 4;
/// The most bytes that a server's packet has besides its entries and pieces.
pub const OVERHEAD_BYTES: usize = 80;
pub const PACKET_BYTES: std::ops::RangeInclusive<usize> = 400..=65_000;
/// The most runs of packets that one acknowledgement lists.
pub const RUNS: usize = 12;

/// Names one connection. The host chooses it, and gives the same to both sides.
///
/// Use a new one for each connection, such as a transport's own id. A late packet of an earlier
/// connection is then refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(u64);

impl ClientId {
    /// The id with this number.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// Its number.
    pub const fn to_bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for ClientId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A client's input, after its release and its content's fingerprint.
    Greeting,
    /// The server will have nothing to do with the client.
    Refusal,
    Input,
    Update,
}

const REFUSALS: [NetError; 3] =
    [NetError::OtherRelease, NetError::OtherContent, NetError::FellBehind];

pub fn begin(out: &mut Vec<u8>, kind: Kind) {
    out.extend([0; CHECKSUM_BYTES]);
    put(out, kind as u32);
}

fn checksum(body: &[u8], id: ClientId) -> [u8; CHECKSUM_BYTES] {
    (xxh3_64_with_seed(body, id.0) as u32).to_le_bytes()
}

/// Fills in the checksum of a packet.
pub fn seal(packet: &mut [u8], id: ClientId) {
    if let Some((sum, body)) = packet.split_first_chunk_mut() {
        *sum = checksum(body, id);
    }
}

pub fn open(packet: &[u8], id: ClientId) -> Decoded<(Kind, &[u8])> {
    expect(packet.len() <= *PACKET_BYTES.end())?;
    let (sum, mut body) = found(packet.split_first_chunk())?;
    expect(*sum == checksum(body, id))?;
    Ok((take_among(&mut body, &[Kind::Greeting, Kind::Refusal, Kind::Input, Kind::Update])?, body))
}

pub fn release() -> u64 {
    xxh3_64_with_seed(env!("CARGO_PKG_VERSION").as_bytes(), PROTOCOL << 32 | u64::from(FORMAT))
}

pub fn put_refusal(out: &mut Vec<u8>, reason: NetError) {
    put(out, REFUSALS.iter().position(|it| *it == reason).unwrap_or_default());
}

pub fn take_refusal(bytes: &mut &[u8]) -> Decoded<NetError> {
    take_among(bytes, &REFUSALS)
}

/// A time that a clock can read.
pub fn take_moment(bytes: &mut &[u8]) -> Decoded<Time> {
    found(Some(take(bytes)?).filter(|it| (Time::ZERO..=Time::LONGEST).contains(it)))
}

/// What starts each of a server's packets. Two lists of entries follow it, and then pieces of the stream.
#[derive(Clone, Copy, Default)]
pub struct Update {
    /// The number of the round's first packet, from 1.
    pub round: u64,
    /// This packet's place in the round.
    pub place: u32,
    /// How many of the round's first packets it takes to bring the client's own entities up to date; 0
    /// if not even all of them do.
    pub vital: u32,
    pub now: Time,
    /// How many of the client's orders have been carried out or refused, and how many more are waiting.
    pub done: u64,
    pub waiting: u32,
    /// How far ahead of its own clock the client must stamp an order for it to arrive in time.
    pub lead: Option<Time>,
    /// The length of the stream, and how much of it the client's own entities need.
    pub streamed: u64,
    pub needed: u64,
}

impl Update {
    pub fn put(self, out: &mut Vec<u8>) {
        let Self { round, place, vital, now, done, waiting, lead, streamed, needed } = self;
        put(out, (round, (place, (vital, (now, (done, (waiting, (lead, (streamed, needed)))))))));
    }

    pub fn take(bytes: &mut &[u8]) -> Decoded<Self> {
        let ((round, (place, vital)), now) = (take(bytes)?, take_moment(bytes)?);
        let (done, waiting) = take(bytes)?;
        let (lead, (streamed, needed)): (Option<Time>, (u64, u64)) = take(bytes)?;
        expect([round, done, streamed].iter().all(|it| *it < 1 << 62))?;
        expect(
            lead.is_none_or(|it| it.ticks().unsigned_abs() <= Time::LONGEST.ticks().unsigned_abs()),
        )?;
        Ok(Self { round, place, vital, now, done, waiting, lead, streamed, needed })
    }
}

/// What starts each of a client's packets. Its orders follow it.
#[derive(Clone, Default)]
pub struct Input {
    /// From 1.
    pub number: u64,
    /// The time that has passed on the client.
    pub clock: Time,
    /// The kinds of event that it wants of its own entities, and of others.
    pub wanted: [Subscriptions; 2],
    /// The server's packets that have arrived, oldest first.
    pub arrived: SmallVec<[Range<u64>; RUNS]>,
    /// How much of the stream it has read.
    pub read: u64,
    /// How many orders came before those that follow.
    pub earlier: u64,
}

impl Input {
    pub fn put(&self, out: &mut Vec<u8>) {
        let Self { number, clock, wanted: [own, others], arrived, read, earlier } = self;
        put(
            out,
            (
                *clock,
                (*number, (own.to_bits(), (others.to_bits(), (*read, (*earlier, arrived.len()))))),
            ),
        );
        let mut last = 0;
        for end in arrived.iter().flat_map(|run| [run.start, run.end]) {
            put(out, end - std::mem::replace(&mut last, end));
        }
    }

    pub fn take(bytes: &mut &[u8]) -> Decoded<Self> {
        let (clock, mut arrived, mut last) = (take_moment(bytes)?, SmallVec::new(), 0_u64);
        let (number, (own, (others, (read, (earlier, runs))))) = take(bytes)?;
        expect(runs <= RUNS)?;
        for _ in 0..runs {
            let start = found(last.checked_add(take(bytes)?))?;
            last = found(start.checked_add(take(bytes)?))?;
            arrived.push(start..last);
        }
        Ok(Self {
            number,
            clock,
            wanted: [own, others].map(Subscriptions::from_bits),
            arrived,
            read,
            earlier,
        })
    }
}
