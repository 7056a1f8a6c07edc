//! A save's outline, for reading.

use std::fmt::{Display, Formatter, Result};

use super::outline::{Character, Entity, Fact, Outline, Tally, World};

impl Display for Outline {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::World(world) => world.fmt(f),
            Self::Entity { format, schema_version, template, facts } => {
                let template = template.as_deref().unwrap_or("an entity");
                writeln!(f, "Snapshot of {template}: format {format}, schema {schema_version}")?;
                write_facts(f, facts)
            }
            Self::Attributes { schema_version, facts } => {
                writeln!(f, "Snapshot of attributes: schema {schema_version}")?;
                write_facts(f, facts)
            }
            Self::Characters { characters, states } => {
                writeln!(f, "Characters: {characters}")?;
                states.iter().try_for_each(|character| character.fmt(f))
            }
        }
    }
}

fn write_facts(f: &mut Formatter<'_>, facts: &[Fact]) -> Result {
    // A name in a damaged save may be of any length.
    let width = facts.iter().map(|fact| fact.name.chars().count()).max().unwrap_or(0).min(40);
    for Fact { section, name, text, .. } in facts {
        writeln!(f, "  {section:14}  {name:width$}  {text}")?;
    }
    Ok(())
}

impl Display for World {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Self { world, game_version, seconds, steps, seed, .. } = self;
        let Self { entities, tombstones, characters, .. } = self;
        writeln!(f, "World {world:?}: game version {game_version}, seed {seed}")?;
        writeln!(f, "Played: {seconds:.3} s in {steps} steps")?;
        if let len @ 1.. = self.host_data.len() {
            let (front, more) = (&self.host_data[..len.min(64)], if len > 64 { "..." } else { "" });
            writeln!(f, "Host data: {len} B, \"{}\"{more}", front.escape_ascii())?;
        }
        writeln!(f, "Entities: {entities}; tombstones: {tombstones}; characters: {characters}")?;
        writeln!(f, "\n{:16}  {:>9}  {:>9}  {:>10}", "Region", "loaded", "unloaded", "tombstones")?;
        for Tally { region, loaded, unloaded, tombstones } in &self.regions {
            writeln!(f, "{region:16}  {loaded:9}  {unloaded:9}  {tombstones:10}")?;
        }
        writeln!(f, "\n{:16}  {:>9}", "Template", "entities")?;
        self.templates.iter().try_for_each(|(name, count)| writeln!(f, "{name:16}  {count:9}"))?;
        self.records.iter().try_for_each(|entity| entity.fmt(f))?;
        self.destroyed.iter().try_for_each(|id| writeln!(f, "\n{id}: destroyed"))?;
        self.states.iter().try_for_each(|character| character.fmt(f))?;
        let listed = self.records.len() + self.destroyed.len() + self.states.len();
        match entities + tombstones + characters - listed {
            0 => Ok(()),
            more => writeln!(f, "\n{more} more are not listed; see --limit and --entity."),
        }
    }
}

impl Display for Entity {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Self { id, template, region, mode, position: [x, y, z], .. } = self;
        let away = if self.loaded { "" } else { ", unloaded" };
        writeln!(f, "\n{id}: {template} at {x} {y} {z}, {mode}, region {region}{away}")?;
        match &self.facts {
            Some(facts) => write_facts(f, facts)?,
            None => writeln!(f, "  the record is malformed")?,
        }
        self.sections.iter().try_for_each(|it| {
            writeln!(f, "  {:14}  {}  version {}, {} B", "section", it.name, it.version, it.bytes)
        })
    }
}

impl Display for Character {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "\n{}: typed states", self.id)?;
        self.values.iter().try_for_each(|(name, value)| writeln!(f, "  {name} = {value}"))
    }
}
