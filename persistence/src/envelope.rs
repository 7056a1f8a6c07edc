//! The frame around saved bytes. All of it is checked before anything is decoded.
//!
//! It is a magic number (4 bytes), a version (4), the body's length (8), a checksum (8) and the
//! body. Numbers are little-endian.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Bytes before the body.
pub const HEADER_BYTES: usize = 24;
const CHECKSUM_AT: usize = 16;

/// Why saved bytes could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// They do not start with this kind of save's magic number.
    #[error("the data is not this kind of save")]
    WrongMagic,
    /// They end early.
    #[error("the save is cut short")]
    Truncated,
    /// They claim a length that no save of this kind has.
    #[error("the save is larger than the limit")]
    Oversized,
    /// Something follows the end.
    #[error("there are bytes after the end of the save")]
    TrailingBytes,
    /// The checksum does not match.
    #[error("the save is corrupt: its checksum does not match")]
    Corrupt,
    /// A later release wrote them, in this format.
    #[error("the save has format {0}, which needs a later release")]
    TooNew(u32),
    /// They are in this format, which is older than any that can be read.
    #[error("the save has format {0}, which is too old to read")]
    TooOld(u32),
    /// The checksum matches, but the body is not laid out as its format says.
    #[error("the save's body does not follow its format")]
    Malformed,
}

/// One kind of saved data.
#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    pub magic: [u8; 4],
    /// The first and the last version that can be read.
    pub oldest: u32,
    pub newest: u32,
    /// The longest body that is accepted.
    pub most_bytes: u64,
}

impl Envelope {
    /// Appends a header, and the body that `write_body` appends.
    pub fn seal(&self, version: u32, out: &mut Vec<u8>, write_body: impl FnOnce(&mut Vec<u8>)) {
        let start = out.len();
        out.resize(start + HEADER_BYTES, 0);
        write_body(out);
        let (header, body) = out[start..].split_at_mut(HEADER_BYTES);
        header[..4].copy_from_slice(&self.magic);
        header[4..8].copy_from_slice(&version.to_le_bytes());
        header[8..CHECKSUM_AT].copy_from_slice(&(body.len() as u64).to_le_bytes());
        let checksum = checksum(header, body);
        header[CHECKSUM_AT..].copy_from_slice(&checksum.to_le_bytes());
    }

    /// As [`open`](Self::open), for the frame at the front of `bytes`. It leaves the rest.
    pub fn take<'a>(&self, bytes: &mut &'a [u8]) -> Result<(u32, &'a [u8]), DecodeError> {
        let length = bytes.get(8..CHECKSUM_AT).map_or(0, number);
        let end = length.saturating_add(HEADER_BYTES as u64).min(bytes.len() as u64);
        let frame;
        (frame, *bytes) = bytes.split_at(end as usize);
        self.open(frame)
    }

    /// The version that a frame of this kind claims, unchecked, and what follows its header.
    pub fn peek<'a>(&self, bytes: &'a [u8]) -> Option<(u32, &'a [u8])> {
        let (header, rest) = bytes.split_at_checked(HEADER_BYTES)?;
        header.starts_with(&self.magic).then(|| (number(&header[4..8]) as u32, rest))
    }

    /// One value in a frame. `size` is roughly what it takes.
    pub fn encode(&self, version: u32, value: &impl Serialize, size: usize) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(HEADER_BYTES + size);
        self.seal(version, &mut bytes, |out| put(out, value));
        bytes
    }

    /// The one value in a frame, and the version.
    pub fn decode<'a, T: Deserialize<'a>>(&self, bytes: &'a [u8]) -> Result<(T, u32), DecodeError> {
        let (version, mut body) = self.open(bytes)?;
        let value = take(&mut body)?;
        expect_end(body).map(|()| (value, version))
    }

    /// Checks the whole frame, and returns the version and the body.
    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<(u32, &'a [u8]), DecodeError> {
        if bytes.iter().zip(self.magic).any(|(found, expected)| *found != expected) {
            return Err(DecodeError::WrongMagic);
        }
        let (header, body) = bytes.split_at_checked(HEADER_BYTES).ok_or(DecodeError::Truncated)?;
        let (version, length) = (number(&header[4..8]) as u32, number(&header[8..CHECKSUM_AT]));
        // The checksum comes before the version, so that a damaged version reads as damage.
        Err(match length {
            _ if length > self.most_bytes => DecodeError::Oversized,
            _ if length > body.len() as u64 => DecodeError::Truncated,
            _ if length < body.len() as u64 => DecodeError::TrailingBytes,
            _ if checksum(header, body) != number(&header[CHECKSUM_AT..]) => DecodeError::Corrupt,
            _ if version > self.newest => DecodeError::TooNew(version),
            _ if version < self.oldest => DecodeError::TooOld(version),
            _ => return Ok((version, body)),
        })
    }
}

fn number(little_endian: &[u8]) -> u64 {
    little_endian.iter().rfold(0, |number, byte| number << 8 | u64::from(*byte))
}

fn checksum(header: &[u8], body: &[u8]) -> u64 {
    xxh3_64_with_seed(body, xxh3_64(&header[..CHECKSUM_AT]))
}

/// Appends a value in postcard's encoding.
#[inline]
pub fn put(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    postcard::serialize_with_flavor(value, Append(out)).expect("saved types always encode");
}

/// Decodes a value from the front of `body`, and leaves the rest.
#[inline]
pub fn take<'a, T: Deserialize<'a>>(body: &mut &'a [u8]) -> Result<T, DecodeError> {
    let (value, rest) = postcard::take_from_bytes(body).map_err(|_| DecodeError::Malformed)?;
    *body = rest;
    Ok(value)
}

/// Refuses a body that has bytes left over.
pub fn expect_end(body: &[u8]) -> Result<(), DecodeError> {
    expect(body.is_empty())
}

/// Refuses a body of which something does not hold.
pub fn expect(holds: bool) -> Result<(), DecodeError> {
    if holds { Ok(()) } else { Err(DecodeError::Malformed) }
}

struct Append<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Append<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        // Most varints are one byte, and a call to `memcpy` would cost more than all the rest.
        match *bytes {
            [byte] => self.0.push(byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}
