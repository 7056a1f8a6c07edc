//! The schema and the loader agree.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use toml::de::{DeTable, DeValue};

use crate::EVERY_KEY;

/// Checks TOML against the parts of JSON Schema that the schema uses.
struct Validator<'s> {
    root: &'s Json,
    /// The schema of each property that has been met.
    met: BTreeSet<*const Json>,
}

impl Validator<'_> {
    fn accepts(&mut self, schema: &Json, value: &DeValue) -> bool {
        if let Some(pointer) = schema["$ref"].as_str() {
            return self.accepts(self.root.pointer(&pointer[1..]).unwrap(), value);
        }
        if let Some(choices) = schema["anyOf"].as_array().or(schema["allOf"].as_array())
            && !choices.iter().any(|choice| self.accepts(choice, value))
        {
            return false;
        }
        if let Some(words) = schema["enum"].as_array() {
            return words.iter().any(|word| word.as_str() == value.as_str());
        }
        let kind = match value.type_str() {
            "integer" | "float" => "number",
            "table" => "object",
            other => other,
        };
        let fits = schema["type"].to_string().contains(kind);
        match value {
            DeValue::Table(table) if schema["type"].is_null() => has_required(schema, table),
            _ if schema["type"].is_null() => true,
            DeValue::Array(items) => {
                fits && items.iter().all(|it| self.accepts(&schema["items"], it.get_ref()))
            }
            DeValue::Table(table) => fits && self.accepts_table(schema, table),
            _ => fits,
        }
    }

    fn accepts_table(&mut self, schema: &Json, table: &DeTable) -> bool {
        has_required(schema, table)
            && table.iter().all(|(key, value)| {
                let inner = schema["properties"]
                    .get(&**key.get_ref())
                    .unwrap_or(&schema["additionalProperties"]);
                self.met.insert(inner);
                inner != false && self.accepts(inner, value.get_ref())
            })
    }
}

fn has_required(schema: &Json, table: &DeTable) -> bool {
    let mut required = schema["required"].as_array().into_iter().flatten();
    required.all(|key| table.contains_key(key.as_str().unwrap()))
}

fn schema() -> Json {
    serde_json::from_str(&abilium_content::schema()).unwrap()
}

fn parsed(text: &str) -> DeValue<'_> {
    DeValue::Table(DeTable::parse(text).unwrap().into_inner())
}

#[test]
fn every_key_of_the_schema_is_described_and_loads() {
    let text = format!(
        "include = []\ntag_files = []\ncurve_files = []\nintended = []\nlibrary = false\n{EVERY_KEY}\n[scenarios]\na = ''"
    );
    abilium_content::load_text(&text).unwrap();
    let root = &schema();
    let mut validator = Validator { root, met: BTreeSet::new() };
    assert!(validator.accepts(root, &parsed(&text)));
    let manual =
        [include_str!("../../../docs/content.md"), include_str!("../../../docs/content-keys.md")]
            .concat();
    for table in root["definitions"].as_object().unwrap().values().chain([root]) {
        for (key, property) in table["properties"].as_object().unwrap() {
            assert!(
                validator.met.contains(&std::ptr::from_ref(property)),
                "`{key}` is not in the pack"
            );
            assert!(property["description"].as_str().is_some_and(|it| it.ends_with('.')), "{key}");
            assert!(manual.contains(&format!("`{key}`")), "`{key}` is not in the manual");
        }
    }
}

#[test]
fn the_schema_and_the_loader_refuse_the_same_shapes() {
    let root = &schema();
    let cases = [
        "effect = {}",
        "effects.E.duraton = 1",
        "effects.E.tags = 'A'",
        "effects.E.damage = [1]",
        "effects.E = { duration = 1, stacking.by = 'me' }",
        "abilities.A.charges.max = 1",
        "effects.E = { duration = 1, triggers = [{ on = 'died' }] }",
        "abilities.A.self = [{ optional = true }]",
    ];
    for text in cases {
        assert!(!Validator { root, met: BTreeSet::new() }.accepts(root, &parsed(text)), "{text}");
        assert!(abilium_content::load_text(text).is_err(), "{text}");
    }
}
