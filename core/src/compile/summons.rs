//! The `summon` key, and the effects that lead to one at an ability's aim.

use super::Compiler;
use super::formulas::Context;
use super::problem::At;
use crate::catalog::Summon;
use crate::definitions::{self, SummonAt};
use crate::formula::Formula;
use crate::{Id, limits};

pub(super) const IN_A_PULSE: &str =
    "cannot be in a pulse; name the effect that summons in the pulse's `then`";

impl<'d> Compiler<'d> {
    pub(super) fn summon(
        &mut self,
        it: &'d definitions::Summon,
        reads: Context,
        at: At<'d>,
    ) -> Option<Summon> {
        let definitions::Summon { template, count, duration, max, at: place } = it;
        let duration = duration.as_ref().filter(|it| !it.is_infinity());
        let kills = [("duration", duration.is_some()), ("max", max.is_some())];
        let lacks_death =
            kills.map(|(key, is_used)| (key, is_used && self.definitions.death.is_none()));
        self.forbid(lacks_death, "ends a summon by death, so it needs a `[death]` table", at);
        let count = count.as_ref().map_or(Formula::Constant(1.0), |it| {
            self.count(it, reads, 0..=limits::SUMMONS.into(), at.key("count"))
        });
        let duration = duration.map(|it| self.span(it, reads, at.key("duration")));
        let max = max.as_ref().map(|it| self.count(it, reads, 1..=u16::MAX.into(), at.key("max")));
        let template = self.find_required(template, at.key("template"))?;
        Some(Summon { template, count, duration, max, at_aim: *place == Some(SummonAt::Aim) })
    }

    /// For each effect, whether it or its `then` summons at the aim.
    pub(super) fn effects_that_aim_summons(&self) -> Vec<bool> {
        let (effects, mut news) = (&self.catalog.effects, Vec::new());
        let (mut aims, mut parents) = (vec![false; effects.len()], vec![Vec::new(); effects.len()]);
        for (position, effect) in effects.iter().enumerate() {
            self.catalog[effect.then()]
                .iter()
                .for_each(|it| parents[it.effect.index()].push(position));
            news.extend(effect.summon().filter(|it| it.at_aim).map(|_| position));
        }
        while let Some(effect) = news.pop() {
            if !std::mem::replace(&mut aims[effect], true) {
                news.extend(&parents[effect]);
            }
        }
        aims
    }
}
