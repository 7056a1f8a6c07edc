//! Two clients that ask only for what they must not have.
//!
//! The host shows both of them everything just for each send, so that an ordinary client will write
//! the orders. By the time that those run, the **thief** owns nothing, and the **forger** owns one
//! entity and sees no other.

use abilium::net::{ClientId, Interest, Notice, Prediction, Server, seal};
use abilium::{Activation, Code, EventKind, StableId, Time};
use fastrand::Rng;

use crate::content::Content;
use crate::player::Machine;
use crate::{Checked, Tally, ensure};

const THIEF: ClientId = ClientId::from_bits(1);
const FORGER: ClientId = ClientId::from_bits(2);

pub struct Gang {
    thief: Machine,
    forger: Machine,
    stooge: StableId,
    /// If not, they connect and keep quiet.
    is_active: bool,
    /// Frames until the thief starts to damage its packets, which soon ends its connection.
    patience: u32,
    dice: Rng,
}

impl Gang {
    pub fn new(
        content: &Content,
        server: &mut Server,
        stooge: StableId,
        is_active: bool,
        mut dice: Rng,
    ) -> Self {
        let [thief, forger] = [THIEF, FORGER].map(|id| {
            server.connect(id);
            let mut it = Machine::new(content, id, EventKind::ALL);
            it.client.set_prediction(Prediction::Nothing);
            it
        });
        server.own(FORGER, stooge).expect("it is connected");
        Self { thief, forger, stooge, is_active, patience: dice.u32(10..120), dice }
    }

    /// Opens their eyes to these entities, or shuts them.
    pub fn indulge(&self, server: &mut Server, ids: &[StableId], is_open: bool) {
        let interest = if is_open { Interest::Always } else { Interest::Never };
        for &id in ids {
            server.set_interest(FORGER, id, interest).expect("it is connected");
            if is_open { server.own(THIEF, id) } else { server.disown(THIEF, id) }
                .expect("it is connected");
        }
    }

    pub fn deliver(&mut self, id: ClientId, packet: &[u8]) -> Checked {
        match id {
            THIEF if self.patience > 0 => self.thief.receive(packet),
            FORGER => self.forger.receive(packet),
            _ => Ok(()),
        }
    }

    pub fn play(
        &mut self,
        content: &Content,
        server: &mut Server,
        is_paused: bool,
        tally: &mut Tally,
    ) -> Checked {
        let reasons = [
            (&mut self.thief, &[Code::QueueFull, Code::InvalidEntity][..]),
            (
                &mut self.forger,
                &[Code::QueueFull, Code::InvalidEntity, Code::InvalidTarget, Code::OutOfBounds],
            ),
        ];
        for (it, codes) in reasons {
            it.step(Time::ZERO)?;
            it.runtime.drain_events().for_each(drop);
            for notice in it.client.drain_notices() {
                if let Notice::Refused { refusal, .. } = notice {
                    ensure!(
                        codes.contains(&refusal.code),
                        "a forged order has reached the rules: {refusal}"
                    );
                    tally.forgeries += 1;
                }
            }
        }
        if self.is_active && !is_paused {
            self.patience = self.patience.saturating_sub(1);
            for _ in 0..if self.dice.u8(..30) == 0 { 80 } else { 1 } {
                self.steal(content);
                self.forge(content);
            }
        }
        server.receive(FORGER, self.forger.client.packet()).map_err(|it| it.to_string())?;
        let packet = self.thief.client.packet().to_vec();
        if self.patience > 0 {
            return server.receive(THIEF, &packet).map_err(|it| it.to_string());
        }
        for _ in 0..8 {
            _ = server.receive(THIEF, &damage(packet.clone(), &mut self.dice));
            tally.rubbish += 1;
        }
        Ok(())
    }

    fn steal(&mut self, content: &Content) -> Option<()> {
        let (it, dice) = (&mut self.thief, &mut self.dice);
        let (source, aim) = (it.any(dice)?, Activation::of(content.any(dice)?).on(it.any(dice)?));
        let Machine { client, runtime, world, .. } = it;
        match dice.u8(..4) {
            0 => client.cancel(runtime, world, source),
            1 => client.release(runtime, world, source, aim),
            _ => client.request(runtime, world, source, aim),
        }
        .ok()
    }

    fn forge(&mut self, content: &Content) -> Option<()> {
        let (it, dice) = (&mut self.forger, &mut self.dice);
        let (source, other) = (it.runtime.find(&it.world, self.stooge)?, it.any(dice)?);
        let ability = content.any(dice)?;
        let aim = match (dice.u8(..4), Activation::of(ability)) {
            (0, aim) if other != source => aim.on(other),
            (1, aim) if !crate::plan::may_list(ability) => aim.on_each([other]),
            (2, aim) if !crate::plan::may_list(ability) => aim.on_nobody(),
            (_, aim) => aim.with(content.any(dice)?, *dice.choice(&[3.01, -1.0, 1e300, f64::NAN])?),
        };
        it.client.request(&mut it.runtime, &mut it.world, source, aim).ok()
    }
}

fn damage(mut packet: Vec<u8>, dice: &mut Rng) -> Vec<u8> {
    for _ in 0..dice.u8(1..4) {
        let at = dice.usize(4..packet.len());
        match dice.u8(..5) {
            0 => packet.insert(at, dice.u8(..)),
            1 => packet.truncate(at + 1),
            2 => packet[at..].fill_with(|| dice.u8(..)),
            _ => packet[at] ^= 1 << dice.u8(..8),
        }
    }
    seal(&mut packet, THIEF);
    packet
}
