//! Receiving an effect, and instant effects.

use abilium::{Code, EventKind};

use super::Model;
use super::damage::{Blow, Portion};
use super::entity::stacked;
use super::scene::{Cause, Scene, last_of};
use super::summons::Batch;
use super::triggers::Happening;
use crate::content::captures::piercing;
use crate::content::{Arithmetic, Effect, Fragment, Leaf, Occasion, names};
use crate::facts::Verdict;
use crate::operation::{Name, Parameters};

/// An instant effect's formulas, worked out.
#[derive(Clone)]
pub struct Magnitudes<'a> {
    pub modifiers: Vec<f64>,
    /// For each entry of `instances`, its `count` and by how much it alters them.
    pub instance_changes: Vec<(Option<f64>, Option<f64>)>,
    pub damage: Vec<Portion<'a>>,
    pub heal: Option<f64>,
    pub summon: Option<Batch>,
}

impl Magnitudes<'_> {
    /// `share` is that of a partial pulse, or 1.
    pub fn times(mut self, effect: &Effect, stacks: u32, share: f64) -> Self {
        let weight = f64::from(stacks) * share;
        for (magnitude, modifier) in self.modifiers.iter_mut().zip(&effect.modifiers) {
            *magnitude = match modifier.arithmetic {
                Arithmetic::Add => *magnitude * weight,
                other => stacked(other, *magnitude, stacks),
            };
        }
        let amounts = self.damage.iter_mut().map(|part| &mut part.amount);
        amounts.chain(&mut self.heal).for_each(|amount| *amount *= weight);
        self
    }
}

/// How much of an application has been worked out before its turn.
#[derive(Clone)]
pub enum Prepared<'a> {
    Nothing,
    /// Its `when` was 0.
    Skipped,
    Instant(Box<(Scene<'a>, Magnitudes<'a>)>),
}

impl<'a> Model<'a> {
    pub(super) fn apply(&mut self, name: Name, index: usize, cause: &Cause<'a>) -> Verdict {
        self.apply_stacks(name, (index, 1), cause, Prepared::Nothing)
    }

    pub(super) fn apply_stacks(
        &mut self,
        name: Name,
        (index, stacks): (usize, u32),
        cause: &Cause<'a>,
        prepared: Prepared<'a>,
    ) -> Verdict {
        let (effect, drawer) = (&self.pack.effects[index], self.drawer(cause.source, name));
        _ = if effect.revives || effect.only_summons() {
            self.up_to_date(name)?
        } else {
            self.living(name)?
        };
        let (mut scene, mut magnitudes) = match prepared {
            Prepared::Skipped => return Ok(()),
            Prepared::Instant(both) => (Some(both.0), Some(both.1)),
            Prepared::Nothing => (None, None),
        };
        let opening = self.scene(cause, name).within(&effect.tags);
        if scene.is_none() && effect.when.is_some() {
            scene = self.open(effect, opening.clone(), drawer)?;
            if scene.is_none() {
                return Ok(());
            }
        }
        self.admit(name, effect)?;
        let blow = |scene: &Scene<'_>| Blow {
            source: cause.source,
            origin: cause.captured.as_ref().and(cause.origin),
            drawer,
            tags: effect.tags.clone(),
            context: scene.context.clone(),
            roll: scene.roll(),
        };
        if self.is_negated(name, &blow(scene.as_ref().unwrap_or(&opening)))? {
            return Ok(());
        }
        let scene = match scene {
            Some(scene) => scene,
            None => self
                .open(effect, self.scene(cause, name).within(&effect.tags), drawer)?
                .expect("it has no `when`"),
        };
        let (mut made, mut measures) = (None, Vec::new());
        if effect.duration.is_some() {
            made = self.apply_persistent(name, (index, stacks), cause, (&scene, &blow(&scene)))?;
        } else {
            let magnitudes =
                magnitudes.take().map_or_else(|| self.magnitudes(effect, &scene, drawer), Ok)?;
            measures = self.apply_instant(name, index, &magnitudes, (cause, &blow(&scene)))?;
        }
        let received = Happening::of(name, Occasion::Received, Some(cause.source), &blow(&scene));
        self.happen(Happening { except: made, ..received });
        let cause = Cause { parameters: passed_on(&cause.parameters, measures), ..cause.clone() };
        effect.then.iter().try_for_each(|entry| {
            let scene =
                self.scene(&cause, name).within(&effect.tags).with(Leaf::Roll, scene.roll());
            let order = self.order(entry, &cause, &scene, drawer)?;
            order.map_or(Ok(()), |order| self.carry_out(&order.in_sequence(), name))
        })
    }

    /// Works out an instant effect before its turn.
    pub(super) fn prepare(
        &mut self,
        name: Name,
        effect: &Effect,
        cause: &Cause<'a>,
    ) -> Result<Prepared<'a>, Code> {
        if effect.duration.is_some() {
            return Ok(Prepared::Nothing);
        }
        let (scene, drawer) =
            (self.scene(cause, name).within(&effect.tags), self.drawer(cause.source, name));
        let Some(scene) = self.open(effect, scene, drawer)? else { return Ok(Prepared::Skipped) };
        let magnitudes = self.magnitudes(effect, &scene, drawer)?;
        Ok(Prepared::Instant(Box::new((scene, magnitudes))))
    }

    /// Adds the effect's `let` to the scene, or gives none if its `when` is 0.
    pub(super) fn open(
        &mut self,
        effect: &Effect,
        mut scene: Scene<'a>,
        drawer: Name,
    ) -> Result<Option<Scene<'a>>, Code> {
        if let Some(roll) = self.work_out_if_any(effect.roll.as_ref(), &scene, drawer)? {
            scene = scene.with(Leaf::Roll, roll);
        }
        let holds = self.work_out_if_any(effect.when.as_ref(), &scene, drawer)? != Some(0.0);
        Ok(holds.then_some(scene))
    }

    fn admit(&self, name: Name, effect: &Effect) -> Verdict {
        let entity = self.get(name);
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

    pub(super) fn magnitudes(
        &mut self,
        effect: &Effect,
        scene: &Scene<'a>,
        drawer: Name,
    ) -> Result<Magnitudes<'a>, Code> {
        let mut instance_changes = Vec::new();
        for change in &effect.instance_changes {
            let count = self.work_out_if_any(change.count.as_ref(), scene, drawer)?;
            let by = change.alteration.as_ref().map(|it| &it.1);
            instance_changes.push((count, self.work_out_if_any(by, scene, drawer)?));
        }
        let modifiers =
            effect.modifiers.iter().map(|it| self.work_out(&it.magnitude, scene, drawer));
        let modifiers = modifiers.collect::<Result<_, _>>()?;
        let mut damage = Vec::new();
        for part in &effect.damage {
            let scene = scene.clone().within(&part.tags);
            let amount = self.work_out(&part.amount, &scene, drawer)?;
            scene.check_readable(piercing(self.pack, part.damage_type))?;
            damage.push(Portion {
                amount,
                damage_type: part.damage_type,
                tags: part.tags.clone(),
                scene,
            });
        }
        let heal = self.work_out_if_any(effect.heal.as_ref(), scene, drawer)?;
        let summon = effect.summon.as_ref().map(|it| self.batch(it, scene, drawer)).transpose()?;
        Ok(Magnitudes { modifiers, instance_changes, damage, heal, summon })
    }

    fn apply_instant(
        &mut self,
        name: Name,
        index: usize,
        magnitudes: &Magnitudes<'a>,
        (cause, blow): (&Cause<'a>, &Blow),
    ) -> Result<Parameters, Code> {
        let effect = &self.pack.effects[index];
        self.note(name, EventKind::Applied, Some(index)).numbers[0] = 1.0;
        let run = |model: &mut Self| {
            let measures = model.run_instant(name, effect, magnitudes, blow)?;
            magnitudes.summon.map_or(Ok(()), |batch| model.summon(name, index, batch, cause))?;
            model.tick(name, index, &effect.ticks);
            Ok(measures)
        };
        if self.get(name).is_dead && effect.revives { self.revive(name, run) } else { run(self) }
    }

    pub(super) fn revive<T>(
        &mut self,
        name: Name,
        heal: impl FnOnce(&mut Self) -> Result<T, Code>,
    ) -> Result<T, Code> {
        if self.get(name).bond.is_some_and(|it| it.is_over) {
            return Err(Code::Dead);
        }
        self.set_dead(name, false);
        self.follow_instances(name, Vec::new());
        self.note(name, EventKind::Revived, None);
        let outcome = heal(self)?;
        if self.is_out_of_health(name) { Err(Code::Dead) } else { Ok(outcome) }
    }

    /// Returns what its `then` is told of its damage and healing, if it has any.
    pub(super) fn run_instant(
        &mut self,
        name: Name,
        effect: &Effect,
        magnitudes: &Magnitudes<'a>,
        blow: &Blow,
    ) -> Result<Parameters, Code> {
        self.cleanse(name, effect, blow);
        for (change, worked_out) in effect.instance_changes.iter().zip(&magnitudes.instance_changes)
        {
            self.change_instances(name, change, *worked_out, blow);
        }
        for (modifier, &by) in effect.modifiers.iter().zip(&magnitudes.modifiers) {
            let attribute = modifier.attribute;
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
                self.progress.killers.insert(name, blow.clone());
            }
        }
        effect.remove_tags.iter().try_for_each(|tag| self.remove_tag(name, *tag))?;
        effect.add_tags.iter().try_for_each(|tag| self.add_tag(name, *tag))?;
        effect.timer_change.into_iter().for_each(|change| self.change_timers(name, change));
        let has_damage = !magnitudes.damage.is_empty();
        let hurt =
            has_damage.then(|| self.damage(name, magnitudes.damage.clone(), blow)).transpose()?;
        let healed = magnitudes.heal.map(|amount| self.heal(name, amount, blow)).transpose()?;
        let Some([amount, _]) = hurt.or(healed) else { return Ok(Vec::new()) };
        let rest = |pair: Option<[f64; 2]>| pair.map_or(0.0, |it| it[1]);
        Ok(vec![
            (names::AMOUNT, amount),
            (names::HEALTH_LOST, rest(hurt)),
            (names::OVERHEAL, rest(healed)),
        ])
    }

    pub(super) fn add_tag(&mut self, name: Name, tag: usize) -> Verdict {
        self.get(name).need(Fragment::Tags)?;
        let is_first = !self.get(name).loose.contains(&tag);
        self.change(name).loose.push(tag);
        if is_first {
            self.follow_instances(name, Vec::new());
        }
        self.get(name).check_capacity()
    }

    pub(super) fn remove_tag(&mut self, name: Name, tag: usize) -> Verdict {
        let entity = self.change(name);
        entity.need(Fragment::Tags)?;
        let held = entity.loose.iter().position(|held| *held == tag).ok_or(Code::TagNotHeld)?;
        entity.loose.remove(held);
        if !entity.loose.contains(&tag) {
            self.follow_instances(name, Vec::new());
        }
        Ok(())
    }
}

/// The parameters of a `then`, from those of its parent and what that measured.
pub fn passed_on(given: &Parameters, measures: Parameters) -> Parameters {
    let kept = [names::AMOUNT, names::HEALTH_LOST, names::OVERHEAL]
        .map(|parameter| (parameter, last_of(given, parameter).unwrap_or(0.0)));
    [&given[..], &kept, &measures].concat()
}
