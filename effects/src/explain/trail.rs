//! What led to what. While anyone is explained it is kept for all, since a chain can pass through others.

use abilium_core::catalog::Occasion;
use abilium_core::{AbilityId, EffectId, Short, StableId};
use abilium_storage::RowMut;

use super::Cause;
use crate::chains::{Incident, Topic};
use crate::transaction::{Note, Transaction};

/// A cause with all that led to it: one past its position in a [`Trails`], or 0 for none.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Trail(u32);

impl Trail {
    pub const NONE: Self = Self(0);
}

/// Causes, each with the trail that led to it.
#[derive(Default)]
pub(crate) struct Trails(Vec<(Cause, Trail)>);

impl Trails {
    pub fn extend(&mut self, trail: Trail, cause: Cause) -> Trail {
        self.0.push((cause, trail));
        Trail(self.0.len() as u32)
    }

    fn get(&self, trail: Trail) -> Option<(Cause, Trail)> {
        self.0.get((trail.0 as usize).wrapping_sub(1)).copied()
    }

    /// The trail without its last cause.
    pub fn before(&self, trail: Trail) -> Trail {
        self.get(trail).map_or(Trail::NONE, |it| it.1)
    }

    /// Nearest first.
    pub fn causes(&self, trail: Trail) -> Vec<Cause> {
        std::iter::successors(self.get(trail), |it| self.get(it.1)).map(|it| it.0).collect()
    }

    /// A copy of a worker's trail.
    #[inline(always)]
    pub fn adopt(&mut self, from: &Self, trail: &mut Trail) {
        if *trail != Trail::NONE {
            std::hint::cold_path();
            *trail = from
                .causes(*trail)
                .into_iter()
                .rfold(Trail::NONE, |trail, it| self.extend(trail, it));
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl<'s> Transaction<'s> {
    /// Whether the host has anyone explained.
    #[inline(always)]
    pub(crate) fn keeps_trails(&self) -> bool {
        self.recorded.explains()
    }

    /// Notes that an effect, a pulse or the host's damage is landing.
    #[inline(always)]
    pub(crate) fn mark_landing(
        &mut self,
        row: RowMut<'s>,
        effect: Short<EffectId>,
        cause: &crate::Cause<'_, 's>,
    ) {
        if self.keeps_trails() {
            self.note_landing(row, effect, cause);
        }
    }

    #[cold]
    fn note_landing(
        &mut self,
        row: RowMut<'s>,
        effect: Short<EffectId>,
        cause: &crate::Cause<'_, 's>,
    ) {
        if self.notes.is_empty()
            && self.reactions.pending.is_empty()
            && self.link.trail == Trail::NONE
        {
            self.reactions.trails.clear();
        }
        let source = self.source_of(cause);
        let landing = match effect.get(self.rules.stamp) {
            Some(effect) if cause.is_pulse => Cause::Pulse(effect, source),
            Some(effect) => Cause::Effect(effect, source),
            None => Cause::Damage(source),
        };
        let before = self.trail_so_far(cause.ability, cause.source_id);
        let trail = self.reactions.trails.extend(before, landing);
        // Not through `note`: there is nothing to settle.
        self.notes.push((row, Note::Landing(effect, trail)));
    }

    /// Makes what was landing when there were so many notes the last again, after others have
    /// landed in the midst of it.
    pub(crate) fn resume_landing(&mut self, row: RowMut<'s>, notes: usize) {
        let before = if self.keeps_trails() { &self.notes[..notes] } else { &[] };
        let landing = before.iter().rfind(|it| it.0 == row && matches!(it.1, Note::Landing(..)));
        self.notes.extend(landing.copied());
    }

    /// The trail of the reaction that is running, or else one that starts with the ability.
    #[cold]
    pub(crate) fn trail_so_far(&mut self, ability: Short<AbilityId>, source: StableId) -> Trail {
        match ability.get(self.rules.stamp).filter(|_| self.link.trail == Trail::NONE) {
            Some(ability) => self
                .reactions
                .trails
                .extend(Trail::NONE, Cause::Ability(ability, self.population.entity(source))),
            None => self.link.trail,
        }
    }

    /// The trail of the last thing that landed on an entity in this transaction, or of the last of one effect.
    #[cold]
    pub(crate) fn trail_of_landing(
        &self,
        entity: StableId,
        wanted: Option<Short<EffectId>>,
    ) -> Trail {
        let landing = self.notes.iter().rev().find_map(|note| match *note {
            (row, Note::Landing(effect, trail))
                if row.id() == entity && wanted.is_none_or(|it| it == effect) =>
            {
                Some(trail)
            }
            _ => None,
        });
        landing.unwrap_or(self.link.trail)
    }

    /// What led to an incident of this entity's.
    #[cold]
    pub(crate) fn trail_to(&mut self, holder: StableId, incident: &Incident) -> Trail {
        let is_dealer = matches!(
            incident.on,
            Occasion::DealtDamage | Occasion::DealtHealing | Occasion::Killed
        );
        let recipient = if is_dealer { incident.other } else { holder };
        let cause = match incident.deed.topic {
            Topic::Blow(effect, _) => return self.trail_of_landing(recipient, Some(effect)),
            Topic::Arrival(effect) => {
                return self.trail_of_landing(recipient, Some(Short::of(effect)));
            }
            Topic::Attribute(_) => return self.trail_of_landing(recipient, None),
            Topic::Ability(ability) => Cause::Ability(ability, self.population.entity(holder)),
            Topic::Signal(tag, _) => Cause::Signal(tag),
        };
        self.reactions.trails.extend(self.link.trail, cause)
    }
}
