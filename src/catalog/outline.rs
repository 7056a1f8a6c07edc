//! What `abilium check` says about a catalog.

use std::collections::HashMap;

use abilium_core::compile::{Defined, Use};
use abilium_core::diagnostic as inner;
use abilium_core::outline::{Summaries, hopeless, traps};
use abilium_core::{AbilityId, Id, Kind};

use super::{Catalog, Diagnostic};

/// A designer's view of a catalog: what each ability does, what uses what, and what looks wrong.
///
/// ```
/// use abilium::definitions::{Ability, Definitions};
///
/// let definitions = Definitions::new().ability("Blink", Ability::new().cooldown(6));
/// let catalog = abilium::Catalog::new(definitions)?;
/// let outline = catalog.outline();
/// assert_eq!(outline.summary(catalog.ability("Blink")?), Some("instant; cooldown 6 s"));
/// assert_eq!(outline.warnings()[0].message(), "nothing in the content uses ability `Blink`");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Outline<'c> {
    catalog: &'c Catalog,
    summaries: Vec<String>,
    warnings: Vec<Diagnostic>,
}

impl Catalog {
    /// Looks over the whole catalog, for tools.
    pub fn outline(&self) -> Outline<'_> {
        let origins: HashMap<_, _> =
            self.notes.authored.iter().map(|(defined, origin)| (defined, origin)).collect();
        let warning = |(defined, message): (Defined, String)| {
            let origin = origins.get(&defined).and_then(|origin| (*origin).clone());
            Diagnostic(inner::Diagnostic { message, origin, ..inner::Diagnostic::default() })
        };
        let found =
            self.unused().into_iter().chain(hopeless(&self.inner)).chain(traps(&self.inner));
        let found = found.filter(|(defined, _)| !self.notes.excuses.intended.contains(defined));
        let mut warnings: Vec<Diagnostic> = found.map(warning).collect();
        warnings.sort_by(|a, b| {
            (a.file(), a.line(), a.column()).cmp(&(b.file(), b.line(), b.column()))
        });
        let writer = Summaries::new(&self.inner);
        let summaries = self.inner.abilities.iter().map(|ability| writer.of(ability)).collect();
        Outline { catalog: self, summaries, warnings }
    }

    /// The mentions of the definitions from `first` to `last`.
    fn uses_of(&self, first: Defined, last: Defined) -> &[Use] {
        let uses = &self.notes.uses[self.notes.uses.partition_point(|it| it.used < first)..];
        &uses[..uses.partition_point(|it| it.used <= last)]
    }

    fn name_of(&self, (kind, index): Defined) -> &str {
        self.inner.names[kind as usize].name(index.into())
    }

    fn unused(&self) -> Vec<(Defined, String)> {
        let is_used = |defined: Defined| match defined {
            _ if self.notes.excuses.may_be_unused.contains(&defined) => true,
            // Only the host spawns.
            (Kind::Template, _) => true,
            (Kind::Tag, index) => self.is_tag_used(index),
            _ => self.uses_of(defined, defined).iter().any(|it| it.user != Some(defined)),
        };
        let unused = self.notes.authored.iter().map(|it| it.0).filter(|defined| !is_used(*defined));
        let message =
            |it: Defined| format!("nothing in the content uses {} `{}`", it.0, self.name_of(it));
        unused.map(|defined| (defined, message(defined))).collect()
    }

    /// Whether anything mentions the tag, a tag below it or a tag above it.
    fn is_tag_used(&self, index: u16) -> bool {
        let any_used =
            |first, last| !self.uses_of((Kind::Tag, first), (Kind::Tag, last)).is_empty();
        let (names, name) =
            (&self.inner.names[Kind::Tag as usize], self.name_of((Kind::Tag, index)));
        let mut parents = name.match_indices('.').filter_map(|(dot, _)| names.find(&name[..dot]));
        any_used(index, self.inner.tags[usize::from(index)].last)
            || parents.any(|it| any_used(it, it))
    }
}

impl<'c> Outline<'c> {
    /// One line on an ability's cost, timing and effects. Its wording may change between releases.
    pub fn summary(&self, ability: AbilityId) -> Option<&str> {
        self.catalog.current(ability).map(|ability| self.summaries[ability.index()].as_str())
    }

    /// The kind and the name of each definition that mentions this one.
    pub fn users<I: Id>(&self, id: I) -> impl Iterator<Item = (Kind, &'c str)> + use<'c, I> {
        let (catalog, defined) = (self.catalog, (I::KIND, id.index() as u16));
        let uses = if catalog.inner.owns(id) { catalog.uses_of(defined, defined) } else { &[] };
        uses.iter().filter_map(|it| it.user).map(|user| (user.0, catalog.name_of(user)))
    }

    /// Definitions that nothing in the content uses, abilities that can never pass their gates, and
    /// rules that probably surprise their author.
    ///
    /// Imported tags and curves are left out, and so is what the content's `library` and `intended`
    /// keys excuse. [`Catalog::warnings`] has the loader's own warnings.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
