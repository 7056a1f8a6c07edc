//! The `abilium` program.

mod commands;
mod streams;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::{battle, check, console, dummy, inspect, schema, studio, test};
use crate::streams::Streams;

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
    /// Watch a battle in a web page, while its pack is edited
    Studio(studio::Args),
    /// Measure a template's damage per second against a training dummy
    Dummy(dummy::Args),
    /// Validate packs, and summarise what is in them
    Check(check::Args),
    /// Run the scenarios of content files
    Test(test::Args),
    /// Try script commands at a prompt
    Console(console::Args),
    /// Show what is in a save, without its content
    Inspect(inspect::Args),
    /// Write the JSON Schema of a content file, for editors
    Schema,
}

fn main() -> ExitCode {
    let mut streams = Streams::default();
    let status = match Command::parse() {
        Command::Battle(args) => battle::run(&args, &mut streams),
        Command::Studio(args) => studio::run(&args, &mut streams),
        Command::Dummy(args) => dummy::run(args, &mut streams),
        Command::Check(args) => check::run(&args, &mut streams),
        Command::Test(args) => test::run(&args, &mut streams),
        Command::Console(args) => console::run(&args, &mut streams),
        Command::Inspect(args) => inspect::run(&args, &mut streams),
        Command::Schema => schema::run(&mut streams),
    };
    streams.finish(status)
}
