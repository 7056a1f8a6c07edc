//! Each kind of damage to the bytes has its own error.

use abilium::{AttributeSnapshot, DecodeError, Snapshot};
use abilium_persistence::envelope::HEADER_BYTES;
use abilium_persistence::snapshot::ENTITY;

use super::stage::Stage;

fn error(bytes: &[u8]) -> DecodeError {
    Snapshot::from_bytes(bytes).unwrap_err()
}

fn sealed(version: u32, body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    ENTITY.seal(version, &mut bytes, |out| out.extend_from_slice(body));
    bytes
}

#[test]
fn every_shorter_or_longer_input_is_named_as_such() {
    let mut bytes = Stage::busy().snapshot().to_bytes();
    (0..bytes.len()).for_each(|len| assert_eq!(error(&bytes[..len]), DecodeError::Truncated));
    bytes.push(0);
    assert_eq!(error(&bytes), DecodeError::TrailingBytes);
}

#[test]
fn every_flipped_bit_is_noticed() {
    let mut bytes = Stage::busy().snapshot().to_bytes();
    for (at, bit) in (0..bytes.len()).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
        bytes[at] ^= 1 << bit;
        let expected: &[DecodeError] = match at {
            0..4 => &[DecodeError::WrongMagic],
            8..11 => &[DecodeError::Truncated, DecodeError::TrailingBytes],
            11 if bit < 2 => &[DecodeError::Truncated],
            11..16 => &[DecodeError::Oversized],
            _ => &[DecodeError::Corrupt],
        };
        assert!(expected.contains(&error(&bytes)), "bit {bit} of byte {at}");
        bytes[at] ^= 1 << bit;
    }
}

#[test]
fn formats_outside_one_to_five_are_refused() {
    let body = &Stage::busy().snapshot().to_bytes()[HEADER_BYTES..];
    assert_eq!(error(&sealed(6, body)), DecodeError::TooNew(6));
    assert_eq!(error(&sealed(0, body)), DecodeError::TooOld(0));
    assert_eq!(error(&sealed(3, body)), DecodeError::Malformed, "relabelling does not convert");
}

#[test]
fn a_body_is_not_believed_about_its_size() {
    assert_eq!(error(&sealed(4, &vec![0; (64 << 20) + 1])), DecodeError::Oversized);
    let endless_table = [1, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f];
    assert_eq!(error(&sealed(4, &endless_table)), DecodeError::Malformed);
}

#[test]
fn the_two_kinds_of_snapshot_are_told_apart() {
    let stage = Stage::busy();
    let bases = stage.runtime.view(&stage.world).attribute_snapshot(stage.hero).unwrap();
    assert_eq!(error(&bases.to_bytes()), DecodeError::WrongMagic);
    let whole = stage.snapshot().to_bytes();
    assert_eq!(AttributeSnapshot::from_bytes(&whole), Err(DecodeError::WrongMagic));
}

#[test]
fn a_snapshot_goes_into_the_hosts_own_serde_format() {
    let stage = Stage::busy();
    let bases = stage.runtime.view(&stage.world).attribute_snapshot(stage.hero).unwrap();
    let save = ("slot 1".to_owned(), stage.snapshot(), bases);
    type Save = (String, Snapshot, AttributeSnapshot);

    let json = serde_json::to_string(&save).unwrap();
    assert_eq!(serde_json::from_str::<Save>(&json).unwrap(), save);
    let mut binary = Vec::new();
    abilium_persistence::envelope::put(&mut binary, &save);
    assert_eq!(abilium_persistence::envelope::take::<Save>(&mut &binary[..]).unwrap(), save);

    let damaged = serde_json::from_str::<Save>(&json.replacen(",4,0,0,0,", ",3,0,0,0,", 1));
    assert!(damaged.unwrap_err().to_string().contains("checksum"));
}
