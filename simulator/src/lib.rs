//! Checks the runtime on random content and random operations. See `docs/simulator.md`.
//!
//! ```
//! let mut tally = abilium_simulator::Tally::default();
//! abilium_simulator::simulate(1, &mut tally).unwrap();
//! assert!(tally.operations() > 0);
//! ```

mod content;
mod driver;
mod facts;
mod generate;
mod model;
mod operation;
mod recording;
mod script;
mod shrink;
mod tally;
mod threads;
mod transcript;
mod trial;
mod twin;

use generate::{Dice, Host};
use operation::{Case, Mode};
pub use recording::{Mechanic, Recording};
pub use tally::Tally;
pub use threads::use_threads;
pub use transcript::Transcript;
use trial::Trial;

/// How many operations are drawn for one pack.
const OPERATIONS: usize = 400;

const MODES: [Mode; 5] =
    [Mode::Model, Mode::Mechanics, Mode::Composing, Mode::Everything, Mode::Twin];

/// Words from the errors of the limits on sums over a whole definition, which the generator does not add up.
const RARELY_PASSED: [&str; 3] = ["effects at once", "may carry at most", "may capture at most"];

/// Runs the case that the seed makes. Seeds take turns among the modes.
///
/// # Errors
/// On a disagreement: a shrunk content pack with a scenario that shows it.
pub fn simulate(seed: u64, tally: &mut Tally) -> Result<(), String> {
    let mode = MODES[seed as usize % MODES.len()];
    let mut dice = Dice::new(seed);
    let mut case = generate::empty_case(&mut dice, mode);
    case.pack.extra_room = [0, 0, 2, 60][seed as usize / MODES.len() % 4];
    case.options.explains_every = [Some(1), None, Some(2)][seed as usize % 3];
    case.options.is_parallel |= threads::are_chosen();
    let mut trial = match Trial::new(&case).map_err(|error| error.to_string()) {
        Ok(trial) => trial,
        Err(error) if RARELY_PASSED.iter().any(|limit| error.contains(limit)) => return Ok(()),
        Err(error) => {
            let pack = case.pack.to_toml();
            return Err(format!("seed {seed} makes a pack that does not load:\n{error}\n{pack}"));
        }
    };
    let mut host = Host::new(&mut dice, &case.pack, mode);
    let outcome =
        (0..OPERATIONS).try_for_each(|_| trial.perform(&host.next_operation(&trial.facts)));
    tally.add(mode, &trial);
    outcome.map_err(|found| {
        let operations = trial.lines.iter().map(|(operation, _)| operation.clone()).collect();
        let small = shrink::shrink(Case { operations, ..case.clone() });
        let mut again = Trial::new(&small).expect("shrinking keeps only packs that load");
        match again.replay() {
            Err(found) => script::scenario(&format!("seed {seed}"), &small, &again, &found),
            Ok(()) => script::scenario(&format!("seed {seed}, only once"), &case, &trial, &found),
        }
    })
}
