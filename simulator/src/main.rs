//! Runs the simulator for a number of operations or seconds.

use std::process::ExitCode;
use std::time::Instant;

use abilium_simulator::{Tally, simulate};
use clap::Parser;

/// Checks the runtime on random content. On a disagreement, prints a pack for `abilium test`.
#[derive(Parser)]
struct Arguments {
    /// The first seed. Each seed is one pack and about 400 operations.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Stop after the seed that reaches this many operations.
    #[arg(long, default_value_t = 200_000)]
    operations: u64,
    /// Run for this long instead.
    #[arg(long, conflicts_with = "operations")]
    seconds: Option<u64>,
}

fn main() -> ExitCode {
    let Arguments { mut seed, operations, seconds } = Arguments::parse();
    let (began, mut tally) = (Instant::now(), Tally::default());
    // A panic is reported with its case, not once for each attempt to shrink that.
    std::panic::set_hook(Box::new(|panic| {
        static FIRST: std::sync::Once = std::sync::Once::new();
        FIRST.call_once(|| eprintln!("{panic}"));
    }));
    while seconds.map_or(tally.operations() < operations, |it| began.elapsed().as_secs() < it) {
        if let Err(report) = simulate(seed, &mut tally) {
            eprintln!("seed {seed} disagrees, {} operations into the run", tally.operations());
            print!("{report}");
            return ExitCode::FAILURE;
        }
        seed = seed.wrapping_add(1);
    }
    println!("{tally}\nno disagreement in {:.1?}", began.elapsed());
    ExitCode::SUCCESS
}
