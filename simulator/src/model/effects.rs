//! Receiving an effect, instant effects and damage.

use abilium::{Code, EventKind};

use super::Model;
use super::entity::stacked;
use super::evaluate::{Reader, evaluate};
use crate::content::{Arithmetic, Effect, Formula, Fragment, Leaf, Occasion};
use crate::facts::Verdict;
use crate::operation::{Name, Parameters};

/// Where an effect comes from.
#[derive(Clone, Copy)]
pub struct Cause<'c> {
    pub source: Name,
    pub ability: Option<usize>,
    pub parameters: &'c Parameters,
}

/// An instant effect's magnitudes, and then its damage.
pub type Magnitudes = Vec<f64>;

pub fn formulas_of(effect: &Effect) -> impl Iterator<Item = &Formula> {
    let magnitudes = effect.modifiers.iter().map(|modifier| &modifier.magnitude);
    magnitudes.chain(effect.damage.iter().map(|(damage, _)| damage))
}

pub fn parameter(parameters: &Parameters, wanted: usize) -> Result<f64, Code> {
    let given = parameters.iter().rfind(|(parameter, _)| *parameter == wanted);
    given.map(|(_, value)| *value).ok_or(Code::MissingParameter)
}

impl Model<'_> {
    /// Reads both parties as they are now.
    pub(super) fn read(&self, target: Name, cause: Cause<'_>, leaf: Leaf) -> Result<f64, Code> {
        match leaf {
            Leaf::Source(attribute) => self.find(cause.source)?.read(attribute),
            Leaf::Target(attribute) => self.find(target)?.read(attribute),
            Leaf::Parameter(wanted) => parameter(cause.parameters, wanted),
            Leaf::Own(_) | Leaf::Amount => unreachable!("effects and abilities cannot read it"),
        }
    }

    pub(super) fn apply(&mut self, name: Name, index: usize, cause: Cause<'_>) -> Verdict {
        let effect = &self.pack.effects[index];
        self.admit(name, effect)?;
        if effect.duration.is_some() {
            return self.apply_persistent(name, index, cause);
        }
        let magnitudes = self.magnitudes(effect, &|leaf| self.read(name, cause, leaf))?;
        self.apply_instant(name, index, &magnitudes, cause.source)
    }

    /// The refusals that come before any formula.
    pub(super) fn admit(&self, name: Name, effect: &Effect) -> Verdict {
        let entity = if effect.revives { self.up_to_date(name)? } else { self.living(name)? };
        self.check_fragments(name, effect)?;
        let is_immune = entity.active().any(|instance| {
            self.pack.any_matches(&effect.tags, &entity.effect_of(instance).immunity)
        });
        if is_immune || entity.holds_any(&effect.blocked_by) { Err(Code::Immune) } else { Ok(()) }
    }

    pub(super) fn check_fragments(&self, name: Name, effect: &Effect) -> Verdict {
        let entity = self.get(name);
        if effect.duration.is_some() {
            entity.need(Fragment::Effects)?;
        }
        if effect.grant_tags.len() + effect.add_tags.len() + effect.remove_tags.len() > 0 {
            entity.need(Fragment::Tags)?;
        }
        let mut modifiers = effect.modifiers.iter();
        modifiers.try_for_each(|it| entity.need(self.pack.attributes[it.attribute].domain))
    }

    pub(super) fn magnitudes(&self, effect: &Effect, read: Reader<'_>) -> Result<Magnitudes, Code> {
        formulas_of(effect).map(|formula| evaluate(self.pack, formula, read)).collect()
    }

    pub(super) fn apply_instant(
        &mut self,
        name: Name,
        index: usize,
        magnitudes: &[f64],
        source: Name,
    ) -> Verdict {
        let effect = &self.pack.effects[index];
        self.note(name, EventKind::Applied, Some(index)).numbers[0] = 1.0;
        if self.get(name).is_dead {
            self.revive(name, |model| model.run_instant(name, effect, magnitudes, 1, source))
        } else {
            self.run_instant(name, effect, magnitudes, 1, source)
        }
    }

    pub(super) fn revive(
        &mut self,
        name: Name,
        heal: impl FnOnce(&mut Self) -> Verdict,
    ) -> Verdict {
        self.change(name).is_dead = false;
        self.recompute(name, Vec::new());
        self.note(name, EventKind::Revived, None);
        heal(self)?;
        if self.is_out_of_health(name) { Err(Code::Dead) } else { Ok(()) }
    }

    pub(super) fn run_instant(
        &mut self,
        name: Name,
        effect: &Effect,
        magnitudes: &[f64],
        stacks: u32,
        source: Name,
    ) -> Verdict {
        self.cleanse(name, effect);
        for (modifier, magnitude) in effect.modifiers.iter().zip(magnitudes) {
            let (attribute, by) =
                (modifier.attribute, stacked(modifier.arithmetic, *magnitude, stacks));
            let base = self.get(name).bases[attribute];
            let value = match modifier.arithmetic {
                Arithmetic::Add => self.get(name).less(attribute, -by),
                Arithmetic::Percent => base * (1.0 + by / 100.0),
                Arithmetic::Multiply => base * by,
                Arithmetic::Set => by,
            };
            if modifier.arithmetic == Arithmetic::Set && Some(attribute) == self.pack.health() {
                self.progress.overkill.remove(&name);
            }
            self.write(name, attribute, value)?;
            if Some(attribute) == self.pack.health() && value < base {
                self.progress.killers.insert(name, source);
            }
        }
        effect.remove_tags.iter().try_for_each(|tag| self.remove_tag(name, *tag))?;
        effect.add_tags.iter().try_for_each(|tag| self.add_tag(name, *tag))?;
        match (&effect.damage, magnitudes.last()) {
            (Some((_, damage_type)), Some(amount)) => {
                self.damage(name, amount * f64::from(stacks), *damage_type, source)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn add_tag(&mut self, name: Name, tag: usize) -> Verdict {
        self.get(name).need(Fragment::Tags)?;
        self.change(name).loose.push(tag);
        self.recompute(name, Vec::new());
        self.get(name).check_capacity()
    }

    pub(super) fn remove_tag(&mut self, name: Name, tag: usize) -> Verdict {
        let entity = self.change(name);
        entity.need(Fragment::Tags)?;
        let held = entity.loose.iter().position(|held| *held == tag).ok_or(Code::TagNotHeld)?;
        entity.loose.remove(held);
        self.recompute(name, Vec::new());
        Ok(())
    }

    pub(super) fn cleanse(&mut self, name: Name, effect: &Effect) {
        let pack = self.pack;
        self.remove_instances(name, |_, held| pack.any_matches(&held.tags, &effect.cleanse));
    }

    pub(super) fn damage(
        &mut self,
        name: Name,
        dealt: f64,
        damage_type: Option<usize>,
        source: Name,
    ) -> Verdict {
        let health = self.pack.health().ok_or(Code::NoHealth)?;
        let damage_type = damage_type.map(|index| &self.pack.damage_types[index]);
        let whole = Formula::Read(Leaf::Amount);
        let taken = damage_type.and_then(|rule| rule.taken.as_ref()).unwrap_or(&whole);
        let amount = evaluate(self.pack, taken, &|leaf| match leaf {
            Leaf::Target(attribute) => self.get(name).read(attribute),
            _ => Ok(dealt),
        })?;
        let amount = amount.max(0.0);
        let mut rest = amount;
        for shield in damage_type.iter().flat_map(|rule| &rule.absorbed_by) {
            rest = self.drain(name, *shield, rest)?;
        }
        let (base, floor) = (self.get(name).bases[health], self.get(name).floor(health));
        let left = self.get(name).less(health, rest);
        let lost = if left < floor { (base - floor).max(0.0) } else { rest };
        if rest > 0.0 {
            self.write(name, health, left)?;
            self.progress.killers.insert(name, source);
        }
        self.note(name, EventKind::Damaged, None).numbers = [amount, lost];
        self.happen(name, Occasion::Damaged, Some(source), [amount, lost]);
        self.happen(source, Occasion::DealtDamage, Some(name), [amount, lost]);
        Ok(())
    }

    /// Takes up to `amount` from a base, and returns the rest.
    fn drain(&mut self, name: Name, attribute: usize, amount: f64) -> Result<f64, Code> {
        let entity = self.get(name);
        entity.read(attribute)?;
        let (base, floor) = (entity.bases[attribute], entity.floor(attribute));
        if amount <= 0.0 || base <= floor {
            return Ok(amount);
        }
        let left = entity.less(attribute, amount);
        self.write(name, attribute, left.max(floor))?;
        Ok(if left < floor { amount - (base - floor) } else { 0.0 })
    }
}
