//! `abilium schema`, as an independent validator sees it.

use abilium_tools::battle::BUILT_IN_PACK;
use serde_json::{Value, json};
use toml::de::{DeTable, DeValue};

use crate::launch::Folder;
use crate::manual;

fn to_json(value: &DeValue<'_>) -> Value {
    match value {
        DeValue::String(text) => json!(text),
        DeValue::Boolean(truth) => json!(truth),
        DeValue::Integer(it) => json!(i64::from_str_radix(it.as_str(), it.radix()).unwrap()),
        // JSON has no `inf`.
        DeValue::Float(it) => json!(it.as_str().parse::<f64>().unwrap().min(f64::MAX)),
        DeValue::Datetime(moment) => json!(moment.to_string()),
        DeValue::Array(items) => items.iter().map(|item| to_json(item.get_ref())).collect(),
        DeValue::Table(table) => table
            .iter()
            .map(|(key, it)| (key.get_ref().to_string(), to_json(it.get_ref())))
            .collect(),
    }
}

/// Compiling also checks the schema against its own meta-schema.
fn validator() -> impl Fn(&str) -> Result<(), String> {
    let finished = Folder::with(&[]).run("schema");
    assert_eq!((finished.status, finished.err.as_str()), (0, ""));
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler
        .add_resource("urn:abilium:schema", serde_json::from_str(&finished.out).unwrap())
        .unwrap();
    let schema = compiler.compile("urn:abilium:schema", &mut schemas).unwrap();
    move |pack| {
        let pack = to_json(&DeValue::Table(DeTable::parse(pack).unwrap().into_inner()));
        schemas.validate(&pack, schema).map_err(|error| format!("{error:#}"))
    }
}

#[test]
fn the_built_in_pack_and_every_recipe_are_valid() {
    let validate = validator();
    let recipes = manual::blocks(include_str!("../../../docs/cookbook.md"));
    for pack in recipes.iter().map(String::as_str).chain([BUILT_IN_PACK]) {
        validate(pack).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn a_slip_in_the_built_in_pack_is_not() {
    let validate = validator();
    for (right, wrong) in [
        ("cooldown = ", "cooldwn = "),
        ("affects = \"foes\"", "affects = \"fiends\""),
        ("optional = true", "optional = 1"),
        ("[templates.", "[template."),
    ] {
        assert!(validate(&BUILT_IN_PACK.replace(right, wrong)).is_err(), "{wrong}");
    }
}
