//! One entity. Tag counts and pauses are worked out at every read.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;

use abilium::Code;

use super::evaluate::{clamp, evaluate, take_from};
use super::holds::Holding;
use super::scene::{Scene, last_of};
use super::summons::Bond;
use crate::content::{
    Arithmetic, Bound, Effect, Expiry, Formula, Fragment, Leaf, Modifier, Pack, names,
};
use crate::operation::{Name, Spot, Ticks, Use};

#[derive(Clone)]
pub struct Entity<'a> {
    pub pack: &'a Pack,
    pub template: usize,
    pub at: Spot,
    pub team: Option<&'static str>,
    pub bond: Option<Bond>,
    /// How often each of its clocks has ticked.
    pub turns: [i64; names::CLOCKS],
    /// Each maximum whose share is kept, as it was when the entity last settled.
    pub settled_maxima: BTreeMap<usize, f64>,
    pub bases: Vec<f64>,
    /// Kept only because the last finite value stands when there is no other.
    pub values: Vec<f64>,
    /// One entry for each loose count.
    pub loose: Vec<usize>,
    /// Oldest first.
    pub instances: Vec<Instance<'a>>,
    pub grants: BTreeMap<usize, Grant>,
    pub groups: BTreeMap<usize, Ticks>,
    pub next_regeneration: Vec<Ticks>,
    pub cast: Option<Cast>,
    pub stream: u64,
    pub is_dead: bool,
    pub owes_instants: bool,
    pub owes_channel_pulses: bool,
}

#[derive(Clone)]
pub struct Instance<'a> {
    pub id: u64,
    pub effect: usize,
    pub stacks: u32,
    /// With `expiry = "each"`, its stacks, oldest first.
    pub apart: Vec<Stack<'a>>,
    pub was_active: bool,
    pub expires: Ticks,
    pub next_pulse: Ticks,
    /// Those of its triggers, and then of its intercepts.
    pub timers: [Timer; 8],
    /// What is left of its shield.
    pub pool: f64,
    pub terms: Application<'a>,
    pub period: Ticks,
    /// How many periods it has had.
    pub periods: Ticks,
}

#[derive(Clone)]
pub struct Stack<'a> {
    pub expires: Ticks,
    pub terms: Application<'a>,
}

#[derive(Clone, Copy)]
pub struct Timer {
    pub ready: Ticks,
    /// When it last came to its `chance`.
    pub rolled: Ticks,
}

impl Instance<'_> {
    /// Of stacks that are kept apart, the first to end gives way, and of those the oldest.
    pub fn thin_to(&mut self, count: u32) {
        while self.apart.len() > count as usize {
            let first = (0..self.apart.len()).min_by_key(|at| self.apart[*at].expires);
            self.apart.remove(first.expect("there is one too many"));
        }
    }

    pub fn next_expiry(&self) -> Ticks {
        self.apart.iter().map(|it| it.expires).fold(self.expires, Ticks::min)
    }

    pub fn follow_its_stacks(&mut self) {
        self.stacks = self.apart.len() as u32;
        self.expires = self.apart.iter().map(|it| it.expires).max().expect("it has a stack");
    }

    /// How much of the period that ends at `next_pulse` has passed by `now`.
    pub fn share_of_period(&self, next_pulse: Ticks, now: Ticks) -> f64 {
        let passed = self.period - (next_pulse - now);
        // Each period is rounded down, which can leave a tick over.
        let periods = self.periods + (next_pulse - self.next_pulse) / self.period;
        if passed > periods + 1 { passed as f64 / self.period as f64 } else { 0.0 }
    }

    fn last_expiry(&self, effect: &Effect) -> Ticks {
        let is_singly = effect.stacking.as_ref().is_some_and(|it| it.expiry == Expiry::One);
        self.expires
            + if is_singly { self.terms.duration * Ticks::from(self.stacks - 1) } else { 0 }
    }

    pub fn pending_damage(&self, effect: &Effect) -> f64 {
        let last = self.last_expiry(effect);
        let is_partial = effect.pulse.as_ref().is_some_and(|it| it.is_partial);
        let pulses = |until: Ticks| {
            let whole = if until < self.next_pulse {
                0
            } else {
                (until - self.next_pulse) / self.period + 1
            };
            let next = self.next_pulse + whole * self.period;
            whole as f64
                + if is_partial && until == last { self.share_of_period(next, until) } else { 0.0 }
        };
        if self.apart.is_empty() {
            let is_singly = effect.stacking.as_ref().is_some_and(|it| it.expiry == Expiry::One);
            let gap = if is_singly { self.terms.duration } else { 0 };
            let ends = (0..self.stacks).map(|later| self.expires + gap * Ticks::from(later));
            return self.terms.pulse_damage * ends.map(pulses).sum::<f64>();
        }
        self.apart.iter().map(|it| it.terms.pulse_damage * pulses(it.expires)).sum()
    }

    /// Whether its holder's own toggle turned it on.
    pub fn is_stance(&self, pack: &Pack, holder: Name, toggle: usize) -> bool {
        let ability = &pack.abilities[toggle];
        ability.is_toggle
            && ability.on_self.iter().any(|it| it.effect == self.effect)
            && (self.terms.source, self.terms.ability) == (holder, Some(toggle))
    }
}

/// What an instance takes from its latest application.
#[derive(Clone)]
pub struct Terms {
    /// Under `max_holders`, its place in the order in which its source's holders received it.
    pub turn: u64,
    pub source: Name,
    pub ability: Option<usize>,
    pub roll: f64,
    /// What its live modifiers read of the source.
    pub captures: Vec<(Leaf, f64)>,
    pub magnitudes: Vec<f64>,
    pub strength: f64,
    pub max: u32,
    pub pulse_damage: f64,
    pub duration: Ticks,
    pub period: Ticks,
}

/// An application, with the scene that it was worked out in.
#[derive(Clone)]
pub struct Application<'a> {
    terms: Rc<Terms>,
    /// A copy of the holder that is kept for later goes without.
    pub scene: Option<Rc<Scene<'a>>>,
}

impl<'a> Application<'a> {
    pub fn new(terms: Terms, scene: &Scene<'a>) -> Self {
        Self { terms: Rc::new(terms), scene: Some(Rc::new(scene.kept())) }
    }

    pub fn scene(&self) -> &Scene<'a> {
        self.scene.as_ref().expect("a copy is only read")
    }
}

impl Deref for Application<'_> {
    type Target = Terms;

    fn deref(&self) -> &Terms {
        &self.terms
    }
}

#[derive(Clone, Default)]
pub struct Grant {
    /// If not, it keeps the timers of an ability that an instance lends, or once lent.
    pub is_direct: bool,
    pub ready: Ticks,
    /// When each spent charge returns, soonest first.
    pub returns: Vec<Ticks>,
    /// What `charges` came to when the holder last settled, or 0 before that.
    pub max: u32,
    pub recovery: Ticks,
}

#[derive(Clone)]
pub struct Cast {
    pub id: u64,
    pub usage: Use,
    pub ends: Ticks,
    pub channel: Option<Channeling>,
    pub hold: Option<Holding>,
}

#[derive(Clone, Copy)]
pub struct Channeling {
    pub period: Ticks,
    pub next_pulse: Ticks,
    pub pulses: u32,
}

impl<'a> Entity<'a> {
    pub fn has(&self, fragment: Fragment) -> bool {
        !self.pack.templates[self.template].without.contains(&fragment)
    }

    pub fn is_targetable(&self) -> bool {
        !self.pack.templates[self.template].is_untargetable
    }

    pub fn is_granted(&self, ability: usize) -> bool {
        let is_lent = || self.active().any(|it| self.effect_of(it).lends == Some(ability));
        self.grants.get(&ability).is_some_and(|grant| grant.is_direct || is_lent())
    }

    /// Whether any instance, paused or not, lends the ability.
    pub fn reserves(&self, ability: usize) -> bool {
        self.instances.iter().any(|it| self.effect_of(it).lends == Some(ability))
    }

    pub fn is_in_stance(&self, own_name: Name, toggle: usize) -> bool {
        self.instances.iter().any(|it| it.is_stance(self.pack, own_name, toggle))
    }

    /// Something that a formula reads of one party.
    pub fn input(&self, leaf: Leaf, context: &[usize]) -> Result<f64, Code> {
        match leaf {
            Leaf::Source(attribute) | Leaf::Target(attribute) => self.read_in(attribute, context),
            Leaf::Base(_, attribute) => {
                self.read(attribute).map(|_| self.clamped(attribute, self.bases[attribute]))
            }
            Leaf::Casting(_, tag) => {
                let tags = self.cast.as_ref().map(|it| &self.pack.abilities[it.usage.ability].tags);
                Ok(tags.is_some_and(|tags| self.pack.any_matches(tags, &[tag])).into())
            }
            Leaf::Has(_, tag) => Ok(self.holds_any(&[tag]).into()),
            Leaf::Stacks(_, effect) => Ok(self
                .instances
                .iter()
                .filter(|it| it.effect == effect)
                .map(|it| it.stacks)
                .sum::<u32>()
                .into()),
            _ => unreachable!("{leaf:?} is no party's"),
        }
    }

    pub fn need(&self, fragment: Fragment) -> Result<(), Code> {
        if self.has(fragment) { Ok(()) } else { Err(Code::MissingFragment) }
    }

    pub fn has_attribute(&self, attribute: usize) -> bool {
        self.has(self.pack.attributes[attribute].domain)
    }

    pub fn effect_of(&self, instance: &Instance<'_>) -> &'a Effect {
        &self.pack.effects[instance.effect]
    }

    pub fn read(&self, attribute: usize) -> Result<f64, Code> {
        self.need(self.pack.attributes[attribute].domain)?;
        Ok(self.values[attribute])
    }

    fn read_in(&self, attribute: usize, context: &[usize]) -> Result<f64, Code> {
        let plain = self.read(attribute)?;
        let mut modifiers = self.active().flat_map(|it| &self.effect_of(it).modifiers);
        let differs = modifiers.any(|it| {
            it.attribute == attribute && !it.only_for.is_empty() && self.counts(it, context)
        });
        Ok(differs
            .then(|| self.combined(attribute, context))
            .filter(|it| it.is_finite())
            .unwrap_or(plain))
    }

    fn counts(&self, modifier: &Modifier, context: &[usize]) -> bool {
        modifier.only_for.iter().all(|tag| self.pack.any_matches(context, &[*tag]))
    }

    fn read_or_default(&self, attribute: usize) -> f64 {
        self.read(attribute).unwrap_or(self.pack.attributes[attribute].default)
    }

    /// A derived formula or a regeneration amount.
    pub fn own_formula(&self, formula: &Formula) -> Result<f64, Code> {
        evaluate(self.pack, formula, &|leaf| match leaf {
            Leaf::Own(attribute) => Ok(self.read_or_default(attribute)),
            _ => unreachable!("it reads only the entity's own attributes"),
        })
    }

    fn bound(&self, bound: Option<Bound>) -> Option<f64> {
        bound.map(|bound| match bound {
            Bound::Number(number) => number,
            Bound::Attribute(attribute) => self.read_or_default(attribute),
        })
    }

    /// How far costs and damage can drain an attribute.
    pub fn floor(&self, attribute: usize) -> f64 {
        self.bound(self.pack.attributes[attribute].min).unwrap_or(0.0)
    }

    /// A base with `amount` taken from it.
    pub fn less(&self, attribute: usize, amount: f64) -> f64 {
        take_from(self.bases[attribute], amount, self.floor(attribute))
    }

    /// The maximum as it is now.
    pub fn ceiling(&self, attribute: usize) -> f64 {
        self.bound(self.pack.attributes[attribute].max).unwrap_or(f64::INFINITY)
    }

    pub fn clamped(&self, attribute: usize, value: f64) -> f64 {
        let rule = &self.pack.attributes[attribute];
        let low = self.bound(rule.min).unwrap_or(f64::NEG_INFINITY);
        clamp(value, low, self.ceiling(attribute))
    }

    /// What a write comes to. A maximum whose share is kept does not fall until it has settled.
    pub fn written(&self, attribute: usize, value: f64) -> f64 {
        let low = self.bound(self.pack.attributes[attribute].min).unwrap_or(f64::NEG_INFINITY);
        let settled = self.settled_maxima.get(&attribute).copied();
        clamp(value, low, settled.into_iter().fold(self.ceiling(attribute), f64::max))
    }

    /// What the current value comes to, which may not be finite.
    pub fn combined(&self, attribute: usize, context: &[usize]) -> f64 {
        let (mut added, mut percent, mut factor, mut set) = (0.0, 0.0, 1.0, None);
        for (age, instance) in self.instances.iter().enumerate() {
            let modifiers = self.effect_of(instance).modifiers.iter();
            for (place, modifier) in modifiers.enumerate() {
                if modifier.attribute != attribute
                    || !self.counts(modifier, context)
                    || !self.is_active(age)
                {
                    continue;
                }
                for stacked in self.contributions(instance, modifier, place) {
                    match modifier.arithmetic {
                        Arithmetic::Add => added += stacked,
                        Arithmetic::Percent => percent += stacked,
                        Arithmetic::Multiply => factor *= stacked,
                        Arithmetic::Set => set = Some(stacked),
                    }
                }
            }
        }
        let combined = || (self.bases[attribute] + added) * (1.0 + percent / 100.0) * factor;
        self.clamped(attribute, set.unwrap_or_else(combined))
    }

    /// What one modifier of an instance gives: one number, or one for each stack that is kept apart.
    fn contributions(
        &self,
        instance: &Instance<'_>,
        modifier: &Modifier,
        place: usize,
    ) -> Vec<f64> {
        let follow = |leaf: Leaf| {
            last_of(&instance.terms.captures, leaf).map_or_else(|| self.input(leaf, &[]), Ok)
        };
        let magnitude = if modifier.is_live() {
            evaluate(self.pack, &modifier.magnitude, &follow).unwrap_or(f64::NAN)
        } else if instance.apart.is_empty() {
            instance.terms.magnitudes[place]
        } else {
            return instance.apart.iter().map(|it| it.terms.magnitudes[place]).collect();
        };
        vec![stacked(modifier.arithmetic, magnitude, instance.stacks)]
    }

    pub fn is_backlogged(&self) -> bool {
        self.owes_instants || self.owes_channel_pulses
    }

    fn death_tag(&self) -> Option<usize> {
        self.pack.death.filter(|_| self.is_dead)?.tag
    }

    pub fn holds_any(&self, queries: &[usize]) -> bool {
        let matches = |tags: &[usize]| self.pack.any_matches(tags, queries);
        let grants = |(age, held)| matches(&self.effect_of(held).grant_tags) && self.is_active(age);
        !queries.is_empty()
            && (matches(&self.loose)
                || matches(self.death_tag().as_slice())
                || self.instances.iter().enumerate().any(grants))
    }

    /// One entry for each count of each tag.
    pub fn tags(&self) -> Vec<usize> {
        let granted = self.active().flat_map(|instance| &self.effect_of(instance).grant_tags);
        granted.chain(&self.loose).copied().chain(self.death_tag()).collect()
    }

    pub fn active(&self) -> impl Iterator<Item = &Instance<'a>> {
        let aged = self.instances.iter().enumerate();
        aged.filter(|(age, _)| self.is_active(*age)).map(|(_, instance)| instance)
    }

    pub fn is_active(&self, age: usize) -> bool {
        let effect = |age: usize| self.effect_of(&self.instances[age]);
        let is_free =
            |age| effect(age).paused_by.is_empty() || !self.holds_any(&effect(age).paused_by);
        let group = |age| effect(age).exclusive.as_ref().map(|it| it.0);
        let rank = |age: usize| (self.instances[age].terms.strength, age);
        let outranks =
            |rival| group(rival) == group(age) && rank(rival) > rank(age) && is_free(rival);
        is_free(age) && (group(age).is_none() || !(0..self.instances.len()).any(outranks))
    }

    /// Paused instances count too.
    pub fn check_capacity(&self) -> Result<(), Code> {
        let effects = || self.instances.iter().map(|instance| self.effect_of(instance));
        let modified = effects().flat_map(|it| &it.modifiers).map(|modifier| modifier.attribute);
        let tags = effects().flat_map(|it| &it.grant_tags).chain(&self.loose).copied();
        if self.instances.len() > 16 + self.pack.extra_room {
            Err(Code::EffectCapacity)
        } else if distinct(modified) > 24 + self.pack.extra_room {
            Err(Code::ModifierCapacity)
        } else if distinct(tags) > 32 + self.pack.extra_room {
            Err(Code::TagCapacity)
        } else {
            Ok(())
        }
    }
}

/// What a magnitude comes to with this many stacks.
pub fn stacked(arithmetic: Arithmetic, magnitude: f64, stacks: u32) -> f64 {
    match arithmetic {
        Arithmetic::Add | Arithmetic::Percent => magnitude * f64::from(stacks),
        Arithmetic::Multiply => (0..stacks).map(|_| magnitude).product(),
        Arithmetic::Set => magnitude,
    }
}

fn distinct(items: impl Iterator<Item = usize>) -> usize {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items.dedup();
    items.len()
}
