//! Files that were written once and must load for ever. Never write them again.
//!
//! Each hero was given 40 health, 12 mana, two blessings and Blink, and used Dash and Blink.

use abilium::{
    Activity, AttributeSnapshot, Position, Snapshot, StateName, StateValue, TagId, Team, WorldSave,
};

use super::stage::{PACK, Stage, seconds};
use crate::arena::Arena;

pub(super) fn read(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/golden/snapshots/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn restored(name: &str, format: u32) -> (Stage, Snapshot) {
    let (bytes, mut stage) = (read(name), Stage::new(PACK));
    let snapshot = Snapshot::from_bytes(&bytes).unwrap();
    assert_eq!((snapshot.format(), snapshot.to_bytes()), (format, bytes));
    stage.advance(100.5);
    stage.restore(&snapshot);
    (stage, snapshot)
}

/// Saved a quarter of a second later.
fn expect_the_basics(stage: &Stage) {
    assert_eq!((stage.get("Health"), stage.get("Mana")), (40.0, 12.0));
    assert_eq!(stage.read(|hero| hero.tag_count(stage.id("Mark.Blessed"))), 2);
    assert_eq!(stage.grant_of("Blink").cooldown, seconds(6.75));
    let charges = stage.grant_of("Dash").charges.unwrap();
    assert_eq!((charges.held, charges.recharge), (2, seconds(3.75)));
    assert_eq!(stage.read(|hero| hero.group_cooldown(stage.id("Global"))), seconds(1.25));
}

fn expect_mana_after(stage: &mut Stage, wait: f64) {
    stage.advance(wait - 0.001);
    assert_eq!(stage.get("Mana"), 12.0);
    stage.advance(0.001);
    assert_eq!(stage.get("Mana"), 14.0);
}

#[test]
fn format_1_has_health_under_its_old_name_and_starts_regeneration_afresh() {
    let (mut stage, snapshot) = restored("format-1.bin", 1);
    assert_eq!((snapshot.schema_version(), snapshot.template()), (2, None));
    expect_the_basics(&stage);
    expect_mana_after(&mut stage, 1.0);
}

#[test]
fn format_2_keeps_the_regeneration_remainder() {
    let (mut stage, _) = restored("format-2.bin", 2);
    expect_the_basics(&stage);
    expect_mana_after(&mut stage, 0.75);
}

/// Two stacks of Burning, which hit for 14, and then Might. Saved 2.5 s later.
#[test]
fn format_3_keeps_the_timing_and_captures_of_effects() {
    let (mut stage, _) = restored("format-3.bin", 3);
    let burning = stage.read(|hero| hero.effects().next().unwrap());
    assert_eq!((burning.effect, burning.stacks, burning.periods), (stage.id("Burning"), 2, 1));
    assert_eq!((burning.remaining, burning.next_pulse), (seconds(5.5), Some(seconds(1.5))));
    assert_eq!(burning.source, stage.read(|hero| hero.id()));
    assert_eq!(["Health", "MaxHealth", "Armor"].map(|it| stage.get(it)), [26.0, 150.0, 20.0]);
    stage.advance(1.499);
    assert_eq!(stage.get("Health"), 27.0);
    stage.advance(0.001);
    assert_eq!(stage.get("Health"), 13.0);
    stage.advance(2.0);
    assert_eq!(["MaxHealth", "Armor"].map(|it| stage.get(it)), [100.0, 0.0]);
}

/// Barrier, Thorns, Bulwark and Frenzy, 5 damage, and Drain on another. Saved 1.25 s later.
#[test]
fn format_4_goes_on_channeling_at_the_bound_target() {
    let (mut stage, snapshot) = restored("format-4.bin", 4);
    assert_eq!(snapshot.template(), Some("Hero"));
    assert_eq!(snapshot.target_keys().collect::<Vec<_>>(), ["quarry"]);
    let (casting, foe) = (stage.read(|hero| hero.casting()).unwrap(), stage.foe);
    assert_eq!((casting.is_channel, casting.pulses, casting.remaining), (true, 1, seconds(3.25)));
    assert_eq!(stage.runtime.find(&stage.world, casting.target.unwrap()), Some(foe));
    assert_eq!(stage.read(|hero| hero.team()), Team::named("Blue"));
    let barrier = stage.read(|hero| hero.effects().next().unwrap());
    assert_eq!((barrier.shield, barrier.origin), (Some(7.0), Some(Position::new(1.0, 2.0, 3.0))));
    assert_eq!(stage.get("Armor"), 10.0 * 1.1);
    let states = stage.read(|hero| hero.states().map(|it| it.value()).collect::<Vec<_>>());
    let (title, omen) = (StateName::new("the Bold").unwrap(), stage.id::<TagId>("Mark.Cursed"));
    let expected: [StateValue; 5] = [12.into(), 0.5.into(), true.into(), title.into(), omen.into()];
    assert_eq!(states, expected);

    stage.advance(0.249);
    assert_eq!(stage.value(foe, "Health"), 100.0);
    stage.advance(0.001);
    // The saved random stream decides the roll.
    assert_eq!(stage.value(foe, "Health"), 97.48748141425638);
    stage.advance(3.0);
    assert_eq!(stage.read(|hero| hero.activity()), Activity::Idle);
}

/// Volley at a point, among a list of one. Saved a quarter of a second later.
#[test]
fn format_4_finishes_a_cast_on_its_list() {
    let (mut stage, _) = restored("format-4-cast.bin", 4);
    expect_the_basics(&stage);
    let (foe, bystander) = (stage.foe, stage.spawn("Peasant"));
    stage.advance(1.249);
    assert_eq!(stage.value(foe, "Health"), 100.0);
    stage.advance(0.001);
    assert!((70.0..=90.0).contains(&stage.value(foe, "Health")));
    assert_eq!(stage.value(bystander, "Health"), 100.0);
}

#[test]
fn an_attribute_snapshot_has_health_under_its_old_name() {
    let (bytes, mut stage) = (read("attributes-1.bin"), Stage::new(PACK));
    let (snapshot, hero) = (AttributeSnapshot::from_bytes(&bytes).unwrap(), stage.hero);
    assert_eq!((snapshot.schema_version(), snapshot.to_bytes()), (2, bytes));
    stage.edit().restore_attributes(hero, snapshot).unwrap();
    assert_eq!((stage.get("Health"), stage.get("Mana")), (40.0, 12.0));
}

/// A world in which each of these snapshots has just been restored to an entity of its own.
fn world_of_snapshots() -> Stage {
    let mut stage = Stage::new(PACK);
    stage.advance(100.3);
    for name in ["format-3.bin", "format-4.bin", "format-4-cast.bin"] {
        stage.hero = stage.spawn("Hero");
        stage.restore(&Snapshot::from_bytes(&read(name)).unwrap());
    }
    stage
}

#[test]
fn world_format_3_gives_back_every_kind_of_timer() {
    let (expected, mut stage) = (world_of_snapshots(), Stage::new(PACK));
    let save = WorldSave::from_bytes(&read("../timers-3.save")).unwrap();
    let Arena { runtime, world } = &mut *stage;
    assert_eq!(runtime.load(world, &save).unwrap().failures().count(), 0);
    assert_eq!(stage.hash(), expected.hash());
}
