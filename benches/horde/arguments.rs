//! The command line.

use std::env;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::crowd::Crowd;
use crate::packs;

const USAGE: &str = "usage: horde [PACK|cliffs|net|parts|rollback] [UNITS] [HOST_ARCHETYPES]";
/// Fewer leave out a class, and more make a field that is wider than an attack's range.
const UNITS: RangeInclusive<usize> = 200..=1_200_000;
const ARCHETYPES: RangeInclusive<usize> = 1..=256;

pub enum Mode {
    /// This pack against the game by hand.
    Compare(PathBuf),
    Cliffs,
    Net,
    Parts,
    Rollback,
}

pub struct Arguments {
    pub mode: Mode,
    pub crowd: Crowd,
}

/// `cargo test --all-targets` runs benchmarks too, but without `--bench`.
pub fn is_cargo_test() -> bool {
    env::var_os("CARGO_PKG_NAME").is_some() && !env::args_os().any(|word| word == "--bench")
}

impl Arguments {
    pub fn parse() -> Result<Self, String> {
        let words = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        let mut words = words.filter(|word| word != "--bench").peekable();
        let mode = match words.next_if(|word| word.parse::<f64>().is_err()).as_deref() {
            None => Mode::Compare(packs::path("horde.toml")),
            Some("cliffs") => Mode::Cliffs,
            Some("net") => Mode::Net,
            Some("parts") => Mode::Parts,
            Some("rollback") => Mode::Rollback,
            Some(word) if word.starts_with('-') => return Err(unexpected(word)),
            Some(pack) => Mode::Compare(pack.into()),
        };
        let units = number(words.next(), "UNITS", UNITS)?.unwrap_or(100_000);
        let archetypes = number(words.next(), "HOST_ARCHETYPES", ARCHETYPES)?.unwrap_or(6);
        match words.next() {
            Some(word) => Err(unexpected(&word)),
            None => Ok(Self { mode, crowd: Crowd { units, archetypes } }),
        }
    }
}

fn unexpected(word: &str) -> String {
    format!("unexpected argument `{word}`\n{USAGE}")
}

fn number(
    word: Option<String>,
    name: &str,
    range: RangeInclusive<usize>,
) -> Result<Option<usize>, String> {
    let Some(word) = word else { return Ok(None) };
    let (least, most) = (range.start(), range.end());
    match word.parse() {
        Ok(number) if range.contains(&number) => Ok(Some(number)),
        _ => Err(format!("{name} is a whole number from {least} to {most}, not `{word}`\n{USAGE}")),
    }
}
