//! The read-only checks before an ability commits.

use abilium_core::catalog::{EffectLists, TagGate, TagQuery};
use abilium_core::{About, Code, ExtensionId, GroupId, Refusal, Subject, Time};
use abilium_effects::programs::Expression;

use abilium_effects::{Fault, Inputs, Reasons, Rules, tags};
use abilium_storage::field::{READY, RECHARGED};
use abilium_storage::{Flags, FragmentSet, Row};
use hecs::Entity;
use smallvec::SmallVec;

use crate::activation::Activation;
use crate::aim::{Aim, Pass, parties};
use crate::charges::Rule;
use crate::hooks::{Attempt, Hooks, Scene};
use crate::parameters::Merged;
use crate::plan::Plan;
use crate::program::{Comparing, Gate};
use crate::{grants, groups, stances};

pub struct Gates<'a> {
    pub scene: Scene<'a>,
    pub hooks: &'a dyn Hooks,
    pub reasons: Reasons<'a>,
}

/// What the ability's costs came to.
pub(crate) type Amounts = SmallVec<[f64; 4]>;

/// The source's grant slot, if it can act at all.
#[inline(always)]
pub(crate) fn able_slot(rules: &Rules, aim: &Aim<'_, '_>) -> Result<usize, Fault> {
    if aim.source.is(Flags::BACKLOGGED | Flags::DEAD) {
        return Err(unfit(aim.source).of(Subject::Source));
    }
    grants::granted_slot(rules, aim.source, aim.ability.id)
        .ok_or_else(|| grants::not_granted(aim.source, aim.ability.id).of(Subject::Source))
}

impl Gates<'_> {
    /// Whether the activation would get past every gate now.
    pub fn check(&self, source: Entity, activation: &Activation) -> Result<(), Fault> {
        self.check_with(source, activation, |aim, slot| {
            self.pass(aim, slot, &aim.ability.gates, &mut Amounts::new())?;
            aim.ability.plan.map_or(Ok(()), |id| self.plan(aim, id, &aim.ability.effects).map(drop))
        })
    }

    /// Whether the source could use the ability if it had a fitting target.
    pub fn check_usable(&self, source: Entity, activation: &Activation) -> Result<(), Fault> {
        self.check_with(source, activation, |aim, slot| {
            for gate in &aim.ability.gates {
                let is_of_the_target = matches!(
                    gate,
                    Gate::Target { .. }
                        | Gate::Targetable
                        | Gate::Range(_)
                        | Gate::Side(_)
                        | Gate::Policy(..)
                        | Gate::TargetTags(_)
                );
                match self.pass(
                    aim,
                    slot,
                    if is_of_the_target { &[] } else { std::slice::from_ref(gate) },
                    &mut Amounts::new(),
                ) {
                    Err(fault) if fault.code != Code::TargetRequired => return Err(fault),
                    _ => {}
                }
            }
            Ok(())
        })
    }

    #[inline(always)]
    fn check_with(
        &self,
        source: Entity,
        activation: &Activation,
        pass: impl FnOnce(&Aim<'_, '_>, usize) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let rules = self.scene.rules;
        self.with_aim(source, activation, |mut aim, merged| {
            let (ability, slot) = (aim.ability, able_slot(rules, &aim)?);
            if ability.is_toggle && stances::is_on(rules, aim.source, ability.id) {
                return Ok(());
            }
            aim.take_parameters(merged, self.reasons)?;
            pass(&aim, slot)
        })
    }

    #[inline(always)]
    pub(crate) fn with_aim<T>(
        &self,
        source: Entity,
        activation: &Activation,
        work: impl for<'w> FnOnce(Aim<'w, 'w>, &'w mut Merged) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let Scene { programs, rows, .. } = self.scene;
        let (ability, source, target) =
            parties((programs, self.reasons), source, activation, |it, _, _| rows.bind(it))?;
        let target = target.as_ref().map(|it| Some(it.as_ref()?.row()));
        work(Aim::new(activation, (ability, source.row(), target), Pass::Start), &mut Merged::new())
    }

    /// `slot` is that of the source's grant.
    #[inline(never)]
    pub(crate) fn pass(
        &self,
        aim: &Aim<'_, '_>,
        slot: usize,
        gates: &[Gate],
        amounts: &mut Amounts,
    ) -> Result<(), Fault> {
        gates.iter().try_for_each(|gate| self.pass_one(aim, slot, gate, amounts))
    }

    #[inline(always)]
    fn pass_one(
        &self,
        aim: &Aim<'_, '_>,
        slot: usize,
        gate: &Gate,
        amounts: &mut Amounts,
    ) -> Result<(), Fault> {
        // Each gate reads only what it needs. Otherwise the loop begins by reading for all of them.
        let aim = std::hint::black_box(aim);
        let of_target = |code| Err(Fault::from(code).of(Subject::Target));
        let ability = || About::Ability(aim.ability.id);
        let now = || aim.ability.clock.now(self.scene.now);
        match *gate {
            Gate::NotBusy if aim.source.is(Flags::BUSY) && aim.pass == Pass::Start => {
                Err(self.busy(aim.source))
            }
            Gate::NotBusy => Ok(()),
            Gate::Target { is_needed, needs_aim, allows_self, unfit: flags } => match aim.target {
                Some(target) if target == aim.source && !allows_self => {
                    of_target(Code::InvalidTarget)
                }
                Some(target) if target.is(flags) => Err(unfit(target).of(Subject::Target)),
                None if aim.is_target_gone => of_target(Code::InvalidTarget),
                None if aim.activation.is_miss => Ok(()),
                None if is_needed || (needs_aim && aim.activation.point.is_none()) => {
                    of_target(Code::TargetRequired)
                }
                _ => Ok(()),
            },
            Gate::Targetable => match aim.target {
                Some(target) if !self.scene.rules.template_of(target).is_targetable => {
                    of_target(Code::InvalidTarget)
                }
                _ => Ok(()),
            },
            Gate::Policy(..) if aim.activation.is_miss => Ok(()),
            Gate::Range(ref range) => {
                match (aim.source.position().distance(aim.centre()), self.value(aim, range)?) {
                    (distance, range) if distance > range => {
                        let refusal = Refusal::from(Code::OutOfRange).comparing(distance, range);
                        Err(self.reasons.keep(refusal.of(Subject::Target)))
                    }
                    _ => Ok(()),
                }
            }
            Gate::Side(affects) => match aim.target {
                Some(it) if !affects.admits(aim.source.team(), it.team(), it == aim.source) => {
                    of_target(Code::WrongTeam)
                }
                _ => Ok(()),
            },
            Gate::Policy(position, id) => self.policy(aim, position, id),
            Gate::SourceTags(ref tags) => self.tags(aim.source, Subject::Source, tags),
            Gate::NotInterrupted(ref tags) => self.holds_none(aim.source, Subject::Source, tags),
            Gate::TargetTags(ref tags) => {
                aim.target.map_or(Ok(()), |it| self.tags(it, Subject::Target, tags))
            }
            Gate::Cooldown => match aim.source.get(READY.at(slot)) {
                ready if ready > now() => {
                    Err(self.waiting(Code::OnCooldown, ability(), now().until(ready)))
                }
                _ => Ok(()),
            },
            Gate::Group { starts_with_cast: true, .. } if aim.pass != Pass::Start => Ok(()),
            Gate::Group { id, .. } => self.group_is_ready(aim.source, id),
            Gate::Charge => {
                let rule = Rule::on(self.scene.rules, aim.source, aim.ability.id);
                match rule.map(|it| it.in_hand(aim.source.get(RECHARGED.at(slot)), now())) {
                    Some((0, next)) => Err(self.waiting(Code::NoCharges, ability(), next)),
                    _ => Ok(()),
                }
            }
            Gate::Requirement(position, ref it) => {
                self.requirement(aim, it).map_err(|fault| self.keep_at(fault, position))
            }
            Gate::Condition(position, id) => self.condition(aim, position, id),
            Gate::Cost(position) => self
                .cost(aim, position)
                .map(|it| amounts.push(it))
                .map_err(|it| self.keep_at(it, position)),
        }
    }

    /// The value of one of the ability's own formulas that draws nothing.
    #[inline(always)]
    pub(crate) fn value(&self, aim: &Aim<'_, '_>, formula: &Expression) -> Result<f64, Fault> {
        if let Expression::Constant(value) = formula {
            Ok(*value)
        } else {
            self.work_out(aim, formula)
        }
    }

    #[inline(never)]
    fn work_out(&self, aim: &Aim<'_, '_>, formula: &Expression) -> Result<f64, Fault> {
        Inputs::of(aim.source, aim.ability.id, aim.parameters, self.scene.surroundings()).evaluate(
            self.scene.rules,
            formula,
            aim.target,
        )
    }

    /// The `radius` and the `max_targets` of the ability's area.
    pub(crate) fn area(&self, aim: &Aim<'_, '_>) -> Result<Option<[f64; 2]>, Fault> {
        let Some(area) = &aim.ability.area else { return Ok(None) };
        Ok(Some([self.value(aim, &area.radius)?, self.value(aim, &area.max_targets)?]))
    }

    /// For a position in a list that may be long.
    #[cold]
    fn keep_at(&self, fault: Fault, position: usize) -> Fault {
        self.reasons.keep(self.reasons.refusal(fault).at(position))
    }

    #[cold]
    fn waiting(&self, code: Code, about: About, left: Time) -> Fault {
        let refusal = Refusal::from(code).of(Subject::Source).about(about);
        self.reasons.keep(refusal.ready_in(left))
    }

    #[cold]
    fn busy(&self, source: Row<'_>) -> Fault {
        let (ability, ends) =
            source.cast().map(|cast| (cast.ability, cast.ends)).unwrap_or_default();
        self.waiting(
            Code::Busy,
            About::Ability(self.scene.rules.id(ability)),
            self.scene.now.until(ends),
        )
    }

    #[inline(always)]
    fn tags(&self, row: Row<'_>, subject: Subject, gate: &TagGate) -> Result<(), Fault> {
        if !row.carries(FragmentSet::TAGS)
            && let Some(first) = gate.required.first().or(gate.blocked.first())
        {
            return Err(Fault::about(Code::MissingFragment, first.tag).of(subject));
        }
        if let Some(position) =
            gate.required.iter().position(|it| !tags::holds(self.scene.rules, row, *it))
        {
            return Err(self.keep_at(
                Fault::about(Code::MissingTag, gate.required[position].tag).of(subject),
                position,
            ));
        }
        self.holds_none(row, subject, &gate.blocked)
    }

    #[inline(always)]
    fn holds_none(
        &self,
        row: Row<'_>,
        subject: Subject,
        queries: &[TagQuery],
    ) -> Result<(), Fault> {
        match tags::first_held(self.scene.rules, row, queries) {
            Some((position, tag)) => {
                Err(self.keep_at(Fault::about(Code::BlockedByTag, tag).of(subject), position))
            }
            None => Ok(()),
        }
    }

    /// Whether one of many recipients gets past an ability's `target_tags`.
    pub(crate) fn admits(&self, row: Row<'_>, gate: &TagGate) -> bool {
        self.tags(row, Subject::Target, gate).is_ok()
    }

    fn group_is_ready(&self, source: Row<'_>, group: GroupId) -> Result<(), Fault> {
        let now = self.scene.now;
        let soonest = || groups::running(source, now).map(|(_, ready)| ready).min().unwrap_or(now);
        match groups::slot_for(self.scene.rules, source, group, now) {
            Some((_, ready)) if ready <= now => Ok(()),
            Some((_, ready)) => {
                Err(self.waiting(Code::OnGroupCooldown, About::Group(group), now.until(ready)))
            }
            None => {
                Err(self.waiting(Code::GroupCapacity, About::Group(group), now.until(soonest())))
            }
        }
    }

    #[inline(never)]
    fn policy(&self, aim: &Aim<'_, '_>, position: usize, id: ExtensionId) -> Result<(), Fault> {
        self.hooks.policy(id, &self.scene, &Attempt::of(aim, self.scene.rules)).map_err(
            |mut refusal| {
                refusal.observed = Some(aim.source.position().distance(aim.centre()));
                self.reasons
                    .keep(refusal.of(Subject::Target).at(position).about(About::Extension(id)))
            },
        )
    }

    #[inline(never)]
    fn condition(&self, aim: &Aim<'_, '_>, position: usize, id: ExtensionId) -> Result<(), Fault> {
        let verdict = self.hooks.condition(id, &self.scene, &Attempt::of(aim, self.scene.rules));
        verdict
            .map_err(|refusal| self.reasons.keep(refusal.at(position).about(About::Extension(id))))
    }

    #[inline(never)]
    fn requirement(&self, aim: &Aim<'_, '_>, it: &Comparing) -> Result<(), Fault> {
        let value = |it| self.value(aim, it);
        let (observed, required) = (value(&it.observed)?, value(&it.required)?);
        if it.comparison.holds(observed, required, it.tolerance) {
            return Ok(());
        }
        let mut refusal = Refusal::from(Code::RequirementNotMet).comparing(observed, required);
        (refusal.subject, refusal.about) = (it.subject, it.attribute.map(About::Attribute));
        Err(self.reasons.keep(refusal))
    }

    /// What a cost comes to, if it can be paid.
    #[inline(always)]
    fn cost(&self, aim: &Aim<'_, '_>, position: usize) -> Result<f64, Fault> {
        let (attribute, amount) = &aim.ability.costs[position];
        let fault = |code| Fault::about(code, attribute.id).of(Subject::Source);
        let base = aim.source.base(attribute.slot).ok_or_else(|| fault(Code::MissingFragment))?;
        let amount = self.value(aim, amount)?;
        if !attribute.affords(aim.source, base, amount) {
            let floor = attribute.floor(aim.source);
            let refusal = self.reasons.refusal(fault(Code::CannotAfford));
            return Err(self.reasons.keep(refusal.comparing(base - floor, amount)));
        }
        Ok(amount)
    }

    /// The last gate. Returns the host's plan with `own` worked in.
    #[inline(never)]
    pub(crate) fn plan(
        &self,
        aim: &Aim<'_, '_>,
        id: ExtensionId,
        own: &EffectLists,
    ) -> Result<Plan, Fault> {
        let plan = self.hooks.plan(id, &self.scene, &Attempt::of(aim, self.scene.rules));
        let plan = plan.and_then(|mut plan| plan.complete(self.reasons, aim, own).map(|()| plan));
        plan.map_err(|refusal| self.reasons.keep(refusal.about(About::Extension(id))))
    }
}

#[cold]
fn unfit(row: Row<'_>) -> Fault {
    if row.is(Flags::BACKLOGGED) { Code::Backlogged } else { Code::Dead }.into()
}
