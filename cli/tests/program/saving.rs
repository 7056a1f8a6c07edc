//! `battle --save` and `--load`, and `abilium inspect`.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use abilium::WorldSave;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::launch::{Finished, Folder, PACK, assert_has};

const GOLDEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/golden/slot");

fn json(finished: Finished) -> Value {
    assert_eq!(finished.status, 0, "{}", finished.err);
    serde_json::from_str(&finished.out).unwrap()
}

/// The slot is outside the folder that the program runs in, so that the test can reach it.
fn saved(arguments: &str) -> (Folder, TempDir) {
    let (folder, slot) = (Folder::with(&[("other.toml", PACK)]), tempdir().unwrap());
    let finished = folder.run(&format!("battle {arguments} --save {}", slot.path().display()));
    assert_eq!(finished.status, 0, "{}", finished.err);
    (folder, slot)
}

fn files(slot: &Path) -> Vec<PathBuf> {
    slot.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_saved_battle_ends_as_one_that_never_stopped() {
    let (folder, slot) = saved("--entities 200 --seed 7 --seconds 2.6");
    let load = format!("battle --seconds 2.4 --json --load {}", slot.path().display());
    let resumed = json(folder.run(&load));
    let whole = json(folder.run("battle --entities 200 --seed 7 --seconds 5 --json"));
    for key in ["state_hash", "frames", "entities", "seed", "sides"] {
        assert_eq!(resumed[key], whole[key], "{key}");
    }
}

#[test]
fn a_battle_is_not_loaded_under_another_pack_or_from_nothing() {
    let (folder, slot) = saved("--entities 20 --seconds 1");
    let other = folder.run(&format!("battle other.toml --load {}", slot.path().display()));
    assert_eq!((other.status, other.out.as_str()), (1, ""));
    assert_has(&other.err, &["does not fit this pack", "missing"]);
    let absent = folder.run("battle --load nowhere");
    assert_eq!(absent.status, 1);
    assert_has(&absent.err, &["nowhere"]);
}

#[test]
fn a_battle_is_not_loaded_after_a_team_is_renamed() {
    let pack = "abilities.Wave = {}
                templates.Elf = { team = 'Wood', abilities = ['Wave'] }
                templates.Orc = { team = 'Horde', abilities = ['Wave'] }";
    let [first, second] = ["Horde", "Wood"].map(|team| pack.replace(team, "Mob"));
    let folder = Folder::with(&[("old.toml", pack), ("a.toml", &first), ("b.toml", &second)]);
    assert_eq!(folder.run("battle old.toml --entities 20 --seconds 0 --save slot").status, 0);
    for (name, sides) in [("a.toml", "`Mob` and `Wood`"), ("b.toml", "`Horde` and `Mob`")] {
        let finished = folder.run(&format!("battle {name} --seconds 0 --load slot"));
        assert_eq!((finished.status, finished.out.as_str()), (1, ""));
        assert_has(&finished.err, &["does not fit this pack", sides]);
    }
    assert_eq!(folder.run("battle old.toml --seconds 0 --load slot").status, 0);
}

#[test]
fn a_flipped_byte_is_reported_with_its_file() {
    let (folder, slot) = saved("--entities 20 --seconds 1");
    for file in files(slot.path()).into_iter().filter(|it| !it.ends_with(".abilium-lock")) {
        let sound = fs::read(&file).unwrap();
        let mut damaged = sound.clone();
        damaged[sound.len() / 2] ^= 1;
        fs::write(&file, damaged).unwrap();
        for command in ["inspect", "battle --load"] {
            let finished = folder.run(&format!("{command} {}", slot.path().display()));
            assert_eq!((finished.status, finished.out.as_str()), (1, ""));
            assert_has(&finished.err, &[file.to_str().unwrap()]);
        }
        fs::write(&file, sound).unwrap();
    }
}

/// Each run is killed once it has touched the slot, a little later each time.
#[test]
fn a_slot_opens_whole_after_its_writer_is_killed() {
    let (folder, slot) = saved("--entities 300 --seconds 0");
    let listing = || {
        let stamp = |file: PathBuf| (fs::metadata(&file).and_then(|it| it.modified()).ok(), file);
        files(slot.path()).into_iter().map(stamp).collect::<Vec<_>>()
    };
    let mut old = WorldSave::open(slot.path()).unwrap().seed();
    for (new, micros) in (1..).zip([0, 0, 100, 400, 1600, 6400]) {
        let (before, path) = (listing(), slot.path().display());
        let arguments = format!("battle --entities 300 --seconds 0 --seed {new} --save {path}");
        let mut writer = folder.command(&arguments).spawn().unwrap();
        while listing() == before && writer.try_wait().unwrap().is_none() {
            thread::yield_now();
        }
        thread::sleep(Duration::from_micros(micros));
        writer.kill().unwrap();
        writer.wait().unwrap();
        let save = WorldSave::open(slot.path()).unwrap();
        assert!([old, new].contains(&save.seed()));
        assert_eq!(save.entities().count(), 300);
        old = save.seed();
    }
}

#[test]
fn inspect_shows_a_slot_without_its_content() {
    let (folder, slot) = (Folder::with(&[]), Path::new(GOLDEN));
    let text = folder.run(&format!("inspect {}", slot.display()));
    assert_has(&text.out, &["World \"Vale\"", "Poison", "from placed:1", "placed:3: destroyed"]);
    let one = json(folder.run(&format!("inspect {} --json --entity placed:2", slot.display())));
    assert_eq!((&one["kind"], &one["tombstones"]), (&"world".into(), &1.into()));
    assert_eq!(one["records"].as_array().unwrap().len(), 1);
    assert_eq!(one["records"][0]["sections"][0]["name"], "Door");
    let nobody = folder.run(&format!("inspect {} --entity spawned:99", slot.display()));
    assert_eq!(nobody.status, 1);
}

#[test]
fn inspect_shows_the_hosts_data() {
    let folder = Folder::with(&[]);
    let text = folder.run(&format!("inspect {GOLDEN}-3"));
    assert_has(&text.out, &["Host data: 15 B, \"The Vale, day 4\""]);
    let hex = |slot: &str| {
        json(folder.run(&format!("inspect {GOLDEN}{slot} --json")))["host_data"].clone()
    };
    assert_eq!([hex(""), hex("-3")], ["", "5468652056616c652c206461792034"]);
}

#[test]
fn inspect_shows_each_kind_of_file_and_refuses_others() {
    let (folder, scratch) = (Folder::with(&[("notes.txt", "hello")]), tempdir().unwrap());
    let save = WorldSave::open(GOLDEN).unwrap();
    let snapshot = save.entities().next().unwrap().snapshot().unwrap();
    let kinds = [
        ("world", save.to_bytes()),
        ("entity", snapshot.to_bytes()),
        ("characters", save.characters().to_bytes()),
    ];
    for (kind, bytes) in kinds {
        let file = scratch.path().join(kind);
        fs::write(&file, &bytes).unwrap();
        assert_eq!(json(folder.run(&format!("inspect {} --json", file.display())))["kind"], kind);
        fs::write(&file, &bytes[..bytes.len() - 1]).unwrap();
        assert_has(&folder.run(&format!("inspect {}", file.display())).err, &[kind, "cut short"]);
    }
    for name in ["notes.txt", "absent", "."] {
        let finished = folder.run(&format!("inspect {name}"));
        assert_eq!((finished.status, finished.out.as_str()), (1, ""));
        assert_has(&finished.err, &[name]);
    }
}
