//! Areas: how far they reach, and how they choose.

use abilium_core::Catalog;
use abilium_core::catalog::{Area, Figure};
use abilium_core::formula::TagContext;

use super::assembler::{Assembler, Expression};

pub struct AreaProgram {
    pub radius: Expression,
    pub max_targets: Expression,
    pub choice: Choice,
}

/// All of an area but its extent.
pub struct Choice {
    pub figure: Figure,
    /// These start with the `let` values of whatever names the area in their registers.
    pub(crate) when: Option<Expression>,
    pub(crate) order: Option<Expression>,
}

impl AreaProgram {
    pub fn of(catalog: &Catalog, area: &Area, context: TagContext) -> Self {
        let [radius, max_targets] =
            area.formulas().map(|it| Expression::within(catalog, it, context));
        Self { radius, max_targets, choice: Choice::of(catalog, area, (context, 0)) }
    }
}

impl Choice {
    /// That of a host's list for an ability with no area.
    pub const NONE: Self = Self { figure: Figure::Ball, when: None, order: None };

    pub(super) fn of(catalog: &Catalog, area: &Area, (context, lets): (TagContext, usize)) -> Self {
        let Area { radius: _, max_targets: _, figure, when, order } = area;
        let lower =
            |formula| Assembler::new(catalog).within(context).after_lets(lets).expression(formula);
        Self { figure: *figure, when: when.as_ref().map(lower), order: order.as_ref().map(lower) }
    }

    /// Whether it has to read every candidate.
    pub fn weighs(&self) -> bool {
        self.when.is_some() || self.order.is_some()
    }
}
