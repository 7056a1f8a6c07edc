/// Lets each type become a variant of an enum.
#[macro_export]
macro_rules! conversions {
    (into $enum:ty: $($type:ty => $variant:ident,)*) => {$(
        impl From<$type> for $enum {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
