//! Choosing those in an area.

use abilium::Code;

use super::Model;
use super::entity::Entity;
use super::evaluate::whole;
use super::scene::{Hit, Scene};
use crate::content::{Affects, Area};
use crate::operation::Name;

/// An area whose formulas have been worked out.
#[derive(Clone, Copy)]
pub struct Reach {
    radius: f64,
    max_targets: usize,
}

impl Reach {
    pub fn of(area: &Area, scene: &Scene<'_>) -> Result<Self, Code> {
        let radius = scene.value(&area.radius)?;
        Ok(Self { radius, max_targets: whole(scene.value(&area.max_targets)?, 0, 256) as usize })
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
        let is_ally = name == self.name || (self.team.is_some() && self.team == entity.team());
        self.affects == Affects::Any || is_ally == (self.affects == Affects::Allies)
    }
}

impl Model<'_> {
    pub(super) fn chooser(&self, name: Name, affects: Affects, includes_self: bool) -> Chooser {
        Chooser { name, team: self.get(name).team(), affects, includes_self }
    }

    /// Those in an area around an entity, nearest first. `is_aimed` keeps that entity's place.
    pub(super) fn pick(
        &self,
        chooser: Chooser,
        (centre, is_aimed): (Name, bool),
        reach: Reach,
        is_eligible: impl Fn(Name) -> bool,
    ) -> Vec<(Name, Hit)> {
        let distance = |name: &Name| f64::from(self.get(*name).x - self.get(centre).x).abs();
        let mut picked: Vec<Name> = self.world.entities.keys().copied().collect();
        picked.retain(|&name| {
            (name != chooser.name || chooser.includes_self)
                && chooser.is_on_side(name, self.get(name))
                && distance(&name) <= reach.radius
                && is_eligible(name)
        });
        picked.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let left_out = picked.split_off(reach.max_targets.min(picked.len()));
        if let Some(last) = picked.last_mut().filter(|_| is_aimed && left_out.contains(&centre)) {
            *last = centre;
        }
        let hit = |(place, name): (usize, &Name)| {
            (*name, [place as f64, picked.len() as f64, distance(name)])
        };
        picked.iter().enumerate().map(hit).collect()
    }
}
