//! Abilities, lowered to what the gates and the commit run. A gate that is absent emits nothing.

use abilium_core::catalog::{
    Ability, Channel, Clock, Cost, EffectLists, Group, Listed, Requirement, TagGate, TagQuery,
};
use abilium_core::formula::{Comparison, Formula, TagContext};
use abilium_core::{
    AbilityId, Affects, AttributeId, ExtensionId, GroupId, Id, ParameterId, Subject, Time,
};
use abilium_effects::Rules;
use abilium_effects::programs::{AreaProgram, AttributeProgram, Expression, Reads};
use abilium_storage::field::{GRANT_COUNT, PLACE};
use abilium_storage::{Flags, Row};

use crate::cooldowns::span;
use crate::parameters::ParameterList;

/// One check. They run in the order in which their refusals are reported.
#[repr(u8)]
pub(crate) enum Gate {
    NotBusy,
    /// The target, if there is one, can be reached at all.
    Target {
        is_needed: bool,
        needs_aim: bool,
        allows_self: bool,
        unfit: Flags,
    },
    /// Only where some template cannot be a target.
    Targetable,
    Range(Expression),
    Side(Affects),
    Policy(usize, ExtensionId),
    SourceTags(TagGate),
    NotInterrupted(Box<[TagQuery]>),
    TargetTags(TagGate),
    /// Any ability has it, because an effect can start its cooldown.
    Cooldown,
    Group {
        id: GroupId,
        starts_with_cast: bool,
    },
    Charge,
    Requirement(usize, Box<Comparing>),
    Condition(usize, ExtensionId),
    Cost(usize),
}

pub(crate) struct Comparing {
    pub observed: Expression,
    pub required: Expression,
    pub comparison: Comparison,
    pub tolerance: f64,
    pub subject: Option<Subject>,
    pub attribute: Option<AttributeId>,
}

/// A cooldown or a cast time.
pub(crate) enum Timer {
    Fixed(Time),
    Seconds(Expression),
}

pub(crate) struct GroupProgram {
    pub id: GroupId,
    pub cooldown: Timer,
    pub starts_with_cast: bool,
}

pub(crate) struct ChannelProgram {
    /// `None` if it has no end.
    pub duration: Option<Expression>,
    pub period: Expression,
    /// Those that are passed again before each pulse.
    pub gates: Box<[Gate]>,
    pub effects: EffectLists,
}

pub(crate) struct AbilityProgram {
    pub id: AbilityId,
    pub parameters: Box<[(ParameterId, f64)]>,
    pub needs_target: bool,
    /// Whether a target that is given counts for anything.
    pub takes_target: bool,
    pub is_toggle: bool,
    pub is_delivered_by_host: bool,
    pub gates: Box<[Gate]>,
    pub plan: Option<ExtensionId>,
    /// With a hold, its longest time.
    pub cast: Option<Timer>,
    /// The least time of its hold.
    pub hold: Option<Timer>,
    pub clock: Clock,
    pub aims_summons: bool,
    pub cooldown: Option<Timer>,
    pub group: Option<GroupProgram>,
    pub has_charges: bool,
    pub costs: Box<[(AttributeProgram, Expression)]>,
    pub channel: Option<Box<ChannelProgram>>,
    pub range: Option<Expression>,
    pub area: Option<Box<AreaProgram>>,
    pub effects: EffectLists,
    pub(crate) touches: Touches,
}

/// The programs of a catalog's abilities.
pub struct AbilityPrograms(Box<[AbilityProgram]>);

impl AbilityPrograms {
    pub fn new(rules: &Rules) -> Self {
        let has_untargetable = rules.templates.iter().any(|it| !it.is_targetable);
        Self(
            rules
                .abilities
                .iter()
                .map(|it| AbilityProgram::of(rules, it, has_untargetable))
                .collect(),
        )
    }

    /// `None` for an id of another catalog.
    #[inline(always)]
    pub(crate) fn get(&self, id: AbilityId) -> Option<&AbilityProgram> {
        self.0.get(id.index()).filter(|program| program.id == id)
    }

    pub(crate) fn at(&self, index: u16) -> &AbilityProgram {
        &self.0[usize::from(index)]
    }

    /// Starts loading what an activation touches of one of its parties.
    #[inline(always)]
    pub fn prefetch(&self, ability: AbilityId, subject: Subject, row: Row<'_>) {
        self.get(ability).into_iter().for_each(|it| it.touches.prefetch(row, subject));
    }
}

impl AbilityProgram {
    fn of(rules: &Rules, ability: &Ability, has_untargetable: bool) -> Self {
        // Only saves read the version, and the mechanics match the tags as they stand.
        let Ability {
            save_version: _,
            tags: _,
            id,
            parameters,
            costs,
            cooldown,
            group,
            charges,
            cast,
            hold,
            clock,
            aims_summons,
            channel,
            effects,
            requires,
            source_tags,
            target_tags,
            interrupted_by,
            range,
            affects,
            area,
            needs_target,
            allow_self,
            usable_while_busy,
            toggle,
            payload,
            policies,
            conditions,
            plan,
        } = ability;
        let expression =
            |formula: &Formula| Expression::within(rules, formula, TagContext::ABILITY);
        let timer = |formula: &Formula| match expression(formula) {
            _ if formula.constant() == Some(f64::INFINITY) => Timer::Fixed(Time::FOREVER),
            Expression::Constant(seconds) => Timer::Fixed(span(seconds)),
            seconds => Timer::Seconds(seconds),
        };
        let is_pointed = area.as_ref().is_some_and(|it| it.figure.is_pointed());
        let mut parameters: ParameterList = parameters.iter().copied().collect();
        // Until it is released, a hold has been held for no time.
        let unheld =
            rules.held.filter(|held| hold.is_some() && parameters.0.iter().all(|it| it.0 != *held));
        unheld.into_iter().for_each(|held| parameters.set(held, 0.0));
        let reach = |effects: &[Listed]| {
            let (is_needed, needs_aim, allows_self) =
                (*needs_target, range.is_some() || is_pointed, *allow_self);
            let mut unfit = Flags::BACKLOGGED;
            unfit.set(Flags::DEAD, !rules.reaches_the_dead(effects));
            std::iter::once(Gate::Target { is_needed, needs_aim, allows_self, unfit })
                .chain(has_untargetable.then_some(Gate::Targetable))
                .chain(range.as_ref().map(expression).map(Gate::Range))
                .chain((*affects != Affects::Any).then_some(Gate::Side(*affects)))
                .chain(policies.iter().enumerate().map(|(at, id)| Gate::Policy(at, *id)))
        };
        let requirement = |(position, requirement): (usize, &Requirement)| {
            let Requirement {
                ref observed,
                comparison,
                ref required,
                tolerance,
                subject,
                attribute,
            } = *requirement;
            let (observed, required) = (expression(observed), expression(required));
            Gate::Requirement(
                position,
                Box::new(Comparing {
                    observed,
                    required,
                    comparison,
                    tolerance,
                    subject,
                    attribute,
                }),
            )
        };
        let group = group.as_ref().map(|&Group { id, ref cooldown, starts_with_cast }| {
            GroupProgram { id, cooldown: timer(cooldown), starts_with_cast }
        });
        let gates = ((!usable_while_busy).then_some(Gate::NotBusy).into_iter())
            .chain(reach(&effects.on_target))
            .chain((!source_tags.is_empty()).then(|| Gate::SourceTags(source_tags.clone())))
            .chain(
                (!interrupted_by.is_empty())
                    .then(|| Gate::NotInterrupted(interrupted_by[..].into())),
            )
            .chain((!target_tags.is_empty()).then(|| Gate::TargetTags(target_tags.clone())))
            .chain([Gate::Cooldown])
            .chain(
                group
                    .as_ref()
                    .map(|it| Gate::Group { id: it.id, starts_with_cast: it.starts_with_cast }),
            )
            .chain(charges.as_ref().map(|_| Gate::Charge))
            .chain(requires.iter().enumerate().map(requirement))
            .chain(conditions.iter().enumerate().map(|(at, id)| Gate::Condition(at, *id)))
            .chain((0..costs.len()).map(Gate::Cost));
        let cost = |Cost { attribute, amount }: &Cost| {
            (rules.attribute(*attribute).clone(), expression(amount))
        };
        let costs: Box<[_]> = costs.iter().map(cost).collect();
        let channel =
            channel.as_ref().map(|Channel { duration, period, effects }| ChannelProgram {
                duration: (duration.constant() != Some(f64::INFINITY))
                    .then(|| expression(duration)),
                period: expression(period),
                gates: reach(&effects.on_target).collect(),
                effects: effects.clone(),
            });

        let mut reads = Reads::default();
        for (attribute, amount) in &costs {
            reads = reads | amount.reads() | Reads { source: attribute.lines, ..reads };
        }
        for Reads { source, target } in
            effects.on_self.iter().map(|it| rules.effect(it.effect).reads)
        {
            reads.source |= source | target;
        }
        reads =
            effects.on_target.iter().fold(reads, |reads, it| reads | rules.effect(it.effect).reads);
        Self {
            id: *id,
            parameters: parameters.0[..].into(),
            needs_target: *needs_target,
            takes_target: *needs_target || area.is_some() || payload.is_some() || *aims_summons,
            is_toggle: *toggle,
            is_delivered_by_host: payload.is_some(),
            gates: gates.collect(),
            plan: *plan,
            cast: cast.as_ref().map(timer),
            hold: hold.as_ref().map(timer),
            clock: *clock,
            aims_summons: *aims_summons,
            cooldown: cooldown.as_ref().map(timer),
            group,
            has_charges: charges.is_some(),
            costs,
            channel: channel.map(Box::new),
            range: range.as_ref().map(expression),
            area: area.as_ref().map(|it| Box::new(AreaProgram::of(rules, it, TagContext::ABILITY))),
            effects: effects.clone(),
            touches: Touches {
                values: reads,
                source_tags: !source_tags.is_empty() || !interrupted_by.is_empty(),
            },
        }
    }
}

/// What an activation will read of its parties, as far as its ability tells.
#[derive(Clone, Copy, Default)]
pub(crate) struct Touches {
    values: Reads,
    /// Whether it looks for tags on the source, which instances may grant.
    source_tags: bool,
}

impl Touches {
    #[inline(always)]
    pub fn prefetch(self, row: Row<'_>, subject: Subject) {
        if subject == Subject::Source {
            row.prefetch_values(self.values.source);
            row.prefetch(GRANT_COUNT);
            if self.source_tags {
                row.prefetch_heads();
            }
        } else {
            row.prefetch_values(self.values.target);
        }
        row.prefetch(PLACE);
    }
}
