//! The read-only checks before an ability commits, in the order in which they are reported.

use abilium_core::catalog::{Ability, EffectLists, Listed, TagGate};
use abilium_core::{About, Affects, CastId, Code, Refusal, Subject, Time};
use abilium_effects::{
    Frozen, Inputs, Memory, Parameters, Rules, attributes, cooldowns, grants, tags,
};
use abilium_storage::field::{READY, RECHARGED};
use abilium_storage::{Flags, FragmentSet, Population, Row, Rows};
use smallvec::SmallVec;

use crate::aim::Target;
use crate::parameters::{Merged, merge};
use crate::{Aim, Attempt, Hooks, Plan};

/// When the gates are being passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Start,
    CastEnd(CastId),
    /// With the pulse's number, from 1.
    Pulse(CastId, u32),
}

/// What the gates can see.
#[derive(Clone, Copy)]
pub struct Gates<'a> {
    pub rules: &'a Rules,
    pub rows: &'a Rows<'a>,
    pub population: &'a Population,
    pub now: Time,
    pub hooks: &'a dyn Hooks,
}

/// What the ability's costs came to.
pub(crate) type Amounts = SmallVec<[f64; 4]>;

impl<'a> Gates<'a> {
    /// Whether the activation would get past every gate now.
    pub fn check(&self, aim: &Aim<'a>) -> Result<(), Refusal> {
        let slot = self.source_is_able(aim)?;
        if self.is_toggled_on(aim) {
            return Ok(());
        }
        let mut merged = Merged::new();
        let parameters = merge(&aim.ability.parameters, aim.overrides, &mut merged)?;
        self.pass(aim, slot, parameters, Moment::Start, &mut Amounts::new())?;
        self.plan(aim, parameters, Moment::Start, &aim.ability.effects).map(drop)
    }

    /// Gate 1. Returns the ability's grant slot.
    #[inline(always)]
    pub(crate) fn source_is_able(&self, aim: &Aim<'a>) -> Result<usize, Refusal> {
        let Aim { ability, source, .. } = *aim;
        if source.is(Flags::BACKLOGGED | Flags::DEAD) {
            return Err(unfit(source).of(Subject::Source));
        }
        grants::granted_slot(self.rules, source, ability.id).ok_or_else(|| {
            let code = if source.carries(FragmentSet::ABILITIES) {
                Code::NotGranted
            } else {
                Code::MissingFragment
            };
            grants::refusal(code, ability.id).of(Subject::Source)
        })
    }

    #[inline(always)]
    pub(crate) fn is_toggled_on(&self, aim: &Aim<'a>) -> bool {
        aim.ability.toggle
            && (0..aim.source.instance_count())
                .any(|slot| grants::is_stance(self.rules, aim.source, aim.ability.id, slot))
    }

    /// Gates 2 to 8.
    #[inline(always)]
    pub(crate) fn pass(
        &self,
        aim: &Aim<'a>,
        slot: usize,
        parameters: &Parameters,
        moment: Moment,
        amounts: &mut Amounts,
    ) -> Result<(), Refusal> {
        let Aim { ability, source, .. } = *aim;
        if moment == Moment::Start && source.is(Flags::BUSY) && !ability.usable_while_busy {
            return Err(self.busy(source));
        }
        self.target_is_in_reach(aim, parameters, moment, &ability.effects.on_target)?;
        self.tags_allow(aim)?;
        self.timers_are_ready(ability, source, slot, moment)?;
        let memory = Memory::of(parameters);
        let inputs = Inputs {
            rules: self.rules,
            source: Some(source),
            target: aim.target(),
            memory,
            frozen: Frozen::Nothing,
        };
        if !ability.requires.is_empty() || !ability.conditions.is_empty() {
            self.requirements_hold(aim, &inputs, parameters, moment)?;
        }
        self.costs_can_be_paid(ability, source, &inputs, amounts)
    }

    #[cold]
    fn busy(&self, source: Row<'a>) -> Refusal {
        let refusal = Refusal::from(Code::Busy).of(Subject::Source);
        source.cast().map_or(refusal, |cast| {
            refusal
                .about(About::Ability(self.rules.id(cast.ability)))
                .ready_in(cooldowns::left(cast.ends, self.now))
        })
    }

    /// Gates 3 and 4. The dead can be reached only if `effects` begin by reviving them.
    #[inline(always)]
    pub(crate) fn target_is_in_reach(
        &self,
        aim: &Aim<'a>,
        parameters: &Parameters,
        moment: Moment,
        effects: &[Listed],
    ) -> Result<(), Refusal> {
        let Aim { ability, source, .. } = *aim;
        let refused = |code| Refusal::from(code).of(Subject::Target);
        match aim.target {
            Target::None
                if ability.needs_target || (ability.range.is_some() && aim.point.is_none()) =>
            {
                return Err(refused(Code::TargetRequired));
            }
            Target::None => {}
            Target::Gone => return Err(refused(Code::InvalidTarget)),
            Target::Found(target) if target == source && !ability.allow_self => {
                return Err(refused(Code::InvalidTarget));
            }
            Target::Found(target) => {
                if target.is(Flags::BACKLOGGED)
                    || (target.is(Flags::DEAD) && !self.rules.reaches_the_dead(effects))
                {
                    return Err(unfit(target).of(Subject::Target));
                }
            }
        }
        if let Some(range) = ability.range {
            let distance = source.position().distance(aim.centre());
            if distance > range {
                return Err(refused(Code::OutOfRange).comparing(distance, range));
            }
        }
        if let Some(target) = aim.target().filter(|_| ability.affects != Affects::Any)
            && !ability.affects.admits(source.team(), target.team(), target == source)
        {
            return Err(refused(Code::WrongTeam));
        }
        if ability.policies.is_empty() {
            Ok(())
        } else {
            self.policies_allow(aim, parameters, moment)
        }
    }

    fn policies_allow(
        &self,
        aim: &Aim<'a>,
        parameters: &Parameters,
        moment: Moment,
    ) -> Result<(), Refusal> {
        for (position, id) in aim.ability.policies.iter().enumerate() {
            self.hooks.policy(*id, self, &attempt(aim, parameters, moment)).map_err(
                |mut refusal| {
                    refusal.observed = Some(aim.source.position().distance(aim.centre()));
                    refusal.of(Subject::Target).at(position).about(About::Extension(*id))
                },
            )?;
        }
        Ok(())
    }

    /// Gate 5.
    #[inline(always)]
    fn tags_allow(&self, aim: &Aim<'a>) -> Result<(), Refusal> {
        let Aim { ability, source, .. } = *aim;
        if !ability.source_tags.is_empty() {
            tag_gate(self.rules, source, &ability.source_tags)
                .map_err(|refusal| refusal.of(Subject::Source))?;
        }
        if let Some((position, tag)) = tags::first_held(self.rules, source, &ability.interrupted_by)
        {
            return Err(Refusal::from(Code::BlockedByTag)
                .of(Subject::Source)
                .at(position)
                .about(About::Tag(tag)));
        }
        match aim.target().filter(|_| !ability.target_tags.is_empty()) {
            Some(target) => tag_gate(self.rules, target, &ability.target_tags)
                .map_err(|refusal| refusal.of(Subject::Target)),
            None => Ok(()),
        }
    }

    /// Gate 6.
    #[inline(always)]
    fn timers_are_ready(
        &self,
        ability: &Ability,
        source: Row<'a>,
        slot: usize,
        moment: Moment,
    ) -> Result<(), Refusal> {
        let now = self.now;
        let waiting =
            |code, about, time| Refusal::from(code).of(Subject::Source).about(about).ready_in(time);
        let ready = source.get(READY.at(slot));
        if ready > now {
            return Err(waiting(Code::OnCooldown, About::Ability(ability.id), ready - now));
        }
        if let Some(group) = ability
            .group
            .as_ref()
            .filter(|group| moment == Moment::Start || !group.starts_with_cast)
        {
            match source.group_slot(group.id, now) {
                Some((_, ready)) if ready <= now => {}
                Some((_, ready)) => {
                    return Err(waiting(
                        Code::OnGroupCooldown,
                        About::Group(group.id),
                        ready - now,
                    ));
                }
                None => {
                    let soonest =
                        source.running_groups(now).map(|(_, ready)| ready).min().unwrap_or(now);
                    return Err(waiting(
                        Code::GroupCapacity,
                        About::Group(group.id),
                        soonest - now,
                    ));
                }
            }
        }
        match ability
            .charges
            .map(|rule| cooldowns::charges(rule, source.get(RECHARGED.at(slot)), now))
        {
            Some((0, next)) => Err(waiting(Code::NoCharges, About::Ability(ability.id), next)),
            _ => Ok(()),
        }
    }

    /// Gate 7.
    fn requirements_hold(
        &self,
        aim: &Aim<'a>,
        inputs: &Inputs<'_>,
        parameters: &Parameters,
        moment: Moment,
    ) -> Result<(), Refusal> {
        for (position, requirement) in aim.ability.requires.iter().enumerate() {
            let value = |formula| inputs.evaluate(formula).map_err(|refusal| refusal.at(position));
            let (observed, required) =
                (value(&requirement.observed)?, value(&requirement.required)?);
            if !requirement.comparison.holds(observed, required, requirement.tolerance) {
                let mut refusal = Refusal::from(Code::RequirementNotMet)
                    .at(position)
                    .comparing(observed, required);
                (refusal.subject, refusal.about) =
                    (requirement.subject, requirement.attribute.map(About::Attribute));
                return Err(refusal);
            }
        }
        for (position, id) in aim.ability.conditions.iter().enumerate() {
            let verdict = self.hooks.condition(*id, self, &attempt(aim, parameters, moment));
            verdict.map_err(|refusal| refusal.at(position).about(About::Extension(*id)))?;
        }
        Ok(())
    }

    /// Gate 8.
    #[inline(always)]
    fn costs_can_be_paid(
        &self,
        ability: &Ability,
        source: Row<'a>,
        inputs: &Inputs<'_>,
        amounts: &mut Amounts,
    ) -> Result<(), Refusal> {
        for (position, cost) in ability.costs.iter().enumerate() {
            let attribute = &self.rules[cost.attribute];
            let refused = |code| {
                Refusal::from(code)
                    .of(Subject::Source)
                    .at(position)
                    .about(About::Attribute(attribute.id))
            };
            let base = source.base(attribute).ok_or_else(|| refused(Code::MissingFragment))?;
            let amount = inputs.evaluate(&cost.amount).map_err(|refusal| refusal.at(position))?;
            let floor = attributes::floor(self.rules, source, attribute);
            if amount > 0.0 && base - amount < floor {
                return Err(refused(Code::CannotAfford).comparing(base - floor, amount));
            }
            amounts.push(amount);
        }
        Ok(())
    }

    /// Gate 9. Returns the host's plan with `own` worked in, if the ability names one.
    pub(crate) fn plan(
        &self,
        aim: &Aim<'a>,
        parameters: &Parameters,
        moment: Moment,
        own: &EffectLists,
    ) -> Result<Option<Plan>, Refusal> {
        let Some(id) = aim.ability.plan else { return Ok(None) };
        let plan =
            self.hooks.plan(id, self, &attempt(aim, parameters, moment)).and_then(|mut plan| {
                plan.complete(self.rules, aim, own, matches!(moment, Moment::Pulse(..)))?;
                merge(parameters, plan.parameters.checked(self.rules)?, &mut Merged::new())?;
                Ok(Some(plan))
            });
        plan.map_err(|refusal| refusal.about(About::Extension(id)))
    }
}

#[cold]
fn unfit(row: Row<'_>) -> Refusal {
    if row.is(Flags::BACKLOGGED) { Code::Backlogged } else { Code::Dead }.into()
}

pub(crate) fn tag_gate(rules: &Rules, row: Row<'_>, gate: &TagGate) -> Result<(), Refusal> {
    if !row.carries(FragmentSet::TAGS)
        && let Some(first) = gate.required.first().or(gate.blocked.first())
    {
        return Err(Refusal::from(Code::MissingFragment).about(About::Tag(first.tag)));
    }
    if let Some(position) = gate.required.iter().position(|query| !tags::holds(rules, row, *query))
    {
        return Err(Refusal::from(Code::MissingTag)
            .at(position)
            .about(About::Tag(gate.required[position].tag)));
    }
    match tags::first_held(rules, row, &gate.blocked) {
        Some((position, tag)) => {
            Err(Refusal::from(Code::BlockedByTag).at(position).about(About::Tag(tag)))
        }
        None => Ok(()),
    }
}

fn attempt<'p>(aim: &Aim<'_>, parameters: &'p Parameters, moment: Moment) -> Attempt<'p> {
    let (cast, pulse) = match moment {
        Moment::Start => (None, None),
        Moment::CastEnd(cast) => (Some(cast), None),
        Moment::Pulse(cast, pulse) => (Some(cast), Some(pulse)),
    };
    let (source, target) = (aim.source.entity(), aim.target().map(Row::entity));
    Attempt { ability: aim.ability.id, source, target, point: aim.point, cast, pulse, parameters }
}
