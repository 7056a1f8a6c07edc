//! Keeps the trees good enough while entities come, go and move, and decides when to rebuild them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use abilium_core::StableId;
use arrayvec::ArrayVec;
use hecs::Entity;

use super::place::{Ground, Place};
use super::query::MARGIN;
use super::tree::{self, Entry, Member, Node};

/// Each tree has over this many times the entries of the next, which keeps them few.
const TREE_RATIO: usize = 8;
/// Up to this many strays are searched as if they were a leaf.
const MOST_LOOSE: usize = tree::LARGEST_LEAF;
/// A search would look through a thousand leaves after this many strides of drift.
const MOST_STRIDES: f64 = 64.0;

impl Member {
    const VACANT: Self = Self { id: StableId::NOBODY, generation: 0, slot: u32::MAX };

    #[inline]
    pub fn entity(&self, key: u32) -> Option<Entity> {
        Entity::from_bits(u64::from(self.generation) << 32 | u64::from(key))
    }
}

/// The first tree holds everyone as of the last rebuild. The others hold strays: those who have
/// since arrived, jumped or changed team.
#[derive(Default)]
pub(super) struct Forest {
    /// By hecs id. Only these and `population` mean anything while the forest is not `built`.
    pub members: Vec<Member>,
    pub population: usize,
    built: bool,
    /// Each tree's in turn, and from `first_loose` on the strays that are in no tree yet.
    pub entries: Vec<Entry>,
    pub first_loose: usize,
    pub nodes: Vec<Node>,
    /// Each tree's root node and first entry.
    pub trees: ArrayVec<(usize, usize), 16>,
    /// Nobody is further than this from their entry.
    pub drift: f64,
    /// How far the drift may grow for now. Whoever goes further becomes a stray.
    leash: f64,
    /// The longest step that is small beside the crowd's spacing.
    stride: f64,
    moves_since_leash: usize,
    /// By hecs id, the last round in which it moved. A false match after wrapping only costs time.
    last_rounds: Vec<u8>,
    round: u8,
    moves_in_round: usize,
    drift_before_round: f64,
    /// A first step in this round whose square is at most this is within the drift already.
    covered: f32,
    /// The work that a rebuild would have saved searches, in units of rebuilding one entity.
    pub waste: AtomicUsize,
}

impl Forest {
    pub fn insert(&mut self, entity: Entity, id: StableId, place: Place) {
        let key = entity.id() as usize;
        if key >= self.members.len() {
            reserve(&mut self.members, key + 1);
            self.last_rounds.resize(self.members.capacity(), 0);
            self.members.resize(key + 1, Member::VACANT);
        }
        self.strike_out(entity.id());
        self.population += usize::from(self.members[key].generation == 0);
        let generation = (entity.to_bits().get() >> 32) as u32;
        self.members[key] = Member { id, generation, ..Member::VACANT };
        let room = self.room();
        reserve(&mut self.entries, room);
        reserve(&mut self.nodes, tree::most_nodes(room) + self.trees.capacity());
        self.add_stray(entity.id(), place);
    }

    pub fn remove(&mut self, entity: Entity) {
        if self.member(entity).is_some() {
            self.strike_out(entity.id());
            self.members[entity.id() as usize] = Member::VACANT;
            self.population -= 1;
        }
    }

    /// A first small step in a round touches no entry.
    #[inline(always)]
    pub fn moved(&mut self, key: u32, from: Place, to: Place) {
        let Some(last) = self.last_rounds.get_mut(key as usize).filter(|_| self.built) else {
            return;
        };
        let [x, y, z] = [0, 1, 2].map(|i| to.position.to_array()[i] - from.position.to_array()[i]);
        if *last != self.round && x * x + y * y + z * z <= self.covered && from.team == to.team {
            *last = self.round;
            self.moves_in_round += 1;
            self.moves_since_leash += 1;
        } else {
            std::hint::cold_path();
            self.account_for(key, from, to);
        }
    }

    #[inline(never)]
    fn account_for(&mut self, key: u32, from: Place, to: Place) {
        let last = self.last_rounds[key as usize];
        if last == self.round && self.moves_in_round > self.population / 8 {
            self.begin_round();
        }
        self.last_rounds[key as usize] = self.round;
        self.moves_in_round += 1;
        let step = from.position.distance(to.position);
        let is_small = step <= self.allow_steps(1, self.drift_before_round);
        if !is_small || last == self.round || from.team != to.team {
            self.refile(key, to);
        } else if step > 0.0 {
            self.covered = self.cover(self.drift_before_round, step).max(self.covered);
        }
    }

    /// Takes a step into the drift, and returns the square of the steps that this also accounts for.
    pub fn cover(&mut self, drift_before: f64, step: f64) -> f32 {
        // Callers square in `f32`, which rounds, and holds only for squares of moderate size.
        self.extend_drift(drift_before + step * 1.001);
        if (1e-15..1e15).contains(&step) { (step * step) as f32 } else { -1.0 }
    }

    pub fn begin_round(&mut self) {
        self.round = self.round.wrapping_add(1);
        (self.drift_before_round, self.moves_in_round, self.covered) = (self.drift, 0, -1.0);
    }

    #[inline]
    fn extend_drift(&mut self, drift: f64) {
        if drift >= self.drift {
            self.drift = drift.next_up();
        }
    }

    /// Makes it a stray, unless its entry will still do.
    pub fn refile(&mut self, key: u32, to: Place) {
        match self.slot(key) {
            Some(slot) if slot >= self.first_loose => self.entries[slot] = Entry::new(key, to),
            Some(slot) if !self.entries[slot].stands_for(to, self.drift) => {
                self.strike_out(key);
                self.add_stray(key, to);
            }
            _ => {}
        }
    }

    /// How long a step `count` entities may take unrecorded, having drifted by `drift` already.
    /// Drift slows every search, so only the moves of a fair part of the crowd lengthen the leash.
    #[inline]
    pub fn allow_steps(&mut self, count: usize, drift: f64) -> f64 {
        self.moves_since_leash += count;
        if self.moves_since_leash > self.population / 64 {
            (self.moves_since_leash, self.leash) = (0, drift + self.stride);
            self.built &= self.drift <= MOST_STRIDES * self.stride;
        }
        if self.built { self.leash - drift } else { f64::INFINITY }
    }

    pub fn holds(&self, entity: Entity, id: StableId, place: Place) -> bool {
        let drift = self.drift * (1.0 + MARGIN);
        let fits = |slot: usize| self.entries[slot].stands_for(place, drift);
        self.member(entity).is_some_and(|member| member.id == id)
            && (!self.built || self.slot(entity.id()).is_some_and(fits))
    }

    #[inline]
    pub fn needs_tending(&self) -> bool {
        self.needs_rebuild() || self.entries.len() - self.first_loose > MOST_LOOSE
    }

    /// Rent or buy: it is time once putting it off has cost as much as doing it.
    fn needs_rebuild(&self) -> bool {
        !self.built || self.waste.load(Relaxed) > self.population
    }

    /// Puts the loose strays in a tree, along with the trees that are not much larger.
    pub fn tend(&mut self, ground: &impl Ground) {
        // Another thread may have got the lock first.
        if !self.needs_tending() {
            return;
        }
        let (mut first, end) = (self.first_loose, self.entries.len());
        while let Some(&(root, start)) = self.trees.last()
            && first - start <= TREE_RATIO * (end - first)
        {
            self.trees.pop();
            self.nodes.truncate(root);
            first = start;
        }
        if first == 0 || self.needs_rebuild() {
            return self.rebuild(ground);
        }
        self.entries.extract_if(first.., |entry| entry.key == Entry::STRUCK_OUT).for_each(drop);
        self.plant(first);
    }

    fn rebuild(&mut self, ground: &impl Ground) {
        self.built = false;
        self.entries.clear();
        self.nodes.clear();
        self.trees.clear();
        ground.survey(&mut |keys, places| {
            let is_held = |entry: &Entry| {
                self.members.get(entry.key as usize).is_some_and(|member| member.generation != 0)
            };
            let all = keys.iter().zip(places).map(|(&key, &place)| Entry::new(key, place));
            self.entries.extend(all.filter(is_held));
        });
        self.plant(0);
        self.stride = tree::typical_leaf_width(&self.nodes) / 4.0;
        (self.drift, self.leash, self.moves_since_leash) = (0.0, 0.0, 0);
        (self.waste, self.built) = (AtomicUsize::new(0), true);
        self.begin_round();
    }

    fn plant(&mut self, first: usize) {
        self.first_loose = self.entries.len();
        if first < self.entries.len() {
            self.trees.push((self.nodes.len(), first));
            tree::build(&mut self.nodes, &mut self.members, &mut self.entries[first..], first);
        }
    }

    /// The most entries to keep. With more strays than that, the next search starts afresh.
    fn room(&self) -> usize {
        self.population + self.population / TREE_RATIO + MOST_LOOSE
    }

    fn add_stray(&mut self, key: u32, place: Place) {
        self.built &= self.entries.len() < self.room();
        if self.built {
            self.members[key as usize].slot = self.entries.len() as u32;
            self.entries.push(Entry::new(key, place));
        }
    }

    fn strike_out(&mut self, key: u32) {
        if let Some(slot) = self.slot(key) {
            self.entries[slot].key = Entry::STRUCK_OUT;
        }
    }

    fn member(&self, entity: Entity) -> Option<&Member> {
        let member = self.members.get(entity.id() as usize)?;
        (member.entity(entity.id()) == Some(entity)).then_some(member)
    }

    #[inline]
    fn slot(&self, key: u32) -> Option<usize> {
        let slot = self.members.get(key as usize).filter(|_| self.built)?.slot as usize;
        (self.entries.get(slot)?.key == key).then_some(slot)
    }
}

/// Grows by an eighth, because doubling could leave half of the index's memory unused.
fn reserve<T>(list: &mut Vec<T>, capacity: usize) {
    if list.capacity() < capacity {
        list.reserve_exact(capacity + capacity / 8 - list.len());
    }
}
