//! A save as a folder that always opens whole.
//!
//! A part's file is named after its checksum, so a new version never overwrites an old one. The
//! manifest lists the parts, and renaming it into place is the one step that commits a flush.

mod files;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::io;

use abilium_core::Region;
pub use files::{Files, Folder};

use super::format::{MANIFEST, Manifest, Save};
use super::header::Header;
use super::part::{KnownFile, KnownFiles, Part};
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

fn manifest(files: &mut dyn Files) -> Result<Manifest, SlotError> {
    let bytes = files.read(MANIFEST).map_err(io_in(MANIFEST))?;
    Manifest::from_bytes(&bytes).map_err(damage_in(MANIFEST))
}

/// Reads the manifest alone.
pub fn header(files: &mut dyn Files) -> Result<Header, SlotError> {
    manifest(files).map(|manifest| manifest.header)
}

pub fn open(files: &mut dyn Files) -> Result<Save, SlotError> {
    let manifest = manifest(files)?;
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
    let stale = files.list().map_err(io_in(""))?.into_iter().collect();
    let manifest = Manifest { header: save.header.clone(), parts: Vec::new() };
    let (added, seen, report) = Default::default();
    let mut flush = Flush { files, manifest, stale, added, seen, report };
    let staged = flush.stage(save);
    let Flush { files, stale, added, seen, report, .. } = flush;
    if let Err(error) = staged {
        // No manifest names these, and a full disk needs the room back.
        remove_quietly(files, added.iter().map(String::as_str).chain([SCRATCH]));
        return Err(error);
    }
    files.rename(SCRATCH, MANIFEST).map_err(io_in(MANIFEST))?;
    // The old parts are needed until the new manifest is sure to last.
    files.sync_folder().map_err(io_in(""))?;
    remove_quietly(files, stale.iter().map(String::as_str).filter(|it| Part::is_file_name(it)));
    // A file as young as the manifest could be written to again and keep its stamp.
    let committed = files.stamp(MANIFEST).map(|stamp| stamp.modified);
    let settled = seen.into_iter().filter(|(_, file)| Some(file.stamp.modified) < committed);
    settled.for_each(|(known, file)| known.add(file));
    Ok(report)
}

struct Flush<'a> {
    files: &'a mut dyn Files,
    manifest: Manifest,
    /// The files that were there before, less those that the manifest has come to name.
    stale: HashSet<String>,
    added: Vec<String>,
    /// The files that have been written or compared.
    seen: Vec<(&'a KnownFiles, KnownFile)>,
    report: FlushReport,
}

impl<'a> Flush<'a> {
    /// Makes every part last, and leaves the manifest in the scratch file.
    fn stage(&mut self, save: &'a Save) -> Result<(), SlotError> {
        if !save.characters.is_empty() {
            self.stage_part(None, save.characters.files(), || save.characters.to_bytes())?;
        }
        for slab in &save.slabs {
            self.stage_part(Some(slab.region), slab.files(), || slab.to_bytes(save.header.format))?;
        }
        self.files.sync_folder().map_err(io_in(""))?;
        self.write_scratch(&self.manifest.to_bytes()).map_err(io_in(MANIFEST))
    }

    fn stage_part(
        &mut self,
        region: Option<Region>,
        known: &'a KnownFiles,
        encode: impl FnOnce() -> Vec<u8>,
    ) -> Result<(), SlotError> {
        let format = self.manifest.header.format;
        if let Some((part, name)) = self.untouched(known) {
            self.stale.remove(&name);
            self.manifest.parts.push(part);
            self.report.unchanged += 1;
            return Ok(());
        }
        let bytes = encode();
        let part = Part::of(region, &bytes);
        let name = part.file_name();
        self.manifest.parts.push(part);
        let was_there = self.stale.remove(&name);
        let mut stamp = was_there.then(|| self.files.stamp(&name)).flatten();
        // The bytes are compared, not only the name, so that a flush also mends a damaged file.
        if was_there && self.files.read(&name).is_ok_and(|held| held == bytes) {
            self.report.unchanged += 1;
        } else {
            self.added.extend((!was_there).then(|| name.clone()));
            self.write_scratch(&bytes).map_err(io_in(&name))?;
            self.files.rename(SCRATCH, &name).map_err(io_in(&name))?;
            self.report.written += 1;
            stamp = self.files.stamp(&name);
        }
        self.seen.extend(stamp.map(|stamp| (known, KnownFile { part, format, stamp })));
        Ok(())
    }

    /// The part's file, if it is known to hold the part and nothing has touched it since.
    fn untouched(&mut self, known: &KnownFiles) -> Option<(Part, String)> {
        let (known, format) = (known.all(), self.manifest.header.format);
        let part = known.iter().find(|it| it.format == format)?.part;
        let name = part.file_name();
        let stamp = self.files.stamp(&name)?;
        known.iter().any(|it| it.part == part && it.stamp == stamp).then_some((part, name))
    }

    fn write_scratch(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.files.write(SCRATCH, bytes)?;
        self.report.bytes += bytes.len() as u64;
        self.files.sync(SCRATCH)
    }
}

/// What stays behind does no harm, and the next flush tries again.
fn remove_quietly<'n>(files: &mut dyn Files, names: impl Iterator<Item = &'n str>) {
    for name in names {
        let _ = files.remove(name);
    }
}
