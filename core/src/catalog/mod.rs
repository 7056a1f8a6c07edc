//! The validated, immutable form of the content, as the runtime reads it.
//!
//! Except where a field says otherwise, definitions of each kind are numbered in the order of their
//! lower-cased names, so the order in which they were written changes nothing.

mod ability;
mod area;
mod attribute;
mod clock;
mod effect;
mod lineage;
mod migration;
mod names;
mod profile;
mod reaction;
mod template;

use std::ops::Index;
use std::sync::Arc;

pub use ability::*;
pub use area::*;
pub use attribute::*;
pub use clock::Clock;
pub use effect::*;
pub use lineage::Lineage;
pub use migration::*;
pub use names::{Names, UnknownName};
pub use profile::*;
pub use reaction::*;
pub use template::*;

use crate::definitions::Visibility;
use crate::formula::{Curve, Input, TagContext};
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
    pub entries: Vec<Entry>,
    /// The tags of each [`TagContext`]. The first is empty.
    pub tag_sets: Vec<Vec<TagId>>,
    /// The names that follow `cause.` in some formula.
    pub cause_names: Vec<String>,
    /// Whether any formula reads `hit`.
    pub reads_hits: bool,
    /// The attributes that follow `owner.` in some formula. Distinct, and in the order of their ids.
    pub owner_attributes: Vec<AttributeId>,
    /// The names of the clocks, sorted regardless of case.
    pub clocks: Vec<String>,
    /// `param.held`, if the content mentions it.
    pub held: Option<ParameterId>,
    pub measured: Measured,
    pub secrets: Secrets,
}

/// What each `visible_to` says, by id. A tag that does not say has its parent's.
#[derive(Debug, Default)]
pub struct Secrets {
    pub attributes: Vec<Option<Visibility>>,
    pub tags: Vec<Option<Visibility>>,
    pub effects: Vec<Option<Visibility>>,
}

/// The parameters that the runtime gives to what follows from an effect, if the content mentions them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measured {
    pub amount: Option<ParameterId>,
    pub health_lost: Option<ParameterId>,
    pub overheal: Option<ParameterId>,
    pub prevented: Option<ParameterId>,
}

impl Measured {
    pub fn contains(self, id: ParameterId) -> bool {
        [self.amount, self.health_lost, self.overheal, self.prevented].contains(&Some(id))
    }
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

    /// What an input of a formula is, where the formula has this context.
    pub fn scoped(&self, input: Input, context: Option<TagContext>) -> Input {
        match (input, context) {
            (Input::Attribute(subject, id), Some(context)) if self[id].is_scoped => {
                Input::Scoped(subject, id, context)
            }
            (Input::Owner(id, _), Some(_)) if self[id].is_scoped => Input::Owner(id, context),
            _ => input,
        }
    }

    /// `None` for seconds.
    pub fn clock_name(&self, clock: Clock) -> Option<&str> {
        let Clock::Ticks(position) = clock else { return None };
        Some(&self.clocks[usize::from(position)])
    }

    /// The clock with this name, regardless of ASCII case.
    pub fn clock_named(&self, name: &str) -> Option<Clock> {
        let name = name.trim().to_ascii_lowercase();
        let found = self.clocks.binary_search_by(|it| it.to_ascii_lowercase().cmp(&name));
        found.ok().map(|position| Clock::Ticks(position as u16))
    }

    /// A hash of the names of a scoped input's tags, for saves and payloads; 0 for any other input.
    pub fn context_key(&self, input: Input) -> u64 {
        let (Input::Scoped(.., context) | Input::Owner(_, Some(context))) = input else { return 0 };
        let keys = self.tag_sets[context.set as usize].iter();
        keys.fold(0, |sum, tag| sum.wrapping_add(self.names_of::<TagId>().key(tag.index())))
    }

    /// The position among `cause_names` of a `let`'s name.
    pub fn cause_named(&self, name: &str) -> Option<u16> {
        self.cause_names.iter().position(|it| it.eq_ignore_ascii_case(name)).map(|it| it as u16)
    }

    /// The names of one kind.
    #[inline]
    pub fn names_of<I: Id>(&self) -> &Names {
        &self.names[I::KIND as usize]
    }
}

impl Index<EntryId> for Catalog {
    type Output = Entry;

    #[inline]
    fn index(&self, id: EntryId) -> &Entry {
        &self.entries[id.0 as usize]
    }
}

impl Index<EntryList> for Catalog {
    type Output = [Entry];

    #[inline]
    fn index(&self, list: EntryList) -> &[Entry] {
        &self.entries[list.indexes()]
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
