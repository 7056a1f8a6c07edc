//! The runtime, and which node stands for each entity. Nothing here runs a script.

use std::collections::{BTreeSet, HashMap};

use abilium::hecs::{Entity, World};
use abilium::{
    Activation, Catalog, Code, Edit, EntityView, Refusal, Runtime, Spawn, StableId, Team, View,
};
use godot::builtin::AnyArray;
use godot::prelude::*;

use crate::alive;
use crate::arguments::{Optional, Parameters, point};
use crate::refusal::Failure;
use crate::unit::{AbiliumUnit, body};

/// The nodes of one entity.
#[derive(Clone, Copy)]
pub struct Member {
    pub unit: InstanceId,
    /// The root of its scene, if the world made that and so is the one to free it.
    pub scene: Option<InstanceId>,
}

pub struct Session {
    pub runtime: Runtime,
    pub world: World,
    /// The runtime keeps only a hash of a team's name.
    pub teams: BTreeSet<String>,
    members: HashMap<Entity, Member>,
    entities: HashMap<InstanceId, Entity>,
    /// The units whose parents have yet to be moved to where a save has them.
    pub misplaced: BTreeSet<InstanceId>,
}

impl Session {
    pub fn new(runtime: Runtime) -> Self {
        let (teams, members, entities, misplaced) = Default::default();
        Self { runtime, world: World::new(), teams, members, entities, misplaced }
    }

    pub fn catalog(&self) -> &Catalog {
        self.runtime.catalog()
    }

    pub fn view(&self) -> View<'_> {
        self.runtime.view(&self.world)
    }

    pub fn edit(&mut self) -> Edit<'_> {
        self.runtime.edit(&mut self.world)
    }

    pub fn member(&self, entity: Entity) -> Option<Member> {
        self.members.get(&entity).copied()
    }

    pub fn entity(&self, unit: InstanceId) -> Option<Entity> {
        self.entities.get(&unit).copied()
    }

    pub fn unit_of(&self, entity: impl Into<Option<Entity>>) -> Option<InstanceId> {
        Some(self.member(entity.into()?)?.unit)
    }

    pub fn unit_with_id(&self, id: impl Into<Option<StableId>>) -> Option<Gd<AbiliumUnit>> {
        alive(self.unit_of(self.runtime.find(&self.world, id.into()?)))
    }

    /// Every unit, in the order of the stable ids.
    pub fn units(&self) -> Vec<InstanceId> {
        self.view().iter_in_order().filter_map(|it| self.unit_of(it.entity())).collect()
    }

    pub fn bind(&mut self, entity: Entity, member: Member) {
        self.entities.insert(member.unit, entity);
        self.members.insert(entity, member);
    }

    pub fn unbind(&mut self, entity: Entity) {
        if let Some(member) = self.members.remove(&entity) {
            self.entities.remove(&member.unit);
        }
    }

    /// Removes a unit's entity. The dead stay dead. The living may be going only because their level is.
    pub fn remove(&mut self, unit: InstanceId) {
        let Some(entity) = self.entity(unit) else { return };
        self.unbind(entity);
        let Ok((id, is_dead)) = self.view().get(entity).map(|it| (it.id(), it.is_dead())) else {
            return;
        };
        if self.runtime.destroy(&mut self.world, entity).is_ok() && !is_dead {
            self.runtime.forget(&mut self.world, id);
        }
    }

    /// The empty name is no team.
    pub fn team(&mut self, name: &StringName) -> Team {
        if name.is_empty() {
            return Team::NONE;
        }
        self.teams.insert(name.to_string());
        Team::named(&name.to_string())
    }

    pub fn team_name(&self, entity: EntityView<'_>) -> StringName {
        let given = || self.teams.iter().find(|name| Team::named(name) == entity.team());
        let name = self.catalog().team_name(entity.team()).or_else(|| given().map(String::as_str));
        name.unwrap_or_default().into()
    }

    /// An empty `team` leaves the template's.
    pub fn spawn_of(&mut self, template: &StringName, team: &StringName) -> Result<Spawn, Failure> {
        let spawn = Spawn::of(self.catalog().template(&template.to_string())?);
        Ok(if team.is_empty() { spawn } else { spawn.team(self.team(team)) })
    }

    /// Moves an entity to where its node is. One whose position is not finite stays where it was.
    pub fn follow(&mut self, entity: Entity) {
        let unit = self.unit_of(entity).filter(|unit| !self.misplaced.contains(unit));
        if let Some(position) = alive(unit).and_then(|it| body::position(&it)) {
            _ = self.edit().set_position(entity, position);
        }
    }

    pub fn follow_all(&mut self) {
        let mut edit = self.runtime.edit(&mut self.world);
        for (entity, member) in &self.members {
            let unit = Some(member.unit).filter(|unit| !self.misplaced.contains(unit));
            if let Some(position) = alive(unit).and_then(|it| body::position(&it)) {
                _ = edit.set_position(*entity, position);
            }
        }
    }

    /// The entity of a unit, or of a node that has a unit as a child, moved to where its node is.
    pub fn party(&mut self, value: &Variant) -> Result<Entity, Failure> {
        if value.get_type() != VariantType::OBJECT {
            return Err(Failure::argument(format!("expected a unit, not {:?}", value.get_type())));
        }
        let entity = alive::<Node>(value.object_id_unchecked()).and_then(|node| {
            let of = |node: Gd<Node>| self.entity(node.instance_id());
            of(node.clone()).or_else(|| node.get_children().iter_shared().find_map(of))
        });
        let entity = entity.ok_or(Refusal::from(Code::InvalidTarget))?;
        self.follow(entity);
        Ok(entity)
    }

    pub fn optional_party(&mut self, value: &Optional) -> Result<Option<Entity>, Failure> {
        // A variable of a node's type that holds `null` can arrive as an object with no id.
        let is_null =
            value.0.get_type() == VariantType::OBJECT && value.0.object_id_unchecked().is_none();
        if is_null || value.0.is_nil() { Ok(None) } else { self.party(&value.0).map(Some) }
    }

    pub fn activation(
        &mut self,
        source: Entity,
        ability: &StringName,
        target: &Optional,
        parameters: &Parameters,
    ) -> Result<Activation, Failure> {
        self.follow(source);
        let plain = Activation::of(self.catalog().ability(&ability.to_string())?);
        let aimed = if let Some(point) = point(&target.0) {
            plain.at(point)
        } else if target.0.get_type() == VariantType::ARRAY {
            let mut hit = Vec::new();
            for node in target.0.to::<AnyArray>().iter_shared() {
                // What a physics query finds includes walls.
                match self.party(&node) {
                    Ok(entity) => hit.push(entity),
                    Err(Failure::Refused(_)) => {}
                    Err(mistake) => return Err(mistake),
                }
            }
            if hit.is_empty() { plain.on_nobody() } else { plain.on_each(hit) }
        } else {
            self.optional_party(target)?.into_iter().fold(plain, Activation::on)
        };
        parameters.add_to(aimed, Activation::with, self.catalog())
    }
}
