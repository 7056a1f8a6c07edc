//! What a button shows: whether it is usable, and what it costs, takes and reaches.

use abilium::Id;

use crate::abilities::AbiliumActivation;
use crate::engine::read;
use crate::pointers::{Out, OutList, definition};
use crate::status::AbiliumStatus;
use crate::types::*;

/// What an ability takes and reaches for one source now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumTerms {
    /// Its cast time, or the `min` of its hold, or 0.
    pub cast: AbiliumTime,
    /// The cooldown that it would start, or 0.
    pub cooldown: AbiliumTime,
    /// How long it would hold up its group, or 0.
    pub group_cooldown: AbiliumTime,
    /// The greatest distance to the target, or infinity.
    pub range: f64,
    /// The radius of its area, or NaN.
    pub area_radius: f64,
    /// The most recipients of its area, or 0.
    pub max_targets: u32,
}

/// One cost of an ability.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumCost {
    /// The attribute that it is paid from.
    pub attribute: AbiliumId,
    /// The amount. A negative one is a gain.
    pub amount: f64,
}

/// Whether an ability's button is usable: `ABILIUM_OK`, or the first gate that fails among those that
/// need no target.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_can_use(
    view: AbiliumView,
    source: AbiliumEntity,
    activation: *const AbiliumActivation,
) -> AbiliumStatus {
    read(view, |view| {
        Ok(view.can_use(entity_of(source), definition(activation, "activation")?.decode()?)?)
    })
}

/// What an ability's times, range and area come to now. No gate is asked, and each `random` gives
/// the middle of its range. With no target, formulas read one that has default attributes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_terms(
    view: AbiliumView,
    source: AbiliumEntity,
    activation: *const AbiliumActivation,
    out: *mut AbiliumTerms,
    size: usize,
) -> AbiliumStatus {
    read(view, |view| {
        let out = Out::sized(out, size, "out")?;
        let terms =
            view.terms(entity_of(source), definition(activation, "activation")?.decode()?)?;
        out.give(AbiliumTerms {
            cast: terms.cast().ticks(),
            cooldown: terms.cooldown().ticks(),
            group_cooldown: terms.group_cooldown().ticks(),
            range: terms.range().unwrap_or(f64::INFINITY),
            area_radius: terms.area_radius().unwrap_or(f64::NAN),
            max_targets: terms.max_targets().unwrap_or(0) as u32,
        })
    })
}

/// An ability's costs in authored order, worked out as `abilium_terms` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_costs(
    view: AbiliumView,
    source: AbiliumEntity,
    activation: *const AbiliumActivation,
    out: *mut AbiliumCost,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::sized(out, size, capacity, count);
    read(view, |view| {
        let out = out?;
        let terms =
            view.terms(entity_of(source), definition(activation, "activation")?.decode()?)?;
        out.give(
            terms
                .costs()
                .iter()
                .map(|&(attribute, amount)| AbiliumCost { attribute: attribute.to_bits(), amount }),
        )
    })
}
