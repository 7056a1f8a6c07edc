//! Whom the manual says that a client sees.

use std::collections::{BTreeMap, BTreeSet};

use abilium::net::Interest;
use abilium::{Position, StableId, Team, View};

use crate::content::Sight;

/// Who is near is worked out once in so many sends.
const SENDS_APART: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub sight: Sight,
    /// It has to be in sight.
    pub is_near: bool,
    /// If it is in sight, it has to stay.
    pub is_kept: bool,
    /// For how many sends it has been too far off for that.
    sends_away: u32,
}

impl Standing {
    pub fn may_linger(self) -> bool {
        self.sends_away <= SENDS_APART
    }
}

/// What the host has told the server about one client.
#[derive(Default)]
pub struct Outlook {
    pub owned: BTreeSet<StableId>,
    pub exceptions: BTreeMap<StableId, Interest>,
    pub viewpoints: Vec<(Position, f64)>,
    /// Of each entity that is not hidden, at the last send and at the one before.
    pub now: BTreeMap<StableId, Standing>,
    pub before: BTreeMap<StableId, Standing>,
    /// Those that have had to stay, with one sight, since the client was last found to have them.
    pub steady: BTreeMap<StableId, Sight>,
}

impl Outlook {
    /// Follows a send.
    pub fn look(&mut self, view: &View<'_>, radius: f64) {
        let own: Vec<_> = self.owned.iter().filter_map(|id| view.find(*id)).collect();
        let eyes =
            own.iter().map(|it| (it.position(), radius)).chain(self.viewpoints.iter().copied());
        self.before = std::mem::take(&mut self.now);
        for it in view.iter() {
            let interest = self.exceptions.get(&it.id()).copied().unwrap_or_default();
            let sight = match () {
                () if self.owned.contains(&it.id()) => Sight::Owner,
                () if interest == Interest::Never => continue,
                () if it.team() != Team::NONE && own.iter().any(|own| own.team() == it.team()) => {
                    Sight::Team
                }
                () => Sight::Everyone,
            };
            let is_within = |scale: f64| {
                sight == Sight::Owner
                    || interest == Interest::Always
                    || eyes
                        .clone()
                        .any(|(eye, radius)| eye.distance(it.position()) <= radius * scale)
            };
            let (is_near, is_kept) = (is_within(1.0), is_within(1.1));
            let away = self.before.get(&it.id()).map_or(SENDS_APART, |it| it.sends_away);
            let sends_away = if is_kept { 0 } else { away + 1 };
            self.now.insert(it.id(), Standing { sight, is_near, is_kept, sends_away });
        }
        self.steady.retain(|id, sight| {
            self.now.get(id).is_some_and(|it| it.is_kept && it.sight == *sight)
        });
    }
}
