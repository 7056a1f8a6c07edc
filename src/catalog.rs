//! The public face of the compiled content.

mod diagnostic;
mod facts;

mod outline;
#[cfg(feature = "content")]
mod scenario;

use std::fmt;
use std::sync::{Arc, OnceLock};

use abilium_core::catalog::UnknownName;
use abilium_core::compile::{Defined, Use};
use abilium_core::definitions::Definitions;
use abilium_core::diagnostic::{self as inner, Excuses, Loaded, Origin};
#[cfg(feature = "__tools")]
use abilium_core::source::Source;
use abilium_core::{
    AbilityId, About, AttributeId, DamageTypeId, EffectId, GroupId, Id, Meta, ParameterId, Refusal,
    TagId, Team, TemplateId,
};

pub use abilium_core::outline::Intent;
pub use diagnostic::{ContentError, Diagnostic};
pub use facts::{AbilityInfo, EffectInfo, TemplateInfo};
pub use outline::Outline;
#[cfg(feature = "content")]
pub use scenario::Scenario;

/// A checked and compiled content pack. It never changes, and cloning it is cheap.
///
/// It turns names into small ids, regardless of ASCII case. Look each name up once and keep the id.
///
/// ```
/// use abilium::Catalog;
/// use abilium::definitions::{Ability, Attribute, Definitions};
///
/// let definitions = Definitions::new()
///     .attribute("Mana", Attribute::new().default(100).min(0))
///     .ability("Blink", Ability::new().cost("Mana", 20).cooldown(6));
/// let catalog = Catalog::new(definitions)?;
///
/// let blink = catalog.ability("blink")?;
/// assert_eq!(catalog.name(blink), Some("Blink"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Catalog {
    pub(crate) inner: Arc<abilium_core::Catalog>,
    notes: Arc<Notes>,
    /// Empty unless this is the catalog of a runtime that has been patched.
    pub(crate) lineage: abilium_core::catalog::Lineage,
}

/// What tools ask about, and the runtime never does.
struct Notes {
    warnings: Vec<Diagnostic>,
    uses: Vec<Use>,
    authored: Vec<(Defined, Option<Origin>)>,
    excuses: Excuses,
    intents: OnceLock<Vec<Intent>>,
    #[cfg(feature = "__tools")]
    source: Source,
}

macro_rules! lookups {
    ($($method:ident $id:ident $noun:literal,)*) => {$(
        #[doc = concat!("The id of ", $noun, ", or an error that suggests the nearest name.")]
        pub fn $method(&self, name: &str) -> Result<$id, UnknownName> {
            self.inner.require(name)
        }
    )*};
}

impl Catalog {
    /// Checks and compiles definitions that were built in Rust.
    pub fn new(definitions: Definitions) -> Result<Self, ContentError> {
        Self::from_loaded(Loaded::new(definitions))
    }

    /// Loads a pack from TOML text, which cannot name other files.
    ///
    /// ```
    /// let error = abilium::Catalog::from_toml("[abilities.Blink]\ncooldwn = 6").unwrap_err();
    /// let first = &error.diagnostics()[0];
    /// assert_eq!((first.line(), first.suggestion()), (Some(2), Some("cooldown")));
    /// ```
    #[cfg(feature = "content")]
    pub fn from_toml(text: &str) -> Result<Self, ContentError> {
        Self::from_loaded(abilium_content::load_text(text))
    }

    /// Loads a pack from a TOML file, or from a folder whose `*.toml` files are merged.
    #[cfg(feature = "content")]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self, ContentError> {
        Self::load_from(path.as_ref(), &mut abilium_content::Disk)
    }

    /// For the studio, which notes the files that a pack is read from.
    #[cfg(feature = "content")]
    #[doc(hidden)]
    pub fn load_from(
        path: &std::path::Path,
        files: &mut dyn abilium_content::Files,
    ) -> Result<Self, ContentError> {
        Self::from_loaded(abilium_content::load(path, files))
    }

    /// Loads the TOML file `path` and all that it names through `read`, for packed assets.
    ///
    /// `read` is called once for each file, with a path that is joined with `/`.
    ///
    /// ```
    /// let catalog = abilium::Catalog::load_with("packs/main.toml", |path| match path {
    ///     "packs/main.toml" => Ok(b"include = ['../base.toml']".to_vec()),
    ///     "base.toml" => Ok(b"tags = ['State.Dead']".to_vec()),
    ///     _ => Err(std::io::ErrorKind::NotFound.into()),
    /// })?;
    /// assert!(catalog.tag("State.Dead").is_ok());
    /// # Ok::<(), abilium::ContentError>(())
    /// ```
    #[cfg(feature = "content")]
    pub fn load_with(
        path: &str,
        read: impl FnMut(&str) -> std::io::Result<Vec<u8>>,
    ) -> Result<Self, ContentError> {
        Self::from_loaded(abilium_content::load(path.as_ref(), &mut abilium_content::Hosted(read)))
    }

    /// The JSON Schema (draft 7) of a content file, for editors.
    #[cfg(feature = "schema")]
    pub fn schema() -> String {
        abilium_content::schema()
    }

    /// This content, changed and compiled again. It is for the tools, and no part of the public interface.
    #[cfg(feature = "__tools")]
    #[doc(hidden)]
    pub fn amended(&self, amend: impl FnOnce(Source) -> Source) -> Result<Self, ContentError> {
        Self::from_loaded(Loaded::from_source(amend(self.notes.source.clone())))
    }

    fn from_loaded(loaded: Result<Loaded, Vec<inner::Diagnostic>>) -> Result<Self, ContentError> {
        let Loaded { catalog, warnings, uses, authored, excuses, source: _source } =
            loaded.map_err(ContentError::new)?;
        let warnings = warnings.into_iter().map(Diagnostic).collect();
        let notes = Notes {
            warnings,
            uses,
            authored,
            excuses,
            intents: OnceLock::new(),
            #[cfg(feature = "__tools")]
            source: _source,
        };
        Ok(Self { inner: Arc::new(catalog), notes: Arc::new(notes), lineage: Default::default() })
    }

    /// What was doubtful in the content, but did not stop it from loading.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.notes.warnings
    }

    lookups! {
        attribute AttributeId "an attribute",
        tag TagId "a tag",
        effect EffectId "an effect",
        ability AbilityId "an ability",
        template TemplateId "a template",
        group GroupId "a cooldown group",
        parameter ParameterId "a parameter",
        damage_type DamageTypeId "a damage type",
    }

    /// The id of a name of any kind, as in `catalog.id::<ProfileId>("Hero")`.
    pub fn id<I: Id>(&self, name: &str) -> Result<I, UnknownName> {
        self.inner.require(name)
    }

    /// Every id of one kind, in the order of their names. The extensions that the content names are
    /// `ids::<ExtensionId>()`.
    pub fn ids<I: Id>(&self) -> impl ExactSizeIterator<Item = I> + use<I> {
        self.inner.ids()
    }

    /// This catalog's id for one of its own, or for one from before a [patch](crate::Runtime::patch) whose
    /// name still exists. Events and reads give these, so use it before comparing an old id with them.
    pub fn current<I: Id>(&self, id: I) -> Option<I> {
        Some(self.lineage.current(&self.inner, id)).filter(|id| self.inner.owns(*id))
    }

    /// The name as it was declared, or `None` for an id of another catalog.
    pub fn name<I: Id>(&self, id: I) -> Option<&str> {
        self.current(id).map(|id| self.inner.name(id))
    }

    /// The definition's `meta`, if it has one.
    pub fn meta<I: Id>(&self, id: I) -> Option<&Meta> {
        self.inner.names_of::<I>().meta(self.current(id)?.index())
    }

    /// The name of a team that a template mentions.
    pub fn team_name(&self, team: Team) -> Option<&str> {
        self.inner.teams.iter().map(String::as_str).find(|name| Team::named(name) == team)
    }

    /// The attribute that damage comes off, if the content has `[death]`.
    pub fn health(&self) -> Option<AttributeId> {
        self.inner.death.map(|death| death.health)
    }

    /// A refusal in words, with the names of the definitions in it.
    pub fn describe(&self, refusal: &Refusal) -> String {
        let about = |about| match about {
            About::Attribute(id) => self.label(id),
            About::Tag(id) => self.label(id),
            About::Group(id) => self.label(id),
            About::Parameter(id) => self.label(id),
            About::Ability(id) => self.label(id),
            About::Extension(id) => self.label(id),
            other => format!("{other:?}"),
        };
        let mut text = String::new();
        // Writing to a string cannot fail.
        _ = refusal.describe(&mut text, |effect| self.label(effect), about);
        text
    }

    fn label<I: Id>(&self, id: I) -> String {
        self.name(id).map_or_else(|| format!("{id:?}"), |name| format!("{} {name}", I::KIND))
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Catalog")
            .field("attributes", &self.inner.attributes.len())
            .field("tags", &self.inner.tags.len())
            .field("effects", &self.inner.effects.len())
            .field("abilities", &self.inner.abilities.len())
            .field("templates", &self.inner.templates.len())
            .finish_non_exhaustive()
    }
}
