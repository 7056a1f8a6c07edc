//! The sizes of the two sides, as a user writes them.

use std::str::FromStr;

use abilium::Team;

use super::{Army, Error};

/// Two sizes, each perhaps with its side's name: `1,20` or `Raid=20,Lair=1`. Without names they
/// are in the order of [`Battle::armies`](super::Battle::armies).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sides([(Option<String>, usize); 2]);

impl Sides {
    /// The most units in a battle.
    pub const MOST: usize = 10_000_000;

    pub(super) fn total(&self) -> usize {
        self.0[0].1 + self.0[1].1
    }

    /// In the order of the armies.
    pub(super) fn sizes(&self, armies: &[Army; 2]) -> Result<[usize; 2], Error> {
        let mut is_swapped = false;
        for (written, (name, _)) in self.0.iter().enumerate() {
            let Some(name) = name else { continue };
            let side = armies.iter().position(|army| army.team == Team::named(name));
            let [first, second] = armies.each_ref().map(|army| army.name.clone());
            is_swapped = side.ok_or(Error::UnknownSide(name.clone(), first, second))? != written;
        }
        let [(_, first), (_, second)] = self.0;
        Ok(if is_swapped { [second, first] } else { [first, second] })
    }
}

impl FromStr for Sides {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |text: &str| {
            let (name, size) = text.rsplit_once('=').map_or((None, text), |it| (Some(it.0), it.1));
            let size = size.trim().parse().ok().filter(|size| (1..Self::MOST).contains(size));
            Some((name.map(|name| name.trim().to_owned()), size?))
        };
        let both = text.split_once(',').and_then(|(a, b)| Some(Self([side(a)?, side(b)?])));
        let sides = both.filter(|it| it.total() <= Self::MOST).ok_or(
            "give two sizes, as in 1,20 or Lair=1,Raid=20; each at least 1, and 10,000,000 in all",
        )?;
        match &sides.0 {
            [(Some(a), _), (Some(b), _)] if Team::named(a) == Team::named(b) => {
                Err("it names one side twice")
            }
            _ => Ok(sides),
        }
    }
}
