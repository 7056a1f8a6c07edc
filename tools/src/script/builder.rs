//! Builds the runtime that a script runs on.

use abilium::{
    Attempt, BuildError, Catalog, ExtensionId, Plan, Queue, Runtime, RuntimeBuilder, StaticPlan,
    Time, View,
};

use super::Options;

/// What a script has chosen with `seed` and `limit`.
#[derive(Clone, Copy, Default)]
pub(super) struct Setup {
    pub seed: u64,
    pub instants: Option<u32>,
    pub commands: Option<u32>,
}

impl Setup {
    pub fn build(
        self,
        catalog: &Catalog,
        options: &Options,
        now: Time,
    ) -> Result<Runtime, BuildError> {
        let builder = Runtime::builder(catalog.clone());
        let builder = match &options.extensions {
            Some(register) => register(builder),
            None => with_stand_ins(builder, catalog),
        };
        let builder = match &options.pool {
            Some(pool) => builder.thread_pool(pool.clone()),
            None => builder.single_threaded(),
        };
        let mut builder = self.instants.into_iter().fold(builder, RuntimeBuilder::instant_budget);
        if let Some(commands) = self.commands {
            builder = Queue::ALL
                .iter()
                .fold(builder, |it, queue| it.queue_capacity(*queue, commands as usize));
        }
        builder.seed(self.seed).start_time(now).build()
    }
}

fn with_stand_ins(builder: RuntimeBuilder, catalog: &Catalog) -> RuntimeBuilder {
    let allow = |_: &View<'_>, _: &Attempt<'_>| Ok(());
    catalog.ids::<ExtensionId>().filter_map(|id| catalog.name(id)).fold(builder, |builder, name| {
        builder
            .policy(name, allow)
            .condition(name, allow)
            .plan(name, StaticPlan::new(Plan::append()))
    })
}
