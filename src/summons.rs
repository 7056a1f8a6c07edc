//! Spawning what committed transactions have summoned.

use std::collections::VecDeque;

use abilium_core::{Code, EventKind, Happening, Refusal, StableId, limits};
use abilium_effects::Summoning;
use abilium_persistence::live::Owner;
use abilium_storage::Population;
use hecs::World;
use rustc_hash::FxHashMap;

use crate::{Runtime, Spawn};

impl Runtime {
    #[inline]
    pub(crate) fn spawn_summons(&mut self, world: &mut World) -> &Population {
        if self.workspace.has_summonings() {
            let asked: Vec<Summoning> = self.workspace.take_summonings().collect();
            // Each summon's reactions are a chain of their own, so without a sum the limits would multiply.
            let mut reactions = FxHashMap::default();
            for first in asked {
                let sum = reactions.entry(first.asker).or_default();
                let since = self.workspace.deep_reactions() - *sum;
                self.spawn_chain(world, first, since);
                *sum = self.workspace.deep_reactions() - since;
            }
        }
        &self.population
    }

    /// Spawns one application's summons, and all that their coming and going summons in turn.
    /// The deep reactions beyond the count of `since` are held against them.
    fn spawn_chain(&mut self, world: &mut World, first: Summoning, since: u64) {
        let (mut waiting, mut length) = (VecDeque::from([(first, 0)]), 0);
        while let Some((it, depth)) = waiting.pop_front() {
            length += if depth > 0 { u32::from(it.count) } else { 0 };
            let spawned = if depth > limits::CHAIN_DEPTH || length > limits::CHAIN_LENGTH {
                Err(Refusal::from(Code::ChainLimit)
                    .because("summons summon too many others as they come or go"))
            } else {
                self.spawn_each(world, &it, since)
            };
            if let Err(refusal) = spawned {
                self.announce(EventKind::ReactionRefused, it.asker, || {
                    Happening::reaction_refused(it.effect, refusal)
                });
                self.release();
            }
            self.end_surplus(world, &it);
            waiting.extend(self.workspace.take_summonings().map(|next| (next, depth + 1)));
        }
    }

    fn spawn_each(&mut self, world: &mut World, it: &Summoning, since: u64) -> Result<(), Refusal> {
        let wanted = self.population.families.descendants(it.founder) + usize::from(it.count);
        if it.founder != StableId::NOBODY && wanted > limits::DESCENDANTS {
            let refusal =
                Refusal::from(Code::ChainLimit).because("too many summons of summons are alive");
            return Err(refusal.comparing(wanted as f64, limits::DESCENDANTS as f64));
        }
        let spawn =
            Spawn::of(it.template).at(it.position).team(it.team).region(it.region).mode(it.mode);
        (0..it.count).try_for_each(|_| {
            if self.workspace.deep_reactions() - since > limits::CHAIN_LENGTH.into() {
                return Err(Refusal::from(Code::ChainLimit)
                    .because("summons set off too many reactions as they come or go"));
            }
            self.spawn_for(world, spawn, Some(it)).map(drop)
        })
    }

    /// Ends the oldest of those beyond `max`.
    fn end_surplus(&mut self, world: &mut World, it: &Summoning) {
        let Some(max) = it.max.filter(|_| it.owner != StableId::NOBODY) else { return };
        let living = |runtime: &Self| runtime.population.families.living(it.owner, it.template);
        for _ in usize::from(max)..living(self).0 {
            // One's death may have taken others with it.
            let oldest =
                Some(living(self)).filter(|(count, _)| *count > max.into()).and_then(|it| it.1);
            let Some(entity) = oldest.and_then(|id| self.population.entity(id)) else { return };
            let _: Result<(), Refusal> =
                self.change(&mut self.population.store(world), entity, |tx, row| {
                    tx.end_summon(row);
                    tx.reschedule(row);
                    Ok(())
                });
        }
    }
}
