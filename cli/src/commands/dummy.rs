//! `abilium dummy`: its arguments, and what it prints.

use std::path::PathBuf;

use abilium_tools::dummy::{self, Axis, Setup};
use abilium_tools::output::Output;
use abilium_tools::pack;
use clap::builder::RangedI64ValueParser;

use crate::streams::{Status, Streams};

/// The arguments of `abilium dummy`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A content file or folder [default: the built-in pack]
    pub pack: Option<PathBuf>,
    /// Who attacks
    #[arg(long, value_name = "NAME")]
    pub template: String,
    /// Abilities, best first; each may end in :always or :maintain [default: the template's]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    pub priority: Vec<String>,
    /// The dummy's template [default: one with default attributes]
    #[arg(long, value_name = "NAME")]
    pub target: Option<String>,
    /// Game time of each fight, from 1 to 3600
    #[arg(long, value_name = "S", default_value_t = Setup::default().seconds)]
    #[arg(value_parser = |text: &str| Setup::check_seconds(text.parse().unwrap_or(f64::NAN)))]
    #[arg(allow_negative_numbers = true)]
    pub seconds: f64,
    /// How many fights, each with the next seed, from 1 to 1000
    #[arg(long, value_name = "N", default_value_t = Setup::default().seeds)]
    #[arg(value_parser = RangedI64ValueParser::<u32>::new().range(1..=Setup::MOST_SEEDS.into()))]
    #[arg(allow_negative_numbers = true)]
    pub seeds: u32,
    /// The first fight's seed
    #[arg(long, value_name = "K", default_value_t = 0)]
    pub seed: u64,
    /// Chart the damage against an attribute, as in Power, Power=10..50 or target.Armor=0..200
    #[arg(long, value_name = "ATTRIBUTE[=FROM..TO]")]
    pub sweep: Option<Axis>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

/// Fights the dummy and prints the outcome.
pub fn run(args: Args, streams: &mut Streams) -> Status {
    let Args { pack, template, priority, target, seconds, seeds, seed, sweep, json } = args;
    let setup = Setup { template, priority, target, seconds, seeds, seed, sweep };
    // Each flag is within its own limit by now, but together they may ask too much.
    if let Err(error) = setup.check() {
        clap::Error::raw(clap::error::ErrorKind::ValueValidation, format!("{error}\n")).exit();
    }
    let Some(catalog) = pack::load_or_built_in(pack.as_deref(), streams) else {
        return Status::Failure;
    };
    let outcome = match dummy::run(&catalog, &setup) {
        Ok(outcome) => outcome,
        Err(error) => return streams.error(error),
    };
    streams.result(if json { outcome.to_json() } else { outcome.to_string() });
    if outcome.deaths > 0 {
        let (template, deaths) = (&outcome.template, outcome.deaths);
        streams.note(format_args!("warning: {template} died in {deaths} of {seeds} fights"));
    }
    Status::Success
}
