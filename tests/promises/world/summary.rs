//! The host's data about a whole save, and reading it without the rest.

use abilium::{Code, SaveError, SaveSummary, WorldSave};

use super::golden::SLOT;
use super::vale::*;

fn titled() -> WorldSave {
    let mut game = vale();
    (0..20).for_each(|_| _ = game.roam("Wolf", KEEP));
    game.advance(3.0);
    let mut save = game.save();
    save.set_host_data(b"Tuesday").unwrap();
    save
}

#[test]
fn a_slots_summary_needs_its_manifest_alone() {
    let (save, folder) = (titled(), tempfile::tempdir().unwrap());
    assert!(matches!(SaveSummary::open(folder.path()), Err(SaveError::Io { .. })));
    save.flush(folder.path()).unwrap();
    assert_eq!(WorldSave::open(folder.path()).unwrap().host_data(), b"Tuesday");
    let files = folder.path().read_dir().unwrap().map(|it| it.unwrap().path());
    for slab in files.filter(|file| file.extension().is_some_and(|it| it == "slab")) {
        std::fs::remove_file(slab).unwrap();
    }
    let it = SaveSummary::open(folder.path()).unwrap();
    assert_eq!((it.world_name(), it.game_version(), it.age().seconds()), ("Vale", 0, 3.0));
    assert_eq!(it.host_data(), b"Tuesday");
}

#[test]
fn a_summary_is_read_from_the_front_of_the_bytes_and_is_never_wrong() {
    let bytes = titled().to_bytes();
    let whole = SaveSummary::from_bytes(&bytes).unwrap();
    let needed = (0..).find(|len| SaveSummary::from_bytes(&bytes[..*len]).is_ok()).unwrap();
    assert!(needed <= 128 + "ValeTuesday".len() && needed < bytes.len() / 4);
    assert_eq!(whole.host_data(), b"Tuesday");
    for bit in 0..needed * 8 {
        let mut front = bytes[..needed].to_vec();
        front[bit / 8] ^= 1 << (bit % 8);
        assert!(SaveSummary::from_bytes(&front).ok().is_none_or(|it| it == whole), "bit {bit}");
    }
}

#[test]
fn host_data_has_a_limit_and_stays_with_its_save() {
    let (mut save, most) = (titled(), vec![7; WorldSave::MOST_HOST_BYTES]);
    assert_eq!(
        save.set_host_data(&[&most[..], &[7]].concat()).unwrap_err().code,
        Code::OutOfBounds
    );
    assert_eq!(save.host_data(), b"Tuesday");
    save.set_host_data(&most).unwrap();
    assert_eq!(SaveSummary::from_bytes(&save.to_bytes()).unwrap().host_data(), most);
    let mut game = later(PACK);
    game.load(&save);
    assert_eq!(game.save().host_data(), b"");
}

#[test]
fn an_earlier_format_has_none_until_it_is_given_some() {
    let mut save = WorldSave::open(SLOT).unwrap();
    let summary = SaveSummary::open(SLOT).unwrap();
    assert_eq!((summary.world_name(), summary.host_data()), ("Vale", &[][..]));
    assert_eq!(SaveSummary::from_bytes(&save.to_bytes()).unwrap(), summary);

    let (mut before, mut after) = (later(PACK), later(PACK));
    before.load(&save);
    save.set_host_data(b"Tuesday").unwrap();
    let save = WorldSave::from_bytes(&save.to_bytes()).unwrap();
    assert_eq!(after.load(&save).format(), Some(WorldSave::FORMAT));
    assert_eq!((save.host_data(), after.hash()), (&b"Tuesday"[..], before.hash()));
}
