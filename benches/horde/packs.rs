//! Loading the game's pack and its variants.

use std::path::{Path, PathBuf};

use abilium::{AttributeId, Catalog};

use crate::on_abilium::check_names;

const UNUSED_EFFECTS: usize = 300;

/// One of the packs beside this file.
pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("horde").join(name)
}

pub fn load(pack: &Path) -> Result<Catalog, String> {
    // Cargo runs a benchmark in its package's folder, which a full path in an error makes plain.
    let pack = std::path::absolute(pack).map_err(|error| format!("PACK is not a path: {error}"))?;
    let catalog = Catalog::load(&pack).map_err(|error| error.to_string())?;
    check_names(&catalog)
        .map_err(|error| format!("{} is not a horde pack: {error}", pack.display()))?;
    Ok(catalog)
}

/// The plain pack, with content that nobody in the game ever gets.
pub fn with_unused_effects(plain: &Catalog) -> Result<Catalog, String> {
    let mut text = String::from("include = ['horde.toml']\n");
    text.extend((0..UNUSED_EFFECTS).map(|number| unused_effect(plain, number)));
    let read = |name: &str| match name {
        "generated.toml" => Ok(text.clone().into_bytes()),
        _ => std::fs::read(path(name)),
    };
    Catalog::load_with("generated.toml", read).map_err(|error| error.to_string())
}

/// Each kind is one that could slow a runtime down merely by being in the pack.
fn unused_effect(plain: &Catalog, number: usize) -> String {
    const KINDS: usize = 7;
    let modifier_among = |is_allowed: &dyn Fn(&AttributeId) -> bool| {
        let attributes: Vec<_> = plain.ids().filter(is_allowed).collect();
        let name = plain.name(attributes[number / KINDS % attributes.len()]).unwrap();
        let operation = ["add", "percent", "multiply", "set"][number % 4];
        format!("modifiers = [{{ attribute = '{name}', {operation} = 2 }}]")
    };
    let trigger = |on| format!("duration = inf, triggers = [{{ on = '{on}', apply = 'Drink' }}]");
    let (name, mut ability) = (format!("Unused{number}"), String::new());
    let keys = match number % KINDS {
        0 => modifier_among(&|_| true),
        // No persistent effect may modify health.
        1 => format!("duration = 5, {}", modifier_among(&|it| Some(*it) != plain.health())),
        2 => trigger("dealt_damage"),
        3 => trigger("killed"),
        4 => "duration = 5, period = 1, pulse_inputs = 'live', pulse.damage = 'source.Power'"
            .to_owned(),
        5 => {
            "duration = 5, modifiers = [{ attribute = 'Armor', add = 'target.Power', live = true }]"
                .to_owned()
        }
        _ => {
            ability = format!("abilities.{name} = {{ toggle = true, self = ['{name}'] }}\n");
            "duration = inf, period = 1, upkeep.Mana = 1".to_owned()
        }
    };
    format!("effects.{name} = {{ {keys} }}\n{ability}")
}
