//! The training dummy: one template works through a priority list against a target that never dies.

mod bout;
mod error;
mod ledger;
mod outcome;
mod rotation;
mod setup;
mod text;
mod yard;

use abilium::Catalog;
pub use error::Error;
pub use outcome::{Outcome, Point, Share, Spread, Sweep, Unused};
pub use setup::{Axis, Setup};

use self::yard::Yard;

/// Fights every seed, and again for each point of the sweep. The same setup gives the same outcome.
pub fn run(catalog: &Catalog, setup: &Setup) -> Result<Outcome, Error> {
    setup.check()?;
    let yard = Yard::new(catalog, setup, None)?;
    let axis = setup.sweep.as_ref().map(|axis| yard.measure(axis)).transpose()?;
    let mut outcome = Outcome::new(&yard, setup, &yard.fight(setup)?);
    if let Some((dial, values)) = axis {
        let point = |value| {
            let tallies = Yard::new(catalog, setup, Some((&dial, value)))?.fight(setup)?;
            Ok(Point { value, dps: Spread::of_all(&tallies, setup) })
        };
        let points = values.into_iter().map(point).collect::<Result<_, Error>>()?;
        outcome.sweep = Some(Sweep { attribute: dial.to_string(), points });
    }
    if outcome.is_finite() { Ok(outcome) } else { Err(Error::Overflow) }
}
