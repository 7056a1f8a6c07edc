//! The content with a caster and a dummy added to it, and the setup's names looked up.

use std::fmt;

use abilium::definitions::Template;
use abilium::hecs::{Entity, World};
use abilium::{
    AbilityId, AttributeId, Catalog, Code, Id, Position, Runtime, Spawn, Team, TemplateId,
};

use super::bout::Bout;
use super::ledger::Tally;
use super::rotation::{self, Entry};
use super::{Axis, Error, Setup};
use crate::battle::{self, Options};

// Both are copies, so that a sweep changes neither the other nor what is `like` them.
const CASTER: &str = "abilium_dummy_caster";
const DUMMY: &str = "abilium_dummy_target";
/// How far below its minimum health can go. Topping health up is not enough, since one blow can take it all.
const DEPTH: &str = "abilium_dummy_depth";

/// The attribute that a sweep turns.
pub(super) struct Dial {
    is_targets: bool,
    name: String,
}

impl fmt::Display for Dial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_targets { "target." } else { "" }, self.name)
    }
}

pub(super) struct Yard<'c> {
    /// As it was given. A mistaken name is looked up here, so that none of the added ones is suggested.
    given: &'c Catalog,
    pub catalog: Catalog,
    pub health: AttributeId,
    pub template: &'c str,
    pub target: Option<&'c str>,
    pub priority: Vec<Entry>,
    /// From the caster to the dummy.
    distance: f32,
}

/// A world with the two in it.
pub(super) struct Stage {
    pub runtime: Runtime,
    pub world: World,
    pub caster: Entity,
    pub dummy: Entity,
}

fn declared<'c, I: Id>(catalog: &'c Catalog, name: &str) -> Result<&'c str, Error> {
    Ok(catalog.name(catalog.id::<I>(name.trim())?).unwrap_or_default())
}

impl<'c> Yard<'c> {
    pub fn new(
        given: &'c Catalog,
        setup: &Setup,
        dial: Option<(&Dial, f64)>,
    ) -> Result<Self, Error> {
        let template = declared::<TemplateId>(given, &setup.template)?;
        let target = setup.target.as_deref().map(|it| declared::<TemplateId>(given, it));
        let target = target.transpose()?;
        given.health().ok_or(Error::NoHealth)?;
        let mut caster = Template::new().like(template);
        let mut dummy = target.into_iter().fold(Template::new(), Template::like);
        dummy = dummy.targetable(true).attribute(DEPTH, 1e300);
        match dial {
            Some((dial, base)) if dial.is_targets => dummy = dummy.attribute(&dial.name, base),
            Some((dial, base)) => caster = caster.attribute(&dial.name, base),
            None => {}
        }
        let catalog = given
            .amended(|it| {
                it.with_health_depth(DEPTH)
                    .with_template(CASTER, caster)
                    .with_template(DUMMY, dummy)
            })
            .map_err(|error| {
                let first = error.diagnostics().iter().find(|it| it.is_error());
                Error::Content(first.map(|it| it.message().to_owned()).unwrap_or_default())
            })?;
        let health = catalog.health().ok_or(Error::NoHealth)?;
        let mut yard =
            Self { given, catalog, health, template, target, priority: Vec::new(), distance: 1.0 };
        yard.priority = match &setup.priority[..] {
            [] => yard.everything_granted()?,
            words => rotation::parse(&yard.catalog, words)?,
        };
        yard.distance = yard.within_every_reach();
        Ok(yard)
    }

    fn everything_granted(&self) -> Result<Vec<Entry>, Error> {
        let Stage { runtime, world, caster, .. } = self.stage(0)?;
        let view = runtime.view(&world);
        Ok(rotation::of_unit(&self.catalog, view.get(caster)?))
    }

    /// Not 0, because a cone or a line needs a direction.
    fn within_every_reach(&self) -> f32 {
        let of_summons = battle::summoned_templates(&self.catalog)
            .into_iter()
            .filter_map(|template| self.catalog.template_info(template))
            .flat_map(|info| info.abilities().iter().copied());
        let abilities = self.priority.iter().map(Entry::ability).chain(of_summons);
        let reaches = abilities.filter_map(|it| battle::Tactic::of(&self.catalog, it));
        reaches.map(|it| it.reach as f32 / 2.0).filter(|it| *it > 0.0).fold(1.0, f32::min)
    }

    pub fn stage(&self, seed: u64) -> Result<Stage, Error> {
        let options = Options { entities: 2, seed, threads: Some(1) };
        let (mut runtime, mut world) =
            (battle::runtime(&self.catalog, options, None)?, World::new());
        runtime.subscribe(Bout::KINDS);
        let mut spawn = |party, template, x| {
            let spawn = Spawn::of(self.catalog.template(template)?).team(Team::named(template));
            runtime.spawn(&mut world, spawn.at(Position::new(x, 0.0, 0.0))).map_err(|refusal| {
                Error::CannotSpawn { party, reason: self.catalog.describe(&refusal) }
            })
        };
        // The dummy is there first, for what the caster does as it comes.
        let dummy = spawn("target", DUMMY, self.distance)?;
        let caster = spawn("caster", CASTER, 0.0)?;
        Ok(Stage { runtime, world, caster, dummy })
    }

    /// One tally for each seed.
    pub fn fight(&self, setup: &Setup) -> Result<Vec<Tally>, Error> {
        let seeds = (0..setup.seeds).map(|number| setup.seed.wrapping_add(number.into()));
        seeds.map(|seed| Bout::new(self, seed)?.fight(setup.seconds)).collect()
    }

    /// The attribute of an axis, and its bases.
    pub fn measure(&self, axis: &Axis) -> Result<(Dial, Vec<f64>), Error> {
        let whole = axis.attribute.trim();
        let after = |party: &str| {
            let (word, name) = whole.split_once('.')?;
            (word.eq_ignore_ascii_case(party) && self.given.attribute(whole).is_err())
                .then_some(name)
        };
        let (is_targets, name) = (after("target").is_some(), after("target").or(after("source")));
        let name = declared::<AttributeId>(self.given, name.unwrap_or(whole))?.to_owned();
        let attribute = self.catalog.attribute(&name)?;
        let Stage { mut runtime, mut world, caster, dummy } = self.stage(0)?;
        let (party, entity) = if is_targets { ("target", dummy) } else { ("caster", caster) };
        let mut edit = runtime.edit(&mut world);
        let unit = edit.get(entity)?;
        let (Some(base), Some(min), Some(max)) =
            (unit.base(attribute), unit.min(attribute), unit.max(attribute))
        else {
            return Err(Error::Lacks { party, attribute: name });
        };
        if edit.set_base(entity, attribute, base).is_err_and(|it| it.code == Code::ReadOnly) {
            return Err(Error::Derived(name));
        }
        let [from, to] = axis.range.unwrap_or_else(|| {
            let far = if base == 0.0 { 100.0 } else { 2.0 * base };
            [far.min(0.0), far.max(0.0)].map(|end| end.min(max).max(min))
        });
        let last = f64::from(Axis::POINTS - 1);
        let bases = (0..Axis::POINTS).map(|point| from + (to - from) * f64::from(point) / last);
        Ok((Dial { is_targets, name }, bases.collect()))
    }

    pub fn name(&self, id: impl Id) -> String {
        self.catalog.name(id).unwrap_or_default().to_owned()
    }

    pub fn abilities(&self) -> impl Iterator<Item = AbilityId> {
        self.priority.iter().map(Entry::ability)
    }
}
