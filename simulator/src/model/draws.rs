//! Random streams.

use abilium::StableId;

use super::Model;
use crate::facts::Verdict;
use crate::operation::Name;

/// SplitMix64's step and its finaliser.
const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

fn scramble(word: u64) -> u64 {
    let rounds = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];
    rounds.iter().fold(word, |word, (shift, factor)| (word ^ word >> shift).wrapping_mul(*factor))
}

/// The stream of the entity that is spawned after so many others, under the seed 0.
pub fn first_stream(earlier: u64) -> u64 {
    scramble(scramble(GOLDEN_GAMMA) ^ StableId::drawn(earlier).to_bits())
}

impl Model<'_> {
    /// Runs `work` with an entity's stream as the one to draw from.
    pub(super) fn drawing<T>(&mut self, drawer: Name, work: impl FnOnce(&Self) -> T) -> T {
        self.stream.set(self.get(drawer).stream);
        let outcome = work(self);
        if self.stream.get() != self.get(drawer).stream {
            self.adjust(drawer).stream = self.stream.get();
        }
        outcome
    }

    pub(super) fn draw(&self) -> f64 {
        self.stream.set(self.stream.get().wrapping_add(GOLDEN_GAMMA));
        (scramble(self.stream.get()) >> 11) as f64 * 0.5f64.powi(53)
    }

    /// Does all of `work` or none of it, but leaves these entities' draws spent.
    pub(super) fn attempt_with_draws_spent(
        &mut self,
        drawers: [Name; 2],
        work: impl FnOnce(&mut Self) -> Verdict,
    ) -> Verdict {
        let mut streams = Vec::new();
        let outcome = self.attempt(|model| {
            work(model).inspect_err(|_| {
                streams.extend(
                    drawers.iter().filter_map(|it| Some((*it, model.find(*it).ok()?.stream))),
                )
            })
        });
        streams.into_iter().for_each(|(name, stream)| self.adjust(name).stream = stream);
        outcome
    }
}
