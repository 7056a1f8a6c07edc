//! What is in a save. The fields are the keys of `--json`.

use std::collections::BTreeMap;

use abilium::{
    AttributeSnapshot, Characters, Region, SaveMode, SavedEntity, SavedFact, Snapshot, StableId,
    Tombstone, WorldSave,
};
use serde::{Serialize, Serializer};

/// Which entities to list.
#[derive(Clone, Copy)]
pub struct Selection {
    pub limit: usize,
    pub entity: Option<StableId>,
}

impl Selection {
    fn takes(self, id: StableId, listed: usize) -> bool {
        self.entity.map_or(listed < self.limit, |wanted| wanted == id)
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Outline {
    World(Box<World>),
    Entity { format: u32, schema_version: u32, template: Option<String>, facts: Vec<Fact> },
    Attributes { schema_version: u32, facts: Vec<Fact> },
    Characters { characters: usize, states: Vec<Character> },
}

#[derive(Default, Serialize)]
pub struct World {
    pub world: String,
    pub game_version: u32,
    pub seconds: f64,
    pub steps: u64,
    pub seed: u64,
    #[serde(serialize_with = "as_hex")]
    pub host_data: Vec<u8>,
    pub entities: usize,
    pub tombstones: usize,
    pub characters: usize,
    pub templates: BTreeMap<String, usize>,
    pub regions: Vec<Tally>,
    pub records: Vec<Entity>,
    pub destroyed: Vec<String>,
    pub states: Vec<Character>,
}

#[derive(Default, Serialize)]
pub struct Tally {
    pub region: String,
    pub loaded: usize,
    pub unloaded: usize,
    pub tombstones: usize,
}

#[derive(Serialize)]
pub struct Entity {
    pub id: String,
    pub template: String,
    pub region: String,
    pub mode: &'static str,
    pub loaded: bool,
    pub position: [f32; 3],
    pub sections: Vec<HostData>,
    /// `None` if the record is malformed.
    pub facts: Option<Vec<Fact>>,
}

#[derive(Serialize)]
pub struct HostData {
    pub name: String,
    pub version: u32,
    pub bytes: usize,
}

#[derive(Serialize)]
pub struct Fact {
    pub section: String,
    pub name: String,
    pub value: Option<f64>,
    pub text: String,
}

#[derive(Serialize)]
pub struct Character {
    pub id: String,
    pub values: BTreeMap<String, String>,
}

fn as_hex<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}

fn facts(facts: Vec<SavedFact>) -> Vec<Fact> {
    let fact = |it: SavedFact| {
        let section = it.section.to_string().replace(' ', "_");
        Fact { section, name: it.name, value: it.value, text: it.text }
    };
    facts.into_iter().map(fact).collect()
}

fn states(characters: &Characters, selection: Selection) -> Vec<Character> {
    let chosen = characters.ids().enumerate().filter(|(at, id)| selection.takes(*id, *at));
    let character = |(_, id): (usize, StableId)| {
        let values = characters.describe(id).map(|(name, value)| (name.to_owned(), value));
        Character { id: id.to_string(), values: values.collect() }
    };
    chosen.map(character).collect()
}

impl Entity {
    fn of(saved: &SavedEntity) -> Self {
        let sections = saved.sections().map(|(name, data)| HostData {
            name: name.to_owned(),
            version: data.version,
            bytes: data.bytes.len(),
        });
        Self {
            id: saved.id().to_string(),
            template: saved.template().to_owned(),
            region: saved.region().to_string(),
            mode: match saved.mode() {
                SaveMode::Resettable => "resettable",
                SaveMode::OneShot => "one_shot",
                _ => "persistent",
            },
            loaded: saved.was_loaded(),
            position: saved.position().to_array(),
            sections: sections.collect(),
            facts: saved.snapshot().map(|snapshot| facts(snapshot.facts())),
        }
    }
}

impl World {
    fn count(&mut self, save: &WorldSave, selection: Selection) {
        let mut regions: BTreeMap<Region, Tally> = BTreeMap::new();
        for saved in save.entities() {
            let tally = regions.entry(saved.region()).or_default();
            *(if saved.was_loaded() { &mut tally.loaded } else { &mut tally.unloaded }) += 1;
            *self.templates.entry(saved.template().to_owned()).or_default() += 1;
            if selection.takes(saved.id(), self.entities) {
                self.records.push(Entity::of(&saved));
            }
            self.entities += 1;
        }
        for Tombstone { id, region, .. } in save.tombstones() {
            regions.entry(region).or_default().tombstones += 1;
            self.destroyed.extend(selection.takes(id, self.tombstones).then(|| id.to_string()));
            self.tombstones += 1;
        }
        let named =
            |(region, tally): (Region, Tally)| Tally { region: region.to_string(), ..tally };
        self.regions = regions.into_iter().map(named).collect();
    }
}

impl Outline {
    pub fn of_world(save: &WorldSave, selection: Selection) -> Self {
        let characters = save.characters();
        let mut world = World {
            world: save.world_name().to_owned(),
            game_version: save.game_version(),
            seconds: save.age().seconds(),
            steps: save.steps(),
            seed: save.seed(),
            host_data: save.host_data().to_vec(),
            characters: characters.ids().len(),
            states: states(&characters, selection),
            ..World::default()
        };
        world.count(save, selection);
        Self::World(Box::new(world))
    }

    pub fn of_snapshot(snapshot: &Snapshot) -> Self {
        Self::Entity {
            format: snapshot.format(),
            schema_version: snapshot.schema_version(),
            template: snapshot.template().map(str::to_owned),
            facts: facts(snapshot.facts()),
        }
    }

    pub fn of_attributes(snapshot: &AttributeSnapshot) -> Self {
        Self::Attributes {
            schema_version: snapshot.schema_version(),
            facts: facts(snapshot.facts()),
        }
    }

    pub fn of_characters(characters: &Characters, selection: Selection) -> Self {
        Self::Characters {
            characters: characters.ids().len(),
            states: states(characters, selection),
        }
    }

    pub fn lists_nobody(&self) -> bool {
        match self {
            Self::World(it) => it.records.len() + it.destroyed.len() + it.states.len() == 0,
            Self::Characters { states, .. } => states.is_empty(),
            Self::Entity { .. } | Self::Attributes { .. } => true,
        }
    }
}
