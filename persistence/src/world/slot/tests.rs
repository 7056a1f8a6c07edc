//! Fails, or cuts off, every file operation of a flush in turn.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use abilium_core::{Position, Region, SaveFlags, StableId};

use super::{Files, flush, header, open};
use crate::world::part::Stamp;
use crate::world::{Body, Header, PartOfSlot, RecordBatch, Save, Slab, Times, Timing, WORLD};

#[derive(Clone, Default)]
struct Content {
    bytes: Vec<u8>,
    is_synced: bool,
    modified: u64,
}

/// A change to the folder's names: this one goes, and that one comes to mean that content.
type Renaming = (Option<String>, Option<(String, usize)>);

/// A folder that knows what a power cut could lose.
#[derive(Clone, Default)]
struct Disk {
    contents: Vec<Content>,
    names: BTreeMap<String, usize>,
    lasting_names: BTreeMap<String, usize>,
    unsynced: Vec<Renaming>,
    operations: usize,
    reads: usize,
    /// The clock, which moves on by `tick` with each write.
    now: u64,
    tick: u64,
    failing: std::ops::Range<usize>,
}

fn apply(names: &mut BTreeMap<String, usize>, (gone, added): Renaming) {
    gone.map(|gone| names.remove(&gone));
    names.extend(added);
}

impl Disk {
    fn begin(&mut self) -> io::Result<()> {
        self.operations += 1;
        let fails = self.failing.contains(&(self.operations - 1));
        if fails { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }

    fn find(&self, name: &str) -> io::Result<usize> {
        self.names.get(name).copied().ok_or(io::ErrorKind::NotFound.into())
    }

    fn record(&mut self, renaming: Renaming) {
        apply(&mut self.names, renaming.clone());
        self.unsynced.push(renaming);
    }

    fn healed(&self) -> Self {
        Self { operations: 0, failing: 0..0, ..self.clone() }
    }

    /// Every state that a power cut could leave: any choice of the unsynced renamings, with the
    /// unsynced bytes lost.
    fn after_power_cuts(&self) -> impl Iterator<Item = Self> {
        (0..1 << self.unsynced.len()).map(|choice: u32| {
            let mut disk = Self { names: self.lasting_names.clone(), ..self.healed() };
            let kept = (0..).zip(&self.unsynced).filter(|(bit, _)| choice >> bit & 1 == 1);
            kept.for_each(|(_, renaming)| apply(&mut disk.names, renaming.clone()));
            let lost = disk.contents.iter_mut().filter(|content| !content.is_synced);
            lost.for_each(|content| content.bytes.clear());
            disk
        })
    }
}

impl Files for Disk {
    fn list(&mut self) -> io::Result<Vec<String>> {
        self.begin().map(|()| self.names.keys().cloned().collect())
    }

    fn read(&mut self, name: &str) -> io::Result<Vec<u8>> {
        self.begin()?;
        self.reads += 1;
        Ok(self.contents[self.find(name)?].bytes.clone())
    }

    fn stamp(&mut self, name: &str) -> Option<Stamp> {
        let content = &self.contents[self.find(name).ok()?];
        let modified = UNIX_EPOCH + Duration::from_secs(content.modified);
        let (folder, len) = (Path::new("slot").into(), content.bytes.len() as u64);
        Some(Stamp { folder, len, modified, inode: (0, 0, 0) })
    }

    /// A write that fails has written half.
    fn write(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let outcome = self.begin();
        let content = self.find(name).unwrap_or_else(|_| {
            self.contents.push(Content::default());
            self.record((None, Some((name.to_owned(), self.contents.len() - 1))));
            self.contents.len() - 1
        });
        let written = if outcome.is_ok() { bytes } else { &bytes[..bytes.len() / 2] };
        self.now += self.tick;
        self.contents[content] =
            Content { bytes: written.to_vec(), is_synced: false, modified: self.now };
        outcome
    }

    fn sync(&mut self, name: &str) -> io::Result<()> {
        self.begin()?;
        self.find(name).map(|content| self.contents[content].is_synced = true)
    }

    fn rename(&mut self, from: &str, to: &str) -> io::Result<()> {
        self.begin()?;
        let content = self.find(from)?;
        self.record((Some(from.to_owned()), Some((to.to_owned(), content))));
        Ok(())
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        self.begin().map(|()| self.record((Some(name.to_owned()), None)))
    }

    fn sync_folder(&mut self) -> io::Result<()> {
        self.begin()?;
        self.lasting_names = self.names.clone();
        self.unsynced.clear();
        Ok(())
    }
}

/// A save with one record in each of these regions.
fn save(regions: &[(u64, &str)]) -> Save {
    let slab = |&(region, state): &(u64, &str)| {
        let (position, sections) = (Position::ORIGIN, Default::default());
        let body = Body { template: "Dummy", position, sections, state: state.as_bytes() };
        let mut batch = RecordBatch::new(4, Times::Left);
        batch.push(StableId::from_bits(region), SaveFlags::default(), body);
        let batches = vec![(Timing::Live, Arc::new(batch))];
        PartOfSlot::new(Slab { region: Region::from_bits(region), tombstones: Vec::new(), batches })
    };
    Save {
        slabs: regions.iter().map(slab).collect(),
        ..Save::new(Header { format: WORLD.newest, ..Header::default() })
    }
}

fn old_and_new() -> (Disk, Save, Save) {
    let old = save(&[(1, "same"), (2, "old"), (3, "goes")]);
    let new = save(&[(1, "same"), (2, "new"), (4, "comes")]);
    let mut disk = Disk::default();
    flush(&mut disk, &old).unwrap();
    (disk.healed(), old, new)
}

#[test]
fn a_slot_opens_whole_whichever_operation_fails_or_is_the_last() {
    let (start, old, new) = old_and_new();
    let mut undisturbed = start.clone();
    flush(&mut undisturbed, &new).unwrap();
    let (mut olds, mut news) = (0, 0);
    for first in 0..=undisturbed.operations {
        for failing in [first..first + 1, first..usize::MAX] {
            let mut disk = Disk { failing: failing.clone(), ..start.clone() };
            let is_promised = flush(&mut disk, &new).is_ok();
            for mut left in disk.after_power_cuts().chain([disk.healed()]) {
                let found = open(&mut left).unwrap_or_else(|e| panic!("{failing:?}: {e:?}"));
                assert!(found == new || (found == old && !is_promised), "{failing:?}");
                *(if found == new { &mut news } else { &mut olds }) += 1;
                flush(&mut left, &new).unwrap();
                assert!(left.names.keys().eq(undisturbed.names.keys()), "{failing:?} left litter");
            }
        }
    }
    assert!(olds > 20 && news > 5, "{olds} old, {news} new");
}

#[test]
fn a_full_disk_gets_its_room_back() {
    let (start, _, new) = old_and_new();
    // The write of the second new part.
    let mut disk = Disk { failing: 5..6, ..start.clone() };
    let error = flush(&mut disk, &new).unwrap_err();
    assert!(error.file.starts_with("region-0000000000000004"), "{error:?}");
    assert_eq!(disk.names, start.names);
}

#[test]
fn a_flush_writes_only_what_changed_or_was_damaged_and_spares_other_files() {
    let (mut disk, _, new) = old_and_new();
    disk.write("screenshot.png", b"pixels").unwrap();
    let report = flush(&mut disk, &new).unwrap();
    assert_eq!((report.written, report.unchanged), (2, 1));
    assert_eq!(flush(&mut disk, &new).unwrap().written, 0);

    let first = *disk.names.values().next().unwrap();
    disk.contents[first].bytes[30] ^= 1;
    assert!(open(&mut disk).is_err());
    assert_eq!(flush(&mut disk, &new).unwrap().written, 1);
    assert!(open(&mut disk).unwrap() == new);
    assert_eq!(disk.read("screenshot.png").unwrap(), b"pixels");
}

#[test]
fn a_file_is_not_read_again_unless_it_has_been_touched_or_could_have_been() {
    // With a clock that stands still, the slabs are as young as the manifest.
    for (tick, reads) in [(1, 0), (0, 3)] {
        let (mut disk, (_, _, save)) = (Disk { tick, ..Disk::default() }, old_and_new());
        flush(&mut disk, &save).unwrap();
        assert_eq!((flush(&mut disk, &save).unwrap().unchanged, disk.reads), (3, reads));

        let name = disk.names.keys().next().unwrap().clone();
        let mut damaged = disk.read(&name).unwrap();
        damaged[30] ^= 1;
        disk.write(&name, &damaged).unwrap();
        assert_eq!(flush(&mut disk, &save).unwrap().written, 1);
        disk.remove(&name).unwrap();
        assert_eq!(flush(&mut disk, &save).unwrap().written, 1);
        assert!(open(&mut disk).unwrap() == save);
    }
}

#[test]
fn a_file_that_another_process_wrote_is_compared_once() {
    let (mut disk, (_, _, save)) = (Disk { tick: 1, ..Disk::default() }, old_and_new());
    flush(&mut disk, &save).unwrap();
    let (_, _, same) = old_and_new();
    for _ in 0..2 {
        assert_eq!((flush(&mut disk, &same).unwrap().unchanged, disk.reads), (3, 3));
    }
}

#[test]
fn the_header_takes_one_read() {
    let (mut disk, old, _) = old_and_new();
    assert_eq!((header(&mut disk).unwrap(), disk.reads), (old.header, 1));
}
