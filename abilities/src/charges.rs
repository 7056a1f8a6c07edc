//! Charges. A grant stores only the time at which all are back.
//!
//! Where `max` or `recovery` is a formula, the entity also keeps what they came to when it last
//! settled. Nothing that they read can change before it next does, so recoveries need no timed work.

use abilium_core::catalog::Clock;
use abilium_core::{AbilityId, Id, Time, rounding};
use abilium_effects::programs::Expression;
use abilium_effects::{Inputs, Rules, Surroundings, Transaction};
use abilium_storage::field::{GRANT, RECHARGED};
use abilium_storage::{Flags, Row, RowMut, Scratch, SpillKey};

const TICK: Time = Time::from_ticks(1);

/// How one entity's charges of one ability come back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    /// At least 1.
    pub max: u8,
    /// That of each recovery that has yet to start. `max` of them fit in [`Time::LONGEST`].
    pub recovery: Time,
    /// No more than these are missing, however long the recovery that is under way.
    most_missing: u8,
}

impl Rule {
    /// For putting back charges whose rule is not known yet. A [`recount`] then finds it.
    pub const UNKNOWN: Self = Self { max: u8::MAX, recovery: TICK, most_missing: u8::MAX };

    fn of([max, recovery]: [f64; 2], clock: Clock) -> Self {
        let max = rounding::count_within(max, 1, u8::MAX.into()) as u8;
        let longest = Time::from_ticks(Time::LONGEST.ticks() / i64::from(max));
        // So that rounding up to a clock's tick cannot take it past that.
        let longest = if clock == Clock::Seconds { longest } else { longest - Clock::TICK };
        Self::new(max, clock.whole(Time::from_seconds(recovery).clamp(TICK, longest)))
    }

    pub fn new(max: u8, recovery: Time) -> Self {
        Self { max, recovery, most_missing: max }
    }

    /// The ability's, if it has charges and they follow no formula.
    #[inline]
    pub fn fixed(rules: &Rules, ability: AbilityId) -> Option<Self> {
        let [Expression::Constant(max), Expression::Constant(recovery)] = rules.charges(ability)?
        else {
            return None;
        };
        Some(Self::of([*max, *recovery], rules[ability].clock))
    }

    /// The entity's, if the ability has charges.
    #[inline]
    pub fn on(rules: &Rules, row: Row<'_>, ability: AbilityId) -> Option<Self> {
        rules.charges(ability)?;
        Self::fixed(rules, ability)
            .or_else(|| Self::stored(row, ability))
            .or_else(|| Self::worked_out(rules, row, ability))
    }

    /// A formula that has no value gives one charge, or the longest recovery.
    fn worked_out(rules: &Rules, row: Row<'_>, ability: AbilityId) -> Option<Self> {
        let ([max, recovery], inputs) =
            (rules.charges(ability)?, Inputs::of(row, ability, &[], Surroundings::NONE));
        let value = |formula, otherwise| inputs.evaluate(rules, formula, None).unwrap_or(otherwise);
        Some(Self::of(
            [value(max, 1.0), value(recovery, Time::LONGEST.seconds())],
            rules[ability].clock,
        ))
    }

    fn stored(row: Row<'_>, ability: AbilityId) -> Option<Self> {
        let words = row.segment(SpillKey::Charges);
        let at = (0..words.len())
            .step_by(2)
            .find(|at| words.get(*at) >> 16 == ability.index() as u64)?;
        let (counts, recovery) = (words.get(at), Time::from_ticks(words.get(at + 1) as i64));
        Some(Self { max: (counts >> 8) as u8, recovery, most_missing: counts as u8 })
    }

    fn to_words(self, ability: AbilityId) -> [u64; 2] {
        let counts = (ability.index() as u64) << 16
            | u64::from(self.max) << 8
            | u64::from(self.most_missing);
        [counts, self.recovery.ticks() as u64]
    }

    /// The charges in hand, and the time until the next one; zero when full.
    #[inline]
    pub fn in_hand(self, all_back: Time, now: Time) -> (u8, Time) {
        let (owed, recovery) = (now.until(all_back).ticks(), self.recovery.ticks());
        let missing = ((owed + recovery - 1) / recovery).min(self.most_missing.into());
        let next = if missing == 0 { 0 } else { owed - (missing - 1) * recovery };
        (self.max - missing as u8, Time::from_ticks(next))
    }

    /// What is [in hand](Self::in_hand) at `now`, if `held` are until the next comes at `due`.
    pub fn later(self, (held, due): (u8, Time), now: Time) -> (u8, Time) {
        let (rule, all_back) = self.holding((held, TICK), due - TICK);
        rule.in_hand(all_back, now)
    }

    /// The rule, and the time at which all are back, if `held` are in hand and the next takes `next`.
    /// With no time for that, a recovery starts.
    fn holding(self, (held, next): (u8, Time), now: Time) -> (Self, Time) {
        let (missing, next) =
            (self.max.saturating_sub(held), if next > Time::ZERO { next } else { self.recovery });
        let all_back = if missing == 0 {
            now
        } else {
            now + next + self.recovery.times(i64::from(missing) - 1)
        };
        (Self { most_missing: missing, ..self }, all_back)
    }
}

pub(crate) fn vary(rules: &Rules, ability: AbilityId) -> bool {
    rules.charges(ability).is_some() && Rule::fixed(rules, ability).is_none()
}

/// Sets the charges in hand of the grant in a slot, and the time from `now` until the next.
pub fn set<'s>(
    tx: &mut Transaction<'s>,
    (row, slot): (RowMut<'s>, usize),
    rule: Rule,
    (charges, now): ((u8, Time), Time),
) {
    let (ability, (rule, all_back)) =
        (tx.rules.id(row.get(GRANT.at(slot))), rule.holding(charges, now));
    tx.write.set(row, RECHARGED.at(slot), all_back);
    if vary(tx.rules, ability) {
        let mut words: Scratch<u64, 8> = row.segment(SpillKey::Charges).iter().collect();
        match words.chunks_mut(2).find(|it| it[0] >> 16 == Id::index(ability) as u64) {
            Some(stored) => stored.copy_from_slice(&rule.to_words(ability)),
            None => words.extend(rule.to_words(ability)),
        }
        tx.write.flag(row, Flags::VARYING_CHARGES, true);
        tx.write.set_segment(row, SpillKey::Charges, &words);
    }
}

/// Takes one from the grant in a slot. The one that is on its way is not delayed.
#[inline(never)]
pub(crate) fn spend<'s>(tx: &mut Transaction<'s>, (row, slot): (RowMut<'s>, usize)) {
    let ability = tx.rules.id(row.get(GRANT.at(slot)));
    let (Some(rule), now) =
        (Rule::on(tx.rules, *row, ability), tx.rules[ability].clock.now(tx.now))
    else {
        return;
    };
    let (held, next) = rule.in_hand(row.get(RECHARGED.at(slot)), now);
    set(tx, (row, slot), rule, ((held.saturating_sub(1), next), now));
}

/// Makes the charges follow their formulas from `now` on. A rise in `max` starts a recovery, and a fall
/// drops the excess. A new grant is full.
pub fn recount<'s>(tx: &mut Transaction<'s>, row: RowMut<'s>, now: Time) {
    let (rules, mut words) = (tx.rules, Scratch::<u64, 8>::new());
    for slot in 0..row.grant_count() {
        let ability = rules.id(row.get(GRANT.at(slot)));
        let Some(new) =
            vary(rules, ability).then(|| Rule::worked_out(rules, *row, ability)).flatten()
        else {
            continue;
        };
        let now = rules[ability].clock.now(now);
        let rule = match Rule::stored(*row, ability) {
            Some(old) if (old.max, old.recovery) == (new.max, new.recovery) => old,
            old => {
                let charges = old.map_or((new.max, Time::ZERO), |it| {
                    it.in_hand(row.get(RECHARGED.at(slot)), now)
                });
                let (rule, all_back) = new.holding(charges, now);
                tx.write.set(row, RECHARGED.at(slot), all_back);
                rule
            }
        };
        words.extend(rule.to_words(ability));
    }
    if !row.segment(SpillKey::Charges).iter().eq(words.iter().copied()) {
        tx.write.set_segment(row, SpillKey::Charges, &words);
    }
    tx.write.flag(row, Flags::VARYING_CHARGES, !words.is_empty());
}

/// Whether each rule that is stored is what its formulas give.
pub(crate) fn are_up_to_date(rules: &Rules, row: Row<'_>) -> bool {
    let abilities = (0..row.grant_count()).map(|slot| rules.id(row.get(GRANT.at(slot))));
    abilities.filter(|it| vary(rules, *it)).all(|ability| {
        let [stored, fresh] = [Rule::stored(row, ability), Rule::worked_out(rules, row, ability)];
        stored.map(|it| (it.max, it.recovery)) == fresh.map(|it| (it.max, it.recovery))
    })
}
