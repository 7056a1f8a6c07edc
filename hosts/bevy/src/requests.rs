//! The runtime's requests that name entities, with Bevy's entities and points.

use abilium::{AbilityId, Affects, DamageTypeId, EffectId, Impact, ParameterId, TagId, Team};
use bevy_ecs::entity::Entity;
use bevy_math::Vec3;

use crate::links::Links;
use crate::positions::position;

/// Options that name no entity, and so go straight to the runtime's request.
macro_rules! options {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $type:ty),*);)*) => {$(
        $(#[$doc])*
        pub fn $name(self, $($argument: $type),*) -> Self {
            Self { inner: self.inner.$name($($argument),*), ..self }
        }
    )*};
}

/// What to activate, and at whom or where. An [`AbilityId`] converts into one.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Activation {
    inner: abilium::Activation,
    target: Option<Entity>,
    listed: Option<Box<[Entity]>>,
}

impl Activation {
    /// The ability, with no target.
    #[inline]
    pub fn of(ability: AbilityId) -> Self {
        Self { inner: ability.into(), target: None, listed: None }
    }

    /// Aims it at a unit.
    #[inline]
    pub fn on(self, target: Entity) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Aims it at a point.
    pub fn at(self, point: Vec3) -> Self {
        Self { inner: self.inner.at(position(point)), ..self }
    }

    /// Lists its recipients, as [`abilium::Activation::on_each`] does.
    pub fn on_each(self, targets: impl IntoIterator<Item = Entity>) -> Self {
        Self { listed: Some(targets.into_iter().collect()), ..self }
    }

    /// Makes it a miss, as [`abilium::Activation::on_nobody`] does.
    pub fn on_nobody(self) -> Self {
        Self { inner: self.inner.on_nobody(), target: None, listed: None }
    }

    options! {
        /// Gives a parameter.
        with(parameter: ParameterId, value: f64);
    }

    #[inline]
    pub(crate) fn resolve(self, links: &Links) -> abilium::Activation {
        let Self { mut inner, target, listed } = self;
        if let Some(target) = target {
            inner = inner.on(links.handle(target));
        }
        if let Some(listed) = listed {
            inner = inner.on_each(listed.iter().map(|it| links.handle(*it)));
        }
        inner
    }
}

impl From<AbilityId> for Activation {
    #[inline]
    fn from(ability: AbilityId) -> Self {
        Self::of(ability)
    }
}

/// Requests whose one entity is given by `by`.
macro_rules! sourced {
    ($($(#[$doc:meta])* $name:ident($argument:ident: $type:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        #[must_use]
        pub struct $name {
            inner: abilium::$name,
            by: Option<Entity>,
        }

        impl $name {
            #[doc = concat!("As [`abilium::", stringify!($name), "::of`].")]
            pub fn of($argument: $type) -> Self {
                Self { inner: abilium::$name::of($argument), by: None }
            }

            /// Names the unit that it comes from.
            pub fn by(self, source: Entity) -> Self {
                Self { by: Some(source), ..self }
            }

            pub(crate) fn resolve(self, links: &Links) -> abilium::$name {
                match self.by {
                    Some(source) => self.inner.by(links.handle(source)),
                    None => self.inner,
                }
            }
        }

        impl From<$type> for $name {
            fn from($argument: $type) -> Self {
                Self::of($argument)
            }
        }
    )*};
}

sourced! {
    /// An effect to apply, with its source and parameters. An [`EffectId`] converts into one.
    Application(effect: EffectId);
    /// Damage with no effect behind it, such as from a fall. An `f64` converts into one.
    Damage(amount: f64);
    /// Something that the game has decided, for `signal` triggers. A [`TagId`] converts into one.
    Signal(tag: TagId);
}

impl Application {
    /// Says where it came from.
    pub fn at(self, origin: Vec3) -> Self {
        Self { inner: self.inner.at(position(origin)), ..self }
    }

    options! {
        /// Gives a parameter.
        with(parameter: ParameterId, value: f64);
    }
}

impl Damage {
    options! {
        /// Gives it a type.
        typed(damage_type: DamageTypeId);
    }
}

impl Signal {
    options! {
        /// Gives the triggers and their effects a parameter.
        with(parameter: ParameterId, value: f64);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Spot {
    Unit(Entity),
    Point(Vec3),
}

/// Where a payload lands. An [`Entity`] or a [`Vec3`] converts into one.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Landing {
    spot: Spot,
    parameters: Vec<(ParameterId, f64)>,
    respects_affects: bool,
}

impl Landing {
    /// On a unit; with an area, around it.
    pub fn on(target: Entity) -> Self {
        Self { spot: Spot::Unit(target), parameters: Vec::new(), respects_affects: false }
    }

    /// Around a point. The ability needs an area.
    pub fn at(point: Vec3) -> Self {
        Self { spot: Spot::Point(point), parameters: Vec::new(), respects_affects: false }
    }

    /// Gives a parameter.
    pub fn with(mut self, parameter: ParameterId, value: f64) -> Self {
        self.parameters.push((parameter, value));
        self
    }

    /// Refuses a unit that the ability's `affects` and `allow_self` rule out.
    pub fn respecting_affects(self) -> Self {
        Self { respects_affects: true, ..self }
    }

    pub(crate) fn resolve(self, links: &Links) -> abilium::Landing {
        let landing = abilium::Landing::on(match self.spot {
            Spot::Unit(target) => Impact::Entity(links.handle(target)),
            Spot::Point(point) => Impact::Point(position(point)),
        });
        let landing =
            self.parameters.into_iter().fold(landing, |it, (id, value)| it.with(id, value));
        if self.respects_affects { landing.respecting_affects() } else { landing }
    }
}

impl From<Entity> for Landing {
    fn from(target: Entity) -> Self {
        Self::on(target)
    }
}

impl From<Vec3> for Landing {
    fn from(point: Vec3) -> Self {
        Self::at(point)
    }
}

/// What to look for, and where. It finds the living, up to 32 of them, unless told otherwise.
#[derive(Clone, Debug)]
#[must_use]
pub struct Search {
    inner: abilium::Search,
    asker: Option<(Entity, Affects)>,
}

impl Search {
    /// Those within `radius` of `centre`, nearest first.
    pub fn radius(centre: Vec3, radius: f64) -> Self {
        Self::segment(centre, centre, radius)
    }

    /// Those within `radius` of the segment from `start` to `end`, nearest to `start` first.
    pub fn segment(start: Vec3, end: Vec3, radius: f64) -> Self {
        Self {
            inner: abilium::Search::segment(position(start), position(end), radius),
            asker: None,
        }
    }

    /// Keeps the foes or allies of `asker`, or anyone, but never `asker` itself.
    pub fn seen_by(self, asker: Entity, affects: Affects) -> Self {
        Self { asker: Some((asker, affects)), ..self }
    }

    options! {
        /// Stops at this many: no more than 256.
        limit(limit: usize);
        /// Keeps one team.
        team(team: Team);
        /// Keeps those who hold this tag or one below it.
        with_tag(tag: TagId);
        /// Leaves out those who hold this tag or one below it.
        without_tag(tag: TagId);
        /// Finds the dead too.
        including_dead();
    }

    pub(crate) fn resolve(self, links: &Links) -> abilium::Search {
        match self.asker {
            Some((asker, affects)) => self.inner.seen_by(links.handle(asker), affects),
            None => self.inner,
        }
    }
}
