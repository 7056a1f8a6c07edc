//! An unsound snapshot is refused by name, reconciled or not, and not a byte changes.

use abilium::Fault::{self, *};
use abilium::SnapshotPart::{self, *};
use abilium::hecs::Entity;
use abilium::{Code, Position, Restore, StableId, Time};
use abilium_persistence::snapshot::record::{self, Authored, Party, StateValue};
use abilium_persistence::snapshot::{Contents, Entry, Name, NameKind, Record};

use super::stage::{PACK, Stage, cause, in_format, seconds, tampered};

/// The fault that a change to the busy hero's snapshot brings, and the name that is blamed.
type Case = (Fault, &'static str, fn(&mut Record));

#[track_caller]
fn expect_all(section: SnapshotPart, cases: &[Case]) {
    for (row, (fault, name, change)) in cases.iter().enumerate() {
        let error = refusal_of(|contents| change(&mut contents.record));
        let name = Some(*name).filter(|name| !name.is_empty());
        assert_eq!(cause(&error), (section, *fault, name), "case {row}: {error}");
    }
}

fn refusal_of(change: impl FnOnce(&mut Contents)) -> abilium::RestoreError {
    let mut stage = Stage::busy();
    let snapshot = tampered(&stage.snapshot(), |contents| {
        contents.names.entries.push(Entry { kind: NameKind::Group, text: "Global".into() });
        let (group, left) = (Name(contents.names.entries.len() as u32 - 1), seconds(1.0));
        contents.record.groups.push(record::Group { group, left, length: left });
        change(contents);
    });
    stage.advance(0.5);
    let error = stage.refuses(stage.bound(&snapshot));
    assert_eq!(stage.refuses(stage.bound(&snapshot).reconciled()), error);
    error
}

fn repeat<T: Clone>(list: &mut Vec<T>, len: usize) {
    *list = vec![list[0].clone(); len];
}

fn burning(record: &mut Record) -> &mut record::Instance {
    &mut record.instances[0]
}

fn cast(record: &mut Record) -> &mut record::Cast {
    record.cast.as_mut().unwrap()
}

fn channel(record: &mut Record) -> &mut record::Pulse {
    cast(record).channel.as_mut().unwrap()
}

const NOWHERE: Position = Position::new(f32::NAN, 0.0, 0.0);

#[test]
fn unsound_names() {
    let empty = refusal_of(|it| it.names.entries[0].text.clear());
    assert_eq!(cause(&empty), (Names, Invalid, None));
    let long = refusal_of(|it| it.names.entries[0].text = "x".repeat(256));
    assert_eq!(cause(&long), (Names, Invalid, None));
    let twice = refusal_of(|it| it.names.entries[1].text = "ARMOR".into());
    assert_eq!(cause(&twice), (Names, Duplicate, Some("ARMOR")));
}

#[test]
fn unsound_attributes() {
    expect_all(
        Attributes,
        &[
            (Invalid, "", |it| it.attributes[0].0 = Name(9999)),
            (Invalid, "Mark.Blessed", |it| it.attributes[0].0 = it.tags[0].0),
            (Duplicate, "Armor", |it| it.attributes.push(it.attributes[0])),
            (NotFinite, "Health", |it| it.attributes[1].1 = f64::NAN),
            (NotFinite, "Health", |it| it.attributes[1].1 = f64::INFINITY),
            (OverCapacity, "", |it| repeat(&mut it.attributes, 769)),
            (OverCapacity, "", |it| it.modified.resize(257, it.modified[0])),
            (NotFinite, "Armor", |it| it.modified[0].value = f64::NAN),
            (Missing, "Armor", |it| _ = it.attributes.remove(0)),
            (Inconsistent, "Vitality", |it| it.modified[1].value += 1.0),
            (Inconsistent, "Vitality", |it| it.attributes[4].1 += 1.0),
            (Inconsistent, "Vitality", |it| {
                it.instances[1].contributions[0].magnitude = Some(51.0)
            }),
        ],
    );
}

#[test]
fn unsound_tags() {
    expect_all(
        Tags,
        &[
            (Invalid, "Armor", |it| it.tags[0].0 = it.attributes[0].0),
            (Duplicate, "Mark.Blessed", |it| repeat(&mut it.tags, 2)),
            (Invalid, "Mark.Blessed", |it| it.tags[0].1 = 0),
            (OverCapacity, "Mark.Blessed", |it| it.tags[0].1 = 65_536),
            (OverCapacity, "", |it| repeat(&mut it.tags, 257)),
            (Inconsistent, "Mark.Blessed", |it| it.has_tags = false),
        ],
    );
}

#[test]
fn unsound_grants_and_groups() {
    expect_all(
        Grants,
        &[
            (Invalid, "", |it| it.grants[0].ability = Name(9999)),
            (Duplicate, "Blink", |it| repeat(&mut it.grants, 2)),
            (OverCapacity, "", |it| repeat(&mut it.grants, 257)),
            (Invalid, "Blink", |it| it.grants[0].cooldown = seconds(-1.0)),
            (Invalid, "Blink", |it| it.grants[0].cooldown = Time::FOREVER),
            (Invalid, "Dash", |it| it.grants[1].charges = Some((1, seconds(-1.0)))),
            (Inconsistent, "Blink", |it| it.has_abilities = false),
        ],
    );
    expect_all(
        Groups,
        &[
            (Invalid, "Blink", |it| it.groups[0].group = it.grants[0].ability),
            (Duplicate, "Global", |it| repeat(&mut it.groups, 2)),
            (OverCapacity, "", |it| repeat(&mut it.groups, 257)),
            (Invalid, "Global", |it| it.groups[0].left = seconds(-1.0)),
        ],
    );
}

#[test]
fn unsound_regeneration() {
    expect_all(
        Regeneration,
        &[
            (Invalid, "Blink", |it| it.regeneration[0].attribute = it.grants[0].ability),
            (Duplicate, "Mana", |it| repeat(&mut it.regeneration, 2)),
            (OverCapacity, "", |it| repeat(&mut it.regeneration, 9)),
            (Invalid, "Mana", |it| it.regeneration[0].next = seconds(1.001)),
            (Invalid, "Mana", |it| it.regeneration[0].next = Time::from_ticks(i64::MIN)),
            (Invalid, "Mana", |it| it.regeneration[0].every = Time::FOREVER),
        ],
    );
}

#[test]
fn unsound_instances() {
    expect_all(
        Effects,
        &[
            (Invalid, "Blink", |it| burning(it).effect = it.grants[0].ability),
            (OverCapacity, "", |it| repeat(&mut it.instances, 1025)),
            (Invalid, "Burning", |it| burning(it).stacks = 0),
            (OverCapacity, "Burning", |it| burning(it).stacks = 65_536),
            (Invalid, "Burning", |it| burning(it).expires = Some(Time::FOREVER)),
            (Invalid, "Burning", |it| burning(it).pulse.as_mut().unwrap().period = Time::ZERO),
            (Invalid, "Burning", |it| burning(it).pulse.as_mut().unwrap().next = seconds(-1e10)),
            (Invalid, "Burning", |it| burning(it).source = Party::Gone),
            (NotFinite, "Burning", |it| burning(it).origin = Some(NOWHERE)),
            (NotFinite, "Power", |it| burning(it).parameters[0].1 = f64::NAN),
            (Duplicate, "Power", |it| {
                burning(it).parameters = [burning(it).parameters[0]; 2].into()
            }),
            (OverCapacity, "", |it| burning(it).parameters = vec![(Name(0), 0.0); 65].into()),
            (NotFinite, "Burning", |it| burning(it).captures[0].1 = f64::NAN),
            (Duplicate, "Burning", |it| burning(it).captures[1] = burning(it).captures[0]),
            (OverCapacity, "", |it| {
                burning(it).captures = vec![burning(it).captures[0]; 33].into()
            }),
            (NotFinite, "Might", |it| it.instances[1].contributions[0].magnitude = Some(f64::NAN)),
            (Missing, "Might", |it| it.modified.clear()),
            (Invalid, "Burning", |it| burning(it).shield = Some(-1.0)),
            (Invalid, "Burning", |it| burning(it).stack_duration = Some(Time::ZERO)),
            (Invalid, "Burning", |it| {
                burning(it).triggers = [(burning(it).effect, Time::FOREVER)].into()
            }),
        ],
    );
}

#[test]
fn unsound_casts() {
    expect_all(
        Cast,
        &[
            (Invalid, "Armor", |it| cast(it).ability = it.attributes[0].0),
            (Invalid, "Drain", |it| cast(it).started = seconds(1.0)),
            (Invalid, "Drain", |it| cast(it).ends = cast(it).started),
            (Invalid, "Drain", |it| channel(it).period = Time::ZERO),
            (Invalid, "Drain", |it| channel(it).completed += 1),
            (Invalid, "Drain", |it| cast(it).owes_pulses = true),
            (Invalid, "Drain", |it| (channel(it).completed, channel(it).next) = (2, seconds(-0.5))),
            (Invalid, "Drain", |it| cast(it).authored[1] = Authored::Absent),
            (NotFinite, "Drain", |it| cast(it).point = Some(NOWHERE)),
            (OverCapacity, "", |it| cast(it).listed = Some(vec![Party::Itself; 257])),
            (UnboundTarget, "", |it| cast(it).target = Party::Id(StableId::from_bits(1 << 63 | 1))),
        ],
    );
}

#[test]
fn unsound_states() {
    expect_all(
        States,
        &[
            (Duplicate, "Hero.Level", |it| repeat(&mut it.states, 2)),
            (OverCapacity, "", |it| repeat(&mut it.states, 257)),
            (NotFinite, "Hero.Renown", |it| it.states[1].1 = StateValue::Float(f64::NAN)),
            (OverCapacity, "Hero.Title", |it| it.states[3].1 = StateValue::Name("x".repeat(256))),
            (Inconsistent, "Hero.Level", |it| it.profile = None),
        ],
    );
}

#[test]
fn a_cast_needs_its_grant() {
    let mut stage = Stage::busy();
    let snapshot = tampered(&stage.snapshot(), |it| _ = it.record.grants.remove(2));
    assert_eq!(cause(&stage.refuses(stage.bound(&snapshot))), (Cast, NotGranted, Some("Drain")));
}

#[test]
fn another_target_needs_a_key() {
    let stage = Stage::busy();
    let view = stage.runtime.view(&stage.world);
    assert_eq!(view.snapshot(stage.hero).unwrap_err().code, Code::TargetRequired);
    for key in [String::new(), "x".repeat(256)] {
        let refusal = view.snapshot_with_keys(stage.hero, |_| Some(key.clone())).unwrap_err();
        assert_eq!(refusal.code, Code::TargetRequired);
    }
}

#[test]
fn a_key_needs_a_living_binding_other_than_the_destination() {
    let mut stage = Stage::busy();
    let (restore, stale) = (Restore::of(stage.snapshot()), stage.spawn("Peasant"));
    stage.world.despawn(stale).unwrap();
    stage.spawn("Peasant");
    stage.advance(0.5);
    let cases = [
        (restore.clone(), UnboundTarget),
        (restore.clone().bind("another", stage.foe), UnboundTarget),
        (restore.clone().bind("quarry", Entity::DANGLING), StaleTarget),
        (restore.clone().bind("quarry", stale), StaleTarget),
        (restore.bind("quarry", stage.hero), SelfTarget),
    ];
    for (restore, fault) in cases {
        assert_eq!(cause(&stage.refuses(restore.clone())), (Cast, fault, Some("quarry")));
        assert_eq!(stage.refuses(restore.reconciled()).fault, fault);
    }
}

#[test]
fn a_stale_destination_is_refused_though_its_slot_is_in_use() {
    let mut stage = Stage::new(PACK);
    let (snapshot, stale) = (stage.snapshot(), stage.hero);
    stage.world.despawn(stale).unwrap();
    assert_eq!(stage.spawn("Hero").id(), stale.id());
    assert_eq!(cause(&stage.refuses(snapshot.into())), (SnapshotPart::Entity, InvalidEntity, None));
    let view = stage.runtime.view(&stage.world);
    assert_eq!(view.snapshot(stale).unwrap_err().code, Code::InvalidEntity);
}

#[test]
fn the_destination_needs_each_fragment_that_was_saved() {
    let mut source = Stage::new(PACK);
    source.hero = source.foe;
    source.apply("Barrier");
    let cases = [
        ("combat", (Attributes, MissingFragment, Some("Armor"))),
        ("tags", (Tags, MissingFragment, None)),
        ("abilities", (Grants, MissingFragment, None)),
        ("effects", (Effects, MissingFragment, Some("Barrier"))),
    ];
    for (fragment, expected) in cases {
        let mut stage = Stage::new(&format!("{PACK}[templates.Lean]\nwithout = ['{fragment}']"));
        stage.hero = stage.spawn("Lean");
        assert_eq!(cause(&stage.refuses(source.snapshot().into())), expected);
    }
    let error = source.refuses(Stage::new(PACK).snapshot().into());
    assert_eq!(cause(&error), (Regeneration, MissingFragment, Some("Mana")));
}

#[test]
fn an_old_format_never_erases_what_it_cannot_describe() {
    let (mut stage, snapshot) = (Stage::new(PACK), Stage::new(PACK).snapshot());
    stage.activate("Prayer");
    for format in 1..=3 {
        let error = stage.refuses(in_format(&snapshot, format).into());
        assert_eq!(cause(&error), (Cast, Occupied, None));
    }
    stage.advance(2.0);
    for format in 1..=2 {
        let error = stage.refuses(Restore::of(in_format(&snapshot, format)).reconciled());
        assert_eq!(cause(&error), (Effects, Occupied, None));
    }
    stage.restore(&in_format(&snapshot, 3));
    assert_eq!(stage.stacks("Might"), 0);
}
