//! The validated, immutable form of the content, as the runtime reads it.
//!
//! Except where a field says otherwise, definitions of each kind are numbered in the order of their
//! lower-cased names, so the order in which they were written changes nothing.

mod ability;
mod attribute;
mod effect;
mod migration;
mod names;
mod profile;
mod template;

use std::ops::Index;
use std::sync::Arc;

pub use ability::*;
pub use attribute::*;
pub use effect::*;
pub use migration::*;
pub use names::{Names, UnknownName};
pub use profile::*;
pub use template::*;

use crate::formula::Curve;
pub use crate::tag_query::TagQuery;
use crate::{
    AbilityId, AttributeId, DamageTypeId, EffectId, Id, Kind, ParameterId, ProfileId, TagId,
    TemplateId,
};

/// What the `[death]` table says.
#[derive(Clone, Copy, Debug)]
pub struct Death {
    /// A vital, underived attribute with a `min`, which no persistent effect modifies.
    pub health: AttributeId,
    pub tag: Option<TagId>,
}

/// Every definition of a content pack. Each list is indexed by its kind of id.
#[derive(Debug)]
pub struct Catalog {
    /// A hash of all the names, which every id of this catalog carries.
    pub stamp: u32,
    /// Indexed by [`Kind`]. Groups, parameters and extensions are declared by being mentioned.
    pub names: [Names; Kind::COUNT],
    /// The team names that templates mention, sorted.
    pub teams: Vec<String>,
    pub tags: Vec<TagQuery>,
    pub attributes: Vec<Attribute>,
    /// Every attribute after all those that it reads; see [`Attribute::rank`].
    pub attributes_by_rank: Vec<AttributeId>,
    pub curves: Vec<Arc<Curve>>,
    pub damage_types: Vec<DamageType>,
    pub effects: Vec<Effect>,
    pub abilities: Vec<Ability>,
    pub templates: Vec<Template>,
    pub profiles: Vec<Profile>,
    pub death: Option<Death>,
    pub schema_version: u32,
    /// Sorted by `from`, no two alike, all below `schema_version`.
    pub migrations: Vec<Migration>,
    /// `param.amount`, if the content mentions it.
    pub amount: Option<ParameterId>,
    /// `param.health_lost`, if the content mentions it.
    pub health_lost: Option<ParameterId>,
}

impl Catalog {
    /// The id with this index, as read from a fragment.
    #[inline]
    pub fn id<I: Id>(&self, index: u16) -> I {
        I::from_parts(index, self.stamp)
    }

    /// Every id of one kind, in order.
    pub fn ids<I: Id>(&self) -> impl ExactSizeIterator<Item = I> + use<I> {
        let stamp = self.stamp;
        (0..self.names_of::<I>().len()).map(move |index| I::from_parts(index as u16, stamp))
    }

    /// Whether `id` came from this catalog, or from one with the same names.
    #[inline]
    pub fn owns<I: Id>(&self, id: I) -> bool {
        id.stamp() == self.stamp && id.index() < self.names_of::<I>().len()
    }

    /// The id of a name or of a former name, regardless of ASCII case.
    pub fn find<I: Id>(&self, name: &str) -> Option<I> {
        self.names_of::<I>().find(name).map(|index| self.id(index))
    }

    /// Like [`find`](Self::find), with an error that suggests the nearest name.
    pub fn require<I: Id>(&self, name: &str) -> Result<I, UnknownName> {
        self.find(name).ok_or_else(|| self.names_of::<I>().unknown(I::KIND, name))
    }

    /// The name as declared. `id` must be this catalog's.
    pub fn name<I: Id>(&self, id: I) -> &str {
        self.names_of::<I>().name(id.index())
    }

    /// Whether these target effects can reach the dead, because the first of them revives.
    #[inline]
    pub fn reaches_the_dead(&self, effects: &[Listed]) -> bool {
        effects.first().is_some_and(|listed| self[listed.effect].revives())
    }

    /// The names of one kind.
    #[inline]
    pub fn names_of<I: Id>(&self) -> &Names {
        &self.names[I::KIND as usize]
    }
}

macro_rules! indexed {
    ($($id:ty => $list:ident: $definition:ty,)*) => {$(
        impl Index<$id> for Catalog {
            type Output = $definition;

            #[inline]
            fn index(&self, id: $id) -> &$definition {
                &self.$list[id.index()]
            }
        }
    )*};
}

indexed! {
    TagId => tags: TagQuery,
    AttributeId => attributes: Attribute,
    DamageTypeId => damage_types: DamageType,
    EffectId => effects: Effect,
    AbilityId => abilities: Ability,
    TemplateId => templates: Template,
    ProfileId => profiles: Profile,
}
