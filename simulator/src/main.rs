//! Runs the simulator for a number of operations or seconds, or prints what seeds give.

use std::io::{self, Write};
use std::ops::Range;
use std::process::ExitCode;
use std::time::Instant;

use abilium_simulator::{Recording, Tally, simulate, use_threads};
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
    /// Share all parallel work among this many threads. More than one needs RUSTFLAGS="--cfg fine_grain".
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..))]
    threads: Option<u8>,
    /// Check nothing, and print the digest of each seed from FIRST up to but not including END.
    #[arg(long, exclusive = true, value_name = "FIRST..END", value_parser = parse_seeds)]
    digests: Option<Range<u64>>,
    /// Check nothing, and print a seed's pack and the transcript that its digest is made of.
    #[arg(long, exclusive = true, value_name = "SEED")]
    transcript: Option<u64>,
}

fn parse_seeds(text: &str) -> Result<Range<u64>, &'static str> {
    let ends = text.split_once("..");
    let seeds = ends.and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    seeds.filter(|seeds| !seeds.is_empty()).ok_or("expected at least one seed, as in 0..300")
}

fn main() -> ExitCode {
    let Arguments { seed, operations, seconds, threads, digests, transcript } = Arguments::parse();
    if let Some(Err(message)) = threads.map(|count| use_threads(count.into())) {
        eprintln!("{message}");
        return ExitCode::FAILURE;
    }
    match (digests, transcript) {
        (Some(seeds), _) => print_each(seeds, |seed, it| format!("{seed} {}\n", it.digest())),
        (_, Some(seed)) => {
            print_each([seed], |_, it| format!("{}\n{}", it.pack, it.transcript.text()))
        }
        _ => check(seed, operations, seconds),
    }
}

/// Fails if a seed panics, but goes on to the rest.
fn print_each(
    seeds: impl IntoIterator<Item = u64>,
    text: impl Fn(u64, &Recording) -> String,
) -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for seed in seeds {
        let recording = Recording::of(seed);
        if recording.has_panicked {
            status = ExitCode::FAILURE;
        }
        // `print!` would panic when a reader such as `head` has had enough.
        if io::stdout().write_all(text(seed, &recording).as_bytes()).is_err() {
            return ExitCode::FAILURE;
        }
    }
    status
}

fn check(mut seed: u64, operations: u64, seconds: Option<u64>) -> ExitCode {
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
