//! A save as a folder that always opens whole.
//!
//! A part's file is named after its checksum, so a new version never overwrites an old one. The
//! manifest lists the parts, and renaming it into place is the one step that commits a flush.

mod files;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::io;

pub use files::{Files, Folder};

use super::format::{MANIFEST, Manifest, Part, Save};
use crate::envelope::DecodeError;

const SCRATCH: &str = ".abilium-scratch";

/// What a flush did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FlushReport {
    /// How many slabs it wrote. The characters count as one.
    pub written: usize,
    /// How many slabs the slot already held.
    pub unchanged: usize,
    /// How many bytes it wrote, the manifest included.
    pub bytes: u64,
}

/// What went wrong, and with which of the folder's files. An empty name stands for the folder.
#[derive(Debug)]
pub struct SlotError {
    pub file: String,
    pub cause: Cause,
}

#[derive(Debug)]
pub enum Cause {
    Io(io::Error),
    Damage(DecodeError),
}

fn io_in(file: &str) -> impl FnOnce(io::Error) -> SlotError {
    move |error| SlotError { file: file.to_owned(), cause: Cause::Io(error) }
}

fn damage_in(file: &str) -> impl FnOnce(DecodeError) -> SlotError {
    move |error| SlotError { file: file.to_owned(), cause: Cause::Damage(error) }
}

pub fn open(files: &mut dyn Files) -> Result<Save, SlotError> {
    let bytes = files.read(MANIFEST).map_err(io_in(MANIFEST))?;
    let manifest = Manifest::from_bytes(&bytes).map_err(damage_in(MANIFEST))?;
    let mut save = Save::new(manifest.header);
    for part in &manifest.parts {
        let name = part.file_name();
        let bytes = files.read(&name).map_err(io_in(&name))?;
        save.add_part(part, &bytes).map_err(damage_in(&name))?;
    }
    save.check().map_err(damage_in(MANIFEST))?;
    Ok(save)
}

pub fn flush(files: &mut dyn Files, save: &Save) -> Result<FlushReport, SlotError> {
    let before: HashSet<String> = files.list().map_err(io_in(""))?.into_iter().collect();
    let (mut report, mut listed) = (FlushReport::default(), Vec::new());
    if let Err(error) = stage(files, save, &before, &mut listed, &mut report) {
        // No manifest names these, and a full disk needs the room back.
        let added = listed.iter().filter(|name| !before.contains(*name));
        remove_quietly(files, added.map(String::as_str).chain([SCRATCH]));
        return Err(error);
    }
    files.rename(SCRATCH, MANIFEST).map_err(io_in(MANIFEST))?;
    // The old parts are needed until the new manifest is sure to last.
    files.sync_folder().map_err(io_in(""))?;
    let listed: HashSet<String> = listed.into_iter().collect();
    let stale = before.difference(&listed).filter(|name| Part::is_file_name(name));
    remove_quietly(files, stale.map(String::as_str));
    Ok(report)
}

/// Makes every part last, and leaves the manifest in the scratch file.
fn stage(
    files: &mut dyn Files,
    save: &Save,
    before: &HashSet<String>,
    listed: &mut Vec<String>,
    report: &mut FlushReport,
) -> Result<(), SlotError> {
    let mut manifest = Manifest { header: save.header.clone(), parts: Vec::new() };
    for (part, bytes) in save.parts() {
        let name = part.file_name();
        listed.push(name.clone());
        manifest.parts.push(part);
        // The bytes are compared, not only the name, so that a flush also mends a damaged file.
        if before.contains(&name) && files.read(&name).is_ok_and(|held| held == bytes) {
            report.unchanged += 1;
            continue;
        }
        write_scratch(files, &bytes, report).map_err(io_in(&name))?;
        files.rename(SCRATCH, &name).map_err(io_in(&name))?;
        report.written += 1;
    }
    files.sync_folder().map_err(io_in(""))?;
    write_scratch(files, &manifest.to_bytes(), report).map_err(io_in(MANIFEST))
}

fn write_scratch(files: &mut dyn Files, bytes: &[u8], report: &mut FlushReport) -> io::Result<()> {
    files.write(SCRATCH, bytes)?;
    report.bytes += bytes.len() as u64;
    files.sync(SCRATCH)
}

/// What stays behind does no harm, and the next flush tries again.
fn remove_quietly<'n>(files: &mut dyn Files, names: impl Iterator<Item = &'n str>) {
    for name in names {
        let _ = files.remove(name);
    }
}
