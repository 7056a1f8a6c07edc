//! The spatial index: a hash of cubic cells, so a search costs what is near it and no more.

use abilium_core::{Position, StableId, Team};
use hecs::Entity;
use rustc_hash::FxHashMap;

use crate::{Row, Scratch};

type Coordinates = [i32; 3];

/// What a search knows about an entity without opening its fragments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resident {
    pub position: Position,
    pub team: Team,
    pub entity: Entity,
    pub id: StableId,
}

impl Resident {
    pub fn of(row: Row<'_>) -> Self {
        Self { position: row.position(), team: row.team(), entity: row.entity(), id: row.id() }
    }
}

/// One result of a search.
#[derive(Clone, Copy, Debug)]
pub struct Found {
    pub distance: f64,
    pub id: StableId,
    pub entity: Entity,
}

/// Everything within `radius` of a segment. With both ends alike it is a ball.
#[derive(Clone, Copy, Debug)]
pub struct Capsule {
    pub start: Position,
    pub end: Position,
    pub radius: f64,
}

impl Capsule {
    pub fn ball(centre: Position, radius: f64) -> Self {
        Self { start: centre, end: centre, radius }
    }

    fn distance_from_axis(&self, point: [f64; 3]) -> f64 {
        let (start, end) = (widen(self.start), widen(self.end));
        let axis = [0, 1, 2].map(|i| end[i] - start[i]);
        let offset = [0, 1, 2].map(|i| point[i] - start[i]);
        let length = dot(axis, axis);
        let along = if length > 0.0 { (dot(offset, axis) / length).clamp(0.0, 1.0) } else { 0.0 };
        let across = [0, 1, 2].map(|i| offset[i] - along * axis[i]);
        dot(across, across).sqrt()
    }
}

fn widen(position: Position) -> [f64; 3] {
    position.to_array().map(f64::from)
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Where an entity is filed.
#[derive(Clone, Copy, Default)]
struct Place {
    cell: Coordinates,
    slot: u32,
}

pub(crate) struct Grid {
    cell_size: f64,
    cells: FxHashMap<Coordinates, Vec<Resident>>,
    /// By the entity's hecs id.
    places: Vec<Place>,
    /// Emptied cells' buffers, so that moving allocates nothing in the long run.
    spare: Vec<Vec<Resident>>,
    /// A box around every cell ever used. It keeps a flat world's searches in its plane.
    bounds: [Coordinates; 2],
}

impl Grid {
    /// Widens a search's box by far more than its arithmetic can round off.
    const MARGIN: f64 = 1.0 + 1e-9;

    pub fn new(cell_size: f64) -> Self {
        let bounds = [[i32::MAX; 3], [i32::MIN; 3]];
        Self {
            cell_size,
            cells: FxHashMap::default(),
            places: Vec::new(),
            spare: Vec::new(),
            bounds,
        }
    }

    fn cell_of(&self, point: [f64; 3]) -> Coordinates {
        // Floors by hand, because `f64::floor` is a library call on baseline x86-64.
        point.map(|coordinate| {
            let exact = coordinate / self.cell_size;
            (exact as i32).saturating_sub(i32::from(exact < f64::from(exact as i32)))
        })
    }

    pub fn insert(&mut self, resident: Resident) {
        let cell = self.cell_of(widen(resident.position));
        let [low, high] = self.bounds;
        self.bounds =
            [[0, 1, 2].map(|i| low[i].min(cell[i])), [0, 1, 2].map(|i| high[i].max(cell[i]))];
        let residents =
            self.cells.entry(cell).or_insert_with(|| self.spare.pop().unwrap_or_default());
        let index = resident.entity.id() as usize;
        if index >= self.places.len() {
            self.places.resize(index + 1, Place::default());
        }
        self.places[index] = Place { cell, slot: residents.len() as u32 };
        residents.push(resident);
    }

    pub fn remove(&mut self, entity: Entity) {
        let place = self.places[entity.id() as usize];
        let residents = self.cells.get_mut(&place.cell).expect("an admitted entity is filed");
        residents.swap_remove(place.slot as usize);
        if let Some(moved) = residents.get(place.slot as usize) {
            self.places[moved.entity.id() as usize].slot = place.slot;
        } else if residents.is_empty() {
            self.spare.extend(self.cells.remove(&place.cell));
        }
    }

    pub fn update(&mut self, resident: Resident) {
        let place = self.places[resident.entity.id() as usize];
        if place.cell != self.cell_of(widen(resident.position)) {
            self.remove(resident.entity);
            self.insert(resident);
        } else if let Some(residents) = self.cells.get_mut(&place.cell) {
            residents[place.slot as usize] = resident;
        }
    }

    pub fn resident(&self, entity: Entity) -> Option<Resident> {
        let place = self.places.get(entity.id() as usize)?;
        let resident = self.cells.get(&place.cell)?.get(place.slot as usize)?;
        (resident.entity == entity).then_some(*resident)
    }

    /// Whether a search would find exactly this, where it stands.
    pub fn holds(&self, resident: Resident) -> bool {
        self.resident(resident.entity) == Some(resident)
            && self.places[resident.entity.id() as usize].cell
                == self.cell_of(widen(resident.position))
    }

    pub fn count_residents(&self) -> usize {
        self.cells.values().map(Vec::len).sum()
    }

    /// Looks ever further out, so that a wide search for a few stops once it has them.
    pub fn search<const N: usize>(
        &self,
        shape: Capsule,
        limit: usize,
        found: &mut Scratch<Found, N>,
        mut accept: impl FnMut(&Resident) -> bool,
    ) {
        found.clear();
        let furthest = (shape.start.distance(shape.end) + shape.radius) * Self::MARGIN;
        let (mut searched, mut reach) = (-1.0, self.cell_size);
        while searched < furthest && found.len() < limit {
            let covers_all = self.for_each_cell(shape, reach, |residents| {
                for resident in residents {
                    let distance = shape.start.distance(resident.position);
                    if distance > searched && distance <= reach {
                        Self::consider(shape, resident, distance, limit, found, &mut accept);
                    }
                }
            });
            (searched, reach) = (reach, if covers_all { f64::INFINITY } else { reach * 2.0 });
        }
    }

    #[inline]
    fn consider<const N: usize>(
        shape: Capsule,
        resident: &Resident,
        distance: f64,
        limit: usize,
        found: &mut Scratch<Found, N>,
        accept: &mut impl FnMut(&Resident) -> bool,
    ) {
        let from_axis = if shape.start == shape.end {
            distance
        } else {
            shape.distance_from_axis(widen(resident.position))
        };
        let precedes = |other: &Found| (other.distance, other.id) < (distance, resident.id);
        let full = found.len() == limit;
        if from_axis > shape.radius
            || (full && found.last().is_some_and(precedes))
            || !accept(resident)
        {
            return;
        }
        if full {
            found.truncate(limit - 1);
        }
        let position = found.partition_point(precedes);
        found.insert(position, Found { distance, id: resident.id, entity: resident.entity });
    }

    /// Visits at least the cells that hold part of `shape` within `reach` of its start. Returns true
    /// if looking further would cost no more, because it has been through every cell.
    fn for_each_cell(
        &self,
        shape: Capsule,
        reach: f64,
        mut visit: impl FnMut(&[Resident]),
    ) -> bool {
        let (start, end) = (widen(shape.start), widen(shape.end));
        let (radius, reach) = (shape.radius * Self::MARGIN, reach * Self::MARGIN);
        let low =
            self.cell_of([0, 1, 2].map(|i| (start[i].min(end[i]) - radius).max(start[i] - reach)));
        let high =
            self.cell_of([0, 1, 2].map(|i| (start[i].max(end[i]) + radius).min(start[i] + reach)));
        let spans =
            [0, 1, 2].map(|i| low[i].max(self.bounds[0][i])..=high[i].min(self.bounds[1][i]));
        let volume: f64 = spans
            .iter()
            .map(|span| (f64::from(*span.end()) - f64::from(*span.start()) + 1.0).max(0.0))
            .product();
        if volume == 0.0 {
            return false;
        }
        if volume > self.cells.len() as f64 {
            let inside = |cell: &Coordinates| (0..3).all(|i| spans[i].contains(&cell[i]));
            self.cells
                .iter()
                .filter(|(cell, _)| inside(cell))
                .for_each(|(_, residents)| visit(residents));
            return true;
        }
        for x in spans[0].clone() {
            for y in spans[1].clone() {
                for z in spans[2].clone() {
                    if let Some(residents) = self.cells.get(&[x, y, z]) {
                        visit(residents);
                    }
                }
            }
        }
        (0..3).all(|i| spans[i] == (self.bounds[0][i]..=self.bounds[1][i]))
    }
}
