//! Saves of every format still load. These files are never regenerated.

use std::path::Path;

use abilium::RecordOutcome::{Applied, Deferred, Skipped};
use abilium::{Code, Position, Region, SaveMode, StateName, StateValue, TagId, Team, WorldSave};

use super::vale::*;

pub const SLOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden/slot");

#[test]
fn the_slot_of_format_1_loads() {
    expect_the_vale(WorldSave::open(SLOT).unwrap());
}

/// It is the first slot, loaded and saved again. The wood stayed away, so its batch was carried over.
#[test]
fn the_slot_of_format_3_loads() {
    let save = WorldSave::open(format!("{SLOT}-3")).unwrap();
    assert_eq!(save.host_data(), b"The Vale, day 4");
    expect_the_vale(save);
}

#[test]
fn a_save_of_any_format_is_written_back_as_it_was_read() {
    let golden = Path::new(SLOT).parent().unwrap();
    for name in ["overdue-cast-1.save", "played-2.save", "timers-3.save"] {
        let (bytes, folder) =
            (std::fs::read(golden.join(name)).unwrap(), tempfile::tempdir().unwrap());
        WorldSave::from_bytes(&bytes).unwrap().flush(folder.path()).unwrap();
        assert_eq!(WorldSave::open(folder.path()).unwrap().to_bytes(), bytes, "{name}");
    }
    for slot in ["slot", "slot-3"].map(|name| golden.join(name)) {
        let folder = tempfile::tempdir().unwrap();
        WorldSave::open(&slot).unwrap().flush(folder.path()).unwrap();
        for file in slot.read_dir().unwrap().map(Result::unwrap) {
            let copy = folder.path().join(file.file_name());
            assert_eq!(std::fs::read(copy).unwrap(), std::fs::read(file.path()).unwrap());
        }
    }
}

fn expect_the_vale(save: WorldSave) {
    let mut game = later(PACK);
    assert_eq!((save.seed(), save.steps(), save.age().seconds()), (9, 3, 4.0));
    let hero = game.place("Hero", 1, Region::GLOBAL);
    let report = game.load(&save);
    assert_eq!([Applied, Deferred, Skipped].map(|it| report.count(it)), [2, 2, 1]);
    assert_eq!(report.records().len(), 5);

    let states: Vec<_> = game.look(hero, |it| it.states().map(|state| state.value()).collect());
    let (name, angry) = (StateName::new("Ada").unwrap(), game.id::<TagId>("Mood.Angry"));
    let expected: [StateValue; 5] = [true.into(), 12.into(), 0.5.into(), name.into(), angry.into()];
    assert_eq!(states, expected);
    let (at, blue) = (Position::new(1.0, 2.0, 3.0), Team::named("Blue"));
    assert_eq!(game.look(hero, |it| (it.position(), it.team())), (at, blue));
    let shout = game.id("Shout");
    assert_eq!(game.look(hero, |it| it.grant(shout).unwrap().cooldown.seconds()), 56.0);

    let door = game.make("Door", |it| it.id(placed(2)).region(KEEP).mode(SaveMode::OneShot));
    assert_eq!(game.stream_in(KEEP).configuration_mismatches(), 0);
    assert_eq!(*game.world.get::<&Door>(door.unwrap()).unwrap(), Door { open: true });
    assert_eq!(game.make("Boss", |it| it.id(placed(3))), Err(Code::Destroyed));

    // The poisoned wolf left at 1.5 s and is owed the time since. The other is under the beam.
    game.stream_in(WOOD);
    game.advance(2.0);
    let wolves = save.entities().filter(|saved| saved.template() == "Wolf");
    let health: Vec<_> = wolves.map(|saved| game.health_of(saved.id())).collect();
    assert_eq!(health, [Some(70.0), Some(82.0)]);
}
