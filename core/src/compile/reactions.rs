//! Triggers, auras and other effects that a persistent effect applies.

use super::Compiler;
use super::effects::is_on;
use super::lookup::items;
use super::problem::At;
use crate::catalog::{Aura, Occasion, OnMax, Recipients, Trigger};
use crate::definitions::{self, Party};
use crate::{Affects, Time, limits};

impl<'d> Compiler<'d> {
    pub(super) fn triggers(
        &mut self,
        list: &'d [definitions::Trigger],
        at: At<'d>,
    ) -> Vec<Trigger> {
        self.at_most(list.len(), limits::TRIGGERS, "triggers", at);
        items(list, at).filter_map(|(trigger, at)| self.trigger(trigger, at)).collect()
    }

    fn trigger(&mut self, it: &'d definitions::Trigger, at: At<'d>) -> Option<Trigger> {
        let on = self.required(&it.on, at.key("on")).map(|(on, _)| match on {
            definitions::Occasion::Damaged => Occasion::Damaged,
            definitions::Occasion::DealtDamage => Occasion::DealtDamage,
            definitions::Occasion::Killed => Occasion::Killed,
            definitions::Occasion::Died => Occasion::Died,
            definitions::Occasion::Activated => Occasion::Activated,
        });
        let has_no_cause = on == Some(Occasion::Activated) && !it.tags.is_empty();
        self.forbid(
            [("tags", has_no_cause)],
            "matches the causing effect, and `activated` has none",
            at,
        );
        let apply = self.find_required(&it.apply, at.key("apply"));
        let to = self.recipients(it, at);
        let chance = self.constant_or(&it.chance, 1.0, at.key("chance"));
        self.must_be((0.0..=1.0).contains(&chance), "from 0 to 1", chance, at.key("chance"));
        let cooldown = it.cooldown.as_ref().and_then(|cooldown| {
            let seconds = self.not_negative(cooldown, at.key("cooldown"))?;
            self.time(seconds, at.key("cooldown"))
        });
        let tags = self.queries(&it.tags, at.key("tags"));
        Some(Trigger {
            on: on?,
            apply: apply?,
            to,
            chance,
            cooldown: cooldown.unwrap_or(Time::ZERO),
            tags,
        })
    }

    fn recipients(&mut self, it: &'d definitions::Trigger, at: At<'d>) -> Recipients {
        let affects = it.affects.unwrap_or_default();
        self.forbid(
            [("affects", affects != Affects::Any && it.area.is_none())],
            "needs an `area`",
            at,
        );
        let area =
            it.area.as_ref().map(|it| self.area(&it.radius, &it.max_targets, at.key("area")));
        match (it.to.unwrap_or(Party::Holder), area) {
            (Party::Holder, None) => Recipients::Holder,
            (Party::Other, None) => Recipients::Other,
            (Party::Holder, Some(area)) => Recipients::AroundHolder(area, affects),
            (Party::Other, Some(area)) => Recipients::AroundOther(area, affects),
        }
    }

    pub(super) fn aura(&mut self, it: &'d definitions::Aura, at: At<'d>) -> Option<Aura> {
        Some(Aura {
            area: self.area(&it.radius, &it.max_targets, at),
            affects: it.affects.unwrap_or_default(),
            apply: self.find_required(&it.apply, at.key("apply"))?,
        })
    }

    pub(super) fn on_max(&mut self, it: &'d definitions::OnMax, at: At<'d>) -> Option<OnMax> {
        let apply = self.find_required(&it.apply, at.key("apply"))?;
        Some(OnMax { apply, consume: is_on(it.consume) })
    }
}
