//! The file operations that a slot needs, so that tests can fail or cut off each of them.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use crate::world::part::Stamp;

/// One flat folder.
pub trait Files {
    fn list(&mut self) -> io::Result<Vec<String>>;
    fn read(&mut self, name: &str) -> io::Result<Vec<u8>>;
    /// `None` if the file system does not say.
    fn stamp(&mut self, name: &str) -> Option<Stamp>;
    /// Creates or replaces a file. Its bytes may be lost until it is synced.
    fn write(&mut self, name: &str, bytes: &[u8]) -> io::Result<()>;
    fn sync(&mut self, name: &str) -> io::Result<()>;
    /// Replaces `to` in one step.
    fn rename(&mut self, from: &str, to: &str) -> io::Result<()>;
    fn remove(&mut self, name: &str) -> io::Result<()>;
    /// Makes the creations, renames and removals so far survive a power cut.
    fn sync_folder(&mut self) -> io::Result<()>;
}

/// It is never removed, or two writers could each lock a file of their own.
const LOCK: &str = ".abilium-lock";

/// A folder on disk. Writers take turns, and readers wait for them.
pub struct Folder {
    path: Arc<Path>,
    _lock: Option<File>,
}

impl Folder {
    /// This writes nothing, so the folder may be read-only. It has no lock if nothing has written to it.
    pub fn for_reading(path: &Path) -> io::Result<Self> {
        let lock = path.join(LOCK);
        let lock = lock.is_file().then(|| File::open(lock)).transpose()?;
        lock.iter().try_for_each(File::lock_shared).map_err(cannot_lock)?;
        Ok(Self { path: path.into(), _lock: lock })
    }

    pub fn for_writing(path: &Path) -> io::Result<Self> {
        if !path.is_dir() {
            fs::create_dir_all(path)?;
            // The folder's own name has to survive a power cut too.
            let parent = File::open(path.join(".."));
            parent.map_or(Ok(()), |parent| sync_if_supported(&parent))?;
        }
        let lock = File::options().read(true).append(true).create(true).open(path.join(LOCK))?;
        lock.lock().map_err(cannot_lock)?;
        // Stamps name the folder, and the current directory may change between flushes.
        Ok(Self { path: std::path::absolute(path)?.into(), _lock: Some(lock) })
    }
}

fn cannot_lock(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("the slot cannot be locked: {error}"))
}

fn sync_if_supported(folder: &File) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    match folder.sync_all() {
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported) => Ok(()),
        outcome => outcome,
    }
}

impl Files for Folder {
    fn list(&mut self) -> io::Result<Vec<String>> {
        let name = |entry: fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
        fs::read_dir(&self.path)?.map(|entry| entry.map(name)).collect()
    }

    fn read(&mut self, name: &str) -> io::Result<Vec<u8>> {
        let path = self.path.join(name);
        // A device or a pipe in a file's place might never end.
        if !fs::metadata(&path)?.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        fs::read(path)
    }

    fn stamp(&mut self, name: &str) -> Option<Stamp> {
        let file = fs::metadata(self.path.join(name)).ok()?;
        #[cfg(unix)]
        let inode = {
            use std::os::unix::fs::MetadataExt;
            (file.ino(), file.ctime(), file.ctime_nsec())
        };
        #[cfg(not(unix))]
        let inode = (0, 0, 0);
        let (folder, modified) = (self.path.clone(), file.modified().ok()?);
        Some(Stamp { folder, len: file.len(), modified, inode })
    }

    fn write(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        File::create(self.path.join(name))?.write_all(bytes)
    }

    fn sync(&mut self, name: &str) -> io::Result<()> {
        File::options().write(true).open(self.path.join(name))?.sync_all()
    }

    fn rename(&mut self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(self.path.join(from), self.path.join(to))
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        fs::remove_file(self.path.join(name))
    }

    fn sync_folder(&mut self) -> io::Result<()> {
        // Some platforms cannot open a folder.
        File::open(&self.path).map_or(Ok(()), |folder| sync_if_supported(&folder))
    }
}
