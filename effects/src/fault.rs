//! Why an operation failed, in one word. Only a cold path makes a [`Refusal`] of it.

use abilium_core::{
    AbilityId, About, AttributeId, Catalog, Code, EffectId, GroupId, Id, Kind, ParameterId,
    Refusal, Short, Subject, TagId,
};

#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
pub struct Fault {
    pub code: Code,
    subject: Option<Subject>,
    /// One more than the position of the failing entry; 0 for none.
    entry: u8,
    /// What kind of definition `name` is the index of.
    about: Option<Kind>,
    name: u16,
    effect: Short<EffectId>,
}

const _: () = assert!(size_of::<Result<(), Fault>>() == size_of::<u64>());

impl From<Code> for Fault {
    #[cold]
    fn from(code: Code) -> Self {
        Self { code, subject: None, entry: 0, about: None, name: 0, effect: Short::NONE }
    }
}

impl Fault {
    /// A fault about one definition.
    #[cold]
    pub fn about<I: Id>(code: Code, id: I) -> Self {
        Self { about: Some(I::KIND), name: id.index() as u16, ..code.into() }
    }

    pub fn of(self, subject: Subject) -> Self {
        Self { subject: Some(subject), ..self }
    }

    /// For a position in a list of effects, all of which are short.
    pub fn at(self, position: usize) -> Self {
        Self { entry: position as u8 + 1, ..self }
    }

    pub fn in_effect(self, effect: EffectId) -> Self {
        Self { effect: Short::of(effect), ..self }
    }

    /// The refusal, without any figures that a transaction keeps beside it.
    #[cold]
    pub fn refusal(self, catalog: &Catalog) -> Refusal {
        let mut refusal = Refusal::from(self.code);
        refusal.subject = self.subject;
        refusal.index = self.entry.checked_sub(1).map(usize::from);
        refusal.effect = self.effect.get(catalog.stamp);
        refusal.about = self.about.and_then(|kind| match kind {
            AttributeId::KIND => Some(About::Attribute(catalog.id(self.name))),
            TagId::KIND => Some(About::Tag(catalog.id(self.name))),
            GroupId::KIND => Some(About::Group(catalog.id(self.name))),
            ParameterId::KIND => Some(About::Parameter(catalog.id(self.name))),
            AbilityId::KIND => Some(About::Ability(catalog.id(self.name))),
            _ => None,
        });
        refusal
    }
}
