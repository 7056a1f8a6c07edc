//! Asking for an entity's lines ahead of the work that will wait for them.

use abilium_core::limits::GROUPS;

use crate::field::{
    BASE, COMBAT_VALUES, EFFECT, FLAGS, GRANT, GROUP, GROUP_READY, ID, INSTANCE, MODIFIED, READY,
    RECHARGED, SUPPORT_VALUES,
};
use crate::{Flags, Row, machine};

impl Row<'_> {
    /// Starts loading the lines that most changes to an entity, or by it, begin with.
    #[inline(always)]
    pub fn prefetch_for_change(self) {
        self.prefetch(FLAGS);
        self.prefetch(ID);
        self.prefetch(COMBAT_VALUES);
        self.prefetch(EFFECT);
        machine::prefetch(self.watch());
    }

    #[inline(always)]
    fn prefetch_for_reading(self) {
        self.prefetch(COMBAT_VALUES);
        self.prefetch(GRANT);
        self.prefetch(READY.at(4));
        self.prefetch(GROUP);
        self.prefetch(GROUP_READY.at(GROUPS - 1));
        self.prefetch(RECHARGED);
        for slot in 0..self.instance_count() {
            self.prefetch(INSTANCE.at(slot));
        }
    }

    /// The rest, a little later: a processor may drop the second of two prefetches that have the
    /// same offset in their pages.
    #[inline(always)]
    fn prefetch_more_for_reading(self) {
        self.prefetch(SUPPORT_VALUES);
        self.prefetch(EFFECT);
        if self.is(Flags::MODIFIED) {
            self.prefetch(MODIFIED);
            self.prefetch(BASE);
        }
    }
}

/// The same rows, each with its lines on their way by the time that it is read from end to end.
#[inline(always)]
pub fn read_ahead<'s>(
    rows: impl Iterator<Item = Row<'s>> + Clone,
) -> impl Iterator<Item = Row<'s>> {
    let (mut far, mut near) = (rows.clone().skip(4), rows.clone().skip(2));
    rows.inspect(move |_| {
        far.next().into_iter().for_each(Row::prefetch_for_reading);
        near.next().into_iter().for_each(Row::prefetch_more_for_reading);
    })
}
