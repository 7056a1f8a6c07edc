//! The benchmarks' games give the results, random draws and events that they always have.

mod battle;
#[expect(dead_code, reason = "the benchmark uses the rest")]
#[path = "../horde/crowd.rs"]
mod crowd;
#[path = "../horde/on_abilium/game.rs"]
mod game;
mod horde;
#[path = "../horde/random.rs"]
mod random;

use std::path::Path;

use abilium_simulator::Transcript;

/// With `TRANSCRIPTS` naming a folder, this also writes the transcript there, for `diff`.
#[track_caller]
fn assert_golden(name: &str, transcript: &Transcript, golden: &str) {
    if let Some(folder) = std::env::var_os("TRANSCRIPTS") {
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(Path::new(&folder).join(format!("{name}.txt")), transcript.text()).unwrap();
    }
    assert_eq!(transcript.digest(), golden, "{name} goes differently; see docs/simulator.md");
}
