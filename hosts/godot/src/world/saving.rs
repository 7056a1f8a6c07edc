//! Saves, and matches a loaded save's entities with the nodes.

use std::rc::Rc;

use abilium::{LoadOptions, WorldSave};
use godot::prelude::*;

use super::scenes;
use crate::hub::{Hub, Notice};
use crate::refusal::{Answer, Failure};
use crate::session::Session;

/// Begins the save's host data, which goes on with a line for the name of each team.
const TEAMS: &str = "godot teams\n";

pub fn save(session: &mut Session) -> Result<PackedByteArray, Failure> {
    session.follow_all();
    let mut save = (session.runtime.save(&mut session.world))
        .map_err(|error| Failure::Mistake("save_failed", format!("cannot save: {error}")))?;
    let teams = session.teams.iter().fold(TEAMS.to_owned(), |text, team| text + team + "\n");
    // Beyond 64 KiB of names the teams still load, and only their names are lost.
    _ = save.set_host_data(teams.as_bytes());
    Ok(save.to_bytes().into())
}

pub fn load(hub: &Rc<Hub>, bytes: &[u8]) -> Answer<()> {
    let problems = hub.ask(|session| restore(hub, session, bytes))?;
    hub.drop_events();
    problems.iter().for_each(|problem| godot_warn!("Abilium: {problem}"));
    hub.holding_signals(|| {
        let saved: Vec<_> = {
            let session = hub.session.borrow();
            let view = session.view();
            view.iter_in_order().map(|it| it.entity()).collect()
        };
        hub.place_bodies();
        for entity in saved {
            scenes::make(hub, entity);
        }
        let problems: PackedStringArray = problems.iter().map(GString::from).collect();
        hub.post(Notice::World("loaded", problems.to_variant()));
    });
    Ok(())
}

/// Loads, gives each node the entity that it stood for, and returns what could not be restored.
fn restore(hub: &Hub, session: &mut Session, bytes: &[u8]) -> Result<Vec<String>, Failure> {
    let invalid = |why: String| Failure::Mistake("invalid_save", format!("cannot load: {why}"));
    let save = WorldSave::from_bytes(bytes).map_err(|error| invalid(error.to_string()))?;
    let before: Vec<_> = (session.view().iter_in_order())
        .filter_map(|it| Some((it.entity(), it.id(), it.template(), session.member(it.entity())?)))
        .collect();
    let report = (session.runtime)
        .load_with(&mut session.world, &save, &LoadOptions::new().reconciled())
        .map_err(|error| invalid(error.to_string()))?;

    let teams = str::from_utf8(save.host_data()).ok().and_then(|it| it.strip_prefix(TEAMS));
    session.teams.extend(teams.unwrap_or_default().lines().map(str::to_owned));
    before.iter().for_each(|(entity, ..)| session.unbind(*entity));
    for (_, id, template, member) in before {
        // A node that is about to be freed would take the loaded entity with it.
        let same = (session.view().find(id))
            .filter(|it| it.template() == template && !crate::is_doomed(member.unit))
            .map(|it| it.entity());
        match same {
            Some(entity) => hub.rebind(session, entity, member),
            None => hub.dismiss(member),
        }
    }
    Ok(report.failures().map(ToString::to_string).collect())
}
