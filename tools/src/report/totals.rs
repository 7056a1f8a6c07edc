//! Totals by ability and by reason, from events.

use std::collections::BTreeMap;

use abilium::{AbilityId, Code, EffectId, Ending, Event, EventKind, Happening};

/// What damage or healing is credited to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Credit {
    Ability(AbilityId),
    /// An effect that no ability applied.
    Effect(EffectId),
}

impl Credit {
    pub fn of(ability: Option<AbilityId>, effect: EffectId) -> Self {
        ability.map_or(Self::Effect(effect), Self::Ability)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Account {
    pub uses: u64,
    /// After mitigation, with what was absorbed and the overkill.
    pub damage: f64,
    pub health_lost: f64,
    pub healing: f64,
}

#[derive(Default)]
pub(super) struct Totals {
    pub accounts: BTreeMap<Credit, Account>,
    /// By reason and by what was refused. The battle counts the bots' commands itself.
    pub refusals: BTreeMap<(Code, &'static str), u64>,
}

impl Totals {
    pub const KINDS: &[EventKind] = &[
        EventKind::Activated,
        EventKind::Damaged,
        EventKind::Healed,
        EventKind::AbilityEnded,
        EventKind::Resisted,
        EventKind::PulseRefused,
        EventKind::ReactionRefused,
    ];

    pub fn enter(&mut self, event: &Event) {
        match event.what {
            Happening::Activated { ability, .. } => {
                self.account(Credit::Ability(ability)).uses += 1
            }
            Happening::Damaged { ability, effect: Some(effect), amount, health_lost, .. } => {
                let account = self.account(Credit::of(ability, effect));
                account.damage += amount;
                account.health_lost += health_lost;
            }
            Happening::Healed { ability, effect, amount, .. } => {
                let credit = Credit::of(ability, effect);
                self.account(credit).healing += amount;
            }
            Happening::AbilityEnded { ending: Ending::Failed(refusal), .. } => {
                self.refuse(refusal.code, "casts and channels");
            }
            Happening::Resisted { refusal, .. } => self.refuse(refusal.code, "resisted effects"),
            Happening::PulseRefused { refusal, .. } => self.refuse(refusal.code, "pulses"),
            Happening::ReactionRefused { refusal, .. } => self.refuse(refusal.code, "reactions"),
            _ => {}
        }
    }

    pub fn account(&mut self, credit: Credit) -> &mut Account {
        self.accounts.entry(credit).or_default()
    }

    fn refuse(&mut self, code: Code, what: &'static str) {
        *self.refusals.entry((code, what)).or_default() += 1;
    }
}
