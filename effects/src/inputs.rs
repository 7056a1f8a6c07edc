//! Where formulas get their values.

use abilium_core::formula::{Fact, Input, TagContext};
use abilium_core::{
    AbilityId, AttributeId, Code, ParameterId, Position, Short, StableId, Subject, Time,
};
use abilium_storage::{Numbers, Population, Row, Rows};

use crate::fault::Fault;
use crate::programs::{self, Expression, Machine};
use crate::rules::Rules;
use crate::{measures, modifiers, tags};

/// Named numbers, in the order of their ids, no name twice.
pub type Parameters = [(ParameterId, f64)];

/// The values that some inputs had. The first for each counts.
pub type Known = [(Input, f64)];

/// A recipient's place among those who were picked.
#[derive(Clone, Copy)]
pub struct Hit {
    pub index: u16,
    pub count: u16,
    pub distance: f64,
}

impl Hit {
    pub const ALONE: Self = Self { index: 0, count: 1, distance: 0.0 };
}

/// What few formulas need. It is apart, so that most applications only point at the plain ones.
#[derive(Clone, Copy)]
pub struct Circumstances<'a> {
    pub known: &'a Known,
    /// The party that is read from `known`, as far as that goes.
    pub captured: Option<Subject>,
    pub hit: Hit,
    /// In a reaction, the tags of the ability are no part of any context.
    pub is_reaction: bool,
    /// What [`TagContext::INCOMING`] stands for.
    pub incoming: TagContext,
    /// The party of whom an attribute that cannot be read is its default, and anything else 0.
    pub defaulted: Option<Subject>,
}

impl Circumstances<'_> {
    pub const PLAIN: Self = Self {
        known: &[],
        captured: None,
        hit: Hit::ALONE,
        is_reaction: false,
        incoming: TagContext::ABILITY,
        defaulted: None,
    };
    pub const REACTION: Self = Self { is_reaction: true, ..Self::PLAIN };

    fn find(&self, input: Input) -> Option<f64> {
        let find = |wanted| self.known.iter().find(|it| it.0 == wanted).map(|it| it.1);
        self.is_reaction.then(|| find(input.without_ability())).flatten().or_else(|| find(input))
    }
}

/// The moment at which a formula is read, and the entities beyond its parties.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub now: Time,
    pub population: Option<&'a Population>,
    /// `None` in timed work, which keeps to one entity.
    pub rows: Option<Rows<'a>>,
}

impl Surroundings<'_> {
    pub const NONE: Self = Self { now: Time::ZERO, population: None, rows: None };
}

/// What a formula can read, apart from its target.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// `None` if the source is gone or out of reach.
    pub source: Option<Row<'a>>,
    pub source_id: StableId,
    pub ability: Short<AbilityId>,
    /// Where a captured source stands.
    pub origin: Option<&'a Position>,
    pub parameters: &'a Parameters,
    pub circumstances: &'a Circumstances<'a>,
    pub scene: Surroundings<'a>,
}

impl<'a> Inputs<'a> {
    /// For code that has all but its target in its registers.
    pub const NONE: Self = Self {
        source: None,
        source_id: StableId::NOBODY,
        ability: Short::NONE,
        origin: None,
        parameters: &[],
        circumstances: &Circumstances::PLAIN,
        scene: Surroundings::NONE,
    };

    /// For an ability's own formulas.
    #[inline(always)]
    pub fn of(
        source: Row<'a>,
        ability: AbilityId,
        parameters: &'a Parameters,
        scene: Surroundings<'a>,
    ) -> Self {
        Self {
            source: Some(source),
            source_id: source.id(),
            ability: Short::of(ability),
            parameters,
            scene,
            ..Self::NONE
        }
    }

    fn party<'r>(&'r self, target: Option<Row<'r>>, input: Input) -> Option<Row<'r>> {
        if input.subject()? == Subject::Source { self.source } else { target }
    }

    /// One input's value, if it has any.
    #[inline(never)]
    pub fn value(&self, rules: &Rules, target: Option<Row<'_>>, input: Input) -> Option<f64> {
        let it = self.circumstances;
        let Some(subject) = input.subject() else {
            return match input {
                Input::Parameter(wanted) => {
                    self.parameters.iter().find(|it| it.0 == wanted).map(|it| it.1)
                }
                Input::Fact(Fact::HitIndex) => Some(it.hit.index.into()),
                Input::Fact(Fact::HitCount) => Some(it.hit.count.into()),
                Input::Fact(Fact::HitDistance) => Some(it.hit.distance),
                Input::Cause(_) => it.find(input).or(Some(0.0)),
                _ => it.find(input),
            };
        };
        let known = (it.captured == Some(subject)).then(|| it.find(input)).flatten();
        known.or_else(|| self.read_now(rules, target, input)).or_else(|| {
            let attribute =
                if let Input::Owner(id, _) = input { Some(id) } else { input.attribute() };
            (it.defaulted == Some(subject)).then(|| attribute.map_or(0.0, |id| rules[id].default))
        })
    }

    /// Reads an input from the party that it names.
    fn read_now(&self, rules: &Rules, target: Option<Row<'_>>, input: Input) -> Option<f64> {
        let party = self.party(target, input);
        match input {
            Input::Attribute(_, attribute) => party?.value(rules[attribute].slot),
            // Until settling, a base can lie beyond a bound that has moved. Storage shows that only of
            // an attribute with modifiers, and a formula must not.
            Input::Base(_, attribute) => {
                let (row, attribute) = (party?, rules.attribute(attribute));
                Some(attribute.bounds(row).clamp(row.base(attribute.slot)?))
            }
            Input::Scoped(_, attribute, context) => {
                let Circumstances { incoming, is_reaction, .. } = *self.circumstances;
                let context = if context == TagContext::INCOMING { incoming } else { context };
                let ability =
                    self.ability.get(rules.stamp).filter(|_| context.with_ability && !is_reaction);
                let tags = [
                    &rules.tag_sets[context.set as usize][..],
                    ability.map_or(&[], |it| &rules[it].tags),
                ];
                modifiers::value_in_context(rules, party?, rules.attribute(attribute), tags)
            }
            Input::Owner(attribute, context) => {
                Some(self.of_owner(rules, party?, (attribute, context)))
            }
            Input::Summons(_, template) => {
                Some(self.scene.population?.families.living(party?.id(), template).0 as f64)
            }
            Input::Has(_, query) => Some(tags::holds(rules, party?, query).into()),
            Input::Stacks(_, effect) => Some(rules.stacks(party?, effect).into()),
            Input::Casting(_, query) => {
                let tags = party?
                    .cast()
                    .map_or(&[][..], |it| &rules.abilities[usize::from(it.ability)].tags);
                Some(query.matches_any(tags).into())
            }
            // No capture can have this, and a source that is gone holds nothing.
            Input::Held(Subject::Source, .., Some(Subject::Target)) if party.is_none() => Some(0.0),
            Input::Held(_, measure, effect, from) => {
                let from = match from {
                    Some(Subject::Source) => Some(self.source_id),
                    Some(_) => Some(target?.id()),
                    None => None,
                };
                Some(measures::of_instances(rules, party?, (measure, effect, from), self.scene.now))
            }
            Input::Fact(Fact::Team) => Some(party?.team().to_bits().into()),
            _ => {
                let origin =
                    self.origin.filter(|_| self.circumstances.captured == Some(Subject::Source));
                let (from, to) = (origin.copied().or(party.map(Row::position)), target?.position());
                Some(from.map_or(0.0, |from| from.distance(to)))
            }
        }
    }

    /// An attribute that the owner lacks reads as its default.
    fn of_owner(
        &self,
        rules: &Rules,
        source: Row<'_>,
        (id, context): (AttributeId, Option<TagContext>),
    ) -> f64 {
        let input = rules.scoped(Input::Attribute(Subject::Target, id), context);
        let read = |owner: Row<'_>| self.read_now(rules, Some(owner), input);
        let value = source.bond().map_or_else(
            || read(source),
            |bond| {
                let Surroundings { population, rows, .. } = self.scene;
                match population.and_then(|it| rows?.bind(it.entity(bond.owner)?)) {
                    Some(owner) => read(owner.row()),
                    None => {
                        source.seen_of_owner().nth(rules.owner_attributes.binary_search(&id).ok()?)
                    }
                }
            },
        );
        value.unwrap_or(rules[id].default)
    }

    /// One input's value.
    pub fn read(&self, rules: &Rules, input: Input) -> Result<f64, Fault> {
        self.value(rules, None, input).ok_or_else(|| self.failure(None, Some(input)))
    }

    #[cold]
    pub(crate) fn failure(&self, target: Option<Row<'_>>, missing: Option<Input>) -> Fault {
        let Some(input) = missing else { return Code::NotFinite.into() };
        let subject = input.subject().unwrap_or(Subject::Source);
        match (input, input.attribute()) {
            (Input::Parameter(name), _) => Fault::about(Code::MissingParameter, name),
            (_, Some(attribute)) if self.party(target, input).is_some() => {
                Fault::about(Code::MissingFragment, attribute).of(subject)
            }
            _ if input.needs_target() && target.is_none() => {
                Fault::from(Code::TargetRequired).of(Subject::Target)
            }
            _ => Fault::from(Code::InvalidEntity).of(subject),
        }
    }

    /// The value of an expression that draws nothing.
    #[inline(always)]
    pub fn evaluate(
        &self,
        rules: &Rules,
        expression: &Expression,
        target: Option<Row<'_>>,
    ) -> Result<f64, Fault> {
        match expression {
            Expression::Constant(value) => Ok(*value),
            Expression::Code(code, result) => self.run(rules, (code, *result), target, &|_| {}),
        }
    }

    /// Runs code on registers of its own, which `prepare` is shown first, and gives one of them.
    #[inline(never)]
    pub(crate) fn run(
        &self,
        rules: &Rules,
        (code, result): (&programs::Code, usize),
        target: Option<Row<'_>>,
        prepare: &dyn Fn(&mut [f64]),
    ) -> Result<f64, Fault> {
        with_registers(code.registers, |registers| {
            prepare(registers);
            self.run_on(rules, code, target, registers).map(|()| registers[result])
        })
    }

    /// Runs code that draws nothing.
    #[inline(always)]
    pub(crate) fn run_on(
        &self,
        rules: &Rules,
        code: &programs::Code,
        target: Option<Row<'_>>,
        registers: &mut [f64],
    ) -> Result<(), Fault> {
        let [source, values] = numbers(self.source, target, self.circumstances);
        let supply = |input| self.value(rules, target, input);
        let outcome = Machine { source, target: values, stream: None, supply, missing: None }
            .run(code, registers);
        outcome.map_err(|missing| self.failure(target, missing))
    }
}

#[inline(always)]
pub(crate) fn with_registers<T>(count: usize, work: impl FnOnce(&mut [f64]) -> T) -> T {
    let (mut few, mut many) = ([0.0; 8], Vec::new());
    work(if count <= few.len() {
        &mut few[..]
    } else {
        many.resize(count, 0.0);
        &mut many
    })
}

/// The values that code reads straight from each party. It has to ask for those of one who is captured.
#[inline(always)]
pub(crate) fn numbers<'r>(
    mut source: Option<Row<'r>>,
    mut target: Option<Row<'r>>,
    circumstances: &Circumstances<'_>,
) -> [Numbers<'r>; 2] {
    if let Some(subject) = circumstances.captured {
        std::hint::cold_path();
        *if subject == Subject::Source { &mut source } else { &mut target } = None;
    }
    [source.map_or(Numbers::NONE, Row::values), target.map_or(Numbers::NONE, Row::values)]
}

/// The value of a derived attribute's formula or of a regeneration amount, if it is finite. An
/// attribute that the entity lacks reads as its default.
#[inline(always)]
pub(crate) fn own_value(rules: &Rules, row: Row<'_>, expression: &Expression) -> Option<f64> {
    if let Expression::Constant(value) = expression {
        Some(*value)
    } else {
        own_formula(rules, row, expression)
    }
}

#[inline(never)]
fn own_formula(rules: &Rules, row: Row<'_>, expression: &Expression) -> Option<f64> {
    let circumstances =
        const { &Circumstances { defaulted: Some(Subject::Target), ..Circumstances::PLAIN } };
    Inputs { circumstances, ..Inputs::NONE }.evaluate(rules, expression, Some(row)).ok()
}
