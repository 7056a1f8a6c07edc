//! Random choices that are pure functions of the seed, the frame and the unit.

use abilium::{Catalog, Id, Meta};

/// A SplitMix64 stream that lives for one decision.
pub(super) struct Dice(u64);

impl Dice {
    pub fn new(seed: u64, frame: u64, unit: u64) -> Self {
        Self(mix(mix(mix(seed) ^ frame) ^ unit))
    }

    fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    /// From 0 to `count - 1`.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.roll()) * count as u128) >> 64) as usize
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        ((self.roll() >> 11) as f64) < probability * (1u64 << 53) as f64
    }

    /// From -1 to 1.
    pub fn signed(&mut self) -> f32 {
        self.below(2001) as f32 / 1000.0 - 1.0
    }

    /// A position in `weights`, each as likely as its weight; `None` if they are all 0.
    pub fn weighted(&mut self, mut weights: impl Iterator<Item = u32> + Clone) -> Option<usize> {
        let mut left = self.below(weights.clone().map(|weight| weight as usize).sum()) as i64;
        weights.position(|weight| {
            left -= i64::from(weight);
            left < 0
        })
    }
}

fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// A definition's `meta.weight` in thousandths.
pub(super) fn weight_of(catalog: &Catalog, id: impl Id) -> u32 {
    weight_or(catalog, id, 1.0)
}

/// The same, with another default.
pub(super) fn weight_or(catalog: &Catalog, id: impl Id, default: f64) -> u32 {
    (catalog.meta(id).and_then(weight_in).unwrap_or(default) * 1000.0).ceil() as u32
}

/// As elsewhere in content, the key may be in any case and the number in quotes. `meta` is the
/// host's, so other kinds of value count as none.
fn weight_in(meta: &Meta) -> Option<f64> {
    let Meta::Table(table) = meta else { return None };
    let mut weights = table.iter().filter(|(key, _)| key.trim().eq_ignore_ascii_case("weight"));
    weights.find_map(|(_, value)| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()))
}
