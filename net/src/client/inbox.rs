//! Taking in a server's packets. This keeps what they say, and leaves the runtime alone.

use std::ops::Range;

use abilium_core::{StableId, Time};
use hecs::Entity;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::content::Sight;
use crate::state::{Fields, POSITION};
use crate::wire::entry::{Entry, HEALTH, Slot};
use crate::wire::packet::{PACKET_BYTES, RUNS, Update, take_moment};
use crate::wire::stream::{Message, Receiver};
use crate::wire::*;

/// How much of an entity has to be written again.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    #[default]
    Nothing,
    /// At most its health and its position.
    Little,
    All,
}

/// One entity as the server last told it.
pub struct Replica {
    /// `None` once it has left.
    pub slot: Option<Slot>,
    pub sight: Sight,
    pub fields: Fields,
    /// The round and the time of its last entry.
    round: u64,
    pub time: Time,
    pub entity: Option<Entity>,
    pub stale: Extent,
    pub has_moved: bool,
    pub last_serial: u32,
}

/// A message that waits until the entities that it names are in the world.
pub enum News {
    Event { entity: StableId, other: Option<StableId>, time: Time, body: SmallVec<[u8; 32]> },
    Refused(Box<[u8]>),
}

#[derive(Default)]
pub struct Inbox {
    pub replicas: FxHashMap<StableId, Replica>,
    slots: FxHashMap<Slot, StableId>,
    /// Those that are stale.
    pub stale: Vec<StableId>,
    pub news: Vec<News>,
    /// The size of a packet, and the precision of positions.
    pub welcome: Option<(usize, Option<f64>)>,
    pub stream: Receiver,
    /// The round that the stream has got to, and its time.
    told: (u64, Time),
    /// The time of the round before that, all of whose events have been read.
    pub told_before: Time,
    pub newest: Option<Update>,
    /// The last round with a pressing entry that came before its entity had entered, and so was dropped.
    spoilt: u64,
    /// The packets that have arrived, oldest first.
    pub arrived: SmallVec<[Range<u64>; RUNS]>,
}

/// A packet that has been found to be well formed.
pub struct Opened<'b> {
    pub update: Update,
    /// The pressing ones come first.
    entries: Vec<Entry<'b>>,
    pressing: usize,
    pieces: Vec<(u64, &'b [u8])>,
}

impl Inbox {
    /// This changes nothing.
    pub fn open<'b>(&self, mut bytes: &'b [u8]) -> Decoded<Opened<'b>> {
        let (update, mut entries) = (Update::take(&mut bytes)?, Vec::new());
        Entry::take_list(&mut bytes, &mut entries)?;
        let pressing = entries.len();
        Entry::take_list(&mut bytes, &mut entries)?;
        Ok(Opened { update, entries, pressing, pieces: self.stream.take_pieces(&mut bytes)? })
    }

    /// It fails only if the stream makes no sense, which no later packet can mend.
    pub fn absorb(&mut self, Opened { update, entries, pressing, pieces }: Opened<'_>) -> Decoded {
        self.note_arrival(update.round + u64::from(update.place));
        self.newest = self.newest.filter(|it| it.round > update.round).or(Some(update));
        pieces.into_iter().for_each(|(offset, piece)| self.stream.add(offset, piece));
        let mut stream = std::mem::take(&mut self.stream);
        let outcome = stream.drain(|message, body| whole(body, |bytes| self.read(message, bytes)));
        self.stream = stream;
        if entries[..pressing].iter().any(|it| !self.slots.contains_key(&it.slot)) {
            self.spoilt = self.spoilt.max(update.round);
        }
        entries.into_iter().for_each(|entry| self.apply(entry, (update.round, update.now)));
        outcome
    }

    fn note_arrival(&mut self, number: u64) {
        let at = self.arrived.partition_point(|run| run.end < number);
        match self.arrived.get_mut(at) {
            Some(run) if run.start <= number + 1 => {
                *run = run.start.min(number)..run.end.max(number + 1)
            }
            _ => self.arrived.insert(at, number..number + 1),
        }
        if self.arrived.get(at + 1).is_some_and(|next| next.start <= self.arrived[at].end) {
            self.arrived[at].end = self.arrived.remove(at + 1).end;
        }
        self.arrived.drain(..self.arrived.len().saturating_sub(RUNS));
    }

    /// Whether the newest round has brought all of the client's own entities up to date.
    pub fn is_complete(&self) -> bool {
        self.newest.is_some_and(|it| {
            let has_vital = self
                .arrived
                .iter()
                .any(|run| run.start <= it.round && it.round + u64::from(it.vital) <= run.end);
            it.vital > 0 && has_vital && it.round > self.spoilt && self.stream.read() >= it.needed
        })
    }

    pub fn mark(&mut self, id: StableId, extent: Extent) {
        let Some(replica) = self.replicas.get_mut(&id) else { return };
        self.stale.extend((replica.stale == Extent::Nothing).then_some(id));
        replica.stale = replica.stale.max(extent);
    }

    /// An entry has all that has changed since the last that was acknowledged, so a newer one makes an older needless.
    fn apply(&mut self, entry: Entry<'_>, (round, time): (u64, Time)) {
        let Some(&id) = self.slots.get(&entry.slot) else { return };
        let Some(replica) = self.replicas.get_mut(&id).filter(|it| it.round < round) else {
            return;
        };
        let mut extent = Extent::Little;
        (replica.round, replica.time) = (round, time);
        entry.for_each_field(|position, bytes| {
            replica.fields.set(position, bytes);
            replica.has_moved |= position == POSITION;
            extent = extent.max(if matches!(position, HEALTH | POSITION) {
                Extent::Little
            } else {
                Extent::All
            });
        });
        self.mark(id, extent);
    }

    fn read(&mut self, message: Message, bytes: &mut &[u8]) -> Decoded {
        match message {
            Message::Welcome => {
                let (size, precision): (usize, Option<f64>) = take(bytes)?;
                expect(PACKET_BYTES.contains(&size) && precision.is_none_or(f64::is_finite))?;
                self.welcome = Some((size, precision));
            }
            Message::Round => {
                (self.told_before, self.told) = (self.told.1, (take(bytes)?, take_moment(bytes)?))
            }
            Message::Enter => self.enter(bytes)?,
            Message::Fields => self.apply(found(Entry::take(bytes, 0)?)?, self.told),
            Message::Leave => {
                if let Some(id) = self.slots.remove(&take(bytes)?) {
                    self.replicas.get_mut(&id).into_iter().for_each(|it| it.slot = None);
                    self.mark(id, Extent::Little);
                }
            }
            Message::Event => {
                let (slot, (other, age)): (Slot, (Slot, Time)) = take(bytes)?;
                let [entity, other] =
                    [Some(slot), other.checked_sub(1)].map(|slot| self.slots.get(&slot?).copied());
                let (time, body) = (
                    (self.told.1 - age).clamp(Time::ZERO - Time::LONGEST, Time::LONGEST),
                    std::mem::take(bytes).into(),
                );
                self.news.push(News::Event { entity: found(entity)?, other, time, body });
            }
            Message::Refused => self.news.push(News::Refused(std::mem::take(bytes).into())),
        }
        Ok(())
    }

    /// One that is here already keeps its entity, as when only the sight of it has changed.
    fn enter(&mut self, bytes: &mut &[u8]) -> Decoded {
        let (id, sight, entry) =
            (take_party(bytes)?, take_among(bytes, &Sight::ALL)?, found(Entry::take(bytes, 0)?)?);
        expect(id != StableId::NOBODY && !self.slots.contains_key(&entry.slot) && self.told.0 > 0)?;
        let before = self.replicas.remove(&id);
        before.iter().filter_map(|it| it.slot).for_each(|slot| _ = self.slots.remove(&slot));
        let (entity, stale) = before.map_or((None, Extent::Nothing), |it| (it.entity, it.stale));
        let replica = Replica {
            slot: Some(entry.slot),
            sight,
            fields: Fields::default(),
            round: 0,
            time: self.told.1,
            entity,
            stale,
            has_moved: false,
            last_serial: 0,
        };
        self.replicas.insert(id, replica);
        self.slots.insert(entry.slot, id);
        self.apply(entry, self.told);
        Ok(())
    }
}
