//! One player and one foe: what a change costs, and what a bad link does to play.

use abilium::hecs::{Entity, World};
use abilium::net::{Server, ServerOptions};
use abilium::{Catalog, EventKind, Runtime, Time};

use super::link::{Player, Quality};

const MINUTE: usize = 3600;
const PERFECT: Quality = Quality { delay: [0, 0], loss: 0.0 };
/// 250 ms there and back.
const POOR: Quality = Quality { delay: [7, 8], loss: 0.1 };

struct Duel {
    runtime: Runtime,
    world: World,
    server: Server,
    player: Player,
    foe: Entity,
    frame: usize,
}

impl Duel {
    fn new(catalog: &Catalog, [hero, foe]: [&str; 2], quality: Quality) -> Self {
        let (mut runtime, mut world) = (Runtime::new(catalog.clone()).unwrap(), World::new());
        let [hero, foe] =
            [hero, foe].map(|it| runtime.spawn(&mut world, catalog.template(it).unwrap()).unwrap());
        runtime.subscribe(&[EventKind::Activated]);
        let (mut server, hero) = (
            Server::new(&runtime, ServerOptions::new()).unwrap(),
            runtime.view(&world).get(hero).unwrap().id(),
        );
        let player = Player::join(&mut server, catalog, (0, hero), &[], quality);
        let mut duel = Self { runtime, world, server, player, foe, frame: 0 };
        duel.play(300, None);
        duel
    }

    /// Returns the bytes that were sent, and the activations that the server ran.
    fn play(&mut self, frames: usize, ability: Option<&str>) -> (usize, usize) {
        let Self { runtime, world, server, player, foe, frame } = self;
        let foe = runtime.view(world).get(*foe).unwrap().id();
        let button = ability.map(|it| (runtime.catalog().ability(it).unwrap(), foe));
        for _ in 0..frames {
            *frame += 1;
            player.deliver_to(server, *frame);
            server.run_actions(runtime, world).unwrap();
            runtime.step(world, Time::frame(60)).unwrap();
            if frame.is_multiple_of(2) {
                server.send(runtime, world, |_, packet| player.post(*frame, packet)).unwrap();
            }
            player.play(*frame, button);
        }
        (std::mem::take(&mut player.bytes), runtime.drain_events().len())
    }
}

pub fn report(catalog: &Catalog) {
    let (health, inspired) =
        (catalog.attribute("Health").unwrap(), catalog.effect("Inspired").unwrap());
    // The stream has the same length in each, and so the headers do.
    let bytes = |is_waiting: bool, is_hurt: bool| {
        let mut it = Duel::new(catalog, ["Grunt", "Grunt"], PERFECT);
        is_waiting.then(|| it.runtime.edit(&mut it.world).apply(it.foe, inspired).unwrap());
        it.play(10, None);
        is_hurt.then(|| it.runtime.edit(&mut it.world).set_base(it.foe, health, 137.4).unwrap());
        it.play(60, None).0
    };
    let idle = bytes(false, false);
    println!(
        "waiting  {} bytes in a second, for an entity with a running timer",
        bytes(true, false) - idle
    );
    println!(
        "health   {} bytes for one change, beside a header of {}",
        bytes(false, true) - idle,
        idle / 30
    );
    for (hero, ability) in [("Grunt", "Attack"), ("Mage", "Fireball")] {
        let [(perfect, _), (poor, corrections)] = [PERFECT, POOR].map(|quality| {
            let mut it = Duel::new(catalog, [hero, "Dummy"], quality);
            (it.play(10 * MINUTE, Some(ability)).1, it.player.client.corrections())
        });
        println!(
            "held     {:.3}x the activations of {ability} at 250 ms and 10% loss: {poor} against {perfect} in ten minutes, with {corrections} corrections",
            poor as f64 / perfect as f64
        );
    }
}
