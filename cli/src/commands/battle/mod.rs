//! `abilium battle`: its arguments, and a run from start to summary.

mod progress;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, io};

use abilium::Catalog;
use abilium_tools::battle::{self, Battle, FrameTimes, HERTZ, NetOptions, Options, Sides, Summary};
use abilium_tools::output::Output;
use abilium_tools::pack;
use abilium_tools::report::Recorder;
use clap::builder::{
    PathBufValueParser, RangedI64ValueParser, RangedU64ValueParser, TypedValueParser,
};

use self::progress::Progress;
use crate::streams::{Status, Streams};

/// Where a battle that nobody wins is stopped, without `--seconds`.
const STALEMATE: f64 = 120.0;
/// How many of the clients that have diverged are described.
const DIFFERENCES: usize = 5;

/// The arguments of `abilium battle`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A content file or folder [default: the built-in pack]
    pub pack: Option<PathBuf>,
    /// Units on both sides together
    #[arg(long, value_name = "N", default_value_t = Options::default().entities)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(2..=Sides::MOST as u64))]
    pub entities: usize,
    /// Units on each side, as in 1,20 or Lair=1,Raid=20 [default: half of --entities each]
    #[arg(long, value_name = "A,B", conflicts_with = "entities")]
    pub sides: Option<Sides>,
    /// Game time to fight for [default: until one side wins, or 120]
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub seconds: Option<f64>,
    /// Threads to use; the result is the same on any number [default: one for each core]
    #[arg(long, value_name = "T")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=1024))]
    pub threads: Option<usize>,
    /// Seeds the armies, the bots and the content's random draws
    #[arg(long, value_name = "K", default_value_t = 0)]
    pub seed: u64,
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
    /// Write a page of charts and tables for balancing
    #[arg(long, value_name = "FILE.html", value_parser = PathBufValueParser::new().try_map(page))]
    pub report: Option<PathBuf>,
    /// Save the battle to a slot folder when it stops
    #[arg(long, value_name = "DIR")]
    pub save: Option<PathBuf>,
    /// Carry on with a saved battle, under the same pack; it keeps its own units and seed
    #[arg(long, value_name = "DIR")]
    pub load: Option<PathBuf>,
    /// Run this many clients in the process, each of which plays and predicts one unit
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = RangedI64ValueParser::<usize>::new().range(1..=NetOptions::MOST_CLIENTS as i64))]
    pub clients: Option<usize>,
    /// The share of the clients' packets that are lost each way, below 1 [default: 0]
    #[arg(long, value_name = "FRACTION", requires = "clients", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| NetOptions::check_loss(number(text)))]
    pub loss: Option<f64>,
    /// The clients' round trip, up to 5; each way takes half [default: 0]
    #[arg(long, value_name = "SECONDS", requires = "clients", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| NetOptions::check_latency(number(text)))]
    pub latency: Option<f64>,
}

/// What is no number is in no range.
fn number(text: &str) -> f64 {
    text.parse().unwrap_or(f64::NAN)
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=86_400.0).contains(seconds));
    seconds.ok_or("it must be a number from 0 to 86400")
}

/// `--report pack.toml` is an easy slip, and would write over the pack.
fn page(path: PathBuf) -> Result<PathBuf, &'static str> {
    let extension = path.extension().unwrap_or_default();
    let is_content = ["toml", "ini", "csv"].iter().any(|it| extension.eq_ignore_ascii_case(it));
    if is_content {
        Err("that is a name for content; the report is an HTML page")
    } else {
        Ok(path)
    }
}

/// Fights the battle and prints its summary.
pub fn run(args: &Args, streams: &mut Streams) -> Status {
    let Some(catalog) = pack::load_or_built_in(args.pack.as_deref(), streams) else {
        return Status::Failure;
    };
    if let (Some(path), None) = (&args.pack, catalog.health()) {
        streams.note(format_args!("warning: {}: with no [death], nobody can win", path.display()));
    }
    conduct(args, catalog, streams).unwrap_or_else(|error| streams.error(error))
}

fn conduct(args: &Args, catalog: Catalog, streams: &mut Streams) -> Result<Status, Box<dyn Error>> {
    let threads = args.threads.or(std::thread::available_parallelism().ok().map(usize::from));
    let options = Options { entities: args.entities, seed: args.seed, threads };
    let mut progress = Progress::new();
    let mut battle = match (&args.load, &args.sides) {
        (Some(folder), _) => Battle::load(catalog, folder, threads)?,
        (None, Some(sides)) => Battle::between(catalog, sides, options)?,
        (None, None) => Battle::new(catalog, options)?,
    };
    if let Some(clients) = args.clients {
        let (loss, latency) = (args.loss.unwrap_or(0.0), args.latency.unwrap_or(0.0));
        battle.connect(NetOptions { clients, loss, latency })?;
    }
    // Find out before the battle whether its slot can be made.
    if let Some(folder) = &args.save {
        fs::create_dir_all(folder).map_err(unwritable(folder))?;
    }
    let mut recorder = args.report.as_deref().map(|it| record(&mut battle, it)).transpose()?;
    let times =
        battle.on_its_threads(|it| fight(it, args.seconds, recorder.as_mut(), &mut progress))?;
    drop(progress);
    battle.settle()?;
    let summary = Summary::new(&battle, times);
    streams.result(if args.json { summary.to_json() } else { summary.to_string() });
    for difference in summary.net.iter().flat_map(|net| &net.differences).take(DIFFERENCES) {
        streams.note(format_args!("warning: {difference}"));
    }
    if let Some(folder) = &args.save {
        battle.save(folder)?;
        streams.note(format_args!("Saved to {}", folder.display()));
    }
    if let Some((recorder, path)) = recorder.zip(args.report.as_deref()) {
        let pack = args.pack.as_deref().map(|it| it.file_name().unwrap_or(it.as_os_str()));
        let pack = pack.map_or("built-in pack".into(), |name| name.to_string_lossy());
        fs::write(path, recorder.finish(&battle, &summary, &pack)).map_err(unwritable(path))?;
        streams.note(format_args!("Wrote {}", path.display()));
    }
    Ok(Status::Success)
}

/// Finds out before the battle whether its report can be written, and leaves an old one as it is.
fn record(battle: &mut Battle, path: &Path) -> Result<Recorder, String> {
    fs::File::options().append(true).create(true).open(path).map_err(unwritable(path))?;
    Ok(Recorder::new(battle))
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> String {
    |cause| format!("cannot write {}: {cause}", path.display())
}

fn fight(
    battle: &mut Battle,
    seconds: Option<f64>,
    mut recorder: Option<&mut Recorder>,
    progress: &mut Progress,
) -> Result<FrameTimes, battle::Error> {
    let mut times = FrameTimes::default();
    for _ in 0..(seconds.unwrap_or(STALEMATE) * f64::from(HERTZ)).round() as u64 {
        if seconds.is_none() && battle.is_over() {
            break;
        }
        let share_alive = battle.share_alive();
        let time = match recorder.as_deref_mut() {
            Some(recorder) => recorder.frame(battle)?,
            None => {
                let began = Instant::now();
                battle.frame()?;
                began.elapsed()
            }
        };
        times.record(time, share_alive);
        progress.update(battle, time);
    }
    Ok(times)
}
