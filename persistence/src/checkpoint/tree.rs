//! Checkpoints as a tree of differences, with the replica at its root.
//!
//! Each node but the root holds what turns its parent's state into its own. A new checkpoint becomes
//! the root, and a rewind turns the edges on its way round, so no checkpoint is ever invalidated.

use std::sync::Arc;

use super::per_entity::HostComponents;
use super::replica::{Changes, LiveWorld, Replica, WorldCopy};

/// How many dropped checkpoints may stay on the way to held ones, and how many are kept for their
/// buffers. Rollback drops the far side of those within a few frames, and merging them would be waste.
const SLACK: usize = 16;

/// How many nodes a checkpoint looks at on average, for those that have been dropped.
const SWEPT: u64 = 64;

struct Node<S> {
    /// Shared with the checkpoint's handles. It is held while there are any.
    moment: Arc<S>,

    /// How many checkpoints came before it.
    serial: u64,
    /// `None` for the root, and for a node that is out of use.
    edge: Option<(usize, Changes)>,
    children: usize,
}

impl<S> Node<S> {
    fn is_held(&self) -> bool {
        Arc::strong_count(&self.moment) > 1
    }

    fn parent(&self) -> Option<usize> {
        self.edge.as_ref().map(|(parent, _)| *parent)
    }

    /// Whether it is no more than a stretch of the way to its one child.
    fn is_passage(&self) -> bool {
        self.edge.is_some() && self.children == 1 && !self.is_held()
    }
}

pub(super) struct Tree<S> {
    pub replica: Replica,
    nodes: Vec<Node<S>>,
    root: Option<usize>,
    unused: Vec<usize>,
    spare: Vec<Changes>,
    path: Vec<usize>,
    pub taken: u64,
    next_sweep: u64,
}

impl<S: Default> Tree<S> {
    pub fn new(components: &HostComponents) -> Self {
        let (nodes, unused, spare, path) = Default::default();
        Self {
            replica: Replica::new(components),
            nodes,
            root: None,
            unused,
            spare,
            path,
            taken: 0,
            next_sweep: 0,
        }
    }

    /// Adds the present as the root. `fill` overwrites a moment that may have been used before.
    pub fn record(
        &mut self,
        live: &mut LiveWorld<'_>,
        fill: impl FnOnce(&mut S),
    ) -> (usize, Arc<S>) {
        // Both look at every node, so with many they wait until that is little for each checkpoint.
        if self.taken >= self.next_sweep {
            self.next_sweep = self.taken + self.nodes.len() as u64 / SWEPT;
            self.prune();
            self.shorten();
        }
        let index = self.unused.pop().unwrap_or_else(|| {
            self.nodes.push(Node { moment: Arc::default(), serial: 0, edge: None, children: 0 });
            self.nodes.len() - 1
        });
        let mut undo = self.spare.pop().unwrap_or_else(|| self.replica.new_changes());
        self.replica.record(live, &mut undo);
        let node = &mut self.nodes[index];
        fill(Arc::get_mut(&mut node.moment).expect("an unused node has no handles"));

        (node.serial, node.children) = (self.taken, usize::from(self.root.is_some()));
        self.taken += 1;
        if let Some(old_root) = self.root.replace(index) {
            self.nodes[old_root].edge = Some((index, undo));
        }
        (index, self.nodes[index].moment.clone())
    }

    /// Makes a node the root, and so the replica its state.
    pub fn travel(&mut self, live: &mut LiveWorld<'_>, target: usize) {
        let mut path = std::mem::take(&mut self.path);
        path.extend(self.ancestry(target));
        for index in path.drain(..).rev() {
            let Some((parent, mut changes)) = self.nodes[index].edge.take() else { continue };
            self.replica.exchange(live, &mut changes);
            self.nodes[parent].edge = Some((index, changes));
            self.nodes[parent].children -= 1;
            self.nodes[index].children += 1;
        }
        (self.root, self.path) = (Some(target), path);
    }

    pub fn copy(&self, target: usize) -> WorldCopy {
        let edges = self.ancestry(target).filter_map(|index| self.nodes[index].edge.as_ref());
        let mut changes: Vec<_> = edges.map(|(_, changes)| changes).collect();
        changes.reverse();
        self.replica.copy_after(&changes)
    }

    pub fn oldest_held(&self) -> Option<u64> {
        self.nodes.iter().filter(|node| node.is_held()).map(|node| node.serial).min()
    }

    fn ancestry(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |index| self.nodes[*index].parent())
    }

    /// Retires the nodes that lead to nothing that is held.
    fn prune(&mut self) {
        for mut index in 0..self.nodes.len() {
            while self.nodes[index].children == 0 && !self.nodes[index].is_held() {
                let Some((parent, changes)) = self.nodes[index].edge.take() else { break };
                self.retire(index, changes);
                self.nodes[parent].children -= 1;
                index = parent;
            }
        }
    }

    /// Merges passages into their children, so that one old checkpoint does not keep every later one.
    fn shorten(&mut self) {
        let mut passages = self.nodes.iter().filter(|node| node.is_passage()).count();
        for index in 0..self.nodes.len() {
            while passages > SLACK && !self.nodes[index].is_passage() {
                let parent = self.nodes[index].parent();
                let Some(passage) = parent.filter(|parent| self.nodes[*parent].is_passage()) else {
                    break;
                };
                let (beyond, mut first) = self.nodes[passage].edge.take().expect("it is a passage");
                let (parent, changes) = self.nodes[index].edge.as_mut().expect("it has a parent");
                changes.absorb(&mut first);
                *parent = beyond;
                self.retire(passage, first);
                passages -= 1;
            }
        }
    }

    fn retire(&mut self, index: usize, mut changes: Changes) {
        if self.spare.len() < SLACK {
            changes.clear();
            self.spare.push(changes);
        }
        let node = &mut self.nodes[index];
        node.children = 0;
        if self.unused.len() >= SLACK {
            node.moment = Arc::default();
        }
        self.unused.push(index);
    }
}
