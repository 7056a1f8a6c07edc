//! The `abilium` program.

use std::process::ExitCode;

use abilium_cli::commands::test;
use abilium_cli::{Streams, battle};
use clap::Parser;

/// Checks, tests and balances Abilium content.
#[derive(Parser)]
#[command(
    name = "abilium",
    version,
    after_help = "Exit status: 0 success, 1 bad input or a failed scenario, 2 a wrong call."
)]
enum Command {
    /// Let two armies of bots fight with a pack's templates
    Battle(battle::Args),
    /// Run the scenarios of content files
    Test(test::Args),
}

fn main() -> ExitCode {
    let mut streams = Streams::default();
    let status = match Command::parse() {
        Command::Battle(args) => battle::run(&args, &mut streams),
        Command::Test(args) => test::run(&args, &mut streams),
    };
    streams.finish(status)
}
