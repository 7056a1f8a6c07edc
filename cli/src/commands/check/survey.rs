//! What `abilium check` finds out about one pack.

use std::path::Path;

use abilium::{
    AbilityId, AttributeId, Catalog, ContentError, CurveId, DamageTypeId, Diagnostic, EffectId,
    ExtensionId, GroupId, Id, Kind, Outline, ParameterId, ProfileId, TagId, TemplateId,
};

/// Each kind with the name of its list. The first six are counted in the totals.
pub const LISTS: [(Kind, &str); 11] = [
    (Kind::Tag, "tags"),
    (Kind::Attribute, "attributes"),
    (Kind::Curve, "curves"),
    (Kind::Effect, "effects"),
    (Kind::Ability, "abilities"),
    (Kind::Template, "templates"),
    (Kind::DamageType, "damage_types"),
    (Kind::Group, "groups"),
    (Kind::Parameter, "parameters"),
    (Kind::Profile, "profiles"),
    (Kind::Extension, "extensions"),
];

pub struct Definition {
    pub kind: Kind,
    pub name: String,
    /// Only an ability has one.
    pub summary: Option<String>,
    /// The definitions that mention it, by kind.
    pub users: Vec<(Kind, String)>,
}

pub struct Survey {
    pub path: String,
    pub diagnostics: Vec<Diagnostic>,
    /// Empty if the pack does not load.
    pub definitions: Vec<Definition>,
}

impl Survey {
    pub fn of(path: &Path, loaded: Result<Catalog, ContentError>) -> Self {
        let (diagnostics, definitions) = match loaded {
            Ok(catalog) => {
                let outline = catalog.outline();
                ([catalog.warnings(), outline.warnings()].concat(), definitions(&catalog, &outline))
            }
            Err(error) => (error.diagnostics().to_vec(), Vec::new()),
        };
        Self { path: path.display().to_string(), diagnostics, definitions }
    }

    pub fn errors(&self) -> usize {
        self.diagnostics.iter().filter(|it| it.is_error()).count()
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(move |it| it.kind == kind)
    }
}

impl Definition {
    /// As in `effect Burn, Hit; ability Fireball`.
    pub fn users_in_words(&self) -> String {
        let by_kind = self.users.chunk_by(|a, b| a.0 == b.0).map(|users| {
            let names: Vec<&str> = users.iter().map(|(_, name)| name.as_str()).collect();
            format!("{} {}", users[0].0, names.join(", "))
        });
        by_kind.collect::<Vec<_>>().join("; ")
    }
}

fn definitions(catalog: &Catalog, outline: &Outline<'_>) -> Vec<Definition> {
    let mut abilities = list::<AbilityId>(catalog, outline);
    for (definition, id) in abilities.iter_mut().zip(catalog.ids()) {
        definition.summary = outline.summary(id).map(str::to_owned);
    }
    let lists = [
        list::<TagId>(catalog, outline),
        list::<AttributeId>(catalog, outline),
        list::<CurveId>(catalog, outline),
        list::<EffectId>(catalog, outline),
        abilities,
        list::<TemplateId>(catalog, outline),
        list::<DamageTypeId>(catalog, outline),
        list::<GroupId>(catalog, outline),
        list::<ParameterId>(catalog, outline),
        list::<ProfileId>(catalog, outline),
        list::<ExtensionId>(catalog, outline),
    ];
    lists.into_iter().flatten().collect()
}

fn list<I: Id>(catalog: &Catalog, outline: &Outline<'_>) -> Vec<Definition> {
    let definition = |id: I| {
        let mut users: Vec<_> = outline.users(id).map(|(kind, it)| (kind, it.to_owned())).collect();
        users.sort();
        users.dedup();
        let name = catalog.name(id).unwrap_or_default().to_owned();
        Definition { kind: I::KIND, name, summary: None, users }
    };
    catalog.ids().map(definition).collect()
}
