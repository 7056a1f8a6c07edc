//! Instances of persistent effects.

use abilium_core::catalog::Persistent;
use abilium_core::{AbilityId, EffectId, Short, StableId, Time};
use abilium_effects::context::Words;
use abilium_effects::stack_for;
use abilium_storage::field::LAST_INSTANCE;
use abilium_storage::{Flags, FragmentSet};

use super::{Job, LEFT_OUT, Outcome, UNKNOWN};
use crate::snapshot::record::{Instance, Party};
use crate::snapshot::{Fault, Remedy, SnapshotPart};

const CHANGED: (SnapshotPart, Fault) = (SnapshotPart::Effects, Fault::Changed);

impl Job<'_, '_> {
    pub(super) fn instances(&mut self) -> Outcome {
        let rules = self.rules;
        for (position, saved) in self.record.instances.iter().enumerate() {
            self.count_from(FragmentSet::EFFECTS, LAST_INSTANCE, |it| {
                it.instances[position].wrapping_sub(1)
            });
            let Some(id) = self.find::<EffectId>(SnapshotPart::Effects, saved.effect)? else {
                continue;
            };
            let Some(effect) = rules[id].persistent() else {
                self.discard(CHANGED, saved.effect, "it is no longer a persistent effect")?;
                continue;
            };
            if self.row.is(Flags::DEAD) && !effect.survives_death {
                self.drop_from_the_dead(self.names.text(saved.effect))?;
            } else if let Some((fault, reason)) = self.obstacle(effect, saved) {
                self.discard((SnapshotPart::Effects, fault), saved.effect, reason)?;
            } else {
                self.instance(effect, saved)?;
            }
        }
        Ok(())
    }

    /// Why the instance cannot be there at all.
    fn obstacle(&self, effect: &Persistent, saved: &Instance) -> Option<(Fault, &'static str)> {
        let (row, source) = (*self.row, self.source(saved.source));
        let joined = stack_for(row, effect, source);
        let would_join =
            joined.is_some_and(|(_, rule)| !rule.by_source || source != StableId::NOBODY);
        Some(if !row.carries(self.rules.effect(effect.id).needs) {
            (Fault::MissingFragment, LEFT_OUT)
        } else if effect.duration.is_some() != saved.expires.is_some()
            && !(effect.can_be_timed && saved.expires.is_some())
        {
            (Fault::Changed, "it has gained or lost its duration")
        } else if effect.period.is_some() != saved.pulse.is_some() {
            (Fault::Changed, "it has gained or lost its period")
        } else if effect.absorb.is_some() != saved.shield.is_some() {
            (Fault::Changed, "it has gained or lost its shield")
        } else if would_join {
            (Fault::Duplicate, "it stacks, but has two instances")
        } else {
            return None;
        })
    }

    /// A source or an owner, who may be gone.
    pub(super) fn source(&self, party: Party) -> StableId {
        match party {
            Party::Itself => self.row.id(),
            Party::Id(id) => self.kept(id).unwrap_or(StableId::NOBODY),
            Party::Key(key) => {
                self.bound_entity(key).flatten().map_or(StableId::NOBODY, |it| it.id())
            }
            Party::Nobody | Party::Gone => StableId::NOBODY,
        }
    }

    fn instance(&mut self, effect: &Persistent, saved: &Instance) -> Outcome {
        let (row, clock, adjusted) = (self.row, effect.clock, self.findings.adjustments.len());
        let mut words = Words::new();
        let parameters = match self.context(effect, saved, &mut words)? {
            Ok(parameters) => parameters,
            Err(reason) => {
                self.findings.adjustments.truncate(adjusted);
                return self.discard(CHANGED, saved.effect, reason);
            }
        };
        self.compare_tags(effect, saved)?;
        self.compare_clocks((SnapshotPart::Effects, saved.effect), saved.clock, clock)?;
        let mut instance = abilium_storage::Instance {
            is_reaction: saved.is_reaction,
            expires: self.due(clock, saved.expires),
            next_pulse: self.due(clock, saved.pulse.map(|pulse| pulse.next)),
            period: saved.pulse.map_or(Time::FOREVER, |pulse| clock.whole(pulse.period)),
            source: self.source(saved.source),
            effect: Short::of(effect.id),
            periods: saved.pulse.map_or(0, |pulse| pulse.completed),
            stacks: self.stacks(effect, saved)?,
            ability: self.ability(saved)?,
            parameters,
            has_origin: saved.origin.is_some(),
        };
        let mut with_stacks = Vec::new();
        if effect.has_separate_stacks() == saved.separate_stacks.is_empty() {
            self.reset(saved, "it has gained or lost `expiry = \"each\"`")?;
        }
        if effect.has_separate_stacks() {
            with_stacks.extend(&words);
            match self.separate_stacks((effect, saved), instance.stacks.into(), &mut with_stacks)? {
                Ok(first_end) => instance.expires = first_end,
                Err(reason) => return self.discard(CHANGED, saved.effect, reason),
            }
        }
        let words = if with_stacks.is_empty() { &words[..] } else { &with_stacks };
        if self.tx.attempt(|tx| tx.add_instance(row, effect, &instance, words)).is_err() {
            self.findings.adjustments.truncate(adjusted);
            let reason = "there is no `room` for it, or for its tags, abilities or modifiers";
            self.discard((SnapshotPart::Effects, Fault::OverCapacity), saved.effect, reason)?;
        }
        Ok(())
    }

    pub(super) fn reset(&mut self, saved: &Instance, reason: &'static str) -> Outcome {
        self.misfit(CHANGED, self.names.text(saved.effect), Remedy::Reset, reason)
    }

    fn compare_tags(&mut self, effect: &Persistent, saved: &Instance) -> Outcome {
        let saved_tags = || saved.tags.iter().map(|name| self.names.find(*name));
        let are_same = saved_tags()
            .all(|tag| tag.is_some_and(|it| effect.grant_tags.contains(&it)))
            && effect.grant_tags.iter().all(|tag| saved_tags().any(|it| it == Some(*tag)));
        if are_same { Ok(()) } else { self.reset(saved, "it grants other tags now") }
    }

    fn stacks(&mut self, effect: &Persistent, saved: &Instance) -> Outcome<u16> {
        let most = effect.most_stacks();
        if saved.stacks > most.into() {
            self.reset(saved, "it has more stacks than it can have now")?;
        }
        Ok(most.min(saved.stacks as u16))
    }

    fn ability(&mut self, saved: &Instance) -> Outcome<Short<AbilityId>> {
        let Some(name) = saved.ability else { return Ok(Short::NONE) };
        let found = self.names.find::<AbilityId>(name);
        if found.is_none() {
            let cause = (SnapshotPart::Effects, Fault::Unknown);
            self.misfit(cause, self.names.text(name), Remedy::Reset, UNKNOWN)?;
        }
        Ok(found.into())
    }
}
