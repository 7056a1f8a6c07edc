//! Which entities a client sees, and how much of each.

use std::collections::BTreeSet;

use abilium_core::{Position, StableId, Team};
use abilium_storage::{Capsule, Found, Population, Query, Scratch, SharedRows, Teams};
use hecs::Entity;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pairs::Pairs;
use crate::content::Sight;
use crate::wire::entry::Slot;

/// One who is in sight stays so until it is this many times as far as the radius.
const HYSTERESIS: f64 = 1.1;
/// Who is near is worked out once in so many rounds.
const ROUNDS_APART: u64 = 8;

/// Whether a client sees an entity that it does not own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interest {
    /// While it is near a viewpoint.
    #[default]
    Near,
    /// Wherever it is, as for a member of its party.
    Always,
    /// Not at all, as for one in stealth.
    Never,
}

#[derive(Default)]
pub struct Outlook {
    pub owned: BTreeSet<StableId>,
    pub exceptions: FxHashMap<StableId, Interest>,
    /// The host's own, each with its radius.
    pub viewpoints: Vec<(Position, f64)>,
    /// Whether the next round has to look at everything.
    pub is_stale: bool,
    /// Those and the owned entities', as of this round.
    eyes: Vec<(Position, f64)>,
    teams: Vec<Team>,
    /// Whether it has seen without limit since it last looked. Then only an arrival can change anything.
    saw_all: bool,
    /// How many times it has looked.
    looks: u32,
    /// Those who have been considered in this look. Each of many eyes may find the same one.
    considered: FxHashSet<Entity>,
    pub entering: Vec<(Found, Sight)>,
    pub leaving: Vec<Slot>,
}

/// What every client's interest is worked out from.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub population: &'a Population,
    pub rows: SharedRows<'a>,
    pub arrivals: &'a [(Found, Position)],
    pub radius: f64,
    pub has_team_secrets: bool,
}

impl Outlook {
    /// Lists those who are to enter, nearest first, and those who are to leave. `phase` rises by one in each round.
    pub fn look(&mut self, scene: Scene<'_>, pairs: &mut Pairs, phase: u64) {
        self.find_eyes(scene);
        let sees_all = self.eyes.iter().any(|it| it.1 == f64::INFINITY);
        // Those who arrive while it has no such eye are missed.
        self.saw_all &= sees_all;
        if std::mem::take(&mut self.is_stale) || phase.is_multiple_of(ROUNDS_APART) && !self.saw_all
        {
            self.look_at_all(scene, pairs);
            self.saw_all = sees_all;
        } else {
            for &(it, position) in scene.arrivals {
                let is_near = self.eyes.iter().any(|eye| eye.0.distance(position) <= eye.1);
                let is_wanted = is_near || self.is_always_seen(it.id);
                self.consider(scene, it.entity, is_wanted && pairs.slot_of(it.entity).is_none());
            }
        }
        // The order of a search depends on those who are not seen, too.
        self.entering.sort_unstable_by(|a, b| {
            a.0.distance.total_cmp(&b.0.distance).then(a.0.id.cmp(&b.0.id))
        });
        self.considered.clear();
    }

    fn find_eyes(&mut self, scene: Scene<'_>) {
        let places = self
            .owned
            .iter()
            .filter_map(|id| Some(scene.rows.glance(scene.population.entity(*id)?)?.place()));
        self.eyes.clone_from(&self.viewpoints);
        self.eyes.extend(places.clone().map(|it| (it.position, scene.radius)));
        if scene.has_team_secrets {
            let teams: BTreeSet<Team> =
                places.map(|it| it.team).filter(|it| *it != Team::NONE).collect();
            self.is_stale |= !teams.iter().eq(&self.teams);
            self.teams = teams.into_iter().collect();
        }
    }

    fn is_always_seen(&self, id: StableId) -> bool {
        self.owned.contains(&id) || self.exceptions.get(&id) == Some(&Interest::Always)
    }

    /// `None` if it is hidden.
    fn sight_of(&self, id: StableId, team: impl FnOnce() -> Option<Team>) -> Option<Sight> {
        match () {
            () if self.owned.contains(&id) => Some(Sight::Owner),
            () if self.exceptions.get(&id) == Some(&Interest::Never) => None,
            () if !self.teams.is_empty() && self.teams.contains(&team()?) => Some(Sight::Team),
            () => Some(Sight::Public),
        }
    }

    /// From the nearest eye, as a share of its radius if it has a limit.
    pub fn remoteness(&self, position: Position) -> f64 {
        let shares = self.eyes.iter().map(|(eye, radius)| {
            eye.distance(position) / if radius.is_normal() { *radius } else { 1.0 }
        });
        shares.fold(f64::INFINITY, f64::min)
    }

    fn consider(&mut self, scene: Scene<'_>, entity: Entity, is_wanted: bool) {
        let is_wanted = is_wanted && self.considered.insert(entity);
        let Some(it) = is_wanted.then(|| scene.rows.glance(entity)).flatten() else { return };
        if let Some(sight) = self.sight_of(it.id(), || Some(it.place().team)) {
            self.entering.push((
                Found { id: it.id(), entity, distance: self.remoteness(it.place().position) },
                sight,
            ));
        }
    }

    fn look_at_all(&mut self, scene: Scene<'_>, pairs: &mut Pairs) {
        self.looks = self.looks.wrapping_add(1);
        let always = self.exceptions.iter().filter(|it| *it.1 == Interest::Always).map(|it| it.0);
        let always = self.owned.iter().chain(always).filter_map(|id| scene.population.entity(*id));
        let mut found: Vec<_> = always.collect();
        self.meet(scene, pairs, &found, |_| true);
        let unlimited = self.eyes.iter().find(|it| it.1 == f64::INFINITY).map(|it| vec![*it]);
        for (eye, radius) in unlimited.unwrap_or_else(|| self.eyes.clone()) {
            found.clear();
            let query = Query {
                shape: Capsule::ball(eye, radius * HYSTERESIS),
                teams: Teams::All,
                limit: Query::UNLIMITED,
            };
            scene.population.search(
                *scene.rows,
                query,
                &mut Scratch::<Found, 1>::new(),
                |entity| {
                    found.push(entity);
                    false
                },
            );
            self.meet(scene, pairs, &found, |entity| {
                scene
                    .rows
                    .glance(entity)
                    .is_some_and(|it| eye.distance(it.place().position) <= radius)
            });
        }
        self.leaving.extend(pairs.iter().filter(|it| it.1.last_look != self.looks).map(|it| it.0));
    }

    /// Keeps these in sight, or brings them into it.
    fn meet(
        &mut self,
        scene: Scene<'_>,
        pairs: &mut Pairs,
        entities: &[Entity],
        may_enter: impl Fn(Entity) -> bool,
    ) {
        // In a loop that does nothing else, the misses overlap.
        let slots: Vec<_> = entities.iter().map(|it| pairs.slot_of(*it)).collect();
        slots.iter().flatten().for_each(|slot| pairs.prefetch(*slot));
        for (&entity, slot) in entities.iter().zip(slots) {
            let team = || Some(scene.rows.glance(entity)?.place().team);
            match slot.and_then(|slot| pairs.get_mut(slot)) {
                Some(pair) if self.sight_of(pair.id, team) == Some(pair.sight) => {
                    pair.last_look = self.looks
                }
                pair => self.consider(scene, entity, pair.is_some() || may_enter(entity)),
            }
        }
    }

    pub fn looks(&self) -> u32 {
        self.looks
    }
}
