//! Working a tooltip out, from the formulas alone. Nothing is applied, so no gate and no state is in the way.

use abilium_core::catalog::{
    Clock, EffectKind, Entry, EntryList, Expiry, Instant, Let, Listed, Modifier, Operation,
    Persistent, Recipient, Renewal, Stacking,
};
use abilium_core::formula::{Binary, Estimate, Estimates, Formula, Input, TagContext};
use abilium_core::rounding::count_within;
use abilium_core::{Affects, Code, EffectId, ParameterId, Subject, Time, limits};
use abilium_effects::programs::{duration_from, period_from};
use abilium_effects::{Circumstances, Fault, Inputs, Rules};
use abilium_storage::Row;
use hecs::Entity;

use crate::activation::Activation;
use crate::gates::Gates;
use crate::tooltip::{Quantity, Tooltip, TooltipLine, product};

const ZERO: Estimate = Estimate::exactly(0.0);
const ONE: Estimate = Estimate::exactly(1.0);

/// How an effect comes to be applied.
#[derive(Clone)]
struct Case {
    recipient: Subject,
    /// At how many moments.
    times: Estimate,
    /// How often at each of them.
    burst: Estimate,
    stacks: Estimate,
    /// Beyond the ability's. The last for each name counts.
    parameters: Vec<(ParameterId, Estimate)>,
    lets: Vec<Estimate>,
    outer_lets: Vec<Estimate>,
    is_reaction: bool,
    /// The effects that have led to it.
    causes: Vec<EffectId>,
}

struct Appraisal<'a> {
    rules: &'a Rules,
    inputs: Inputs<'a>,
    source: Row<'a>,
    target: Option<Row<'a>>,
    lines: Vec<TooltipLine>,
    /// How many more effects it will look at.
    patience: usize,
}

struct Reader<'r, 'a> {
    appraisal: &'r Appraisal<'a>,
    case: &'r Case,
    context: TagContext,
    missing: Option<ParameterId>,
}

impl Estimates for Reader<'_, '_> {
    fn input(&mut self, input: Input) -> Estimate {
        let (Appraisal { rules, inputs, .. }, case) = (self.appraisal, self.case);
        match input {
            Input::OuterLet(position) => {
                return case.outer_lets.get(usize::from(position)).copied().unwrap_or(ZERO);
            }
            Input::Parameter(name)
                if let Some(it) = case.parameters.iter().rfind(|it| it.0 == name) =>
            {
                return it.1;
            }
            _ => {}
        }
        let circumstances =
            &Circumstances { is_reaction: case.is_reaction, ..*inputs.circumstances };
        let (recipient, input) =
            (self.appraisal.row_of(case.recipient), rules.scoped(input, Some(self.context)));
        let value = Inputs { circumstances, ..*inputs }.value(rules, recipient, input);
        if let (Input::Parameter(name), None) = (input, value) {
            self.missing = Some(name);
        }
        Estimate::exactly(value.unwrap_or_default())
    }

    fn local(&mut self, index: u8) -> Estimate {
        self.case.lets.get(usize::from(index)).copied().unwrap_or(ZERO)
    }
}

impl Gates<'_> {
    pub fn tooltip(&self, source: Entity, activation: &Activation) -> Result<Tooltip, Fault> {
        self.with_aim(source, activation, |mut aim, merged| {
            aim.take_parameters(merged, self.reasons)?;
            let (rules, inputs, source, target) =
                (self.scene.rules, self.inputs_with_defaults(&aim), aim.source, aim.target);
            let mut it = Appraisal {
                rules,
                inputs,
                source,
                target,
                lines: Vec::new(),
                patience: 16 * limits::TOOLTIP_LINES,
            };
            let (ability, mut case) = (&rules[aim.ability.id], Case::on(Subject::Target));
            it.lists([&ability.effects.on_self, &ability.effects.on_target], &case)?;
            if let Some(channel) = &ability.channel {
                let [duration, period] = [&channel.duration, &channel.period]
                    .map(|span| it.value(span, &case, TagContext::ABILITY));
                case.times = periods_in(duration?, period?, false);
                it.lists([&channel.effects.on_self, &channel.effects.on_target], &case)?;
            }
            it.lines.truncate(limits::TOOLTIP_LINES);
            Ok(Tooltip(it.lines))
        })
    }
}

impl Case {
    fn on(recipient: Subject) -> Self {
        let (parameters, lets, outer_lets, causes) = Default::default();
        Self {
            recipient,
            times: ONE,
            burst: ONE,
            stacks: ONE,
            parameters,
            lets,
            outer_lets,
            is_reaction: false,
            causes,
        }
    }

    fn applications(&self) -> Estimate {
        product(self.times, self.burst)
    }

    /// For applications that join one instance. Returns how many times its `duration` that lasts.
    fn join(&mut self, rule: &Stacking, most: Estimate) -> Estimate {
        let joined = self.burst.with(Binary::Max, ONE);
        self.burst = self.burst.with(Binary::Min, ONE);
        self.stacks = product(self.stacks, joined);
        if self.times.greatest > 1.0 {
            // Those of different moments may each run their course, or all pile up in one.
            self.stacks = Estimate::around(
                self.stacks.usual,
                [self.stacks.least, self.stacks.greatest * self.times.greatest],
            );
            self.times = Estimate::around(
                self.times.usual,
                [self.times.least.min(1.0), self.times.greatest],
            );
        }
        self.stacks = self.stacks.with(Binary::Min, most);
        match rule.renewal {
            Renewal::Extend => joined,
            Renewal::Pandemic => joined.map(|count| if count > 1.0 { 1.3 } else { 1.0 }),
            _ => ONE,
        }
    }

    /// For what an instance does later, so many times.
    fn later(&self, times: Estimate) -> Self {
        Self {
            times: product(self.applications(), times),
            burst: ONE,
            lets: Vec::new(),
            outer_lets: self.lets.clone(),
            ..self.clone()
        }
    }
}

/// How many periods end within a duration, with the share of a last one if that counts.
fn periods_in(duration: Estimate, period: Estimate, has_partial: bool) -> Estimate {
    let count = |duration: f64, period: f64| match duration_from(duration).zip(period_from(period))
    {
        None => 0.0,
        Some(_) if duration == f64::INFINITY => duration,
        Some(_) if has_partial => duration / period,
        Some((duration, period)) => (duration.ticks() / period.ticks()) as f64,
    };
    let ends = [count(duration.least, period.greatest), count(duration.greatest, period.least)];
    Estimate::around(count(duration.usual, period.usual), ends)
}

/// The pulses of the average stack, when they end one by one and so the nth lasts n durations.
fn periods_of_stacks(
    stacks: Estimate,
    duration: Estimate,
    period: Estimate,
    has_partial: bool,
) -> Estimate {
    let average = |stacks: f64| {
        let stacks = (stacks as u16).max(1);
        let each = (1..=stacks).map(|nth| {
            periods_in(duration.map(|it| it * f64::from(nth)), period, has_partial && nth == stacks)
        });
        each.fold(ZERO, |sum, it| sum.with(Binary::Add, it)).map(|sum| sum / f64::from(stacks))
    };
    Estimate::around(
        average(stacks.usual).usual,
        [average(stacks.least).least, average(stacks.greatest).greatest],
    )
}

fn whole(count: Estimate, most: u16) -> Estimate {
    count.map(|it| count_within(it, 0, most).into())
}

fn not_negative(amount: Estimate) -> Estimate {
    amount.with(Binary::Max, ZERO)
}

impl<'a> Appraisal<'a> {
    fn row_of(&self, party: Subject) -> Option<Row<'a>> {
        if party == Subject::Source { Some(self.source) } else { self.target }
    }

    fn value(
        &self,
        formula: &Formula,
        case: &Case,
        context: TagContext,
    ) -> Result<Estimate, Fault> {
        let mut reader = Reader { appraisal: self, case, context, missing: None };
        let value = formula.estimate(&mut reader);
        match reader.missing {
            Some(name) => Err(Fault::about(Code::MissingParameter, name)),
            None if value.usual.is_finite() => Ok(value),
            None => Err(Code::NotFinite.into()),
        }
    }

    /// Counts a `when` among the case's times. Returns whether it can hold.
    fn admit(
        &self,
        when: Option<&Formula>,
        case: &mut Case,
        context: TagContext,
    ) -> Result<bool, Fault> {
        let holds = when.map_or(Ok(ONE), |it| self.value(it, case, context))?;
        case.burst = product(case.burst, holds.choose(|holds| if holds { ONE } else { ZERO }));
        Ok(case.applications().greatest > 0.0)
    }

    fn lists(&mut self, lists: [&[Listed]; 2], case: &Case) -> Result<(), Fault> {
        for (recipient, list) in [Subject::Source, Subject::Target].into_iter().zip(lists) {
            for listed in list {
                match listed.entry {
                    Some(entry) => self.entry(&self.rules[entry], case.clone(), recipient)?,
                    None => self.effect(listed.effect, Case { recipient, ..case.clone() })?,
                }
            }
        }
        Ok(())
    }

    fn entries(&mut self, list: EntryList, case: &Case) -> Result<(), Fault> {
        self.rules[list]
            .iter()
            .try_for_each(|entry| self.entry(entry, case.clone(), case.recipient))
    }

    /// `case` is that of whatever names it, and `recipient` is who would have received it.
    fn entry(&mut self, entry: &Entry, mut case: Case, recipient: Subject) -> Result<(), Fault> {
        if !self.admit(entry.when.as_ref(), &mut case, entry.context)? {
            return Ok(());
        }
        let value = |formula: &Formula| self.value(formula, &case, entry.context);
        let count = |formula: &Option<Formula>, most| {
            formula.as_ref().map_or(Ok(ONE), |it| value(it).map(|it| whole(it, most)))
        };
        let (times, stacks) =
            (count(&entry.times, u8::MAX.into())?, count(&entry.stacks, u16::MAX)?);
        let given: Vec<_> = entry
            .with
            .iter()
            .map(|(name, it)| Ok((*name, value(it)?)))
            .collect::<Result<_, Fault>>()?;
        case.parameters.extend(given);
        let recipient = match entry.to {
            // Whomever it lies around, it never reaches the source.
            _ if entry.area.is_some() && entry.affects == Affects::Foes => Subject::Target,
            Recipient::Target => recipient,
            _ => Subject::Source,
        };
        let burst = product(product(case.burst, times), stacks.with(Binary::Min, ONE));
        self.effect(entry.effect, Case { recipient, burst, stacks, ..case })
    }

    fn effect(&mut self, id: EffectId, mut case: Case) -> Result<(), Fault> {
        if case.causes.contains(&id)
            || case.causes.len() > 2 * limits::THEN_DEPTH
            || self.patience == 0
        {
            return Ok(());
        }
        self.patience -= 1;
        case.causes.push(id);
        let appraised = match &self.rules[id].kind {
            EffectKind::Instant(it) => self.instant(it, case, false),
            EffectKind::Persistent(it) => self.persistent(it, case),
        };
        appraised.map_err(|fault| fault.in_effect(id))
    }

    fn begin(
        &self,
        (lets, when): (&[Let], Option<&Formula>),
        case: &mut Case,
        context: TagContext,
    ) -> Result<bool, Fault> {
        case.lets.clear();
        for it in lets {
            case.lets.push(self.value(&it.formula, case, context)?);
        }
        self.admit(when, case, context)
    }

    fn tell(&mut self, (effect, case): (EffectId, &Case), quantity: Quantity, amount: Estimate) {
        let (recipient, amount, times) =
            (case.recipient, amount.tidied(), case.applications().tidied());
        self.lines.push(TooltipLine { effect, recipient, quantity, amount, times });
    }

    fn modifiers(
        &mut self,
        (id, case): (EffectId, &Case),
        modifiers: &[Modifier],
        context: TagContext,
    ) -> Result<(), Fault> {
        for Modifier { attribute, operation, magnitude, live, .. } in modifiers {
            let amount = self.value(
                magnitude,
                &if *live { case.later(ONE) } else { case.clone() },
                context,
            )?;
            let (quantity, amount) = match operation {
                Operation::Add => {
                    (Quantity::Add(*attribute), amount.with(Binary::Multiply, case.stacks))
                }
                Operation::Percent => {
                    (Quantity::Percent(*attribute), amount.with(Binary::Multiply, case.stacks))
                }
                Operation::Multiply => {
                    (Quantity::Multiply(*attribute), amount.with(Binary::Pow, case.stacks))
                }
                Operation::Set => (Quantity::Set(*attribute), amount),
            };
            self.tell((id, case), quantity, amount);
        }
        Ok(())
    }

    fn instant(&mut self, it: &Instant, mut case: Case, is_pulse: bool) -> Result<(), Fault> {
        if !self.begin((&it.lets, it.when.as_ref()), &mut case, it.context)? {
            return Ok(());
        }
        self.modifiers((it.id, &case), &it.modifiers, it.context)?;
        let mut dealt = None;
        for part in &it.damage {
            let mut amount =
                self.value(&part.amount, &case, part.context)?.with(Binary::Multiply, case.stacks);
            let taken = part.damage_type.and_then(|id| self.rules[id].taken.as_ref());
            if let Some(taken) = taken.filter(|_| self.row_of(case.recipient).is_some()) {
                amount =
                    self.value(taken, &Case { lets: vec![amount], ..case.clone() }, part.context)?;
            }
            self.tell((it.id, &case), Quantity::Damage(part.damage_type), not_negative(amount));
            dealt = Some(not_negative(amount).with(Binary::Add, dealt.unwrap_or(ZERO)));
        }
        let healed =
            it.heal.as_ref().map(|amount| self.value(amount, &case, it.context)).transpose()?;
        let healed = healed.map(|amount| not_negative(amount.with(Binary::Multiply, case.stacks)));
        healed.into_iter().for_each(|amount| self.tell((it.id, &case), Quantity::Healing, amount));
        case.is_reaction |= is_pulse;
        self.follow(
            it.then,
            case,
            dealt.or(healed).map(|amount| [amount, dealt.unwrap_or(ZERO), ZERO]),
        )
    }

    /// `measures` are the parent's `amount`, `health_lost` and `overheal`, if it has any.
    fn follow(
        &mut self,
        list: EntryList,
        mut case: Case,
        measures: Option<[Estimate; 3]>,
    ) -> Result<(), Fault> {
        let names = self.rules.measured;
        for (at, name) in [names.amount, names.health_lost, names.overheal].into_iter().enumerate()
        {
            let is_given = |name| {
                self.inputs.parameters.iter().any(|it| it.0 == name)
                    || case.parameters.iter().any(|it| it.0 == name)
            };
            let name = name.filter(|name| measures.is_some() || !is_given(*name));
            case.parameters.extend(name.map(|name| (name, measures.map_or(ZERO, |it| it[at]))));
        }
        self.entries(list, &case)
    }

    fn persistent(&mut self, it: &Persistent, mut case: Case) -> Result<(), Fault> {
        if !self.begin((&it.lets, it.when.as_ref()), &mut case, it.context)? {
            return Ok(());
        }
        let value = |formula: &Formula| self.value(formula, &case, it.context);
        let counted = |span: Estimate| match it.clock {
            Clock::Seconds => span,
            clock => span.map(|it| clock.whole(Time::from_seconds(it.max(0.0))).seconds()),
        };
        let span = |formula: &Option<Formula>| {
            formula.as_ref().map(|it| value(it).map(counted)).transpose()
        };
        let (mut duration, period) = (span(&it.duration)?, span(&it.period)?);
        let (pool, most) = (
            it.absorb.as_ref().map(|it| value(&it.amount)),
            it.stacking.as_ref().map(|it| value(&it.max)),
        );
        let applied = case.clone();
        if let Some((rule, most)) = it.stacking.as_ref().zip(most.transpose()?) {
            let stretch = case.join(rule, whole(most, u16::MAX).with(Binary::Max, ONE));
            duration = duration.map(|it| it.with(Binary::Multiply, stretch)).map(counted);
        }
        duration
            .into_iter()
            .for_each(|amount| self.tell((it.id, &case), Quantity::Duration, amount));
        self.modifiers((it.id, &case), &it.modifiers, it.context)?;
        if let Some(pool) = pool.transpose()? {
            self.tell(
                (it.id, &case),
                Quantity::Shield,
                not_negative(pool.with(Binary::Multiply, case.stacks)),
            );
        }
        if let Some((pulse, period)) = it.pulse.as_ref().zip(period) {
            let lasts = duration.unwrap_or(Estimate::exactly(f64::INFINITY));
            let mut pulses = if it.stacking.as_ref().is_some_and(|rule| rule.expiry == Expiry::One)
            {
                periods_of_stacks(case.stacks, lasts, period, it.partial_pulse)
            } else {
                periods_in(lasts, period, it.partial_pulse)
            };
            if it.stacking.is_some() && case.times.greatest > 1.0 {
                // What is left over of each duration can add up to further periods.
                pulses = Estimate::around(pulses.usual, [pulses.least, pulses.greatest + 1.0]);
            }
            self.instant(
                pulse,
                case.later(pulses.map(|count| count + f64::from(it.pulse_on_apply))),
                true,
            )?;
        }
        for list in [it.on_expire, it.on_end].into_iter().filter(|_| duration.is_some()) {
            self.follow(list, Case { is_reaction: true, ..case.later(ONE) }, None)?;
        }
        self.follow(it.then, applied, None)
    }
}
