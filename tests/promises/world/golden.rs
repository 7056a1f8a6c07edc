//! A slot that an earlier release wrote still loads. It is never regenerated.

use abilium::RecordOutcome::{Applied, Deferred, Skipped};
use abilium::{Code, Position, Region, SaveMode, StateName, StateValue, TagId, Team, WorldSave};

use super::vale::*;

pub const SLOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden/slot");

#[test]
fn the_golden_slot_loads() {
    let (save, mut game) = (WorldSave::open(SLOT).unwrap(), later(PACK));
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
