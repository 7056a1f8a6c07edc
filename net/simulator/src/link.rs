//! One direction of a bad connection.

use fastrand::Rng;

/// Delays are in frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weather {
    pub delay: u64,
    pub jitter: u64,
    pub loss: f64,
    pub repeats: f64,
    /// The chance in each frame that a run of losses starts.
    pub outages: f64,
}

impl Weather {
    pub fn random(dice: &mut Rng) -> Self {
        let mut among = |all: [f64; 4]| all[dice.usize(..4)];
        Self {
            loss: among([0.0, 0.05, 0.2, 0.5]),
            repeats: among([0.0, 0.0, 0.1, 0.5]),
            outages: among([0.0, 0.0, 0.0, 0.02]),
            jitter: among([0.0, 1.0, 3.0, 10.0]) as u64,
            delay: dice.u64(..7),
        }
    }
}

pub struct Link {
    pub weather: Weather,
    dice: Rng,
    frame: u64,
    down_until: u64,
    packets: Vec<(u64, Vec<u8>)>,
}

impl Link {
    pub fn new(weather: Weather, dice: Rng) -> Self {
        Self { weather, dice, frame: 0, down_until: 0, packets: Vec::new() }
    }

    pub fn post(&mut self, packet: &[u8]) {
        let (it, dice) = (self.weather, &mut self.dice);
        if self.frame < self.down_until || dice.f64() < it.loss {
            return;
        }
        self.packets.push((self.frame + it.delay + dice.u64(..=it.jitter), packet.to_vec()));
        if dice.f64() < it.repeats {
            // A repeat can be very late.
            self.packets
                .push((self.frame + it.delay + it.jitter + dice.u64(..40), packet.to_vec()));
        }
    }

    pub fn forget(&mut self) {
        self.packets.clear();
    }

    /// Ends a frame, and returns what has arrived in it.
    pub fn arrivals(&mut self) -> Vec<Vec<u8>> {
        let frame = self.frame;
        self.frame += 1;
        if self.dice.f64() < self.weather.outages {
            self.down_until = frame + self.dice.u64(..30);
        }
        self.packets.extract_if(.., |it| it.0 <= frame).map(|it| it.1).collect()
    }
}
