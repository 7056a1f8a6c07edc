//! Random content, options and operations.
//!
//! Each pack draws a style first. Simple packs reach long fights, rich ones the corners
//! where rules meet, and crowded ones the capacities.

mod abilities;
mod attributes;
mod composing;
mod effects;
mod entries;
mod formulas;
mod mechanics;
mod operations;
mod subscriptions;
mod templates;
mod topics;
mod words;

use abilium::EventKind;
pub use operations::Host;
pub use subscriptions::vary_subscriptions;
use topics::Topics;

use crate::content::Pack;
use crate::operation::{Case, Mode, Options};

/// Most times are round, so that deadlines meet.
const SECONDS: &[f64] = &[0.25, 0.5, 0.5, 1.0, 1.0, 1.0, 1.5, 2.0, 2.0, 3.0, 4.0, 8.0, 0.1, 0.7];
const NUMBERS: &[f64] =
    &[0.0, 1.0, 1.0, 2.0, 3.0, 5.0, 5.0, 10.0, 10.0, 20.0, 25.0, 50.0, 100.0, 0.5, 0.1, 2.5, 33.3];

pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0.u32(..bound as u32) as usize
    }

    fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.below(most - least + 1)
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.0.f64() < chance
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn one_of<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| self.pick(items))
    }

    /// Up to `most` different items, and at least one if there are any.
    fn some_of(&mut self, mut items: Vec<usize>, most: usize) -> Vec<usize> {
        let count = self.between(1, most).min(items.len());
        (0..count).map(|_| items.swap_remove(self.below(items.len()))).collect()
    }

    fn number(&mut self) -> f64 {
        self.pick(NUMBERS)
    }

    fn signed(&mut self) -> f64 {
        if self.chance(0.4) { 0.0 - self.number() } else { self.number() }
    }

    fn seconds(&mut self) -> f64 {
        self.pick(SECONDS)
    }
}

/// Writes one pack.
struct Author<'d> {
    dice: &'d mut Dice,
    pack: Pack,
    /// Scales the chance of everything optional.
    richness: f64,
    /// Each of these is drawn apart, so that some packs are all about one thing.
    formula_chance: f64,
    trigger_chance: f64,
    is_crowded: bool,

    /// The effects that `pending` may name.
    foreseeable: Vec<usize>,
    topics: Topics,
}

impl Author<'_> {
    fn often(&mut self, chance: f64) -> bool {
        self.dice.chance(chance * self.richness)
    }

    fn maybe<T>(&mut self, chance: f64, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.often(chance).then(|| make(self))
    }

    /// Often nothing, and otherwise up to `most` of the items.
    fn a_few(&mut self, chance: f64, items: Vec<usize>, most: usize) -> Vec<usize> {
        self.maybe(chance, |author| author.dice.some_of(items, most)).unwrap_or_default()
    }

    fn tags(&mut self, chance: f64) -> Vec<usize> {
        self.a_few(chance, (0..self.pack.tags.len()).collect(), 2)
    }

    /// Any tag but that of the dead.
    fn tags_to_give(&mut self, chance: f64) -> Vec<usize> {
        let reserved = self.pack.death.and_then(|death| death.tag);
        let free = (0..self.pack.tags.len()).filter(|tag| Some(*tag) != reserved).collect();
        self.a_few(chance, free, if self.is_crowded { 16 } else { 2 })
    }

    fn size(&mut self, (least, most): (usize, usize), crowded: usize) -> usize {
        if self.is_crowded { crowded } else { self.dice.between(least, most) }
    }
}

/// A case with no operations yet.
pub fn empty_case(dice: &mut Dice, mode: Mode) -> Case {
    let mut packs = std::iter::repeat_with(|| pack(dice, mode));
    let pack = packs.find(composing::is_within_captures).expect("there is always another");
    Case { mode, pack, options: options(dice), operations: Vec::new() }
}

fn pack(dice: &mut Dice, mode: Mode) -> Pack {
    let mut author = Author {
        richness: dice.pick(&[0.1, 0.3, 0.6, 1.0, 1.0, 1.6]),
        formula_chance: dice.pick(&[0.0, 0.1, 0.3, 0.6]),
        trigger_chance: dice.pick(&[0.0, 0.0, 0.2, 0.4, 0.9]),
        is_crowded: dice.chance(0.08),

        foreseeable: Vec::new(),
        topics: if mode.has_every_key() { Topics::draw(dice) } else { Topics::default() },
        pack: Pack::default(),
        dice,
    };
    author.write_vocabulary();
    author.write_effects();
    author.write_abilities();
    author.write_templates();
    if mode != Mode::Model {
        author.add_mechanics();
    }
    if matches!(mode, Mode::Composing | Mode::Everything | Mode::Twin) {
        author.add_composition();
    }
    author.pack
}

fn options(dice: &mut Dice) -> Options {
    let share = dice.pick(&[0.0, 0.0, 0.2, 0.6, 1.0]);
    Options {
        instant_budget: dice.chance(0.2).then(|| dice.pick(&[1, 2, 3, 5, 8, 12])),
        queue_capacity: dice.chance(0.15).then(|| dice.between(1, 3)),
        subscriptions: EventKind::ALL.iter().copied().filter(|_| dice.chance(share)).collect(),
        subscriptions_of_some: Vec::new(),
        explains_every: None,
        is_parallel: dice.chance(0.1),
    }
}
