//! Putting what all the workers have left into one order.

use abilium_storage::trim;

/// A sort key, with a worker and a position among its yields.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Turn {
    pub key: [u64; 2],
    pub worker: u32,
    pub position: u32,
}

/// The buffers of the sort.
#[derive(Default)]
pub(super) struct Order {
    turns: Vec<Turn>,
    spare: Vec<Turn>,
    /// The most turns since the last trim.
    peak: usize,
}

/// How many values a digit of a key can have. Two digits tell a quarter of a million ids apart.
const RADIX: usize = 512;
/// Fewer turns than this are compared sooner than a pass goes through its counts.
const FEW: usize = 128;

impl Order {
    /// The turns that `fill` adds, in the order of their keys.
    pub fn sort(&mut self, fill: impl FnOnce(&mut Vec<Turn>)) -> &[Turn] {
        self.turns.clear();
        fill(&mut self.turns);
        self.peak = self.peak.max(self.turns.len());
        if self.turns.len() < FEW {
            self.turns.sort_unstable_by_key(|turn| turn.key);
        } else {
            self.sort_by_digits();
        }
        &self.turns
    }

    /// Gives back the memory of a burst, if little has been sorted since the last call.
    pub fn trim(&mut self) {
        let used = std::mem::take(&mut self.peak);
        self.spare.truncate(used);
        trim(&mut self.turns, used);
        trim(&mut self.spare, used);
    }

    /// One thread does this while the others wait. A step's times and a world's ids differ in few of
    /// their bits, so a radix sort of those alone takes a third of the time of comparing.
    fn sort_by_digits(&mut self) {
        let first = self.turns[0].key;
        let differing = self.turns.iter().fold([0; 2], |bits, turn| {
            [0, 1].map(|word| bits[word] | turn.key[word] ^ first[word])
        });
        self.spare.resize(self.turns.len(), Turn::default());
        for (word, mut bits) in differing.into_iter().enumerate().rev() {
            while bits != 0 {
                let shift = bits.trailing_zeros();
                self.distribute(|turn| (turn.key[word] >> shift) as usize % RADIX);
                bits &= !((RADIX as u64 - 1) << shift);
            }
        }
    }

    /// Sorts by one digit, and keeps the order of those that share it.
    fn distribute(&mut self, digit: impl Fn(&Turn) -> usize) {
        let (mut places, mut end) = ([0_u32; RADIX], 0);
        self.turns.iter().for_each(|turn| places[digit(turn)] += 1);
        places.iter_mut().for_each(|count| end += std::mem::replace(count, end));
        for turn in &self.turns {
            let place = &mut places[digit(turn)];
            self.spare[*place as usize] = *turn;
            *place += 1;
        }
        std::mem::swap(&mut self.turns, &mut self.spare);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_come_in_the_order_of_their_keys_whichever_bits_differ() {
        const MASKS: [u64; 5] = [0, 1 << 63 | 1, 0x3ffff, 0xf0f0 << 40, u64::MAX];

        let mut order = Order::default();
        for count in [0, FEW - 1, 1000, FEW] {
            for masks in MASKS.into_iter().flat_map(|high| MASKS.map(|low| [high, low])) {
                let turn = |position: u32| {
                    let bits = u64::from(position).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                    let key = [bits & masks[0], bits.rotate_left(29) & masks[1]];
                    Turn { key, worker: 0, position }
                };
                let mut expected: Vec<_> = (0..count as u32).map(turn).collect();
                let mut sorted = order.sort(|turns| turns.extend(&expected)).to_vec();
                assert!(sorted.is_sorted_by_key(|turn| turn.key), "{count} with {masks:x?}");
                for turns in [&mut sorted, &mut expected] {
                    turns.sort_by_key(|turn| turn.position);
                }
                assert_eq!(sorted, expected);
            }
        }
    }
}
