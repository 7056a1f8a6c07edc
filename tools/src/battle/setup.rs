//! A battle's options, its runtime and its first units.

use std::sync::Arc;

use abilium::hecs::{Entity, World};
use abilium::rayon::{ThreadPool, ThreadPoolBuilder};
use abilium::{Attempt, Catalog, ExtensionId, Plan, Queue, Runtime, Spawn, TemplateId, View};

use super::dice::Dice;
use super::summons::summoned_templates;
use super::tactics::Playbook;
use super::walking::Walker;
use super::{Army, Error, FRAME, HERTZ, field};

/// Keeps a game's own saves from being taken for battles.
const WORLD_NAME: &str = "abilium battle";

/// What a battle is fought with, besides its content.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Units on both sides together.
    pub entities: usize,
    pub seed: u64,
    /// `None` uses the rayon pool that is current at each frame.
    pub threads: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self { entities: 100_000, seed: 0, threads: None }
    }
}

pub(super) fn pool(options: Options) -> Result<Option<Arc<ThreadPool>>, Error> {
    let build = |threads| ThreadPoolBuilder::new().num_threads(threads).build().map(Arc::new);
    Ok(options.threads.filter(|threads| *threads > 1).map(build).transpose()?)
}

/// A runtime in which the game's policies and conditions always pass and its plans add nothing.
pub(crate) fn runtime(
    catalog: &Catalog,
    options: Options,
    pool: Option<Arc<ThreadPool>>,
) -> Result<Runtime, Error> {
    let passes = |_: &View<'_>, _: &Attempt<'_>| Ok(());
    let adds_nothing = |_: &View<'_>, _: &Attempt<'_>| Ok(Plan::append());
    let mut builder = Runtime::builder(catalog.clone())
        .seed(options.seed)
        .world_name(WORLD_NAME)
        .rewind_component::<Walker>()
        .queue_capacity(Queue::Changes, usize::MAX)
        .queue_capacity(Queue::Abilities, usize::MAX);
    for name in catalog.ids::<ExtensionId>().filter_map(|id| catalog.name(id)) {
        builder = builder.policy(name, passes).condition(name, passes).plan(name, adds_nothing);
    }
    let builder = match pool {
        Some(pool) => builder.thread_pool(pool),
        None if options.threads.is_some() => builder.single_threaded(),
        None => builder,
    };
    Ok(builder.build()?)
}

/// Tries out each template in a world of its own. `veterans` are in the field, though perhaps no
/// longer recruited.
pub(super) fn playbook(
    catalog: &Catalog,
    armies: &[Army; 2],
    veterans: &[TemplateId],
) -> Result<Playbook, Error> {
    let (mut runtime, mut world) = (runtime(catalog, Options::default(), None)?, World::new());
    let mut playbook = Playbook::new(catalog);
    let recruits = armies.iter().flat_map(Army::templates).chain(summoned_templates(catalog));
    for template in recruits.chain(veterans.iter().copied()) {
        let recruit = spawn(&mut runtime, &mut world, template, Spawn::of(template))?;
        playbook.study(runtime.view(&world).get(recruit)?);
    }
    Ok(playbook)
}

/// Spawns the armies over one second, a few squads in each frame. Regeneration counts from the spawn,
/// so it would otherwise fall due for everyone in the same frame.
pub(super) fn muster(
    runtime: &mut Runtime,
    world: &mut World,
    armies: &[Army; 2],
    Options { entities, seed, .. }: Options,
    sizes: Option<[usize; 2]>,
) -> Result<(), Error> {
    let mut in_proportion = armies.each_ref().map(Army::in_proportion);
    for frame in 0..HERTZ.into() {
        runtime.step(world, FRAME)?;
        for unit in field::intake(frame, entities) {
            let side = sizes.map_or(field::side(unit), |sizes| field::side_among(unit, sizes));
            let army = &armies[side];
            let template = (sizes.and_then(|_| in_proportion[side].next()))
                .unwrap_or_else(|| army.recruit(&mut Dice::new(seed, u64::MAX, unit as u64)));
            let placed = Spawn::of(template).team(army.team).at(field::post(unit, entities));
            spawn(runtime, world, template, placed)?;
        }
    }
    Ok(())
}

fn spawn(
    runtime: &mut Runtime,
    world: &mut World,
    template: TemplateId,
    spawn: Spawn,
) -> Result<Entity, Error> {
    let unit = world.spawn((Walker::default(),));
    runtime.attach(world, unit, spawn).map(|()| unit).map_err(|refusal| Error::CannotSpawn {
        template: runtime.catalog().name(template).unwrap_or_default().to_owned(),
        reason: runtime.catalog().describe(&refusal),
    })
}
