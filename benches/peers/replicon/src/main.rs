//! Sends the whole horde's health, tags, effects and casts to one client, 30 times a second, with Abilium
//! and with `bevy_replicon`. Nothing is lost, and each packet is acknowledged before the next.
//!
//! `cargo run --release -p abilium-replicon -- [UNITS]`

#[allow(dead_code, reason = "the horde's own benchmark uses the rest")]
#[path = "../../../horde/crowd.rs"]
mod crowd;
#[allow(dead_code, reason = "the horde's own benchmark uses the rest")]
#[path = "../../../horde/on_abilium/game.rs"]
mod game;
mod mirror;
#[path = "../../../horde/random.rs"]
mod random;
#[path = "../../../common/timing.rs"]
mod timing;

use std::process::ExitCode;

use abilium::hecs::World;
use abilium::net::{Client, ClientId, Prediction, Server, ServerOptions};
use abilium::{Catalog, Runtime, Time};
use crowd::Crowd;
use game::{Armies, Game, Setup};
use mirror::Mirror;
use timing::{median, time_ns};

const WARM_FRAMES: usize = 900;
const JOINING_ROUNDS: usize = 10;
const TIMED_ROUNDS: usize = 60;

fn main() -> ExitCode {
    let units = std::env::args().nth(1).map_or(Some(100_000), |it| it.parse().ok());
    let Some(units) = units.filter(|it| (200..=200_000).contains(it)) else {
        eprintln!("UNITS is a whole number from 200 to 200,000");
        return ExitCode::FAILURE;
    };
    let catalog =
        Catalog::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../horde/horde.toml")).unwrap();
    let mut game = Game::new(Setup {
        catalog: &catalog,
        crowd: Crowd { units, archetypes: 6 },
        has_listener: false,
    });
    let (mut armies, mut frames) = (Armies::muster(&mut game), 0..);
    let mut play = |game: &mut Game, count| {
        frames.by_ref().take(count).for_each(|frame| _ = armies.play(game, frame, false, &mut ()))
    };
    play(&mut game, WARM_FRAMES);

    let (id, mut runtime, mut world) =
        (ClientId::from_bits(1), Runtime::new(catalog.clone()).unwrap(), World::new());
    let mut client = Client::new(&mut runtime, id).unwrap();
    let mut server =
        Server::new(&game.runtime, ServerOptions::new().bytes_per_send(4 << 20)).unwrap();
    client.set_prediction(Prediction::Nothing);
    server.connect(id);
    server.set_viewpoints(id, &[(abilium::Position::ORIGIN, f64::INFINITY)]).unwrap();
    let (mut mirror, mut rounds) = (Mirror::new(&game.runtime), Vec::new());
    for round in 0..JOINING_ROUNDS + TIMED_ROUNDS {
        play(&mut game, 2);
        let (acknowledgement, mut packets) = (client.packet(), Vec::new());
        let (our_ns, ()) = time_ns(|| {
            server.receive(id, acknowledgement).unwrap();
            server
                .send(&mut game.runtime, &mut game.world, |_, it| packets.push(it.to_vec()))
                .unwrap();
        });
        packets.iter().for_each(|it| client.receive(it).unwrap());
        client.step(&mut runtime, &mut world, Time::frame(30)).unwrap();
        client.drain_notices().for_each(drop);
        let (their_ns, their_bytes) = mirror.send(&mut game.runtime, &mut game.world);
        let our_bytes = packets.iter().map(Vec::len).sum::<usize>();
        rounds.extend((round >= JOINING_ROUNDS).then_some([
            our_bytes as f64,
            their_bytes as f64,
            our_ns / 1e6,
            their_ns / 1e6,
        ]));
    }

    let real = totals(&game.runtime, &game.world);
    for (health, instances) in [totals(&runtime, &world), mirror.totals()] {
        assert!(
            instances == real.1 && (health / real.0 - 1.0).abs() < 1e-3,
            "a client differs from the server"
        );
    }
    let [our_bytes, their_bytes, our_ms, their_ms] =
        [0, 1, 2, 3].map(|at| median(rounds.iter().map(|it| it[at]).collect()));
    println!(
        "bytes  {:.2}x replicon's: {our_bytes:.0} against {their_bytes:.0} for each send",
        our_bytes / their_bytes
    );
    println!(
        "time   {:.2}x replicon's: {our_ms:.2} against {their_ms:.2} ms of the server's",
        our_ms / their_ms
    );
    ExitCode::SUCCESS
}

/// All the health, and how many instances there are.
fn totals(runtime: &Runtime, world: &World) -> (f64, usize) {
    let (view, health) = (runtime.view(world), runtime.catalog().health().unwrap());
    view.iter()
        .fold((0.0, 0), |sum, it| (sum.0 + it.value(health).unwrap(), sum.1 + it.effects().len()))
}
