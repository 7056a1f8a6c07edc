//! The one way to pick those within an area, for abilities, auras, reactions and payloads.

use std::cmp::Ordering;

use abilium_core::catalog::Figure;
use abilium_core::{Affects, Code, Position, StableId, Team, limits, rounding};
use abilium_storage::{Found, Query, Row, RowMut, Scratch, Teams};

use crate::cause::Cause;
use crate::fault::Fault;
use crate::figures::Ground;
use crate::inputs::{Circumstances, Hit};
use crate::programs::Choice;
use crate::transaction::Transaction;

/// Those picked, best first.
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

/// An area, where it lies.
#[derive(Clone, Copy)]
pub struct Site<'a, 's> {
    pub choice: &'a Choice,
    pub extent: Extent,
    pub chooser: Chooser,
    /// Where a cone or a line starts.
    pub source: Position,
    /// What it lies around or points at, with the entity there if it is one.
    pub aim: Position,
    pub target: Option<RowMut<'s>>,
    /// What its `when` and `order` read, apart from each candidate.
    pub cause: &'a Cause<'a, 's>,
    pub lets: &'a [f64],
}

impl Site<'_, '_> {
    /// What distances are measured from.
    pub fn centre(&self) -> Position {
        if self.choice.figure.is_pointed() { self.source } else { self.aim }
    }

    fn most(&self) -> usize {
        if self.extent.radius < 0.0 { 0 } else { self.extent.max_targets.into() }
    }
}

#[derive(Clone, Copy)]
struct Candidate<'s> {
    row: RowMut<'s>,
    order: f64,
    distance: f64,
    /// Its place in a host's list.
    listed: usize,
}

type Candidates<'s> = Scratch<Candidate<'s>, 32>;

impl<'s> Candidate<'s> {
    fn at(centre: Position, row: RowMut<'s>) -> Self {
        Self { row, order: 0.0, distance: centre.distance(row.position()), listed: 0 }
    }

    fn compare(&self, other: &Self) -> Ordering {
        (self.order.total_cmp(&other.order))
            .then(self.distance.total_cmp(&other.distance))
            .then_with(|| self.row.id().cmp(&other.row.id()))
    }
}

impl<'s> Transaction<'s> {
    fn is_open_to(&self, site: &Site<'_, 's>, row: Row<'_>) -> bool {
        site.chooser.admits(row.id(), row.team()) && self.rules.template_of(row).is_targetable
    }

    /// The best in the area whom the chooser admits and who are `eligible`.
    pub fn pick(
        &mut self,
        site: &Site<'_, 's>,
        eligible: &dyn Fn(Row<'_>) -> bool,
    ) -> Result<Picked<'s>, Fault> {
        let (most, weighs) = (site.most(), site.choice.weighs());
        if let Figure::Chain { revisits } = site.choice.figure {
            return self.pick_chain(site, revisits, eligible);
        }
        let region = Ground::of(site.choice.figure, (site.source, site.aim), site.extent.radius);
        let mut found = self.gather(site, region, (!weighs || most == 0).then_some(most), eligible);
        if weighs {
            self.weigh(site, &mut found)?;
        } else if let Some(target) = site.target.filter(|_| site.choice.figure == Figure::Ball)
            && let Some(last) =
                found.last_mut().filter(|it| it.distance == 0.0 && it.row.id() < target.id())
            && self.is_open_to(site, *target)
            && eligible(*target)
        {
            // An area that lies around an entity never loses it to others who stand on the same spot.
            last.row = target;
        }
        Ok(found.iter().take(most).map(|it| it.row).collect())
    }

    /// The same among a host's list, which keeps its order unless the area has one.
    pub fn pick_among(
        &mut self,
        site: &Site<'_, 's>,
        listed: impl Iterator<Item = RowMut<'s>>,
    ) -> Result<Picked<'s>, Fault> {
        let (most, mut picked) = (site.most(), Picked::new());
        let admitted = listed.filter(|row| self.is_open_to(site, **row));
        if !site.choice.weighs() || most == 0 {
            for row in admitted {
                picked.extend((picked.len() < most && !picked.contains(&row)).then_some(row));
            }
            return Ok(picked);
        }
        let candidate = |(listed, row)| Candidate { listed, ..Candidate::at(site.centre(), row) };
        let (mut found, mut last): (Candidates, _) =
            (admitted.enumerate().map(candidate).collect(), None);
        found.sort_unstable_by(|a, b| a.compare(b).then(a.listed.cmp(&b.listed)));
        let mut found =
            found.iter().copied().filter(|it| last.replace(it.row) != Some(it.row)).collect();
        self.weigh(site, &mut found)?;
        if site.choice.order.is_none() {
            found.sort_unstable_by_key(|it| it.listed);
        }
        Ok(found.iter().take(most).map(|it| it.row).collect())
    }

    fn pick_chain(
        &mut self,
        site: &Site<'_, 's>,
        revisits: bool,
        eligible: &dyn Fn(Row<'_>) -> bool,
    ) -> Result<Picked<'s>, Fault> {
        let first = site
            .target
            .filter(|it| site.most() > 0 && self.is_open_to(site, **it) && eligible(**it));
        let mut picked: Picked<'s> = first.into_iter().collect();
        while picked.len() < site.most() {
            let last = picked.last().copied();
            let barred = &picked[if revisits { picked.len().saturating_sub(1) } else { 0 }..];
            let is_next = |row: Row<'_>| !barred.iter().any(|it| **it == row) && eligible(row);
            // If anyone in reach has not been hit, so has one of these nearest.
            let enough = (!site.choice.weighs()).then_some(picked.len() - barred.len() + 1);
            let region =
                Ground::ball(last.map_or(site.aim, |it| it.position()), site.extent.radius);
            let mut found = self.gather(site, region, enough, &is_next);
            self.weigh(site, &mut found)?;
            let hits = |it: &&Candidate<'s>| picked.iter().filter(|row| **row == it.row).count();
            let Some(next) = found.iter().min_by_key(hits) else { break };
            picked.push(next.row);
        }
        Ok(picked)
    }

    /// Those in the region, nearest to its start first: so many, or else all.
    fn gather(
        &self,
        site: &Site<'_, 's>,
        region: Ground,
        most: Option<usize>,
        eligible: &dyn Fn(Row<'_>) -> bool,
    ) -> Candidates<'s> {
        let (mut all, chooser) = (Candidates::new(), site.chooser);
        let Some(store) = self.store() else { return all };
        let own = chooser.includes_self.then(|| self.find(chooser.id)).flatten();
        let (shape, teams) = (region.bounds, chooser.teams(own.map(|it| it.team())));
        let wanted = |entity| {
            let is_wanted = |row: &RowMut<'s>| {
                self.is_open_to(site, **row) && region.holds(|| row.position()) && eligible(**row)
            };
            store.get(entity).filter(is_wanted)
        };
        let mut found = Scratch::<Found, 32>::new();
        // A search keeps its results in order as it goes, which is slow for very many.
        self.population.search(
            store,
            Query { shape, teams, limit: most.unwrap_or(Query::UNLIMITED) },
            &mut found,
            |entity| {
                let row = wanted(entity);
                all.extend(
                    row.filter(|_| most.is_none()).map(|row| Candidate::at(shape.start, row)),
                );
                row.is_some() && most.is_some()
            },
        );
        all.sort_unstable_by(Candidate::compare);
        let candidate = |it: &Found| {
            Some(Candidate {
                row: store.get(it.entity)?,
                order: 0.0,
                distance: it.distance,
                listed: 0,
            })
        };
        all.extend(found.iter().filter_map(candidate));
        all
    }

    /// Leaves out those for whom `when` is 0, and puts the rest in `order`. They come nearest first.
    fn weigh(&mut self, site: &Site<'_, 's>, found: &mut Candidates<'s>) -> Result<(), Fault> {
        let mut kept = 0;
        for position in 0..found.len() {
            let candidate = found[position];
            let hit = Hit { distance: candidate.distance, ..Hit::ALONE };
            let cause = &Cause {
                circumstances: &Circumstances { hit, ..*site.cause.circumstances },
                ..*site.cause
            };
            let mut value = |formula: &Option<_>, otherwise| {
                formula.as_ref().map_or(Ok(otherwise), |it| {
                    self.evaluate_after(site.lets, it, cause, Some(candidate.row))
                })
            };
            let order = value(&site.choice.when, 1.0).and_then(|holds| {
                (holds != 0.0).then(|| value(&site.choice.order, 0.0)).transpose()
            });
            match order {
                // Adding zero makes -0 the same as 0.
                Ok(Some(order)) => {
                    (found[kept], kept) = (Candidate { order: order + 0.0, ..candidate }, kept + 1)
                }
                Ok(None) => {}
                Err(fault) if fault.code == Code::MissingParameter => return Err(fault),
                Err(fault) => self.report_resisted(candidate.row, cause, fault),
            }
        }
        found.truncate(kept);
        found.sort_unstable_by(Candidate::compare);
        Ok(())
    }
}
