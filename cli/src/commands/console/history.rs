//! Choosing the history file. The line editor rewrites whatever file it is given.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use abilium_tools::output::Output;

use crate::streams::Streams;

/// The file in the home folder, unless that holds something else.
pub(super) fn in_home(streams: &mut Streams) -> Option<PathBuf> {
    let path = std::env::home_dir()?.join(".abilium_history");
    check(&path).inspect_err(|why| streams.note(format_args!("warning: {why}"))).ok()?;
    Some(path)
}

/// Passes a file that is absent, empty or a history already.
pub(super) fn check(path: &Path) -> Result<(), String> {
    let why = match is_free(path) {
        Ok(true) => return Ok(()),
        Ok(false) => "it holds something else, which would be overwritten".to_owned(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        Err(error) => error.to_string(),
    };
    Err(format!("cannot keep the history in {}: {why}", path.display()))
}

fn is_free(path: &Path) -> io::Result<bool> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if metadata.len() == 0 {
        return Ok(true);
    }
    let mut start = Vec::new();
    File::open(path)?.take(5).read_to_end(&mut start)?;
    // The line editor's own first line.
    Ok(start.starts_with(b"#V2\n") || start == b"#V2\r\n")
}

#[cfg(test)]
mod tests {
    use rustyline::history::{FileHistory, History};

    use super::*;

    #[test]
    fn what_the_line_editor_writes_is_taken_again() {
        let folder = tempfile::tempdir().unwrap();
        let (absent, empty) = (folder.path().join("absent"), folder.path().join("empty"));
        fs::write(&empty, "").unwrap();
        for path in [absent, empty] {
            for (count, line) in ["spawn a Mage", "show a"].into_iter().enumerate() {
                let mut history = FileHistory::new();
                _ = history.load(&path);
                assert_eq!(history.len(), count);
                history.add(line).unwrap();
                history.append(&path).unwrap();
                assert_eq!(check(&path), Ok(()));
            }
        }
    }
}
