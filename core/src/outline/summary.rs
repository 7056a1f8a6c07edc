//! Writes one line about an ability, or a formula.

use std::collections::HashMap;
use std::sync::Arc;

use crate::catalog::{Ability, Area, EffectLists, EntryId, Figure, Listed, Recipient};
use crate::compile::simplify::is_test;
use crate::formula::{Binary, Comparison, Curve, Fact, Formula, Input, Unary};
use crate::{Affects, Catalog, CurveId};

pub struct Summaries<'c> {
    catalog: &'c Catalog,
    /// A compiled formula holds its curve, not the curve's id.
    curves: HashMap<*const Curve, CurveId>,
    /// The names of a formula's own `let` values, and of those of the persistent effect around it.
    lets: [Vec<&'c str>; 2],
}

/// How tightly a written formula holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Logic,
    Comparison,
    Sum,
    Product,
    Whole,
}

impl<'c> Summaries<'c> {
    pub fn new(catalog: &'c Catalog) -> Self {
        Self {
            catalog,
            curves: catalog.curves.iter().map(Arc::as_ptr).zip(catalog.ids()).collect(),
            lets: Default::default(),
        }
    }

    pub fn with_lets(self, lets: [Vec<&'c str>; 2]) -> Self {
        Self { lets, ..self }
    }

    pub fn text(&self, formula: &Formula) -> String {
        self.formula(formula).0
    }

    fn let_name(&self, list: usize, index: u8) -> String {
        self.lets[list]
            .get(usize::from(index))
            .map_or_else(|| format!("let {index}"), |it| (*it).to_owned())
    }

    pub fn of(&self, ability: &Ability) -> String {
        let costs = ability.costs.iter().map(|cost| {
            format!("{} {}", self.amount(&cost.amount), self.catalog.name(cost.attribute))
        });
        let parts = (list("costs", costs).into_iter())
            .chain(self.timing(ability))
            .chain(self.reach(ability))
            .chain(self.effects("", &ability.effects))
            .chain(ability.channel.iter().flat_map(|it| self.effects("each pulse ", &it.effects)));
        parts.collect::<Vec<_>>().join("; ")
    }

    fn timing(&self, ability: &Ability) -> impl Iterator<Item = String> {
        let seconds = |formula| format!("{} s", self.amount(formula));
        let unit =
            self.catalog.clock_name(ability.clock).map_or("s".to_owned(), |it| format!("× {it}"));
        let on_its_clock = |formula| format!("{} {unit}", self.amount(formula));
        let parts = [
            (ability.cast.is_none() && ability.channel.is_none()).then(|| "instant".to_owned()),
            ability.toggle.then(|| "toggle".to_owned()),
            ability.cast.as_ref().map(|cast| match &ability.hold {
                Some(least) => format!("held for {} to {}", self.amount(least), seconds(cast)),
                None => format!("cast {}", seconds(cast)),
            }),
            ability.channel.as_ref().map(|it| {
                format!("channel {}, pulsing every {}", seconds(&it.duration), seconds(&it.period))
            }),
            ability
                .cooldown
                .as_ref()
                .map(|cooldown| format!("cooldown {}", on_its_clock(cooldown))),
            ability
                .group
                .as_ref()
                .map(|it| format!("group {} {}", self.catalog.name(it.id), seconds(&it.cooldown))),
            ability.charges.as_ref().map(|it| {
                format!("charges {}, {} each", self.amount(&it.max), on_its_clock(&it.recovery))
            }),
        ];
        parts.into_iter().flatten()
    }

    fn effects(&self, when: &str, lists: &EffectLists) -> impl Iterator<Item = String> + use<> {
        let name = |it: &Listed| {
            let optional = it.optional.then(|| "optional".to_owned());
            let notes: Vec<_> = optional
                .into_iter()
                .chain(it.entry.into_iter().flat_map(|id| self.entry(id)))
                .collect();
            let name = self.catalog.name(it.effect);
            if notes.is_empty() {
                name.to_owned()
            } else {
                format!("{name} ({})", notes.join(", "))
            }
        };
        let on_self = list(&format!("{when}on self:"), lists.on_self.iter().map(name));
        on_self
            .into_iter()
            .chain(list(&format!("{when}on target:"), lists.on_target.iter().map(name)))
    }

    fn entry(&self, id: EntryId) -> impl Iterator<Item = String> {
        let it = &self.catalog[id];
        let parts = [
            it.when.as_ref().map(|when| format!("when {}", self.formula(when).0)),
            it.times.as_ref().map(|times| format!("{} times", self.amount(times))),
            it.stacks.as_ref().map(|stacks| format!("{} stacks", self.amount(stacks))),
            (it.to != Recipient::Target).then(|| format!("to the {}", lower_case(it.to))),
            it.area.as_ref().map(|area| self.area(area)),
        ];
        parts.into_iter().flatten()
    }

    fn area(&self, area: &Area) -> String {
        let mut text = format!(
            "up to {} within {}",
            self.amount(&area.max_targets),
            self.amount(&area.radius)
        );
        match area.figure {
            Figure::Ball => {}
            Figure::Cone(angle) => text += &format!(" in a cone of {angle}°"),
            Figure::Line(width) => text += &format!(" in a line {width} wide"),
            Figure::Chain { .. } => text += " of the last",
        }
        text.extend(area.when.as_ref().map(|it| format!(" where {}", self.formula(it).0)));
        text.extend(area.order.as_ref().map(|it| format!(" by lowest {}", self.amount(it))));
        text
    }

    fn reach(&self, ability: &Ability) -> impl Iterator<Item = String> {
        let parts = [
            ability.range.as_ref().map(|range| format!("range {}", self.amount(range))),
            ability.area.as_ref().map(|area| self.area(area)),
            (ability.affects != Affects::Any)
                .then(|| format!("{} only", lower_case(ability.affects))),
            ability.payload.as_ref().map(|_| "delivered by the host".to_owned()),
        ];
        parts.into_iter().flatten()
    }

    fn amount(&self, formula: &Formula) -> String {
        self.at_least(Binding::Whole, formula)
    }

    fn at_least(&self, needed: Binding, formula: &Formula) -> String {
        let (text, binding) = self.formula(formula);
        if binding < needed { format!("({text})") } else { text }
    }

    fn formula(&self, formula: &Formula) -> (String, Binding) {
        let call = |name: &str, arguments: &[Formula]| {
            let arguments: Vec<String> = arguments.iter().map(|it| self.formula(it).0).collect();
            format!("{name}({})", arguments.join(", "))
        };
        let text = match formula {
            Formula::Chain(first, rest) => return self.chain(first, rest),
            Formula::Constant(value) => value.to_string(),
            Formula::Input(input) => self.input(*input),
            Formula::Local(index) => self.let_name(0, *index),
            Formula::Unary(Unary::Negate, x) => format!("-{}", self.amount(x)),
            Formula::Unary(function, x) => call(&lower_case(function), std::slice::from_ref(x)),
            Formula::Curve(curve, x) => {
                let name =
                    self.curves.get(&Arc::as_ptr(curve)).map_or("", |id| self.catalog.name(*id));
                format!("curve({name}, {})", self.formula(x).0)
            }
            Formula::Random(ends) => call("random", &ends[..]),
            Formula::If(parts) => match self.logic(parts) {
                Some(logic) => return logic,
                None => call("if", &parts[..]),
            },
            Formula::Call(it) => {
                call(&it.name, &it.arguments.iter().map(|it| it.1.clone()).collect::<Vec<_>>())
            }
            Formula::Argument(number) => format!("argument {number}"),
        };
        (text, Binding::Whole)
    }

    /// The `and`, `or` or `not` that an `if` stands for, if any.
    fn logic(&self, [test, yes, no]: &[Formula; 3]) -> Option<(String, Binding)> {
        let part = |it| self.at_least(Binding::Comparison, it);
        let text = match (yes.constant(), no.constant()) {
            (Some(1.0), Some(0.0)) if is_test(test) => return Some(self.formula(test)),
            (Some(0.0), Some(1.0)) => format!("not {}", part(test)),
            (Some(1.0), None) if is_test(no) => format!("{} or {}", part(test), part(no)),
            (None, Some(0.0)) if is_test(yes) => format!("{} and {}", part(test), part(yes)),
            _ => return None,
        };
        Some((text, Binding::Logic))
    }

    fn chain(&self, first: &Formula, rest: &[(Binary, Formula)]) -> (String, Binding) {
        let (mut text, mut binding) = self.formula(first);
        // What opens in front of the text, innermost first.
        let mut openings = Vec::new();
        for (operation, operand) in rest {
            let (sign, own, right) = match operation {
                Binary::Add => ("+", Binding::Sum, Binding::Product),
                Binary::Subtract => ("-", Binding::Sum, Binding::Product),
                Binary::Multiply => ("*", Binding::Product, Binding::Whole),
                Binary::Divide => ("/", Binding::Product, Binding::Whole),
                Binary::Compare(comparison) => {
                    (sign(*comparison), Binding::Comparison, Binding::Sum)
                }
                Binary::Min | Binary::Max | Binary::Pow | Binary::Mod => {
                    openings.push(lower_case(operation) + "(");
                    text += &format!(", {})", self.formula(operand).0);
                    binding = Binding::Whole;
                    continue;
                }
            };
            if binding < own || binding == Binding::Comparison {
                openings.push("(".to_owned());
                text.push(')');
            }
            text += &format!(" {sign} {}", self.at_least(right, operand));
            binding = own;
        }
        (openings.into_iter().rev().chain([text]).collect(), binding)
    }

    fn input(&self, input: Input) -> String {
        let catalog = self.catalog;
        match input {
            Input::Attribute(party, id) | Input::Scoped(party, id, _) => {
                format!("{}.{}", lower_case(party), catalog.name(id))
            }
            Input::Has(party, query) => {
                format!("has({}, {})", lower_case(party), catalog.name(query.tag))
            }
            Input::Stacks(party, id) => {
                format!("stacks({}, {})", lower_case(party), catalog.name(id))
            }
            Input::Base(party, id) => format!("base({})", self.input(Input::Attribute(party, id))),
            Input::Casting(party, query) => {
                format!("casting({}, {})", lower_case(party), catalog.name(query.tag))
            }
            Input::Held(party, measure, id, from) => {
                let from = from.map_or(String::new(), |it| format!(", {}", lower_case(it)));
                format!(
                    "{}({}, {}{from})",
                    lower_case(measure),
                    lower_case(party),
                    catalog.name(id)
                )
            }
            Input::Owner(id, _) => format!("owner.{}", catalog.name(id)),
            Input::Summons(party, id) => {
                format!("summons({}, {})", lower_case(party), catalog.name(id))
            }
            Input::Cause(name) => format!("cause.{}", catalog.cause_names[usize::from(name)]),
            Input::Fact(Fact::Distance) => "distance()".to_owned(),
            Input::Fact(Fact::Idle) => "trigger.idle".to_owned(),
            Input::Fact(Fact::Incoming) => "amount".to_owned(),
            Input::Fact(fact) => lower_case(fact).replace("hit", "hit."),
            Input::Parameter(id) => format!("param.{}", catalog.name(id)),
            Input::OuterLet(index) => self.let_name(1, index),
        }
    }
}

fn list(label: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let items: Vec<String> = items.collect();
    (!items.is_empty()).then(|| format!("{label} {}", items.join(", ")))
}

/// The variants that this is used for are named as content spells them.
fn lower_case(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_ascii_lowercase()
}

fn sign(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Less => "<",
        Comparison::AtMost => "<=",
        Comparison::Greater => ">",
        Comparison::AtLeast => ">=",
        Comparison::Equal => "==",
        Comparison::Unequal => "!=",
    }
}
