//! The fuzz targets for packets, on seeded input. `GAMES=100000` plays more.

#[path = "../../fuzz/src/net.rs"]
mod target;

use target::{Count, Victim, play};

fn play_many(victim: Victim) {
    let games = std::env::var("GAMES").map_or(10, |it| it.parse().expect("it is a number"));
    let (mut all, mut failed) = (Count::default(), Vec::new());
    for seed in 0..games {
        let byte = |at: u64| xxhash_rust::xxh3::xxh3_64_with_seed(&at.to_le_bytes(), seed) as u8;
        let input: Vec<_> = (0..600).map(byte).collect();
        match std::panic::catch_unwind(|| play(victim, &input)) {
            Ok(it) => (all.taken, all.refused) = (all.taken + it.taken, all.refused + it.refused),
            Err(_) => failed.push(seed),
        }
    }
    println!("{all:?}");
    assert!(failed.is_empty(), "these seeds panic: {failed:?}");
    assert!(all.taken > 0 && all.refused > 0);
}

#[test]
fn a_server_survives_damaged_packets() {
    play_many(Victim::Server);
}

#[test]
fn a_client_survives_damaged_packets() {
    play_many(Victim::Client);
}
