//! A projectile's effects, which the game flies.

use std::rc::{Rc, Weak};

use abilium::{AbilityId, Landing, Payload};
use godot::prelude::*;

use crate::arguments::{Parameters, point, vector};
use crate::hub::{Hub, expect_main_thread};
use crate::refusal::{AbiliumRefusal, Answer, name_of};
use crate::unit::AbiliumUnit;

/// The effects of an ability with `deliver = "host"`, on their way.
///
/// Keep it in the projectile, and call `land` when that hits. Drop it for a miss. It outlives its source, and is not saved.
#[derive(GodotClass)]
#[class(no_init)]
pub struct AbiliumPayload {
    /// The ability that launched it.
    #[var(no_set)]
    ability: StringName,
    /// Where the source stood.
    #[var(no_set)]
    origin: Vector3,
    hub: Weak<Hub>,
    payload: Payload,
}

#[godot_api]
impl AbiliumPayload {
    /// Who launched it, or `null` if they have gone.
    #[func]
    fn get_source(&self) -> Option<Gd<AbiliumUnit>> {
        self.hub().ok()?.session.borrow().unit_with_id(self.payload.source())
    }

    /// The unit that it was aimed at, or `null`.
    #[func]
    fn get_target(&self) -> Option<Gd<AbiliumUnit>> {
        self.hub().ok()?.session.borrow().unit_with_id(self.payload.target())
    }

    /// The `Vector3` that it was aimed at, or `null`.
    #[func]
    fn get_point(&self) -> Variant {
        self.payload.point().map(|it| vector(it).to_variant()).unwrap_or_default()
    }

    /// Applies the effects to a unit, or around a point if the ability has an area. It refuses a unit that the ability's `affects` rules out, so that the projectile can fly on.
    #[func(gd_self)]
    fn land(
        this: Gd<Self>,
        target: Variant,
        #[opt(default = Parameters::none())] parameters: Parameters,
    ) -> Option<Gd<AbiliumRefusal>> {
        let (hub, payload) = (this.bind().hub(), this.bind().payload.clone());
        let land = |hub: Rc<Hub>| {
            hub.change(|session| {
                let landing = match point(&target) {
                    Some(point) => Landing::on(point),
                    None => Landing::on(session.party(&target)?).respecting_affects(),
                };
                let landing = parameters.add_to(landing, Landing::with, session.catalog())?;
                Ok(session.edit().land(&payload, landing)?)
            })
        };
        hub.and_then(land).err()
    }
}

impl AbiliumPayload {
    pub fn new(hub: &Rc<Hub>, payload: Payload) -> Gd<Self> {
        let session = hub.session.borrow();
        let ability =
            name_of::<AbilityId>(session.catalog(), session.catalog().ability_of(&payload));
        let origin = vector(payload.origin());
        Gd::from_object(Self { ability, origin, hub: Rc::downgrade(hub), payload })
    }

    fn hub(&self) -> Answer<Rc<Hub>> {
        expect_main_thread()?;
        let gone = || AbiliumRefusal::mistake("no_world", "the payload's world has been freed");
        self.hub.upgrade().ok_or_else(gone)
    }
}
