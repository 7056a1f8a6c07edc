//! Who listens to what, since the runtime picks its paths by that.

use abilium::EventKind;

use super::Dice;
use crate::operation::Options;

/// By turns: every kind; the case's own; and some kinds of everyone with others of a few entities.
pub fn vary_subscriptions(seed: u64, options: &mut Options) {
    match seed % 3 {
        0 => options.subscriptions = EventKind::ALL.to_vec(),
        1 => {}
        _ => {
            // Dice of its own leave the seed's operations as they are in a checked run.
            let mut dice = Dice::new(!seed);
            let (of_everyone, of_some) = (dice.pick(&[0.1, 0.3]), dice.pick(&[0.3, 1.0]));
            (options.subscriptions, options.subscriptions_of_some) =
                EventKind::ALL.iter().partition(|_| dice.chance(of_everyone));
            options.subscriptions_of_some.retain(|_| dice.chance(of_some));
        }
    }
}
