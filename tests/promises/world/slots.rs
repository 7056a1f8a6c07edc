//! Slot folders on a real disk.

use std::fs;

use abilium::{Absence, SaveError, WorldSave};
use tempfile::tempdir;

use super::vale::*;

/// All but the lock, which holds nothing.
fn files_in(slot: &std::path::Path) -> Vec<std::path::PathBuf> {
    let paths = slot.read_dir().unwrap().map(|it| it.unwrap().path());
    paths.filter(|path| !path.ends_with(".abilium-lock")).collect()
}

#[test]
fn a_flush_writes_only_the_slabs_that_changed() {
    let (mut game, folder) = (vale(), tempdir().unwrap());
    let slot = folder.path().join("saves/first");
    let [(wolf, _), (sick, _)] = [KEEP, WOOD].map(|region| game.roam("Wolf", region));
    game.poison(sick, wolf);
    game.stream_out(WOOD, Absence::Paid);
    assert_eq!(game.save().flush(&slot).unwrap().written, 2);
    game.advance(5.0);
    assert_eq!(game.save().flush(&slot).unwrap().written, 0);
    assert_eq!(game.reopened().save().flush(&slot).unwrap().written, 0);
    game.wound(wolf, 5.0);
    let report = game.save().flush(&slot).unwrap();
    assert_eq!((report.written, report.unchanged, files_in(&slot).len()), (1, 1, 3));
    assert_eq!(WorldSave::open(&slot).unwrap(), game.save());
}

#[test]
fn any_flipped_byte_or_lost_file_is_reported_with_that_files_name() {
    let (save, folder) = (WorldSave::open(super::golden::SLOT).unwrap(), tempdir().unwrap());
    save.flush(folder.path()).unwrap();
    let files = files_in(folder.path());
    assert_eq!(files.len(), 5);
    for file in &files {
        let sound = fs::read(file).unwrap();
        let blamed = || match WorldSave::open(folder.path()).unwrap_err() {
            SaveError::Invalid { file, .. } => file,
            SaveError::Io { file, .. } => Some(file),
            other => panic!("{other}"),
        };
        for at in 0..sound.len() {
            let mut damaged = sound.clone();
            damaged[at] ^= 1 << (at % 8);
            fs::write(file, damaged).unwrap();
            assert_eq!(blamed().as_ref(), Some(file), "byte {at}");
        }
        fs::remove_file(file).unwrap();
        assert_eq!(blamed().as_ref(), Some(file));
        fs::write(file, sound).unwrap();
    }
}

#[test]
fn a_sound_slab_from_another_save_is_not_taken_for_this_ones() {
    let (mut game, folders) = (vale(), [(); 2].map(|()| tempdir().unwrap()));
    let slabs = folders.each_ref().map(|folder| {
        game.roam("Wolf", KEEP);
        game.save().flush(folder.path()).unwrap();
        let mut files = folder.path().read_dir().unwrap().map(|it| it.unwrap().path());
        files.find(|file| file.extension().is_some_and(|it| it == "slab")).unwrap()
    });
    fs::copy(&slabs[0], &slabs[1]).unwrap();
    let error = WorldSave::open(folders[1].path()).unwrap_err().to_string();
    assert!(error.contains(slabs[1].to_str().unwrap()), "{error}");
}

#[test]
fn a_file_in_the_slots_place_is_an_error_and_is_left_alone() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("notes");
    fs::write(&file, "mine").unwrap();
    assert!(matches!(vale().save().flush(&file), Err(SaveError::Io { .. })));
    assert!(matches!(WorldSave::open(&file), Err(SaveError::Io { .. })));
    assert_eq!(fs::read(&file).unwrap(), b"mine");
}
