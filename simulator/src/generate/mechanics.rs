//! Adds the opt-in mechanics to a finished pack.

use super::Author;
use crate::content::{Ability, Effect, Formula, Function, Leaf, names};

impl Author<'_> {
    pub(super) fn add_mechanics(&mut self) {
        self.richness = self.richness.max(0.6);
        for index in 0..self.pack.effects.len() {
            let mut effect = self.pack.effects[index].clone();
            self.vary_magnitudes(&mut effect);
            if effect.duration.is_some() {
                self.add_to_persistent(&mut effect);
            } else if self.often(0.2) {
                effect.extra.push(self.cooldown_change());
            }
            self.pack.effects[index] = effect;
        }
        for index in 0..self.pack.abilities.len() {
            let mut ability = self.pack.abilities[index].clone();
            self.add_to_ability(&mut ability);
            self.pack.abilities[index] = ability;
        }
        for template in &mut self.pack.templates {
            let team = self.dice.pick(&["Red", "Blue", ""]);
            template.extra.extend((!team.is_empty()).then(|| format!("team = \"{team}\"")));
            // Its effects may now need more fragments, or room for a grant each.
            if !template.without.is_empty()
                || template.abilities.len() + template.effects.len() > 16
            {
                template.effects.clear();
            }
        }
        if self.often(0.5) {
            let piercing = Formula::Read(Leaf::Source(self.attribute()));
            let terms = vec![Formula::Read(Leaf::Amount), piercing];
            self.pack.damage_types[0].taken = Some(Formula::Call(Function::Add, terms));
        }
    }

    fn effect_name(&mut self) -> String {
        names::effect(self.dice.below(self.pack.effects.len()))
    }

    fn ability_name(&mut self) -> String {
        names::ability(self.dice.below(self.pack.abilities.len()))
    }

    fn affects(&mut self) -> String {
        format!("affects = \"{}\"", self.dice.pick(&["any", "allies", "foes"]))
    }

    fn reach(&mut self) -> String {
        let (radius, most) = (self.dice.pick(&[4, 10, 50]), self.dice.pick(&[1, 2, 8]));
        format!("radius = {radius}, max_targets = {most}")
    }

    fn term(&mut self) -> String {
        let party = self.dice.pick(&["source", "target"]);
        let (tag, effect) = (self.dice.below(self.pack.tags.len()), self.pack.effects.len() - 1);
        match self.dice.below(5) {
            0 => format!("(1 + has({party}, {}))", names::tag(&self.pack, tag)),
            1 => format!("(1 + stacks({party}, {}))", names::effect(effect)),
            2 => "if(random(0, 1) < 0.3, 2, 1)".to_owned(),
            _ => "random(0.5, 1.5)".to_owned(),
        }
    }

    fn vary_magnitudes(&mut self, effect: &mut Effect) {
        let has_let = self.often(0.25);
        if has_let {
            effect.extra.push(format!("let = {{ Roll = \"{}\" }}", self.term()));
        }
        let magnitudes = effect.modifiers.iter_mut().map(|modifier| &mut modifier.magnitude);
        for formula in magnitudes.chain(effect.damage.iter_mut().map(|damage| &mut damage.0)) {
            if self.often(0.3) {
                let factor = Formula::Text(if has_let { "Roll".to_owned() } else { self.term() });
                *formula = Formula::Call(Function::Multiply, vec![formula.clone(), factor]);
            }
        }
    }

    fn cooldown_change(&mut self) -> String {
        let index = self.dice.below(self.pack.abilities.len());
        let (ability, change) =
            (&self.pack.abilities[index], self.dice.pick(&["add = -2", "add = 1", "set = 0"]));
        let entry = match (&ability.group, ability.charges) {
            (Some((group, _)), _) if self.dice.chance(0.5) => {
                format!("group = \"{}\", {change}", names::group(*group))
            }
            (_, Some(_)) if self.dice.chance(0.5) => {
                format!("ability = \"{}\", charges = 1", names::ability(index))
            }
            _ => format!("ability = \"{}\", {change}", names::ability(index)),
        };
        format!("cooldowns = [{{ {entry} }}]")
    }

    fn add_to_persistent(&mut self, effect: &mut Effect) {
        for modifier in effect.modifiers.iter_mut().filter(|modifier| modifier.attribute > 0) {
            if self.often(0.2) {
                let terms = vec![
                    Formula::Read(Leaf::Target(self.dice.below(modifier.attribute))),
                    Formula::Read(Leaf::Source(self.attribute())),
                ];
                (modifier.magnitude, modifier.live) =
                    (Formula::Call(Function::Subtract, terms), true);
            }
        }
        for trigger in &mut effect.triggers {
            trigger.extra.extend(self.maybe(0.4, |_| "chance = 0.5".to_owned()));
            trigger.extra.extend(self.maybe(0.15, |it| format!("area = {{ {} }}", it.reach())));
            if trigger.on != crate::content::Occasion::Activated && self.often(0.2) {
                let tag = names::tag(&self.pack, self.dice.below(self.pack.tags.len()));
                trigger.extra.push(format!("tags = [\"{tag}\"]"));
            }
        }
        let (has_period, has_health) = (effect.pulse.is_some(), self.pack.death.is_some());
        let payer = names::attribute(self.dice.pick(&self.writable()));
        let types = format!(", types = [\"{}\"]", names::damage_type(0));
        let (types, consume) = (self.dice.pick(&["", &types]), self.dice.chance(0.5));
        let aura =
            format!("{}, {}, apply = \"{}\"", self.reach(), self.affects(), self.effect_name());
        let on_max = format!("apply = \"{}\", consume = {consume}", self.effect_name());
        let expires = effect.duration != Some(Formula::Number(f64::INFINITY));
        let offers = [
            (has_period, format!("aura = {{ {aura} }}")),
            (has_period, format!("upkeep = {{ {payer} = {} }}", self.dice.number())),
            (has_health, format!("absorb = {{ amount = 30{types} }}")),
            (true, format!("grant_abilities = [\"{}\"]", self.ability_name())),
            (effect.stacking.is_some(), format!("on_max = {{ {on_max} }}")),
            (expires, format!("on_expire = \"{}\"", self.effect_name())),
        ];
        self.take_some(offers, &mut effect.extra);
    }

    fn add_to_ability(&mut self, ability: &mut Ability) {
        ability.optional = self.a_few(0.5, [&ability.on_self[..], &ability.on_target].concat(), 2);
        ability.group_starts_with_cast = ability.cast.is_some() && self.dice.chance(0.5);
        let is_stance = ability.on_self.iter().any(|it| self.pack.effects[*it].duration.is_some());
        let has_target = !ability.on_target.is_empty();
        let offers = [
            (has_target, self.affects()),
            (has_target, format!("area = {{ {} }}", self.reach())),
            (has_target, "deliver = \"host\"".to_owned()),
            (is_stance, "toggle = true".to_owned()),
        ];
        self.take_some(offers, &mut ability.extra);
    }

    /// Takes some of the lines that fit.
    fn take_some(
        &mut self,
        offers: impl IntoIterator<Item = (bool, String)>,
        to: &mut Vec<String>,
    ) {
        to.extend(offers.into_iter().filter(|offer| offer.0 && self.often(0.25)).map(|it| it.1));
    }
}
