//! Starting the runtime on the first content, and patching it with each that follows.

use std::sync::Arc;

use abilium::{Catalog, ContentError, Diagnostic, PatchReport, Runtime, RuntimeBuilder};
use bevy_asset::{AssetLoadFailedEvent, Assets, Handle};
use bevy_ecs::prelude::*;

use crate::Pack;
use crate::events::Routes;
use crate::publish::publish;
use crate::simulation::{Simulation, UnitWorld};
use crate::unit::attach_waiting;

/// The pack that the game runs. Give it another handle, or change the asset, and the running world is patched.
#[derive(Resource, Clone, Debug)]
pub struct Content(pub Handle<Pack>);

/// The content has loaded or reloaded, and is running.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ContentLoaded {
    /// What a reload did to the units; `None` the first time.
    pub patch: Option<PatchReport>,
}

/// Content could not be used, so any that was running runs on. It is logged too.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ContentFailed {
    /// What is wrong, in words.
    pub message: String,
    /// Each fault with its file and line, if the pack did not compile.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Resource, Clone)]
pub(crate) struct Configure(pub Arc<dyn Fn(RuntimeBuilder) -> RuntimeBuilder + Send + Sync>);

pub(crate) fn fail(world: &mut World, message: String, diagnostics: &[Diagnostic]) {
    log::error!("the content cannot be used: {message}");
    world.write_message(ContentFailed { message, diagnostics: diagnostics.to_vec() });
}

pub(crate) fn run(world: &mut World, catalog: Catalog) {
    catalog.warnings().iter().for_each(|warning| log::warn!("{warning}"));
    let outcome = match world.get_resource_mut::<Simulation>() {
        Some(mut simulation) => {
            let UnitWorld { runtime, world, .. } = &mut simulation.units;
            runtime.patch(world, catalog).map(Some).map_err(|error| error.to_string())
        }
        None => start(world, catalog).map(|()| None).map_err(|error| error.to_string()),
    };
    match outcome {
        Ok(patch) => {
            patch.iter().flat_map(PatchReport::adjustments).for_each(|it| log::warn!("{it}"));
            world.write_message(ContentLoaded { patch });
            publish(world);
            attach_waiting(world);
        }
        Err(message) => fail(world, message, &[]),
    }
}

fn start(world: &mut World, catalog: Catalog) -> Result<(), abilium::BuildError> {
    // Another crate may have turned rayon on, and its threads would compete with Bevy's.
    let builder = Runtime::builder(catalog).single_threaded();
    let mut runtime = world.resource::<Configure>().0(builder).build()?;
    world.resource::<Routes>().subscribe(&mut runtime);
    world.insert_resource(Simulation::new(runtime));
    Ok(())
}

/// One comparison sees a load, a reload, a changed asset and a changed handle alike.
pub(crate) fn follow_pack(
    world: &mut World,
    mut tried: Local<Option<Arc<Result<Catalog, ContentError>>>>,
) {
    let content = world.get_resource::<Content>();
    let Some(Pack(pack)) = content.and_then(|it| world.resource::<Assets<Pack>>().get(&it.0))
    else {
        return;
    };
    if tried.as_ref().is_some_and(|tried| Arc::ptr_eq(tried, pack)) {
        return;
    }
    match &**tried.insert(pack.clone()) {
        Ok(catalog) => run(world, catalog.clone()),
        Err(error) => fail(world, error.to_string(), error.diagnostics()),
    }
}

/// The asset server has logged these already.
pub(crate) fn report_unreadable(
    content: If<Res<Content>>,
    mut failures: MessageReader<AssetLoadFailedEvent<Pack>>,
    mut messages: MessageWriter<ContentFailed>,
) {
    for failure in failures.read().filter(|it| it.id == content.0.0.id()) {
        messages
            .write(ContentFailed { message: failure.error.to_string(), diagnostics: Vec::new() });
    }
}
