//! One run: a server and its players, a frame at a time.

use abilium::net::{ClientId, Interest, Prediction, Server};
use abilium::{AbilityId, EventKind, Spawn, StableId, Time};
use fastrand::Rng;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::content::{Content, Sight};
use crate::game::{self, Game};
use crate::hostile::Gang;
use crate::link::Weather;
use crate::plan::{Mode, Plan};
use crate::player::{Machine, Player};
use crate::{Checked, Tally, ensure};

const PREDICTIONS: [Prediction; 4] =
    [Prediction::Nothing, Prediction::Own, Prediction::Hits, Prediction::Hits];
/// The abilities that touch nobody else and roll no dice.
const CALM: [&str; 6] = ["Dash", "Prayer", "Rest", "Brace", "Stance", "Blink"];
/// No event takes more of the stream.
const EVENT_BYTES: usize = 64;

pub struct Run<'a> {
    pub content: &'a Content,
    pub plan: Plan,
    pub game: Game,
    pub server: Server,
    pub players: Vec<Player>,
    /// Clients with a perfect link, which join only to be compared with.
    pub twins: Vec<Machine>,
    pub tally: &'a mut Tally,
    /// A digest of each packet for a player, and in a hostile run of the server's state at each send.
    pub trace: Vec<u64>,
    pub dice: Rng,
    pub frames: u64,
    gang: Option<Gang>,
    connections: u64,
}

impl<'a> Run<'a> {
    pub fn new(content: &'a Content, seed: u64, is_attacked: bool, tally: &'a mut Tally) -> Self {
        let mut dice = Rng::with_seed(seed);
        let (plan, mut game) = (Plan::random(Mode::of(seed), &mut dice), Game::new(content, seed));
        let mut server =
            Server::new(&game.runtime, plan.options(&content.catalog)).expect("they are in range");
        (0..dice.u8(3..14)).for_each(|_| _ = game.spawn(content, &mut dice));
        let stooge = game.ids.first().filter(|_| plan.mode == Mode::Hostile);
        let gang = stooge.map(|id| Gang::new(content, &mut server, *id, is_attacked, dice.fork()));
        let (players, twins, trace) = Default::default();
        Self {
            content,
            plan,
            game,
            server,
            players,
            twins,
            tally,
            trace,
            dice,
            frames: 0,
            gang,
            connections: 10,
        }
    }

    pub fn play(&mut self) -> Checked {
        (0..self.dice.u8(1..4)).for_each(|_| self.join());
        if self.plan.mode == Mode::Calm {
            return self.play_calmly();
        }
        self.settle()?;
        for _ in 0..2 {
            for it in &mut self.players {
                (it.up.weather, it.down.weather) =
                    (Weather::random(&mut self.dice), Weather::random(&mut self.dice));
            }
            for _ in 0..self.dice.u8(20..70) {
                self.stir()?;
                self.frame(Some(self.plan.frame))?;
                self.act(&[])?;
            }
            self.settle()?;
        }
        self.finish()
    }

    /// Nothing can be mispredicted, so nothing may be corrected or cancelled.
    fn play_calmly(&mut self) -> Checked {
        let abilities =
            CALM.map(|name| self.content.catalog.ability(name).expect("the pack has it"));
        // A client's lead has to be measured before it acts.
        (0..30).try_for_each(|_| self.frame(Some(self.plan.frame)))?;
        for it in &mut self.players {
            it.down.weather = Weather {
                outages: 0.0,
                loss: self.dice.f64() / 4.0,
                jitter: self.dice.u64(..3),
                ..it.down.weather
            };
        }
        for _ in 0..80 {
            self.frame(Some(self.plan.frame))?;
            self.act(&abilities)?;
            self.players.iter_mut().for_each(Player::foretell);
        }
        for it in &mut self.players {
            it.forecasts.clear();
            let (corrections, cancelled) = (it.machine.client.corrections(), it.cancelled);
            ensure!(
                corrections + cancelled == 0,
                "client {} is left alone, with {corrections} corrections and {cancelled} events cancelled",
                it.machine.id
            );
        }
        self.settle()?;
        self.finish()
    }

    pub fn connect(&mut self) -> ClientId {
        self.connections += 1;
        self.server.connect(ClientId::from_bits(self.connections));
        ClientId::from_bits(self.connections)
    }

    fn join(&mut self) {
        let (id, dice) = (self.connect(), &mut self.dice);
        let share = if dice.u8(..4) == 0 { dice.f64() } else { 1.0 };
        let kinds: Vec<_> = EventKind::ALL.iter().copied().filter(|_| dice.f64() < share).collect();
        let mut weather = [Weather::random(dice), Weather::random(dice)];
        let mut own = dice.choice(&self.game.ids).copied();
        if self.plan.mode == Mode::Calm {
            weather = weather.map(|it| Weather {
                delay: it.delay,
                repeats: it.repeats,
                ..Weather::default()
            });
            let hero = Spawn::of(self.content.catalog.template("Hero").expect("the pack has it"));
            let Game { runtime, world, .. } = &mut self.game;
            let hero = runtime
                .spawn(
                    world,
                    hero.at(abilium::Position::new(
                        0.0,
                        0.0,
                        5.0 * (1 + self.players.len()) as f32,
                    )),
                )
                .expect("it has room");
            own = runtime.view(world).get(hero).ok().map(|it| it.id());
        }
        let mut player = Player::new(Machine::new(self.content, id, &kinds), kinds, weather, dice);
        player.predict(PREDICTIONS[dice.usize(..4)]);
        self.players.push(player);
        own.into_iter().for_each(|it| self.own(self.players.len() - 1, it, true));
    }

    fn own(&mut self, player: usize, id: StableId, is_owned: bool) {
        let Player { machine, outlook, .. } = &mut self.players[player];
        if is_owned {
            outlook.owned.insert(id);
            self.server.own(machine.id, id)
        } else {
            outlook.owned.remove(&id);
            self.server.disown(machine.id, id)
        }
        .expect("it is connected");
    }

    /// What the host does between frames.
    fn stir(&mut self) -> Checked {
        for _ in 0..self.dice.u8(..=self.plan.bustle) {
            self.game.meddle(self.content, &mut self.dice);
            self.game.take_stock();
        }
        if self.plan.mode == Mode::Travelling
            && self.dice.u8(..15) == 0
            && self.game.travel(self.content, &mut self.dice)?
        {
            self.players.iter_mut().for_each(|it| it.ledger.has_gone_back = true);
            self.tally.travels += 1;
        }
        let (at, dice) = (self.dice.usize(..self.players.len()), &mut self.dice);
        let (is_full, it) = (self.players.len() > 3, &mut self.players[at]);
        let Some(&id) = dice.choice(&self.game.ids) else { return Ok(()) };
        match dice.u8(..160) {
            0..6 => self.own(at, id, true),
            6..9 => dice
                .choice(it.outlook.owned.clone())
                .into_iter()
                .for_each(|id| self.own(at, id, false)),
            9..25 => {
                let interest = [Interest::Near, Interest::Always, Interest::Never][dice.usize(..3)];
                it.outlook.exceptions.insert(id, interest);
                self.server.set_interest(it.machine.id, id, interest).expect("it is connected");
            }
            25..31 => {
                it.outlook.viewpoints =
                    (0..dice.u8(..3)).map(|_| (game::point(dice), dice.f64() * 6.0)).collect();
                self.server
                    .set_viewpoints(it.machine.id, &it.outlook.viewpoints)
                    .expect("they are in range");
            }
            31 | 32 => it.predict(PREDICTIONS[dice.usize(..4)]),
            33 | 34 if !is_full => self.join(),
            35 => {
                self.server.disconnect(it.machine.id);
                let connection = self.connect();
                self.players[at].reconnect(self.content, connection, self.tally)?;
                self.own(at, id, true);
                self.tally.reconnections += 1;
            }
            _ => {}
        }
        Ok(())
    }

    fn act(&mut self, among: &[AbilityId]) -> Checked {
        for it in &mut self.players {
            if self.dice.bool() {
                self.tally.actions +=
                    u64::from(it.act(self.content, among, &mut self.dice).is_some());
                it.present(self.content, true, self.tally)?;
            }
        }
        Ok(())
    }

    /// With no time, the game is paused on both sides and only the packets move.
    pub fn frame(&mut self, elapsed: Option<Time>) -> Checked {
        self.frames += 1;
        for it in &mut self.players {
            let packet = it.machine.client.packet();
            ensure!(
                packet.len() <= self.plan.packet_size,
                "a client's packet has {} bytes",
                packet.len()
            );
            it.up.post(packet);
            for packet in it.up.arrivals() {
                self.server
                    .receive(it.machine.id, &packet)
                    .map_err(|it| format!("the server refuses a packet: {it}"))?;
            }
        }
        for it in &mut self.twins {
            self.server.receive(it.id, it.client.packet()).map_err(|it| it.to_string())?;
        }
        if let Some(gang) = &mut self.gang {
            gang.play(self.content, &mut self.server, elapsed.is_none(), self.tally)?;
        }
        let Game { runtime, world, .. } = &mut self.game;
        self.server.run_actions(runtime, world).map_err(|it| it.to_string())?;
        if let Some(elapsed) = elapsed {
            let view = runtime.view(world);
            self.players.iter_mut().try_for_each(|it| it.check_forecast(&view))?;
            self.game.take_stock();
            self.game.runtime.step(&mut self.game.world, elapsed).map_err(|it| it.to_string())?;
            self.game.tend();
        }
        if elapsed.is_none() || self.frames.is_multiple_of(self.plan.frames_per_send) {
            self.send()?;
        }
        let elapsed = elapsed.unwrap_or_default();
        self.twins.iter_mut().try_for_each(|it| it.step(elapsed))?;
        self.players.iter_mut().try_for_each(|it| {
            it.step(self.content, elapsed, self.tally)
                .map_err(|error| format!("client {}: {error}", it.machine.id))
        })
    }

    fn send(&mut self) -> Checked {
        self.game.take_stock();
        ensure!(self.game.events <= crate::MOST_EVENTS, "{}", crate::FLOOD);
        let (Game { runtime, world, ids, unsent, .. }, mut packets) = (&mut self.game, Vec::new());
        self.gang.iter().for_each(|it| it.indulge(&mut self.server, ids, true));
        self.server
            .send(runtime, world, |id, packet| packets.push((id, packet.to_vec())))
            .map_err(|it| it.to_string())?;
        if let Some(gang) = &self.gang {
            gang.indulge(&mut self.server, ids, false);
            self.trace.push(runtime.state_hash(world));
        }
        for (id, packet) in packets {
            ensure!(
                packet.len() <= self.plan.packet_size,
                "a server's packet has {} bytes",
                packet.len()
            );
            if let Some(it) = self.players.iter_mut().find(|it| it.machine.id == id) {
                it.down.post(&packet);
                self.trace.push(xxh3_64_with_seed(&packet, id.to_bits()));
                self.tally.packets += 1;
            }
            self.twins
                .iter_mut()
                .filter(|it| it.id == id)
                .try_for_each(|it| it.receive(&packet))?;
            self.gang.iter_mut().try_for_each(|it| it.deliver(id, &packet))?;
        }
        for Player { outlook, ledger, kinds, burden, .. } in &mut self.players {
            outlook.look(&runtime.view(world), self.plan.sight);
            for &(fact, stands) in
                unsent.iter().filter(|it| kinds.contains(&it.0.event.what.kind()))
            {
                // One that has gone still has its last events.
                let standings = [
                    outlook.now.get(&fact.about),
                    outlook.before.get(&fact.about).filter(|_| !ids.contains(&fact.about)),
                ];
                let sights = standings.map(|it| it.filter(|it| it.may_linger()).map(|it| it.sight));
                *burden += usize::from(sights != [None; 2]);
                let may_be_flooded = *burden * EVENT_BYTES > 32 * self.plan.bytes_per_send;
                let is_owed = outlook
                    .steady
                    .get(&fact.about)
                    .is_some_and(|it| stands && (*it == Sight::Owner || !may_be_flooded));
                ledger.happen(self.content, fact, sights, is_owed);
            }
        }
        unsent.clear();
        self.game.is_new = false;
        Ok(())
    }
}
