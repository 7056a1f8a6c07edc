//! The bytes of values. Most are those of a saved record.

pub mod entry;
pub mod packet;
pub mod stream;

use abilium_core::{Catalog, Id, StableId};
use abilium_persistence::envelope::DecodeError;
use abilium_persistence::snapshot::{FORMAT, Versioned};

pub type Decoded<T = ()> = Result<T, DecodeError>;

#[inline(always)]
pub fn put(out: &mut Vec<u8>, value: impl Versioned) {
    value.write(out, FORMAT);
}

#[inline(always)]
pub fn take<T: Versioned>(bytes: &mut &[u8]) -> Decoded<T> {
    T::read(bytes, FORMAT)
}

pub fn expect(holds: bool) -> Decoded {
    found(holds.then_some(()))
}

pub fn found<T>(value: Option<T>) -> Decoded<T> {
    value.ok_or(DecodeError::Malformed)
}

/// Reads a value that must use up the bytes.
pub fn whole<'b, T>(
    mut bytes: &'b [u8],
    read: impl FnOnce(&mut &'b [u8]) -> Decoded<T>,
) -> Decoded<T> {
    let value = read(&mut bytes)?;
    expect(bytes.is_empty()).map(|()| value)
}

pub fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put(out, bytes.len());
    out.extend_from_slice(bytes);
}

pub fn take_bytes<'b>(bytes: &mut &'b [u8]) -> Decoded<&'b [u8]> {
    let len: usize = take(bytes)?;
    found(bytes.split_off(..len))
}

/// One of a list, by its position.
pub fn take_among<T: Copy>(bytes: &mut &[u8], all: &[T]) -> Decoded<T> {
    found(all.get(take::<usize>(bytes)?).copied())
}

#[inline]
pub fn put_id(out: &mut Vec<u8>, id: Option<impl Id>) {
    put(out, id.map_or(0, |it| it.index() + 1));
}

pub fn take_optional_id<I: Id>(bytes: &mut &[u8], catalog: &Catalog) -> Decoded<Option<I>> {
    let number: usize = take(bytes)?;
    expect(number <= catalog.names_of::<I>().len())?;
    Ok(number.checked_sub(1).map(|index| catalog.id(index as u16)))
}

pub fn take_id<I: Id>(bytes: &mut &[u8], catalog: &Catalog) -> Decoded<I> {
    found(take_optional_id(bytes, catalog)?)
}

/// Nobody, and the low ids of both ranges, are small numbers.
#[inline]
pub fn put_party(out: &mut Vec<u8>, id: StableId) {
    put(out, id.to_bits().wrapping_add(1).rotate_left(1));
}

pub fn take_party(bytes: &mut &[u8]) -> Decoded<StableId> {
    take(bytes).map(|it: u64| StableId::from_bits(it.rotate_right(1).wrapping_sub(1)))
}

/// By the code in a rounded number's lowest three bits. The code after these says that it follows whole.
const SCALES: [f64; 7] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6];
const EXACT: u64 = SCALES.len() as u64;

/// Rounds to three significant digits, or to a whole number if that is finer. Up to 1,023 it takes two bytes.
#[inline]
pub fn put_rounded(out: &mut Vec<u8>, value: f64) {
    let size = value.abs();
    match SCALES.iter().position(|scale| size * scale >= 100.0 || size == 0.0) {
        Some(code) if size < 1e15 => {
            let digits = (size * SCALES[code] + 0.5) as u64;
            put(out, digits << 4 | u64::from(value < 0.0) << 3 | code as u64);
        }
        _ => put_exact(out, value),
    }
}

pub fn put_exact(out: &mut Vec<u8>, value: f64) {
    put(out, (EXACT, value));
}

/// Reads either form.
pub fn take_number(bytes: &mut &[u8]) -> Decoded<f64> {
    let word: u64 = take(bytes)?;
    let Some(scale) = SCALES.get(word as usize & 7) else {
        return found(Some(take(bytes)?).filter(|it: &f64| it.is_finite()));
    };
    let size = (word >> 4) as f64 / scale;
    Ok(if word & 8 == 0 { size } else { -size })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(value: f64) -> (f64, usize) {
        let mut bytes = Vec::new();
        put_rounded(&mut bytes, value);
        (whole(&bytes, take_number).unwrap(), bytes.len())
    }

    #[test]
    fn a_rounded_number_has_three_digits_or_is_whole() {
        let cases = [
            (0.0, 0.0, 1),
            (0.2, 0.2, 2),
            (-7.777, -7.78, 2),
            (9.95, 9.95, 2),
            (99.7, 99.7, 2),
            (99.96, 100.0, 2),
            (149.4, 149.0, 2),
            (1023.0, 1023.0, 2),
            (123_456.7, 123_457.0, 3),
            (1e-9, 1e-9, 9),
            (1e300, 1e300, 9),
        ];
        for (value, rounded, bytes) in cases {
            assert_eq!(sent(value), (rounded, bytes), "{value}");
        }
    }

    #[test]
    fn every_kind_of_party_comes_back() {
        let placed = [0, 5, i64::MAX as u64].map(|it| StableId::placed(it).unwrap());
        for id in placed.into_iter().chain([
            StableId::NOBODY,
            StableId::drawn(0),
            StableId::drawn(99_999),
        ]) {
            let mut bytes = Vec::new();
            put_party(&mut bytes, id);
            assert_eq!(whole(&bytes, take_party), Ok(id));
        }
    }
}
