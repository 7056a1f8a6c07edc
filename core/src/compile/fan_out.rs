//! How far `then`, `times` and areas can multiply one application.

use super::Compiler;
use super::graph::{self, Edge};
use super::problem::At;
use crate::catalog::{Area, Entry};
use crate::formula::Formula;
use crate::{EffectId, Id, limits};

/// Entries that are applied in one transaction: each effect, and how often at most.
pub(super) struct List<'d> {
    effects: Vec<(EffectId, f64)>,
    at: At<'d>,
}

fn most_recipients(area: Option<&Area>) -> f64 {
    area.map_or(1.0, |it| it.max_targets.constant().unwrap_or(limits::RECIPIENTS as f64))
}

fn most_applications(entry: &Entry) -> f64 {
    let times = |it: &Formula| it.constant().map_or(u8::MAX.into(), f64::floor);
    entry.times.as_ref().map_or(1.0, times) * most_recipients(entry.area.as_ref())
}

impl<'d> List<'d> {
    pub fn of(entries: &[Entry], area: Option<&Area>, at: At<'d>) -> Self {
        let most = |it: &Entry| (it.effect, most_applications(it) * most_recipients(area));
        Self { effects: entries.iter().map(most).collect(), at }
    }
}

impl<'d> Compiler<'d> {
    pub(super) fn check_fan_out(&mut self) {
        let (mut lists, mut edges) = (Vec::new(), Vec::new());
        for effect in &self.catalog.effects {
            let at = self.authored(effect.id, &self.definitions.effect.0).1;
            let then = &self.catalog[effect.then()];
            edges.push(
                then.iter().map(|it| Edge { on: it.effect.index(), why: () }).collect::<Vec<_>>(),
            );
            lists.push(List::of(then, None, at.key("then")));
            let pulse = effect.persistent().and_then(|it| it.pulse.as_ref());
            self.lists
                .extend(pulse.map(|it| List::of(&self.catalog[it.then], None, at.key("pulse"))));
        }
        let sorted = graph::sort(&edges);
        let mut is_in_cycle = vec![false; lists.len()];
        for nodes in sorted.cycles.iter().map(|cycle| graph::nodes(cycle)) {
            nodes.iter().for_each(|it| is_in_cycle[*it] = true);
            let names: Vec<_> =
                nodes.iter().map(|it| self.catalog.names_of::<EffectId>().name(*it)).collect();
            let remedy = "use `times` to repeat an effect, or a trigger";
            let message =
                format!("`then` goes round in a cycle: {}; {remedy}", graph::spell(&names));
            self.error(lists[nodes[0]].at.name(), message);
        }
        // One that is too large counts as nothing, so that those above it are not errors as well.
        let (mut sizes, mut depths) = (vec![0.0; lists.len()], vec![0; lists.len()]);
        for effect in sorted.order.into_iter().filter(|it| !is_in_cycle[*it]) {
            sizes[effect] = 1.0 + self.size_of(&lists[effect], &sizes);
            depths[effect] = edges[effect].iter().map(|it| depths[it.on] + 1).max().unwrap_or(0);
            if depths[effect] == limits::THEN_DEPTH + 1 {
                let rule = format!("`then` may nest at most {} effects deep", limits::THEN_DEPTH);
                self.error(lists[effect].at.name(), format!("{rule}; list them side by side"));
            }
        }
        for list in std::mem::take(&mut self.lists) {
            self.size_of(&list, &sizes);
        }
    }

    fn size_of(&mut self, list: &List<'d>, sizes: &[f64]) -> f64 {
        let size = list.effects.iter().map(|(effect, most)| most * sizes[effect.index()]).sum();
        if size <= f64::from(limits::APPLICATIONS) {
            return size;
        }
        let found = format!(
            "this could apply {size} effects at once, but the limit is {}",
            limits::APPLICATIONS
        );
        let remedy = "give its areas a constant `max_targets`, or its entries a constant `times`";
        self.error(list.at.name(), format!("{found}; {remedy}"));
        0.0
    }
}
