//! Explaining a trigger or an intercept that did not act.

use abilium_core::catalog::Occasion;
use abilium_core::{EffectId, Time};
use abilium_storage::RowMut;

use super::trail::Trail;
use super::{Explained, Test};
use crate::transaction::Transaction;

/// A [`Test`], before anyone has asked for its details.
#[derive(Clone, Copy)]
pub(crate) enum Stop {
    Paused,
    Types,
    Tags,
    ChainDepth,
    OwnChain,
    Cooldown(Time),
    Spent,
    When,
    Chance { chance: f64, roll: f64 },
}

impl<'s> Transaction<'s> {
    /// Reports what stopped the trigger at this position, straight after it did so.
    #[inline(always)]
    pub(crate) fn report_silence(
        &mut self,
        holder: RowMut<'s>,
        trigger: (EffectId, usize),
        stop: Stop,
        trail: impl FnOnce(&mut Self) -> Trail,
    ) {
        if self.explains(*holder) {
            std::hint::cold_path();
            let trail = trail(self);
            self.explain_silence(holder, trigger, stop, trail);
        }
    }

    #[cold]
    fn explain_silence(
        &mut self,
        holder: RowMut<'s>,
        (effect, position): (EffectId, usize),
        stop: Stop,
        trail: Trail,
    ) {
        let rules = self.rules;
        let (Some(authored), (trigger, program)) =
            (rules[effect].persistent(), rules.trigger(effect, position as u8))
        else {
            return;
        };
        let test = match stop {
            // Another attribute's change is not its occasion.
            Stop::Tags if trigger.on == Occasion::Changed => return,
            Stop::Paused => Test::Paused,
            Stop::Types => Test::Types,
            Stop::Tags => Test::Tags,
            Stop::ChainDepth => Test::ChainDepth,
            Stop::OwnChain => Test::OwnChain,
            Stop::Cooldown(left) => Test::Cooldown(left),
            Stop::Spent => Test::Spent,
            Stop::When => {
                let when = trigger.when.as_ref().zip(program.when.as_ref());
                Test::When(
                    when.map(|it| self.working_of_last(it, &authored.lets)).unwrap_or_default(),
                )
            }
            Stop::Chance { chance, roll } => Test::Chance { chance, roll },
        };
        let is_intercept = trigger.on.is_intercepted();
        let what = Explained::Silence {
            effect,
            list: if is_intercept { "intercepts" } else { "triggers" },
            position: authored.triggers[..position]
                .iter()
                .filter(|it| it.on.is_intercepted() == is_intercept)
                .count(),
            on: trigger.on.name(),
            test,
        };
        let explanation = self.explanation(holder, what, trail);
        self.events.push_explanation(explanation);
    }
}
