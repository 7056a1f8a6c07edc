//! The one way to pick those within an area, for abilities, auras, reactions and payloads.

use abilium_core::{Affects, Position, StableId, Team, limits, rounding};
use abilium_storage::{Access, Capsule, Found, Population, Query, Row, RowMut, Scratch, Teams};

/// Those picked, nearest first.
pub type Picked<'s> = Scratch<RowMut<'s>, 32>;

/// What an area's formulas have come to.
#[derive(Clone, Copy)]
pub struct Extent {
    /// If it is negative, it reaches nobody.
    pub radius: f64,
    pub max_targets: u16,
}

impl Extent {
    #[inline]
    pub fn of(radius: f64, max_targets: f64) -> Self {
        Self {
            radius,
            max_targets: rounding::count_within(max_targets, 0, limits::RECIPIENTS as u16),
        }
    }
}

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

    /// At least the teams of all whom it admits, so that a search can pass the others by. `own` is
    /// the chooser's team now, which a payload's may no longer be.
    pub fn teams(&self, own: Option<Team>) -> Teams {
        match self.affects {
            Affects::Allies if own.is_none_or(|own| own == self.team) => Teams::Only(self.team),
            Affects::Foes if self.team != Team::NONE => Teams::AllBut(self.team),
            _ => Teams::All,
        }
    }
}

/// The nearest in the area whom the chooser admits and who are `eligible`.
/// An area that lies around an entity never loses it to others who stand on the same spot.
pub fn pick<'s>(
    (store, population): (Access<'s>, &Population),
    (centre, around, area): (Position, Option<RowMut<'s>>, Extent),
    chooser: Chooser,
    eligible: impl Fn(Row<'_>) -> bool,
) -> Picked<'s> {
    if area.radius < 0.0 || area.max_targets == 0 {
        return Picked::new();
    }
    let is_wanted = |row: RowMut<'_>| chooser.admits(row.id(), row.team()) && eligible(*row);
    let own = chooser.includes_self.then(|| store.get(population.entity(chooser.id)?)).flatten();
    let (shape, teams) =
        (Capsule::ball(centre, area.radius), chooser.teams(own.map(|it| it.team())));
    let (query, mut found) =
        (Query { shape, teams, limit: area.max_targets.into() }, Scratch::<Found, 32>::new());
    population.search(store.rows(), query, &mut found, |it| store.get(it).is_some_and(is_wanted));
    let mut picked: Picked<'s> = found.iter().filter_map(|found| store.get(found.entity)).collect();
    if let Some(row) = around
        && found.last().is_some_and(|last| last.distance == 0.0 && last.id < row.id())
        && is_wanted(row)
    {
        picked.pop();
        picked.push(row);
    }
    picked
}
