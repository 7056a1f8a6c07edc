//! Where content files come from.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

/// The most bytes in one content file.
pub(crate) const FILE_BYTES: usize = 64 << 20;

pub(crate) fn too_large() -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than the limit of 64 MiB")
}

/// A source of files.
pub trait Files {
    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>>;

    /// The TOML files in `path`, sorted, if it is a folder.
    fn folder(&mut self, _path: &Path) -> Option<io::Result<Vec<PathBuf>>> {
        None
    }

    /// A path that is the same for every spelling of one file.
    fn identity(&mut self, path: &Path) -> PathBuf {
        tidy(path)
    }

    /// The names of the files beside `path`, for suggesting one.
    fn neighbours(&mut self, _path: &Path) -> Vec<String> {
        Vec::new()
    }
}

/// The file system.
#[derive(Debug)]
pub struct Disk;

impl Files for Disk {
    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        if file.metadata()?.len() > FILE_BYTES as u64 {
            return Err(too_large());
        }
        // A pipe has no length to check beforehand.
        let mut bytes = Vec::new();
        file.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn folder(&mut self, path: &Path) -> Option<io::Result<Vec<PathBuf>>> {
        path.is_dir().then(|| {
            let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
            let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
            paths.retain(|path| has_extension(path, "toml") && !is_hidden(path) && !path.is_dir());
            paths.sort();
            Ok(paths)
        })
    }

    fn identity(&mut self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| tidy(path))
    }

    fn neighbours(&mut self, path: &Path) -> Vec<String> {
        let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(1000);
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }
}

/// The host's own function for reading a file. It is given paths with `/` and no `.` or inner `..`.
#[derive(Debug)]
pub struct Hosted<F>(pub F);

impl<F: FnMut(&str) -> io::Result<Vec<u8>>> Files for Hosted<F> {
    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.0(&tidy(path).to_string_lossy().replace('\\', "/"))
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// Editors and macOS leave hidden files, such as `._pack.toml`, that are not content.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Removes `.` and `..` without asking the file system.
fn tidy(path: &Path) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.components() {
        match (part, parts.last()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.into_iter().collect()
}
