//! Read-only facts about definitions, for user interfaces and bots.

use abilium_abilities::Payload;
use abilium_core::catalog::{Ability, Effect, Figure, Let, Template};
use abilium_core::formula::Formula;
use abilium_core::outline::{self, Intent};
use abilium_core::rounding::count_within;
use abilium_core::{
    AbilityId, Affects, EffectId, GroupId, Id, ProfileId, TagId, Team, TemplateId, limits,
};

use super::Catalog;

impl Catalog {
    /// How an ability is used, or `None` for an id of another catalog.
    pub fn ability_info(&self, ability: AbilityId) -> Option<AbilityInfo<'_>> {
        self.current(ability)
            .map(|ability| AbilityInfo { catalog: self, ability: &self.inner[ability] })
    }

    /// What an effect is, or `None` for an id of another catalog.
    pub fn effect_info(&self, effect: EffectId) -> Option<EffectInfo<'_>> {
        self.current(effect).map(|effect| EffectInfo { catalog: self, effect: &self.inner[effect] })
    }

    /// What a template gives, or `None` for an id of another catalog.
    pub fn template_info(&self, template: TemplateId) -> Option<TemplateInfo<'_>> {
        self.current(template).map(|template| TemplateInfo(&self.inner[template]))
    }

    /// The ability that launched a payload, if this catalog has it.
    pub fn ability_of(&self, payload: &Payload) -> Option<AbilityId> {
        payload.ability_in(&self.inner)
    }

    /// The names of an effect's `let` values, in the order in which events report them.
    pub fn let_names(&self, effect: EffectId) -> impl ExactSizeIterator<Item = &str> {
        self.names_of_lets(effect, |effect| {
            effect.instant().map(|it| &it.lets).or(effect.persistent().map(|it| &it.lets))
        })
    }

    /// The names of the `let` values of a persistent effect's pulse, in the same order.
    pub fn pulse_let_names(&self, effect: EffectId) -> impl ExactSizeIterator<Item = &str> {
        self.names_of_lets(effect, |effect| Some(&effect.persistent()?.pulse.as_ref()?.lets))
    }

    fn names_of_lets(
        &self,
        effect: EffectId,
        lets: fn(&Effect) -> Option<&Vec<Let>>,
    ) -> impl ExactSizeIterator<Item = &str> {
        let lets = self.current(effect).and_then(|effect| lets(&self.inner[effect]));
        lets.map_or(&[][..], Vec::as_slice).iter().map(|it| it.name.as_str())
    }
}

/// How an ability is used.
///
/// Where the content gives a formula, these are its values with default attributes and parameters.
/// [`View::terms`](crate::View::terms) and [`EntityView::grant`](crate::EntityView::grant) have one entity's.
#[derive(Clone, Copy, Debug)]
pub struct AbilityInfo<'c> {
    catalog: &'c Catalog,
    ability: &'c Ability,
}

impl AbilityInfo<'_> {
    /// Whether activating it with no target is refused.
    pub fn needs_target(&self) -> bool {
        self.ability.needs_target
    }

    /// Whether the source may be the target.
    pub fn allows_self(&self) -> bool {
        self.ability.allow_self
    }

    /// Its `tags`.
    pub fn tags(&self) -> &[TagId] {
        &self.ability.tags
    }

    /// A formula's value for an entity with default attributes and nothing else.
    fn by_default(&self, formula: &Formula) -> f64 {
        outline::by_default(&self.catalog.inner, self.ability, formula)
    }

    /// The greatest distance to the target.
    pub fn range(&self) -> Option<f64> {
        self.ability.range.as_ref().map(|range| self.by_default(range))
    }

    /// Whom it may reach.
    pub fn affects(&self) -> Affects {
        self.ability.affects
    }

    /// The radius of its area, if it has one.
    pub fn area_radius(&self) -> Option<f64> {
        self.ability.area.as_ref().map(|area| self.by_default(&area.radius))
    }

    /// The most recipients of its area, if it has one.
    pub fn max_targets(&self) -> Option<usize> {
        let area = self.ability.area.as_ref()?;
        Some(count_within(self.by_default(&area.max_targets), 0, limits::RECIPIENTS as u16).into())
    }

    /// Whether its commit starts a cooldown of its own.
    pub fn has_cooldown(&self) -> bool {
        self.ability.cooldown.is_some()
    }

    /// The cooldown group that it shares, for [`EntityView::group_cooldown`](crate::EntityView::group_cooldown).
    pub fn group(&self) -> Option<GroupId> {
        self.ability.group.as_ref().map(|group| group.id)
    }

    /// The most charges, if it has charges.
    pub fn max_charges(&self) -> Option<u32> {
        Some(
            count_within(self.by_default(&self.ability.charges.as_ref()?.max), 1, u8::MAX.into())
                .into(),
        )
    }

    /// The clock whose ticks its cooldown and its charges count. Each tick reads as one second.
    pub fn clock(&self) -> Option<&str> {
        self.catalog.inner.clock_name(self.ability.clock)
    }

    /// Whether it waits for [`Edit::release`](crate::Edit::release).
    pub fn has_hold(&self) -> bool {
        self.ability.hold.is_some()
    }

    /// The full opening of its area in degrees, if that is a cone.
    pub fn area_angle(&self) -> Option<f64> {
        if let Figure::Cone(angle) = self.ability.area.as_ref()?.figure {
            Some(angle)
        } else {
            None
        }
    }

    /// The width of its area, if that is a line.
    pub fn area_width(&self) -> Option<f64> {
        if let Figure::Line(width) = self.ability.area.as_ref()?.figure {
            Some(width)
        } else {
            None
        }
    }

    /// Whether activating it again turns it off.
    pub fn is_toggle(&self) -> bool {
        self.ability.toggle
    }

    /// Whether its commit gives the host a payload to land.
    pub fn is_host_delivered(&self) -> bool {
        self.ability.payload.is_some()
    }

    /// Whether it may be used during a cast or channel.
    pub fn is_usable_while_busy(&self) -> bool {
        self.ability.usable_while_busy
    }

    /// Whether it can target the dead, because its target effects begin with one that revives.
    pub fn revives(&self) -> bool {
        self.catalog.inner.reaches_the_dead(&self.ability.effects.on_target)
    }

    /// Whether it seems to help or to harm its target. The first call looks over the whole catalog.
    pub fn intent(&self) -> Intent {
        let intents =
            self.catalog.notes.intents.get_or_init(|| outline::intents(&self.catalog.inner));
        intents[self.ability.id.index()]
    }
}

/// What an effect is.
#[derive(Clone, Copy, Debug)]
pub struct EffectInfo<'c> {
    catalog: &'c Catalog,
    effect: &'c Effect,
}

impl<'c> EffectInfo<'c> {
    /// Its `tags`.
    pub fn tags(&self) -> &'c [TagId] {
        self.effect.tags()
    }

    /// Whether it has a `duration`, and so makes instances.
    pub fn is_persistent(&self) -> bool {
        self.effect.persistent().is_some()
    }

    /// The most stacks of one instance: 1 without `stacking`, and `None` if `max` is a formula. An
    /// instance's own is [`ActiveEffect::max_stacks`](crate::ActiveEffect::max_stacks).
    pub fn max_stacks(&self) -> Option<u32> {
        let stacking = self.effect.persistent().and_then(|it| it.stacking.as_ref());
        stacking.map_or(Some(1), |it| it.max.constant().map(|max| max as u32))
    }

    /// The template that it summons.
    pub fn summons(&self) -> Option<TemplateId> {
        self.effect.summon().map(|summon| summon.template)
    }

    /// The clock whose ticks its times count. Each tick reads as one second.
    pub fn clock(&self) -> Option<&'c str> {
        self.catalog.inner.clock_name(self.effect.persistent()?.clock)
    }
}

/// What an entity spawned from a template starts with.
#[derive(Clone, Copy, Debug)]
pub struct TemplateInfo<'c>(&'c Template);

impl<'c> TemplateInfo<'c> {
    /// The abilities in its `abilities`, in authored order.
    pub fn abilities(&self) -> &'c [AbilityId] {
        &self.0.abilities
    }

    /// Its team, or [`Team::NONE`].
    pub fn team(&self) -> Team {
        self.0.team
    }

    /// Its set of typed states.
    pub fn profile(&self) -> Option<ProfileId> {
        self.0.profile
    }
}
