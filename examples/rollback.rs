//! A game under ggrs, whose `SyncTestSession` rolls back seven frames on every frame and compares
//! checksums. A `P2PSession` makes the same three requests.

use std::error::Error;

use abilium::hecs::World;
use abilium::{Activation, Catalog, Checkpoint, Command, Runtime, Spawn, StableId, Time};
use ggrs::{Config, GgrsRequest, PredictRepeatLast, SessionBuilder};

const PACK: &str = r#"
[attributes]
Health = { default = 100, min = 0 }

[death]
health = "Health"

[effects]
Hit = { damage = "random(20, 40)" }
Burn = { duration = 1, period = 0.25, pulse = { damage = 3 } }

[abilities]
Fireball = { cast = 0.2, target = ["Hit", "Burn"] }

[templates.Mage]
abilities = ["Fireball"]
"#;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Netcode;

impl Config for Netcode {
    /// Whether the player holds the fire button.
    type Input = bool;
    type InputPredictor = PredictRepeatLast;
    type State = Checkpoint;
    type Address = std::net::SocketAddr;
}

/// The host's own component: how many times a player has died.
#[derive(Clone, Copy, PartialEq)]
struct Deaths(u32);

struct Game {
    runtime: Runtime,
    world: World,
    players: [StableId; 2],
}

impl Game {
    fn new() -> Outcome<Self> {
        let builder = Runtime::builder(Catalog::from_toml(PACK)?).rewind_component::<Deaths>();
        let players = ["Left", "Right"].map(StableId::from_path);
        let mut game = Self { runtime: builder.build()?, world: World::new(), players };
        players.into_iter().try_for_each(|player| game.spawn(player, Deaths(0)))?;
        Ok(game)
    }

    fn spawn(&mut self, player: StableId, deaths: Deaths) -> Outcome {
        let mage = Spawn::of(self.runtime.catalog().template("Mage")?).id(player);
        let entity = self.world.spawn((deaths,));
        Ok(self.runtime.attach(&mut self.world, entity, mage)?)
    }

    fn handle(&mut self, request: GgrsRequest<Netcode>) -> Outcome {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                // Without a checksum, ggrs notices nothing.
                let checksum = self.runtime.state_hash(&self.world).into();
                cell.save(frame, Some(self.runtime.checkpoint(&mut self.world)?), Some(checksum));
            }
            GgrsRequest::LoadGameState { cell, .. } => {
                self.runtime.rewind(&mut self.world, &cell.load().ok_or("the cell is empty")?)?;
            }
            GgrsRequest::AdvanceFrame { inputs } => self.advance([inputs[0].0, inputs[1].0])?,
        }
        Ok(())
    }

    fn advance(&mut self, firing: [bool; 2]) -> Outcome {
        let fireball = self.runtime.catalog().ability("Fireball")?;
        let [left, right] = self.players.map(|player| self.runtime.find(&self.world, player));
        let mages = [left.ok_or("a player is missing")?, right.ok_or("a player is missing")?];
        for player in (0..2).filter(|player| firing[*player]) {
            let activation = Activation::of(fireball).on(mages[1 - player]);
            self.runtime.commands().push(Command::activate(mages[player], activation))?;
        }
        self.runtime.step(&mut self.world, Time::frame(60))?;
        for (mage, player) in mages.into_iter().zip(self.players) {
            if self.runtime.view(&self.world).get(mage)?.is_dead() {
                let Deaths(deaths) = *self.world.get::<&Deaths>(mage)?;
                self.world.despawn(mage)?;
                self.spawn(player, Deaths(deaths + 1))?;
            }
        }
        Ok(())
    }
}

fn main() -> Outcome {
    let mut session =
        SessionBuilder::<Netcode>::new().with_check_distance(7).start_synctest_session()?;
    let mut game = Game::new()?;
    for frame in 0..600 {
        session.add_local_input(0, frame % 20 < 5)?;
        session.add_local_input(1, frame % 50 < 5)?;
        session.advance_frame()?.into_iter().try_for_each(|request| game.handle(request))?;
    }
    let deaths: u32 = game.world.query_mut::<&Deaths>().into_iter().map(|deaths| deaths.0).sum();
    println!("600 frames and {deaths} deaths, each frame replayed 7 times with the same checksum");
    Ok(())
}
