//! What the host asks for, and what it gets back.

use abilium_core::{AbilityId, CastId, InstanceId, ParameterId, Position};
use abilium_storage::Scratch;
use hecs::Entity;

use crate::parameters::ParameterList;

/// An ability to use, with its target and parameters. An [`AbilityId`] converts into one.
///
/// Hand it to `Edit::activate`, `Edit::preview`, `Command::activate` or `View::can_activate`.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Activation {
    pub(crate) ability: AbilityId,
    pub(crate) target: Option<Entity>,
    pub(crate) point: Option<Position>,
    pub(crate) listed: Option<Box<[Entity]>>,
    pub(crate) is_miss: bool,
    pub(crate) parameters: ParameterList,
}

impl Activation {
    #[doc(hidden)]
    pub fn targets_mut(&mut self) -> impl Iterator<Item = &mut Entity> {
        self.target.iter_mut().chain(self.listed.iter_mut().flatten())
    }

    /// With today's ids for any from before a patch.
    #[doc(hidden)]
    #[inline(always)]
    pub fn current(&self, rules: &abilium_effects::Rules) -> std::borrow::Cow<'_, Self> {
        if rules.lineage.is_empty() {
            return std::borrow::Cow::Borrowed(self);
        }
        std::hint::cold_path();
        std::borrow::Cow::Owned(Self {
            ability: rules.current(self.ability),
            parameters: self.parameters.current(rules),
            ..self.clone()
        })
    }

    /// Its point, its list, whether it is a miss, and its parameters.
    #[doc(hidden)]
    #[expect(clippy::type_complexity, reason = "its one caller takes it apart at once")]
    pub fn details(&self) -> (Option<Position>, Option<&[Entity]>, bool, &[(ParameterId, f64)]) {
        let Self { point, listed, is_miss, parameters, ability: _, target: _ } = self;
        (*point, listed.as_deref(), *is_miss, &parameters.0)
    }

    /// The ability, with no target and its default parameters.
    #[inline]
    pub fn of(ability: AbilityId) -> Self {
        Self {
            ability,
            target: None,
            point: None,
            listed: None,
            is_miss: false,
            parameters: ParameterList::default(),
        }
    }

    /// Aims at an entity. An ability that has no use for a target ignores it.
    #[inline]
    pub fn on(mut self, target: Entity) -> Self {
        (self.target, self.is_miss) = (Some(target), false);
        self
    }

    /// Aims at a point: the centre of an area that has no target, and the origin of the effects.
    pub fn at(mut self, point: Position) -> Self {
        self.point = Some(point);
        self
    }

    /// Chooses the recipients of the target effects, in place of the ability's area.
    ///
    /// Those that are stale, repeated or not eligible are left out. The rest are capped at the area's
    /// `max_targets`, or at 256 without an area. If a target is needed and none is given, it is the
    /// first of these that exists.
    pub fn on_each(mut self, targets: impl IntoIterator<Item = Entity>) -> Self {
        self.listed = Some(targets.into_iter().collect());
        self
    }

    /// Uses it on nobody, as a swing that has missed. It needs no target, and costs as usual.
    pub fn on_nobody(self) -> Self {
        Self { target: None, listed: Some(Box::default()), is_miss: true, ..self }
    }

    /// Overrides or adds a parameter.
    pub fn with(mut self, parameter: ParameterId, value: f64) -> Self {
        self.parameters.set(parameter, value);
        self
    }

    /// The ability.
    #[inline]
    pub fn ability(&self) -> AbilityId {
        self.ability
    }

    /// The entity that is aimed at.
    pub fn target(&self) -> Option<Entity> {
        self.target
    }
}

impl From<AbilityId> for Activation {
    #[inline]
    fn from(ability: AbilityId) -> Self {
        Self::of(ability)
    }
}

/// How far an activation has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Progress {
    /// It has committed and is over.
    Done,
    /// Its cast or hold has begun. Nothing has been paid yet.
    Casting(CastId),
    /// It has committed and its channel has begun.
    Channeling(CastId),
    /// It was a toggle that was on, and is now off.
    ToggledOff,
}

/// What an activation did.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub(crate) progress: Progress,
    pub(crate) instances: Scratch<(Entity, InstanceId), 2>,
    pub(crate) cleansed: usize,
}

impl Outcome {
    #[doc(hidden)]
    pub fn holders_mut(&mut self) -> impl Iterator<Item = &mut Entity> {
        self.instances.iter_mut().map(|(holder, _)| holder)
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn done() -> Self {
        Self { progress: Progress::Done, instances: Scratch::new(), cleansed: 0 }
    }

    /// How far it has got.
    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// The cast or channel that it began.
    pub fn cast(&self) -> Option<CastId> {
        match self.progress {
            Progress::Casting(cast) | Progress::Channeling(cast) => Some(cast),
            Progress::Done | Progress::ToggledOff => None,
        }
    }

    /// The instances that it made or joined, with their holders: the source's first, in authored order.
    pub fn instances(&self) -> &[(Entity, InstanceId)] {
        &self.instances
    }

    /// How many instances its effects cleansed.
    pub fn cleansed(&self) -> usize {
        self.cleansed
    }
}
