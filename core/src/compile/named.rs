//! The `[formulas]` table. Each is checked once by itself, and read again wherever it is called.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::Compiler;
use super::formulas::{Context, Reach};
use super::graph::{self, Edge};
use super::lookup::{entries, items};
use super::problem::{At, brief};
use super::scanner::{Parsed, SyntaxError, Word, fail};
use super::vocabulary::{FUNCTIONS, Named};
use crate::definitions::NamedFormula;
use crate::definitions::value::Literal;
use crate::{limits, name_key};

#[derive(Default)]
pub(super) struct NamedFormulas {
    positions: HashMap<u64, usize>,
    /// Each with whether it can be read: it and all that it calls have no error.
    list: Vec<(Rc<Named>, bool)>,
    /// What the one that is being checked calls.
    calls: Vec<usize>,
    /// Bytes read for calls, in all.
    copied: usize,
}

impl NamedFormulas {
    /// How the formula of this name is called.
    pub fn usage(&self, name: &str) -> Option<String> {
        let (named, _) = self.list.get(*self.positions.get(&name_key(name))?)?;
        Some(format!("{}({})", named.name, named.arguments.join(", ")))
    }
}

impl<'d> Compiler<'d> {
    pub(super) fn declare_formulas(&mut self) {
        let all = || entries(&self.definitions.formula.0, At::ROOT.key("formulas"));
        let all: Vec<_> = all().collect();
        for (position, &(name, it, at)) in all.iter().enumerate() {
            if *self.named.positions.entry(name_key(name)).or_insert(position) != position {
                self.error(at.name(), format!("formula `{}` is defined twice", brief(name)));
            }
            let named = self.declare_formula(name, it, at);
            self.named.list.push((Rc::new(named), false));
        }
        let (mut edges, mut is_sound) = (Vec::new(), Vec::new());
        for &(_, it, at) in &all {
            let (problems, at) = (self.problems.len(), at.key("value"));
            if let Some((value, at)) = self.required(&it.value, at) {
                let locals: Vec<_> =
                    it.args.iter().take(limits::ENTRIES).map(|it| it.trim()).collect();
                self.formula(
                    value,
                    Context { locals: &locals, ..Context::of(Reach::Unknown, true) },
                    at,
                );
            }
            is_sound.push(!self.problems[problems..].iter().any(|problem| problem.is_error));
            edges.push(
                self.named.calls.drain(..).map(|on| Edge { on, why: at }).collect::<Vec<_>>(),
            );
        }
        let sorted = graph::sort(&edges);
        for cycle in &sorted.cycles {
            let names: Vec<_> = graph::nodes(cycle).into_iter().map(|it| all[it].0).collect();
            self.error(
                cycle[0].why,
                format!("a formula cannot call itself: {}", graph::spell(&names)),
            );
        }
        for position in sorted.order {
            let list = &mut self.named.list;
            list[position].1 = is_sound[position] && edges[position].iter().all(|it| list[it.on].1);
        }
    }

    fn declare_formula(&mut self, name: &str, it: &'d NamedFormula, at: At<'d>) -> Named {
        let is_word = |name: &str| {
            name.starts_with(|it: char| it.is_alphabetic() || it == '_')
                && name.chars().all(|it| it.is_alphanumeric() || it == '_')
        };
        if FUNCTIONS.iter().any(|it| it.eq_ignore_ascii_case(name)) {
            self.error(at.name(), format!("`{name}` is built in; give the formula another name"));
        } else if self.check_name("formula", name, at.name()).is_some() && !is_word(name) {
            self.error(
                at.name(),
                "a formula's name is letters, digits and `_`, and starts with no digit",
            );
        }
        self.at_most(it.args.len(), limits::ENTRIES, "arguments", at.key("args"));
        let mut seen = HashSet::new();
        for (argument, at) in items(&it.args, at.key("args")) {
            self.check_name("argument", argument, at)
                .and_then(|name| self.once(&mut seen, name, at));
        }
        let text = match it.value.as_ref().map(|value| &value.0) {
            Some(Literal::Text(text)) => text.clone(),
            Some(Literal::Integer(number)) => number.to_string(),
            Some(Literal::Float(number)) => format!("{number:e}"),
            Some(Literal::Bool(_)) | None => String::new(),
        };
        let arguments = it.args.iter().map(|it| it.trim().to_owned()).collect();
        Named { name: name.into(), arguments, text }
    }

    /// The formula that is called, unless it cannot be read. `called` counts the caller's bytes.
    pub(super) fn call(
        &mut self,
        name: Word,
        reach: Reach,
        called: &mut usize,
    ) -> Parsed<Option<Rc<Named>>> {
        let Some(&position) = self.named.positions.get(&name_key(name.text)) else {
            let declared = self.named.list.iter().map(|it| &*it.0.name);
            let meant = self.speller.nearest(name.text, FUNCTIONS.into_iter().chain(declared));
            let message = format!("unknown function `{}`", brief(name.text));
            return Err(Box::new(SyntaxError {
                message,
                suggestion: meant.map(str::to_owned),
                bytes: name.bytes,
            }));
        };
        if reach == Reach::Unknown {
            self.named.calls.push(position);
        }
        let (named, true) = &self.named.list[position] else { return Ok(None) };
        // Only the call that passes the pack's limit is an error.
        if self.named.copied > limits::COPIED {
            return Ok(None);
        }
        *called += named.text.len();
        self.named.copied += named.text.len();
        let (most, within) = match () {
            () if *called > limits::CALLED_BYTES => (limits::CALLED_BYTES, "one formula"),
            () if self.named.copied > limits::COPIED => (limits::COPIED, "one pack"),
            () => return Ok(Some(named.clone())),
        };
        let remedy = "work out what repeats in a `let` or a derived attribute";
        fail(
            name.bytes,
            format!("the calls of {within} may come to at most {most} bytes; {remedy}"),
        )
    }
}
