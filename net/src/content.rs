//! What both sides work out from the content alone.

use std::fmt::{self, Write};
use std::sync::Arc;

use abilium_core::catalog::Bound;
use abilium_core::definitions::Visibility;
use abilium_core::{AttributeId, Catalog, EffectId, Id, TagId, TemplateId};
use abilium_effects::Rules;
use abilium_persistence::snapshot::{Dictionary, Meanings, Namer};
use xxhash_rust::xxh3::Xxh3;

/// How much of one entity a client is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    Public,
    Team,
    Owner,
}

/// The least sight that shows something, if any does.
fn least_sight(visibility: Visibility) -> Option<Sight> {
    match visibility {
        Visibility::Everyone => Some(Sight::Public),
        Visibility::Team => Some(Sight::Team),
        Visibility::Owner => Some(Sight::Owner),
        _ => None,
    }
}

impl Sight {
    pub const ALL: [Self; 3] = [Self::Public, Self::Team, Self::Owner];

    /// Whether it shows something of which the content says this, or else has that default.
    #[inline]
    pub fn shows(self, said: Option<Visibility>, default: Visibility) -> bool {
        least_sight(said.unwrap_or(default)).is_some_and(|least| least <= self)
    }
}

pub struct Content {
    pub rules: Arc<Rules>,
    pub fingerprint: u64,
    /// It knows every name, so a record's are the same numbers on both sides.
    pub namer: Namer,
    meanings: Meanings,
    /// Health and its bounds.
    public_by_default: Vec<AttributeId>,
    /// For each sight but the owner's, the attributes that it shows, apart from health.
    shown: [Vec<AttributeId>; 2],
    /// If not, a team sees what everyone does.
    pub has_team_secrets: bool,
}

impl Content {
    pub fn of(rules: &Arc<Rules>) -> Self {
        let (namer, health) = (Namer::of_all(rules), rules.death.map(|it| it.health));
        let bounds = health.into_iter().flat_map(|id| [rules[id].min, rules[id].max]);
        let bounds =
            bounds.filter_map(|it| if let Bound::Attribute(id) = it { Some(id) } else { None });
        let secrets = &rules.secrets;
        let mut said = secrets.attributes.iter().chain(&secrets.tags).chain(&secrets.effects);
        let mut content = Self {
            rules: rules.clone(),
            fingerprint: fingerprint(rules),
            meanings: Dictionary::new(rules, namer.table()).expect(OWN_NAMES).into_meanings(),
            namer,
            public_by_default: health.into_iter().chain(bounds).collect(),
            shown: Default::default(),
            has_team_secrets: said.any(|it| *it == Some(Visibility::Team)),
        };
        content.shown = [Sight::Public, Sight::Team].map(|sight| {
            rules
                .ids()
                .filter(|id| Some(*id) != health && content.shows_attribute(sight, *id))
                .collect()
        });
        content
    }

    pub fn dictionary(&self) -> Dictionary<'_> {
        Dictionary::with_meanings(&self.rules, self.namer.table(), self.meanings.clone())
            .expect(OWN_NAMES)
    }

    /// Health, if this sight shows it.
    #[inline]
    pub fn health(&self, sight: Sight) -> Option<AttributeId> {
        self.rules.death.map(|it| it.health).filter(|id| {
            sight.shows(self.rules.secrets.attributes[id.index()], Visibility::Everyone)
        })
    }

    /// The other attributes that the public or a team sees.
    #[inline]
    pub fn attributes(&self, sight: Sight) -> &[AttributeId] {
        &self.shown[usize::from(sight != Sight::Public)]
    }

    pub fn shows_attribute(&self, sight: Sight, id: AttributeId) -> bool {
        let default = if self.public_by_default.contains(&id) {
            Visibility::Everyone
        } else {
            Visibility::Owner
        };
        sight.shows(self.rules.secrets.attributes[id.index()], default)
    }

    #[inline]
    pub fn shows_tag(&self, sight: Sight, id: TagId) -> bool {
        sight.shows(self.rules.secrets.tags[id.index()], Visibility::Everyone)
    }

    pub fn shows_state(&self, sight: Sight, id: TagId) -> bool {
        sight.shows(self.rules.secrets.tags[id.index()], Visibility::Owner)
    }

    #[inline]
    pub fn shows_effect(&self, sight: Sight, id: EffectId) -> bool {
        sight.shows(self.rules.secrets.effects[id.index()], Visibility::Everyone)
    }

    /// What a client holds for an attribute that it is not told.
    pub fn stand_in(&self, template: TemplateId, id: AttributeId) -> f64 {
        let start = self.rules[template].attributes.iter().find(|it| it.0 == id);
        start.map_or(self.rules[id].default, |it| it.1)
    }
}

const OWN_NAMES: &str = "a catalog knows its own names";

/// A hash of every name and number that decides play. `meta`, former names and migrations do not.
fn fingerprint(catalog: &Catalog) -> u64 {
    struct Hasher(Xxh3);
    impl Write for Hasher {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.update(text.as_bytes());
            Ok(())
        }
    }
    let Catalog {
        stamp,
        names,
        teams,
        tags,
        attributes,
        curves,
        damage_types,
        effects,
        abilities,
        templates,
        profiles,
        death,
        entries,
        tag_sets,
        cause_names,
        clocks,
        secrets,
        schema_version: _,
        migrations: _,
        // These follow from the rest.
        attributes_by_rank: _,
        reads_hits: _,
        owner_attributes: _,
        held: _,
        measured: _,
    } = catalog;
    let names: Vec<_> = names.iter().flat_map(|it| (0..it.len()).map(|at| it.key(at))).collect();
    let vocabulary = (stamp, names, teams, tags, tag_sets, cause_names, clocks, secrets);
    let definitions =
        (attributes, curves, damage_types, effects, abilities, templates, profiles, death, entries);
    let mut hasher = Hasher(Xxh3::new());
    write!(hasher, "{vocabulary:?}{definitions:?}").expect("a hasher takes any text");
    hasher.0.digest()
}
