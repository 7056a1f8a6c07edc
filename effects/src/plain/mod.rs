//! Changes so plain that they need no transaction: they cannot be refused half way, and nothing
//! follows from them.
//!
//! Each one checks everything first, and then either does exactly what the general path would, or
//! declines having changed nothing. They exist because the work is bound by cache misses: the shorter
//! the path, the more of those misses the processor overlaps. The **lean** ones, which are all
//! constants and touch only first lines, are short enough to inline into the host's loop.

mod buff;
mod hit;
mod pool;
mod pulse;
mod regen;

use abilium_core::catalog::Instant;
use abilium_core::formula::Formula;
pub use buff::PlainBuff;
pub use hit::{LeanHit, PlainHit};
pub use pool::{LeanCost, Pool};
pub(crate) use pulse::PlainPulse;
pub(crate) use regen::PlainRegen;

use crate::instant::finite_constant;
use crate::rules::is_damage_alone;

/// The damage, unless it is negative or NaN.
#[inline(always)]
fn sound(damage: f64) -> Option<f64> {
    (damage >= 0.0).then_some(damage)
}

/// The damage of an effect that does nothing else, has no type and draws nothing.
#[derive(Clone)]
enum PlainDamage {
    Constant(f64),
    Formula(Box<Formula>),
}

impl PlainDamage {
    fn of(effect: &Instant) -> Option<Self> {
        let damage = effect.damage.as_ref()?;
        let mut draws = false;
        damage.walk(&mut |part| draws |= matches!(part, Formula::Random(_)));
        (is_damage_alone(effect)
            && effect.damage_type.is_none()
            && effect.lets.is_empty()
            && !draws)
            .then(|| {
                finite_constant(damage)
                    .and_then(sound)
                    .map_or_else(|| Self::Formula(Box::new(damage.clone())), Self::Constant)
            })
    }
}
