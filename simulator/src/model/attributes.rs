//! Writing bases, and keeping current values up to date.

use abilium::Code;

use super::Model;
use super::evaluate::{finite, take_from};
use crate::content::{Attribute, Bound, Follows, Formula, Leaf, Occasion};
use crate::facts::Verdict;
use crate::operation::Name;

fn reads(rule: &Attribute, input: usize) -> bool {
    [rule.min, rule.max].contains(&Some(Bound::Attribute(input)))
        || rule.formula.iter().flat_map(Formula::leaves).any(|leaf| leaf == Leaf::Own(input))
}

impl Model<'_> {
    pub(super) fn write(&mut self, name: Name, attribute: usize, mut value: f64) -> Verdict {
        let (is_health, floor) =
            (Some(attribute) == self.pack.health(), self.get(name).floor(attribute));
        if let Some(overkill) =
            self.progress.overkill.get(&name).filter(|it| is_health && **it > 0.0)
        {
            value = take_from(value, *overkill, floor);
        }
        let entity = self.change(name);
        entity.bases[attribute] = finite(entity.written(attribute, value))?;
        if is_health {
            self.progress.overkill.insert(name, floor - value);
        }
        self.recompute(name, vec![attribute]);
        Ok(())
    }

    /// Follows a change to the entity's tags or instances. `disturbed` are the attributes whose contributions the caller changed.
    pub(super) fn follow_instances(&mut self, name: Name, mut disturbed: Vec<usize>) {
        let entity = self.get(name);
        let modifiers = entity.instances.iter().flat_map(|it| &entity.effect_of(it).modifiers);
        disturbed.extend(modifiers.filter(|it| it.follows == Follows::All).map(|it| it.attribute));
        if entity.owes_instants && self.timed.is_none() {
            self.review_backlog(name);
        }
        self.recompute(name, disturbed);
    }

    /// Works out every derived base and current value afresh. `disturbed` are the attributes whose
    /// base or contributions the caller changed.
    pub(super) fn recompute(&mut self, name: Name, mut disturbed: Vec<usize>) {
        let mut regranted = Vec::new();
        let (pack, entity) = (self.pack, self.change(name));
        for age in 0..entity.instances.len() {
            let (is_active, instance) = (entity.is_active(age), &mut entity.instances[age]);
            if instance.was_active != is_active {
                instance.was_active = is_active;
                disturbed.extend(pack.effects[instance.effect].modified());
                regranted
                    .extend(pack.effects[instance.effect].lends.map(|ability| (name, ability)));
            }
        }
        let (mut changed, mut noted, mut watched) = (Vec::new(), Vec::new(), Vec::new());
        for (attribute, rule) in pack.attributes.iter().enumerate() {
            if !entity.has(rule.domain) {
                continue;
            }
            if let Some(Ok(base)) = rule.formula.as_ref().map(|it| entity.own_formula(it)) {
                entity.bases[attribute] = entity.clamped(attribute, base);
            }
            let is_followed = |input: &usize| {
                let modifiers =
                    entity.instances.iter().flat_map(|it| &entity.effect_of(it).modifiers);
                let mut live = modifiers.filter(|it| it.is_live() && it.attribute == attribute);
                reads(rule, *input)
                    || live.any(|it| it.magnitude.leaves().contains(&Leaf::Target(*input)))
            };
            if disturbed.contains(&attribute) || changed.iter().any(is_followed) {
                noted.push((name, attribute));
            }
            let old = entity.values[attribute];
            let new =
                finite(entity.combined(attribute, &[])).unwrap_or(entity.clamped(attribute, old));
            if new != old {
                entity.values[attribute] = new;
                changed.push(attribute);
                let mut triggers =
                    entity.instances.iter().flat_map(|it| &entity.effect_of(it).triggers);
                if triggers.any(|it| matches!(it.on, Occasion::Changed(_))) {
                    watched.push((name, attribute, old));
                }
            }
        }
        watched.retain(|new| {
            !self.progress.watched.iter().any(|old| (old.0, old.1) == (new.0, new.1))
        });
        self.progress.watched.extend(watched);
        self.progress.disturbed.extend(noted);
        let is_maximum = |at: &usize| {
            pack.attributes.iter().any(|it| it.keeps_share && it.max == Some(Bound::Attribute(*at)))
        };
        self.progress.moved.extend(changed.iter().any(is_maximum).then_some(name));
        self.progress.regranted.extend(regranted);
    }

    /// A share can be another's maximum, and a base that is pulled in can move one.
    pub(super) fn settle_bounds(&mut self) {
        loop {
            while self.keep_shares() {}
            self.pull_into_bounds();
            if !self.keep_shares() {
                return;
            }
        }
    }

    fn pull_into_bounds(&mut self) {
        for name in self.progress.touched.clone() {
            for attribute in 0..self.pack.attributes.len() {
                let entity = self.get(name);
                let inside = entity.clamped(attribute, entity.bases[attribute]);
                if entity.has_attribute(attribute) && inside != entity.bases[attribute] {
                    self.adjust(name).bases[attribute] = inside;
                    self.recompute(name, vec![attribute]);
                }
            }
        }
    }

    /// Scales each base whose maximum has changed, and returns whether there were any.
    fn keep_shares(&mut self) -> bool {
        let mut moved = Vec::new();
        for &name in &self.progress.touched {
            let entity = self.get(name);
            let maxima = entity
                .settled_maxima
                .iter()
                .map(|(at, old)| (name, *at, *old, entity.ceiling(*at)));
            moved.extend(maxima.filter(|it| it.2 != it.3));
        }
        let order = std::mem::take(&mut self.progress.moved);
        moved.sort_by_key(|&(name, at, ..)| (order.iter().position(|it| *it == name), at));
        moved
            .iter()
            .for_each(|&(name, at, _, new)| _ = self.adjust(name).settled_maxima.insert(at, new));
        for &(name, attribute, old, new) in moved.iter().filter(|it| it.2 > 0.0 && it.3 >= 0.0) {
            let entity = self.get(name);
            let (base, floor) = (entity.bases[attribute], entity.floor(attribute));
            let scaled = if base == old { new } else { base * new / old };
            let is_a_matter_of_life = entity.is_dead || base <= floor || scaled <= floor;
            if !(Some(attribute) == self.pack.health() && is_a_matter_of_life) {
                // One that is not finite stays as it was.
                _ = self.write(name, attribute, scaled);
            }
        }
        !moved.is_empty()
    }

    /// What timed work left without a finite value refuses only the transactions that disturb it.
    pub(super) fn check_finite(&self) -> Result<(), Code> {
        for (name, attribute) in &self.progress.disturbed {
            let entity = self.get(*name);
            if entity.is_dead {
                continue;
            }
            if let Some(formula) = &self.pack.attributes[*attribute].formula {
                entity.own_formula(formula)?;
            }
            finite(entity.combined(*attribute, &[]))?;
        }
        Ok(())
    }
}
