//! What is asked of the dummy, by name, and the limits on it.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Error;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    /// The caster's template.
    pub template: String,
    /// Abilities, best first, each perhaps followed by `:always` or `:maintain`. Empty for the template's.
    pub priority: Vec<String>,
    /// The dummy's template. Without one it has default attributes and nothing else.
    pub target: Option<String>,
    /// The length of each fight.
    pub seconds: f64,
    /// How many fights there are. Their seeds count up from `seed`.
    pub seeds: u32,
    pub seed: u64,
    pub sweep: Option<Axis>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            template: String::new(),
            priority: Vec::new(),
            target: None,
            seconds: 60.0,
            seeds: 20,
            seed: 0,
            sweep: None,
        }
    }
}

impl Setup {
    pub const MOST_SECONDS: f64 = 3600.0;
    pub const MOST_SEEDS: u32 = 1000;
    /// Seconds of all the fights together, which is what decides the real time.
    pub const MOST_IN_ALL: f64 = 1_000_000.0;

    pub fn check_seconds(seconds: f64) -> Result<f64, String> {
        let fits = (1.0..=Self::MOST_SECONDS).contains(&seconds);
        fits.then_some(seconds)
            .ok_or_else(|| format!("a fight lasts from 1 to {} seconds", Self::MOST_SECONDS))
    }

    /// Refuses what is past a limit. It needs no content.
    pub fn check(&self) -> Result<(), Error> {
        Self::check_seconds(self.seconds).map_err(Error::Limit)?;
        if !(1..=Self::MOST_SEEDS).contains(&self.seeds) {
            return Err(Error::Limit(format!("there can be 1 to {} seeds", Self::MOST_SEEDS)));
        }
        self.sweep.iter().try_for_each(Axis::check).map_err(|it| Error::Limit(it.into()))?;
        let rounds = 1 + self.sweep.as_ref().map_or(0, |_| Axis::POINTS);
        if self.seconds * f64::from(self.seeds * rounds) > Self::MOST_IN_ALL {
            return Err(Error::too_long());
        }
        Ok(())
    }
}

/// The attribute to chart against.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Axis {
    /// One of the caster's, or of the dummy's after `target.`.
    pub attribute: String,
    /// Its first and last base. Without them, from 0 to twice what the template has.
    #[serde(default)]
    pub range: Option<[f64; 2]>,
}

impl Axis {
    pub const POINTS: u32 = 11;
    const RULE: &str = "a range is two numbers, the lower first, as in Power=10..50";

    fn check(&self) -> Result<(), &'static str> {
        let is_sound = |[from, to]: [f64; 2]| from < to && (to - from).is_finite();
        if self.range.is_none_or(is_sound) { Ok(()) } else { Err(Self::RULE) }
    }
}

impl FromStr for Axis {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let Some((attribute, range)) = text.rsplit_once('=') else {
            return Ok(Self { attribute: text.to_owned(), range: None });
        };
        let (from, to) = range.split_once("..").ok_or(Self::RULE)?;
        let range = [from, to].map(|end| end.trim().parse().unwrap_or(f64::NAN));
        let axis = Self { attribute: attribute.to_owned(), range: Some(range) };
        axis.check().map(|()| axis)
    }
}
