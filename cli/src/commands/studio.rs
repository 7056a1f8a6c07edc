//! `abilium studio`: a battle in a web page.

use std::io::ErrorKind;
use std::path::PathBuf;

use abilium_tools::battle::{Options, Sides};
use abilium_tools::output::Output;
use abilium_tools::pack;
use abilium_tools::studio::{Muster, Standalone, StartError};
use clap::builder::RangedU64ValueParser;

use crate::streams::{Status, Streams};

const USUAL_PORT: u16 = 7420;

/// The arguments of `abilium studio`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A content file or folder, which is watched [default: the built-in pack]
    pub pack: Option<PathBuf>,
    /// The port on 127.0.0.1; 0 takes any that is free [default: 7420, or else any]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// Units on both sides together
    #[arg(long, value_name = "N", default_value_t = 144)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(2..=Sides::MOST as u64))]
    pub entities: usize,
    /// Units on each side, as in 1,20 or Lair=1,Raid=20 [default: half of --entities each]
    #[arg(long, value_name = "A,B", conflicts_with = "entities")]
    pub sides: Option<Sides>,
    /// Seeds the armies, the bots and the content's random draws
    #[arg(long, value_name = "K", default_value_t = 0)]
    pub seed: u64,
}

/// Prints the page's address, and serves it until the program is stopped.
pub fn run(args: &Args, streams: &mut Streams) -> Status {
    let options = Options { entities: args.entities, seed: args.seed, threads: None };
    let muster = Muster { options, sides: args.sides.clone() };
    let mut studio = match Standalone::new(args.pack.as_deref(), muster) {
        Ok(studio) => studio,
        Err(StartError::Content(errors)) => {
            streams.note(errors);
            return Status::Failure;
        }
        Err(error) => return streams.error(error),
    };
    if let Some(path) = &args.pack {
        pack::warn_of_stand_ins(path, studio.battle().runtime().catalog(), streams);
    }
    let port = args.port.unwrap_or(USUAL_PORT);
    let listening = match studio.listen(port) {
        Err(error) if args.port.is_none() && error.kind() == ErrorKind::AddrInUse => {
            studio.listen(0)
        }
        other => other,
    };
    match listening {
        Ok(address) => streams.result(format_args!("http://{address}")),
        Err(error) => {
            return streams.error(format_args!(
                "cannot listen on port {port}: {error}; choose another with --port"
            ));
        }
    }
    streams.note("Open that address in a browser. Ctrl-C stops the studio.");
    studio.run()
}
