//! Random operations, most of which make sense in the world as it is.

use super::Dice;
use crate::content::{Occasion, Pack};
use crate::facts::{Detail, Fact, Facts};
use crate::operation::{
    Change, Landing, Mode, NAME_STRIDE, Name, Operation, Parameters, Spot, TICKS_PER_SECOND, Ticks,
    Use,
};

/// Plays the part of a game.
pub struct Host<'a> {
    dice: &'a mut Dice,
    pack: &'a Pack,
    mode: Mode,
    population: usize,
    /// How many names have been used.
    names: usize,
    /// An entity on which to repeat one kind of change, and how many more times, to fill it up.
    burst: (Name, usize, usize),
    /// The latest applications and activations.
    recent: Vec<Operation>,
    /// The model does not follow what a summon last saw of its owner, so there an owner that is read goes last.
    keeps_owners: bool,
}

/// The facts that `wanted` picks out, about one entity or all.
fn find<T>(facts: &Facts, name: Name, wanted: impl Fn(Fact, f64) -> Option<T>) -> Vec<T> {
    facts.iter().filter(|it| it.0 == name).filter_map(|it| wanted(it.1, it.2)).collect()
}

impl<'a> Host<'a> {
    pub fn new(dice: &'a mut Dice, pack: &'a Pack, mode: Mode) -> Self {
        let population = if dice.chance(0.03) { 20 } else { dice.between(2, 5) };
        let keeps_owners = mode == Mode::Everything && pack.to_toml().contains("owner.");
        Self {
            dice,
            pack,
            mode,
            keeps_owners,
            population,
            names: 0,
            burst: (0, 0, 0),
            recent: Vec::new(),
        }
    }

    /// Players repeat themselves, which is what builds stacks and uses up charges.
    pub fn next_operation(&mut self, facts: &Facts) -> Operation {
        if !self.recent.is_empty() && self.dice.chance(0.15) {
            return self.recent[self.dice.below(self.recent.len())].clone();
        }
        let mut operation = self.fresh_operation(facts);
        while self.keeps_owners
            && let Operation::Despawn(name) | Operation::Stream(name, _) = operation
            && let Some(summon) = facts.iter().find(|it| (it.1, it.2) == (Fact::Owner, name as f64))
        {
            operation = Operation::Despawn(summon.0);
        }
        if let Operation::Direct(_, Change::Apply { .. } | Change::Activate(_)) = operation {
            self.recent.insert(0, operation.clone());
            self.recent.truncate(2);
        }
        operation
    }

    fn fresh_operation(&mut self, facts: &Facts) -> Operation {
        let present: Vec<_> =
            facts.iter().filter(|it| it.1 == Fact::Exists).map(|it| it.0).collect();
        if present.is_empty() || (present.len() < self.population && self.dice.chance(0.4)) {
            self.names += 1;
            let template = self.dice.below(self.pack.templates.len());
            return Operation::Spawn {
                name: (self.names - 1) * NAME_STRIDE,
                template,
                at: self.place(),
            };
        }
        // A game clears its summons away, the dead first.
        if present.len() > self.population + 6 && self.dice.chance(0.6) {
            let dead: Vec<_> = facts
                .iter()
                .filter(|it| (it.1, it.2) == (Fact::Phase, 3.0))
                .map(|it| it.0)
                .collect();
            return Operation::Despawn(self.dice.pick(if dead.is_empty() {
                &present
            } else {
                &dead
            }));
        }
        let (name, other) = (self.someone(&present), self.someone(&present));
        if let (name, kind, left @ 1..) = self.burst {
            self.burst.2 = left - 1;
            return Operation::Direct(name, self.change(kind, facts, name, other));
        }
        if self.mode.has_every_key()
            && let Some(change) = self.hosts_part(facts, name, other)
        {
            return if self.dice.chance(0.2) {
                Operation::Queue(name, change)
            } else {
                Operation::Direct(name, change)
            };
        }
        let kind = self.dice.below(100);
        let is_dead = facts.contains(&(name, Fact::Phase, 3.0));
        match self.dice.below(200) {
            0..50 => Operation::Advance(self.elapsed()),
            50..52 => Operation::Despawn(name),
            52..55 => Operation::Move(name, self.place()),
            55..58 => Operation::Checkpoint(self.dice.pick(&[0, 0, 1, 2])),
            58..60 => Operation::Rewind(self.dice.pick(&[0, 0, 1, 2])),
            60..62 => Operation::Reload,
            62..65 => Operation::Ask(name, self.usage(facts, name, other)),
            65..70 if self.mode != Mode::Model => Operation::Land(name, self.landing()),
            70 => {
                self.burst = (name, self.dice.pick(&[0, 0, 40, 72, 88]), self.dice.between(5, 24));
                Operation::Advance(0)
            }
            71..80 if is_dead => Operation::Despawn(name),
            80..130 if is_dead => Operation::Direct(name, Change::Revive(self.dice.number())),
            164..167 => Operation::Stream(name, self.elapsed()),
            167 => Operation::QuickSave,
            168 => Operation::QuickLoad,
            169 => Operation::Relocate(name),
            170.. => Operation::Queue(name, self.change(kind, facts, name, other)),
            _ => Operation::Direct(name, self.change(kind, facts, name, other)),
        }
    }

    /// Now and then, a stale name.
    fn someone(&mut self, present: &[Name]) -> Name {
        if self.dice.chance(0.03) {
            self.dice.below(self.names) * NAME_STRIDE
        } else {
            self.dice.pick(present)
        }
    }

    fn place(&mut self) -> Spot {
        [
            self.dice.pick(&[0.0, 0.0, 0.0, 2.5, 5.0, -5.0, 10.0, 31.0]),
            self.dice.pick(&[0.0, 0.0, 0.0, 0.0, 1.0, 5.0, -2.5]),
        ]
    }

    fn landing(&mut self) -> Landing {
        if !self.mode.has_every_key() {
            return Landing::default();
        }
        Landing { parameters: self.parameters(0.3), respects_affects: self.dice.chance(0.4) }
    }

    /// Sometimes a release, a signal or the end of a turn, mostly where it has something to act on.
    fn hosts_part(&mut self, facts: &Facts, name: Name, other: Name) -> Option<Change> {
        let (pack, is_holding) =
            (self.pack, facts.contains(&(name, Fact::Cast(Detail::Held), 1.0)));
        if self.dice.chance(if is_holding { 0.3 } else { 0.005 }) {
            let held = find(facts, name, |fact, it| {
                (fact == Fact::Cast(Detail::Ability)).then_some(it as usize)
            });
            let usage = self.usage(facts, name, other);
            let target = usage.target.filter(|_| self.dice.chance(0.4));
            return Some(Change::Release(Use {
                ability: self.mostly(&held, pack.abilities.len()),
                target,
                ..usage
            }));
        }
        let held =
            find(facts, name, |fact, _| if let Fact::Stacks(it) = fact { Some(it) } else { None });
        let triggers = held.iter().flat_map(|it| &pack.effects[*it].triggers);
        let heard: Vec<_> = triggers
            .filter(|it| it.on == Occasion::Signal)
            .flat_map(|it| it.response.tag)
            .collect();
        if self.dice.chance(if heard.is_empty() { 0.005 } else { 0.12 }) {
            let (tag, other) =
                (self.mostly(&heard, pack.tags.len()), self.dice.chance(0.7).then_some(other));
            return Some(Change::Signal { tag, other, parameters: self.parameters(0.6) });
        }
        let ticking: Vec<_> =
            (0..pack.effects.len()).filter(|it| !pack.effects[*it].ticks.is_empty()).collect();
        let effect = self.dice.one_of(&ticking).filter(|_| self.dice.chance(0.08))?;
        Some(Change::Apply { effect, source: None, parameters: self.parameters(0.9) })
    }

    fn elapsed(&mut self) -> Ticks {
        const SECOND: Ticks = TICKS_PER_SECOND;
        match self.dice.below(40) {
            0 => self.dice.pick(&[0, 1, SECOND - 1, 10 * SECOND, 30 * SECOND]),
            1..6 => SECOND / self.dice.pick(&[60, 30, 10, 10]),
            _ => SECOND / 4 * self.dice.pick(&[1, 1, 1, 2, 2, 2, 3, 4, 4, 8, 12]),
        }
    }

    /// Now and then, a number that is huge or not finite.
    fn value(&mut self) -> f64 {
        match self.dice.below(150) {
            0 => self.dice.pick(&[f64::NAN, f64::INFINITY, 1e300, -1e300, f64::MAX]),
            1..30 => self.dice.signed(),
            _ => self.dice.number(),
        }
    }

    fn parameters(&mut self, chance: f64) -> Parameters {
        let mut parameters = Vec::new();
        for (name, share) in [1.0, 1.0, 0.6, 0.6, 0.6, 0.6, 0.6].into_iter().enumerate() {
            if self.dice.chance(chance * share) {
                parameters.push((name, self.dice.number()));
            }
        }
        parameters
    }

    /// Mostly one of `held`, and otherwise any number below `count`.
    fn mostly(&mut self, held: &[usize], count: usize) -> usize {
        let usual = self.dice.one_of(held).filter(|_| self.dice.chance(0.9));
        usual.unwrap_or_else(|| self.dice.below(count))
    }

    fn granted(&mut self, facts: &Facts, name: Name) -> usize {
        let held =
            find(facts, name, |fact, _| if let Fact::Granted(it) = fact { Some(it) } else { None });
        self.mostly(&held, self.pack.abilities.len())
    }

    fn usage(&mut self, facts: &Facts, name: Name, other: Name) -> Use {
        let chance = self.dice.pick(&[0.0, 0.7]);
        let is_miss = self.mode.has_every_key() && self.dice.chance(0.07);
        Use {
            ability: self.granted(facts, name),
            is_miss,
            target: (!is_miss && self.dice.chance(0.93)).then_some(other),
            parameters: self.parameters(chance),
        }
    }

    /// `kind` is below 100.
    fn change(&mut self, kind: usize, facts: &Facts, name: Name, other: Name) -> Change {
        let pack = self.pack;
        let source = self.dice.chance(0.8).then_some(other);
        let attribute = self.dice.below(pack.attributes.len());
        match kind {
            0..36 => {
                let (effect, chance) =
                    (self.dice.below(pack.effects.len()), self.dice.pick(&[0.0, 0.9, 0.9]));
                Change::Apply { effect, source, parameters: self.parameters(chance) }
            }
            36..64 => Change::Activate(self.usage(facts, name, other)),
            64..70 => Change::Set(attribute, self.value()),
            70..72 => Change::Add(attribute, self.value()),
            72..76 => Change::Tag(self.dice.below(pack.tags.len())),
            76..81 => {
                let held =
                    find(
                        facts,
                        name,
                        |fact, _| if let Fact::Tag(it) = fact { Some(it) } else { None },
                    );
                Change::Untag(self.mostly(&held, pack.tags.len()))
            }
            81..88 => {
                let held =
                    find(
                        facts,
                        name,
                        |fact, _| if let Fact::Stacks(it) = fact { Some(it) } else { None },
                    );
                Change::Remove(self.mostly(&held, pack.effects.len()))
            }
            88..91 => Change::Grant(self.dice.below(pack.abilities.len())),
            91 => Change::Revoke(self.granted(facts, name)),
            92 => Change::Cancel,
            93 => Change::Interrupt,
            94 => Change::Kill(source),
            95 => Change::Revive(self.value()),
            _ => {
                let damage_type =
                    self.dice.chance(0.5).then(|| self.dice.below(pack.damage_types.len()));
                Change::Damage { amount: self.value(), damage_type, source }
            }
        }
    }
}
