//! An effect's `let` values, put in an order in which each reads only those before it.

use std::collections::HashSet;

use super::Compiler;
use super::formulas::Context;
use super::graph::{self, Edge};
use super::lookup::entries;
use super::problem::At;
use crate::catalog::Let;
use crate::definitions::Value;
use crate::formula::Formula;
use crate::limits;

/// The names of `lets`, for a [`Context`].
pub(super) fn names(lets: &[Let]) -> Vec<&str> {
    lets.iter().map(|it| it.name.as_str()).collect()
}

impl<'d> Compiler<'d> {
    pub(super) fn lets(
        &mut self,
        authored: &'d [(String, Value)],
        outer: &[&str],
        at: At<'d>,
    ) -> Vec<Let> {
        self.at_most(authored.len(), limits::LETS, "`let` values", at);
        let mut seen = HashSet::new();
        // Those past the limit are kept, within reason, so that their uses are not errors as well.
        let lets: Vec<_> = entries(authored, at)
            .take(u8::MAX.into())
            .filter(|&(name, _, at)| {
                self.check_name("`let`", name, at.name()).is_some()
                    && self.once(&mut seen, name, at.name()).is_some()
            })
            .collect();
        let problems_before = self.problems.len();
        let as_written = self.lets_in_order(&lets, outer);
        let reads: Vec<_> = as_written.iter().map(|it| locals_read(&it.formula)).collect();
        let sorted = graph::sort(&reads);
        for cycle in &sorted.cycles {
            let nodes = graph::nodes(cycle);
            let names: Vec<&str> = nodes.iter().map(|&node| lets[node].0).collect();
            let message =
                format!("`let` values depend on each other in a cycle: {}", graph::spell(&names));
            self.error(lets[nodes[0]].2, message);
        }
        if !sorted.cycles.is_empty() || sorted.order.is_sorted() {
            return as_written;
        }
        // Reading them again renumbers their references, and finds the same problems again.
        self.problems.truncate(problems_before);
        let reordered: Vec<_> = sorted.order.iter().map(|&index| lets[index]).collect();
        self.lets_in_order(&reordered, outer)
    }

    fn lets_in_order(&mut self, lets: &[(&str, &Value, At<'d>)], outer: &[&str]) -> Vec<Let> {
        let locals: Vec<&str> = lets.iter().map(|it| it.0).collect();
        let context = Context { locals: &locals, outer, ..Context::ACTION };
        let compile = |&(name, value, at): &(&str, &Value, At<'d>)| Let {
            name: name.to_owned(),
            formula: self.formula(value, context, at),
        };
        lets.iter().map(compile).collect()
    }
}

fn locals_read(formula: &Formula) -> Vec<Edge<()>> {
    let mut edges = Vec::new();
    formula.walk(&mut |part| match part {
        Formula::Local(index) if *part != super::simplify::INVALID => {
            edges.push(Edge { on: (*index).into(), why: () });
        }
        _ => {}
    });
    edges
}
