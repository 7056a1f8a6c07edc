//! A `bool` that C has written.

/// The header calls this `bool`. Bindings and `memset` can leave any byte in one, and in Rust's own
/// `bool` all but 0 and 1 are undefined behaviour. So every `bool` that comes in is one of these.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Flag(u8);

impl Flag {
    pub(crate) fn is_set(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Flag {
    fn from(is_set: bool) -> Self {
        Self(is_set.into())
    }
}
