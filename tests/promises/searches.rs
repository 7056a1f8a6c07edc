//! Searches on the spatial index find exactly what looking at everyone would.

use abilium::hecs::Entity;
use abilium::{Affects, Catalog, Position, Runtime, Search, Spawn, StableId, Team};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::arena::catalog;
use crate::rig::{BASE, Rig};

/// The test's own record of an entity.
#[derive(Clone, Debug)]
struct Unit {
    at: [f32; 3],
    team: u32,
    is_stunned: bool,
    is_dead: bool,
}

#[derive(Clone, Debug)]
struct Query {
    start: [f32; 3],
    end: Option<[f32; 3]>,
    radius: f64,
    limit: usize,
    asker: Option<(Index, Affects)>,
    team: Option<u32>,
    stunned: Option<bool>,
    includes_dead: bool,
}

#[derive(Clone, Debug)]
enum Action {
    Move(Index, [f32; 3]),
    Defect(Index, u32),
    Despawn(Index),
    Spawn(Unit),
    Search(Query),
}

/// Mostly a small lattice, for ties and the edges of cells; sometimes anywhere that a float can be.
fn point() -> impl Strategy<Value = [f32; 3]> {
    let lattice = || (-4..=4).prop_map(|step| step as f32 * 2.0);
    let extremes =
        [f32::MAX, f32::MIN, 1e30, -3e9, 2e10, 16_777_216.0, f32::MIN_POSITIVE, -1e-30, -0.0];
    let coordinate = prop_oneof![2 => lattice(), 2 => -40f32..40.0, 1 => select(extremes.to_vec())];
    prop_oneof![
        (lattice(), lattice()).prop_map(|(x, y)| [x, y, 0.0]),
        prop::array::uniform3(coordinate)
    ]
}

fn unit() -> impl Strategy<Value = Unit> {
    (point(), 0..3u32, any::<bool>(), prop::bool::weighted(0.2))
        .prop_map(|(at, team, is_stunned, is_dead)| Unit { at, team, is_stunned, is_dead })
}

fn query() -> impl Strategy<Value = Query> {
    use prop::option::weighted;
    let radii = [0.0, 1e-300, 2.0, 4.0, 10.0, 1e10, 1e31, 4e38, f64::MAX, f64::INFINITY];
    let shape = (point(), weighted(0.5, point()), prop_oneof![select(radii.to_vec()), 0.0..50.0]);
    let asker = (any::<Index>(), select(vec![Affects::Any, Affects::Allies, Affects::Foes]));
    let filters = (weighted(0.3, asker), weighted(0.2, 0..3u32), weighted(0.3, any::<bool>()));
    (shape, select(vec![0, 1, 2, 5, 32, 256]), filters, any::<bool>()).prop_map(
        |((start, end, radius), limit, (asker, team, stunned), includes_dead)| Query {
            start,
            end,
            radius,
            limit,
            asker,
            team,
            stunned,
            includes_dead,
        },
    )
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        3 => (any::<Index>(), point()).prop_map(|(who, to)| Action::Move(who, to)),
        1 => (any::<Index>(), 0..3u32).prop_map(|(who, team)| Action::Defect(who, team)),
        1 => any::<Index>().prop_map(Action::Despawn),
        1 => unit().prop_map(Action::Spawn),
        6 => query().prop_map(Action::Search),
    ]
}

fn between(from: [f32; 3], to: [f32; 3]) -> [f64; 3] {
    [0, 1, 2].map(|axis| f64::from(to[axis]) - f64::from(from[axis]))
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

impl Query {
    /// Whether the point is inside; `None` if it is so near a segment's surface that rounding decides.
    fn covers(&self, point: [f32; 3]) -> Option<bool> {
        let offset = between(self.start, point);
        let Some(end) = self.end.filter(|end| *end != self.start) else {
            return Some(dot(offset, offset).sqrt() <= self.radius);
        };
        let axis = between(self.start, end);
        let along = (dot(offset, axis) / dot(axis, axis)).clamp(0.0, 1.0);
        let across = [0, 1, 2].map(|i| offset[i] - along * axis[i]);
        let distance = dot(across, across).sqrt();
        let is_clear = (distance - self.radius).abs() >= 1e-12 * dot(offset, offset).sqrt();
        is_clear.then_some(distance <= self.radius)
    }
}

struct Field {
    rig: Rig,
    units: Vec<(Entity, StableId, Unit)>,
    spawned: u64,
}

impl Field {
    fn spawn(&mut self, unit: Unit) {
        // Scattered ids, so that ties cannot follow the order of spawning.
        self.spawned += 1;
        let id = StableId::placed(self.spawned * 7919 % 1009).unwrap();
        let spawn = Spawn::of(self.rig.id("Unit")).id(id).team(Team::from_bits(unit.team));
        let entity = self.rig.spawn_as(spawn.at(unit.at.into()));
        if unit.is_stunned {
            self.rig.add_tag(entity, "State.Stunned.Hard").unwrap();
        }
        if unit.is_dead {
            self.rig.edit().kill(entity, None).unwrap();
        }
        self.units.push((entity, id, unit));
    }

    /// Returns how many a search found.
    fn act(&mut self, action: Action) -> usize {
        match action {
            Action::Spawn(unit) => self.spawn(unit),
            _ if self.units.is_empty() => {}
            Action::Move(who, to) => {
                let (entity, _, unit) = who.get_mut(&mut self.units);
                unit.at = to;
                self.rig.edit().set_position(*entity, to.into()).unwrap();
            }
            Action::Defect(who, team) => {
                let (entity, _, unit) = who.get_mut(&mut self.units);
                unit.team = team;
                self.rig.edit().set_team(*entity, Team::from_bits(team)).unwrap();
            }
            Action::Despawn(who) => {
                let (entity, ..) = self.units.swap_remove(who.index(self.units.len()));
                self.rig.world.despawn(entity).unwrap();
            }
            Action::Search(query) => {
                let found = self.search(&query);
                assert_eq!(found, self.brute_force(&query, &found), "{query:?}");
                return found.len();
            }
        }
        0
    }

    fn search(&self, query: &Query) -> Vec<Entity> {
        let (start, tag) = (Position::from(query.start), self.rig.id("State.Stunned"));
        let mut search = match query.end {
            Some(end) => Search::segment(start, end.into(), query.radius),
            None => Search::radius(start, query.radius),
        };
        if let Some((who, affects)) = query.asker {
            search = search.seen_by(who.get(&self.units).0, affects);
        }
        if let Some(team) = query.team {
            search = search.team(Team::from_bits(team));
        }
        if let Some(stunned) = query.stunned {
            search = if stunned { search.with_tag(tag) } else { search.without_tag(tag) };
        }
        if query.includes_dead {
            search = search.including_dead();
        }
        let mut found = vec![Entity::DANGLING];
        self.rig
            .runtime
            .view(&self.rig.world)
            .search(&search.limit(query.limit), &mut found)
            .unwrap();
        found
    }

    fn brute_force(&self, query: &Query, found: &[Entity]) -> Vec<Entity> {
        let is_on_side = |entity: Entity, unit: &Unit| {
            query.asker.is_none_or(|(who, affects)| {
                let (asker, _, Unit { team, .. }) = *who.get(&self.units);
                let is_ally = team != 0 && team == unit.team;
                entity != asker
                    && (affects == Affects::Any || is_ally == (affects == Affects::Allies))
            })
        };
        let wanted = self.units.iter().filter(|(entity, _, unit)| {
            query.covers(unit.at).unwrap_or_else(|| found.contains(entity))
                && is_on_side(*entity, unit)
                && query.team.is_none_or(|team| team == unit.team)
                && query.stunned.is_none_or(|stunned| stunned == unit.is_stunned)
                && (query.includes_dead || !unit.is_dead)
        });
        let distance = |at| dot(between(query.start, at), between(query.start, at)).sqrt();
        let mut all: Vec<_> =
            wanted.map(|(entity, id, unit)| (distance(unit.at), *id, *entity)).collect();
        all.sort_by(|a, b| a.partial_cmp(b).unwrap());
        all.into_iter().take(query.limit).map(|(.., entity)| entity).collect()
    }
}

fn field(catalog: &Catalog, cell_size: f64) -> Field {
    let rig = Rig::of(Runtime::builder(catalog.clone()).cell_size(cell_size));
    Field { rig, units: Vec::new(), spawned: 0 }
}

#[test]
fn searches_agree_with_brute_force() {
    use prop::collection::vec;
    let catalog = catalog(&format!("{BASE}templates.Unit = {{}}"));
    let config = Config { cases: 120, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let cell_sizes = select(vec![1e-6, 0.7, 2.0, 8.0, 1e3, 1e30]);
    let found = std::cell::Cell::new(0);
    let scenes = (cell_sizes, vec(unit(), 0..60), vec(action(), 40));
    let outcome = runner.run(&scenes, |(cell_size, units, actions)| {
        let mut field = field(&catalog, cell_size);
        units.into_iter().for_each(|unit| field.spawn(unit));
        actions.into_iter().for_each(|action| found.set(found.get() + field.act(action)));
        Ok(())
    });
    outcome.unwrap();
    assert!(found.get() > 5000, "the searches found only {}", found.get());
}

#[test]
fn a_segment_has_round_ends_takes_in_its_surface_and_is_ordered_from_its_start() {
    let mut rig = Rig::new("templates.Unit = {}");
    let points = [(13.0, 0.0), (5.0, 3.0), (-3.0, 0.0), (12.5, 2.5), (5.0, -3.5)];
    let [tip, side, behind, ..] =
        points.map(|(x, y)| rig.spawn_as(Spawn::of(rig.id("Unit")).at(Position::new(x, y, 0.0))));
    let search = Search::segment(Position::ORIGIN, Position::new(10.0, 0.0, 0.0), 3.0);
    let mut found = Vec::new();
    rig.runtime.view(&rig.world).search(&search, &mut found).unwrap();
    assert_eq!(found, [behind, side, tip]);
}

#[test]
fn a_search_finds_32_unless_told_otherwise_and_never_more_than_256() {
    let mut rig = Rig::new("templates.Unit = {}");
    let crowd: Vec<_> = (0..257).map(|_| rig.spawn("Unit")).collect();
    let (view, search) = (rig.runtime.view(&rig.world), Search::radius(Position::ORIGIN, 1.0));
    let mut found = Vec::new();
    view.search(&search, &mut found).unwrap();
    assert_eq!(found, crowd[..32]);
    view.search(&search.clone().limit(256), &mut found).unwrap();
    assert_eq!(found, crowd[..256]);
    assert_eq!(
        view.search(&search.limit(257), &mut found).unwrap_err().code,
        abilium::Code::OutOfBounds
    );
}
