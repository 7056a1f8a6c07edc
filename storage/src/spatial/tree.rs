//! Builds a tree in place. Each node is cut across its longest axis into slabs with tight boxes.

use abilium_core::{Position, StableId, Team};

use super::place::Place;

const SMALLEST_LEAF: usize = 12;
const USUAL_LEAF: usize = 28;
pub(super) const LARGEST_LEAF: usize = 48;
const MOST_SLABS: usize = 256;

/// What is known under a hecs id.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub id: StableId,
    /// The upper half of the handle's bits, or zero if there is nobody.
    pub generation: u32,
    /// Where its entry is, provided that the entry there agrees.
    pub slot: u32,
}

/// An entity as it was when it was filed.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub position: Position,
    pub team: Team,
    /// Its hecs id.
    pub key: u32,
}

impl Entry {
    /// The key of an entry whose entity has gone, or is filed elsewhere.
    pub const STRUCK_OUT: u32 = u32::MAX;

    #[inline]
    pub fn new(key: u32, place: Place) -> Self {
        Self { position: place.position, team: place.team, key }
    }

    pub fn stands_for(&self, place: Place, drift: f64) -> bool {
        self.team == place.team && self.position.distance(place.position) <= drift
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub low: [f32; 3],
    pub high: [f32; 3],
    pub least_id: StableId,
    /// The least and the greatest.
    pub teams: [Team; 2],
    /// Its children in order along `axis`, or its entries if it has no axis.
    pub first: u32,
    pub count: u16,
    pub axis: Option<u8>,
}

impl Node {
    const EMPTY: Self = Self {
        low: [f32::MAX; 3],
        high: [f32::MIN; 3],
        least_id: StableId::NOBODY,
        teams: [Team::from_bits(u32::MAX), Team::from_bits(0)],
        first: 0,
        count: 0,
        axis: None,
    };

    fn include(&mut self, id: StableId, [least, greatest]: [Team; 2]) {
        self.least_id = self.least_id.min(id);
        self.teams = [self.teams[0].min(least), self.teams[1].max(greatest)];
    }

    fn widths(&self) -> [f64; 3] {
        [0, 1, 2].map(|i| f64::from(self.high[i]) - f64::from(self.low[i]))
    }
}

/// Every node but a leaf has at least two children.
pub(super) fn most_nodes(entries: usize) -> usize {
    2 * entries / SMALLEST_LEAF
}

/// About the geometric mean, which outliers do not sway: a float's bits are nearly its logarithm.
pub(super) fn typical_leaf_width(nodes: &[Node]) -> f64 {
    let leaves = nodes.iter().filter(|node| node.axis.is_none() && node.low != node.high);
    let widths = leaves.map(|leaf| leaf.widths().into_iter().fold(0.0, f64::max).to_bits());
    let (sum, count) = widths.fold((0, 0), |(sum, count), bits| (sum + (bits >> 32), count + 1));
    f64::from_bits((sum / count.max(1)) << 32)
}

/// Appends a tree, root first, over `entries`, whose slots begin at `first`.
pub(super) fn build(
    nodes: &mut Vec<Node>,
    members: &mut [Member],
    entries: &mut [Entry],
    first: usize,
) {
    let root = nodes.len();
    nodes.push(Node::EMPTY);
    nodes[root] = grow(nodes, members, entries, first);
}

fn grow(
    nodes: &mut Vec<Node>,
    members: &mut [Member],
    entries: &mut [Entry],
    first: usize,
) -> Node {
    let (mut low, mut high) = (Node::EMPTY.low, Node::EMPTY.high);
    for entry in &*entries {
        // Bare comparisons are single instructions, and `f32::min` is not.
        let point = entry.position.to_array();
        low = [0, 1, 2].map(|i| if low[i] < point[i] { low[i] } else { point[i] });
        high = [0, 1, 2].map(|i| if high[i] > point[i] { high[i] } else { point[i] });
    }
    let mut node = Node { low, high, first: first as u32, ..Node::EMPTY };
    if entries.len() <= LARGEST_LEAF {
        for (slot, entry) in (node.first..).zip(&*entries) {
            let member = &mut members[entry.key as usize];
            member.slot = slot;
            node.include(member.id, [entry.team; 2]);
        }
        return Node { count: entries.len() as u16, ..node };
    }
    let widths = node.widths();
    let axis = (0..3).fold(0, |best, i| if widths[i] > widths[best] { i } else { best });
    let children = nodes.len();
    if !cut_into_slabs(nodes, entries, &node, axis) {
        // Halving bounds the depth whatever the crowd, and orders those on one spot.
        let (middle, along) = (entries.len() / 2, |entry: &Entry| entry.position.to_array()[axis]);
        let rank = |entry: &Entry| (entry.team, members[entry.key as usize].id);
        entries.select_nth_unstable_by(middle, |a, b| {
            along(a).total_cmp(&along(b)).then_with(|| rank(a).cmp(&rank(b)))
        });
        nodes.truncate(children);
        nodes.extend([middle, entries.len()].map(ending_at));
    }
    let (count, mut start) = (nodes.len() - children, 0);
    for child in children..children + count {
        let end = nodes[child].first as usize;
        nodes[child] = grow(nodes, members, &mut entries[start..end], first + start);
        node.include(nodes[child].least_id, nodes[child].teams);
        start = end;
    }
    Node { first: children as u32, count: count as u16, axis: Some(axis as u8), ..node }
}

/// Stands in for a child until it has grown, and notes where its entries end.
fn ending_at(end: usize) -> Node {
    Node { first: end as u32, ..Node::EMPTY }
}

/// Sorts `entries` into slabs and appends a stand-in for each, unless one would get most of them.
fn cut_into_slabs(nodes: &mut Vec<Node>, entries: &mut [Entry], node: &Node, axis: usize) -> bool {
    // As many as make the leaves cubes, squares or lengths of a line, whichever the box allows.
    let (widths, total) = (node.widths(), entries.len());
    let [a, b] = [1, 2].map(|i| widths[axis] / widths[(axis + i) % 3]);
    let leaves = (total / USUAL_LEAF) as f64;
    let ideal = leaves.min((leaves * a.min(b)).sqrt()).min((leaves * a * b).cbrt());
    let slabs = (ideal as usize).clamp(2, MOST_SLABS);
    let (low, scale) = (node.low[axis], (slabs as f64 / widths[axis]) as f32);
    let slab_of = |entry: &Entry| {
        let slab = ((entry.position.to_array()[axis] - low) * scale) as u8;
        usize::from(slab.min((slabs - 1) as u8))
    };
    let (mut heads, mut ends) = ([0_u32; MOST_SLABS], [0_u32; MOST_SLABS]);
    entries.iter().for_each(|entry| ends[slab_of(entry)] += 1);
    let (mut start, mut end) = (0, 0);
    for slab in 0..slabs {
        heads[slab] = end as u32;
        end += ends[slab] as usize;
        ends[slab] = end as u32;
        if end - start > total - total / 4 {
            return false;
        }
        // A thin slab joins its neighbour.
        if end - start >= SMALLEST_LEAF && (end == total || total - end >= SMALLEST_LEAF) {
            nodes.push(ending_at(end));
            start = end;
        }
    }
    // Each swap takes one entry home. Leaving the other for a later pass lets swaps overlap.
    while heads[..slabs] != ends[..slabs] {
        for slab in 0..slabs {
            for slot in heads[slab] as usize..ends[slab] as usize {
                let head = &mut heads[slab_of(&entries[slot])];
                entries.swap(slot, *head as usize);
                *head += 1;
            }
        }
    }
    true
}
