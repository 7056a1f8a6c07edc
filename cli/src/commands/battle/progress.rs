//! One line on the terminal that follows the battle.

use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

use abilium_tools::battle::{Battle, HERTZ, grouped};

/// Writes nothing unless standard error is a terminal, and clears its line when dropped.
pub(super) struct Progress {
    is_shown: bool,
    drawn: Instant,
    width: usize,
}

impl Progress {
    pub fn new() -> Self {
        let mut progress =
            Self { is_shown: stderr().is_terminal(), drawn: Instant::now(), width: 0 };
        progress.draw("Mustering the armies");
        progress
    }

    pub fn update(&mut self, battle: &Battle, frame: Duration) {
        if self.is_shown && self.drawn.elapsed() >= Duration::from_millis(100) {
            let [first, second] = battle.alive().map(|alive| grouped(alive as u64));
            let seconds = battle.frames() as f64 / f64::from(HERTZ);
            let ms = frame.as_secs_f64() * 1e3;
            self.draw(&format!("{seconds:.1} s: {first} against {second}, {ms:.2} ms a frame"));
        }
    }

    fn draw(&mut self, line: &str) {
        if self.is_shown {
            // A battle goes on without its progress.
            _ = write!(stderr(), "\r{line:<0$}\r", self.width);
            (self.drawn, self.width) = (Instant::now(), line.len());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.draw("");
    }
}
