//! Charges. An entity stores only the time at which all are back.

use abilium_core::Time;
use abilium_core::catalog::Charges;

/// The charges in hand, and the time until the next one; zero when full.
pub fn in_hand(rule: Charges, all_back: Time, now: Time) -> (u8, Time) {
    let (owed, recovery) = (now.until(all_back).ticks(), rule.recovery.ticks());
    let missing = (owed + recovery - 1) / recovery;
    let next = if missing == 0 { 0 } else { owed - (missing - 1) * recovery };
    ((i64::from(rule.max) - missing).max(0) as u8, Time::from_ticks(next))
}

/// When all charges are back, if `held` are in hand and the next takes `next`.
pub fn all_back_at(rule: Charges, held: u8, next: Time, now: Time) -> Time {
    match rule.max.saturating_sub(held) {
        0 => now,
        missing => now + next + rule.recovery.times(i64::from(missing) - 1),
    }
}
