//! Orders effects after those that can pause them, and finds those that could pause themselves.

use std::collections::HashMap;

use super::Compiler;
use super::graph::{self, Edge};
use crate::catalog::{Effect, EffectKind};
use crate::{EffectId, Id};

/// For each node, what it depends on, and the effect whose key says so.
///
/// The nodes are the effects and then the tags. An effect depends on the tags that pause it, and a
/// tag on its children and on the effects that grant it. Rivals share the node of the first of them.
type Graph = Vec<Vec<Edge<Option<EffectId>>>>;

impl Compiler<'_> {
    pub(super) fn order_pausing(&mut self) {
        let nodes = self.effect_nodes();
        let edges = self.pausing_graph(&nodes);
        let sorted = graph::sort(&edges);
        for cycle in &sorted.cycles {
            self.report_pausing(cycle);
        }
        // For a tag, the least depth of an effect that it pauses.
        let mut depths = vec![0_u16; edges.len()];
        for &node in &sorted.order {
            let depth =
                |edge: &Edge<_>| depths[edge.on].saturating_add((edge.on < nodes.len()).into());
            depths[node] = edges[node].iter().map(depth).max().unwrap_or(0);
        }
        for (effect, node) in self.catalog.effects.iter_mut().zip(nodes) {
            if let EffectKind::Persistent(effect) = &mut effect.kind {
                effect.pause_depth = depths[node];
            }
        }
    }

    fn effect_nodes(&self) -> Vec<usize> {
        let mut first_rivals = HashMap::new();
        let node = |effect: &Effect| match effect.persistent().and_then(|it| it.exclusive.as_ref())
        {
            Some(exclusive) => *first_rivals.entry(exclusive.group).or_insert(effect.id.index()),
            None => effect.id.index(),
        };
        self.catalog.effects.iter().map(node).collect()
    }

    fn pausing_graph(&self, nodes: &[usize]) -> Graph {
        let (tags, first_tag) = (&self.catalog.tags, nodes.len());
        let mut edges: Graph = vec![Vec::new(); first_tag + tags.len()];
        for (parent, query) in tags.iter().enumerate() {
            let mut child = parent + 1;
            while child <= query.last.into() {
                edges[first_tag + parent].push(Edge { on: first_tag + child, why: None });
                child = usize::from(tags[child].last) + 1;
            }
        }
        for effect in self.catalog.effects.iter().filter_map(Effect::persistent) {
            let (node, why) = (nodes[effect.id.index()], Some(effect.id));
            let pausing = effect.paused_by.iter().map(|query| first_tag + query.tag.index());
            edges[node].extend(pausing.map(|on| Edge { on, why }));
            for tag in &effect.grant_tags {
                edges[first_tag + tag.index()].push(Edge { on: node, why });
            }
        }
        edges
    }

    fn report_pausing(&mut self, cycle: &[&Edge<Option<EffectId>>]) {
        let first_tag = self.catalog.effects.len();
        let Some(paused) = cycle.iter().find_map(|edge| edge.why.filter(|_| edge.on >= first_tag))
        else {
            return;
        };
        let mut chain: Vec<EffectId> = cycle.iter().rev().filter_map(|edge| edge.why).collect();
        chain.dedup();
        if chain.len() > 1 && chain.first() == chain.last() {
            chain.pop();
        }
        let start = chain.iter().position(|&id| id == paused).unwrap_or(0);
        chain.rotate_left(start);
        let names: Vec<&str> = chain.iter().map(|&id| self.catalog.name(id)).collect();
        let message = format!(
            "`{}` could pause itself, through granted tags or exclusive rivals: {}",
            self.catalog.name(paused),
            graph::spell(&names)
        );
        let at = self.authored(paused, &self.definitions.effect.0).1;
        self.error(at.key("paused_by").name(), message);
    }
}
