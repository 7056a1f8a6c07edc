//! Checks on the fragments and the indexes that need no catalog.

use abilium_core::Time;
use abilium_core::catalog::Room;

use crate::binding::row::Row;
use crate::binding::rows::SharedRows;
use crate::layout::anchor::Anchor;
use crate::layout::field::{
    CAST_ABILITY, CAST_SERIAL, GRANT, INSTANCE_DUE, LAST_CAST, LAST_INSTANCE, LOOSE_COUNT,
    LOOSE_TAG, MODIFIED, PLACE, SERIAL,
};
use crate::layout::fragments::{Flags, FragmentSet};
use crate::population::Population;
use crate::state::spill::SpillKey;

/// What is wrong, as a clause.
pub type Flaw = String;

/// Reports `flaw` unless the condition holds.
pub fn ensure(holds: bool, flaw: &str) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw.to_owned()) }
}

fn are_distinct<T: Ord>(count: usize, at: impl Fn(usize) -> T) -> bool {
    let mut items: Vec<T> = (0..count).map(at).collect();
    items.sort_unstable();
    items.windows(2).all(|pair| pair[0] != pair[1])
}

impl Row<'_> {
    /// Checks that the fragments agree with each other. `states` is how many typed states it has.
    pub fn audit(self, room: Room, states: usize) -> Result<(), Flaw> {
        self.audit_counts(room)?;
        self.audit_slots()?;
        self.audit_instances()?;
        self.audit_cast()?;
        self.audit_contexts()?;
        self.audit_spill(states)
    }

    fn audit_counts(self, room: Room) -> Result<(), Flaw> {
        let (effects, abilities) = (FragmentSet::EFFECTS, FragmentSet::ABILITIES);
        let counts = [
            ("instances", self.slots().len(), room.instances, effects),
            ("loose tags", self.loose_tags().len(), room.tags, FragmentSet::TAGS),
            ("grants", self.grant_count(), room.abilities, abilities),
            ("groups", self.groups().len(), room.groups, abilities),
            ("modified attributes", self.modified_count(), room.modified, effects),
        ];
        for (what, count, capacity, fragment) in counts {
            let room = if self.carries(fragment) { capacity } else { 0 };
            if count > room {
                return Err(format!("it counts {count} {what}, with room for {room}"));
            }
        }
        Ok(())
    }

    fn audit_slots(self) -> Result<(), Flaw> {
        let tags = self.loose_tags().len();
        ensure(
            are_distinct(tags, |slot| self.get(LOOSE_TAG.at(slot))),
            "a loose tag has two slots",
        )?;
        let is_held = |slot| self.get(LOOSE_COUNT.at(slot)) > 0;
        ensure((0..tags).all(is_held), "a loose tag has a slot and a count of zero")?;

        let (grants, modified) = (self.grant_count(), self.modified_count());
        ensure(are_distinct(grants, |slot| self.get(GRANT.at(slot))), "an ability has two slots")?;
        let attribute = |slot| self.get(MODIFIED.at(slot)).0;
        ensure(are_distinct(modified, attribute), "a modified attribute has two slots")?;
        let is_flagged = self.is(Flags::MODIFIED);
        ensure(is_flagged == (modified > 0), "the modified flag disagrees with the table")?;

        let group = |slot| self.groups().nth(slot).map(|(group, _)| group);
        ensure(are_distinct(self.groups().len(), group), "a cooldown group has two slots")
    }

    fn audit_instances(self) -> Result<(), Flaw> {
        let count = self.slot_count();
        let age = |slot| self.get(LAST_INSTANCE).wrapping_sub(self.get(SERIAL.at(slot)));
        let by_age = (1..count).all(|slot| age(slot - 1) > age(slot));
        ensure(by_age, "the instances' ids are not in age order")?;
        self.slots().try_for_each(|slot| {
            let instance = self.instance(slot);
            ensure(
                self.get(INSTANCE_DUE.at(slot)) == instance.next_pulse.min(instance.expires),
                "an instance's due time is neither its next pulse nor its expiry",
            )?;
            ensure(instance.period > Time::ZERO, "an instance's period is not positive")
        })
    }

    fn audit_cast(self) -> Result<(), Flaw> {
        let (cast, serial) = (self.cast(), self.get(CAST_SERIAL));
        let reported = (serial != 0).then(|| (serial, self.get(CAST_ABILITY)));
        let running = cast.map(|cast| (cast.serial, cast.ability));
        ensure(reported == running, "a despawn would report another cast than the one running")?;
        let Some(cast) = cast else {
            return ensure(!self.is(Flags::OWES_CHANNEL), "it owes pulses without a channel");
        };
        let words = self.segment(SpillKey::Cast).len();
        ensure(words == cast.context_words.into(), "its cast's aim has the wrong size")?;
        ensure(cast.serial == self.get(LAST_CAST), "the running cast is not the last one begun")
    }

    fn audit_spill(self, states: usize) -> Result<(), Flaw> {
        let owners =
            (0..states as u16).map(SpillKey::State).chain(self.cast().map(|_| SpillKey::Cast));
        let owners = owners.chain(self.is(Flags::VARYING_CHARGES).then_some(SpillKey::Charges));
        let owners = owners.chain(self.is(Flags::SUMMONED).then_some(SpillKey::Bond));
        let lengths = owners.map(|key| self.segment(key).len());
        let owned: usize = lengths.map(|len| len + usize::from(len > 0)).sum();
        ensure(self.spilled_words() == owned, "spilled context has no owner")
    }
}

impl Population {
    /// Checks that both indexes, and the report of a despawn, know this entity as it is.
    pub fn audit_row(&self, rows: SharedRows<'_>, row: Row<'_>) -> Result<(), Flaw> {
        let (entity, id) = (row.entity(), row.id());
        let is_reported = rows.world.get::<&Anchor>(entity).is_ok_and(|anchor| anchor.id == id);
        ensure(is_reported, "a despawn would report another entity")?;
        ensure(self.entity(id) == Some(entity), "the id index does not lead to it")?;
        let is_heard = row.is(Flags::HEARS_PULSES) == self.pulse_hearers().contains(&id)
            || self.is_unreviewed(id);
        let is_read = !row.is(Flags::READS_SOURCE) || self.may_have_source_readers();
        ensure(is_heard && is_read, "timed work does not know of its flags")?;
        ensure(self.holders.knows(row), "its sources do not know that it holds their effects")?;
        ensure(self.families.knows(row), "its owner does not know it as it is")?;
        ensure(self.index.holds(entity, id, row.get(PLACE)), "the spatial index has it elsewhere")
    }

    /// Checks that the indexes hold nothing more, apart from despawns that have yet to be reaped.
    pub fn audit_size(&self, rows: SharedRows<'_>) -> Result<(), Flaw> {
        let expected = rows.glances().count() + self.unreaped_ids().len();
        for (index, len) in [("id", self.len()), ("spatial", self.index.len())] {
            if len != expected {
                return Err(format!(
                    "the {index} index has {len} entities, and the world {expected}"
                ));
            }
        }
        Ok(())
    }
}
