//! The `abilium` program.

use std::process::ExitCode;

use abilium_cli::Streams;
use abilium_cli::commands::test;
use clap::Parser;

/// Checks, tests and balances Abilium content.
#[derive(Parser)]
#[command(
    name = "abilium",
    version,
    after_help = "Exit status: 0 success, 1 bad input or a failed scenario, 2 a wrong call."
)]
enum Command {
    /// Run the scenarios of content files
    Test(test::Args),
}

fn main() -> ExitCode {
    let mut streams = Streams::default();
    let status = match Command::parse() {
        Command::Test(args) => test::run(&args, &mut streams),
    };
    streams.finish(status)
}
