//! Why an operation failed, in one word. Only a cold path makes a [`Refusal`] of it.

use std::cell::Cell;

use abilium_core::{About, Catalog, Code, EffectId, Id, Kind, Refusal, Short, Subject};

#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
pub struct Fault {
    pub code: Code,
    subject: Option<Subject>,
    /// One more than the position of the failing entry; 0 for none.
    entry: u8,
    /// What kind of definition `name` is the index of. Without one, a `name` says that the rest of
    /// the refusal has been [kept](Reasons::keep).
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

    /// Blames an effect's recipient, unless the effect has found its source at fault.
    pub fn on_side(self, recipient: Subject) -> Self {
        if self.subject == Some(Subject::Source) { self } else { self.of(recipient) }
    }

    /// For a position in a list of effects, all of which are short.
    pub fn at(self, position: usize) -> Self {
        Self { entry: position as u8 + 1, ..self }
    }

    /// Names the effect that was refused, unless one of its `then` has been named.
    pub fn in_effect(self, effect: EffectId) -> Self {
        if self.effect == Short::NONE { Self { effect: Short::of(effect), ..self } } else { self }
    }

    /// Whether `optional` lets the rest go on.
    pub fn can_be_resisted(self) -> bool {
        matches!(
            self.code,
            Code::Immune | Code::StackLimit | Code::EffectCapacity | Code::InvalidDuration
        )
    }
}

/// Turns faults into refusals, and keeps the one refusal that says more than a word can.
#[derive(Clone, Copy)]
pub struct Reasons<'a> {
    pub catalog: &'a Catalog,
    pub kept: &'a Cell<Option<Refusal>>,
}

impl Reasons<'_> {
    /// A fault that stands for this refusal, until the next is kept.
    #[cold]
    pub fn keep(self, refusal: Refusal) -> Fault {
        self.kept.set(Some(refusal));
        Fault { name: 1, ..refusal.code.into() }
    }

    #[cold]
    pub fn refusal(self, fault: Fault) -> Refusal {
        let (Fault { code, subject, entry, about, name, effect }, catalog) = (fault, self.catalog);
        let kept = self.kept.get().filter(|_| about.is_none() && name != 0);
        let mut refusal = kept.unwrap_or(code.into());
        refusal.subject = subject.or(refusal.subject);
        refusal.index = entry.checked_sub(1).map(usize::from).or(refusal.index);
        refusal.effect = effect.get(catalog.stamp).or(refusal.effect);
        refusal.about = match about {
            Some(Kind::Attribute) => Some(About::Attribute(catalog.id(name))),
            Some(Kind::Tag) => Some(About::Tag(catalog.id(name))),
            Some(Kind::Group) => Some(About::Group(catalog.id(name))),
            Some(Kind::Parameter) => Some(About::Parameter(catalog.id(name))),
            Some(Kind::Ability) => Some(About::Ability(catalog.id(name))),
            _ => refusal.about,
        };
        refusal
    }
}

/// What a transaction can fail with: a fault, or anything that is made of a refusal.
pub trait Failure {
    fn of_fault(fault: Fault, reasons: Reasons<'_>) -> Self;
}

impl Failure for Fault {
    fn of_fault(fault: Fault, _: Reasons<'_>) -> Self {
        fault
    }
}

impl<E: From<Refusal>> Failure for E {
    fn of_fault(fault: Fault, reasons: Reasons<'_>) -> Self {
        reasons.refusal(fault).into()
    }
}
