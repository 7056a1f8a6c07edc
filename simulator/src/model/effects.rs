//! Receiving an effect, instant effects and damage.

use abilium::{Code, EventKind};

use super::Model;
use super::entity::{captured, stacked};
use super::evaluate::{Reader, evaluate};
use crate::content::{Arithmetic, Effect, Formula, Fragment, Leaf, Occasion, Pack};
use crate::facts::Verdict;
use crate::operation::{Name, Parameters};

/// Where an effect comes from.
#[derive(Clone, Copy)]
pub struct Cause<'c> {
    pub source: Name,
    pub ability: Option<usize>,
    pub parameters: &'c Parameters,
    /// What to read in place of the source.
    pub captured: Option<&'c [(Leaf, f64)]>,
}

/// Who lowers health, and with which effect; for a pulse, the instance's too.
#[derive(Clone, Copy)]
pub struct Blow {
    pub source: Name,
    pub effects: [Option<usize>; 2],
}

/// An instant effect's magnitudes, its damage, and what the damage's type reads of the source.
pub type Magnitudes = Vec<f64>;

/// In the order in which they are worked out.
pub fn formulas_of<'p>(pack: &'p Pack, effect: &'p Effect) -> impl Iterator<Item = &'p Formula> {
    let fixed = effect.modifiers.iter().filter(|it| !it.live).map(|it| &it.magnitude);
    let (damage, damage_type) = effect.damage.as_ref().map(|it| (&it.0, it.1)).unzip();
    fixed.chain(damage).chain(piercing(pack, damage_type.flatten()))
}

/// What a damage type reads of the source.
pub fn piercing(pack: &Pack, damage_type: Option<usize>) -> Option<&Formula> {
    let Formula::Call(_, terms) = pack.damage_types[damage_type?].taken.as_ref()? else {
        return None;
    };
    terms.iter().find(|term| matches!(term, Formula::Read(Leaf::Source(_))))
}

/// What an instance of the effect keeps for its pulse, its live modifiers and its follow-ups.
pub fn later_inputs(pack: &Pack, effect: &Effect) -> Vec<Leaf> {
    let mut leaves = own_later_inputs(pack, effect);
    leaves.extend(source_inputs(pack, follow_ups(effect).collect()));
    leaves
}

fn own_later_inputs(pack: &Pack, effect: &Effect) -> Vec<Leaf> {
    let pulse = effect.pulse.iter().map(|it| &pack.effects[it.effect]);
    let of_pulse =
        pulse.flat_map(|it| it.roll.iter().chain(formulas_of(pack, it))).flat_map(Formula::leaves);
    let live = effect.modifiers.iter().filter(|it| it.live).flat_map(|it| it.magnitude.leaves());
    let is_input = |leaf: &Leaf| !matches!(leaf, Leaf::Roll | Leaf::Spread | Leaf::Critical);
    of_pulse.filter(is_input).chain(live.filter(|leaf| leaf.is_of_source())).collect()
}

fn follow_ups(effect: &Effect) -> impl Iterator<Item = usize> {
    effect.on_max.map(|it| it.0).into_iter().chain(effect.on_expire)
}

/// All that these effects, and those that follow them up, read of their source.
pub fn source_inputs(pack: &Pack, mut effects: Vec<usize>) -> Vec<Leaf> {
    let (mut leaves, mut position) = (Vec::new(), 0);
    while let Some(effect) = effects.get(position).map(|index| &pack.effects[*index]) {
        position += 1;
        let timing = effect.duration.iter().chain(effect.pulse.iter().map(|it| &it.period));
        leaves.extend(
            effect
                .roll
                .iter()
                .chain(timing)
                .chain(formulas_of(pack, effect))
                .flat_map(Formula::leaves),
        );
        leaves.extend(own_later_inputs(pack, effect));
        let new: Vec<_> = follow_ups(effect).filter(|it| !effects.contains(it)).collect();
        effects.extend(new);
    }
    leaves.retain(|leaf| leaf.is_of_source());
    leaves
}

pub fn parameter(parameters: &Parameters, wanted: usize) -> Result<f64, Code> {
    let given = parameters.iter().rfind(|(parameter, _)| *parameter == wanted);
    given.map(|(_, value)| *value).ok_or(Code::MissingParameter)
}

impl Model<'_> {
    /// Reads both parties as they are now.
    pub(super) fn read(&self, target: Name, cause: Cause<'_>, leaf: Leaf) -> Result<f64, Code> {
        match leaf {
            Leaf::Parameter(wanted) => parameter(cause.parameters, wanted),
            _ if leaf.is_of_target() => self.find(target)?.input(leaf),
            _ => cause
                .captured
                .map_or_else(|| self.find(cause.source)?.input(leaf), |it| captured(it, leaf)),
        }
    }

    pub(super) fn apply(&mut self, name: Name, index: usize, cause: Cause<'_>) -> Verdict {
        let effect = &self.pack.effects[index];
        self.admit(name, effect)?;
        if effect.duration.is_some() {
            return self.apply_persistent(name, index, cause);
        }
        let magnitudes = self.sample(name, effect, cause)?;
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
        if effect.lends.is_some() || effect.timer_change.is_some() {
            entity.need(Fragment::Abilities)?;
        }
        let mut modifiers = effect.modifiers.iter();
        modifiers.try_for_each(|it| entity.need(self.pack.attributes[it.attribute].domain))
    }

    pub(super) fn magnitudes(&self, effect: &Effect, read: Reader<'_>) -> Result<Magnitudes, Code> {
        self.with_roll(effect, formulas_of(self.pack, effect), read)
    }

    /// An effect draws from its source, or if that is gone from its recipient.
    pub(super) fn drawer(&self, name: Name, cause: Cause<'_>) -> Name {
        if self.find(cause.source).is_ok() { cause.source } else { name }
    }

    pub(super) fn sample(
        &mut self,
        name: Name,
        effect: &Effect,
        cause: Cause<'_>,
    ) -> Result<Magnitudes, Code> {
        self.drawing(self.drawer(name, cause), |model| {
            model.magnitudes(effect, &|leaf| model.read(name, cause, leaf))
        })
    }

    pub(super) fn apply_instant(
        &mut self,
        name: Name,
        index: usize,
        magnitudes: &[f64],
        source: Name,
    ) -> Verdict {
        let effect = &self.pack.effects[index];
        let blow = Blow { source, effects: [Some(index), None] };
        self.note(name, EventKind::Applied, Some(index)).numbers[0] = 1.0;
        if self.get(name).is_dead {
            self.revive(name, |model| model.run_instant(name, effect, magnitudes, 1, blow))
        } else {
            self.run_instant(name, effect, magnitudes, 1, blow)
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
        blow: Blow,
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
                self.progress.killers.insert(name, blow);
            }
        }
        effect.remove_tags.iter().try_for_each(|tag| self.remove_tag(name, *tag))?;
        effect.add_tags.iter().try_for_each(|tag| self.add_tag(name, *tag))?;
        effect.timer_change.into_iter().for_each(|change| self.change_timer(name, change));
        match (&effect.damage, &magnitudes[effect.modifiers.len()..]) {
            (Some((_, damage_type)), [amount, piercing @ ..]) => self.damage(
                name,
                (amount * f64::from(stacks), piercing.first().copied()),
                *damage_type,
                blow,
            ),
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
        (dealt, piercing): (f64, Option<f64>),
        kind: Option<usize>,
        blow: Blow,
    ) -> Verdict {
        let health = self.pack.health().ok_or(Code::NoHealth)?;
        let damage_type = kind.map(|index| &self.pack.damage_types[index]);
        let whole = Formula::Read(Leaf::Amount);
        let taken = damage_type.and_then(|rule| rule.taken.as_ref()).unwrap_or(&whole);
        let amount = evaluate(self.pack, taken, &|leaf| match leaf {
            Leaf::Target(attribute) => self.get(name).read(attribute),
            Leaf::Source(_) => Ok(piercing.expect("it was read with the magnitudes")),
            _ => Ok(dealt),
        })?;
        let amount = amount.max(0.0);
        let mut rest = self.drain_shields(name, kind, amount);
        for shield in damage_type.iter().flat_map(|rule| &rule.absorbed_by) {
            rest = self.drain(name, *shield, rest)?;
        }
        let (base, floor) = (self.get(name).bases[health], self.get(name).floor(health));
        let left = self.get(name).less(health, rest);
        let lost = if left < floor { (base - floor).max(0.0) } else { rest };
        if rest > 0.0 {
            self.write(name, health, left)?;
            self.progress.killers.insert(name, blow);
        }
        self.note(name, EventKind::Damaged, None).numbers = [amount, lost];
        self.happen(name, Occasion::Damaged, Some(blow.source), ([amount, lost], blow.effects));
        self.happen(blow.source, Occasion::DealtDamage, Some(name), ([amount, lost], blow.effects));
        self.remove_instances(name, |it, effect| effect.absorb.is_some() && it.pool == 0.0);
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
