//! The part of a restore that waits until all the entities exist.

use std::sync::Arc;

use hecs::{Entity, World};

use super::state::Arrivals;
use super::{Owner, Parts};
use crate::save::{Links, RecordReport, SectionData, guarded};
use crate::world::Kept;

/// Finishes the restores of placed entities that were spawned outside a load, and keeps the reports.
#[inline]
pub fn finish_late_restores(runtime: &mut impl Owner, world: &mut World) {
    let reports = finish_restores(runtime, world);
    let imports = runtime.parts().imports;
    if reports.is_empty() {
        imports.glossaries.clear();
    }
    imports.late.extend(reports.into_iter().rev().map(|report| (report.id(), report)));
}

/// Restores host sections, checks references and calls the hooks, for everything restored since
/// the last call.
#[inline]
pub(super) fn finish_restores(runtime: &mut impl Owner, world: &mut World) -> Vec<RecordReport> {
    let arrivals = runtime.parts().streaming.arrivals.take();
    arrivals.map_or(Vec::new(), |it| finish(runtime, world, Arc::unwrap_or_clone(it)))
}

#[cold]
fn finish(runtime: &mut impl Owner, world: &mut World, arrivals: Arrivals) -> Vec<RecordReport> {
    let Arrivals { mut reports, hooked, sections, references } = arrivals;
    runtime.reap();
    let parts = runtime.parts();
    for (place, id) in references {
        if parts.population.entity(id).is_none() {
            reports[place].note_unresolved(id);
        }
    }
    for (place, entity, kept) in sections {
        parts.restore_sections(world, entity, &kept, &mut reports[place]);
    }
    if let Some(hook) = &parts.saving.after_restore {
        for (place, entity) in hooked {
            if world.contains(entity) {
                let mut links = Links::new(parts.population, entity, reports[place].id());
                if let Err(why) = guarded(|| hook(world, entity, &mut links)) {
                    reports[place].note_mismatch(format_args!("`after_restore`: {why}"));
                }
                links.report_to(&mut reports[place]);
            }
        }
    }
    runtime.reap();
    reports
}

impl Parts<'_> {
    fn restore_sections(
        &self,
        world: &mut World,
        entity: Entity,
        kept: &Kept,
        report: &mut RecordReport,
    ) {
        let Some(body) = kept.body() else { return };
        let mut links = Links::new(self.population, entity, report.id());
        for (name, section) in &self.saving.sections {
            let saved = body.sections.iter().find(|saved| saved.name.eq_ignore_ascii_case(name));
            if let Some(saved) = saved.filter(|_| world.contains(entity)) {
                let data = saved.bytes.map(|bytes| SectionData { version: saved.version, bytes });
                if let Err(why) = guarded(|| section.restore(world, entity, data, &mut links)) {
                    report.note_mismatch(format_args!("section `{name}`: {why}"));
                }
            }
        }
        links.report_to(report);
        for saved in body.sections.iter().filter(|saved| saved.bytes.is_some()) {
            if self.saving.section(saved.name).is_none() {
                report.note_mismatch(format_args!("section {:?} is not registered", saved.name));
            }
        }
    }
}
