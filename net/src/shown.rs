//! The predicted events that a game has shown, until each is confirmed or cancelled.

use abilium_core::{AbilityId, Event, Refusal, StableId, Time};
use hecs::Entity;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::events::gist;

/// What a client has to tell its game, besides events.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Notice {
    /// An entity has come into sight. Add the game's own components to it now.
    #[non_exhaustive]
    Appeared {
        /// Its handle in the client's world.
        entity: Entity,
        /// Its stable id, which is the server's.
        id: StableId,
    },
    /// An entity has gone, or gone out of sight. It keeps the game's own components until the client's
    /// next step, which despawns it.
    #[non_exhaustive]
    Disappeared {
        /// Its handle in the client's world.
        entity: Entity,
        /// Its stable id.
        id: StableId,
    },
    /// A predicted event did happen. This is the real one, whose numbers may differ.
    Confirmed(Event),
    /// A predicted event did not happen. This is the one that was shown.
    Cancelled(Event),
    /// The server has refused an action.
    #[non_exhaustive]
    Refused {
        /// Who was to act.
        entity: Entity,
        /// The ability; `None` for a cancel.
        ability: Option<AbilityId>,
        /// Why. It has only its code, subject and effect.
        refusal: Refusal,
    },
}

/// Where an event is in its timeline, in whatever terms tell whether a rewind has undone it.
pub type Place = (u64, u64);

struct Entry {
    /// The order in which they were shown.
    serial: u64,
    first: Event,
    /// As it was last predicted.
    latest: Event,
    place: Place,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// It is in the part of the timeline that is still a guess.
    Predicted,
    /// A rewind has undone it, and no replay has brought it back.
    Undone,
    /// Its time has passed, and only the verdict is missing.
    Past,
}

#[derive(Default)]
pub struct Shown {
    by_gist: FxHashMap<u64, SmallVec<[Entry; 1]>>,
    count: u64,
}

fn apart(a: &Event, b: &Event) -> Time {
    (a.time - b.time).max(b.time - a.time)
}

impl Shown {
    /// Follows a rewind.
    pub fn undo(&mut self, is_undone: impl Fn(Time, Place) -> bool) {
        for it in
            self.by_gist.values_mut().flatten().filter(|it| {
                it.standing == Standing::Predicted && is_undone(it.latest.time, it.place)
            })
        {
            it.standing = Standing::Undone;
        }
    }

    /// Says that what has not been undone is no longer a guess that a replay could repeat.
    pub fn pass(&mut self) {
        self.by_gist
            .values_mut()
            .flatten()
            .filter(|it| it.standing == Standing::Predicted)
            .for_each(|it| it.standing = Standing::Past);
    }

    /// Takes in a batch of predicted events, and leaves in it those that have not been shown before.
    pub fn sift(&mut self, events: &mut Vec<(Event, Place)>) {
        // One that comes again at the same time is matched first, so that no other takes its entry.
        for most_apart in [Time::ZERO, Time::FOREVER] {
            events.retain(|(event, place)| {
                let entries =
                    self.by_gist.get_mut(&gist(event.entity, &event.what)).into_iter().flatten();
                let undone = entries.filter(|it| {
                    it.standing == Standing::Undone && apart(&it.latest, event) <= most_apart
                });
                let Some(it) = undone.min_by_key(|it| apart(&it.latest, event)) else {
                    return true;
                };
                (it.latest, it.place, it.standing) = (*event, *place, Standing::Predicted);
                false
            });
        }
        for &(event, place) in events.iter() {
            self.count += 1;
            let entry = Entry {
                serial: self.count,
                first: event,
                latest: event,
                place,
                standing: Standing::Predicted,
            };
            self.by_gist.entry(gist(event.entity, &event.what)).or_default().push(entry);
        }
    }

    /// Takes in a batch of real events, and leaves in it those that were not predicted.
    pub fn confirm(&mut self, events: &mut Vec<Event>, notices: &mut Vec<Notice>) {
        /// An order that arrives late moves its events by about a round trip.
        const MOST_APART: Time = Time::from_millis(500);
        let mut is_confirmed = vec![false; events.len()];
        for most_apart in [Time::ZERO, MOST_APART] {
            for (event, is_confirmed) in events.iter().zip(&mut is_confirmed).filter(|it| !*it.1) {
                let Some(entries) = self.by_gist.get_mut(&gist(event.entity, &event.what)) else {
                    continue;
                };
                // A replay may have taken one for a later event, and yet it came just as it was shown.
                let gap = |it: &Entry| match it.standing {
                    _ if it.first.time == event.time => Some(Time::ZERO),
                    Standing::Predicted => None,
                    _ => Some(apart(&it.latest, event)),
                };
                let nearest =
                    entries.iter().zip(0..).filter_map(|(it, at)| Some((gap(it)?, at))).min();
                *is_confirmed = nearest
                    .filter(|it| it.0 <= most_apart)
                    .map(|it| entries.remove(it.1))
                    .is_some();
            }
        }
        let mut is_confirmed = is_confirmed.into_iter();
        notices.extend(
            events.extract_if(.., |_| is_confirmed.next() == Some(true)).map(Notice::Confirmed),
        );
    }

    /// Gives the verdict on each event that is `over`, in the order in which they were shown. One that
    /// still stands is confirmed only if `standing_is_real`; otherwise it waits.
    pub fn settle(
        &mut self,
        is_over: impl Fn(Time, Place) -> bool,
        standing_is_real: bool,
        notices: &mut Vec<Notice>,
    ) {
        let mut verdicts = Vec::new();
        self.by_gist.retain(|_, entries| {
            entries.retain(|it| {
                // Until the server has told of the time at which it was shown, it may yet come then.
                let is_over = is_over(it.latest.time, it.place) && is_over(it.first.time, it.place);
                let verdict = match it.standing {
                    _ if !is_over => return true,
                    Standing::Predicted if standing_is_real => Notice::Confirmed(it.latest),
                    Standing::Predicted => return true,
                    _ => Notice::Cancelled(it.first),
                };
                verdicts.push((it.serial, verdict));
                false
            });
            !entries.is_empty()
        });
        verdicts.sort_unstable_by_key(|it| it.0);
        notices.extend(verdicts.into_iter().map(|it| it.1));
    }
}
