//! Each check, seen to fail on state that has been corrupted for it.

use abilium_core::catalog::Slot;
use abilium_core::{Id, Position, StableId, Team, Time};
use abilium_effects::Rules;
use abilium_storage::field::{
    CAST, DEADLINE, EFFECT, FLAGS, GRANT, GRANT_COUNT, ID, INSTANCE_COUNT, INSTANCE_DUE,
    LOOSE_COUNT, LOOSE_TAG, MARKS, MODIFIED, MODIFIED_COUNT, PARAMETER_COUNT, PERIOD, PLACE,
    REGEN_DUE, SERIAL, SOURCE, STACKS, TAG_COUNT, TEMPLATE,
};
use abilium_storage::{Cast, Flags, Journal, Marks, Place, RowMut, SpillKey, Writer};
use hecs::{Entity, World};

use crate::{Activation, Catalog, Runtime, Search, TemplateId};

const PACK: &str = r#"
tags = ["Marked", "Silenced", "Stunned", "Swift"]

[attributes]
Health = { default = 100, min = 0, max = 100 }
Power = { domain = "combat", default = 10 }
Speed = { domain = "combat", default = 5 }
Might = { domain = "combat", formula = "2 * Power" }

[death]
health = "Health"

[effects.Haste]
duration = 9
grant_tags = ["Swift"]
grant_abilities = ["Dash"]
paused_by = ["Silenced"]
modifiers = [
    { attribute = "Speed", add = "source.Power" },
    { attribute = "Speed", percent = "source.Power" },
    { attribute = "Power", add = "source.Power" },
]

[effects.Burn]
duration = 9
period = 1
pulse = { damage = 1 }

[abilities]
Bolt = { cast = 5, interrupted_by = ["Stunned"] }
Dash = { cooldown = 3 }

[templates.Mage]
tags = ["Marked"]
abilities = ["Bolt"]
effects = ["Haste", "Burn"]
regen = [{ attribute = "Health", amount = 1, every = 1 }]
"#;

fn scene(pack: &str) -> (Runtime, World, Entity) {
    let catalog = Catalog::from_toml(pack).unwrap_or_else(|error| panic!("{error}"));
    let (mut runtime, mut world) = (Runtime::new(catalog.clone()).unwrap(), World::new());
    let template: TemplateId = catalog.id("Mage").unwrap();
    let [_, mage] = [(); 2].map(|()| runtime.spawn(&mut world, template).unwrap());
    runtime.edit(&mut world).activate(mage, Activation::of(catalog.id("Bolt").unwrap())).unwrap();
    runtime.step(&mut world, Time::from_millis(1500)).unwrap();
    // The spatial index is not built until somebody searches.
    runtime.view(&world).search(&Search::radius(Position::ORIGIN, 1.0), &mut Vec::new()).unwrap();
    assert_eq!(runtime.check_invariants(&world), Ok(()));
    (runtime, world, mage)
}

type Corruption = for<'s> fn(&mut Writer<'s>, RowMut<'s>, &Rules);

fn expect_caught(cases: &[(&str, Corruption)]) {
    expect_caught_in(PACK, cases);
}

fn expect_caught_in(pack: &str, cases: &[(&str, Corruption)]) {
    for (expected, corrupt) in cases {
        let (runtime, mut world, mage) = scene(pack);
        let (mut store, mut journal) = (runtime.population.store(&mut world), Journal::default());
        let mut writer = Writer::new(&mut journal);
        corrupt(&mut writer, store.get_mut(mage).unwrap(), &runtime.rules);
        writer.commit();
        drop(writer);
        drop(store);
        let violation = runtime.check_invariants(&world).expect_err(expected);
        assert!(violation.to_string().contains(expected), "{violation}; expected {expected}");
        assert_eq!(violation.entity(), Some(mage));
    }
}

fn named<I: Id>(rules: &Rules, name: &str) -> I {
    rules.id(rules.names_of::<I>().find(name).unwrap())
}

fn set_value<'s>(write: &mut Writer<'s>, row: RowMut<'s>, rules: &Rules, name: &str, value: f64) {
    write.set_value(row, rules[named::<crate::AttributeId>(rules, name)].slot, value);
}

#[test]
fn bad_counts_and_slots_are_caught() {
    expect_caught(&[
        ("17 instances", |w, row, _| w.set(row, INSTANCE_COUNT, 17)),
        ("33 loose tags", |w, row, _| w.set(row, TAG_COUNT, 33)),
        ("17 grants", |w, row, _| w.set(row, GRANT_COUNT, 17)),
        ("25 modified", |w, row, _| w.set(row, MODIFIED_COUNT, 25)),
        ("a loose tag has two", |w, row, _| w.set(row, TAG_COUNT, 2)),
        ("a count of zero", |w, row, _| w.set(row, LOOSE_COUNT.at(0), 0)),
        ("an ability has two", |w, row, _| w.set(row, GRANT.at(1), row.get(GRANT.at(0)))),
        ("attribute has two", |w, row, _| w.set(row, MODIFIED.at(1), row.get(MODIFIED.at(0)))),
        ("group has two", |w, row, rules| {
            (0..2)
                .for_each(|slot| w.set_group(row, slot, rules.id(0), (Time::LONGEST, Time::ZERO)));
        }),
        ("age order", |w, row, _| w.set(row, SERIAL.at(1), 1)),
        ("stacks", |w, row, _| w.set(row, STACKS.at(0), 2)),
        ("grant has no slot", |w, row, _| w.remove_grant(row, 1)),
    ]);
}

#[test]
fn unknown_definitions_are_caught() {
    expect_caught(&[
        ("template is unknown", |w, row, _| w.set(row, TEMPLATE, 99)),
        ("tag is unknown", |w, row, _| w.set(row, LOOSE_TAG.at(0), 99)),
        ("effect or ability is unknown", |w, row, _| w.set(row, EFFECT.at(0), 99)),
        ("attribute is unknown", |w, row, _| w.set(row, MODIFIED.at(0), Slot(99))),
        ("granted ability is unknown", |w, row, _| w.set(row, GRANT.at(0), 99)),
        ("cast's ability is unknown", |w, row, _| {
            let cast = w.end_cast(row).unwrap();
            w.begin_cast(row, Cast { ability: 99, ..cast }, &[]);
        }),
    ]);
}

#[test]
fn stale_summaries_are_caught() {
    expect_caught(&[
        ("summary flags", |w, row, _| w.flag(row, Flags::GRANTS_TAGS, false)),
        ("modified flag", |w, row, _| w.flag(row, Flags::MODIFIED, false)),
        ("modified table", |w, row, _| w.set(row, MODIFIED_COUNT, 1)),
        ("wrong instances", |w, row, _| w.set_paused(row, 1, true)),
        ("wrong instances", |w, row, rules| w.set_loose_count(row, named(rules, "Silenced"), 1)),
    ]);
}

#[test]
fn a_stale_index_is_caught() {
    let pack = PACK.replace("[templates.Mage]", "[templates.Mage]\nroom.instances = 99");
    let pack = pack.replace(r#""Burn"]"#, &format!("{}]", "'Burn',".repeat(80)));
    expect_caught_in(
        &pack,
        &[
            ("index disagrees", |w, row, _| w.set(row, SOURCE.at(70), StableId::NOBODY)),
            ("census disagrees", |w, row, _| w.set(row, MARKS.at(70), Marks::PAUSED)),
        ],
    );
}

#[test]
fn wrong_values_are_caught() {
    expect_caught(&[
        ("Health: it is not finite", |w, row, rules| {
            set_value(w, row, rules, "Health", f64::INFINITY)
        }),
        ("domain without a value", |w, row, rules| set_value(w, row, rules, "Health", f64::NAN)),
        ("Health: the base 101", |w, row, rules| set_value(w, row, rules, "Health", 101.0)),
        ("formula gives 40", |w, row, rules| set_value(w, row, rules, "Might", 1.0)),
        ("recomputes to 16.5", |w, row, rules| set_value(w, row, rules, "Speed", 1.0)),
        ("health at the minimum", |w, row, rules| set_value(w, row, rules, "Health", 0.0)),
    ]);
}

#[test]
fn wrong_times_are_caught() {
    expect_caught(&[
        ("column is late", |w, row, _| w.set(row, DEADLINE, Time::from_millis(2001))),
        ("due time", |w, row, _| w.set(row, INSTANCE_DUE.at(0), Time::LONGEST)),
        ("period", |w, row, _| w.set(row, PERIOD.at(1), Time::ZERO)),
        ("no timed work due", |w, row, _| w.flag(row, Flags::OWES_INSTANTS, true)),
        ("timed work is overdue", |w, row, _| {
            w.set(row, REGEN_DUE.at(0), Time::ZERO);
            w.wake_by(row, Time::ZERO, abilium_storage::Hint::REGEN);
        }),
        ("cast is overdue", |w, row, _| {
            w.update_cast(row, Cast { ends: Time::ZERO, ..row.get(CAST) });
        }),
    ]);
}

#[test]
fn impossible_casts_are_caught() {
    expect_caught(&[
        ("another cast", |w, row, _| w.set(row, FLAGS, row.get(FLAGS) - Flags::BUSY)),
        ("dead and casting", |w, row, _| w.flag(row, Flags::DEAD, true)),
        ("no grant", |w, row, _| w.set_direct_grant(row, 0, false)),
        ("interrupts", |w, row, rules| w.set_loose_count(row, named(rules, "Stunned"), 1)),
        ("without a channel", |w, row, _| {
            w.end_cast(row);
            w.flag(row, Flags::OWES_CHANNEL, true);
        }),
    ]);
}

#[test]
fn stray_context_is_caught() {
    expect_caught(&[
        ("no owner", |w, row, rules| {
            w.replace_instance(row, 0, &row.instance(0), &[1; 9], rules.keys());
            w.set(row, MARKS.at(0), Marks::empty());
        }),
        ("no owner", |w, row, _| w.set_segment(row, SpillKey::State(0), &[1])),
        ("does not fit", |w, row, rules| {
            w.replace_instance(row, 0, &row.instance(0), &[1; 9], rules.keys());
        }),
        ("wrong size", |w, row, _| w.set_segment(row, SpillKey::Cast, &[1; 99])),
        ("does not fit", |w, row, _| w.set(row, PARAMETER_COUNT.at(0), 1)),
    ]);
}

#[test]
fn indexes_out_of_step_are_caught() {
    expect_caught(&[
        ("report another entity", |w, row, _| w.set(row, ID, StableId::drawn(9))),
        ("spatial index", |w, row, _| {
            w.set(
                row,
                PLACE,
                Place { position: Position::from([50.0, 0.0, 0.0]), ..row.get(PLACE) },
            );
        }),
    ]);
    for (id, expected) in [(1, "id index does not lead"), (9, "id index has 3 entities")] {
        let (mut runtime, mut world, _) = scene(PACK);
        let (entity, id) = (world.spawn(()), StableId::drawn(id));
        runtime.population.admit(
            entity,
            id,
            Place { position: Position::ORIGIN, team: Team::NONE },
        );
        let violation = runtime.check_invariants(&world).unwrap_err().to_string();
        assert!(violation.contains(expected), "{violation}");
    }
}

#[test]
fn a_despawn_is_no_violation_but_another_world_is() {
    let (runtime, mut world, mage) = scene(PACK);
    world.despawn(mage).unwrap();
    world.spawn(());
    assert_eq!(runtime.check_invariants(&world), Ok(()));
    assert_eq!(runtime.check_invariants(&World::new()).unwrap_err().entity(), None);
}
