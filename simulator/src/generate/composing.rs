//! Adds the keys that join effects to a pack that has the mechanics.

use std::mem::take;

use super::Author;
use super::formulas::Scope;
use super::words::{Words, call};
use crate::content::*;

pub(super) fn words_of(effect: &Effect) -> Words {
    Words { roll: effect.roll.is_some(), hit: true, ..Words::ENTRY }
}

impl Author<'_> {
    pub(super) fn add_composition(&mut self) {
        self.richness = self.dice.pick(&[0.3, 0.6, 1.0, 1.0]);
        for index in 0..self.pack.abilities.len() {
            self.pack.abilities[index].tags = self.tags(0.7);
        }
        self.add_sequences();
        self.edit_effects(|effect| effect.duration.is_none(), Self::compose_instant);
        self.foreseeable = self.effects_with_known_pulses();
        self.edit_effects(|effect| effect.duration.is_some(), Self::compose_persistent);
        for index in 0..self.pack.abilities.len() {
            let mut ability = self.pack.abilities[index].clone();
            self.compose_ability(&mut ability);
            self.pack.abilities[index] = ability;
        }
        self.add_topics();
        let model = self.some_effect();
        let tags = vec![self.tag()];
        let alike = Effect { like: Some(model), tags, ..self.pack.effects[model].clone() };
        self.pack.effects.push(alike);
        for index in 0..self.pack.templates.len() {
            let mut effects = take(&mut self.pack.templates[index].effects);
            effects.retain(|effect| self.can_still_start_with(&self.pack.effects[*effect]));
            self.pack.templates[index].effects = effects;
        }
    }

    pub(super) fn edit_effects(
        &mut self,
        is_chosen: fn(&Effect) -> bool,
        edit: fn(&mut Self, &mut Effect),
    ) {
        for index in 0..self.pack.effects.len() {
            let mut effect = self.pack.effects[index].clone();
            if is_chosen(&effect) {
                edit(self, &mut effect);
                self.pack.effects[index] = effect;
            }
        }
    }

    /// Gives each effect a level, and lets its `then` name only lower ones.
    fn add_sequences(&mut self) {
        let levels: Vec<_> = (0..self.pack.effects.len()).map(|_| self.dice.below(3)).collect();
        let at = |wanted: std::ops::Range<usize>| -> Vec<usize> {
            (0..levels.len()).filter(|it| wanted.contains(&levels[*it])).collect()
        };
        for index in [at(1..2), at(2..3)].concat() {
            let words = words_of(&self.pack.effects[index]);
            for next in self.a_few(0.6, at(0..levels[index]), 2) {
                let mut entry = Entry::of(next);
                self.enrich(&mut entry, words);
                self.pack.effects[index].then.push(entry);
            }
        }
    }

    fn compose_any(&mut self, effect: &mut Effect) {
        let words = words_of(effect);
        effect.when = self.maybe(0.2, |it| it.test(words));
        let fixed = effect.modifiers.iter_mut().filter(|it| !it.is_live());
        let amounts = effect.damage.iter_mut().map(|part| &mut part.amount);
        for formula in fixed.map(|it| &mut it.magnitude).chain(amounts).chain(&mut effect.heal) {
            if self.often(0.15) {
                *formula = call(Function::Add, [formula.clone(), self.quantity(words)]);
            }
        }
    }

    fn compose_instant(&mut self, effect: &mut Effect) {
        if !effect.damage.is_empty() && self.often(0.35) {
            for _ in 0..self.dice.between(1, 2) {
                let types = self.pack.damage_types.len();
                let damage_type = self.dice.chance(0.7).then(|| self.dice.below(types));
                let amount = self.amount(Scope::Effect);
                effect.damage.push(Part { amount, damage_type, tags: self.tags(0.6) });
            }
        }
        if self.pack.death.is_some() {
            effect.heal = self.maybe(0.35, |it| it.amount(Scope::Effect));
        }
        let words = words_of(effect);
        while effect.instance_changes.len() < 3 && self.often(0.3) {
            effect.instance_changes.push(self.instance_change(words));
        }
        if let Some(change) = effect.timer_change.as_mut().filter(|_| self.dice.chance(0.5)) {
            let tags: Vec<_> = self.pack.abilities.iter().flat_map(|it| it.tags.clone()).collect();
            change.timers = self.dice.one_of(&tags).map_or(change.timers, Timers::Tagged);
        }
        self.compose_any(effect);
    }

    fn instance_change(&mut self, words: Words) -> InstanceChange {
        let (effect, tag) = (self.lasting_effect(), self.tag());
        let shift = self.dice.pick(&[[-2.0, -1.0, 2.0], [-3.0, 1.0, 2.0]]);
        InstanceChange {
            selection: self.dice.pick(&[Selection::Effect(effect), Selection::Tag(tag)]),
            is_from_source: self.dice.chance(0.25),
            count: self.maybe(0.3, |it| it.among([0.0, 1.0, 2.0], words)),
            alteration: match self.dice.below(5) {
                0 => None,
                1 => Some((Alteration::Add, self.among(shift, words))),
                2 => Some((Alteration::Set, self.among([-1.0, 0.0, 1.5], words))),
                _ => Some((Alteration::Stacks, self.among(shift, words))),
            },
        }
    }

    /// Those that `pending` may name.
    fn effects_with_known_pulses(&self) -> Vec<usize> {
        let is_known = |effect: &Effect| {
            let Some(pulse) = effect.pulse.as_ref().filter(|it| !it.live) else { return false };
            let hit = &self.pack.effects[pulse.effect];
            let formulas = hit.roll.iter().chain(&hit.when).chain(hit.magnitudes());
            effect.duration != Some(Formula::Number(f64::INFINITY))
                && !hit.damage.is_empty()
                && !formulas.flat_map(Formula::leaves).any(Leaf::is_random)
        };
        (0..self.pack.effects.len()).filter(|it| is_known(&self.pack.effects[*it])).collect()
    }

    fn compose_persistent(&mut self, effect: &mut Effect) {
        let words = words_of(effect);
        self.compose_modifiers(effect);
        self.compose_any(effect);
        self.compose_stacking(effect, words);
        if let Some((_, strength)) = effect.exclusive.as_mut().filter(|_| self.often(0.4)) {
            *strength = self.among([-1.0, 0.5, 2.0], words);
        }
        let later = Words { hit: false, ..words };
        if let Some(aura) = &mut effect.aura {
            aura.area = Area { figure: Figure::Ball, ..self.varying_area(later) };
            self.enrich_all(&mut aura.apply, later);
        }
        effect.on_max.iter_mut().for_each(|it| self.enrich_all(&mut it.0, later));
        self.enrich_all(&mut effect.on_expire, later);
        let deciding = Words { cause: true, ..later.without_random() };
        while effect.triggers.len() < 4 && self.often(0.35) {
            effect.triggers.push(self.fuller_trigger());
        }
        for Trigger { on, response } in &mut effect.triggers {
            self.enrich_response(response, deciding, *on != Occasion::Dispelled);
        }
        while effect.intercepts.len() < 4 && self.often(0.35) {
            effect.intercepts.push(self.intercept(deciding));
        }
    }

    fn compose_modifiers(&mut self, effect: &mut Effect) {
        for modifier in &mut effect.modifiers {
            if self.often(0.2) {
                let (tag, held) = (self.tag(), self.lasting_effect());
                let leaf = self.dice.pick(&[Leaf::Has(false, tag), Leaf::Stacks(false, held)]);
                let factor = Formula::Number(self.dice.signed());
                modifier.magnitude =
                    call(Function::Multiply, [Formula::term(leaf, &self.pack), factor]);
                modifier.follows = Follows::All;
            }
            modifier.only_for = self.tags(0.25);
        }
    }

    fn compose_stacking(&mut self, effect: &mut Effect, words: Words) {
        let Some(stacking) = &mut effect.stacking else { return };
        if self.often(0.3) {
            stacking.max = self.among([0.0, 2.0, 4.0], words);
        }
        if stacking.by_source {
            stacking.max_holders = self.maybe(0.4, |it| it.dice.between(1, 2));
        }
        let can_be_apart = effect.absorb.is_none() && effect.pulse.iter().all(|it| !it.live);
        if can_be_apart && self.often(0.4) {
            (stacking.expiry, stacking.duration) = (Expiry::Each, Refresh::Reset);
        }
    }

    fn fuller_trigger(&mut self) -> Trigger {
        use Occasion::*;
        let watched = self.pack.health().filter(|_| self.dice.chance(0.5));
        let changed = Changed(watched.unwrap_or_else(|| self.attribute()));
        let on = self.dice.pick(&[
            Healed,
            DealtHealing,
            Received,
            Dispelled,
            changed,
            Activated,
            Damaged,
        ]);
        let mut response = self.plain_response();
        if on == changed {
            (response.tag, response.to) = (None, Recipient::Holder);
        }
        Trigger { on, response }
    }

    pub(super) fn plain_response(&mut self) -> Response {
        Response {
            tag: self.maybe(0.2, Self::tag),
            apply: vec![Entry::of(self.some_effect())],
            to: self.dice.pick(&[Recipient::Holder, Recipient::Holder, Recipient::Other]),
            ..Response::default()
        }
    }

    fn intercept(&mut self, words: Words) -> Intercept {
        use Incoming::*;
        let kinds = &[Effect, Healing, Damage, Damage, Damage];
        let on = self.dice.pick(if self.pack.death.is_some() { kinds } else { &kinds[..1] });
        let words = Words { amount: on != Effect, cause: on != Effect, ..words };
        let amount = (on != Effect && self.dice.chance(0.8)).then(|| {
            let change = self.dice.pick(&[Function::Multiply, Function::Subtract, Function::Min]);
            let by = self.among([0.0, 0.5, 3.0], Words { random: true, ..words });
            call(change, [Formula::Read(Leaf::Amount), by])
        });
        let mut response = self.plain_response();
        if on == Effect {
            response.tag = Some(self.tag());
        }
        if (on == Effect || amount.is_some()) && self.dice.chance(0.4) {
            response.apply.clear();
        }
        self.enrich_response(&mut response, words, true);
        let types = self.pack.damage_types.len();
        let damage_type = self.maybe(0.25, |it| it.dice.below(types)).filter(|_| on == Damage);
        Intercept { on, amount, damage_type, response }
    }

    fn compose_ability(&mut self, ability: &mut Ability) {
        let pulses = ability.channel.iter_mut().flat_map(|it| [&mut it.on_self, &mut it.on_target]);
        for entry in pulses.chain([&mut ability.on_self]).flatten() {
            self.enrich(entry, Words::ENTRY);
        }
        for entry in &mut ability.on_target {
            self.enrich(entry, Words { hit: true, ..Words::ENTRY });
        }
        if ability.range.is_some() {
            ability.range = Some(self.among([0.0, 5.0, 30.0], Words::SOURCE));
        }
        if ability.area.is_some()
            || (self.topics.areas && !ability.on_target.is_empty() && self.often(0.6))
        {
            ability.area = Some(self.varying_area(Words::PARTIES));
        }
        if ability.charges.is_some() {
            let own = Words::default();
            ability.charges =
                Some((self.among([0.0, 2.0, 3.0], own), self.among([0.25, 1.0, 3.0], own)));
        }
    }

    /// A template's effects cannot read parameters, or fill it beyond its room.
    fn can_still_start_with(&self, effect: &Effect) -> bool {
        let pulse = effect.pulse.as_ref().map(|it| &self.pack.effects[it.effect]);
        let formulas = [effect]
            .into_iter()
            .chain(pulse)
            .flat_map(|it| it.when.iter().chain(it.magnitudes()))
            .chain(effect.then.iter().flat_map(Entry::all_formulas));
        !formulas.flat_map(Formula::leaves).any(|leaf| matches!(leaf, Leaf::Parameter(_)))
            && (effect.then.is_empty() || !self.is_crowded)
            && effect.then.iter().all(|it| self.can_still_start_with(&self.pack.effects[it.effect]))
    }
}

/// Whether every instance and payload is sure to be within the limit of 32 captures.
pub fn is_within_captures(pack: &Pack) -> bool {
    let modifiers = || pack.effects.iter().flat_map(|it| &it.modifiers);
    // One that has a modifier with `for` may be captured anew in each context.
    let is_scoped = |leaf| matches!(leaf, Leaf::Source(at) | Leaf::Target(at) if modifiers().any(|it| it.attribute == at && !it.only_for.is_empty()));
    let fits = |leaves: Vec<Leaf>| {
        let is_new = |at: &usize| is_scoped(leaves[*at]) || !leaves[..*at].contains(&leaves[*at]);
        // The rest is for a `let`, the team, `strength`, `max` and the like.
        (0..leaves.len()).filter(is_new).count() <= 26
    };
    let carried = |it: &Ability| captures::carried(pack, it);
    pack.effects.iter().all(|it| fits(captures::later_inputs(pack, it)))
        && pack.abilities.iter().filter(|it| it.is_delivered_by_host).all(|it| fits(carried(it)))
}
