//! Explanations in words, for the console and the studio.

use abilium::explain::{Cause, Explained, Explanation, StepKind, Test, Working};
use abilium::hecs::Entity;
use abilium::{Catalog, Id};
use serde::Serialize;

use crate::script::wording::{figure, figures, span};

/// An explanation with its names looked up.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Account {
    pub number: u64,
    pub seconds: f64,
    pub kind: Kind,
    /// One line, such as `foe takes 12 Fire damage from mage`.
    pub headline: String,
    /// What the headline says that a hit or a heal came to.
    pub amount: f64,
    /// The health lost or gained.
    pub health: f64,
    pub steps: Vec<Step>,
    /// The `when` that stopped a trigger, if one did.
    pub when: Option<Formula>,
    /// Nearest first.
    pub causes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Hit,
    Heal,
    Silence,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    pub label: String,
    pub before: f64,
    pub after: f64,
    pub formula: Option<Formula>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Formula {
    pub text: String,
    pub readings: Vec<Reading>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reading {
    pub name: String,
    pub value: f64,
    pub is_roll: bool,
}

/// Where the names in an account come from.
#[derive(Clone, Copy)]
pub struct Naming<'a> {
    pub catalog: &'a Catalog,
    pub entity: &'a dyn Fn(Entity) -> String,
}

impl Naming<'_> {
    pub fn account(self, explanation: &Explanation) -> Account {
        let (who, health) = ((self.entity)(explanation.entity), explanation.health());
        let (kind, amount, deed, when) = match &explanation.what {
            Explained::Hit { source, damage_type, amount, .. } => {
                let kind = damage_type.map(|id| format!(" {}", self.of(id))).unwrap_or_default();
                (
                    Kind::Hit,
                    *amount,
                    format!(
                        "takes {}{kind} damage{}",
                        figure(*amount),
                        self.party("from", *source)
                    ),
                    None,
                )
            }
            Explained::Heal { source, .. } => (
                Kind::Heal,
                health,
                format!("is healed for {}{}", figure(health), self.party("by", *source)),
                None,
            ),
            Explained::Silence { effect, list, position, on, test, .. } => {
                let deed = format!(
                    "has {}.{list}[{position}], on {on}, stay silent: {}",
                    self.of(*effect),
                    reason(test)
                );
                (
                    Kind::Silence,
                    0.0,
                    deed,
                    if let Test::When(working) = test { Some(working.into()) } else { None },
                )
            }
            _ => (Kind::Silence, 0.0, "has something happen".to_owned(), None),
        };
        let steps = explanation.steps.iter().map(|step| Step {
            label: self.label(step.kind),
            before: step.before,
            after: step.after,
            formula: step.working.as_ref().map(Formula::from),
        });
        Account {
            number: explanation.number,
            seconds: explanation.time.seconds(),
            kind,
            headline: format!("{who} {deed}"),
            amount,
            health,
            steps: steps.collect(),
            when,
            causes: explanation.causes.iter().map(|cause| self.cause(*cause)).collect(),
        }
    }

    /// A patch may have taken the name away.
    pub(crate) fn of(&self, id: impl Id) -> &str {
        self.catalog.name(id).unwrap_or("(removed)")
    }

    pub(crate) fn party(self, word: &str, entity: Option<Entity>) -> String {
        entity.map(|entity| format!(" {word} {}", (self.entity)(entity))).unwrap_or_default()
    }

    fn label(self, kind: StepKind) -> String {
        match kind {
            StepKind::Intercept(effect) => format!("intercept of {}", self.of(effect)),
            StepKind::Shield(effect) => format!("shield {}", self.of(effect)),
            StepKind::Absorption(attribute) => format!("absorbed by {}", self.of(attribute)),
            StepKind::Floor => "no less than 0".to_owned(),
            plain => format!("{plain:?}").to_lowercase(),
        }
    }

    fn cause(self, cause: Cause) -> String {
        let held = |part, effect, holder| {
            format!("{part} of {}{}", self.of(effect), self.party("on", Some(holder)))
        };
        match cause {
            Cause::Ability(ability, user) => {
                format!("ability {}{}", self.of(ability), self.party("of", user))
            }
            Cause::Effect(effect, source) => {
                format!("effect {}{}", self.of(effect), self.party("from", source))
            }
            Cause::Pulse(effect, source) => {
                format!("pulse of {}{}", self.of(effect), self.party("from", source))
            }
            Cause::Trigger(effect, holder) => held("trigger", effect, holder),
            Cause::Intercept(effect, holder) => held("intercept", effect, holder),
            Cause::FollowUp(effect, holder) => held("aura or follow-up", effect, holder),
            Cause::Damage(source) => format!("the host's damage{}", self.party("from", source)),
            Cause::Signal(tag) => format!("signal {}", self.of(tag)),
            other => format!("{other:?}"),
        }
    }
}

fn reason(test: &Test) -> String {
    match test {
        Test::Paused => "its instance is paused".to_owned(),
        Test::Types => "nothing that it covers is left".to_owned(),
        Test::Tags => "the cause has none of its `tags`".to_owned(),
        Test::ChainDepth => "the chain of reactions is too deep".to_owned(),
        Test::OwnChain => "its effect has already reacted in this chain".to_owned(),
        Test::Cooldown(left) => format!("its `cooldown` has {} left", span(*left)),
        Test::Spent => "it has already acted, and its instance has gone".to_owned(),
        Test::When(_) => "its `when` does not hold".to_owned(),
        Test::Chance { chance, roll, .. } => {
            let [chance, roll] = figures([*chance, *roll]);
            format!("it rolled {roll}, and its `chance` is {chance}")
        }
        other => format!("{other:?}"),
    }
}

impl From<&Working> for Formula {
    fn from(working: &Working) -> Self {
        let readings = working.readings.iter().map(|it| Reading {
            name: it.name.clone(),
            value: it.value,
            is_roll: it.is_roll,
        });
        Self { text: working.formula.clone(), readings: readings.collect() }
    }
}

impl Formula {
    fn line(&self) -> String {
        let readings: Vec<_> =
            self.readings.iter().map(|it| format!("{} = {}", it.name, figure(it.value))).collect();
        if readings.is_empty() {
            self.text.clone()
        } else {
            format!("{}, with {}", self.text, readings.join(", "))
        }
    }
}

impl Account {
    /// What goes under the headline.
    pub fn details(&self) -> Vec<String> {
        let step = |(position, step): (usize, &Step)| {
            let [before, after] = figures([step.before, step.after]);
            let change = if position == 0 { after } else { format!("{before} -> {after}") };
            let formula =
                step.formula.as_ref().filter(|it| position > 0 || !it.readings.is_empty());
            format!(
                "{} {change}{}",
                step.label,
                formula.map(|it| format!(": {}", it.line())).unwrap_or_default()
            )
        };
        let when = self.when.iter().map(|it| format!("when {}", it.line()));
        let causes =
            (!self.causes.is_empty()).then(|| format!("because of {}", self.causes.join(" <- ")));
        self.steps.iter().enumerate().map(step).chain(when).chain(causes).collect()
    }
}
