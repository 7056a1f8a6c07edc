//! Why a whole save, load or flush did not happen.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use abilium_core::{Refusal, StableId};

use super::ImportReport;
use crate::envelope::DecodeError;
use crate::world::slot::{Cause, SlotError};

/// Why a save could not be made, stored, read or loaded. The world is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// A file or folder could not be read or written.
    #[error("{}: {cause}", file.display())]
    #[non_exhaustive]
    Io {
        /// Which.
        file: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The data is damaged, or is not a world save.
    #[error("{}{cause}", InFile(file))]
    #[non_exhaustive]
    Invalid {
        /// The file at fault, if it came from one.
        file: Option<PathBuf>,
        /// What is wrong with it.
        cause: DecodeError,
    },
    /// No chain of migrators leads on from this version.
    #[error("the save is too old: nothing migrates {} {version}", scope(*.of_game))]
    #[non_exhaustive]
    TooOld {
        /// The version at which the chain stops.
        version: u32,
        /// Whether that is the game's version, rather than the format's.
        of_game: bool,
    },
    /// A later release wrote it.
    #[error("the save is too new: it has {} {version}", scope(*.of_game))]
    #[non_exhaustive]
    TooNew {
        /// The save's version.
        version: u32,
        /// Whether that is the game's version, rather than the format's.
        of_game: bool,
    },
    /// It was made under another `RuntimeBuilder::world_name`.
    #[error("the save is of world {saved:?}, not {expected:?}")]
    #[non_exhaustive]
    WrongWorld {
        /// The name in the save.
        saved: String,
        /// This runtime's.
        expected: String,
    },
    /// One of the host's migrators or sections failed.
    #[error("entity {id}: {message}")]
    #[non_exhaustive]
    Host {
        /// The entity that it was working on.
        id: StableId,
        /// Which of them it was, and what it said.
        message: String,
    },
    /// The load was all or nothing, and the records in this report would have failed.
    #[error("nothing was loaded: {0}")]
    Rejected(ImportReport),
    /// The call was wrong: the `hecs::World` is another runtime's, or the region is the global one.
    #[error("{0}")]
    Refused(Box<Refusal>),
}

fn scope(of_game: bool) -> &'static str {
    if of_game { "game version" } else { "format" }
}

struct InFile<'a>(&'a Option<PathBuf>);

impl fmt::Display for InFile<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|file| write!(f, "{}: ", file.display()))
    }
}

impl SaveError {
    pub(crate) fn of_decoding(cause: DecodeError, file: Option<PathBuf>) -> Self {
        match cause {
            DecodeError::TooOld(version) => Self::TooOld { version, of_game: false },
            DecodeError::TooNew(version) => Self::TooNew { version, of_game: false },
            _ => Self::Invalid { file, cause },
        }
    }

    pub(crate) fn of_slot(error: SlotError, folder: &Path) -> Self {
        let file = if error.file.is_empty() { folder.to_owned() } else { folder.join(error.file) };
        match error.cause {
            Cause::Io(cause) => Self::Io { file, cause },
            Cause::Damage(cause) => Self::of_decoding(cause, Some(file)),
        }
    }
}

impl From<Refusal> for SaveError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}
