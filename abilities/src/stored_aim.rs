//! What a cast keeps of its activation, apart from its target.

use abilium_core::{AbilityId, Id, ParameterId, Position, StableId, Time, limits};
use abilium_effects::context::{position_from, position_words};
use abilium_effects::{Rules, Transaction};
use abilium_storage::{Access, Row, SpillKey};
use smallvec::SmallVec;

use crate::activation::Activation;
use crate::parameters::ParameterList;

/// It lies in the spill.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredAim {
    pub point: Option<Position>,
    /// In the order of their ids; no more than [`limits::PARAMETERS`].
    pub parameters: SmallVec<[(ParameterId, f64); 8]>,
    /// No more than [`limits::RECIPIENTS`].
    pub listed: Option<SmallVec<[StableId; 16]>>,
    /// The least time of a hold that has yet to be released.
    pub unreleased: Option<Time>,
}

impl StoredAim {
    const HAS_POINT: u64 = 1 << 16;
    const HAS_LIST: u64 = 1 << 17;
    const IS_UNRELEASED: u64 = 1 << 18;

    /// A header with the count of parameters, then the point, the hold, the parameters and the list. Empty if
    /// there is nothing to keep.
    pub fn to_words(&self) -> SmallVec<[u64; 32]> {
        let header = self.parameters.len() as u64
            | self.point.map_or(0, |_| Self::HAS_POINT)
            | self.listed.as_ref().map_or(0, |_| Self::HAS_LIST)
            | self.unreleased.map_or(0, |_| Self::IS_UNRELEASED);
        let mut words = SmallVec::new();
        if header != 0 {
            words.push(header);
            words.extend(self.point.into_iter().flat_map(position_words));
            words.extend(self.unreleased.map(|least| least.ticks() as u64));
            words.extend(
                self.parameters
                    .iter()
                    .flat_map(|(name, value)| [name.index() as u64, value.to_bits()]),
            );
            words.extend(self.listed.iter().flatten().map(|id| id.to_bits()));
        }
        words
    }

    /// That of a running cast or channel, with no parameters and an empty list. This allocates nothing.
    pub fn outline(row: Row<'_>) -> Self {
        Self::read_outline(&mut row.segment(SpillKey::Cast).iter()).0
    }

    /// Also gives how many parameters follow.
    fn read_outline(words: &mut impl Iterator<Item = u64>) -> (Self, u16) {
        let mut next = || words.next().unwrap_or_default();
        let header = next();
        let point = (header & Self::HAS_POINT != 0).then(|| position_from([next(), next()]));
        let unreleased =
            (header & Self::IS_UNRELEASED != 0).then(|| Time::from_ticks(next() as i64));
        let listed = (header & Self::HAS_LIST != 0).then(SmallVec::new);
        (Self { point, parameters: SmallVec::new(), listed, unreleased }, header as u16)
    }

    /// That of the entity's running cast or channel.
    pub fn of(rules: &Rules, row: Row<'_>) -> Self {
        if row.cast().is_none_or(|cast| cast.context_words == 0) {
            return Self::default();
        }
        let mut words = row.segment(SpillKey::Cast).iter();
        let (mut aim, parameters) = Self::read_outline(&mut words);
        let mut next = || words.next().unwrap_or_default();
        aim.parameters
            .extend((0..parameters).map(|_| (rules.id(next() as u16), f64::from_bits(next()))));
        aim.listed = aim.listed.map(|_| words.map(StableId::from_bits).collect());
        aim
    }

    pub(crate) fn set_parameter(&mut self, name: ParameterId, value: f64) {
        let mut all: ParameterList = self.parameters.iter().copied().collect();
        all.set(name, value);
        self.parameters = all.0[..].into();
    }

    pub(crate) fn keeping(activation: &Activation, store: Access<'_>) -> Self {
        let listed = activation.listed.as_ref().map(|handles| {
            let mut ids = SmallVec::new();
            for id in handles.iter().filter_map(|entity| Some(store.get(*entity)?.id())) {
                if ids.len() < limits::RECIPIENTS && !ids.contains(&id) {
                    ids.push(id);
                }
            }
            ids
        });
        Self {
            point: activation.point,
            parameters: activation.parameters.0[..].into(),
            listed,
            unreleased: None,
        }
    }

    /// The activation again, with no target, and without those listed who have gone.
    pub(crate) fn activation(
        &self,
        tx: &Transaction<'_>,
        (ability, has_target): (AbilityId, bool),
    ) -> Activation {
        // If it needs a target, only a miss can have begun with no more than an empty list.
        let is_miss = !has_target && self.listed.as_ref().is_some_and(|it| it.is_empty());
        let handles =
            |ids: &SmallVec<_>| ids.iter().filter_map(|id| tx.population.entity(*id)).collect();
        let (listed, parameters) =
            (self.listed.as_ref().map(handles), self.parameters.iter().copied().collect());
        Activation { ability, target: None, point: self.point, listed, is_miss, parameters }
    }
}
