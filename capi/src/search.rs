//! Finding targets.

use std::cell::Cell;
use std::ffi::c_char;

use abilium::hecs::Entity;
use abilium::{Refusal, Search, Team};

use crate::engine::read;
use crate::failure::{Failure, Fallible};
use crate::flag::Flag;
use crate::pointers::{OutList, definition, items, optional, text};
use crate::status::AbiliumStatus;
use crate::types::*;

/// What to look for, and where.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumSearch {
    /// The size of this struct.
    pub size: usize,
    /// The centre, or the start of the segment. Those nearest to it come first.
    pub start: AbiliumPosition,
    /// Keeps the foes or allies of `asker`, or anyone.
    pub affects: AbiliumAffects,
    /// The end of the segment, or null for a sphere.
    pub end: *const AbiliumPosition,
    /// How far from the centre or the segment to look.
    pub radius: f64,
    /// Who is looking, and is never found, or 0.
    pub asker: AbiliumEntity,
    /// Keeps one team, if `has_team`.
    pub team: AbiliumTeam,
    /// Whether `team` counts.
    pub has_team: Flag,
    /// Finds the dead too.
    pub includes_dead: Flag,
    /// Keeps those who hold each of these tags, or one below it.
    pub with_tags: *const AbiliumId,
    /// How many there are.
    pub with_tag_count: usize,
    /// Leaves out those who hold any of these tags, or one below it.
    pub without_tags: *const AbiliumId,
    /// How many there are.
    pub without_tag_count: usize,
}

impl AbiliumSearch {
    unsafe fn decode(&self) -> Fallible<Search> {
        let end = optional(self.end).unwrap_or(self.start);
        let mut search = Search::segment(self.start.into(), end.into(), self.radius);
        if let Some(asker) = optional_entity(self.asker) {
            search = search.seen_by(asker, choose(AFFECTS, self.affects, "value of `affects`")?);
        } else if self.affects != ABILIUM_AFFECTS_ANY {
            return Err(Failure::invalid("`affects` needs an `asker`"));
        }
        if self.has_team.is_set() {
            search = search.team(Team::from_bits(self.team));
        }
        for tag in items(self.with_tags, self.with_tag_count, "with_tags")? {
            search = search.with_tag(id_of(tag)?);
        }
        for tag in items(self.without_tags, self.without_tag_count, "without_tags")? {
            search = search.without_tag(id_of(tag)?);
        }
        Ok(if self.includes_dead.is_set() { search.including_dead() } else { search })
    }
}

/// Runs a search in a buffer that this thread keeps, so that it allocates nothing.
fn give_found(
    out: OutList<AbiliumEntity>,
    find: impl FnOnce(&mut Vec<Entity>) -> Result<(), Refusal>,
) -> Fallible {
    thread_local!(static FOUND: Cell<Vec<Entity>> = const { Cell::new(Vec::new()) });
    let mut found = FOUND.try_with(Cell::take).unwrap_or_default();
    find(&mut found)?;
    let given = out.give(found.iter().copied().map(entity_bits));
    _ = FOUND.try_with(|kept| kept.set(found));
    given
}

/// The nearest `limit` entities that match, ties by stable id. `limit` is at most 256, and a small
/// one makes a wide search cheap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_search(
    view: AbiliumView,
    search: *const AbiliumSearch,
    out: *mut AbiliumEntity,
    limit: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, limit, count);
    read(view, |view| {
        let out = out?;
        let search = definition(search, "search")?.decode()?.limit(limit);
        give_found(out, |found| view.search(&search, found))
    })
}

/// The first `limit` entities that a target provider offers for `source`, without stale or repeated
/// ones. `limit` is at most 256.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_provide_targets(
    view: AbiliumView,
    provider: *const c_char,
    source: AbiliumEntity,
    out: *mut AbiliumEntity,
    limit: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, limit, count);
    read(view, |view| {
        let (out, provider) = (out?, text(provider, "provider")?);
        give_found(out, |found| view.provide_targets(provider, entity_of(source), limit, found))
    })
}
