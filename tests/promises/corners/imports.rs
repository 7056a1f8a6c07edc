//! The host gets every report.

use abilium::{RecordOutcome, WorldSave};

use super::{Game, HERO};

#[test]
fn a_record_that_fails_when_its_entity_is_spawned_is_reported() {
    let mut game = Game::with("effects.Blessed.duration = 99", |it| it.game_version(3));
    let (hero, blessed) = (game.spawn(|it| it.id(HERO)), game.catalog.effect("Blessed").unwrap());
    game.edit().apply(hero, blessed).unwrap();

    let mut next =
        Game::with("effects.Holy.duration = 99", |it| it.game_version(4).migrator(3, |_| Ok(())));
    let report = next.load(&game.save());
    assert_eq!(report.count(RecordOutcome::Deferred), 1);
    assert_eq!((report.format(), report.game_version()), (Some(WorldSave::FORMAT), Some(3)));
    assert_eq!(next.runtime.last_import_report(), &report);

    next.spawn(|it| it.id(HERO));
    next.step(1.0);
    let late = next.runtime.take_import_report(&mut next.world).unwrap();
    assert!(late.failures().next().unwrap().to_string().contains("Blessed"), "{late}");
    assert_eq!(next.runtime.take_import_report(&mut next.world).unwrap().records(), []);
    assert_eq!(next.runtime.last_import_report(), &late);
}
