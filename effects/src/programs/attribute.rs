//! Attributes and regeneration rules, with every other attribute that they read as a slot.

use abilium_core::catalog::{Attribute, Bound, RegenRule, Slot};
use abilium_core::formula::{Formula, Input};
use abilium_core::{AttributeId, Catalog, Id, Subject, Time, rounding};
use abilium_storage::{Flags, FragmentSet, Lines, Row};

use super::assembler::Expression;
use crate::attributes::WATCHING;

/// An attribute's range at one moment.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub min: f64,
    pub max: f64,
}

impl Bounds {
    /// If the bounds cross, the minimum wins.
    #[inline(always)]
    pub fn clamp(self, value: f64) -> f64 {
        let capped = if value > self.max { self.max } else { value };
        if capped < self.min { self.min } else { capped }
    }
}

/// The attributes of its own entity that a derived attribute's or a live modifier's formula reads.
pub(super) fn followed_by(formula: &Formula) -> Vec<AttributeId> {
    let mut followed = Vec::new();
    formula.walk(&mut |part| {
        if let Formula::Input(
            Input::Attribute(Subject::Target, read) | Input::Base(Subject::Target, read),
        ) = *part
        {
            followed.push(read);
        }
    });
    followed
}

/// One end of a range: the value in a slot, or else a number.
#[derive(Clone, Copy)]
struct Limit {
    slot: Slot,
    otherwise: f64,
}

impl Limit {
    fn of(catalog: &Catalog, bound: Bound) -> Self {
        match bound {
            Bound::Fixed(value) => Self { slot: Slot::NOWHERE, otherwise: value },
            Bound::Attribute(id) => Self { slot: catalog[id].slot, otherwise: catalog[id].default },
        }
    }

    #[inline(always)]
    fn on(self, row: Row<'_>) -> f64 {
        row.value(self.slot).unwrap_or(self.otherwise)
    }
}

#[derive(Clone)]
pub struct AttributeProgram {
    pub id: AttributeId,
    pub slot: Slot,
    pub is_health: bool,
    /// The fragment that an entity needs in order to have it.
    pub domain: FragmentSet,
    /// The lines that writing it touches.
    pub lines: Lines,
    min: Limit,
    max: Limit,
    pub(crate) has_dependents: bool,
    /// The flags with which an entity may modify it or watch it.
    pub(crate) tied_by: Flags,
    pub(crate) is_base_followed: bool,
    /// Those that keep their share of it.
    pub(crate) shares: Box<[AttributeId]>,
    /// The ranks of those that follow it on every entity.
    pub(crate) dependents: Box<[u16]>,
    /// Whether others follow it only through some effect's live modifier.
    pub(crate) has_live_dependents: bool,
    pub(crate) rank: u16,
    pub(crate) formula: Option<Expression>,
}

impl AttributeProgram {
    pub(crate) fn of(catalog: &Catalog, attribute: &Attribute) -> Self {
        // A template's starting values have the default, formulas are lowered to read it in context, and
        // its maximum knows whether it keeps its share.
        let Attribute {
            id,
            domain,
            slot,
            default: _,
            min,
            max,
            ref formula,
            rank,
            ref dependents,
            is_base_followed,
            is_scoped: _,
            keeps_share: _,
        } = *attribute;
        let always_follows = |other: &&Attribute| {
            other.formula.iter().flat_map(followed_by).any(|read| read == id)
                || [other.min, other.max].contains(&Bound::Attribute(id))
        };
        let ranked = |rank: &u16| &catalog[catalog.attributes_by_rank[usize::from(*rank)]];
        let followers = || dependents.iter().map(ranked).filter(always_follows);
        let always: Box<[u16]> = followers().map(|other| other.rank).collect();
        let (min, max) = (Limit::of(catalog, min), Limit::of(catalog, max));
        let slots = [slot, min.slot, max.slot].into_iter().chain(followers().map(|it| it.slot));
        let is_health = catalog.death.is_some_and(|death| death.health == id);
        Self {
            id,
            slot,
            is_health,
            tied_by: if is_health { WATCHING } else { WATCHING | Flags::MODIFIED },
            domain: FragmentSet::of_domain(domain),
            lines: slots.fold(Lines::default(), |lines, slot| lines | Lines::of(slot)),
            min,
            max,
            shares: followers()
                .filter(|it| it.keeps_share && it.max == Bound::Attribute(id))
                .map(|it| it.id)
                .collect(),
            has_dependents: !dependents.is_empty(),
            is_base_followed,
            has_live_dependents: dependents.len() != always.len(),
            dependents: always,
            rank,
            formula: formula.as_ref().map(|formula| Expression::of(catalog, formula)),
        }
    }

    #[inline(always)]
    pub fn min(&self, row: Row<'_>) -> f64 {
        self.min.on(row)
    }

    pub(crate) fn has_fixed_min(&self) -> bool {
        self.min.slot == Slot::NOWHERE
    }

    #[inline(always)]
    pub fn bounds(&self, row: Row<'_>) -> Bounds {
        Bounds { min: self.min.on(row), max: self.max.on(row) }
    }

    /// How low costs and damage may take it: its minimum, or 0 if it has none.
    #[inline(always)]
    pub fn floor(&self, row: Row<'_>) -> f64 {
        let min = self.min(row);
        if min == f64::NEG_INFINITY { 0.0 } else { min }
    }

    /// What is left of a base when `amount` is taken from it, before it is clamped.
    #[inline(always)]
    pub fn less(&self, row: Row<'_>, base: f64, amount: f64) -> f64 {
        rounding::drained(base, amount, self.floor(row))
    }

    /// Whether a base can pay this cost.
    #[inline(always)]
    pub fn affords(&self, row: Row<'_>, base: f64, cost: f64) -> bool {
        cost <= 0.0 || self.less(row, base, cost) >= self.floor(row)
    }
}

pub(crate) struct RegenProgram {
    pub attribute: AttributeProgram,
    pub amount: Expression,
    pub every: Time,
}

impl RegenProgram {
    pub fn of(catalog: &Catalog, attributes: &[AttributeProgram], rule: &RegenRule) -> Self {
        let RegenRule { attribute, ref amount, every } = *rule;
        let attribute = attributes[attribute.index()].clone();
        Self { attribute, amount: Expression::of(catalog, amount), every }
    }
}
