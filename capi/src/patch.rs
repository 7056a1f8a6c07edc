//! Giving a running world new content.

use abilium::PatchError;

use crate::catalog::CATALOGS;
use crate::content::Content;
use crate::engine::{State, borrow, change};
use crate::failure::Failure;
use crate::pointers::Out;
use crate::report::{AbiliumReport, Findings, Whose};
use crate::status::*;
use crate::types::*;

/// Gives a running world new content, whole or not at all. Entities keep their handles, timers, queued
/// commands and subscriptions. Earlier checkpoints are refused from now on.
///
/// An earlier id goes on working in the runtime's calls while its name exists, and otherwise gives
/// `ABILIUM_FOREIGN_ID`. Events and reads give the new catalog's ids: see `abilium_catalog_current_id`.
///
/// It returns `ABILIUM_INVALID_CONTENT` if the content lacks a template that has entities, or names an
/// extension that the runtime lacks. `report` may be null. Otherwise it gets what was dropped or reset,
/// or why a migration failed; or 0 if there is nothing to say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_patch(
    runtime: AbiliumRuntime,
    catalog: AbiliumCatalog,
    report: *mut AbiliumReport,
) -> AbiliumStatus {
    let out = Out::optional(report).cleared();
    change(runtime, |State { runtime, world, running, .. }| {
        let (catalog, mut findings) = (CATALOGS.get(catalog)?.catalog.clone(), Findings::default());
        let report = match runtime.patch(world, catalog) {
            Ok(report) => report,
            Err(PatchError::Refused(refusal)) => return Err(refusal.into()),
            Err(PatchError::Migration(error)) => {
                findings.add_error(Whose::default(), &error);
                findings.hand_over(&out);
                return Err(error.into());
            }
            Err(other) => return Err(Failure::new(ABILIUM_INVALID_CONTENT, other)),
        };
        running.follow_patch(runtime.catalog().clone());
        for note in report.adjustments() {
            let first =
                Whose { request: 0, entity: entity_bits(runtime.find(world, note.first())) };
            if let Some(adjustment) = note.adjustment() {
                findings.add_for_many(first, adjustment, note.entities());
            }
        }
        findings.hand_over(&out);
        Ok(())
    })
}

/// A new handle to the content that a runtime has now, which the caller destroys. Unlike the catalog that
/// was given to `abilium_patch`, it also takes the ids of the runtime's earlier catalogs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_runtime_catalog(
    view: AbiliumView,
    out: *mut AbiliumCatalog,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    borrow(view, |lent| {
        out?.give(CATALOGS.add(Content::new(lent.running.content().catalog.clone())))
    })
}
