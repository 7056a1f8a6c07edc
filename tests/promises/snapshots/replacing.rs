//! What a restore does to a destination that has a life of its own.

use abilium::{Command, Happening, Position, Team, Ticket};

use super::stage::{PACK, Stage, in_format, seconds};

fn told(stage: &mut Stage) -> Vec<String> {
    let catalog = stage.runtime.catalog().clone();
    let tell = |event: abilium::Event| match event.what {
        Happening::AttributeChanged { attribute, old, new, .. } => {
            format!("{} {old} to {new}", catalog.name(attribute).unwrap())
        }
        Happening::TagChanged { tag, old, new, .. } => {
            format!("{} {old} to {new}", catalog.name(tag).unwrap())
        }
        Happening::Revoked { ability, .. } => format!("-{}", catalog.name(ability).unwrap()),
        Happening::Granted { ability, .. } => format!("+{}", catalog.name(ability).unwrap()),
        other => format!("{other:?}"),
    };
    stage.runtime.drain_events().map(tell).collect()
}

#[test]
fn the_events_are_the_net_changes_in_order() {
    let (mut source, mut stage) = (Stage::new(PACK), Stage::new(PACK));
    ["State.Warded", "Mark.Cursed", "Mark.Cursed"].into_iter().for_each(|tag| source.tag(tag));
    ["Might", "Boots"].into_iter().for_each(|effect| source.apply(effect));
    source.activate("Dash");
    source.activate("Prayer");
    let (hero, hex, volley) = (source.hero, source.id("Hex"), source.id("Volley"));
    source.edit().revoke(hero, volley).unwrap();
    source.edit().revoke(hero, hex).unwrap();
    stage.apply("Burning");
    stage.activate("Drain");
    told(&mut stage);

    stage.restore(&source.snapshot());
    let attributes = ["Armor 0 to 20", "MaxHealth 100 to 150", "Vitality 10 to 15"];
    let tags = ["Mark.Cursed 0 to 2", "State.Burning 1 to 0", "State.Warded 0 to 1"];
    assert_eq!(told(&mut stage), [attributes, tags, ["-Hex", "-Volley", "+Blink"]].concat());
    stage.restore(&source.snapshot());
    assert_eq!(told(&mut stage), [""; 0]);
}

#[test]
fn death_comes_and_goes_with_no_died_or_revived_event() {
    let mut stage = Stage::new(PACK);
    let (alive, hero) = (stage.snapshot(), stage.hero);
    stage.edit().kill(hero, None).unwrap();
    let dead = stage.snapshot();
    told(&mut stage);
    for format in 1..=4 {
        stage.restore(&in_format(&alive, format));
        assert_eq!(told(&mut stage), ["Health 0 to 100", "State.Dead 1 to 0"]);
        stage.restore(&in_format(&dead, format));
        assert_eq!(told(&mut stage), ["Health 100 to 0", "State.Dead 0 to 1"]);
        assert!(stage.read(|hero| hero.is_dead()));
    }
}

#[test]
fn instances_and_the_cast_get_new_ids() {
    let mut stage = Stage::busy();
    let ids = |stage: &Stage| {
        let instances = stage.read(|hero| hero.effects().map(|it| it.instance).collect::<Vec<_>>());
        (instances, stage.read(|hero| hero.casting().unwrap().id))
    };
    let (old, hash) = (ids(&stage), stage.hash());
    stage.restore(&stage.snapshot());
    let new = ids(&stage);
    assert!(new.0.iter().all(|id| !old.0.contains(id)) && new.1 != old.1);
    assert_eq!(stage.hash(), hash);
}

#[test]
fn the_ticket_of_a_replaced_cast_ends() {
    let mut stage = Stage::new(PACK);
    let (idle, commands) = (stage.snapshot(), stage.runtime.commands());
    let prayer: abilium::AbilityId = stage.id("Prayer");
    let request = commands.request(Command::activate(stage.hero, prayer)).unwrap();
    stage.advance(0.1);
    stage.restore(&idle);
    assert_eq!(commands.ticket(request), Some(Ticket::Interrupted));
}

#[test]
fn a_section_that_the_source_lacked_is_cleared() {
    let (mut source, mut stage) = (Stage::new(PACK), Stage::new(PACK));
    source.hero = source.spawn("Crate");
    source.set("Health", 30.0);
    stage.hero = stage.foe;
    stage.set("Armor", 9.0);
    stage.tag("Mark.Cursed");
    stage.grant("Blink");
    stage.apply("Might");
    stage.restore(&source.snapshot());
    assert_eq!(["Health", "Armor", "Vitality"].map(|it| stage.get(it)), [30.0, 0.0, 10.0]);
    assert_eq!(stage.read(|hero| (hero.grants().count(), hero.effects().len())), (0, 0));
    assert!(!stage.read(|hero| hero.has_tag(stage.id("Mark"))));
}

#[test]
fn the_destination_keeps_its_id_and_place_but_takes_the_team() {
    let (mut source, mut stage) = (Stage::new(PACK), Stage::new(PACK));
    let (hero, place) = (source.hero, Position::new(3.0, 0.0, 0.0));
    source.edit().set_team(hero, Team::named("Blue")).unwrap();
    stage.hero = stage.spawn("Hero");
    let (hero, id) = (stage.hero, stage.read(|hero| hero.id()));
    stage.edit().set_position(hero, place).unwrap();

    stage.restore(&in_format(&source.snapshot(), 3));
    assert_eq!(stage.read(|hero| hero.team()), Team::named("Red"), "format 3 has no team");
    stage.restore(&source.snapshot());
    assert_eq!(stage.read(|hero| (hero.id(), hero.position())), (id, place));
    assert_eq!(stage.read(|hero| hero.team()), Team::named("Blue"));
}

#[test]
fn a_backlogged_destination_is_freed() {
    let mut stage = Stage::with(PACK, |builder| builder.instant_budget(2));
    let fresh = stage.snapshot();
    stage.advance(30.0);
    assert!(stage.read(|hero| hero.is_backlogged()));
    stage.restore(&fresh);
    stage.activate("Dash");
    assert_eq!(stage.grant_of("Dash").cooldown, seconds(0.5));
}
