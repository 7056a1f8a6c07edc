//! An entity's state as fields: how a server writes them, and how a client makes an entity of them.
//!
//! Its owner gets the record that a save would hold, so a new field reaches it by itself. Anyone else
//! gets what shows from outside.

mod conceal;
pub mod image;
pub mod outward;
pub mod own;

use std::collections::BTreeMap;

use abilium_core::{Catalog, Position, StableId, Team, TemplateId, Time};
use abilium_storage::field::{LAST_INSTANCE, SERIAL};
use abilium_storage::{Flags, Row, RowMut, Writer};
use smallvec::SmallVec;

use crate::wire::{
    Decoded, expect, found, put, put_id, put_party, take, take_id, take_party, whole,
};

/// These follow health in every image.
pub const STATUS: usize = 1;
pub const POSITION: usize = 2;

/// The fields of one entity, as a client has them.
#[derive(Default)]
pub struct Fields(BTreeMap<usize, SmallVec<[u8; 16]>>);

impl Fields {
    pub fn set(&mut self, position: usize, bytes: &[u8]) {
        if bytes.is_empty() {
            self.0.remove(&position)
        } else {
            self.0.insert(position, bytes.into())
        };
    }

    /// `None` if the field is empty.
    pub fn read<T>(
        &self,
        position: usize,
        read: impl FnOnce(&mut &[u8]) -> Decoded<T>,
    ) -> Decoded<Option<T>> {
        self.0.get(&position).map(|bytes| whole(bytes, read)).transpose()
    }

    /// Each field that is not empty among these.
    fn read_each<T>(
        &self,
        positions: impl std::ops::RangeBounds<usize>,
        mut read: impl FnMut(usize, &mut &[u8]) -> Decoded<T>,
    ) -> Decoded<Vec<T>> {
        self.0
            .range(positions)
            .map(|(position, bytes)| whole(bytes, |it| read(*position, it)))
            .collect()
    }
}

/// What everyone is told of what an entity is.
pub struct Status {
    pub template: TemplateId,
    pub team: Team,
    is_dead: bool,
    /// For a summon, its owner and when it ends.
    bond: Option<(StableId, Time)>,
}

impl Status {
    #[inline]
    fn put(out: &mut Vec<u8>, catalog: &Catalog, row: Row<'_>) {
        put_id(out, Some(catalog.id::<TemplateId>(row.header().template)));
        put(out, (row.team().to_bits(), row.is(Flags::DEAD)));
        if let Some(bond) = row.bond() {
            put_party(out, bond.owner);
            put(out, bond.ends);
        }
    }

    pub fn of(fields: &Fields, catalog: &Catalog) -> Decoded<Self> {
        found(fields.read(STATUS, |bytes| {
            let (template, (team, is_dead)) = (take_id(bytes, catalog)?, take(bytes)?);
            let bond =
                if bytes.is_empty() { None } else { Some((take_party(bytes)?, take(bytes)?)) };
            Ok(Self { template, team: Team::from_bits(team), is_dead, bond })
        })?)
    }
}

/// As a whole number of steps of `precision`, if positions are sent.
#[inline]
pub fn put_position(
    out: &mut Vec<u8>,
    position: impl FnOnce() -> Position,
    precision: Option<f64>,
) {
    let Some(precision) = precision else { return };
    for coordinate in position().to_array() {
        let steps = (f64::from(coordinate) / precision).round() as i64;
        put(out, (steps << 1 ^ steps >> 63) as u64);
    }
}

pub fn take_position(bytes: &mut &[u8], precision: f64) -> Decoded<Position> {
    let mut coordinate = || {
        take(bytes).map(|it: u64| {
            (((it >> 1) as i64 ^ -((it & 1) as i64)) as f64 * precision)
                .clamp(f32::MIN.into(), f32::MAX.into()) as f32
        })
    };
    Ok(Position::new(coordinate()?, coordinate()?, coordinate()?))
}

/// Gives the instances the serials that the server has for them, oldest first. `last` is the highest
/// that the client has been told of, which a predicted instance follows.
fn renumber<'s>(
    write: &mut Writer<'s>,
    row: RowMut<'s>,
    serials: &[u32],
    last: &mut u32,
) -> Decoded {
    expect(row.slots().len() == serials.len() && serials.is_sorted_by(|a, b| a < b))?;
    row.slots().zip(serials).for_each(|(slot, serial)| write.set(row, SERIAL.at(slot), *serial));
    *last = serials.last().map_or(*last, |newest| *newest.max(last));
    if row.carries(abilium_storage::FragmentSet::EFFECTS) {
        write.set(row, LAST_INSTANCE, *last);
    }
    Ok(())
}
