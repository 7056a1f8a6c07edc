//! The running cast or channel, and its targets.

use abilium_abilities::{StoredAim, grants};
use abilium_core::catalog::Ability;
use abilium_core::{AbilityId, Id, StableId, Time};
use abilium_effects::tags;
use abilium_storage::{Flags, RowMut};
use bytemuck::Zeroable;
use smallvec::SmallVec;

use super::{Job, Links, Outcome};
use crate::snapshot::capture::authored_times;
use crate::snapshot::record::{Cast, Party};
use crate::snapshot::{Fault, Name, RestoreError, SnapshotPart};

/// An id that the runtime's counter never reaches, so the cast fails as it would have.
const GONE: StableId = StableId::from_bits(u64::MAX - 1);

impl<'s> Job<'_, 's> {
    pub(super) fn cast(&mut self, saved: &Cast) -> Outcome {
        let Some(id) = self.find::<AbilityId>(SnapshotPart::Cast, saved.ability)? else {
            return Ok(());
        };
        if let Some((fault, reason)) = self.hindrance(&self.rules[id], saved) {
            return self.discard((SnapshotPart::Cast, fault), saved.ability, reason);
        }
        let (row, now) = (self.row, self.tx.now);
        let cast = abilium_storage::Cast {
            started: now + saved.started,
            ends: now + saved.ends,
            next_pulse: saved.channel.map_or(Time::FOREVER, |pulse| now + pulse.next),
            period: saved.channel.map_or(Time::ZERO, |pulse| pulse.period),
            target: self.target(saved.target)?,
            pulses: saved.channel.map_or(0, |pulse| pulse.completed),
            ability: id.index() as u16,
            ..Zeroable::zeroed()
        };
        let listed = saved.listed.as_deref().map(|parties| self.listed(parties)).transpose()?;
        let parameters = self.parameters(&saved.parameters);
        let aim =
            StoredAim { point: saved.point, parameters, listed, unreleased: saved.unreleased };
        self.tx.write.begin_cast(row, cast, &aim.to_words());
        self.tx.write.flag(row, Flags::OWES_CHANNEL, saved.owes_pulses);
        Ok(())
    }

    /// Why the cast cannot go on.
    fn hindrance(&self, ability: &Ability, saved: &Cast) -> Option<(Fault, &'static str)> {
        let (rules, row) = (self.rules, *self.row);
        Some(if ability.save_version != saved.save_version {
            (Fault::Changed, "its `save_version` has changed")
        } else if authored_times(ability) != saved.authored
            || saved.unreleased.is_some() && ability.hold.is_none()
        {
            (Fault::Changed, "its cast time, channel duration or channel period has changed")
        } else if grants::granted_slot(rules, row, ability.id).is_none() {
            (Fault::NotGranted, "the entity does not have the ability")
        } else if row.is(Flags::DEAD) {
            (Fault::Inconsistent, "the entity is dead")
        } else if tags::first_held(rules, row, &ability.interrupted_by).is_some() {
            (Fault::Changed, "the entity holds a tag that interrupts it")
        } else {
            return None;
        })
    }

    fn listed(&self, parties: &[Party]) -> Outcome<SmallVec<[StableId; 16]>> {
        let mut ids = SmallVec::new();
        for party in parties {
            let id = self.target(*party)?;
            if id != GONE && id != StableId::NOBODY && !ids.contains(&id) {
                ids.push(id);
            }
        }
        Ok(ids)
    }

    fn target(&self, party: Party) -> Outcome<StableId> {
        match party {
            Party::Nobody => Ok(StableId::NOBODY),
            Party::Itself => Ok(self.row.id()),
            Party::Gone => Ok(GONE),
            Party::Key(key) => self.bound(key),
            Party::Id(id) => self.kept(id).ok_or_else(|| {
                RestoreError::new(
                    SnapshotPart::Cast,
                    Fault::UnboundTarget,
                    "",
                    "a target has no key",
                )
            }),
        }
    }

    /// `None` if nothing is bound to the key, and `Some(None)` if that is stale.
    pub(super) fn bound_entity(&self, key: Name) -> Option<Option<RowMut<'s>>> {
        let bindings = if let Links::Keys(bindings) = self.options.links { bindings } else { &[] };
        let (_, entity) = bindings.iter().rfind(|(bound, _)| bound == self.names.text(key))?;
        Some(self.tx.store().and_then(|store| store.get(*entity)))
    }

    fn bound(&self, key: Name) -> Outcome<StableId> {
        let refuse = |fault, reason| {
            Err(RestoreError::new(SnapshotPart::Cast, fault, self.names.text(key), reason))
        };
        let Some(bound) = self.bound_entity(key) else {
            return refuse(Fault::UnboundTarget, "no entity is bound to the target's key");
        };
        match bound {
            None => refuse(Fault::StaleTarget, "the entity bound to the target's key is stale"),
            Some(row) if row == self.row => {
                refuse(Fault::SelfTarget, "the target was another entity than the caster")
            }
            Some(row) => Ok(row.id()),
        }
    }
}
