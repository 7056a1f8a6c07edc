//! The change feed: which entities have been written to, have arrived or have gone, for several readers.
//!
//! A write marks [a word](crate::layout::changes) of its entity's, where each reader has bits of its
//! own. An arrival sets them all. A departure leaves no word to mark, so each reader also has a set
//! of the hecs ids that have been vacated. Until there is a reader, nothing is marked.

mod places;
mod reader;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

pub use places::PlaceSum;
pub use reader::{Interest, Kept, Reader, Window};

use crate::binding::table::Table;
use crate::id_set::IdSet;
use crate::layout::anchor::Mailbox;
use crate::machine::bits;

/// One reader's place in the feed. It is free again once the reader is dropped.
struct Seat {
    bits: u32,
    reader: Weak<()>,
    vacated: IdSet,
}

#[derive(Default)]
pub(crate) struct Feed {
    /// Readers share the words, so they take turns by this lock.
    seats: Mutex<Vec<Seat>>,
    is_read: AtomicBool,
}

/// A reader's claim on its bits.
pub(crate) struct Subscription {
    pub bits: u32,
    alive: Arc<()>,
}

/// A reader's turn. While it lasts, nobody else scans the words.
pub(crate) struct Turn<'f> {
    seats: MutexGuard<'f, Vec<Seat>>,
    seat: usize,
}

impl Feed {
    #[inline(always)]
    pub fn is_read(&self) -> bool {
        self.is_read.load(Ordering::Relaxed)
    }

    fn seats(&self) -> MutexGuard<'_, Vec<Seat>> {
        self.seats.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Claims the first of these sets of bits that no reader has.
    pub fn subscribe(&self, choices: impl IntoIterator<Item = u32>) -> Option<Subscription> {
        let mut seats = self.seats();
        seats.retain(|seat| seat.reader.strong_count() > 0);
        let bits = choices.into_iter().find(|bits| seats.iter().all(|it| it.bits & bits == 0))?;
        let alive = Arc::new(());
        seats.push(Seat { bits, reader: Arc::downgrade(&alive), vacated: IdSet::default() });
        self.is_read.store(true, Ordering::Relaxed);
        Some(Subscription { bits, alive })
    }

    /// Tells every reader that the entity with this hecs id has gone.
    pub fn vacate(&mut self, key: u32) {
        let seats = self.seats.get_mut().unwrap_or_else(PoisonError::into_inner);
        seats.iter_mut().for_each(|seat| seat.vacated.insert(key));
    }

    /// `None` if the subscription is to another feed. `mailbox` has the departures yet to be reaped.
    pub fn turn(&self, subscription: &Subscription, mailbox: &Mailbox) -> Option<Turn<'_>> {
        let mut seats = self.seats();
        let seat =
            seats.iter().position(|it| it.reader.as_ptr() == Arc::as_ptr(&subscription.alive))?;
        mailbox.open().iter().for_each(|gone| seats[seat].vacated.insert(gone.entity.id()));
        Some(Turn { seats, seat })
    }
}

impl Turn<'_> {
    /// The hecs ids that an entity has left since the reader last emptied this.
    pub fn vacated(&mut self) -> &mut IdSet {
        &mut self.seats[self.seat].vacated
    }
}

/// Visits the word of each of these rows that has any of the `wanted` bits.
///
/// # Safety
/// The table must track changes and have the rows, and no other thread may touch their words.
#[inline(always)]
pub(crate) unsafe fn scan(
    table: &Table,
    rows: std::ops::Range<usize>,
    wanted: u32,
    mut visit: impl FnMut(usize, &mut u32),
) {
    // SAFETY: as the caller promised.
    let words =
        unsafe { std::slice::from_raw_parts_mut(table.changes.add(rows.start), rows.len()) };
    for (block, first) in words.chunks_mut(64).zip(rows.step_by(64)) {
        if block.iter().fold(0, |any, word| any | word) & wanted == 0 {
            continue;
        }
        // Gathered without a branch for each row, which would be mispredicted.
        let hits = crate::machine::with_any(block, wanted);
        bits(hits).for_each(|offset| visit(first + offset as usize, &mut block[offset as usize]));
    }
}
