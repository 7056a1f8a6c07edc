//! What a host does through hecs, and what it is told of a refusal or a command.

use abilium::hecs::World;
use abilium::{Activation, Code, Command, EventKind, Progress, Subject};

use super::Game;

#[test]
fn an_entity_that_is_taken_and_returned_works_under_its_new_handle() {
    let (mut game, mut stash) = (Game::new(""), World::new());
    let first = game.spawn_at(0.0);
    game.spawn_at(50.0);
    let away = stash.spawn(game.world.take(first).unwrap());
    let back = game.world.spawn(stash.take(away).unwrap());
    game.step(0.0);
    assert_eq!(game.near(0.0), [back]);
    assert_eq!(game.edit().damage(first, 1.0).unwrap_err().code, Code::InvalidEntity);
}

#[test]
fn subscriptions_follow_an_entity_that_is_taken_and_returned() {
    /// How many events and explanations a hit gives.
    fn heard(game: &mut Game, entity: abilium::hecs::Entity) -> (usize, usize) {
        let before = game.runtime.explanations().len();
        game.edit().damage(entity, 1.0).unwrap();
        let events = game.runtime.drain_events().len();
        (events, game.runtime.explanations().len() - before)
    }

    let (mut game, mut stash) = (Game::new(""), World::new());
    game.runtime.unsubscribe(EventKind::ALL);
    let empty = game.runtime.checkpoint(&mut game.world).unwrap();
    let first = game.spawn_at(0.0);
    game.runtime.subscribe_to(first, &[EventKind::Damaged]);
    game.runtime.explain(first);
    let at_home = game.runtime.checkpoint(&mut game.world).unwrap();
    let away = stash.spawn(game.world.take(first).unwrap());
    let back = game.world.spawn(stash.take(away).unwrap());
    game.step(0.0);
    assert_eq!(heard(&mut game, back), (1, 1));

    game.runtime.rewind(&mut game.world, &at_home).unwrap();
    assert_eq!(heard(&mut game, first), (1, 1));

    game.runtime.rewind(&mut game.world, &empty).unwrap();
    let heir = game.spawn_at(0.0);
    assert_eq!(heir, first);
    assert_eq!(heard(&mut game, heir), (0, 0));
}

#[test]
fn a_command_does_not_reach_whoever_gets_its_handle_after_a_clear() {
    let mut game = Game::new("");
    let first = game.spawn_at(0.0);
    game.runtime.commands().push(Command::kill(first, None)).unwrap();
    game.world.clear();
    let heir = game.spawn_at(0.0);
    assert_eq!(heir, first);
    game.runtime.commands().push(Command::damage(heir, 1.0)).unwrap();
    game.step(0.0);
    assert_eq!(game.value(heir, "Health"), 999.0);
}

#[test]
fn a_cast_id_from_before_a_detach_stays_stale() {
    let mut game = Game::new("abilities.Pray.cast = 9\ntemplates.Unit.abilities = ['Pray']");
    let (monk, pray) = (game.spawn_at(0.0), game.catalog.ability("Pray").unwrap());
    let old = game.edit().activate(monk, pray).unwrap().cast();
    game.runtime.detach(&mut game.world, monk).unwrap();
    game.runtime.attach(&mut game.world, monk, game.catalog.template("Unit").unwrap()).unwrap();
    game.edit().activate(monk, pray).unwrap();
    game.runtime.commands().push(Command::cancel(monk, old)).unwrap();
    game.step(0.0);
    assert!(game.read(monk, |it| it.casting().is_some()));
}

#[test]
fn a_runtime_with_no_entities_rewinds_its_own_world_alone() {
    let (mut game, mut other) = (Game::new(""), World::new());
    let checkpoint = game.runtime.checkpoint(&mut game.world).unwrap();
    other.spawn(("a rock",));
    assert_eq!(game.runtime.rewind(&mut other, &checkpoint).unwrap_err().code, Code::WrongWorld);
    game.world.spawn(("a tree",));
    game.runtime.rewind(&mut game.world, &checkpoint).unwrap();
    assert_eq!((other.len(), game.world.len()), (1, 0));
}

#[test]
fn another_runtime_detaches_an_entity_once_its_own_is_dropped() {
    let (mut old, mut new) = (Game::new(""), Game::new(""));
    let unit = old.spawn_at(0.0);
    assert!(new.runtime.detach(&mut old.world, unit).is_err());
    new.world = old.world;
    drop(old.runtime);
    new.runtime.detach(&mut new.world, unit).unwrap();
    new.runtime.attach(&mut new.world, unit, new.catalog.template("Unit").unwrap()).unwrap();
    assert_eq!(new.near(0.0), [unit]);
}

#[test]
fn iterating_in_order_survives_a_rewind() {
    let mut game = Game::new("");
    let units = [0.0; 4].map(|x| game.spawn_at(x));
    let checkpoint = game.runtime.checkpoint(&mut game.world).unwrap();
    game.world.despawn(units[0]).unwrap();
    game.runtime.rewind(&mut game.world, &checkpoint).unwrap();
    assert!(game.runtime.view(&game.world).iter_in_order().map(|it| it.entity()).eq(units));
}

#[test]
fn a_ticket_keeps_its_activations_outcome() {
    let mut game = Game::new(
        "effects.Buff.duration = 5\nabilities.Boost.self = ['Buff']\ntemplates.Unit.abilities = ['Boost']",
    );
    let (unit, commands) = (game.spawn_at(0.0), game.runtime.commands());
    let request =
        commands.request(Command::activate(unit, game.catalog.ability("Boost").unwrap())).unwrap();
    assert_eq!(commands.outcome(request), None);
    game.step(0.0);
    let (outcome, held) = (
        commands.outcome(request).unwrap(),
        game.read(unit, |it| it.effects().next().unwrap().instance),
    );
    assert_eq!((outcome.progress(), outcome.instances()), (Progress::Done, &[(unit, held)][..]));
    commands.forget_ticket(request).unwrap();
    assert_eq!(commands.outcome(request), None);
}

#[test]
fn a_source_that_lacks_a_fragment_is_the_one_blamed() {
    for effect in ["damage = 'source.Power'", "duration = 'source.Power'"] {
        let mut game = Game::new(&format!(
            "attributes.Power.domain = 'combat'\neffects.Hit.{effect}\nabilities.Jab.target = ['Hit']
             templates.Unit = {{ abilities = ['Jab'], without = ['combat'] }}"
        ));
        let (unit, foe, jab) =
            (game.spawn_at(0.0), game.spawn_at(0.0), game.catalog.ability("Jab"));
        let refusal = game.edit().activate(unit, Activation::of(jab.unwrap()).on(foe)).unwrap_err();
        assert_eq!((refusal.code, refusal.subject), (Code::MissingFragment, Some(Subject::Source)));
    }
}
