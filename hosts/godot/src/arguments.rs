//! What scripts pass: optional values, points and parameters.

use abilium::{Catalog, ParameterId, Position};
use godot::builtin::AnyDictionary;
use godot::meta::GodotImmutable;
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;

use crate::refusal::Failure;

/// The `godot` crate allows no default for a variant or a dictionary, since a callee could change it.
macro_rules! defaultable {
    ($(#[$doc:meta])* $name:ident($via:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name(pub $via);

        impl GodotConvert for $name {
            type Via = $via;

            fn godot_shape() -> GodotShape {
                <$via>::godot_shape()
            }
        }

        impl ToGodot for $name {
            type Pass = ByValue;

            fn to_godot(&self) -> $via {
                self.0.clone()
            }
        }

        impl FromGodot for $name {
            fn try_from_godot(via: $via) -> Result<Self, ConvertError> {
                Ok(Self(via))
            }
        }

        // SAFETY: The only default that is ever given is `none()`, which cannot be changed.
        unsafe impl GodotImmutable for $name {}
    };
}

defaultable! {
    /// Anything, and `null` if it is left out.
    Optional(Variant)
}

defaultable! {
    /// Numbers by name.
    Parameters(AnyDictionary)
}

impl Optional {
    pub fn none() -> Self {
        Self(Variant::nil())
    }
}

impl Parameters {
    pub fn none() -> Self {
        Self(VarDictionary::new().into_read_only().upcast_any_dictionary())
    }

    /// Gives each to an activation or the like, through its `with`.
    pub fn add_to<T>(
        &self,
        mut request: T,
        with: fn(T, ParameterId, f64) -> T,
        catalog: &Catalog,
    ) -> Result<T, Failure> {
        for (key, value) in self.0.iter_shared() {
            let name = key.try_to_relaxed::<GString>();
            let (Ok(name), Ok(number)) = (name, value.try_to_relaxed::<f64>()) else {
                return Err(Failure::argument("parameters must be numbers under names"));
            };
            request = with(request, catalog.parameter(&name.to_string())?, number);
        }
        Ok(request)
    }
}

/// A `Vector3`, or a `Vector2` in the plane `z = 0`.
pub fn point(value: &Variant) -> Option<Position> {
    match value.get_type() {
        VariantType::VECTOR2 => Some(flat(value.to())),
        VariantType::VECTOR3 => Some(value.to::<Vector3>().to_array().into()),
        _ => None,
    }
}

pub fn required_point(value: &Variant) -> Result<Position, Failure> {
    point(value).ok_or_else(|| Failure::argument("a position must be a Vector2 or a Vector3"))
}

pub fn flat(point: Vector2) -> Position {
    Position::new(point.x, point.y, 0.0)
}

pub fn vector(position: Position) -> Vector3 {
    Vector3::from_array(position.to_array())
}
