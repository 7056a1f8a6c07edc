//! Which sizes a caller may give for a struct that grows.

use crate::failure::{Failure, Fallible};

/// A struct whose size the caller gives. Each has a row in `first_sizes.rs`.
pub(crate) trait Grows: Copy {
    /// Its size in the first release that had it.
    const FIRST_SIZE: usize;
}

/// No header had less than the first size. Twice today's is likelier the size of a whole array than
/// of a later release's struct, and as a stride it would write far past that array. The same goes for
/// a multiple of the first size, which is an older program's array.
pub(crate) fn check_size<T: Grows>(size: usize, name: &str) -> Fallible {
    let is_older_array = size > size_of::<T>() && size.is_multiple_of(T::FIRST_SIZE);
    if (T::FIRST_SIZE..2 * size_of::<T>()).contains(&size)
        && size.is_multiple_of(WORD)
        && !is_older_array
    {
        return Ok(());
    }
    Err(Failure::invalid(format!(
        "the size of `{name}` is {size}; it must be the sizeof of one struct, here {}",
        size_of::<T>()
    )))
}

/// Each of these structs is aligned to at least this.
pub(crate) const WORD: usize = align_of::<usize>();

#[test]
fn an_array_of_a_struct_that_has_since_grown_is_not_taken_for_one() {
    use crate::inspect::AbiliumGrant as Grown;
    let is_taken = |size| check_size::<Grown>(size, "out").is_ok();
    assert!(
        [Grown::FIRST_SIZE, size_of::<Grown>(), size_of::<Grown>() + WORD]
            .into_iter()
            .all(is_taken)
    );
    assert!(!is_taken(2 * Grown::FIRST_SIZE) && !is_taken(2 * size_of::<Grown>()));
}
