//! Finding targets: on the spatial index, or through the host's providers.

use abilium_core::{Affects, Code, Position, Refusal, TagId, Team, limits};
use abilium_effects::recipients::Chooser;
use abilium_effects::tags;
use abilium_storage::{Capsule, Flags, Found, Glance, Query, Scratch, Teams};
use hecs::Entity;
use smallvec::SmallVec;

use super::View;
use crate::extension::{TargetQuery, guarded};

/// What to look for, and where. It finds the living, up to 32 of them, unless told otherwise.
///
/// ```
/// use abilium::{Affects, Catalog, Position, Runtime, Search, Spawn, hecs::World};
///
/// let catalog = Catalog::from_toml(r#"
///     templates = { Hero = { team = "Good" }, Rat = { team = "Bad" } }
/// "#)?;
/// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
/// let hero = runtime.spawn(&mut world, catalog.template("Hero")?)?;
/// let rat = Spawn::of(catalog.template("Rat")?);
/// let far = runtime.spawn(&mut world, rat.at(Position::new(9.0, 0.0, 0.0)))?;
/// let near = runtime.spawn(&mut world, rat.at(Position::new(3.0, 0.0, 0.0)))?;
///
/// let mut found = Vec::new();
/// let foes = Search::radius(Position::ORIGIN, 10.0).seen_by(hero, Affects::Foes);
/// runtime.view(&world).search(&foes, &mut found)?;
/// assert_eq!(found, [near, far]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Search {
    shape: Capsule,
    limit: usize,
    asker: Option<(Entity, Affects)>,
    team: Option<Team>,
    /// Each with whether it must be held, or must not.
    tags: SmallVec<[(TagId, bool); 4]>,
    includes_dead: bool,
}

impl Search {
    /// Those within `radius` of `centre`, nearest first.
    pub fn radius(centre: Position, radius: f64) -> Self {
        Self::segment(centre, centre, radius)
    }

    /// Those within `radius` of the segment from `start` to `end`, nearest to `start` first.
    pub fn segment(start: Position, end: Position, radius: f64) -> Self {
        let shape = Capsule { start, end, radius };
        Self {
            shape,
            limit: 32,
            asker: None,
            team: None,
            tags: SmallVec::new(),
            includes_dead: false,
        }
    }

    /// Stops at this many: no more than 256. A small limit makes a wide search cheap.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Keeps the foes or allies of `asker`, or anyone, but never `asker` itself.
    pub fn seen_by(self, asker: Entity, affects: Affects) -> Self {
        Self { asker: Some((asker, affects)), ..self }
    }

    /// Keeps one team.
    pub fn team(self, team: Team) -> Self {
        Self { team: Some(team), ..self }
    }

    /// Keeps those who hold this tag or one below it.
    pub fn with_tag(mut self, tag: TagId) -> Self {
        self.tags.push((tag, true));
        self
    }

    /// Leaves out those who hold this tag or one below it.
    pub fn without_tag(mut self, tag: TagId) -> Self {
        self.tags.push((tag, false));
        self
    }

    /// Finds the dead too.
    pub fn including_dead(self) -> Self {
        Self { includes_dead: true, ..self }
    }
}

fn check_limit(limit: usize) -> Result<(), Refusal> {
    if limit > limits::RECIPIENTS {
        return Err(
            Refusal::from(Code::OutOfBounds).comparing(limit as f64, limits::RECIPIENTS as f64)
        );
    }
    Ok(())
}

impl View<'_> {
    /// Replaces the contents of `found` with the search's results: nearest first, ties by stable id.
    ///
    /// Its cost follows the number of entities nearby, not the number in the world.
    ///
    /// # Errors
    /// If the shape is not finite, the radius is negative, the limit is too high, or the asker is stale.
    pub fn search(&self, search: &Search, found: &mut Vec<Entity>) -> Result<(), Refusal> {
        found.clear();
        self.check_search(search)?;
        let asker = search.asker.map(|(asker, affects)| self.get(asker).map(|it| (it, affects)));
        let chooser = asker.transpose()?.map(|(asker, affects)| Chooser {
            id: asker.id(),
            team: asker.team(),
            affects,
            includes_self: false,
        });
        let has_tags = |it: Glance<'_>| {
            let (rules, bound) = (self.rules, it.bind());
            search.tags.iter().all(|(tag, held)| {
                tags::holds(rules, bound.row(), rules[rules.current(*tag)]) == *held
            })
        };
        let is_wanted = |it: Glance<'_>| {
            (search.includes_dead || !it.is(Flags::DEAD))
                && self.is_targetable(it)
                && chooser.is_none_or(|chooser| chooser.admits(it.id(), it.place().team))
                && (search.tags.is_empty() || has_tags(it))
        };
        let teams = search.team.map(Teams::Only).or(chooser.map(|it| it.teams(None)));
        let query =
            Query { shape: search.shape, teams: teams.unwrap_or(Teams::All), limit: search.limit };
        let mut picked = Scratch::<Found, 32>::new();
        self.population.search(*self.rows, query, &mut picked, |it| {
            self.rows.glance(it).is_some_and(is_wanted)
        });
        found.extend(picked.iter().map(|found| found.entity));
        Ok(())
    }

    fn is_targetable(&self, entity: Glance<'_>) -> bool {
        self.rules.templates[usize::from(entity.template())].is_targetable
    }

    fn check_search(&self, search: &Search) -> Result<(), Refusal> {
        let Capsule { start, end, radius } = search.shape;
        if !start.is_finite() || !end.is_finite() || radius.is_nan() {
            return Err(Code::NotFinite.into());
        }
        if radius < 0.0 {
            return Err(Refusal::from(Code::OutOfBounds).comparing(radius, 0.0));
        }
        if !search.tags.iter().all(|(tag, _)| self.rules.owns(self.rules.current(*tag))) {
            return Err(Code::ForeignId.into());
        }
        check_limit(search.limit)
    }

    /// Replaces the contents of `found` with what a registered provider finds for `source`, in its
    /// order, without stale, repeated or untargetable ones, and cut to `limit`: no more than 256.
    ///
    /// # Errors
    /// If there is no such provider, it panics, `source` is stale, or the limit is too high.
    pub fn provide_targets(
        &self,
        provider: &str,
        source: Entity,
        limit: usize,
        found: &mut Vec<Entity>,
    ) -> Result<(), Refusal> {
        found.clear();
        check_limit(limit)?;
        let provider = self.extensions.provider(provider).ok_or(Code::UnknownProvider)?;
        self.get(source)?;
        let query = TargetQuery { source, limit };
        guarded(|| provider.provide(self, &query, found)).inspect_err(|_| found.clear())?;
        let mut kept = 0;
        for position in 0..found.len() {
            let entity = found[position];
            if kept < limit
                && self.rows.glance(entity).is_some_and(|it| self.is_targetable(it))
                && !found[..kept].contains(&entity)
            {
                found[kept] = entity;
                kept += 1;
            }
        }
        found.truncate(kept);
        Ok(())
    }
}
