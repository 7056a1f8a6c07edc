//! All that a client is told of an entity that it owns: a record, cut into fields.

use abilium_core::{AttributeId, Time};
use abilium_effects::Transaction;
use abilium_persistence::snapshot::{Name, Namer, Record, Restorer, Serials, record};
use abilium_persistence::world::ages;
use abilium_storage::field::{EFFECT, LAST_CAST};
use abilium_storage::{FragmentSet, Row, RowMut, Window};

use super::conceal::conceal;
use super::image::{Draft, Image};
use super::{Fields, POSITION, STATUS, Status, put_position};
use crate::content::{Content, Sight};
use crate::wire::{Decoded, expect, found, put, take};

/// What has no field of its own.
const REST: usize = POSITION + 1;
const MODIFIED: usize = REST + 1;
const GROUPS: usize = MODIFIED + 1;
/// One for each attribute, then for each ability that there is room for, and then for each instance.
const ATTRIBUTES: usize = GROUPS + 1;

/// Where the fields of the grants and of the instances start.
fn lists(content: &Content, row: Row<'_>) -> [usize; 2] {
    let grants = ATTRIBUTES + content.rules.attributes.len();
    [grants, grants + content.rules.template_of(row).room.abilities]
}

/// Returns when the same timers would be running.
pub fn draft(
    (content, namer): (&Content, &mut Namer),
    (row, now): (Row<'_>, Time),
    precision: Option<f64>,
    image: &mut Image,
    draft: &mut Draft,
) -> Window {
    let (rules, mut record) = (&*content.rules, Record::default());
    let window = namer.capture(rules, row, now, &mut record);
    conceal(content, row, &mut record);
    ages::from_times_left(&mut record, now);
    let (bases, grants) =
        (std::mem::take(&mut record.attributes), std::mem::take(&mut record.grants));
    let (modified, groups) =
        (std::mem::take(&mut record.modified), std::mem::take(&mut record.groups));
    let mut instances: Vec<_> = record.instances.drain(..).map(Some).collect();

    draft.field(STATUS, |out| Status::put(out, rules, row));
    draft.field(POSITION, |out| put_position(out, || row.position(), precision));
    let last_cast = if row.carries(FragmentSet::ABILITIES) { row.get(LAST_CAST) } else { 0 };
    draft.field(REST, |out| put(out, (last_cast, record)));
    draft.field(MODIFIED, |out| put(out, modified));
    draft.field(GROUPS, |out| put(out, groups));
    // Attributes were named first, so a name is its id.
    bases
        .into_iter()
        .for_each(|(name, base)| draft.field(ATTRIBUTES + name.0 as usize, |out| put(out, base)));
    let [first_grant, first_instance] = lists(content, row);
    grants
        .into_iter()
        .zip(first_grant..)
        .for_each(|(grant, field)| draft.field(field, |out| put(out, grant)));
    let shown = row
        .slots()
        .filter(|slot| content.shows_effect(Sight::Owner, rules.id(row.get(EFFECT.at(*slot)))));
    for (at, listed) in image.list(shown.map(|slot| row.instance_id(slot))) {
        let instance = instances[at].take().expect("each is listed once");
        draft.field(first_instance + listed.place as usize, |out| {
            put(out, (listed.serial, instance))
        });
    }
    window
}

/// Replaces all of a row's state but its position, as it was at the transaction's time.
pub fn install<'s>(
    tx: &mut Transaction<'s>,
    row: RowMut<'s>,
    content: &Content,
    fields: &Fields,
    last_serial: &mut u32,
) -> Decoded {
    let ([first_grant, first_instance], names) = (lists(content, *row), content.dictionary());
    let (last_cast, mut record): (u32, Record) = found(fields.read(REST, take)?)?;
    record.modified = found(fields.read(MODIFIED, take)?)?;
    record.groups = found(fields.read(GROUPS, take)?)?;
    record.attributes = fields.read_each(ATTRIBUTES..first_grant, |field, bytes| {
        Ok((Name((field - ATTRIBUTES) as u32), take(bytes)?))
    })?;
    record.grants = fields.read_each(first_grant..first_instance, |_, bytes| take(bytes))?;
    let mut instances: Vec<(u32, record::Instance)> =
        fields.read_each(first_instance.., |_, bytes| take(bytes))?;
    instances.sort_unstable_by_key(|it| it.0);
    let serials: Vec<u32>;
    (serials, record.instances) = instances.into_iter().unzip();
    ages::to_times_left(&mut record, tx.now);

    // As a proxy it can neither die nor lose its cast for want of a secret while it is restored.
    tx.write.flag(row, abilium_storage::Flags::PROXY, true);
    *last_serial = serials.last().map_or(*last_serial, |newest| *newest.max(last_serial));
    let given = Serials { instances: &serials, last_instance: *last_serial, last_cast };
    let restorer =
        Restorer { reconciles: true, serials: Some(given), ..Restorer::of_world(&names) };
    expect(serials.is_sorted_by(|a, b| a < b) && restorer.restore(tx, row, &record).is_ok())?;
    expect(row.slots().len() == serials.len())?;
    tx.write.flag(row, abilium_storage::Flags::PROXY, false);

    // What the rules have just worked out may lack a secret, so the server's word stands.
    let values = record
        .attributes
        .iter()
        .copied()
        .chain(record.modified.iter().map(|it| (it.attribute, it.value)));
    for (id, value) in
        values.filter_map(|(name, value)| Some((names.find::<AttributeId>(name)?, value)))
    {
        if row.value(tx.rules[id].slot).is_some() {
            tx.write.set_value(row, tx.rules[id].slot, value);
        }
    }
    for (name, base) in
        record.attributes.iter().filter_map(|it| Some((names.find::<AttributeId>(it.0)?, it.1)))
    {
        tx.write.set_modified_base(row, tx.rules[name].slot, base);
    }
    for (slot, instance) in
        row.slots().zip(&record.instances).filter(|(slot, it)| row.is_paused(*slot) != it.paused)
    {
        tx.write.set_paused(row, slot, instance.paused);
    }
    Ok(())
}
