//! A pack with random secrets, and what the manual says that each sight shows of it.

use std::cell::RefCell;
use std::collections::BTreeMap;

use abilium::{AttributeId, Catalog, EffectId, Id, TagId, TemplateId};
use fastrand::Rng;
use toml::{Table, Value};

/// How much of an entity a client may see. For a definition, it is the least sight that shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    Everyone,
    Team,
    Owner,
    Nobody,
}

const WORDS: [(&str, Sight); 4] = [
    ("everyone", Sight::Everyone),
    ("team", Sight::Team),
    ("owner", Sight::Owner),
    ("nobody", Sight::Nobody),
];

pub struct Content {
    pub catalog: Catalog,
    pub text: String,
    /// Whether a `visible_to` hides anything, which an effect from another entity then captures in vain.
    pub has_secrets: bool,
    table: Table,
    pub attributes: BTreeMap<AttributeId, Sight>,
    pub effects: BTreeMap<EffectId, Sight>,
    /// `None` if neither the tag nor one above it says.
    tags: BTreeMap<TagId, Option<Sight>>,
    /// What each secret attribute with a formula has been found to read as, in this run.
    pub derived: RefCell<BTreeMap<AttributeId, f64>>,
}

impl Content {
    /// The pack beside this file, with no secret but the default ones.
    pub fn plain() -> Self {
        Self::of(include_str!("pack.toml"), &mut || None)
    }

    /// That pack or one of the rules simulator's, with secrets.
    pub fn random(seed: u64) -> Self {
        let mut dice = Rng::with_seed(seed);
        let text = if dice.bool() {
            include_str!("pack.toml").to_owned()
        } else {
            abilium_simulator::Recording::pack_of(seed)
        };
        let share = [0.0, 0.15, 0.3, 0.6][dice.usize(..4)];
        Self::of(&text, &mut || (dice.f64() < share).then(|| WORDS[dice.usize(..4)]))
    }

    fn of(text: &str, draw: &mut dyn FnMut() -> Option<(&'static str, Sight)>) -> Self {
        let (mut table, mut said) = (text.parse::<Table>().expect("it is TOML"), BTreeMap::new());
        for kind in ["attributes", "effects"] {
            for (name, it) in
                table.get_mut(kind).and_then(Value::as_table_mut).into_iter().flatten()
            {
                let it = it.as_table_mut().expect("a definition is a table");
                // A word of its own, so that it has none from the one that it is like.
                if let Some((word, sight)) = draw().or(it.contains_key("like").then_some(WORDS[0]))
                {
                    it.insert("visible_to".into(), word.into());
                    said.insert((kind, name.clone()), sight);
                }
            }
        }
        let plain = Catalog::from_toml(text).unwrap_or_else(|error| panic!("{error}"));
        let tags = plain.ids::<TagId>().filter_map(|id| plain.name(id)).map(|name| {
            let Some((word, sight)) = draw() else { return Value::from(name) };
            said.insert(("tags", name.to_owned()), sight);
            Value::from(BTreeMap::from([("name", name), ("visible_to", word)]))
        });
        table.insert("tags".into(), Value::Array(tags.collect()));
        let text = table.to_string();
        let catalog = Catalog::from_toml(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));

        // A tag has the word of the nearest above it, and a pulse that of the effect that spells it out.
        let word = |kind, name: Option<&str>| {
            let mut names = std::iter::successors(name, |it| Some(it.rsplit_once('.')?.0));
            names.find_map(|name| said.get(&(kind, name.to_owned())).copied())
        };
        let health = catalog.health().and_then(|id| catalog.name(id));
        let bound = |key| table["attributes"].get(health?)?.get(key)?.as_str();
        let public = [health, bound("min"), bound("max")];
        let attribute = |id| {
            let name = catalog.name(id);
            let default = if public.contains(&name) { Sight::Everyone } else { Sight::Owner };
            (id, word("attributes", name).unwrap_or(default))
        };
        let effect = |id| (id, word("effects", catalog.name(id)).unwrap_or(Sight::Everyone));
        Self {
            attributes: catalog.ids().map(attribute).collect(),
            effects: catalog.ids().map(effect).collect(),
            tags: catalog.ids().map(|id| (id, word("tags", catalog.name(id)))).collect(),
            has_secrets: said.values().any(|it| *it != Sight::Everyone),
            derived: RefCell::default(),
            catalog,
            text,
            table,
        }
    }

    pub fn tag(&self, id: TagId) -> Sight {
        self.tags[&id].unwrap_or(Sight::Everyone)
    }

    pub fn state(&self, id: TagId) -> Sight {
        self.tags[&id].unwrap_or(Sight::Owner)
    }

    pub fn name(&self, id: impl Id) -> &str {
        self.catalog.name(id).unwrap_or("?")
    }

    /// What a secret attribute reads as. One with a formula has to be the same for everybody.
    pub fn start(&self, template: TemplateId, id: AttributeId, shown: f64) -> f64 {
        if self.key("attributes", self.name(id), "formula").is_some() {
            return *self.derived.borrow_mut().entry(id).or_insert(shown);
        }
        let given = self.key("templates", self.name(template), "attributes");
        let value = given.and_then(|it| it.get(self.name(id)));
        let value = value.or(self.key("attributes", self.name(id), "default"));
        value.and_then(|it| it.as_float().or(it.as_integer().map(|it| it as f64))).unwrap_or(0.0)
    }

    /// Whether a list of names in an effect's definition has this one.
    pub fn lists(&self, effect: EffectId, key: &str, id: impl Id) -> bool {
        let list = self.key("effects", self.name(effect), key).and_then(Value::as_array);
        list.into_iter().flatten().any(|it| it.as_str() == Some(self.name(id)))
    }

    /// Whether something is kept even from an owner, whose entity then shows what its own rules cannot explain.
    pub fn fools_owners(&self) -> bool {
        let all = self.attributes.values().chain(self.effects.values());
        all.chain(self.tags.values().flatten()).any(|it| *it == Sight::Nobody)
    }

    /// Whether an owner may work out an ability's charges from a stand-in.
    pub fn may_hide_charges(&self, ability: abilium::AbilityId) -> bool {
        let charges =
            self.key("abilities", self.name(ability), "charges").and_then(Value::as_table);
        self.fools_owners() && charges.is_some_and(|it| it.values().any(Value::is_str))
    }

    pub fn counts_turns(&self, effect: EffectId) -> bool {
        self.key("effects", self.name(effect), "clock").is_some()
    }

    pub fn is_death_tag(&self, id: TagId) -> bool {
        self.table.get("death").and_then(|it| it.get("tag")?.as_str()) == Some(self.name(id))
    }

    fn key(&self, kind: &str, name: &str, key: &str) -> Option<&Value> {
        let it = self.table.get(kind)?.get(name)?;
        it.get(key).or_else(|| self.key(kind, it.get("like")?.as_str()?, key))
    }

    pub fn any<I: Id>(&self, dice: &mut Rng) -> Option<I> {
        dice.choice(self.catalog.ids::<I>())
    }
}
