//! `abilium test`: runs the scenarios of content files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use abilium::rayon::ThreadPoolBuilder;
use abilium_tools::script::Options;
use abilium_tools::suite::Suite;

use crate::streams::{Status, Streams};

/// The arguments of `abilium test`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Content files, each a pack of its own. A folder means every .toml file in it
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Threads for timed work; results are the same on any number
    #[arg(long, value_name = "T", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// Run only the scenarios whose names contain this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Fail a scenario that takes more real time than this
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

/// Runs every scenario, and ends with `N passed, M failed`.
pub fn run(args: &Args, streams: &mut Streams) -> Status {
    let pool = match ThreadPoolBuilder::new().num_threads(args.threads.into()).build() {
        Ok(pool) => Some(Arc::new(pool)),
        Err(error) => return streams.error(format_args!("cannot start the threads: {error}")),
    };
    let options =
        Options { pool, timeout: Duration::from_secs(args.timeout), ..Options::default() };
    let filter = args.filter.clone().unwrap_or_default();
    let tally = Suite { paths: args.paths.clone(), catalog: None, filter, options }.run(streams);
    if tally.failed == 0 { Status::Success } else { Status::Failure }
}
