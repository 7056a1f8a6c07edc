//! Damage, shields and healing.

use abilium::{Code, EventKind};

use super::Model;
use super::evaluate::{finite, left, take_from};
use super::scene::Scene;
use super::triggers::Happening;
use crate::content::{Incoming, Leaf, Occasion, names};
use crate::operation::{FOREVER, Name, Spot};

/// Who does something to an entity, and with what.
#[derive(Clone)]
pub struct Blow {
    pub source: Name,
    /// Where a payload or a source that is gone is measured from.
    pub origin: Option<Spot>,
    /// Whose stream an intercept's formulas draw from.
    pub drawer: Name,
    /// Those that triggers and intercepts test.
    pub tags: Vec<usize>,
    pub context: Vec<usize>,
    /// What `cause.Roll` reads.
    pub roll: f64,
}

impl Blow {
    /// One that no effect deals.
    pub fn raw(source: Name) -> Self {
        Self {
            source,
            origin: None,
            drawer: source,
            tags: Vec::new(),
            context: Vec::new(),
            roll: 0.0,
        }
    }

    /// Its own tags, and those of the parts above 0.
    pub fn tags_with(&self, parts: &[Share]) -> Vec<usize> {
        parts
            .iter()
            .filter(|it| it.amount > 0.0)
            .flat_map(|it| &it.tags)
            .chain(&self.tags)
            .copied()
            .collect()
    }
}

/// A part of what is incoming, as intercepts see it.
pub struct Share {
    pub amount: f64,
    pub damage_type: Option<usize>,
    pub tags: Vec<usize>,
}

impl Share {
    pub fn whole(amount: f64) -> Self {
        Self { amount, damage_type: None, tags: Vec::new() }
    }
}

/// A part of a hit, worked out.
#[derive(Clone)]
pub struct Portion<'a> {
    pub amount: f64,
    pub damage_type: Option<usize>,
    pub tags: Vec<usize>,
    /// Where `taken` finds the source and the context.
    pub scene: Scene<'a>,
}

impl<'a> Model<'a> {
    /// Returns the amount, and how much of it came off health.
    pub(super) fn damage(
        &mut self,
        name: Name,
        parts: Vec<Portion<'a>>,
        blow: &Blow,
    ) -> Result<[f64; 2], Code> {
        let health = self.pack.health().ok_or(Code::NoHealth)?;
        let mut incoming = Vec::new();
        for Portion { amount, damage_type, tags, scene } in parts {
            let taken = damage_type.and_then(|it| self.pack.damage_types[it].taken.as_ref());
            let scene = Scene { target: self.party(name), ..scene }.with(Leaf::Amount, amount);
            let amount = taken.map_or(finite(amount), |it| scene.value(it))?.max(0.0);
            incoming.push(Share { amount, damage_type, tags });
        }
        self.intercept(name, Incoming::Damage, &mut incoming, blow)?;
        let (blow, mut sums) = (Blow { tags: blow.tags_with(&incoming), ..blow.clone() }, [0.0; 2]);
        let is_whole = matches!(&incoming[..], [only] if only.tags.is_empty());
        incoming.retain(|it| is_whole || it.amount > 0.0);
        for Share { amount, damage_type: kind, .. } in incoming {
            let mut rest = self.drain_shields(name, kind, amount);
            for shield in kind.iter().flat_map(|it| &self.pack.damage_types[*it].absorbed_by) {
                rest = self.drain(name, *shield, rest)?;
            }
            let (base, floor) = (self.get(name).bases[health], self.get(name).floor(health));
            let left = self.get(name).less(health, rest);
            let lost = if left < floor { (base - floor).max(0.0) } else { rest };
            if rest > 0.0 {
                self.write(name, health, left)?;
                self.progress.killers.insert(name, blow.clone());
            }
            self.note(name, EventKind::Damaged, None).numbers = [amount, lost];
            sums = [sums[0] + amount, sums[1] + lost];
        }
        let measures = [(names::AMOUNT, finite(sums[0])?), (names::HEALTH_LOST, sums[1])];
        self.happen_to_both(name, [Occasion::Damaged, Occasion::DealtDamage], &blow, measures);
        self.remove_instances(name, |it, effect| effect.absorb.is_some() && it.pool == 0.0);
        Ok(sums)
    }

    /// Returns the amount, and how much of it did not fit.
    pub(super) fn heal(&mut self, name: Name, amount: f64, blow: &Blow) -> Result<[f64; 2], Code> {
        let health = self.pack.health().ok_or(Code::NoHealth)?;
        let mut amounts = [Share::whole(finite(amount.max(0.0))?)];
        self.intercept(name, Incoming::Healing, &mut amounts, blow)?;
        let (amount, entity) = (amounts[0].amount, self.get(name));
        let overkill = self.progress.overkill.get(&name).map_or(0.0, |it| it.max(0.0));
        let (raised, ceiling) =
            (entity.bases[health] + amount, entity.written(health, f64::INFINITY));
        let overheal = (raised - overkill - ceiling).max(0.0).min(amount);
        self.write(name, health, raised)?;
        let measures = [(names::AMOUNT, amount), (names::OVERHEAL, overheal)];
        self.happen_to_both(name, [Occasion::Healed, Occasion::DealtHealing], blow, measures);
        Ok([amount, overheal])
    }

    fn happen_to_both(
        &mut self,
        name: Name,
        [taken, dealt]: [Occasion; 2],
        blow: &Blow,
        measures: [(usize, f64); 2],
    ) {
        for (holder, occasion, other) in [(name, taken, blow.source), (blow.source, dealt, name)] {
            let happening = Happening::of(holder, occasion, Some(other), blow);
            self.happen(Happening { measures: measures.into(), ..happening });
        }
    }

    /// Returns what the shields let through.
    fn drain_shields(&mut self, name: Name, damage_type: Option<usize>, mut rest: f64) -> f64 {
        let (moment, entity) = (self.moment, self.adjust(name));
        let covers = |age: &usize| {
            let absorbs = entity.effect_of(&entity.instances[*age]).absorb;
            absorbs.is_some_and(|only| only.is_none() || only == damage_type)
                && entity.is_active(*age)
        };
        let mut shields: Vec<usize> = (0..entity.instances.len()).filter(covers).collect();
        shields.sort_by_key(|age| {
            let it = &entity.instances[*age];
            let is_on_clock = entity.effect_of(it).clock.is_some();
            (
                it.expires == FOREVER,
                is_on_clock && it.expires != FOREVER,
                left(it.expires, entity.time_of(it, moment)),
            )
        });
        for age in shields {
            let left = take_from(entity.instances[age].pool, rest, 0.0);
            (entity.instances[age].pool, rest) = (left.max(0.0), (-left).max(0.0));
        }
        rest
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
