use abilium_core::catalog::Template;
use abilium_core::{Catalog, Time, limits};
use abilium_storage::field::REGEN_DUE;
use abilium_storage::{Flags, Resting, RowMut};

use super::pool::{Pool, RestingPool};

struct Rule<P = Pool> {
    pool: P,
    amount: f64,
    every: i64,
}

/// A template's regeneration, where every rule has a constant amount and none can kill.
pub(crate) struct PlainRegen {
    rules: Box<[Rule]>,
    /// The same rules, if a resting entity offers all of their pools.
    resting: Option<Box<[Rule<RestingPool>]>>,
    /// The shortest of their intervals.
    shortest: i64,
}

impl PlainRegen {
    pub fn of(catalog: &Catalog, template: &Template) -> Option<Self> {
        /// Adding less than this to the largest number still rounds to a finite one.
        const CANNOT_OVERFLOW: f64 = 1e290;

        let rules = template.regen.iter().map(|rule| {
            let amount = rule.amount.constant().filter(|amount| amount.abs() < CANNOT_OVERFLOW)?;
            let kills =
                amount < 0.0 && catalog.death.is_some_and(|death| death.health == rule.attribute);
            let pool = Pool::of(catalog, &catalog[rule.attribute]).filter(|_| !kills)?;
            Some(Rule { pool, amount, every: rule.every.ticks() })
        });
        let rules: Box<[Rule]> = rules.collect::<Option<_>>()?;
        let shortest = rules.iter().map(|rule| rule.every).min().unwrap_or(Time::LONGEST.ticks());
        let resting = |&Rule { pool, amount, every }| {
            Some(Rule { pool: RestingPool::of(pool)?, amount, every })
        };
        Some(Self { resting: rules.iter().map(resting).collect(), rules, shortest })
    }

    /// Whether no rule can fall due twice in a step this long.
    pub fn ticks_once_in(&self, elapsed: Time) -> bool {
        elapsed.ticks() <= self.shortest
    }

    /// Pays the rules that are due, none of them twice, and returns when the next one is.
    #[inline(always)]
    pub fn pay(&self, row: RowMut<'_>, now: Time) -> Time {
        let (mut soonest, is_alive) = (Time::FOREVER, !row.is(Flags::DEAD));
        for (position, Rule { pool, amount, every }) in self.rules.iter().enumerate() {
            let field = REGEN_DUE.at(position % limits::REGEN_RULES);
            let mut due = row.get(field);
            if due <= now {
                due = Time::from_ticks(due.ticks() + every);
                row.set_for_good(field, due);
                if is_alive {
                    pool.set(row, pool.bounds(*row).clamp(pool.value(*row) + amount));
                }
            }
            soonest = soonest.min(due);
        }
        soonest
    }

    /// As [`pay`](Self::pay), unless a pool is out of its reach.
    #[inline(always)]
    pub fn pay_resting(&self, mut entity: Resting<'_>, now: Time) -> Option<Time> {
        let mut soonest = Time::FOREVER;
        for (Rule { pool, amount, every }, position) in
            self.resting.as_ref()?.iter().zip(0..limits::REGEN_RULES)
        {
            let mut due = entity.regen_due[position];
            if due <= now {
                due = Time::from_ticks(due.ticks() + every);
                entity.regen_due[position] = due;
                pool.add(&mut entity, *amount);
            }
            soonest = soonest.min(due);
        }
        Some(soonest)
    }
}
