//! Bases, bounds, contributions and derived values.
//!
//! Fragments hold current values, which are always up to date, even within a transaction.

use abilium_core::catalog::{Attribute, Bound, Modifier, Operation};
use abilium_core::formula::{Formula, Input, Scope};
use abilium_core::{About, AttributeId, Code, EventKind, Refusal};
use abilium_storage::{Row, RowMut};

use crate::context::Context;
use crate::transaction::Note;
use crate::{Frozen, Inputs, Memory, Rules, Transaction};

/// An attribute's range at one moment.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub min: f64,
    pub max: f64,
}

impl Bounds {
    #[inline(always)]
    pub fn of(rules: &Rules, row: Row<'_>, attribute: &Attribute) -> Self {
        Self { min: bound(rules, row, attribute.min), max: bound(rules, row, attribute.max) }
    }

    /// If the bounds cross, the minimum wins.
    #[inline(always)]
    pub fn clamp(self, value: f64) -> f64 {
        let capped = if value > self.max { self.max } else { value };
        if capped < self.min { self.min } else { capped }
    }
}

#[inline(always)]
pub(crate) fn bound(rules: &Rules, row: Row<'_>, bound: Bound) -> f64 {
    match bound {
        Bound::Fixed(value) => value,
        Bound::Attribute(other) => value_or_default(rules, row, other),
    }
}

/// How low costs and damage may take an attribute: its minimum, or 0 if it has none.
#[inline(always)]
pub fn floor(rules: &Rules, row: Row<'_>, attribute: &Attribute) -> f64 {
    let min = bound(rules, row, attribute.min);
    if min == f64::NEG_INFINITY { 0.0 } else { min }
}

#[inline(always)]
fn value_or_default(rules: &Rules, row: Row<'_>, attribute: AttributeId) -> f64 {
    let attribute = &rules[attribute];
    row.value(attribute).unwrap_or(attribute.default)
}

/// The value of a derived attribute's formula or of a regeneration amount. It may not be finite.
#[inline]
pub fn own_formula(rules: &Rules, row: Row<'_>, formula: &Formula) -> f64 {
    struct Own<'a>(&'a Rules, Row<'a>);

    impl Scope for Own<'_> {
        fn input(&mut self, input: Input) -> f64 {
            match input {
                Input::Attribute(_, attribute) => value_or_default(self.0, self.1, attribute),
                _ => f64::NAN,
            }
        }

        fn local(&mut self, _: u8) -> f64 {
            f64::NAN
        }

        fn random(&mut self) -> f64 {
            f64::NAN
        }
    }

    formula.evaluate(&mut Own(rules, row))
}

/// The magnitude of one stack of the modifier at `position` of an instance. It may be NaN.
#[inline(always)]
pub fn magnitude(rules: &Rules, row: Row<'_>, context: Context<'_>, position: usize) -> f64 {
    let modifier: &Modifier = &context.effect.modifiers[position];
    if !modifier.live {
        return context.magnitude(position);
    }
    let memory = Memory::Instance { context, gathered: &[] };
    let inputs = Inputs {
        rules,
        source: None,
        target: Some(row),
        memory,
        frozen: Frozen::AllButTargetAttributes,
    };
    inputs.evaluate(&modifier.magnitude).unwrap_or(f64::NAN)
}

/// `factor` to the power of `stacks`, the same on every platform.
#[inline]
pub(crate) fn compounded(factor: f64, stacks: u16) -> f64 {
    (1..stacks).fold(factor, |product, _| product * factor)
}

/// What the modifiers on one attribute come to.
#[derive(Clone, Copy)]
pub(crate) struct Contributions {
    added: f64,
    percent: f64,
    factor: f64,
    set: Option<f64>,
}

impl Contributions {
    pub const NONE: Self = Self { added: 0.0, percent: 0.0, factor: 1.0, set: None };

    /// Those of the active instances, oldest first.
    pub fn of(rules: &Rules, row: Row<'_>, attribute: &Attribute) -> Self {
        let (mut sum, bit) = (Self::NONE, 1 << attribute.rank);
        for slot in 0..row.instance_count() {
            if rules.traits_at(row, slot).modifies & bit == 0 || row.is_paused(slot) {
                continue;
            }
            let (context, stacks) = (Context::of(rules, row, slot), row.instance(slot).stacks);
            for (position, modifier) in context.effect.modifiers.iter().enumerate() {
                if modifier.attribute == attribute.id {
                    sum.count(modifier.operation, magnitude(rules, row, context, position), stacks);
                }
            }
        }
        sum
    }

    #[inline(always)]
    pub fn count(&mut self, operation: Operation, magnitude: f64, stacks: u16) {
        match operation {
            Operation::Add => self.added += magnitude * f64::from(stacks),
            Operation::Percent => self.percent += magnitude * f64::from(stacks),
            Operation::Multiply => self.factor *= compounded(magnitude, stacks),
            Operation::Set => self.set = Some(magnitude),
        }
    }

    #[inline(always)]
    pub fn over(self, base: f64) -> f64 {
        self.set.unwrap_or((base + self.added) * (1.0 + self.percent / 100.0) * self.factor)
    }
}

/// A base with the active instances' contributions, before clamping.
pub fn with_contributions(rules: &Rules, row: Row<'_>, attribute: &Attribute, base: f64) -> f64 {
    Contributions::of(rules, row, attribute).over(base)
}

#[cold]
pub(crate) fn refusal(code: Code, attribute: &Attribute) -> Refusal {
    Refusal::from(code).about(About::Attribute(attribute.id))
}

impl<'s> Transaction<'s> {
    /// An attribute's base.
    #[inline(always)]
    pub fn base(&self, row: RowMut<'s>, attribute: &Attribute) -> Result<f64, Refusal> {
        let base = row.modified_base(attribute).or_else(|| self.overhang(row, attribute));
        base.or_else(|| row.value(attribute))
            .ok_or_else(|| refusal(Code::MissingFragment, attribute))
    }

    #[inline(always)]
    fn overhang(&self, row: RowMut<'s>, attribute: &Attribute) -> Option<f64> {
        if !self.has_overhangs {
            return None;
        }
        self.notes.iter().rev().find_map(|note| match *note {
            (other, Note::Overhang(id, base)) if other == row && id == attribute.id => Some(base),
            _ => None,
        })
    }

    /// Remembers a base that the attribute's current value may not show, until the transaction ends.
    pub(crate) fn overhang_with(&mut self, row: RowMut<'s>, attribute: &Attribute, base: f64) {
        self.has_overhangs = true;
        self.note(row, Note::Overhang(attribute.id, base));
    }

    /// The host's own write to a base.
    pub fn set_base(
        &mut self,
        row: RowMut<'s>,
        attribute: &Attribute,
        value: f64,
    ) -> Result<(), Refusal> {
        self.base(row, attribute)?;
        if attribute.formula.is_some() {
            return Err(refusal(Code::ReadOnly, attribute));
        }
        if !value.is_finite() {
            return Err(refusal(Code::NotFinite, attribute));
        }
        self.write_base(row, attribute, value).map(drop)
    }

    /// Writes a base, clamped to the bounds of the moment, and returns it. The entity has the domain.
    #[inline(always)]
    pub fn write_base(
        &mut self,
        row: RowMut<'s>,
        attribute: &Attribute,
        value: f64,
    ) -> Result<f64, Refusal> {
        if self.rules.is_health(attribute) {
            self.note(row, Note::HealthMoved);
        }
        self.write_base_unnoted(row, attribute, value)
    }

    /// As [`write_base`](Self::write_base), for a caller that notes a change to health itself.
    #[inline(always)]
    pub(crate) fn write_base_unnoted(
        &mut self,
        row: RowMut<'s>,
        attribute: &Attribute,
        value: f64,
    ) -> Result<f64, Refusal> {
        let bounds = Bounds::of(self.rules, *row, attribute);
        let base = bounds.clamp(value);
        if !base.is_finite() {
            return Err(refusal(Code::NotFinite, attribute));
        }
        let is_plain = !self.has_overhangs
            && !self.subscriptions.wants(EventKind::AttributeChanged)
            && attribute.dependents == 0
            && row.modified_base(attribute).is_none();
        if is_plain {
            self.write.set_value(row, attribute, base);
        } else if self.store_base(row, attribute, base, bounds) {
            self.refresh(row, attribute.dependents);
        }
        Ok(base)
    }

    /// Stores a base and the current value that follows from it. Returns whether that changed.
    fn store_base(
        &mut self,
        row: RowMut<'s>,
        attribute: &Attribute,
        base: f64,
        bounds: Bounds,
    ) -> bool {
        let Some(old) = row.value(attribute) else { return false };
        let mut value = base;
        if let Some(old_base) = row.modified_base(attribute) {
            if old_base != base {
                let _has_its_slot = self.write.set_modified_base(row, attribute, base);
            }
            value = with_contributions(self.rules, *row, attribute, base);
        }
        if bounds.clamp(base) != base
            || self.overhang(row, attribute).is_some_and(|old| old != base)
        {
            self.overhang_with(row, attribute, base);
        }
        let mut current = bounds.clamp(value);
        if !current.is_finite() {
            self.note(row, Note::Unsound(attribute.id));
            current = bounds.clamp(old);
        }
        if current == old {
            return false;
        }
        if self.subscriptions.wants(EventKind::AttributeChanged) {
            self.note(row, Note::WasValue(attribute.id, old));
        }
        self.write.set_value(row, attribute, current);
        true
    }

    /// Recomputes the attributes with these ranks, and all that follow from those that change.
    #[inline]
    pub fn refresh(&mut self, row: RowMut<'s>, mut ranks: u128) {
        let rules = self.rules;
        while ranks != 0 {
            let attribute = &rules[rules.attributes_by_rank[ranks.trailing_zeros() as usize]];
            ranks &= ranks - 1;
            let Ok(mut base) = self.base(row, attribute) else { continue };
            let bounds = Bounds::of(rules, *row, attribute);
            if let Some(formula) = &attribute.formula {
                match own_formula(rules, *row, formula) {
                    value if value.is_finite() => base = bounds.clamp(value),
                    _ => self.note(row, Note::Unsound(attribute.id)),
                }
            }
            if rules.is_health(attribute) {
                self.note(row, Note::HealthMoved);
            }
            if self.store_base(row, attribute, base, bounds) {
                ranks |= attribute.dependents;
            }
        }
    }

    /// Recomputes every attribute.
    pub fn refresh_all(&mut self, row: RowMut<'s>) {
        self.refresh(row, (1 << self.rules.attributes.len()) - 1);
    }

    /// Whether the attribute's formula and contributions give a finite value now.
    pub(crate) fn is_sound(&self, row: RowMut<'s>, attribute: AttributeId) -> bool {
        let (rules, attribute) = (self.rules, &self.rules[attribute]);
        let derived =
            attribute.formula.as_ref().map_or(0.0, |formula| own_formula(rules, *row, formula));
        let value = row.modified_base(attribute).map_or(0.0, |base| {
            Bounds::of(rules, *row, attribute)
                .clamp(with_contributions(rules, *row, attribute, base))
        });
        derived.is_finite() && value.is_finite()
    }

    /// An attribute without contributions needs nothing here: its current value is its clamped base,
    /// and becomes its base when the notes are dropped.
    pub(crate) fn pull_bases_inside_bounds(&mut self) {
        let rules = self.rules;
        while self.has_overhangs {
            let outside = self.notes.iter().filter_map(|&(row, note)| {
                let Note::Overhang(id, _) = note else { return None };
                let attribute = &rules[id];
                let (base, bounds) =
                    (row.modified_base(attribute)?, Bounds::of(rules, *row, attribute));
                (bounds.clamp(base) != base).then_some((row, attribute, bounds.clamp(base), bounds))
            });
            // Lowest rank first, because pulling one base can move a later one's bound.
            let Some((row, attribute, base, bounds)) = outside.min_by_key(|pull| pull.1.rank)
            else {
                // Dropped now, or a death that frees a bound would give back what the bound took.
                self.notes.retain(|(_, note)| !matches!(note, Note::Overhang(..)));
                self.has_overhangs = false;
                return;
            };
            if self.store_base(row, attribute, base, bounds) {
                self.refresh(row, attribute.dependents);
            }
        }
    }
}
