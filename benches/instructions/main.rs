//! Small fixed workloads on one thread, whose instructions `.ci/instructions` counts.

#![allow(dead_code, reason = "it uses a part of the horde and of the workloads")]

#[path = "../horde/crowd.rs"]
mod crowd;
#[path = "../horde/on_abilium/game.rs"]
mod game;
#[path = "../common/ours.rs"]
mod ours;
#[path = "../horde/random.rs"]
mod random;
#[path = "../common/side.rs"]
mod side;
#[path = "../common/workloads.rs"]
mod workloads;

use abilium::{Catalog, RuntimeBuilder};
use crowd::Crowd;
use game::{Armies, Game, Setup};
use ours::{Ours, Variant};
use side::Side;
use workloads::{Scene, Workload};

const UNITS: usize = 3000;
/// By then units are dying and being replaced.
const WARM_FRAMES: usize = 600;
const FRAMES: usize = 120;

/// Only what runs inside this is counted.
#[inline(never)]
fn counted(work: &mut dyn FnMut()) {
    work();
    // Or it would jump to the work, and never be seen to return.
    std::hint::black_box(());
}

fn horde(is_queued: bool) {
    let catalog = Catalog::load(concat!(env!("CARGO_MANIFEST_DIR"), "/horde/horde.toml")).unwrap();
    let setup = Setup {
        catalog: &catalog,
        crowd: Crowd { units: UNITS, archetypes: 6 },
        has_listener: false,
    };
    let mut game = Game::built(setup, RuntimeBuilder::single_threaded);
    let mut armies = Armies::muster(&mut game);
    armies.is_queued = is_queued;
    let mut play = |frame| _ = armies.play(&mut game, frame, true, &mut ());
    (0..WARM_FRAMES).for_each(&mut play);
    counted(&mut || (WARM_FRAMES..WARM_FRAMES + FRAMES).for_each(&mut play));
}

fn main() {
    let name = std::env::args().nth(1).unwrap_or_default();
    match (&name[..], Workload::ALL.into_iter().find(|it| it.name() == name)) {
        ("horde", _) => horde(false),
        ("queued", _) => horde(true),
        (_, Some(workload)) => {
            let mut ours = Ours::new(workload, Variant::OneThread, &Scene::new(UNITS));
            counted(&mut || ours.run());
        }
        _ => {
            eprintln!(
                "usage: instructions horde|queued|{}",
                Workload::ALL.map(Workload::name).join("|")
            );
            std::process::exit(2);
        }
    }
}
