//! Restoring bases leaves everything else as it is.

use abilium::{AttributeRestore, AttributeSnapshot, EventKind, Fault, Remedy, SnapshotPart};

use super::stage::{PACK, Stage, adjustments, cause, patched};

fn bases(stage: &Stage) -> AttributeSnapshot {
    stage.runtime.view(&stage.world).attribute_snapshot(stage.hero).unwrap()
}

#[test]
fn effects_go_on_over_the_restored_bases() {
    let (mut source, mut stage) = (Stage::new(PACK), Stage::busy());
    source.set("Vitality", 40.0);
    source.set("Health", 400.0);
    source.apply("Frenzy");
    let (hero, before) = (stage.hero, stage.snapshot());
    let own = bases(&stage);
    stage.edit().restore_attributes(hero, bases(&source)).unwrap();
    assert_eq!(["Health", "Vitality", "MaxHealth"].map(|it| stage.get(it)), [400.0, 60.0, 600.0]);
    stage.edit().restore_attributes(hero, own).unwrap();
    assert_eq!(stage.snapshot(), before);
}

#[test]
fn health_at_the_minimum_kills_and_the_dead_are_refused() {
    let (mut source, mut stage) = (Stage::new(PACK), Stage::new(PACK));
    let (healthy, hero) = (bases(&source), stage.hero);
    source.set("Health", 0.0);
    stage.edit().restore_attributes(hero, bases(&source)).unwrap();
    assert!(stage.runtime.drain_events().any(|event| event.what.kind() == EventKind::Died));
    let error = stage.unchanged_by(|edit| edit.restore_attributes(hero, healthy));
    assert_eq!(cause(&error), (SnapshotPart::Entity, Fault::Dead, None));
}

#[test]
fn a_missing_attribute_is_refused_or_left_alone() {
    let mut source = Stage::new(PACK);
    let mut stage = Stage::new(&patched(&[("[attributes]", "[attributes]\nLuck = {}")]));
    source.set("Mana", 1.0);
    stage.set("Luck", 4.0);
    let (hero, strict) = (stage.hero, AttributeRestore::of(bases(&source)));
    let missing = (SnapshotPart::Attributes, Fault::Missing, Some("Luck"));
    let error = stage.unchanged_by(|edit| edit.restore_attributes(hero, strict.clone()));
    assert_eq!(cause(&error), missing);
    let report = stage.edit().restore_attributes(hero, strict.reconciled()).unwrap();
    assert_eq!(adjustments(&report), [(missing, Remedy::Reset)]);
    assert_eq!((stage.get("Mana"), stage.get("Luck")), (1.0, 4.0));
}

#[test]
fn bases_that_make_a_formula_overflow_are_refused() {
    let (mut source, mut stage) =
        (Stage::new(&patched(&[("10 * Vitality", "100")])), Stage::new(PACK));
    source.set("Vitality", f64::MAX);
    let hero = stage.hero;
    let error = stage.unchanged_by(|edit| edit.restore_attributes(hero, bases(&source)));
    assert_eq!(cause(&error), (SnapshotPart::Attributes, Fault::NotFinite, None));
}
