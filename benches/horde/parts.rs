//! Where a frame's time goes, how much of it other threads can share, and how slow the slowest frames are.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use abilium::{Catalog, RuntimeBuilder};

use crate::crowd::Crowd;
use crate::measure::{FIRST_MOVE, WARM_FRAMES, median, ms, quantile};
use crate::on_abilium::{Armies, Game, Part, Setup, Watcher};

/// Enough for their slowest hundredth to be several frames.
const FRAMES: usize = 600;

/// The milliseconds of each part, frame by frame.
struct Laps {
    last: Instant,
    parts: Vec<(Part, Vec<f64>)>,
}

impl Watcher for Laps {
    fn ended(&mut self, part: Part) {
        let lap = std::mem::replace(&mut self.last, Instant::now()).elapsed().as_secs_f64() * 1e3;
        match self.parts.iter_mut().find(|it| it.0 == part) {
            Some((_, laps)) => laps.push(lap),
            None => self.parts.push((part, vec![lap])),
        }
    }
}

fn warmed_up(
    setup: Setup<'_>,
    is_queued: bool,
    options: impl FnOnce(RuntimeBuilder) -> RuntimeBuilder,
) -> (Game, Armies) {
    let mut game = Game::built(setup, options);
    let mut armies = Armies::muster(&mut game);
    armies.is_queued = is_queued;
    (0..WARM_FRAMES)
        .for_each(|frame| _ = armies.play(&mut game, frame, frame >= FIRST_MOVE, &mut ()));
    (game, armies)
}

fn timed((mut game, mut armies): (Game, Armies)) -> (Vec<f64>, Laps) {
    let mut laps = Laps { last: Instant::now(), parts: Vec::new() };
    let frame = |frame| {
        laps.last = Instant::now();
        ms(|| _ = armies.play(&mut game, frame, true, &mut laps))
    };
    ((WARM_FRAMES..WARM_FRAMES + FRAMES).map(frame).collect(), laps)
}

/// The share of one thread's time that goes on work which is offered to others.
fn shared_out(setup: Setup<'_>, is_queued: bool) -> f64 {
    let nanoseconds = Arc::new(AtomicU64::new(0));
    let counter = nanoseconds.clone();
    let alone = move |_: usize, _: &(dyn Fn() + Sync), own: &mut dyn FnMut()| {
        counter.fetch_add((ms(own) * 1e6) as u64, Relaxed);
    };
    let game = warmed_up(setup, is_queued, |it| it.host_threads(2, alone));
    nanoseconds.store(0, Relaxed);
    let total_ms: f64 = timed(game).0.iter().sum();
    nanoseconds.load(Relaxed) as f64 / 1e6 / total_ms
}

pub fn report(catalog: &Catalog, crowd: Crowd) {
    let setup = Setup { catalog, crowd, has_listener: false };
    for (name, is_queued) in [("a call for each attack", false), ("queued attacks", true)] {
        let (frames, laps) = timed(warmed_up(setup, is_queued, |it| it));
        let (alone, _) = timed(warmed_up(setup, is_queued, RuntimeBuilder::single_threaded));
        println!("{name:24} {:>8} {:>8} {:>8}", "median", "mean", "99th");
        let parts = laps.parts.into_iter().map(|(part, laps)| (format!("{part:?}"), laps));
        for (name, times) in
            parts.chain([("frame".into(), frames), ("on one thread".into(), alone)])
        {
            let mean = times.iter().sum::<f64>() / times.len() as f64;
            println!(
                "  {name:22} {:8.3} {mean:8.3} {:8.3} ms",
                median(times.clone()),
                quantile(times, 0.99)
            );
        }
        println!(
            "  serial: {:.0}% of the time on one thread",
            100.0 * (1.0 - shared_out(setup, is_queued))
        );
    }
}
