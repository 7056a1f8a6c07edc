//! The horde with clients.

mod duel;
mod link;

use abilium::net::{Server, ServerOptions};
use abilium::{Catalog, EventKind, StableId};
use link::{Player, Quality};

use crate::crowd::Crowd;
use crate::measure::{FIRST_MOVE, TIMED_FRAMES, WARM_FRAMES, median, ms};
use crate::on_abilium::{Armies, Game, Setup};

const CLIENTS: usize = 100;
/// With those who are on their way out, this takes in about 500.
const SIGHT: f64 = 39.5;
/// 300 ms there and back.
const LINK: Quality = Quality { delay: [9, 9], loss: 0.0 };
const JOINING_FRAMES: usize = 120;

pub fn report(catalog: &Catalog, crowd: Crowd) {
    duel::report(catalog);
    let mut game = Game::new(Setup { catalog, crowd, has_listener: false });
    let (mut armies, mut frames) = (Armies::muster(&mut game), 0..);
    let mut play = |game: &mut Game| {
        let frame = frames.next().unwrap();
        (frame, ms(|| _ = armies.play(game, frame, frame >= FIRST_MOVE, &mut ())))
    };
    (0..WARM_FRAMES).for_each(|_| _ = play(&mut game));
    let dummy = catalog.template("Dummy").unwrap();
    let heroes: Vec<_> = (1..=CLIENTS).map(|slot| game.spawn(dummy, slot)).collect();
    let heroes: Vec<_> =
        heroes.iter().map(|it| game.runtime.view(&game.world).get(*it).unwrap().id()).collect();
    for (name, kinds) in
        [("state", &[][..]), ("events", &[EventKind::Damaged, EventKind::Applied, EventKind::Died])]
    {
        let alone = median((0..TIMED_FRAMES).map(|_| play(&mut game).1).collect());
        let it = serve(&mut game, &mut play, &heroes, kinds);
        println!(
            "{name:8} {:.2}x of the horde's frame for one send to {CLIENTS} clients who see {} each: {:.2} against {alone:.2} ms, and {} bytes a second for each",
            it.send_ms / alone,
            it.seen,
            it.send_ms,
            it.bytes_per_second
        );
        println!(
            "         {:.4}x for a client to take in a packet, rewind and replay at 300 ms: {:.0} us",
            it.replay_ms / alone,
            it.replay_ms * 1e3
        );
    }
}

struct Served {
    /// All of the server's work for two frames.
    send_ms: f64,
    replay_ms: f64,
    seen: usize,
    bytes_per_second: usize,
}

/// Each player holds the attack button on someone in sight.
fn serve(
    game: &mut Game,
    play: &mut impl FnMut(&mut Game) -> (usize, f64),
    heroes: &[StableId],
    kinds: &[EventKind],
) -> Served {
    let catalog = game.runtime.catalog().clone();
    let (mut server, attack) = (
        Server::new(&game.runtime, ServerOptions::new().sight(SIGHT)).unwrap(),
        catalog.ability("Attack").unwrap(),
    );
    let mut players: Vec<_> = heroes
        .iter()
        .copied()
        .enumerate()
        .map(|it| Player::join(&mut server, &catalog, it, kinds, LINK))
        .collect();
    let (mut sends, mut replays, mut frame) = (Vec::new(), Vec::new(), 0);
    for round in 0..(JOINING_FRAMES + TIMED_FRAMES) / 2 {
        if round == JOINING_FRAMES / 2 {
            (sends, replays) = (Vec::new(), Vec::new());
            players.iter_mut().for_each(|it| it.bytes = 0);
        }
        let mut time = 0.0;
        for is_sending in [false, true] {
            time += ms(|| {
                players.iter_mut().for_each(|it| it.deliver_to(&mut server, frame));
                server.run_actions(&mut game.runtime, &mut game.world).unwrap();
            });
            frame = play(game).0;
            if is_sending {
                time += ms(|| {
                    server
                        .send(&mut game.runtime, &mut game.world, |id, packet| {
                            players[id.to_bits() as usize].post(frame, packet)
                        })
                        .unwrap()
                });
            }
            for player in &mut players {
                let (view, hero) =
                    (player.runtime.view(&player.world), player.client.owned().next());
                let team = hero.map(|it| view.get(it).unwrap().team());
                let foe = view
                    .iter()
                    .find(|it| Some(it.team()) != team && !it.is_dead())
                    .map(|it| (attack, it.id()));
                replays.extend(player.play(frame, foe));
            }
        }
        sends.push(time);
    }
    assert!(players.iter().all(|it| it.client.predictions() > 0));
    let mean = |of: fn(&Player) -> usize| players.iter().map(of).sum::<usize>() / players.len();
    Served {
        send_ms: median(sends),
        replay_ms: median(replays),
        seen: mean(|it| it.world.len() as usize),
        bytes_per_second: mean(|it| it.bytes) * 60 / TIMED_FRAMES,
    }
}
