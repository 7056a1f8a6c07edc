//! Choosing those in an area.

use abilium::Code;

use super::Model;
use super::entity::Entity;
use super::evaluate::{distance, offset, whole};
use super::scene::{Cause, Hit, Scene};
use crate::content::{Affects, Area, Figure, Leaf};
use crate::operation::{Name, Spot};

/// An area whose extent has been worked out.
#[derive(Clone)]
pub struct Reach<'a> {
    area: &'a Area,
    radius: f64,
    max_targets: usize,
    /// For its `when` and `order`.
    roll: f64,
    pub context: Vec<usize>,
}

impl<'a> Reach<'a> {
    pub fn of(area: &'a Area, scene: &Scene<'_>) -> Result<Self, Code> {
        let radius = scene.value(&area.radius)?;
        let max_targets =
            whole(scene.value(&area.max_targets)?, 0, if radius < 0.0 { 0 } else { 256 }) as usize;
        Ok(Self { area, radius, max_targets, roll: scene.roll(), context: scene.context.clone() })
    }

    /// Whether the figure covers a spot, if it starts at `start` and points at `aim`.
    fn covers(&self, [start, aim]: [Spot; 2], spot: Spot) -> bool {
        const EDGE: f64 = 1e-9;
        let (far, length) = (distance(start, spot), distance(start, aim));
        let ([x, y], [ax, ay]) = (offset(start, spot), offset(start, aim));
        let (along, across) = ((x * ax + y * ay) / length, (x * ay - y * ax).abs() / length);
        match self.area.figure {
            Figure::Ball | Figure::Chain { .. } => far <= self.radius,
            _ if length == 0.0 || far == 0.0 => far == 0.0 && self.radius >= 0.0,
            Figure::Cone(angle) => {
                far <= self.radius && libm::atan2(across, along).to_degrees() <= angle / 2.0 + EDGE
            }
            Figure::Line(width) => {
                (-EDGE..=self.radius + EDGE).contains(&along) && across <= width / 2.0 + EDGE
            }
        }
    }
}

/// Who chooses those in an area, and whom they want.
#[derive(Clone, Copy)]
pub struct Chooser {
    pub name: Name,
    pub team: Option<&'static str>,
    pub affects: Affects,
    pub includes_self: bool,
}

impl Chooser {
    pub fn is_on_side(self, name: Name, entity: &Entity<'_>) -> bool {
        let is_ally = name == self.name || (self.team.is_some() && self.team == entity.team);
        self.affects == Affects::Any || is_ally == (self.affects == Affects::Allies)
    }
}

impl<'a> Model<'a> {
    pub(super) fn chooser(&self, name: Name, affects: Affects, includes_self: bool) -> Chooser {
        Chooser { name, team: self.get(name).team, affects, includes_self }
    }

    /// Those in an area around an entity, or pointed at it, in order. `is_aimed` says that it is the target.
    pub(super) fn pick(
        &mut self,
        chooser: Chooser,
        (centre, is_aimed): (Name, bool),
        reach: &Reach<'a>,
        cause: &Cause<'a>,
        is_eligible: impl Fn(&Self, Name) -> bool,
    ) -> Result<Vec<(Name, Hit)>, Code> {
        let mut eligible: Vec<Name> = self.world.entities.keys().copied().collect();
        eligible.retain(|&name| {
            (name != chooser.name || chooser.includes_self)
                && chooser.is_on_side(name, self.get(name))
                && self.get(name).is_targetable()
                && is_eligible(self, name)
        });
        let aim = self.get(centre).at;
        let start = if reach.area.is_pointed() { self.apex(cause).unwrap_or(aim) } else { aim };
        let target = Some(centre).filter(|it| is_aimed && eligible.contains(it));
        let picked = if let Figure::Chain { revisits } = reach.area.figure {
            self.chain(&eligible, (target, aim), revisits, reach, cause)?
        } else {
            let mut picked = self.ranked(&eligible, [start, aim], reach, cause)?;
            let left_out = picked.split_off(reach.max_targets.min(picked.len()));
            let keeps_place = !reach.area.is_pointed() && reach.area.choices().next().is_none();
            if let Some(last) =
                picked.last_mut().filter(|_| keeps_place && is_aimed && left_out.contains(&centre))
            {
                *last = centre;
            }
            picked
        };
        let hit = |(place, name): (usize, &Name)| {
            (*name, [place as f64, picked.len() as f64, distance(start, self.get(*name).at)])
        };
        Ok(picked.iter().enumerate().map(hit).collect())
    }

    /// Where a cone or a line starts.
    fn apex(&self, cause: &Cause<'a>) -> Option<Spot> {
        let launched = cause.captured.as_ref().and(cause.origin);
        launched.or(self.find(cause.source).ok().map(|it| it.at))
    }

    fn chain(
        &mut self,
        eligible: &[Name],
        (target, mut from): (Option<Name>, Spot),
        revisits: bool,
        reach: &Reach<'a>,
        cause: &Cause<'a>,
    ) -> Result<Vec<Name>, Code> {
        let mut links: Vec<_> = target.filter(|_| reach.max_targets > 0).into_iter().collect();
        while links.len() < reach.max_targets {
            let is_open =
                |it: &Name| if revisits { links.last() != Some(it) } else { !links.contains(it) };
            let open: Vec<_> = eligible.iter().copied().filter(is_open).collect();
            let ranked = self.ranked(&open, [from; 2], reach, cause)?.into_iter();
            let Some(next) =
                ranked.min_by_key(|name| links.iter().filter(|it| *it == name).count())
            else {
                break;
            };
            links.push(next);
            from = self.get(next).at;
        }
        Ok(links)
    }

    /// The candidates whom the figure covers and `when` allows, best first.
    fn ranked(
        &mut self,
        candidates: &[Name],
        line: [Spot; 2],
        reach: &Reach<'a>,
        cause: &Cause<'a>,
    ) -> Result<Vec<Name>, Code> {
        let mut covered: Vec<_> =
            candidates.iter().copied().filter(|it| reach.covers(line, self.get(*it).at)).collect();
        let far = |name: &Name| distance(line[0], self.get(*name).at);
        covered.sort_by(|a, b| far(a).total_cmp(&far(b)));
        if reach.max_targets == 0 || reach.area.choices().next().is_none() {
            return Ok(covered);
        }
        let mut ranked = Vec::new();
        for name in covered {
            match self.rank(name, reach, cause) {
                Err(Code::MissingParameter) => return Err(Code::MissingParameter),
                rank => ranked.extend(rank.ok().flatten().map(|rank| (rank + 0.0, name))),
            }
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(ranked.into_iter().map(|it| it.1).collect())
    }

    /// A candidate's `order`, or none if its `when` is 0.
    fn rank(
        &mut self,
        name: Name,
        reach: &Reach<'a>,
        cause: &Cause<'a>,
    ) -> Result<Option<f64>, Code> {
        let scene = Scene { context: reach.context.clone(), ..self.scene(cause, name) }
            .with(Leaf::Roll, reach.roll);
        let drawer = self.drawer(cause.source, name);
        if self.work_out_if_any(reach.area.when.as_ref(), &scene, drawer)? == Some(0.0) {
            return Ok(None);
        }
        Ok(Some(self.work_out_if_any(reach.area.order.as_ref(), &scene, drawer)?.unwrap_or(0.0)))
    }
}
