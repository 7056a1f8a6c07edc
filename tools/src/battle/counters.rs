//! The running totals of a battle. No decision reads them.

use abilium::{Code, Event, EventKind, Happening};

/// What has happened since the battle began, or was resumed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counters {
    /// Activations that committed.
    pub activations: u64,
    /// Pulses of persistent effects.
    pub pulses: u64,
    /// Each dealing of damage, by any means.
    pub blows: u64,
    /// Of the armies' own units, as `revivals` is.
    pub deaths: u64,
    pub revivals: u64,
    pub summons: u64,
    /// By the code's number.
    refusals: [u64; 256],
}

impl Default for Counters {
    fn default() -> Self {
        Self {
            activations: 0,
            pulses: 0,
            blows: 0,
            deaths: 0,
            revivals: 0,
            summons: 0,
            refusals: [0; _],
        }
    }
}

impl Counters {
    pub(super) const KINDS: &[EventKind] = &[
        EventKind::Activated,
        EventKind::Pulsed,
        EventKind::Damaged,
        EventKind::Died,
        EventKind::Revived,
        EventKind::Refused,
        EventKind::Summoned,
    ];

    #[inline]
    pub(super) fn count(&mut self, event: &Event) {
        match &event.what {
            Happening::Activated { .. } => self.activations += 1,
            Happening::Pulsed { .. } => self.pulses += 1,
            Happening::Damaged { .. } => self.blows += 1,
            Happening::Summoned { .. } => self.summons += 1,
            Happening::Refused { refusal, .. } => self.refuse(refusal.code),
            _ => {}
        }
    }

    pub(super) fn refuse(&mut self, code: Code) {
        self.refusals[code as usize] += 1;
    }

    /// The bots' commands and projectiles that were refused, the commonest reason first.
    pub fn refusals(&self) -> Vec<(Code, u64)> {
        let counts = Code::ALL.iter().map(|code| (*code, self.refusals[*code as usize]));
        let mut counts: Vec<_> = counts.filter(|(_, count)| *count > 0).collect();
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts
    }
}
