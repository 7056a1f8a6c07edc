//! Loads a pack again whenever one of its files has changed.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, io};

use abilium::{Catalog, ContentError};
use abilium_content::{Disk, Files};

const INTERVAL: Duration = Duration::from_millis(100);

/// What tells one version of a file or a folder from the next.
#[derive(Clone, PartialEq)]
enum Stamp {
    Missing,
    File { length: u64, modified: Option<SystemTime> },
    Folder(Vec<PathBuf>),
}

impl Stamp {
    fn of(path: &Path) -> Self {
        match Disk.folder(path) {
            Some(listing) => listing.map_or(Self::Missing, Self::Folder),
            None => fs::metadata(path).map_or(Self::Missing, |it| Self::File {
                length: it.len(),
                modified: it.modified().ok(),
            }),
        }
    }
}

/// The disk, and what the loader has asked of it. Each stamp is from before the read, so a save in
/// the middle of a load is seen afterwards.
#[derive(Default)]
struct Visited {
    paths: Vec<PathBuf>,
    stamps: Vec<Stamp>,
}

impl Visited {
    fn note(&mut self, path: &Path) {
        if !self.paths.iter().any(|it| it == path) {
            self.paths.push(path.to_owned());
            self.stamps.push(Stamp::of(path));
        }
    }
}

impl Files for Visited {
    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.note(path);
        Disk.read(path)
    }

    fn folder(&mut self, path: &Path) -> Option<io::Result<Vec<PathBuf>>> {
        self.note(path);
        Disk.folder(path)
    }

    fn identity(&mut self, path: &Path) -> PathBuf {
        Disk.identity(path)
    }

    fn neighbours(&mut self, path: &Path) -> Vec<String> {
        Disk.neighbours(path)
    }
}

pub(super) struct Watcher {
    pack: PathBuf,
    visited: Visited,
    /// The stamps at the last look, and when that was.
    seen: (Vec<Stamp>, Instant),
}

impl Watcher {
    /// Begins with the pack as it is now.
    pub fn load(pack: PathBuf) -> (Self, Result<Catalog, ContentError>) {
        let mut visited = Visited::default();
        let loaded = Catalog::load_from(&pack, &mut visited);
        (Self { pack, seen: (visited.stamps.clone(), Instant::now()), visited }, loaded)
    }

    pub fn pack(&self) -> &Path {
        &self.pack
    }

    /// The pack, if it has changed and then stayed the same for two looks: an editor saves in steps.
    pub fn poll(&mut self, now: Instant) -> Option<Result<Catalog, ContentError>> {
        if now.saturating_duration_since(self.seen.1) < INTERVAL {
            return None;
        }
        let stamps: Vec<_> = self.visited.paths.iter().map(|path| Stamp::of(path)).collect();
        if stamps == self.visited.stamps || stamps != self.seen.0 {
            self.seen = (stamps, now);
            return None;
        }
        let loaded;
        (*self, loaded) = Self::load(self.pack.clone());
        self.seen.1 = now;
        Some(loaded)
    }
}
