//! An order: an action as a client sends it, with stable ids in place of handles.

use abilium_abilities::Activation;
use abilium_core::{
    AbilityId, Catalog, Code, ParameterId, Position, Refusal, StableId, Subject, Time, limits,
};
use hecs::Entity;

use crate::Action;
use crate::wire::packet::take_moment;
use crate::wire::*;

/// The most orders of one client that can be on their way or waiting.
pub const MOST_WAITING: usize = 256;
/// How far a client may run ahead of what it has heard.
pub const MOST_AHEAD: Time = Time::from_millis(2000);

#[derive(Clone, Debug)]
pub struct Order {
    pub actor: StableId,
    /// When the server is to carry it out.
    pub time: Time,
    /// `None` cancels.
    pub aim: Option<Aim>,
}

#[derive(Clone, Debug)]
pub struct Aim {
    pub ability: AbilityId,
    is_release: bool,
    is_miss: bool,
    pub target: StableId,
    point: Option<Position>,
    pub listed: Option<Vec<StableId>>,
    pub parameters: Vec<(ParameterId, f64)>,
}

fn unseen() -> Refusal {
    Refusal::from(Code::InvalidTarget).of(Subject::Target)
}

impl Order {
    pub fn of(
        (actor, time): (StableId, Time),
        action: &Action,
        catalog: &Catalog,
        id_of: impl Fn(Entity) -> Option<StableId>,
    ) -> Result<Self, Refusal> {
        let (Action::Activate(it) | Action::Release(it)) = action else {
            return Ok(Self { actor, time, aim: None });
        };
        let (point, listed, is_miss, parameters) = it.details();
        if !catalog.owns(it.ability()) || !parameters.iter().all(|it| catalog.owns(it.0)) {
            return Err(Code::ForeignId.into());
        }
        if parameters.len() > limits::PARAMETERS {
            return Err(Code::ParameterCapacity.into());
        }
        let aim = Aim {
            ability: it.ability(),
            is_release: matches!(action, Action::Release(_)),
            is_miss,
            target: it.target().map_or(Some(StableId::NOBODY), &id_of).ok_or_else(unseen)?,
            point,
            listed: listed
                .map(|it| it.iter().copied().filter_map(&id_of).take(limits::RECIPIENTS).collect()),
            parameters: parameters.into(),
        };
        Ok(Self { actor, time, aim: Some(aim) })
    }

    /// Those on its list whom `find` does not know are left out.
    pub fn action(&self, find: impl Fn(StableId) -> Option<Entity>) -> Result<Action, Refusal> {
        let Some(aim) = &self.aim else { return Ok(Action::Cancel) };
        let mut it = Activation::of(aim.ability);
        if let Some(listed) = &aim.listed {
            it = if aim.is_miss {
                it.on_nobody()
            } else {
                it.on_each(listed.iter().copied().filter_map(&find))
            };
        }
        if aim.target != StableId::NOBODY {
            it = it.on(find(aim.target).ok_or_else(unseen)?);
        }
        let it = aim.point.into_iter().fold(it, Activation::at);
        let it = aim.parameters.iter().fold(it, |it, (name, value)| it.with(*name, *value));
        Ok(if aim.is_release { Action::Release(it) } else { Action::Activate(it) })
    }

    pub fn put(&self, out: &mut Vec<u8>) {
        put_party(out, self.actor);
        put(out, self.time);
        put_id(out, self.aim.as_ref().map(|it| it.ability));
        let Some(Aim { is_release, is_miss, target, point, listed, parameters, ability: _ }) =
            &self.aim
        else {
            return;
        };
        put_party(out, *target);
        put(
            out,
            (*is_release, (*is_miss, (*point, (listed.as_ref().map(Vec::len), parameters.len())))),
        );
        listed.iter().flatten().for_each(|id| put_party(out, *id));
        for (name, value) in parameters {
            put_id(out, Some(*name));
            put(out, *value);
        }
    }

    pub fn take(bytes: &mut &[u8], catalog: &Catalog) -> Decoded<Self> {
        let (actor, time) = (take_party(bytes)?, take_moment(bytes)?);
        let Some(ability) = take_optional_id(bytes, catalog)? else {
            return Ok(Self { actor, time, aim: None });
        };
        let target = take_party(bytes)?;
        let (is_release, (is_miss, point)) = take(bytes)?;
        let (listed, parameters): (Option<usize>, usize) = take(bytes)?;
        expect(listed <= Some(limits::RECIPIENTS) && parameters <= limits::PARAMETERS)?;
        let listed =
            listed.map(|count| (0..count).map(|_| take_party(bytes)).collect()).transpose()?;
        let parameters = (0..parameters)
            .map(|_| Ok((take_id(bytes, catalog)?, take(bytes)?)))
            .collect::<Decoded<_>>()?;
        Ok(Self {
            actor,
            time,
            aim: Some(Aim { ability, is_release, is_miss, target, point, listed, parameters }),
        })
    }
}
