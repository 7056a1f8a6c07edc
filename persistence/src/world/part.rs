//! The parts of a save that each have a file in a slot, and what is known of those files.

use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use abilium_core::Region;
use serde::{Deserialize, Serialize};

use crate::envelope::HEADER_BYTES;

const PART_SUFFIX: &str = ".slab";

/// One file of a slot: a region's slab, or with `None` the characters. The fields are part of
/// the byte layout.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Part {
    pub region: Option<Region>,
    /// The one in its envelope.
    checksum: [u8; 8],
}

impl Part {
    pub fn of(region: Option<Region>, sealed: &[u8]) -> Self {
        let checksum = *sealed[..HEADER_BYTES].last_chunk().expect("a header ends with it");
        Self { region, checksum }
    }

    /// Whether some part could have a file of this name.
    pub fn is_file_name(name: &str) -> bool {
        let parts = name.strip_suffix(PART_SUFFIX).and_then(|stem| stem.rsplit_once('-'));
        parts.is_some_and(|(kind, checksum)| {
            (kind == "characters" || kind.starts_with("region-"))
                && checksum.len() == 16
                && checksum.bytes().all(|digit| digit.is_ascii_hexdigit())
        })
    }

    pub fn file_name(&self) -> String {
        let checksum = u64::from_le_bytes(self.checksum);
        match self.region {
            Some(region) => format!("region-{region}-{checksum:016x}{PART_SUFFIX}"),
            None => format!("characters-{checksum:016x}{PART_SUFFIX}"),
        }
    }
}

/// What a file system says of a file without its being read. A write changes it, unless that comes
/// in the same tick of the file system's clock as the one before.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    pub folder: Arc<Path>,
    pub len: u64,
    pub modified: SystemTime,
    /// The file's number and the time of its last change of any kind, where there are such things.
    pub inode: (u64, i64, i64),
}

/// A file that held a part's bytes while it had this stamp.
#[derive(Clone, Debug)]
pub(super) struct KnownFile {
    pub part: Part,
    pub format: u32,
    pub stamp: Stamp,
}

/// The files known to hold one part: one in each of the last few slots that it was flushed to.
#[derive(Debug, Default)]
pub(super) struct KnownFiles(Mutex<Vec<KnownFile>>);

impl KnownFiles {
    const MOST: usize = 16;

    pub fn all(&self) -> MutexGuard<'_, Vec<KnownFile>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, file: KnownFile) {
        let mut all = self.all();
        all.retain(|known| known.stamp.folder != file.stamp.folder);
        all.truncate(Self::MOST - 1);
        all.insert(0, file);
    }
}

/// A slab or the characters, shared among the saves in which it is the same.
#[derive(Clone, Debug, Default)]
pub struct PartOfSlot<T>(Arc<(T, KnownFiles)>);

impl<T> PartOfSlot<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new((value, KnownFiles::default())))
    }

    /// Keeps what it has, and so what is known of its files, if that is the same.
    pub fn replace(&mut self, value: T)
    where
        T: PartialEq,
    {
        if **self != value {
            *self = Self::new(value);
        }
    }

    pub(super) fn files(&self) -> &KnownFiles {
        &self.0.1
    }
}

impl<T> Deref for PartOfSlot<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.0
    }
}

impl<T: PartialEq> PartialEq for PartOfSlot<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}
