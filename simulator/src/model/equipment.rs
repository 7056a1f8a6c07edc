//! Abilities that instances lend, and toggles.

use abilium::Code;

use super::Model;
use super::entity::Grant;
use crate::content::names;
use crate::operation::Name;

impl Model<'_> {
    /// Finds an ability a slot. One that only keeps timers gives way, the soonest first.
    pub(super) fn keep_slot(&mut self, name: Name, ability: usize) -> Result<&mut Grant, Code> {
        let moment = self.moment;
        let entity = self.change(name);
        if entity.grants.len() == 16 + entity.pack.extra_room
            && !entity.grants.contains_key(&ability)
        {
            let spare =
                entity.grants.iter().filter(|(held, it)| !it.is_direct && !entity.reserves(**held));
            let soonest = spare.min_by_key(|(held, it)| {
                let now = entity.time(entity.pack.abilities[**held].clock, moment);
                (
                    it.returns.iter().fold(it.ready.max(now), |last, it| last.max(*it)) - now,
                    names::ability(**held),
                )
            });
            let soonest = *soonest.ok_or(Code::GrantCapacity)?.0;
            entity.grants.remove(&soonest);
        }
        Ok(entity.grants.entry(ability).or_default())
    }

    /// Turns a toggle off, and returns whether it was on.
    pub(super) fn turn_off(&mut self, name: Name, toggle: usize) -> bool {
        let pack = self.pack;
        self.get(name).is_in_stance(name, toggle)
            && self.remove_instances(name, |it, _| it.is_stance(pack, name, toggle)) > 0
    }

    /// Returns whether any toggle was on that has been lost.
    pub(super) fn end_lost_stances(&mut self) -> bool {
        let (mut any, mut position) = (false, 0);
        while let Some(&(name, ability)) = self.progress.regranted.get(position) {
            position += 1;
            any |= !self.get(name).is_granted(ability) && self.turn_off(name, ability);
        }
        any
    }
}
