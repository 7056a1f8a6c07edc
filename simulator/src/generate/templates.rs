//! Random templates.

use super::Author;
use super::formulas::Scope;
use crate::content::{Effect, Formula, Fragment, Leaf, Regeneration, Template};

impl Author<'_> {
    pub(super) fn write_templates(&mut self) {
        for index in 0..self.dice.between(2, 4) {
            let template = self.template(index == 0);
            self.pack.templates.push(template);
        }
    }

    fn template(&mut self, is_whole: bool) -> Template {
        use Fragment::*;
        let optional = [Tags, Abilities, Effects, Combat, Support].into_iter();
        let is_partial = !is_whole && self.dice.chance(0.4);
        let without: Vec<_> = optional.filter(|_| is_partial && self.dice.chance(0.35)).collect();
        let mut writable = self.writable();
        writable.retain(|attribute| !without.contains(&self.pack.attributes[*attribute].domain));
        let effects = 0..self.pack.effects.len();
        let effects =
            effects.filter(|index| self.can_start_with(&self.pack.effects[*index], &without));
        let (effects, abilities) = (effects.collect(), (0..self.pack.abilities.len()).collect());
        let given = self.a_few(0.5, writable.clone(), 3);
        let most = self.dice.pick(&[1, 2, 2, 8]);
        let regenerated =
            if self.dice.chance(0.6) { self.dice.some_of(writable, most) } else { vec![] };
        Template {
            attributes: given.into_iter().map(|it| (it, 3.0 * self.dice.number())).collect(),
            tags: if without.contains(&Tags) { Vec::new() } else { self.tags_to_give(0.3) },
            abilities: if without.contains(&Abilities) {
                Vec::new()
            } else {
                self.grants(abilities)
            },
            // A template that overflows a capacity by itself does not load.
            effects: self.a_few(0.5, effects, if self.is_crowded { 1 } else { 3 }),
            regen: regenerated.into_iter().map(|attribute| self.regeneration(attribute)).collect(),
            without,
            ..Template::default()
        }
    }

    fn grants(&mut self, mut abilities: Vec<usize>) -> Vec<usize> {
        abilities.retain(|_| self.dice.chance(0.8));
        abilities.truncate(16);
        abilities
    }

    fn regeneration(&mut self, attribute: usize) -> Regeneration {
        let number = self.dice.pick(&[1.0, 2.0, 5.0, 0.1, 0.0, -1.0, -4.0]);
        let amount = self.number_or_formula(number, Scope::Own(self.pack.attributes.len()));
        Regeneration { attribute, amount, every: self.dice.seconds() }
    }

    /// A template's effects cannot read parameters, or need what it leaves out.
    fn can_start_with(&self, effect: &Effect, without: &[Fragment]) -> bool {
        let has = |attribute: usize| !without.contains(&self.pack.attributes[attribute].domain);
        let (damage, damage_type) =
            effect.damage.first().map(|it| (&it.amount, it.damage_type)).unzip();
        let damage_type = damage_type.flatten().map(|index| &self.pack.damage_types[index]);
        let formulas = (effect.modifiers.iter().map(|modifier| &modifier.magnitude))
            .chain(damage.into_iter().chain(&effect.duration))
            .chain(damage_type.and_then(|it| it.taken.as_ref()))
            .chain(effect.pulse.iter().map(|pulse| &pulse.period));
        let can_read = formulas.flat_map(Formula::leaves).all(|leaf| match leaf {
            Leaf::Source(attribute) | Leaf::Target(attribute) => has(attribute),
            Leaf::Parameter(_) => false,
            _ => true,
        });
        let tags = effect.grant_tags.len() + effect.add_tags.len() + effect.remove_tags.len();
        can_read
            && effect.modified().all(has)
            && damage_type.is_none_or(|it| it.absorbed_by.iter().copied().all(has))
            && (tags == 0 || !without.contains(&Fragment::Tags))
            && (effect.duration.is_none() || !without.contains(&Fragment::Effects))
            && effect
                .pulse
                .iter()
                .all(|it| self.can_start_with(&self.pack.effects[it.effect], without))
    }
}
