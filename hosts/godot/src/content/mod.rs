//! The content resource.

mod export;
mod files;
pub mod loader;

use std::time::{Duration, Instant};

use abilium::{
    AbilityId, AttributeId, Catalog, DamageTypeId, EffectId, Id, Meta, TagId, TemplateId,
};
use godot::prelude::*;

use self::files::{Problem, Reading};
use crate::record;
use crate::refusal::name_of;

const LOOK_EVERY: Duration = Duration::from_millis(500);

/// Attributes, effects, abilities and templates, from a TOML file.
///
/// Get one with `load("res://pack.toml")`, or drag the file onto a world's `content`. A file with errors still loads, so that it can be mended while the game runs.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct AbiliumContent {
    /// The latest reading, sound or not.
    reading: Option<Reading>,
    /// The latest sound content.
    catalog: Option<Catalog>,
    last_look: Option<Instant>,
    base: Base<Resource>,
}

/// Calls a function that is generic over the kind of definition.
macro_rules! by_kind {
    ($kind:expr, $function:ident $arguments:tt) => {
        match $kind.to_string().as_str() {
            "abilities" => $function::<AbilityId> $arguments,
            "attributes" => $function::<AttributeId> $arguments,
            "damage_types" => $function::<DamageTypeId> $arguments,
            "effects" => $function::<EffectId> $arguments,
            "tags" => $function::<TagId> $arguments,
            "templates" => $function::<TemplateId> $arguments,
            other => {
                godot_error!(
                    "Abilium: `{other}` is not abilities, attributes, damage_types, effects, tags or templates"
                );
                Default::default()
            }
        }
    };
}

#[godot_api]
impl AbiliumContent {
    /// A reload found errors, so the old content stays. See `get_diagnostics`.
    #[signal]
    fn rejected();

    /// Reads the files again. If they are sound, it emits `changed`, every world that uses it takes the new rules, and it returns `true`. Otherwise it logs the errors and emits `rejected`.
    #[func(gd_self)]
    fn reload(mut this: Gd<Self>) -> bool {
        let Some(path) = this.bind().reading.as_ref().map(|it| it.path.clone()) else {
            godot_error!(
                "Abilium: this content has no file. Load a .toml file instead of making one"
            );
            return false;
        };
        let is_sound = Self::read(&mut this, &path);
        this.emit_signal(if is_sound { "changed" } else { "rejected" }, &[]);
        is_sound
    }

    /// Whether it has rules that a world can run, from this reading or an earlier one.
    #[func]
    fn is_usable(&self) -> bool {
        self.catalog.is_some()
    }

    /// The errors and warnings of the latest reading. Each has `is_error`, `message`, `file`, `line` and `column`. The last two count from 1, and are 0 if there is no such place.
    #[func]
    fn get_diagnostics(&self) -> Array<VarDictionary> {
        let record = |it: &Problem| {
            record! {
                "is_error" => it.is_error,
                "message" => it.message,
                "file" => it.file,
                "line" => it.line as i64,
                "column" => it.column as i64,
            }
        };
        self.reading.iter().flat_map(|it| &it.problems).map(record).collect()
    }

    /// Every name of one `kind`, in order: `abilities`, `attributes`, `damage_types`, `effects`, `tags` or `templates`.
    #[func]
    fn get_names(&self, kind: StringName) -> Array<StringName> {
        self.catalog.as_ref().map(|it| by_kind!(kind, names(it))).unwrap_or_default()
    }

    /// A definition's `meta`, such as its icon, or `null` if it has none. The `kind` is as for `get_names`.
    #[func]
    fn get_definition_meta(&self, kind: StringName, name: StringName) -> Variant {
        self.catalog.as_ref().map(|it| by_kind!(kind, meta(it, &name))).unwrap_or_default()
    }
}

impl AbiliumContent {
    pub fn catalog(&self) -> Option<Catalog> {
        self.catalog.clone()
    }

    /// Returns whether the files were sound.
    fn read(this: &mut Gd<Self>, path: &str) -> bool {
        let (reading, catalog) = Reading::of(path);
        reading.problems.iter().for_each(Problem::log);
        let (mut it, is_sound) = (this.bind_mut(), catalog.is_some());
        it.reading = Some(reading);
        it.catalog = catalog.or(it.catalog.take());
        is_sound
    }

    pub fn reload_if_edited(mut this: Gd<Self>) {
        let mut it = this.bind_mut();
        if it.last_look.is_some_and(|then| then.elapsed() < LOOK_EVERY) {
            return;
        }
        it.last_look = Some(Instant::now());
        let is_edited = it.reading.as_ref().is_some_and(Reading::is_stale);
        drop(it);
        if is_edited {
            Self::reload(this);
        }
    }
}

fn names<I: Id>(catalog: &Catalog) -> Array<StringName> {
    catalog.ids::<I>().map(|id| name_of::<I>(catalog, id)).collect()
}

fn meta<I: Id>(catalog: &Catalog, name: &StringName) -> Variant {
    let id =
        catalog.id::<I>(&name.to_string()).inspect_err(|error| godot_error!("Abilium: {error}"));
    id.ok().and_then(|id| catalog.meta(id)).map(variant).unwrap_or_default()
}

fn variant(meta: &Meta) -> Variant {
    match meta {
        Meta::Bool(it) => it.to_variant(),
        Meta::Integer(it) => it.to_variant(),
        Meta::Float(it) => it.to_variant(),
        Meta::Text(it) => it.to_variant(),
        Meta::List(items) => items.iter().map(variant).collect::<VarArray>().to_variant(),
        Meta::Table(entries) => (entries.iter().map(|(key, it)| (key.to_variant(), variant(it))))
            .collect::<VarDictionary>()
            .to_variant(),
        _ => Variant::nil(),
    }
}
