//! Answers the page's requests. It knows nothing of sockets.

use std::time::Instant;

use abilium::{EntityView, StableId};
use serde_json::{Value, json};

use super::arena::{Arena, SPEEDS};
use super::content::Content;
use super::host::Host;
use super::http::{Request, Response, Status};
use super::log::Log;
use super::map::{self, Map};
use super::protocol::{Call, Cursor, Wish};
use super::trainer::Trainer;
use super::{assets, edits, guard, sheet};

type Answer = Result<Response, Response>;

/// What the studio remembers between requests.
#[derive(Default)]
pub(super) struct Desk {
    pub content: Content,
    pub log: Log,
    pub map: Map,
    pub trainer: Trainer,
}

impl Desk {
    /// Follows the world and the pack's files.
    pub fn update(&mut self, now: Instant, host: &mut Host<'_>) {
        host.update(&mut self.log);
        self.content.poll(now, host, &mut self.log);
    }

    /// From the bytes of a whole request to those of its response.
    pub fn respond(&mut self, host: &mut Host<'_>, bytes: &[u8]) -> Vec<u8> {
        host.update(&mut self.log);
        let response = match Request::parse(bytes) {
            Ok(Some(request)) => self.answer(host, &request),
            Ok(None) => Response::bad("the request is cut short"),
            Err(refusal) => refusal,
        };
        response.into_bytes()
    }

    pub fn answer(&mut self, host: &mut Host<'_>, request: &Request<'_>) -> Response {
        self.route(host, request).unwrap_or_else(|refusal| refusal)
    }

    fn route(&mut self, host: &mut Host<'_>, request: &Request<'_>) -> Answer {
        guard::admit(request)?;
        if request.path != "/call" {
            return assets::get(request);
        }
        guard::admit_call(request)?;
        let call = serde_json::from_slice(request.body)
            .map_err(|error| Response::bad(format!("the call is malformed: {error}")))?;
        self.call(host, call)
    }

    fn call(&mut self, host: &mut Host<'_>, call: Call) -> Answer {
        let selected = self.log.unit();
        match call {
            Call::State { names, log } => {
                return Ok(Response::json(&self.state(host, &names, log)));
            }
            Call::Map(window) => {
                let frame = host.read(|names| self.map.frame(names, &window, selected));
                return Ok(Response::ok("application/octet-stream", frame));
            }
            Call::Pick { at, within, plane } => {
                let unit = host.read(|names| map::pick(names.view, at, within, plane));
                self.select(host, unit)?;
            }
            Call::Next { backwards, team, template } => {
                let unit = host.read(|names| {
                    let is_meant = |unit: &EntityView<'_>| {
                        team.is_none_or(|team| unit.team().to_bits() == team)
                            && template.as_ref().is_none_or(|it| it == names.of(unit.template()))
                    };
                    map::next(names.view.iter().filter(is_meant), selected, backwards)
                });
                self.select(host, unit)?;
            }
            Call::Deselect => self.select(host, None)?,
            Call::Edit { unit, wish } => return self.edit(host, unit, &wish),
            Call::Pause { is_paused } => arena(host)?.is_paused = is_paused,
            Call::Speed { speed } if SPEEDS.contains(&speed) => arena(host)?.speed = speed,
            Call::Speed { .. } => {
                let (least, most) = SPEEDS.into_inner();
                return Err(Response::bad(format!("a speed is from {least} to {most}")));
            }
            Call::Step { frames } => {
                arena(host)?.step(frames, &mut self.log).map_err(Response::conflict)?;
            }
            Call::Seek { frame } => {
                let arena = arena(host)?;
                arena.is_paused = true;
                arena.seek(frame, &mut self.log).map_err(Response::conflict)?;
            }
            Call::Restart => {
                let arena = arena(host)?;
                arena.restart(&mut self.log).map_err(Response::conflict)?;
                self.map = Map::of(arena.battle.armies());
                self.content.restarted();
            }
            Call::Train { setup } => self.trainer.ask(host.parts().0.catalog().clone(), setup),
        }
        Ok(Response::json(&Value::Null))
    }

    fn state(&mut self, host: &Host<'_>, known_names: &str, cursor: Cursor) -> Value {
        let battle = match host {
            Host::Arena(arena) => Some(arena.report()),
            Host::Game { .. } => None,
        };
        host.read(|names| {
            let unit = self.log.unit().and_then(|id| names.view.find(id));
            json!({
                "time": (names.view.now() - host.start()).seconds(),
                "allows_edits": host.allows_edits(),
                "battle": battle,
                "content": self.content.report(),
                "names": names.menus_unless(known_names),
                "has_selection": self.log.unit().is_some(),
                "unit": unit.map(|unit| sheet::of(names, &mut self.map, unit)),
                "log": self.log.since(cursor, host.start()),
                "training": self.trainer.report(),
            })
        })
    }

    fn select(&mut self, host: &mut Host<'_>, unit: Option<StableId>) -> Result<(), Response> {
        if unit == self.log.unit() {
            return Ok(());
        }
        self.log.follow(unit);
        host.update(&mut self.log);
        match host {
            // Fighting the last moments again gives the unit a log from before it was selected.
            Host::Arena(arena) if unit.is_some() => {
                arena.seek(arena.battle.frames(), &mut self.log).map_err(Response::conflict)
            }
            _ => Ok(()),
        }
    }

    fn edit(&mut self, host: &mut Host<'_>, unit: StableId, wish: &Wish) -> Answer {
        if !host.allows_edits() {
            return Err(Response::error(Status::Forbidden, "this game's world is read-only"));
        }
        let planned = host.read(|names| {
            edits::plan(names, names.view.find(unit).ok_or("that unit has left the world")?, wish)
        });
        let (change, done) = planned.map_err(Response::conflict)?;
        match host.change(change, &mut self.log) {
            Ok(()) => Ok(Response::json(&done.into())),
            Err(refusal) => Err(Response::conflict(host.parts().0.catalog().describe(&refusal))),
        }
    }
}

fn arena<'h>(host: &'h mut Host<'_>) -> Result<&'h mut Arena, Response> {
    match host {
        Host::Arena(arena) => Ok(arena),
        Host::Game { .. } => Err(Response::error(Status::Forbidden, "a game keeps its own time")),
    }
}
