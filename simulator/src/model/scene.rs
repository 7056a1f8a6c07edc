//! What a formula reads: copies of its two parties, its parameters and its own names.

use std::collections::BTreeMap;
use std::rc::Rc;

use abilium::Code;

use super::Model;
use super::entity::{Entity, Instance};
use super::evaluate::{LONGEST, distance, evaluate, left, seconds};
use crate::content::{Effect, Formula, Leaf, Measure, Pack, Side};
use crate::facts::Verdict;
use crate::operation::{Name, Parameters, Spot, Ticks};

/// An entity as it was at some moment.
#[derive(Clone)]
pub struct Party<'a> {
    pub name: Name,
    pub entity: Option<Rc<Entity<'a>>>,
    pub at: Ticks,
    /// If it is a summon.
    pub owner: Option<Rc<Entity<'a>>>,
    /// The template of each living summon that it owns.
    pub summons: Vec<usize>,
    /// Whether what it lacks reads as the default, where that would be a refusal.
    pub is_lenient: bool,
    /// Whether it stands for the target of a miss.
    pub is_nobody: bool,
}

impl Party<'_> {
    /// A copy to keep. It forgets the copies that it holds itself, or they would form a long chain.
    pub fn kept(&self) -> Self {
        let mut party = self.clone();
        for instance in party
            .entity
            .iter_mut()
            .chain(&mut party.owner)
            .flat_map(|it| &mut Rc::make_mut(it).instances)
        {
            instance.terms.scene = None;
            instance.apart.iter_mut().for_each(|stack| stack.terms.scene = None);
        }
        party
    }
}

#[derive(Clone)]
pub struct Scene<'a> {
    pub pack: &'a Pack,
    pub source: Party<'a>,
    pub target: Party<'a>,
    /// If the source is a captured one, what there is of it now. No capture can have what depends on the target.
    pub present_source: Option<Party<'a>>,
    /// Where a captured source is measured from.
    pub origin: Option<Spot>,
    pub parameters: Parameters,
    /// The values of bare names and the like. The last of a kind counts.
    pub locals: Vec<(Leaf, f64)>,
    /// The tags that a modifier's `for` is tested against.
    pub context: Vec<usize>,
}

/// `hit.index`, `hit.count` and `hit.distance`.
pub type Hit = [f64; 3];
pub const SINGLE_HIT: Hit = [0.0, 1.0, 0.0];

/// Where an effect comes from.
#[derive(Clone)]
pub struct Cause<'a> {
    pub source: Name,
    /// What to read in place of the source.
    pub captured: Option<Party<'a>>,
    /// Where its payload was launched.
    pub origin: Option<Spot>,
    pub ability: Option<usize>,
    /// The ability's tags, unless a reaction came between.
    pub context: Vec<usize>,
    pub parameters: Parameters,
    pub hit: Hit,
}

impl Cause<'_> {
    pub fn of(source: Name, parameters: Parameters) -> Self {
        Self {
            source,
            captured: None,
            origin: None,
            ability: None,
            context: Vec::new(),
            parameters,
            hit: SINGLE_HIT,
        }
    }
}

pub fn last_of<K: PartialEq>(pairs: &[(K, f64)], wanted: K) -> Option<f64> {
    pairs.iter().rfind(|it| it.0 == wanted).map(|it| it.1)
}

impl<'a> Scene<'a> {
    pub fn with(mut self, leaf: Leaf, value: f64) -> Self {
        self.locals.push((leaf, value));
        self
    }

    pub fn within(mut self, tags: &[usize]) -> Self {
        self.context.extend(tags);
        self
    }

    pub fn kept(&self) -> Self {
        // Only the last of each counts, and effects that apply each other would pile up the rest.
        let parameters: BTreeMap<_, _> = self.parameters.iter().copied().collect();
        Self {
            parameters: parameters.into_iter().collect(),
            source: self.source.kept(),
            target: self.target.kept(),
            present_source: self.present_source.as_ref().map(Party::kept),
            ..self.clone()
        }
    }

    /// The value of the `let`, or 0.
    pub fn roll(&self) -> f64 {
        last_of(&self.locals, Leaf::Roll).unwrap_or(0.0)
    }

    /// For a formula that draws nothing.
    pub fn value(&self, formula: &Formula) -> Result<f64, Code> {
        evaluate(self.pack, formula, &|leaf| self.read(leaf))
    }

    /// What is captured for later must have a value now.
    pub fn check_readable(&self, mut leaves: Vec<Leaf>) -> Verdict {
        leaves.sort_by_key(|leaf| matches!(leaf, Leaf::Parameter(_)));
        leaves.retain(|leaf| leaf.side().is_some() || matches!(leaf, Leaf::Parameter(_)));
        leaves.into_iter().try_for_each(|leaf| self.read(leaf).map(drop))
    }

    fn party(&self, side: Side) -> &Party<'a> {
        if side == Side::Source { &self.source } else { &self.target }
    }

    pub fn read(&self, leaf: Leaf) -> Result<f64, Code> {
        if let Some(value) = last_of(&self.locals, leaf) {
            return Ok(value);
        }
        if self.target.is_nobody && leaf.mentions_target() {
            return Err(Code::TargetRequired);
        }
        let present = self.present_source.as_ref().unwrap_or(&self.source);
        let party = match (leaf, leaf.side()) {
            (Leaf::Parameter(wanted), _) => {
                return last_of(&self.parameters, wanted).ok_or(Code::MissingParameter);
            }
            (_, None) => unreachable!("the generator keeps to what is in scope"),
            _ if leaf.is_of_pair() && leaf.is_of_source() => {
                &Party { is_lenient: true, ..present.clone() }
            }
            (_, Some(side)) => self.party(side),
        };
        let value =
            party.entity.as_ref().ok_or(Code::InvalidEntity).and_then(|entity| match leaf {
                Leaf::Distance => {
                    let origin = self.origin.filter(|_| self.present_source.is_some());
                    let from = origin.or(present.entity.as_ref().map(|it| it.at));
                    Ok(from.map_or(0.0, |from| distance(from, entity.at)))
                }
                Leaf::Owner(attribute) => {
                    let owner =
                        if entity.bond.is_some() { party.owner.as_ref() } else { Some(entity) };
                    let value =
                        owner.and_then(|it| it.input(Leaf::Source(attribute), &self.context).ok());
                    Ok(value.unwrap_or(self.pack.attributes[attribute].default))
                }
                Leaf::Summons(_, template) => {
                    Ok(party.summons.iter().filter(|it| **it == template).count() as f64)
                }
                Leaf::Measure(_, measure, effect, from) => {
                    let from = from.map(|side| self.party(side).name);
                    let alike = entity.instances.iter().filter(|it| it.effect == effect);
                    let chosen = alike.filter(|it| from.is_none_or(|name| it.terms.source == name));
                    let effect = &self.pack.effects[effect];
                    Ok(measured((measure, effect), chosen, entity.time(effect.clock, party.at)))
                }
                _ => entity.input(leaf, &self.context),
            });
        match leaf {
            _ if value.is_ok() || !party.is_lenient => value,
            Leaf::Source(attribute) | Leaf::Owner(attribute) | Leaf::Base(_, attribute) => {
                Ok(self.pack.attributes[attribute].default)
            }
            _ => Ok(0.0),
        }
    }
}

fn measured<'i, 'a: 'i>(
    (measure, effect): (Measure, &Effect),
    instances: impl Iterator<Item = &'i Instance<'a>>,
    now: Ticks,
) -> f64 {
    instances.fold(0.0, |so_far: f64, instance| match measure {
        Measure::Stacks => so_far + f64::from(instance.stacks),
        Measure::Remaining => so_far.max(seconds(left(instance.expires, now).min(LONGEST))),
        Measure::Shield => so_far + instance.pool,
        Measure::Pending => so_far + instance.pending_damage(effect),
    })
}

impl<'a> Model<'a> {
    /// An entity as it is now.
    pub(super) fn party(&self, name: Name) -> Party<'a> {
        let others = if self.timed.is_some() { &self.step_start } else { &self.world.entities };
        let entity = self.world.entities.get(&name).cloned();
        let owner = entity.as_ref().and_then(|it| others.get(&it.bond?.owner)).cloned();
        // One who is being spawned does not count yet.
        let settled = others.range(..=self.world.newest);
        let counts =
            |(summon, it): &(&Name, &Rc<Entity<'a>>)| match self.progress.were_dead.get(summon) {
                Some(was_dead) if self.timed.is_none() => {
                    !was_dead && it.bond.is_some_and(|bond| bond.owner == name)
                }
                _ => it.serves(name),
            };
        let summons = settled.filter(counts).map(|it| it.1.template).collect();
        Party { name, entity, at: self.moment, owner, summons, is_lenient: false, is_nobody: false }
    }

    /// Timed work sees any entity but its own as the step began.
    pub(super) fn party_in_reach(&self, name: Name) -> Party<'a> {
        match self.timed {
            Some(running) if running != name => Party {
                entity: self.step_start.get(&name).filter(|_| !self.is_pulse_unforeseen).cloned(),
                at: self.world.now,
                ..self.party(name)
            },
            _ => self.party(name),
        }
    }

    /// Timed work has nobody at hand but its own entity.
    pub(super) fn party_at_hand(&self, name: Name) -> Party<'a> {
        let mut party = self.party(name);
        party.entity.take_if(|_| self.timed.is_some_and(|running| running != name));
        party
    }

    pub(super) fn source_of(&self, cause: &Cause<'a>) -> Party<'a> {
        cause.captured.clone().unwrap_or_else(|| self.party(cause.source))
    }

    pub(super) fn scene(&self, cause: &Cause<'a>, target: Name) -> Scene<'a> {
        Scene {
            pack: self.pack,
            source: self.source_of(cause),
            target: self.party(target),
            present_source: cause.captured.as_ref().map(|_| self.party_at_hand(cause.source)),
            origin: cause.origin,
            parameters: cause.parameters.clone(),
            locals: Leaf::HIT.into_iter().zip(cause.hit).collect(),
            context: cause.context.clone(),
        }
    }

    /// With no target, reading one is refused.
    pub(super) fn scene_or_miss(&self, cause: &Cause<'a>, target: Option<Name>) -> Scene<'a> {
        let mut scene = self.scene(cause, target.unwrap_or(cause.source));
        scene.target.is_nobody = target.is_none();
        scene
    }

    /// An effect draws from its source, or if that is out of reach from its recipient.
    pub(super) fn drawer(&self, source: Name, recipient: Name) -> Name {
        self.timed.unwrap_or(if self.find(source).is_ok() { source } else { recipient })
    }

    /// Works out a formula, with `drawer`'s stream.
    pub(super) fn work_out(
        &mut self,
        formula: &Formula,
        scene: &Scene<'a>,
        drawer: Name,
    ) -> Result<f64, Code> {
        self.drawing(drawer, |model| {
            evaluate(model.pack, formula, &|leaf| match leaf {
                Leaf::Spread => Ok(0.5 + model.draw()),
                Leaf::Critical => Ok(if model.draw() < 0.3 { 2.0 } else { 1.0 }),
                _ => scene.read(leaf),
            })
        })
    }

    pub(super) fn work_out_if_any(
        &mut self,
        formula: Option<&Formula>,
        scene: &Scene<'a>,
        drawer: Name,
    ) -> Result<Option<f64>, Code> {
        formula.map(|it| self.work_out(it, scene, drawer)).transpose()
    }
}
