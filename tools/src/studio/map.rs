//! The units in a window of the world, packed for the page's map.
//!
//! A frame is the length of a JSON heading as four bytes, that heading, and eight bytes for each dot:
//! x and y across the window and the template, two bytes each, then the team and the health. All are
//! little-endian. A health of 0 is death.

use abilium::hecs::Entity;
use abilium::{Catalog, EntityView, Id, Position, StableId, Team, TemplateId, View};
use serde_json::{Value, json};

use super::names::Names;
use super::protocol::{Plane, Window};
use crate::battle::Army;

/// Beyond this the frame is an even sample, which keeps it near a megabyte at any population.
const MOST_DOTS: usize = 1 << 17;
/// Beyond this a dot is too small to show its health.
const MOST_DETAILED: usize = 5000;
/// The last stands for all the rest too.
const MOST_TEAMS: usize = 32;

impl Plane {
    fn flatten(self, position: Position) -> [f32; 2] {
        let [x, y, z] = position.to_array();
        match self {
            Self::Xy => [x, y],
            Self::Xz => [x, z],
        }
    }
}

struct Dot {
    entity: Entity,
    /// Follows from the unit's id alone, so that a sample does not flicker.
    lot: u32,
    at: [u16; 2],
    template: u16,
    team: u8,
    health: u8,
}

#[derive(Default)]
pub(super) struct Map {
    /// In the order in which they were first seen, so that each keeps its colour.
    teams: Vec<(Team, Option<String>)>,
    /// The most health that each template has been seen with, for content that gives no maximum.
    most_health: Vec<f64>,
    dots: Vec<Dot>,
}

impl Map {
    pub fn of(armies: &[Army; 2]) -> Self {
        let teams = armies.iter().map(|army| (army.team, Some(army.name.clone()))).collect();
        Self { teams, ..Self::default() }
    }

    /// The place of a team in the frame's list.
    pub fn side(&mut self, team: Team) -> usize {
        self.teams.iter().position(|it| it.0 == team).unwrap_or_else(|| {
            if self.teams.len() < MOST_TEAMS {
                self.teams.push((team, None));
            }
            self.teams.len() - 1
        })
    }

    pub fn team_name(&self, side: usize, catalog: &Catalog) -> String {
        let (team, name) = &self.teams[side];
        match name.as_deref().or(catalog.team_name(*team)) {
            _ if side == MOST_TEAMS - 1 => "Other teams".to_owned(),
            Some(name) => name.to_owned(),
            None if *team == Team::NONE => "No team".to_owned(),
            None => format!("Team {}", side + 1),
        }
    }

    /// The health that fills a unit's bar.
    pub fn full_health(&mut self, catalog: &Catalog, unit: EntityView<'_>) -> Option<f64> {
        let health = catalog.health()?;
        self.most_health.resize(catalog.ids::<TemplateId>().len(), 0.0);
        let most = &mut self.most_health[unit.template().index()];
        *most = most.max(unit.value(health)?);
        Some(unit.max(health).filter(|max| max.is_finite()).unwrap_or(*most))
    }

    pub fn frame(
        &mut self,
        names: Names<'_>,
        window: &Window,
        chosen: Option<StableId>,
    ) -> Vec<u8> {
        let Names { catalog, view } = names;
        let templates = catalog.ids::<TemplateId>().len();
        // The living and the dead of each team and template.
        let mut census = vec![[0u32; 2]; MOST_TEAMS * templates];
        let (mut least, mut most) = ([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]);
        let scale = [0, 1].map(|axis| 65_535.0 / (window.to[axis] - window.from[axis]));
        let mut last_lot = u32::MAX;
        self.dots.clear();
        for unit in view.iter() {
            let (position, is_dead) = (unit.position(), unit.is_dead());
            let (side, template) = (self.side(unit.team()), unit.template().index());
            census[side * templates + template][usize::from(is_dead)] += 1;
            for (axis, value) in position.to_array().into_iter().enumerate() {
                (least[axis], most[axis]) = (least[axis].min(value), most[axis].max(value));
            }
            let flat = window.plane.flatten(position);
            let at = [0, 1].map(|axis| (flat[axis] - window.from[axis]) * scale[axis]);
            let lot = (unit.id().to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32;
            if lot > last_lot || !at.iter().all(|it| (0.0..=65_535.0).contains(it)) {
                continue;
            }
            self.dots.push(Dot {
                entity: unit.entity(),
                lot,
                at: at.map(|it| it as u16),
                template: template as u16,
                team: side as u8,
                health: if is_dead { 0 } else { u8::MAX },
            });
            if self.dots.len() > MOST_DOTS {
                last_lot /= 2;
                self.dots.retain(|dot| dot.lot <= last_lot);
            }
        }
        let is_detailed = self.dots.len() <= MOST_DETAILED;
        if is_detailed {
            self.add_health(names);
        }
        let chosen = chosen.and_then(|id| view.find(id));
        // The last is drawn on top.
        let entity = chosen.filter(|_| is_detailed).map(EntityView::entity);
        if let Some(at) = entity.and_then(|it| self.dots.iter().position(|dot| dot.entity == it)) {
            self.dots[at..].rotate_left(1);
        }
        let target = chosen.and_then(|unit| view.find(unit.casting()?.target?));
        let place = |unit: EntityView<'_>| window.plane.flatten(unit.position());
        self.pack(&json!({
            "bounds": (least[0] <= most[0]).then_some([least, most]),
            "one_in": u32::MAX / last_lot.max(1),
            "is_detailed": is_detailed,
            "teams": self.census(names, &census, templates),
            "selected": chosen.map(place),
            "target": target.map(place),
        }))
    }

    fn add_health(&mut self, Names { catalog, view }: Names<'_>) {
        let mut dots = std::mem::take(&mut self.dots);
        for dot in dots.iter_mut().filter(|dot| dot.health > 0) {
            let share = view.get(dot.entity).ok().and_then(|unit| {
                Some(unit.value(catalog.health()?)? / self.full_health(catalog, unit)?)
            });
            dot.health = share.map_or(u8::MAX, |share| ((share * 255.0) as u8).max(1));
        }
        self.dots = dots;
    }

    fn census(&self, names: Names<'_>, counts: &[[u32; 2]], templates: usize) -> Value {
        let team = |side: usize| {
            let counts = names.catalog.ids::<TemplateId>().zip(&counts[side * templates..]);
            let rows = counts.filter(|(_, count)| **count != [0, 0]).map(
                |(id, [alive, dead])| json!({ "name": names.of(id), "alive": alive, "dead": dead }),
            );
            json!({
                "id": self.teams[side].0.to_bits(),
                "name": self.team_name(side, names.catalog),
                "templates": rows.collect::<Value>(),
            })
        };
        (0..self.teams.len()).map(team).collect()
    }

    fn pack(&self, heading: &Value) -> Vec<u8> {
        let mut heading = heading.to_string().into_bytes();
        // The page reads the dots in place, which needs them aligned.
        heading.resize(heading.len().next_multiple_of(4), b' ');
        let mut bytes = Vec::with_capacity(4 + heading.len() + 8 * self.dots.len());
        bytes.extend((heading.len() as u32).to_le_bytes());
        bytes.extend(heading);
        for &Dot { at: [x, y], template, team, health, .. } in &self.dots {
            let ([x0, x1], [y0, y1]) = (x.to_le_bytes(), y.to_le_bytes());
            let [t0, t1] = template.to_le_bytes();
            bytes.extend_from_slice(&[x0, x1, y0, y1, t0, t1, team, health]);
        }
        bytes
    }
}

/// The unit nearest to a point. One that stands on a corpse comes before it.
pub(super) fn pick(view: &View<'_>, at: [f32; 2], within: f32, plane: Plane) -> Option<StableId> {
    let near = view.iter().filter_map(|unit| {
        let [x, y] = plane.flatten(unit.position());
        let distance = (x - at[0]).hypot(y - at[1]);
        let handicap = if unit.is_dead() { within / 2.0 } else { 0.0 };
        (distance <= within).then(|| (distance + handicap, unit.id()))
    });
    near.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(_, id)| id)
}

/// The next of some units in the order of their ids, and round again. The dead come only if all are.
pub(super) fn next<'v>(
    units: impl Iterator<Item = EntityView<'v>>,
    after: Option<StableId>,
    backwards: bool,
) -> Option<StableId> {
    let turned = |id: StableId| if backwards { !id.to_bits() } else { id.to_bits() };
    let start = after.map_or(0, |id| turned(id).wrapping_add(1));
    let way_to = |unit: &EntityView<'_>| (unit.is_dead(), turned(unit.id()).wrapping_sub(start));
    units.min_by_key(way_to).map(EntityView::id)
}
