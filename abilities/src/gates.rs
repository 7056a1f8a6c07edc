//! The read-only checks before an ability commits.

use abilium_core::catalog::{EffectLists, TagGate};
use abilium_core::{About, CastId, Code, ExtensionId, GroupId, Refusal, Subject, Time};
use abilium_effects::{Inputs, Parameters, Rules, tags};
use abilium_storage::field::{READY, RECHARGED};
use abilium_storage::{Binding, Flags, FragmentSet, Row};
use hecs::Entity;
use smallvec::SmallVec;

use crate::activation::Activation;
use crate::aim::{Aim, Target, parties};
use crate::hooks::{Attempt, Hooks, Scene};
use crate::parameters::{Merged, merge};
use crate::plan::Plan;
use crate::program::{Comparing, Gate};
use crate::{charges, grants, groups, stances};

/// Why the gates are being passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    Start,
    CastEnd(CastId),
    /// With the pulse's number, from 1.
    Pulse(CastId, u32),
}

#[derive(Clone, Copy)]
pub struct Gates<'a> {
    pub scene: Scene<'a>,
    pub hooks: &'a dyn Hooks,
}

/// An activation on its way through the gates.
#[derive(Clone, Copy)]
pub(crate) struct Passage<'a> {
    pub aim: &'a Aim<'a>,
    /// The source's grant slot.
    pub slot: usize,
    /// With the ability's defaults.
    pub parameters: &'a Parameters,
    pub pass: Pass,
}

/// What the ability's costs came to.
pub(crate) type Amounts = SmallVec<[f64; 4]>;

/// The source's grant slot, if it can act at all.
#[inline(always)]
pub(crate) fn able_slot(rules: &Rules, aim: &Aim<'_>) -> Result<usize, Refusal> {
    if aim.source.is(Flags::BACKLOGGED | Flags::DEAD) {
        return Err(unfit(aim.source).of(Subject::Source));
    }
    grants::granted_slot(rules, aim.source, aim.ability.id).ok_or_else(|| {
        grants::not_granted(aim.source, aim.ability.id).of(Subject::Source).refusal(rules)
    })
}

impl Gates<'_> {
    /// Whether the activation would get past every gate now.
    pub fn check(&self, source: Entity, activation: &Activation) -> Result<(), Refusal> {
        let Scene { rules, programs, rows, .. } = self.scene;
        let (ability, source, target) = parties(programs, source, activation, |it| rows.bind(it))?;
        let aim = &Aim::new(rules, activation, (ability, source.row(), target.map(Binding::row)))?;
        let (slot, mut merged) = (able_slot(rules, aim)?, Merged::new());
        if ability.is_toggle && stances::is_on(rules, aim.source, ability.id) {
            return Ok(());
        }
        let parameters = merge(&ability.parameters, aim.overrides, &mut merged)?;
        let passage = &Passage { aim, slot, parameters, pass: Pass::Start };
        self.pass(passage, &ability.gates, &mut Amounts::new())?;
        self.plan(passage, &ability.effects).map(drop)
    }

    #[inline(always)]
    pub(crate) fn pass(
        &self,
        passage: &Passage<'_>,
        gates: &[Gate],
        amounts: &mut Amounts,
    ) -> Result<(), Refusal> {
        let (Passage { aim, slot, pass, .. }, Scene { rules, now, .. }) = (*passage, self.scene);
        let (source, target) = (aim.source, aim.target());
        let of_target = |code| Refusal::from(code).of(Subject::Target);
        let ability = || About::Ability(aim.ability.id);
        for gate in gates {
            match *gate {
                Gate::NotBusy if pass == Pass::Start && source.is(Flags::BUSY) => {
                    return Err(self.busy(source));
                }
                Gate::NotBusy => {}
                Gate::Target { is_needed, needs_aim, allows_self, reaches_the_dead } => {
                    match aim.target {
                        Target::Found(it) if it == source && !allows_self => {
                            return Err(of_target(Code::InvalidTarget));
                        }
                        Target::Found(it)
                            if it.is(Flags::BACKLOGGED)
                                || (it.is(Flags::DEAD) && !reaches_the_dead) =>
                        {
                            return Err(unfit(it).of(Subject::Target));
                        }
                        Target::Gone => return Err(of_target(Code::InvalidTarget)),
                        Target::None if is_needed || (needs_aim && aim.point.is_none()) => {
                            return Err(of_target(Code::TargetRequired));
                        }
                        _ => {}
                    }
                }
                Gate::Range(range) => {
                    let distance = source.position().distance(aim.centre());
                    if distance > range {
                        return Err(of_target(Code::OutOfRange).comparing(distance, range));
                    }
                }
                Gate::Side(affects) => {
                    if target
                        .is_some_and(|it| !affects.admits(source.team(), it.team(), it == source))
                    {
                        return Err(of_target(Code::WrongTeam));
                    }
                }
                Gate::Policy(position, id) => {
                    self.policy(passage, id).map_err(|it| it.at(position))?
                }
                Gate::SourceTags(ref tags) => {
                    tag_gate(rules, source, tags).map_err(|it| it.of(Subject::Source))?
                }
                Gate::NotInterrupted(ref queries) => {
                    if let Some((position, tag)) = tags::first_held(rules, source, queries) {
                        return Err(Refusal::from(Code::BlockedByTag)
                            .of(Subject::Source)
                            .at(position)
                            .about(About::Tag(tag)));
                    }
                }
                Gate::TargetTags(ref tags) => {
                    target
                        .map_or(Ok(()), |it| tag_gate(rules, it, tags))
                        .map_err(|it| it.of(Subject::Target))?;
                }
                Gate::Cooldown => {
                    let ready = source.get(READY.at(slot));
                    if ready > now {
                        return Err(waiting(Code::OnCooldown, ability(), ready - now));
                    }
                }
                Gate::Group { starts_with_cast: true, .. } if pass != Pass::Start => {}
                Gate::Group { id, .. } => group_is_ready(source, id, now)?,
                Gate::Charge(rule) => {
                    if let (0, next) = charges::in_hand(rule, source.get(RECHARGED.at(slot)), now) {
                        return Err(waiting(Code::NoCharges, ability(), next));
                    }
                }
                Gate::Requirement(position, ref it) => {
                    self.requirement(passage, it).map_err(|it| it.at(position))?
                }
                Gate::Condition(position, id) => {
                    self.condition(passage, id).map_err(|it| it.at(position))?
                }
                Gate::Cost(position) => {
                    amounts.push(self.cost(passage, position).map_err(|it| it.at(position))?)
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn busy(&self, source: Row<'_>) -> Refusal {
        let (refusal, Scene { rules, now, .. }) =
            (Refusal::from(Code::Busy).of(Subject::Source), self.scene);
        source.cast().map_or(refusal, |cast| {
            refusal.about(About::Ability(rules.id(cast.ability))).ready_in(now.until(cast.ends))
        })
    }

    #[inline(never)]
    fn policy(&self, passage: &Passage<'_>, id: ExtensionId) -> Result<(), Refusal> {
        self.hooks.policy(id, &self.scene, &passage.attempt()).map_err(|mut refusal| {
            refusal.observed = Some(passage.aim.source.position().distance(passage.aim.centre()));
            refusal.of(Subject::Target).about(About::Extension(id))
        })
    }

    #[inline(never)]
    fn condition(&self, passage: &Passage<'_>, id: ExtensionId) -> Result<(), Refusal> {
        self.hooks
            .condition(id, &self.scene, &passage.attempt())
            .map_err(|it| it.about(About::Extension(id)))
    }

    #[inline(never)]
    fn requirement(&self, passage: &Passage<'_>, it: &Comparing) -> Result<(), Refusal> {
        let (rules, inputs) =
            (self.scene.rules, Inputs::of(passage.aim.source, passage.parameters));
        let value =
            |it| inputs.evaluate(rules, it, passage.aim.target()).map_err(|it| it.refusal(rules));
        let (observed, required) = (value(&it.observed)?, value(&it.required)?);
        if it.comparison.holds(observed, required, it.tolerance) {
            return Ok(());
        }
        let mut refusal = Refusal::from(Code::RequirementNotMet).comparing(observed, required);
        (refusal.subject, refusal.about) = (it.subject, it.attribute.map(About::Attribute));
        Err(refusal)
    }

    /// What a cost comes to, if it can be paid.
    #[inline(always)]
    fn cost(
        &self,
        &Passage { aim, parameters, .. }: &Passage<'_>,
        position: usize,
    ) -> Result<f64, Refusal> {
        let (rules, (attribute, amount)) = (self.scene.rules, &aim.ability.costs[position]);
        let refused =
            |code| Refusal::from(code).of(Subject::Source).about(About::Attribute(attribute.id));
        let base = aim.source.base(attribute.slot).ok_or_else(|| refused(Code::MissingFragment))?;
        let amount = Inputs::of(aim.source, parameters).evaluate(rules, amount, aim.target());
        let (amount, floor) =
            (amount.map_err(|fault| fault.refusal(rules))?, attribute.floor(aim.source));
        if amount > 0.0 && base - amount < floor {
            return Err(refused(Code::CannotAfford).comparing(base - floor, amount));
        }
        Ok(amount)
    }

    /// The last gate. Returns the host's plan with `own` worked in, if the ability names one.
    #[inline(never)]
    pub(crate) fn plan(
        &self,
        passage: &Passage<'_>,
        own: &EffectLists,
    ) -> Result<Option<Plan>, Refusal> {
        let (Some(id), rules) = (passage.aim.ability.plan, self.scene.rules) else {
            return Ok(None);
        };
        let plan = self.hooks.plan(id, &self.scene, &passage.attempt()).and_then(|mut plan| {
            plan.complete(rules, passage.aim, own, matches!(passage.pass, Pass::Pulse(..)))?;
            merge(passage.parameters, plan.parameters.checked(rules)?, &mut Merged::new())?;
            Ok(Some(plan))
        });
        plan.map_err(|refusal| refusal.about(About::Extension(id)))
    }
}

#[cold]
fn unfit(row: Row<'_>) -> Refusal {
    if row.is(Flags::BACKLOGGED) { Code::Backlogged } else { Code::Dead }.into()
}

#[cold]
fn waiting(code: Code, about: About, time: Time) -> Refusal {
    Refusal::from(code).of(Subject::Source).about(about).ready_in(time)
}

#[inline]
fn group_is_ready(source: Row<'_>, group: GroupId, now: Time) -> Result<(), Refusal> {
    let soonest = || groups::running(source, now).map(|(_, ready)| ready).min().unwrap_or(now);
    match groups::slot_for(source, group, now) {
        Some((_, ready)) if ready <= now => Ok(()),
        Some((_, ready)) => Err(waiting(Code::OnGroupCooldown, About::Group(group), ready - now)),
        None => Err(waiting(Code::GroupCapacity, About::Group(group), soonest() - now)),
    }
}

#[inline(always)]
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

impl<'a> Passage<'a> {
    fn attempt(&self) -> Attempt<'a> {
        let Self { aim, parameters, pass, .. } = *self;
        let (cast, pulse) = match pass {
            Pass::Start => (None, None),
            Pass::CastEnd(cast) => (Some(cast), None),
            Pass::Pulse(cast, pulse) => (Some(cast), Some(pulse)),
        };
        let (source, target) = (aim.source.entity(), aim.target().map(Row::entity));
        Attempt {
            ability: aim.ability.id,
            source,
            target,
            point: aim.point,
            cast,
            pulse,
            parameters,
        }
    }
}
