//! The queued twins of resetting, changing region and initializing a state.

use abilium::hecs::Entity;
use abilium::{
    AbilityId, Absence, Activation, Code, Command, SaveMode, StateName, StateValue, Ticket,
};

use super::vale::*;
use crate::arena::Arena;

fn name() -> StateValue {
    StateValue::Name(StateName::new("Ada").unwrap())
}

/// A wounded hero in the keep, for whom all three are queued, the reset last.
fn with_commands_queued() -> (Arena, Entity) {
    let mut game = vale();
    let hero = game.place("Hero", 1, KEEP);
    game.wound(hero, 7.0);
    let named = Command::initialize_state(hero, game.id("Name"), name());
    for command in [named, Command::set_region(hero, WOOD), Command::reset(hero)] {
        game.runtime.commands().push(command).unwrap();
    }
    (game, hero)
}

fn expect_done(game: &mut Arena, hero: Entity) {
    let tag = game.id("Name");
    let seen = game.look(hero, |it| (it.region(), it.state(tag).unwrap().value()));
    assert_eq!((seen, game.value(hero, "Health")), ((WOOD, name()), 100.0));
    game.runtime.check_invariants(&game.world).unwrap();
}

#[test]
fn they_wait_for_the_step_and_do_what_the_direct_calls_do() {
    let (mut game, hero) = with_commands_queued();
    assert_eq!((game.look(hero, |it| it.region()), game.value(hero, "Health")), (KEEP, 7.0));
    game.advance(0.0);
    expect_done(&mut game, hero);

    let mut direct = vale();
    let (twin, tag) = (direct.place("Hero", 1, KEEP), direct.id("Name"));
    direct.wound(twin, 7.0);
    direct.advance(0.0);
    direct.edit().reset(twin).unwrap();
    direct.edit().initialize_state(twin, tag, name()).unwrap();
    direct.edit().set_region(twin, WOOD).unwrap();
    assert_eq!(game.save(), direct.save());

    game.stream_out(WOOD, Absence::Frozen);
    assert!(game.world.is_empty());
}

#[test]
fn they_survive_a_rewind_while_queued() {
    let (mut game, hero) = with_commands_queued();
    let start = game.runtime.checkpoint(&mut game.world).unwrap();
    game.advance(0.0);
    let hash = game.hash();

    game.runtime.rewind(&mut game.world, &start).unwrap();
    assert_eq!((game.look(hero, |it| it.region()), game.value(hero, "Health")), (KEEP, 7.0));
    game.advance(0.0);
    expect_done(&mut game, hero);
    assert_eq!(game.hash(), hash);

    game.world.clear();
    let [_, home] = [1_u8, 2].map(|sprite| game.world.spawn((sprite,)));
    game.runtime.rewind_by_id(&mut game.world, &start, |_, _| Some(home)).unwrap();
    game.advance(0.0);
    expect_done(&mut game, home);
}

#[test]
fn they_are_refused_as_the_direct_calls_are() {
    let mut game = vale();
    let (hero, (gone, _)) = (game.place("Hero", 1, KEEP), game.roam("Wolf", KEEP));
    let boss = game.make("Boss", |it| it.mode(SaveMode::OneShot)).unwrap();
    game.world.despawn(gone).unwrap();
    let cases = [
        (Command::reset(boss), Code::NotResettable),
        (Command::set_region(gone, WOOD), Code::InvalidEntity),
        (Command::initialize_state(hero, game.id("Name"), 3), Code::WrongType),
    ];
    for (command, code) in cases {
        let request = game.runtime.commands().request(command).unwrap();
        game.advance(0.0);
        let ticket = game.runtime.commands().ticket(request);
        assert!(matches!(ticket, Some(Ticket::Failed(why)) if why.code == code), "{ticket:?}");
    }
}

#[test]
fn a_queued_reset_interrupts_a_channel_that_ends_in_the_same_step() {
    let mut game = vale();
    let (hero, (wolf, _)) = (game.place("Hero", 1, KEEP), game.roam("Wolf", KEEP));
    let (beam, commands) = (game.id::<AbilityId>("Beam"), game.runtime.commands());
    let beam = commands.request(Command::activate(hero, Activation::of(beam).on(wolf)));
    game.advance(0.0);
    commands.push(Command::reset(hero)).unwrap();
    game.advance(3.0);
    assert_eq!(commands.ticket(beam.unwrap()), Some(Ticket::Interrupted));
    assert_eq!(game.value(wolf, "Health"), 100.0);
}
