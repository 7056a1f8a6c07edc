//! What shows of an entity from outside, and the proxy that a client makes of it.

use abilium_abilities::StoredAim;
use abilium_core::catalog::{Clock, Operation, Persistent};
use abilium_core::formula::{Fact, Input};
use abilium_core::{AbilityId, AttributeId, EffectId, Id, Short, StableId, TagId, Time};
use abilium_effects::context::{Tail, Words};
use abilium_effects::states::{self, StateName, StateValue};
use abilium_effects::{Rules, Transaction};
use abilium_persistence::state::{Deadline, Derived, State, item};
use abilium_storage::field::{EFFECT, LAST_CAST};
use abilium_storage::{Bond, Cast, Flags, FragmentSet, Instance, Row, RowMut, Scratch};
use bytemuck::Zeroable;

use super::image::{Draft, Image};
use super::{Fields, POSITION, STATUS, Status, put_position, renumber};
use crate::content::{Content, Sight};
use crate::wire::entry::HEALTH;
use crate::wire::*;

const TAGS: usize = POSITION + 1;
const CAST: usize = TAGS + 1;
const STATES: usize = CAST + 1;
/// One for each attribute that shows, and then one for each instance.
const ATTRIBUTES: usize = STATES + 1;

const MILLISECOND: i64 = Time::from_millis(1).ticks();

/// A moment or a span, in whole milliseconds rounded up.
#[inline]
fn put_time(out: &mut Vec<u8>, time: Option<Time>) {
    let finite = time.filter(|it| *it != Time::FOREVER);
    put(
        out,
        finite.map_or(0, |it| it.ticks().max(0).unsigned_abs().div_ceil(MILLISECOND as u64) + 1),
    );
}

fn take_time(bytes: &mut &[u8]) -> Decoded<Option<Time>> {
    let count: u64 = take(bytes)?;
    expect(count <= (Clock::NOW.ticks() / MILLISECOND) as u64)?;
    Ok(count.checked_sub(1).map(|it| Time::from_millis(it as i64)))
}

pub fn draft(
    content: &Content,
    (row, now): (Row<'_>, Time),
    (sight, precision): (Sight, Option<f64>),
    image: &mut Image,
    draft: &mut Draft,
) {
    let (rules, attributes) = (&*content.rules, content.attributes(sight));
    let state = State::of(rules, row, now);
    let value = |out: &mut Vec<u8>, id: AttributeId| {
        row.value(rules[id].slot).into_iter().for_each(|it| put_rounded(out, it))
    };
    draft.field(HEALTH, |out| content.health(sight).into_iter().for_each(|id| value(out, id)));
    draft.field(STATUS, |out| Status::put(out, rules, row));
    draft.field(POSITION, |out| put_position(out, || row.position(), precision));

    let shows = |slot: &usize| content.shows_effect(sight, rules.id(row.get(EFFECT.at(*slot))));
    let slots: Scratch<usize, 16> = row.slots().filter(shows).collect();
    if row.loose_tags().len() > 0 || slots.len() < row.slots().len() {
        draft.field(TAGS, |out| {
            for &(tag, count) in unexplained_tags(content, row, sight).iter() {
                put_id(out, Some(tag));
                put(out, u32::from(count));
            }
        });
    }
    if let Some(cast) = state.cast() {
        draft.field(CAST, |out| put_cast(out, cast));
    }
    draft.field(STATES, |out| {
        let shown = states::declared(rules, row)
            .iter()
            .enumerate()
            .filter(|it| content.shows_state(sight, it.1.tag));
        shown.for_each(|(position, _)| {
            put_state(out, position, states::value(rules, row, position))
        });
    });
    for (position, id) in attributes.iter().enumerate() {
        draft.field(ATTRIBUTES + position, |out| value(out, *id));
    }
    for (at, listed) in image.list(slots.iter().map(|slot| row.instance_id(*slot))) {
        let field = ATTRIBUTES + attributes.len() + listed.place as usize;
        draft.field(field, |out| put_instance(out, listed.serial, state.instance(at, slots[at])));
    }
}

/// The counts of the tags that show, in id order, less those from instances that show.
pub(super) fn unexplained_tags(
    content: &Content,
    row: Row<'_>,
    sight: Sight,
) -> Scratch<(TagId, u16), 16> {
    let rules = &*content.rules;
    let loose = row.loose_tags().map(|tag| (rules.id(tag), row.loose_count(rules.id(tag))));
    let active =
        row.slots().filter(|slot| !row.is_paused(*slot)).map(|slot| rules.effect_at(row, slot));
    let granted =
        active.filter(|it| !content.shows_effect(sight, it.id)).flat_map(|it| &it.grant_tags);
    let mut all: Scratch<(TagId, u16), 16> = loose
        .chain(granted.map(|tag| (*tag, 1)))
        .filter(|it| content.shows_tag(sight, it.0))
        .collect();
    all.sort_unstable();
    all.chunk_by(|a, b| a.0 == b.0)
        .map(|run| (run[0].0, run.iter().fold(0, |sum: u16, it| sum.saturating_add(it.1))))
        .collect()
}

#[inline]
fn moment(deadline: Deadline) -> Time {
    deadline.left(Time::ZERO)
}

fn put_cast(out: &mut Vec<u8>, cast: item::Cast) {
    let item::Cast {
        id: Derived(id),
        ability,
        target,
        started,
        ends,
        unreleased,
        period,
        pulses,
        point: _,
        has_list: _,
        next_pulse: _,
        owes_pulses: _,
    } = cast;
    put_id(out, Some(ability));
    put_party(out, target);
    // One from a save may have started before the clock did.
    let started = moment(started).ticks().div_euclid(MILLISECOND);
    put(
        out,
        (id.to_bits(), pulses << 2 | u32::from(started < 0) << 1 | u32::from(unreleased.is_some())),
    );
    let (from_zero, started) = (Time::from_millis(started.abs()), Time::from_millis(started));
    [Some(from_zero), ends.map(|it| moment(it) - started), period]
        .into_iter()
        .for_each(|it| put_time(out, it));
}

fn put_state(out: &mut Vec<u8>, position: usize, value: StateValue) {
    put(out, position);
    match value {
        StateValue::Bool(flag) => put(out, flag),
        StateValue::Integer(number) => put(out, number as u64),
        StateValue::Float(number) => put(out, number),
        StateValue::Name(name) => put_bytes(out, name.as_bytes()),
        StateValue::Tag(tag) => put_id(out, tag),
        _ => unreachable!("there are five types"),
    }
}

#[inline]
fn put_instance(out: &mut Vec<u8>, serial: u32, instance: item::Instance) {
    // What is left out would change with every pulse, or follows from the source's secrets.
    let item::Instance {
        effect,
        source,
        ability,
        stacks,
        is_paused: Derived(is_paused),
        expires,
        length,
        shield,
        slot: _,
        id: _,
        max_stacks: _,
        period: _,
        next_pulse: _,
        periods: _,
        stack_duration: _,
        origin: _,
        is_reaction: _,
    } = instance;
    put_id(out, Some(effect));
    put_id(out, ability);
    put_party(out, source);
    put(out, (serial, u32::from(stacks) << 1 | u32::from(is_paused)));
    put_time(out, expires.map(moment));
    length.into_iter().for_each(|it| put_time(out, Some(it)));
    shield.into_iter().for_each(|it| put_rounded(out, it));
}

/// One instance on a proxy.
struct Held<'r> {
    effect: &'r Persistent,
    serial: u32,
    instance: Instance,
    is_paused: bool,
    length: Time,
    shield: f64,
}

fn take_instance<'r>(bytes: &mut &[u8], rules: &'r Rules) -> Decoded<Held<'r>> {
    let effect = found(rules[take_id::<EffectId>(bytes, rules)?].persistent())?;
    let (ability, source) = (take_optional_id::<AbilityId>(bytes, rules)?, take_party(bytes)?);
    let ((serial, stacks), ends): ((u32, u32), _) = (take(bytes)?, take_time(bytes)?);
    expect((1..=effect.most_stacks().into()).contains(&(stacks >> 1)))?;
    let length =
        if effect.keeps_length() { take_time(bytes)? } else { None }.unwrap_or(Time::FOREVER);
    let shield = if effect.absorb.is_some() { take_number(bytes)? } else { 0.0 };
    let instance = Instance {
        effect: Short::of(effect.id),
        ability: ability.into(),
        source,
        stacks: (stacks >> 1) as u16,
        expires: ends.map_or(Time::FOREVER, |it| effect.clock.now(Time::ZERO) + it),
        next_pulse: Time::FOREVER,
        period: Time::FOREVER,
        periods: 0,
        parameters: 0,
        has_origin: false,
        is_reaction: false,
    };
    Ok(Held { effect, serial, instance, is_paused: stacks & 1 != 0, length, shield })
}

/// The magnitude with which a modifier leaves this value as it is.
pub(super) fn neutral(operation: Operation, value: f64) -> f64 {
    match operation {
        Operation::Add | Operation::Percent => 0.0,
        Operation::Multiply => 1.0,
        Operation::Set => value,
    }
}

pub fn install_health<'s>(
    tx: &mut Transaction<'s>,
    row: RowMut<'s>,
    content: &Content,
    fields: &Fields,
) -> Decoded {
    if let Some(health) = fields.read(HEALTH, take_number)? {
        tx.write.set_value(row, content.rules[found(content.rules.death)?.health].slot, health);
    }
    Ok(())
}

/// Replaces all of a row's state but its place.
pub fn install<'s>(
    tx: &mut Transaction<'s>,
    row: RowMut<'s>,
    (content, sight): (&Content, Sight),
    (fields, status): (&Fields, &Status),
    last_serial: &mut u32,
) -> Decoded {
    let (rules, attributes) = (tx.rules, content.attributes(sight));
    tx.empty(row);
    tx.write.flag(row, Flags::PROXY, true);
    tx.write.flag(row, Flags::DEAD, status.is_dead);
    for it in rules.attributes.iter().filter(|it| row.carries(FragmentSet::of_domain(it.domain))) {
        let told = attributes
            .binary_search(&it.id)
            .map_or(Ok(None), |at| fields.read(ATTRIBUTES + at, take_number))?;
        tx.write.set_value(
            row,
            it.slot,
            told.unwrap_or_else(|| content.stand_in(status.template, it.id)),
        );
    }
    install_health(tx, row, content, fields)?;
    if let Some((owner, ends)) = status.bond {
        let seen = rules.owner_attributes.iter().map(|id| rules[*id].default);
        tx.write.set_bond(row, Bond { owner, founder: StableId::NOBODY, ends }, seen);
    }
    fields.read(TAGS, |bytes| install_tags(tx, row, bytes))?;
    let mut held = fields
        .read_each(ATTRIBUTES + attributes.len().., |_, bytes| take_instance(bytes, rules))?;
    held.sort_unstable_by_key(|it| it.serial);
    held.iter().try_for_each(|it| install_instance(tx, row, it))?;
    renumber(
        &mut tx.write,
        row,
        &held.iter().map(|it| it.serial).collect::<Vec<_>>(),
        last_serial,
    )?;
    tx.clear_states(row);
    fields.read(STATES, |bytes| install_states(tx, row, bytes))?;
    fields.read(CAST, |bytes| install_cast(tx, row, bytes)).map(drop)
}

fn install_tags<'s>(tx: &mut Transaction<'s>, row: RowMut<'s>, bytes: &mut &[u8]) -> Decoded {
    while !bytes.is_empty() {
        let (tag, count) = (take_id::<TagId>(bytes, tx.rules)?, take::<u32>(bytes)?);
        expect(
            row.carries(FragmentSet::TAGS)
                && row.loose_tags().len() < tx.rules.template_of(*row).room.tags,
        )?;
        tx.write.set_loose_count(row, tag, found(count.try_into().ok().filter(|it| *it > 0))?);
    }
    Ok(())
}

/// The values that it was sent already have its modifiers in them, so those do nothing.
fn install_instance<'s>(tx: &mut Transaction<'s>, row: RowMut<'s>, held: &Held<'_>) -> Decoded {
    let (rules, Held { effect, instance, length, shield, .. }) = (tx.rules, held);
    expect(row.carries(rules.effect(effect.id).needs))?;
    let magnitudes = effect
        .modifiers
        .iter()
        .map(|it| neutral(it.operation, row.value(rules[it.attribute].slot).unwrap_or_default()));
    let captures = effect
        .captures
        .iter()
        .map(|it| if *it == Input::Fact(Fact::MostStacks) { instance.stacks.into() } else { 0.0 });
    let mut words: Words = magnitudes.chain(captures).map(f64::to_bits).collect();
    let parameters = effect.later_parameters.iter().map(|_| 0);
    let stack: Vec<u64> =
        words.iter().copied().chain(parameters).chain([instance.expires.ticks() as u64]).collect();
    let tail =
        Tail { pool: *shield, duration: *length, length: *length, origin: None, parameters: &[] };
    tail.append_to(&mut words, rules, effect.id, |_| Time::ZERO);
    let stacks =
        stack.repeat(if effect.has_separate_stacks() { instance.stacks.into() } else { 0 });
    let slot = found(tx.add_instance(row, effect, instance, &[&words[..], &stacks].concat()).ok())?;
    if held.is_paused {
        tx.write.set_paused(row, slot, true);
    }
    Ok(())
}

fn install_states<'s>(tx: &mut Transaction<'s>, row: RowMut<'s>, bytes: &mut &[u8]) -> Decoded {
    while !bytes.is_empty() {
        let position: usize = take(bytes)?;
        let value =
            match states::authored(&found(states::declared(tx.rules, *row).get(position))?.default)
            {
                StateValue::Bool(_) => StateValue::Bool(take(bytes)?),
                StateValue::Integer(_) => StateValue::Integer(take::<u64>(bytes)? as i64),
                StateValue::Float(_) => StateValue::Float(take(bytes)?),
                StateValue::Tag(_) => StateValue::Tag(take_optional_id(bytes, tx.rules)?),
                _ => StateValue::Name(found(
                    str::from_utf8(take_bytes(bytes)?).ok().and_then(|it| StateName::new(it).ok()),
                )?),
            };
        found(tx.establish_state(row, position, value).ok())?;
    }
    Ok(())
}

fn install_cast<'s>(tx: &mut Transaction<'s>, row: RowMut<'s>, bytes: &mut &[u8]) -> Decoded {
    let (ability, target) = (take_id::<AbilityId>(bytes, tx.rules)?, take_party(bytes)?);
    let (serial, pulses): (u32, u32) = take(bytes)?;
    let (started, length, period) =
        (found(take_time(bytes)?)?, take_time(bytes)?, take_time(bytes)?);
    expect(row.carries(FragmentSet::ABILITIES))?;
    let started = if pulses & 2 == 0 { started } else { Time::ZERO - started };
    let cast = Cast {
        started,
        ends: started + length.unwrap_or(Time::FOREVER),
        next_pulse: Time::FOREVER,
        period: period.unwrap_or_default(),
        target,
        pulses: pulses >> 2,
        ability: ability.index() as u16,
        ..Zeroable::zeroed()
    };
    let aim =
        StoredAim { unreleased: (pulses & 1 != 0).then_some(Time::ZERO), ..StoredAim::default() };
    tx.write.set(row, LAST_CAST, serial.wrapping_sub(1));
    tx.write.begin_cast(row, cast, &aim.to_words());
    Ok(())
}
