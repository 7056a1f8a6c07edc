//! What a script can do to a unit. Each takes `this`, so that nothing is bound while handlers run.

use abilium::{Application, Damage, Signal};
use godot::prelude::*;

use super::{AbiliumUnit, body};
use crate::arguments::{Optional, Parameters, required_point};
use crate::refusal::AbiliumRefusal;

#[godot_api(secondary)]
impl AbiliumUnit {
    /// Uses an ability, or begins its cast. The `target` is a unit, a `Vector2` or `Vector3`, or an array of the nodes that were hit. An array with no unit in it is a miss.
    #[func(gd_self)]
    fn activate(
        this: Gd<Self>,
        ability: StringName,
        #[opt(default = Optional::none())] target: Optional,
        #[opt(default = Parameters::none())] parameters: Parameters,
    ) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| {
            let activation = session.activation(entity, &ability, &target, &parameters)?;
            Ok(session.edit().activate(entity, activation)?)
        })
    }

    /// Lets go of an ability that has `hold`. A `target` replaces the aim.
    #[func(gd_self)]
    fn release(
        this: Gd<Self>,
        ability: StringName,
        #[opt(default = Optional::none())] target: Optional,
        #[opt(default = Parameters::none())] parameters: Parameters,
    ) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| {
            let activation = session.activation(entity, &ability, &target, &parameters)?;
            Ok(session.edit().release(entity, activation)?)
        })
    }

    /// Stops its cast or channel at its own wish.
    #[func(gd_self)]
    fn cancel(this: Gd<Self>) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| Ok(session.edit().cancel(entity)?))
    }

    /// Stops its cast or channel against its wish.
    #[func(gd_self)]
    fn interrupt(this: Gd<Self>) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| Ok(session.edit().interrupt(entity)?))
    }

    /// Gives it an ability.
    #[func(gd_self)]
    fn grant(this: Gd<Self>, ability: StringName) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| {
            let ability = session.catalog().ability(&ability.to_string())?;
            Ok(session.edit().grant(entity, ability)?)
        })
    }

    /// Takes an ability away.
    #[func(gd_self)]
    fn revoke(this: Gd<Self>, ability: StringName) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| {
            let ability = session.catalog().ability(&ability.to_string())?;
            Ok(session.edit().revoke(entity, ability)?)
        })
    }

    /// Applies an effect to it. Without a `source` unit, it is its own source.
    #[func(gd_self)]
    fn apply(
        this: Gd<Self>,
        effect: StringName,
        #[opt(default = Optional::none())] source: Optional,
        #[opt(default = Parameters::none())] parameters: Parameters,
    ) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| {
            session.follow(entity);
            let plain = Application::of(session.catalog().effect(&effect.to_string())?);
            let given = session.optional_party(&source)?.into_iter().fold(plain, Application::by);
            let application = parameters.add_to(given, Application::with, session.catalog())?;
            Ok(session.edit().apply(entity, application)?)
        })
    }

    /// Removes every instance of an effect.
    #[func(gd_self)]
    fn remove_effect(this: Gd<Self>, effect: StringName) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| {
            let effect = session.catalog().effect(&effect.to_string())?;
            Ok(session.edit().remove_effect(entity, effect)?)
        })
    }

    /// Deals it damage that has no effect behind it, such as from a fall.
    #[func(gd_self)]
    fn damage(
        this: Gd<Self>,
        amount: f64,
        #[opt(default = Optional::none())] source: Optional,
        #[opt(default = "")] damage_type: StringName,
    ) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| {
            let source = session.optional_party(&source)?;
            let mut damage = source.into_iter().fold(Damage::of(amount), Damage::by);
            if !damage_type.is_empty() {
                damage = damage.typed(session.catalog().damage_type(&damage_type.to_string())?);
            }
            Ok(session.edit().damage(entity, damage)?)
        })
    }

    /// Sets off its triggers that have `on = "signal"` and match the tag, as for a dodge.
    #[func(gd_self)]
    fn trigger(
        this: Gd<Self>,
        tag: StringName,
        #[opt(default = Optional::none())] other: Optional,
        #[opt(default = Parameters::none())] parameters: Parameters,
    ) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| {
            let plain = Signal::of(session.catalog().tag(&tag.to_string())?);
            let given = session.optional_party(&other)?.into_iter().fold(plain, Signal::by);
            let signal = parameters.add_to(given, Signal::with, session.catalog())?;
            Ok(session.edit().signal(entity, signal)?)
        })
    }

    /// Kills it, past any shield.
    #[func(gd_self)]
    fn kill(
        this: Gd<Self>,
        #[opt(default = Optional::none())] killer: Optional,
    ) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| {
            let killer = session.optional_party(&killer)?;
            Ok(session.edit().kill(entity, killer)?)
        })
    }

    /// Brings it back to life with this much health.
    #[func(gd_self)]
    fn revive(this: Gd<Self>, health: f64) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| Ok(session.edit().revive(entity, health)?))
    }

    /// Writes an attribute's base, within its bounds.
    #[func(gd_self)]
    fn set_base(this: Gd<Self>, attribute: StringName, value: f64) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| {
            let attribute = session.catalog().attribute(&attribute.to_string())?;
            Ok(session.edit().set_base(entity, attribute, value)?)
        })
    }

    /// Adds one count of a tag.
    #[func(gd_self)]
    fn add_tag(this: Gd<Self>, tag: StringName) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| {
            let tag = session.catalog().tag(&tag.to_string())?;
            Ok(session.edit().add_tag(entity, tag)?)
        })
    }

    /// Takes one count of a tag that no effect has given.
    #[func(gd_self)]
    fn remove_tag(this: Gd<Self>, tag: StringName) -> Option<Gd<AbiliumRefusal>> {
        Self::change(&this, |session, entity| {
            let tag = session.catalog().tag(&tag.to_string())?;
            Ok(session.edit().remove_tag(entity, tag)?)
        })
    }

    /// Puts it, and its 2D or 3D parent, at a `Vector2` or `Vector3`. A unit with such a parent needs no call to follow it.
    #[func(gd_self)]
    fn move_to(this: Gd<Self>, position: Variant) -> Option<Gd<AbiliumRefusal>> {
        let link = this.bind().expect_link();
        let moved = link.and_then(|(hub, entity)| {
            hub.ask(|session| {
                let position = required_point(&position)?;
                session.edit().set_position(entity, position)?;
                Ok(position)
            })
        });
        moved.map(|position| this.get_parent().map(|parent| body::place(parent, position))).err()
    }
}
