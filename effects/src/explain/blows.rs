//! Starting the explanation of a hit or a heal. The rules add their steps to it.

use abilium_core::catalog::Instant;
use abilium_core::formula::Formula;
use abilium_storage::RowMut;

use super::trail::Trail;
use super::workings::names;
use super::{Explained, Explanation, StepKind, Working};
use crate::damage::Blow;
use crate::programs::{Amount, DamageProgram};
use crate::transaction::Transaction;

/// Picks one of an effect's formulas.
pub(crate) type FormulaOf<'a> = &'a dyn Fn(&Instant) -> Option<&Formula>;

impl<'s> Transaction<'s> {
    pub(super) fn explanation(
        &self,
        row: RowMut<'s>,
        what: Explained,
        trail: Trail,
    ) -> Explanation {
        let causes = self.reactions.trails.causes(trail);
        Explanation {
            number: 0,
            time: self.now,
            entity: row.entity(),
            what,
            steps: Vec::new(),
            causes,
        }
    }

    /// The explanation of the part at this position, as far as its stacks, with which it is `amount`.
    #[cold]
    pub(crate) fn explain_hit(
        &mut self,
        blow: &Blow<'_, 's>,
        (damage, position): (&DamageProgram, usize),
        amount: f64,
    ) -> Explanation {
        let (source, stamp) = (self.source_of(blow.cause), self.rules.stamp);
        let (effect, damage_type) = (blow.effect.get(stamp), damage.damage_type.get(stamp));
        let working =
            self.working_in(blow, damage.amount, &|it| Some(&it.damage.get(position)?.amount));
        let given = self.registers.get(blow.frame, damage.amount);
        self.explain_blow(
            blow,
            Explained::Hit { source, effect, damage_type, amount },
            (given, working),
            amount,
        )
    }

    /// The explanation of a heal, which `formula` made `given`, and its stacks `amount`.
    #[cold]
    pub(crate) fn explain_heal(
        &mut self,
        blow: &Blow<'_, 's>,
        (magnitude, formula): (Amount, FormulaOf<'_>),
        [given, amount]: [f64; 2],
    ) -> Explanation {
        let (source, effect) = (self.source_of(blow.cause), self.rules.id(blow.effect.to_bits()));
        let working = self.working_in(blow, magnitude, formula);
        self.explain_blow(blow, Explained::Heal { source, effect }, (given, working), amount)
    }

    fn explain_blow(
        &self,
        blow: &Blow<'_, 's>,
        what: Explained,
        (given, working): (f64, Option<Working>),
        amount: f64,
    ) -> Explanation {
        let mut explanation = self.explanation(
            blow.row,
            what,
            self.trail_of_landing(blow.row.id(), Some(blow.effect)),
        );
        explanation.add(StepKind::Amount, given, working);
        explanation.add_change(StepKind::Stacks, amount);
        explanation
    }

    /// The working of one of the formulas of a blow's effect, if it has an effect.
    fn working_in(
        &mut self,
        blow: &Blow<'_, 's>,
        amount: Amount,
        formula: FormulaOf<'_>,
    ) -> Option<Working> {
        let effect = &self.rules[blow.effect.get(self.rules.stamp)?];
        let (instant, outer) =
            (effect.instant_or_pulse()?, effect.persistent().map_or(&[][..], |it| &it.lets));
        Some(self.working(
            formula(instant)?,
            (blow.frame, amount),
            [names(&instant.lets), names(outer)],
        ))
    }

    /// Adds the step of the damage type's `taken`, which has just left `after` in this register.
    #[cold]
    pub(crate) fn explain_taken(
        &mut self,
        explanation: &mut Explanation,
        (blow, damage): (&Blow<'_, 's>, &DamageProgram),
        (register, after): (usize, f64),
    ) {
        let rules = self.rules;
        let formula = damage.damage_type.get(rules.stamp).and_then(|id| rules[id].taken.as_ref());
        let place = (blow.frame.after(damage.taken), Amount::Register(register));
        let working = formula.map(|it| self.working(it, place, [vec!["amount"], Vec::new()]));
        explanation.add(StepKind::Taken, after, working);
    }
}

impl Explanation {
    /// Notes that the amount of a hit is now what its event will say.
    pub(crate) fn reach_shields(&mut self) {
        let reached = self.health();
        if let Explained::Hit { amount, .. } = &mut self.what {
            *amount = reached;
        }
    }
}
