//! The catalog's id for each of the pack's definitions.

use abilium::{
    AbilityId, AttributeId, Catalog, DamageTypeId, EffectId, GroupId, Id, ParameterId, TagId,
    TemplateId,
};

use crate::content::{Pack, names};

pub struct Ids {
    pub tags: Vec<TagId>,
    pub attributes: Vec<AttributeId>,
    pub damage_types: Vec<DamageTypeId>,
    pub effects: Vec<EffectId>,
    pub abilities: Vec<AbilityId>,
    pub templates: Vec<TemplateId>,
    pub parameters: Vec<ParameterId>,
    /// Only those that an ability names exist.
    pub groups: Vec<(usize, GroupId)>,
}

impl Ids {
    pub fn new(pack: &Pack, catalog: &Catalog) -> Self {
        let group = |index| Some((index, catalog.id(&names::group(index)).ok()?));
        Self {
            tags: all(catalog, pack.tags.len(), |index| names::tag(pack, index)),
            attributes: all(catalog, pack.attributes.len(), names::attribute),
            damage_types: all(catalog, pack.damage_types.len(), names::damage_type),
            effects: all(catalog, pack.effects.len(), names::effect),
            abilities: all(catalog, pack.abilities.len(), names::ability),
            templates: all(catalog, pack.templates.len(), names::template),
            parameters: all(catalog, names::PARAMETERS.len(), |at| names::PARAMETERS[at].into()),
            groups: (0..names::GROUPS).filter_map(group).collect(),
        }
    }
}

fn all<I: Id>(catalog: &Catalog, count: usize, name: impl Fn(usize) -> String) -> Vec<I> {
    (0..count).map(|index| catalog.id(&name(index)).expect("the pack declares it")).collect()
}

pub fn index_of<I: PartialEq>(ids: &[I], id: I) -> usize {
    ids.iter().position(|known| *known == id).expect("every id is one of the pack's")
}
