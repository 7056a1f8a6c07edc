//! Adds the opt-in mechanics to a finished pack.

use super::Author;
use crate::content::{
    Ability, Adjustment, Affects, Area, Aura, Effect, Entry, Follows, Formula, Function, Leaf,
    TimerChange, Timers,
};

impl Author<'_> {
    pub(super) fn add_mechanics(&mut self) {
        self.richness = self.richness.max(0.6);
        for index in 0..self.pack.effects.len() {
            let mut effect = self.pack.effects[index].clone();
            self.vary_magnitudes(&mut effect);
            if effect.duration.is_some() {
                self.add_to_persistent(&mut effect);
            } else if self.often(0.2) {
                effect.timer_change = Some(self.timer_change());
            }
            self.pack.effects[index] = effect;
        }
        for index in 0..self.pack.abilities.len() {
            let mut ability = self.pack.abilities[index].clone();
            self.add_to_ability(&mut ability);
            self.pack.abilities[index] = ability;
        }
        for template in &mut self.pack.templates {
            template.team = self.dice.pick(&[Some("Red"), Some("Blue"), None]);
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

    pub(super) fn some_effect(&mut self) -> usize {
        self.dice.below(self.pack.effects.len())
    }

    fn some_entry(&mut self) -> Vec<Entry> {
        vec![Entry::of(self.some_effect())]
    }

    pub(super) fn affects(&mut self) -> Affects {
        self.dice.pick(&[Affects::Any, Affects::Allies, Affects::Foes])
    }

    fn area(&mut self) -> Area {
        Area::ball(
            Formula::Number(self.dice.pick(&[4.0, 10.0, 50.0])),
            Formula::Number(self.dice.pick(&[1.0, 2.0, 8.0])),
        )
    }

    fn term(&mut self) -> Formula {
        let is_source = self.dice.pick(&[true, false]);
        let (tag, effect) = (self.tag(), self.pack.effects.len() - 1);
        let term = |leaf| Formula::term(leaf, &self.pack);
        let one_more = |leaf| Formula::Call(Function::Add, vec![Formula::Number(1.0), term(leaf)]);
        match self.dice.below(5) {
            0 => one_more(Leaf::Has(is_source, tag)),
            1 => one_more(Leaf::Stacks(is_source, effect)),
            2 => term(Leaf::Critical),
            _ => term(Leaf::Spread),
        }
    }

    fn vary_magnitudes(&mut self, effect: &mut Effect) {
        effect.roll = self.maybe(0.25, Self::term);
        let roll = effect.roll.as_ref().map(|_| Formula::term(Leaf::Roll, &self.pack));
        let magnitudes = effect.modifiers.iter_mut().map(|modifier| &mut modifier.magnitude);
        for formula in magnitudes.chain(effect.damage.iter_mut().map(|part| &mut part.amount)) {
            if self.often(0.3) {
                let factor = roll.clone().unwrap_or_else(|| self.term());
                *formula = Formula::Call(Function::Multiply, vec![formula.clone(), factor]);
            }
        }
    }

    fn timer_change(&mut self) -> TimerChange {
        let index = self.dice.below(self.pack.abilities.len());
        let (ability, shift) =
            (&self.pack.abilities[index], self.dice.pick(&[Some(-2.0), Some(1.0), None]));
        let shift = shift.map_or(Adjustment::Clear, Adjustment::Shift);
        let (timers, adjustment) = match (&ability.group, &ability.charges) {
            (&Some((group, _)), _) if self.dice.chance(0.5) => (Timers::Group(group), shift),
            (_, Some(_)) if self.dice.chance(0.5) => (Timers::Ability(index), Adjustment::Recharge),
            _ => (Timers::Ability(index), shift),
        };
        TimerChange { timers, adjustment }
    }

    fn add_to_persistent(&mut self, effect: &mut Effect) {
        for modifier in effect.modifiers.iter_mut().filter(|modifier| modifier.attribute > 0) {
            if self.often(0.2) {
                let terms = vec![
                    Formula::Read(Leaf::Target(self.dice.below(modifier.attribute))),
                    Formula::Read(Leaf::Source(self.attribute())),
                ];
                (modifier.magnitude, modifier.follows) =
                    (Formula::Call(Function::Subtract, terms), Follows::Attributes);
            }
        }
        for trigger in &mut effect.triggers {
            trigger.response.chance = self.often(0.4).then_some(Formula::Number(0.5));
            trigger.response.area = self.maybe(0.15, Self::area);
            trigger.response.tag = self.maybe(0.2, Self::tag);
        }
        let (has_period, has_health) = (effect.pulse.is_some(), self.pack.death.is_some());
        let expires = effect.duration != Some(Formula::Number(f64::INFINITY));
        effect.aura = self.offer(has_period, |it| Aura {
            area: it.area(),
            affects: it.affects(),
            apply: it.some_entry(),
        });
        effect.upkeep =
            self.offer(has_period, |it| (it.dice.pick(&it.writable()), it.dice.number()));
        effect.absorb = self.offer(has_health, |it| it.dice.pick(&[None, Some(0)]));
        effect.lends = self.offer(true, |it| it.dice.below(it.pack.abilities.len()));
        effect.on_max =
            self.offer(effect.stacking.is_some(), |it| (it.some_entry(), it.dice.chance(0.5)));
        effect.on_expire = self.offer(expires, Self::some_entry).unwrap_or_default();
    }

    fn add_to_ability(&mut self, ability: &mut Ability) {
        for entry in ability.on_self.iter_mut().chain(&mut ability.on_target) {
            entry.optional = self.often(0.35);
        }
        ability.group_starts_with_cast = ability.cast.is_some() && self.dice.chance(0.5);
        let is_stance =
            ability.on_self.iter().any(|it| self.pack.effects[it.effect].duration.is_some());
        let has_target = !ability.on_target.is_empty();
        ability.affects = self.offer(has_target, Self::affects).unwrap_or_default();
        ability.area = self.offer(has_target, Self::area);
        ability.is_delivered_by_host = has_target && self.often(0.25);
        ability.is_toggle = is_stance && self.often(0.25);
    }

    /// Sometimes makes a mechanic, if it fits.
    fn offer<T>(&mut self, fits: bool, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.maybe(if fits { 0.25 } else { 0.0 }, make)
    }
}
