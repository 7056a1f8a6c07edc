//! A unit's values, tags and neighbours.

use abilium::{Affects, AttributeId, EntityView, Search};
use godot::prelude::*;

use super::AbiliumUnit;
use crate::alive;
use crate::arguments::vector;
use crate::refusal::Failure;
use crate::session::Session;

#[godot_api(secondary)]
impl AbiliumUnit {
    /// Whether it is in a world. Until it joins one, other methods log an error. Once it is dismissed, they refuse or read as empty.
    #[func]
    fn is_in_world(&self) -> bool {
        self.link().is_some()
    }

    /// Whether it is dead.
    #[func]
    fn is_dead(&self) -> bool {
        self.read(|it, _| Ok(it.is_dead())).unwrap_or_default()
    }

    /// An attribute's current value, or `NAN` if the unit lacks it.
    #[func]
    fn get_value(&self, attribute: StringName) -> f64 {
        self.number(&attribute, |it, id| it.value(id))
    }

    /// An attribute's base, without the modifiers of effects.
    #[func]
    fn get_base(&self, attribute: StringName) -> f64 {
        self.number(&attribute, |it, id| it.base(id))
    }

    /// An attribute's minimum now, or `-INF`.
    #[func]
    fn get_min(&self, attribute: StringName) -> f64 {
        self.number(&attribute, |it, id| it.min(id))
    }

    /// An attribute's maximum now, or `INF`.
    #[func]
    fn get_max(&self, attribute: StringName) -> f64 {
        self.number(&attribute, |it, id| it.max(id))
    }

    /// Whether it holds this tag or one below it.
    #[func]
    fn has_tag(&self, tag: StringName) -> bool {
        self.read(|it, catalog| Ok(it.has_tag(catalog.tag(&tag.to_string())?))).unwrap_or_default()
    }

    /// An effect's stacks, summed over its instances.
    #[func]
    fn get_stacks(&self, effect: StringName) -> i64 {
        let stacks = self.read(|it, catalog| Ok(it.stacks(catalog.effect(&effect.to_string())?)));
        stacks.unwrap_or_default().into()
    }

    /// Where it stands. In 2D, `z` is 0.
    #[func]
    fn get_position(&self) -> Vector3 {
        let position = self.ask(|session, entity| {
            session.follow(entity);
            Ok(session.view().get(entity)?.position())
        });
        position.map(vector).unwrap_or_default()
    }

    /// The unit that summoned it, or `null`.
    #[func]
    fn get_summoner(&self) -> Option<Gd<AbiliumUnit>> {
        self.ask(|session, entity| Ok(session.unit_with_id(session.view().get(entity)?.owner())))
            .ok()?
    }

    /// Its living foes within `radius`, nearest first. The `limit` is at most 256.
    #[func]
    fn find_foes(&self, radius: f64, #[opt(default = 32)] limit: i64) -> Array<Gd<AbiliumUnit>> {
        self.find(Affects::Foes, radius, limit)
    }

    /// Its living allies within `radius`, nearest first, without itself. The `limit` is at most 256.
    #[func]
    fn find_allies(&self, radius: f64, #[opt(default = 32)] limit: i64) -> Array<Gd<AbiliumUnit>> {
        self.find(Affects::Allies, radius, limit)
    }
}

impl AbiliumUnit {
    fn number(
        &self,
        attribute: &StringName,
        read: fn(EntityView<'_>, AttributeId) -> Option<f64>,
    ) -> f64 {
        let number =
            self.read(|it, catalog| Ok(read(it, catalog.attribute(&attribute.to_string())?)));
        number.flatten().unwrap_or(f64::NAN)
    }

    fn find(&self, side: Affects, radius: f64, limit: i64) -> Array<Gd<AbiliumUnit>> {
        let search = |session: &mut Session, entity| {
            let limit = usize::try_from(limit)
                .map_err(|_| Failure::argument("a search's limit must be from 0 to 256"))?;
            session.follow(entity);
            let (view, mut found) = (session.view(), Vec::new());
            let search = Search::radius(view.get(entity)?.position(), radius).seen_by(entity, side);
            view.search(&search.limit(limit), &mut found)
                .map_err(|refusal| Failure::argument(format!("cannot search: {refusal}")))?;
            Ok(found.into_iter().filter_map(|it| alive(session.unit_of(it))).collect())
        };
        self.ask(search).unwrap_or_default()
    }
}
