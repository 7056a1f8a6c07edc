//! One direction of a simulated connection.

use std::collections::VecDeque;

use crate::battle::dice::Dice;

pub(super) struct Link<T> {
    dice: Dice,
    /// In frames.
    delay: u64,
    pub loss: f64,
    /// Each with the frame in which it arrives.
    flying: VecDeque<(u64, T)>,
}

impl<T> Link<T> {
    pub fn new(dice: Dice, delay: u64, loss: f64) -> Self {
        Self { dice, delay, loss, flying: VecDeque::new() }
    }

    pub fn post(&mut self, now: u64, message: T) {
        if !self.dice.chance(self.loss) {
            self.flying.push_back((now + self.delay, message));
        }
    }

    pub fn take(&mut self, now: u64) -> Option<T> {
        self.flying.pop_front_if(|it| it.0 <= now).map(|it| it.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_loses_its_share_and_delays_the_rest() {
        for (loss, expected) in [(0.0, 10_000..=10_000), (0.3, 6800..=7200)] {
            let mut link = Link::new(Dice::new(1, 2, 3), 5, loss);
            (0..10_000).for_each(|number| link.post(10, number));
            assert_eq!(link.take(14), None);
            assert!(expected.contains(&std::iter::from_fn(|| link.take(15)).count()), "{loss}");
        }
    }
}
