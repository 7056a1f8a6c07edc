//! What a cast keeps of its activation, apart from its target.

use abilium_core::{AbilityId, Id, ParameterId, Position, StableId, limits};
use abilium_effects::context::{position_from, position_words};
use abilium_effects::{Rules, Transaction};
use abilium_storage::{Access, Row, SpillKey};
use smallvec::SmallVec;

use crate::activation::Activation;

/// It lies in the spill.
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

    /// The point of a running cast or channel, and whether it has a list. This allocates nothing.
    pub fn outline(row: Row<'_>) -> (Option<Position>, bool) {
        let words = row.segment(SpillKey::Cast);
        let has = |part| !words.is_empty() && words.get(0) & part != 0;
        (
            has(Self::HAS_POINT).then(|| position_from([words.get(1), words.get(2)])),
            has(Self::HAS_LIST),
        )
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
        Self { point: activation.point, parameters: activation.parameters.0[..].into(), listed }
    }

    /// The activation again, with no target, and without those listed who have gone.
    pub(crate) fn activation(&self, tx: &Transaction<'_>, ability: AbilityId) -> Activation {
        let handles =
            |ids: &SmallVec<_>| ids.iter().filter_map(|id| tx.population.entity(*id)).collect();
        let (listed, parameters) =
            (self.listed.as_ref().map(handles), self.parameters.iter().copied().collect());
        Activation { ability, target: None, point: self.point, listed, parameters }
    }
}
