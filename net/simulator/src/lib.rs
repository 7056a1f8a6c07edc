//! Checks a server and its clients over random bad networks. See `docs/contributing.md`.

mod compare;
mod content;
mod game;
mod hostile;
mod ledger;
mod link;
mod outlook;
mod plan;
mod player;
mod run;
mod settle;

use std::panic::{AssertUnwindSafe, catch_unwind};

use content::Content;
use plan::Mode;
use run::Run;

/// A pack takes longer to make than a run, so this many seeds in a row share one.
const SEEDS_PER_PACK: u64 = 8;

type Checked = Result<(), String>;

/// A run is cut short once the server has had so many events, as with summons that summon. The ledger would take minutes.
const MOST_EVENTS: usize = 10_000;
const FLOOD: &str = "too many events";

macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}
use ensure;

/// How much has been checked.
#[derive(Debug, Default)]
pub struct Tally {
    /// Runs that were cut short before they had settled.
    pub floods: u64,
    pub packets: u64,
    pub actions: u64,
    /// Entities that a client had when the network had settled.
    pub entities: u64,
    /// Predicting clients that were compared with a new one.
    pub twins: u64,
    /// Events that a client had to show.
    pub owed: u64,
    pub confirmed: u64,
    pub cancelled: u64,
    pub corrections: u64,
    pub departures: u64,
    pub reconnections: u64,
    /// Loads and rewinds.
    pub travels: u64,
    /// Hostile orders that were refused, and hostile packets.
    pub forgeries: u64,
    pub rubbish: u64,
}

/// Runs seeds, and keeps the packs that the next may share.
pub struct Simulator {
    pub tally: Tally,
    plain: Content,
    random: Option<(u64, Content)>,
}

impl Default for Simulator {
    fn default() -> Self {
        Self { tally: Tally::default(), plain: Content::plain(), random: None }
    }
}

impl Simulator {
    /// The content that a seed plays.
    pub fn pack(&mut self, seed: u64) -> &str {
        &self.prepare(seed).0.text
    }

    fn prepare(&mut self, seed: u64) -> (&Content, &mut Tally) {
        if Mode::of(seed) == Mode::Calm {
            return (&self.plain, &mut self.tally);
        }
        let number = seed / SEEDS_PER_PACK;
        self.random.take_if(|it| it.0 != number);
        (&self.random.get_or_insert_with(|| (number, Content::random(number))).1, &mut self.tally)
    }

    /// # Errors
    /// The first check that fails, or a panic.
    pub fn run(&mut self, seed: u64) -> Result<(), String> {
        let (content, tally) = self.prepare(seed);
        content.derived.take();
        let mut play = |is_attacked| {
            let mut run = Run::new(content, seed, is_attacked, tally);
            let outcome = catch_unwind(AssertUnwindSafe(|| run.play()));
            let outcome = outcome.unwrap_or_else(|_| Err("it panics".to_owned()));
            match outcome {
                Err(it) if it == FLOOD => run.tally.floods += 1,
                Err(it) => {
                    return Err(format!("seed {seed}, frame {}: {it}\n{:?}", run.frames, run.plan));
                }
                Ok(()) => {}
            }
            Ok::<_, String>(run.trace)
        };
        let quiet = play(false)?;
        if Mode::of(seed) == Mode::Hostile {
            ensure!(
                play(true)? == quiet,
                "seed {seed}: hostile clients change the server, or another's packets"
            );
        }
        Ok(())
    }
}
