//! Which frames are timed, and the means of measuring.

use std::time::Instant;

pub const WARM_FRAMES: usize = 900;
pub const TIMED_FRAMES: usize = 240;
/// Movement starts shortly before the timed frames, to keep the run short.
pub const FIRST_MOVE: usize = WARM_FRAMES - 30;

pub struct Horde {
    pub frames_ms: Vec<f64>,
    pub blows: usize,
    pub bytes_each: Option<usize>,
    /// What each costs on every frame, in frames.
    pub hash: f64,
    pub checkpoint: f64,
    /// New content by a patch, and by saving and loading into a new runtime.
    pub patch_ms: f64,
    pub reload_ms: f64,
}

impl Horde {
    pub fn frame_ms(&self) -> f64 {
        median(self.frames_ms.clone())
    }

    /// Times can be compared only between games that deal about as many blows.
    pub fn check_same_work(&self, other: &Self) -> Result<(), String> {
        let (ours, theirs) = (self.blows, other.blows);
        if (0.9..1.1).contains(&(ours as f64 / theirs as f64)) {
            return Ok(());
        }
        Err(format!("the games did different work: {ours} and {theirs} blows"))
    }
}

pub fn ms(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

pub fn median(samples: Vec<f64>) -> f64 {
    quantile(samples, 0.5)
}

pub fn quantile(mut samples: Vec<f64>, share: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() as f64 * share) as usize]
}

/// `None` off Linux.
pub fn resident_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(size.split_whitespace().next()?.parse::<usize>().ok()? * 1024)
}
