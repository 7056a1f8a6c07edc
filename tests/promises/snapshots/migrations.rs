//! Saved attributes follow the content's chain of migrations.

use abilium::Fault::{MigrationFailed, SchemaMismatch};
use abilium::SnapshotPart::Attributes;
use abilium::definitions::{Attribute, Definitions, Migration, Template};
use abilium::{Catalog, Restore, Runtime, Snapshot};

use super::stage::{PACK, Stage, cause, patched};
use crate::arena::Arena;

const TEMPLATES: &str = "templates = { Hero = {}, Peasant = { without = ['combat'] } }\n";

fn first_version() -> Stage {
    let attributes = "[attributes]\nLife.default = 40\nScale.default = 3\nGuard.default = 5\n\
        Edge = { domain = 'combat', default = 7 }";
    Stage::new(&format!("{TEMPLATES}{attributes}"))
}

const THIRD_VERSION: &str = "schema_version = 3
    [attributes]
    Health = {}
    Edge = { domain = 'combat' }
    Guard = { domain = 'combat' }
    Luck = { domain = 'combat', default = 99 }

    [[migrations]]
    from = 2
    rename = { Vigor = 'Health' }
    add = { Luck = 2 }
    convert = { Health = 'Health + Luck' }

    [[migrations]]
    from = 1
    rename = { Life = 'Vigor', Guard = 'Edge', Edge = 'Guard' }
    move = { Edge = 'combat' }
    convert = { Vigor = 'Vigor * Scale' }
    retire = ['Scale']";

#[test]
fn a_chain_renames_moves_adds_converts_and_retires_in_order() {
    let mut stage = Stage::new(&format!("{TEMPLATES}{THIRD_VERSION}"));
    stage.restore(&first_version().snapshot());
    let values = ["Health", "Edge", "Guard", "Luck"].map(|it| stage.get(it));
    assert_eq!(values, [122.0, 5.0, 7.0, 2.0]);
    assert_eq!(stage.snapshot().schema_version(), 3);
}

#[test]
fn what_a_migration_puts_in_a_domain_that_the_entity_lacks_is_left_out() {
    let (mut old, mut stage) =
        (first_version(), Stage::new(&format!("{TEMPLATES}{THIRD_VERSION}")));
    (old.hero, stage.hero) = (old.foe, stage.foe);
    stage.restore(&old.snapshot());
    assert_eq!(stage.get("Health"), 122.0);
}

#[test]
fn a_rename_reaches_regeneration_modifiers_and_captures() {
    let next =
        "[[migrations]]\nfrom = 3\nrename = { Vitality = 'Stamina', Mana = 'Focus' }\n[attributes]";
    let mut first = Stage::busy();
    let mut second = Stage::new(&patched(&[
        ("schema_version = 3", "schema_version = 4"),
        ("Vitality", "Stamina"),
        ("Mana", "Focus"),
        ("[attributes]", next),
    ]));
    second.restore(&first.snapshot());
    first.advance(1.75);
    second.advance(1.75);
    let old = ["Health", "Mana", "Vitality", "Armor"].map(|it| first.get(it));
    assert_eq!(["Health", "Focus", "Stamina", "Armor"].map(|it| second.get(it)), old);
}

#[test]
fn a_migration_can_be_written_in_rust() {
    let migration = Migration::new(1).rename("Life", "Health").convert("Health", "Health / 2");
    let definitions = Definitions::new()
        .schema_version(2)
        .attribute("Health", Attribute::new())
        .template("Hero", Template::new())
        .migrations([migration.retire(["Scale", "Guard", "Edge"])]);
    let mut arena = Arena::of(Runtime::new(Catalog::new(definitions).unwrap()).unwrap());
    let hero = arena.spawn("Hero");
    arena.edit().restore(hero, first_version().snapshot()).unwrap();
    assert_eq!(arena.value(hero, "Health"), 20.0);
}

#[track_caller]
fn refusal(pack: &str, snapshot: Snapshot) -> abilium::RestoreError {
    let mut stage = Stage::new(pack);
    let error = stage.refuses(Restore::from(&snapshot));
    assert_eq!(stage.refuses(Restore::of(snapshot).reconciled()), error);
    error
}

#[test]
fn a_version_with_no_way_to_todays_is_refused() {
    let mismatch = (Attributes, SchemaMismatch, None);
    assert_eq!(cause(&refusal(PACK, first_version().snapshot())), mismatch);
    let later = patched(&[("schema_version = 3", "schema_version = 4")]);
    assert_eq!(cause(&refusal(&later, Stage::new(PACK).snapshot())), mismatch);
    assert_eq!(cause(&refusal(PACK, Stage::new(&later).snapshot())), mismatch);
}

#[test]
fn a_migration_that_cannot_be_applied_is_refused() {
    let cases = [
        ("rename = { Life = 'Scale' }", "Scale"),
        ("add = { Life = 1 }", "Life"),
        ("convert = { Life = 'Life / (Scale - 3)' }", "Life"),
        ("convert = { Life = 'min(Life, Luck)' }", "Luck"),
    ];
    for (step, name) in cases {
        let pack = format!("{TEMPLATES}schema_version = 2\n[[migrations]]\nfrom = 1\n{step}");
        let error = refusal(&pack, first_version().snapshot());
        assert_eq!(cause(&error), (Attributes, MigrationFailed, Some(name)));
    }
}
