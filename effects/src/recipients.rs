//! The one way to pick those within an area, for abilities, auras, reactions and payloads.

use abilium_core::catalog::Area;
use abilium_core::{Affects, Position, StableId, Team};
use abilium_storage::{Capsule, Found, Population, Row, Rows, Scratch};

/// Those picked, nearest first.
pub type Picked = Scratch<Found, 32>;

/// Who is choosing, and whom they want.
#[derive(Clone, Copy)]
pub struct Chooser {
    pub id: StableId,
    pub team: Team,
    pub affects: Affects,
    pub includes_self: bool,
}

impl Chooser {
    pub fn new(row: Row<'_>, affects: Affects, includes_self: bool) -> Self {
        Self { id: row.id(), team: row.team(), affects, includes_self }
    }

    #[inline]
    pub fn admits(&self, id: StableId, team: Team) -> bool {
        let is_self = id == self.id;
        (self.includes_self || !is_self) && self.affects.admits(self.team, team, is_self)
    }
}

/// Fills `picked` with the nearest in the area whom the chooser admits and who are `eligible`.
/// An area that lies around an entity never loses it to others who stand on the same spot.
pub fn pick(
    (rows, population): (&Rows<'_>, &Population),
    (centre, around, area): (Position, Option<Row<'_>>, Area),
    chooser: Chooser,
    eligible: impl Fn(Row<'_>) -> bool,
    picked: &mut Picked,
) {
    population.search(
        Capsule::ball(centre, area.radius),
        area.max_targets.into(),
        picked,
        |resident| {
            chooser.admits(resident.id, resident.team)
                && rows.get(resident.entity).is_some_and(&eligible)
        },
    );
    if let Some(row) = around
        && picked.last().is_some_and(|last| last.distance == 0.0 && last.id < row.id())
        && chooser.admits(row.id(), row.team())
        && eligible(row)
    {
        picked.pop();
        picked.push(Found { distance: 0.0, id: row.id(), entity: row.entity() });
    }
}
