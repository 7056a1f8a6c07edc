//! An activation with its handles looked up, and what a cast keeps of it.

use abilium_core::{Code, Id, ParameterId, Position, Refusal, StableId, Subject, limits};
use abilium_effects::context::{position_from, position_words};
use abilium_effects::{Parameters, Rules};
use abilium_storage::{Access, Row, SpillKey};
use hecs::Entity;
use smallvec::SmallVec;

use crate::activation::Activation;
use crate::program::{AbilityProgram, AbilityPrograms};

/// Whom an activation names as its target.
#[derive(Clone, Copy)]
pub(crate) enum Target<R> {
    None,
    Gone,
    Found(R),
}

impl<R> Target<R> {
    #[inline(always)]
    pub fn found(&self) -> Option<&R> {
        if let Self::Found(row) = self { Some(row) } else { None }
    }

    #[inline(always)]
    pub fn map<'a, T>(&'a self, to: impl FnOnce(&'a R) -> T) -> Target<T> {
        match self {
            Self::None => Target::None,
            Self::Gone => Target::Gone,
            Self::Found(row) => Target::Found(to(row)),
        }
    }
}

/// The recipients that the host chose.
#[derive(Clone, Copy)]
pub(crate) enum Listed<'a> {
    None,
    Handles(&'a [Entity]),
    Ids(&'a [StableId]),
}

/// Who uses which ability on whom.
#[derive(Clone, Copy)]
pub(crate) struct Aim<'a> {
    pub ability: &'a AbilityProgram,
    pub source: Row<'a>,
    pub target: Target<Row<'a>>,
    pub point: Option<Position>,
    pub listed: Listed<'a>,
    /// Those given, without the ability's defaults.
    pub overrides: &'a Parameters,
}

/// Looks up an activation's ability, source and target. Refuses a stale source, and whatever in the
/// activation is not valid in itself.
#[inline(always)]
pub(crate) fn parties<'p, R>(
    programs: &'p AbilityPrograms,
    source: Entity,
    activation: &Activation,
    find: impl Fn(Entity) -> Option<R>,
) -> Result<(&'p AbilityProgram, R, Target<R>), Refusal> {
    // The target first: it is the likelier to miss the cache, so its loads should start soonest.
    let target = activation.target.map(&find);
    let source =
        find(source).ok_or_else(|| Refusal::from(Code::InvalidEntity).of(Subject::Source))?;
    let ability = programs.get(activation.ability).ok_or(Code::ForeignId)?;
    if activation.point.is_some_and(|point| !point.is_finite()) {
        return Err(Code::NotFinite.into());
    }
    let target = match target {
        Some(row) if ability.takes_target => row.map_or(Target::Gone, Target::Found),
        None if ability.needs_target => {
            let first = activation.listed.iter().flatten().find_map(|entity| find(*entity));
            first.map_or(Target::None, Target::Found)
        }
        _ => Target::None,
    };
    Ok((ability, source, target))
}

impl<'a> Aim<'a> {
    #[inline(always)]
    pub fn new(
        rules: &Rules,
        activation: &'a Activation,
        (ability, source, target): (&'a AbilityProgram, Row<'a>, Target<Row<'a>>),
    ) -> Result<Self, Refusal> {
        let (point, overrides) = (activation.point, activation.parameters.checked(rules)?);
        let listed = activation.listed.as_deref().map_or(Listed::None, Listed::Handles);
        Ok(Self { ability, source, target, point, listed, overrides })
    }

    /// The target, once the gates have passed it.
    #[inline(always)]
    pub(crate) fn target(&self) -> Option<Row<'a>> {
        self.target.found().copied()
    }

    /// Where an area lies: around the target, the point, or else the source.
    #[inline(always)]
    pub(crate) fn centre(&self) -> Position {
        self.target().map(Row::position).or(self.point).unwrap_or_else(|| self.source.position())
    }

    /// What a cast has to remember of this, apart from its target.
    pub(crate) fn to_stored(self, rows: Access<'_>) -> StoredAim {
        let listed = match self.listed {
            Listed::None => None,
            Listed::Ids(ids) => Some(ids.into()),
            Listed::Handles(handles) => {
                let mut ids = SmallVec::new();
                for id in handles.iter().filter_map(|entity| Some(rows.get(*entity)?.id())) {
                    if ids.len() < limits::RECIPIENTS && !ids.contains(&id) {
                        ids.push(id);
                    }
                }
                Some(ids)
            }
        };
        StoredAim { point: self.point, parameters: self.overrides.into(), listed }
    }
}

/// What a running cast or channel keeps in the spill.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredAim {
    pub point: Option<Position>,
    /// In the order of their ids; no more than [`limits::PARAMETERS`].
    pub parameters: SmallVec<[(ParameterId, f64); 8]>,
    /// No more than [`limits::RECIPIENTS`].
    pub listed: Option<SmallVec<[StableId; 16]>>,
}

impl StoredAim {
    const HAS_POINT: u64 = 1 << 16;
    const HAS_LIST: u64 = 1 << 17;

    /// A header with the count of parameters, then the point, the parameters and the list. Empty if
    /// there is nothing to keep.
    pub fn to_words(&self) -> SmallVec<[u64; 32]> {
        let header = self.parameters.len() as u64
            | self.point.map_or(0, |_| Self::HAS_POINT)
            | self.listed.as_ref().map_or(0, |_| Self::HAS_LIST);
        let mut words = SmallVec::new();
        if header != 0 {
            words.push(header);
            words.extend(self.point.into_iter().flat_map(position_words));
            words.extend(
                self.parameters
                    .iter()
                    .flat_map(|(name, value)| [name.index() as u64, value.to_bits()]),
            );
            words.extend(self.listed.iter().flatten().map(|id| id.to_bits()));
        }
        words
    }

    /// That of the entity's running cast or channel.
    pub fn of(rules: &Rules, row: Row<'_>) -> Self {
        if row.cast().is_none_or(|cast| cast.context_words == 0) {
            return Self::default();
        }
        let mut words = row.segment(SpillKey::Cast).iter();
        let mut next = || words.next().unwrap_or_default();
        let header = next();
        let point = (header & Self::HAS_POINT != 0).then(|| position_from([next(), next()]));
        let parameters =
            (0..header as u16).map(|_| (rules.id(next() as u16), f64::from_bits(next()))).collect();
        let listed =
            (header & Self::HAS_LIST != 0).then(|| words.map(StableId::from_bits).collect());
        Self { point, parameters, listed }
    }

    pub(crate) fn aim<'a>(
        &'a self,
        ability: &'a AbilityProgram,
        source: Row<'a>,
        target: Target<Row<'a>>,
    ) -> Aim<'a> {
        let listed = self.listed.as_deref().map_or(Listed::None, Listed::Ids);
        Aim { ability, source, target, point: self.point, listed, overrides: &self.parameters }
    }
}
