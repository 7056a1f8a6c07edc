//! What a formula gives where nothing has happened yet.

use crate::Catalog;
use crate::catalog::Ability;
use crate::formula::{Fact, Formula, Input, Scope};

struct Defaults<'c>(&'c Catalog, &'c Ability);

impl Scope for Defaults<'_> {
    fn input(&mut self, input: Input) -> f64 {
        match input {
            Input::Parameter(id) => {
                self.1.parameters.iter().find(|it| it.0 == id).map_or(0.0, |it| it.1)
            }
            Input::Fact(Fact::HitCount) => 1.0,
            Input::Owner(id, _) => self.0[id].default,
            _ => input.attribute().map_or(0.0, |id| self.0[id].default),
        }
    }

    fn local(&mut self, _: u8) -> f64 {
        0.0
    }

    fn random(&mut self) -> f64 {
        0.5
    }
}

/// The value of one of an ability's formulas with its default parameters, between entities that have
/// default attributes and nothing else. It is 0 if that is not finite.
pub fn by_default(catalog: &Catalog, ability: &Ability, formula: &Formula) -> f64 {
    Some(formula.evaluate(&mut Defaults(catalog, ability)))
        .filter(|it| it.is_finite())
        .unwrap_or(0.0)
}
