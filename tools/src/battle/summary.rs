//! How a battle went, as text and as JSON.

use std::fmt;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::{Battle, HERTZ, NetSummary};

/// Frames that begin with this share alive are the ones at full load.
const FULL_LOAD: f64 = 0.8;

/// How long each frame took, in milliseconds.
#[derive(Default)]
pub struct FrameTimes {
    all: Vec<f32>,
    at_full_load: Vec<f32>,
}

impl FrameTimes {
    pub fn record(&mut self, time: Duration, share_alive: f64) {
        let ms = time.as_secs_f32() * 1e3;
        self.all.push(ms);
        if share_alive >= FULL_LOAD {
            self.at_full_load.push(ms);
        }
    }
}

/// The median and the 99th percentile by nearest rank, to a tenth of a microsecond.
fn percentiles(times: &mut [f32]) -> Option<[f64; 2]> {
    times.sort_unstable_by(f32::total_cmp);
    let at = |percent: usize| f64::from(times[(times.len() * percent).div_ceil(100) - 1]);
    (!times.is_empty()).then(|| [50, 99].map(|percent| (at(percent) * 1e4).round() / 1e4))
}

#[derive(Debug, Serialize)]
pub struct Side {
    pub name: String,
    pub units: usize,
    pub alive: usize,
}

/// The fields are the keys of `--json`.
#[derive(Debug, Serialize)]
pub struct Summary {
    pub entities: usize,
    pub seed: u64,
    pub threads: usize,
    pub frames: u64,
    pub seconds: f64,
    pub contested_seconds: f64,
    pub winner: Option<String>,
    pub sides: [Side; 2],
    pub activations: u64,
    pub pulses: u64,
    pub blows: u64,
    pub deaths: u64,
    pub revivals: u64,
    pub summons: u64,
    #[serde(serialize_with = "as_map")]
    pub refusals: Vec<(&'static str, u64)>,
    pub frame_ms_median: f64,
    pub frame_ms_p99: f64,
    pub full_load_frames: usize,
    pub full_load_frame_ms_median: Option<f64>,
    /// In hexadecimal, because many readers of JSON cannot hold 64 bits in a number.
    pub state_hash: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub net: Option<NetSummary>,
}

fn as_map<S: Serializer>(pairs: &[(&str, u64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().copied())
}

impl Summary {
    pub fn new(battle: &Battle, mut times: FrameTimes) -> Self {
        let (counters, options) = (battle.counters(), battle.options());
        let [frame_ms_median, frame_ms_p99] = percentiles(&mut times.all).unwrap_or_default();
        Self {
            entities: battle.roster().len(),
            seed: options.seed,
            threads: options.threads.unwrap_or_else(abilium::rayon::current_num_threads),
            frames: battle.frames(),
            seconds: battle.frames() as f64 / f64::from(HERTZ),
            contested_seconds: battle.contested_frames() as f64 / f64::from(HERTZ),
            winner: battle.winner().map(|army| army.name.clone()),
            sides: [0, 1].map(|side| Side {
                name: battle.armies()[side].name.clone(),
                units: battle.strength()[side],
                alive: battle.alive()[side],
            }),
            activations: counters.activations,
            pulses: counters.pulses,
            blows: counters.blows,
            deaths: counters.deaths,
            revivals: counters.revivals,
            summons: counters.summons,
            refusals: counters.refusals().iter().map(|(code, n)| (code.name(), *n)).collect(),
            frame_ms_median,
            frame_ms_p99,
            full_load_frames: times.at_full_load.len(),
            full_load_frame_ms_median: percentiles(&mut times.at_full_load).map(|it| it[0]),
            state_hash: format!("{:016x}", battle.state_hash()),
            net: battle.net_summary(),
        }
    }

    /// Who won, in a sentence with no full stop.
    pub fn verdict(&self) -> String {
        let ([first, second], seconds) = (&self.sides, self.contested_seconds);
        let leader = if first.alive > second.alive { first } else { second };
        match &self.winner {
            Some(winner) => format!("{winner} has won after {seconds:.1} s"),
            None if leader.alive == 0 => format!("Nobody is left after {seconds:.1} s"),
            None if first.alive == second.alive => format!("Level after {seconds:.1} s"),
            None => format!("{} leads after {seconds:.1} s", leader.name),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is text")
    }

    fn refused(&self) -> u64 {
        self.refusals.iter().map(|(_, count)| count).sum()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}.", self.verdict())?;
        let [first, second] = self.sides.each_ref().map(|Side { name, units, alive }| {
            format!("{name} {} of {}", grouped(*alive as u64), grouped(*units as u64))
        });
        writeln!(f, "  survivors    {first}, {second}")?;
        writeln!(f, "  activations  {}", grouped(self.activations))?;
        write!(f, "  refusals     {}", grouped(self.refused()))?;
        for (position, (code, count)) in self.refusals.iter().enumerate() {
            write!(f, "{} {code} {}", if position == 0 { ':' } else { ',' }, grouped(*count))?;
        }
        writeln!(f, "\n  pulses       {}", grouped(self.pulses))?;
        writeln!(f, "  blows        {}", grouped(self.blows))?;
        write!(f, "  deaths       {}", grouped(self.deaths))?;
        if self.revivals > 0 {
            write!(f, ", and {} revived", grouped(self.revivals))?;
        }
        if self.summons > 0 {
            write!(f, "\n  summons      {}", grouped(self.summons))?;
        }
        if let Some(net) = &self.net {
            write!(f, "\n{net}")?;
        }
        let threads = if self.threads == 1 { "thread" } else { "threads" };
        writeln!(f, "\n  frames       {} on {} {threads}", grouped(self.frames), self.threads)?;
        let (median, p99) = (self.frame_ms_median, self.frame_ms_p99);
        write!(f, "  frame time   median {median:.2} ms, p99 {p99:.2} ms")?;
        if let Some(median) = self.full_load_frame_ms_median {
            write!(f, "; median {median:.2} ms while {:.0}% were alive", FULL_LOAD * 100.0)?;
        }
        write!(f, "\n  state hash   {}", self.state_hash)
    }
}

/// A count with a comma between thousands.
pub fn grouped(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let mut times: Vec<f32> = (1..=200u8).rev().map(f32::from).collect();
        assert_eq!(percentiles(&mut times), Some([100.0, 198.0]));
        assert_eq!(percentiles(&mut [7.0]), Some([7.0, 7.0]));
        assert_eq!(percentiles(&mut []), None);
    }

    #[test]
    fn counts_are_grouped() {
        assert_eq!([0, 999, 1000, 12_000_034].map(grouped), ["0", "999", "1,000", "12,000,034"]);
    }
}
