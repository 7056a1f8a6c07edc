//! `patch`: new content for the running world.

use abilium::Catalog;

use super::{Fault, Session, Words};

pub(super) fn patch(session: &mut Session, words: &mut Words<'_>) -> Result<(), Fault> {
    let file = words.word("a pack's file")?;
    words.end()?;
    let folder = session
        .options
        .folder
        .as_ref()
        .ok_or_else(|| Fault::mistake("this script cannot read files"))?;
    let catalog =
        Catalog::load(folder.join(file)).map_err(|error| Fault::mistake(error.to_string()))?;
    let report = session
        .runtime
        .patch(&mut session.world, catalog)
        .map_err(|error| Fault::mistake(error.to_string()))?;
    session.catalog = session.runtime.catalog().clone();
    session
        .warnings
        .extend(report.adjustments().iter().map(|it| format!("the patch adjusted {it}")));
    Ok(())
}
