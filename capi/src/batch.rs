//! Calls that take many items.

use crate::failure::{Failure, Fallible};
use crate::pointers::OutColumn;
use crate::status::{ABILIUM_OK, AbiliumStatus};

/// Runs every item of a batch, writes each status if they are wanted, and returns the first failure.
pub(crate) unsafe fn each(
    statuses: *mut AbiliumStatus,
    outcomes: impl ExactSizeIterator<Item = Fallible>,
) -> Fallible {
    let (statuses, mut first) = (OutColumn::optional(statuses, outcomes.len()), Ok(()));
    for (index, outcome) in outcomes.enumerate() {
        statuses.put(index, outcome.as_ref().map_or_else(Failure::status, |()| ABILIUM_OK));
        if outcome.is_err() && first.is_ok() {
            first = outcome;
        }
    }
    first
}
