//! The entities that some client sees, and keeping their images up to date.

use abilium_core::{StableId, Team, Time};
use abilium_persistence::snapshot::Namer;
use abilium_storage::field::PLACE;
use abilium_storage::{
    Found, Interest, Kept, Parts, Population, Reader, Row, Threads, Window, prefetch_whole,
};
use hecs::{Entity, World};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::content::{Content, Sight};
use crate::state::image::{Draft, Image, Round};
use crate::state::{outward, own};
use crate::wire::entry::Slot;

/// One client's view of one entity.
#[derive(Clone, Copy, PartialEq)]
pub struct Watcher {
    /// Its position among the peers.
    pub peer: u32,
    pub slot: Slot,
    pub sight: Sight,
}

#[repr(align(64))]
pub struct Watched {
    pub id: StableId,
    pub team: Team,
    pub watchers: SmallVec<[Watcher; 2]>,
    /// Each is kept up to date only while somebody has that sight.
    public: Image,
    private: [Option<Box<Image>>; 2],
    /// When the owner's image holds without a write.
    pub window: Window,
}

/// What images are made from.
#[derive(Clone, Copy)]
pub struct Sitting<'a> {
    pub content: &'a Content,
    pub now: Time,
    pub round: Round,
    pub precision: Option<f64>,
}

impl Watched {
    pub fn of(row: Row<'_>) -> Self {
        Self {
            id: row.id(),
            team: row.team(),
            watchers: SmallVec::new(),
            public: Image::default(),
            private: [None, None],
            window: Window::ALWAYS,
        }
    }

    #[inline]
    pub fn image(&self, sight: Sight) -> &Image {
        let private = (sight as usize).checked_sub(1).and_then(|at| self.private[at].as_deref());
        private.unwrap_or(&self.public)
    }

    #[inline]
    fn image_mut(&mut self, sight: Sight) -> &mut Image {
        (sight as usize)
            .checked_sub(1)
            .map_or(&mut self.public, |at| self.private[at].get_or_insert_default())
    }

    pub fn is_seen_with(&self, sight: Sight) -> bool {
        self.watchers.iter().any(|it| it.sight == sight)
    }

    /// Starts an image afresh, so that nothing in it comes from an earlier watcher.
    pub fn forget(&mut self, sight: Sight) {
        *self.image_mut(sight) = Image::default();
    }

    /// Brings one image up to date, and notes who has to hear of that. The owner's needs the `namer`.
    #[inline]
    pub fn refresh(
        &mut self,
        it: Sitting<'_>,
        (row, sight): (Row<'_>, Sight),
        namer: Option<&mut Namer>,
        tally: &mut Tally,
    ) {
        let (image, draft) = (self.image_mut(sight), &mut tally.draft);
        draft.clear();
        let window = match namer.filter(|_| sight == Sight::Owner) {
            Some(namer) => {
                Some(own::draft((it.content, namer), (row, it.now), it.precision, image, draft))
            }
            None => {
                outward::draft(it.content, (row, it.now), (sight, it.precision), image, draft);
                None
            }
        };
        if image.absorb(draft, it.round) {
            tally.changed.extend(self.watchers.iter().filter(|it| it.sight == sight));
        }
        self.window = window.unwrap_or(self.window);
    }

    /// The same for each that is in use, but the owner's, which is left for one thread.
    #[inline]
    pub fn refresh_all(&mut self, it: Sitting<'_>, row: Row<'_>, tally: &mut Tally) {
        for sight in Sight::ALL {
            match sight {
                _ if !self.is_seen_with(sight) => {}
                Sight::Owner => tally.owned.push(row.entity()),
                _ => self.refresh(it, (row, sight), None, tally),
            }
        }
        if it.content.has_team_secrets
            && std::mem::replace(&mut self.team, row.team()) != row.team()
        {
            tally.turned.extend(&self.watchers);
        }
    }
}

/// What a pass over some entities has found.
#[derive(Default)]
pub struct Tally {
    draft: Draft,
    pub changed: Vec<Watcher>,
    /// Those whose entity is on another team now.
    pub turned: Vec<Watcher>,
    /// Those whose owner's image may be out of date.
    pub owned: Vec<Entity>,
    /// The entities that are new to the world.
    pub arrivals: Vec<(Found, abilium_core::Position)>,
    pub gone: Vec<(Entity, Box<Watched>)>,
}

#[derive(Default)]
struct Seat {
    id: Option<StableId>,
    watched: Option<Box<Watched>>,
}

impl Kept for Seat {
    fn window(&self) -> Window {
        Window::ALWAYS
    }

    #[inline(always)]
    fn prefetch(&self, row: Row<'_>, _: Parts) {
        let Some(watched) = self.watched.as_deref() else {
            return row.prefetch_parts(Parts::empty());
        };
        prefetch_whole(watched);
        row.prefetch_parts(Parts::VALUES | Parts::EFFECTS);
        row.prefetch(PLACE);
    }
}

pub struct Watch {
    reader: Reader<Seat>,
    /// Those that have gone in this round, whose events have yet to be sent.
    pub departed: FxHashMap<Entity, Box<Watched>>,
}

impl Watch {
    /// `None` if the population has all the readers that it can.
    pub fn new(population: &Population) -> Option<Self> {
        Some(Self {
            reader: Reader::new(population, Interest::Host)?,
            departed: FxHashMap::default(),
        })
    }

    pub fn is_of(&self, population: &Population) -> bool {
        self.reader.is_of(population)
    }

    pub fn into_watched(self) -> impl Iterator<Item = (Entity, Box<Watched>)> {
        self.reader.into_kept().filter_map(|(entity, seat)| Some((entity, seat.watched?)))
    }

    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&Watched> {
        self.reader.kept(entity)?.watched.as_deref()
    }

    /// The place for an entity that was there at the last catching up.
    pub fn seat(&mut self, entity: Entity) -> Option<&mut Option<Box<Watched>>> {
        self.reader.kept_mut(entity).map(|it| &mut it.watched)
    }

    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut Watched> {
        self.seat(entity)?.as_deref_mut()
    }

    /// Refreshes the images of all that has changed, on any thread.
    pub fn catch_up(&mut self, it: Sitting<'_>, live: (&World, &Population, &Threads)) -> Tally {
        let mut all = Tally::default();
        let gone = |entity, seat: Seat| all.gone.extend(seat.watched.map(|it| (entity, it)));
        let tallies =
            self.reader.catch_up(live, it.now, gone, |row, _, seat, tally: &mut Tally| {
                if seat.id.replace(row.id()) != Some(row.id()) {
                    tally.gone.extend(seat.watched.take().map(|it| (row.entity(), it)));
                    tally.arrivals.push((
                        Found { id: row.id(), entity: row.entity(), distance: 0.0 },
                        row.position(),
                    ));
                }
                seat.watched.iter_mut().for_each(|watched| watched.refresh_all(it, row, tally));
            });
        for Tally { changed, turned, owned, arrivals, gone, draft: _ } in tallies {
            all.changed.extend(changed);
            all.turned.extend(turned);
            all.owned.extend(owned);
            all.arrivals.extend(arrivals);
            all.gone.extend(gone);
        }
        all
    }
}
