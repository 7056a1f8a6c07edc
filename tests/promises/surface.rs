//! The traits and conveniences of the public types, which a later change must not lose.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::time::Duration;

use abilium::definitions::{Attribute, Definitions};
use abilium::*;

use crate::arena::Arena;

/// Fails to compile unless each type has the traits.
macro_rules! expect_traits {
    ([$($bounds:tt)+]: $($type:ty),+) => {
        const _: () = {
            const fn has<T: $($bounds)+>() {}
            $(has::<$type>();)+
        };
    };
}

expect_traits!([Debug + Send + Sync]:
    Runtime, RuntimeBuilder, View<'_>, SavedComponent<u32>, Links<'_>);
expect_traits!([Debug]: Edit<'_>);
expect_traits!([Clone + Debug + Send + Sync]:
    EntityView<'_>, StateView<'_>, Attempt<'_>, AbilityInfo<'_>, TemplateInfo<'_>, Outline<'_>);
expect_traits!([Clone + Debug + Send + Sync + 'static]:
    Catalog, Definitions, Commands, Command, Checkpoint, Search, Restore, AttributeRestore,
    LoadOptions, StaticPlan, SavedEntity);
expect_traits!([Clone + Debug + PartialEq + Send + Sync + 'static]:
    Activation, Application, Damage, Spawn, Plan, Payload, Outcome, Preview, Event, Ticket,
    Inspection, Snapshot, AttributeSnapshot, WorldSave, SaveSummary, Characters, ImportReport, ExportReport,
    RestoreReport, Difference, Diagnostic, StateValue, Meta, HeldTag, GroupCooldown, StateReport,
    Tombstone, TargetQuery);
expect_traits!([Error + Send + Sync + 'static]:
    Refusal, UnknownName, ContentError, BuildError, DecodeError, RestoreError, SaveError, Violation);
expect_traits!([Copy + Debug + Ord + Hash + Send + Sync]:
    Time, StableId, Team, Region, InstanceId, CastId, RequestId, Code, EventKind, Kind, Queue, Phase);
expect_traits!([Copy + Debug + Eq + Hash + Send + Sync]:
    About, Absence, Activity, Affects, Domain, Fault, Intent, Operation, Progress, RecordOutcome,
    Remedy, Removal, SaveMode, SnapshotPart, Subject);
expect_traits!([Display]: Code, EventKind, RecordOutcome, StateName);

const PACK: &str = r#"
    effects.Pierce.damage = 30
    effects.Vigor = { duration = 5, modifiers = [{ attribute = "MaxHealth", add = 20 }] }
    death.health = "Health"
    abilities.Arrow = { deliver = "host", target = ["Pierce"], group = { name = "Bow", cooldown = 2 } }
    abilities.Wave = {}
    templates.Archer = { abilities = ["Arrow"], without = ["support"] }

    [attributes]
    Health = { default = 100, min = 0, max = "MaxHealth" }
    MaxHealth = { default = 100 }
    Luck = { domain = "support", max = 3 }
"#;

#[test]
fn bounds_are_read_as_they_stand() {
    let mut arena = Arena::new(PACK);
    let (archer, vigor) = (arena.spawn("Archer"), arena.id::<EffectId>("Vigor"));
    arena.edit().apply(archer, vigor).unwrap();
    let view = arena.runtime.view(&arena.world);
    let unit = view.get(archer).unwrap();
    let bounds = |attribute| (unit.min(attribute), unit.max(attribute));
    assert_eq!(bounds(arena.id("Health")), (Some(0.0), Some(120.0)));
    assert_eq!(bounds(arena.id("MaxHealth")), (Some(f64::NEG_INFINITY), Some(f64::INFINITY)));
    assert_eq!(bounds(arena.id("Luck")), (None, None));
    assert_eq!(bounds(Arena::new("attributes.Other = {}").id("Other")), (None, None));
}

#[test]
fn an_ability_names_its_cooldown_group() {
    let mut arena = Arena::new(PACK);
    let (arrow, wave, bow) = (arena.id("Arrow"), arena.id("Wave"), arena.id("Bow"));
    let edit = arena.edit();
    let group = |ability| edit.catalog().ability_info(ability).unwrap().group();
    assert_eq!((group(arrow), group(wave)), (Some(bow), None));
}

#[test]
fn a_saved_payload_of_a_later_format_is_refused() {
    let mut arena = Arena::new(PACK);
    let (archer, arrow) = (arena.spawn("Archer"), arena.id::<AbilityId>("Arrow"));
    arena.edit().activate(archer, arrow).unwrap();
    let payload = arena.runtime.drain_payloads().next().unwrap();
    let mut bytes = postcard::to_allocvec(&payload).unwrap();
    assert_eq!((bytes[0], postcard::from_bytes(&bytes)), (0, Ok(payload)));
    bytes[0] = 1;
    assert!(postcard::from_bytes::<Payload>(&bytes).is_err());
}

#[test]
fn time_takes_durations_and_counts_down() {
    let mut left = Time::from(Duration::from_millis(250));
    left -= Time::from_millis(100);
    left += Time::from_millis(1);
    assert_eq!(left, Time::from_millis(151));
    assert_eq!(Time::from(Duration::from_nanos(1)).ticks(), 1);
    assert_eq!(Time::from(Duration::MAX), Time::FOREVER);
}

#[test]
fn a_position_gives_its_coordinates() {
    let at = Position::new(1.0, 2.0, 3.0);
    assert_eq!([at.x(), at.y(), at.z()], [1.0, 2.0, 3.0]);
    assert_eq!(<[f32; 3]>::from(at), [1.0, 2.0, 3.0]);
}

#[test]
fn plain_values_serve_as_meta() {
    let definitions = Definitions::new()
        .attribute("Mana", Attribute::new().meta("mana.png"))
        .attribute("Rage", Attribute::new().meta(3));
    let catalog = Catalog::new(definitions).unwrap();
    let meta = |name| catalog.meta(catalog.attribute(name).unwrap()).unwrap();
    assert_eq!((meta("Mana").as_str(), meta("Mana").as_f64()), (Some("mana.png"), None));
    assert_eq!(meta("Rage").as_f64(), Some(3.0));
}
