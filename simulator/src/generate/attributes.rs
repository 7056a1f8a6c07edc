//! Random tags, curves, attributes, death and damage types.

use super::Author;
use super::formulas::Scope;
use crate::content::{Attribute, Bound, DamageType, Death, Fragment};

impl Author<'_> {
    pub(super) fn write_vocabulary(&mut self) {
        for index in 0..self.size((3, 8), 48) {
            let parent = (index > 0 && self.dice.chance(0.35)).then(|| self.dice.below(index));
            self.pack.tags.push(parent);
        }
        for _ in 0..2 {
            let xs = &[-5.0, 1.0, 4.0, 10.0, 70.0][self.dice.below(5)..];
            self.pack.curves.push(xs.iter().map(|x| (*x, self.dice.signed())).collect());
        }
        let count = self.size((3, 9), 34);
        let health = self.dice.chance(0.93).then(|| self.dice.below(count.min(4)));
        for index in 0..count {
            let attribute =
                if Some(index) == health { self.health(index) } else { self.any_attribute(index) };
            self.pack.attributes.push(attribute);
        }
        let tag = self.dice.chance(0.6).then(|| self.dice.below(self.pack.tags.len()));
        self.pack.death = health.map(|health| Death { health, tag });
        for _ in 0..self.dice.between(1, 3) {
            let shields = self.writable().into_iter().filter(|it| Some(*it) != health).collect();
            let damage_type = DamageType {
                taken: self.dice.chance(0.6).then(|| self.formula(Scope::Taken)),
                absorbed_by: self.a_few(0.6, shields, 2),
            };
            self.pack.damage_types.push(damage_type);
        }
    }

    fn health(&mut self, index: usize) -> Attribute {
        let (low, high) = (self.dice.pick(&[0.0, 0.0, 0.0, -10.0, 1.0]), 200.0);
        Attribute {
            default: self.dice.pick(&[30.0, 100.0, 100.0, 200.0]),
            min: Some(self.bound(index, low, 0.05)),
            max: self.dice.chance(0.85).then(|| self.bound(index, high, 0.6)),
            ..Attribute::default()
        }
    }

    fn any_attribute(&mut self, index: usize) -> Attribute {
        use Fragment::*;
        let vitals = self.pack.attributes.iter().filter(|it| it.domain == Vital).count();
        let domains = &[Combat, Support, Vital, Vital, Vital][..if vitals < 15 { 5 } else { 2 }];
        let low = self.dice.pick(&[0.0, 0.0, 0.0, 1.0, -20.0, 10.0]);
        let high = self.dice.pick(&[50.0, 100.0, 100.0, 1000.0]);
        let is_derived = index > 0 && self.often(0.25);
        let default = self.dice.pick(&[0.0, 5.0, 10.0, 20.0, 50.0, 50.0, 100.0, 150.0]);
        Attribute {
            domain: self.dice.pick(domains),
            default: if is_derived { 0.0 } else { default },
            min: self.dice.chance(0.55).then(|| self.bound(index, low, 0.15)),
            max: self.dice.chance(0.5).then(|| self.bound(index, high, 0.5)),
            formula: is_derived.then(|| self.formula(Scope::Own(index))),
            keeps_share: false,
        }
    }

    fn bound(&mut self, index: usize, number: f64, chance_of_attribute: f64) -> Bound {
        if index > 0 && self.dice.chance(chance_of_attribute * self.richness.min(1.0).sqrt()) {
            Bound::Attribute(self.dice.below(index))
        } else {
            Bound::Number(number)
        }
    }

    pub(super) fn writable(&self) -> Vec<usize> {
        let attributes = &self.pack.attributes;
        (0..attributes.len()).filter(|index| attributes[*index].formula.is_none()).collect()
    }
}
