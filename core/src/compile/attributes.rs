//! Curves, attributes, death and damage types.

use std::collections::HashSet;
use std::sync::Arc;

use super::Compiler;
use super::formulas::{Context, Reach};
use super::graph::{self, Edge};
use super::inputs::Inputs;
use super::lookup::items;
use super::problem::At;
use super::simplify::INVALID;
use crate::catalog::{Attribute, Bound, DamageType, Death, Domain, Fragments, Slot};
use crate::definitions::value::Literal;
use crate::definitions::{self, Keeps, Value};
use crate::formula::{Curve, Formula, Input};
use crate::{AttributeId, CurveId, DamageTypeId, Id, Subject, limits};

impl<'d> Compiler<'d> {
    pub(super) fn compile_curves(&mut self) {
        self.catalog.curves = self.each(&self.definitions.curve.0, Self::curve);
    }

    fn curve(&mut self, _: CurveId, curve: &'d definitions::Curve, at: At<'d>) -> Arc<Curve> {
        let mut points: Vec<(f64, f64)> = Vec::new();
        for (&(x, y), at) in items(&curve.points, at.key("points")) {
            match points.last() {
                _ if !(x.is_finite() && y.is_finite()) => {
                    self.error(at, "a curve's points must be finite");
                }
                Some((before, _)) if x <= *before => {
                    self.error(at, format!("a curve's x must rise, but {x} follows {before}"));
                }
                _ => points.push((x, y)),
            }
        }
        if curve.points.is_empty() {
            self.error(at.key("points"), "a curve needs at least one point");
        }
        if points.is_empty() {
            points.push((0.0, 1.0));
        }
        Arc::new(Curve { points: points.into(), is_stepped: curve.step == Some(true) })
    }

    pub(super) fn compile_attributes(&mut self) {
        let authored = &self.definitions.attribute.0;
        self.attribute_reads = vec![Vec::new(); self.catalog.ids::<AttributeId>().len()];
        self.catalog.attributes = self.each(authored, Self::attribute);
    }

    fn attribute(
        &mut self,
        id: AttributeId,
        it: &'d definitions::Attribute,
        at: At<'d>,
    ) -> Attribute {
        let min = self.bound(id, &it.min, f64::NEG_INFINITY, at.key("min"));
        let max = self.bound(id, &it.max, f64::INFINITY, at.key("max"));
        if let (Bound::Fixed(min), Bound::Fixed(max)) = (min, max)
            && min > max
        {
            self.warn(at.key("max"), format!("`max` is below `min`, so the value is always {min}"));
        }
        let formula = it.formula.as_ref().map(|formula| {
            let formula = self.formula(formula, Context::OWN, at.key("formula"));
            self.follows(id, &formula, at.key("formula"));
            formula
        });
        let keeps_share = it.keeps == Some(Keeps::Share);
        self.forbid(
            [("keeps", keeps_share && matches!(max, Bound::Fixed(_)))],
            "needs a `max` that names an attribute",
            at,
        );
        self.forbid(
            [("keeps", keeps_share && formula.is_some())],
            "has no base to scale: `formula` gives that",
            at,
        );
        Attribute {
            id,
            keeps_share,
            domain: it.domain.unwrap_or_default(),
            slot: Slot::NOWHERE,
            default: self.constant_or(&it.default, 0.0, at.key("default")),
            min,
            max,
            formula,
            rank: 0,
            dependents: Vec::new(),
            is_base_followed: false,
            is_scoped: false,
        }
    }

    fn bound(&mut self, id: AttributeId, value: &Option<Value>, none: f64, at: At<'d>) -> Bound {
        let Some(value) = value else { return Bound::Fixed(none) };
        let formula = match &value.0 {
            // A whole name needs no quotes, whatever characters it holds.
            Literal::Text(name) if self.catalog.find::<AttributeId>(name.trim()).is_some() => self
                .find(name, at)
                .map_or(INVALID, |other| Formula::Input(Input::Attribute(Subject::Target, other))),
            Literal::Text(text) if text.trim().parse() == Ok(none) => Formula::Constant(none),
            Literal::Float(number) if *number == none => Formula::Constant(none),
            _ => self.formula(value, Context::OWN, at),
        };
        match formula {
            Formula::Constant(number) => return Bound::Fixed(number),
            Formula::Input(Input::Attribute(_, other)) => {
                self.follows(id, &formula, at);
                return Bound::Attribute(other);
            }
            _ if formula == INVALID => {}
            _ => {
                let rule =
                    "a bound is a number or an attribute; put a formula in a derived attribute";
                self.error(at, rule);
            }
        }
        Bound::Attribute(id)
    }

    /// Notes that an attribute changes whenever those of its entity that `formula` reads do.
    pub(super) fn follows(&mut self, id: AttributeId, formula: &Formula, at: At<'d>) {
        for input in Inputs::of([formula]).list {
            if let Input::Base(Subject::Target, read) = input {
                self.followed_bases.push(read);
            }
            if let Input::Attribute(Subject::Target, read) | Input::Base(Subject::Target, read) =
                input
            {
                self.attribute_reads[id.index()].push(Edge { on: read.index(), why: at });
            }
        }
    }

    pub(super) fn rank_attributes(&mut self) {
        self.followed_bases
            .iter()
            .for_each(|id| self.catalog.attributes[id.index()].is_base_followed = true);
        let reads = std::mem::take(&mut self.attribute_reads);
        let sorted = graph::sort(&reads);
        for cycle in &sorted.cycles {
            let names = self.catalog.names_of::<AttributeId>();
            let names: Vec<&str> =
                graph::nodes(cycle).into_iter().map(|it| names.name(it)).collect();
            let message =
                format!("attributes depend on each other in a cycle: {}", graph::spell(&names));
            self.error(cycle[0].why, message);
        }
        for (&index, rank) in sorted.order.iter().zip(0..u16::MAX) {
            self.catalog.attributes[index].rank = rank;
            self.catalog.attributes_by_rank.push(self.catalog.attributes[index].id);
            for read in &reads[index] {
                let dependents = &mut self.catalog.attributes[read.on].dependents;
                if dependents.last() != Some(&rank) {
                    dependents.push(rank);
                }
            }
        }
    }

    /// Puts the attributes that a hit reads first, then those that timed work and costs write, then
    /// those that effects read. A domain that some template leaves out follows all the others, so
    /// that such entities are small.
    pub(super) fn assign_slots(&mut self) {
        let catalog = &self.catalog;
        let attribute = |input: &Input| input.attribute();
        let taken = Inputs::of(catalog.damage_types.iter().flat_map(|it| &it.taken));
        let regenerated = catalog.templates.iter().flat_map(|it| &it.regen).map(|it| it.attribute);
        let upkeep =
            catalog.effects.iter().filter_map(|it| it.persistent()).flat_map(|it| &it.upkeep);
        let costs = catalog.abilities.iter().flat_map(|it| &it.costs).chain(upkeep);
        let with_bounds = |id: AttributeId| {
            let bounds = [catalog[id].min, catalog[id].max].into_iter();
            let bounds =
                bounds.filter_map(|it| if let Bound::Attribute(id) = it { Some(id) } else { None });
            std::iter::once(id).chain(bounds)
        };
        let order = (catalog.death.iter().map(|death| death.health))
            .chain(taken.reading(Subject::Target).filter_map(|input| attribute(&input)))
            .chain(catalog.damage_types.iter().flat_map(|it| it.absorbed_by.iter().copied()))
            .chain(regenerated)
            .chain(costs.map(|cost| cost.attribute))
            .flat_map(with_bounds)
            .chain(catalog.effects.iter().flat_map(|it| &it.source_inputs).filter_map(attribute))
            .chain(catalog.ids());
        let mut order = super::lookup::distinct(order.collect());
        let all =
            |has: fn(&Fragments) -> bool| catalog.templates.iter().all(|it| has(&it.fragments));
        let is_common = [true, all(|it| it.combat), all(|it| it.support)];
        order.sort_by_key(|id| Some(catalog[*id].domain).filter(|it| !is_common[*it as usize]));
        for (id, slot) in order.into_iter().zip(0..u16::MAX) {
            self.catalog.attributes[id.index()].slot = Slot(slot);
        }
    }

    pub(super) fn compile_death(&mut self) {
        let Some(death) = &self.definitions.death else { return };
        let at = At::ROOT.key("death");
        let tag = self.find_optional(&death.tag, at.key("tag"));
        let Some((name, at)) = self.required(&death.health, at.key("health")) else { return };
        let Some(health) = self.writable(name, at) else { return };
        if self.catalog[health].domain != Domain::Vital {
            self.error(at, format!("the health attribute `{name}` must be in the vital domain"));
        }
        if self.catalog[health].min == Bound::Fixed(f64::NEG_INFINITY) {
            self.error(at, format!("the health attribute `{name}` needs a `min` to die at"));
        }
        self.catalog.death = Some(Death { health, tag });
    }

    pub(super) fn is_health(&self, id: AttributeId) -> bool {
        self.catalog.death.is_some_and(|death| death.health == id)
    }

    pub(super) fn compile_damage_types(&mut self) {
        self.catalog.damage_types = self.each(&self.definitions.damage_type.0, Self::damage_type);
    }

    fn damage_type(
        &mut self,
        id: DamageTypeId,
        it: &'d definitions::DamageType,
        at: At<'d>,
    ) -> DamageType {
        let context = Context { locals: &["amount"], ..Context::of(Reach::Parties, true) };
        let taken = it.taken.as_ref().map(|taken| self.formula(taken, context, at.key("taken")));
        let mut source_inputs = Inputs::of(&taken).list;
        source_inputs.retain(|input| input.subject() != Some(Subject::Target));
        let what = "values of the source's are read";
        self.at_most(source_inputs.len(), limits::CAPTURES, what, at.key("taken"));
        let (mut absorbed_by, mut seen) = (Vec::new(), HashSet::new());
        for (name, at) in items(&it.absorbed_by, at.key("absorbed_by")) {
            match self.once(&mut seen, name, at).and_then(|()| self.writable(name, at)) {
                Some(pool) if self.is_health(pool) => {
                    self.error(at, "health takes what is left, so it cannot be in `absorbed_by`");
                }
                pool => absorbed_by.extend(pool),
            }
        }
        DamageType { id, taken, source_inputs, absorbed_by }
    }
}
