use std::cell::Cell;

use hecs::World;

use abilium_core::Team;

use super::*;

/// A world with its index, and a seeded source of chance.
#[derive(Default)]
struct Scene {
    world: World,
    index: Index,
    units: Vec<Entity>,
    seed: Cell<u64>,
    /// Entities surveyed or looked up.
    work: Cell<usize>,
}

impl Ground for Scene {
    fn survey(&self, visit: &mut dyn FnMut(&[u32], &[Place])) {
        self.work.set(self.work.get() + self.world.len() as usize);
        for table in self.world.archetypes() {
            table.get::<&Place>().inspect(|places| visit(table.ids(), places));
        }
    }

    fn position(&self, entity: Entity) -> Option<Position> {
        self.work.set(self.work.get() + 1);
        self.world.get::<&Place>(entity).ok().map(|place| place.position)
    }
}

type Spread = fn(&Scene) -> [f32; 3];
const FLAT: Spread = |s| [s.signed() * 100.0, 0.0, s.signed() * 100.0];
const SPOT: Spread = |_| [1.0, 2.0, 3.0];
const SPREADS: [Spread; 8] = [
    FLAT,
    SPOT,
    |s| [(); 3].map(|()| s.below(5) as f32),
    |s| [(); 3].map(|()| s.signed() * 1e-42),
    |s| [(); 3].map(|()| s.signed() * f32::MAX),
    |s| [(); 3].map(|()| s.signed() * 2.0_f32.powi(s.below(250) as i32 - 125)),
    |s| [s.signed() + s.below(2) as f32 * 1e6, s.signed(), -0.0],
    |s| [[1e30; 3], SPOT(s), FLAT(s)][s.below(50).div_ceil(25)],
];

impl Scene {
    fn new(seed: u64, count: usize, spread: Spread) -> Self {
        let mut scene = Self { seed: seed.into(), ..Self::default() };
        (0..count).for_each(|_| scene.spawn(spread));
        scene
    }

    fn below(&self, bound: usize) -> usize {
        self.seed.set(self.seed.get().wrapping_mul(6364136223846793005).wrapping_add(1));
        (self.seed.get() >> 33) as usize % bound
    }

    fn signed(&self) -> f32 {
        self.below(2_000_001) as f32 / 1e6 - 1.0
    }

    fn place(&self, spread: Spread) -> Place {
        Place { position: spread(self).into(), team: Team::from_bits(self.below(3) as u32) }
    }

    fn spawn(&mut self, spread: Spread) {
        let place = self.place(spread);
        let id = StableId::from_bits((self.below(1 << 30) << 20 | self.units.len()) as u64);
        self.units.push(self.world.spawn((place, id)));
        self.index.insert(self.units[self.units.len() - 1], id, place);
    }

    fn change(&mut self, unit: usize, change: impl Fn(&Self, Place) -> Place) {
        let Ok(mut place) = self.world.get::<&mut Place>(self.units[unit]) else { return };
        let (from, to) = (*place, change(self, *place));
        *place = if to.position.is_finite() { to } else { from };
        self.index.moved(self.units[unit].id(), from, *place);
    }

    fn step(&self, from: Place, length: f32) -> Place {
        Place {
            position: from.position.to_array().map(|x| x + self.signed() * length).into(),
            ..from
        }
    }

    fn sweep(&mut self, length: f32) {
        let mut index = std::mem::take(&mut self.index);
        let mut sweep = index.sweep();
        for table in self.world.archetypes() {
            let Some(mut places) = table.get::<&mut Place>() else { continue };
            let to: Vec<_> =
                places.iter().map(|place| self.step(*place, length).position).collect();
            let differs = |&row: &usize| to[row].is_finite() && to[row] != places[row].position;
            let mut rows = (0..to.len()).filter(differs).collect::<Vec<_>>().into_iter();
            let check = |row| assert_eq!(rows.next(), Some(row));
            let finite = sweep.table(table.ids(), &mut places, to.iter().copied(), check);
            assert_eq!((finite, rows.next()), (to.iter().all(|to| to.is_finite()), None));
        }
        self.index = index;
    }

    /// Compares a search with brute force.
    fn check(&self, query: Query) {
        let (mut found, shape) = (Scratch::<Found, 8>::new(), query.shape);
        let accept = |entity: Entity| entity.id() % 7 != 3;
        self.index.search(self, query, &mut found, accept);
        let mut expected = Vec::new();
        for (entity, place, &id) in &mut self.world.query::<(Entity, &Place, &StableId)>() {
            let inside = shape.distance_from_axis(place.position) <= shape.radius;
            if inside && query.teams.admits([place.team; 2]) && accept(entity) {
                assert!(self.index.holds(entity, id, *place));
                expected.push((shape.start.distance(place.position).to_bits(), id, entity));
            }
        }
        expected.sort_unstable();
        expected.truncate(query.limit);
        let found: Vec<_> = found.iter().map(|f| (f.distance.to_bits(), f.id, f.entity)).collect();
        assert_eq!(found, expected, "{query:?}");
    }

    /// The nodes that a search visits, and the entities that it surveys or looks up.
    fn cost(&self, shape: Capsule, teams: Teams, limit: usize) -> usize {
        let (before, query) =
            (self.work.get() + search::VISITS.get(), Query { shape, teams, limit });
        self.index.search(self, query, &mut Scratch::<Found, 8>::new(), |_| true);
        self.work.get() + search::VISITS.get() - before
    }
}

#[test]
fn searches_agree_with_brute_force() {
    for seed in 0..32 {
        let (spread, count) = (SPREADS[seed % 8], [1, 40, 200, 700][seed / 8 % 4]);
        let mut s = Scene::new(seed as u64, count, spread);
        for _ in 0..80 {
            let [start, other] = [(); 2].map(|()| Position::from(spread(&s)));
            let length = start.distance(other) as f32 * [1e-6, 0.003, 0.02, 1.0][s.below(4)];
            let action = s.below(8);
            for _ in 0..if action < 2 { 1 } else { [1, 5, 40][s.below(3)] } {
                let unit = s.below(s.units.len());
                match action {
                    0 => s.sweep(length),
                    1 => _ = s.world.spawn((s.place(spread),)),
                    2 => s.spawn(spread),
                    3 => s.change(unit, |s, _| s.place(spread)),
                    4 | 5 => s.change(unit, |s, from| s.step(from, length)),
                    _ => _ = s.world.despawn(s.units[unit]),
                }
                if action == 7 {
                    s.index.remove(s.units[unit]);
                }
            }
            let (end, team) = ([start, other][s.below(2)], s.place(spread).team);
            let edge = s.position(s.units[s.below(s.units.len())]).unwrap_or(other);
            let edge = Capsule { start, end, radius: 0.0 }.distance_from_axis(edge);
            let radius = [0.0, edge, edge, edge / 8.0, f64::INFINITY][s.below(5)];
            let teams = [Teams::All, Teams::Only(team), Teams::AllBut(team)][s.below(3)];
            let limit = [0, 1, 4, 16, 256, 256][s.below(6)];
            s.check(Query { shape: Capsule { start, end, radius }, teams, limit });
        }
        s.units
            .iter()
            .filter(|&&unit| !s.world.contains(unit))
            .for_each(|&unit| s.index.remove(unit));
        assert_eq!(s.index.len(), s.world.query_mut::<&StableId>().into_iter().count());
    }
}

#[test]
fn the_nearest_few_are_cheap_in_any_crowd_while_one_entity_moves() {
    let scaled: [Spread; 2] = [|s| FLAT(s).map(|x| x * 1e-20), |s| FLAT(s).map(|x| x * 1e20)];
    for spread in [FLAT, SPOT, SPREADS[6], SPREADS[7], scaled[0], scaled[1]] {
        let (mut s, mut cost) = (Scene::new(1, 5000, spread), 0);
        for round in 0..200 {
            s.change(0, |s, from| s.step(from, 0.01));
            let teams = [Teams::All, Teams::AllBut(Team::NONE)][round % 2];
            cost += s.cost(
                Capsule::ball(s.step(s.place(spread), 0.0).position, f64::INFINITY),
                teams,
                4,
            );
        }
        assert!(cost < 5000 + 200 * 80, "{cost}");
    }
}

#[test]
fn a_diagonal_costs_what_a_straight_segment_does() {
    let s = Scene::new(1, 10_000, FLAT);
    let [_, straight, diagonal] = [(99.0, 0.0), (99.0, 0.0), (70.0, 70.0)].map(|(x, z)| {
        let (start, end) = (Position::new(-x, 0.0, -z), Position::new(x, 0.0, z));
        s.cost(Capsule { start, end, radius: 0.5 }, Teams::All, 256)
    });
    assert!(straight < 200 && diagonal < 200, "{straight} {diagonal}");
}

#[test]
fn walking_seldom_rebuilds_and_teleporting_takes_no_memory() {
    let (mut s, mut cost) = (Scene::new(1, 1000, FLAT), 0);
    let bytes = |forest: &Forest| {
        forest.members.capacity() * size_of::<tree::Member>()
            + forest.entries.capacity() * size_of::<tree::Entry>()
            + forest.nodes.capacity() * size_of::<tree::Node>()
    };
    let before = bytes(&s.index.forest());
    for _ in 0..50 {
        s.sweep(0.05);
        cost += s.cost(Capsule::ball(FLAT(&s).into(), 10.0), Teams::All, 8);
    }
    (0..20_000).for_each(|unit| s.change(unit % 1000, |s, _| s.place(FLAT)));
    s.check(Query { shape: Capsule::ball(Position::ORIGIN, 30.0), teams: Teams::All, limit: 256 });
    assert!(cost < 5000 && before < 58_000, "{cost} {before}");
    assert_eq!(bytes(&s.index.forest()), before);
}

#[test]
fn a_crowd_that_marches_one_by_one_stays_within_the_drift() {
    let (mut s, mut cost) = (Scene::new(2, 500, FLAT), 0);
    for frame in 0..40 {
        cost += s.cost(Capsule::ball(FLAT(&s).into(), 10.0), Teams::All, 8);
        // The first few go twice, and the steps differ from frame to frame and a little within one.
        for unit in (0..10).chain(0..500) {
            s.change(unit, |s, from| {
                let [x, y, z] = from.position.to_array();
                let step = [0.05, 0.2, 0.01][frame % 3] * (1.0 + s.signed() * 0.01);
                Place { position: [x + step, y, z].into(), ..from }
            });
        }
        for (entity, &id, &place) in &mut s.world.query::<(Entity, &StableId, &Place)>() {
            assert!(s.index.holds(entity, id, place), "frame {frame}");
        }
    }
    assert!(cost < 5000, "{cost}");
}
