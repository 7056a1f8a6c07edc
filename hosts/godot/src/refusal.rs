//! Why a call changed nothing.

use abilium::{About, Catalog, Id, Refusal, UnknownName};
use godot::prelude::*;

pub enum Failure {
    /// An everyday answer of the rules.
    Refused(Refusal),
    /// A fault in the game's code or files, with its code and message. It is also logged.
    Mistake(&'static str, String),
}

impl Failure {
    pub fn argument(message: impl Into<String>) -> Self {
        Self::Mistake("invalid_argument", message.into())
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<UnknownName> for Failure {
    fn from(unknown: UnknownName) -> Self {
        Self::Mistake("unknown_name", unknown.to_string())
    }
}

pub type Answer<T> = Result<T, Gd<AbiliumRefusal>>;

/// A definition's name, or the empty name.
pub fn name_of<I: Id>(catalog: &Catalog, id: impl Into<Option<I>>) -> StringName {
    id.into().and_then(|id| catalog.name(id)).unwrap_or_default().into()
}

/// Why a call changed nothing.
///
/// A method that can be refused returns one of these, or `null` if it succeeded.
#[derive(GodotClass, Default)]
#[class(no_init)]
pub struct AbiliumRefusal {
    /// The reason, such as `on_cooldown`, `out_of_range` or `cannot_afford`.
    #[var(no_set)]
    code: StringName,
    /// The whole refusal in English, for logs.
    #[var(no_set)]
    message: GString,
    /// The attribute, tag, group, parameter or ability that is involved, if any.
    #[var(no_set)]
    about: StringName,
    /// The effect that was refused, if any.
    #[var(no_set)]
    effect: StringName,
    /// The value that was found, such as the mana in hand, or `NAN`.
    #[var(no_set)]
    observed: f64,
    /// The value that was needed, such as the cost, or `NAN`.
    #[var(no_set)]
    required: f64,
    /// Seconds until the cooldown or the next charge is ready, or 0.
    #[var(no_set)]
    remaining: f64,
}

#[godot_api]
impl IRefCounted for AbiliumRefusal {
    fn to_string(&self) -> GString {
        self.message.clone()
    }
}

impl AbiliumRefusal {
    pub fn of(refusal: &Refusal, catalog: &Catalog) -> Gd<Self> {
        Gd::from_object(Self {
            code: refusal.code.name().into(),
            message: catalog.describe(refusal).as_str().into(),
            about: match refusal.about {
                Some(About::Attribute(id)) => name_of(catalog, id),
                Some(About::Tag(id)) => name_of(catalog, id),
                Some(About::Group(id)) => name_of(catalog, id),
                Some(About::Parameter(id)) => name_of(catalog, id),
                Some(About::Ability(id)) => name_of(catalog, id),
                _ => StringName::default(),
            },
            effect: name_of::<abilium::EffectId>(catalog, refusal.effect),
            observed: refusal.observed.unwrap_or(f64::NAN),
            required: refusal.required.unwrap_or(f64::NAN),
            remaining: refusal.remaining.map_or(0.0, |time| time.seconds()),
        })
    }

    pub fn mistake(code: &str, message: &str) -> Gd<Self> {
        godot_error!("Abilium: {message}");
        let (code, message) = (code.into(), message.into());
        let (observed, required) = (f64::NAN, f64::NAN);
        Gd::from_object(Self { code, message, observed, required, ..Self::default() })
    }
}
