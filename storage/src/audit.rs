//! Checks on the fragments and the indexes that need no catalog.

use abilium_core::{Time, limits};

use crate::field::{
    GRANT, GRANT_COUNT, GROUP, GROUP_READY, INSTANCE_COUNT, INSTANCE_DUE, LAST_CAST, LAST_INSTANCE,
    LOOSE_COUNT, MODIFIED, PAUSED, TAG_COUNT,
};
use crate::population::RunningCast;
use crate::{Flags, FragmentSet, Population, Resident, Row, Rows, SpillKey};

/// What is wrong, as a clause.
pub type Flaw = String;

/// Reports `flaw` unless the condition holds.
pub fn ensure(holds: bool, flaw: &str) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw.to_owned()) }
}

fn are_distinct<T: PartialEq>(count: usize, at: impl Fn(usize) -> T) -> bool {
    (0..count).all(|slot| (0..slot).all(|earlier| at(earlier) != at(slot)))
}

impl Row<'_> {
    /// Checks that the fragments agree with each other. `states` is how many typed states it has.
    ///
    /// Once this has passed, every count can be trusted as an index.
    pub fn audit(self, now: Time, states: usize) -> Result<(), Flaw> {
        self.audit_counts()?;
        self.audit_slots(now)?;
        self.audit_instances()?;
        self.audit_cast()?;
        self.audit_spill(states)
    }

    fn audit_counts(self) -> Result<(), Flaw> {
        let counts = [
            ("instances", self.get(INSTANCE_COUNT).into(), limits::INSTANCES, FragmentSet::EFFECTS),
            ("loose tags", self.get(TAG_COUNT).into(), limits::TAGS, FragmentSet::TAGS),
            ("grants", self.get(GRANT_COUNT).into(), limits::GRANTS, FragmentSet::ABILITIES),
            (
                "modified attributes",
                self.modified_count(),
                limits::MODIFIED_ATTRIBUTES,
                FragmentSet::EFFECTS,
            ),
        ];
        for (what, count, capacity, fragment) in counts {
            let room = if self.carries(fragment) { capacity } else { 0 };
            if count > room {
                return Err(format!("it counts {count} {what}, with room for {room}"));
            }
        }
        Ok(())
    }

    fn audit_slots(self, now: Time) -> Result<(), Flaw> {
        let tags = self.loose_tags().len();
        let tag = |slot| self.loose_tags().nth(slot);
        ensure(are_distinct(tags, tag), "a loose tag has two slots")?;
        let is_held = |slot| self.get(LOOSE_COUNT.at(slot)) > 0;
        ensure((0..tags).all(is_held), "a loose tag has a slot and a count of zero")?;

        let (grants, modified) = (self.grant_count(), self.modified_count());
        ensure(are_distinct(grants, |slot| self.get(GRANT.at(slot))), "an ability has two slots")?;
        let attribute = |slot| self.get(MODIFIED.at(slot));
        ensure(are_distinct(modified, attribute), "a modified attribute has two slots")?;
        let is_flagged = self.is(Flags::MODIFIED);
        ensure(is_flagged == (modified > 0), "the modified flag disagrees with the table")?;

        let group = |slot| self.get(GROUP.at(slot));
        let mut running = (0..limits::GROUPS).filter(|&slot| self.get(GROUP_READY.at(slot)) > now);
        let is_first = |slot| (0..slot).all(|earlier| group(earlier) != group(slot));
        ensure(running.all(is_first), "a running cooldown group has two slots")
    }

    fn audit_instances(self) -> Result<(), Flaw> {
        let count = self.instance_count();
        ensure(u32::from(self.get(PAUSED)) >> count == 0, "an empty slot is paused")?;
        let age = |slot| self.get(LAST_INSTANCE).wrapping_sub(self.instance(slot).serial);
        let by_age = (1..count).all(|slot| age(slot - 1) > age(slot));
        ensure(by_age, "the instances' ids are not in age order")?;
        (0..count).try_for_each(|slot| {
            let instance = self.instance(slot);
            ensure(
                self.get(INSTANCE_DUE.at(slot)) == instance.next_pulse.min(instance.expires),
                "an instance's due time is neither its next pulse nor its expiry",
            )?;
            ensure(instance.period > Time::ZERO, "an instance's period is not positive")
        })
    }

    fn audit_cast(self) -> Result<(), Flaw> {
        let cast = self.cast();
        // SAFETY: the watch is initialised, and nothing writes while rows are being read.
        let watched = unsafe { (*self.watch()).cast };
        let expected = cast.as_ref().map_or(RunningCast::NONE, RunningCast::of);
        ensure(watched.0 == expected.0, "the despawn watch has another cast than the one running")?;
        let Some(cast) = cast else {
            return ensure(!self.is(Flags::OWES_CHANNEL), "it owes pulses without a channel");
        };
        ensure(cast.serial == self.get(LAST_CAST), "the running cast is not the last one begun")
    }

    fn audit_spill(self, states: usize) -> Result<(), Flaw> {
        let instances =
            (0..self.instance_count()).map(|slot| self.instance(slot)).map(|instance| {
                let spilled = usize::from(instance.words).saturating_sub(instance.inline.len());
                (SpillKey::Instance(instance.serial), Some(spilled))
            });
        let cast = self.cast().map(|cast| (SpillKey::Cast, Some(cast.context_words.into())));
        let states = (0..states).map(|state| (SpillKey::State(state as u16), None));
        let mut owned = 0;
        for (key, expected) in instances.chain(cast).chain(states) {
            let len = self.segment(key).len();
            ensure(
                expected.is_none_or(|words| words == len),
                "spilled context has the wrong size",
            )?;
            owned += len + usize::from(len > 0);
        }
        ensure(self.with_spill(<[u64]>::len) == owned, "spilled context has no owner")
    }
}

impl Population {
    /// Checks that both indexes, and the despawn watch, know this entity as it is.
    pub fn audit_row(&self, rows: &Rows<'_>, row: Row<'_>) -> Result<(), Flaw> {
        // SAFETY: the watch is initialised, and its id is never written.
        let watched = unsafe { (*row.watch()).id };
        let is_itself = watched == row.id() && rows.get(row.entity()) == Some(row);
        ensure(is_itself, "the despawn watch names another entity")?;
        ensure(self.entity(row.id()) == Some(row.entity()), "the id index does not lead to it")?;
        ensure(self.grid.holds(Resident::of(row)), "the spatial index has it elsewhere")
    }

    /// Checks that the indexes hold nothing more, apart from despawns that have yet to be reaped.
    pub fn audit_size(&self, rows: &Rows<'_>) -> Result<(), Flaw> {
        let expected = rows.len() + self.unreaped();
        for (index, len) in [("id", self.len()), ("spatial", self.grid.count_residents())] {
            if len != expected {
                return Err(format!(
                    "the {index} index has {len} entities, and the world {expected}"
                ));
            }
        }
        Ok(())
    }
}
