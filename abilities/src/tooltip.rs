//! What an ability's effects can come to, as a host reads it.

use abilium_core::formula::{Binary, Estimate};
use abilium_core::{AttributeId, DamageTypeId, EffectId, Subject};

/// The numbers of an ability's effects. Given by `View::tooltip`.
#[derive(Clone, Debug, PartialEq)]
pub struct Tooltip(pub(crate) Vec<TooltipLine>);

/// One number of one effect.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TooltipLine {
    /// The effect. For a pulse, this is the persistent one.
    pub effect: EffectId,
    /// Who receives it.
    pub recipient: Subject,
    /// What the number is.
    pub quantity: Quantity,
    /// What it comes to each time.
    pub amount: Estimate,
    /// How often one recipient gets it: by `times`, by pulses, and 0 where a `when` fails. It is
    /// infinite for the pulses of an endless effect.
    pub times: Estimate,
}

/// What a [`TooltipLine`] measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quantity {
    /// Damage, or one part of it, with its type.
    Damage(Option<DamageTypeId>),
    /// A `heal`.
    Healing,
    /// The pool of an `absorb`.
    Shield,
    /// Seconds that a persistent effect lasts, or ticks of its clock. An endless one has no such line.
    Duration,
    /// A modifier's `add`.
    Add(AttributeId),
    /// A modifier's `percent`.
    Percent(AttributeId),
    /// A modifier's `multiply`.
    Multiply(AttributeId),
    /// A modifier's `set`.
    Set(AttributeId),
}

impl Tooltip {
    /// The source's effects and then the target's, each followed by what it leads to. There are at most 256.
    pub fn lines(&self) -> &[TooltipLine] {
        &self.0
    }

    /// All the damage that one target takes, pulses included.
    pub fn damage(&self) -> Estimate {
        self.total(|it| {
            it.recipient == Subject::Target && matches!(it.quantity, Quantity::Damage(_))
        })
    }

    /// All the healing that it gives, to the source and to one target.
    pub fn healing(&self) -> Estimate {
        self.total(|it| it.quantity == Quantity::Healing)
    }

    fn total(&self, counts: impl Fn(&TooltipLine) -> bool) -> Estimate {
        let each = self.0.iter().filter(|it| counts(it)).map(|it| product(it.amount, it.times));
        each.fold(Estimate::exactly(0.0), |sum, it| sum.with(Binary::Add, it))
    }
}

/// Of two that are not negative. Nothing for ever is nothing.
pub(crate) fn product(a: Estimate, b: Estimate) -> Estimate {
    let of = |a: f64, b: f64| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
    Estimate::around(of(a.usual, b.usual), [of(a.least, b.least), of(a.greatest, b.greatest)])
}
