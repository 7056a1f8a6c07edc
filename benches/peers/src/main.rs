//! Times every workload on every side, checks their work and prints a Markdown table.
//!
//! Run it with `cargo run --release`. On Linux, Bevy needs libudev's headers (`libudev-dev`).

mod battle;
#[path = "../../common/mod.rs"]
mod common;
mod lineup;
mod measure;
mod peers;
mod table;

use std::process::ExitCode;

use clap::builder::{PossibleValue, RangedU64ValueParser};
use clap::{Parser, ValueEnum, value_parser};

use common::workloads::{MAX_SAMPLES, Scene, Workload};

#[derive(Parser)]
#[command(about)]
struct Options {
    /// Population sizes
    #[arg(
        long,
        value_name = "N",
        value_delimiter = ',',
        default_value = "10000,100000,1000000",
        value_parser = RangedU64ValueParser::<usize>::new().range(2..),
    )]
    entities: Vec<usize>,

    /// Run only these workloads
    #[arg(long, value_name = "WORKLOAD", value_delimiter = ',')]
    only: Vec<Workload>,

    /// Run the battle as well as the workloads of `--only`
    #[arg(long)]
    battle: bool,

    /// Timed samples for each side, after one warm-up
    #[arg(
        long,
        value_name = "K",
        default_value_t = 7,
        value_parser = value_parser!(u32).range(1..=i64::from(MAX_SAMPLES)),
    )]
    samples: u32,
}

impl ValueEnum for Workload {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    if cfg!(debug_assertions) {
        eprintln!("warning: times from a debug build mean nothing; pass --release to cargo");
    }
    let is_wanted = |workload: &_| options.only.is_empty() || options.only.contains(workload);

    println!("{}", table::HEADER);
    for workload in Workload::ALL.into_iter().filter(is_wanted) {
        for &entities in &options.entities {
            let scene = Scene::new(entities);
            let mut sides = lineup::sides(workload, &scene);
            match measure::measure(workload, &scene, &mut sides, options.samples) {
                Ok(timings) => println!(
                    "{}",
                    table::rows(workload.name(), workload.is_per_frame(), entities, &timings)
                        .join("\n")
                ),
                Err(error) => {
                    eprintln!("error: {} at {entities} entities: {error}", workload.name());
                    return ExitCode::FAILURE;
                }
            }
        }
    }
    if options.battle || options.only.is_empty() {
        for &entities in &options.entities {
            let timings = battle::measure(&Scene::new(entities), options.samples);
            println!("{}", table::rows("battle", true, entities, &timings).join("\n"));
        }
    }
    ExitCode::SUCCESS
}
