//! The walk through the trees that answers a query.

use std::ops::Range;

use abilium_core::{Position, StableId};
use arrayvec::ArrayVec;
use hecs::Entity;

use super::forest::Forest;
use super::place::Ground;
use super::query::{Capsule, Found, MARGIN, Query, dot};
use super::tree::{Entry, LARGEST_LEAF, Node};
use crate::Scratch;

/// What a look at the ground costs, in units of rebuilding one entity.
const LOOKUP_COST: usize = 6;

#[cfg(test)]
thread_local!(pub(super) static VISITS: std::cell::Cell<usize> = Default::default());

/// Fills `found`, and returns how much of the work a rebuild would have saved.
pub(super) fn run<const N: usize>(
    forest: &Forest,
    ground: &impl Ground,
    query: Query,
    found: &mut Scratch<Found, N>,
    accept: impl FnMut(Entity) -> bool,
) -> usize {
    let Capsule { start, end, radius } = query.shape;
    let wide = Capsule { start, end, radius: (radius + forest.drift) * (1.0 + MARGIN) };
    let (is_ball, furthest) = (start == end, (start.distance(end) + radius) * (1.0 + MARGIN));
    let last = (if is_ball { radius } else { furthest }, StableId::NOBODY);
    let (candidates, waiting, nodes, waste) = ([0; _], 0, 0, 0);
    let mut walk = Walk {
        forest,
        ground,
        query,
        found,
        accept,
        wide,
        is_ball,
        last,
        candidates,
        waiting,
        nodes,
        waste,
    };
    for (tree, &(root, _)) in forest.trees.iter().enumerate() {
        walk.visit(&forest.nodes[root], walk.rank(&forest.nodes[root]));
        // The same nodes would be visited after a rebuild.
        if tree == 0 && forest.drift == 0.0 {
            walk.nodes = 0;
        }
    }
    let end = forest.entries.len();
    walk.scan(forest.first_loose..end);
    walk.judge();
    walk.waste + walk.nodes + (end - forest.first_loose).div_ceil(8)
}

/// The order of results.
type Rank = (f64, StableId);

struct Walk<'a, G, A, const N: usize> {
    forest: &'a Forest,
    ground: &'a G,
    query: Query,
    found: &'a mut Scratch<Found, N>,
    accept: A,
    /// The shape widened by the drift. It holds the entry of everyone who is in the shape.
    wide: Capsule,
    is_ball: bool,
    /// No result comes after this.
    last: Rank,
    /// Entries near enough to look up: roughly how near in the upper half, the slot in the lower.
    candidates: [u64; 2 * LARGEST_LEAF],
    waiting: usize,
    nodes: usize,
    waste: usize,
}

impl<G: Ground, A: FnMut(Entity) -> bool, const N: usize> Walk<'_, G, A, N> {
    /// How far from the start a result's entry can be.
    #[inline]
    fn reach(&self) -> f64 {
        (self.last.0 + self.forest.drift) * (1.0 + MARGIN)
    }

    /// No entry under `node` comes before this.
    #[inline]
    fn rank(&self, node: &Node) -> Rank {
        let start = self.wide.start.to_array();
        let nearest = [0, 1, 2].map(|i| start[i].max(node.low[i]).min(node.high[i]));
        (self.wide.start.distance(nearest.into()), node.least_id)
    }

    /// Without drift this is exact, so ids settle ties and a heap on one spot is cut short.
    #[inline]
    fn is_too_late(&self, rank: Rank) -> bool {
        if self.forest.drift == 0.0 { rank > self.last } else { rank.0 > self.reach() }
    }

    #[inline]
    fn is_off_axis(&self, point: Position, distance: f64) -> bool {
        !self.is_ball && self.wide.distance_from_axis(point) > self.wide.radius + MARGIN * distance
    }

    #[inline(always)]
    fn visit(&mut self, node: &Node, rank: Rank) {
        #[cfg(test)]
        VISITS.set(VISITS.get() + 1);
        self.nodes += 1;
        if !self.is_too_late(rank) && self.query.teams.admits(node.teams) {
            self.enter(node, rank.0);
        }
    }

    fn enter(&mut self, node: &Node, distance: f64) {
        let mut spans = [[f64::NEG_INFINITY, f64::INFINITY]; 3];
        if !self.is_ball {
            let misses_spot = node.low == node.high && self.is_off_axis(node.low.into(), distance);
            let Some(clipped) = self.wide.clip(node).filter(|_| !misses_spot) else { return };
            spans = clipped;
        }
        let range = node.first as usize..node.first as usize + usize::from(node.count);
        let Some(axis) = node.axis.map(usize::from) else { return self.scan(range) };
        let (slabs, [from, to]) = (&self.forest.nodes[range], spans[axis]);
        let start = f64::from(self.wide.start.to_array()[axis]);
        let offset = |corner: &[f32; 3]| f64::from(corner[axis]) - start;
        // Slabs are mostly of one width, so a guess misses the cache less than bisecting would.
        let (nearest, low) = (from.max(to.min(0.0)), offset(&node.low));
        let guess = (nearest - low) / (offset(&node.high) - low) * slabs.len() as f64;
        let mut middle = (guess as usize).clamp(1, slabs.len() - 1);
        while middle > 1 && offset(&slabs[middle - 1].low) > nearest {
            middle -= 1;
        }
        while middle < slabs.len() - 1 && offset(&slabs[middle].high) < nearest {
            middle += 1;
        }
        // Works outwards, always on the side that ranks first.
        let (mut down, mut up) = (slabs[..middle].iter().rev(), slabs[middle..].iter());
        let [mut below, mut above] = [down.next(), up.next()].map(|slab| self.ranked(slab));
        loop {
            let (from, to) = (from.max(-self.reach()), to.min(self.reach()));
            below = below.filter(|(_, slab)| offset(&slab.high) >= from);
            above = above.filter(|(_, slab)| offset(&slab.low) <= to);
            let next = if below.is_some_and(|a| above.is_none_or(|b| a.0 <= b.0)) {
                std::mem::replace(&mut below, self.ranked(down.next()))
            } else {
                std::mem::replace(&mut above, self.ranked(up.next()))
            };
            let Some((rank, slab)) = next else { return };
            self.visit(slab, rank);
        }
    }

    #[inline(always)]
    fn ranked<'n>(&self, node: Option<&'n Node>) -> Option<(Rank, &'n Node)> {
        node.map(|node| (self.rank(node), node))
    }

    fn scan(&mut self, slots: Range<usize>) {
        // Sifts without branching, because which entries pass is unpredictable.
        let (reach, mut count) = (self.reach(), self.waiting);
        for (slot, entry) in (slots.start as u64..).zip(&self.forest.entries[slots]) {
            let offset = self.wide.offset(entry.position);
            let squared = dot(offset, offset);
            self.candidates[count] = squared.to_bits() >> 32 << 32 | slot;
            let is_admitted = self.query.teams.admits([entry.team; 2]);
            count += usize::from((squared <= reach * reach) & is_admitted);
        }
        self.waiting = count;
        // They wait to be looked up together, unless they may fill the list and shorten the walk.
        if count > LARGEST_LEAF || (1..=count).contains(&(self.query.limit - self.found.len())) {
            self.judge();
        }
    }

    /// Takes the candidates nearest first, in batches so that their cache misses overlap.
    fn judge(&mut self) {
        let (forest, Query { shape, limit, .. }) = (self.forest, self.query);
        let count = std::mem::take(&mut self.waiting);
        self.candidates[..count].sort_unstable();
        let mut next = 0;
        while next < count {
            let end = count.min(next + (limit - self.found.len()).max(4));
            let mut batch = ArrayVec::<_, { 2 * LARGEST_LEAF }>::new();
            for &candidate in &self.candidates[next..end] {
                let entry = &forest.entries[candidate as u32 as usize];
                let filed = shape.start.distance(entry.position);
                self.waste += usize::from(entry.key == Entry::STRUCK_OUT);
                self.ground.expect(entry.key);
                if filed <= self.reach()
                    && !self.is_off_axis(entry.position, filed)
                    && let Some(member) = forest.members.get(entry.key as usize)
                    && !self.is_too_late((filed, member.id))
                {
                    batch.extend(member.entity(entry.key).map(|entity| (member.id, entity, None)));
                }
            }
            batch.iter_mut().for_each(|(_, entity, now)| *now = self.ground.position(*entity));
            for &(id, entity, now) in &batch {
                let Some(now) = now else { continue };
                let distance = shape.start.distance(now);
                let is_outside = !self.is_ball && shape.distance_from_axis(now) > shape.radius;
                if is_outside || (distance, id) > self.last {
                    self.waste += LOOKUP_COST * usize::from(forest.drift > 0.0);
                } else if (self.accept)(entity) {
                    self.keep(Found { distance, id, entity });
                }
            }
            next = end;
        }
    }

    #[inline]
    fn keep(&mut self, new: Found) {
        self.found.truncate(self.query.limit - 1);
        match self.found.iter().rposition(|old| (old.distance, old.id) < (new.distance, new.id)) {
            Some(before) if before + 1 == self.found.len() => self.found.push(new),
            before => self.found.insert(before.map_or(0, |before| before + 1), new),
        }
        if let Some(last) = self.found.get(self.query.limit - 1) {
            self.last = (last.distance, last.id);
        }
    }
}
