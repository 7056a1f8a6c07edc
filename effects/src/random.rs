//! Each entity's own stream of random numbers: SplitMix64, whose whole state is one word.

use abilium_core::StableId;

const INCREMENT: u64 = 0x9E37_79B9_7F4A_7C15;

fn mix(state: u64) -> u64 {
    let state = (state ^ (state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let state = (state ^ (state >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    state ^ (state >> 31)
}

/// The state with which an entity starts.
pub fn seed(world_seed: u64, id: StableId) -> u64 {
    mix(mix(world_seed.wrapping_add(INCREMENT)) ^ id.to_bits())
}

/// Advances the state, and gives a number from 0 up to, but not including, 1.
#[inline(always)]
pub(crate) fn draw(state: &mut u64) -> f64 {
    *state = state.wrapping_add(INCREMENT);
    (mix(*state) >> 11) as f64 / (1u64 << 53) as f64
}
