//! Handles, ids, time and the other small values, and how they cross.

use std::ffi::c_char;

use abilium::hecs::Entity;
use abilium::{Affects, Id, ParameterId, Position, StableId, Team, Time};

use crate::failure::{Failure, Fallible, call};
use crate::pointers::{Out, items, text};
use crate::status::AbiliumStatus;

/// Compiled content. It never changes, so any thread may use it.
pub type AbiliumCatalog = u64;
/// A runtime and the world of its entities.
pub type AbiliumRuntime = u64;
/// What the read functions take: an `AbiliumRuntime`, or the view that a callback is handed.
pub type AbiliumView = u64;
/// An entity of one runtime, or 0 for none. It goes stale on a despawn, and saves do not keep it.
pub type AbiliumEntity = u64;
/// A definition of a catalog, or 0 for none. It knows its kind, and suits any catalog with the same names.
pub type AbiliumId = u64;
/// An entity's identity across saves and rewinds. The host's own are below 2^63.
pub type AbiliumStableId = u64;
/// One instance of a persistent effect, unique among those of its holder.
pub type AbiliumInstance = u64;
/// One cast and the channel after it, unique among those of its caster.
pub type AbiliumCast = u64;
/// One queued command, or 0 for none.
pub type AbiliumRequest = u64;
/// A side in a fight, from `abilium_team`, or 0 for none. It is safe to store.
pub type AbiliumTeam = u32;
/// A moment or a span in ticks. Milliseconds and frames at 24, 30, 60, 64, 120, 128 and 144 Hz are exact.
pub type AbiliumTime = i64;
/// Whom an ability or a search may reach: one of `ABILIUM_AFFECTS_*`.
pub type AbiliumAffects = u32;

/// Ticks in one second. A frame at 60 Hz is `ABILIUM_SECOND / 60`.
// The cast reaches the header, so that C multiplies it in 64 bits.
pub const ABILIUM_SECOND: AbiliumTime = 705_600_000 as AbiliumTime;
/// What is left of an effect that never expires.
pub const ABILIUM_FOREVER: AbiliumTime = i64::MAX;
/// The stable id of no entity.
pub const ABILIUM_NOBODY: AbiliumStableId = u64::MAX;

/// Everyone.
pub const ABILIUM_AFFECTS_ANY: AbiliumAffects = 0;
/// Oneself and one's own team.
pub const ABILIUM_AFFECTS_ALLIES: AbiliumAffects = 1;
/// Everyone who is not an ally.
pub const ABILIUM_AFFECTS_FOES: AbiliumAffects = 2;

/// A point in the host's own units. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy, Default)]
#[allow(missing_docs)]
pub struct AbiliumPosition {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A value for a parameter. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct AbiliumParameter {
    pub parameter: AbiliumId,
    pub value: f64,
}

impl From<AbiliumPosition> for Position {
    fn from(AbiliumPosition { x, y, z }: AbiliumPosition) -> Self {
        Self::new(x, y, z)
    }
}

impl From<Position> for AbiliumPosition {
    fn from(position: Position) -> Self {
        let [x, y, z] = position.to_array();
        Self { x, y, z }
    }
}

/// Bits that no entity could have become a stale handle, which the runtime refuses in its own way.
pub(crate) fn entity_of(bits: AbiliumEntity) -> Entity {
    Entity::from_bits(bits).unwrap_or(Entity::DANGLING)
}

pub(crate) fn optional_entity(bits: AbiliumEntity) -> Option<Entity> {
    (bits != 0).then(|| entity_of(bits))
}

pub(crate) fn entity_bits(entity: impl Into<Option<Entity>>) -> AbiliumEntity {
    entity.into().filter(|it| *it != Entity::DANGLING).map_or(0, |it| it.to_bits().get())
}

pub(crate) fn id_of<I: Id>(bits: AbiliumId) -> Fallible<I> {
    I::from_bits(bits).ok_or_else(|| Failure::invalid(format!("{bits:#x} is no {} id", I::KIND)))
}

pub(crate) fn optional_id<I: Id>(bits: AbiliumId) -> Fallible<Option<I>> {
    (bits != 0).then(|| id_of(bits)).transpose()
}

pub(crate) fn id_bits<I: Id>(id: Option<I>) -> AbiliumId {
    id.map_or(0, Id::to_bits)
}

pub(crate) fn stable_bits(id: Option<StableId>) -> AbiliumStableId {
    id.map_or(ABILIUM_NOBODY, StableId::to_bits)
}

pub(crate) const AFFECTS: &[Affects] = &[Affects::Any, Affects::Allies, Affects::Foes];

/// The entry of a table that is in the order of its constants.
pub(crate) fn choose<T: Copy>(table: &[T], number: u32, noun: &str) -> Fallible<T> {
    table.get(number as usize).copied().ok_or_else(|| Failure::unknown(noun, number))
}

/// The constant for an entry of such a table.
pub(crate) fn number_of<T: PartialEq>(table: &[T], entry: T) -> u32 {
    table.iter().position(|it| *it == entry).map_or(u32::MAX, |position| position as u32)
}

/// Hands each parameter to a builder's `with`.
pub(crate) unsafe fn with_parameters<T>(
    builder: T,
    (first, count): (*const AbiliumParameter, usize),
    with: fn(T, ParameterId, f64) -> T,
) -> Fallible<T> {
    items(first, count, "parameters")?
        .try_fold(builder, |builder, it| Ok(with(builder, id_of(it.parameter)?, it.value)))
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn abilium_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The nearest tick to `seconds`. NaN gives a negative time, which a step refuses.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_time_from_seconds(seconds: f64) -> AbiliumTime {
    Time::from_seconds(seconds).ticks()
}

/// In seconds; infinite for `ABILIUM_FOREVER`.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_time_to_seconds(time: AbiliumTime) -> f64 {
    Time::from_ticks(time).seconds()
}

/// A small number that no other live entity of the runtime has, for the host's own tables.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_entity_index(entity: AbiliumEntity) -> u32 {
    entity_of(entity).id()
}

/// The team of this name, regardless of ASCII case. Any name makes one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_team(name: *const c_char, out: *mut AbiliumTeam) -> AbiliumStatus {
    call(|| Out::required(out, "out")?.give(Team::named(text(name, "name")?).to_bits()))
}

/// The stable id of an entity placed at an authored path, such as "Keep/Gate/Guard2".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_stable_id_from_path(
    path: *const c_char,
    out: *mut AbiliumStableId,
) -> AbiliumStatus {
    call(|| Out::required(out, "out")?.give(StableId::from_path(text(path, "path")?).to_bits()))
}

#[test]
fn times_are_the_runtimes() {
    use abilium::Time;
    assert_eq!((ABILIUM_SECOND, ABILIUM_FOREVER), (Time::TICKS_PER_SECOND, Time::FOREVER.ticks()));
}
