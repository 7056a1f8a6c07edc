//! What an ability's effects can come to.

use abilium::{Estimate, Id, Quantity, Subject, TooltipLine};

use crate::abilities::AbiliumActivation;
use crate::engine::read;
use crate::pointers::{Out, OutList, definition};
use crate::refusal::{ABILIUM_SUBJECT_SOURCE, ABILIUM_SUBJECT_TARGET, AbiliumSubject};
use crate::status::AbiliumStatus;
use crate::types::*;

/// What a line of a tooltip measures: one of `ABILIUM_QUANTITY_*`.
pub type AbiliumQuantity = u32;
/// Damage, or one part of it. `about` is its damage type, or 0.
pub const ABILIUM_QUANTITY_DAMAGE: AbiliumQuantity = 1;
/// A `heal`.
pub const ABILIUM_QUANTITY_HEALING: AbiliumQuantity = 2;
/// The pool of an `absorb`.
pub const ABILIUM_QUANTITY_SHIELD: AbiliumQuantity = 3;
/// Seconds that a persistent effect lasts, or ticks of its clock. An endless one has no such line.
pub const ABILIUM_QUANTITY_DURATION: AbiliumQuantity = 4;
/// A modifier's `add` to the attribute `about`.
pub const ABILIUM_QUANTITY_ADD: AbiliumQuantity = 5;
/// A modifier's `percent` of the attribute `about`.
pub const ABILIUM_QUANTITY_PERCENT: AbiliumQuantity = 6;
/// A modifier's `multiply` of the attribute `about`.
pub const ABILIUM_QUANTITY_MULTIPLY: AbiliumQuantity = 7;
/// A modifier's `set` of the attribute `about`.
pub const ABILIUM_QUANTITY_SET: AbiliumQuantity = 8;

/// A number that may depend on a draw. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumEstimate {
    /// No draw gives less.
    pub least: f64,
    /// What it is if each `random` gives the middle of its range.
    pub usual: f64,
    /// No draw gives more.
    pub greatest: f64,
}

/// The totals of an ability's effects.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumTooltip {
    /// All the damage that one target takes, pulses included.
    pub damage: AbiliumEstimate,
    /// All the healing that it gives, to the source and to one target.
    pub healing: AbiliumEstimate,
}

/// One number of one effect.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumTooltipLine {
    /// The effect. For a pulse, this is the persistent one.
    pub effect: AbiliumId,
    /// Who receives it.
    pub recipient: AbiliumSubject,
    /// What the number is.
    pub quantity: AbiliumQuantity,
    /// The damage type or the attribute, or 0.
    pub about: AbiliumId,
    /// What it comes to each time.
    pub amount: AbiliumEstimate,
    /// How often one recipient gets it. It is infinite for the pulses of an endless effect.
    pub times: AbiliumEstimate,
}

impl From<Estimate> for AbiliumEstimate {
    fn from(Estimate { least, usual, greatest, .. }: Estimate) -> Self {
        Self { least, usual, greatest }
    }
}

impl From<&TooltipLine> for AbiliumTooltipLine {
    fn from(line: &TooltipLine) -> Self {
        let (quantity, about) = match line.quantity {
            Quantity::Damage(damage_type) => (ABILIUM_QUANTITY_DAMAGE, id_bits(damage_type)),
            Quantity::Healing => (ABILIUM_QUANTITY_HEALING, 0),
            Quantity::Shield => (ABILIUM_QUANTITY_SHIELD, 0),
            Quantity::Duration => (ABILIUM_QUANTITY_DURATION, 0),
            Quantity::Add(attribute) => (ABILIUM_QUANTITY_ADD, attribute.to_bits()),
            Quantity::Percent(attribute) => (ABILIUM_QUANTITY_PERCENT, attribute.to_bits()),
            Quantity::Multiply(attribute) => (ABILIUM_QUANTITY_MULTIPLY, attribute.to_bits()),
            Quantity::Set(attribute) => (ABILIUM_QUANTITY_SET, attribute.to_bits()),
            _ => (0, 0),
        };
        let is_own = line.recipient == Subject::Source;
        Self {
            effect: line.effect.to_bits(),
            recipient: if is_own { ABILIUM_SUBJECT_SOURCE } else { ABILIUM_SUBJECT_TARGET },
            quantity,
            about,
            amount: line.amount.into(),
            times: line.times.into(),
        }
    }
}

/// The least, usual and greatest damage and healing of an ability. No gate is asked, and nothing is
/// drawn. With a target, damage is after `taken`, and without one before. This allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_tooltip(
    view: AbiliumView,
    source: AbiliumEntity,
    activation: *const AbiliumActivation,
    out: *mut AbiliumTooltip,
    size: usize,
) -> AbiliumStatus {
    read(view, |view| {
        let out = Out::sized(out, size, "out")?;
        let tooltip =
            view.tooltip(entity_of(source), definition(activation, "activation")?.decode()?)?;
        out.give(AbiliumTooltip {
            damage: tooltip.damage().into(),
            healing: tooltip.healing().into(),
        })
    })
}

/// Each number behind `abilium_tooltip`: the source's effects and then the target's, each followed by
/// what it leads to. There are at most 256. This allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_tooltip_lines(
    view: AbiliumView,
    source: AbiliumEntity,
    activation: *const AbiliumActivation,
    out: *mut AbiliumTooltipLine,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::sized(out, size, capacity, count);
    read(view, |view| {
        let out = out?;
        let tooltip =
            view.tooltip(entity_of(source), definition(activation, "activation")?.decode()?)?;
        out.give(tooltip.lines().iter().map(Into::into))
    })
}
