//! Runs a seed on the runtime alone and writes down all that comes of it, to compare two builds.

mod mechanics;

use std::panic::{AssertUnwindSafe, catch_unwind};

use abilium::{Catalog, ContentError};

use crate::driver::Driver;
use crate::generate::{self, Dice, Host};
use crate::operation::{Case, Mode};
use crate::trial::MOST_ENTITIES;
use crate::{OPERATIONS, Transcript};
pub use mechanics::Mechanic;

/// The state is also written on the way, since a despawn or a rewind would hide a difference.
const OPERATIONS_BETWEEN_STATES: usize = 50;

/// What a seed gave.
#[derive(Debug)]
pub struct Recording {
    /// The content, as TOML.
    pub pack: String,
    pub transcript: Transcript,
    /// Whether a panic cut the transcript short.
    pub has_panicked: bool,
    /// The world at the end.
    pub save: Vec<u8>,
}

impl Recording {
    /// The seed has the mechanics on, whichever it is.
    pub fn of(seed: u64) -> Self {
        let (case, dice) = Self::case_of(seed);
        Self::of_case(&case, dice)
            .unwrap_or_else(|error| panic!("seed {seed} makes a pack that does not load:\n{error}"))
    }

    /// `None` if the seed has no use of the mechanic, or its pack does not load without.
    pub fn without(mechanic: &Mechanic, seed: u64) -> Option<Self> {
        let (mut case, dice) = Self::case_of(seed);
        let whole = format!("{case:?}");
        (mechanic.remove)(&mut case);
        (format!("{case:?}") != whole).then(|| Self::of_case(&case, dice).ok())?
    }

    /// The seed's content, without running it.
    pub fn pack_of(seed: u64) -> String {
        generate::empty_case(&mut Dice::new(seed), Mode::Twin).pack.to_toml()
    }

    fn case_of(seed: u64) -> (Case, Dice) {
        let mut dice = Dice::new(seed);
        let mut case = generate::empty_case(&mut dice, Mode::Twin);
        generate::vary_subscriptions(seed, &mut case.options);
        (case, dice)
    }

    fn of_case(case: &Case, mut dice: Dice) -> Result<Self, ContentError> {
        let pack = case.pack.to_toml();
        let mut driver = Driver::new(&case.pack, &Catalog::from_toml(&pack)?, case.options.clone());
        driver.start_transcript();
        let host = Host::new(&mut dice, &case.pack, case.mode);
        let has_panicked = catch_unwind(AssertUnwindSafe(|| play(&mut driver, host))).is_err();
        let save = if has_panicked { Vec::new() } else { driver.save_bytes() };
        Ok(Self { pack, transcript: driver.into_transcript(), has_panicked, save })
    }

    /// The transcript's digest, or `panicked`.
    pub fn digest(&self) -> String {
        if self.has_panicked { "panicked".to_owned() } else { self.transcript.digest() }
    }
}

fn play(driver: &mut Driver, mut host: Host<'_>) {
    for count in 1..=OPERATIONS {
        let operation = host.next_operation(&driver.facts());
        if driver.can_perform(&operation) {
            driver.transcribe(&operation);
        }
        let is_last = count == OPERATIONS || driver.population() > MOST_ENTITIES;
        if count % OPERATIONS_BETWEEN_STATES == 0 || is_last {
            driver.transcribe_state();
        }
        if is_last {
            break;
        }
    }
}
