//! The names that records share, and how a capture collects them.

use abilium_core::catalog::{Domain, Effect};
use abilium_core::{
    AbilityId, AttributeId, Catalog, EffectId, GroupId, Id, Kind, ParameterId, ProfileId, TagId,
    TemplateId,
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A position in a [`NameTable`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name(pub u32);

/// What a name stands for. The variants are part of the byte layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NameKind {
    Vital,
    Combat,
    Support,
    Tag,
    Ability,
    Group,
    Effect,
    Parameter,
    Template,
    Profile,
    /// A `let`, or the host's key for a target.
    Text,
}

impl NameKind {
    const COUNT: usize = Self::Text as usize + 1;

    /// The domain, for an attribute.
    pub fn domain(self) -> Option<Domain> {
        match self {
            Self::Vital => Some(Domain::Vital),
            Self::Combat => Some(Domain::Combat),
            Self::Support => Some(Domain::Support),
            _ => None,
        }
    }

    /// The kind of definition that it names.
    pub fn definition(self) -> Option<Kind> {
        Some(match self {
            Self::Vital | Self::Combat | Self::Support => Kind::Attribute,
            Self::Tag => Kind::Tag,
            Self::Ability => Kind::Ability,
            Self::Group => Kind::Group,
            Self::Effect => Kind::Effect,
            Self::Parameter => Kind::Parameter,
            Self::Template => Kind::Template,
            Self::Profile => Kind::Profile,
            Self::Text => return None,
        })
    }

    #[inline]
    fn of<I: Id>(catalog: &Catalog, id: I) -> Self {
        match I::KIND {
            Kind::Attribute => match catalog[catalog.id::<AttributeId>(id.index() as u16)].domain {
                Domain::Vital => Self::Vital,
                Domain::Combat => Self::Combat,
                _ => Self::Support,
            },
            Kind::Tag => Self::Tag,
            Kind::Ability => Self::Ability,
            Kind::Group => Self::Group,
            Kind::Effect => Self::Effect,
            Kind::Parameter => Self::Parameter,
            Kind::Template => Self::Template,
            Kind::Profile => Self::Profile,
            other => unreachable!("no record names a {other}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub kind: NameKind,
    pub text: String,
}

/// The names that some records use.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NameTable {
    /// The attribute schema that the names and the records' bases follow.
    pub schema_version: u32,
    pub entries: Vec<Entry>,
}

impl NameTable {
    pub fn get(&self, name: Name) -> Option<&Entry> {
        self.entries.get(name.0 as usize)
    }

    /// The text of a name; empty if the table has no such entry.
    pub fn text(&self, name: Name) -> &str {
        self.get(name).map_or("", |entry| &entry.text)
    }

    fn push(&mut self, kind: NameKind, text: &str) -> Name {
        self.entries.push(Entry { kind, text: text.to_owned() });
        Name(self.entries.len() as u32 - 1)
    }
}

/// Captures records of one catalog's entities, and collects the names that they use.
#[derive(Clone)]
pub struct Namer {
    table: NameTable,
    /// By kind, and then by the definition's index.
    known: [Vec<Option<Name>>; NameKind::COUNT],
    texts: FxHashMap<String, Name>,
}

impl Namer {
    pub fn new(catalog: &Catalog) -> Self {
        let table = NameTable { schema_version: catalog.schema_version, entries: Vec::new() };
        Self { table, known: Default::default(), texts: FxHashMap::default() }
    }

    /// One that knows every name already, so that its table never changes. Attributes come first and
    /// then tags, each in the order of their ids.
    pub fn of_all(catalog: &Catalog) -> Self {
        fn learn<I: Id>(namer: &mut Namer, catalog: &Catalog) {
            catalog.ids::<I>().for_each(|id| _ = namer.name(catalog, id));
        }
        let mut namer = Self::new(catalog);
        let kinds = [
            learn::<AttributeId>,
            learn::<TagId>,
            learn::<AbilityId>,
            learn::<GroupId>,
            learn::<EffectId>,
            learn::<ParameterId>,
            learn::<TemplateId>,
            learn::<ProfileId>,
        ];
        kinds.into_iter().for_each(|learn| learn(&mut namer, catalog));
        let lets = catalog.effects.iter().filter_map(Effect::persistent).flat_map(|it| &it.lets);
        lets.map(|it| &it.name).chain(&catalog.clocks).for_each(|text| _ = namer.text(text));
        namer
    }

    /// The names so far. Later captures only add to them.
    pub fn table(&self) -> &NameTable {
        &self.table
    }

    pub fn into_table(self) -> NameTable {
        self.table
    }

    /// The name of a definition.
    #[inline]
    pub fn name<I: Id>(&mut self, catalog: &Catalog, id: I) -> Name {
        let kind = NameKind::of(catalog, id);
        match self.known[kind as usize].get(id.index()) {
            Some(Some(name)) => *name,
            _ => self.learn(kind, id.index(), catalog.name(id)),
        }
    }

    #[cold]
    fn learn(&mut self, kind: NameKind, index: usize, text: &str) -> Name {
        let known = &mut self.known[kind as usize];
        known.resize(known.len().max(index + 1), None);
        *known[index].insert(self.table.push(kind, text))
    }

    /// The name for any text.
    pub fn text(&mut self, text: &str) -> Name {
        if let Some(name) = self.texts.get(text) {
            return *name;
        }
        let name = self.table.push(NameKind::Text, text);
        self.texts.insert(text.to_owned(), name);
        name
    }
}
