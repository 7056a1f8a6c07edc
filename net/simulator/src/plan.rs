//! What is settled about a run before it starts.

use abilium::net::ServerOptions;
use abilium::{AbilityId, Catalog, Id, Time};
use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Each player is left alone and rolls no dice, and its orders arrive on time.
    Calm,
    Rough,
    /// Rough, and the server loads and rewinds.
    Travelling,
    /// Rough, and played twice: with hostile clients, and with the same clients keeping quiet.
    Hostile,
}

impl Mode {
    pub fn of(seed: u64) -> Self {
        use Mode::*;
        [Calm, Rough, Travelling, Rough, Hostile, Rough, Travelling, Rough][seed as usize % 8]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub mode: Mode,
    pub frame: Time,
    pub frames_per_send: u64,
    pub packet_size: usize,
    pub bytes_per_send: usize,
    pub sight: f64,
    pub precision: Option<f64>,
    /// The host's changes in a frame, at most.
    pub bustle: u8,
}

/// Whether clients may choose an ability's recipients.
pub fn may_list(ability: AbilityId) -> bool {
    ability.index().is_multiple_of(2)
}

impl Plan {
    pub fn random(mode: Mode, dice: &mut Rng) -> Self {
        // An owner goes without a correction only while its entity's changes fit in a packet, it
        // hears from the server often enough not to stand still, and it knows where others are.
        let least = if mode == Mode::Calm { 2 } else { 0 };
        Self {
            mode,
            frame: Time::frame([15, 20, 30, 60][dice.usize(least..4)]),
            frames_per_send: dice.u64(1..=3),
            packet_size: [400, 400, 1200][dice.usize(least..3)],
            bytes_per_send: [400, 900, 4800][dice.usize(least..3)],
            sight: [3.0, 6.0, f64::INFINITY][dice.usize(..3)],
            precision: [None, Some(0.01), Some(0.5)][dice.usize(least..3)],
            bustle: dice.u8(1..6),
        }
    }

    pub fn options(&self, catalog: &Catalog) -> ServerOptions {
        let mut it = ServerOptions::new()
            .packet_size(self.packet_size)
            .bytes_per_send(self.bytes_per_send)
            .sight(self.sight);
        it = self.precision.into_iter().fold(it, ServerOptions::positions);
        for ability in catalog.ids() {
            it = catalog
                .id("Power")
                .into_iter()
                .fold(it, |it, power| it.allow_parameter(ability, power, 0.0..=3.0));
            it = if may_list(ability) { it.allow_lists(ability) } else { it };
        }
        it
    }
}
