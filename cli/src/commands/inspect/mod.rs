//! `abilium inspect`: shows a save without needing its content.

mod outline;
mod text;

use std::fs;
use std::path::{Path, PathBuf};

use abilium::{
    AttributeSnapshot, Characters, DecodeError, SaveError, Snapshot, StableId, WorldSave,
};
use abilium_tools::output::Output;
use outline::{Outline, Selection};

use crate::streams::{Status, Streams};

/// The arguments of `abilium inspect`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A slot folder, or a file with a world save, an entity snapshot or characters
    pub save: PathBuf,
    /// Write one JSON object
    #[arg(long)]
    pub json: bool,
    /// How many entities, tombstones and characters to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub limit: usize,
    /// List only this one, such as placed:7 or spawned:0
    #[arg(long, value_name = "ID", value_parser = stable_id)]
    pub entity: Option<StableId>,
}

fn stable_id(text: &str) -> Result<StableId, &'static str> {
    let parse = || {
        let (range, number) = text.split_once(':')?;
        let placed = StableId::placed(number.parse().ok()?)?;
        let ids = [placed, StableId::from_bits(placed.to_bits() | 1 << 63)];
        ids.into_iter().find(|id| id.to_string().split(':').next() == Some(range))
    };
    parse().ok_or("write it as placed:NUMBER or spawned:NUMBER")
}

/// Reads the save and prints what is in it.
pub fn run(args: &Args, streams: &mut Streams) -> Status {
    let selection = Selection { limit: args.limit, entity: args.entity };
    let outline = match read(&args.save, selection) {
        Ok(outline) => outline,
        Err(message) => return streams.error(message),
    };
    if let Some(id) = args.entity.filter(|_| outline.lists_nobody()) {
        return streams.error(format_args!("{}: it holds nothing on {id}", args.save.display()));
    }
    if args.json {
        streams.result(serde_json::to_string_pretty(&outline).expect("its keys are strings"));
    } else {
        streams.result(outline.to_string().trim_end());
    }
    Status::Success
}

fn read(path: &Path, selection: Selection) -> Result<Outline, String> {
    let in_path = |message: &dyn std::fmt::Display| format!("{}: {message}", path.display());
    let kind = fs::metadata(path).map_err(|error| in_path(&error))?;
    if kind.is_dir() {
        return match WorldSave::open(path) {
            Ok(save) => Ok(Outline::of_world(&save, selection)),
            Err(error @ (SaveError::Io { .. } | SaveError::Invalid { .. })) => {
                Err(error.to_string())
            }
            Err(error) => Err(in_path(&error)),
        };
    }
    if !kind.is_file() {
        return Err(in_path(&"it is not a file or a folder"));
    }
    let bytes = fs::read(path).map_err(|error| in_path(&error))?;
    match WorldSave::from_bytes(&bytes) {
        Ok(save) => Ok(Outline::of_world(&save, selection)),
        Err(SaveError::Invalid { cause: DecodeError::WrongMagic, .. }) => {
            read_other(&bytes, selection).map_err(|message| in_path(&message))
        }
        Err(error) => Err(in_path(&error)),
    }
}

fn read_other(bytes: &[u8], selection: Selection) -> Result<Outline, String> {
    let attempts = [
        Snapshot::from_bytes(bytes).map(|it| Outline::of_snapshot(&it)),
        AttributeSnapshot::from_bytes(bytes).map(|it| Outline::of_attributes(&it)),
        Characters::from_bytes(bytes).map(|it| Outline::of_characters(&it, selection)),
    ];
    match attempts.into_iter().find(|it| !matches!(it, Err(DecodeError::WrongMagic))) {
        Some(outcome) => outcome.map_err(|error| error.to_string()),
        None => Err("it is not a save; for a slot, give its folder".to_owned()),
    }
}
