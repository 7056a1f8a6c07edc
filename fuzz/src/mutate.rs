//! Damage to a snapshot's fields, with the values most likely to slip past a check.

use abilium::{StableId, Time};
use abilium_persistence::snapshot::record::{FORMAT, Party, Record};
use abilium_persistence::snapshot::{Contents, Name};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

pub fn mutate(contents: &mut Contents, input: &mut Unstructured<'_>) -> Result<()> {
    let Contents { format, names, record } = contents;
    match input.int_in_range(0..=8)? {
        0 => set(times(record), time(input)?, input)?,
        1 => set(numbers(record), number(input)?, input)?,
        2 => set(counts(record), count(input)?, input)?,
        3 => set(references(record), Name(input.int_in_range(0..=95)?), input)?,
        4 => set(flags(record), input.arbitrary()?, input)?,
        5 => set(record.parties_mut().collect(), party(input)?, input)?,
        6 => *format = input.int_in_range(1..=FORMAT)?,
        7 => names.schema_version = input.int_in_range(0..=5)?,
        _ => match input.int_in_range(0..=8)? {
            0 => resize(&mut record.attributes, input)?,
            1 => resize(&mut record.tags, input)?,
            2 => resize(&mut record.grants, input)?,
            3 => resize(&mut record.groups, input)?,
            4 => resize(&mut record.regeneration, input)?,
            5 => resize(&mut record.instances, input)?,
            6 => resize(&mut record.modified, input)?,
            7 => {
                for it in &mut record.instances {
                    resize(&mut it.separate_stacks, input)?;
                    resize(&mut it.rolls, input)?;
                }
            }
            _ => resize(&mut record.states, input)?,
        },
    }
    Ok(())
}

fn set<T>(mut fields: Vec<&mut T>, value: T, input: &mut Unstructured<'_>) -> Result<()> {
    if !fields.is_empty() {
        let chosen = input.choose_index(fields.len())?;
        *fields[chosen] = value;
    }
    Ok(())
}

/// Leaves an entry out, or repeats it.
fn resize<T: Clone>(list: &mut Vec<T>, input: &mut Unstructured<'_>) -> Result<()> {
    if !list.is_empty() {
        let entry = list.remove(input.choose_index(list.len())?);
        list.extend(std::iter::repeat_n(entry, input.int_in_range(0..=17)?));
    }
    Ok(())
}

fn time(input: &mut Unstructured<'_>) -> Result<Time> {
    let (longest, usual) = (Time::LONGEST.ticks(), Time::from_millis(250).ticks());
    let near = usual * i64::from(input.arbitrary::<i8>()?);
    let ticks = [near, near, near, 0, 1, -1, longest, -longest, longest + 1, i64::MAX, i64::MIN];
    input.choose(&ticks).copied().map(Time::from_ticks)
}

fn number(input: &mut Unstructured<'_>) -> Result<f64> {
    let near = f64::from(input.arbitrary::<i8>()?);
    input.choose(&[near, 0.0, -0.0, 5e-324, f64::MAX, f64::MIN, f64::INFINITY, f64::NAN]).copied()
}

fn count(input: &mut Unstructured<'_>) -> Result<u32> {
    input.choose(&[0, 1, 2, 3, 5, 255, 256, 65_535, 65_536, u32::MAX - 1, u32::MAX]).copied()
}

fn party(input: &mut Unstructured<'_>) -> Result<Party> {
    let (key, id) = (Name(input.arbitrary::<u8>()?.into()), StableId::from_bits(0));
    input
        .choose(&[Party::Nobody, Party::Itself, Party::Gone, Party::Key(key), Party::Id(id)])
        .copied()
}

fn times(record: &mut Record) -> Vec<&mut Time> {
    let mut all: Vec<_> =
        record.groups.iter_mut().flat_map(|it| [&mut it.left, &mut it.length]).collect();
    all.extend(record.bond.iter_mut().flat_map(|it| &mut it.ends));
    for it in &mut record.grants {
        all.extend([&mut it.cooldown, &mut it.length]);
        all.extend(it.charges.as_mut().map(|it| &mut it.1));
    }
    all.extend(record.regeneration.iter_mut().flat_map(|it| [&mut it.every, &mut it.next]));
    for it in &mut record.instances {
        all.extend(it.expires.iter_mut().chain(&mut it.stack_duration).chain(&mut it.length));
        all.extend(it.pulse.iter_mut().flat_map(|it| [&mut it.period, &mut it.next]));
        all.extend(it.triggers.iter_mut().chain(&mut it.rolls).map(|it| &mut it.1));
        all.extend(it.separate_stacks.iter_mut().flat_map(|it| &mut it.expires));
    }
    if let Some(it) = &mut record.cast {
        all.extend([&mut it.started, &mut it.ends].into_iter().chain(&mut it.unreleased));
        all.extend(it.channel.iter_mut().flat_map(|it| [&mut it.period, &mut it.next]));
    }
    all
}

fn numbers(record: &mut Record) -> Vec<&mut f64> {
    let mut all: Vec<_> = record.attributes.iter_mut().map(|it| &mut it.1).collect();
    all.extend(record.modified.iter_mut().map(|it| &mut it.value));
    all.extend(record.bond.iter_mut().flat_map(|it| &mut it.seen).map(|it| &mut it.1));
    for it in &mut record.instances {
        all.extend(it.contributions.iter_mut().flat_map(|it| &mut it.magnitude));
        all.extend(it.captures.iter_mut().map(|it| &mut it.1).chain(&mut it.shield));
        all.extend(it.parameters.iter_mut().map(|it| &mut it.1));
        for stack in &mut it.separate_stacks {
            all.extend(&mut stack.values);
            all.extend(stack.parameters.iter_mut().map(|it| &mut it.1));
        }
    }
    all.extend(record.cast.iter_mut().flat_map(|it| &mut it.parameters).map(|it| &mut it.1));
    all
}

fn counts(record: &mut Record) -> Vec<&mut u32> {
    let mut all: Vec<_> = record.tags.iter_mut().map(|it| &mut it.1).collect();
    all.extend(record.grants.iter_mut().flat_map(|it| &mut it.charges).map(|it| &mut it.0));
    for it in &mut record.instances {
        all.push(&mut it.stacks);
        all.extend(it.pulse.as_mut().map(|it| &mut it.completed));
    }
    all.extend(record.cast.iter_mut().flat_map(|it| &mut it.channel).map(|it| &mut it.completed));
    all
}

fn references(record: &mut Record) -> Vec<&mut Name> {
    let mut all: Vec<_> = record.attributes.iter_mut().map(|it| &mut it.0).collect();
    all.extend(record.tags.iter_mut().map(|it| &mut it.0));
    all.extend(
        record.grants.iter_mut().flat_map(|it| it.clock.iter_mut().chain([&mut it.ability])),
    );
    all.extend(record.regeneration.iter_mut().map(|it| &mut it.attribute));
    all.extend(record.modified.iter_mut().map(|it| &mut it.attribute));
    all.extend(record.states.iter_mut().map(|it| &mut it.0));
    for it in &mut record.instances {
        all.extend(it.tags.iter_mut().chain(&mut it.ability).chain([&mut it.effect]));
        all.extend(it.contributions.iter_mut().map(|it| &mut it.attribute).chain(&mut it.clock));
        let parameters = it.separate_stacks.iter_mut().flat_map(|it| &mut it.parameters);
        all.extend(parameters.map(|it| &mut it.0).chain(it.rolls.iter_mut().map(|it| &mut it.0)));
    }
    all.extend(record.cast.as_mut().map(|it| &mut it.ability));
    all
}

fn flags(record: &mut Record) -> Vec<&mut bool> {
    let mut all = vec![&mut record.has_tags, &mut record.has_abilities, &mut record.dead];
    all.extend(record.grants.iter_mut().map(|it| &mut it.direct));
    all.extend(record.instances.iter_mut().flat_map(|it| [&mut it.paused, &mut it.is_reaction]));
    all.extend(record.modified.iter_mut().map(|it| &mut it.plain));
    all.extend(record.cast.as_mut().map(|it| &mut it.owes_pulses));
    all.extend(record.bond.as_mut().map(|it| &mut it.is_over));
    all
}
