//! Bases, bounds and derived values.
//!
//! Fragments hold current values, which are always up to date, even within a transaction.

use abilium_core::catalog::Occasion;
use abilium_core::{AttributeId, Code, EventKind};
use abilium_storage::{Flags, RowMut};

use crate::fault::Fault;
use crate::inputs::own_value;
use crate::modifiers::{add_dependents, with_contributions};
use crate::programs::{AttributeProgram, Bounds};
use crate::ranks::Ranks;
use crate::transaction::{Note, Transaction};

/// No instance can modify health, so a hit does not search a hero's many bases.
#[inline(always)]
fn modified_base(row: RowMut<'_>, attribute: &AttributeProgram) -> Option<f64> {
    if attribute.is_health { None } else { row.modified_base(attribute.slot) }
}

const TIED: bool = true;

/// The flags of an entity that is told of every change to its values.
pub(crate) const WATCHING: Flags =
    Flags::triggered_by(Occasion::Changed).union(Flags::VARYING_CHARGES);

/// What became of a base that something was taken from.
#[derive(Clone, Copy)]
pub(crate) struct Taking {
    pub old: f64,
    /// What it would be without its bounds.
    pub wanted: f64,
    pub new: f64,
}

impl<'s> Transaction<'s> {
    /// An attribute's base.
    #[inline(always)]
    pub fn base(&self, row: RowMut<'s>, attribute: &AttributeProgram) -> Result<f64, Fault> {
        self.base_of::<TIED>(row, attribute)
    }

    #[inline(always)]
    fn base_of<const IS_TIED: bool>(
        &self,
        row: RowMut<'s>,
        attribute: &AttributeProgram,
    ) -> Result<f64, Fault> {
        let apart =
            (IS_TIED && self.may_keep_bases_apart(row)).then(|| self.base_apart(row, attribute));
        (apart.flatten().or_else(|| row.value(attribute.slot)))
            .ok_or_else(|| Fault::about(Code::MissingFragment, attribute.id))
    }

    /// False if the attribute is only a number within its bounds: nothing modifies it, follows it or watches it,
    /// and nothing earlier in the transaction bears on it. One test then stands for all those that `IS_TIED` guards.
    #[inline(always)]
    fn is_tied(&self, row: RowMut<'s>, attribute: &AttributeProgram) -> bool {
        row.is(attribute.tied_by)
            | attribute.has_dependents
            | (self.has_hidden_bases | self.has_overkill | self.has_new_maxima)
            || self.wants(EventKind::AttributeChanged, *row)
    }

    /// False if every base of the entity's is its current value.
    #[inline(always)]
    fn may_keep_bases_apart(&self, row: RowMut<'s>) -> bool {
        row.is(Flags::MODIFIED) | self.has_hidden_bases
    }

    #[inline(never)]
    fn base_apart(&self, row: RowMut<'s>, attribute: &AttributeProgram) -> Option<f64> {
        modified_base(row, attribute).or_else(|| self.hidden_base(row, attribute.id))
    }

    fn hidden_base(&self, row: RowMut<'s>, attribute: AttributeId) -> Option<f64> {
        let notes = if self.has_hidden_bases { &self.notes[..] } else { &[] };
        notes.iter().rev().find_map(|note| match *note {
            (other, Note::HiddenBase(id, base)) if other == row && id == attribute => Some(base),
            _ => None,
        })
    }

    /// Remembers a base that the attribute's current value may not show, until the transaction ends.
    #[inline(never)]
    pub(crate) fn hide_base(&mut self, row: RowMut<'s>, attribute: AttributeId, base: f64) {
        self.has_hidden_bases = true;
        self.note(row, Note::HiddenBase(attribute, base));
    }

    /// The host's own write to a base.
    pub fn set_base(
        &mut self,
        row: RowMut<'s>,
        attribute: &AttributeProgram,
        value: f64,
    ) -> Result<(), Fault> {
        self.base(row, attribute)?;
        if attribute.formula.is_some() {
            return Err(Fault::about(Code::ReadOnly, attribute.id));
        }
        if !value.is_finite() {
            return Err(Fault::about(Code::NotFinite, attribute.id));
        }
        self.write_base(row, attribute, value).map(drop)
    }

    /// Adds to a base, clamped to the bounds of the moment.
    #[inline(always)]
    pub fn add_to_base(
        &mut self,
        row: RowMut<'s>,
        attribute: &AttributeProgram,
        amount: f64,
    ) -> Result<(), Fault> {
        self.take_from_base(row, attribute, -amount, Note::HealthMoved).map(drop)
    }

    /// Takes from a base, with what to note if the attribute is health. Every hit, cost and refill comes this way.
    #[inline(always)]
    pub(crate) fn take_from_base(
        &mut self,
        row: RowMut<'s>,
        attribute: &AttributeProgram,
        amount: f64,
        note: Note,
    ) -> Result<Taking, Fault> {
        if self.is_tied(row, attribute) {
            self.take_from_tied(row, attribute, amount, note)
        } else {
            self.take::<{ !TIED }>(row, attribute, amount, note)
        }
    }

    #[inline(never)]
    fn take_from_tied(
        &mut self,
        row: RowMut<'s>,
        attribute: &AttributeProgram,
        amount: f64,
        note: Note,
    ) -> Result<Taking, Fault> {
        self.take::<TIED>(row, attribute, amount, note)
    }

    #[inline(always)]
    fn take<const IS_TIED: bool>(
        &mut self,
        row: RowMut<'s>,
        attribute: &AttributeProgram,
        amount: f64,
        note: Note,
    ) -> Result<Taking, Fault> {
        let old = self.base_of::<IS_TIED>(row, attribute)?;
        let wanted = attribute.less(*row, old, amount);
        let new = self.write::<IS_TIED>(row, attribute, (old, wanted), note)?;
        Ok(Taking { old, wanted, new })
    }

    /// Writes a base, clamped to the bounds of the moment, and returns it. The entity has the domain.
    #[inline(always)]
    pub fn write_base(
        &mut self,
        row: RowMut<'s>,
        attribute: &AttributeProgram,
        value: f64,
    ) -> Result<f64, Fault> {
        self.write_base_noting(row, attribute, value, Note::HealthMoved)
    }

    /// As [`write_base`](Self::write_base), with what to note if the attribute is health.
    #[inline(always)]
    pub(crate) fn write_base_noting(
        &mut self,
        row: RowMut<'s>,
        attribute: &AttributeProgram,
        value: f64,
        note: Note,
    ) -> Result<f64, Fault> {
        self.write::<TIED>(row, attribute, (f64::NAN, value), note)
    }

    /// `old` is the base so far, which is read only if the attribute is not tied.
    #[inline(always)]
    fn write<const IS_TIED: bool>(
        &mut self,
        row: RowMut<'s>,
        attribute: &AttributeProgram,
        (old, value): (f64, f64),
        note: Note,
    ) -> Result<f64, Fault> {
        let bounds =
            if IS_TIED { self.bounds_for_write(row, attribute) } else { attribute.bounds(*row) };
        let overkill = if IS_TIED && attribute.is_health && self.has_overkill {
            self.overkill(row, attribute)
        } else {
            0.0
        };
        let value = if overkill > 0.0 { attribute.less(*row, value, overkill) } else { value };
        let base = bounds.clamp(value);
        if !base.is_finite() {
            return Err(Fault::about(Code::NotFinite, attribute.id));
        }
        if attribute.is_health {
            self.notes.push((row, note));
            if base <= bounds.min || overkill > 0.0 {
                self.has_overkill = true;
                self.note(row, Note::Overkill(bounds.min - value));
            }
        }
        if !IS_TIED {
            if base != old {
                self.write.set_value(row, attribute.slot, base);
            }
            return Ok(base);
        }
        let current = if self.may_keep_bases_apart(row) {
            // A share's write may have had wider bounds than its current value has.
            let bounds = if self.has_new_maxima { attribute.bounds(*row) } else { bounds };
            self.store_base(row, attribute, base, bounds)
        } else {
            base
        };
        if self.set_current(row, attribute, current) && attribute.has_dependents {
            self.refresh_dependents(row, attribute);
        }
        Ok(base)
    }

    /// Keeps a base apart if the current value would not show it, and returns the value that follows.
    #[inline(never)]
    fn store_base(
        &mut self,
        row: RowMut<'s>,
        attribute: &AttributeProgram,
        base: f64,
        bounds: Bounds,
    ) -> f64 {
        if bounds.clamp(base) != base
            || self.hidden_base(row, attribute.id).is_some_and(|old| old != base)
        {
            self.hide_base(row, attribute.id, base);
        }
        let mut value = base;
        if let Some(old) = modified_base(row, attribute) {
            if old != base {
                self.write.set_modified_base(row, attribute.slot, base);
                self.recount_later(row);
            }
            value = with_contributions(self.rules, *row, attribute, base);
        }
        if !bounds.clamp(value).is_finite() {
            self.note(row, Note::Unsound(attribute.id));
            value = row.value(attribute.slot).unwrap_or(value);
        }
        bounds.clamp(value)
    }

    /// Returns whether those that follow it may have changed.
    #[inline(always)]
    fn set_current(&mut self, row: RowMut<'s>, attribute: &AttributeProgram, value: f64) -> bool {
        let Some(old) = row.value(attribute.slot).filter(|old| *old != value) else {
            return attribute.is_base_followed;
        };
        if self.wants(EventKind::AttributeChanged, *row) {
            self.note(row, Note::WasValue(attribute.id, old));
        }
        if row.is(WATCHING) | !attribute.shares.is_empty() {
            self.note_for_watchers(row, attribute, old);
        }
        self.write.set_value(row, attribute.slot, value);
        true
    }

    #[cold]
    fn note_for_watchers(&mut self, row: RowMut<'s>, attribute: &AttributeProgram, old: f64) {
        self.recount_later(row);
        if !attribute.shares.is_empty() {
            self.has_new_maxima = true;
            self.note(row, Note::WasMaximum(attribute.id, old));
        }
        if row.is(Flags::triggered_by(Occasion::Changed)) {
            self.has_waiting = true;
            self.note(row, Note::Watched(attribute.id, old));
        }
    }

    /// Recomputes every attribute of a new entity.
    pub fn refresh_all(&mut self, row: RowMut<'s>) {
        self.refresh(row, &mut (0..self.rules.attributes.len() as u16).collect());
        self.forget_maxima();
    }

    #[inline(never)]
    fn refresh_dependents(&mut self, row: RowMut<'s>, attribute: &AttributeProgram) {
        let ranks = &mut Ranks::default();
        add_dependents(self.rules, *row, attribute, ranks);
        self.refresh(row, ranks);
    }

    /// Recomputes the attributes with these ranks, and all that follow from those that change.
    #[inline(always)]
    pub(crate) fn refresh(&mut self, row: RowMut<'s>, ranks: &mut Ranks) {
        if !ranks.is_empty() {
            self.refresh_each(row, ranks);
        }
    }

    #[inline(never)]
    fn refresh_each(&mut self, row: RowMut<'s>, ranks: &mut Ranks) {
        let rules = self.rules;
        while let Some(attribute) = ranks.take_lowest().map(|rank| rules.ranked(rank)) {
            let Ok(mut base) = self.base(row, attribute) else { continue };
            let bounds = attribute.bounds(*row);
            if let Some(formula) = &attribute.formula {
                match own_value(rules, *row, formula) {
                    Some(value) => base = bounds.clamp(value),
                    None => self.note(row, Note::Unsound(attribute.id)),
                }
            }
            if attribute.is_health {
                self.note(row, Note::HealthMoved);
            }
            let current = self.store_base(row, attribute, base, bounds);
            if self.set_current(row, attribute, current) {
                add_dependents(rules, *row, attribute, ranks);
            }
        }
    }

    /// Whether the attribute's formula and contributions give a finite value now.
    pub(crate) fn is_sound(&self, row: RowMut<'s>, attribute: AttributeId) -> bool {
        let (rules, attribute) = (self.rules, self.rules.attribute(attribute));
        let value =
            |base| attribute.bounds(*row).clamp(with_contributions(rules, *row, attribute, base));
        attribute.formula.as_ref().is_none_or(|formula| own_value(rules, *row, formula).is_some())
            && row.modified_base(attribute.slot).is_none_or(|base| value(base).is_finite())
    }

    /// An attribute without contributions needs nothing here: its current value is its clamped base,
    /// and becomes its base when the notes are dropped.
    pub(crate) fn pull_bases_inside_bounds(&mut self) {
        let rules = self.rules;
        while self.has_hidden_bases {
            let outside = self.notes.iter().filter_map(|&(row, note)| {
                let Note::HiddenBase(id, _) = note else { return None };
                let attribute = rules.attribute(id);
                let (base, bounds) = (row.modified_base(attribute.slot)?, attribute.bounds(*row));
                (bounds.clamp(base) != base).then_some((row, attribute, bounds.clamp(base), bounds))
            });
            // Lowest rank first, because pulling one base can move a later one's bound.
            let Some((row, attribute, base, bounds)) = outside.min_by_key(|pull| pull.1.rank)
            else {
                // Dropped now, or a death that frees a bound would give back what the bound took.
                self.notes.retain(|(_, note)| !matches!(note, Note::HiddenBase(..)));
                self.has_hidden_bases = false;
                return;
            };
            let current = self.store_base(row, attribute, base, bounds);
            if self.set_current(row, attribute, current) {
                self.refresh_dependents(row, attribute);
            }
        }
    }
}
